//! The state of an unfinished solve, in terms of the grid alone so that it outlives changes to the methods.

use crate::grid::Grid;

/// What a solve needs in order to carry on where another stopped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapshot {
    /// The givens and every cell that follows from them. Resuming trusts these.
    pub(crate) proved: Grid,
    /// One entry for each component that is finished or under local search. Resuming treats these as hints.
    pub(crate) searches: Vec<SearchState>,
}

impl Snapshot {
    /// Whether the proved cells keep the givens of `puzzle` and break no rule.
    pub(crate) fn extends(&self, puzzle: &Grid) -> bool {
        let keeps_given = |(&proved, &given): (&u16, &u16)| given == 0 || given == proved;
        self.proved.shape() == puzzle.shape()
            && self.proved.cells().iter().zip(puzzle.cells()).all(keeps_given)
            && self.proved.check().is_ok()
    }
}

/// A conflict-free filling of some or all cells of one component.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SearchState {
    /// Row-major cell index and symbol.
    pub(crate) placements: Vec<(u32, u16)>,
    /// The annealer's temperature, or 0 for a finished component.
    pub(crate) activity: f32,
    /// Weight that the annealer has added to constraints. A key is `(kind × side + house) × side + item`: kind 0 is
    /// a cell (house = row, item = column), and 1, 2 and 3 are a row, column and box (item = symbol − 1).
    pub(crate) weights: Vec<(u32, f32)>,
}

impl SearchState {
    pub(crate) fn finished(placements: Vec<(u32, u16)>) -> Self {
        Self { placements, ..Self::default() }
    }
}
