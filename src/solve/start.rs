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
use crate::methods::sat::{SOLO_CONFLICTS, Sat};
use crate::methods::stacks::Stacks;
use crate::methods::team::{NewProver, Team};
use crate::methods::{
    Search, Setup, Step, Turn, bitboard, diagonals, latin, matching, pattern, reinforce, ropes, tight, windoku,
};
use crate::model::{Conditions, Grid, Problem};

/// A depth-first search of less work is quicker undivided.
const SOLO_WORK: u64 = 5_000_000;
/// Work on each part of what a nearly right pattern leaves. If the guess is good, that is little more than singles.
const MENDING_WORK: u64 = 300_000_000;

pub(super) fn start(runner: &Runner, part: &mut Part, setup: &Setup<'_>) -> Result<Box<dyn Search>, Limit> {
    let mut cover = || part.cover(setup.budget);
    let team = |cover, prover: NewProver| Team::new(cover, rayon::current_num_threads(), setup, prover);
    Ok(match runner.method {
        Method::Backtracking if runner.variant != Runner::NINE => Box::new(team(cover()?, |cover, budget| {
            let fits = !cover.has_extras() && bitboard::suits(cover.shape(), cover.cells());
            (if fits { bitboard::prover } else { Backtrack::prover })(cover, SOLO_WORK, budget)
        })?),
        #[cfg(feature = "sat")]
        Method::ClauseLearning => Box::new(team(cover()?, |cover, budget| Sat::prover(cover, SOLO_CONFLICTS, budget))?),
        Method::Probing => Box::new(Probe::new(cover()?, setup)?),
        Method::Reinforcement => reinforce::start(&cover()?, setup)?,
        Method::Annealing => Box::new(Anneal::replicas(cover()?, setup)),
        method => start_on_grid(method, part.stalled()?, setup)?,
    })
}

/// These need a whole grid, and no list of the options.
fn start_on_grid(method: Method, whole: Arc<Stalled>, setup: &Setup<'_>) -> Result<Box<dyn Search>, Limit> {
    let (&Setup { seed, budget, .. }, grid) = (setup, Arc::clone(&whole.grid));
    // A puzzle that is handed back is not searched for the same structure again.
    let without = [setup.without, &[Method::Pattern, Method::Ropes]].concat();
    let work_limit = (method == Method::Pattern).then_some(MENDING_WORK);
    let options = Options { seed, without, work_limit, ..Options::default() };
    Ok(match method {
        Method::Backtracking => Box::new(Nine::new(&grid, setup)?),
        Method::Deductions => {
            let mut work = tight::FIRST_LOOK;
            Box::new(move |turn: &mut Turn<'_>| tight::look(&grid, &whole.board, &mut work, turn))
        }
        Method::Pattern => once(whole, move |conditions, budget| {
            let solve = |fuller: Grid| solve(&Problem::under(conditions.clone(), &fuller), &options, budget);
            pattern::complete(&Problem::under(conditions.clone(), &grid), solve, budget)
        }),
        Method::Ropes => once(whole, move |_, budget| {
            ropes::complete(&grid, |square| solve(&square.into(), &options, budget), budget)
        }),
        Method::Matching => once(whole, move |_, budget| matching::fill(&grid, seed, budget)),
        Method::Colouring if whole.conditions.rules.has_windows() => {
            once(whole, move |conditions, budget| windoku::fill(&grid, &conditions.rules, seed, budget))
        }
        Method::Colouring => match with_diagonals(&whole, budget)? {
            start if start.shape().has_boxes() || colouring::is_promising(&start) => {
                Box::new(Colouring::new(grid, start, setup)?)
            }
            start => once(whole, move |_, budget| latin::fill(&start, seed, budget)),
        },
        Method::Stacks => Box::new(Stacks::new(grid, with_diagonals(&whole, budget)?, setup)?),
        _ => return Err(Limit::NoMethod),
    })
}

/// The seed is fixed, so that every task of a split run, and a resumed one, starts from the same grid.
fn with_diagonals(Stalled { grid, conditions, .. }: &Stalled, budget: &Budget) -> Result<Arc<Grid>, Limit> {
    if !conditions.rules.has_diagonals() {
        return Ok(Arc::clone(grid));
    }
    diagonals::fill(grid, &conditions.rules, 0, budget).map(Arc::new)
}

/// A method that fills the whole grid in one go, or fails.
fn once(
    stalled: Arc<Stalled>,
    fill: impl Fn(&Conditions, &Budget) -> Result<Grid, Limit> + Send + 'static,
) -> Box<dyn Search> {
    Box::new(move |turn: &mut Turn<'_>| {
        let _fills = turn.budget.reserve(2 * stalled.board.blanks())?;
        match fill(&stalled.conditions, turn.budget) {
            Ok(answer) => turn.found(|| stalled.grid.fills(&answer)),
            Err(Limit::NoMethod) => (),
            Err(limit) => return Err(limit),
        }
        Ok(Step::Retired)
    })
}

/// Solves a puzzle that a guess has left, within what remains of the budget.
fn solve(problem: &Problem<'_>, options: &Options, budget: &Budget) -> Result<Grid, Limit> {
    let Options { time_limit, memory_limit, monitor, .. } = budget.options();
    let outcome = problem.solve(&Options { time_limit, memory_limit, monitor, ..options.clone() });
    budget.check()?;
    match outcome {
        Ok(outcome) if outcome.status == Status::Solved => Ok(outcome.grid),
        Ok(outcome) if outcome.status == Status::GaveUp(Limit::Memory) => Err(Limit::Memory),
        _ => Err(Limit::NoMethod),
    }
}
