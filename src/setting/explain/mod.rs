//! A solve as a person would do it: one named step at a time, always the easiest there is.
//!
//! ```
//! use monster_sudoku::explain::{Ending, Explainer, Technique};
//!
//! let mut explainer = Explainer::new(&"1..4 .41. 2..3 .32.".parse()?, &Default::default())?;
//! assert!(explainer.all(|step| step.technique == Technique::HiddenSingle));
//! assert_eq!(explainer.ending(), Some(Ending::Solved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod basic;
mod expert;
mod probe;
mod step;
mod technique;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;

use basic::Position;
pub use basic::suspects::{Suspect, Suspects};
pub(crate) use expert::Expert;
pub use probe::{Intersection, ProbeError, Verdict};
use step::listed;
pub use step::{Because, Candidate, Chain, Fact, Link, Step};
pub use technique::{Score, Technique};
pub use words::Words;

use super::{solve_repeatably, sorted_set};
use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Cell, Conditions, Grid, House, Problem};
use crate::solve::{CountError, Status, Uniqueness};

/// The largest side on which every technique is used. Larger grids get [`Technique::BASIC`], and no rating.
pub const LARGEST_RATED_SIDE: usize = 36;
/// The work of the search that counts the solutions: a second or two.
const SEARCH_WORK: u64 = 2_000_000_000;

/// Why a puzzle cannot be explained: for the reasons that it could not be counted.
pub type ExplainError = CountError;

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
    /// This cell has no candidate, so there is no solution.
    NoCandidate(Cell),
    /// This house has no place for this symbol, so there is no solution.
    NoPlace(House, u16),
    /// A limit came first. [`Limit::Work`] is that of the chains of a grid above 9×9, when there is no time limit.
    GaveUp(Limit),
}

/// The steps of a puzzle, found as they are asked for.
pub struct Explainer {
    position: Position,
    /// It finds the steps in place of the position.
    expert: Option<Box<Expert>>,
    conditions: Conditions,
    budget: Budget,
    tally: BTreeMap<Technique, u64>,
    /// How it ends if logic runs out, once search has been asked.
    unless_solved: Option<Ending>,
    ending: Option<Ending>,
}

impl Problem<'_> {
    /// The steps from the givens, with the excluded candidates already removed. The limits of `options` run from now,
    /// and its monitor can stop the steps.
    pub fn explain(&self, options: &Options) -> Result<Explainer, ExplainError> {
        let borrowed = Problem::under(self.conditions().clone(), self.givens()).doubting(self.unread_rules());
        let (_, options) = &borrowed.settled(options)?;
        let basic = self.basic_steps(options)?;
        let expert = (self.shape().side() <= LARGEST_RATED_SIDE).then(|| Box::new(Expert::new(self, None, options)));
        Ok(Explainer { expert, ..basic })
    }

    /// Those of [`Technique::BASIC`] alone.
    pub(crate) fn basic_steps(&self, options: &Options) -> Result<Explainer, ExplainError> {
        let (budget, conditions, tally) = (Budget::new(options), self.conditions().clone(), BTreeMap::new());
        let position = Position::new(self, &budget)?;
        Ok(Explainer { position, expert: None, conditions, budget, tally, unless_solved: None, ending: None })
    }
}

impl Explainer {
    /// [`Problem::explain`] for a classic puzzle.
    pub fn new(puzzle: &Grid, options: &Options) -> Result<Self, ExplainError> {
        Problem::from(puzzle).explain(options)
    }

    /// The givens, and what the steps so far have placed.
    pub fn grid(&self) -> &Grid {
        &self.position.grid
    }

    /// The symbols that a cell can still hold, in order. A cell that is filled, or not in the grid, has none.
    pub fn candidates(&self, cell: Cell) -> Vec<u16> {
        let key = self.grid().get(cell).map(|_| self.position.cell_key(cell));
        key.into_iter().flat_map(|key| self.position.candidates(key, usize::MAX)).map(|it| it.value()).collect()
    }

    /// `None` while there may be more steps.
    pub fn ending(&self) -> Option<Ending> {
        self.ending.or(self.position.ending())
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.tally.values().sum()
    }

    /// How often each technique has been used so far.
    pub fn tally(&self) -> &BTreeMap<Technique, u64> {
        &self.tally
    }

    /// The first of the hardest steps so far and its number from 1, up to [`LARGEST_RATED_SIDE`]. Once the grid is
    /// full, it gives the puzzle's rating.
    pub fn hardest(&self) -> Option<&(u64, Step)> {
        self.expert.as_ref()?.hardest.as_ref()
    }

    fn find(&mut self) -> Result<Step, Ending> {
        let Some(expert) = &mut self.expert else {
            let step = self.position.find(&self.budget).map_err(Ending::GaveUp)?;
            return step.ok_or(self.position.ending().unwrap_or(Ending::NeedsSearch));
        };
        let mut found = self.budget.check().and_then(|()| expert.find(Expert::BEFORE_UNIQUENESS));
        if found == Ok(None) {
            if self.unless_solved.is_none() {
                let options = Options { work_limit: Some(SEARCH_WORK), unique: true, ..self.budget.options() };
                let rest = Problem::under(self.conditions.clone(), &self.position.grid);
                let outcome = solve_repeatably(&rest, &options).ok();
                self.unless_solved = Some(match outcome.as_ref().map(|it| (it.status, it.uniqueness)) {
                    Some((Status::NoSolution, _)) => Ending::Refuted,
                    Some((_, Uniqueness::DiffersAt(cell))) => Ending::NotUnique(cell),
                    _ => Ending::NeedsSearch,
                });
                expert.solution = outcome.filter(|it| it.uniqueness == Uniqueness::Unique).map(|it| it.grid);
            }
            // Where no step need exist, looking through chains within chains could take for ever.
            let ceiling = if expert.solution.is_some() { Score::MAX } else { Expert::BEFORE_NESTING };
            found = self.budget.check().and_then(|()| expert.find(ceiling));
        }
        match (found, self.unless_solved.unwrap_or(Ending::NeedsSearch)) {
            (Ok(Some(step)), _) => Ok(step),
            (Ok(None), ending) | (Err(Limit::Work), ending @ (Ending::Refuted | Ending::NotUnique(_))) => Err(ending),
            (Err(limit), _) => Err(Ending::GaveUp(limit)),
        }
    }
}

impl Iterator for Explainer {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let step = self.ending().map_or_else(|| self.find(), Err).map_err(|ending| self.ending = Some(ending)).ok()?;
        self.position.apply(&step);
        if let Some(expert) = &mut self.expert {
            expert.apply(&step);
            self.position.look_for_dead_end();
        }
        *self.tally.entry(step.technique).or_default() += 1;
        Some(step)
    }
}
