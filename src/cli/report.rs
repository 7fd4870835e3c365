//! The `report` command.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use monster_sudoku::batch::summary::{self, By, Summary, View};
use monster_sudoku::batch::{Destination, Event, check_paths};

use super::{Exit, Failure};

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
    /// Show every file by itself, even the shards of one run
    #[arg(long)]
    separate: bool,
    /// Set size against blank fraction, with the share solved and the median time. --by method tints it by method
    #[arg(long)]
    map: bool,
    /// Write the rows themselves, one for each puzzle, as one CSV report
    #[arg(long, conflicts_with_all = ["by", "separate", "map"])]
    merge: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    let extension = output.extension().filter(|_| args.to.is_none()).map(|extension| extension.to_string_lossy());
    let refusal = |extension| format!("cannot write a .{extension} file; use .csv, .md, .svg or .txt");
    let view = extension.map(|it| View::from_str(&it, true).map_err(|_| refusal(it))).transpose()?.or(args.to);
    if args.merge && view.is_some_and(|view| view != View::Csv) {
        return Err("--merge writes only CSV; name the output OUT.csv".into());
    }
    // The allocator would otherwise keep the pages of every list that has been outgrown.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    let files = summary::files(&args.paths);
    check_paths(files.iter().map(PathBuf::as_path), [(output, "the summary")])?;
    let mut destination = Destination::open(Some(output))?;
    let tell = &|event: Event<'_>| match event {
        Event::Note(text) => say!("note: {text}"),
        Event::Warning(text) => say!("warning: {text}"),
        _ => (),
    };
    if args.merge {
        summary::merge(&files, &mut destination, tell)?;
    } else {
        let (summary, view) = (Summary::read(&files, args.separate, tell)?, view.unwrap_or(View::Table));
        let text = if args.map { summary.map(&args.by, view) } else { summary.show(&args.by, view) };
        destination.write_all(text?.as_bytes())?;
    }
    destination.commit()?;
    Ok(Exit::Success)
}
