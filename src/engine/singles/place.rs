//! Writing placements into a [`Board`] and its grid.

use rayon::prelude::*;

use super::Contradiction;
use super::board::{Board, COLS, ROWS, box_of};
use super::table::Table;
use crate::model::{Grid, Placement};
use crate::simd::prefetch;

/// From this size, a batch on a large board is written on several threads.
const LARGE_BATCH: usize = 256;
/// Nearly every update misses the cache, so this many are fetched before any is made.
const LOOKAHEAD: usize = 64;

/// One table to update. Giving each to a different thread needs no locks and keeps it in that thread's cache.
enum Target<'a> {
    Cells(&'a mut [u16]),
    BoxMissing(&'a mut Table),
    Missing(usize, &'a mut Table),
    Lacking(usize, &'a mut Table),
    Blanks(usize, &'a mut Table),
    OpenBoxes(usize, &'a mut Table),
}

impl Board {
    /// Places a live option in the board and in `grid`, which it was built from.
    pub(crate) fn place_option(&mut self, at: Placement, grid: &mut Grid) {
        self.place_but_for_box(at, grid);
        self.close_box(at);
    }

    /// After it, the scans of the option's lines still pass through its box, and find its rivals there.
    #[inline(always)]
    pub(super) fn place_but_for_box(&mut self, at: Placement, grid: &mut Grid) {
        self.clear_but_for_box(at);
        grid.cells_mut()[at.line(ROWS) * self.shape.side() + at.line(COLS)] = at.symbol + 1;
        self.blanks -= 1;
    }

    /// Some of the bits may be clear already.
    #[inline(always)]
    pub(super) fn clear_but_for_box(&mut self, at: Placement) {
        let (lines, symbol) = ([at.line(ROWS), at.line(COLS)], usize::from(at.symbol));
        let bits = [self.axes[ROWS].bit_of(lines[ROWS]), self.axes[COLS].bit_of(lines[COLS])];
        self.box_missing.clear(self.box_of(lines[ROWS], lines[COLS]), symbol);
        for (direction, tables) in self.lines.iter_mut().enumerate() {
            tables.missing.clear(lines[direction], symbol);
            tables.lacking.clear(symbol, bits[direction]);
            tables.blanks.clear(lines[direction], bits[1 - direction]);
        }
    }

    #[inline(always)]
    pub(super) fn close_box(&mut self, at: Placement) {
        if self.shape.has_boxes() {
            let groups = [self.axes[ROWS].group_of(at.line(ROWS)), self.axes[COLS].group_of(at.line(COLS))];
            for direction in 0..2 {
                let first = 64 * self.box_set_words(direction) * groups[direction];
                for word in self.axes[1 - direction].words_of(groups[1 - direction]) {
                    self.lines[direction].open_boxes.clear(at.symbol.into(), first + word);
                }
            }
        }
    }

    /// Places live options, given in pieces and without repeats. Fails if two of them meet the same constraint.
    pub(super) fn place(&mut self, pieces: &[Vec<Placement>], cells: &mut [u16]) -> Result<usize, Contradiction> {
        let placed = pieces.iter().map(Vec::len).sum();
        let is_consistent = self.update_tables(pieces, cells, self.outgrows_cache() && placed >= LARGE_BATCH);
        self.blanks = self.blanks.checked_sub(placed).filter(|_| is_consistent).ok_or(Contradiction)?;
        Ok(placed)
    }

    fn update_tables(&mut self, pieces: &[Vec<Placement>], cells: &mut [u16], is_parallel: bool) -> bool {
        let box_set_words = [ROWS, COLS].map(|direction| self.box_set_words(direction));
        let (side, axes, [rows, cols]) = (self.shape.side(), &self.axes, &mut self.lines);
        let targets = [
            Target::Cells(cells),
            Target::BoxMissing(&mut self.box_missing),
            Target::Missing(ROWS, &mut rows.missing),
            Target::Lacking(ROWS, &mut rows.lacking),
            Target::Blanks(ROWS, &mut rows.blanks),
            Target::OpenBoxes(ROWS, &mut rows.open_boxes),
            Target::Missing(COLS, &mut cols.missing),
            Target::Lacking(COLS, &mut cols.lacking),
            Target::Blanks(COLS, &mut cols.blanks),
            Target::OpenBoxes(COLS, &mut cols.open_boxes),
        ];
        let group = |at: Placement, direction: usize| axes[direction].group_of(at.line(direction));
        let bit = |at: Placement, direction: usize| axes[direction].bit_of(at.line(direction));
        let update = |target: Target<'_>| match target {
            Target::Cells(cells) => {
                let index = |at: Placement| at.line(ROWS) * side + at.line(COLS);
                for batch in pieces.iter().flat_map(|piece| piece.chunks(LOOKAHEAD)) {
                    batch.iter().for_each(|&at| prefetch(&cells[index(at)..][..1]));
                    batch.iter().for_each(|&at| cells[index(at)] = at.symbol + 1);
                }
                true
            }
            Target::BoxMissing(table) => {
                take_all(table, pieces, |at| (box_of(axes, at.line(ROWS), at.line(COLS)), at.symbol.into()))
            }
            Target::Missing(direction, table) => take_all(table, pieces, |at| (at.line(direction), at.symbol.into())),
            Target::Lacking(direction, table) => take_all(table, pieces, |at| (at.symbol.into(), bit(at, direction))),
            Target::Blanks(direction, table) => {
                take_all(table, pieces, |at| (at.line(direction), bit(at, 1 - direction)))
            }
            Target::OpenBoxes(..) if !self.shape.has_boxes() => true,
            Target::OpenBoxes(direction, table) => {
                let (bits_a_group, words) = (box_set_words[direction] * 64, axes[1 - direction].words_per_group);
                let first_bit = |at| group(at, direction) * bits_a_group + group(at, 1 - direction) * words;
                (0..words).all(|word| take_all(table, pieces, |at| (at.symbol.into(), first_bit(at) + word)))
            }
        };
        if is_parallel { targets.into_par_iter().with_max_len(1).all(update) } else { targets.into_iter().all(update) }
    }
}

/// Clears the bit that `locate` gives for each placement, and says whether all were set.
#[inline(always)]
fn take_all(table: &mut Table, pieces: &[Vec<Placement>], locate: impl Fn(Placement) -> (usize, usize)) -> bool {
    let (mut all_set, mut pending) = (true, [(0, 0); LOOKAHEAD]);
    for batch in pieces.iter().flat_map(|piece| piece.chunks(LOOKAHEAD)) {
        for (pending, &at) in pending.iter_mut().zip(batch) {
            let (set, bit) = locate(at);
            *pending = (table.word_of(set, bit), 1 << (bit % 64));
            prefetch(&table.words_mut()[pending.0..][..1]);
        }
        let words = table.words_mut();
        for &(word, mask) in &pending[..batch.len()] {
            all_set &= words[word] & mask != 0;
            words[word] &= !mask;
        }
    }
    all_set
}
