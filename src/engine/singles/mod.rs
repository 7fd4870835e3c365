//! Naked and hidden singles, to their fixpoint, without ever listing the candidates.
//!
//! Singles are forced, so the fixpoint does not depend on their order or on the number of threads.

mod avalanche;
mod axis;
mod board;
mod build;
mod counters;
mod kernels;
mod naked;
mod peel;
mod place;
mod rivals;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod tile;

pub(crate) use board::Board;
use counters::Counters;
pub(crate) use kernels::Ones;

use crate::engine::control::{Budget, Limit};
use crate::model::Grid;

/// An avalanche is repeated while it fills one in this many blanks.
const BLANKS_PER_SINGLE: usize = 16;
/// Following one placement costs about as much as sweeping this many blanks...
const BLANKS_PER_FOLLOW: usize = 56;
/// ...or this many on a board that fits the cache, where only sweeps use several threads.
const BLANKS_PER_CACHED_FOLLOW: usize = 20;
/// A tile costs a sweep as much as this many blanks, and so do this many cells of the grid while counters are made.
const BLANKS_PER_TILE: usize = 40;
const CELLS_PER_BLANK: usize = 8;
/// On a board that outgrows the cache, counters go on until a sweep would be this many times cheaper, since they are lost by it.
const HYSTERESIS: usize = 4;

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
        let (side, area) = (self.shape.side(), self.shape.area());
        let threads = rayon::current_num_threads().min(1 + self.blanks / sweep::BLANKS_PER_TASK);
        let follow_cost = if self.outgrows_cache() { BLANKS_PER_FOLLOW } else { BLANKS_PER_CACHED_FOLLOW * threads };
        let sweep_cost = |blanks: usize| blanks + BLANKS_PER_TILE * side.min(blanks);
        let mut goes_on = true;
        while goes_on && self.blanks > 0 {
            let before = self.blanks;
            budget.track(|tracker| tracker.cells_left = before);
            self.run_avalanche(grid.cells_mut(), budget)?;
            if (before - self.blanks) * BLANKS_PER_SINGLE > before {
                continue;
            }
            // Counters are made once thin sweeps have wasted about as much as that takes.
            let mut wasted = 0;
            goes_on = self.sweep(grid.cells_mut(), budget, &mut |placed, blanks| {
                budget.track(|tracker| tracker.cells_left = blanks);
                wasted = (wasted + sweep_cost(blanks)).saturating_sub(placed * follow_cost);
                wasted < blanks / 2 + area / CELLS_PER_BLANK
            })?;
            // Short of memory, sweeps alone still get there.
            if goes_on && let Ok((counters, frontier)) = Counters::new(self, budget) {
                let is_cached = !self.outgrows_cache();
                let pays = |frontier, blanks| is_cached || frontier * follow_cost < HYSTERESIS * sweep_cost(blanks);
                goes_on = counters.follow(frontier, self, grid, budget, &pays)?;
            }
        }
        Ok(())
    }
}
