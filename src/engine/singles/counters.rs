//! Counters: following placements one by one. They pay when singles come in long, narrow chains.
//!
//! The counts are only hints. One that falls to 1 sends its constraint to be recounted from the board, so a count
//! that is too low costs a recount and one that is too high leaves a single for the closing sweep. That is why
//! threads may update them without locks, and why an option lost to two placements may be subtracted twice.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use super::board::{Board, COLS, Constraint, ROWS};
use super::kernels::Ones;
use super::sweep::SWEEPS;
use super::{Contradiction, Halt};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::simd::{Simd, prefetch};
use crate::model::Placement;

/// Placements or recounts in one task.
const TASK: usize = 32;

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
        let counts = (0..4 * board.shape.area()).map(|_| AtomicU8::new(0)).collect();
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
            frontier.extend(board.sweep(sweep, budget, Some(self))?.concat());
        }
        while !frontier.is_empty() {
            budget.check()?;
            let is_new = |cell: &mut u16, at: &Placement| std::mem::replace(cell, at.symbol + 1) != at.symbol + 1;
            frontier.retain(|at: &Placement| is_new(&mut cells[at.line(ROWS) * self.side + at.line(COLS)], at));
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
        let (counts, side) = (self.counts.as_slice(), self.side as u32);
        let mut lost = Lost { slots: vec![0; 64 * placements.len()], length: 0 };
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
            for slot in self.slots_of(board, placed) {
                counts[slot as usize].store(0, Relaxed);
            }
            let [cell, row, col, in_box] = board.constraints_of(placed);
            // Each word gives the slots of its three other constraints, and how far apart those of its options lie.
            macro_rules! lose {
                ($constraint:expr, $kinds:expr, $strides:expr, $first:ident => $mask:expr) => {
                    board.visit_runs(
                        $constraint,
                        #[inline(always)]
                        |$first, bits| lost.add(bits & $mask, self.slots_of(board, $first), $kinds, $strides),
                    )
                };
            }
            lose!(cell, [1, 2, 3], [3 * side; 3], _first => !0);
            lose!(row, [0, 2, 3], [1, 1, 0], _first => !0);
            lose!(col, [0, 1, 3], [side, 1, 0], _first => !0);
            // The lines have already listed the rivals that they share with the box.
            if board.shape.has_boxes() {
                lose!(in_box, [0, 1, 2], [1, 0, 1], first => u64::from(first.row != placed.row).wrapping_neg()
                    & !1_u64.unbounded_shl(placed.col.wrapping_sub(first.col).into()));
            }
        }
        let lost = &lost.slots[..lost.length];
        for (index, slots) in lost.chunks(64).enumerate() {
            if board.outgrows_cache() {
                lost.iter().skip(64 * (index + 1)).take(64).for_each(|&slot| prefetch(&counts[slot as usize..][..1]));
            }
            // No branch and no address depends on a count, so many are loaded at once.
            let mut fallen = 0;
            for &slot in slots.iter().rev() {
                let count = counts[slot as usize].load(Relaxed);
                counts[slot as usize].store(count.saturating_sub(1), Relaxed);
                fallen = 2 * fallen + u64::from(count == 2);
            }
            to_recount.extend(Ones(fallen).map(|bit| slots[bit]));
        }
    }

    /// Those of its cell, row, column and box.
    #[inline(always)]
    fn slots_of(&self, board: &Board, option: Placement) -> [u32; 4] {
        let (row, col, first) = (option.line(ROWS), option.line(COLS), self.first_slot_of(option.symbol.into()));
        let in_box = board.axes[ROWS].group_of(row) * self.stacks + board.axes[COLS].group_of(col);
        [
            (row * self.side + col) as u32,
            (first + row) as u32,
            (first + self.side + col) as u32,
            (first + 2 * self.side + in_box) as u32,
        ]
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
    pub(super) fn store(&self, constraint: Constraint, count: u32) {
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

/// The slots of the options that are lost.
struct Lost {
    slots: Vec<u32>,
    length: usize,
}

impl Lost {
    /// Options are written two at a time, because a loop that stops at the last one is often mispredicted.
    #[inline(always)]
    fn add(&mut self, mut bits: u64, first: [u32; 4], kinds: [usize; 3], strides: [u32; 3]) -> bool {
        let mut written = self.length;
        self.length += 3 * bits.count_ones() as usize;
        if self.slots.len() < self.length + 6 {
            std::hint::cold_path();
            self.slots.resize(2 * self.length + 6, 0);
        }
        loop {
            for slots in self.slots[written..written + 6].as_chunks_mut::<3>().0 {
                for (index, slot) in slots.iter_mut().enumerate() {
                    *slot = first[kinds[index]].wrapping_add(bits.trailing_zeros() * strides[index]);
                }
                bits &= bits.wrapping_sub(1);
            }
            written += 6;
            if bits == 0 {
                return true;
            }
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
    let run = |items: &[T]| {
        let mut output = Vec::new();
        Simd::best().run(
            #[inline(always)]
            || kernel(items, &mut output),
        )?;
        Ok(output)
    };
    if items.len() <= 2 * TASK {
        return run(items);
    }
    Ok(items.par_chunks(TASK).map(run).collect::<Result<Vec<_>, _>>()?.concat())
}
