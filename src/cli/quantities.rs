//! Times and sizes as they are typed in flags. The benchmarks compile this file too.

use std::time::Duration;

pub(crate) fn parse_time(text: &str) -> Result<Duration, &'static str> {
    // In lower case, since `30M` would otherwise be thirty months.
    humantime::parse_duration(&text.to_lowercase()).map_err(|_| "write a number and a unit, as in 500ms, 60s or 8h")
}

/// Units are powers of 1024, as in Slurm.
pub(crate) fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_uppercase();
    let text = text.trim_end_matches('B').trim_end_matches('I');
    let (number, power) = match text.chars().last().and_then(|unit| "KMGT".find(unit)) {
        Some(position) => (&text[..text.len() - 1], position as i32 + 1),
        None => (text, 0),
    };
    let bytes = number.trim().parse().map_or(0, |number: f64| (number * 1024_f64.powi(power)) as u64);
    // A bare `100` is a forgotten unit.
    if bytes >= 1024 { Ok(bytes) } else { Err("write a number and a unit, as in 512M or 100G") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_and_times_need_a_unit_in_any_usual_spelling() {
        for text in ["1.5G", "1.5gb", "1.5 GiB", "1536M", "1610612736"] {
            assert_eq!(super::parse_bytes(text), Ok(3 << 29), "{text}");
        }
        for text in ["", "G", "100", "-1G", "nanG", "1X"] {
            assert!(super::parse_bytes(text).is_err(), "{text}");
        }
        assert_eq!(super::parse_time("1.5h"), super::parse_time("90M"));
        assert_eq!(super::parse_time("500ms"), Ok(std::time::Duration::from_millis(500)));
        assert!(super::parse_time("60").is_err());
    }
}
