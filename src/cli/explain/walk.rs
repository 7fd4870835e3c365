//! The steps of one puzzle, and the status and exit code that they end with.

use monster_sudoku::explain::{Ending, ExplainError, Explainer, Step, Words};
use monster_sudoku::formats::Puzzle;
use monster_sudoku::{Grid, Options, Rules};

use crate::cli::Exit;

pub(super) struct Walk<'a> {
    pub(super) givens: &'a Grid,
    pub(super) rules: &'a Rules,
    pub(super) explainer: Explainer,
    pub(super) words: Words,
    limit: u64,
}

/// Its name in JSON, and its exit code.
#[derive(Clone, Copy)]
pub(super) struct Status(pub(super) &'static str, pub(super) Exit);

impl Status {
    pub(super) const INVALID: Self = Self("invalid", Exit::Rejected);
    pub(super) const GAVE_UP: Self = Self("gave-up", Exit::GaveUp);
    pub(super) const ERROR: Self = Self("error", Exit::Error);
}

impl<'a> Walk<'a> {
    pub(super) fn new(puzzle: &'a Puzzle, limit: u64, options: &Options) -> Result<Self, ExplainError> {
        let (givens, explainer) = (puzzle.givens(), puzzle.problem().explain(options)?);
        let words = Words::new((1..=givens.shape().side() as u16).map(|symbol| puzzle.symbols.label(symbol)));
        Ok(Self { givens, rules: puzzle.rules(), explainer, words, limit })
    }

    pub(super) fn status(&self) -> Status {
        match self.explainer.ending() {
            None => Status("stopped", Exit::Success),
            Some(Ending::Solved) => Status("solved", Exit::Success),
            Some(Ending::NoCandidate(_) | Ending::NoPlace(..) | Ending::Refuted) => {
                Status("no-solution", Exit::Rejected)
            }
            Some(Ending::GaveUp(_)) => Status::GAVE_UP,
            Some(_) => Status("needs-search", Exit::Success),
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        (self.explainer.steps() < self.limit).then(|| self.explainer.next())?
    }
}
