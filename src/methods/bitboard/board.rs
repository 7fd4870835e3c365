//! The options of a grid as bits. A lane is a box and a bit is a symbol, so that the cells of a box lie in the same
//! lane of different vectors, and most deductions need no shuffle.
//!
//! ```text
//!             lane 0   lane 1   ...        A group is the vectors of as many bands as there is room for in their
//! vector 0    r1c1     r1c5                lanes: all of a 16×16, or one band of a larger grid.
//! vector 1    r1c2     r1c6
//! ...                                      A spot is an option's bit number in the whole board.
//! vector 15   r4c4     r4c8
//! ```

use fearless_simd::{Simd, prelude::*};

use super::lanes::{Tally, Word, each, if_empty, is_empty, later};
use crate::model::{Placement, Shape};

/// `G` groups of boxes of up to `B` by `B` cells. What lies outside the grid, or is not to be filled, stays zero.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Board<W: Word, const B: usize, const G: usize> {
    /// By group, and by row and column within the box.
    pub(super) cells: [[[W::Array; B]; B]; G],
    /// What groups know of each other: the symbols that each column of a box may hold, and those that it must.
    pub(super) columns: [[[W::Array; 2]; B]; G],
    /// A bit for each group in which something may be left to deduce.
    pub(super) unsettled: u32,
}

type Counts<W, S> = Tally<<W as Word>::Lanes<S>>;

impl<W: Word, const B: usize, const G: usize> Board<W, B, G> {
    const VECTOR: usize = W::LANES * W::BITS;
    pub(super) const SPOTS: usize = G * B * B * Self::VECTOR;

    /// From the candidates of cells, each with its first spot.
    pub(super) fn of(cells: impl IntoIterator<Item = (usize, W)>) -> Self {
        let none = W::Array::default();
        let mut board = Self { cells: [[[none; B]; B]; G], columns: [[[none; 2]; B]; G], unsettled: (1 << G) - 1 };
        for (spot, candidates) in cells {
            let (vector, lane) = (spot / Self::VECTOR, spot / W::BITS % W::LANES);
            *board.word_mut(spot) |= candidates;
            board.columns[vector / (B * B)][vector % B][0].as_mut()[lane] |= candidates;
        }
        board
    }

    #[inline]
    pub(super) fn first_spot([band, row]: [usize; 2], [stack, col]: [usize; 2]) -> usize {
        let in_box = band * W::STACKS + stack;
        ((in_box / W::LANES * B + row) * B + col) * Self::VECTOR + in_box % W::LANES * W::BITS
    }

    pub(super) fn spot(shape: Shape, option: Placement) -> usize {
        let split = |line: u16, lines: usize| [usize::from(line) / lines, usize::from(line) % lines];
        Self::first_spot(split(option.row, shape.box_rows()), split(option.col, shape.box_cols()))
            + usize::from(option.symbol)
    }

    pub(super) fn placement(shape: Shape, spot: usize) -> Placement {
        let vector = spot / Self::VECTOR;
        let in_box = vector / (B * B) * W::LANES + spot / W::BITS % W::LANES;
        let row = in_box / W::STACKS * shape.box_rows() + vector / B % B;
        let col = in_box % W::STACKS * shape.box_cols() + vector % B;
        Placement { symbol: (spot % W::BITS) as u16, row: row as u16, col: col as u16 }
    }

    #[inline(always)]
    pub(super) fn bit(spot: usize) -> W {
        W::from(true) << (spot % W::BITS)
    }

    /// The candidates of the cell of a spot.
    #[inline(always)]
    pub(super) fn word(&self, spot: usize) -> u64 {
        self.vectors()[spot / Self::VECTOR].as_ref()[spot / W::BITS % W::LANES].into()
    }

    #[inline(always)]
    fn word_mut(&mut self, spot: usize) -> &mut W {
        &mut self.cells.as_flattened_mut().as_flattened_mut()[spot / Self::VECTOR].as_mut()[spot / W::BITS % W::LANES]
    }

    #[inline(always)]
    fn vectors(&self) -> &[W::Array] {
        self.cells.as_flattened().as_flattened()
    }

    /// Whether an option is placed or ruled out.
    #[inline(always)]
    pub(super) fn is_decided(&self, spot: usize) -> bool {
        let (word, bit) = (self.word(spot), Self::bit(spot).into());
        (word & bit == 0) | (word == bit)
    }

    /// Places an option or rules it out, and leaves what follows to the deductions.
    #[inline(always)]
    pub(super) fn assume(&mut self, spot: usize, placed: bool) {
        *self.word_mut(spot) &= if placed { Self::bit(spot) } else { !Self::bit(spot) };
        self.unsettled |= 1 << (spot / (B * B * Self::VECTOR));
    }

    /// Drops the options that neither of the others has.
    #[inline(always)]
    pub(super) fn keep_either<S: Simd>(&mut self, simd: S, first: &Self, second: &Self) {
        for group in 0..G {
            let mut changes = W::nothing(simd);
            let either = first.cells[group].as_flattened().iter().zip(second.cells[group].as_flattened());
            for (cells, (first, second)) in self.cells[group].as_flattened_mut().iter_mut().zip(either) {
                let kept = W::load(simd, cells) & (W::load(simd, first) | W::load(simd, second));
                changes |= kept ^ W::load(simd, cells);
                *cells = kept.to_array();
            }
            self.unsettled |= u32::from(!is_empty(changes)) << group;
        }
    }

    #[inline(always)]
    pub(super) fn count<S: Simd>(&self, simd: S) -> u64 {
        let mut sum = W::nothing(simd);
        for cells in self.vectors() {
            sum += W::load(simd, cells).count_ones();
        }
        sum.reduce_sum().into()
    }

    /// An option of a cell with the fewest candidates, of those with several.
    pub(super) fn tightest_spot(&self) -> Option<usize> {
        let words = (0..Self::SPOTS).step_by(W::BITS).map(|spot| (spot, self.word(spot)));
        let (spot, word) =
            words.filter(|(_, word)| word & word.wrapping_sub(1) != 0).min_by_key(|(_, word)| word.count_ones())?;
        Some(spot + word.trailing_zeros() as usize)
    }

    /// Visits the options of constraints that have two, and for most constraints only one of them.
    ///
    /// A word gives up one bit and goes to the back of `queue`, because a loop over its bits would be mispredicted.
    #[inline(always)]
    pub(super) fn for_each_pair<S: Simd>(&self, simd: S, queue: &mut Vec<(u64, usize)>, mut visit: impl FnMut(usize)) {
        queue.resize(8 * B.pow(4) + 1, (0, 0));
        let (queue, mut end, mut first_spot) = (queue.as_mut_slice(), 0, 0);
        let two = |tally: Counts<W, S>| tally.0[1] & !tally.0[2];
        let cols = Self::column_tallies(simd, &self.cells);
        let mut cols = each!(col in B => two(cols[col]));
        for group in &self.cells {
            let (rows, boxes) = Self::row_tallies(simd, group);
            let mut in_box = two(boxes);
            for (cells, row) in group.iter().zip(rows) {
                let mut in_row = two(row);
                for (cells, in_col) in cells.iter().zip(&mut cols) {
                    let (cells, rest) = (W::load(simd, cells), later(W::load(simd, cells)));
                    let pairs = cells & (if_empty(later(rest)) & !if_empty(rest) & !rest | in_row | *in_col | in_box);
                    (in_row, *in_col, in_box) = (in_row & !cells, *in_col & !cells, in_box & !cells);
                    for lanes in pairs.as_slice().chunks_exact(64 / W::BITS) {
                        let join = |joined: u64, &lane: &W| joined.unbounded_shl(W::BITS as u32) | lane.into();
                        queue[end] = (lanes.iter().rev().fold(0, join), first_spot);
                        (end, first_spot) = (end + usize::from(queue[end].0 != 0), first_spot + 64);
                    }
                }
            }
        }
        let mut next = 0;
        while next < end {
            let (word, first_spot) = queue[next];
            visit(first_spot + word.trailing_zeros() as usize);
            queue[end] = (word & (word - 1), first_spot);
            (next, end) = (next + 1, end + usize::from(word & (word - 1) != 0));
        }
    }

    /// How often each symbol is a candidate in each column.
    #[inline(always)]
    pub(super) fn column_tallies<S: Simd>(simd: S, cells: &[[[W::Array; B]; B]; G]) -> [Counts<W, S>; B] {
        each!(col in B => {
            let mut tally = Tally::of(W::nothing(simd));
            for row in cells.as_flattened() {
                tally = tally.plus(Tally::of(W::load(simd, &row[col])));
            }
            if G == 1 { tally.fold::<S, 4>().fold::<S, 8>() } else { tally }
        })
    }

    /// The same for the rows of a group, and for its boxes.
    #[inline(always)]
    pub(super) fn row_tallies<S: Simd>(simd: S, group: &[[W::Array; B]; B]) -> ([Counts<W, S>; B], Counts<W, S>) {
        let mut boxes = Tally::of(W::nothing(simd));
        let rows = each!(row in B => {
            let mut tally = Tally::of(W::nothing(simd));
            for cells in &group[row] {
                tally = tally.plus(Tally::of(W::load(simd, cells)));
            }
            boxes = boxes.plus(tally);
            let four = tally.fold::<S, 1>().fold::<S, 2>();
            if W::STACKS == 4 { four } else { four.fold::<S, 4>() }
        });
        (rows, boxes)
    }
}
