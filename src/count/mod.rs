//! Counting and listing solutions.

mod solutions;
#[cfg(test)]
mod tests;

use std::fmt;

use num_bigint::BigUint;
use rayon::prelude::*;

pub use solutions::{Solutions, solutions};

use crate::control::{Budget, Limit, Options};
use crate::grid::{Clash, Grid};
use crate::search::race::Race;
use crate::singles::Halt;
use crate::solve::{Pipeline, Refusal, SolveError, schedule};

/// How many solutions a puzzle has. It prints as `12`, or as `1000+` when the limit was reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    /// The exact number, which is below the limit if there was one.
    Exactly(BigUint),
    /// The limit, when there are at least that many.
    AtLeast(u64),
}

impl Count {
    /// Whether it was proved that there is no solution.
    pub fn is_zero(&self) -> bool {
        *self == Self::Exactly(BigUint::ZERO)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(count) => write!(f, "{count}"),
            Self::AtLeast(limit) => write!(f, "{limit}+"),
        }
    }
}

/// Why solutions could not be counted or listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CountError {
    /// Two givens clash.
    #[error(transparent)]
    Invalid(#[from] Clash),
    /// A time or memory limit came first.
    #[error(transparent)]
    GaveUp(#[from] Limit),
    /// A solution failed verification.
    #[error(transparent)]
    Solver(#[from] SolveError),
}

impl From<Refusal> for CountError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Invalid(clash) => Self::Invalid(clash),
            Refusal::GaveUp(limit) => Self::GaveUp(limit),
        }
    }
}

/// Counts the solutions of a puzzle, stopping once there are at least `limit`.
///
/// Independent parts of the grid are counted apart and multiplied, so the count may be far too large to list.
///
/// ```
/// use monster_sudoku::{Grid, Options, Shape, count};
///
/// let empty = Grid::empty(Shape::new(2, 2)?);
/// assert_eq!(count(&empty, None, &Options::default())?.to_string(), "288");
/// assert_eq!(count(&empty, Some(100), &Options::default())?.to_string(), "100+");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn count(puzzle: &Grid, limit: Option<u64>, options: &Options) -> Result<Count, CountError> {
    let budget = Budget::new(options);
    let mut pipeline = Pipeline::new(puzzle, options.seed, &budget)?;
    let counted = pipeline.place_singles().and_then(|()| match limit {
        Some(limit) => count_up_to(&mut pipeline, limit, &budget).map(BigUint::from),
        None => count_all(&mut pipeline, &budget),
    });
    let count = match counted {
        Ok(count) => count,
        Err(Halt::NoSolution) => BigUint::ZERO,
        Err(Halt::GaveUp(limit)) => return Err(limit.into()),
    };
    Ok(limit.filter(|&limit| count >= limit.into()).map_or(Count::Exactly(count), Count::AtLeast))
}

fn count_all(pipeline: &mut Pipeline<'_>, budget: &Budget) -> Result<BigUint, Halt> {
    // An impossible component makes the others irrelevant, and counting one of those might never end.
    pipeline.components()?;
    pipeline.search_components()?;
    let count = |race: &mut Race| schedule::count(race, u64::MAX, budget).map(|()| race.findings.at_least);
    let counts: Vec<u64> = pipeline.components()?.par_iter_mut().map(count).collect::<Result<_, _>>()?;
    Ok(counts.into_iter().product())
}

/// The count, or any number from `limit` up to it.
fn count_up_to(pipeline: &mut Pipeline<'_>, limit: u64, budget: &Budget) -> Result<u64, Halt> {
    pipeline.find_answer()?;
    let product = |races: &[Race]| {
        races.iter().fold(1, |product: u64, race| product.saturating_mul(race.findings.at_least.max(1)))
    };
    let doublings = (u64::BITS - limit.saturating_sub(1).leading_zeros()) as usize;
    if !pipeline.is_counted() && pipeline.swaps(doublings)?.len() >= doublings {
        return Ok(limit);
    }
    let races = pipeline.components()?;
    races.sort_by_key(|race| race.cover.cells());
    let mut known = product(races);
    for race in races {
        if known >= limit {
            break;
        }
        let others = known / race.findings.at_least.max(1);
        schedule::count(race, limit.div_ceil(others), budget)?;
        known = others.saturating_mul(race.findings.at_least);
    }
    Ok(known)
}
