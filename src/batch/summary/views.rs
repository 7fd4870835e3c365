//! A summary as a table or a chart.

use std::collections::BTreeMap;

use super::figures::chart::{Chart, Series};
use super::figures::numbers::{bytes, time, times};
use super::groups::{By, Group, Key};
use super::{ReportError, Summary, figures::table::Table};

const FIGURES: [&str; 7] = ["Puzzles", "Solved", "Median", "Slowest", "Peak memory", "Threads", "Speed-up"];
const CSV_COLUMNS: &str = "report,puzzles,solved,median_s,slowest_s,peak_bytes,threads,speed_up";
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
        let (groups, runs) = (self.grouped(by), 0..self.runs.len());
        let mut header = Vec::from_iter(by.iter().map(|by| format!("{by:?}")));
        // The first run has no speed-up.
        let columns = |run: usize| &FIGURES[..FIGURES.len() - usize::from(run == 0)];
        let figures = |groups: &[Group<'_>], run| self.figures(groups, run, false)[..columns(run).len()].to_vec();
        let mut rows = Vec::from_iter(groups.keys().map(|keys| labels(keys)));
        Ok(match view {
            View::Svg => self.chart(by).ok_or(ReportError::NothingToDraw)?,
            View::Table => {
                let table = |run| Table::new(columns(run), groups.values().map(|groups| figures(groups, run)));
                let blocks = runs.map(|run| (&*self.runs[run].name, table(run).aligned(0)));
                side_by_side([("", Table::new(&header, rows).aligned(by.len()))].into_iter().chain(blocks))
            }
            View::Md => {
                for run in runs {
                    let title = if self.runs.len() == 1 { String::new() } else { format!("{}: ", self.runs[run].name) };
                    header.extend(columns(run).iter().map(|column| format!("{title}{column}")));
                    rows.iter_mut().zip(groups.values()).for_each(|(row, groups)| row.extend(figures(groups, run)));
                }
                Table::new(&header, rows).markdown() + "\n"
            }
            View::Csv => {
                let plain = |key: &Key| if let Key::Blanks(_) = key { key.tick().0.to_string() } else { key.label() };
                let cells = groups.iter().flat_map(|(keys, groups)| runs.clone().map(move |run| (keys, groups, run)));
                let rows = cells.filter(|(_, groups, run)| groups[*run].tried() > 0).map(|(keys, groups, run)| {
                    let keys = keys.iter().map(plain).chain([self.runs[run].name.clone()]);
                    keys.chain(self.figures(groups, run, true)).collect()
                });
                let header = format!("{},{CSV_COLUMNS}", header.join(",").to_lowercase());
                Table::new(&Vec::from_iter(header.split(',')), rows).csv()
            }
        })
    }

    /// The cells under [`FIGURES`], with units or as `plain` numbers.
    fn figures(&self, groups: &[Group<'_>], run: usize, plain: bool) -> [String; 7] {
        // If any run lacks each puzzle's own peak, all show the process's, so that they compare.
        let per_puzzle = self.runs.iter().all(|run| run.tallies.iter().any(|(_, tally)| tally.peaks[1].is_some()));
        let shown = |number: Option<f64>, decimals: usize, style: fn(f64) -> String| {
            number.map(|number| if plain { format!("{number:.decimals$}") } else { style(number) }).unwrap_or_default()
        };
        let threads = |(few, most)| if plain || few == most { format!("{most}") } else { format!("{few}–{most}") };
        let (group, is_compared) = (&groups[run], groups.len() > 1 && (plain || run > 0));
        [
            group.tried().to_string(),
            group.puzzles(true).count().to_string(),
            shown(group.median(true), 7, time),
            shown(group.puzzles(true).map(|&(_, seconds)| seconds).reduce(f64::max), 7, time),
            shown(group.peak_bytes(per_puzzle).map(|peak| peak as f64), 0, bytes),
            group.threads().map(threads).unwrap_or_default(),
            shown(is_compared.then(|| group.speed_up_over(&groups[0])).flatten(), 4, times),
        ]
    }

    /// Time against size, with a line for each run and each key but the box. Puzzles of one size that are grouped by
    /// blanks are set out by those instead.
    fn chart(&self, by: &[By]) -> Option<String> {
        let sizes = Vec::from_iter(self.grouped(&[By::Box]).into_keys().flatten().filter(|key| !key.tick().0.is_nan()));
        let (across, x_title) = match &sizes[..] {
            [size] if by.contains(&By::Blanks) => (By::Blanks, format!("Cells blank, at box {}", size.label())),
            _ => (By::Box, "Box dimension (log scale)".to_owned()),
        };
        let by = Vec::from_iter([across].iter().chain(by.iter().filter(|&&by| by != By::Box && by != across)).copied());
        let mut lines = BTreeMap::<(usize, Vec<Key>), Series>::new();
        for (keys, groups) in self.grouped(&by).iter().filter(|(keys, _)| !keys[0].tick().0.is_nan()) {
            for (run, group) in groups.iter().enumerate().filter(|(_, group)| group.tried() > 0) {
                let line = lines.entry((run, keys[1..].to_vec())).or_default();
                let name = (keys.len() == 1 || groups.len() > 1).then(|| self.runs[run].name.clone());
                line.name = Vec::from_iter(name.into_iter().chain(labels(&keys[1..]))).join(", ");
                line.points.extend(group.median(true).map(|time| (keys[0].tick(), time.max(RESOLUTION))));
                line.crosses.extend(group.median(false).map(|time| (keys[0].tick(), time.max(RESOLUTION))));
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
