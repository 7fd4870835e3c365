//! Finding the steps of each technique.
//!
//! Each has a queue of where it has yet to look. A constraint is looked at again only after it has lost a candidate.
//! For subsets, a house's first symbol stands for the house.

use rayon::prelude::*;

use super::{MET, Position, Step, Technique};
use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{NONE, Queue};
use crate::model::{BOX, CELL, CELLS_PER_TASK, COL, EXTRA, House, KINDS, Placement, ROW};
use crate::setting::{explain::Candidate, sorted_set};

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

    /// The first step of a technique that starts from a constraint or, for subsets, lies in its house.
    pub(crate) fn step_at(&self, technique: Technique, key: u32) -> Option<Step> {
        match technique {
            // The other blanks of a house form a subset of the opposite kind, and if that is easier it has been used.
            _ if let Some(size) = technique.subset_size() => {
                let blanks = self.at_least[key as usize..][..self.grid.shape().side()].iter().filter(|&&it| it != MET);
                let has_room = blanks.count() >= 2 * size + usize::from(!technique.is_naked());
                has_room.then(|| self.subsets(technique, key))?.into_iter().next()
            }
            _ if self.is_met(key) => None,
            Technique::Pointing | Technique::Claiming => self.intersection(technique, key),
            _ if !self.may_have_at_most(key, 1) => None,
            _ => {
                let [only] = self.candidates(key, 2)[..] else { return None };
                let houses = match technique {
                    Technique::NakedSingle => self.rules.houses_of(self.grid.shape(), only.cell()).collect(),
                    _ => vec![self.house_of(key)],
                };
                Some(Step::single(technique, houses, Candidate::of(only)))
            }
        }
    }

    fn house_of(&self, key: u32) -> House {
        let (kind, house, _) = self.grid.shape().constraint_parts(key);
        self.rules.house(kind, house)
    }

    fn intersection(&self, technique: Technique, key: u32) -> Option<Step> {
        // A bit for each other kind of house in which the candidates so far lie together.
        let (mut first, mut shared) = (None, !(1_u32 << CELL | 1 << (key as usize / self.grid.shape().area())));
        self.visit(key, |candidate| {
            let first = *first.get_or_insert(candidate);
            let bit = |kind| u32::from(self.key_of(first, kind) == self.key_of(candidate, kind)) << kind;
            shared &= bit(ROW) | bit(COL) | bit(BOX) | self.rules.extra_kinds().map(bit).sum::<u32>();
            shared != 0
        });
        let first = first.filter(|_| shared != 0)?;
        let others = (0..KINDS).rev().filter(|kind| shared >> kind & 1 == 1).map(|kind| self.key_of(first, kind));
        others
            .filter(|&other| other != NONE)
            .find_map(|other| self.removal(technique, vec![self.house_of(key), self.house_of(other)], &[key], &[other]))
    }

    /// The solver finds all subsets at once by matching, which cannot name them. Naked and hidden ones mirror each
    /// other: some constraints on one side of the house use up as many on the other.
    pub(crate) fn subsets(&self, technique: Technique, key: u32) -> Vec<Step> {
        let ((kind, house, _), side) = (self.grid.shape().constraint_parts(key), self.grid.shape().side());
        let size = technique.subset_size().unwrap_or(0);
        let (keys, opposite): (Vec<_>, _) = match technique.is_naked() {
            true => (self.cells_of(kind, house).into_iter().map(|cell| self.cell_key(cell)).collect(), kind),
            false => ((key..key + side as u32).collect(), CELL),
        };
        let mut search = Subsets { size, ..Subsets::default() };
        for key in keys.into_iter().filter(|&key| self.may_have_at_most(key, size)) {
            let met: Vec<_> = self.candidates(key, size + 1).into_iter().map(|it| self.key_of(it, opposite)).collect();
            if (2..=size).contains(&met.len()) {
                search.holders.extend(met.iter().map(|&item| (item, search.members.len())));
                search.members.push((key, met));
            }
        }
        search.holders.sort_unstable();
        (0..(search.members.len() + 1).saturating_sub(size)).for_each(|first| search.grow(first));
        let step = |(keys, used): (Vec<_>, Vec<_>)| self.removal(technique, vec![self.house_of(key)], &keys, &used);
        search.found.into_iter().filter_map(step).collect()
    }

    /// The candidates of some constraints use up some others, whose remaining candidates go if there are any.
    pub(crate) fn removal(&self, kind: Technique, houses: Vec<House>, keys: &[u32], used: &[u32]) -> Option<Step> {
        let candidates = |&key: &u32| self.candidates(key, usize::MAX).into_iter().map(Candidate::of);
        let deciding: Vec<_> = keys.iter().flat_map(candidates).collect();
        let removed = sorted_set(used.iter().flat_map(candidates).filter(|it| !deciding.contains(it)));
        (!removed.is_empty()).then(|| Step { removed, ..Step::new(kind, houses, &deciding) })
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

/// The search for `size` members that between them meet `size` constraints.
#[derive(Default)]
struct Subsets {
    size: usize,
    /// Constraints, each with those that its candidates meet; and in order, each of the latter with its member.
    members: Vec<(u32, Vec<u32>)>,
    holders: Vec<(u32, usize)>,
    group: Vec<usize>,
    union: Vec<u32>,
    found: Vec<(Vec<u32>, Vec<u32>)>,
}

impl Subsets {
    /// A group grows only by members that overlap it: one that falls apart is two smaller groups.
    fn grow(&mut self, member: usize) {
        let known = self.union.len();
        for &item in &self.members[member].1 {
            self.union.extend((!self.union.contains(&item)).then_some(item));
        }
        self.group.push(member);
        if self.group.len() == self.size && self.union.len() == self.size {
            self.found.push((self.group.iter().map(|&at| self.members[at].0).collect(), self.union.clone()));
        } else if self.group.len() < self.size && self.union.len() <= self.size {
            for place in (0..self.union.len()).rev() {
                let after = |member| self.holders.partition_point(|&holder| holder <= (self.union[place], member));
                for at in (after(self.group[0])..after(usize::MAX)).rev() {
                    let next = self.holders[at].1;
                    let comes_earlier = self.union[..place].iter().any(|item| self.members[next].1.contains(item));
                    if !comes_earlier && !self.group.contains(&next) {
                        self.grow(next);
                    }
                }
            }
        }
        self.group.pop();
        self.union.truncate(known);
    }
}
