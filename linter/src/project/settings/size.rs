//! Sizes as people write them: `151,936`, `128Ki`, `64 MiB`, `1.5T`, `1e12` and `2^20`.

/// `None` for what is no whole number below 2^64.
pub(super) fn parse(text: &str) -> Option<u64> {
    if let Some((base, exponent)) = text.split_once('^').or(text.split_once("**")) {
        return base.trim().parse::<u64>().ok()?.checked_pow(exponent.trim().parse().ok()?);
    }
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = unit(&text[number.len()..])?;
    let (number, exponent) = number.trim_end().split_once('e').unwrap_or((number.trim_end(), "0"));
    let factor = 10_u128.checked_pow(exponent.parse().ok()?)?.checked_mul(unit)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // With nothing to multiply it, `32.000` is more likely thousands than 32.
    if factor == 1 && !fraction.is_empty() {
        return None;
    }
    let digits: u128 = (ungrouped(whole)? + fraction).parse().ok()?;
    let divisor = 10_u128.checked_pow(fraction.len().try_into().ok()?)?;
    digits.checked_mul(factor)?.div_ceil(divisor).try_into().ok()
}

fn unit(name: &str) -> Option<u128> {
    let power = |prefix| ["k", "m", "g", "t", "p"].into_iter().zip(1..).find(|it| it.0 == prefix);
    match name {
        "" => Some(1),
        // As in 7B parameters.
        "b" => Some(1_000_000_000),
        _ => {
            let prefix = name.strip_suffix('b').unwrap_or(name);
            let (base, prefix) = prefix.strip_suffix('i').map_or((1000, prefix), |it| (1024, it));
            Some(u128::pow(base, power(prefix)?.1))
        }
    }
}

/// Commas and spaces must set off thousands, so that `1,5M` is not taken for 15M.
fn ungrouped(number: &str) -> Option<String> {
    let groups: Vec<_> = number.split(|it: char| it == ',' || it.is_whitespace()).collect();
    let is_sound = !groups[0].is_empty() && groups[1..].iter().all(|group| group.len() == 3);
    is_sound.then(|| groups.concat().replace('_', ""))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (size, spellings) in [
            (151_936, &["151936", "151,936", "151_936", " 151 936 ", "151\u{202f}936"][..]),
            (128_000, &["128k", "128K", "128 kB", "1.28e5", "1.28E+5"]),
            (131_072, &["128Ki", "128KiB", "2^17", "2 ^ 17", "2**17", "0.125Mi"]),
            (64 << 20, &["64 MiB", "64mib"]),
            (7_000_000_000, &["7B", "7G", "7 GB", "7,000M"]),
            (14_800_000_000_000, &["14.8T"]),
            (1127, &["1.1Ki"]),
            (u64::MAX, &["18,446,744,073,709,551,615"]),
        ] {
            for text in spellings {
                assert_eq!(parse(text), Some(size), "{text}");
            }
        }
    }

    #[test]
    fn what_is_in_doubt_is_refused() {
        for text in
            "|k|-1|1,5M|,100|32.000|1.5|1.2.3k|4 Gigs|8é|1i|1e|1e-3|1e99|2^64|16384Pi".split('|')
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
