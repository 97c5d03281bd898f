//! Applying fixes: from a file's bytes to new bytes, with everything else kept.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{Edit, Fix, Source};
use crate::syntax;

pub struct Fixed {
    pub bytes: Vec<u8>,
    /// Indices of the fixes that went in. One that overlaps an earlier one waits for another round.
    pub applied: Vec<usize>,
}

/// The edits of as many fixes as fit together, in order of position, and the indices of those
/// fixes. An edit that several fixes share is made once.
pub fn compatible_edits<'a>(fixes: &[&'a Fix]) -> (Vec<&'a Edit>, Vec<usize>) {
    let mut edits: Vec<&Edit> = Vec::new();
    let mut applied = Vec::new();
    let place = |edits: &[&Edit], edit: &Edit| edits.partition_point(|made| made.span < edit.span);
    for (index, fix) in fixes.iter().enumerate() {
        let mut fresh = Vec::new();
        let fits = fix.edits.iter().all(|edit| {
            let at = place(&edits, edit);
            if edits[at..].iter().take_while(|made| made.span == edit.span).any(|&m| m == edit) {
                return true;
            }
            fresh.push(edit);
            edits[at.saturating_sub(1)..].iter().take(2).all(|made| !collide(made, edit))
        });
        if fits {
            for edit in fresh {
                edits.insert(edits.partition_point(|made| made.span <= edit.span), edit);
            }
            applied.push(index);
        }
    }
    (edits, applied)
}

/// Two insertions at one place collide too, since nothing says which comes first.
fn collide(a: &Edit, b: &Edit) -> bool {
    a.span == b.span || (a.span.start < b.span.end && b.span.start < a.span.end)
}

/// Applies fixes that were found in `source`. The error says why the file must be left alone.
/// It parses the result, so the thread needs `STACK_BYTES`.
pub fn apply_fixes(source: &Source, fixes: &[&Fix]) -> Result<Fixed, String> {
    let decoded = source
        .decoded()
        .ok_or("it is not valid UTF-8 or UTF-16, and rewriting it would lose bytes")?;
    let (edits, applied) = compatible_edits(fixes);
    let text = splice(source, decoded, &edits).ok_or("a fix does not fit its text")?;
    let bytes = encode_like(source.bytes(), &text);
    let fixed = Source::new(source.path().clone(), source.language(), bytes.clone())?;
    if syntax_errors(&fixed) > syntax_errors(source) {
        return Err("the fixed code would not parse".into());
    }
    Ok(Fixed { bytes, applied })
}

fn splice(source: &Source, decoded: &str, edits: &[&Edit]) -> Option<String> {
    let mut result = String::with_capacity(decoded.len());
    let mut copied = 0;
    for edit in edits {
        let mut text = edit.text.replace("\r\n", "\n").replace('\n', line_end(source, edit));
        let mut range = edit.span.range();
        if let Some(notebook) = source.notebook() {
            if !source.cell_span(edit.span.start).contains(edit.span) {
                return None;
            }
            range = notebook.json_offset(decoded, edit.span.start)?
                ..notebook.json_offset(decoded, edit.span.end)?;
            let quoted = serde_json::Value::from(text).to_string();
            text = quoted[1..quoted.len() - 1].into();
        }
        decoded.get(range.clone())?;
        result += decoded.get(copied..range.start)?;
        result += &text;
        copied = range.end;
    }
    Some(result + &decoded[copied..])
}

/// How the edit's line ends or, if it has no end, the first line.
fn line_end(source: &Source, edit: &Edit) -> &'static str {
    let end_of = |offset| {
        let rest = &source.text()[source.line_span(offset).end as usize..];
        ["\r\n", "\n", "\r"].into_iter().find(|end| rest.starts_with(end))
    };
    end_of(edit.span.start).or_else(|| end_of(0)).unwrap_or("\n")
}

/// `encoding_rs` has no UTF-16 encoder.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, bom_length) = Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = original[..bom_length].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}

fn syntax_errors(source: &Source) -> usize {
    let module = syntax::lower(&source.code(), source.language(), syntax::Tests::Wanted);
    module.map_or(usize::MAX, |module| module.unparsed.len())
}
