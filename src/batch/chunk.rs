//! The unit of work: a run of puzzles from one input, before and after solving.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::item::{Answer, Item};
use super::{Output, Row};
use crate::solve::{SMALL_SIDE, WAITING_BYTES};

/// What the chunks of one input have in common.
pub(super) struct OpenInput {
    pub(super) name: String,
    /// The report that is being replaced has other inputs and not this one, which may be one of them renamed.
    pub(super) is_new: bool,
    /// Whether no later input writes to the same output, for the results and for the best guesses.
    pub(super) closes_output: [bool; 2],
    /// Set when its output has failed, and solving more of it would be in vain.
    pub(super) abandoned: Arc<AtomicBool>,
}

/// Where a chunk stands in its input.
pub(super) struct Place {
    pub(super) input: Arc<OpenInput>,
    /// The input's own files in the folders of results and of best guesses. They come with the first chunk.
    pub(super) outputs: [Option<Box<Output>>; 2],
    pub(super) is_last: bool,
}

/// Tiny puzzles, or one larger puzzle, or none where only the end of an input is left to tell.
pub(super) struct Chunk {
    pub(super) place: Place,
    pub(super) items: Vec<Item>,
}

impl Chunk {
    pub(super) fn is_small(&self) -> bool {
        self.items.first().is_none_or(|item| item.side() <= SMALL_SIDE)
    }
}

/// A solved chunk. Each row has an answer at the same position, unless its puzzle was not read or refused.
pub(super) struct Results {
    pub(super) place: Place,
    pub(super) rows: Vec<Row>,
    pub(super) answers: Vec<Option<Answer>>,
}

impl Results {
    /// Roughly what they occupy. The floor also bounds the files that they hold open.
    pub(super) fn bytes(&self) -> usize {
        (self.rows.len() * 800).max(WAITING_BYTES / 200)
    }
}
