//! From a problem to a verified verdict, count or list.

mod count;
mod findings;
mod guessing;
mod many;
mod outcome;
mod part;
mod pipeline;
mod race;
mod run;
mod runner;
mod schedule;
mod small;
mod snapshot;
mod solutions;
#[cfg(test)]
mod tests;
mod unread;
mod watch;

use std::time::Duration;

#[cfg(feature = "formats")]
pub(crate) use count::FEW_SOLUTIONS;
pub use count::{Count, CountError, count};
pub(crate) use many::{SMALL_SIDE, WAITING_BYTES, side_by_side};
pub use many::{for_each_in_order, for_each_puzzle};
pub use outcome::{Outcome, SolveError, Status, Timings, Uniqueness};
pub use run::{RestoreError, Run};
pub(crate) use snapshot::{Saved, Snapshot, Tag};
pub use solutions::{Solutions, solutions};

use crate::engine::control::{Options, Stopwatch};
use crate::model::{Grid, Problem};

/// Solves a puzzle on the threads of the current rayon pool, choosing its own methods.
///
/// An answer is checked against the givens before it is returned, by code that shares nothing with the solver.
///
/// ```
/// use monster_sudoku::{Grid, Options, Shape, Status, Uniqueness, solve};
///
/// let puzzle = Grid::from_cells(Shape::new(2, 2)?, vec![1, 0, 0, 0, 0, 0, 1, 2, 0, 1, 4, 0, 4, 0, 0, 1])?;
/// let outcome = solve(&puzzle, &Options::default())?;
/// assert_eq!((outcome.status, outcome.uniqueness), (Status::Solved, Uniqueness::Unique));
/// assert_eq!(outcome.grid.cells()[..4], [1, 2, 3, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve(puzzle: &Grid, options: &Options) -> Result<Outcome, SolveError> {
    Problem::from(puzzle).solve(options)
}

impl Problem<'_> {
    /// As [`solve`](crate::solve()).
    pub fn solve(&self, options: &Options) -> Result<Outcome, SolveError> {
        if self.unread_rules().is_some() {
            return self.settle_and_solve(options);
        }
        let searched = || Run::unsaved(self, options).search(Duration::MAX).expect("an endless slice has no pause");
        self.verified(small::solve(self, options).unwrap_or_else(searched), options)
    }

    #[inline]
    fn verified(&self, mut outcome: Outcome, options: &Options) -> Result<Outcome, SolveError> {
        if outcome.status == Status::Solved {
            let started = Stopwatch::start(!options.is_untimed);
            self.verify(&outcome.grid)?;
            outcome.timings.verify = started.elapsed();
        }
        Ok(outcome)
    }
}
