//! The deductions run together to their fixpoint, cheapest first, looking only at what has changed.

use std::sync::Arc;

use super::matching::Matching;
use super::queue::Queue;
use super::{BOX, CELL, Conflict, Cover, Live, NONE, ROW};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::singles::Halt;

/// Work between two looks at the budget.
const WORK_PER_POLL: u64 = 1 << 18;

/// The strongest deduction to use. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    Singles,
    Intersections,
    Subsets,
}

pub(crate) struct Deducer {
    pub(crate) live: Live,
    /// It may be changed at a fixpoint, and raised again after an undo.
    pub(crate) strength: Strength,
    constraints: Queue,
    houses: Queue,
    matching: Matching,
    /// How much of the trail the queues have heard of.
    queued_to: usize,
    work: u64,
    _memory: Reservation,
}

impl Deducer {
    pub(crate) fn new(cover: Arc<Cover>, strength: Strength, budget: &Budget) -> Result<Self, Limit> {
        let _memory = budget.reserve(9 * cover.options().len() + 128 * cover.cells())?;
        let matching = Matching::new(&cover);
        let constraints = Queue::full(cover.cells() as u32..cover.constraints().end);
        let houses = Queue::full(0..matching.houses.len() as u32);
        Ok(Self { live: Live::new(cover), strength, constraints, houses, matching, queued_to: 0, work: 0, _memory })
    }

    /// Roughly the options looked at so far.
    #[inline]
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// Runs to the fixpoint.
    pub(crate) fn settle(&mut self, budget: &Budget) -> Result<(), Halt> {
        while !self.advance(self.work + WORK_PER_POLL).map_err(|_| Halt::NoSolution)? {
            budget.check()?;
        }
        Ok(())
    }

    /// Runs until the fixpoint, and returns true, or until [`Self::work`] passes `work_limit`.
    pub(crate) fn advance(&mut self, work_limit: u64) -> Result<bool, Conflict> {
        while self.work <= work_limit {
            if self.live.place_next_single()? {
                self.work += 8;
                continue;
            }
            if self.strength == Strength::Singles {
                return Ok(true);
            }
            self.queue_changes();
            if let Some(constraint) = self.constraints.pop() {
                self.work += 3;
                match self.live.is_open(constraint) {
                    true if self.live.cover().has_extras() => intersect(&mut self.live, constraint, Cover::by_kind),
                    true => intersect(&mut self.live, constraint, |cover, option| cover.options()[option as usize]),
                    false => (),
                }
            } else if self.strength == Strength::Subsets
                && let Some(house) = self.houses.pop()
            {
                self.work += self.matching.filter(house, &mut self.live)? as u64;
            } else {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes back to the fixpoint at which the trail had this length.
    pub(crate) fn undo_to(&mut self, length: usize) {
        self.live.undo_to(length);
        self.constraints.clear();
        self.houses.clear();
        self.queued_to = length;
    }

    #[inline]
    fn queue_changes(&mut self) {
        for &option in &self.live.trail()[self.queued_to..] {
            let mut note = |constraint: u32| {
                if self.live.is_open(constraint) {
                    self.constraints.push(constraint);
                }
                self.houses.push(self.matching.house_of[constraint as usize]);
            };
            // Without boxes, their constraints repeat those of the rows.
            let usual = ROW..BOX + usize::from(self.live.cover().shape().has_boxes());
            self.live.cover().options()[option as usize][usual].iter().for_each(|&constraint| note(constraint));
            self.live.cover().extras_of(option).for_each(note);
        }
        self.queued_to = self.live.trail().len();
    }
}

/// Pointing and claiming: when a symbol's places in one house all lie in a second, it has no other place there.
#[inline]
fn intersect<const N: usize>(live: &mut Live, constraint: u32, by_kind: impl Fn(&Cover, u32) -> [u32; N]) {
    let kind = live.cover().kind(constraint);
    let mut options = live.options_of(constraint);
    let mut shared = options.next().map_or([NONE; N], |first| by_kind(live.cover(), first));
    (shared[CELL], shared[kind]) = (NONE, NONE);
    for option in options {
        let met = by_kind(live.cover(), option);
        (0..N).for_each(|at| shared[at] = if shared[at] == met[at] { met[at] } else { NONE });
        if shared == [NONE; N] {
            return;
        }
    }
    for other in shared {
        if other != NONE && live.counts()[other as usize] > live.counts()[constraint as usize] {
            live.retain(other, |live, option| by_kind(live.cover(), option)[kind] == constraint);
        }
    }
}
