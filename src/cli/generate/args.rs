//! The flags of `generate`, and the generator that they ask for.

use std::path::{Path, PathBuf};
use std::time::Duration;

use monster_sudoku::batch::Input;
use monster_sudoku::formats::{Puzzle, ReadOptions};
use monster_sudoku::{Difficulty, GenerateError, Generator, Options, Rules, Shape, Symmetry};

use crate::cli::flags::RuleFlags;
use crate::cli::quantities::parse_time;
use crate::cli::reading::Notes;
use crate::cli::{Failure, OutputFlags, Threads};

#[derive(clap::Args, Debug)]
#[command(mut_arg("to", |to| to.help("The format to write [default: the extension of OUT, and then csv]")))]
pub(in crate::cli) struct Args {
    /// The box: 3 for a 9×9 grid, 60 for 3600×3600, or 3x4 for 3 rows by 4 columns
    #[arg(long = "box", value_name = "B", required_unless_present_any = ["side", "regions", "from"])]
    shape: Option<Shape>,
    /// Instead, the side of a Latin square, which may be any number
    #[arg(long, value_name = "N", conflicts_with_all = ["shape", "regions", "from"])]
    side: Option<usize>,
    #[command(flatten)]
    rules: RuleFlags,
    /// Dig this puzzle or full grid further; - is standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Remove clues until none can go. Above 16×16, give a --time-limit or stop it with Ctrl-C
    #[arg(long, conflicts_with_all = ["difficulty", "blanks"])]
    pub(super) minimal: bool,
    /// Keep the clues in a pattern
    #[arg(long, value_name = "KIND", ignore_case = true)]
    symmetry: Option<Kind>,
    /// Stop digging a puzzle after this long: 500ms, 60s, 8h [default: never]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// The hardest method that the puzzle needs
    #[arg(long, value_name = "LEVEL", default_value = "singles", ignore_case = true)]
    pub(super) difficulty: Level,
    /// Blank this fraction of the cells at random, with no promise of one solution; 0 gives a full grid
    #[arg(long, value_name = "F", conflicts_with = "difficulty", allow_negative_numbers = true)]
    pub(super) blanks: Option<f64>,
    /// How many puzzles to make
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) count: u64,
    /// The same seed always gives the same puzzles [default: picked at random, and printed]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Save the solutions too, in the format of this file's extension or else that of the puzzles
    #[arg(long, value_name = "FILE")]
    pub(super) solution: Option<PathBuf>,
    #[command(flatten)]
    pub(super) out: OutputFlags,
    #[command(flatten)]
    pub(super) threads: Threads,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub(super) enum Level {
    /// Naked and hidden singles, at any size
    Singles,
    /// Pointing and claiming, for sides from 6 to 225
    Intersections,
    /// Pairs, triples and quads, for sides from 6 to 225
    Subsets,
    /// Trial and error, for sides from 6 to 225
    Search,
}

impl From<Level> for Difficulty {
    fn from(level: Level) -> Self {
        match level {
            Level::Singles => Self::Singles,
            Level::Intersections => Self::Intersections,
            Level::Subsets => Self::Subsets,
            Level::Search => Self::Search,
        }
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Kind {
    /// A half turn
    Rotate180,
    /// A quarter turn
    Rotate90,
    /// Left and right change places
    Mirror,
    /// Rows and columns change places
    Diagonal,
}

impl Args {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.time_limit = self.time_limit;
        options
    }

    /// The puzzle of `--from`.
    pub(super) fn start(&self) -> Result<Option<Puzzle>, Failure> {
        let Some(input) = self.from.as_ref().map(Input::new) else { return Ok(None) };
        let outputs = [Some(self.out.path()), self.solution.as_deref()];
        Input::refuse_overwrite(std::slice::from_ref(&input), outputs.into_iter().flatten().collect::<Vec<&Path>>())?;
        let mut options = ReadOptions::default();
        (options.shape, options.rules) = (self.shape, self.rules.rules());
        let mut puzzles = input.puzzles(&options);
        let mut first = puzzles.next().transpose()?;
        if puzzles.next().is_some() {
            return Err(format!("--from takes one puzzle, and {} has more", input.name()).into());
        }
        first.as_mut().map(|first| first.settle_rules(&self.options())).transpose()?;
        Ok(first.inspect(|first| Notes::on(&input).add(first, |note| say!("{note}"))))
    }

    pub(super) fn shape_and_rules(&self, start: Option<&Puzzle>) -> Result<(Shape, Rules), Failure> {
        Ok(match (start, self.shape, self.side, self.rules.rules()) {
            (Some(start), ..) => (start.givens().shape(), start.rules().clone()),
            (_, Some(shape), _, rules) => (shape, rules.unwrap_or_default()),
            (_, _, Some(side), None) => (Shape::without_boxes(side)?, Rules::Latin),
            (_, _, Some(side), Some(rules)) if !rules.has_boxes() => (Shape::without_boxes(side)?, rules),
            (.., Some(ref rules)) if let Some(regions) = rules.regions() => {
                (Shape::without_boxes(regions.side())?, rules.clone())
            }
            _ => return Err("--side is for Latin squares; these rules need --box".into()),
        })
    }

    pub(super) fn generator(&self, shape: Shape) -> Result<Generator, GenerateError> {
        let generator = match self.blanks {
            Some(blanks) => Generator::random_holes(shape, blanks)?,
            None if self.minimal => Generator::minimal(shape),
            None => Generator::unique(shape, self.difficulty.into())?,
        };
        Ok(generator.with_symmetry(match self.symmetry {
            None => Symmetry::None,
            Some(Kind::Rotate180) => Symmetry::Rotate180,
            Some(Kind::Rotate90) => Symmetry::Rotate90,
            Some(Kind::Mirror) => Symmetry::Mirror,
            Some(Kind::Diagonal) => Symmetry::Diagonal,
        }))
    }
}
