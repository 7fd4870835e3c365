//! Exit codes, and the failures that end a command.

use std::error::Error;
use std::process::ExitCode;

/// Anything that ends a command early. Its text is printed after `error: `, and the exit code is 2.
pub(super) type Failure = Box<dyn Error + Send + Sync>;

/// How a command ended. Of many results, the `max` is the one to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    #[default]
    Success,
    /// The answer is no: a broken rule, no solution, or a second solution.
    Rejected,
    GaveUp,
    Error,
    Signal(u8),
}

impl Exit {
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

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}
