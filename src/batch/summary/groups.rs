//! Rows summed up by what they share, and the figures of a group of them.

use std::collections::{BTreeMap, HashSet};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::figures::chart::box_tick;
use super::figures::numbers::{median, percent};
use super::read::Row;
use super::runs::Run;
use crate::model::Shape;

/// What to group puzzles by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum By {
    /// The shape of a box
    Box,
    /// The fraction of the cells that are blank
    Blanks,
    /// The method that finished it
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
    Method(String),
    /// Where there is no size or no method, the status says why.
    Status(&'static str),
}

impl Key {
    pub(super) fn label(&self) -> String {
        match self {
            Self::Box { side, rows } => box_tick(*rows, side / rows).1,
            Self::Blanks { thousandths } => percent(*thousandths as f64 / 1000.0),
            Self::Method(method) => method.clone(),
            Self::Status(status) => format!("({status})"),
        }
    }
}

/// Rows that no grouping tells apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class {
    /// One for each [`By`].
    keys: [Key; 3],
    is_solved: bool,
}

impl Class {
    pub(super) fn of(row: &Row<'_>) -> Self {
        let keys = [
            row.size.map(|(shape, _)| Key::Box { side: shape.side(), rows: shape.box_rows() }),
            row.size.map(|(shape, blanks)| Key::Blanks { thousandths: blank_thousandths(shape, blanks) }),
            (!row.method.is_empty()).then(|| Key::Method(row.method.to_lowercase())),
        ];
        Self { keys: keys.map(|key| key.unwrap_or(Key::Status(row.status))), is_solved: row.status == "solved" }
    }
}

/// The round fraction that `generate --blanks` would turn into this many blanks, or else the nearest percent. So half
/// of 81 cells is 50% whichever way it was rounded, and on a giant 11.5% stays apart from 12%.
fn blank_thousandths(shape: Shape, blanks: u64) -> u64 {
    let area = shape.area() as f64;
    let nearest = |step: f64| (1000.0 * blanks as f64 / area / step).round() * step;
    let steps = if area < 10_000.0 { [50.0, 10.0, 25.0] } else { [10.0, 5.0, 1.0] };
    let exact = steps.map(nearest).into_iter().find(|share| (share * area - 1000.0 * blanks as f64).abs() <= 500.0);
    exact.unwrap_or_else(|| nearest(10.0)) as u64
}

/// All that is kept of the rows of one class.
#[derive(Default)]
pub(super) struct Tally {
    /// A hash of each one's source and index, and its time or NaN, which saves a third of the memory.
    puzzles: Vec<(u64, f64)>,
    pub(super) puzzle_peak: Option<u64>,
    process_peak: Option<u64>,
    threads: Option<(u64, u64)>,
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row<'_>) {
        self.puzzles.push((xxh3_64_with_seed(row.source.as_bytes(), row.index), row.seconds.unwrap_or(f64::NAN)));
        self.puzzle_peak = self.puzzle_peak.max(row.puzzle_peak);
        self.process_peak = self.process_peak.max(row.process_peak);
        self.threads = span(self.threads.into_iter().chain(row.threads.zip(row.threads)));
    }
}

fn span(spans: impl Iterator<Item = (u64, u64)>) -> Option<(u64, u64)> {
    spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
}

/// Puzzles of one run.
#[derive(Clone, Default)]
pub(super) struct Group<'a>(Vec<&'a (Class, Tally)>);

/// For each combination of keys, a group from every run, which may be empty.
pub(super) fn grouped<'a>(runs: &'a [Run], by: &[By]) -> BTreeMap<Vec<Key>, Vec<Group<'a>>> {
    let mut groups = BTreeMap::new();
    for (number, run) in runs.iter().enumerate() {
        for tally in &run.tallies {
            let keys = by.iter().map(|&by| tally.0.keys[by as usize].clone()).collect();
            groups.entry(keys).or_insert_with(|| vec![Group::default(); runs.len()])[number].0.push(tally);
        }
    }
    groups
}

impl Group<'_> {
    fn puzzles(&self, solved: bool) -> impl Iterator<Item = (u64, Option<f64>)> {
        let puzzles = self.0.iter().filter(move |(class, _)| class.is_solved == solved).flat_map(|(_, of)| &of.puzzles);
        puzzles.map(|&(hash, seconds)| (hash, Some(seconds).filter(|seconds| !seconds.is_nan())))
    }

    pub(super) fn tried(&self) -> usize {
        self.0.iter().map(|(_, tally)| tally.puzzles.len()).sum()
    }

    pub(super) fn solved(&self) -> usize {
        self.puzzles(true).count()
    }

    /// Of the solved puzzles or of the others, since the time of one that gave up only repeats the limit.
    pub(super) fn median(&self, solved: bool) -> Option<f64> {
        median(self.puzzles(solved).filter_map(|(_, seconds)| seconds).collect())
    }

    pub(super) fn slowest(&self) -> Option<f64> {
        self.puzzles(true).filter_map(|(_, seconds)| seconds).reduce(f64::max)
    }

    pub(super) fn peak_bytes(&self, per_puzzle: bool) -> Option<u64> {
        self.0.iter().filter_map(|(_, tally)| if per_puzzle { tally.puzzle_peak } else { tally.process_peak }).max()
    }

    /// The fewest and the most.
    pub(super) fn threads(&self) -> Option<(u64, u64)> {
        span(self.0.iter().filter_map(|(_, tally)| tally.threads))
    }

    /// The method that solved the most.
    pub(super) fn usual_method(&self) -> Option<&Key> {
        let mut counts = BTreeMap::<&Key, usize>::new();
        for (class, tally) in self.0.iter().filter(|(class, _)| class.is_solved) {
            *counts.entry(&class.keys[By::Method as usize]).or_default() += tally.puzzles.len();
        }
        Some(counts.into_iter().max_by_key(|&(_, count)| count)?.0)
    }

    /// The ratio of the medians. Where both tried the same puzzles, only those that both solved count, so that a run
    /// does not look quicker for having given up on the hard ones.
    pub(super) fn speed_up_over(&self, first: &Self) -> Option<f64> {
        let hashes = |group: &Self, solved| HashSet::<u64>::from_iter(group.puzzles(solved).map(|(hash, _)| hash));
        let are_paired = [true, false].into_iter().any(|solved| {
            let tried = hashes(first, solved);
            self.puzzles(true).chain(self.puzzles(false)).any(|(hash, _)| tried.contains(&hash))
        });
        let median = |one: &Self, other: &Self| {
            let solved = hashes(other, true);
            median(
                one.puzzles(true)
                    .filter_map(|(hash, time)| time.filter(|_| !are_paired || solved.contains(&hash)))
                    .collect(),
            )
        };
        Some(median(first, self)? / median(self, first)?).filter(|ratio| ratio.is_normal())
    }
}
