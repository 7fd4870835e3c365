//! A summary as a table or a chart.

use std::collections::{BTreeMap, BTreeSet};

use super::figures::chart::{Chart, Series, Tick, box_tick};
use super::figures::numbers::{bytes, time, times};
use super::figures::table::Table;
use super::groups::{By, Group, Key, Summary, median_time};
use super::read::Row;

const FIGURES: [&str; 7] = ["Puzzles", "Solved", "Median", "Slowest", "Peak memory", "Threads", "Speed-up"];
const CSV_FIGURES: [&str; 7] = ["puzzles", "solved", "median_s", "slowest_s", "peak_bytes", "threads", "speed_up"];
/// A report gives times to this many seconds, and a logarithmic axis has no zero.
const RESOLUTION: f64 = 1e-6;

/// The names of a run's columns. The first run has no speed-up.
fn columns(run: usize) -> &'static [&'static str] {
    &FIGURES[..FIGURES.len() - usize::from(run == 0)]
}

fn figures(summary: &Summary, groups: &[Group], run: usize) -> Vec<String> {
    let group = &groups[run];
    let threads = |(fewest, most)| if fewest == most { format!("{most}") } else { format!("{fewest}–{most}") };
    let cells = [
        Some(group.0.len().to_string()),
        Some(group.solved().count().to_string()),
        group.median().map(time),
        group.slowest().map(time),
        group.peak_bytes(summary.per_puzzle).map(|peak| bytes(peak as f64)),
        group.threads().map(threads),
        (run > 0).then(|| group.speed_up_over(&groups[0])).flatten().map(times),
    ];
    cells.into_iter().take(columns(run).len()).map(Option::unwrap_or_default).collect()
}

fn key_columns(summary: &Summary) -> Vec<String> {
    summary.by.iter().map(|by| format!("{by:?}")).collect()
}

fn labels(keys: &[Key]) -> Vec<String> {
    keys.iter().map(Key::label).collect()
}

/// The keys, and then a block for each run under its name.
pub(super) fn terminal(summary: &Summary) -> String {
    let keys = Table::new(&key_columns(summary), summary.groups.keys().map(|keys| labels(keys)));
    let mut blocks = vec![("", keys.aligned(summary.by.len()))];
    for (number, run) in summary.runs.iter().enumerate() {
        let table = Table::new(columns(number), summary.groups.values().map(|groups| figures(summary, groups, number)));
        blocks.push((&run.name, table.aligned(0)));
    }
    let titled = |(name, lines): (&str, Vec<String>)| Table::new(&[name], lines.into_iter().map(|line| vec![line]));
    let blocks: Vec<Vec<String>> = blocks.into_iter().map(|block| titled(block).aligned(1)).collect();
    let line = |at: usize| blocks.iter().map(|lines| &*lines[at]).collect::<Vec<_>>().join(" │ ");
    (0..blocks[0].len()).map(|at| line(at).trim_end().to_owned() + "\n").collect()
}

pub(super) fn markdown(summary: &Summary) -> String {
    let mut header = key_columns(summary);
    for (number, run) in summary.runs.iter().enumerate() {
        let is_plain = summary.runs.len() == 1;
        let named = |column: &&str| if is_plain { column.to_string() } else { format!("{}: {column}", run.name) };
        header.extend(columns(number).iter().map(named));
    }
    let rows = summary.groups.iter().map(|(keys, groups)| {
        labels(keys).into_iter().chain((0..groups.len()).flat_map(|run| figures(summary, groups, run))).collect()
    });
    Table::new(&header, rows).markdown() + "\n"
}

/// A row for each group of each run, in plain numbers.
pub(super) fn csv(summary: &Summary) -> String {
    let keys = key_columns(summary).into_iter().map(|name| name.to_lowercase());
    let header: Vec<String> = keys.chain(["report"].into_iter().chain(CSV_FIGURES).map(str::to_owned)).collect();
    let mut rows = Vec::new();
    for (keys, groups) in &summary.groups {
        for (group, run) in groups.iter().zip(summary.runs).filter(|(group, _)| !group.0.is_empty()) {
            let keys = keys.iter().map(|key| match key {
                Key::Blanks { thousandths } => (*thousandths as f64 / 1000.0).to_string(),
                _ => key.label(),
            });
            let cells = [
                Some(run.name.clone()),
                Some(group.0.len().to_string()),
                Some(group.solved().count().to_string()),
                group.median().map(|seconds| format!("{seconds:.7}")),
                group.slowest().map(|seconds| format!("{seconds:.7}")),
                group.peak_bytes(summary.per_puzzle).map(|peak| peak.to_string()),
                group.threads().map(|(_, most)| most.to_string()),
                (groups.len() > 1)
                    .then(|| group.speed_up_over(&groups[0]))
                    .flatten()
                    .map(|ratio| format!("{ratio:.4}")),
            ];
            rows.push(keys.chain(cells.map(Option::unwrap_or_default)).collect());
        }
    }
    Table::new(&header, rows).csv()
}

/// Time against size, with a line for each run and each key but the box. Puzzles of one size that are grouped by
/// blanks are set out by those instead.
pub(super) fn chart(summary: &Summary) -> Option<String> {
    let sized = |run: usize| summary.runs[run].rows.iter().filter(|row| row.size.is_some());
    let sizes: BTreeSet<Key> = (0..summary.runs.len()).flat_map(sized).map(|row| By::Box.key(row)).collect();
    let (across, x_title) = match sizes.first()? {
        size if sizes.len() == 1 && summary.by.contains(&By::Blanks) => {
            (By::Blanks, format!("Cells blank, at box {}", size.label()))
        }
        _ => (By::Box, "Box dimension (log scale)".to_owned()),
    };
    let mut lines: BTreeMap<(usize, Vec<Key>), BTreeMap<Key, Group>> = BTreeMap::new();
    for (run, row) in (0..summary.runs.len()).flat_map(|run| sized(run).map(move |row| (run, row))) {
        let keys = summary.by.iter().filter(|&&by| by != By::Box && by != across).map(|by| by.key(row)).collect();
        lines.entry((run, keys)).or_default().entry(across.key(row)).or_default().0.push(row);
    }
    let series = lines.iter().map(|((run, keys), groups)| {
        let run = (keys.is_empty() || summary.runs.len() > 1).then(|| summary.runs[*run].name.clone());
        let marks = |solved: bool| {
            let time =
                |group: &Group| median_time(group.0.iter().copied().filter(|row: &&Row| row.is_solved() == solved));
            groups.iter().filter_map(|(key, group)| Some((tick(key)?, time(group)?.max(RESOLUTION)))).collect()
        };
        let name = run.into_iter().chain(labels(keys)).collect::<Vec<_>>().join(", ");
        Series { name, points: marks(true), crosses: marks(false) }
    });
    let title = "Median time to solve";
    Chart { title, x_title: &x_title, y_title: "Time", y_label: time, cross: "unsolved, at the time spent" }
        .svg(&series.collect::<Vec<_>>())
}

fn tick(key: &Key) -> Option<Tick> {
    match *key {
        Key::Box { side, rows } => Some(box_tick(rows, side / rows)),
        Key::Blanks { thousandths } => Some((thousandths as f64, key.label())),
        Key::Method(_) | Key::Status(_) => None,
    }
}
