//! What goes wrong in reading.

use std::io;

pub(super) type Result<T, E = ReadError> = std::result::Result<T, E>;

/// The kind of a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The bytes could not be had.
    Io(io::ErrorKind),
    /// The input is not a puzzle, or is a damaged one.
    Malformed,
    /// The input can be read in two ways. The message names the option that settles it.
    Ambiguous,
    /// The input is a kind of puzzle whose rules are not supported, or were not asked for.
    Unsupported,
    /// The input is past a stated limit.
    TooLarge,
    /// The grid would not fit in the memory limit, and was not read.
    OutOfMemory,
}

/// Why a puzzle was not read. It prints as the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    kind: ReadErrorKind,
    message: String,
    has_place: bool,
    /// Whether the rest of the input is unreadable.
    pub(super) is_final: bool,
}

impl ReadError {
    /// The kind of fault.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ReadErrorKind, cause: impl ToString) -> Self {
        Self { kind, message: cause.to_string(), has_place: false, is_final: false }
    }

    pub(super) fn ending(self) -> Self {
        Self { is_final: true, ..self }
    }

    /// Adds a place, such as line 3, around any that is already known.
    pub(super) fn at(self, word: &str, which: impl std::fmt::Display) -> Self {
        let message = format!("{word} {which}{} {}", if self.has_place { ',' } else { ':' }, self.message);
        Self { message, has_place: true, ..self }
    }

    pub(crate) fn in_input(self, name: &str) -> Self {
        Self { message: format!("{name}: {}", self.message), ..self }
    }
}

pub(super) fn malformed(cause: impl ToString) -> ReadError {
    ReadError::new(ReadErrorKind::Malformed, cause)
}

pub(super) fn ambiguous(cause: impl ToString) -> ReadError {
    ReadError::new(ReadErrorKind::Ambiguous, cause)
}

pub(super) fn unsupported(cause: impl ToString) -> ReadError {
    ReadError::new(ReadErrorKind::Unsupported, cause)
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(ReadErrorKind::Io(error.kind()), error).ending())
    }
}

/// Lets a limit that is met inside a `Read` reach the user unchanged.
impl From<ReadError> for io::Error {
    fn from(error: ReadError) -> Self {
        Self::other(error)
    }
}

/// A piece of the input as it can be shown in a message: short, and without control characters.
pub(super) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 24;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]).replace(char::is_control, "\u{fffd}");
    format!("`{shown}{}`", if text.len() > SHOWN { "…" } else { "" })
}
