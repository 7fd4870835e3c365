//! Time by phase, memory, and threads.

use std::path::Path;

use super::chart::{Chart, line, lines};
use super::table::{by_box, bytes, percent, shown, table, time, times};
use crate::Result;
use crate::records::{Row, find, rising};

const PHASES: [(&str, &str); 4] =
    [("Read", "read_s"), ("Solve and verify", "solve_s"), ("Write", "write_s"), ("Whole process", "median_s")];
const PROJECTED_CORES: [f64; 2] = [6.0, 16.0];

pub(super) fn section(rows: &[Row], folder: &Path) -> Result<String> {
    let most = rising(rows, "threads").pop().unwrap_or_default();
    let on_all = |size| find(rows, &[("box", size), ("threads", most)]);
    let widest: Vec<&Row> = rising(rows, "box").into_iter().filter_map(on_all).collect();
    let by_phase = widest.iter().map(|row| {
        let phases = PHASES.map(|(_, column)| shown(row, column, time));
        [&[row.text("box").to_owned()], &phases[..], &[shown(row, "peak_rss_bytes", bytes)]].concat()
    });
    let phases = Chart { file: "scaling-time.svg", title: "Time by phase", quantity: "Time", style: time };
    let memory = Chart { file: "scaling-memory.svg", title: "Peak resident memory", quantity: "Memory", style: bytes };
    let labelled: Vec<Row> =
        rows.iter().map(|row| row.clone().with("label", format!("--threads {}", row.text("threads")))).collect();
    let mut parts = vec![
        format!("Medians at {} blank, with `--threads {most}`:", shown(&rows[0], "blank_fraction", percent)),
        table(&[&["Box"], &PHASES.map(|(name, _)| name)[..], &["Peak memory"]].concat(), by_phase),
        phases.draw(folder, &PHASES.map(|(name, column)| line(name, widest.iter().copied(), column)))?,
        memory.draw(folder, &lines(&labelled, "label", "peak_rss_bytes"))?,
        "The whole process by thread count, measured:".to_owned(),
        by_box(&labelled, "label", |row| shown(row, "median_s", time)),
    ];
    if most != "1" {
        let header = ["Box".to_owned(), format!("Speed-up on {most} threads, measured"), "Serial share".to_owned()];
        let projected = PROJECTED_CORES.map(|cores| format!("Projection for {cores} cores"));
        let lines =
            widest.iter().filter_map(|all| amdahl(find(rows, &[("box", all.text("box")), ("threads", "1")])?, all));
        parts.push(table(&[&header[..], &projected].concat(), lines));
    }
    Ok(parts.join("\n\n"))
}

/// Solves Amdahl's law for the serial share (the Karp–Flatt metric), and then applies it to more cores.
fn amdahl(one: &Row, all: &Row) -> Option<Vec<String>> {
    let (speed_up, threads) = (one.number("median_s")? / all.number("median_s")?, all.number("threads")?);
    let serial = ((threads / speed_up - 1.0) / (threads - 1.0)).clamp(0.0, 1.0);
    let projections = PROJECTED_CORES.map(|cores| times(1.0 / (serial + (1.0 - serial) / cores)));
    Some([&[all.text("box").to_owned(), times(speed_up), percent(serial)], &projections[..]].concat())
}
