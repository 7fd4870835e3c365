//! A solve as a person would do it: one named step at a time, always the easiest there is.
//!
//! ```
//! use monster_sudoku::explain::{Ending, Explainer, Technique};
//! use monster_sudoku::{Grid, Options};
//!
//! let puzzle: Grid = "1..4 .41. 2..3 .32.".parse()?;
//! let mut explainer = Explainer::new(&puzzle, &Options::default())?;
//! assert!(explainer.all(|step| step.technique == Technique::HiddenSingle));
//! assert_eq!(explainer.ending(), Some(Ending::Solved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod basic;
mod expert;
mod probe;
mod step;
mod suspects;
mod technique;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;
use std::fmt;

use basic::BasicSteps;
pub(crate) use expert::Expert;
pub use probe::{Intersection, ProbeError, Verdict};
pub use step::{Because, Candidate, Chain, Fact, Link, Step};
pub use suspects::{Suspect, Suspects};
pub use technique::{Score, Technique};
pub use words::Words;

use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Cell, Clash, Conditions, Grid, House, Problem};
use crate::solve::{CountError, SolveError, Status, Uniqueness};

/// The largest side on which every technique is used. Larger grids get [`Technique::BASIC`], and no rating.
pub const LARGEST_RATED_SIDE: usize = 36;

/// The work of the search that counts the solutions: a second or two.
const SEARCH_WORK: u64 = 2_000_000_000;

/// Why a puzzle cannot be explained.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExplainError {
    /// Two givens clash.
    #[error(transparent)]
    Invalid(#[from] Clash),
    /// A limit came before the first step could be looked for.
    #[error(transparent)]
    GaveUp(#[from] Limit),
    /// The puzzle has rules that could not be read, and that may matter.
    #[error(transparent)]
    Solver(#[from] SolveError),
}

/// Why there are no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The grid is full. Every step was forced, so this is the only solution.
    Solved,
    /// No technique applies.
    NeedsSearch,
    /// No technique applies, and search finds two solutions, which differ at this cell.
    NotUnique(Cell),
    /// No technique applies, and search shows that there is no solution.
    Refuted,
    /// The chains of a grid above 9×9 have used up the work that they get when there is no time limit.
    OutOfWork,
    /// This cell has no candidate, so there is no solution.
    NoCandidate(Cell),
    /// This house has no place for this symbol, so there is no solution.
    NoPlace(House, u16),
    /// A limit came first.
    GaveUp(Limit),
}

/// The steps of a puzzle, found as they are asked for.
pub struct Explainer {
    engine: Engine,
    conditions: Conditions,
    budget: Budget,
    tally: BTreeMap<Technique, u64>,
    steps: u64,
    hardest: Option<Hardest>,
    /// How it ends if logic runs out, once search has been asked.
    unless_solved: Option<Ending>,
    ending: Option<Ending>,
}

enum Engine {
    Basic(Box<BasicSteps>),
    Expert(Box<Expert>),
}

/// The first of the steps with the highest rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hardest {
    /// Its number, from 1.
    pub step: u64,
    /// Its technique.
    pub technique: Technique,
    /// Its rating.
    pub rating: Score,
}

impl Problem<'_> {
    /// The steps from the givens, with the excluded candidates already removed. The limits of `options` run from now,
    /// and its monitor can stop the steps.
    pub fn explain(&self, options: &Options) -> Result<Explainer, ExplainError> {
        let budget = Budget::new(options);
        if self.unread_rules().is_some() {
            self.clone().settled(options).map_err(|error| match error {
                CountError::Invalid(clash) => ExplainError::Invalid(clash),
                CountError::GaveUp(limit) => limit.into(),
                CountError::Solver(error) => error.into(),
            })?;
        }
        let basic = self.basic_steps(options)?;
        let (ending, conditions) = (basic.ending(), self.conditions().clone());
        let engine = match self.shape().side() {
            ..=LARGEST_RATED_SIDE => Engine::Expert(Box::new(Expert::new(self, None, &budget))),
            _ => Engine::Basic(Box::new(basic)),
        };
        let (tally, steps, hardest, unless_solved) = Default::default();
        Ok(Explainer { engine, conditions, budget, tally, steps, hardest, unless_solved, ending })
    }
}

impl Explainer {
    /// [`Problem::explain`] for a classic puzzle.
    pub fn new(puzzle: &Grid, options: &Options) -> Result<Self, ExplainError> {
        Problem::from(puzzle).explain(options)
    }

    /// The givens, and what the steps so far have placed.
    pub fn grid(&self) -> &Grid {
        match &self.engine {
            Engine::Basic(basic) => basic.grid(),
            Engine::Expert(expert) => &expert.grid,
        }
    }

    /// The symbols that a cell can still hold, in order. A cell that is filled, or not in the grid, has none.
    pub fn candidates(&self, cell: Cell) -> Vec<u16> {
        match &self.engine {
            _ if self.grid().get(cell).is_none() => Vec::new(),
            Engine::Basic(basic) => basic.candidates(cell),
            Engine::Expert(expert) => expert.candidates(cell),
        }
    }

    /// `None` while there may be more steps.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How often each technique has been used so far.
    pub fn tally(&self) -> &BTreeMap<Technique, u64> {
        &self.tally
    }

    /// The hardest step so far, up to [`LARGEST_RATED_SIDE`]. Once the grid is full, it gives the puzzle's rating.
    pub fn hardest(&self) -> Option<Hardest> {
        self.hardest.filter(|_| matches!(self.engine, Engine::Expert(_)))
    }

    /// Takes a step if there is one, and says how things stand after it.
    fn advance(&mut self) -> Result<(Option<Step>, Option<Ending>), Limit> {
        let expert = match &mut self.engine {
            Engine::Basic(basic) => return Ok((basic.next(), basic.ending())),
            Engine::Expert(expert) => expert,
        };
        self.budget.check()?;
        let mut step = expert.find(Expert::BEFORE_UNIQUENESS)?;
        if step.is_none() {
            if self.unless_solved.is_none() {
                let (ending, solution) = search(&Problem::under(self.conditions.clone(), &expert.grid), &self.budget);
                (self.unless_solved, expert.solution) = (Some(ending), solution);
                self.budget.check()?;
            }
            // Where no step need exist, looking through chains within chains could take for ever.
            let ceiling = if expert.solution.is_some() { Score::MAX } else { Expert::BEFORE_NESTING };
            step = expert.find(ceiling)?;
        }
        let Some(step) = step else { return Ok((None, self.unless_solved)) };
        expert.apply(&step);
        Ok((Some(step), expert.ending()))
    }
}

/// How an explanation ends if logic runs out, and the solution if there is only one. The search is limited by counted
/// work on one thread, so every machine gives the same answer.
fn search(problem: &Problem<'_>, budget: &Budget) -> (Ending, Option<Grid>) {
    let options = Options { work_limit: Some(SEARCH_WORK), unique: true, ..budget.options() };
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().ok();
    match alone
        .and_then(|alone| alone.install(|| problem.solve(&options)).ok())
        .map(|it| (it.status, it.uniqueness, it.grid))
    {
        Some((Status::NoSolution, ..)) => (Ending::Refuted, None),
        Some((_, Uniqueness::DiffersAt(cell), _)) => (Ending::NotUnique(cell), None),
        Some((_, Uniqueness::Unique, solution)) => (Ending::NeedsSearch, Some(solution)),
        _ => (Ending::NeedsSearch, None),
    }
}

impl Iterator for Explainer {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if self.ending.is_some() {
            return None;
        }
        let (step, ending) = match self.advance() {
            Err(Limit::NoMethod) => {
                (None, self.unless_solved.filter(|&it| it != Ending::NeedsSearch).or(Some(Ending::OutOfWork)))
            }
            advanced => advanced.unwrap_or_else(|limit| (None, Some(Ending::GaveUp(limit)))),
        };
        self.ending = ending;
        let Step { technique, rating, .. } = *step.as_ref()?;
        self.steps += 1;
        *self.tally.entry(technique).or_default() += 1;
        if self.hardest.is_none_or(|hardest| rating > hardest.rating) {
            self.hardest = Some(Hardest { step: self.steps, technique, rating });
        }
        step
    }
}

impl fmt::Debug for Explainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("ending", &self.ending()).finish_non_exhaustive()
    }
}
