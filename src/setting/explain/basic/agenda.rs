//! Where each technique has yet to look. A constraint is looked at again only after it has lost a candidate. For
//! subsets, a house's first symbol stands for the house.

use rayon::prelude::*;

use super::{MET, Position, Step, Technique};
use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{NONE, Queue};
use crate::model::{BOX, CELL, CELLS_PER_TASK, COL, EXTRA, Placement, ROW};

impl Position {
    /// A step of the easiest technique that has one. There is none at a dead end.
    pub(crate) fn find(&mut self, budget: &Budget) -> Result<Option<Step>, Limit> {
        budget.check()?;
        for (rank, &technique) in Technique::BASIC.iter().enumerate() {
            if rank == self.queues.len() {
                self.queues.push(self.promising(technique, budget)?);
            }
            while let Some(key) = self.queues[rank].pop() {
                if technique <= Technique::HiddenSingle && !self.is_met(key) {
                    self.at_least[key as usize] = self.count(key);
                    if self.at_least[key as usize] == 0 {
                        self.end_at(key);
                        return Ok(None);
                    }
                }
                if let Some(step) = self.step_at(technique, key) {
                    self.latest = key;
                    return Ok(Some(step));
                }
                technique.subset_size().map(|_| budget.check()).transpose()?;
            }
        }
        Ok(None)
    }

    pub(super) fn note_loss(&mut self, candidate: Placement) {
        for (rank, &technique) in Technique::BASIC[..self.queues.len()].iter().enumerate() {
            for &kind in kinds(technique) {
                match self.key_of(candidate, kind) {
                    NONE => {}
                    key if technique <= Technique::HiddenSingle && !self.may_have_at_most(key, 1) => {}
                    key if technique.subset_size().is_none() => self.queues[rank].push(key),
                    key => self.queues[rank].push(key - u32::from(candidate.symbol)),
                }
            }
        }
    }

    /// The constraints where a technique may apply. Sifting them on all threads spares a giant a long silence.
    fn promising(&self, technique: Technique, budget: &Budget) -> Result<Queue, Limit> {
        let is_promising = |&key: &u32| match technique {
            Technique::NakedSingle | Technique::HiddenSingle => self.may_have_at_most(key, 1),
            _ => self.step_at(technique, key).is_some(),
        };
        let (mut queue, shape, side) = (Queue::empty(self.constraints()), self.grid.shape(), self.grid.shape().side());
        if technique.subset_size().is_some_and(|size| size < self.at_least.iter().copied().fold(MET, u8::min).into()) {
            return Ok(queue);
        }
        let items = if technique.subset_size().is_some() { 1 } else { side };
        let has_kind = |&&kind: &&usize| kind < self.rules.extra_kinds().end && (kind != BOX || shape.has_boxes());
        for &kind in kinds(technique).iter().filter(has_kind) {
            let sift = |house| {
                let keys = (0..items).map(|item| shape.constraint_key(kind, house, item)).filter(is_promising);
                budget.check().map(|()| Vec::from_iter(keys.map(|key| self.scan_order(key))))
            };
            let houses = (0..side).into_par_iter().with_min_len(CELLS_PER_TASK.div_ceil(side));
            let mut promising = houses.map(sift).collect::<Result<Vec<_>, _>>()?.concat();
            promising.sort_unstable();
            // The scan order is its own inverse.
            promising.into_iter().for_each(|place| queue.push(self.scan_order(place)));
        }
        Ok(queue)
    }
}

/// The kinds of constraint that a technique starts from. People scan boxes first.
fn kinds(technique: Technique) -> &'static [usize] {
    match technique {
        Technique::NakedSingle => &[CELL],
        Technique::Pointing => &[BOX, EXTRA, EXTRA + 1, EXTRA + 2, EXTRA + 3],
        Technique::Claiming => &[ROW, COL],
        _ => &[BOX, ROW, COL, EXTRA, EXTRA + 1, EXTRA + 2, EXTRA + 3],
    }
}
