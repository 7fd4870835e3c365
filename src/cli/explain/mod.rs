//! The `explain` command.

mod json;
mod page;
mod workbook;

use std::io::{self, BufWriter, IntoInnerError, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use monster_sudoku::batch::{Destination, Input, check_paths, spare_memory};
use monster_sudoku::explain::{Ending, ExplainError, Explainer, Intersection, Step, Verdict, Words};
use monster_sudoku::formats::{Puzzle, ReadError, ReadErrorKind};
use monster_sudoku::{Cell, House, Limit, Monitor, Options};

use super::LimitFlags;
use super::reading::Notes;
use super::{Exit, Failure, ReadFlags, Threads};

/// How long steps may wait in the buffer when they come slowly.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// A workbook is held whole, and takes up to this much for each cell of each sheet.
const BYTES_PER_DRAWN_CELL: u64 = 1024;

/// Its name in JSON, and its exit code.
type Status = (&'static str, Exit);
const ERROR: Status = ("error", Exit::Error);
const GAVE_UP: Status = ("gave-up", Exit::GaveUp);

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// A file, a folder of files, or - for standard input
    path: PathBuf,
    /// Stop after this many steps [default: no limit, or 0 with --probe]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// Test one symbol where a line crosses a box, after --steps steps: 6,r9,b8 or 6,c2,b1
    #[arg(long, value_name = "SYMBOL,LINE,BOX", value_parser = parse_probe)]
    probe: Option<(String, House, House)>,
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

type Reading = Result<Puzzle, ReadError>;

/// Where a puzzle came from.
struct Source {
    file: String,
    index: usize,
    name: Option<String>,
    /// The file and the index, for a message.
    place: String,
}

pub(super) fn run(args: &Args, stop: &Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (inputs, form) = (Input::list(std::slice::from_ref(&args.path)), args.form()?);
    if form == Form::Html && args.probe.is_some() {
        return Err("a page shows steps; write a probe as text, json or xlsx".into());
    }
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

    let mut puzzles = inputs.iter().flat_map(|input| args.puzzles_in(input)).peekable();
    let first = puzzles.next().ok_or_else(|| format!("{} has no puzzle with that --index", args.path.display()))?;
    let (several, mut exit) = (puzzles.peek().is_some(), Exit::Success);
    if several && matches!(form, Form::Xlsx | Form::Html) {
        return Err("a workbook or a page explains one puzzle, and there are more; choose one with --index N".into());
    }

    for (done, (source, puzzle)) in [first].into_iter().chain(puzzles).enumerate() {
        let (place, is_unread) = (&source.place, puzzle.is_err());
        if several && form == Form::Json {
            out.write_all(if done == 0 { b"[\n" } else { b",\n" })?;
        } else if several && form == Form::Text {
            let name = source.name.as_ref().map(|name| format!(" ({})", name.escape_debug())).unwrap_or_default();
            writeln!(out, "{}== {place}{name} ==", if done == 0 { "" } else { "\n" })?;
        }
        exit = exit.max(match args.start(puzzle, form, options.clone()) {
            Ok(mut explanation) => args.explain(&source, &mut explanation, form, &mut out)?,
            Err(((status, exit), cause)) => {
                let sentence = format!("{status}: {cause}");
                say!("{}{sentence}", if is_unread { String::new() } else { format!("{place}: ") });
                match form {
                    _ if !several && (is_unread || exit == Exit::Error) => return Ok(exit),
                    Form::Text => writeln!(out, "{sentence}")?,
                    Form::Json | Form::Jsonl => json::refusal(&source, status, &sentence, &mut out)?,
                    Form::Xlsx => out.write_all(&workbook::refusal(&sentence)?)?,
                    Form::Html => page::write(&source, &sentence, None, &mut out)?,
                }
                exit
            }
        });
        if form == Form::Jsonl {
            writeln!(out)?;
        }
        if stop.load(Relaxed) {
            say!("interrupted at {place}");
            break;
        }
    }
    if form == Form::Json {
        out.write_all(if several { b"\n]\n" } else { b"\n" })?;
    }
    out.into_inner().map_err(IntoInnerError::into_error)?.commit()?;
    Ok(exit)
}

/// A symbol as the puzzle spells it, a line and a box.
fn parse_probe(text: &str) -> Result<(String, House, House), &'static str> {
    const USAGE: &str = "write a symbol, a row or column, and a box, counting from 1: 6,r9,b8 or 6,c2,b1";
    let house = |text: &str| {
        let (kind, number) = text.split_at_checked(1)?;
        let kind = ["r", "c", "b"].iter().position(|letter| letter.eq_ignore_ascii_case(kind))?;
        Some([House::Row, House::Col, House::Box][kind](number.parse::<usize>().ok()?.checked_sub(1)?))
    };
    let [symbol, first, second] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else { return Err(USAGE) };
    match house(first).zip(house(second)).map(|(a, b)| (a.min(b), a.max(b))) {
        Some((line @ (House::Row(_) | House::Col(_)), in_box @ House::Box(_))) => Ok((symbol.into(), line, in_box)),
        _ => Err(USAGE),
    }
}

impl Args {
    fn form(&self) -> Result<Form, String> {
        let extension = self.output.as_ref().and_then(|path| path.extension()).map(|it| it.to_string_lossy());
        match (self.to, extension) {
            (None, Some(it)) => Form::from_str(&it, true).map_err(|_| {
                format!("`explain` cannot write .{it}; use .txt, .json, .jsonl, .xlsx or .html, or choose with --to")
            }),
            (form, _) => Ok(form.unwrap_or(Form::Text)),
        }
    }

    /// Every puzzle of an input, or that of `--index`. An error that ends the input before that one takes its place.
    fn puzzles_in(&self, input: &Input) -> Box<dyn Iterator<Item = (Source, Reading)>> {
        let (file, mut notes, mut read) = (input.name(), Notes::on(input), self.read.options());
        read.memory_limit = self.limits.options().memory_limit.map(|limit| spare_memory(limit, 0));
        let all = input.puzzles(&read).zip(1..).map(move |(puzzle, index)| {
            let read = puzzle.as_ref().ok().inspect(|puzzle| notes.add(puzzle, |note| say!("{note}")));
            let (name, place) = (read.and_then(|puzzle| puzzle.name.clone()), format!("{file}, puzzle {index}"));
            (Source { file: file.clone(), index, name, place }, puzzle)
        });
        let Some(only) = self.index.map(NonZeroUsize::get) else { return Box::new(all) };
        Box::new(all.take(only).last().filter(|(source, puzzle)| source.index == only || puzzle.is_err()).into_iter())
    }

    /// The error says why a puzzle has no steps.
    fn start(&self, puzzle: Reading, form: Form, mut options: Options) -> Result<Explanation, (Status, String)> {
        let puzzle = puzzle.map_err(|error| match error.kind() {
            ReadErrorKind::OutOfMemory => (GAVE_UP, error.to_string()),
            _ => (ERROR, error.to_string()),
        })?;
        let (givens, most_steps) =
            (puzzle.givens(), self.steps.unwrap_or(if self.probe.is_some() { 0 } else { u64::MAX }));
        let (side, area) = (givens.shape().side(), givens.shape().area());
        options.memory_limit = options.memory_limit.map(|limit| spare_memory(limit, area));
        let book = || most_steps.min(givens.blanks() as u64) * area as u64 * BYTES_PER_DRAWN_CELL;
        if form == Form::Xlsx && side > 25 {
            return Err((ERROR, "a workbook explains grids up to 25×25; use --to text, json or html".into()));
        } else if form == Form::Xlsx && self.probe.is_none() && options.memory_limit.is_some_and(|it| it < book()) {
            return Err((GAVE_UP, "the workbook would pass the memory limit; ask for fewer --steps".into()));
        }
        let explainer = puzzle.problem().explain(&options).map_err(|error| match error {
            ExplainError::Invalid(clash) => (("invalid", Exit::Rejected), puzzle.describe(&clash)),
            ExplainError::GaveUp(limit) => (GAVE_UP, limit.to_string()),
            _ => (ERROR, error.to_string()),
        })?;
        let words = Words::new((1..=side as u16).map(|symbol| puzzle.symbols.label(symbol)));
        Ok(Explanation { puzzle, explainer, words, most_steps })
    }

    /// Takes the steps, and then probes.
    fn probe(&self, explanation: &mut Explanation) -> Result<Option<Intersection>, Failure> {
        let Some((ref name, line, in_box)) = self.probe else { return Ok(None) };
        let (words, last) = (&explanation.words, explanation.side() as u16);
        let unknown = format!("there is no symbol `{name}`: they run from {} to {}", words.label(1), words.label(last));
        let symbol = (1..=last).find(|&symbol| words.label(symbol).eq_ignore_ascii_case(name)).ok_or(unknown)?;
        // A mistyped house is reported before the steps, which can take a while.
        explanation.explainer.probe(symbol, line, in_box)?;
        while explanation.next_step().is_some() {}
        Ok(Some(explanation.explainer.probe(symbol, line, in_box)?))
    }

    fn explain(&self, source: &Source, it: &mut Explanation, form: Form, out: &mut dyn Write) -> Result<Exit, Failure> {
        let finding = self.probe(it)?;
        match (form, finding.as_ref().map(|finding| (finding, it.words.probe(finding, it.explainer.steps())))) {
            (Form::Text, None) => it.write_text(out)?,
            (Form::Text, Some((_, lines))) => writeln!(out, "{}\n{}", lines[..4].join("\n  "), lines[4])?,
            (Form::Json, None) => json::steps(source, it, "\n", out)?,
            (Form::Jsonl, None) => json::steps(source, it, " ", out)?,
            (Form::Json | Form::Jsonl, Some((finding, _))) => json::probe(source, finding, it, out)?,
            (Form::Xlsx, None) => out.write_all(&workbook::steps(it)?)?,
            (Form::Xlsx, Some((finding, lines))) => out.write_all(&workbook::probe(finding, &lines, it)?)?,
            (Form::Html, _) => page::steps(source, it, out)?,
        }
        // Plain steps on the terminal end with this sentence already.
        let (_, exit) = it.status();
        if exit != Exit::Success && (finding.is_some() || self.output.is_some()) {
            say!("{}: {}", source.place, it.words.ending(&it.explainer));
        }
        Ok(if let Some(Verdict::NoPlace(_)) = finding.map(|it| it.verdict) { exit.max(Exit::Rejected) } else { exit })
    }
}

struct Explanation {
    puzzle: Puzzle,
    explainer: Explainer,
    words: Words,
    most_steps: u64,
}

impl Explanation {
    fn side(&self) -> usize {
        self.puzzle.givens().shape().side()
    }

    fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let side = self.side();
        (0..side * side).map(move |at| Cell { row: at / side, col: at % side })
    }

    fn houses_of(&self, cell: Cell) -> Vec<House> {
        self.puzzle.rules().houses_of(self.puzzle.givens().shape(), cell).collect()
    }

    fn next_step(&mut self) -> Option<Step> {
        (self.explainer.steps() < self.most_steps).then(|| self.explainer.next())?
    }

    fn status(&self) -> Status {
        match self.explainer.ending() {
            None => ("stopped", Exit::Success),
            Some(Ending::Solved) => ("solved", Exit::Success),
            Some(Ending::NoCandidate(_) | Ending::NoPlace(..) | Ending::Refuted) => ("no-solution", Exit::Rejected),
            Some(Ending::GaveUp(limit)) if limit != Limit::Work => GAVE_UP,
            Some(_) => ("needs-search", Exit::Success),
        }
    }

    /// One step a line, with its chains indented below.
    fn write_text(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut flushed = Instant::now();
        while let Some(step) = self.next_step() {
            let (number, words) = (self.explainer.steps(), &self.words);
            writeln!(out, "{number}. {}: {}, so {}", step.technique, words.reason(&step), words.effect(&step))?;
            words.chains(&step.chains).iter().try_for_each(|(line, _)| writeln!(out, "    {line}"))?;
            if flushed.elapsed() > FLUSH_EVERY {
                flushed = out.flush().map(|()| Instant::now())?;
            }
        }
        let Self { explainer, words, .. } = self;
        writeln!(out, "{}{}", if explainer.steps() > 0 { "\n" } else { "" }, words.ending(explainer))?;
        words.hardest(explainer).iter().try_for_each(|hardest| writeln!(out, "{hardest}"))?;
        explainer.tally().iter().try_for_each(|(technique, count)| writeln!(out, "  {technique:<28}{count:>9}"))
    }
}
