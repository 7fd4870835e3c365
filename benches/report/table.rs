//! Markdown tables, and numbers as people read them.

use crate::records::{Row, distinct, find, rising};

pub(super) fn table<H: AsRef<str>>(header: &[H], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines = vec![line(header), format!("|{}", "---|".repeat(header.len()))];
    lines.extend(rows.into_iter().map(|cells| line(&cells)));
    lines.join("\n")
}

/// Names come from the user, and must not end a cell or start a link.
fn line<C: AsRef<str>>(cells: &[C]) -> String {
    let escaped = |cell: &C| cell.as_ref().replace('|', "&#124;").replace(']', "&#93;").replace('<', "&lt;");
    format!("| {} |", cells.iter().map(escaped).collect::<Vec<_>>().join(" | "))
}

/// Box dimension down the side, and the values of the column `across` along the top.
pub(super) fn by_box(rows: &[Row], across: &str, cell: impl Fn(&Row) -> String) -> String {
    let columns = distinct(rows, across);
    let lines = rising(rows, "box").into_iter().map(|size| {
        let cells = columns.iter().map(|column| find(rows, &[("box", size), (across, column)]).map(&cell));
        [size.to_owned()].into_iter().chain(cells.map(Option::unwrap_or_default)).collect()
    });
    table(&[&["Box"], &columns[..]].concat(), lines)
}

/// Three significant digits, or all the whole ones.
pub(super) fn digits(value: f64) -> String {
    let decimals = [99.95, 9.995].iter().position(|&least| value >= least).unwrap_or(2);
    format!("{value:.decimals$}")
}

fn scaled(value: f64, units: [&str; 4]) -> String {
    let step = (0..3).take_while(|&step| value >= 999.5 * 1000_f64.powi(step)).count();
    let number = digits(value / 1000_f64.powi(step as i32));
    let number = if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { &number };
    format!("{number} {}", units[step])
}

pub(super) fn time(seconds: f64) -> String {
    scaled(seconds * 1e9, ["ns", "µs", "ms", "s"])
}

pub(super) fn bytes(count: f64) -> String {
    scaled(count, ["B", "kB", "MB", "GB"])
}

pub(super) fn times(ratio: f64) -> String {
    format!("{}×", digits(ratio))
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A number of a row in this style, or nothing if the cell is empty.
pub(super) fn shown(row: &Row, column: &str, style: fn(f64) -> String) -> String {
    row.number(column).map(style).unwrap_or_default()
}
