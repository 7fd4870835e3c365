//! The `check` command.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::HumanCount;
use monster_sudoku::batch::{Destination, Input, check_paths, puzzle_label};
use monster_sudoku::{AnswerError, CountError, Options, Puzzle};

use super::quantities::parse_time;
use super::reading::{Notes, puzzles};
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
    let (mut limits, out) = (Options::default(), &mut BufWriter::new(Destination::open(None)?));
    limits.time_limit = Some(args.time_limit);
    let exit = match &args.puzzle {
        Some(path) => check_answers(args, &inputs, &Input::new(path), &limits, out),
        None => check_puzzles(args, &inputs, &limits, out),
    };
    out.flush()?;
    exit
}

type Checked = Result<Exit, Failure>;

fn check_puzzles(args: &Args, inputs: &[Input], limits: &Options, out: &mut dyn Write) -> Checked {
    let mut exit = Exit::Success;
    for input in inputs {
        let mut puzzles = settled(input, args, limits).enumerate().peekable();
        while let Some((before, (label, puzzle))) = puzzles.next() {
            let is_alone = args.suspects && inputs.len() == 1 && before == 0 && puzzles.peek().is_none();
            exit = exit.max(match puzzle {
                Ok(puzzle) if args.suspects => list_suspects(&puzzle, &label, is_alone, limits, out)?,
                Err(exit) if args.suspects => exit,
                puzzle => tell(puzzle.map(|puzzle| faults(&puzzle, None, args.all)), &label, out)?,
            });
        }
    }
    Ok(exit)
}

fn check_answers(args: &Args, inputs: &[Input], posed: &Input, limits: &Options, out: &mut dyn Write) -> Checked {
    let (mut options, mut exit, source) = (args.read.options(), Exit::Success, posed.name());
    let mut puzzles = settled(posed, args, limits).map(|(_, puzzle)| puzzle).peekable();
    // The puzzle for the next grid, and how many have had one.
    let (mut puzzle, mut answered, serves_all) = (puzzles.next(), 0, puzzles.peek().is_none());
    options.solutions = true;
    for input in inputs {
        let (name, mut notes, earlier) = (input.name(), Notes::on(input), answered);
        let mut reader = input.open(&options);
        let mut failure = reader.as_ref().err().cloned().map(Err);
        let mut next =
            |puzzle: Option<&Puzzle>| failure.take().or_else(|| reader.as_mut().ok()?.next_answering(puzzle));
        while let Some(answer) = next(puzzle.iter().flatten().next()).map(|found| notes.tell(found)) {
            let label = label(&name, answered - earlier + 1, answer.as_ref());
            let posed = puzzle.as_ref().ok_or_else(|| format!("{label}: {source} has only {answered} puzzles"))?;
            let found = posed.as_ref().map_err(|&exit| exit).and_then(|it| Ok((it, answer.ok_or(Exit::Error)?)));
            exit = exit.max(tell(found.map(|(puzzle, answer)| faults(&answer, Some(puzzle), args.all)), &label, out)?);
            (puzzle, answered) = (if serves_all { puzzle } else { puzzles.next() }, answered + 1);
        }
    }
    let Some(unanswered) = puzzle.filter(|_| !serves_all) else { return Ok(exit) };
    let unanswered = unanswered.inspect(|_| say!("{source}: the puzzles after number {answered} have no answer"));
    Ok(exit.max(unanswered.err().unwrap_or(Exit::Rejected)))
}

fn label(source: &str, index: u64, puzzle: Option<&Puzzle>) -> String {
    puzzle_label(source, index, puzzle.and_then(|puzzle| puzzle.name.as_deref()))
}

/// Each puzzle with its label, if it was read and all of its rules are known.
fn settled(input: &Input, args: &Args, limits: &Options) -> impl Iterator<Item = (String, Result<Puzzle, Exit>)> {
    let source = input.name();
    puzzles(input, &args.read.options()).map(move |(puzzle, index)| {
        let label = label(&source, index, puzzle.as_ref());
        let settled = puzzle.ok_or(Exit::Error).and_then(|mut puzzle| match puzzle.settle_rules(limits) {
            Ok(()) => Ok(puzzle),
            Err(CountError::GaveUp(limit)) => {
                say!("{label}: gave-up: {limit} before it was known whether the words about its rules matter");
                Err(Exit::GaveUp)
            }
            Err(error) => {
                say!("error: {label}: {error}");
                Err(Exit::Error)
            }
        });
        (label, settled)
    })
}

/// Prints the verdict on a grid.
fn tell(faults: Result<Vec<String>, Exit>, label: &str, out: &mut dyn Write) -> Checked {
    faults.iter().flatten().for_each(|fault| say!("{label}: invalid: {fault}"));
    let (word, exit) = match faults {
        Ok(faults) if faults.is_empty() => ("valid", Exit::Success),
        Ok(_) => ("invalid", Exit::Rejected),
        Err(exit) => (if exit == Exit::GaveUp { "gave-up" } else { "error" }, exit),
    };
    Ok(writeln!(out, "{word}").map(|()| exit)?)
}

/// Each symbol is given as its own file spells it.
fn faults(found: &Puzzle, puzzle: Option<&Puzzle>, all: bool) -> Vec<String> {
    let (problem, label) = (found.problem(), |symbol| found.symbols.label(symbol));
    let first = match puzzle.map(|puzzle| (puzzle.problem().verify(found.givens()), puzzle.symbols)) {
        None if let Err(clash) = problem.check() => found.describe(&clash),
        None | Some((Ok(()), _)) => return Vec::new(),
        Some((Err(AnswerError::Clash(clash)), _)) => found.symbols.describe(&clash),
        Some((Err(AnswerError::GivenChanged { cell, given, found, .. }), symbols)) => {
            format!("{cell} holds {}, but the puzzle gives {}", label(found), symbols.label(given))
        }
        Some((Err(AnswerError::Excluded { cell, symbol, .. }), _)) => {
            format!("{cell} holds {}, which is ruled out there", label(symbol))
        }
        Some((Err(other), _)) => other.to_string(),
    };
    let clashes = all.then(|| problem.clashes()).into_iter().flatten().map(|clash| found.symbols.describe(&clash));
    [first.clone()].into_iter().chain(clashes.filter(|clash| !first.starts_with(clash))).collect()
}

/// Prints each suspect as it is found.
fn list_suspects(puzzle: &Puzzle, label: &str, is_alone: bool, limits: &Options, out: &mut dyn Write) -> Checked {
    let problem = puzzle.problem();
    let unknown = |limit: &_| say!("{label}: gave-up: {limit} before it was known whether there is a solution");
    let Ok(suspects) = problem.suspects(limits).inspect_err(unknown) else { return Ok(Exit::GaveUp) };
    let Some(mut suspects) = suspects else {
        say!("{label}: it has a solution, so no given is to blame");
        return Ok(Exit::Success);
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
