//! From a problem to a verified verdict, count or list.

mod count;
mod findings;
mod keeper;
mod outcome;
mod part;
mod pipeline;
mod race;
mod runner;
mod schedule;
mod small;
mod solutions;
#[cfg(test)]
mod tests;
mod unread;
mod watch;

use std::time::Instant;

#[cfg(feature = "formats")]
pub(crate) use count::FEW_SOLUTIONS;
pub use count::{Count, CountError, count};
pub use outcome::{Outcome, SolveError, Status, Timings, Uniqueness};
use pipeline::{Pipeline, Refusal};
pub use solutions::{Solutions, solutions};

use crate::engine::control::{Options, Phase};
use crate::engine::singles::Halt;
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
        let mut outcome = small::solve(self, options).unwrap_or_else(|| run_pipeline(self, options));
        if outcome.status == Status::Solved {
            let started = Instant::now();
            self.verify(&outcome.grid)?;
            outcome.timings.verify = started.elapsed();
        }
        Ok(outcome)
    }
}

fn run_pipeline(problem: &Problem<'_>, options: &Options) -> Outcome {
    let as_given =
        |status, method, timings| Outcome::unsolved(status, problem.givens().parallel_clone(), method, timings);
    let mut pipeline = match Pipeline::new(problem, options, false) {
        Ok(pipeline) => pipeline,
        Err(Refusal::Invalid(clash)) => return as_given(Status::Invalid(clash), None, Timings::default()),
        Err(Refusal::GaveUp(limit)) => return as_given(Status::GaveUp(limit), None, Timings::default()),
    };
    let started = Instant::now();
    let found = pipeline.find_answer();
    let method = Some(pipeline.method);
    let found = found.map(|()| uniqueness(&mut pipeline, options.unique));
    let timings = Timings {
        singles: pipeline.singles_time,
        search: started.elapsed(),
        work: pipeline.work(),
        ..Timings::default()
    };
    pipeline.budget.report(|monitor| monitor.set_phase(Phase::Verify));
    match found {
        Ok(uniqueness) => {
            Outcome { status: Status::Solved, grid: pipeline.into_answer(), best: None, uniqueness, method, timings }
        }
        Err(Halt::GaveUp(limit)) => {
            let best = pipeline.best();
            Outcome { best, ..Outcome::unsolved(Status::GaveUp(limit), pipeline.into_proved(), None, timings) }
        }
        Err(Halt::NoSolution) => {
            drop(pipeline);
            as_given(Status::NoSolution, method, timings)
        }
    }
}

/// What is known about other solutions once there is an answer. With `prove`, it searches until that is settled, or
/// until a limit leaves the question open. The answer stands either way.
fn uniqueness(pipeline: &mut Pipeline, prove: bool) -> Uniqueness {
    if prove && pipeline.differing_cell().is_none() && !pipeline.is_counted() {
        pipeline.budget.report(|monitor| monitor.set_phase(Phase::Uniqueness));
        if let Some(swap) = pipeline.swaps(1).unwrap_or_default().first() {
            return Uniqueness::DiffersAt(swap.cell());
        }
        pipeline.count(Some(2), Phase::Uniqueness).ok();
    }
    let unless_second = if pipeline.is_counted() { Uniqueness::Unique } else { Uniqueness::Unknown };
    pipeline.differing_cell().map_or(unless_second, Uniqueness::DiffersAt)
}
