//! Digs large puzzles one symbol at a time, with a proof that hidden singles solve them.
//!
//! The proof is the digging played backwards. A hole is made only if, with all the holes made so far, it is a hidden
//! single: so the last hole is forced, then the one before it, and so on to the first.
//!
//! While one symbol is dug, the symbols before it matter only through which cells are blank, and those after it not at
//! all. That keeps each test to a few words of bits, with no list of candidates. Each symbol goes band by band, because
//! holes that are close together open fewer new places for it than scattered ones.

use std::ops::Range;

use rayon::prelude::*;

use super::digging::Digging;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::model::{Cell, Grid, Shape};

/// Up to this side, each refused hole is tried again by [`Digger::add_if_solvable`], whose cost grows as the side to the 4th.
const RETRY_UP_TO: usize = 400;

/// Turns a full grid into a puzzle.
pub(super) fn dig(digging: &mut Digging<'_>, rng: &mut Rng) -> Result<(), Limit> {
    let grid = &mut digging.puzzle;
    let (shape, side) = (grid.shape(), grid.shape().side());
    let columns = columns_of_symbols(grid);
    let mut digger = Digger::new(shape);
    for symbol in rng.permutation(0..side) {
        digging.budget.check()?;
        let bands = rng.permutation(0..shape.box_cols()).into_iter().map(|band| band * shape.box_rows());
        let rows: Vec<_> = bands.flat_map(|top| rng.permutation(top..top + shape.box_rows())).collect();
        let places = rows.into_iter().map(|row| Cell { row, col: columns[row * side + symbol].into() });
        let places: Vec<_> = places.map(|cell| Place { cell, in_box: shape.box_of(cell) }).collect();
        for hole in digger.dig_symbol(places, rng) {
            grid.cells_mut()[shape.index_of(hole.cell)] = 0;
        }
    }
    Ok(())
}

/// For each row, the column of each symbol.
fn columns_of_symbols(solution: &Grid) -> Vec<u16> {
    let side = solution.shape().side();
    let mut columns = vec![0; side * side];
    columns.par_chunks_mut(side).zip(solution.cells().par_chunks(side)).for_each(|(columns, row)| {
        row.iter().zip(0..).for_each(|(&symbol, col)| columns[usize::from(symbol) - 1] = col);
    });
    columns
}

/// A cell that holds the symbol being dug.
#[derive(Clone, Copy)]
struct Place {
    cell: Cell,
    in_box: usize,
}

struct Digger {
    shape: Shape,
    /// The holes of earlier symbols, by row and by column.
    blanks_in_row: Vec<Bits>,
    blanks_in_col: Vec<Bits>,
    /// The houses that lack the symbol being dug.
    open_rows: Bits,
    open_cols: Bits,
    open_boxes: Vec<bool>,
    /// A cell's box is the sum of these two, which saves dividing in the inner loops.
    box_of_row: Vec<usize>,
    box_of_col: Vec<usize>,
}

impl Digger {
    fn new(shape: Shape) -> Self {
        let side = shape.side();
        let none = Bits(vec![0; side.div_ceil(64)]);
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

    /// Chooses holes among the places of one symbol, trying them in the order given.
    fn dig_symbol(&mut self, places: Vec<Place>, rng: &mut Rng) -> Vec<Place> {
        let (mut holes, mut refused): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|&place| self.open_if_single(place));
        if self.shape.side() <= RETRY_UP_TO {
            holes.reverse();
            rng.shuffle(&mut refused);
            refused.into_iter().for_each(|place| self.add_if_solvable(place, &mut holes));
        }
        for &hole in &holes {
            self.flip(hole);
            self.blanks_in_row[hole.cell.row].flip(hole.cell.col);
            self.blanks_in_col[hole.cell.col].flip(hole.cell.row);
        }
        holes
    }

    fn open_if_single(&mut self, place: Place) -> bool {
        self.flip(place);
        let single = self.is_hidden_single(place);
        if !single {
            self.flip(place);
        }
        single
    }

    /// Adds a hole if hidden singles can fill all the symbol's holes in some order, and leaves them in that order.
    fn add_if_solvable(&mut self, place: Place, holes: &mut Vec<Place>) {
        self.flip(place);
        let mut open = [&holes[..], &[place]].concat();
        let mut filled = Vec::with_capacity(open.len());
        loop {
            let before = filled.len();
            filled.extend(open.extract_if(.., |hole| self.fill_if_single(*hole)));
            if filled.len() == before {
                break;
            }
        }
        filled.iter().for_each(|&hole| self.flip(hole));
        if open.is_empty() {
            *holes = filled;
        } else {
            self.flip(place);
        }
    }

    fn fill_if_single(&mut self, hole: Place) -> bool {
        let single = self.is_hidden_single(hole);
        if single {
            self.flip(hole);
        }
        single
    }

    /// Takes the symbol out of a cell, or puts it back.
    fn flip(&mut self, place: Place) {
        self.open_rows.flip(place.cell.row);
        self.open_cols.flip(place.cell.col);
        self.open_boxes[place.in_box] ^= true;
    }

    /// Whether the row, column or box of an open hole has no other place for the symbol.
    fn is_hidden_single(&self, hole: Place) -> bool {
        let Cell { row, col } = hole.cell;
        let (height, width, side) = (self.shape.box_rows(), self.shape.box_cols(), self.shape.side());
        let (top, left) = (self.box_of_row[row], self.box_of_col[col] * width);
        let box_is_open = |row: usize, col: usize| self.open_boxes[self.box_of_row[row] + self.box_of_col[col]];
        let fits_in_box = |row: usize| self.blanks_in_row[row].any_with(&self.open_cols, left..left + width, |_| true);
        !self.open_rows.any_with(&self.open_rows, top..top + height, fits_in_box)
            || !self.blanks_in_row[row].any_with(&self.open_cols, 0..side, |col| box_is_open(row, col))
            || !self.blanks_in_col[col].any_with(&self.open_rows, 0..side, |row| box_is_open(row, col))
    }
}

#[derive(Clone)]
struct Bits(Vec<u64>);

impl Bits {
    fn flip(&mut self, bit: usize) {
        self.0[bit / 64] ^= 1 << (bit % 64);
    }

    /// Whether some bit within `span` is in both sets and passes the test.
    #[inline]
    fn any_with(&self, other: &Self, span: Range<usize>, test: impl Fn(usize) -> bool) -> bool {
        let mut from_start = u64::MAX << (span.start % 64);
        for word in span.start / 64..span.end.div_ceil(64) {
            let mut shared = self.0[word] & other.0[word] & std::mem::replace(&mut from_start, u64::MAX);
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
}
