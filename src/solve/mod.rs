//! From a problem to a verified verdict, count or list.

mod findings;
mod many;
mod outcome;
mod part;
mod pipeline;
mod race;
mod run;
mod runner;
mod schedule;
mod snapshot;
mod solutions;
mod start;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub(crate) use many::{SMALL_SIDE, WAITING_BYTES, side_by_side};
pub use many::{for_each_in_order, for_each_puzzle};
pub use outcome::{Count, CountError, Outcome, SolveError, Status, Timings, Uniqueness};
pub use run::{RestoreError, Run};
pub(crate) use snapshot::{Saved, Snapshot, Tag};
pub use solutions::{Solutions, solutions};

use crate::engine::control::{Budget, Method, Options, Phase};
use crate::methods::{bitboard, nine};
use crate::model::{Grid, Problem, Puzzle};

/// So many solutions of a small grid take too little time to need a look at the limits.
pub(crate) const FEW_SOLUTIONS: u64 = 100;

/// Solves a puzzle on the threads of the current rayon pool, choosing its own methods.
///
/// An answer is checked against the givens before it is returned, by code that shares nothing with the solver.
/// The [crate]'s own page has an example.
pub fn solve(puzzle: &Grid, options: &Options) -> Result<Outcome, SolveError> {
    Problem::from(puzzle).solve(options)
}

/// Counts the solutions of a puzzle, stopping once there are at least `limit`.
///
/// Independent parts of the grid are counted apart and multiplied, so the count may be far too large to list.
///
/// ```
/// use monster_sudoku::{Grid, Options, Shape, count};
///
/// let empty = Grid::empty(Shape::new(2, 2)?);
/// assert_eq!(count(&empty, None, &Options::default())?.to_string(), "288");
/// assert_eq!(count(&empty, Some(100), &Options::default())?.to_string(), "100+");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn count(puzzle: &Grid, limit: Option<u64>, options: &Options) -> Result<Count, CountError> {
    Problem::from(puzzle).count(limit, options)
}

impl Problem<'_> {
    /// As [`solve`](crate::solve()).
    pub fn solve(&self, options: &Options) -> Result<Outcome, SolveError> {
        self.decide(Some(1 + u64::from(options.unique)), Phase::Uniqueness, options)
    }

    /// As [`count`](crate::count()).
    pub fn count(&self, limit: Option<u64>, options: &Options) -> Result<Count, CountError> {
        self.decide(limit, Phase::Search, options)?.count(limit)
    }

    fn decide(&self, limit: Option<u64>, phase: Phase, options: &Options) -> Result<Outcome, SolveError> {
        let wanted = self.wanted(limit);
        let search = || Run::unsaved(self, options).search(wanted, phase, Duration::MAX).expect("it has no pause");
        self.accept(self.search_small(wanted, options).unwrap_or_else(search))
    }

    /// The solutions to look for. Under unread rules, what matters is whether there is a second.
    #[inline]
    fn wanted(&self, limit: Option<u64>) -> Option<u64> {
        if self.unread_rules().is_some() { Some(2) } else { limit.map(|limit| limit.max(1)) }
    }

    /// Classic grids up to 16×16 are mostly solved in less time than a run takes to set up. `None` for other
    /// puzzles, and for the rare one that needs stronger methods.
    #[inline(always)]
    fn search_small(&self, wanted: Option<u64>, options: &Options) -> Option<Outcome> {
        let is_quick = self.conditions().are_plain() && schedule::allows_shortcuts(options);
        let (puzzle, wanted) = (self.givens(), wanted.filter(|&wanted| is_quick && wanted <= FEW_SOLUTIONS)? as usize);
        let found =
            if puzzle.shape().side() == 9 { nine::search(puzzle, wanted) } else { bitboard::search(puzzle, wanted) }?;
        let (method, timings) = (Some(found.method), Timings { work: found.work, ..Timings::default() });
        let Some(cells) = found.first else { return Some(self.refuted(method, timings)) };
        let uniqueness = Uniqueness::new(found.differs_at.map(|index| puzzle.shape().cell_at(index)), found.exhausted);
        let grid = Grid::from_valid_cells(puzzle.shape(), cells);
        Some(Outcome {
            uniqueness,
            at_least: found.count.into(),
            ..Outcome::new(Status::Solved, grid, method, timings)
        })
    }

    /// The outcome when there is no solution, which may be for a clash.
    fn refuted(&self, method: Option<Method>, timings: Timings) -> Outcome {
        let status = self.check().map_or_else(Status::Invalid, |()| Status::NoSolution);
        Outcome::new(status, self.givens().parallel_clone(), method.filter(|_| status == Status::NoSolution), timings)
    }

    /// Verifies an answer, and weighs it against any unread rules.
    ///
    /// A puzzle is meant to have one solution. If the rules that are known give it exactly one, the words were a
    /// remark, or add rules that this solution keeps. Otherwise they matter, and any answer could be wrong.
    #[inline]
    fn accept(&self, outcome: Outcome) -> Result<Outcome, SolveError> {
        if outcome.status == Status::Solved {
            self.verify(&outcome.grid)?;
        }
        let is_decided = outcome.uniqueness != Uniqueness::Unique && !matches!(outcome.status, Status::GaveUp(_));
        match self.unread_rules() {
            Some(words) if is_decided => Err(SolveError::UnreadRules(words.replace('`', "'"))),
            _ => Ok(outcome),
        }
    }

    /// The problem without its unread rules if they cannot matter, and what is then left of the limits.
    pub(crate) fn settled(self, options: &Options) -> Result<(Self, Options), CountError> {
        let started = Instant::now();
        if self.unread_rules().is_some() {
            let unwatched = Budget::new(options).options();
            self.count(None, &Options { seed: options.seed, without: options.without.clone(), ..unwatched })?;
        }
        let time_limit = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
        Ok((self.doubting(None), Options { time_limit, ..options.clone() }))
    }
}

impl Puzzle {
    /// Drops its [unread rules](Self::unread_rules) if it has exactly one solution without them, and otherwise fails
    /// with [`SolveError::UnreadRules`] or a limit. Solving, counting and listing do this by themselves.
    pub fn settle_rules(&mut self, options: &Options) -> Result<(), CountError> {
        self.problem().settled(options)?;
        self.details.iter_mut().for_each(|details| details.unread = None);
        Ok(())
    }
}
