//! From a grid to its [`Board`].

use rayon::prelude::*;

use super::axis::Axis;
use super::board::{Board, COLS, Lines, ROWS};
use super::kernels::{BLOCK, LANES, Matrix, zeros};
use super::naked::Band;
use super::table::Table;
use crate::engine::control::{Budget, Limit};
use crate::model::Grid;
use crate::simd::{prefetch, vectorised};

/// Columns read together: one cache line of each row.
const STRIP: usize = 32;
/// Rows of a strip that are fetched before their turn.
const AHEAD: usize = 12;
/// Cells in the smallest piece of a grid that is worth handing to another thread.
const CELLS_PER_TASK: usize = 1 << 15;

impl Board {
    /// `None` when two givens clash.
    pub(crate) fn new(grid: &Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        Ok(Self::of_houses(grid, budget)?.map(Self::completed))
    }

    /// The same, but naked singles are first placed in `grid` for as long as they are plentiful.
    pub(crate) fn after_easy_singles(grid: &mut Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        Ok(Self::of_houses(grid, budget)?.map(|mut board| {
            board.place_naked_singles(grid.cells_mut(), budget);
            board.completed()
        }))
    }

    /// It has only the tables that come straight from the grid: what the houses lack, and the blanks of the rows.
    fn of_houses(grid: &Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        let (shape, cells) = (grid.shape(), grid.cells());
        let (side, height, width, words) =
            (shape.side(), shape.box_rows(), shape.box_cols(), symbol_words(shape.side()));
        let groups = if shape.has_boxes() { [width, height] } else { [1, 1] };
        let axes = groups.map(|groups| Axis::new(groups, side / groups));
        let memory =
            budget.reserve(8 * side * (4 * words + 3 * (axes[ROWS].words() + axes[COLS].words()) + side / 32))?;
        let [mut rows, mut boxes, mut blanks] =
            [words, words, axes[COLS].words()].map(|words| Table::zeroed(side, words));
        // A band is read three times while it is in the cache.
        let bands: Vec<_> =
            Band::all([&mut rows, &mut boxes, &mut blanks], height).zip(cells.chunks(height * side)).collect();
        bands.into_par_iter().with_min_len(CELLS_PER_TASK.div_ceil(height * side)).for_each(|(band, cells)| {
            let mut marks = vec![0; side + 1];
            vectorised!(_ => for index in 0..height {
                let row = &cells[index * side..][..side];
                mark(row, &mut marks);
                take_unmarked(&mut marks, &mut band.rows[index * words..]);
                for row in cells.chunks_exact(side) {
                    mark(&row[index * width..][..width], &mut marks);
                }
                take_unmarked(&mut marks, &mut band.boxes[index * words..]);
                for word in 0..axes[COLS].words() {
                    band.blanks[index * axes[COLS].words() + word] = zeros(&row[axes[COLS].lines_of(word)]);
                }
            });
        });
        let cols = Table::build(side, words, STRIP, &|left, sets| {
            // For each symbol, the columns that have it.
            let (mut columns, width) = (vec![0_u32; side + 1], sets.len() / words);
            for start in (left..cells.len()).step_by(side) {
                prefetch(cells.get(start + AHEAD * side..start + AHEAD * side + 2 * STRIP).unwrap_or_default());
                let mut mark = |row: &[u16]| (0..row.len()).for_each(|col| columns[usize::from(row[col])] |= 1 << col);
                match cells[start..][..width].as_array::<STRIP>() {
                    Some(whole) => mark(whole),
                    None => mark(&cells[start..][..width]),
                }
            }
            for (block, columns) in columns[1..].chunks(64 * LANES).enumerate() {
                let mut matrix = Matrix::EMPTY;
                columns
                    .iter()
                    .enumerate()
                    .for_each(|(symbol, &bits)| matrix.0[symbol % 64][symbol / 64] = (!bits).into());
                vectorised!(simd => matrix.transpose_narrow(simd, STRIP));
                sets.chunks_exact_mut(words).zip(matrix.0).for_each(|(set, row)| set.as_chunks_mut().0[block] = row);
            }
        });
        // A house that repeats a symbol lacks more symbols than it has blanks.
        let open = blanks.count_ones();
        let is_valid = [&rows, &cols, &boxes].iter().all(|table| table.count_ones() == open);
        let lines = [Lines { missing: rows, blanks, ..Lines::default() }, Lines { missing: cols, ..Lines::default() }];
        Ok(is_valid.then_some(Self { shape, axes, lines, box_missing: boxes, blanks: open, _memory: memory }))
    }

    fn completed(mut self) -> Self {
        self.lines[COLS].blanks = by_item(self.axes[COLS].word_lengths(), &self.axes[ROWS], &self.lines[ROWS].blanks);
        self.index_by_symbol();
        self
    }

    /// Makes the tables that have a set for each symbol from those that have one for each house.
    fn index_by_symbol(&mut self) {
        let side = self.shape.side();
        let symbol_runs = || (0..side).step_by(64).map(|first| (side - first).min(64)).collect();
        for direction in [ROWS, COLS] {
            let (along, crossing, words) =
                (&self.axes[direction], &self.axes[1 - direction], self.box_set_words(direction));
            self.lines[direction].lacking = by_item(symbol_runs(), along, &self.lines[direction].missing);
            self.lines[direction].open_boxes =
                Table::across(symbol_runs(), along.groups * words, &|run, index, rows| {
                    let group = index / words;
                    for (word, bits) in (index % words * 64..crossing.words()).zip(rows) {
                        let other = crossing.group_of_word(word);
                        let (band, stack) = if direction == ROWS { (group, other) } else { (other, group) };
                        let missing = self.box_missing.set(band * self.axes[COLS].groups + stack)[run];
                        *bits = if self.shape.has_boxes() { missing } else { !0 };
                    }
                });
        }
    }

    /// For each word of lines, the lines that lack each symbol.
    pub(super) fn lacking_by_word(&self, direction: usize) -> Table {
        let (axis, missing) = (&self.axes[direction], &self.lines[direction].missing);
        Table::build(axis.words(), self.shape.side(), 1, &|word, lacking| {
            for (block, lacking) in lacking.chunks_mut(64 * LANES).enumerate() {
                let mut matrix = Matrix::EMPTY;
                for (line, row) in axis.lines_of(word).zip(&mut matrix.0) {
                    *row = missing.set(line).as_chunks().0[block];
                }
                vectorised!(simd => matrix.transpose_short(simd, axis.lines_of(word).len()));
                lacking.iter_mut().enumerate().for_each(|(symbol, lines)| *lines = matrix.0[symbol % 64][symbol / 64]);
            }
        })
    }

    /// Takes such tables back, after placements that changed only them, the blanks and any boxes.
    pub(super) fn set_lacking_by_word(&mut self, lacking: [Table; 2]) {
        let missing = |direction: usize| {
            Table::across(self.axes[direction].word_lengths(), symbol_words(self.shape.side()), &|run, word, rows| {
                lacking[direction].set(run).iter().skip(64 * word).zip(rows).for_each(|(lines, bits)| *bits = *lines);
            })
        };
        (self.lines[ROWS].missing, self.lines[COLS].missing) = (missing(ROWS), missing(COLS));
        if !self.shape.has_boxes() {
            self.box_missing = missing(ROWS);
        }
        drop(lacking);
        self.index_by_symbol();
    }
}

#[inline(always)]
pub(super) fn symbol_words(side: usize) -> usize {
    side.div_ceil(64).next_multiple_of(BLOCK)
}

/// A byte for each symbol, since a plain store is cheaper than updating a bit.
#[inline(always)]
fn mark(cells: &[u16], marks: &mut [u8]) {
    let (fours, rest) = cells.as_chunks::<4>();
    for four in fours {
        four.iter().for_each(|&symbol| marks[usize::from(symbol)] = 1);
    }
    rest.iter().for_each(|&symbol| marks[usize::from(symbol)] = 1);
}

/// Writes the set of symbols that have no mark, and clears the marks.
#[inline(always)]
fn take_unmarked(marks: &mut [u8], set: &mut [u64]) {
    for (bits, marks) in set.iter_mut().zip(marks[1..].chunks(64)) {
        *bits = zeros(marks);
    }
    marks.fill(0);
}

/// Turns a set for each line of `axis` into a set of those lines for each item.
fn by_item(item_runs: Vec<usize>, axis: &Axis, source: &Table) -> Table {
    Table::across(item_runs, axis.words(), &|run, word, rows| {
        axis.lines_of(word).zip(rows).for_each(|(line, bits)| *bits = source.set(line)[run]);
    })
}
