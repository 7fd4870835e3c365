//! From a puzzle to a verified verdict.

mod outcome;
mod pipeline;
pub(crate) mod schedule;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use outcome::{Outcome, SolveError, Status, Timings, Uniqueness};
pub(crate) use pipeline::{Pipeline, Refusal};

use crate::control::{Budget, Options, Phase};
use crate::grid::Grid;
use crate::singles::Halt;

/// Solves a puzzle on the threads of the current rayon pool, choosing its own methods.
///
/// An answer is checked against the givens before it is returned, by code that shares nothing with the solver.
///
/// ```
/// use monster_sudoku::{Grid, Options, Shape, Status, Uniqueness, solve};
///
/// let puzzle = Grid::from_cells(Shape::new(2, 2)?, vec![1, 0, 0, 0, 0, 0, 1, 2, 0, 1, 4, 0, 0, 0, 0, 1])?;
/// let outcome = solve(&puzzle, &Options::default())?;
/// assert_eq!((outcome.status, outcome.uniqueness), (Status::Solved, Uniqueness::Unique));
/// assert_eq!(outcome.grid.cells()[..4], [1, 2, 3, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve(puzzle: &Grid, options: &Options) -> Result<Outcome, SolveError> {
    let budget = Budget::new(options);
    let mut outcome = run_pipeline(puzzle, options, &budget);
    if outcome.status == Status::Solved {
        budget.report(|monitor| monitor.set_phase(Phase::Verify));
        let started = Instant::now();
        outcome.grid.check_answer_to(puzzle)?;
        outcome.timings.verify = started.elapsed();
    }
    Ok(outcome)
}

fn run_pipeline(puzzle: &Grid, options: &Options, budget: &Budget) -> Outcome {
    let (started, mut timings) = (Instant::now(), Timings::default());
    let unsolved =
        |status, grid, method, timings| Outcome { status, grid, uniqueness: Uniqueness::Unknown, method, timings };
    let mut pipeline = match Pipeline::new(puzzle, options.seed, budget) {
        Ok(pipeline) => pipeline,
        Err(Refusal::Invalid(clash)) => {
            return unsolved(Status::Invalid(clash), puzzle.parallel_clone(), None, timings);
        }
        Err(Refusal::GaveUp(limit)) => return unsolved(Status::GaveUp(limit), puzzle.parallel_clone(), None, timings),
    };
    let singles = pipeline.place_singles();
    timings.singles = started.elapsed();
    let found = singles.and_then(|()| pipeline.find_answer()).map(|()| pipeline.uniqueness(options.unique));
    timings.search = started.elapsed() - timings.singles;

    let (grid, method) = pipeline.finish();
    match found {
        Ok(uniqueness) => Outcome { status: Status::Solved, grid, uniqueness, method: Some(method), timings },
        Err(Halt::GaveUp(limit)) => unsolved(Status::GaveUp(limit), grid, None, timings),
        Err(Halt::NoSolution) => {
            drop(grid);
            unsolved(Status::NoSolution, puzzle.parallel_clone(), Some(method), timings)
        }
    }
}
