//! The flags of `generate`, and the generator that they ask for.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use monster_sudoku::batch::Input;
use monster_sudoku::formats::{Puzzle, ReadOptions};
use monster_sudoku::{Difficulty, GenerateError, Generator, Options, Rules, Shape, Symmetry};
use strum::{ParseError, VariantNames};

use crate::cli::LimitFlags;
use crate::cli::flags::RuleFlags;
use crate::cli::reading::Notes;
use crate::cli::{Failure, OutputFlags, Threads};

#[derive(clap::Args, Debug)]
#[command(mut_arg("time_limit", |limit| limit.help("Stop digging a puzzle after this long: 500ms, 60s, 8h [default: never, or 30s for a range]")))]
#[command(mut_arg("to", |to| to.help("The format to write [default: the extension of OUT, and then csv]")))]
pub(in crate::cli) struct Args {
    /// The box: 3 for a 9×9 grid, 60 for 3600×3600, or 3x4 for 3 rows by 4 columns [default: 3]
    #[arg(long = "box", value_name = "B")]
    shape: Option<Shape>,
    /// Instead, the side of a Latin square, which may be any number
    #[arg(long, value_name = "N", conflicts_with_all = ["shape", "regions", "from"])]
    side: Option<usize>,
    #[command(flatten)]
    pub(super) rules: RuleFlags,
    /// Dig this puzzle or full grid further; - is standard input
    #[arg(long, value_name = "FILE")]
    pub(super) from: Option<PathBuf>,
    /// Remove clues until none can go. Above 16×16, give a --time-limit or stop it with Ctrl-C
    #[arg(long, conflicts_with_all = ["difficulty", "blanks"])]
    pub(super) minimal: bool,
    /// Keep the clues in a pattern
    #[arg(long, value_name = "KIND", ignore_case = true, value_parser = named::<Symmetry>())]
    symmetry: Option<Symmetry>,
    /// The hardest method that the puzzle needs; above singles, for sides up to 225 [default: singles, or any with a range]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = named::<Difficulty>())]
    difficulty: Option<Difficulty>,
    /// The number of clues, with both ends included: 22..24, ..22 or 30
    #[arg(long, value_name = "A..B", conflicts_with = "blanks", value_parser = |text: &str| parse_range(text, [0, usize::MAX]))]
    pub(super) clues: Option<RangeInclusive<usize>>,
    /// The rating on Sudoku Explainer's scale, for sides up to 36: 4.2..6.5, 7.. or 2.6
    #[arg(long, value_name = "A..B", conflicts_with = "blanks", value_parser = |text: &str| parse_range(text, [0.0, f64::MAX]))]
    pub(super) rating: Option<RangeInclusive<f64>>,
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
    /// Keep each dig in this folder, and go on from there in a later run with the same flags
    #[arg(long, value_name = "DIR")]
    pub(super) checkpoint: Option<PathBuf>,
    #[command(flatten)]
    pub(super) limits: LimitFlags,
    #[command(flatten)]
    pub(super) out: OutputFlags,
    #[command(flatten)]
    pub(super) threads: Threads,
}

fn named<T: VariantNames + FromStr<Err = ParseError> + Clone + Send + Sync + 'static>()
-> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

/// An end that is left out is that of `widest`.
fn parse_range<T: FromStr + PartialOrd + Copy>(text: &str, widest: [T; 2]) -> Result<RangeInclusive<T>, &'static str> {
    let split = ["..=", "..", "-"].iter().find_map(|dots| text.split_once(dots).filter(|_| !text.starts_with('-')));
    let (low, high) = split.unwrap_or((text, text));
    let end = |text: &str, open: T| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
    match (end(low, widest[0]), end(high, widest[1])) {
        (Some(low), Some(high)) if low <= high => Ok(low..=high),
        (Some(_), Some(_)) => Err("the lower end comes first"),
        _ => Err("write two numbers with two dots between them, or leave one out"),
    }
}

impl Args {
    pub(super) fn has_ranges(&self) -> bool {
        self.clues.is_some() || self.rating.is_some()
    }

    /// The level, unless other flags say what to dig to.
    pub(super) fn level(&self) -> Option<Difficulty> {
        let says_nothing = !self.minimal && !self.has_ranges() && self.blanks.is_none();
        self.difficulty.or(says_nothing.then_some(Difficulty::Singles))
    }

    /// The puzzle of `--from`.
    pub(super) fn start(&self, limits: &Options) -> Result<Option<Puzzle>, Failure> {
        let Some(input) = self.from.as_ref().map(Input::new) else { return Ok(None) };
        let mut options = ReadOptions::default();
        (options.shape, options.rules, options.memory_limit) = (self.shape, self.rules.rules(), limits.memory_limit);
        let mut puzzles = input.puzzles(&options);
        let mut first = puzzles.next().transpose()?;
        if puzzles.next().is_some() {
            return Err(format!("--from takes one puzzle, and {} has more", input.name()).into());
        }
        first.as_mut().map(|first| first.settle_rules(limits)).transpose()?;
        Ok(first.inspect(|first| Notes::on(&input).add(first, |note| say!("{note}"))))
    }

    pub(super) fn shape_and_rules(&self, start: Option<&Puzzle>) -> Result<(Shape, Rules), Failure> {
        let rules = start.map(|start| start.rules().clone()).or(self.rules.rules());
        let rules = rules.unwrap_or(if self.side.is_some() { Rules::Latin } else { Rules::Classic });
        let side = self.side.or(rules.regions().map(|regions| regions.side()));
        let shape = match (start.map(|start| start.givens().shape()).or(self.shape), side) {
            (Some(shape), _) => shape,
            (_, Some(_)) if rules.has_boxes() => Err("--side is for Latin squares; these rules need --box")?,
            (_, side) => side.map_or(Shape::new(3, 3), Shape::without_boxes)?,
        };
        Ok((rules.fit(shape)?, rules))
    }

    /// As yet without its rules and ranges.
    pub(super) fn generator(&self, shape: Shape) -> Result<Generator, GenerateError> {
        let generator = match (self.blanks, self.level()) {
            (Some(blanks), _) => Generator::random_holes(shape, blanks)?,
            (_, Some(level)) => Generator::unique(shape, level)?,
            _ if self.minimal => Generator::minimal(shape),
            _ => Generator::any_level(shape),
        };
        Ok(generator.with_symmetry(self.symmetry.unwrap_or_default()))
    }
}
