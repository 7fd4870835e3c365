//! The `check` command.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::HumanCount;
use monster_sudoku::batch::{Destination, Input, check_paths, puzzle_label};
use monster_sudoku::formats::Puzzle;
use monster_sudoku::{AnswerError, CountError, Options};

use super::quantities::parse_time;
use super::reading::Puzzles;
use super::{Exit, Failure, ReadFlags, Threads};

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Require full answers to the puzzles in FILE, in their order; one puzzle serves for every grid
    #[arg(long, value_name = "FILE")]
    puzzle: Option<PathBuf>,
    /// List every clash, and not only the first
    #[arg(long)]
    all: bool,
    /// List the givens whose removal alone gives a puzzle a solution, each with a symbol that would fit
    #[arg(long, conflicts_with = "puzzle")]
    suspects: bool,
    /// Stop looking for the suspects of a puzzle, or testing whether words about its rules matter, after this long
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = parse_time)]
    time_limit: Duration,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    read: ReadFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let inputs = Input::list(&args.paths);
    let read = inputs.iter().map(Input::given_path).chain(args.puzzle.as_deref()).chain(args.read.files());
    check_paths(read, [(Path::new("-"), "the verdicts")])?;
    args.threads.start()?;
    let mut limits = Options::default();
    limits.time_limit = Some(args.time_limit);
    let mut out = BufWriter::new(Destination::open(None)?);
    let exit = match &args.puzzle {
        Some(path) => check_answers(args, &inputs, &Input::new(path), &limits, &mut out),
        None => check_puzzles(args, &inputs, &limits, &mut out),
    };
    out.flush()?;
    exit
}

fn check_puzzles(args: &Args, inputs: &[Input], limits: &Options, out: &mut impl Write) -> Result<Exit, Failure> {
    let (options, mut exit) = (args.read.options(), Exit::Success);
    for input in inputs {
        let (source, mut puzzles) = (input.name(), Puzzles::open(input, &options).zip(1..).peekable());
        while let Some((puzzle, index)) = puzzles.next() {
            let label = label(&source, index, puzzle.as_ref());
            exit = exit.max(match settled(puzzle, &label, limits) {
                Ok(puzzle) if args.suspects => {
                    let is_alone = inputs.len() == 1 && index == 1 && puzzles.peek().is_none();
                    list_suspects(&puzzle, &label, is_alone, limits, out)?
                }
                Err(exit) if args.suspects => exit,
                puzzle => tell(puzzle.map(|puzzle| faults(&puzzle, None, args.all)), &label, out)?,
            });
        }
    }
    Ok(exit)
}

fn check_answers(
    args: &Args,
    inputs: &[Input],
    posed: &Input,
    limits: &Options,
    out: &mut impl Write,
) -> Result<Exit, Failure> {
    let (mut options, mut exit) = (args.read.options(), Exit::Success);
    let (source, puzzles) = (posed.name(), Puzzles::open(posed, &options).zip(1..));
    options.solutions = true;
    let mut puzzles = puzzles.map(|(puzzle, index)| {
        let label = label(&source, index, puzzle.as_ref());
        settled(puzzle, &label, limits)
    });
    // The puzzle for the next grid, and how many have had one.
    let (mut puzzle, mut answered) = (puzzles.next(), 0);
    let mut second = puzzles.next();
    let serves_all = second.is_none();
    for input in inputs {
        let (name, mut answers, mut index) = (input.name(), Puzzles::open(input, &options), 0);
        while let Some(answer) = answers.next_answering(puzzle.as_ref().and_then(|puzzle| puzzle.as_ref().ok())) {
            (index, answered) = (index + 1, answered + 1);
            let label = label(&name, index, answer.as_ref());
            let found = match (&puzzle, &answer) {
                (None, _) => return Err(format!("{label}: {source} has only {} puzzles", answered - 1).into()),
                (Some(Err(exit)), _) => Err(*exit),
                (_, None) => Err(Exit::Error),
                (Some(Ok(puzzle)), Some(answer)) => Ok(faults(answer, Some(puzzle), args.all)),
            };
            exit = exit.max(tell(found, &label, out)?);
            if !serves_all {
                puzzle = second.take().or_else(|| puzzles.next());
            }
        }
    }
    Ok(exit.max(match puzzle.filter(|_| !serves_all) {
        None => Exit::Success,
        Some(Err(exit)) => exit,
        Some(Ok(_)) => {
            say!("{source}: the puzzles after number {answered} have no answer");
            Exit::Rejected
        }
    }))
}

fn label(source: &str, index: u64, puzzle: Option<&Puzzle>) -> String {
    puzzle_label(source, index, puzzle.and_then(|puzzle| puzzle.name.as_deref()))
}

/// A puzzle that was read, and whose rules are all known.
fn settled(puzzle: Option<Puzzle>, label: &str, limits: &Options) -> Result<Puzzle, Exit> {
    let mut puzzle = puzzle.ok_or(Exit::Error)?;
    match puzzle.settle_rules(limits) {
        Ok(()) => Ok(puzzle),
        Err(CountError::GaveUp(limit)) => {
            say!("{label}: gave-up: {limit} before it was known whether the words about its rules matter");
            Err(Exit::GaveUp)
        }
        Err(error) => {
            say!("error: {label}: {error}");
            Err(Exit::Error)
        }
    }
}

/// Prints the verdict on a grid.
fn tell(faults: Result<Vec<String>, Exit>, label: &str, out: &mut impl Write) -> Result<Exit, Failure> {
    faults.iter().flatten().for_each(|fault| say!("{label}: invalid: {fault}"));
    let (word, exit) = match faults {
        Ok(faults) if faults.is_empty() => ("valid", Exit::Success),
        Ok(_) => ("invalid", Exit::Rejected),
        Err(exit) => (if exit == Exit::GaveUp { "gave-up" } else { "error" }, exit),
    };
    Ok(writeln!(out, "{word}").map(|()| exit)?)
}

fn faults(found: &Puzzle, puzzle: Option<&Puzzle>, all: bool) -> Vec<String> {
    let problem = found.problem();
    let first = match puzzle {
        Some(puzzle) => check_answer(found, puzzle),
        None => problem.check().map_err(|clash| found.describe(&clash)),
    };
    let Err(first) = first else { return Vec::new() };
    let clashes = all.then(|| problem.clashes()).into_iter().flatten().map(|clash| found.symbols.describe(&clash));
    [first.clone()].into_iter().chain(clashes.filter(|clash| !first.starts_with(clash))).collect()
}

/// Prints each suspect as it is found.
fn list_suspects(
    puzzle: &Puzzle,
    label: &str,
    is_alone: bool,
    options: &Options,
    out: &mut impl Write,
) -> Result<Exit, Failure> {
    let problem = puzzle.problem();
    let mut suspects = match problem.suspects(options) {
        Ok(Some(suspects)) => suspects,
        Ok(None) => {
            say!("{label}: it has a solution, so no given is to blame");
            return Ok(Exit::Success);
        }
        Err(limit) => {
            say!("{label}: gave-up: {limit} before it was known whether there is a solution");
            return Ok(Exit::GaveUp);
        }
    };
    let (mut listed, place) = (0, if is_alone { String::new() } else { format!(" ({label})") });
    for suspect in suspects.by_ref() {
        let [given, fits] = [puzzle.givens()[suspect.cell], suspect.fits].map(|symbol| puzzle.symbols.label(symbol));
        writeln!(out, "{} holds {given}, and {fits} would fit{place}", suspect.cell)?;
        out.flush()?;
        listed += 1;
    }
    let (noun, unsettled) = (if listed == 1 { "suspect" } else { "suspects" }, HumanCount(suspects.unsettled() as u64));
    match (listed, unsettled.0) {
        (0, 0) => say!("{label}: no single given is to blame: it has no solution without any one of them"),
        (_, 0) => say!("{label}: {listed} {noun}, and no other given is to blame"),
        _ => say!("{label}: {listed} {noun}; time ran out with {unsettled} givens unsettled (--time-limit gives more)"),
    }
    Ok(if listed == 0 && unsettled.0 > 0 { Exit::GaveUp } else { Exit::Rejected })
}

/// The error gives each symbol as its own file spells it.
fn check_answer(answer: &Puzzle, puzzle: &Puzzle) -> Result<(), String> {
    puzzle.problem().verify(answer.givens()).map_err(|error| match error {
        AnswerError::Clash(clash) => answer.symbols.describe(&clash),
        AnswerError::GivenChanged { cell, given, found, .. } => {
            format!(
                "{cell} holds {}, but the puzzle gives {}",
                answer.symbols.label(found),
                puzzle.symbols.label(given)
            )
        }
        AnswerError::Excluded { cell, symbol, .. } => {
            format!("{cell} holds {}, which is ruled out there", answer.symbols.label(symbol))
        }
        other => other.to_string(),
    })
}
