//! Where the puzzles and their solutions go.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use monster_sudoku::batch::Output;
use monster_sudoku::formats::{Entry, Format, Symbols, WriteOptions};
use monster_sudoku::{Generated, Grid, Options, Problem, Rules, Shape};

use super::Args;
use crate::cli::{Failure, finish_output};

/// Puzzles that come faster than this share a write.
const FLUSH_GAP: Duration = Duration::from_millis(20);
/// Up to this side a book shows ratings that were not asked for. A larger puzzle may take long to rate.
const ALWAYS_RATED: usize = 9;

pub(super) struct Outputs {
    puzzles: Output,
    solutions: Option<Output>,
    rules: Rules,
    symbols: Symbols,
    /// Whether each puzzle has one solution.
    are_unique: bool,
    shows_ratings: bool,
    flushed: Instant,
}

impl Outputs {
    /// Fails if a format has no room for what the puzzles mean, or for so many.
    pub(super) fn open(args: &Args, shape: Shape, rules: Rules, symbols: Symbols) -> Result<Self, Failure> {
        let (mut options, path, empty) = (args.out.options()?, args.out.path(), Grid::empty(shape));
        let for_reading = path == "-" && io::stdout().is_terminal();
        let format = args.out.to.or_else(|| Format::from_path(path)).or(for_reading.then_some(Format::Grid));
        let open = |path: &Path, format: Option<Format>, like: Entry<'_>, options: WriteOptions| {
            like.check_fit(format.unwrap_or(Format::Csv), &options)?;
            if let Some(format) = format.filter(|format| args.count > 1 && !format.holds_many()) {
                return Err(format!("a `{format}` file holds one puzzle, and --count is {}", args.count).into());
            }
            Ok::<_, Failure>(Output::open(Some(path), format)?.with(options))
        };
        let like = Entry::new(&empty).symbols(symbols).rules(&rules);
        let puzzles = open(path, format, like, options)?;
        options.answers = false;
        let open = |path| open(path, Format::from_path(path).or(format), like.givens(&empty), options);
        let solutions = args.solution.as_deref().map(open).transpose()?;
        let (are_unique, is_book) = (args.blanks.is_none(), format == Some(Format::Pdf));
        let shows_ratings = is_book && are_unique && (args.rating.is_some() || shape.side() <= ALWAYS_RATED);
        Ok(Self { puzzles, solutions, rules, symbols, are_unique, shows_ratings, flushed: Instant::now() })
    }

    /// `number` counts from 1.
    pub(super) fn write(&mut self, made: &Generated, number: u64) -> Result<(), Failure> {
        let entry = |grid| {
            let entry = Entry::new(grid).symbols(self.symbols).rules(&self.rules).source("generate", number);
            entry.outcome("solved", self.are_unique.then_some(true), None)
        };
        let mut puzzle = entry(&made.puzzle).solution(&made.solution);
        if self.shows_ratings {
            let rated = Problem::from(&made.puzzle).with_rules(self.rules.clone())?.rate(&Options::default())?;
            puzzle = puzzle.rating(rated.rating.map(|it| f64::from(it) as f32));
        }
        self.puzzles.write(&puzzle)?;
        if let Some(solutions) = &mut self.solutions {
            solutions.write(&entry(&made.solution).givens(&made.puzzle))?;
        }
        if self.flushed.elapsed() > FLUSH_GAP {
            self.puzzles.flush()?;
            self.flushed = Instant::now();
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(), Failure> {
        self.solutions.into_iter().chain([self.puzzles]).try_for_each(finish_output)
    }
}
