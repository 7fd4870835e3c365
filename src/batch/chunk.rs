//! The unit of work: a run of puzzles from one input, before and after solving.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::checkpoint::Journal;
use super::plan::Share;
use super::{Input, Output, Row, Verdict};
use crate::control::Limit;
use crate::formats::{Puzzle, ReadErrorKind, ReadOptions};
use crate::grid::{Grid, Shape};

/// Up to this side a solve takes microseconds. Such puzzles travel together, and nothing watches them.
const TINY_SIDE: usize = 9;
/// Up to this side, puzzles run side by side on a thread each. Larger ones gain from having the whole pool.
const SMALL_SIDE: usize = 49;
/// A chunk keeps within one page of indexes, which bounds its size and tells where a checkpoint holds it.
const PAGE: u64 = 256;

pub(super) fn page_of(index: u64) -> u64 {
    (index - 1) / PAGE
}

pub(super) fn is_tiny(shape: Shape) -> bool {
    shape.side() <= TINY_SIDE
}

/// One puzzle as it was read.
pub(super) struct Item {
    pub(super) index: u64,
    pub(super) puzzle: Result<Puzzle, Verdict>,
    pub(super) read: Duration,
}

impl Item {
    /// Numbers the puzzles of one input and times their reading. Opening it counts towards the first.
    pub(super) fn read_all(input: &Input, options: &ReadOptions) -> impl Iterator<Item = Self> + Send + use<> {
        let mut opening = Some(Instant::now());
        let mut puzzles = input.puzzles(options);
        (1..).map_while(move |index| {
            let started = opening.take().unwrap_or_else(Instant::now);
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

    pub(super) fn can_share_a_chunk_with(&self, next: &Self) -> bool {
        self.is_tiny() && next.is_tiny() && page_of(self.index) == page_of(next.index)
    }
}

/// What the chunks of one input have in common.
pub(super) struct OpenInput<'a> {
    pub(super) name: String,
    pub(super) result: Option<PathBuf>,
    pub(super) share: Share,
    pub(super) journal: Option<Journal<'a>>,
    /// An earlier run finished and saved all of it, so only its rows are wanted.
    pub(super) is_sealed: bool,
    /// Whether no later input writes to the same output.
    pub(super) closes_output: bool,
    /// Set when its output has failed, and solving more of it would be in vain.
    pub(super) abandoned: Arc<AtomicBool>,
}

/// Where a chunk stands in its input.
pub(super) struct Place<'a> {
    pub(super) input: Arc<OpenInput<'a>>,
    /// The input's own file in the output folder. It comes with the first chunk.
    pub(super) output: Option<Output>,
    pub(super) is_last: bool,
}

/// Tiny puzzles, or one larger puzzle, or none where only the end of an input is left to tell.
pub(super) struct Chunk<'a> {
    pub(super) place: Place<'a>,
    pub(super) items: Vec<Item>,
}

impl Chunk<'_> {
    pub(super) fn is_small(&self) -> bool {
        self.items.first().is_none_or(|item| item.side() <= SMALL_SIDE)
    }
}

/// A solved chunk. Each row has an answer at the same position, unless its puzzle was not read or refused.
pub(super) struct Results<'a> {
    pub(super) place: Place<'a>,
    pub(super) rows: Vec<Row>,
    pub(super) answers: Vec<Option<Answer>>,
}

pub(super) struct Answer {
    pub(super) puzzle: Puzzle,
    /// Absent where the puzzle is written back as given.
    pub(super) filled: Option<Grid>,
}

impl Answer {
    pub(super) fn grid(&self) -> &Grid {
        self.filled.as_ref().unwrap_or(&self.puzzle.grid)
    }
}
