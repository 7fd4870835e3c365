//! Naked singles, each placed as soon as it is found. That finishes a lightly blanked grid before the board's other
//! tables are built, so that none of those needs updating.

use rayon::prelude::*;

use super::axis::Axis;
use super::kernels::{Ones, tally_common, visit_common};
use super::table::Table;
use crate::engine::control::Budget;
use crate::engine::simd::Simd;
use crate::model::Grid;

/// It stops once there is less than one single among this many blanks...
const BLANKS_PER_SINGLE: usize = 16;
/// ...in at least this many.
const SAMPLE: usize = 256;
/// Blanks in the smallest piece that is worth handing to another thread.
const BLANKS_PER_TASK: usize = 512;

/// The rows of a band, or 64 of them where there are no boxes. Either way it has a box for each row.
struct Band<'a> {
    cells: &'a mut [u16],
    blanks: &'a mut [u64],
    rows: &'a mut [u64],
    boxes: &'a mut [u64],
}

/// Takes the symbols that rows, columns and boxes lack, and the blanks of the rows. It ignores contradictions.
///
/// The boxes of a diagonal share no house, and so are filled in parallel.
pub(super) fn place(grid: &mut Grid, [rows, cols, boxes, blanks]: [&mut Table; 4], axis: &Axis, budget: &Budget) {
    let (shape, symbol_words, open) = (grid.shape(), rows.set(0).len(), blanks.count_ones());
    let (height, width) = if shape.has_boxes() { (shape.box_rows(), shape.box_cols()) } else { (64, 64) };
    let houses = rows.chunks_mut(height).zip(boxes.chunks_mut(height));
    let bands = grid.cells_mut().chunks_mut(height * shape.side()).zip(blanks.chunks_mut(height)).zip(houses);
    let mut bands: Vec<_> = bands.map(|((cells, blanks), (rows, boxes))| Band { cells, blanks, rows, boxes }).collect();
    let mut stacks: Vec<_> = cols.chunks_mut(width).enumerate().map(Some).collect();
    stacks.resize_with(stacks.len().max(bands.len()), || None);
    let boxes_per_task = (BLANKS_PER_TASK * bands.len() * stacks.len()).div_ceil(open.max(1));
    let fill = |(band, stack): (&mut Band<'_>, &mut Option<(usize, &mut [u64])>)| {
        let Some((stack, cols)) = stack else { return [0, 0] };
        Simd::best().run(
            #[inline(always)]
            || {
                let (mut seen, mut placed) = (0, 0);
                for word in (*stack * width.div_ceil(64)..).take(width.div_ceil(64)) {
                    for (row, blanks) in band.blanks.iter_mut().skip(word).step_by(axis.words()).enumerate() {
                        for bit in Ones(*blanks) {
                            let col = axis.first_line_of(word) + bit;
                            let in_row = &mut band.rows[row * symbol_words..][..symbol_words];
                            let in_col = &mut cols[(col - *stack * width) * symbol_words..][..symbol_words];
                            let in_box = if shape.has_boxes() { *stack } else { row };
                            let in_box = &mut band.boxes[in_box * symbol_words..][..symbol_words];
                            seen += 1;
                            if let Some(symbol) = take_single([in_row, in_col, in_box]) {
                                band.cells[row * shape.side() + col] = symbol as u16 + 1;
                                *blanks ^= 1 << bit;
                                placed += 1;
                            }
                        }
                    }
                }
                [seen, placed]
            },
        )
    };
    let (mut left, mut sample, mut diagonals) = (open, [0, 0], 0);
    while left > 0 && budget.check().is_ok() {
        let sum = |a: [usize; 2], b: [usize; 2]| [a[0] + b[0], a[1] + b[1]];
        let tiles = bands.par_iter_mut().zip(&mut stacks).with_min_len(boxes_per_task);
        let found = tiles.map(fill).reduce(|| [0, 0], sum);
        stacks.rotate_left(1);
        (left, sample, diagonals) = (left - found[1], sum(sample, found), diagonals + 1);
        if sample[0] >= SAMPLE || diagonals == stacks.len() {
            if sample[1] * BLANKS_PER_SINGLE <= sample[0] {
                break;
            }
            (sample, diagonals) = ([0, 0], 0);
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
