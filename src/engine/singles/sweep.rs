//! Sweeps: looking at every open constraint of one kind, in parallel. They pay while many are singles.

use rayon::prelude::*;

use super::board::{Board, COLS, Constraint, ROWS};
use super::counters::Counters;
use super::kernels::{Ones, tally_common};
use super::place_counts::PlaceCounts;
use super::{Contradiction, Halt};
use crate::engine::control::Budget;
use crate::engine::simd::{Simd, prefetch};
use crate::model::Placement;

/// A task sweeps this many symbols in this many groups. The symbols' sets stay in the second-level cache, and one
/// group's blanks in the first.
const SYMBOLS_PER_TASK: usize = 128;
const GROUPS_PER_TASK: usize = 12;
/// Open constraints in the smallest piece of a sweep that is worth handing to another thread.
const CONSTRAINTS_PER_TASK: usize = 2048;

/// The constraints that one sweep looks at.
#[derive(Clone, Copy)]
pub(super) enum Sweep {
    /// Cells, for naked singles.
    Cells,
    /// The lines of one direction and the boxes, for hidden singles.
    Lines(usize),
}

pub(super) const SWEEPS: [Sweep; 3] = [Sweep::Lines(ROWS), Sweep::Lines(COLS), Sweep::Cells];

impl Board {
    /// Finds the singles, without repeats. `counters` get a lower bound on the options of each open constraint.
    pub(super) fn sweep(
        &self,
        sweep: Sweep,
        budget: &Budget,
        counters: Option<&Counters>,
    ) -> Result<Vec<Vec<Placement>>, Halt> {
        let tasks = match sweep {
            Sweep::Cells => self.axes[ROWS].words(),
            Sweep::Lines(direction) => {
                self.shape.side().div_ceil(SYMBOLS_PER_TASK) * self.axes[direction].groups.div_ceil(GROUPS_PER_TASK)
            }
        };
        let work = self.blanks + self.shape.area() / 256;
        let run = |task: usize| {
            budget.check()?;
            let mut singles = Vec::new();
            Simd::best().run(
                #[inline(always)]
                || match sweep {
                    Sweep::Cells => self.sweep_cells(task, counters, &mut singles),
                    Sweep::Lines(direction) if !self.shape.has_boxes() => {
                        self.sweep_boxless(direction, task, counters, &mut singles)
                    }
                    Sweep::Lines(direction) => self.sweep_symbols(direction, task, counters, &mut singles),
                },
            )?;
            Ok(singles)
        };
        let least = (tasks * CONSTRAINTS_PER_TASK).div_ceil(work);
        (0..tasks).into_par_iter().with_min_len(least).with_max_len(least).map(run).collect()
    }

    /// The cells of up to 64 rows of a band, box by box so that the sets of a stack's columns stay in cache.
    #[inline(always)]
    fn sweep_cells(
        &self,
        row_word: usize,
        counters: Option<&Counters>,
        singles: &mut Vec<Placement>,
    ) -> Result<(), Contradiction> {
        let mut blanks = Vec::new();
        for word in 0..self.axes[COLS].words() {
            blanks.clear();
            if self.is_large_and_busy() {
                let cols = self.axes[COLS].lines_of(word);
                prefetch(self.lines[COLS].missing.sets(cols.start, cols.len()));
            }
            for row in self.axes[ROWS].lines_of(row_word) {
                for bit in Ones(self.lines[ROWS].blanks.set(row)[word]) {
                    blanks.push((row, self.axes[COLS].first_line_of(word) + bit));
                }
            }
            for &(row, col) in &blanks {
                let (constraint, count) = (Constraint::Cell { row, col }, tally_common(self.houses_of(row, col)));
                self.note(constraint, count, counters, singles)?;
            }
        }
        Ok(())
    }

    /// A run of symbols in a run of groups. Few lines of a group lack a symbol and few of its boxes do, and only the
    /// words where those meet are read.
    #[inline(always)]
    fn sweep_symbols(
        &self,
        direction: usize,
        task: usize,
        counters: Option<&Counters>,
        singles: &mut Vec<Placement>,
    ) -> Result<(), Contradiction> {
        let (along, crossing) = (&self.axes[direction], &self.axes[1 - direction]);
        let parts = along.groups.div_ceil(GROUPS_PER_TASK);
        let (first_symbol, first_group) = (task / parts * SYMBOLS_PER_TASK, task % parts * GROUPS_PER_TASK);
        let mut counts = PlaceCounts::new(along.lines_per_group, crossing.words());
        for group in first_group..along.groups.min(first_group + GROUPS_PER_TASK) {
            let first_line = group * along.lines_per_group;
            let blanks = self.lines[direction].blanks.sets(first_line, along.lines_per_group);
            if self.is_large_and_busy() {
                prefetch(blanks);
            }
            for symbol in first_symbol..self.shape.side().min(first_symbol + SYMBOLS_PER_TASK) {
                let open_boxes = self.open_boxes(direction, group, symbol);
                if open_boxes.iter().all(|&words| words == 0) {
                    continue;
                }
                let lacking = &self.lines[direction].lacking.set(symbol)[along.words_of(group)];
                let counted = counts.count(lacking, open_boxes, blanks, self.lines[1 - direction].lacking.set(symbol));
                let first_single = singles.len();
                for (line, count) in counts.lines() {
                    let constraint = Constraint::Line { direction, line: first_line + line, symbol };
                    let count = if counted { count } else { self.count_options(constraint, 2).0 };
                    self.note(constraint, count, counters, singles)?;
                }
                for (other, count) in counts.boxes(crossing.words_per_group) {
                    let (band, stack) = if direction == ROWS { (group, other) } else { (other, group) };
                    let constraint = Constraint::Box { band, stack, symbol };
                    let count = if counted { count } else { self.count_options(constraint, 2).0 };
                    // A line's single in this box is the box's single too.
                    let in_box = |single: &Placement| crossing.group_of(single.line(1 - direction)) == other;
                    if count >= 2 || !singles[first_single..].iter().any(in_box) {
                        self.note(constraint, count, counters, singles)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A run of symbols. With no boxes to rule words out, all those of a line are read, a vector at a time.
    #[inline(always)]
    fn sweep_boxless(
        &self,
        direction: usize,
        task: usize,
        counters: Option<&Counters>,
        singles: &mut Vec<Placement>,
    ) -> Result<(), Contradiction> {
        let (lines, first_word) = (&self.lines[direction], task * SYMBOLS_PER_TASK / 64);
        for line in 0..self.shape.side() {
            for word in first_word..first_word + SYMBOLS_PER_TASK / 64 {
                for symbol in Ones(lines.missing.set(line)[word]).map(|bit| 64 * word + bit) {
                    let words = lines.blanks.set(line).iter().zip(self.lines[1 - direction].lacking.set(symbol));
                    let count: u64 = words.map(|(blanks, places)| u64::from((blanks & places).count_ones())).sum();
                    let constraint = Constraint::Line { direction, line, symbol };
                    self.note(constraint, count as u32, counters, singles)?;
                }
            }
        }
        Ok(())
    }

    /// Whether the tables outgrow the cache, and enough is open that a sweep reads most of each.
    #[inline(always)]
    fn is_large_and_busy(&self) -> bool {
        self.outgrows_cache() && self.blanks * 64 > self.shape.area()
    }

    /// Takes a count that is exact if it is below 2.
    #[inline(always)]
    fn note(
        &self,
        constraint: Constraint,
        count: u32,
        counters: Option<&Counters>,
        singles: &mut Vec<Placement>,
    ) -> Result<(), Contradiction> {
        if let Some(counters) = counters {
            counters.store(constraint, count);
        }
        match count {
            0 => return Err(Contradiction),
            1 => singles.push(self.count_options(constraint, 1).1),
            _ => (),
        }
        Ok(())
    }
}
