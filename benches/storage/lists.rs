//! Nested lists. Candidates are not stored: each question rescans the three houses.

use monster_sudoku::{Grid, Shape};

use super::singles::{Place, Storage};

pub(super) struct Lists {
    shape: Shape,
    rows: Vec<Vec<u16>>,
    seen: Vec<bool>,
}

impl Storage for Lists {
    fn new(puzzle: &Grid) -> Self {
        let shape = puzzle.shape();
        let rows = puzzle.cells().chunks(shape.side()).map(<[u16]>::to_vec).collect();
        Self { shape, rows, seen: vec![false; shape.side() + 1] }
    }

    fn candidates(&mut self, blank: Place, found: &mut Vec<u16>) {
        let ((row, col), height, width) = (blank.row_and_col(self.shape), self.shape.box_rows(), self.shape.box_cols());
        let seen = &mut self.seen[..];
        seen.fill(false);
        let mut see = |&symbol: &u16| seen[usize::from(symbol)] = true;
        self.rows[row].iter().for_each(&mut see);
        self.rows.iter().map(|cells| &cells[col]).for_each(&mut see);
        for cells in &self.rows[row - row % height..][..height] {
            cells[col - col % width..][..width].iter().for_each(&mut see);
        }
        found.extend((1..seen.len() as u16).filter(|&symbol| !seen[usize::from(symbol)]));
    }

    fn place(&mut self, blank: Place, symbol: u16) {
        let (row, col) = blank.row_and_col(self.shape);
        self.rows[row][col] = symbol;
    }
}
