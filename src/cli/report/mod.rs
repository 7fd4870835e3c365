//! The `report` command: `read` takes files to rows, `runs` joins shards, `groups` sums up, and `views` shows it.

mod cells;
mod figures;
mod groups;
mod read;
mod runs;
mod views;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use monster_sudoku::batch::Destination;

use super::{Exit, Failure};
use groups::By;

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files written by --report, folders of them, or - for standard input. Ratios are against the first
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// What to group puzzles by. Several may be given, as in box,blanks
    #[arg(long, value_name = "KEY", value_delimiter = ',', ignore_case = true, default_value = "box")]
    by: Vec<By>,
    /// Write here instead of to standard output: OUT.csv, OUT.md, OUT.svg or OUT.txt
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write [default: the extension of OUT, or else table]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<View>,
    /// Show every file by itself, even those that look like shards of one run
    #[arg(long)]
    separate: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum View {
    #[value(alias = "txt")]
    Table,
    Csv,
    #[value(alias = "markdown")]
    Md,
    Svg,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let view = match (args.to, args.output.as_deref().and_then(Path::extension)) {
        (Some(view), _) => view,
        (None, None) => View::Table,
        (None, Some(extension)) => View::from_str(&extension.to_string_lossy(), true)
            .map_err(|_| format!("cannot write a .{} file; use .csv, .md, .svg or .txt", extension.display()))?,
    };
    let files = files(&args.paths)?;
    let inputs = files.iter().map(PathBuf::as_path).filter(|&file| file != "-");
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    if Destination::collides(output, inputs) {
        return Err(format!("{} is one of the reports; choose another output", output.display()).into());
    }
    let reports = files.iter().map(|file| read::report(file)).collect::<Result<_, _>>()?;
    let runs = runs::join_shards(reports, args.separate);
    if runs.iter().all(|run| run.rows.is_empty()) {
        return Err("there are no puzzles in the reports".into());
    }
    let summary = groups::Summary::new(&runs, &args.by);
    let text = match view {
        View::Table => views::terminal(&summary),
        View::Csv => views::csv(&summary),
        View::Md => views::markdown(&summary),
        View::Svg => views::chart(&summary).ok_or("no puzzle in the reports has a size and a time to draw")?,
    };
    let mut destination = Destination::open(Some(output))?;
    destination.write_all(text.as_bytes())?;
    destination.commit()?;
    Ok(Exit::Success)
}

/// A folder stands for the CSV files in it.
fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let listed = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut found: Vec<PathBuf> = listed.map_err(|cause| format!("{}: {cause}", path.display()))?;
        found.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")));
        if found.is_empty() {
            return Err(format!("{}: there is no .csv file in this folder", path.display()).into());
        }
        found.sort();
        files.append(&mut found);
    }
    Ok(files)
}
