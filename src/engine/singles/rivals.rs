//! The options that placements remove, and the [counters](super::counters) that each must lower.

use fearless_simd::{Simd, prelude::*, u32x4};

use super::board::{Board, COLS, Constraint, ROWS};
use super::kernels::{make_room, visit_common};
use crate::model::{BOX, CELL, COL, Placement, ROW};

/// The slots of the three constraints of a rival that it does not share with the placement, and a spare lane.
type Slots = [u32; 4];

/// What a word of options adds to the slots of the first option of its constraint.
pub(super) struct Offsets {
    /// For the words of a cell, a row and a column, and then for those of a box in every row of the grid.
    slots: Vec<Slots>,
    starts: [usize; 4],
    /// How far the slots move with each bit, in those four.
    steps: [Slots; 4],
    most_words: usize,
}

impl Offsets {
    pub(super) fn new(board: &Board) -> Self {
        let (side, [rows, cols]) = (board.shape.side(), &board.axes);
        let cell = Vec::from_iter((0..side).step_by(64).map(|symbol| [3 * side * symbol; 3]));
        let [row, col] = [(cols, 1, 1), (rows, side, cols.groups)].map(|(axis, cells, boxes)| {
            let offset =
                |word| [cells * axis.first_line_of(word), axis.first_line_of(word), boxes * axis.group_of_word(word)];
            Vec::from_iter((0..axis.words()).map(offset))
        });
        let lefts = (0..cols.lines_per_group).step_by(64).filter(|_| board.shape.has_boxes());
        let in_box =
            Vec::from_iter((0..side).flat_map(|row| lefts.clone().map(move |col| [row * side + col, col, row])));
        let starts = [0, cell.len(), cell.len() + row.len(), cell.len() + row.len() + col.len()];
        Self {
            most_words: starts[3] + in_box.len() / rows.groups,
            slots: [cell, row, col, in_box].into_iter().flatten().map(slots).collect(),
            starts,
            steps: [[3 * side; 3], [1, 1, 0], [side, 1, 0], [1, 1, 0]].map(slots),
        }
    }
}

#[inline(always)]
fn slots([a, b, c]: [usize; 3]) -> Slots {
    [a as u32, b as u32, c as u32, 0]
}

/// The buffers have room to spare, so that they are written without a branch.
#[derive(Default)]
pub(super) struct Rivals {
    /// For each constraint of each placement, the slots of its first option.
    origins: Vec<Slots>,
    /// The bits of a word of options, and the numbers of its origin and its offset in the halves of another.
    runs: Vec<[u64; 2]>,
    length: usize,
    slots: Vec<u32>,
}

impl Rivals {
    /// Takes a single whose box is still open, and the kind of a constraint in which it has no rival. If the single is
    /// still on the board, some options are listed twice.
    #[inline(always)]
    pub(super) fn add(&mut self, board: &Board, offsets: &Offsets, placed: Placement, alone_in: usize) {
        let (side, [rows, cols]) = (board.shape.side(), &board.axes);
        let (row, col, symbol) = (placed.line(ROWS), placed.line(COLS), usize::from(placed.symbol));
        let (band, stack, first) = (rows.group_of(row), cols.group_of(col), board.first_slot_of(symbol));
        let (houses, left, origin) = (board.first_slot_of(0), stack * cols.lines_per_group, self.origins.len());
        self.origins.extend([
            slots([houses + row, houses + side + col, houses + 2 * side + band * cols.groups + stack]),
            slots([row * side, first + side, first + 2 * side + band * cols.groups]),
            slots([col, first, first + 2 * side + stack]),
            slots([left, first + side + left, first]),
        ]);
        make_room(&mut self.runs, self.length + offsets.most_words);
        let (runs, mut length) = (&mut self.runs[..], self.length);
        let tag = |kind: usize| ((origin + kind) << 32 | offsets.starts[kind]) as u64;
        let mut add = |tag: u64, word: usize, bits: u64| {
            runs[length] = [bits, tag + word as u64];
            length += usize::from(bits != 0);
            true
        };
        let [in_cell, in_row, in_col, in_box] = [tag(CELL), tag(ROW), tag(COL), tag(BOX)];
        if alone_in != CELL && board.outgrows_cache() {
            visit_common(
                board.houses_of(row, col),
                #[inline(always)]
                |first, bits| add(in_cell, first / 64, bits),
            );
        } else if alone_in != CELL {
            let [a, b, c] = board.houses_of(row, col).map(|set| &set[..offsets.starts[ROW]]);
            for word in 0..a.len() {
                add(in_cell, word, a[word] & b[word] & c[word]);
            }
        }
        if alone_in != ROW {
            board.visit_line(
                [ROWS, row, symbol],
                #[inline(always)]
                |word, bits| add(in_row, word, bits),
            );
        }
        if alone_in != COL {
            board.visit_line(
                [COLS, col, symbol],
                #[inline(always)]
                |word, bits| add(in_col, word, bits),
            );
        }
        if alone_in != BOX && board.shape.has_boxes() {
            board.visit_runs(
                Constraint::Box { band, stack, symbol },
                #[inline(always)]
                |at, bits| add(in_box, at.line(ROWS) * cols.words_per_group + (at.line(COLS) - left) / 64, bits),
            );
        }
        self.length = length;
    }

    /// Three for each option. It takes the first option of each run, and puts what is left of the run at the end.
    #[inline(always)]
    pub(super) fn take_slots<S: Simd>(&mut self, simd: S, offsets: &Offsets) -> &[u32] {
        let mut end = std::mem::take(&mut self.length);
        let options: usize = self.runs[..end].iter().map(|[bits, _]| bits.count_ones() as usize).sum();
        make_room(&mut self.runs, options + 1);
        make_room(&mut self.slots, 3 * options + 1);
        let (runs, slots) = (&mut self.runs[..=options], &mut self.slots[..=3 * options]);
        let (origins, steps, offsets) = (&self.origins[..], &offsets.steps, &offsets.slots[..]);
        for option in 0..options {
            let [bits, tag] = runs[option];
            runs[end] = [bits & (bits - 1), tag];
            end += usize::from(bits & (bits - 1) != 0);
            let (origin, load) = ((tag >> 32) as usize, |slots| u32x4::load_array_ref(simd, slots));
            let first = load(&origins[origin]) + load(&offsets[tag as u32 as usize]);
            (first + load(&steps[origin % 4]) * bits.trailing_zeros()).store_slice(&mut slots[3 * option..][..4]);
        }
        self.origins.clear();
        &slots[..3 * options]
    }
}
