//! Digs large puzzles one symbol at a time, with a proof that hidden singles solve them.
//!
//! The proof is the digging played backwards. A hole is made only if, with all the holes made so far, it is a hidden
//! single: so the last hole is forced, then the one before it, and so on to the first.
//!
//! While one symbol is dug, the symbols before it matter only through which cells are blank, and those after it not at
//! all. That keeps each test to a few words of bits, with no list of candidates. Each symbol goes band by band, because
//! holes that are close together open fewer new places for it than scattered ones.

use std::ops::Range;

use super::digging::Digging;
use super::exchange::Exchange;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::model::{Cell, Shape};

impl Digging<'_> {
    /// Digs the full grid, and takes the result if it is sparser than the puzzle. Each symbol gets this many `sweeps`
    /// of [`Exchange`], whose cost grows as the side to the 4th.
    pub(super) fn dig_layers(&mut self, sweeps: usize, rng: &mut Rng) -> Result<(), Limit> {
        let (shape, side, height) = (self.shape(), self.shape().side(), self.shape().box_rows());
        let (mut columns, mut layers) = (vec![0_u16; shape.area()], Layers::new(shape));
        for (columns, row) in columns.chunks_mut(side).zip(self.solution.cells().chunks(side)) {
            row.iter().zip(0..).for_each(|(&symbol, col)| columns[usize::from(symbol) - 1] = col);
        }
        let (symbols, seed) = (rng.permutation(0..side), rng.next_u64());
        self.stage.draft.iter().for_each(|&[row, col]| layers.blank(row.into(), col.into()));
        let ended = symbols.into_iter().skip(self.stage.tried).try_for_each(|symbol| {
            let (rng, draft) = (&mut Rng::stream(seed, symbol as u64), &mut self.stage.draft);
            let col_in: Vec<usize> = (0..side).map(|row| columns[row * side + symbol].into()).collect();
            let bands = rng.permutation(0..side / height).into_iter();
            let mut holes: Vec<_> = bands.flat_map(|at| rng.permutation(at * height..(at + 1) * height)).collect();
            holes.retain(|&row| layers.open_if_single(row, col_in[row]));
            holes.iter().for_each(|&row| layers.toggle(row, col_in[row]));
            if sweeps > 0 {
                let _memory = self.budget.reserve(36 * draft.len())?;
                holes = layers.exchange(&col_in, draft, &holes).holes_after(sweeps, rng, &self.budget)?;
            }
            for row in holes.into_iter().take((shape.area() - draft.len()).saturating_sub(self.floor)) {
                layers.blank(row, col_in[row]);
                draft.push([row as u16, col_in[row] as u16]);
            }
            self.advance(1, side)
        });
        if shape.area() - self.stage.draft.len() < self.clues {
            let cells = self.puzzle.cells_mut();
            cells.copy_from_slice(self.solution.cells());
            self.stage.draft.iter().for_each(|&[row, col]| cells[usize::from(row) * side + usize::from(col)] = 0);
            self.clues = shape.area() - self.stage.draft.len();
        }
        ended
    }
}

struct Layers {
    shape: Shape,
    /// The holes of earlier symbols as bits, by row and by column.
    blanks_in_row: Vec<Vec<u64>>,
    blanks_in_col: Vec<Vec<u64>>,
    /// The houses that lack the symbol being dug.
    open_rows: Vec<u64>,
    open_cols: Vec<u64>,
    open_boxes: Vec<bool>,
    /// A cell's box is the sum of these two, which saves dividing in the inner loops.
    box_of_row: Vec<usize>,
    box_of_col: Vec<usize>,
}

impl Layers {
    fn new(shape: Shape) -> Self {
        let (side, none) = (shape.side(), vec![0; shape.side().div_ceil(64)]);
        Self {
            shape,
            blanks_in_row: vec![none.clone(); side],
            blanks_in_col: vec![none.clone(); side],
            open_rows: none.clone(),
            open_cols: none,
            open_boxes: vec![false; side],
            box_of_row: (0..side).map(|row| shape.box_of(Cell { row, col: 0 })).collect(),
            box_of_col: (0..side).map(|col| shape.box_of(Cell { row: 0, col })).collect(),
        }
    }

    fn box_of(&self, row: usize, col: usize) -> usize {
        self.box_of_row[row] + self.box_of_col[col]
    }

    fn blank(&mut self, row: usize, col: usize) {
        flip(&mut self.blanks_in_row[row], col);
        flip(&mut self.blanks_in_col[col], row);
    }

    /// Takes the symbol out of a cell, or puts it back.
    fn toggle(&mut self, row: usize, col: usize) {
        flip(&mut self.open_rows, row);
        flip(&mut self.open_cols, col);
        self.open_boxes[self.box_of_row[row] + self.box_of_col[col]] ^= true;
    }

    /// Takes the symbol out of a cell if its row, column or box then has no other place for it.
    fn open_if_single(&mut self, row: usize, col: usize) -> bool {
        self.toggle(row, col);
        let (height, width, side) = (self.shape.box_rows(), self.shape.box_cols(), self.shape.side());
        let (top, left) = (self.box_of_row[row], self.box_of_col[col] * width);
        let box_is_open = |row, col| self.open_boxes[self.box_of(row, col)];
        let fits_in_box = |row: usize| any_in(&self.blanks_in_row[row], &self.open_cols, left..left + width, |_| true);
        let is_single = !any_in(&self.open_rows, &self.open_rows, top..top + height, fits_in_box)
            || !any_in(&self.blanks_in_row[row], &self.open_cols, 0..side, |col| box_is_open(row, col))
            || !any_in(&self.blanks_in_col[col], &self.open_rows, 0..side, |row| box_is_open(row, col));
        if !is_single {
            self.toggle(row, col);
        }
        is_single
    }

    fn exchange(&self, col_in: &[usize], blanks: &[[u16; 2]], holes: &[usize]) -> Exchange {
        let (mut of_col, mut of_box) = (vec![0; col_in.len()], vec![0; col_in.len()]);
        for (&col, row) in col_in.iter().zip(0_u16..) {
            (of_col[col], of_box[self.box_of(row.into(), col)]) = (row, row);
        }
        let places = |&[row, col]: &[u16; 2]| [row, of_col[col as usize], of_box[self.box_of(row.into(), col.into())]];
        Exchange::new(col_in.len(), blanks.iter().map(places), holes)
    }
}

fn flip(bits: &mut [u64], bit: usize) {
    bits[bit / 64] ^= 1 << (bit % 64);
}

/// Whether some bit within `span` is in both sets and passes the test.
#[inline]
fn any_in(set: &[u64], other: &[u64], span: Range<usize>, test: impl Fn(usize) -> bool) -> bool {
    let mut from_start = u64::MAX << (span.start % 64);
    for word in span.start / 64..span.end.div_ceil(64) {
        let mut shared = set[word] & other[word] & std::mem::replace(&mut from_start, u64::MAX);
        while shared != 0 {
            let bit = word * 64 + shared.trailing_zeros() as usize;
            if bit >= span.end || test(bit) {
                return bit < span.end;
            }
            shared &= shared - 1;
        }
    }
    false
}
