//! From rows to the cells of tables and the series of charts.

use crate::figures::chart::Series;
use crate::figures::numbers::{bytes, time};
use crate::figures::table::Table;
use crate::records::{Row, boxes, distinct, find, tick};

pub(super) fn table<H: AsRef<str>>(header: &[H], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    Table::new(header, rows).markdown()
}

/// Box dimension down the side, and the values of the column `across` along the top.
pub(super) fn by_box(rows: &[Row], across: &str, cell: impl Fn(&Row) -> String) -> String {
    let columns = distinct(rows, across);
    let lines = boxes(rows).into_iter().map(|size| {
        let cells = columns.iter().map(|column| find(rows, &[("box", size), (across, column)]).map(&cell));
        [size.to_owned()].into_iter().chain(cells.map(Option::unwrap_or_default)).collect()
    });
    table(&[&["Box"], &columns[..]].concat(), lines)
}

/// A number of a row in this style, or nothing if the cell is empty.
pub(crate) fn shown(row: &Row, column: &str, style: fn(f64) -> String) -> String {
    row.number(column).map(style).unwrap_or_default()
}

/// Like [`shown`], but a row that was skipped gives its own limit.
pub(crate) fn measured(row: &Row, column: &str, style: fn(f64) -> String) -> String {
    match row.text("status") {
        "skipped-time" => format!("skipped (over {})", shown(row, "time_limit_s", time)),
        "skipped-memory" => format!("skipped (over {})", shown(row, "memory_limit_bytes", bytes)),
        _ => shown(row, column, style),
    }
}

pub(super) fn threads(count: &str) -> String {
    if count == "1" { "1 thread".to_owned() } else { format!("{count} threads") }
}

pub(super) fn series<'a>(name: &str, rows: impl IntoIterator<Item = &'a Row>, value: &str) -> Series {
    let points = rows.into_iter().filter_map(|row| tick(row.text("box")).zip(row.number(value)));
    Series { name: name.to_owned(), points: points.filter(|&(_, value)| value > 0.0).collect(), ..Series::default() }
}

/// One series for each different cell of the column `by`.
pub(super) fn series_by(rows: &[Row], by: &str, value: &str) -> Vec<Series> {
    let of = |name| series(name, rows.iter().filter(|row| row.text(by) == name), value);
    distinct(rows, by).into_iter().map(of).collect()
}
