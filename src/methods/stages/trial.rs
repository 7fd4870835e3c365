//! A random try at something. It is bounded by counted steps, not time, so that a seed always gives the same result.

use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;

const STEPS_PER_POLL: usize = 1 << 14;

/// Why a guess was left unfinished.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Miss {
    /// It does not suit the grid, or its steps ran out. That proves nothing.
    Stuck,
    Limit(Limit),
}

impl From<Limit> for Miss {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// The first result that is not [`Miss::Stuck`].
pub(crate) fn first_success<T>(attempts: impl IntoIterator<Item = Result<T, Miss>>) -> Result<T, Miss> {
    attempts.into_iter().find(|result| !matches!(result, Err(Miss::Stuck))).unwrap_or(Err(Miss::Stuck))
}

pub(crate) struct Trial<'a> {
    pub(crate) rng: Rng,
    /// Those that it may still take. A step is some tens of nanoseconds.
    pub(crate) steps: usize,
    since_poll: usize,
    budget: &'a Budget,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(steps: usize, rng: Rng, budget: &'a Budget) -> Self {
        Self { rng, steps, since_poll: STEPS_PER_POLL, budget }
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Miss> {
        self.steps = self.steps.checked_sub(steps).ok_or(Miss::Stuck)?;
        self.poll(steps)
    }

    /// For work that is sure to end, and so is not charged.
    #[inline]
    pub(crate) fn poll(&mut self, steps: usize) -> Result<(), Miss> {
        self.since_poll += steps;
        if self.since_poll >= STEPS_PER_POLL {
            self.since_poll = 0;
            self.budget.check()?;
        }
        Ok(())
    }
}
