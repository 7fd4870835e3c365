//! The `convert` command.

use std::path::PathBuf;
use std::time::Duration;

use monster_sudoku::Options;
use monster_sudoku::batch::{Input, Job, Output, puzzle_label};
use monster_sudoku::formats::{Entry, WriteError};

use super::reading::Puzzles;
use super::{Exit, Failure, OutputFlags, ReadFlags, Threads, finish_output};

/// The time for showing that words which were not understood as rules do not matter, and need not be passed on.
const SETTLING: Duration = Duration::from_secs(5);

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    read: ReadFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let options = args.output.options()?;
    args.threads.start()?;
    let mut job = Job::default();
    (job.inputs, job.output, job.format) = (args.paths.clone(), args.output.output.clone(), args.output.to);
    job.also_read = args.read.files().map(Into::into).collect();
    let mut exit = Exit::Success;
    for sharing in job.destinations()?.chunk_by(|(_, one), (_, other)| one == other) {
        let path = sharing[0].1.as_deref();
        let output = match path.filter(|_| path != job.output.as_deref()) {
            Some(path) => Output::in_folder(path, job.format),
            None => Output::open(path, job.format),
        };
        let (mut output, mut is_whole) = (output?.with(options), true);
        for (input, _) in sharing {
            is_whole &= convert(input, &args.read, &mut output)?;
        }
        match path.filter(|path| !is_whole && path.is_file()) {
            Some(path) => say!("{} is unchanged, since not every puzzle was converted", path.display()),
            None => finish_output(output)?,
        }
        exit = exit.max(if is_whole { Exit::Success } else { Exit::Error });
    }
    Ok(exit)
}

/// Says whether every puzzle was written. The error is the output's, and ends the command.
fn convert(input: &Input, read: &ReadFlags, output: &mut Output) -> Result<bool, Failure> {
    let (mut is_whole, mut last_refusal) = (true, String::new());
    let (source, mut limits) = (input.name(), Options::default());
    limits.time_limit = Some(SETTLING);
    for (puzzle, index) in Puzzles::open(input, &read.options()).zip(1..) {
        if let Some(mut puzzle) = puzzle {
            if puzzle.unread_rules().is_some() {
                puzzle.settle_rules(&limits).ok();
            }
            match output.write(&Entry::of(&puzzle).source(&source, index)) {
                Ok(()) => continue,
                // The rest of a list may be refused for the same reason.
                Err(WriteError::DoesNotFit(reason)) if reason == last_refusal => {}
                Err(WriteError::DoesNotFit(reason)) => {
                    say!("error: {}: {reason}", puzzle_label(&source, index, puzzle.name.as_deref()));
                    last_refusal = reason;
                }
                Err(WriteError::LosesMeaning(reason)) => {
                    return Err(format!("{}: {reason}", puzzle_label(&source, index, puzzle.name.as_deref())).into());
                }
                Err(failure) => return Err(failure.into()),
            }
        }
        is_whole = false;
        output.write_gap(&source, index)?;
    }
    Ok(is_whole)
}
