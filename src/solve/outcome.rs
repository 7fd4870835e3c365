//! What a solve or a count returns.

use std::time::Duration;

use num_bigint::BigUint;
use strum::Display;

use crate::engine::control::{Limit, Method};
use crate::model::{AnswerError, Cell, Clash, Grid};

/// The result of [`solve`](crate::solve).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict.
    pub status: Status,
    /// The answer when solved, the cells proved so far after giving up, and otherwise the puzzle as given.
    pub grid: Grid,
    /// After giving up, the fullest conflict-free filling that the search reached. Its cells beyond those of `grid` are
    /// guesses, and may belong to no solution.
    pub best: Option<Grid>,
    /// What is known about other solutions.
    pub uniqueness: Uniqueness,
    /// The strongest method that the verdict needed, which for a unique answer is that of its proof. `None` for an
    /// invalid puzzle and after giving up.
    pub method: Option<Method>,
    /// Where the time went.
    pub timings: Timings,
    /// A method that gave a result that failed its check, which is a bug. It was dropped, and the others went on.
    pub unsound: Option<Method>,
    /// The solutions that were established, even if it gave up.
    pub(crate) at_least: BigUint,
}

impl Outcome {
    #[inline]
    pub(super) fn new(status: Status, grid: Grid, method: Option<Method>, timings: Timings) -> Self {
        let (best, uniqueness, unsound, at_least) = Default::default();
        Self { status, grid, best, uniqueness, method, timings, unsound, at_least }
    }

    pub(super) fn count(self, limit: Option<u64>) -> Result<Count, CountError> {
        match (self.status, limit) {
            (Status::Solved, Some(limit)) if self.at_least >= limit.into() => Ok(Count::AtLeast(limit)),
            (Status::Solved | Status::NoSolution, _) => Ok(Count::Exactly(self.at_least)),
            (Status::Invalid(clash), _) => Err(clash.into()),
            (Status::GaveUp(limit), _) => Err(limit.into()),
        }
    }
}

/// The verdict on a puzzle. It prints as `solved`, `invalid`, `no-solution` or `gave-up`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// The answer was verified against the givens.
    Solved,
    /// Two givens clash.
    Invalid(Clash),
    /// It was proved that there is no solution.
    NoSolution,
    /// A limit came first.
    GaveUp(Limit),
}

/// Whether an answer is the only one. It prints as `yes`, `no` or `unknown`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
pub enum Uniqueness {
    /// It was proved that there is no other solution.
    #[strum(to_string = "yes")]
    Unique,
    /// There is another solution, which differs in this cell.
    #[strum(to_string = "no")]
    DiffersAt(Cell),
    /// Neither was established, or the puzzle is not solved.
    #[default]
    #[strum(to_string = "unknown")]
    Unknown,
}

impl Uniqueness {
    #[inline]
    pub(super) fn new(differs_at: Option<Cell>, are_all_seen: bool) -> Self {
        differs_at.map_or(if are_all_seen { Self::Unique } else { Self::Unknown }, Self::DiffersAt)
    }
}

/// What a solve took. A small grid that needs no set-up is not timed.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Timings {
    /// The wall-clock time of checking the givens and placing singles.
    pub singles: Duration,
    /// The counted work of the search.
    pub(crate) work: u64,
}

/// Why a solve has no result that could be trusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// A method returned a grid that the independent check rejects.
    #[error("an answer failed verification and was discarded, which is a bug in the solver: {0}")]
    Unverified(#[from] AnswerError),
    /// The puzzle's file has these words on its rules, and it does not have exactly one solution without them.
    #[error(
        "the puzzle states rules that cannot be read, and does not have exactly one solution without them: `{0}` \
         (--rules overrides)"
    )]
    UnreadRules(String),
}

/// How many solutions a puzzle has. It prints as `12`, or as `1000+` when the limit was reached.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
pub enum Count {
    /// The exact number, which is below the limit if there was one.
    #[strum(to_string = "{0}")]
    Exactly(BigUint),
    /// The limit, when there are at least that many.
    #[strum(to_string = "{0}+")]
    AtLeast(u64),
}

impl Count {
    /// Whether it was proved that there is no solution.
    pub fn is_zero(&self) -> bool {
        *self == Self::Exactly(BigUint::ZERO)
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
