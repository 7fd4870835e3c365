//! A random try at something. It is bounded by counted steps, not time, so that a seed always gives the same result.

use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;

const STEPS_PER_POLL: usize = 1 << 14;

/// The first result that is not [`Limit::NoMethod`], which says only that a guess does not suit or ran out of steps.
pub(crate) fn first_success<T>(attempts: impl IntoIterator<Item = Result<T, Limit>>) -> Result<T, Limit> {
    attempts.into_iter().find(|result| !matches!(result, Err(Limit::NoMethod))).unwrap_or(Err(Limit::NoMethod))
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
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Limit> {
        self.steps = self.steps.checked_sub(steps).ok_or(Limit::NoMethod)?;
        self.poll(steps)
    }

    /// For work that is sure to end, and so is not charged.
    #[inline]
    pub(crate) fn poll(&mut self, steps: usize) -> Result<(), Limit> {
        self.since_poll += steps;
        if self.since_poll >= STEPS_PER_POLL {
            self.since_poll = 0;
            self.budget.check()?;
        }
        Ok(())
    }
}
