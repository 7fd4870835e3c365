//! The names of the formats.

use std::path::Path;

use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// A way of writing grids.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray, EnumString, VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[non_exhaustive]
pub enum Format {
    /// One row a line, in numbers, with an empty line between grids.
    #[default]
    Csv,
    /// Aligned text with the boxes drawn.
    Grid,
    /// One puzzle a line, one character a cell.
    Line,
    /// An array of rows, or an array of those for several grids.
    Json,
    /// A NumPy array of 16-bit numbers: 2-D, or 3-D for several grids.
    Npy,
    /// An Excel workbook with a sheet for each grid.
    Xlsx,
    /// A picture of one grid. It cannot be read back.
    Png,
    /// One puzzle as a DIMACS formula. It cannot be read back.
    Cnf,
    /// Pages to print. They cannot be read back.
    Pdf,
    /// A JSON object a line, with a puzzle, its answer and how solving it ended.
    Jsonl,
    /// The same as rows of CSV.
    Records,
}

/// A word that is not one of an option's values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{found}` is not one of {}", expected.join(", "))]
pub struct UnknownName {
    found: String,
    expected: &'static [&'static str],
}

impl UnknownName {
    pub(crate) fn among<T: VariantNames>(found: &str) -> Self {
        Self { found: found.to_owned(), expected: T::VARIANTS }
    }
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;

    /// The format that a file's extension names. `.txt` names none, since it suits several.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?.to_str()?;
        if extension.eq_ignore_ascii_case("ndjson") { Some(Self::Jsonl) } else { extension.parse().ok() }
    }

    /// The word that [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The usual extension of a file, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Grid | Self::Line => "txt",
            Self::Records => "csv",
            _ => self.name(),
        }
    }

    /// Whether the bytes are unfit for a terminal.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Npy | Self::Xlsx | Self::Png | Self::Pdf)
    }

    /// Whether a file can hold more than one grid.
    pub fn holds_many(self) -> bool {
        !matches!(self, Self::Png | Self::Cnf)
    }
}
