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
use super::exchange::Exchange;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::model::{Cell, Grid, Shape};

/// Digs the full grid, and takes the result if it is sparser than the puzzle. Each symbol gets this many `sweeps` of
/// [`Exchange`], whose cost grows as the side to the 4th.
pub(super) fn dig(digging: &mut Digging<'_>, sweeps: usize, rng: &mut Rng) -> Result<(), Limit> {
    let (shape, side) = (digging.shape(), digging.shape().side());
    let (columns, mut digger) = (columns_of_symbols(&digging.solution), Digger::new(shape));
    let (symbols, seed, height) = (rng.permutation(0..side), rng.next_u64(), shape.box_rows());
    digging.stage.draft.iter().for_each(|&[row, col]| digger.blank(row.into(), col.into()));
    let ended = symbols.into_iter().skip(digging.stage.tried).try_for_each(|symbol| {
        let (rng, draft) = (&mut Rng::stream(seed, symbol as u64), &mut digging.stage.draft);
        let cells = (0..side).map(|row| Cell { row, col: columns[row * side + symbol].into() });
        let places: Vec<_> = cells.map(|cell| digger.place(cell)).collect();
        let tops = rng.permutation(0..side / height).into_iter().map(|band| band * height);
        let mut holes: Vec<_> = tops.flat_map(|top| rng.permutation(top..top + height)).map(|row| row as u16).collect();
        holes.retain(|&row| digger.open_if_single(places[usize::from(row)]));
        holes.iter().for_each(|&row| digger.flip(places[usize::from(row)]));
        if sweeps > 0 {
            let _memory = digging.budget.reserve(36 * draft.len())?;
            holes = digger.exchange(&places, draft, holes).holes_after(sweeps, rng, digging.budget)?;
        }
        for row in holes.into_iter().take((shape.area() - draft.len()).saturating_sub(digging.floor)) {
            let cell = places[usize::from(row)].cell;
            digger.blank(cell.row, cell.col);
            draft.push([row, cell.col as u16]);
        }
        digging.advance(1, side)
    });
    digging.take_draft_if_sparser();
    ended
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

    fn place(&self, cell: Cell) -> Place {
        Place { cell, in_box: self.box_of_row[cell.row] + self.box_of_col[cell.col] }
    }

    fn blank(&mut self, row: usize, col: usize) {
        self.blanks_in_row[row].flip(col);
        self.blanks_in_col[col].flip(row);
    }

    fn exchange(&self, places: &[Place], blanks: &[[u16; 2]], holes: Vec<u16>) -> Exchange {
        let (mut of_col, mut of_box) = (vec![0; places.len()], vec![0; places.len()]);
        places.iter().zip(0..).for_each(|(place, row)| (of_col[place.cell.col], of_box[place.in_box]) = (row, row));
        let blanks = blanks.iter().map(|&[row, col]| {
            [row, of_col[usize::from(col)], of_box[self.place(Cell { row: row.into(), col: col.into() }).in_box]]
        });
        Exchange::new(places.len(), blanks, holes.into_iter())
    }

    fn open_if_single(&mut self, place: Place) -> bool {
        self.flip(place);
        let single = self.is_hidden_single(place);
        if !single {
            self.flip(place);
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
