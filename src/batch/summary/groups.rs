//! Rows summed up by what they share, and the figures of a group of them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Summary;
use super::figures::chart::{Tick, box_tick};
use super::figures::numbers::{median, percent};
use super::read::{Fallible, Row};
use crate::Shape;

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
    /// The side, and the rows of a box.
    Box(usize, usize),
    /// In thousandths.
    Blanks(u64),
    Method(String),
    /// Where there is no size or no method, the status says why.
    Status(&'static str),
}

impl Key {
    /// Its place on the axis of a chart, which is NaN unless it is a number, and its label.
    pub(super) fn tick(&self) -> Tick {
        match self {
            Self::Box(side, rows) => box_tick(*rows, side / rows),
            Self::Blanks(thousandths) => (*thousandths as f64 / 1000.0, percent(*thousandths as f64 / 1000.0)),
            Self::Method(method) => (f64::NAN, method.clone()),
            Self::Status(status) => (f64::NAN, format!("({status})")),
        }
    }

    pub(super) fn label(&self) -> String {
        self.tick().1
    }
}

/// One for each [`By`].
pub(super) type Keys = [Key; 3];

pub(super) fn keys_of(row: &Row) -> Fallible<Keys> {
    let (size, method) = (row.size()?, row.cell("method"));
    let keys = [
        size.map(|(shape, _)| Key::Box(shape.side(), shape.box_rows())),
        size.map(|(shape, blanks)| Key::Blanks(blank_thousandths(shape, blanks))),
        (!method.is_empty()).then(|| Key::Method(method.to_lowercase())),
    ];
    Ok(keys.map(|key| key.unwrap_or(Key::Status(row.status))))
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

/// All that is kept of rows that have the same keys.
#[derive(Default)]
pub(super) struct Tally {
    /// The unsolved and the solved: a hash of each one's source and index, and its time or NaN, which saves memory.
    puzzles: [Vec<(u64, f64)>; 2],
    /// Of the process, and of a puzzle.
    pub(super) peaks: [Option<u64>; 2],
    threads: BTreeSet<u64>,
}

impl Tally {
    pub(super) fn add(&mut self, row: &Row) -> Fallible<()> {
        let seconds = row.seconds("cumulative_solve_s")?.or(row.seconds("solve_s")?).unwrap_or(f64::NAN);
        let hash = xxh3_64_with_seed(row.source().as_bytes(), row.index);
        self.puzzles[usize::from(row.status == "solved")].push((hash, seconds));
        self.peaks[0] = self.peaks[0].max(row.whole("peak_rss_bytes")?);
        self.peaks[1] = self.peaks[1].max(row.whole("puzzle_peak_bytes")?);
        self.threads.extend(row.whole("threads")?);
        Ok(())
    }
}

/// Puzzles of one run.
#[derive(Clone, Default)]
pub(super) struct Group<'a>(Vec<&'a (Keys, Tally)>);

impl Summary {
    /// For each combination of keys, a group from every run, which may be empty.
    pub(super) fn grouped(&self, by: &[By]) -> BTreeMap<Vec<Key>, Vec<Group<'_>>> {
        let mut groups = BTreeMap::new();
        for (number, run) in self.runs.iter().enumerate() {
            for tally in &run.tallies {
                let keys = by.iter().map(|&by| tally.0[by as usize].clone()).collect();
                groups.entry(keys).or_insert_with(|| vec![Group::default(); self.runs.len()])[number].0.push(tally);
            }
        }
        groups
    }
}

impl Group<'_> {
    pub(super) fn puzzles(&self, solved: bool) -> impl Iterator<Item = &(u64, f64)> {
        self.0.iter().flat_map(move |(_, tally)| &tally.puzzles[usize::from(solved)])
    }

    pub(super) fn tried(&self) -> usize {
        self.puzzles(true).chain(self.puzzles(false)).count()
    }

    /// Of the solved puzzles or of the others, since the time of one that gave up only repeats the limit.
    pub(super) fn median(&self, solved: bool) -> Option<f64> {
        median(self.puzzles(solved).map(|&(_, seconds)| seconds).filter(|seconds| !seconds.is_nan()).collect())
    }

    pub(super) fn peak_bytes(&self, per_puzzle: bool) -> Option<u64> {
        self.0.iter().filter_map(|(_, tally)| tally.peaks[usize::from(per_puzzle)]).max()
    }

    /// The fewest and the most.
    pub(super) fn threads(&self) -> Option<(&u64, &u64)> {
        let all = self.0.iter().flat_map(|(_, tally)| &tally.threads);
        all.clone().min().zip(all.max())
    }

    /// The method that solved the most.
    pub(super) fn usual_method(&self) -> Option<&Key> {
        let mut counts = BTreeMap::<&Key, usize>::new();
        self.0.iter().for_each(|([.., method], tally)| *counts.entry(method).or_default() += tally.puzzles[1].len());
        Some(counts.into_iter().filter(|&(_, count)| count > 0).max_by_key(|&(_, count)| count)?.0)
    }

    /// The ratio of the medians. Where both tried the same puzzles, only those that both solved count, so that a run
    /// does not look quicker for having given up on the hard ones.
    pub(super) fn speed_up_over(&self, first: &Self) -> Option<f64> {
        let hashes = |group: &Self, solved| HashSet::<u64>::from_iter(group.puzzles(solved).map(|&(hash, _)| hash));
        let has_any = |of: HashSet<u64>| self.puzzles(true).chain(self.puzzles(false)).any(|it| of.contains(&it.0));
        let are_paired = has_any(hashes(first, true)) || has_any(hashes(first, false));
        let median = |one: &Self, solved: HashSet<u64>| {
            median(one.puzzles(true).filter(|it| !are_paired || solved.contains(&it.0)).map(|it| it.1).collect())
        };
        Some(median(first, hashes(self, true))? / median(self, hashes(first, true))?).filter(|ratio| ratio.is_normal())
    }
}
