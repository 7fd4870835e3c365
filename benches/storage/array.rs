//! One two-dimensional ndarray. Each question rescans views of the three houses.

use monster_sudoku::{Grid, Shape};
use ndarray::{Array2, s};

use super::singles::{Place, Storage};

pub(super) struct Array {
    shape: Shape,
    cells: Array2<u16>,
    seen: Vec<bool>,
}

impl Storage for Array {
    fn new(puzzle: &Grid) -> Self {
        Self { shape: puzzle.shape(), cells: puzzle.view().to_owned(), seen: vec![false; puzzle.shape().side() + 1] }
    }

    fn candidates(&mut self, blank: Place, found: &mut Vec<u16>) {
        let ((row, col), height, width) = (blank.row_and_col(self.shape), self.shape.box_rows(), self.shape.box_cols());
        let (top, left, seen) = (row - row % height, col - col % width, &mut self.seen[..]);
        seen.fill(false);
        let mut see = |&symbol: &u16| seen[usize::from(symbol)] = true;
        self.cells.row(row).for_each(&mut see);
        self.cells.column(col).for_each(&mut see);
        self.cells.slice(s![top..top + height, left..left + width]).for_each(&mut see);
        found.extend(seen.iter().zip(0..).skip(1).filter(|&(&seen, _)| !seen).map(|(_, symbol)| symbol));
    }

    fn place(&mut self, blank: Place, symbol: u16) {
        self.cells[blank.row_and_col(self.shape)] = symbol;
    }
}
