//! The steps of one puzzle, counted as they pass.

use monster_sudoku::explain::{ExplainError, Explainer, Step};
use monster_sudoku::formats::Puzzle;
use monster_sudoku::{Grid, Options, Rules};

pub(super) struct Walk<'a> {
    pub(super) givens: &'a Grid,
    pub(super) rules: &'a Rules,
    pub(super) explainer: Explainer,
    pub(super) taken: u64,
    /// The puzzle's own spelling of each symbol, after that of a blank.
    labels: Vec<String>,
    limit: u64,
}

impl<'a> Walk<'a> {
    pub(super) fn new(puzzle: &'a Puzzle, limit: u64, options: &Options) -> Result<Self, ExplainError> {
        Ok(Self {
            givens: puzzle.givens(),
            explainer: puzzle.problem().explain(options)?,
            rules: puzzle.rules(),
            taken: 0,
            labels: (0..=puzzle.givens().shape().side() as u16).map(|symbol| puzzle.symbols.label(symbol)).collect(),
            limit,
        })
    }

    pub(super) fn label(&self, symbol: u16) -> &str {
        &self.labels[usize::from(symbol)]
    }
}

impl Iterator for Walk<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let step = (self.taken < self.limit).then(|| self.explainer.next())??;
        self.taken += 1;
        Some(step)
    }
}
