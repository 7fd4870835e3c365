//! Bytes to puzzles, in stages. Each imports only from those before it.
//!
//! | Stage | Job |
//! |---|---|
//! | `container` | Unwraps and decodes the bytes, and tells the formats apart |
//! | `lines` | Cuts text into lines |
//! | `tokens` | Cuts a line into cells and words |
//! | `tables` | Finds squares of cells in any format, and what is said of them |
//! | `puzzles` | Settles their symbols, boxes and rules, in the same way for all formats |

mod container;
mod error;
mod limits;
mod lines;
mod options;
mod puzzles;
mod tables;
mod tokens;

use std::fmt;
use std::io::Read;
use std::iter::FusedIterator;
use std::path::Path;

use container::Content;
pub use error::{ReadError, ReadErrorKind};
pub use options::{Layout, ReadOptions};
use puzzles::Puzzles;

use crate::model::{Puzzle, Regions};

/// The puzzles of one input, in order. After a bad puzzle it goes on with the next where it can.
///
/// An input without any puzzle yields an error, so there is always at least one item. Giants are parsed on the
/// current rayon pool.
pub struct Reader {
    name: String,
    options: ReadOptions,
    /// Absent once the input has ended or is beyond repair.
    source: Option<Puzzles>,
    started: bool,
}

impl Reader {
    /// Opens a file or a named pipe. The content decides how it is read, never the name.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, ReadError> {
        Self::new(&path.as_ref().display().to_string(), container::open_file(path.as_ref()), options)
    }

    /// Reads a stream. `name` stands for it in messages.
    pub fn from_read(name: &str, input: impl Read + Send + 'static, options: &ReadOptions) -> Result<Self, ReadError> {
        Self::new(name, container::open(Box::new(input), None, 0), options)
    }

    fn new(name: &str, content: Result<Content, ReadError>, options: &ReadOptions) -> Result<Self, ReadError> {
        let tables = content.and_then(|content| tables::open(content, options));
        let source = Puzzles::new(tables.map_err(|error| error.in_input(name))?);
        Ok(Self { name: name.to_owned(), options: options.clone(), source: Some(source), started: false })
    }

    /// The next grid. If it has the side of `puzzle`, it is read with that puzzle's symbols, box and rules.
    pub fn next_answering(&mut self, puzzle: Option<&Puzzle>) -> Option<Result<Puzzle, ReadError>> {
        let started = std::mem::replace(&mut self.started, true);
        let error = match self.source.as_mut()?.next_puzzle(&self.options, puzzle) {
            Ok(Some(puzzle)) => return Some(Ok(puzzle)),
            Ok(None) if started => {
                self.source = None;
                return None;
            }
            Ok(None) => ReadError::malformed("no puzzle was found in it").ending(),
            Err(error) => error,
        };
        self.source.take_if(|_| error.is_final());
        Some(Err(error.in_input(&self.name)))
    }
}

/// The first map of regions in a file: a square of any labels, in any format that a puzzle may have.
pub fn read_regions(path: impl AsRef<Path>) -> Result<Regions, ReadError> {
    let tables = container::open_file(path.as_ref()).and_then(|content| tables::open(content, &ReadOptions::default()));
    tables.and_then(puzzles::first_map).map_err(|error| error.in_input(&path.as_ref().display().to_string()))
}

/// Whether a name would be read as rules, unless a key states those.
pub(super) fn is_read_as_rules(name: &str) -> bool {
    let mut said = tokens::said::SaidRules::default();
    name.starts_with("Sudoku X ")
        || said.add_title(name.as_bytes())
        || said.add_title(name.replace('_', " ").as_bytes())
        || said.unread.is_some()
}

impl Iterator for Reader {
    type Item = Result<Puzzle, ReadError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.source.as_mut()?.next_plain(&self.options).map(Ok).or_else(|| self.next_answering(None))
    }
}

impl FusedIterator for Reader {}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("name", &self.name).field("options", &self.options).finish_non_exhaustive()
    }
}
