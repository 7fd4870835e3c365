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
use crate::search::{Method, nine};
use crate::singles::Halt;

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
    let mut outcome = solve_classic(puzzle, options).unwrap_or_else(|| run_pipeline(puzzle, options));
    if outcome.status == Status::Solved {
        let started = Instant::now();
        outcome.grid.check_answer_to(puzzle)?;
        outcome.timings.verify = started.elapsed();
    }
    Ok(outcome)
}

/// A 9×9 is solved in less time than the pipeline takes to set up. `None` for other shapes, and for the rare 9×9
/// that needs the stronger methods.
fn solve_classic(puzzle: &Grid, options: &Options) -> Option<Outcome> {
    let started = Instant::now();
    let found = nine::search(puzzle, 1 + usize::from(options.unique))?;
    let timings = Timings { search: started.elapsed(), ..Timings::default() };
    let method = Some(if found.guessed { Method::Backtracking } else { Method::Deductions });
    let Some(cells) = found.first else {
        let (status, method) =
            puzzle.check().map_or_else(|clash| (Status::Invalid(clash), None), |()| (Status::NoSolution, method));
        return Some(Outcome::unsolved(status, puzzle.clone(), method, timings));
    };
    let unless_second = if found.exhausted || !found.guessed { Uniqueness::Unique } else { Uniqueness::Unknown };
    let uniqueness = found.differs_at.map_or(unless_second, Uniqueness::DiffersAt);
    let grid = Grid::from_valid_cells(puzzle.shape(), cells.to_vec());
    Some(Outcome { status: Status::Solved, grid, uniqueness, method, timings })
}

fn run_pipeline(puzzle: &Grid, options: &Options) -> Outcome {
    let budget = &Budget::new(options);
    let (started, mut timings) = (Instant::now(), Timings::default());
    let mut pipeline = match Pipeline::new(puzzle, options.seed, budget) {
        Ok(pipeline) => pipeline,
        Err(Refusal::Invalid(clash)) => {
            return Outcome::unsolved(Status::Invalid(clash), puzzle.parallel_clone(), None, timings);
        }
        Err(Refusal::GaveUp(limit)) => {
            return Outcome::unsolved(Status::GaveUp(limit), puzzle.parallel_clone(), None, timings);
        }
    };
    let singles = pipeline.place_singles();
    timings.singles = started.elapsed();
    let found = singles.and_then(|()| pipeline.find_answer()).map(|()| pipeline.uniqueness(options.unique));
    timings.search = started.elapsed() - timings.singles;

    budget.report(|monitor| monitor.set_phase(Phase::Verify));
    let (grid, method) = pipeline.finish();
    match found {
        Ok(uniqueness) => Outcome { status: Status::Solved, grid, uniqueness, method: Some(method), timings },
        Err(Halt::GaveUp(limit)) => Outcome::unsolved(Status::GaveUp(limit), grid, None, timings),
        Err(Halt::NoSolution) => {
            drop(grid);
            Outcome::unsolved(Status::NoSolution, puzzle.parallel_clone(), Some(method), timings)
        }
    }
}
