//! The `explain` command.

mod json;
mod page;
mod picture;
mod probe;
mod source;
mod text;
mod walk;
mod workbook;

use std::io::{BufWriter, IntoInnerError, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::ValueEnum;
use monster_sudoku::batch::{Destination, Input, check_paths};
use monster_sudoku::explain::{ExplainError, Verdict};
use monster_sudoku::formats::{Puzzle, ReadError, ReadErrorKind};
use monster_sudoku::{CountError, Monitor, Options};

use super::limits::LimitFlags;
use super::{Exit, Failure, ReadFlags, Threads};
use probe::Probe;
use source::{Source, puzzles_in};
use walk::{Status, Walk};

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
    limits: LimitFlags,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    threads: Threads,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    #[value(aliases = ["txt", "log", "out", "md"])]
    Text,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    Xlsx,
    #[value(alias = "htm")]
    Html,
}

/// Why a puzzle has no steps.
struct Refusal(Status, String);

pub(super) fn run(args: &Args, stop: &Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (inputs, form) = (Input::list(std::slice::from_ref(&args.path)), args.form()?);
    let output = (args.output.as_deref().unwrap_or(Path::new("-")), "the steps");
    check_paths(inputs.iter().map(Input::given_path).chain(args.read.files()), [output])?;
    args.limits.prepare_process();
    args.threads.start()?;
    let destination = Destination::open(args.output.as_deref())?;
    if form == Form::Xlsx && destination.is_terminal() {
        return Err("`xlsx` is not text; save it with -o FILE.xlsx".into());
    }
    let (mut out, mut options) = (BufWriter::with_capacity(1 << 16, destination), args.limits.options());
    options.monitor = Some(Monitor::with_stop_flag(Arc::clone(stop)));

    let mut puzzles = inputs.iter().flat_map(|input| puzzles_in(input, &args.read.options(), args.index)).peekable();
    let first = puzzles.next().ok_or_else(|| format!("{} has no puzzle with that --index", args.path.display()))?;
    let several = puzzles.peek().is_some();
    if several && matches!(form, Form::Xlsx | Form::Html) {
        return Err("a workbook or a page explains one puzzle, and there are more; choose one with --index N".into());
    }

    let mut exit = Exit::Success;
    for (done, (source, puzzle)) in [first].into_iter().chain(puzzles).enumerate() {
        match form {
            Form::Json if several => out.write_all(if done == 0 { b"[\n" } else { b",\n" })?,
            Form::Text if several => text::title(&source, done == 0, &mut out)?,
            _ => {}
        }
        exit = exit.max(match settled(puzzle, &source, &options) {
            Ok(puzzle) => args.explain(&source, &puzzle, &options, form, &mut out)?,
            Err(Refusal(status, cause)) => {
                say!("{}: {cause}", status.0);
                if !several {
                    return Ok(status.1);
                }
                form.refuse(&source, Refusal(status, cause), &mut out)?
            }
        });
        if form == Form::Jsonl {
            writeln!(out)?;
        }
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

/// A puzzle that has been read, and whose rules are known.
fn settled(puzzle: Result<Puzzle, ReadError>, source: &Source, options: &Options) -> Result<Puzzle, Refusal> {
    let refusal = |gave_up, cause| Refusal(if gave_up { Status::GAVE_UP } else { Status::ERROR }, cause);
    let mut puzzle =
        puzzle.map_err(|error| refusal(matches!(error.kind(), ReadErrorKind::OutOfMemory), error.to_string()))?;
    puzzle
        .settle_rules(options)
        .map_err(|error| refusal(matches!(error, CountError::GaveUp(_)), format!("{source}: {error}")))?;
    Ok(puzzle)
}

impl Args {
    fn form(&self) -> Result<Form, String> {
        let extension = self.output.as_ref().and_then(|path| path.extension()).map(|it| it.to_string_lossy());
        let form = match (self.to, extension) {
            (None, Some(extension)) => Form::from_str(&extension, true).map_err(|_| {
                format!(
                    "`explain` cannot write .{extension}; use .txt, .json, .jsonl, .xlsx or .html, or choose with --to"
                )
            })?,
            (form, _) => form.unwrap_or(Form::Text),
        };
        match (form, &self.probe) {
            (Form::Html, Some(_)) => Err("a page shows steps; write a probe as text, json or xlsx".to_owned()),
            _ => Ok(form),
        }
    }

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
        let walk = &mut match Walk::new(puzzle, limit, options) {
            Ok(walk) => walk,
            Err(error) => {
                let refusal = match error {
                    ExplainError::Invalid(clash) => Refusal(Status::INVALID, puzzle.describe(&clash)),
                    _ => Refusal(Status::GAVE_UP, error.to_string()),
                };
                say!("{source}: {}: {}", refusal.0.0, refusal.1);
                return form.refuse(source, refusal, out);
            }
        };
        let finding = self.probe.as_ref().map(|probe| probe.run(walk)).transpose()?;
        match (form, &finding) {
            (Form::Text, None) => text::steps(walk, out)?,
            (Form::Text, Some(finding)) => text::probe(finding, walk, out)?,
            (Form::Json, None) => json::steps(source, walk, "\n", out)?,
            (Form::Jsonl, None) => json::steps(source, walk, " ", out)?,
            (Form::Json | Form::Jsonl, Some(finding)) => json::probe(source, finding, walk, out)?,
            (Form::Xlsx, None) => workbook::steps(walk, out)?,
            (Form::Xlsx, Some(finding)) => workbook::probe(finding, walk, out)?,
            (Form::Html, _) => page::steps(source, walk, out)?,
        }
        let Status(_, exit) = walk.status();
        // Plain steps on the terminal end with this sentence already.
        if exit != Exit::Success && (finding.is_some() || self.output.is_some()) {
            say!("{source}: {}", walk.words.ending(&walk.explainer));
        }
        let has_no_place = finding.is_some_and(|finding| matches!(finding.verdict, Verdict::NoPlace(_)));
        Ok(if has_no_place { exit.max(Exit::Rejected) } else { exit })
    }
}

impl Form {
    fn refuse(self, source: &Source, Refusal(status, cause): Refusal, out: &mut impl Write) -> Result<Exit, Failure> {
        let sentence = format!("{}: {cause}", status.0);
        match self {
            Self::Text => writeln!(out, "{sentence}")?,
            Self::Json | Self::Jsonl => json::open(source, out).and_then(|()| json::close(status.0, &sentence, out))?,
            Self::Xlsx => workbook::refusal(&sentence, out)?,
            Self::Html => page::write(source, &sentence, None, out)?,
        }
        Ok(status.1)
    }
}
