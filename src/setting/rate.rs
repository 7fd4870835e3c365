//! How hard a puzzle is.

use std::collections::BTreeMap;

use rayon::ThreadPoolBuilder;

use crate::engine::control::{Budget, Limit, Method, Options};
use crate::methods::nine::NODE_COST;
use crate::model::Problem;
use crate::setting::explain::{Ending, ExplainError, Technique};
use crate::setting::generate::Difficulty;
use crate::solve::{Outcome, SolveError, Status, Uniqueness};

/// The result of [`Problem::rate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rating {
    /// The verdict of solving it.
    pub status: Status,
    /// What is known about other solutions.
    pub uniqueness: Uniqueness,
    /// The level as a [`Generator`](crate::Generator) means it, if the puzzle is proved to have one solution.
    pub level: Option<Difficulty>,
    /// How often each technique applies before the grid is full or logic runs out, always taking the easiest.
    pub techniques: BTreeMap<Technique, u64>,
    /// At the level of search, the work of solving it and proving it unique. It is the same on every machine, and is
    /// for comparing puzzles of one size and rules. For a classic 9×9 it is the number of guesses.
    pub effort: Option<u64>,
}

impl Problem<'_> {
    /// Rates a puzzle within the limits of `options`. What a limit leaves open is `None` or unknown.
    pub fn rate(&self, options: &Options) -> Result<Rating, SolveError> {
        let (budget, uniqueness) = (Budget::new(options), Uniqueness::Unknown);
        let unrated = |status, techniques| Rating { status, uniqueness, level: None, techniques, effort: None };
        let mut explainer = match self.explain(options) {
            Ok(explainer) => explainer,
            Err(ExplainError::Invalid(clash)) => return Ok(unrated(Status::Invalid(clash), BTreeMap::new())),
            Err(ExplainError::GaveUp(limit)) => return Ok(unrated(Status::GaveUp(limit), BTreeMap::new())),
        };
        explainer.by_ref().for_each(drop);
        let (ending, techniques) = (explainer.ending(), explainer.tally().clone());
        if ending == Some(Ending::Solved) {
            self.verify(explainer.grid())?;
            let level = Some(match techniques.keys().last() {
                None | Some(Technique::NakedSingle | Technique::HiddenSingle) => Difficulty::Singles,
                Some(Technique::Pointing | Technique::Claiming) => Difficulty::Intersections,
                Some(_) => Difficulty::Subsets,
            });
            return Ok(Rating { uniqueness: Uniqueness::Unique, level, ..unrated(Status::Solved, techniques) });
        }
        drop(explainer);
        let Outcome { status, uniqueness, method, timings, .. } =
            self.solve(&Options { unique: true, ..budget.options() })?;
        let is_nine = self.shape().side() == 9 && self.shape().has_boxes() && self.conditions().are_plain();
        let (level, work) = match uniqueness {
            Uniqueness::Unique if is_nine => (Some(Difficulty::Search), Some(timings.work)),
            Uniqueness::Unique if method <= Some(Method::Deductions) => (Some(Difficulty::Subsets), None),
            Uniqueness::Unique => match self.solve(&deductions_alone(budget.options()))?.status {
                Status::Solved => (Some(Difficulty::Subsets), None),
                Status::GaveUp(Limit::NoMethod) => (Some(Difficulty::Search), self.repeatable_work(&budget)),
                _ => (None, None),
            },
            _ => (None, None),
        };
        Ok(Rating { status, uniqueness, level, techniques, effort: work.map(|work| work.div_ceil(NODE_COST)) })
    }

    fn repeatable_work(&self, budget: &Budget) -> Option<u64> {
        let (options, alone) =
            (Options { unique: true, ..budget.options().exact() }, ThreadPoolBuilder::new().num_threads(1));
        let outcome = alone.build().ok()?.install(|| self.solve(&options)).ok()?;
        (outcome.uniqueness == Uniqueness::Unique).then_some(outcome.timings.work)
    }
}

/// They include subsets of more than four. On a small grid the solver guesses rather than look for those.
fn deductions_alone(options: Options) -> Options {
    let mut options = options.exact();
    options.without.extend([Method::Probing, Method::Backtracking, Method::ClauseLearning]);
    options
}
