//! Bounds on work. They count steps, not time, so that a seed always gives the same result.

use crate::engine::control::{Budget, Limit};

/// Why a band or a stack was left unfinished.
pub(super) enum Halt {
    Stuck,
    Limit(Limit),
}

/// The steps that one attempt at a band or a stack may take. A step is some tens of nanoseconds.
pub(super) struct Allowance<'a> {
    left: usize,
    since_poll: usize,
    budget: &'a Budget,
}

impl<'a> Allowance<'a> {
    const STEPS_PER_POLL: usize = 1 << 14;

    pub(super) fn new(steps: usize, budget: &'a Budget) -> Self {
        Self { left: steps, since_poll: Self::STEPS_PER_POLL, budget }
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Halt> {
        self.left = self.left.checked_sub(steps).ok_or(Halt::Stuck)?;
        self.poll(steps)
    }

    /// For work that is sure to end, and so is not charged.
    #[inline]
    pub(super) fn poll(&mut self, steps: usize) -> Result<(), Halt> {
        self.since_poll += steps;
        if self.since_poll >= Self::STEPS_PER_POLL {
            self.since_poll = 0;
            self.budget.check().map_err(Halt::Limit)?;
        }
        Ok(())
    }
}
