//! Tables with a set of puzzles on each line: the workloads, the ablation and plain backtracking.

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
            shown(row, "speed_up", times),
            row.text("verdict").to_owned(),
        ]
    });
    Ok(table(
        &["Workload", "Threads", "Right", "Median", "Slowest", "Peak memory", "Against the baseline", "Targets"],
        lines,
    ))
}

/// A case needs a method if it is unfinished without it, or takes this many times as long.
const NEEDED: f64 = 1.5;

pub(super) fn ablation(rows: &[Row], _: &mut Charts) -> Result<String> {
    let loss = |row: &Row| {
        let ratio = row.number("median_s")? / row.number("with_all_s")?;
        let loss = if row.text("status") == "gave-up" { "gives up".to_owned() } else { times(ratio) };
        (row.text("status") == "gave-up" || ratio >= NEEDED).then(|| format!("{} ({loss})", row.text("without")))
    };
    let lines = distinct(rows, "case").into_iter().filter_map(|case| {
        let first = find(rows, &[("case", case)])?;
        let losses: Vec<_> = rows.iter().filter(|row| row.text("case") == case).filter_map(loss).collect();
        Some(vec![
            case.to_owned(),
            first.text("command").to_owned(),
            shown(first, "with_all_s", time),
            losses.join(", "),
        ])
    });
    Ok(table(&["Case", "Command", "With every method", "Slower without"], lines))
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
