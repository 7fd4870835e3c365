//! Starts the methods that guess on a whole grid. Some first fill its diagonals, and some hand smaller puzzles back.

use std::sync::Arc;

use super::Status;
use super::part::Stalled;
use super::runner::Started;
use crate::engine::control::{Budget, Limit, Method, Options};
use crate::methods::colouring::{self, Colouring};
use crate::methods::stacks::Stacks;
use crate::methods::{Miss, Once, Setup, diagonals, latin, matching, pattern, ropes, windoku};
use crate::model::{Grid, Problem};

/// Work on each part of what a nearly right pattern leaves. If the guess is good, that is little more than singles.
const MENDING_WORK: u64 = 300_000_000;

pub(super) fn pattern(stalled: Arc<Stalled>, setup: &Setup<'_>) -> Started {
    let options = Options { work_limit: Some(MENDING_WORK), ..inner_options(setup) };
    once(stalled, move |Stalled { grid, conditions, .. }, budget| {
        let solve = |fuller: Grid| solve(&Problem::under(conditions.clone(), &fuller), &options, budget);
        pattern::complete(&Problem::under(conditions.clone(), grid), solve, budget)
    })
}

pub(super) fn ropes(stalled: Arc<Stalled>, setup: &Setup<'_>) -> Started {
    let options = inner_options(setup);
    once(stalled, move |it, budget| ropes::complete(&it.grid, |square| solve(&square.into(), &options, budget), budget))
}

pub(super) fn matching(stalled: Arc<Stalled>, &Setup { seed, .. }: &Setup<'_>) -> Started {
    once(stalled, move |it, budget| matching::fill(&it.grid, seed, budget))
}

pub(super) fn colouring(stalled: Arc<Stalled>, setup @ &Setup { seed, .. }: &Setup<'_>) -> Started {
    if stalled.conditions.rules.has_windows() {
        return once(stalled, move |it, budget| windoku::fill(&it.grid, &it.conditions.rules, seed, budget));
    }
    let start = with_diagonals(&stalled, setup.budget)?;
    if start.shape().has_boxes() || colouring::is_promising(&start) {
        Ok(Box::new(Colouring::new(Arc::clone(&stalled.grid), start, setup)?))
    } else {
        once(stalled, move |_, budget| latin::fill(&start, seed, budget))
    }
}

pub(super) fn stacks(stalled: Arc<Stalled>, setup: &Setup<'_>) -> Started {
    Ok(Box::new(Stacks::new(Arc::clone(&stalled.grid), with_diagonals(&stalled, setup.budget)?, setup)?))
}

/// The seed is fixed, so that every task of a split run, and a resumed one, starts from the same grid.
fn with_diagonals(Stalled { grid, conditions, .. }: &Stalled, budget: &Budget) -> Result<Arc<Grid>, Limit> {
    if !conditions.rules.has_diagonals() {
        return Ok(Arc::clone(grid));
    }
    match diagonals::fill(grid, &conditions.rules, 0, budget) {
        Ok(start) => Ok(Arc::new(start)),
        Err(Miss::Stuck) => Err(Limit::NoMethod),
        Err(Miss::Limit(limit)) => Err(limit),
    }
}

/// A method that fills the whole grid in one go, or fails.
fn once(stalled: Arc<Stalled>, fill: impl Fn(&Stalled, &Budget) -> Result<Grid, Miss> + Send + 'static) -> Started {
    Ok(Box::new(Once(move |budget: &Budget| {
        let _fills = budget.reserve(2 * stalled.board.blanks())?;
        match fill(&stalled, budget) {
            Ok(answer) => Ok(Some(stalled.grid.fills(&answer))),
            Err(Miss::Stuck) => Ok(None),
            Err(Miss::Limit(limit)) => Err(limit.into()),
        }
    })))
}

/// A puzzle that is handed back is not searched for the same structure again.
fn inner_options(setup: &Setup<'_>) -> Options {
    Options {
        seed: setup.seed,
        without: [setup.without, &[Method::Pattern, Method::Ropes]].concat(),
        ..Options::default()
    }
}

/// Solves a puzzle that a guess has left, within what remains of the budget.
fn solve(problem: &Problem<'_>, options: &Options, budget: &Budget) -> Result<Grid, Miss> {
    let Options { time_limit, memory_limit, monitor, .. } = budget.options();
    let outcome = problem.solve(&Options { time_limit, memory_limit, monitor, ..options.clone() });
    budget.check()?;
    match outcome {
        Ok(outcome) if outcome.status == Status::Solved => Ok(outcome.grid),
        Ok(outcome) if outcome.status == Status::GaveUp(Limit::Memory) => Err(Limit::Memory.into()),
        _ => Err(Miss::Stuck),
    }
}
