//! Starts each method on a part. Some first fill the grid's diagonals, and some hand smaller puzzles back.

use std::sync::Arc;

use super::Status;
use super::part::{Part, Stalled};
use super::runner::Runner;
use crate::engine::control::{Budget, Limit, Method, Options};
use crate::methods::anneal::Anneal;
use crate::methods::backtrack::Backtrack;
use crate::methods::colouring::{self, Colouring};
use crate::methods::nine::Nine;
use crate::methods::probe::Probe;
#[cfg(feature = "sat")]
use crate::methods::sat::{Pace, Sat};
use crate::methods::stacks::Stacks;
use crate::methods::team::{NewProver, Team};
use crate::methods::tight::{self, Tight};
use crate::methods::{
    Miss, Once, Search, Setup, bitboard, diagonals, latin, matching, pattern, reinforce, ropes, windoku,
};
use crate::model::{Grid, Problem};

/// A depth-first search of less work is quicker undivided.
const SOLO_WORK: u64 = 5_000_000;
/// Work on each part of what a nearly right pattern leaves. If the guess is good, that is little more than singles.
const MENDING_WORK: u64 = 300_000_000;

pub(super) fn start(runner: &Runner, part: &mut Part, setup: &Setup<'_>) -> Result<Box<dyn Search>, Limit> {
    let (&Setup { seed, budget, .. }, whole) = (setup, part.stalled());
    let mut team = |prover: NewProver| Team::new(part.cover(budget)?, rayon::current_num_threads(), setup, prover);
    // A puzzle that is handed back is not searched for the same structure again.
    let inner =
        || Options { seed, without: [setup.without, &[Method::Pattern, Method::Ropes]].concat(), ..Options::default() };
    Ok(match runner.method {
        Method::Backtracking if runner.variant == Runner::NINE => Box::new(Nine::new(&whole?.grid, setup)?),
        Method::Backtracking => Box::new(team(|cover, budget| {
            let fits = !cover.has_extras() && bitboard::suits(cover.shape(), cover.cells());
            (if fits { bitboard::prover } else { Backtrack::prover })(cover, SOLO_WORK, budget)
        })?),
        #[cfg(feature = "sat")]
        Method::ClauseLearning => Box::new(team(|cover, budget| Sat::prover(cover, Pace::USUAL, budget))?),
        Method::Probing => Box::new(Probe::new(part.cover(budget)?, setup)?),
        Method::Reinforcement => reinforce::start(&part.cover(budget)?, setup)?,
        Method::Annealing => Box::new(Anneal::replicas(part.cover(budget)?, setup)),
        Method::Deductions => {
            let whole = whole?;
            Box::new(Tight::new(move |work, budget: &Budget| tight::refute(&whole.grid, &whole.board, work, budget)))
        }
        Method::Pattern => {
            let options = Options { work_limit: Some(MENDING_WORK), ..inner() };
            once(whole?, move |Stalled { grid, conditions, .. }, budget| {
                let solve = |fuller: Grid| solve(&Problem::under(conditions.clone(), &fuller), &options, budget);
                pattern::complete(&Problem::under(conditions.clone(), grid), solve, budget)
            })
        }
        Method::Ropes => {
            let options = inner();
            once(whole?, move |it, budget| {
                ropes::complete(&it.grid, |square| solve(&square.into(), &options, budget), budget)
            })
        }
        Method::Matching => once(whole?, move |it, budget| matching::fill(&it.grid, seed, budget)),
        Method::Colouring if whole.clone()?.conditions.rules.has_windows() => {
            once(whole?, move |it, budget| windoku::fill(&it.grid, &it.conditions.rules, seed, budget))
        }
        Method::Colouring => match with_diagonals(&*whole.clone()?, budget)? {
            start if start.shape().has_boxes() || colouring::is_promising(&start) => {
                Box::new(Colouring::new(Arc::clone(&whole?.grid), start, setup)?)
            }
            start => once(whole?, move |_, budget| latin::fill(&start, seed, budget)),
        },
        Method::Stacks => {
            Box::new(Stacks::new(Arc::clone(&whole.clone()?.grid), with_diagonals(&*whole?, budget)?, setup)?)
        }
        _ => return Err(Limit::NoMethod),
    })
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
fn once(
    stalled: Arc<Stalled>,
    fill: impl Fn(&Stalled, &Budget) -> Result<Grid, Miss> + Send + 'static,
) -> Box<dyn Search> {
    Box::new(Once(move |budget: &Budget| {
        let _fills = budget.reserve(2 * stalled.board.blanks())?;
        match fill(&stalled, budget) {
            Ok(answer) => Ok(Some(stalled.grid.fills(&answer))),
            Err(Miss::Stuck) => Ok(None),
            Err(Miss::Limit(limit)) => Err(limit.into()),
        }
    }))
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
