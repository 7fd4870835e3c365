//! A [`Board`] one constraint or placement at a time. Constraints go by their [keys](crate::model::Shape::constraint_key).

use super::board::{Board, COLS, Constraint, ROWS};
use crate::model::{CELL, COL, Grid, Placement, ROW};

impl Board {
    /// Visits the options of a constraint in order, until `visit` returns false. Says whether it is open: one that is
    /// met has no options.
    #[inline]
    pub(crate) fn visit_if_open(&self, key: u32, visit: impl FnMut(Placement) -> bool) -> bool {
        self.if_open(key).map(|constraint| self.visit_options(constraint, visit)).is_some()
    }

    /// The number of options of an open constraint, up to `cap`.
    pub(crate) fn count_if_open(&self, key: u32, cap: u32) -> Option<u32> {
        self.if_open(key).map(|constraint| self.count_options(constraint, cap).0)
    }

    #[inline]
    fn if_open(&self, key: u32) -> Option<Constraint> {
        let stacks = self.shape.box_rows();
        let constraint = match self.shape.constraint_parts(key) {
            (CELL, row, col) => Constraint::Cell { row, col },
            (ROW, line, symbol) => Constraint::Line { direction: ROWS, line, symbol },
            (COL, line, symbol) => Constraint::Line { direction: COLS, line, symbol },
            (_, index, symbol) => Constraint::Box { band: index / stacks, stack: index % stacks, symbol },
        };
        self.is_open(constraint).then_some(constraint)
    }

    /// Places a live option in the board and in `grid`, which it was built from.
    pub(crate) fn place_option(&mut self, option: Placement, grid: &mut Grid) {
        self.place(&[vec![option]], grid.cells_mut()).expect("a live option clashes with nothing");
    }
}
