//! Counters: following placements one by one. They pay when singles come in long, narrow chains.
//!
//! A count may be too low, and one that falls to 1 only sends its constraint to be recounted from the board. So counts
//! can stop at 255, and can be lowered some time after the placement, when many cache misses overlap. Threads lower
//! them without locks, which may leave one too high, so a sweep has the last word after those.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use super::board::{Board, COLS, Constraint, ROWS};
use super::kernels::{Ones, tally_common};
use super::rivals::{Offsets, Rivals};
use super::{Contradiction, Halt};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::model::{Grid, Placement};
use crate::simd::{prefetch, vectorised};

/// Constraints that are recounted before the rivals of their singles are subtracted.
const BATCH: usize = 32;
/// So many constraints at once are divided among the threads, on a board that outgrows the cache.
const WIDE: usize = 128;
/// Rows or symbols in the smallest piece of the first count that is worth handing to another thread.
const LINES_PER_TASK: usize = 64;

/// A byte for each constraint: the cells, and then for each symbol its rows, columns and boxes. Most rivals of a
/// placement share its symbol, so this keeps their counts together. The place of a count is its *slot*.
pub(super) struct Counters {
    counts: Vec<AtomicU8>,
    offsets: Offsets,
    _memory: Reservation,
}

impl Counters {
    /// They come with the slots of the constraints that have less than two options.
    pub(super) fn new(board: &Board, budget: &Budget) -> Result<(Self, Vec<u32>), Limit> {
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
        let few = few.collect::<Vec<_>>().concat();
        budget.check()?;
        let counts = counts.into_iter().map(AtomicU8::new).collect();
        Ok((Self { counts, offsets: Offsets::new(board), _memory: memory }, few))
    }

    /// Places singles until there are none, or until `pays(frontier, blanks)` is false. Returns whether some may be left.
    pub(super) fn follow(
        self,
        mut frontier: Vec<u32>,
        board: &mut Board,
        grid: &mut Grid,
        budget: &Budget,
        pays: &dyn Fn(usize, usize) -> bool,
    ) -> Result<bool, Halt> {
        let (mut rivals, mut fallen, mut is_exact) = (Rivals::default(), Vec::new(), true);
        while !frontier.is_empty() && pays(frontier.len(), board.blanks) {
            budget.check()?;
            if frontier.len() >= WIDE && board.outgrows_cache() {
                (frontier, is_exact) = (self.place_together(&frontier, board, grid)?, false);
                continue;
            }
            for slots in frontier.chunks(BATCH) {
                vectorised!(_ => {
                    for &slot in slots {
                        if let Some((single, kind)) = self.recount(slot, board)? {
                            board.place_but_for_box(single, grid);
                            rivals.add(board, &self.offsets, single, kind);
                            board.close_box(single);
                        }
                    }
                    Ok::<_, Contradiction>(())
                })?;
                self.lower(&mut rivals, &mut fallen);
            }
            frontier.clear();
            frontier.append(&mut fallen);
        }
        Ok(!frontier.is_empty() || !is_exact)
    }

    /// Places the singles among these constraints on every thread, and returns the next to recount.
    fn place_together(&self, frontier: &[u32], board: &mut Board, grid: &mut Grid) -> Result<Vec<u32>, Contradiction> {
        let singles = frontier.par_chunks(BATCH).map(|slots| {
            let mut singles = Vec::with_capacity(BATCH);
            vectorised!(_ => {
                for (index, &slot) in slots.iter().enumerate() {
                    if let Some(&ahead) = slots.get(index + 2) {
                        board.prefetch_options(board.constraint_at(ahead));
                    }
                    singles.extend(self.recount(slot, board)?);
                }
                Ok(singles)
            })
        });
        let (mut singles, side) = (singles.collect::<Result<Vec<_>, Contradiction>>()?.concat(), board.shape.side());
        let (cells, index) = (grid.cells_mut(), |at: &Placement| at.line(ROWS) * side + at.line(COLS));
        singles.iter().for_each(|(at, _)| prefetch(&cells[index(at)..][..1]));
        singles.retain(|(at, _)| std::mem::replace(&mut cells[index(at)], at.symbol + 1) != at.symbol + 1);
        let fallen = singles.par_chunks(BATCH).map_init(Rivals::default, |rivals, singles| {
            let mut fallen = Vec::new();
            vectorised!(_ => {
                for (index, &(single, kind)) in singles.iter().enumerate() {
                    if let Some((next, _)) = singles.get(index + 1) {
                        let (row, col, symbol) = (next.line(ROWS), next.line(COLS), next.symbol.into());
                        board.prefetch_options(Constraint::Cell { row, col });
                        board.prefetch_options(Constraint::Line { direction: ROWS, line: row, symbol });
                        board.prefetch_options(Constraint::Line { direction: COLS, line: col, symbol });
                    }
                    rivals.add(board, &self.offsets, single, kind);
                }
            });
            self.lower(rivals, &mut fallen);
            fallen
        });
        let fallen = fallen.collect::<Vec<_>>().concat();
        board.place(&[singles.iter().map(|&(at, _)| at).collect()], cells).map(|_| fallen)
    }

    /// Returns the option of a constraint that is open and has one, with the kind of the constraint.
    #[inline(always)]
    fn recount(&self, slot: u32, board: &Board) -> Result<Option<(Placement, usize)>, Contradiction> {
        let constraint = board.constraint_at(slot);
        if board.is_open(constraint) {
            match board.count_options(constraint, u8::MAX.into()) {
                (0, _) => return Err(Contradiction),
                (1, single) => return Ok(Some((single, constraint.kind()))),
                (count, _) => self.counts[slot as usize].store(count as u8, Relaxed),
            }
        }
        Ok(None)
    }

    /// Lowers the counts of these rivals by one, and lists those that fall to 1.
    fn lower(&self, rivals: &mut Rivals, fallen: &mut Vec<u32>) {
        let counts = &self.counts[..];
        vectorised!(simd => for slots in rivals.take_slots(simd, &self.offsets).chunks(64) {
            // No branch and no address depends on a count, so many are loaded at once.
            let mut were_two = 0;
            for &slot in slots.iter().rev() {
                let count = counts[slot as usize].load(Relaxed);
                counts[slot as usize].store(count.wrapping_sub(1), Relaxed);
                were_two = 2 * were_two + u64::from(count == 2);
            }
            fallen.extend(Ones(were_two).map(|bit| slots[bit]));
        });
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

    /// Starts loading the sets that list the options of a cell or a line.
    #[inline(always)]
    fn prefetch_options(&self, constraint: Constraint) {
        match constraint {
            Constraint::Cell { row, col } => self.houses_of(row, col).into_iter().for_each(prefetch),
            Constraint::Line { direction, line, symbol } => {
                prefetch(self.lines[direction].blanks.set(line));
                prefetch(self.lines[1 - direction].lacking.set(symbol));
                prefetch(self.open_boxes(direction, self.axes[direction].group_of(line), symbol));
            }
            Constraint::Box { .. } => (),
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
        let mut lines = [(0, 0); 64];
        for (direction, axis) in self.axes.iter().enumerate() {
            let places = self.lines[1 - direction].lacking.set(symbol);
            for (word, &lacking) in self.lines[direction].lacking.set(symbol).iter().enumerate() {
                let (top, group) = (axis.first_line_of(word), axis.group_of_word(word));
                let blanks = self.lines[direction].blanks.sets(top, axis.lines_of(word).len());
                // Where each open line's blanks start, and its count. They all meet the same boxes.
                let lines = &mut lines[..lacking.count_ones() as usize];
                lines.iter_mut().zip(Ones(lacking)).for_each(|(line, bit)| *line = (bit * places.len(), 0));
                for (high, &open) in self.open_boxes(direction, group, symbol).iter().enumerate() {
                    for other in Ones(open).map(|other| 64 * high + other) {
                        let mut in_box = 0;
                        for (start, count) in &mut *lines {
                            let options = (blanks[*start + other] & places[other]).count_ones();
                            (*count, in_box) = (*count + options, in_box + options);
                        }
                        if direction == ROWS {
                            let count = &mut counts[2 * side + group * cols.groups + cols.group_of_word(other)];
                            *count = count.saturating_add(in_box.min(u8::MAX.into()) as u8);
                        }
                    }
                }
                for (&(_, count), slot) in lines.iter().zip(Ones(lacking).map(|bit| direction * side + top + bit)) {
                    counts[slot] = count.min(u8::MAX.into()) as u8;
                    if count < 2 {
                        few.push((first + slot) as u32);
                    }
                }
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
