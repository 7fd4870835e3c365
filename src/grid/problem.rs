//! What is to be solved.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{AnswerError, Cell, Grid, GridError, Placement, Shape};

/// Houses, givens and excluded candidates: the one input to solving, counting, listing and verifying.
///
/// A [`Grid`], owned or borrowed, converts into the classic problem with its givens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem<'a> {
    givens: Cow<'a, Grid>,
    excluded: BTreeSet<Placement>,
}

impl From<Grid> for Problem<'_> {
    fn from(givens: Grid) -> Self {
        Self { givens: Cow::Owned(givens), excluded: BTreeSet::new() }
    }
}

impl<'a> From<&'a Grid> for Problem<'a> {
    #[inline]
    fn from(givens: &'a Grid) -> Self {
        Self { givens: Cow::Borrowed(givens), excluded: BTreeSet::new() }
    }
}

impl Problem<'_> {
    /// The givens.
    #[inline]
    pub fn givens(&self) -> &Grid {
        &self.givens
    }

    /// Rules a symbol out of a cell. Ruling out a given leaves no solution.
    pub fn exclude(&mut self, cell: Cell, symbol: u16) -> Result<(), GridError> {
        let side = self.shape().side();
        if cell.row >= side || cell.col >= side {
            return Err(GridError::CellOutOfRange { cell, side });
        }
        if !(1..=side).contains(&symbol.into()) {
            return Err(GridError::SymbolOutOfRange { cell, symbol, side });
        }
        self.excluded.insert(Placement::new(cell, symbol));
        Ok(())
    }

    /// Checks that a grid is full, keeps every given, breaks no rule and holds no excluded candidate.
    pub fn verify(&self, answer: &Grid) -> Result<(), AnswerError> {
        answer.check_answer_to(&self.givens)?;
        self.excluded_in(answer)
            .map_or(Ok(()), |held| Err(AnswerError::Excluded { cell: held.cell(), symbol: held.value() }))
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        self.givens.shape()
    }

    /// Whether the givens say everything, as the methods that see only a grid assume.
    #[inline]
    pub(crate) fn is_classic(&self) -> bool {
        self.excluded.is_empty()
    }

    pub(crate) fn excluded(&self) -> &BTreeSet<Placement> {
        &self.excluded
    }

    /// An excluded candidate that a grid holds.
    pub(crate) fn excluded_in(&self, grid: &Grid) -> Option<Placement> {
        self.excluded
            .iter()
            .copied()
            .find(|option| grid.cells()[grid.shape().index_of(option.cell())] == option.value())
    }
}
