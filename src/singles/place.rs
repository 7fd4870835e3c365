//! Writing a batch of placements into a [`Board`] and its grid.

use rayon::prelude::*;

use super::Contradiction;
use super::board::{Board, COLS, Placement, ROWS};
use super::table::Table;

/// Below this, a batch is written by one thread.
const PARALLEL_BATCH: usize = 256;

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
    /// Places live options, given in pieces and without repeats. Fails if two of them meet the same constraint.
    pub(super) fn place(&mut self, pieces: &[Vec<Placement>], cells: &mut [u16]) -> Result<usize, Contradiction> {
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
            Target::Cells(cells) => every(pieces, |at| {
                cells[at.line(ROWS) * side + at.line(COLS)] = at.symbol + 1;
                true
            }),
            Target::BoxMissing(table) => {
                every(pieces, |at| table.take(group(at, ROWS) * axes[COLS].groups + group(at, COLS), at.symbol.into()))
            }
            Target::Missing(direction, table) => every(pieces, |at| table.take(at.line(direction), at.symbol.into())),
            Target::Lacking(direction, table) => every(pieces, |at| table.take(at.symbol.into(), bit(at, direction))),
            Target::Blanks(direction, table) => {
                every(pieces, |at| table.take(at.line(direction), bit(at, 1 - direction)))
            }
            Target::OpenBoxes(direction, table) => every(pieces, |at| {
                let first_bit = group(at, direction) * box_set_words[direction] * 64;
                let mut words = axes[1 - direction].words_of(group(at, 1 - direction));
                words.all(|word| table.take(at.symbol.into(), first_bit + word))
            }),
        };
        let placed = pieces.iter().map(Vec::len).sum();
        let consistent = if placed < PARALLEL_BATCH {
            targets.into_iter().all(update)
        } else {
            targets.into_par_iter().with_max_len(1).all(update)
        };
        if !consistent {
            return Err(Contradiction);
        }
        self.blanks -= placed;
        Ok(placed)
    }
}

/// Like `all`, but without the branch on each result, which would stop the cache misses from overlapping.
#[inline(always)]
fn every(pieces: &[Vec<Placement>], mut test: impl FnMut(Placement) -> bool) -> bool {
    pieces.iter().flatten().fold(true, |all, &at| all & test(at))
}
