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
use std::str::FromStr;

pub use error::{ReadError, ReadErrorKind};
use error::{Result, ambiguous, malformed, quoted, unsupported};
use tables::{Draft, Source};
pub(super) use tokens::said::is_read_as_rules;

use crate::model::{FirstSymbol, Format, Grid, Puzzle, Regions, Rules, Shape, UnknownName, by_name};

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
    /// Whether to read the solution of a row or an object that has one, in place of its puzzle.
    pub solutions: bool,
    /// Bytes that reading one grid may take. By default, what the machine or its cgroup has available.
    pub memory_limit: Option<u64>,
    /// The rules of every puzzle, in place of those that the file names. Its map of regions stands beside diagonals or
    /// windows, and otherwise does not.
    pub rules: Option<Rules>,
    /// The regions of every puzzle, in place of its boxes or its map.
    pub regions: Option<Regions>,
    /// Whether to memory-map the text of a giant file, on Unix, which is faster. The first mapping installs a `SIGBUS`
    /// handler, which turns a file truncated meanwhile into an error and leaves other faults to the handler before it.
    pub memory_map: bool,
}

/// The puzzles of one input, in order. After a bad puzzle it goes on with the next where it can.
///
/// An input without any puzzle yields an error, so there is always at least one item. Giants are parsed on the
/// current rayon pool.
pub struct Reader {
    name: String,
    options: ReadOptions,
    /// Absent once the input has ended or is beyond repair.
    source: Option<Box<dyn Source>>,
    /// What was read in search of a map of regions, and is none.
    ahead: Option<Result<Option<Draft>>>,
    started: bool,
}

impl Reader {
    /// Opens a file or a named pipe. The content decides how it is read, never the name.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::new(&path.as_ref().display().to_string(), tables::open_file(path.as_ref(), options), options)
    }

    /// Reads a stream. `name` stands for it in messages.
    pub fn from_read(name: &str, input: impl Read + Send + 'static, options: &ReadOptions) -> Result<Self> {
        Self::new(name, tables::open(Box::new(input), None, options), options)
    }

    fn new(name: &str, source: Result<Box<dyn Source>>, options: &ReadOptions) -> Result<Self> {
        let source = Some(source.map_err(|error| error.in_input(name))?);
        Ok(Self { name: name.to_owned(), options: options.clone(), source, ahead: None, started: false })
    }

    /// The next grid. If it has the side of `puzzle`, it is read with that puzzle's symbols, box and rules.
    pub fn next_answering(&mut self, puzzle: Option<&Puzzle>) -> Option<Result<Puzzle>> {
        let (source, started) = (self.source.as_deref_mut()?, std::mem::replace(&mut self.started, true));
        let found = match self.ahead.take().unwrap_or_else(|| source.next_draft(&self.options)) {
            Ok(Some(mut draft)) => puzzles::join_map(&mut draft, source, &self.options).and_then(|ahead| {
                self.ahead = ahead;
                puzzles::finish(&mut draft, &self.options, puzzle)
            }),
            Ok(None) if started => {
                self.source = None;
                return None;
            }
            Ok(None) => Err(malformed("no puzzle was found in it").ending()),
            Err(error) => Err(error),
        };
        self.source.take_if(|_| found.as_ref().is_err_and(|error| error.is_final));
        Some(found.map_err(|error| error.in_input(&self.name)))
    }

    /// The next puzzle, if it is a 9×9 that nothing needs to be settled about.
    #[inline]
    fn next_plain(&mut self) -> Option<Puzzle> {
        let ReadOptions { shape, first_symbol: None, rules: None, regions: None, .. } = self.options else {
            return None;
        };
        let nine = Shape::new(3, 3).ok().filter(|&nine| self.ahead.is_none() && shape.is_none_or(|it| it == nine))?;
        let grid = Grid::from_valid_cells(nine, self.source.as_mut()?.next_plain_nine()?);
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
    let source = tables::open_file(path.as_ref(), &ReadOptions::default());
    source.and_then(puzzles::first_map).map_err(|error| error.in_input(&path.as_ref().display().to_string()))
}
