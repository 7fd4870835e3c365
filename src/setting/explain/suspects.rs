//! Finding the one given that keeps a puzzle from having a solution.
//!
//! It must be among the grounds of every contradiction. Those narrow the givens and rank them, and the likeliest are
//! then tried without.

use std::fmt;

use rayon::prelude::*;

use super::basic::blame;
use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Cell, Grid, Problem};
use crate::solve::Status;

/// Work for a given in the first pass, and its growth from pass to pass.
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

/// A lazy iterator over the suspects of a puzzle, the likeliest first, from [`Problem::suspects`].
pub struct Suspects<'a> {
    problem: &'a Problem<'a>,
    budget: Budget,
    /// Cells that are yet to be tried in this pass, each with the logarithm of its blame. The likeliest is last.
    waiting: Vec<(usize, f32)>,
    /// Those that will need more work.
    undecided: Vec<(usize, f32)>,
    work: u64,
    tried: usize,
    found: Vec<Suspect>,
}

impl Problem<'_> {
    /// The givens whose removal alone gives the puzzle a solution, or `None` if it has one already.
    ///
    /// The limits of `options` run from now. They are an error only if they come before the puzzle is shown to fail.
    pub fn suspects(&self, options: &Options) -> Result<Option<Suspects<'_>>, Limit> {
        let (shape, budget) = (self.shape(), Budget::new(options));
        let mut waiting: Vec<_> =
            (0..shape.area()).filter(|&at| self.givens().cells()[at] != 0).map(|at| (at, 0.0)).collect();
        for clash in self.clashes() {
            waiting.retain(|&(at, _)| [clash.first, clash.second].contains(&shape.cell_at(at)));
        }
        let (undecided, found) = Default::default();
        let mut suspects = Suspects { problem: self, budget, waiting, undecided, work: FIRST_WORK, tried: 0, found };
        if !suspects.narrow(self.givens()) {
            match self
                .solve(&suspects.budget.options())
                .map_or(Status::GaveUp(Limit::NoMethod), |outcome| outcome.status)
            {
                Status::Solved => return Ok(None),
                Status::GaveUp(limit) => return Err(limit),
                Status::Invalid(_) | Status::NoSolution => (),
            }
        }
        Ok(Some(suspects))
    }
}

impl Suspects<'_> {
    /// The givens that have been neither listed nor cleared. After the last suspect, it is 0 unless a limit came first.
    pub fn unsettled(&self) -> usize {
        self.waiting.len() + self.undecided.len()
    }

    /// Looks for a contradiction among some of the givens, and says whether logic finds one.
    fn narrow(&mut self, givens: &Grid) -> bool {
        let mut is_open = vec![false; givens.shape().area()];
        self.waiting.iter().chain(&self.undecided).for_each(|&(at, _)| is_open[at] = true);
        let explainer = Problem::under(self.problem.conditions().clone(), givens).basic_steps(&self.budget.options());
        let Some(blame) = explainer.ok().and_then(|explainer| blame(explainer, |at| !is_open[at])) else {
            return false;
        };
        for open in [&mut self.waiting, &mut self.undecided] {
            open.retain_mut(|(at, score)| blame[*at].inspect(|blame| *score += blame.max(LEAST_BLAME).ln()).is_some());
            open.sort_by(|a, b| a.1.total_cmp(&b.1));
        }
        true
    }

    fn without(&self, cells: impl IntoIterator<Item = usize>) -> Grid {
        let mut givens = self.problem.givens().parallel_clone();
        cells.into_iter().for_each(|at| givens.cells_mut()[at] = 0);
        givens
    }

    fn try_likeliest(&mut self) {
        let size = (FIRST_BATCH + self.tried / 4).min(8 * FIRST_BATCH).max(rayon::current_num_threads());
        let batch = self.waiting.split_off(self.waiting.len().saturating_sub(size));
        let solve = |&(at, _): &(usize, f32)| {
            let (givens, options) =
                (self.without([at]), Options { work_limit: Some(self.work), ..self.budget.options() });
            let outcome = Problem::under(self.problem.conditions().clone(), &givens).solve(&options).ok()?;
            Some((outcome.status, outcome.grid.cells()[at]))
        };
        let (outcomes, mut cleared): (Vec<_>, _) = (batch.par_iter().with_max_len(1).map(solve).collect(), Vec::new());
        for (&(at, score), outcome) in batch.iter().zip(outcomes) {
            match outcome {
                Some((Status::Solved, fits)) => {
                    self.found.push(Suspect { cell: self.problem.shape().cell_at(at), fits })
                }
                Some((Status::NoSolution | Status::Invalid(_), _)) => cleared.push(at),
                _ => self.undecided.push((at, score)),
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
        while self.found.is_empty() && self.unsettled() > 0 && self.budget.check().is_ok() {
            if self.waiting.is_empty() {
                self.work = self.work.checked_mul(GROWTH)?;
                std::mem::swap(&mut self.waiting, &mut self.undecided);
            }
            self.try_likeliest();
        }
        self.found.pop()
    }
}

impl fmt::Debug for Suspects<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suspects").field("unsettled", &self.unsettled()).finish_non_exhaustive()
    }
}
