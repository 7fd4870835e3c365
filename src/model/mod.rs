//! Grids, their geometry and the rules they must keep.

mod check;
mod placement;
mod problem;
mod puzzle;
mod rules;
mod shape;
mod text;

use std::ops::Index;

use ndarray::ArrayView2;
use rayon::prelude::*;

pub use check::{AnswerError, Clash};
pub(crate) use placement::{BOX, CELL, COL, Placement, ROW};
pub(crate) use problem::Conditions;
pub use problem::Problem;
pub(crate) use puzzle::{Column, Declared, Details, Spelling};
pub use puzzle::{FirstSymbol, Format, Puzzle, Symbols, UnknownName};
pub(crate) use rules::{EXTRA, KINDS};
pub use rules::{Regions, Rules, RulesError};
pub use shape::{Cell, House, MAX_SIDE, Shape, ShapeError};

/// Cells in the smallest piece of a pass over a grid that is worth handing to another thread.
pub(crate) const CELLS_PER_TASK: usize = 1 << 15;

/// Why cells do not make a grid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields are")]
pub enum GridError {
    /// There are too few or too many cells for the shape.
    #[error("found {found} cells where the grid has {expected}")]
    WrongLength { found: usize, expected: usize },
    /// A symbol is larger than the side.
    #[error("{cell} holds {symbol}, but the symbols run from 1 to {side}")]
    SymbolOutOfRange { cell: Cell, symbol: u16, side: usize },
    /// A cell lies outside the grid.
    #[error("{cell} is outside a grid of side {side}")]
    CellOutOfRange { cell: Cell, side: usize },
    /// A word of the text is neither a symbol nor a blank.
    #[error("`{0}` is not a number from 0 to {MAX_SIDE}, or `.` for a blank")]
    NotANumber(String),
    /// The cells of the text fill no grid with square boxes, or with boxes as wide as it marks.
    #[error("{found} cells do not make a grid with square boxes, or with boxes that end at each `|`")]
    NoShape { found: usize },
    /// The side is a prime.
    #[error("a side of {side} fits no box of at least 2 by 2 cells")]
    NoBoxes { side: usize },
    /// The givens leave the boxes open.
    #[error("the givens fit boxes of both {one} and {other} (rows by columns)")]
    AmbiguousBoxes { one: Shape, other: Shape },
}

/// A square of cells, each `0` for a blank or a symbol from 1 to the side. It may break the rules of Sudoku.
///
/// Index it by a [`Cell`] or by `(row, col)`, from 0. As with a slice, an index outside it panics; [`Self::get`] does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    shape: Shape,
    cells: Vec<u16>,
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
        // The maximum vectorises, and a search does not.
        if usize::from(cells.iter().fold(0, |most, &symbol| symbol.max(most))) > side
            && let Some(index) = cells.iter().position(|&symbol| usize::from(symbol) > side)
        {
            return Err(GridError::SymbolOutOfRange { cell: shape.cell_at(index), symbol: cells[index], side });
        }
        Ok(Self::from_valid_cells(shape, cells))
    }

    /// For callers that have already checked the length and the range.
    #[inline]
    pub(crate) fn from_valid_cells(shape: Shape, cells: Vec<u16>) -> Self {
        assert_eq!(cells.len(), shape.area(), "one symbol for each cell");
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
        &self.cells
    }

    #[inline]
    pub(crate) fn cells_mut(&mut self) -> &mut [u16] {
        &mut self.cells
    }

    /// Gives up the cells, in reading order, without copying them.
    pub fn into_cells(self) -> Vec<u16> {
        self.cells
    }

    /// What a cell holds, or `None` if it is outside the grid.
    pub fn get(&self, cell: Cell) -> Option<u16> {
        (cell.row.max(cell.col) < self.shape.side()).then(|| self[cell])
    }

    /// Writes a symbol, or `0` for a blank. There is no `IndexMut`, because a symbol must not exceed the side.
    pub fn set(&mut self, cell: Cell, symbol: u16) -> Result<(), GridError> {
        self.check_range(cell, symbol, 0)?;
        self.cells[self.shape.index_of(cell)] = symbol;
        Ok(())
    }

    fn check_range(&self, cell: Cell, symbol: u16, lowest: u16) -> Result<(), GridError> {
        let side = self.shape.side();
        self.get(cell).ok_or(GridError::CellOutOfRange { cell, side })?;
        (lowest..=side as u16).contains(&symbol).then_some(()).ok_or(GridError::SymbolOutOfRange { cell, symbol, side })
    }

    /// The cells as a two-dimensional array, indexed by row and then column.
    pub fn view(&self) -> ArrayView2<'_, u16> {
        ArrayView2::from_shape([self.shape.side(); 2], &self.cells).expect("one symbol for each cell")
    }

    /// The number of blank cells.
    pub fn blanks(&self) -> usize {
        self.cells().par_chunks(CELLS_PER_TASK).map(count_blanks).sum()
    }

    /// What `answer` holds in the blank cells, in reading order.
    pub(crate) fn fills(&self, answer: &Self) -> Vec<u16> {
        let (mut fills, mut next) = (vec![0; self.blanks() + 1], 0);
        // Blanks come at random, so a branch here would be mispredicted.
        for (&given, &value) in self.cells().iter().zip(answer.cells()) {
            fills[next] = value;
            next += usize::from(given == 0);
        }
        fills.pop();
        fills
    }

    /// Whether it has the side of `puzzle`, and all of its symbols in their places.
    pub(crate) fn keeps_givens_of(&self, puzzle: &Self) -> bool {
        let mut pairs = puzzle.cells().iter().zip(self.cells());
        self.shape.side() == puzzle.shape.side() && pairs.all(|(&given, &held)| given == 0 || given == held)
    }

    /// The inverse of [`Self::fills`]. `None` unless there is a symbol or a 0 for each blank.
    pub(crate) fn filled_with(&self, fills: &[u16]) -> Option<Self> {
        let mut grid = Self::empty(self.shape);
        let fits = grid.fill_blanks_of(self, fills) == fills.len();
        Self::from_cells(self.shape, grid.cells).ok().filter(|_| fits)
    }

    /// Becomes `puzzle` with `fills` in its blanks, and returns how many those are.
    pub(crate) fn fill_blanks_of(&mut self, puzzle: &Self, fills: &[u16]) -> usize {
        let mut next = 0;
        for (cell, &given) in self.cells.iter_mut().zip(&puzzle.cells) {
            *cell = std::hint::select_unpredictable(given == 0, fills.get(next).copied().unwrap_or(0), given);
            next += usize::from(given == 0);
        }
        next
    }

    /// The same cells with square boxes if the side allows, and otherwise with the only boxes in which no givens clash.
    /// The squarest are taken if they clash in all, or if one mistyped given would explain their clashes.
    pub fn with_likely_boxes(self) -> Result<Self, GridError> {
        let side = self.shape.side();
        let squarest = Shape::with_side(side).next().ok_or(GridError::NoBoxes { side })?;
        let grid = self.reshaped(squarest);
        if squarest.box_rows() == squarest.box_cols() {
            return Ok(grid);
        }
        let is_sound_without = |cell| {
            let mut grid = grid.clone();
            grid.set(cell, 0).is_ok() && grid.check().is_ok()
        };
        let is_no_slip = |clash: Clash| !is_sound_without(clash.first) && !is_sound_without(clash.second);
        let mut fitting = Shape::with_side(side).filter(|&shape| grid.clone().reshaped(shape).check().is_ok());
        match (fitting.next(), fitting.next()) {
            (Some(one), Some(other)) => Err(GridError::AmbiguousBoxes { one, other }),
            (Some(only), _) if grid.check().is_err_and(is_no_slip) => Ok(grid.reshaped(only)),
            _ => Ok(grid),
        }
    }

    /// The same cells, in another shape of the same side.
    pub(crate) fn reshaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// A clone made on all threads: on a giant, faulting in the new pages is a visible share of a solve.
    pub(crate) fn parallel_clone(&self) -> Self {
        let mut copy = Self::empty(self.shape);
        let pieces = copy.cells_mut().par_chunks_mut(CELLS_PER_TASK).zip(self.cells().par_chunks(CELLS_PER_TASK));
        pieces.for_each(|(to, from)| to.copy_from_slice(from));
        copy
    }
}

impl Index<(usize, usize)> for Grid {
    type Output = u16;

    #[inline]
    fn index(&self, (row, col): (usize, usize)) -> &u16 {
        &self.cells[row * self.shape.side()..][..self.shape.side()][col]
    }
}

impl Index<Cell> for Grid {
    type Output = u16;

    #[inline]
    fn index(&self, cell: Cell) -> &u16 {
        &self[(cell.row, cell.col)]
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
    fn cells_are_counted_and_checked_for_length_and_range() {
        assert_eq!(Grid::empty(Shape::new(20, 20).unwrap()).blanks(), 160_000, "counted past sixteen bits");
        let shape = Shape::new(2, 2).unwrap();
        assert_eq!(Grid::from_cells(shape, vec![0; 15]), Err(GridError::WrongLength { found: 15, expected: 16 }));
        let mut cells = vec![0; 16];
        cells[6] = 5;
        let message = Grid::from_cells(shape, cells).unwrap_err().to_string();
        assert_eq!(message, "r2c3 holds 5, but the symbols run from 1 to 4");
    }

    #[test]
    fn cells_are_read_and_written_by_row_and_column() {
        let (mut grid, cell) = (Grid::empty(Shape::new(2, 2).unwrap()), Cell { row: 1, col: 2 });
        let outside = Cell { row: 0, col: 4 };
        assert_eq!(grid.set(cell, 4), Ok(()));
        assert_eq!(grid.set(cell, 5), Err(GridError::SymbolOutOfRange { cell, symbol: 5, side: 4 }));
        assert_eq!(grid.set(outside, 1), Err(GridError::CellOutOfRange { cell: outside, side: 4 }));
        assert_eq!((grid[cell], grid[(1, 2)], grid.get(cell), grid.get(outside)), (4, 4, Some(4), None));
        assert_eq!(grid.into_cells(), [0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    }
}
