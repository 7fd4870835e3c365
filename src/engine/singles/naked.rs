//! Naked singles, each placed as soon as it is found. That finishes a lightly blanked grid before the board's other
//! tables are built, so that none of those needs updating.

use rayon::prelude::*;

use super::board::{Board, COLS};
use super::kernels::{Ones, tally_common, visit_common};
use super::table::Table;
use crate::engine::control::Budget;
use crate::simd::vectorised;

/// It stops once there is less than one single among this many blanks...
const BLANKS_PER_SINGLE: usize = 16;
/// ...in at least this many.
const SAMPLE: usize = 256;
/// Blanks in the smallest piece that is worth handing to another thread.
const BLANKS_PER_TASK: usize = 512;

/// What the rows and boxes of a band lack, and its blanks. Where there are no boxes, each row has one of its own.
pub(super) struct Band<'a> {
    pub(super) rows: &'a mut [u64],
    pub(super) boxes: &'a mut [u64],
    pub(super) blanks: &'a mut [u64],
}

impl<'a> Band<'a> {
    pub(super) fn all([rows, boxes, blanks]: [&'a mut Table; 3], height: usize) -> impl Iterator<Item = Self> {
        let tables = rows.chunks_mut(height).zip(boxes.chunks_mut(height)).zip(blanks.chunks_mut(height));
        tables.map(|((rows, boxes), blanks)| Self { rows, boxes, blanks })
    }
}

impl Board {
    /// It ignores contradictions. The boxes of a diagonal share no house, and so are filled in parallel.
    pub(super) fn place_naked_singles(&mut self, cells: &mut [u16], budget: &Budget) {
        let (shape, axis, [rows, cols]) = (self.shape, &self.axes[COLS], &mut self.lines);
        let (height, width) = if shape.has_boxes() { (shape.box_rows(), shape.box_cols()) } else { (64, 64) };
        let words = rows.missing.set(0).len();
        let bands = Band::all([&mut rows.missing, &mut self.box_missing, &mut rows.blanks], height);
        let mut bands: Vec<_> = bands.zip(cells.chunks_mut(height * shape.side())).collect();
        let mut stacks: Vec<_> = cols.missing.chunks_mut(width).enumerate().map(Some).collect();
        stacks.resize_with(stacks.len().max(bands.len()), || None);
        let boxes_per_task = (BLANKS_PER_TASK * bands.len() * stacks.len()).div_ceil(self.blanks.max(1));
        let (mut sample, mut diagonals) = ([0, 0], 0);
        while self.blanks > 0 && budget.check().is_ok() {
            let tiles = bands.par_iter_mut().zip(&mut stacks).with_min_len(boxes_per_task);
            let found = tiles.map(|((band, cells), stack)| {
                let (Some((stack, cols)), mut seen, mut placed) = (stack, 0, 0) else { return [0, 0] };
                vectorised!(_ => for word in (*stack * width.div_ceil(64)..).take(width.div_ceil(64)) {
                    for (row, blanks) in band.blanks.iter_mut().skip(word).step_by(axis.words()).enumerate() {
                        for bit in Ones(*blanks) {
                            let (col, in_box) = (axis.first_line_of(word) + bit, if shape.has_boxes() { *stack } else { row });
                            let in_row = &mut band.rows[row * words..][..words];
                            let in_col = &mut cols[(col - *stack * width) * words..][..words];
                            seen += 1;
                            if let Some(symbol) = take_single([in_row, in_col, &mut band.boxes[in_box * words..][..words]]) {
                                cells[row * shape.side() + col] = symbol as u16 + 1;
                                *blanks ^= 1 << bit;
                                placed += 1;
                            }
                        }
                    }
                });
                [seen, placed]
            });
            let sum = |a: [usize; 2], b: [usize; 2]| [a[0] + b[0], a[1] + b[1]];
            let found = found.reduce(|| [0, 0], sum);
            stacks.rotate_left(1);
            (self.blanks, sample, diagonals) = (self.blanks - found[1], sum(sample, found), diagonals + 1);
            if sample[0] >= SAMPLE || diagonals == stacks.len() {
                if sample[1] * BLANKS_PER_SINGLE <= sample[0] {
                    break;
                }
                (sample, diagonals) = ([0, 0], 0);
            }
        }
    }
}

/// If a cell's houses have one symbol in common, takes it from them.
#[inline(always)]
fn take_single(houses: [&mut [u64]; 3]) -> Option<usize> {
    let (sets, mut symbol) = ([&*houses[0], houses[1], houses[2]], 0);
    if tally_common(sets) != 1 {
        return None;
    }
    visit_common(
        sets,
        #[inline(always)]
        |first, bits| {
            symbol = first + bits.trailing_zeros() as usize;
            false
        },
    );
    for house in houses {
        house[symbol / 64] ^= 1 << (symbol % 64);
    }
    Some(symbol)
}
