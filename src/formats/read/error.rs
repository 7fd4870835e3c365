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
    /// The input is a kind of puzzle whose rules are not supported, or were not asked for.
    Unsupported,
    /// The input is past a stated limit.
    TooLarge,
    /// The grid would not fit in the memory limit, and was not read.
    OutOfMemory,
}

/// Why a puzzle was not read. It prints as the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    kind: ReadErrorKind,
    input: Option<String>,
    place: Option<String>,
    cause: String,
    is_final: bool,
}

impl ReadError {
    /// The kind of fault.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ReadErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, input: None, place: None, cause: cause.to_string(), is_final: false }
    }

    pub(super) fn malformed(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Malformed, cause)
    }

    pub(super) fn ambiguous(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Ambiguous, cause)
    }

    pub(super) fn unsupported(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::Unsupported, cause)
    }

    pub(super) fn marked(variant: &str) -> Self {
        Self::unsupported(format_args!(
            "the puzzle is marked {variant}, whose rules are not supported; --rules overrides"
        ))
    }

    pub(super) fn too_large(cause: impl fmt::Display) -> Self {
        Self::new(ReadErrorKind::TooLarge, cause).ending()
    }

    /// Marks the rest of the input as unreadable.
    pub(super) fn ending(self) -> Self {
        Self { is_final: true, ..self }
    }

    pub(super) fn is_final(&self) -> bool {
        self.is_final
    }

    pub(super) fn at_line(self, number: usize) -> Self {
        self.at(format_args!("line {number}"))
    }

    /// Adds a place around any that is already known.
    pub(super) fn at(self, place: impl fmt::Display) -> Self {
        let place = self.place.map_or_else(|| place.to_string(), |inner| format!("{place}, {inner}"));
        Self { place: Some(place), ..self }
    }

    pub(crate) fn in_input(self, name: &str) -> Self {
        Self { input: Some(name.to_owned()), ..self }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(ReadErrorKind::Io(error.kind()), error).ending())
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [&self.input, &self.place].into_iter().flatten().try_for_each(|part| write!(f, "{part}: "))?;
        f.write_str(&self.cause)
    }
}

impl std::error::Error for ReadError {}

/// Lets a limit that is met inside a `Read` reach the user unchanged.
impl From<ReadError> for io::Error {
    fn from(error: ReadError) -> Self {
        let kind = if let ReadErrorKind::Io(kind) = error.kind { kind } else { io::ErrorKind::InvalidData };
        Self::new(kind, error)
    }
}

/// A piece of the input as it can be shown in a message: short, and without control characters.
pub(super) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 24;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]).replace(char::is_control, "\u{fffd}");
    format!("`{shown}{}`", if text.len() > SHOWN { "…" } else { "" })
}
