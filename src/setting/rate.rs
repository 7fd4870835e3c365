//! How hard a puzzle is.

use std::collections::BTreeMap;

use rayon::ThreadPoolBuilder;

use crate::engine::control::{Budget, Limit, Method, Options};
use crate::methods::nine::NODE_COST;
use crate::model::{Grid, Problem};
use crate::setting::explain::{Ending, Expert, ExplainError, LARGEST_RATED_SIDE, Score, Technique};
use crate::setting::generate::Difficulty;
use crate::solve::{Outcome, SolveError, Status, Uniqueness};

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

impl Problem<'_> {
    /// Rates a puzzle within the limits of `options`. What a limit leaves open is `None` or unknown.
    pub fn rate(&self, options: &Options) -> Result<Rating, SolveError> {
        let budget = Budget::new(options);
        let (mut rating, solution) = self.rate_by_level(options, &budget)?;
        let is_open =
            rating.uniqueness == Uniqueness::Unknown && matches!(rating.status, Status::Solved | Status::GaveUp(_));
        if self.shape().side() <= LARGEST_RATED_SIDE && (solution.is_some() || is_open) {
            let ceiling = if is_open { Expert::BEFORE_UNIQUENESS } else { Score::MAX };
            let (mut expert, mut hardest) = (Expert::new(self, solution, &budget), None);
            let finished = expert.finish(ceiling, &mut hardest);
            let floor = if finished == Ok(true) { Score::default() } else { expert.floor() };
            (rating.rating, rating.hardest) = (hardest.map(|it| it.0).max(Some(floor)), hardest.map(|it| it.1));
            if !is_open && finished != Ok(true) {
                rating.status = Status::GaveUp(finished.err().unwrap_or(Limit::NoMethod));
            }
        }
        Ok(rating)
    }

    /// The rating of a puzzle whose only solution is known, unless that is above `ceiling`.
    pub(crate) fn score_up_to(&self, solution: &Grid, ceiling: Score, budget: &Budget) -> Result<Option<Score>, Limit> {
        let mut hardest = None;
        let is_within = Expert::new(self, Some(solution.clone()), budget).finish(ceiling, &mut hardest)?;
        Ok(is_within.then(|| hardest.map(|it| it.0).unwrap_or_default()))
    }

    /// All but the rating on the scale, and the solution if that will need it.
    fn rate_by_level(&self, options: &Options, budget: &Budget) -> Result<(Rating, Option<Grid>), SolveError> {
        let (uniqueness, (level, effort, rating, hardest)) = (Uniqueness::Unknown, Default::default());
        let unrated = |status, techniques| Rating { status, uniqueness, level, techniques, effort, rating, hardest };
        let mut steps = match self.basic_steps(options) {
            Ok(steps) => steps,
            Err(ExplainError::Invalid(clash)) => return Ok((unrated(Status::Invalid(clash), BTreeMap::new()), None)),
            Err(ExplainError::Solver(error)) => return Err(error),
            Err(ExplainError::GaveUp(limit)) => return Ok((unrated(Status::GaveUp(limit), BTreeMap::new()), None)),
        };
        let mut techniques = BTreeMap::new();
        steps.by_ref().for_each(|step| *techniques.entry(step.technique).or_default() += 1);
        if steps.ending() == Some(Ending::Solved) {
            self.verify(steps.grid())?;
            let level = Some(match techniques.keys().last() {
                None | Some(Technique::NakedSingle | Technique::HiddenSingle) => Difficulty::Singles,
                Some(Technique::Pointing | Technique::Claiming) => Difficulty::Intersections,
                Some(_) => Difficulty::Subsets,
            });
            let solution = (self.shape().side() <= LARGEST_RATED_SIDE).then(|| steps.grid().clone());
            return Ok((
                Rating { uniqueness: Uniqueness::Unique, level, ..unrated(Status::Solved, techniques) },
                solution,
            ));
        }
        drop(steps);
        let Outcome { status, uniqueness, method, timings, grid, .. } =
            self.solve(&Options { unique: true, ..budget.options() })?;
        let is_nine = self.shape().side() == 9 && self.shape().has_boxes() && self.conditions().are_plain();
        let (level, work) = match uniqueness {
            Uniqueness::Unique if is_nine => (Some(Difficulty::Search), Some(timings.work)),
            Uniqueness::Unique if matches!(method, Some(Method::Singles | Method::Deductions)) => {
                (Some(Difficulty::Subsets), None)
            }
            Uniqueness::Unique => match self.solve(&deductions_alone(budget.options()))?.status {
                Status::Solved => (Some(Difficulty::Subsets), None),
                Status::GaveUp(Limit::NoMethod) => (Some(Difficulty::Search), self.repeatable_work(budget)),
                _ => (None, None),
            },
            _ => (None, None),
        };
        let (effort, solution) =
            (work.map(|work| work.div_ceil(NODE_COST)), (uniqueness == Uniqueness::Unique).then_some(grid));
        Ok((Rating { uniqueness, level, effort, ..unrated(status, techniques) }, solution))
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
