//! Naked and hidden singles, to their fixpoint, without ever listing the candidates.
//!
//! Singles are forced, so the fixpoint does not depend on their order or on the number of threads.

mod avalanche;
mod axis;
mod board;
mod build;
mod counters;
mod kernels;
mod lookup;
mod naked;
mod peel;
mod place;
mod place_counts;
mod sweep;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use board::Board;
use counters::Counters;
pub(crate) use kernels::Ones;
use sweep::SWEEPS;

use crate::engine::control::{Budget, Limit};
use crate::model::Grid;

/// Following one placement costs about as much as sweeping this many blanks.
const BLANKS_PER_FOLLOW: usize = 16;
/// Making the counters for this many cells costs about as much as sweeping one blank.
const CELLS_PER_SWEPT_BLANK: usize = 32;

/// A constraint has no option left, so the puzzle has no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Contradiction;

/// Why reasoning stopped short of its fixpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    NoSolution,
    GaveUp(Limit),
}

impl From<Contradiction> for Halt {
    fn from(_: Contradiction) -> Self {
        Self::NoSolution
    }
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::GaveUp(limit)
    }
}

impl Board {
    /// Places singles in the board and in `grid`, which it was built from, until there are none.
    ///
    /// After giving up, every cell of `grid` is still proved.
    pub(crate) fn place_singles(&mut self, grid: &mut Grid, budget: &Budget) -> Result<(), Halt> {
        let cells = grid.cells_mut();
        let is_wide = |singles: usize, blanks: usize| singles * BLANKS_PER_FOLLOW > blanks;
        let (mut counters, mut swept_thinly, mut dry_sweeps, mut was_wide) = (None, 0, 0, true);
        while self.blanks > 0 {
            let blanks = self.blanks;
            budget.report(|monitor| monitor.set_cells_left(blanks));
            if was_wide {
                self.run_avalanche(cells, budget)?;
                dry_sweeps = if self.blanks == blanks { dry_sweeps } else { 0 };
                if is_wide(blanks - self.blanks, blanks) {
                    continue;
                }
            }
            for sweep in SWEEPS {
                let singles = self.sweep(sweep, budget, None)?;
                dry_sweeps = if self.place(&singles, cells)? == 0 { dry_sweeps + 1 } else { 0 };
                if dry_sweeps == SWEEPS.len() || self.blanks == 0 {
                    return Ok(());
                }
            }
            was_wide = is_wide(blanks - self.blanks, blanks);
            if !was_wide {
                swept_thinly += blanks + self.shape.area() / 256;
                if counters.is_none() && swept_thinly * CELLS_PER_SWEPT_BLANK > self.shape.area() {
                    // Short of memory, sweeps alone still get there.
                    counters = Counters::new(self, budget).ok();
                }
                if let Some(counters) = &counters {
                    counters.follow(self, cells, budget, is_wide)?;
                    dry_sweeps = 0;
                }
            }
        }
        Ok(())
    }
}
