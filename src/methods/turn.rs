//! Allowances of work. They are counted, not timed, so that one thread always does the same thing; each method scales
//! its own steps to make a unit about a nanosecond.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::Fills;
use crate::engine::control::Budget;

const WORK_PER_POLL: u64 = 200_000;
/// A thread goes on for up to this many allowances while another is still within its first, rather than wait for it.
const OVERTIME: u64 = 3;

/// The turns that run at one time. They share these flags and nothing else.
pub(crate) struct Round {
    budget: Budget,
    allowance: u64,
    /// Turns that have started and are within their allowance.
    working: AtomicUsize,
    is_cut_short: AtomicBool,
}

impl Round {
    pub(crate) fn new(allowance: u64, budget: &Budget) -> Self {
        Self { budget: budget.scoped(), allowance, working: AtomicUsize::new(0), is_cut_short: AtomicBool::new(false) }
    }

    /// Stops every turn at once, even in the middle of a step.
    pub(crate) fn end(&self) {
        self.is_cut_short.store(true, Relaxed);
        self.budget.end_scope();
    }
}

/// Counts the solutions of one search.
pub(crate) struct Tally {
    pub(crate) found: AtomicU64,
    /// Solutions up to this number are kept, and the rest only counted.
    pub(crate) kept: u64,
    /// This number ends the round.
    pub(crate) enough: u64,
}

impl Tally {
    pub(crate) fn new(kept: u64, enough: u64) -> Self {
        Self { found: AtomicU64::new(0), kept, enough }
    }
}

/// One search's part in a round.
pub(crate) struct Turn<'a> {
    pub(crate) budget: &'a Budget,
    pub(crate) threads: usize,
    round: &'a Round,
    tally: &'a Tally,
    is_working: bool,
    spent: u64,
    next_poll: u64,
    /// The work of all its threads, once they have been given turns of their own.
    delegated: u64,
    solutions: Vec<Fills>,
}

impl<'a> Turn<'a> {
    pub(crate) fn new(round: &'a Round, tally: &'a Tally, threads: usize) -> Self {
        round.working.fetch_add(1, Relaxed);
        let (budget, solutions) = (&round.budget, Vec::new());
        Self { budget, threads, round, tally, is_working: true, spent: 0, next_poll: 0, delegated: 0, solutions }
    }

    /// Counts the work of one thread, and says whether the turn goes on.
    #[inline]
    pub(crate) fn spend(&mut self, work: u64) -> bool {
        #[cfg(test)]
        crate::testing::model::switch();
        self.spent += work;
        if self.spent >= self.next_poll {
            if self.budget.check().is_err() {
                return false;
            }
            self.next_poll = self.spent + WORK_PER_POLL;
        }
        !self.round.is_cut_short.load(Relaxed) && (self.spent < self.round.allowance || self.has_overtime())
    }

    fn has_overtime(&mut self) -> bool {
        self.stop_working();
        self.spent / OVERTIME < self.round.allowance && self.round.working.load(Relaxed) > 0
    }

    fn stop_working(&mut self) {
        if std::mem::take(&mut self.is_working) {
            self.round.working.fetch_sub(1, Relaxed);
        }
    }

    /// Reports a solution. A search that proves anything must report each only once.
    #[inline]
    pub(crate) fn found(&mut self, fills: impl FnOnce() -> Fills) {
        #[cfg(test)]
        crate::testing::model::switch();
        let number = self.tally.found.fetch_add(1, Relaxed) + 1;
        if number <= self.tally.kept {
            self.solutions.push(fills());
        }
        if number >= self.tally.enough {
            self.round.end();
        }
    }

    /// Counts the solutions that an earlier run reported.
    pub(super) fn found_earlier(&mut self, count: u64) {
        if count > 0 && self.tally.found.fetch_add(count, Relaxed) + count >= self.tally.enough {
            self.round.end();
        }
    }

    /// Asks every turn to pause at its next step, so that an idle thread can be given other work.
    pub(super) fn cut_short(&self) {
        self.round.is_cut_short.store(true, Relaxed);
    }

    /// Gives each member a turn on a thread of its own.
    pub(crate) fn each<T: Send, R: Send>(
        &mut self,
        members: &mut [T],
        advance: impl Fn(&mut T, &mut Turn<'_>) -> R + Sync,
    ) -> Vec<R> {
        self.stop_working();
        let (round, tally) = (self.round, self.tally);
        let ends = side_by_side(members, |member| {
            let mut turn = Turn::new(round, tally, 1);
            (advance(member, &mut turn), turn.finish())
        });
        let gather = |(result, (spent, solutions))| {
            self.delegated += spent;
            self.solutions.extend::<Vec<Fills>>(solutions);
            result
        };
        ends.into_iter().map(gather).collect()
    }

    /// The work of all threads, and the solutions kept.
    pub(crate) fn finish(mut self) -> (u64, Vec<Fills>) {
        self.stop_working();
        (self.spent * self.threads as u64 + self.delegated, self.solutions)
    }
}

/// Runs the members in parallel. It is the one place where searches fork, so a model checker can take it over.
pub(crate) fn side_by_side<T: Send, R: Send>(members: &mut [T], run: impl Fn(&mut T) -> R + Sync) -> Vec<R> {
    match members {
        #[cfg(test)]
        _ if crate::testing::model::is_running() => crate::testing::model::fork(members, &run),
        [member] => vec![run(member)],
        _ => members.par_iter_mut().with_max_len(1).map(&run).collect(),
    }
}
