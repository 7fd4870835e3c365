//! The options that placements have removed, and the [counters](super::counters) that each must lower.

use fearless_simd::{Simd, prelude::*, u32x4};

use super::board::{Board, COLS, Constraint, ROWS};
use super::kernels::make_room;
use crate::model::Placement;

/// The slots of the three constraints of a rival that it does not share with the placement, and a spare lane.
type Slots = [u32; 4];

/// The buffers have room to spare, so that they are written without a branch.
#[derive(Default)]
pub(super) struct Rivals {
    /// For each direction and word of crossing lines, what it adds to the slots of a line's first option.
    offsets: [Vec<Slots>; 2],
    /// The bits of a word of options, and its place in `steps`.
    runs: Vec<(u64, usize)>,
    /// The slots of the option at bit 0, and how far they move with each bit.
    steps: Vec<[Slots; 2]>,
    length: usize,
    most_runs: usize,
    slots: Vec<u32>,
}

#[inline(always)]
fn slots<S: Simd>(simd: S, [a, b, c]: [usize; 3]) -> u32x4<S> {
    u32x4::load_array(simd, [a as u32, b as u32, c as u32, 0])
}

impl Rivals {
    pub(super) fn new(board: &Board) -> Self {
        let (side, [rows, cols]) = (board.shape.side(), &board.axes);
        let offsets = [(cols, 1, 1), (rows, side, cols.groups)].map(|(crossing, cells, boxes)| {
            let offset = |word| {
                [
                    crossing.first_line_of(word) * cells,
                    crossing.first_line_of(word),
                    crossing.group_of_word(word) * boxes,
                    0,
                ]
            };
            (0..crossing.words()).map(|word| offset(word).map(|slot| slot as u32)).collect()
        });
        let most_runs = side.div_ceil(64) + rows.words() + cols.words() + rows.lines_per_group * cols.words_per_group;
        Self { offsets, most_runs, ..Self::default() }
    }

    /// Takes an option that has just been placed, or else is about to be.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, board: &Board, placed: Placement, is_placed: bool) {
        let (side, [rows, cols]) = (board.shape.side(), &board.axes);
        let (row, col, symbol) = (placed.line(ROWS), placed.line(COLS), usize::from(placed.symbol));
        let (band, stack, first) = (rows.group_of(row), cols.group_of(col), board.first_slot_of(symbol));
        let end = self.length + self.most_runs;
        make_room(&mut self.runs, end);
        make_room(&mut self.steps, end);
        let (runs, steps, mut length) = (&mut self.runs[..end], &mut self.steps[..end], self.length);
        let mut add = |bits: u64, first: u32x4<S>, step: u32x4<S>| {
            (runs[length], steps[length]) = ((bits, length), [first.to_array(), step.to_array()]);
            length += usize::from(bits != 0);
        };
        let ([a, b, c], step) = (board.houses_of(row, col), u32x4::splat(simd, 3 * side as u32));
        let mut in_cell =
            slots(simd, [row, side + col, 2 * side + band * cols.groups + stack]) + board.first_slot_of(0) as u32;
        for ((a, b), c) in a[..side.div_ceil(64)].iter().zip(b).zip(c) {
            add(a & b & c, in_cell, step);
            in_cell += step << 6;
        }
        let along_row = slots(simd, [1, 1, 0]);
        let in_row = slots(simd, [row * side, first + side, first + 2 * side + band * cols.groups]);
        let in_col = slots(simd, [col, first, first + 2 * side + stack]);
        for direction in [ROWS, COLS] {
            let (line, group, start, step) = match direction {
                ROWS => (row, stack, in_row, along_row),
                _ => (col, band, in_col, slots(simd, [side, 1, 0])),
            };
            let offsets = &self.offsets[direction][..];
            board.visit_line(
                [direction, line, symbol],
                #[inline(always)]
                |word, bits| {
                    add(bits, start + u32x4::load_array_ref(simd, &offsets[word]), step);
                    true
                },
            );
            // The line's words no longer include those of the box, which has closed.
            let (blanks, places) =
                (board.lines[direction].blanks.set(line), board.lines[1 - direction].lacking.set(symbol));
            for word in board.axes[1 - direction].words_of(group).filter(|_| is_placed && board.shape.has_boxes()) {
                add(blanks[word] & places[word], start + u32x4::load_array_ref(simd, &offsets[word]), step);
            }
        }
        if board.shape.has_boxes() {
            let (start, down) = (slots(simd, [0, first + side, first]), slots(simd, [side, 0, 1]));
            board.visit_runs(
                Constraint::Box { band, stack, symbol },
                #[inline(always)]
                |at, bits| {
                    // The lines have listed the rivals that they share with the box.
                    let own_col = 1_u64.unbounded_shl(placed.col.wrapping_sub(at.col).into());
                    let bits =
                        if is_placed { bits } else { bits & !own_col & u64::from(at.row != placed.row).wrapping_neg() };
                    add(bits, start + along_row * u32::from(at.col) + down * u32::from(at.row), along_row);
                    true
                },
            );
        }
        self.length = length;
    }

    /// Three for each option. It takes the first option of each run, and puts what is left of the run at the end.
    #[inline(always)]
    pub(super) fn take_slots<S: Simd>(&mut self, simd: S) -> &[u32] {
        let mut end = std::mem::take(&mut self.length);
        let options: usize = self.runs[..end].iter().map(|(bits, _)| bits.count_ones() as usize).sum();
        make_room(&mut self.runs, options + 1);
        make_room(&mut self.slots, 3 * options + 1);
        let (runs, steps, slots) = (&mut self.runs[..=options], &self.steps[..], &mut self.slots[..=3 * options]);
        for option in 0..options {
            let (bits, run) = runs[option];
            runs[end] = (bits & (bits - 1), run);
            end += usize::from(bits & (bits - 1) != 0);
            let [first, step] = &steps[run];
            let here = u32x4::load_array_ref(simd, first) + u32x4::load_array_ref(simd, step) * bits.trailing_zeros();
            here.store_slice(&mut slots[3 * option..][..4]);
        }
        &slots[..3 * options]
    }
}
