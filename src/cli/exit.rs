//! Exit codes, and the failures that end a command.

use std::{error::Error, io};

use monster_sudoku::formats::WriteError;

/// Anything that ends a command early. Its text is printed after `error: `, and the exit code is 2.
pub(super) type Failure = Box<dyn Error + Send + Sync>;

/// How a command ended. Of many results, the `max` is the one to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    #[default]
    Success,
    /// The answer is no: a broken rule, no solution, or a second solution.
    Rejected,
    GaveUp,
    Error,
    Signal(u8),
}

impl Exit {
    /// The code that a shell gives any program whose reader has left, as `head` does: that of SIGPIPE.
    pub(super) const CLOSED_PIPE: Self = Self::Signal(13);

    /// Prints the failure, unless it is only a closed pipe.
    pub(super) fn after_failure(failure: Failure) -> Self {
        let cause = match failure.downcast_ref() {
            Some(WriteError::Io(cause)) => Some(cause),
            _ => failure.downcast_ref::<io::Error>(),
        };
        if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return Self::CLOSED_PIPE;
        }
        say!("error: {failure}");
        Self::Error
    }

    pub(super) fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Rejected => 1,
            Self::Error => 2,
            Self::GaveUp => 3,
            Self::Signal(number) => 128 + number,
        }
    }
}
