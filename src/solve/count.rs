//! Counting solutions.

use std::fmt;
use std::time::Duration;

use num_bigint::BigUint;

use super::pipeline::{Pipeline, Refusal};
use super::{Run, SolveError, small};
use crate::engine::control::{Limit, Options, Phase};
use crate::engine::singles::Halt;
use crate::model::{Clash, Grid, Problem};

/// A part plainly has too many solutions to count if it has this many swaps...
const COUNTLESS_SWAPS: usize = 30;
/// ...or if it covers this fraction of a grid of this side or more.
const COUNTLESS_BLANKS: f32 = 0.85;
const COUNTLESS_SIDE: usize = 9;
/// So many solutions of a small grid take too little time to need a look at the limits.
pub(crate) const FEW_SOLUTIONS: u64 = 100;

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
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CountError {
    /// Two givens clash.
    #[error(transparent)]
    Invalid(#[from] Clash),
    /// A time or memory limit came first.
    #[error(transparent)]
    GaveUp(#[from] Limit),
    /// A solution failed verification, or rules could not be read.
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
    Problem::from(puzzle).count(limit, options)
}

impl Problem<'_> {
    /// As [`count`](crate::count()).
    pub fn count(&self, limit: Option<u64>, options: &Options) -> Result<Count, CountError> {
        if self.unread_rules().is_some() {
            return self.clone().settled(options).and_then(|(problem, options)| problem.count(limit, &options));
        }
        let searched =
            || Run::unsaved(self, options).search_count(limit, Duration::MAX).expect("an endless slice has no pause");
        limit.and_then(|limit| self.count_small(limit, options)).unwrap_or_else(searched)
    }

    pub(super) fn count_small(&self, limit: u64, options: &Options) -> Option<Result<Count, CountError>> {
        let found = (1..=FEW_SOLUTIONS).contains(&limit).then(|| small::search(self, limit as usize, options))??;
        let is_sound = match found.first {
            Some(cells) => self
                .verify(&Grid::from_valid_cells(self.shape(), cells))
                .map_err(|fault| SolveError::from(fault).into()),
            None => self.check().map_err(CountError::from),
        };
        Some(is_sound.map(|()| {
            if found.count as u64 >= limit { Count::AtLeast(limit) } else { Count::Exactly(found.count.into()) }
        }))
    }
}

/// The count, or any number from `limit` up to it.
pub(super) fn count_up_to(pipeline: &mut Pipeline, limit: Option<u64>) -> Result<BigUint, Halt> {
    let tell = |pipeline: &Pipeline, at_least: BigUint, is_countless: bool| {
        pipeline.context.budget.report(|monitor| {
            monitor.track(|tracker| {
                tracker.offer_solutions(at_least);
                tracker.too_many_to_count |= is_countless;
            })
        });
    };
    let is_open = pipeline.parts().any(|part| part.shape.side() >= COUNTLESS_SIDE && part.blanks() >= COUNTLESS_BLANKS);
    tell(pipeline, BigUint::ZERO, is_open);
    // An impossible part makes the others irrelevant, and counting one of those might never end.
    pipeline.find_answer()?;
    let doublings = u64::BITS - limit.unwrap_or(u64::MAX).saturating_sub(1).leading_zeros();
    let swaps =
        pipeline.known_swaps.is_none().then(|| pipeline.swaps(doublings as usize).ok()).flatten().unwrap_or_default();
    let at_least = BigUint::from(1_u8) << *pipeline.known_swaps.get_or_insert(swaps.len());
    if limit.is_some_and(|limit| at_least >= limit.into()) {
        return Ok(at_least);
    }
    // Swaps in separate components are no trouble, since their counts are multiplied.
    let is_countless = swaps.len() >= COUNTLESS_SWAPS
        && pipeline.parts().any(|part| {
            let starts_swap =
                |&index: &u32| swaps.iter().any(|swap| part.shape.index_of(swap.cell()) == index as usize);
            part.cell_indices().filter(starts_swap).nth(COUNTLESS_SWAPS - 1).is_some()
        });
    tell(pipeline, at_least, is_countless);
    pipeline.count(limit, Phase::Search).inspect(|count| tell(pipeline, count.clone(), false))
}
