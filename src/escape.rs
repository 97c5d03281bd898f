//! Keeps text from linted code from acting on a terminal or on the log of a CI service.

/// Spells out each character that could act, as in `\n` and `\u{1b}`. The result is one line.
pub fn printable(text: &str) -> String {
    spell_out(text, |character| match character {
        '[' => r"\[".into(),
        _ => character.escape_default().to_string(),
    })
}

/// The same for a JSON document, whose value stays as it is.
pub fn printable_json(json: &str) -> String {
    spell_out(json, |character| match character {
        // Those within strings are escaped already.
        '\n' => "\n".into(),
        _ => format!(r"\u{:04x}", u32::from(character)),
    })
}

fn spell_out(text: &str, spelling: impl Fn(char) -> String) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        // GitHub's and Azure's runners obey these anywhere in a line.
        let opens_command =
            character == '[' && (result.ends_with("##") || result.ends_with("##vso"));
        let breaks_or_reorders =
            matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if opens_command || breaks_or_reorders || character.is_control() && character != '\t' {
            result += &spelling(character);
        } else {
            result.push(character);
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HOSTILE: &str = "(##|vso|\\[|\\\\|\"|[\\x00-\\x1f\\x7f-\\x9f]|\u{202e}|.){0,20}";

    fn is_inert(text: &str) -> bool {
        !text.contains(|it: char| it.is_control() && it != '\t' || it == '\u{202e}')
            && !text.contains("##[")
            && !text.contains("##vso[")
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn text_becomes_inert_and_stays_so(text in HOSTILE) {
            let once = printable(&text);
            prop_assert!(is_inert(&once));
            prop_assert_eq!(printable(&once), once);
        }

        #[test]
        fn json_becomes_inert_and_keeps_its_value(text in HOSTILE) {
            let json = printable_json(&serde_json::to_string(&text).unwrap());
            prop_assert!(is_inert(&json));
            prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        }
    }
}
