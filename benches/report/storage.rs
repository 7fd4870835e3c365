//! The storage comparison in Rust and in Python, and what each says of the published experiment.

use std::path::Path;

use super::chart::{Chart, lines};
use super::table::{by_box, bytes, percent, shown, table, time, times};
use crate::Result;
use crate::records::{Row, distinct, find, rising};

pub(super) fn rust(rows: &[Row], folder: &Path) -> Result<String> {
    let first = &rows[0];
    let limits = format!(
        "Median time, at {} blank. A size is skipped if one run takes over {} or would hold over {}.",
        shown(first, "blank_fraction", percent),
        shown(first, "time_limit_s", time),
        shown(first, "memory_limit_bytes", bytes),
    );
    let speed = Chart { file: "storage-time.svg", title: "Time to place singles", quantity: "Time", style: time };
    let memory = Chart { file: "storage-memory.svg", title: "Bytes held", quantity: "Memory", style: bytes };
    let parts = [
        limits,
        by_box(rows, "strategy", |row| measured(row, "median_s", time)),
        speed.draw(folder, &lines(rows, "strategy", "median_s"))?,
        "Bytes held:".to_owned(),
        by_box(rows, "strategy", |row| measured(row, "held_bytes", bytes)),
        memory.draw(folder, &lines(rows, "strategy", "held_bytes"))?,
        "How many times faster the first strategy is than the second:".to_owned(),
        ratios(rows, &[("ndarray", "lists"), ("sorted-houses", "ndarray"), ("house-bitsets", "sorted-houses")]),
    ];
    Ok(parts.join("\n\n"))
}

pub(super) fn python(rows: &[Row], folder: &Path) -> Result<String> {
    let mut parts = Vec::new();
    let (series, duel): (Vec<Row>, Vec<Row>) = rows.iter().cloned().partition(|row| row.text("part") == "series");
    if let Some(first) = series.first() {
        let (blanks, limit) = (shown(first, "blank_fraction", percent), shown(first, "time_limit_s", time));
        let chart = Chart { file: "python.svg", title: "The Python originals", quantity: "Time", style: time };
        parts.extend([
            format!("Median time, at {blanks} blank. A size is skipped if one run takes over {limit}."),
            by_box(&series, "strategy", |row| measured(row, "median_s", time)),
            chart.draw(folder, &lines(&series, "strategy", "median_s"))?,
            "How many times faster the first strategy is than the second:".to_owned(),
            ratios(&series, &[("numpy-rescan", "lists"), ("numpy-houses", "lists"), ("numpy-houses", "numpy-rescan")]),
        ]);
    }
    if let Some(product) = find(&duel, &[("strategy", "monster-sudoku")]) {
        let lines = duel
            .iter()
            .map(|row| vec![row.text("strategy").to_owned(), measured(row, "median_s", time), speed_up(product, row)]);
        parts.extend([
            format!("At box {} and {} blank:", product.text("box"), shown(product, "blank_fraction", percent)),
            table(&["Solver", "Median", "Times as long as monster-sudoku"], lines),
        ]);
    }
    Ok(parts.join("\n\n"))
}

fn measured(row: &Row, column: &str, style: fn(f64) -> String) -> String {
    match row.text("status").strip_prefix("skipped-") {
        Some(reason) => format!("skipped ({reason})"),
        None => shown(row, column, style),
    }
}

fn speed_up(of: &Row, over: &Row) -> String {
    of.number("median_s").zip(over.number("median_s")).map(|(of, over)| times(over / of)).unwrap_or_default()
}

fn ratios(rows: &[Row], pairs: &[(&str, &str)]) -> String {
    let present = distinct(rows, "strategy");
    let pairs: Vec<_> = pairs.iter().filter(|(a, b)| present.contains(a) && present.contains(b)).collect();
    let header = ["Box".to_owned()].into_iter().chain(pairs.iter().map(|(a, b)| format!("{a} against {b}")));
    let lines = rising(rows, "box").into_iter().map(|size| {
        let row = |strategy| find(rows, &[("box", size), ("strategy", strategy)]);
        let cells = pairs.iter().map(|&&(a, b)| row(a).zip(row(b)).map(|(a, b)| speed_up(a, b)).unwrap_or_default());
        [size.to_owned()].into_iter().chain(cells).collect()
    });
    table(&header.collect::<Vec<_>>(), lines)
}
