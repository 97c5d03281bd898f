//! A text cut into statements, at places that no formatter moves.
//!
//! The head of a block is a statement without the block. So is an entry of a Python dict, a field
//! of a Rust struct and either side of a match arm, so that editing one leaves the others as they were.

use std::ops::Range;
use std::sync::OnceLock;

use super::digest::Digest;
use super::tokens::{Kind, Token, Tokens};
use crate::{Language, Span};

const PYTHON_HEADS: &[&str] = &[
    "async", "case", "class", "def", "elif", "else", "except", "finally", "for", "if", "match",
    "try", "while", "with",
];

/// Words that cannot stand within brackets, and so end those that were left open.
const PYTHON_STARTS: &[&str] =
    &["class", "def", "import", "raise", "return", "try", "while", "with"];

pub(super) struct Statements {
    text: String,
    tokens: Vec<Token>,
    /// For each token, the innermost statement that holds it.
    owners: Vec<usize>,
    all: Vec<Statement>,
}

struct Statement {
    /// With those of the statements within it.
    tokens: Range<usize>,
    /// Without them.
    own: Digest,
    whole: OnceLock<Digest>,
    /// The statement whose dict this is an entry of.
    container: Option<usize>,
}

/// An open bracket, a preprocessor line or the file.
struct Frame {
    closer: u8,
    holds_statements: bool,
    /// The statement that the next token continues.
    current: Option<usize>,
    container: Option<usize>,
}

struct Cutter {
    language: Language,
    /// For each `{`, whether a `;` stands directly in it, and whether one stands anywhere in it.
    semicolons: Vec<(bool, bool)>,
    frames: Vec<Frame>,
    result: Statements,
}

impl Statements {
    pub fn new(text: &str, language: Language) -> Self {
        let (mut tokens, mut starts_line) = (Vec::new(), vec![true]);
        for token in Tokens::new(text, language, 0) {
            if token.kind == Kind::LineEnd {
                starts_line[tokens.len()] = true;
            } else {
                tokens.push(token);
                starts_line.push(false);
            }
        }
        let (count, semicolons) = (tokens.len(), semicolons(&tokens));
        let result =
            Self { text: text.into(), tokens, owners: Vec::with_capacity(count), all: Vec::new() };
        let mut cutter = Cutter { language, semicolons, frames: Vec::new(), result };
        cutter.open(0, true);
        for (index, &starts_line) in starts_line[..count].iter().enumerate() {
            if starts_line {
                cutter.start_line(index);
            }
            cutter.take(index);
        }
        cutter.result
    }

    pub fn written(&self, token: Token) -> &str {
        &self.text[token.span.range()]
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// The statement at an offset, or the next one.
    pub fn at(&self, offset: u32) -> Option<usize> {
        self.owners.get(self.tokens.partition_point(|token| token.span.end <= offset)).copied()
    }

    pub fn span(&self, statement: usize) -> Span {
        let tokens = &self.all[statement].tokens;
        self.tokens[tokens.start].span.to(self.tokens[tokens.end - 1].span)
    }

    /// Without those of the statements within it.
    pub fn own_tokens(&self, statement: usize) -> impl Iterator<Item = Token> {
        let own =
            self.all[statement].tokens.clone().filter(move |&it| self.owners[it] == statement);
        own.map(|index| self.tokens[index])
    }

    /// Of an entry, with what stands around its dict: that may give the dtype.
    pub fn digest(&self, statement: usize) -> Digest {
        let Statement { tokens, whole, container, .. } = &self.all[statement];
        *whole.get_or_init(|| {
            let tokens = self.tokens[tokens.clone()].iter();
            let digest =
                tokens.fold(Digest::EMPTY, |digest, &token| digest.with(&self.text, token));
            let around = std::iter::successors(*container, |&outer| self.all[outer].container);
            around.fold(digest, |digest, outer| digest.and(self.all[outer].own))
        })
    }
}

fn semicolons(tokens: &[Token]) -> Vec<(bool, bool)> {
    let (mut result, mut open) = (vec![(false, false); tokens.len()], Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match (token.kind, open.last()) {
            (Kind::Symbol(b'{'), _) => open.push(index),
            (Kind::Symbol(b';'), Some(&brace)) => result[brace] = (true, true),
            (Kind::Symbol(b'}'), Some(&brace)) => {
                open.pop();
                open.last().into_iter().for_each(|&outer| result[outer].1 |= result[brace].1);
            }
            _ => {}
        }
    }
    result
}

impl Cutter {
    fn start_line(&mut self, index: usize) {
        match self.language {
            Language::Python => {
                if PYTHON_STARTS.contains(&self.written(index)) {
                    self.frames.truncate(1);
                }
                if self.frames.len() == 1 {
                    self.end_statement();
                }
            }
            Language::Cpp => {
                if let Some(directive) = self.innermost(b'\n') {
                    self.frames.truncate(directive);
                }
                if self.written(index) == "#" {
                    self.open(b'\n', true);
                }
            }
            Language::Rust => {}
        }
    }

    fn take(&mut self, index: usize) {
        let Kind::Symbol(symbol) = self.result.tokens[index].kind else {
            self.add(index);
            let is_head =
                self.language == Language::Cpp && ["else", "do"].contains(&self.written(index));
            if is_head {
                self.end_statement();
            }
            return;
        };
        match symbol {
            b'(' | b'[' | b'{' => {
                self.add(index);
                let closer = if symbol == b'(' { b')' } else { symbol + 2 };
                self.open(closer, symbol == b'{' && self.is_block(index));
            }
            b')' | b']' | b'}' => self.close(index, symbol),
            _ => {
                self.add(index);
                if self.is_separator(index, symbol) {
                    self.end_statement();
                }
            }
        }
    }

    fn is_block(&self, brace: usize) -> bool {
        let (directly, anywhere) = self.semicolons[brace];
        let before = self.written(brace.wrapping_sub(1));
        match self.language {
            Language::Python => true,
            // rustfmt puts a long closure's expression in braces.
            Language::Rust => directly || before != "|",
            Language::Cpp => anywhere || before == ")",
        }
    }

    fn is_separator(&self, index: usize, symbol: u8) -> bool {
        match (self.language, symbol) {
            (_, b';') => true,
            (Language::Python, b',') => self.frames.len() > 1,
            (Language::Python, b':') => {
                self.frames.len() == 1
                    && self.written(index + 1) != "="
                    && PYTHON_HEADS.contains(&self.first_word())
            }
            (Language::Rust, b',') => self.first_word() != "let" && self.written(index + 1) != ">",
            (Language::Rust, b'>') => self.written(index.wrapping_sub(1)) == "=",
            _ => false,
        }
    }

    fn close(&mut self, index: usize, closer: u8) {
        let Some(frame) = self.innermost(closer) else { return self.add(index) };
        let was_block = self.frames[frame].holds_statements;
        self.frames.truncate(frame);
        let is_continued = self.language == Language::Python
            || !self.frame().holds_statements
            || ["as", ".", "?"].contains(&self.written(index + 1));
        if was_block && !is_continued {
            self.end_statement();
        }
        self.add(index);
        // clang-format can add and remove the braces after a head.
        let ends_head = self.language == Language::Cpp
            && closer == b')'
            && ["if", "for", "while"].contains(&self.first_word());
        if ends_head || was_block && !is_continued {
            self.end_statement();
        }
    }

    /// A closer that is astray ends nothing outside its block or its preprocessor line.
    fn innermost(&self, closer: u8) -> Option<usize> {
        const REACH: usize = 64;
        let is_wall = |frame: &Frame| match closer {
            b'\n' => false,
            b'}' => frame.closer == b'\n',
            _ => frame.holds_statements,
        };
        let mut frames = self.frames.iter().enumerate().rev().take(REACH);
        let (index, frame) = frames.find(|(_, it)| it.closer == closer || is_wall(it))?;
        (frame.closer == closer).then_some(index)
    }

    fn open(&mut self, closer: u8, holds_statements: bool) {
        let around = self.frames.last().and_then(|frame| frame.current);
        self.frames.push(Frame {
            closer,
            holds_statements,
            current: around.filter(|_| !holds_statements),
            container: around.filter(|_| self.language == Language::Python),
        });
    }

    fn add(&mut self, index: usize) {
        let Statements { text, tokens, owners, all } = &mut self.result;
        let frame = self.frames.last_mut().expect("the file's frame stays");
        let owner = *frame.current.get_or_insert_with(|| {
            let (own, whole) = (Digest::EMPTY, OnceLock::new());
            all.push(Statement { tokens: index..index, own, whole, container: frame.container });
            all.len() - 1
        });
        all[owner].tokens.end = index + 1;
        all[owner].own = all[owner].own.with(text, tokens[index]);
        owners.push(owner);
    }

    /// Within brackets nothing ends a statement.
    fn end_statement(&mut self) {
        if let Some(frame) = self.frames.last_mut().filter(|frame| frame.holds_statements) {
            frame.current = None;
        }
    }

    fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    fn first_word(&self) -> &str {
        self.frame().current.map_or("", |it| self.written(self.result.all[it].tokens.start))
    }

    fn written(&self, index: usize) -> &str {
        self.result.tokens.get(index).map_or("", |token| self.result.written(*token))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Language::{Cpp, Python, Rust};

    fn digest(language: Language, text: &str) -> String {
        let statements = Statements::new(text, language);
        let site = statements.at(text.find("site").unwrap() as u32).unwrap();
        statements.digest(site).to_string()
    }

    #[test]
    fn stored_digests_stay_valid() {
        assert_eq!(digest(Python, "site = 1"), Digest::of_text("site=1", Python).to_string());
        assert_eq!(digest(Python, "site = 1"), "2fb6df01781bbfe8");
    }

    #[test]
    fn layout_and_neighbours_do_not_count() {
        for (language, one, other) in [
            (
                Python,
                "a = f(site, 'x')",
                "a = (\n  f(\n    site,  # why\n    U\"x\",\n  )\n)\nb = 1",
            ),
            (Python, "if a[1:]: b = site; c = 1", "if a:\n    b = \\\r\n  site\n"),
            (Python, "while site(): pass", "while (\n  site()\n):\n    a = 1\n"),
            (
                Python,
                r"f(site, 'a' 'b\xAB', 0XFF, 1., .5, 1E+3)",
                r"f(site, 'ab\xab', 0xff, 1.0, 0.5, 1e3)",
            ),
            (Python, "return {'a': site}", "return {\n  'b': {1: 2},\n  'a': site,\n}"),
            (Python, "'''\n(\n'''\na = site", "b = half(\nreturn\na = site"),
            (
                Rust,
                "{ f(|x| site as u32); }",
                "{ a(); f(|x| {\n site as u32 /* a /* b */ */\n}); }",
            ),
            (Rust, "match a { A => site, B => 1 }", "match a {\n B => {}\n A => {\n site\n }\n }"),
            (Rust, "S { a: site, b }", "S {\n c: '{',\n d: r#\"\"(\"#,\n a: site,\n}"),
            (Rust, "fn f<'a>() { while site() {} }", "fn f() { if a {} while site() { b(); } }"),
            (Cpp, "{ if (a) x = site; else y(); }", "{ if (a) {\n x = site;\n} else {\n y();\n} }"),
            (Cpp, "{ if (a) y(); else x = site; }", "{ if (a) { y(); } else { x = site; } }"),
            (
                Cpp,
                "const int a = site * 1'000;",
                "#define A (\nf(R\"x(\")x\");\nint const a =\n site * 1000;",
            ),
            (
                Cpp,
                "#define A(x) { b; x = site; }",
                "#define A(x) \\\n { \\\n x = site; \\\n }\nint c;",
            ),
            (Cpp, "RUN(t, [&] { a = site; });", "RUN(u, [&] {\n b();\n a = site;\n});"),
        ] {
            assert_eq!(digest(language, one), digest(language, other), "{one}");
        }
    }

    #[test]
    fn a_type_counts_anywhere_in_the_statement() {
        for (language, text) in [
            (Python, "a = f(\n  site,\n  dtype=int32,\n)"),
            (Python, "a = f(\n  {'b': {'c': site}},\n  dtype=int32,\n)"),
            (Python, "site.astype({\n  'a': 'int32',\n})"),
            (Python, "a: int32 = (\n  site\n)"),
            (Rust, "{ let a: Map<u32, B> =\n site; }"),
            (Rust, "{ site.map(|x| { let y = x; y as u32 }).sum() }"),
            (Rust, "{ let a = site + unsafe { f() } as u32; }"),
            (Cpp, "void f() { int32_t a[] = {\n 1,\n site\n}; }"),
            (Cpp, "void f() { for (int32_t i = 0;\n i < n;\n i += site) {} }"),
        ] {
            assert_ne!(
                digest(language, text),
                digest(language, &text.replace("32", "16")),
                "{text}"
            );
        }
        assert_ne!(digest(Python, "pack('<H', site)"), digest(Python, "pack('<h', site)"));
    }
}
