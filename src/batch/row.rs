//! What became of one puzzle.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

use super::Job;
use crate::{BigUint, Grid, Limit, Method, Rating, Shape, Uniqueness};

/// A longer solve is kept at once, and safe from a power cut, without waiting for its turn to be written.
pub(super) const COSTLY: Duration = Duration::from_secs(1);

/// One row of the report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// The solutions that a count or a listing found, even if it gave up.
    pub tally: Option<Tally>,
    /// How hard it is, if that was asked.
    pub rating: Option<Box<Rating>>,
    /// After giving up, the blanks that are not proved, and those that the best guess leaves.
    pub(super) open: Option<(usize, usize)>,
    pub(super) kept: Kept,
    /// Those of the run that made it, if it comes from a journal.
    pub(super) settings: Option<Box<str>>,
    /// The name of its rules, unless it could not be read.
    pub(super) rules: &'static str,
    pub(super) cost: Cost,
    pub(super) effort: Effort,
    pub(super) seed: u64,
}

/// Whether a journal has a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kept {
    #[default]
    Not,
    /// Under the name of another input, or at another place in it.
    Elsewhere,
    Here,
}

/// Of the latest attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Cost {
    pub(super) read: Duration,
    pub(super) solve: Duration,
    pub(super) write: Duration,
    pub(super) threads: usize,
    pub(super) peak_rss: Option<u64>,
}

/// What a puzzle has cost over all runs, rounds and tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Effort {
    pub(super) attempts: u64,
    pub(super) solve: Duration,
    pub(super) peak_bytes: Option<u64>,
}

impl Effort {
    pub(super) fn of_attempt(solve: Duration) -> Self {
        Self { attempts: 1, solve, peak_bytes: None }
    }

    /// Besides its puzzle, a solve holds at least an answer.
    pub(super) fn note_peak(&mut self, puzzle: &Grid, reserved: u64) {
        let grid = size_of_val(puzzle.cells()) as u64;
        self.peak_bytes = self.peak_bytes.max(Some(grid + reserved.max(grid)));
    }

    pub(super) fn plus(self, other: Self) -> Self {
        let (attempts, solve) = (self.attempts.saturating_add(other.attempts), self.solve.saturating_add(other.solve));
        Self { attempts, solve, peak_bytes: self.peak_bytes.max(other.peak_bytes) }
    }
}

/// A number of solutions. It prints as `288`, or as `1000+` if there may be more.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// There are at least this many.
    pub solutions: BigUint,
    /// There are no others.
    pub is_exact: bool,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Printing a big integer allocates, which shows in a list of 9×9 counts.
        match u64::try_from(&self.solutions) {
            Ok(small) => small.fmt(f)?,
            Err(_) => self.solutions.fmt(f)?,
        }
        f.write_str(if self.is_exact { "" } else { "+" })
    }
}

/// A [`Status`](crate::Status) in the words of the puzzle's file, or a failure to read or write.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// The answer was verified against the givens, or solutions were counted.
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
        self.into()
    }

    /// Whether the puzzle is still to be settled.
    pub(super) fn is_open(&self) -> bool {
        matches!(self, Self::GaveUp(_) | Self::Error(_))
    }
}

/// That of a solve that is cut off.
impl Default for Verdict {
    fn default() -> Self {
        Self::GaveUp(Limit::Stopped)
    }
}

impl Row {
    /// How messages refer to this puzzle of the input named `source`.
    pub fn label(&self, source: &str) -> String {
        puzzle_label(source, self.index, self.name.as_deref())
    }

    /// The blanks whose symbols are proved: after giving up, or all of them if the answer is the only one.
    pub fn proved_cells(&self) -> Option<usize> {
        let open = self.open.map(|(open, _)| open).or((self.uniqueness == Uniqueness::Unique).then_some(0));
        self.size?.1.checked_sub(open?)
    }

    /// The cells that the best conflict-free guess leaves open, which is none once it is solved.
    pub fn best_holes(&self) -> Option<usize> {
        self.open.map(|(_, holes)| holes).or((self.verdict == Verdict::Solved).then_some(0))
    }

    pub(super) fn fail(&mut self, message: String) {
        (self.verdict, self.uniqueness) = (Verdict::Error(message), Uniqueness::Unknown);
        (self.method, self.tally) = (None, None);
    }

    pub(super) fn has_answer(&self) -> bool {
        self.verdict == Verdict::Solved && self.tally.is_none()
    }

    /// Whether every solution has been seen.
    pub(super) fn is_exhaustive(&self) -> bool {
        let is_counted = self.uniqueness == Uniqueness::Unique || self.tally.as_ref().is_some_and(|it| it.is_exact);
        is_counted || matches!(self.verdict, Verdict::Invalid(_) | Verdict::NoSolution)
    }

    /// Whether another run of `job` could add nothing.
    pub(super) fn is_finished(&self, job: &Job) -> bool {
        match (&self.verdict, &self.tally) {
            (Verdict::Invalid(_), _) => true,
            (verdict, tally) if verdict.is_open() || tally.is_some() != job.counts() => false,
            (Verdict::NoSolution, _) => true,
            (_, Some(tally)) => tally.is_exact || job.wanted() < u64::MAX && tally.solutions >= job.wanted().into(),
            (_, None) => !job.solve.unique || self.uniqueness != Uniqueness::Unknown,
        }
    }
}

/// How messages refer to a puzzle.
pub fn puzzle_label(source: &str, index: u64, name: Option<&str>) -> String {
    let name = name.map(|name| format!(" ({})", name.replace(char::is_control, " "))).unwrap_or_default();
    format!("{source}, puzzle {index}{name}")
}
