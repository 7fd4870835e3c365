//! What a setter does with the solver: making, rating and explaining puzzles, and tracing typos.

pub(crate) mod canonical;
pub mod explain;
pub(crate) mod generate;
pub(crate) mod rate;

use crate::engine::control::{Limit, Options};
use crate::model::Problem;
use crate::solve::Outcome;

/// A solve on one thread, which has the same result on every machine.
fn solve_repeatably(problem: &Problem<'_>, options: &Options) -> Result<Outcome, Limit> {
    let outcome = if rayon::current_num_threads() == 1 {
        problem.solve(options)
    } else {
        let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|_| Limit::Memory)?;
        alone.install(|| problem.solve(options))
    };
    outcome.map_err(|_| Limit::NoMethod)
}

fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}

/// The set bits, lowest first.
fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
