//! Reading `widthlint: ignore[RULE, ...] reason` out of comments.

use crate::Span;
use crate::syntax::DIRECTIVE;

/// What may stand between the words of a directive that a formatter has wrapped.
fn is_filler(character: char) -> bool {
    character.is_whitespace() || matches!(character, '/' | '#' | '*' | '!')
}

pub(super) struct Directive {
    /// From its first word to its closing bracket.
    pub span: Span,
    /// The comment that it starts in.
    pub comment: Span,
    pub starts_comment: bool,
    pub is_for_file: bool,
    /// Empty if it is malformed.
    pub rules: Vec<Span>,
}

/// The directives in comments that follow one another with only white space between.
pub(super) fn directives_in(text: &str, block: &[Span]) -> Vec<Directive> {
    let block_end = block.last().map_or(0, |last| last.end as usize);
    let mut directives = Vec::new();
    for &comment in block {
        let mut starts = text[comment.range()]
            .match_indices(DIRECTIVE)
            .map(|(at, _)| comment.start as usize + at)
            .peekable();
        while let Some(start) = starts.next() {
            let before = &text[comment.start as usize..start];
            // It is quoted, or the end of a longer word.
            if before.ends_with(|c: char| c.is_alphanumeric() || "`'\"-_.".contains(c)) {
                continue;
            }
            let starts_comment = before.chars().all(is_filler);
            let rest = &text[..starts.peek().copied().unwrap_or(block_end)];
            let (span, is_for_file, rules) = match parse(rest, start) {
                Some(parsed) => parsed,
                None if starts_comment && is_attempt(&rest[start + DIRECTIVE.len()..]) => {
                    (Span::new(start..start + DIRECTIVE.len()), false, Vec::new())
                }
                None => continue,
            };
            directives.push(Directive { span, comment, starts_comment, is_for_file, rules });
        }
    }
    directives
}

/// Whether what follows `widthlint:` is meant as a suppression, and is not prose.
fn is_attempt(rest: &str) -> bool {
    let word = rest.trim_start_matches(is_filler).split(char::is_whitespace).next().unwrap_or("");
    let verbs = ["ignore", "disable", "allow", "skip", "noqa", "off"];
    word.contains('[') || verbs.iter().any(|verb| word.to_lowercase().starts_with(verb))
}

fn parse(text: &str, start: usize) -> Option<(Span, bool, Vec<Span>)> {
    let rest =
        text[start + DIRECTIVE.len()..].trim_start_matches(is_filler).strip_prefix("ignore")?;
    let is_for_file = rest.starts_with("-file");
    let rest = rest.strip_prefix("-file").unwrap_or(rest);
    let mut rest = rest.trim_start_matches(is_filler).strip_prefix('[')?;
    let mut rules = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c| is_filler(c) || c == ',');
        let at = text.len() - rest.len();
        if rest.starts_with(']') {
            return Some((Span::new(start..at + 1), is_for_file, rules));
        }
        let is_name = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        let length = rest.find(|c| !is_name(c)).filter(|&length| length > 0)?;
        rules.push(Span::new(at..at + length));
        rest = &rest[length..];
    }
}
