//! The `check` command.

use std::io::{BufWriter, Write};
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::HumanCount;
use monster_sudoku::batch::{Destination, Input, puzzle_label};
use monster_sudoku::formats::{Puzzle, ReadOptions};
use monster_sudoku::{AnswerError, Options, Rules};

use super::quantities::parse_time;
use super::reading::puzzles_aloud;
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
    /// Stop looking for the suspects of a puzzle after this long
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = parse_time, requires = "suspects")]
    time_limit: Duration,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    read: ReadFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let inputs = Input::list(&args.paths);
    let all_read: Vec<_> = inputs.iter().cloned().chain(args.puzzle.iter().map(Input::new)).collect();
    Input::refuse_overwrite(&all_read, [Path::new("-")])?;
    args.threads.start()?;
    let mut options = args.read.options();
    let mut puzzles = args.puzzle.as_ref().map(|path| Puzzles::open(path, &options));
    // An answer is judged by its puzzle's rules, and its own file need not state them.
    if puzzles.as_mut().is_some_and(Puzzles::lack_boxes) {
        options.rules = Some(Rules::Latin);
    }
    let (mut out, mut exit) = (BufWriter::new(Destination::open(None)?), Exit::Success);
    for input in &inputs {
        let source = input.name();
        let mut grids = puzzles_aloud(input, &options).zip(1..).peekable();
        while let Some((mut found, index)) = grids.next() {
            let label = puzzle_label(&source, index, found.as_ref().and_then(|found| found.name.as_deref()));
            let puzzle = puzzles.as_mut().map(|puzzles| puzzles.next(&label)).transpose()?;
            if let (None, Some(Err(error))) =
                (puzzle, found.as_mut().map(|found| found.settle_rules(&Options::default())))
            {
                say!("error: {label}: {error}");
                found = None;
            }
            exit = exit.max(match (&found, puzzle) {
                (None, _) if args.suspects => Exit::Error,
                (None, _) | (_, Some(None)) => writeln!(out, "error").map(|()| Exit::Error)?,
                (Some(found), _) if args.suspects => {
                    let is_alone = inputs.len() == 1 && index == 1 && grids.peek().is_none();
                    list_suspects(found, &label, is_alone, args.time_limit, &mut out)?
                }
                (Some(found), puzzle) => {
                    let faults = faults(found, puzzle.flatten(), args.all);
                    faults.iter().for_each(|fault| say!("{label}: invalid: {fault}"));
                    writeln!(out, "{}", if faults.is_empty() { "valid" } else { "invalid" })?;
                    if faults.is_empty() { Exit::Success } else { Exit::Rejected }
                }
            });
        }
    }
    out.flush()?;
    Ok(exit.max(puzzles.map_or(Exit::Success, Puzzles::finish)))
}

fn faults(found: &Puzzle, puzzle: Option<&Puzzle>, all: bool) -> Vec<String> {
    let first = match puzzle {
        Some(puzzle) => check_answer(found, puzzle),
        None => found.problem().check().map_err(|clash| found.symbols.describe(&clash)),
    };
    let Err(first) = first else { return Vec::new() };
    let rules = puzzle.unwrap_or(found).rules().clone();
    let problem = found.problem().with_rules(rules).ok().filter(|_| all);
    let clashes = problem.iter().flat_map(|problem| problem.clashes()).map(|clash| found.symbols.describe(&clash));
    [first.clone()].into_iter().chain(clashes.filter(|clash| *clash != first)).collect()
}

/// Prints each suspect as it is found.
fn list_suspects(
    puzzle: &Puzzle,
    label: &str,
    is_alone: bool,
    limit: Duration,
    out: &mut impl Write,
) -> Result<Exit, Failure> {
    let (problem, mut options) = (puzzle.problem(), Options::default());
    options.time_limit = Some(limit);
    let mut suspects = match problem.suspects(&options) {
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

/// The puzzles that the grids should answer.
struct Puzzles {
    source: String,
    rest: Peekable<Box<dyn Iterator<Item = Option<Puzzle>>>>,
    current: Option<Puzzle>,
    taken: usize,
}

impl Puzzles {
    fn open(path: &Path, options: &ReadOptions) -> Self {
        let input = Input::new(path);
        let rest: Box<dyn Iterator<Item = _>> = Box::new(puzzles_aloud(&input, options));
        Self { source: input.name(), rest: rest.peekable(), current: None, taken: 0 }
    }

    fn lack_boxes(&mut self) -> bool {
        self.rest.peek().and_then(Option::as_ref).is_some_and(|first| !first.givens().shape().has_boxes())
    }

    /// The puzzle for the grid with this label, or `None` if it was unreadable.
    fn next(&mut self, label: &str) -> Result<Option<&Puzzle>, Failure> {
        match self.rest.next() {
            Some(puzzle) => (self.current, self.taken) = (puzzle, self.taken + 1),
            None if self.taken == 1 => {}
            None => return Err(format!("{label}: {} has only {} puzzles", self.source, self.taken).into()),
        }
        Ok(self.current.as_ref())
    }

    fn finish(mut self) -> Exit {
        match self.rest.next() {
            None => Exit::Success,
            Some(None) => Exit::Error,
            Some(Some(_)) => {
                say!("{}: the puzzles after number {} have no answer", self.source, self.taken);
                Exit::Rejected
            }
        }
    }
}
