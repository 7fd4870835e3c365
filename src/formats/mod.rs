//! Puzzle files: bytes to puzzles and back.
//!
//! ```
//! use monster_sudoku::formats::{Entry, Format, ReadOptions, Reader, Writer};
//!
//! let mut writer = Writer::new(Vec::new(), Format::Csv);
//! for puzzle in Reader::from_read("example", &b"1..4.41.2..3.32."[..], &ReadOptions::default())? {
//!     writer.write(&Entry::of(&puzzle?))?;
//! }
//! assert_eq!(writer.finish()?, b"1,0,0,4\n0,4,1,0\n2,0,0,3\n0,3,2,0\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod read;
#[cfg(all(test, feature = "excel", feature = "sat"))]
mod tests;
mod write;

pub use read::{Layout, ReadError, ReadErrorKind, ReadOptions, Reader, read_regions};
pub(crate) use write::text_cell;
pub use write::{Entry, Paper, WriteError, WriteOptions, Writer};

pub use crate::model::{FirstSymbol, Format, Puzzle, Symbols, UnknownName};
