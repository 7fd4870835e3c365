//! Classic grids up to 16×16 are mostly solved in less time than the pipeline takes to set up.

use super::{Outcome, Status, Timings, Uniqueness, schedule};
use crate::engine::control::{Method, Options, Stopwatch};
use crate::methods::{Found, bitboard, nine};
use crate::model::{Grid, Problem};

/// Looks for at least `wanted` solutions. `None` for other puzzles, and for the rare one that needs stronger methods.
#[inline]
pub(super) fn search(problem: &Problem<'_>, wanted: usize, options: &Options) -> Option<Found> {
    let puzzle = (problem.conditions().are_plain() && schedule::allows_shortcuts(options)).then(|| problem.givens())?;
    if puzzle.shape().side() == 9 { nine::search(puzzle, wanted) } else { bitboard::search(puzzle, wanted) }
}

#[inline]
pub(super) fn solve(problem: &Problem<'_>, options: &Options) -> Option<Outcome> {
    let (started, puzzle) = (Stopwatch::start(!options.is_untimed), problem.givens());
    let found = search(problem, 1 + usize::from(options.unique), options)?;
    let (method, mut timings) = (Some(found.method), Timings { work: found.work, ..Timings::default() });
    *if found.method == Method::Singles { &mut timings.singles } else { &mut timings.search } = started.elapsed();
    let Some(cells) = found.first else {
        let (status, method) =
            puzzle.check().map_or_else(|clash| (Status::Invalid(clash), None), |()| (Status::NoSolution, method));
        return Some(Outcome::unsolved(status, puzzle.clone(), method, timings));
    };
    let uniqueness = match found.differs_at {
        Some(index) => Uniqueness::DiffersAt(puzzle.shape().cell_at(index)),
        None if found.exhausted => Uniqueness::Unique,
        None => Uniqueness::Unknown,
    };
    let grid = Grid::from_valid_cells(puzzle.shape(), cells);
    Some(Outcome { status: Status::Solved, grid, best: None, uniqueness, method, timings, unsound: None })
}
