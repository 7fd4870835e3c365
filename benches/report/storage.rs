//! The storage comparison, in Rust and in Python.

use super::cells::{by_box, measured, series_by, shown, table, threads};
use super::{Charts, MEMORY, TIME, paragraphs};
use crate::Result;
use crate::figures::numbers::{bytes, percent, time, times};
use crate::figures::table::markdown_text;
use crate::records::{Row, boxes, distinct, find};

pub(super) fn rust(rows: &[Row], charts: &mut Charts) -> Result<String> {
    let (rows, blanks) = (&labelled(rows), blanks(rows));
    let title = format!("Time to place singles at {blanks}, on one thread unless stated");
    Ok(paragraphs([
        median_times(rows),
        charts.lines("storage-time", &title, TIME, &series_by(rows, "label", "median_s"))?,
        speed_ups(rows),
        "Bytes held:".to_owned(),
        by_box(rows, "label", |row| measured(row, "held_bytes", bytes)),
        charts.lines(
            "storage-memory",
            &format!("Bytes held at {blanks}"),
            MEMORY,
            &series_by(rows, "label", "held_bytes"),
        )?,
    ]))
}

pub(super) fn python(rows: &[Row], charts: &mut Charts) -> Result<String> {
    let rows = &labelled(rows);
    let title = format!("The Python originals at {}", blanks(rows));
    let chart = charts.lines("python", &title, TIME, &series_by(rows, "label", "median_s"))?;
    Ok(paragraphs([median_times(rows), chart, speed_ups(rows)]))
}

/// A strategy has a column for each number of threads on which it ran.
fn labelled(rows: &[Row]) -> Vec<Row> {
    let label = |row: &Row| match row.text("threads") {
        "1" => row.text("strategy").to_owned(),
        count => format!("{} ({})", row.text("strategy"), threads(count)),
    };
    rows.iter().map(|row| row.clone().with("label", label(row))).collect()
}

fn blanks(rows: &[Row]) -> String {
    format!("{} blank", shown(&rows[0], "blank_fraction", percent))
}

fn median_times(rows: &[Row]) -> String {
    let is_lone = |row: &Row| row.text("samples") == "1";
    let file = Some(rows[0].text("puzzle_file")).filter(|file| !file.is_empty());
    let file = file.map(|file| format!(" on {}", markdown_text(file))).unwrap_or_default();
    let lone = if rows.iter().any(is_lone) { " † marks a single sample." } else { "" };
    paragraphs([
        format!("**Median time{file} at {}**, on one thread unless stated.{lone}", blanks(rows)),
        by_box(rows, "label", |row| measured(row, "median_s", time) + if is_lone(row) { " †" } else { "" }),
    ])
}

/// At each box, every strategy against the first that finished there.
fn speed_ups(rows: &[Row]) -> String {
    let labels = distinct(rows, "label");
    let lines = boxes(rows).into_iter().filter_map(|size| {
        let median = |label| find(rows, &[("box", size), ("label", label)])?.number("median_s");
        let (first, reference) = labels.iter().find_map(|&label| Some((label, median(label)?)))?;
        let ratios = labels[1..].iter().map(|&label| median(label).map(|own| times(reference / own)));
        Some([size, first].map(str::to_owned).into_iter().chain(ratios.map(Option::unwrap_or_default)).collect())
    });
    let table = table(&[&["Box", "Against"], &labels[1..]].concat(), lines);
    if labels.len() > 1 { format!("How many times faster each is:\n\n{table}") } else { String::new() }
}
