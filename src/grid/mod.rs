//! Grids, their geometry and the rules they must keep.

mod check;
mod placement;
mod problem;
mod shape;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

pub use check::{AnswerError, Clash};
pub(crate) use placement::{BOX, CELL, COL, Placement, ROW};
pub use problem::Problem;
pub use shape::{Cell, House, MAX_SIDE, Shape, ShapeError};

/// Cells in the smallest piece of a pass over a grid that is worth handing to another thread.
pub(crate) const CELLS_PER_TASK: usize = 1 << 15;

/// Why cells do not make a grid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// There are too few or too many cells for the shape.
    #[error("found {found} cells where the grid has {expected}")]
    WrongLength {
        /// The cells given.
        found: usize,
        /// The square of the side.
        expected: usize,
    },
    /// A symbol is larger than the side.
    #[error("{cell} holds {symbol}, but the symbols run from 1 to {side}")]
    SymbolOutOfRange {
        /// The first such cell.
        cell: Cell,
        /// What it holds.
        symbol: u16,
        /// The largest symbol.
        side: usize,
    },
    /// A cell lies outside the grid.
    #[error("{cell} is outside a grid of side {side}")]
    CellOutOfRange {
        /// The cell.
        cell: Cell,
        /// The side of the grid.
        side: usize,
    },
}

/// A square of cells, each `0` for a blank or a symbol from 1 to the side. It may break the rules of Sudoku.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    shape: Shape,
    cells: Array2<u16>,
}

impl Grid {
    /// A grid of blanks.
    pub fn empty(shape: Shape) -> Self {
        Self::from_valid_cells(shape, vec![0; shape.area()])
    }

    /// A grid from its cells in reading order.
    pub fn from_cells(shape: Shape, cells: Vec<u16>) -> Result<Self, GridError> {
        let side = shape.side();
        if cells.len() != shape.area() {
            return Err(GridError::WrongLength { found: cells.len(), expected: shape.area() });
        }
        let largest = cells.par_chunks(CELLS_PER_TASK).map(|part| part.iter().fold(0, |a, &b| a.max(b))).max();
        if largest > Some(side as u16)
            && let Some(index) = cells.iter().position(|&symbol| usize::from(symbol) > side)
        {
            return Err(GridError::SymbolOutOfRange { cell: shape.cell_at(index), symbol: cells[index], side });
        }
        Ok(Self::from_valid_cells(shape, cells))
    }

    /// For callers that have already checked the length and the range.
    pub(crate) fn from_valid_cells(shape: Shape, cells: Vec<u16>) -> Self {
        let cells = Array2::from_shape_vec((shape.side(), shape.side()), cells).expect("one symbol for each cell");
        Self { shape, cells }
    }

    /// The box shape.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The cells in reading order.
    #[inline]
    pub fn cells(&self) -> &[u16] {
        self.cells.as_slice().expect("grids are built in standard layout")
    }

    #[inline]
    pub(crate) fn cells_mut(&mut self) -> &mut [u16] {
        self.cells.as_slice_mut().expect("grids are built in standard layout")
    }

    /// The cells as a two-dimensional array, indexed by row and then column.
    pub fn view(&self) -> ArrayView2<'_, u16> {
        self.cells.view()
    }

    /// The number of blank cells.
    pub fn blanks(&self) -> usize {
        self.cells().par_chunks(CELLS_PER_TASK).map(count_blanks).sum()
    }

    /// A clone made on all threads: on a giant, faulting in the new pages is a visible share of a solve.
    pub(crate) fn parallel_clone(&self) -> Self {
        let mut copy = Self::empty(self.shape);
        let pieces = copy.cells_mut().par_chunks_mut(CELLS_PER_TASK).zip(self.cells().par_chunks(CELLS_PER_TASK));
        pieces.for_each(|(to, from)| to.copy_from_slice(from));
        copy
    }
}

/// Counts in 16-bit lanes, which vectorises four times wider than `count`; hence at most 65,535 cells.
#[inline]
fn count_blanks(cells: &[u16]) -> usize {
    cells.iter().map(|&symbol| u16::from(symbol == 0)).sum::<u16>().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_checked_for_length_and_range() {
        let shape = Shape::new(2, 2).unwrap();
        assert_eq!(Grid::from_cells(shape, vec![0; 15]), Err(GridError::WrongLength { found: 15, expected: 16 }));
        let mut cells = vec![0; 16];
        cells[6] = 5;
        let message = Grid::from_cells(shape, cells).unwrap_err().to_string();
        assert_eq!(message, "r2c3 holds 5, but the symbols run from 1 to 4");
    }

    #[test]
    fn blanks_are_counted_past_sixteen_bits() {
        assert_eq!(Grid::empty(Shape::new(20, 20).unwrap()).blanks(), 160_000);
    }
}
