//! Bytes to puzzles, in stages. Each imports only from those before it.
//!
//! | Stage | Job |
//! |---|---|
//! | `container` | Unwraps and decodes the bytes |
//! | `lines` | Cuts text into lines |
//! | `tokens` | Cuts a line into cells and words |
//! | `tables` | Finds squares of cells in any format, and what is said of them |
//! | `puzzles` | Settles their symbols, boxes and rules, in the same way for all formats |

mod container;
mod error;
mod limits;
mod lines;
mod puzzles;
mod tables;
mod tokens;

use std::io::Read;
use std::path::Path;

pub use error::{ReadError, ReadErrorKind};
use error::{Result, ambiguous, malformed, quoted, unsupported};
use strum::{EnumString, VariantNames};
use tables::{Draft, Source};
pub(super) use tokens::said::is_read_as_rules;

use crate::model::{FirstSymbol, Format, Grid, Puzzle, Regions, Rules, Shape, UnknownName};

/// What a line of sixteen characters, or of any other length that could be either, stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[non_exhaustive]
pub enum Layout {
    /// One row of a grid.
    Grid,
    /// A whole puzzle.
    Line,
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
    /// Whether to read the solution of a row or an object that has one, in place of its puzzle.
    pub solutions: bool,
    /// Bytes that reading one grid may take. By default, what the machine or its cgroup has available.
    pub memory_limit: Option<u64>,
    /// The rules of every puzzle, in place of those that the file names. Its map of regions stands beside diagonals or
    /// windows, and otherwise does not.
    pub rules: Option<Rules>,
    /// The regions of every puzzle, in place of its boxes or its map.
    pub regions: Option<Regions>,
    /// Whether to leave out the other columns of a table, which only `jsonl` and `records` write. That is faster.
    pub without_columns: bool,
}

/// The puzzles of one input, in order. After a bad puzzle it goes on with the next where it can.
///
/// An input without any puzzle yields an error, so there is always at least one item. Giants are parsed on the
/// current rayon pool.
pub struct Reader {
    name: String,
    options: ReadOptions,
    source: Box<dyn Source>,
    /// What was read in search of a map of regions, and is none.
    ahead: Option<Result<Option<Draft>>>,
    started: bool,
    /// Whether the input is used up or beyond repair.
    has_ended: bool,
}

impl Reader {
    /// Opens a file or a named pipe. The content decides how it is read, never the name.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let input = container::open(path.as_ref()).map_err(|error| ReadError::from(error).in_input(&name))?;
        Self::from_read(&name, input, options)
    }

    /// Reads a stream. `name` stands for it in messages.
    pub fn from_read(name: &str, input: impl Read + Send + 'static, options: &ReadOptions) -> Result<Self> {
        let source = tables::open(Box::new(input), options).map_err(|error| error.in_input(name))?;
        Ok(Self { name: name.into(), options: options.clone(), source, ahead: None, started: false, has_ended: false })
    }

    /// The next grid. If it has the side of `puzzle`, it is read with that puzzle's symbols, box and rules.
    pub fn next_answering(&mut self, puzzle: Option<&Puzzle>) -> Option<Result<Puzzle>> {
        let (source, options) = (Some(&mut *self.source).filter(|_| !self.has_ended)?, &self.options);
        let started = std::mem::replace(&mut self.started, true);
        let next = self.ahead.take().unwrap_or_else(|| source.next_draft(options)).transpose();
        self.has_ended = next.is_none();
        let next = next.or_else(|| (!started).then(|| Err(malformed("no puzzle was found in it"))))?;
        let found = next.and_then(|mut draft| {
            self.ahead = puzzles::join_map(&mut draft, source, options)?;
            puzzles::finish(&mut draft, options, puzzle)
        });
        self.has_ended |= found.as_ref().is_err_and(|error| error.is_final);
        Some(found.map_err(|error| error.in_input(&self.name)))
    }

    /// The next puzzle, if it is a 9×9 that nothing needs to be settled about.
    #[inline]
    fn next_plain(&mut self) -> Option<Puzzle> {
        let (ReadOptions { shape, first_symbol, rules, regions, .. }, nine) = (&self.options, Shape::new(3, 3).ok()?);
        let is_open = first_symbol.is_none() && rules.is_none() && regions.is_none() && shape.unwrap_or(nine) == nine;
        let source = Some(&mut self.source).filter(|_| is_open && self.ahead.is_none() && !self.has_ended)?;
        let grid = Grid::from_valid_cells(nine, source.next_plain_nine()?);
        let (name, symbols, declared, details) = Default::default();
        Some(Puzzle { grid, name, symbols, format: Format::Line, declared, details })
    }
}

impl Iterator for Reader {
    type Item = Result<Puzzle>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.next_plain().map(Ok).or_else(|| self.next_answering(None))
    }
}

impl std::iter::FusedIterator for Reader {}

impl std::fmt::Debug for Reader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reader").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The first map of regions in a file: a square of any labels, in any format that a puzzle may have.
pub fn read_regions(path: impl AsRef<Path>) -> Result<Regions> {
    let Reader { name, source, .. } = Reader::open(path, &ReadOptions::default())?;
    puzzles::first_map(source).map_err(|error| error.in_input(&name))
}
