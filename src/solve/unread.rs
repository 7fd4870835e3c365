//! Rules that could not be read.
//!
//! A puzzle is meant to have one solution. If the rules that are known give it exactly one, the words were a remark, or
//! add rules that this solution keeps. Otherwise they matter, and any answer could be wrong.

use std::time::Instant;

use super::{Count, CountError, Outcome, SolveError, Status, Timings};
use crate::engine::control::{Budget, Options};
use crate::model::{Problem, Puzzle};

impl Puzzle {
    /// Drops its [unread rules](Self::unread_rules) if it has exactly one solution without them, and otherwise fails
    /// with [`SolveError::UnreadRules`] or a limit. Solving, counting and listing do this by themselves.
    pub fn settle_rules(&mut self, options: &Options) -> Result<(), CountError> {
        self.problem().settled(options)?;
        self.details.iter_mut().for_each(|details| details.unread = None);
        Ok(())
    }
}

impl Problem<'_> {
    /// The problem without its unread rules if they cannot matter, and what is then left of the limits.
    pub(crate) fn settled(self, options: &Options) -> Result<(Self, Options), CountError> {
        let Some(words) = self.unread_rules() else { return Ok((self, options.clone())) };
        let (problem, started) = (self.doubting(None), Instant::now());
        let trial = Options { seed: options.seed, without: options.without.clone(), ..Budget::new(options).options() };
        match problem.count(Some(2), &trial) {
            Ok(Count::Exactly(count)) if count == 1_u8.into() => {
                let time_limit = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
                Ok((problem, Options { time_limit, ..options.clone() }))
            }
            Ok(_) | Err(CountError::Invalid(_)) => Err(SolveError::UnreadRules(words.replace('`', "'")).into()),
            Err(error) => Err(error),
        }
    }

    #[cold]
    pub(super) fn settle_and_solve(&self, options: &Options) -> Result<Outcome, SolveError> {
        let status = match self.clone().settled(options) {
            Ok((problem, options)) => return problem.solve(&options),
            Err(CountError::Solver(error)) => return Err(error),
            Err(CountError::GaveUp(limit)) => Status::GaveUp(limit),
            Err(CountError::Invalid(clash)) => Status::Invalid(clash),
        };
        Ok(Outcome::unsolved(status, self.givens().clone(), None, Timings::default()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Grid, Limit, Shape};

    #[test]
    fn only_a_unique_solution_outweighs_unread_rules() {
        let options = Options::default();
        for (cells, is_unique) in [("1..4.41.2..3.32.", true), ("1...............", false), ("11..............", false)]
        {
            let grid: Grid = cells.parse().unwrap();
            let problem = Problem::from(&grid).doubting(Some("Digits rise."));
            let refusal = (!is_unique).then(|| SolveError::UnreadRules("Digits rise.".to_owned()));
            assert_eq!(problem.solve(&options).err(), refusal);
            assert_eq!(problem.explain(&options).err(), refusal.clone().map(Into::into));
            assert_eq!(problem.count(None, &options).err(), refusal.clone().map(Into::into));
            assert_eq!(problem.solutions(&options).err(), refusal.map(Into::into));
        }
    }

    #[test]
    fn a_limit_gives_up_with_nothing_filled() {
        let grid = Grid::empty(Shape::new(6, 6).unwrap());
        let options = Options { time_limit: Some(Duration::ZERO), ..Options::default() };
        let outcome = Problem::from(&grid).doubting(Some("Digits rise.")).solve(&options).unwrap();
        assert_eq!((outcome.status, outcome.grid), (Status::GaveUp(Limit::Time), grid));
    }
}
