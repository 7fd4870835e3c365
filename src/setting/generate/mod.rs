//! Making puzzles: a full grid, and then holes in it.

mod attempts;
mod blocks;
mod checkpoint;
mod difficulty;
mod digging;
mod error;
mod exchange;
mod layers;
mod levels;
mod minimal;
mod ranges;
mod ruled;
mod singles;
mod solution;
mod symmetry;
#[cfg(test)]
mod tests;
mod thinning;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use checkpoint::DigCheckpoint;
pub use difficulty::Difficulty;
pub use error::GenerateError;
use error::{LARGEST_HARD_SIDE, LARGEST_JIGSAW_SIDE};
use ranges::{Ranges, SCALE};
use rayon::ThreadPoolBuilder;
pub use symmetry::Symmetry;

use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Grid, Problem, Rules, Shape};
use crate::setting::explain::Score;
use crate::solve::{Status, Uniqueness};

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
/// let made = Generator::random_holes(Shape::new(10, 10)?, 0.25)?.generate(7, 0);
/// assert_eq!(made.puzzle.blanks(), 2500);
/// made.solution.check_answer_to(&made.puzzle)?;
///
/// let made = Generator::minimal(Shape::new(3, 3)?).with_symmetry(Symmetry::Rotate180).generate(7, 0);
/// assert_eq!(made.puzzle[(0, 1)] == 0, made.puzzle[(8, 7)] == 0);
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
    ranges: Ranges,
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

impl Holes {
    fn level(self) -> Option<Difficulty> {
        if let Self::Level(level) = self { Some(level) } else { None }
    }
}

impl Generator {
    /// Puzzles that are proved to have one solution, and whose hardest step is of this level.
    pub fn unique(shape: Shape, level: Difficulty) -> Result<Self, GenerateError> {
        let generator = Self { holes: Holes::Level(level), ..Self::minimal(shape) };
        // A grid without boxes may yet be given regions.
        if shape.has_boxes() || shape.side() > LARGEST_HARD_SIDE { generator.checked() } else { Ok(generator) }
    }

    /// Puzzles that are proved to have one solution, of whatever level their ranges lead to. Without any range, they
    /// are minimal.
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
        Self { shape, holes: Holes::Minimal, rules, symmetry: Symmetry::None, start: None, ranges: Ranges::default() }
    }

    /// Digs whole orbits of cells. A symmetric puzzle is minimal when no orbit can go.
    pub fn with_symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Makes only puzzles with this many clues. Call it once the rules and the symmetry are set.
    ///
    /// A range may be out of reach, so a puzzle gets 30 seconds unless there is a time limit.
    pub fn with_clues(mut self, clues: RangeInclusive<usize>) -> Result<Self, GenerateError> {
        self.ranges.clues = Some(clues);
        self.checked()
    }

    /// Makes only puzzles whose [`Rating::rating`](crate::Rating::rating) is in this range, which as in
    /// [`Self::with_clues`] may be out of reach.
    pub fn with_rating(mut self, rating: RangeInclusive<f64>) -> Result<Self, GenerateError> {
        let mut scores = (SCALE.start().tenths()..=SCALE.end().tenths()).map(Score::from_tenths);
        let is_within = |&score: &Score| (rating.start() - 1e-6..=rating.end() + 1e-6).contains(&score.into());
        let lowest = scores.find(is_within).ok_or(GenerateError::Ratings)?;
        self.ranges.rating = Some(lowest..=scores.rfind(is_within).unwrap_or(lowest));
        self.checked()
    }

    /// Makes puzzles under other rules. Where they may have no full grid, it searches for one within `options`.
    pub fn with_rules(self, rules: Rules, options: &Options) -> Result<Self, GenerateError> {
        let generator = Self { shape: rules.fit(self.shape)?, rules, start: None, ..self }.checked()?;
        let Self { shape, rules, .. } = &generator;
        if rules.regions().is_some() && shape.side() > LARGEST_JIGSAW_SIDE {
            return Err(GenerateError::NoFullGrid);
        }
        if ruled::is_searched(*shape, rules) {
            match solved(&Problem::from(Grid::empty(*shape)).with_rules(rules.clone())?, options, false) {
                Err(GenerateError::NoSolution) => return Err(GenerateError::Unfillable),
                filled => filled?,
            };
        }
        Ok(generator)
    }

    /// Digs this puzzle or full grid, in its own shape and rules. It is solved first, within `options`. Under a
    /// symmetry, an orbit with only some of its clues gets the rest back.
    pub fn starting_from(self, problem: &Problem<'_>, options: &Options) -> Result<Self, GenerateError> {
        if !problem.conditions().excluded.is_empty() {
            return Err(GenerateError::PencilMarks);
        }
        let generator = Self { shape: problem.shape(), rules: problem.rules().clone(), ..self }.checked()?;
        let solution = solved(problem, options, !matches!(generator.holes, Holes::Random(_)))?;
        Self { start: Some(Arc::new((problem.givens().clone(), solution))), ..generator }.checked()
    }

    fn checked(self) -> Result<Self, GenerateError> {
        match (self.holes, self.shape.side()) {
            (Holes::Random(blanks), _) if !(0.0..=1.0).contains(&blanks) => Err(GenerateError::NotAFraction(blanks)),
            (Holes::Random(_), _) if self.ranges.are_set() => Err(GenerateError::RandomHoles),
            (Holes::Level(Difficulty::Singles), _) => Ok(()),
            (Holes::Level(Difficulty::Intersections), _) if self.rules == Rules::Latin => {
                Err(GenerateError::NoIntersections)
            }
            (Holes::Level(level), side @ ..=4) if self.rules.has_boxes() || self.rules == Rules::Latin => {
                Err(GenerateError::TooSmall(level, side))
            }
            (Holes::Level(level), side) if side > LARGEST_HARD_SIDE => Err(GenerateError::TooLarge(level)),
            _ => Ok(()),
        }?;
        self.ranges.check(&self).map(|()| self)
    }

    /// Fails if a puzzle could not be made within the memory limit of `options`, or in the memory that there is.
    pub fn check_memory(&self, options: &Options) -> Result<(), GenerateError> {
        let bytes = self.bytes_for_a_puzzle();
        Budget::new(options).reserve(bytes).map(drop).map_err(|_| GenerateError::Memory(bytes.div_ceil(1 << 20)))
    }

    /// The shape of its puzzles.
    pub fn shape(&self) -> Shape {
        self.shape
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
    ///
    /// A limit gives the puzzle as dug so far, or an error if there is not yet a full grid.
    pub fn generate_within(&self, seed: u64, index: u64, options: &Options) -> Result<Generated, Limit> {
        self.make(seed, index, options, None, None)
    }
}

/// A solve on one thread has the same result on every machine.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Limit> {
    if rayon::current_num_threads() == 1 {
        return Ok(work());
    }
    Ok(ThreadPoolBuilder::new().num_threads(1).build().map_err(|_| Limit::Memory)?.install(work))
}

fn solved(problem: &Problem<'_>, options: &Options, unique: bool) -> Result<Grid, GenerateError> {
    let outcome = problem.solve(&Options { unique, ..options.clone() }).map_err(|_| GenerateError::NoSolution)?;
    match (outcome.status, outcome.uniqueness) {
        (Status::Solved, Uniqueness::DiffersAt(_)) if unique => Err(GenerateError::NotUnique),
        (Status::Solved, Uniqueness::Unknown) if unique => Err(Limit::Time.into()),
        (Status::Solved, _) => Ok(outcome.grid),
        (Status::Invalid(clash), _) => Err(clash.into()),
        (Status::NoSolution, _) => Err(GenerateError::NoSolution),
        (Status::GaveUp(limit), _) => Err(limit.into()),
    }
}
