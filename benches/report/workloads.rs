//! Tables with a set of puzzles on each line: the workloads and plain backtracking.

use super::Charts;
use super::cells::{shown, table};
use crate::Result;
use crate::figures::numbers::{bytes, time, times};
use crate::records::{Row, distinct, find};

pub(super) fn section(rows: &[Row], _: &mut Charts) -> Result<String> {
    let made_blank = |fraction: f64| format!(", {:.1}% blank", 100.0 * fraction);
    let lines = rows.iter().map(|row| {
        vec![
            row.text("workload").to_owned() + &shown(row, "generated_blank_fraction", made_blank),
            row.text("threads").to_owned(),
            tally(row, "right"),
            shown(row, "median_s", time),
            shown(row, "max_s", time),
            shown(row, "peak_rss_bytes", bytes),
        ]
    });
    Ok(table(&["Workload", "Threads", "Right", "Median", "Slowest", "Peak memory"], lines))
}

pub(super) fn backtracking(rows: &[Row], _: &mut Charts) -> Result<String> {
    let lines = distinct(rows, "set").into_iter().map(|set| {
        let [plain, product] = ["backtracking", "monster-sudoku"].map(|solver| {
            let row = find(rows, &[("set", set), ("solver", solver)])?;
            Some(row.number("median_s")? / row.number("puzzles")?)
        });
        let ratio = plain.zip(product).map(|(plain, product)| times(plain / product));
        [Some(set.to_owned()), plain.map(time), product.map(time), ratio].map(Option::unwrap_or_default).to_vec()
    });
    Ok(table(&["Puzzles", "Backtracking, a puzzle", "monster-sudoku, a puzzle", "Speed-up, one thread each"], lines))
}

pub(super) fn tally(row: &Row, column: &str) -> String {
    format!("{} of {}", row.text(column), row.text("files"))
}
