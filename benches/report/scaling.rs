//! Time by phase, memory, and threads.

use super::cells::{series, series_by, shown, table, threads};
use super::{Charts, MEMORY, TIME, paragraphs};
use crate::Result;
use crate::figures::numbers::{bytes, percent, time, times};
use crate::records::{Row, boxes, find, rising};

const PHASES: [(&str, &str); 4] =
    [("Read", "read_s"), ("Solve and verify", "solve_s"), ("Write", "write_s"), ("Whole process", "median_s")];

pub(super) fn section(rows: &[Row], charts: &mut Charts) -> Result<String> {
    let mut fewer = rising(rows, "threads");
    let most = fewer.pop().unwrap_or_default();
    let on = |size, count| find(rows, &[("box", size), ("threads", count)]);
    let widest: Vec<&Row> = boxes(rows).into_iter().filter_map(|size| on(size, most)).collect();

    let mut header: Vec<String> = ["Box"].into_iter().chain(PHASES.map(|(name, _)| name)).map(str::to_owned).collect();
    header.push("Peak memory".to_owned());
    for &count in &fewer {
        header.extend([format!("Whole process on {}", threads(count)), format!("Speed-up, {most} against {count}")]);
    }
    let lines = widest.iter().map(|row| {
        let mut cells = vec![row.text("box").to_owned()];
        cells.extend(PHASES.map(|(_, column)| shown(row, column, time)));
        cells.push(shown(row, "peak_rss_bytes", bytes));
        for &count in &fewer {
            let slower = on(row.text("box"), count).and_then(|row| row.number("median_s"));
            let ratio = slower.zip(row.number("median_s")).map(|(slower, own)| times(slower / own));
            cells.extend([slower.map(time), ratio].map(Option::unwrap_or_default));
        }
        cells
    });
    let setting = format!("at {} blank, on {}", shown(&rows[0], "blank_fraction", percent), threads(most));
    let phases = PHASES.map(|(name, column)| series(name, widest.iter().copied(), column));
    let labelled: Vec<Row> = rows.iter().map(|row| row.clone().with("label", threads(row.text("threads")))).collect();
    Ok(paragraphs([
        format!("Medians {setting}:"),
        table(&header, lines),
        charts.lines("scaling-time", &format!("Time by phase {setting}"), TIME, &phases)?,
        charts.lines(
            "scaling-memory",
            "Peak resident memory",
            MEMORY,
            &series_by(&labelled, "label", "peak_rss_bytes"),
        )?,
    ]))
}
