//! What a solve returns.

use std::fmt;
use std::time::Duration;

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
    /// The strongest method that the verdict needed, which for a unique answer is that of its proof. `None` for an invalid puzzle and after giving up.
    pub method: Option<Method>,
    /// Where the time went.
    pub timings: Timings,
    /// A method that gave a result that failed its check, which is a bug. It was dropped, and the others went on.
    pub unsound: Option<Method>,
}

impl Outcome {
    pub(super) fn unsolved(status: Status, grid: Grid, method: Option<Method>, timings: Timings) -> Self {
        Self { status, grid, best: None, uniqueness: Uniqueness::Unknown, method, timings, unsound: None }
    }
}

/// The verdict on a puzzle. It prints as `solved`, `invalid`, `no-solution` or `gave-up`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uniqueness {
    /// It was proved that there is no other solution.
    Unique,
    /// There is another solution, which differs in this cell.
    DiffersAt(Cell),
    /// Neither was established, or the puzzle is not solved.
    Unknown,
}

/// Wall-clock time by phase.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Timings {
    /// Checking the givens and placing singles.
    pub singles: Duration,
    /// Everything that singles left, the uniqueness proof included.
    pub search: Duration,
    /// Checking the answer.
    pub verify: Duration,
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

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Solved => "solved",
            Self::Invalid(_) => "invalid",
            Self::NoSolution => "no-solution",
            Self::GaveUp(_) => "gave-up",
        })
    }
}

impl fmt::Display for Uniqueness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unique => "yes",
            Self::DiffersAt(_) => "no",
            Self::Unknown => "unknown",
        })
    }
}
