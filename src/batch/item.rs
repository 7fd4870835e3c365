//! One puzzle of a batch, as it was read and as it is written.

use std::time::Duration;

use super::{Input, Row, Verdict};
use crate::engine::control::{Limit, Method, Stopwatch};
use crate::formats::{Entry, Puzzle, ReadErrorKind, ReadOptions};
use crate::model::Grid;
use crate::solve::Uniqueness;

/// Up to this side a solve takes microseconds. Such puzzles travel together, and nothing watches them.
pub(super) const TINY_SIDE: usize = 9;

/// One puzzle as it was read.
pub(super) struct Item {
    pub(super) index: u64,
    pub(super) puzzle: Result<Puzzle, Verdict>,
    pub(super) read: Duration,
}

impl Item {
    /// Numbers the puzzles of one input and times their reading. Opening it counts towards the first.
    pub(super) fn read_all(
        input: &Input,
        options: &ReadOptions,
        is_timed: bool,
    ) -> impl Iterator<Item = Self> + Send + use<> {
        let mut opening = Some(Stopwatch::start(is_timed));
        let mut puzzles = input.puzzles(options);
        (1..).map_while(move |index| {
            let started = opening.take().unwrap_or_else(|| Stopwatch::start(is_timed));
            let puzzle = puzzles.next()?.map_err(|error| match error.kind() {
                ReadErrorKind::OutOfMemory => Verdict::GaveUp(Limit::Memory),
                _ => Verdict::Error(error.to_string()),
            });
            Some(Self { index, puzzle, read: started.elapsed() })
        })
    }

    pub(super) fn side(&self) -> usize {
        self.puzzle.as_ref().map_or(0, |puzzle| puzzle.grid.shape().side())
    }

    pub(super) fn is_tiny(&self) -> bool {
        self.side() <= TINY_SIDE
    }
}

pub(super) struct Answer {
    pub(super) puzzle: Puzzle,
    /// The answer or the proved cells. Absent where the puzzle is written back as given.
    pub(super) filled: Option<Grid>,
    /// The best guess at a puzzle that is not finished.
    pub(super) best: Option<Grid>,
}

impl Answer {
    pub(super) fn grid(&self) -> &Grid {
        self.filled.as_ref().unwrap_or(&self.puzzle.grid)
    }

    pub(super) fn guess(&self) -> &Grid {
        self.best.as_ref().unwrap_or(self.grid())
    }

    pub(super) fn entry<'r>(&'r self, row: &'r Row) -> Entry<'r> {
        let note = (row.verdict != Verdict::Solved).then(|| row.verdict.name());
        let is_unique = (row.uniqueness != Uniqueness::Unknown).then_some(row.uniqueness == Uniqueness::Unique);
        let entry = Entry::answer(&self.puzzle, self.grid()).note(note);
        entry.outcome(row.verdict.name(), is_unique, row.method.map(Method::name))
    }

    /// Formats that show solved cells apart from givens show guessed cells apart from proved ones.
    pub(super) fn guess_entry<'r>(&'r self, row: &'r Row) -> Entry<'r> {
        let Some(best) = &self.best else { return self.entry(row) };
        Entry::answer(&self.puzzle, best).givens(self.grid()).note("guess")
    }
}
