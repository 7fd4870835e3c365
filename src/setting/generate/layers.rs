//! Digs large puzzles one symbol at a time, with a proof that hidden singles solve them.
//!
//! The proof is the digging played backwards. A hole is made only if, with all the holes made so far, it is a hidden
//! single: so the last hole is forced, then the one before it, and so on to the first.
//!
//! While one symbol is dug, the symbols before it matter only through which cells are blank, and those after it not at
//! all. That keeps each test to a few words of bits, with no list of candidates. Each symbol goes band by band, because
//! holes that are close together open fewer new places for it than scattered ones.

use std::{array::from_fn, ops::Range};

use super::digging::Digging;
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::Shape;
use crate::setting::sorted_set;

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
                holes = Exchange::new(&layers, &col_in, draft, &holes).holes_after(sweeps, rng, &self.budget)?;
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

/// Each pair is for the rows and then the columns.
struct Layers {
    shape: Shape,
    /// The holes of earlier symbols in each line, as bits.
    blanks: [Vec<Vec<u64>>; 2],
    /// The lines and the boxes that lack the symbol being dug.
    open: [Vec<u64>; 2],
    open_boxes: Vec<bool>,
    /// A cell's box is the sum of those of its lines, which saves dividing in the inner loops.
    first_box: [Vec<usize>; 2],
}

impl Layers {
    fn new(shape: Shape) -> Self {
        let (side, none) = (shape.side(), vec![0; shape.side().div_ceil(64)]);
        let first_box = [side, 1].map(|step| (0..side).map(|line| shape.box_of(shape.cell_at(line * step))).collect());
        let (blanks, open) = (from_fn(|_| vec![none.clone(); side]), from_fn(|_| none.clone()));
        Self { shape, blanks, open, open_boxes: vec![false; side], first_box }
    }

    fn box_of(&self, row: usize, col: usize) -> usize {
        self.first_box[0][row] + self.first_box[1][col]
    }

    fn blank(&mut self, row: usize, col: usize) {
        flip(&mut self.blanks[0][row], col);
        flip(&mut self.blanks[1][col], row);
    }

    /// Takes the symbol out of a cell, or puts it back.
    fn toggle(&mut self, row: usize, col: usize) {
        flip(&mut self.open[0], row);
        flip(&mut self.open[1], col);
        self.open_boxes[self.first_box[0][row] + self.first_box[1][col]] ^= true;
    }

    /// Takes the symbol out of a cell if its row, column or box then has no other place for it.
    fn open_if_single(&mut self, row: usize, col: usize) -> bool {
        self.toggle(row, col);
        let Self { shape, blanks: [in_row, in_col], open: [open_rows, open_cols], .. } = &*self;
        let (top, left) = (self.first_box[0][row], self.first_box[1][col] * shape.box_cols());
        let box_is_open = |row, col| self.open_boxes[self.box_of(row, col)];
        let fits_in_box = |row: usize| any_in(&in_row[row], open_cols, left..left + shape.box_cols(), |_| true);
        let is_single = !any_in(open_rows, open_rows, top..top + shape.box_rows(), fits_in_box)
            || !any_in(&in_row[row], open_cols, 0..shape.side(), |col| box_is_open(row, col))
            || !any_in(&in_col[col], open_rows, 0..shape.side(), |row| box_is_open(row, col));
        if !is_single {
            self.toggle(row, col);
        }
        is_single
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

/// The places in the row, the column and the box of a blank.
type Blank = [u16; 3];

/// More holes for one symbol, by local search among the sets that hidden singles can fill in some order.
///
/// Name each place of the symbol by its row. A blank cell is a *rival* while the three places that share its row, its
/// column and its box are all holes, and a hole is a hidden single once one of its houses has no rival.
struct Exchange {
    /// For each place, the blanks of its houses, and those of them that are rivals.
    blanks: Vec<Vec<Blank>>,
    rivals: Vec<Vec<Blank>>,
    holes: Vec<u16>,
    /// For each place: the rivals in each of its houses, and then 1 if it is a hole.
    counts: Vec<[u16; 4]>,
}

impl Exchange {
    /// Starts from `holes`, which hidden singles must be able to fill.
    fn new(layers: &Layers, col_in: &[usize], blanks: &[[u16; 2]], holes: &[usize]) -> Self {
        let (side, lists) = (col_in.len(), vec![Vec::new(); col_in.len()]);
        let mut all = Self { blanks: lists.clone(), rivals: lists, holes: Vec::new(), counts: vec![[0; 4]; side] };
        let (mut of_col, mut of_box) = (vec![0; side], vec![0; side]);
        for (&col, row) in col_in.iter().zip(0_u16..) {
            (of_col[col], of_box[layers.box_of(row.into(), col)]) = (row, row);
        }
        for &[row, col] in blanks {
            let blank = [row, of_col[usize::from(col)], of_box[layers.box_of(row.into(), col.into())]];
            places_of(blank).for_each(|place| all.blanks[place].push(blank));
        }
        holes.iter().for_each(|&hole| all.open(hole as u16));
        all
    }

    /// Tries each other place once as a further hole. In each later sweep, a place may also take over from a hole.
    fn holes_after(mut self, sweeps: usize, rng: &mut Rng, budget: &Budget) -> Result<Vec<usize>, Limit> {
        for sweep in 0..sweeps {
            for place in rng.permutation(0..self.counts.len()) {
                if self.counts[place][3] == 0 {
                    self.add(place as u16, sweep > 0, rng);
                }
            }
            budget.check()?;
        }
        Ok(self.holes.into_iter().map(usize::from).collect())
    }

    fn add(&mut self, place: u16, may_replace: bool, rng: &mut Rng) {
        self.open(place);
        let mut stuck = self.counts.clone();
        let singles = self.holes.iter().copied().filter(|&hole| stuck[usize::from(hole)][..3].contains(&0)).collect();
        if self.fills(place, singles, &mut stuck) {
            return;
        }
        let rivals = self.rivals[usize::from(place)].iter().filter(|&&rival| may_replace && is_rival(rival, &stuck));
        let mut near = sorted_set(rivals.flatten().copied().filter(|&other| other != place));
        rng.shuffle(&mut near);
        let makes_way = |&hole: &u16| self.fills(place, vec![hole], &mut stuck.clone());
        self.close(near.into_iter().find(makes_way).unwrap_or(place));
    }

    /// Fills some holes and the singles that follow, and says whether `goal` is among them. The rest then follow too.
    fn fills(&self, goal: u16, mut waiting: Vec<u16>, counts: &mut [[u16; 4]]) -> bool {
        while let Some(hole) = waiting.pop() {
            if hole == goal {
                return true;
            }
            if counts[usize::from(hole)][3] == 0 {
                continue;
            }
            for &rival in &self.rivals[usize::from(hole)] {
                let lost = u16::from(is_rival(rival, counts));
                for (kind, place) in rival.into_iter().enumerate() {
                    counts[usize::from(place)][kind] -= lost;
                    if (lost == 1) & (counts[usize::from(place)][kind] == 0) & (place != hole) {
                        waiting.push(place);
                    }
                }
            }
            counts[usize::from(hole)][3] = 0;
        }
        false
    }

    fn open(&mut self, hole: u16) {
        self.holes.push(hole);
        self.counts[usize::from(hole)][3] = 1;
        for &blank in &self.blanks[usize::from(hole)] {
            if is_rival(blank, &self.counts) {
                places_of(blank).for_each(|place| self.rivals[place].push(blank));
                (0..3).for_each(|kind| self.counts[usize::from(blank[kind])][kind] += 1);
            }
        }
    }

    fn close(&mut self, hole: u16) {
        self.holes.retain(|&other| other != hole);
        self.counts[usize::from(hole)][3] = 0;
        while let Some(&rival) = self.rivals[usize::from(hole)].last() {
            for place in places_of(rival) {
                let rivals = &mut self.rivals[place];
                rivals.iter().rposition(|&other| other == rival).map(|at| rivals.swap_remove(at));
            }
            (0..3).for_each(|kind| self.counts[usize::from(rival[kind])][kind] -= 1);
        }
    }
}

#[inline]
fn is_rival(blank: Blank, counts: &[[u16; 4]]) -> bool {
    blank.iter().fold(1, |all, &place| all & counts[usize::from(place)][3]) == 1
}

/// Each once. A blank may share its box and one line with the same place.
#[inline]
fn places_of([row, col, in_box]: Blank) -> impl Iterator<Item = usize> {
    [row, col, in_box].into_iter().take(if in_box == row || in_box == col { 2 } else { 3 }).map(usize::from)
}
