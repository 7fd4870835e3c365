//! One call of the engine, and what it means for a puzzle's row.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use super::Goal;
use super::row::{Row, Tally, Verdict};
use super::sink::Sink;
use crate::engine::control::{Monitor, Options};

use crate::formats::{Entry, Puzzle};
use crate::model::Grid;
use crate::solve::{Count, CountError, Outcome, Status};

/// The answer or the proved cells, and the best guess at a puzzle that is not finished.
type Grids = (Option<Grid>, Option<Grid>);

/// Fills in the row. A listing goes straight to `sink`. A fault in the engine costs only this puzzle.
pub(super) fn attempt(
    goal: Goal,
    puzzle: &Puzzle,
    options: &Options,
    row: &mut Row,
    source: &str,
    sink: Option<&mut Sink<'_>>,
) -> Grids {
    let started = Instant::now();
    let run = || match (goal, sink) {
        (Goal::Solve, _) => find_answer(puzzle, options, row),
        (Goal::Rate, _) => rate(puzzle, options, row),
        (Goal::List(limit), Some(sink)) => note_count(list(puzzle, limit, options, sink), puzzle, options, row),
        (Goal::Count(limit) | Goal::List(limit), _) => {
            note_count(Ok(puzzle.problem().count(limit, options)), puzzle, options, row)
        }
    };
    let crashed = |_| Err("the solver crashed, which is a bug".to_owned());
    let grids = panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(crashed);
    row.cost.solve = started.elapsed();
    row.count_attempt(&puzzle.grid, options.monitor.as_ref().map(Monitor::peak_bytes));
    grids.map_err(|cause| row.verdict = Verdict::Error(format!("{}: {cause}", row.label(source)))).unwrap_or_default()
}

fn find_answer(puzzle: &Puzzle, options: &Options, row: &mut Row) -> Result<Grids, String> {
    let Outcome { status, grid, best, uniqueness, method, .. } =
        puzzle.problem().solve(options).map_err(|error| error.to_string())?;
    (row.verdict, row.uniqueness, row.method) = (verdict(status, puzzle), uniqueness, method);
    Ok((Some(grid), best))
}

fn rate(puzzle: &Puzzle, options: &Options, row: &mut Row) -> Result<Grids, String> {
    let (problem, options) = match puzzle.problem().settled(options) {
        Ok(settled) => settled,
        Err(error) => return note_count(Ok(Err(error)), puzzle, options, row),
    };
    let rating = problem.rate(&options).map_err(|error| error.to_string())?;
    (row.verdict, row.uniqueness) = (verdict(rating.status, puzzle), rating.uniqueness);
    row.rating = Some(Box::new(rating));
    Ok((None, None))
}

#[inline]
fn verdict(status: Status, puzzle: &Puzzle) -> Verdict {
    match status {
        Status::Solved => Verdict::Solved,
        Status::Invalid(clash) => Verdict::Invalid(puzzle.describe(&clash)),
        Status::NoSolution => Verdict::NoSolution,
        Status::GaveUp(limit) => Verdict::GaveUp(limit),
    }
}

/// The outer error is the output's.
type Counted = Result<Result<Count, CountError>, String>;

fn note_count(counted: Counted, puzzle: &Puzzle, options: &Options, row: &mut Row) -> Result<Grids, String> {
    let progress = options.monitor.as_ref().map(Monitor::progress).unwrap_or_default();
    let tally = |solutions, is_exact| Some(Tally { solutions, is_exact });
    (row.verdict, row.tally, row.method) = match counted? {
        Ok(count) if count.is_zero() => (Verdict::NoSolution, tally(0_u8.into(), true), progress.method),
        Ok(Count::Exactly(solutions)) => (Verdict::Solved, tally(solutions, true), progress.method),
        Ok(Count::AtLeast(limit)) => (Verdict::Solved, tally(limit.into(), false), progress.method),
        Err(CountError::GaveUp(limit)) => (Verdict::GaveUp(limit), tally(progress.solutions, false), None),
        Err(CountError::Invalid(clash)) => (Verdict::Invalid(puzzle.describe(&clash)), None, None),
        Err(error) => return Err(error.to_string()),
    };
    Ok((None, None))
}

fn list(puzzle: &Puzzle, limit: Option<u64>, options: &Options, sink: &mut Sink<'_>) -> Counted {
    let solutions = match puzzle.problem().solutions(options) {
        Ok(solutions) => solutions,
        Err(error) => return Ok(Err(error)),
    };
    let mut listed = 0;
    for solution in solutions {
        match solution {
            Ok(grid) => sink.list(&Entry::answer(puzzle, &grid))?,
            Err(error) => return Ok(Err(error)),
        }
        listed += 1;
        options.monitor.as_ref().inspect(|monitor| monitor.track(|tracker| tracker.offer_solutions(listed.into())));
        if Some(listed) == limit {
            return Ok(Ok(Count::AtLeast(listed)));
        }
    }
    Ok(Ok(Count::Exactly(listed.into())))
}
