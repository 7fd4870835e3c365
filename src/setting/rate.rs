//! How hard a puzzle is.

use std::collections::BTreeMap;

use strum::{EnumString, VariantNames};

use super::explain::{Ending, Expert, Explainer, LARGEST_RATED_SIDE, Score, Technique};
use super::solve_repeatably;
use crate::engine::control::{Budget, Limit, Method, Options};
use crate::methods::nine::NODE_COST;
use crate::model::{Grid, Problem};
use crate::solve::{CountError, SolveError, Status, Uniqueness};

/// The hardest method that a puzzle needs: it is solved with this and those before, and not without this.
/// Levels are ordered from the easiest, and print as and parse from their names in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Difficulty {
    /// Naked and hidden singles.
    Singles,
    /// Pointing and claiming.
    Intersections,
    /// Naked and hidden pairs, triples and quads.
    Subsets,
    /// Trial and error: the methods before it run out, even with subsets of any size.
    Search,
}

/// The result of [`Problem::rate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rating {
    /// The verdict of solving it, or the limit that cut its rating short.
    pub status: Status,
    /// What is known about other solutions.
    pub uniqueness: Uniqueness,
    /// The level as a [`Generator`](crate::Generator) means it, if the puzzle is proved to have one solution.
    pub level: Option<Difficulty>,
    /// How often each of [`Technique::BASIC`] applies before the grid is full or they run out, always taking the first.
    pub techniques: BTreeMap<Technique, u64>,
    /// At the level of search, the work of solving it and proving it unique. It is the same on every machine, and is
    /// for comparing puzzles of one size and rules. For a classic 9×9 it is the number of guesses.
    pub effort: Option<u64>,
    /// That of its hardest step, on Sudoku Explainer's scale. There is none without exactly one solution, or above
    /// [`LARGEST_RATED_SIDE`]. If a limit came first, so that it is not both solved and unique, this is a lower bound.
    pub rating: Option<Score>,
    /// The technique of the hardest step that was found.
    pub hardest: Option<Technique>,
}

impl Explainer {
    /// Takes all the basic steps, and gives their level if they fill the grid.
    pub(super) fn level(&mut self) -> Option<Difficulty> {
        let level = match self.by_ref().map(|step| step.technique).max() {
            None | Some(Technique::NakedSingle | Technique::HiddenSingle) => Difficulty::Singles,
            Some(Technique::Pointing | Technique::Claiming) => Difficulty::Intersections,
            Some(_) => Difficulty::Subsets,
        };
        (self.ending() == Some(Ending::Solved)).then_some(level)
    }
}

impl Problem<'_> {
    /// Rates a puzzle within the limits of `options`. What a limit leaves open is `None` or unknown.
    pub fn rate(&self, options: &Options) -> Result<Rating, SolveError> {
        let (budget, (level, techniques, effort, rating, hardest)) = (Budget::new(options), Default::default());
        let (status, uniqueness, mut solution) = (Status::Solved, Uniqueness::Unknown, None);
        let mut result = Rating { status, uniqueness, level, techniques, effort, rating, hardest };
        match self.basic_steps(options) {
            Ok(steps) => solution = self.grade(steps, &mut result, &budget)?,
            Err(CountError::Invalid(clash)) => result.status = Status::Invalid(clash),
            Err(CountError::GaveUp(limit)) => result.status = Status::GaveUp(limit),
            Err(CountError::Solver(error)) => return Err(error),
        }
        let is_open =
            result.uniqueness == Uniqueness::Unknown && matches!(result.status, Status::Solved | Status::GaveUp(_));
        if self.shape().side() <= LARGEST_RATED_SIDE && (solution.is_some() || is_open) {
            let mut expert =
                Expert::new(self, solution, &Options { work_limit: options.work_limit, ..budget.options() });
            let finished = expert.finish(if is_open { Expert::BEFORE_UNIQUENESS } else { Score::MAX });
            result.hardest = expert.hardest.as_ref().map(|(_, step)| step.technique);
            result.rating = Some(expert.least_rating());
            if !is_open && finished != Ok(true) {
                result.status = Status::GaveUp(finished.err().unwrap_or(Limit::NoMethod));
            }
        }
        Ok(result)
    }

    /// Fills in all but the rating on the scale, and returns the solution if there is only one.
    fn grade(&self, mut steps: Explainer, rating: &mut Rating, budget: &Budget) -> Result<Option<Grid>, SolveError> {
        (rating.level, rating.techniques) = (steps.level(), steps.tally().clone());
        if rating.level.is_some() {
            self.verify(steps.grid())?;
            rating.uniqueness = Uniqueness::Unique;
            return Ok(Some(steps.grid().clone()));
        }
        drop(steps);
        let outcome = self.solve(&Options { unique: true, ..budget.options() })?;
        (rating.status, rating.uniqueness) = (outcome.status, outcome.uniqueness);
        // Deductions include subsets of more than four. On a small grid the solver guesses rather than look for those.
        let mut deductions = budget.options().exact();
        deductions.without.extend([Method::Probing, Method::Backtracking, Method::ClauseLearning]);
        let is_deduced = matches!(outcome.method, Some(Method::Singles | Method::Deductions));
        let is_nine = self.shape().side() == 9 && self.shape().has_boxes() && self.conditions().are_plain();
        let (level, search) = match outcome.uniqueness {
            Uniqueness::Unique if is_nine => (Some(Difficulty::Search), Some(outcome.timings.work)),
            Uniqueness::Unique if is_deduced => (Some(Difficulty::Subsets), None),
            Uniqueness::Unique => match self.solve(&deductions)?.status {
                Status::Solved => (Some(Difficulty::Subsets), None),
                Status::GaveUp(Limit::NoMethod) => {
                    let again = solve_repeatably(self, &Options { unique: true, ..budget.options().exact() }).ok();
                    let proof = again.filter(|again| again.uniqueness == Uniqueness::Unique);
                    (Some(Difficulty::Search), proof.map(|proof| proof.timings.work))
                }
                _ => (None, None),
            },
            _ => return Ok(None),
        };
        (rating.level, rating.effort) = (level, search.map(|work| work.div_ceil(NODE_COST)));
        Ok(Some(outcome.grid))
    }
}
