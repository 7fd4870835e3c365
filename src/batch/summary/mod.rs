//! Tables, charts and merged rows from the reports of a [`Job`](super::Job), of any release.

// `read` takes a file to rows, `groups` sums them up as they come, `runs` joins shards, and `views` and `map` show it.
#[doc(hidden)]
pub mod figures;
mod groups;
mod map;
mod merge;
mod read;
mod runs;
mod views;

use std::{io, path::Path, path::PathBuf};

pub use groups::By;
pub use merge::merge;
pub use runs::Summary;
pub use views::View;

/// Why reports could not be summed up or merged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// A file cannot be opened, is no report or has a bad cell, as the text says.
    #[error("{}: {}", .0.display(), .1)]
    Unreadable(PathBuf, String),
    /// The reports have no rows.
    #[error("there are no puzzles in the reports")]
    NoPuzzles,
    /// No row has what a chart needs.
    #[error("no puzzle in the reports has a size and a time to draw")]
    NothingToDraw,
    /// The merged rows could not be written.
    #[error(transparent)]
    Unwritable(#[from] io::Error),
}

/// The paths, with each folder replaced by the CSV files in it. One that has none stays, and fails when it is read.
pub fn files(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_csv = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    super::Input::list_except(paths, &|path| path.is_dir() || !is_csv(path)).into_iter().map(|it| it.path).collect()
}
