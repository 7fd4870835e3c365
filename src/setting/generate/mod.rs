//! Making puzzles: a full grid, and then holes in it.

mod blocks;
mod difficulty;
mod digging;
mod error;
mod layers;
mod minimal;
mod ruled;
mod solution;
mod symmetry;
#[cfg(test)]
mod tests;
mod thinning;

use std::sync::Arc;

pub use difficulty::Difficulty;
use digging::Digging;
pub use error::GenerateError;
use error::{LARGEST_HARD_SIDE, LARGEST_SEARCHED_SIDE};
pub use symmetry::Symmetry;

use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::model::{Grid, Problem, Rules, Shape};
use crate::solve::{Status, Uniqueness};

/// Up to this side, every clue is tried in random order, at the cost of a solve for each.
const RANDOM_ORDER_UP_TO: usize = 25;
/// A level that this many grids have missed may be out of reach under the rules and the symmetry. Classic puzzles
/// take some hundreds at worst. The same puzzle to start from gets fewer tries.
const ATTEMPTS: usize = 100_000;
const ATTEMPTS_FROM_START: usize = 20;

/// A puzzle and the full grid that it was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generated {
    /// The puzzle.
    pub puzzle: Grid,
    /// A solution: the only one, unless the holes are random.
    pub solution: Grid,
    /// Whether it is proved minimal, or of its level. If not, a limit came first or the level could not be reached;
    /// the puzzle still has one solution.
    pub is_as_asked: bool,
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Holes {
    Random(f64),
    Unique(Difficulty),
    Minimal,
}

impl Generator {
    /// Puzzles that are proved to have one solution, and whose hardest step is of this level.
    pub fn unique(shape: Shape, level: Difficulty) -> Result<Self, GenerateError> {
        Self { holes: Holes::Unique(level), ..Self::minimal(shape) }.checked()
    }

    /// Puzzles with this share of their cells blank, chosen at random. They have a solution, and often more than one.
    pub fn random_holes(shape: Shape, blanks: f64) -> Result<Self, GenerateError> {
        Self { holes: Holes::Random(blanks), ..Self::minimal(shape) }.checked()
    }

    /// Puzzles with one solution, from which no clue can go without a second. Above 16×16 the proof of that is
    /// seldom within reach: give [`Self::generate_within`] a time limit.
    pub fn minimal(shape: Shape) -> Self {
        let rules = if shape.has_boxes() { Rules::Classic } else { Rules::Latin };
        Self { shape, holes: Holes::Minimal, rules, symmetry: Symmetry::None, start: None }
    }

    /// Digs whole orbits of cells. A symmetric puzzle is minimal when no orbit can go.
    pub fn with_symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Makes puzzles under other rules. For a jigsaw, it searches within `options` to see that the regions can be filled.
    pub fn with_rules(self, rules: Rules, options: &Options) -> Result<Self, GenerateError> {
        let shape = rules.fit(self.shape)?;
        if ![Rules::Classic, Rules::Latin, Rules::X].contains(&rules) && shape.side() > LARGEST_SEARCHED_SIDE {
            return Err(GenerateError::NoFullGrid);
        }
        if ![Rules::Classic, Rules::Latin, Rules::X, Rules::Windoku].contains(&rules) {
            solved(&Problem::from(Grid::empty(shape)).with_rules(rules.clone())?, options, false)?;
        }
        Self { shape, rules, start: None, ..self }.checked()
    }

    /// Digs this puzzle or full grid, in its own shape and rules. It is solved first, within `options`. Under a
    /// symmetry, an orbit with only some of its clues gets the rest back.
    pub fn starting_from(self, problem: &Problem<'_>, options: &Options) -> Result<Self, GenerateError> {
        if !problem.conditions().excluded.is_empty() {
            return Err(GenerateError::PencilMarks);
        }
        let generator = Self { shape: problem.shape(), rules: problem.rules().clone(), ..self }.checked()?;
        let solution = solved(problem, options, !matches!(generator.holes, Holes::Random(_)))?;
        Ok(Self { start: Some(Arc::new((problem.givens().clone(), solution))), ..generator })
    }

    fn checked(self) -> Result<Self, GenerateError> {
        match (self.holes, self.shape.side()) {
            (Holes::Random(blanks), _) if !(0.0..=1.0).contains(&blanks) => Err(GenerateError::NotAFraction(blanks)),
            (Holes::Unique(Difficulty::Singles), _) => Ok(self),
            (Holes::Unique(level), 4) if self.rules == Rules::Classic => Err(GenerateError::TooSmall(level)),
            (Holes::Unique(level), side) if side > LARGEST_HARD_SIDE => Err(GenerateError::TooLarge(level)),
            (Holes::Unique(Difficulty::Intersections), _) if self.rules == Rules::Latin => {
                Err(GenerateError::NoIntersections)
            }
            _ => Ok(self),
        }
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
        let (mut rng, budget) = (Rng::stream(seed, index), Budget::new(options));
        let mut attempts = 1..if self.start.is_some() { ATTEMPTS_FROM_START } else { ATTEMPTS };
        loop {
            budget.check()?;
            let solution = match &self.start {
                Some(start) => start.1.parallel_clone(),
                None => ruled::full_grid(self.shape, &self.rules, &mut rng, &budget)?,
            };
            let start = self.start.as_ref().map(|start| &start.0);
            let mut digging = Digging::new(start, &solution, &self.rules, self.symmetry, &budget);
            let reached = self.dig(&mut digging, &mut rng);
            if reached != Ok(false) || attempts.next().is_none() {
                return Ok(Generated { puzzle: digging.puzzle, is_as_asked: reached == Ok(true), solution });
            }
        }
    }

    /// False when the clues run out before the level is reached, which is common on small grids.
    fn dig(&self, digging: &mut Digging<'_>, rng: &mut Rng) -> Result<bool, Limit> {
        let is_small = self.shape.side() <= RANDOM_ORDER_UP_TO;
        let level = match self.holes {
            Holes::Random(blanks) => {
                digging.blank_at_random((blanks * self.shape.area() as f64).round() as usize, rng);
                return Ok(true);
            }
            Holes::Minimal => return minimal::dig(digging, rng).map(|()| true),
            Holes::Unique(level) => level,
        };
        let is_full = self.start.as_ref().is_none_or(|start| start.0.blanks() == 0);
        let before = if is_full { Some(Difficulty::Singles) } else { thinning::level_of(digging)? };
        match before {
            Some(Difficulty::Singles) if is_small => drop(thinning::thin(digging, Difficulty::Singles, false, rng)?),
            Some(Difficulty::Singles) if is_full && self.symmetry == Symmetry::None => layers::dig(digging, rng)?,
            Some(Difficulty::Singles) => blocks::dig(digging, rng)?,
            _ => (),
        }
        let reached = match level {
            Difficulty::Singles => None,
            _ => thinning::thin(digging, level, !is_small, rng)?,
        };
        Ok(reached.or(before) == Some(level))
    }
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
