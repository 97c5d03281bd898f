//! The format strings of Python's `struct`, the type codes of `array` and `multiprocessing`, and
//! the fields of `ctypes`.

use crate::domain::width::Width::{self, Float, Signed, Unsigned};
use crate::ir::{Kind, Record, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FormatField {
    /// `None` for strings, and for a code that is filled in at run time.
    pub width: Option<Width>,
    /// How many values it takes. `None` where that is filled in at run time.
    pub repeat: Option<usize>,
}

pub(crate) fn type_code(code: char, is_native: bool) -> Option<Width> {
    let bits = match code.to_ascii_lowercase() {
        'b' => 8,
        'h' => 16,
        'i' => 32,
        'l' if !is_native => 32,
        'l' | 'q' | 'n' => 64,
        'e' => return Some(Float(16)),
        'f' => return Some(Float(32)),
        'd' => return Some(Float(64)),
        _ => return None,
    };
    Some(if code.is_ascii_uppercase() { Unsigned(bits) } else { Signed(bits) })
}

/// The fields that take values. A hole (`%d`, `%s`, `{}`) before a code is its repeat count.
pub(crate) fn parse(format: &str) -> Vec<FormatField> {
    let is_native = !format.starts_with(['<', '>', '=', '!']);
    let mut fields = Vec::new();
    let mut digits: Option<usize> = None;
    let mut after_hole = false;
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        match character {
            '<' | '>' | '=' | '!' | '@' | ' ' | '\t'..='\r' => {}
            // The text is as it is written, and an escape can only stand for white space.
            '\\' => _ = characters.next().filter(|it| *it == 'x').and_then(|_| characters.nth(1)),
            '%' | '{' => {
                characters.find(|next| character == '%' || *next == '}');
                if std::mem::replace(&mut after_hole, true) {
                    break;
                }
            }
            '0'..='9' => {
                let digit = character as usize - '0' as usize;
                digits = Some(digits.unwrap_or(0).saturating_mul(10).saturating_add(digit));
            }
            code => {
                let written = digits.take().unwrap_or(1);
                let repeat = (!std::mem::take(&mut after_hole)).then_some(written);
                match code {
                    'x' => {}
                    's' | 'p' => fields.push(FormatField { width: None, repeat: Some(1) }),
                    _ => fields.push(FormatField { width: type_code(code, is_native), repeat }),
                }
            }
        }
    }
    if after_hole {
        fields.push(FormatField { width: None, repeat: None });
    }
    fields
}

/// The numbers among the `_fields_` of a `ctypes.Structure`, each with the place of its type.
pub(crate) fn ctypes_fields(record: &Record) -> impl Iterator<Item = (&str, Width, Span)> {
    let lists = record.fields.iter().filter(|it| it.name == "_fields_");
    lists.filter_map(|it| it.default.as_ref()).flat_map(|body| {
        body.nodes().filter_map(|(_, node)| {
            let Kind::Tuple(parts) = &node.kind else { return None };
            let (Kind::Str(name), ty) = (body.kind(*parts.first()?), *parts.get(1)?) else {
                return None;
            };
            Some((
                name.as_str(),
                super::numbers::dtype(None, body.kind(ty).name()?)?,
                body.span(ty),
            ))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields(format: &str) -> Vec<(Option<Width>, Option<usize>)> {
        parse(format).into_iter().map(|field| (field.width, field.repeat)).collect()
    }

    #[test]
    fn long_is_four_bytes_only_with_a_prefix() {
        assert_eq!(fields("L"), [(Some(Unsigned(64)), Some(1))]);
        assert_eq!(fields("<L"), [(Some(Unsigned(32)), Some(1))]);
    }

    #[test]
    fn white_space_is_no_field() {
        for spaced in ["<Q\n  I", "<Q\r\n\tI", r"<Q\tI", r"<Q\x20I", "<Q\\\nI"] {
            assert_eq!(fields(spaced), fields("<QI"), "{spaced}");
        }
    }

    #[test]
    fn counts_strings_and_holes() {
        assert_eq!(fields("<4s2x3h"), [(None, Some(1)), (Some(Signed(16)), Some(3))]);
        assert_eq!(fields("<%dI{n}H"), [(Some(Unsigned(32)), None), (Some(Unsigned(16)), None)]);
        assert_eq!(fields("<%s{}"), [(None, None)]);
    }
}
