//! What the user can say about an output.

use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::model::{Format, UnknownName, by_name};

/// The size of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Paper {
    /// 210 by 297 mm.
    #[default]
    A4,
    /// 8½ by 11 inches.
    Letter,
}

impl FromStr for Paper {
    type Err = UnknownName;

    fn from_str(word: &str) -> Result<Self, UnknownName> {
        by_name(word, &[("a4", Self::A4), ("letter", Self::Letter)])
    }
}

/// How to write, besides the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Cells alone: numbers from 1, `0` for a blank, and nothing of the puzzle's name, box, rules or symbols.
    pub bare: bool,
    /// The grids on a page of `pdf`, as long as they stay large enough to read. One by default.
    pub per_page: Option<NonZeroUsize>,
    /// The pages of `pdf`.
    pub paper: Paper,
    /// Whether a `pdf` has the puzzles first and their answers at the back.
    pub answers: bool,
}

impl WriteOptions {
    /// A drawing, a formula and a record have no bare form.
    pub fn is_bare_in(&self, format: Format) -> bool {
        self.bare && !matches!(format, Format::Png | Format::Pdf | Format::Cnf | Format::Jsonl | Format::Records)
    }
}
