//! Numbers as spreadsheets save them.

/// The decimal mark that a number gives away. `1,234` gives none, since its comma may group thousands.
pub(super) fn decimal_mark(cell: &str) -> Option<char> {
    let (whole, fraction) = cell.split_at(cell.rfind(['.', ','])?);
    let may_group = fraction.len() == 4 && whole != "0";
    fraction.chars().next().filter(|_| !may_group)
}

/// A number that is not negative. Any other mark than `decimal` must stand between thousands.
pub(super) fn number(cell: &str, decimal: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    let is_grouping = |mark: char| matches!(mark, '.' | ',' | '\'' | '’') || mark.is_whitespace();
    let plain = if whole.contains(is_grouping) {
        let groups: Vec<&str> = whole.split(is_grouping).collect();
        let in_threes = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
        (in_threes && !whole.starts_with('0')).then(|| format!("{}.{fraction}", groups.concat()))?.parse()
    } else if decimal == '.' {
        cell.parse()
    } else {
        cell.replace(decimal, ".").parse()
    };
    // No time or size comes near the upper end, which keeps a chart's axis finite.
    plain.ok().filter(|number| (0.0..1e18).contains(number))
}

/// The numbers of a cell like `2 of 8`, or of a name like `shard-2-of-8.csv`.
pub(super) fn shard(text: &str) -> Option<(u64, u64)> {
    let (before, after) = text.rsplit_once("-of-").or_else(|| text.split_once(" of "))?;
    let is_text = |mark: char| !mark.is_ascii_digit();
    Some((before.rsplit(is_text).next()?.parse().ok()?, after.split(is_text).next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_by_the_files_decimal_mark() {
        for (cell, decimal, value) in [
            ("0.000089", '.', 0.000089),
            ("8,90E-05", ',', 0.000089),
            ("1,234", ',', 1.234),
            ("1,234", '.', 1234.0),
            ("1.234,5", ',', 1234.5),
            ("14\u{a0}716\u{a0}928", ',', 14_716_928.0),
            ("12.0", '.', 12.0),
        ] {
            assert_eq!(number(cell, decimal), Some(value), "{cell}");
        }
        for cell in ["0,123", "1,5", "1.234.567", "-1", "NaN", "inf", "3 s", "#DIV/0!", ","] {
            assert_eq!(number(cell, '.'), None, "{cell}");
        }
    }

    #[test]
    fn only_a_mark_that_cannot_group_thousands_is_decimal() {
        let marks = ["0,123", "1.234,5", "8.9E-05", "1,234", "12"].map(decimal_mark);
        assert_eq!(marks, [Some(','), Some(','), Some('.'), None, None]);
    }
}
