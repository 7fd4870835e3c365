//! What the methods have established about one part.

use std::collections::{HashSet, VecDeque};

use super::part::Part;
use crate::engine::control::Method;
use crate::methods::{Fills, digest};
use crate::model::Placement;

#[derive(Default)]
pub(super) struct Findings {
    /// Up to two different solutions, each checked.
    pub(super) examples: Vec<Fills>,
    /// There are at least this many solutions, and exactly this many if `exhausted`.
    pub(super) at_least: u64,
    pub(super) exhausted: bool,
    /// The method that found the first solution, or proved that there is none.
    pub(super) method: Option<Method>,
    /// The method that showed that there are no more.
    pub(super) proof: Option<Method>,
    /// The fullest conflict-free guess, while there is no solution.
    pub(super) best: Vec<Placement>,
    /// When listing: every solution once, whichever methods find it, until it is taken.
    pub(super) waiting: VecDeque<Fills>,
    /// When listing: the digests of those that a method may yet find again.
    seen: Option<HashSet<u128>>,
}

impl Findings {
    pub(super) fn new(is_listing: bool) -> Self {
        Self { seen: is_listing.then(HashSet::new), ..Self::default() }
    }

    pub(super) fn settles(&self, wanted: u64) -> bool {
        self.exhausted || self.at_least >= wanted
    }

    pub(super) fn is_impossible(&self) -> bool {
        self.exhausted && self.at_least == 0
    }

    /// Takes a solution from any source. False if it was to be an example and is no solution.
    pub(super) fn offer(&mut self, fills: Fills, method: Method, part: &Part, may_recur: bool) -> bool {
        let is_example = self.examples.len() < 2 && !self.examples.contains(&fills);
        if is_example && !part.is_solved_by(&fills) {
            return false;
        }
        if let Some(seen) = &mut self.seen
            && if may_recur { seen.insert(digest(&fills)) } else { !seen.contains(&digest(&fills)) }
        {
            self.waiting.push_back(fills.clone());
            self.at_least += 1;
        }
        if is_example {
            self.examples.push(fills);
            self.at_least = self.at_least.max(self.examples.len() as u64);
            self.method.get_or_insert(method);
            self.best = Vec::new();
        }
        true
    }

    /// Takes a method's word for how many solutions it has met, and whether those are all. False, and nothing is
    /// taken, if that disagrees with what is known.
    pub(super) fn tally(&mut self, found: u64, is_all: bool, method: Method) -> bool {
        if found.min(2) > self.examples.len() as u64 || is_all && found < self.at_least {
            return false;
        }
        self.at_least = self.at_least.max(found);
        if is_all {
            (self.exhausted, self.proof) = (true, self.proof.or(Some(method)));
            self.method.get_or_insert(method);
        }
        true
    }
}
