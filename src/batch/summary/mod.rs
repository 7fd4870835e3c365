//! Tables, charts and merged rows from the reports of a [`Job`](super::Job), of any release.

// `read` takes a file to rows, `groups` sums them up as they come, `runs` joins shards, and `views` and `map` show it.
mod cells;
mod figures;
mod groups;
mod map;
mod merge;
mod read;
mod runs;
mod views;

use std::path::PathBuf;
use std::{fs, io};

pub use groups::By;
pub use merge::merge;
use runs::Run;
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

/// What a reader of the result should be told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// How the reports were taken.
    Note(String),
    /// Rows are missing or were left out.
    Warning(String),
}

/// The figures of one or more runs. Ratios are against the first.
pub struct Summary {
    runs: Vec<Run>,
}

impl Summary {
    /// Reads reports, where `-` is standard input. Shards of one run are joined, unless they are to stay `separate`.
    pub fn read(files: &[PathBuf], separate: bool, tell: &mut dyn FnMut(Notice)) -> Result<Self, ReportError> {
        let reports = files.iter().map(|file| Run::read(file, tell)).collect::<Result<Vec<_>, _>>()?;
        if reports.iter().all(|report| report.tallies.is_empty()) {
            return Err(ReportError::NoPuzzles);
        }
        Ok(Self { runs: runs::named(reports, separate, tell) })
    }
}

/// The paths, with each folder replaced by the CSV files in it.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, ReportError> {
    let files_of = |path: &PathBuf| {
        if !path.is_dir() {
            return Ok(vec![path.clone()]);
        }
        let listed = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut found: Vec<PathBuf> = listed.map_err(|cause| cause.to_string())?;
        found.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")));
        found.sort();
        if found.is_empty() { Err("there is no .csv file in this folder".to_owned()) } else { Ok(found) }
    };
    let lists = paths.iter().map(|path| files_of(path).map_err(|cause| ReportError::Unreadable(path.clone(), cause)));
    Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
}
