//! Finding the one given that keeps a puzzle from having a solution.
//!
//! It must be among the grounds of every contradiction. Those narrow the givens and rank them, and the likeliest are
//! then tried without.

use rayon::prelude::*;

use super::basic::Position;
use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Cell, Grid, Problem};
use crate::solve::Status;

/// Work for the first try without a given, and its growth from try to try.
const FIRST_WORK: u64 = 30_000_000;
const GROWTH: u64 = 8;
/// Givens that are tried between two contradictions, at first. It grows as those tell less.
const FIRST_BATCH: usize = 8;
/// Blame below this tells no more than that a given is among the grounds.
const LEAST_BLAME: f32 = 1e-6;

/// A given without which the puzzle has a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suspect {
    /// Where it is.
    pub cell: Cell,
    /// What that solution has there.
    pub fits: u16,
}

/// The index of its cell, the work that its next try gets, and the logarithm of its blame.
type Given = (usize, u64, f32);

/// A lazy iterator over the suspects of a puzzle, the likeliest first, from [`Problem::suspects`].
pub struct Suspects<'a> {
    problem: &'a Problem<'a>,
    budget: Budget,
    /// The givens that are neither listed nor cleared. The next to be tried is last.
    open: Vec<Given>,
    tried: usize,
    found: Vec<Suspect>,
}

impl Problem<'_> {
    /// The givens whose removal alone gives the puzzle a solution, or `None` if it has one already.
    ///
    /// The limits of `options` run from now. They are an error only if they come before the puzzle is shown to fail.
    pub fn suspects(&self, options: &Options) -> Result<Option<Suspects<'_>>, Limit> {
        let (shape, givens, budget) = (self.shape(), self.givens(), Budget::new(options));
        let given = |at| (givens.cells()[at] != 0).then_some((at, FIRST_WORK, 0.0));
        let mut open: Vec<_> = (0..shape.area()).filter_map(given).collect();
        self.clashes().for_each(|clash| open.retain(|it| [clash.first, clash.second].contains(&shape.cell_at(it.0))));
        let mut suspects = Suspects { problem: self, budget, open, tried: 0, found: Vec::new() };
        if suspects.narrow(givens) {
            return Ok(Some(suspects));
        }
        match self.solve(&suspects.budget.options()).map_err(|_| Limit::NoMethod)?.status {
            Status::Solved => Ok(None),
            Status::GaveUp(limit) => Err(limit),
            Status::Invalid(_) | Status::NoSolution => Ok(Some(suspects)),
        }
    }
}

impl Suspects<'_> {
    /// The givens that have been neither listed nor cleared. After the last suspect, it is 0 unless a limit came first.
    pub fn unsettled(&self) -> usize {
        self.open.len()
    }

    /// Looks for a contradiction among some of the givens, and says whether logic finds one.
    fn narrow(&mut self, givens: &Grid) -> bool {
        let mut is_open = vec![false; givens.shape().area()];
        self.open.iter().for_each(|&(at, ..)| is_open[at] = true);
        let position = Position::new(&Problem::under(self.problem.conditions().clone(), givens), &self.budget);
        let Some(blame) = position.ok().and_then(|it| it.blame(&is_open, &self.budget)) else { return false };
        self.open.retain_mut(|(at, _, score)| blame[*at].inspect(|it| *score += it.max(LEAST_BLAME).ln()).is_some());
        self.open.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.2.total_cmp(&b.2)).then(a.0.cmp(&b.0)));
        true
    }

    fn without(&self, cells: impl IntoIterator<Item = usize>) -> Grid {
        let mut givens = self.problem.givens().parallel_clone();
        cells.into_iter().for_each(|at| givens.cells_mut()[at] = 0);
        givens
    }

    fn try_likeliest(&mut self) {
        let size = (FIRST_BATCH + self.tried / 4).min(8 * FIRST_BATCH).max(rayon::current_num_threads());
        let batch = self.open.split_off(self.open.len().saturating_sub(size));
        let solve = |&(at, work, _): &Given| {
            let (givens, options) = (self.without([at]), Options { work_limit: Some(work), ..self.budget.options() });
            let outcome = Problem::under(self.problem.conditions().clone(), &givens).solve(&options).ok()?;
            Some((outcome.status, Suspect { cell: givens.shape().cell_at(at), fits: outcome.grid.cells()[at] }))
        };
        let (outcomes, mut cleared): (Vec<_>, _) = (batch.par_iter().with_max_len(1).map(solve).collect(), Vec::new());
        for (&(at, work, score), outcome) in batch.iter().zip(outcomes) {
            match outcome {
                Some((Status::Solved, suspect)) => self.found.push(suspect),
                Some((Status::NoSolution | Status::Invalid(_), _)) => cleared.push(at),
                _ => self.open.insert(0, (at, work.saturating_mul(GROWTH), score)),
            }
        }
        self.tried += batch.len();
        // Without the givens that were blamed in vain, the contradiction must take another way.
        if !self.narrow(&self.without(cleared.iter().copied())) && cleared.len() > 1 {
            self.narrow(&self.without(cleared.pop()));
        }
    }
}

impl Iterator for Suspects<'_> {
    type Item = Suspect;

    fn next(&mut self) -> Option<Suspect> {
        while self.found.is_empty() && self.open.last().is_some_and(|it| it.1 < u64::MAX) && self.budget.check().is_ok()
        {
            self.try_likeliest();
        }
        self.found.pop()
    }
}
