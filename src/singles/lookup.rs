//! A [`Board`] one cell or house at a time, in the terms of a grid. Symbols count from 1 here.

use super::board::{Board, COLS, Constraint, Placement, ROWS};
use crate::grid::{Cell, Grid, House};

/// A constraint as a person would name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// A cell needs a symbol.
    Cell(Cell),
    /// A house needs this symbol.
    Symbol(House, u16),
}

impl Board {
    pub(crate) fn is_unmet(&self, need: Need) -> bool {
        self.is_open(self.constraint_of(need))
    }

    /// Visits the cells and symbols that could meet an unmet need, in order, until `visit` returns false.
    #[inline]
    pub(crate) fn visit_ways(&self, need: Need, mut visit: impl FnMut(Cell, u16) -> bool) {
        self.visit_options(self.constraint_of(need), |at| {
            visit(Cell { row: at.line(ROWS), col: at.line(COLS) }, at.symbol + 1)
        });
    }

    /// Places a candidate in the board and in `grid`, which it was built from.
    pub(crate) fn place_candidate(&mut self, cell: Cell, symbol: u16, grid: &mut Grid) {
        let placement = Placement::along(ROWS, cell.row, cell.col, usize::from(symbol - 1));
        self.place(&[vec![placement]], grid.cells_mut()).expect("a candidate clashes with nothing");
    }

    #[inline]
    fn constraint_of(&self, need: Need) -> Constraint {
        let (house, symbol) = match need {
            Need::Cell(Cell { row, col }) => return Constraint::Cell { row, col },
            Need::Symbol(house, symbol) => (house, usize::from(symbol - 1)),
        };
        let stacks = self.shape.box_rows();
        match house {
            House::Row(line) => Constraint::Line { direction: ROWS, line, symbol },
            House::Col(line) => Constraint::Line { direction: COLS, line, symbol },
            House::Box(index) => Constraint::Box { band: index / stacks, stack: index % stacks, symbol },
        }
    }
}
