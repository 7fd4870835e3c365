//! Counters: following placements one by one. They pay when singles come in long, narrow chains.
//!
//! The counts are only hints. One that falls to 1 sends its constraint to be recounted from the board, so a count
//! that is too low costs a recount and one that is too high leaves a single for the closing sweep. That is why
//! threads may update them without locks, and why an option lost to two placements may be subtracted twice.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use super::board::{Board, COLS, Constraint, ROWS};
use super::sweep::SWEEPS;
use super::{Contradiction, Halt};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::simd::{Simd, prefetch};
use crate::model::Placement;

/// Placements or recounts in one task.
const TASK: usize = 32;
/// Lost options whose counts are fetched ahead of the one being subtracted.
const LOOKAHEAD: usize = 16;

/// A byte for each constraint: the cells, and then for each symbol its rows, columns and boxes. Most rivals of a
/// placement share its symbol, so this keeps their counts together, where the order of keys would scatter them.
pub(super) struct Counters {
    counts: Vec<AtomicU8>,
    side: usize,
    stacks: usize,
    _memory: Reservation,
}

impl Counters {
    pub(super) fn new(board: &Board, budget: &Budget) -> Result<Self, Limit> {
        let memory = budget.reserve(4 * board.shape.area())?;
        let counts =
            (0..4 * board.shape.area()).into_par_iter().with_min_len(1 << 21).map(|_| AtomicU8::new(0)).collect();
        Ok(Self { counts, side: board.shape.side(), stacks: board.axes[COLS].groups, _memory: memory })
    }

    /// Places singles until they run dry, or until `is_wide(frontier, blanks)` says that sweeps would be quicker.
    pub(super) fn follow(
        &self,
        board: &mut Board,
        cells: &mut [u16],
        budget: &Budget,
        is_wide: impl Fn(usize, usize) -> bool,
    ) -> Result<(), Halt> {
        let mut frontier = Vec::new();
        for sweep in SWEEPS {
            frontier.extend(
                board
                    .sweep(
                        sweep,
                        budget,
                        #[inline(always)]
                        |constraint, count| self.store(constraint, count),
                    )?
                    .concat(),
            );
        }
        while !frontier.is_empty() {
            budget.check()?;
            frontier.par_sort_unstable_by_key(|at| {
                u64::from(at.symbol) << 32 | u64::from(at.row) << 16 | u64::from(at.col)
            });
            frontier.dedup();
            if is_wide(frontier.len(), board.blanks) {
                board.place(&[frontier], cells)?;
                break;
            }
            let to_recount = in_tasks(
                &frontier,
                #[inline(always)]
                |placements, to_recount| {
                    self.subtract_rivals(board, placements, to_recount);
                    Ok(())
                },
            )?;
            board.place(&[frontier], cells)?;
            frontier = in_tasks(
                &to_recount,
                #[inline(always)]
                |to_recount, singles| self.recount(board, to_recount, singles),
            )?;
        }
        Ok(())
    }

    /// Subtracts the options that these placements are about to remove, and lists the counts that fall to 1.
    #[inline(always)]
    fn subtract_rivals(&self, board: &Board, placements: &[Placement], to_recount: &mut Vec<u32>) {
        let (counts, side, stacks) = (self.counts.as_slice(), self.side as u32, self.stacks as u32);
        let [bands_of, stacks_of] = [ROWS, COLS].map(|direction| board.axes[direction].groups_of_lines());
        let slots_of = |option: Placement| {
            let (row, col, first) =
                (u32::from(option.row), u32::from(option.col), (side + 3 * u32::from(option.symbol)) * side);
            let in_box = u32::from(bands_of[row as usize]) * stacks + u32::from(stacks_of[col as usize]);
            [row * side + col, first + row, first + side + col, first + 2 * side + in_box]
        };
        let mut lost = Vec::with_capacity(64 * placements.len());
        for (index, &placed) in placements.iter().enumerate() {
            if board.outgrows_cache()
                && let Some(&next) = placements.get(index + 1)
            {
                let [cell, row, col, _] = board.constraints_of(next);
                board.prefetch_options(cell);
                board.prefetch_options(row);
                board.prefetch_options(col);
            }
            // At 0 its own constraints can no longer fall to 1, so nothing need skip them.
            for slot in slots_of(placed) {
                counts[slot as usize].store(0, Relaxed);
            }
            let [cell, row, col, in_box] = board.constraints_of(placed);
            let mut lose = |rival: Placement| {
                lost.push(slots_of(rival));
                true
            };
            board.visit_options(cell, &mut lose);
            board.visit_options(row, &mut lose);
            board.visit_options(col, &mut lose);
            // The lines have already listed the rivals that they share with the box.
            if board.shape.has_boxes() {
                board.visit_options(
                    in_box,
                    #[inline(always)]
                    |rival| rival.row == placed.row || rival.col == placed.col || lose(rival),
                );
            }
        }
        for (index, slots) in lost.iter().enumerate() {
            if board.outgrows_cache()
                && let Some(ahead) = lost.get(index + LOOKAHEAD)
            {
                ahead.iter().for_each(|&slot| prefetch(&counts[slot as usize..][..1]));
            }
            for &slot in slots {
                let count = counts[slot as usize].load(Relaxed);
                counts[slot as usize].store(count.saturating_sub(1), Relaxed);
                if count == 2 {
                    to_recount.push(slot);
                }
            }
        }
    }

    #[inline(always)]
    fn recount(&self, board: &Board, to_recount: &[u32], singles: &mut Vec<Placement>) -> Result<(), Contradiction> {
        for (index, &slot) in to_recount.iter().enumerate() {
            if board.outgrows_cache()
                && let Some(&ahead) = to_recount.get(index + 2)
            {
                board.prefetch_options(self.constraint_at(ahead));
            }
            let constraint = self.constraint_at(slot);
            if board.is_open(constraint) {
                match board.count_options(constraint, u8::MAX.into()) {
                    (0, _) => return Err(Contradiction),
                    (1, single) => singles.push(single),
                    (count, _) => self.store(constraint, count),
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn store(&self, constraint: Constraint, count: u32) {
        let slot = match constraint {
            Constraint::Cell { row, col } => row * self.side + col,
            Constraint::Line { direction, line, symbol } => self.first_slot_of(symbol) + direction * self.side + line,
            Constraint::Box { band, stack, symbol } => {
                self.first_slot_of(symbol) + 2 * self.side + band * self.stacks + stack
            }
        };
        self.counts[slot].store(count.min(u8::MAX.into()) as u8, Relaxed);
    }

    #[inline(always)]
    fn first_slot_of(&self, symbol: usize) -> usize {
        (self.side + 3 * symbol) * self.side
    }

    #[inline(always)]
    fn constraint_at(&self, slot: u32) -> Constraint {
        let (major, minor) = ((slot / self.side as u32) as usize, (slot % self.side as u32) as usize);
        match major.checked_sub(self.side).map(|table| (table / 3, table % 3)) {
            None => Constraint::Cell { row: major, col: minor },
            Some((symbol, 2)) => Constraint::Box { band: minor / self.stacks, stack: minor % self.stacks, symbol },
            Some((symbol, direction)) => Constraint::Line { direction, line: minor, symbol },
        }
    }
}

impl Board {
    /// Starts loading the sets that list the options of a constraint.
    #[inline(always)]
    fn prefetch_options(&self, constraint: Constraint) {
        match constraint {
            Constraint::Cell { row, col } => self.houses_of(row, col).into_iter().for_each(prefetch),
            Constraint::Line { direction, line, symbol } => {
                prefetch(self.lines[direction].blanks.set(line));
                prefetch(self.lines[1 - direction].lacking.set(symbol));
                prefetch(self.open_boxes(direction, self.axes[direction].group_of(line), symbol));
            }
            Constraint::Box { band, stack, symbol } => {
                prefetch(&self.lines[ROWS].lacking.set(symbol)[self.axes[ROWS].words_of(band)]);
                prefetch(&self.lines[COLS].lacking.set(symbol)[self.axes[COLS].words_of(stack)]);
            }
        }
    }

    /// The four constraints that a placement meets.
    #[inline(always)]
    fn constraints_of(&self, at: Placement) -> [Constraint; 4] {
        let (row, col, symbol) = (at.line(ROWS), at.line(COLS), usize::from(at.symbol));
        [
            Constraint::Cell { row, col },
            Constraint::Line { direction: ROWS, line: row, symbol },
            Constraint::Line { direction: COLS, line: col, symbol },
            Constraint::Box { band: self.axes[ROWS].group_of(row), stack: self.axes[COLS].group_of(col), symbol },
        ]
    }
}

/// Runs a vector kernel over `items`, in parallel when there are enough of them, and joins what it outputs.
#[inline(always)]
fn in_tasks<T: Sync, U: Send + Copy>(
    items: &[T],
    kernel: impl Fn(&[T], &mut Vec<U>) -> Result<(), Contradiction> + Sync,
) -> Result<Vec<U>, Contradiction> {
    let run = |mut output: Vec<U>, items: &[T]| {
        Simd::best().run(
            #[inline(always)]
            || kernel(items, &mut output),
        )?;
        Ok(output)
    };
    if items.len() <= 2 * TASK {
        return run(Vec::new(), items);
    }
    Ok(items.par_chunks(TASK).try_fold(Vec::new, run).collect::<Result<Vec<_>, _>>()?.concat())
}
