//! Making puzzles: a full grid, and then holes in it.

mod attempts;
mod checkpoint;
mod digging;
mod layers;
mod minimal;
mod singles;
mod solution;
mod symmetry;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use checkpoint::DigCheckpoint;
pub use symmetry::Symmetry;

use self::GenerateError::Impossible;
use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Clash, Conditions, Grid, Problem, Rules, RulesError, Shape};
use crate::setting::explain::{LARGEST_RATED_SIDE, Score};
pub use crate::setting::rate::Difficulty;
use crate::solve::{Status, Uniqueness};

/// The largest side for levels above singles, where each hole tried costs a solve and few reach the level.
const LARGEST_HARD_SIDE: usize = 225;
/// The largest side at which the regions of a jigsaw are filled, which takes a search.
const LARGEST_JIGSAW_SIDE: usize = 36;

/// Why puzzles of some kind cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// There is no such puzzle, or none within reach. The text says why.
    #[error("{0}")]
    Impossible(String),
    /// The rules do not suit the shape.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// Two givens of the puzzle to start from clash.
    #[error(transparent)]
    Invalid(#[from] Clash),
    /// A puzzle takes this many mebibytes to make, which is more than there is.
    #[error("the memory limit leaves less than the {0} MB that a puzzle of this size takes to make")]
    Memory(usize),
    /// A limit came before there was a solution to start from.
    #[error(transparent)]
    GaveUp(#[from] Limit),
}

/// A puzzle and the full grid that it was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generated {
    /// The puzzle.
    pub puzzle: Grid,
    /// A solution: the only one, unless the holes are random.
    pub solution: Grid,
    /// Whether it is proved minimal, or of its level, and within its ranges. If not, a limit came first or they could
    /// not be reached; the puzzle still has one solution.
    pub is_as_asked: bool,
    /// The limit that came first, if one did.
    pub limit: Option<Limit>,
}

/// Makes puzzles of one shape and kind.
///
/// ```
/// use monster_sudoku::{Generator, Shape, Symmetry};
///
/// let made = Generator::minimal(Shape::new(3, 3)?).with_symmetry(Symmetry::Rotate180).generate(7, 0);
/// assert_eq!(made.puzzle[(0, 1)] == 0, made.puzzle[(8, 7)] == 0);
/// made.solution.check_answer_to(&made.puzzle)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    shape: Shape,
    holes: Holes,
    rules: Rules,
    symmetry: Symmetry,
    /// A puzzle to dig further, and its solution.
    start: Option<Arc<(Grid, Grid)>>,
    clues: Option<(usize, usize)>,
    rating: Option<(Score, Score)>,
}

/// The names of checkpoints depend on how this prints.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
enum Holes {
    #[strum(to_string = "{0} blank")]
    Random(f64),
    #[strum(to_string = "{0}")]
    Level(Difficulty),
    AnyLevel,
    Minimal,
}

impl Generator {
    /// Puzzles that are proved to have one solution, and whose hardest step is of this level.
    pub fn unique(shape: Shape, level: Difficulty) -> Result<Self, GenerateError> {
        let generator = Self { holes: Holes::Level(level), ..Self::minimal(shape) };
        // A grid without boxes may yet be given regions.
        if shape.has_boxes() || shape.side() > LARGEST_HARD_SIDE { generator.checked() } else { Ok(generator) }
    }

    /// Puzzles that are proved to have one solution, of whatever level their ranges lead to: without any, minimal ones.
    pub fn any_level(shape: Shape) -> Self {
        Self { holes: Holes::AnyLevel, ..Self::minimal(shape) }
    }

    /// Puzzles with this share of their cells blank, chosen at random. They have a solution, and often more than one.
    pub fn random_holes(shape: Shape, blanks: f64) -> Result<Self, GenerateError> {
        Self { holes: Holes::Random(blanks), ..Self::minimal(shape) }.checked()
    }

    /// Puzzles with one solution, from which no clue can go without a second. Above 16×16 the proof of that is
    /// seldom within reach: give [`Self::generate_within`] a time limit.
    pub fn minimal(shape: Shape) -> Self {
        let rules = if shape.has_boxes() { Rules::Classic } else { Rules::Latin };
        Self { shape, holes: Holes::Minimal, rules, symmetry: Symmetry::None, start: None, clues: None, rating: None }
    }

    /// Digs whole orbits of cells. A symmetric puzzle is minimal when no orbit can go.
    pub fn with_symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Makes only puzzles with this many clues. Call it once the rules and the symmetry are set. A range may be out of
    /// reach, so digging gets 30 seconds unless there is a time limit.
    pub fn with_clues(self, clues: RangeInclusive<usize>) -> Result<Self, GenerateError> {
        Self { clues: Some(clues.into_inner()), ..self }.checked()
    }

    /// The same for the [`Rating::rating`](crate::Rating::rating).
    pub fn with_rating(self, rating: RangeInclusive<f64>) -> Result<Self, GenerateError> {
        let is_within = |&score: &Score| (rating.start() - 1e-6..=rating.end() + 1e-6).contains(&score.into());
        let scores = (10..=120).map(Score).filter(is_within);
        match scores.clone().min().zip(scores.max()) {
            None => Err(Impossible("that range of ratings cannot be met: they run from 1.0 to 12.0, in tenths".into())),
            rating => Self { rating, ..self }.checked(),
        }
    }

    /// Makes puzzles under other rules. Where they may have no full grid, it searches for one within `options`.
    pub fn with_rules(self, rules: Rules, options: &Options) -> Result<Self, GenerateError> {
        let shape = rules.fit(self.shape)?;
        let generator = Self { shape, rules: rules.clone(), start: None, ..self }.checked()?;
        if rules.regions().is_some() && shape.side() > LARGEST_JIGSAW_SIDE {
            let side = LARGEST_JIGSAW_SIDE;
            return Err(Impossible(format!("a full jigsaw is out of reach above {side}×{side}; start from one")));
        }
        if solution::is_searched(shape, &rules) {
            let full = solved(&under(&rules, &Grid::empty(shape)), options, false)?;
            full.ok_or_else(|| Impossible("no full grid of this size keeps these rules".into()))?;
        }
        Ok(generator)
    }

    /// Digs this puzzle or full grid, in its own shape and rules. It is solved first, within `options`. Under a
    /// symmetry, an orbit with only some of its clues gets the rest back.
    pub fn starting_from(self, problem: &Problem<'_>, options: &Options) -> Result<Self, GenerateError> {
        if !problem.conditions().excluded.is_empty() {
            return Err(Impossible("a puzzle with pencil marks cannot be dug".into()));
        }
        let generator = Self { shape: problem.shape(), rules: problem.rules().clone(), ..self }.checked()?;
        let solution = solved(problem, options, !matches!(generator.holes, Holes::Random(_)))?;
        let solution = solution.ok_or_else(|| Impossible("there is no solution to start from".into()))?;
        Self { start: Some(Arc::new((problem.givens().clone(), solution))), ..generator }.checked()
    }

    /// Refuses what no puzzle can meet.
    fn checked(self) -> Result<Self, GenerateError> {
        let (side, symmetry, (low, high)) = (self.shape.side(), self.symmetry, self.clue_range());
        // With two symbols absent, they could change places. The others were found by exhaustive search.
        let fewest = match side {
            4 | 6 | 9 if self.rules == Rules::Classic => [4, 8, 17][side / 3 - 1],
            _ => side - 1,
        };
        let most = self.shape.area() - self.start.as_ref().map_or(0, |start| start.0.blanks());
        let (mut clues, is_latin) = (low.max(fewest)..=high.min(most), self.rules == Rules::Latin);
        Err(Impossible(match self.holes {
            Holes::Random(blanks) if !(0.0..=1.0).contains(&blanks) => {
                format!("the share of blanks is a fraction from 0 to 1, such as 0.1 for 10%, not {blanks}")
            }
            Holes::Random(_) if self.has_ranges() => "random holes take no range of clues or ratings".into(),
            Holes::Level(Difficulty::Intersections) if is_latin => {
                "no Latin square has the difficulty `intersections`, which needs boxes".into()
            }
            Holes::Level(level) if level > Difficulty::Singles && side <= 4 && (self.rules.has_boxes() || is_latin) => {
                format!("no {side}×{side} puzzle has the difficulty `{level}`: singles solve all with one solution")
            }
            Holes::Level(level) if level > Difficulty::Singles && side > LARGEST_HARD_SIDE => {
                let side = LARGEST_HARD_SIDE;
                format!("the difficulty `{level}` is out of reach above {side}×{side}; `singles` works at any size")
            }
            _ if self.rating.is_some() && side > LARGEST_RATED_SIDE => {
                format!("puzzles above {LARGEST_RATED_SIDE}×{LARGEST_RATED_SIDE} have no rating; ask for a difficulty")
            }
            _ if self.clues.is_some() && clues.is_empty() => {
                format!("that range of clues cannot be met: one solution takes at least {fewest}, of {most} here")
            }
            _ if self.clues.is_some() && !clues.any(|clues| symmetry.allows(self.shape, clues)) => {
                format!("no number of clues in that range has the symmetry `{symmetry}`")
            }
            _ => return Ok(self),
        }))
    }

    fn has_ranges(&self) -> bool {
        self.clues.is_some() || self.rating.is_some()
    }

    fn clue_range(&self) -> (usize, usize) {
        self.clues.unwrap_or((0, usize::MAX))
    }

    /// Fails if a puzzle could not be made within the memory limit of `options`, or in the memory that there is.
    pub fn check_memory(&self, options: &Options) -> Result<(), GenerateError> {
        let bytes = self.bytes_for_a_puzzle();
        Budget::new(options).reserve(bytes).map(drop).map_err(|_| GenerateError::Memory(bytes.div_ceil(1 << 20)))
    }

    /// The two grids, and for all but plain random holes a third and an order of the cells.
    fn bytes_for_a_puzzle(&self) -> usize {
        let is_plain = matches!(self.holes, Holes::Random(_)) && self.symmetry == Symmetry::None;
        self.shape.area() * if is_plain { 4 } else { 10 }
    }

    /// The rules of its puzzles.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Puzzle number `index`, from 0, of the series that `seed` names. It is the same on any number of threads.
    pub fn generate(&self, seed: u64, index: u64) -> Generated {
        let unlimited = Options { memory_limit: Some(u64::MAX), ..Options::default() };
        self.generate_within(seed, index, &unlimited).expect("nothing limits it")
    }

    /// The same within the limits of `options`, whose monitor can stop it and counts the clues as its cells left.
    /// A limit gives the puzzle as dug so far, or an error if there is not yet a full grid.
    pub fn generate_within(&self, seed: u64, index: u64, options: &Options) -> Result<Generated, Limit> {
        self.make(seed, index, options, None)
    }
}

fn under<'a>(rules: &Rules, givens: &'a Grid) -> Problem<'a> {
    Problem::under(Conditions { rules: rules.clone(), ..Conditions::default() }, givens)
}

fn solved(problem: &Problem<'_>, options: &Options, unique: bool) -> Result<Option<Grid>, GenerateError> {
    let outcome = problem.solve(&Options { unique, ..options.clone() }).map_err(|why| Impossible(why.to_string()))?;
    match (outcome.status, outcome.uniqueness) {
        (_, Uniqueness::DiffersAt(_)) if unique => Err(Impossible("the puzzle has more than one solution".into())),
        (Status::Solved, Uniqueness::Unknown) if unique => Err(Limit::Time.into()),
        (Status::Solved, _) => Ok(Some(outcome.grid)),
        (Status::Invalid(clash), _) => Err(clash.into()),
        (Status::NoSolution, _) => Ok(None),
        (Status::GaveUp(limit), _) => Err(limit.into()),
    }
}
