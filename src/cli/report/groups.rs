//! The puzzles of each run in groups, and the figures of a group.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use monster_sudoku::Shape;

use super::figures::chart::box_tick;
use super::figures::numbers::{median, percent};
use super::read::Row;
use super::runs::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum By {
    Box,
    Blanks,
    Method,
}

/// What the puzzles of a group share, in the order in which groups are listed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Box {
        side: usize,
        rows: usize,
    },
    Blanks {
        thousandths: u64,
    },
    Method(Rc<str>),
    /// Where there is no size or no method, the status says why.
    Status(&'static str),
}

impl By {
    pub(super) fn key(self, row: &Row) -> Key {
        match (self, row.size) {
            (Self::Box, Some((shape, _))) => Key::Box { side: shape.side(), rows: shape.box_rows() },
            (Self::Blanks, Some((shape, blanks))) => Key::Blanks { thousandths: blank_thousandths(shape, blanks) },
            (Self::Method, _) if !row.method.is_empty() => Key::Method(Rc::clone(&row.method)),
            _ => Key::Status(row.status),
        }
    }
}

impl Key {
    pub(super) fn label(&self) -> String {
        match self {
            Self::Box { side, rows } => box_tick(*rows, side / rows).1,
            Self::Blanks { thousandths } => percent(*thousandths as f64 / 1000.0),
            Self::Method(method) => method.to_string(),
            Self::Status(status) => format!("({status})"),
        }
    }
}

/// The round fraction that `generate --blanks` would turn into this many blanks, or else the nearest percent. So half
/// of 81 cells is 50% and not 51%, and on a giant 11.5% stays apart from 12%.
fn blank_thousandths(shape: Shape, blanks: u64) -> u64 {
    let area = shape.area() as f64;
    let nearest = |step: f64| (1000.0 * blanks as f64 / area / step).round() * step;
    let steps: &[f64] = if area < 10_000.0 { &[50.0] } else { &[10.0, 1.0] };
    let exact = steps.iter().map(|&step| nearest(step)).find(|share| (share / 1000.0 * area).round() == blanks as f64);
    exact.unwrap_or_else(|| nearest(10.0)) as u64
}

/// Puzzles of one run.
#[derive(Clone, Default)]
pub(super) struct Group<'a>(pub(super) Vec<&'a Row>);

impl Group<'_> {
    pub(super) fn solved(&self) -> impl Iterator<Item = &Row> {
        self.0.iter().copied().filter(|row| row.is_solved())
    }

    /// Of the solved puzzles, since the time of one that gave up only repeats the limit.
    pub(super) fn median(&self) -> Option<f64> {
        median_time(self.solved())
    }

    pub(super) fn slowest(&self) -> Option<f64> {
        self.solved().filter_map(|row| row.seconds).reduce(f64::max)
    }

    pub(super) fn peak_bytes(&self, per_puzzle: bool) -> Option<u64> {
        self.0.iter().filter_map(|row| if per_puzzle { row.puzzle_peak } else { row.process_peak }).max()
    }

    /// The fewest and the most.
    pub(super) fn threads(&self) -> Option<(u64, u64)> {
        let threads = self.0.iter().filter_map(|row| row.threads);
        threads.clone().min().zip(threads.max())
    }

    /// The ratio of the medians. Where both tried the same puzzles, only those that both solved count, so that a run
    /// does not look quicker for having given up on the hard ones.
    pub(super) fn speed_up_over(&self, first: &Self) -> Option<f64> {
        let tried: HashSet<_> = first.0.iter().map(|row| row.puzzle()).collect();
        let are_paired = self.0.iter().any(|row| tried.contains(&row.puzzle()));
        let median = |one: &Self, other: &Self| {
            let solved: HashSet<_> = other.solved().map(Row::puzzle).collect();
            median_time(one.solved().filter(|row| !are_paired || solved.contains(&row.puzzle())))
        };
        Some(median(first, self)? / median(self, first)?).filter(|ratio| ratio.is_normal())
    }
}

pub(super) fn median_time<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<f64> {
    median(rows.filter_map(|row| row.seconds).collect())
}

pub(super) struct Summary<'a> {
    pub(super) runs: &'a [Run],
    pub(super) by: &'a [By],
    /// Whether every run gives each puzzle's own peak memory. If not, all show the process's, so that they compare.
    pub(super) per_puzzle: bool,
    /// For each key, a group from every run, which may be empty.
    pub(super) groups: BTreeMap<Vec<Key>, Vec<Group<'a>>>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(runs: &'a [Run], by: &'a [By]) -> Self {
        let mut groups = BTreeMap::new();
        for (number, run) in runs.iter().enumerate() {
            for row in &run.rows {
                let keys = by.iter().map(|by| by.key(row)).collect();
                groups.entry(keys).or_insert_with(|| vec![Group::default(); runs.len()])[number].0.push(row);
            }
        }
        let per_puzzle = runs.iter().all(|run| run.rows.iter().any(|row| row.puzzle_peak.is_some()));
        Self { runs, by, per_puzzle, groups }
    }
}
