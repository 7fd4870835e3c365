//! The `explain` command.

mod conclusion;
mod json;
mod picture;
mod probe;
mod source;
mod text;
mod walk;
mod words;
mod workbook;

use std::io::{BufWriter, IntoInnerError, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::ValueEnum;
use monster_sudoku::batch::{Destination, Input};
use monster_sudoku::explain::{Ending, Verdict};
use monster_sudoku::formats::Puzzle;
use monster_sudoku::{Monitor, Options};

use super::{Exit, Failure, ReadFlags, Threads};
use conclusion::Conclusion;
use probe::Probe;
use source::{Source, puzzles_in};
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

pub(super) fn run(args: &Args, stop: &Arc<AtomicBool>) -> Result<Exit, Failure> {
    let inputs = Input::list(std::slice::from_ref(&args.path));
    Input::refuse_overwrite(&inputs, [args.output.as_deref().unwrap_or(Path::new("-"))])?;
    args.threads.start()?;
    let by_extension = || Form::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    let form = args.to.or_else(by_extension).unwrap_or(Form::Text);
    let destination = Destination::open(args.output.as_deref())?;
    if form == Form::Xlsx && destination.is_terminal() {
        return Err("`xlsx` is not text; save it with -o FILE.xlsx".into());
    }
    let mut out = BufWriter::with_capacity(1 << 16, destination);
    let mut options = Options::default();
    options.monitor = Some(Monitor::with_stop_flag(Arc::clone(stop)));

    let mut puzzles = inputs.iter().flat_map(|input| puzzles_in(input, &args.read.options(), args.index)).peekable();
    let first = puzzles.next().ok_or_else(|| format!("{} has no puzzle with that --index", args.path.display()))?;
    let several = puzzles.peek().is_some();
    if several && form == Form::Xlsx {
        return Err("a workbook explains one puzzle, and there are more; choose one with --index N".into());
    }

    let mut exit = Exit::Success;
    for (done, (source, puzzle)) in [first].into_iter().chain(puzzles).enumerate() {
        let name = puzzle.as_ref().ok().and_then(|puzzle| puzzle.name.as_deref());
        match form {
            Form::Json if several => out.write_all(if done == 0 { b"[\n" } else { b",\n" })?,
            Form::Text if several => text::title(&source, name, done == 0, &mut out)?,
            _ => {}
        }
        let puzzle = puzzle.map_err(|error| Conclusion::unread(&error)).and_then(|mut puzzle| {
            puzzle.settle_rules(&options).map(|()| puzzle).map_err(|error| Conclusion::unsettled(&source, &error))
        });
        exit = exit.max(match puzzle {
            Ok(puzzle) => args.explain(&source, &puzzle, &options, form, &mut out)?,
            Err(conclusion) => {
                say!("{}", conclusion.sentence);
                if !several {
                    return Ok(conclusion.exit);
                }
                form.refusal(&source, &conclusion, &mut out)?
            }
        });
        if stop.load(Relaxed) {
            say!("interrupted at {source}");
            break;
        }
    }
    if form == Form::Json {
        out.write_all(if several { b"\n]\n" } else { b"\n" })?;
    }
    out.into_inner().map_err(IntoInnerError::into_error)?.commit()?;
    Ok(exit)
}

impl Args {
    fn explain(
        &self,
        source: &Source,
        puzzle: &Puzzle,
        options: &Options,
        form: Form,
        out: &mut impl Write,
    ) -> Result<Exit, Failure> {
        if form == Form::Xlsx {
            workbook::check_fit(puzzle.givens().shape())?;
        }
        let limit = self.steps.unwrap_or(if self.probe.is_some() { 0 } else { u64::MAX });
        match (Walk::new(puzzle, limit, options), &self.probe) {
            (Ok(mut walk), None) => form.steps(source, &mut walk, out),
            (Ok(mut walk), Some(probe)) => form.probe(source, probe, &mut walk, out),
            (Err(error), _) => {
                let conclusion = Conclusion::unstarted(&error, puzzle.symbols);
                say!("{source}: {}", conclusion.sentence);
                form.refusal(source, &conclusion, out)
            }
        }
    }
}

impl Form {
    fn steps(self, source: &Source, walk: &mut Walk<'_>, out: &mut impl Write) -> Result<Exit, Failure> {
        let conclusion = match self {
            Self::Text => text::steps(walk, out)?,
            Self::Json => json::steps(source, walk, out)?,
            Self::Xlsx => workbook::steps(walk, out)?,
        };
        Ok(conclusion.exit)
    }

    fn probe(self, source: &Source, probe: &Probe, walk: &mut Walk<'_>, out: &mut impl Write) -> Result<Exit, Failure> {
        let finding = probe.run(walk)?;
        match self {
            Self::Text => text::probe(&finding, walk, out)?,
            Self::Json => json::probe(source, &finding, walk, out)?,
            Self::Xlsx => workbook::probe(&finding, walk, out)?,
        }
        if let Some(Ending::NoCandidate(_) | Ending::NoPlace(..) | Ending::GaveUp(_)) = walk.explainer.ending() {
            let conclusion = Conclusion::of(walk);
            say!("{source}: {}", conclusion.sentence);
            return Ok(conclusion.exit);
        }
        Ok(if matches!(finding.verdict, Verdict::NoPlace(_)) { Exit::Rejected } else { Exit::Success })
    }

    fn refusal(self, source: &Source, conclusion: &Conclusion, out: &mut impl Write) -> Result<Exit, Failure> {
        match self {
            Self::Text => writeln!(out, "{}", conclusion.sentence)?,
            Self::Json => json::refusal(source, conclusion, out)?,
            Self::Xlsx => workbook::refusal(&conclusion.sentence, out)?,
        }
        Ok(conclusion.exit)
    }
}
