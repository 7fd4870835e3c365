//! What became of one puzzle.

use std::time::Duration;

use crate::control::Limit;
use crate::grid::Shape;
use crate::search::Method;
use crate::solve::Uniqueness;

/// One row of the report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The puzzle's place in its input, from 1.
    pub index: u64,
    /// Its title or label.
    pub name: Option<String>,
    /// Its boxes and its number of blanks, unless it could not be read.
    pub size: Option<(Shape, usize)>,
    /// How it ended.
    pub verdict: Verdict,
    /// What is known about other solutions.
    pub uniqueness: Uniqueness,
    /// What finished it.
    pub method: Option<Method>,
    /// Whether an earlier run finished it, and this row comes from the checkpoint.
    pub restored: bool,
    pub(super) cost: Cost,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cost {
    pub(super) read: Duration,
    pub(super) solve: Duration,
    pub(super) write: Duration,
    pub(super) threads: usize,
    pub(super) peak_rss: Option<u64>,
}

/// A [`Status`](crate::Status) in the words of the puzzle's file, or a failure to read or write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The answer was verified against the givens.
    Solved,
    /// Two givens clash, as the text says.
    Invalid(String),
    /// It was proved that there is no solution.
    NoSolution,
    /// A limit came first.
    GaveUp(Limit),
    /// The text names the file, the place and the cause.
    Error(String),
}

impl Verdict {
    /// The word in the report's `status` column.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Invalid(_) => "invalid",
            Self::NoSolution => "no-solution",
            Self::GaveUp(_) => "gave-up",
            Self::Error(_) => "error",
        }
    }
}

impl Row {
    /// How messages refer to this puzzle of the input named `source`.
    pub fn label(&self, source: &str) -> String {
        puzzle_label(source, self.index, self.name.as_deref())
    }

    /// Whether another run could add nothing.
    pub(super) fn is_finished(&self, wants_uniqueness: bool) -> bool {
        match self.verdict {
            Verdict::Solved => !wants_uniqueness || self.uniqueness != Uniqueness::Unknown,
            Verdict::Invalid(_) | Verdict::NoSolution => true,
            Verdict::GaveUp(_) | Verdict::Error(_) => false,
        }
    }
}

/// How messages refer to a puzzle.
pub fn puzzle_label(source: &str, index: u64, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("{source}, puzzle {index} ({})", name.replace(char::is_control, " ")),
        None => format!("{source}, puzzle {index}"),
    }
}
