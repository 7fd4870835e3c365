//! A summary as a table or a chart.

use std::collections::BTreeMap;

use super::figures::chart::{Chart, Series, Tick, box_tick};
use super::figures::numbers::{bytes, time, times};
use super::figures::table::Table;
use super::groups::{By, Group, Key, grouped};
use super::{ReportError, Summary};

const FIGURES: [&str; 7] = ["Puzzles", "Solved", "Median", "Slowest", "Peak memory", "Threads", "Speed-up"];
const CSV_FIGURES: [&str; 7] = ["puzzles", "solved", "median_s", "slowest_s", "peak_bytes", "threads", "speed_up"];
/// A report gives times to this many seconds, and a logarithmic axis has no zero.
const RESOLUTION: f64 = 1e-6;

/// The form in which a summary is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum View {
    /// Aligned text
    #[cfg_attr(feature = "cli", value(alias = "txt"))]
    Table,
    /// A row for each group of each run, in plain numbers
    Csv,
    /// A Markdown table
    #[cfg_attr(feature = "cli", value(alias = "markdown"))]
    Md,
    /// A chart
    Svg,
}

impl Summary {
    /// The figures of each group of puzzles, or for [`View::Svg`] their median time against size.
    pub fn show(&self, by: &[By], view: View) -> Result<String, ReportError> {
        let groups = grouped(&self.runs, by);
        let names = by.iter().map(|by| format!("{by:?}"));
        // The first run has no speed-up.
        let columns = |run: usize| &FIGURES[..FIGURES.len() - usize::from(run == 0)];
        let figures =
            |groups: &[Group<'_>], run: usize| self.figures(groups, run, false)[..columns(run).len()].to_vec();
        Ok(match view {
            View::Svg => self.chart(by).ok_or(ReportError::NothingToDraw)?,
            View::Table => {
                let keys = Table::new(&Vec::from_iter(names), groups.keys().map(|keys| labels(keys)));
                let table =
                    |run| Table::new(columns(run), groups.values().map(|groups| figures(groups, run))).aligned(0);
                let blocks = self.runs.iter().zip(0..).map(|(run, number)| (&*run.name, table(number)));
                side_by_side([("", keys.aligned(by.len()))].into_iter().chain(blocks))
            }
            View::Md => {
                let runs = 0..self.runs.len();
                let title =
                    |run: usize| if runs.len() == 1 { String::new() } else { format!("{}: ", self.runs[run].name) };
                let titles = runs.clone().flat_map(|run| columns(run).iter().map(move |column| (run, column)));
                let header = Vec::from_iter(names.chain(titles.map(|(run, column)| title(run) + column)));
                let rows = groups.iter().map(|(keys, groups)| {
                    labels(keys).into_iter().chain(runs.clone().flat_map(|run| figures(groups, run))).collect()
                });
                Table::new(&header, rows).markdown() + "\n"
            }
            View::Csv => {
                let header = names.chain(["report"].into_iter().chain(CSV_FIGURES).map(str::to_owned));
                let plain = |key: &Key| match key {
                    Key::Blanks { thousandths } => (*thousandths as f64 / 1000.0).to_string(),
                    _ => key.label(),
                };
                let rows = groups.iter().flat_map(|(keys, groups)| {
                    (0..groups.len()).filter(|&run| groups[run].tried() > 0).map(move |run| {
                        let keys = keys.iter().map(plain).chain([self.runs[run].name.clone()]);
                        keys.chain(self.figures(groups, run, true)).collect()
                    })
                });
                Table::new(&Vec::from_iter(header.map(|name| name.to_lowercase())), rows).csv()
            }
        })
    }

    /// The cells under [`FIGURES`], with units or as `plain` numbers.
    fn figures(&self, groups: &[Group<'_>], run: usize, plain: bool) -> [String; 7] {
        // If any run lacks each puzzle's own peak, all show the process's, so that they compare.
        let per_puzzle = self.runs.iter().all(|run| run.tallies.iter().any(|(_, tally)| tally.puzzle_peak.is_some()));
        let (group, shown) = (
            &groups[run],
            |number, decimals: usize, style: fn(f64) -> String| {
                if plain { format!("{number:.decimals$}") } else { style(number) }
            },
        );
        let threads =
            |(least, most)| if plain || least == most { format!("{most}") } else { format!("{least}–{most}") };
        let speed_up = (groups.len() > 1 && (plain || run > 0)).then(|| group.speed_up_over(&groups[0]));
        let cells = [
            Some(group.tried().to_string()),
            Some(group.solved().to_string()),
            group.median(true).map(|seconds| shown(seconds, 7, time)),
            group.slowest().map(|seconds| shown(seconds, 7, time)),
            group.peak_bytes(per_puzzle).map(|peak| shown(peak as f64, 0, bytes)),
            group.threads().map(threads),
            speed_up.flatten().map(|ratio| shown(ratio, 4, times)),
        ];
        cells.map(Option::unwrap_or_default)
    }

    /// Time against size, with a line for each run and each key but the box. Puzzles of one size that are grouped by
    /// blanks are set out by those instead.
    fn chart(&self, by: &[By]) -> Option<String> {
        let sizes =
            Vec::from_iter(grouped(&self.runs, &[By::Box]).into_keys().flatten().filter(|key| tick(key).is_some()));
        let (across, x_title) = match &sizes[..] {
            [size] if by.contains(&By::Blanks) => (By::Blanks, format!("Cells blank, at box {}", size.label())),
            _ => (By::Box, "Box dimension (log scale)".to_owned()),
        };
        let by =
            Vec::from_iter([across].into_iter().chain(by.iter().copied().filter(|&by| by != By::Box && by != across)));
        let mut lines = BTreeMap::<(usize, Vec<Key>), Series>::new();
        for (keys, groups) in grouped(&self.runs, &by) {
            let Some(tick) = tick(&keys[0]) else { continue };
            for (run, group) in groups.iter().enumerate().filter(|(_, group)| group.tried() > 0) {
                let line = lines.entry((run, keys[1..].to_vec())).or_default();
                let name = (keys.len() == 1 || groups.len() > 1).then(|| self.runs[run].name.clone());
                line.name = Vec::from_iter(name.into_iter().chain(labels(&keys[1..]))).join(", ");
                line.points.extend(group.median(true).map(|time| (tick.clone(), time.max(RESOLUTION))));
                line.crosses.extend(group.median(false).map(|time| (tick.clone(), time.max(RESOLUTION))));
            }
        }
        let title = "Median time to solve";
        Chart { title, x_title: &x_title, y_title: "Time", y_label: time, cross: "unsolved, at the time spent" }
            .svg(&Vec::from_iter(lines.into_values()))
    }
}

fn labels(keys: &[Key]) -> Vec<String> {
    keys.iter().map(Key::label).collect()
}

/// Blocks of equally many lines, each under its name.
pub(super) fn side_by_side<'a>(blocks: impl Iterator<Item = (&'a str, Vec<String>)>) -> String {
    let titled = |(name, lines): (&str, Vec<String>)| Table::new(&[name], lines.into_iter().map(|line| vec![line]));
    let blocks: Vec<Vec<String>> = blocks.map(|block| titled(block).aligned(1)).collect();
    let line = |at: usize| blocks.iter().map(|lines| &*lines[at]).collect::<Vec<_>>().join(" │ ");
    (0..blocks[0].len()).map(|at| line(at).trim_end().to_owned() + "\n").collect()
}

fn tick(key: &Key) -> Option<Tick> {
    match *key {
        Key::Box { side, rows } => Some(box_tick(rows, side / rows)),
        Key::Blanks { thousandths } => Some((thousandths as f64, key.label())),
        Key::Method(_) | Key::Status(_) => None,
    }
}
