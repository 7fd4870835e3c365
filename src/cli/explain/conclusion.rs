//! How an explanation ends: a status, a sentence and an exit code.

use monster_sudoku::CountError;
use monster_sudoku::explain::{Ending, ExplainError};
use monster_sudoku::formats::{ReadError, ReadErrorKind, Symbols};

use super::source::Source;
use super::walk::Walk;
use super::words::counted;
use crate::cli::Exit;

pub(super) struct Conclusion {
    pub(super) status: &'static str,
    pub(super) sentence: String,
    pub(super) exit: Exit,
}

impl Conclusion {
    /// For a walk that has taken its last step.
    pub(super) fn of(walk: &Walk<'_>) -> Self {
        let (steps, left) = (counted(walk.taken, "step"), counted(walk.explainer.grid().blanks() as u64, "cell"));
        let refuted = |why: &str| ("no-solution", format!("No solution: after {steps}, {why}."), Exit::Rejected);
        let (status, sentence, exit) = match walk.explainer.ending() {
            None => ("stopped", format!("Stopped after {steps}, with {left} blank."), Exit::Success),
            Some(Ending::Solved) => ("solved", format!("Solved in {steps}."), Exit::Success),
            Some(Ending::NoCandidate(cell)) => refuted(&format!("{cell} has no candidate")),
            Some(Ending::NoPlace(house, symbol)) => {
                refuted(&format!("{house} has no place for {}", walk.label(symbol)))
            }
            Some(Ending::GaveUp(limit)) => {
                ("gave-up", format!("Gave up after {steps}, with {left} blank: {limit}."), Exit::GaveUp)
            }
            Some(_) if walk.explainer.search_refutes() => {
                refuted("logic runs out, and search shows that every way on fails")
            }
            Some(_) => {
                let sentence = format!("Logic runs out after {steps}, with {left} blank: search is needed.");
                ("needs-search", sentence, Exit::Success)
            }
        };
        Self { status, sentence, exit }
    }

    pub(super) fn unstarted(error: &ExplainError, symbols: Symbols) -> Self {
        match error {
            ExplainError::Invalid(clash) => Self::refusal("invalid", &symbols.describe(clash), Exit::Rejected),
            _ => Self::refusal("gave-up", &error.to_string(), Exit::GaveUp),
        }
    }

    pub(super) fn unread(error: &ReadError) -> Self {
        match error.kind() {
            ReadErrorKind::OutOfMemory => Self::refusal("gave-up", &error.to_string(), Exit::GaveUp),
            _ => Self::refusal("error", &error.to_string(), Exit::Error),
        }
    }

    pub(super) fn unsettled(source: &Source, error: &CountError) -> Self {
        match error {
            CountError::GaveUp(_) => Self::refusal("gave-up", &format!("{source}: {error}"), Exit::GaveUp),
            _ => Self::refusal("error", &format!("{source}: {error}"), Exit::Error),
        }
    }

    fn refusal(status: &'static str, cause: &str, exit: Exit) -> Self {
        Self { status, sentence: format!("{status}: {cause}"), exit }
    }
}
