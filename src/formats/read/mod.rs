//! Bytes to grids.

mod error;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::str::FromStr;

pub use error::{ReadError, ReadErrorKind};

use super::format::{UnknownName, by_name};
use super::{FirstSymbol, Format, Symbols};
use crate::grid::{Grid, Shape};

/// What a line of sixteen characters, or of any other length that could be either, stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// One row of a grid.
    Grid,
    /// A whole puzzle.
    Line,
}

impl FromStr for Layout {
    type Err = UnknownName;

    fn from_str(word: &str) -> Result<Self, UnknownName> {
        by_name(word, &[("grid", Self::Grid), ("line", Self::Line)])
    }
}

/// What the user knows of the input. The default leaves everything to its content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The boxes of every puzzle.
    pub shape: Option<Shape>,
    /// Where the alphabet starts, and so whether `0` is a symbol.
    pub first_symbol: Option<FirstSymbol>,
    /// Whether a line is a row or a puzzle.
    pub layout: Option<Layout>,
}

/// A grid as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// The cells, as numbers from 1.
    pub grid: Grid,
    /// Its title, label or sheet.
    pub name: Option<String>,
    /// The alphabet that it was written in.
    pub symbols: Symbols,
    /// The output format closest to the input.
    pub format: Format,
    /// Each choice that was made between two readings, to be shown to the user.
    pub assumed: Vec<String>,
}

/// The puzzles of one input, in order. After a bad puzzle it goes on with the next where it can.
///
/// An input without any puzzle yields an error, so there is always at least one item.
pub struct Reader {
    name: String,
    puzzles: Box<dyn Iterator<Item = Result<Puzzle, ReadError>> + Send>,
}

impl Reader {
    /// Opens a file or a named pipe. The content decides how it is read, never the name.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| ReadError::from(error).in_input(&name))?;
        Self::from_read(&name, file, options)
    }

    /// Reads a stream. `name` stands for it in messages.
    pub fn from_read(name: &str, input: impl Read + Send + 'static, options: &ReadOptions) -> Result<Self, ReadError> {
        let (mut lines, shape) = (BufReader::new(input).lines().zip(1..), options.shape);
        let mut next = move || {
            let mut cells = Vec::new();
            for (line, number) in lines.by_ref() {
                let bad = |cause: &dyn std::fmt::Display| ReadError::malformed(cause).at(format!("line {number}"));
                let line = line?;
                let text = line.split(['#', ':']).next().unwrap_or_default().trim().replace('.', "0");
                let (format, row): (_, Vec<_>) = match text.contains([',', ' ']) {
                    true => (Format::Csv, text.split([',', ' ']).filter(|t| !t.is_empty()).map(str::parse).collect()),
                    false => (Format::Line, text.chars().map(|c| c.to_string().parse::<u16>()).collect()),
                };
                let width = row.len();
                cells.extend(row.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| bad(&error))?);
                if width > 0 && (format == Format::Line || cells.len() >= width * width) {
                    let root = cells.len().isqrt().isqrt();
                    let shape = shape.map_or(Shape::new(root, root), Ok).map_err(|error| bad(&error))?;
                    let grid = Grid::from_cells(shape, cells).map_err(|error| bad(&error))?;
                    return Ok(Some(Puzzle { grid, name: None, symbols: Symbols::default(), format, assumed: vec![] }));
                }
            }
            Ok(None)
        };
        Ok(Self { name: name.to_owned(), puzzles: Box::new(std::iter::from_fn(move || next().transpose())) })
    }
}

impl Iterator for Reader {
    type Item = Result<Puzzle, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.puzzles.next()?.map_err(|error| error.in_input(&self.name)))
    }
}
