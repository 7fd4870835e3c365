//! The `convert` command.

use std::fs;
use std::path::{Path, PathBuf};

use monster_sudoku::batch::{Input, Job, Output, puzzle_label};
use monster_sudoku::formats::{Entry, WriteError};

use super::reading::puzzles_aloud;
use super::{Exit, Failure, OutputFlags, ReadFlags, Threads, finish_output};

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
    let mut exit = Exit::Success;
    for sharing in job.destinations()?.chunk_by(|(_, one), (_, other)| one == other) {
        let path = sharing[0].1.as_deref();
        let is_in_folder = path != job.output.as_deref();
        if let Some(folder) = path.and_then(Path::parent).filter(|_| is_in_folder) {
            fs::create_dir_all(folder).map_err(|cause| format!("cannot write into {}: {cause}", folder.display()))?;
        }
        let output = if is_in_folder { Output::open_as(path, job.format) } else { Output::open(path, job.format) };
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
    for (puzzle, index) in puzzles_aloud(input, &read.options()).zip(1..) {
        if let Some(puzzle) = puzzle {
            match output.write(&Entry::of(&puzzle)) {
                Ok(()) => continue,
                // The rest of a list may be refused for the same reason.
                Err(WriteError::DoesNotFit(reason)) if reason == last_refusal => {}
                Err(WriteError::DoesNotFit(reason)) => {
                    say!("error: {}: {reason}", puzzle_label(&input.name(), index, puzzle.name.as_deref()));
                    last_refusal = reason;
                }
                Err(failure) => return Err(failure.into()),
            }
        }
        is_whole = false;
        output.write_gap(&input.name(), index)?;
    }
    Ok(is_whole)
}
