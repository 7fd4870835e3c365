//! The `generate` command.

mod args;
mod series;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use indicatif::HumanCount;
use monster_sudoku::batch::{Destination, Goal, Output};
use monster_sudoku::formats::{Entry, Format};
use monster_sudoku::{Difficulty, GenerateError, Generated, Grid, Monitor, Shape};

use super::progress::{Progress, Step};
use super::summary::time_taken;
use super::{Exit, Failure, finish_output};
pub(super) use args::Args;
use series::Series;

/// Up to this side, a minimal puzzle is soon proved so. A larger one keeps every thread busy.
const QUICKLY_MINIMAL: usize = 16;

#[derive(Clone, Copy, Default)]
struct Tally {
    puzzles: u64,
    blanks: usize,
    /// Those that a limit kept from being proved minimal.
    unproved: u64,
}

pub(super) fn run(args: &Args, stop: &Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (started, mut options) = (Instant::now(), args.options());
    args.threads.start()?;
    let start = args.start()?;
    let (shape, rules) = args.shape_and_rules(start.as_ref())?;
    let generator = args.generator(shape)?;
    let symbols = start.as_ref().map(|start| start.symbols).unwrap_or_default();
    let (mut puzzles, mut solutions) =
        args.open_outputs(Entry::new(&Grid::empty(shape)).symbols(symbols).rules(&rules))?;
    options.monitor = Some(Monitor::with_stop_flag(Arc::clone(stop)));
    let generator = match &start {
        Some(start) => generator.starting_from(&start.problem(), &options),
        None => generator.with_rules(rules.clone(), &options),
    };
    let generator = match generator {
        Err(GenerateError::GaveUp(limit)) => {
            say!("gave-up: {limit} before there was a solution to start from");
            return Ok(Exit::GaveUp);
        }
        Err(GenerateError::Invalid(clash)) => return Err(symbols.describe(&clash).into()),
        generator => generator?,
    };
    let seed = args.seed.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(()) >> 24;
        say!("seed: {seed}");
        seed
    });
    if args.minimal && shape.side() > QUICKLY_MINIMAL && options.time_limit.is_none() {
        say!("note: at this size digging may never end; Ctrl-C or --time-limit saves the puzzle as dug so far");
    }

    let progress = Progress::start(false, args.out.path() == "-", Goal::Solve);
    let mut series = Series::new(generator, seed, args.count, options, stop, args.minimal && shape.side() > 9)?;
    let (mut made, mut failure) = (Tally::default(), None);
    while made.puzzles < args.count {
        let is_stopped = stop.load(Relaxed);
        let (puzzle, solution, is_as_asked) = match series.poll() {
            Ok(Ok(Generated { puzzle, solution, is_as_asked, .. })) if is_as_asked || args.minimal => {
                (puzzle, solution, is_as_asked)
            }
            Ok(unfinished) => {
                failure =
                    Some(unfinished.err().map_or("its level was not reached".to_owned(), |limit| limit.to_string()));
                break;
            }
            Err(_) if is_stopped && !args.minimal => break,
            Err(monitor) => {
                monitor
                    .inspect(|it| progress.begin(&format!("puzzle {}", made.puzzles + 1), Step::Digging(it.clone())));
                puzzles.flush()?;
                continue;
            }
        };
        progress.idle();
        let name = (args.count > 1).then(|| format!("Puzzle {}", made.puzzles + 1));
        let entry = |grid| Entry::new(grid).symbols(symbols).rules(&rules);
        let is_printed = |output: &Output| output.format() == Some(Format::Pdf);
        puzzles.write(&entry(&puzzle).solution(&solution).name(name.as_deref().filter(|_| is_printed(&puzzles))))?;
        if let Some(solutions) = &mut solutions {
            solutions
                .write(&entry(&solution).givens(&puzzle).name(name.as_deref().filter(|_| is_printed(solutions))))?;
        }
        made = Tally {
            puzzles: made.puzzles + 1,
            blanks: made.blanks + puzzle.blanks(),
            unproved: made.unproved + u64::from(!is_as_asked),
        };
        progress.set_done(made.puzzles);
        if is_stopped {
            break;
        }
    }
    drop(progress);
    solutions.map(finish_output).transpose()?;
    finish_output(puzzles)?;
    if made.puzzles > 0 {
        say!("{} in {}", args.summary(&made, shape), time_taken(started.elapsed()));
    }
    match failure {
        _ if made.puzzles == args.count => return Ok(Exit::Success),
        Some(cause) if !stop.load(Relaxed) => say!("gave-up at puzzle {}: {cause}", made.puzzles + 1),
        _ => say!("interrupted after {} of {}", made.puzzles, args.count),
    }
    Ok(Exit::GaveUp)
}

impl Args {
    /// Whatever would stop the puzzles from being saved is reported before they are made.
    fn open_outputs(&self, like: Entry<'_>) -> Result<(Output, Option<Output>), Failure> {
        let options = self.out.options()?;
        let path = self.out.path();
        let for_reading = path == "-" && io::stdout().is_terminal();
        let format = self.out.to.or_else(|| Format::from_path(path)).or(for_reading.then_some(Format::Grid));
        let open = |path: &Path, format: Option<Format>| -> Result<Output, Failure> {
            if let Some(format) = format {
                like.check_fit(format, &options)?;
                if self.count > 1 && !format.holds_many() {
                    return Err(format!("a `{format}` file holds one puzzle, and --count is {}", self.count).into());
                }
            }
            Ok(Output::open(Some(path), format)?.with(options))
        };
        let solutions = match &self.solution {
            Some(other) if Destination::collides(other, [path]) => Err("--solution needs a file of its own".into()),
            Some(other) => open(other, Format::from_path(other).or(format)).map(Some),
            None => Ok(None),
        }?;
        Ok((open(path, format)?, solutions))
    }

    fn summary(&self, made: &Tally, shape: Shape) -> String {
        let Tally { puzzles, blanks, unproved } = *made;
        let (side, blanks) = (shape.side(), blanks as f64 / puzzles as f64);
        let clues = HumanCount((shape.area() as f64 - blanks).round() as u64);
        let kind = match self.blanks {
            None if !self.minimal => format!("one solution, needs {}", Difficulty::from(self.difficulty)),
            None if unproved == 0 => format!("one solution, {clues} clues, minimal"),
            None if unproved == puzzles => format!("one solution, {clues} clues, and more may be able to go"),
            None => format!("one solution, {clues} clues, and in {unproved} of them more may be able to go"),
            Some(_) if blanks == 0.0 => "a full grid".to_owned(),
            Some(_) => "random holes, so a unique solution is not promised".to_owned(),
        };
        let (noun, percent) = (if puzzles == 1 { "puzzle" } else { "puzzles" }, 100.0 * blanks / shape.area() as f64);
        format!("generated {puzzles} {noun} ({side}×{side}, {percent:.1}% blank; {kind})")
    }
}
