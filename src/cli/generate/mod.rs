//! The `generate` command.

mod args;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use monster_sudoku::batch::{Goal, Output, check_extension, check_paths, spare_memory};
use monster_sudoku::formats::{Entry, Format, Symbols};
use monster_sudoku::{DigCheckpoint, GenerateError, Generated, Generator, Grid, Limit, Monitor, Options, Problem};

use super::progress::{Progress, Step};
use super::summary::time_taken;
use super::{Exit, Failure, finish_output};
pub(super) use args::Args;

/// Up to this side, a minimal puzzle is soon proved so.
const QUICKLY_MINIMAL: usize = 16;
/// Other digs use one thread, so up to the first side they run side by side, as the solves of the second do.
const SIDE_BY_SIDE: (usize, usize) = (400, 49);
/// Puzzles that come faster than this share a write.
const FLUSH_GAP: Duration = Duration::from_millis(20);
/// Up to this side a book shows ratings that were not asked for. A larger puzzle may take long to rate.
const ALWAYS_RATED: usize = 9;

/// What is to be made, and how it is written.
struct Series {
    generator: Generator,
    side: usize,
    symbols: Symbols,
    shows_ratings: bool,
}

pub(super) fn run(args: &Args, stop: &Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (started, mut options) = (Instant::now(), args.limits.options());
    args.limits.prepare_process();
    args.threads.start()?;
    options.memory_limit = options.memory_limit.map(|limit| spare_memory(limit, 0));
    options.monitor = Some(Monitor::with_stop_flag(Arc::clone(stop)));
    let (Series { generator, side, symbols, shows_ratings }, mut out, mut solutions) = match prepare(args, &options) {
        Err(failure) if matches!(failure.downcast_ref(), Some(GenerateError::GaveUp(_) | GenerateError::Memory(_))) => {
            say!("gave-up before the first puzzle: {failure}");
            return Ok(Exit::GaveUp);
        }
        prepared => prepared?,
    };
    let checkpoint = args.checkpoint.as_deref().map(|folder| DigCheckpoint::open(folder, &generator)).transpose()?;
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 24);
    let seed = checkpoint.as_ref().map_or(Ok(seed), |checkpoint| checkpoint.seed(args.seed, seed))?;
    if args.seed.is_none() {
        say!("seed: {seed}");
    }
    if args.minimal && side > QUICKLY_MINIMAL && options.time_limit.is_none() && !args.has_ranges() {
        say!("note: at this size digging may never end; Ctrl-C or --time-limit saves the puzzle as dug so far");
    }

    let progress = Progress::start(false, args.out.path() == "-", Goal::Solve);
    let first_failed = AtomicU64::new(u64::MAX);
    let make = |index: u64, options: &Options| {
        if index > first_failed.load(Relaxed) {
            return Err(Some(Limit::Stopped));
        }
        let (mut options, monitor) = (options.clone(), Monitor::with_stop_flag(Arc::clone(stop)));
        progress.begin(&format!("puzzle {}", index + 1), Step::Digging(monitor.clone()));
        options.monitor = Some(monitor);
        let made = match &checkpoint {
            Some(checkpoint) => checkpoint.generate_within(seed, index, &options),
            None => generator.generate_within(seed, index, &options),
        };
        progress.idle();
        args.accepted(made).inspect_err(|_| _ = first_failed.fetch_min(index, Relaxed))
    };
    // `unproved` counts those that a limit kept from being proved minimal.
    let (mut puzzles, mut clues, mut unproved, mut flushed, rules) = (0, 0, 0, started, generator.rules());
    let mut write = |made: Generated| -> Result<(), Failure> {
        (puzzles, clues, unproved) = (puzzles + 1, clues + clues_of(&made), unproved + u64::from(!made.is_as_asked));
        let entry = |grid| Entry::new(grid).symbols(symbols).rules(rules).source("generate", puzzles);
        let entry = |grid| entry(grid).outcome("solved", args.blanks.is_none().then_some(true), None);
        let mut puzzle = entry(&made.puzzle).solution(&made.solution);
        if shows_ratings {
            let rated = Problem::from(&made.puzzle).with_rules(rules.clone())?.rate(&Options::default())?;
            puzzle = puzzle.rating(rated.rating.map(|it| f64::from(it) as f32));
        }
        out.write(&puzzle)?;
        solutions.as_mut().map(|out| out.write(&entry(&made.solution).givens(&made.puzzle))).transpose()?;
        if flushed.elapsed() > FLUSH_GAP {
            flushed = out.flush().map(|()| Instant::now())?;
        }
        progress.set_done(puzzles);
        Ok(())
    };
    let mut shortfall = None;
    let deliver = |made: Result<Generated, Option<Limit>>| {
        shortfall = made.map_or_else(|limit| Some(Ok(limit)), |made| write(made).err().map(Err));
        // This ends the puzzles that are under way.
        stop.fetch_or(shortfall.is_some(), Relaxed);
        if shortfall.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let is_light = !args.minimal && options.memory_limit.is_none() && side <= SIDE_BY_SIDE.0;
    let size = if is_light { side.min(SIDE_BY_SIDE.1) } else { side };
    monster_sudoku::for_each_in_order(0..args.count, size, &options, make, deliver);
    drop(progress);

    let shortfall = shortfall.transpose()?;
    solutions.into_iter().chain([out]).try_for_each(finish_output)?;
    if puzzles > 0 {
        say!("{} in {}", args.summary(side, puzzles, clues, unproved), time_taken(started.elapsed()));
    }
    checkpoint.map(DigCheckpoint::close).transpose()?;
    shortfall.map_or(Ok(Exit::Success), |limit| fall_short(args, limit, puzzles, &format!("{side}×{side} `{rules}`")))
}

/// Says why only so many `puzzles` of some `kind` were made: a limit, or else that they are out of reach.
fn fall_short(args: &Args, limit: Option<Limit>, puzzles: u64, kind: &str) -> Result<Exit, Failure> {
    let level = args.level().map(|level| format!(" of the difficulty `{level}`")).unwrap_or_default();
    let range = if args.has_ranges() { " in that range" } else { "" };
    let cause = if args.from.is_some() { "the puzzle to start from" } else { "these rules and this symmetry" };
    let (missed, next) = (format!("no {kind} puzzle{level} turned up{range} in many tries"), puzzles + 1);
    match limit {
        Some(Limit::Stopped) => say!("interrupted after {puzzles} of {}", args.count),
        Some(Limit::Time) if args.has_ranges() => say!(
            "gave-up at puzzle {next}: the time limit was reached before a puzzle was in range; \
             widen the range, or give a longer --time-limit"
        ),
        Some(limit) => say!("gave-up at puzzle {next}: {limit}"),
        None if puzzles == 0 => return Err(format!("{missed}; {cause} may allow none").into()),
        None => say!("gave-up at puzzle {next}: {missed}"),
    }
    Ok(Exit::GaveUp)
}

/// Opens the outputs of the puzzles and their solutions. Whatever would stop those from being made or saved, such as a
/// format with no room for what they mean, is reported before any work.
fn prepare(args: &Args, options: &Options) -> Result<(Series, Output, Option<Output>), Failure> {
    let (path, solution) = (args.out.path(), args.solution.as_deref());
    let written = || [(path, "the puzzle")].into_iter().chain(solution.map(|path| (path, "the solution")));
    written().try_for_each(|(path, _)| check_extension(path, |extension| extension.parse::<Format>().is_ok()))?;
    check_paths(args.from.as_deref().into_iter().chain(args.rules.files()), written())?;
    let start = args.start(options)?;
    let (shape, rules) = args.shape_and_rules(start.as_ref())?;
    let (generator, symbols) = (args.generator(shape)?, start.as_ref().map(|start| start.symbols).unwrap_or_default());
    generator.check_memory(options)?;

    let (mut layout, empty, is_read) =
        (args.out.options()?, Grid::empty(shape), path == "-" && io::stdout().is_terminal());
    let format = args.out.to.or_else(|| Format::from_path(path)).or(is_read.then_some(Format::Grid));
    let open = |path: &Path, format: Option<Format>, like: Entry<'_>, layout| {
        like.symbols(symbols).rules(&rules).check_fit(format.unwrap_or(Format::Csv), &layout)?;
        if let Some(format) = format.filter(|format| args.count > 1 && !format.holds_many()) {
            return Err(format!("a `{format}` file holds one puzzle, and --count is {}", args.count).into());
        }
        Ok::<_, Failure>(Output::open(Some(path), format)?.with(layout))
    };
    let out = open(path, format, Entry::new(&empty), layout)?;
    layout.answers = false;
    let open = |path| open(path, Format::from_path(path).or(format), Entry::new(&empty).givens(&empty), layout);
    let (solutions, side) = (solution.map(open).transpose()?, shape.side());

    let generator = match &start {
        Some(start) if let Err(clash) = start.problem().check() => return Err(start.describe(&clash).into()),
        Some(start) => generator.starting_from(&start.problem(), options)?,
        None => generator.with_rules(rules, options)?,
    };
    let generator = args.clues.clone().into_iter().try_fold(generator, Generator::with_clues)?;
    let generator = args.rating.clone().into_iter().try_fold(generator, Generator::with_rating)?;
    let is_rated = args.rating.is_some() || args.blanks.is_none() && side <= ALWAYS_RATED;
    Ok((Series { generator, side, symbols, shows_ratings: is_rated && format == Some(Format::Pdf) }, out, solutions))
}

fn clues_of(made: &Generated) -> usize {
    made.puzzle.shape().area() - made.puzzle.blanks()
}

impl Args {
    /// A puzzle on its way to minimal is worth having, unless it is outside a range. The error is the limit that came
    /// first, or none if what was asked is out of reach.
    fn accepted(&self, made: Result<Generated, Limit>) -> Result<Generated, Option<Limit>> {
        let is_in_range = |made: &Generated| self.clues.as_ref().is_none_or(|range| range.contains(&clues_of(made)));
        match made? {
            made if made.is_as_asked || self.minimal && self.rating.is_none() && is_in_range(&made) => Ok(made),
            made => Err(made.limit),
        }
    }

    fn summary(&self, side: usize, puzzles: u64, clues: usize, unproved: u64) -> String {
        let clues = clues as f64 / puzzles as f64;
        let (percent, clues) = (100.0 - 100.0 * clues / (side * side) as f64, HumanCount(clues.round() as u64));
        let kind = match (self.blanks, self.level()) {
            (Some(_), _) if percent == 0.0 => "a full grid".to_owned(),
            (Some(_), _) => "random holes, so a unique solution is not promised".to_owned(),
            (_, Some(level)) => format!("one solution, {clues} clues, needs {level}"),
            _ if !self.minimal => format!("one solution, {clues} clues"),
            _ if unproved == 0 => format!("one solution, {clues} clues, minimal"),
            _ if unproved == puzzles => format!("one solution, {clues} clues, and more may be able to go"),
            _ => format!("one solution, {clues} clues, and in {unproved} of them more may be able to go"),
        };
        let noun = if puzzles == 1 { "puzzle" } else { "puzzles" };
        format!("generated {puzzles} {noun} ({side}×{side}, {percent:.1}% blank; {kind})")
    }
}
