//! The unit of work: a run of puzzles from one input, before and after solving.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::checkpoint::Journal;
use super::item::{Answer, Item};
use super::plan::Share;
use super::{Output, Row};
use crate::many::SMALL_SIDE;

/// What the chunks of one input have in common.
pub(super) struct OpenInput<'a> {
    pub(super) name: String,
    pub(super) result: Option<PathBuf>,
    pub(super) best: Option<PathBuf>,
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
