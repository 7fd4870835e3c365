//! Counters: following placements one by one. They pay when singles come in long, narrow chains.
//!
//! A count may be too low, and one that falls to 1 only sends its constraint to be recounted from the board. So counts
//! can stop at 255, and can be lowered some time after the placement, when many cache misses overlap.

use fearless_simd::Simd;
use rayon::prelude::*;

use super::board::{Board, COLS, Constraint, ROWS};
use super::kernels::{Ones, tally_common};
use super::rivals::Rivals;
use super::{Contradiction, Halt};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::model::Grid;
use crate::simd::vectorised;

/// Constraints that are recounted before the rivals of their singles are subtracted.
const BATCH: usize = 32;
/// Rows or symbols in the smallest piece of the first count that is worth handing to another thread.
const LINES_PER_TASK: usize = 64;

/// A byte for each constraint: the cells, and then for each symbol its rows, columns and boxes. Most rivals of a
/// placement share its symbol, so this keeps their counts together. The place of a count is its *slot*.
pub(super) struct Counters {
    counts: Vec<u8>,
    to_recount: Vec<u32>,
    rivals: Rivals,
    _memory: Reservation,
}

impl Counters {
    pub(super) fn new(board: &Board, budget: &Budget) -> Result<Self, Limit> {
        let (side, area) = (board.shape.side(), board.shape.area());
        let memory = budget.reserve(4 * area)?;
        let mut counts = vec![0; 4 * area];
        let (cells, symbols) = counts.split_at_mut(area);
        let parts = cells.par_chunks_mut(side).zip(symbols.par_chunks_mut(3 * side)).enumerate();
        let few = parts.with_min_len(LINES_PER_TASK).map(|(index, (cells, houses))| {
            let mut few = Vec::new();
            if budget.check().is_ok() {
                vectorised!(_ => {
                    board.count_row(index, cells, &mut few);
                    board.count_symbol(index, houses, &mut few);
                });
            }
            few
        });
        let to_recount = few.collect::<Vec<_>>().concat();
        budget.check()?;
        Ok(Self { counts, to_recount, rivals: Rivals::new(board), _memory: memory })
    }

    /// Places singles until there are none, or until `pays(frontier, blanks)` is false. Returns whether some are left.
    pub(super) fn follow(
        mut self,
        board: &mut Board,
        grid: &mut Grid,
        budget: &Budget,
        pays: &dyn Fn(usize, usize) -> bool,
    ) -> Result<bool, Halt> {
        let mut frontier = Vec::new();
        while !self.to_recount.is_empty() && pays(self.to_recount.len(), board.blanks) {
            budget.check()?;
            frontier.clear();
            frontier.append(&mut self.to_recount);
            for slots in frontier.chunks(BATCH) {
                vectorised!(simd => self.recount(simd, slots, board, grid))?;
            }
        }
        Ok(!self.to_recount.is_empty())
    }

    #[inline(always)]
    fn recount(
        &mut self,
        simd: impl Simd,
        slots: &[u32],
        board: &mut Board,
        grid: &mut Grid,
    ) -> Result<(), Contradiction> {
        for &slot in slots {
            let constraint = board.constraint_at(slot);
            if !board.is_open(constraint) {
                continue;
            }
            match board.count_options(constraint, u8::MAX.into()) {
                (0, _) => return Err(Contradiction),
                (1, single) => {
                    board.place_option(single, grid);
                    self.rivals.add(simd, board, single);
                }
                (count, _) => self.counts[slot as usize] = count as u8,
            }
        }
        let counts = &mut self.counts[..];
        for slots in self.rivals.take_slots(simd).chunks(64) {
            // No branch and no address depends on a count, so many are loaded at once.
            let mut fallen = 0;
            for &slot in slots.iter().rev() {
                let count = &mut counts[slot as usize];
                (fallen, *count) = (2 * fallen + u64::from(*count == 2), count.wrapping_sub(1));
            }
            self.to_recount.extend(Ones(fallen).map(|bit| slots[bit]));
        }
        Ok(())
    }
}

impl Board {
    #[inline(always)]
    pub(super) fn first_slot_of(&self, symbol: usize) -> usize {
        (self.shape.side() + 3 * symbol) * self.shape.side()
    }

    #[inline(always)]
    fn constraint_at(&self, slot: u32) -> Constraint {
        let (side, stacks) = (self.shape.side(), self.axes[COLS].groups);
        let (major, minor) = ((slot / side as u32) as usize, (slot % side as u32) as usize);
        match major.checked_sub(side).map(|table| (table / 3, table % 3)) {
            None => Constraint::Cell { row: major, col: minor },
            Some((symbol, 2)) => Constraint::Box { band: minor / stacks, stack: minor % stacks, symbol },
            Some((symbol, direction)) => Constraint::Line { direction, line: minor, symbol },
        }
    }

    /// Counts the candidates of each blank, and lists the slots of those that have less than two.
    #[inline(always)]
    fn count_row(&self, row: usize, counts: &mut [u8], few: &mut Vec<u32>) {
        for col in self.blank_columns(row) {
            counts[col] = tally_common(self.houses_of(row, col)).min(u8::MAX.into()) as u8;
            few.extend((counts[col] < 2).then_some((row * counts.len() + col) as u32));
        }
    }

    /// The same for the rows, columns and boxes that lack a symbol.
    #[inline(always)]
    fn count_symbol(&self, symbol: usize, counts: &mut [u8], few: &mut Vec<u32>) {
        let (side, first, [_, cols]) = (self.shape.side(), self.first_slot_of(symbol), &self.axes);
        for (direction, axis) in self.axes.iter().enumerate() {
            for line in axis.lines_in(self.lines[direction].lacking.set(symbol)) {
                let (mut count, boxes) = (0, 2 * side + axis.group_of(line) * cols.groups);
                self.visit_line(
                    [direction, line, symbol],
                    #[inline(always)]
                    |word, bits| {
                        count += bits.count_ones();
                        if direction == ROWS {
                            let in_box = &mut counts[boxes + cols.group_of_word(word)];
                            *in_box = in_box.saturating_add(bits.count_ones() as u8);
                        }
                        true
                    },
                );
                counts[direction * side + line] = count.min(u8::MAX.into()) as u8;
                few.extend((count < 2).then_some((first + direction * side + line) as u32));
            }
        }
        for band in (0..self.axes[ROWS].groups).filter(|_| self.shape.has_boxes()) {
            for (high, &words) in self.open_boxes(ROWS, band, symbol).iter().enumerate() {
                for word in Ones(words) {
                    let slot = 2 * side + band * cols.groups + cols.group_of_word(64 * high + word);
                    few.extend((counts[slot] < 2).then_some((first + slot) as u32));
                }
            }
        }
    }
}
