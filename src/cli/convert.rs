//! The `convert` command.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use monster_sudoku::batch::{Input, Job, Output, puzzle_label};
use monster_sudoku::formats::{Entry, Format, WriteError};
use monster_sudoku::{MAX_SIDE, Options, Puzzle, for_each_in_order};
use xxhash_rust::xxh3::xxh3_128;

use super::reading::puzzles;
use super::{Exit, Failure, OutputFlags, ReadFlags, Threads, finish_output};

/// The time for showing that words which were not understood as rules do not matter, and need not be passed on.
const SETTLING: Duration = Duration::from_secs(5);

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write each classic 9×9 in its minlex form, which puzzles that are the same up to symmetry share
    #[arg(long)]
    canonical: bool,
    /// Keep only the first classic 9×9 of each form, over all the inputs
    #[arg(long)]
    distinct: bool,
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
    let (mut exit, mut seen) = (Exit::Success, HashSet::new());
    for sharing in job.destinations()?.chunk_by(|(_, one), (_, other)| one == other) {
        let path = sharing[0].1.as_deref();
        let output = match path.filter(|_| path != job.output.as_deref()) {
            Some(path) => Output::in_folder(path, job.format),
            None => Output::open(path, job.format),
        };
        let (mut output, mut is_whole, known) = (output?.with(options), true, seen.len());
        for (input, _) in sharing {
            is_whole &= convert(input, args, &mut seen, &mut output)?;
        }
        let is_empty = args.distinct && seen.len() == known;
        match path.filter(|path| path.is_file()).map(|path| path.display()) {
            Some(path) if !is_whole => say!("{path} is unchanged, since not every puzzle was converted"),
            Some(path) if is_empty => Err(format!("no puzzle is left for {path}; remove that earlier file"))?,
            _ => finish_output(output)?,
        }
        exit = exit.max(if is_whole { Exit::Success } else { Exit::Error });
    }
    Ok(exit)
}

/// Says whether every puzzle was written. The error ends the command. `seen` has a hash of each form so far.
fn convert(input: &Input, args: &Args, seen: &mut HashSet<u128>, output: &mut Output) -> Result<bool, Failure> {
    let (mut is_whole, mut last_refusal, mut repeats, mut failure) = (true, String::new(), 0_u64, None);
    let (source, mut limits, known) = (input.name(), Options::default(), seen.len());
    let format = args.output.to.or_else(|| Format::from_path(args.output.output.as_ref()?));
    let mut options = args.read.options();
    options.without_columns = !matches!(format, Some(Format::Jsonl | Format::Records));
    limits.time_limit = Some(SETTLING);
    let label = |index, puzzle: &Puzzle| puzzle_label(&source, index, puzzle.name.as_deref());
    let prepare = |mut puzzle: Puzzle, index, limits: &Options| -> Result<_, Failure> {
        if puzzle.unread_rules().is_some() {
            puzzle.settle_rules(limits).ok();
        }
        if !args.canonical && !args.distinct {
            return Ok((puzzle, None));
        }
        let form = puzzle.clone().into_canonical().map_err(|cause| format!("{}: {cause}", label(index, &puzzle)))?;
        let hash = xxh3_128(&Vec::from_iter(form.givens().cells().iter().map(|&symbol| symbol as u8)));
        Ok((if args.canonical { form } else { puzzle }, args.distinct.then_some(hash)))
    };
    let mut write = |prepared: Option<Result<(Puzzle, Option<u128>), Failure>>, index| -> Result<(), Failure> {
        if let Some((puzzle, form)) = prepared.transpose()? {
            if form.is_some_and(|form| !seen.insert(form)) {
                repeats += 1;
                return Ok(());
            }
            match output.write(&Entry::of(&puzzle).source(&source, index)) {
                Ok(()) => return Ok(()),
                // The rest of a list may be refused for the same reason.
                Err(WriteError::DoesNotFit(reason)) if reason == last_refusal => {}
                Err(WriteError::DoesNotFit(reason)) => {
                    say!("error: {}: {reason}", label(index, &puzzle));
                    last_refusal = reason;
                }
                Err(WriteError::LosesMeaning(reason)) => Err(format!("{}: {reason}", label(index, &puzzle)))?,
                Err(failure) => Err(failure)?,
            }
        }
        is_whole = false;
        Ok(output.write_gap(&source, index)?)
    };
    // Only the forms are worth several threads, and those are of 9×9s.
    for_each_in_order(
        puzzles(input, &options),
        if args.canonical || args.distinct { 9 } else { MAX_SIDE },
        &limits,
        |(puzzle, index), limits| (puzzle.map(|puzzle| prepare(puzzle, index, limits)), index),
        |(prepared, index)| {
            failure = write(prepared, index).err();
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    failure.map_or(Ok(()), Err)?;
    if repeats > 0 {
        let all = repeats + (seen.len() - known) as u64;
        say!("note: {source}: left out {repeats} of {all}, as the same up to symmetry as an earlier puzzle");
    }
    Ok(is_whole)
}
