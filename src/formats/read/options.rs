//! What the user can say about an input.

use std::str::FromStr;

use crate::model::{FirstSymbol, Regions, Rules, Shape, UnknownName, by_name};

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
