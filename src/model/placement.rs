//! A symbol in a cell, and the four constraints that it meets.

use super::{Cell, Shape};

/// The kinds of constraint, in the order in which they are numbered and in which a placement lists them.
pub(crate) const CELL: usize = 0;
pub(crate) const ROW: usize = 1;
pub(crate) const COL: usize = 2;
pub(crate) const BOX: usize = 3;

/// A symbol, counted from 0, in a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Placement {
    pub(crate) symbol: u16,
    pub(crate) row: u16,
    pub(crate) col: u16,
}

impl Placement {
    /// From a cell and the value that a grid would hold there, which counts from 1.
    #[inline]
    pub(crate) fn new(cell: Cell, value: u16) -> Self {
        Self { symbol: value - 1, row: cell.row as u16, col: cell.col as u16 }
    }

    #[inline]
    pub(crate) fn cell(self) -> Cell {
        Cell { row: self.row.into(), col: self.col.into() }
    }

    /// The symbol as a grid holds it.
    #[inline]
    pub(crate) fn value(self) -> u16 {
        self.symbol + 1
    }
}

impl Shape {
    /// The number of a constraint. A cell's house and item are its row and column; the item of the others is the
    /// symbol, from 0. Checkpoints store these numbers.
    #[inline]
    pub(crate) fn constraint_key(self, kind: usize, house: usize, item: usize) -> u32 {
        ((kind * self.side() + house) * self.side() + item) as u32
    }

    /// The kind, house and item of a constraint's number.
    #[inline]
    pub(crate) fn constraint_parts(self, key: u32) -> (usize, usize, usize) {
        let side = self.side() as u32;
        ((key / side / side) as usize, (key / side % side) as usize, (key % side) as usize)
    }
}
