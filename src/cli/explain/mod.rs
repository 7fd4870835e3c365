//! `explain`.

mod json;
mod probe;
mod text;
mod walk;
mod workbook;

use std::io::{BufWriter, IntoInnerError, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use monster_sudoku::batch::{Destination, Input};
use monster_sudoku::explain::{Ending, ExplainError, Verdict};
use monster_sudoku::formats::{Puzzle, ReadError};

use super::{Exit, Failure, ReadFlags, Threads};
use probe::Probe;
use walk::Walk;

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// A file, a folder of files, or - for standard input
    path: PathBuf,
    /// Stop after this many steps [default: no limit, or 0 with --probe]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Test one symbol where a line crosses a box, after --steps steps: 6,r9,b8 or 6,c2,b1
    #[arg(long, value_name = "SYMBOL,LINE,BOX")]
    probe: Option<Probe>,
    /// Explain only this puzzle of each file, counting from 1
    #[arg(long, value_name = "N")]
    index: Option<NonZeroUsize>,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The form to write [default: the extension of OUT, and then text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Form>,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    threads: Threads,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Text,
    Json,
    Xlsx,
}

/// Where a puzzle came from.
struct Source {
    file: String,
    index: usize,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    args.threads.start()?;
    let by_extension = || Form::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    let form = args.to.or_else(by_extension).unwrap_or(Form::Text);
    let destination = Destination::open(args.output.as_deref())?;
    if form == Form::Xlsx && destination.is_terminal() {
        return Err("`xlsx` is not text; save it with -o FILE.xlsx".into());
    }
    let mut out = BufWriter::with_capacity(1 << 16, destination);

    let mut puzzles =
        Input::list(std::slice::from_ref(&args.path)).into_iter().flat_map(|input| args.puzzles_in(&input));
    let first = puzzles.next().ok_or_else(|| format!("{} has no puzzle with that --index", args.path.display()))?;
    let second = puzzles.next();
    let several = second.is_some();
    if several && form == Form::Xlsx {
        return Err("a workbook explains one puzzle, and there are more; choose one with --index N".into());
    }

    let (mut exit, mut explained) = (Exit::Success, 0);
    for (source, puzzle) in [first].into_iter().chain(second).chain(puzzles) {
        let Ok(puzzle) = puzzle.inspect_err(|error| say!("error: {error}")) else {
            exit = Exit::Error;
            continue;
        };
        match form {
            Form::Json if several => out.write_all(if explained == 0 { b"[\n" } else { b",\n" })?,
            Form::Text if several => text::title(&source, &puzzle, explained == 0, &mut out)?,
            _ => {}
        }
        exit = exit.max(args.explain(&source, &puzzle, form, &mut out)?);
        explained += 1;
    }
    if form == Form::Json && explained > 0 {
        out.write_all(if several { b"\n]\n" } else { b"\n" })?;
    }
    if explained > 0 {
        out.into_inner().map_err(IntoInnerError::into_error)?.commit()?;
    }
    Ok(exit)
}

impl Args {
    fn puzzles_in(&self, input: &Input) -> Box<dyn Iterator<Item = (Source, Result<Puzzle, ReadError>)>> {
        let file = input.name();
        let reader = match input.open(&self.read.options()) {
            Ok(reader) => reader,
            Err(error) => return Box::new([(Source { file, index: 1 }, Err(error))].into_iter()),
        };
        let numbered = (1..).map(move |index| Source { file: file.clone(), index }).zip(reader);
        match self.index {
            Some(index) => Box::new(numbered.skip(index.get() - 1).take(1)),
            None => Box::new(numbered),
        }
    }

    fn explain(&self, source: &Source, puzzle: &Puzzle, form: Form, out: &mut impl Write) -> Result<Exit, Failure> {
        puzzle.assumed.iter().for_each(|assumption| say!("{}: {assumption}", source.file));
        if form == Form::Xlsx {
            workbook::check_fit(puzzle.grid.shape())?;
        }
        let limit = self.steps.unwrap_or(if self.probe.is_some() { 0 } else { u64::MAX });
        let mut walk = match Walk::new(puzzle, limit) {
            Ok(walk) => walk,
            Err(error) => {
                let (status, exit) = match error {
                    ExplainError::Invalid(_) => ("invalid", Exit::Rejected),
                    _ => ("gave-up", Exit::GaveUp),
                };
                say!("{}, puzzle {}: {status}: {error}", source.file, source.index);
                let sentence = format!("Not explained ({status}): {error}.");
                match form {
                    Form::Text => writeln!(out, "{sentence}")?,
                    Form::Json => json::refusal(source, status, &sentence, out)?,
                    Form::Xlsx => workbook::refusal(&sentence, out)?,
                }
                return Ok(exit);
            }
        };
        if let Some(probe) = &self.probe {
            let finding = probe.run(&mut walk)?;
            match form {
                Form::Text => text::probe(&finding, &walk, out)?,
                Form::Json => json::probe(source, &finding, &walk, out)?,
                Form::Xlsx => workbook::probe(&finding, &walk, out)?,
            }
            if let Some(Ending::NoCandidate(_) | Ending::NoPlace(..)) = walk.explainer.ending() {
                say!("{}", walk.conclusion().sentence);
                return Ok(Exit::Rejected);
            }
            return Ok(if matches!(finding.verdict, Verdict::NoPlace(_)) { Exit::Rejected } else { Exit::Success });
        }
        match form {
            Form::Text => text::steps(&mut walk, out)?,
            Form::Json => json::steps(source, &mut walk, out)?,
            Form::Xlsx => workbook::steps(&mut walk, out)?,
        }
        Ok(walk.conclusion().exit)
    }
}
