//! The `generate` command.

mod args;
mod outputs;

use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use indicatif::HumanCount;
use monster_sudoku::batch::{Goal, spare_memory};
use monster_sudoku::{
    DigCheckpoint, GenerateError, Generated, Generator, Limit, Monitor, Options, Shape, for_each_in_order,
};

use super::progress::{Progress, Step};
use super::summary::time_taken;
use super::{Exit, Failure};
pub(super) use args::Args;
use outputs::Outputs;

/// Up to this side, a minimal puzzle is soon proved so.
const QUICKLY_MINIMAL: usize = 16;
/// Other digs use one thread, so up to the first side they run side by side, as the solves of the second do.
const SIDE_BY_SIDE: (usize, usize) = (400, 49);

#[derive(Clone, Copy, Default)]
struct Tally {
    puzzles: u64,
    clues: usize,
    /// Those that a limit kept from being proved minimal.
    unproved: u64,
}

impl Tally {
    fn add(&mut self, made: &Generated) {
        self.puzzles += 1;
        self.clues += clues_of(made);
        self.unproved += u64::from(!made.is_as_asked);
    }
}

fn clues_of(made: &Generated) -> usize {
    made.puzzle.shape().area() - made.puzzle.blanks()
}

/// Why a series ended early.
enum Shortfall {
    GaveUp(Limit),
    OutOfReach,
    Unwritten(Failure),
}

pub(super) fn run(args: &Args, stop: &Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (started, mut options) = (Instant::now(), args.limits.options());
    args.limits.prepare_process();
    args.threads.start()?;
    options.memory_limit = options.memory_limit.map(|limit| spare_memory(limit, 0));
    options.monitor = Some(Monitor::with_stop_flag(Arc::clone(stop)));
    let (generator, mut outputs) = match prepare(args, &options) {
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
    let shape = generator.shape();
    if args.minimal && shape.side() > QUICKLY_MINIMAL && options.time_limit.is_none() && !args.has_ranges() {
        say!("note: at this size digging may never end; Ctrl-C or --time-limit saves the puzzle as dug so far");
    }

    let progress = Progress::start(false, args.out.path() == "-", Goal::Solve);
    let first_failed = AtomicU64::new(u64::MAX);
    let make = |index: u64, options: &Options| {
        if index > first_failed.load(Relaxed) {
            return Err(Shortfall::GaveUp(Limit::Stopped));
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
    let (mut tally, mut shortfall) = (Tally::default(), None);
    let deliver = |made: Result<Generated, Shortfall>| {
        match made.and_then(|made| outputs.write(&made, tally.puzzles + 1).map(|()| made).map_err(Shortfall::Unwritten))
        {
            Ok(made) => tally.add(&made),
            Err(cause) => {
                shortfall = Some(cause);
                // This ends the puzzles that are under way.
                stop.store(true, Relaxed);
                return ControlFlow::Break(());
            }
        }
        progress.set_done(tally.puzzles);
        ControlFlow::Continue(())
    };
    let is_light = !args.minimal && options.memory_limit.is_none() && shape.side() <= SIDE_BY_SIDE.0;
    let side = if is_light { shape.side().min(SIDE_BY_SIDE.1) } else { shape.side() };
    for_each_in_order(0..args.count, side, &options, make, deliver);
    drop(progress);

    if let Some(Shortfall::Unwritten(failure)) = shortfall {
        return Err(failure);
    }
    outputs.finish()?;
    if tally.puzzles > 0 {
        say!("{} in {}", args.summary(tally, shape), time_taken(started.elapsed()));
    }
    checkpoint.map(DigCheckpoint::close).transpose()?;
    let next = tally.puzzles + 1;
    match shortfall {
        None => return Ok(Exit::Success),
        Some(Shortfall::GaveUp(Limit::Stopped)) => say!("interrupted after {} of {}", tally.puzzles, args.count),
        Some(Shortfall::GaveUp(Limit::Time)) if args.has_ranges() => say!(
            "gave-up at puzzle {next}: the time limit was reached before a puzzle was in range; \
             widen the range, or give a longer --time-limit"
        ),
        Some(Shortfall::GaveUp(limit)) => say!("gave-up at puzzle {next}: {limit}"),
        Some(_) if next == 1 => return Err(args.out_of_reach(&generator).into()),
        Some(_) => say!("gave-up at puzzle {next}: {}", args.out_of_reach(&generator)),
    }
    Ok(Exit::GaveUp)
}

/// Whatever would stop the puzzles from being made or saved is reported before any work.
fn prepare(args: &Args, options: &Options) -> Result<(Generator, Outputs), Failure> {
    args.check_paths()?;
    let start = args.start(options)?;
    let (shape, rules) = args.shape_and_rules(start.as_ref())?;
    let (generator, symbols) = (args.generator(shape)?, start.as_ref().map(|start| start.symbols).unwrap_or_default());
    generator.check_memory(options)?;
    let outputs = Outputs::open(args, shape, rules.clone(), symbols)?;
    let generator = match &start {
        Some(start) => generator.starting_from(&start.problem(), options),
        None => generator.with_rules(rules, options),
    };
    match generator {
        Err(GenerateError::Invalid(clash)) => Err(symbols.describe(&clash).into()),
        generator => Ok((args.with_ranges(generator?)?, outputs)),
    }
}

impl Args {
    /// A puzzle on its way to minimal is worth having, unless it is outside a range.
    fn accepted(&self, made: Result<Generated, Limit>) -> Result<Generated, Shortfall> {
        let is_in_range = |made: &Generated| self.clues.as_ref().is_none_or(|range| range.contains(&clues_of(made)));
        match made.map_err(Shortfall::GaveUp)? {
            made if made.is_as_asked || self.minimal && self.rating.is_none() && is_in_range(&made) => Ok(made),
            made => Err(made.limit.map_or(Shortfall::OutOfReach, Shortfall::GaveUp)),
        }
    }

    fn out_of_reach(&self, generator: &Generator) -> String {
        let (side, rules) = (generator.shape().side(), generator.rules());
        let level = self.level().map(|level| format!(" of the difficulty `{level}`")).unwrap_or_default();
        let range = if self.has_ranges() { " in that range" } else { "" };
        let limit = if self.from.is_some() { "the puzzle to start from" } else { "these rules and this symmetry" };
        format!("no {side}×{side} `{rules}` puzzle{level} turned up{range} in many tries; {limit} may allow none")
    }

    fn summary(&self, Tally { puzzles, clues, unproved }: Tally, shape: Shape) -> String {
        let (side, clues) = (shape.side(), clues as f64 / puzzles as f64);
        let (percent, clues) = (100.0 - 100.0 * clues / shape.area() as f64, HumanCount(clues.round() as u64));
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
