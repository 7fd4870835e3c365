//! What goes wrong in reading.

use std::{fmt, io};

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
    /// The input is a kind of puzzle that is not classic Sudoku.
    Unsupported,
    /// The input is past a stated limit.
    TooLarge,
}

/// Why a puzzle was not read. It prints as the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    kind: ReadErrorKind,
    input: String,
    place: Option<String>,
    cause: String,
}

impl ReadError {
    /// The kind of fault.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ReadErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, input: String::new(), place: None, cause: cause.to_string() }
    }

    pub(super) fn malformed(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Malformed, cause)
    }

    /// Adds a place around any that is already known.
    pub(super) fn at(self, place: impl fmt::Display) -> Self {
        let place = self.place.map_or_else(|| place.to_string(), |inner| format!("{place}, {inner}"));
        Self { place: Some(place), ..self }
    }

    pub(super) fn in_input(self, name: &str) -> Self {
        Self { input: name.to_owned(), ..self }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(ReadErrorKind::Io(error.kind()), error))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{}: {place}: {}", self.input, self.cause),
            None => write!(f, "{}: {}", self.input, self.cause),
        }
    }
}

impl std::error::Error for ReadError {}
