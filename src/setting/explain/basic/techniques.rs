//! Finding the steps of each technique.

use std::iter;

use super::few::Few;
use super::position::Position;
use super::{Candidate, Step, Technique};
use crate::engine::cover::Confinement;
use crate::model::{CELL, House, KINDS, Placement};
use crate::setting::explain::step::sorted_set;

impl Technique {
    /// Whether it starts from the candidates of cells, and not from the places of symbols.
    pub(super) fn is_naked(self) -> bool {
        matches!(self, Self::NakedSingle | Self::NakedPair | Self::NakedTriple | Self::NakedQuad)
    }

    /// The cells in a pair, triple or quad.
    pub(super) fn subset_size(self) -> Option<usize> {
        match self {
            Self::NakedPair | Self::HiddenPair => Some(2),
            Self::NakedTriple | Self::HiddenTriple => Some(3),
            Self::NakedQuad | Self::HiddenQuad => Some(4),
            _ => None,
        }
    }
}

impl Position {
    /// The steps of a technique that start from a constraint or, for subsets, lie in its house.
    pub(super) fn steps_at(&self, technique: Technique, key: u32) -> Box<dyn Iterator<Item = Step> + '_> {
        let (kind, house, _) = self.shape().constraint_parts(key);
        match technique.subset_size() {
            Some(size) => Box::new(self.subsets(technique, kind, house, size)),
            None if technique <= Technique::HiddenSingle => Box::new(self.single(technique, kind, key).into_iter()),
            None => Box::new(self.intersection(technique, key).into_iter()),
        }
    }

    fn single(&self, technique: Technique, kind: usize, key: u32) -> Option<Step> {
        let [only] = self.few_candidates(key, 1)?[..] else { return None };
        let houses = match kind {
            CELL => self.rules.houses_of(self.shape(), only.cell()).collect(),
            _ => vec![self.house_of(key)],
        };
        Some(Step::basic(technique, houses, iter::once(Candidate::of(only))).placing(Candidate::of(only)))
    }

    fn intersection(&self, technique: Technique, key: u32) -> Option<Step> {
        self.confining_constraints(key).find_map(|other| {
            let (deciding, mut removed) = (self.candidates(key), self.candidates(other));
            removed.retain(|candidate| !deciding.contains(candidate));
            removal(technique, vec![self.house_of(key), self.house_of(other)], &deciding, &removed)
        })
    }

    /// The other constraints that every candidate of one meets.
    pub(super) fn confining_constraints(&self, key: u32) -> impl Iterator<Item = u32> + use<> {
        let mut confinement = Confinement::<KINDS>::new(self.shape().constraint_parts(key).0);
        self.visit(key, |candidate| confinement.admit(self.keys_of(candidate)));
        confinement.constraints().rev().map(|(_, key)| key)
    }

    /// The solver finds all subsets at once by matching, which cannot name them. Naked and hidden ones mirror each
    /// other: `size` constraints on one side of the house use up `size` on the other, whose remaining candidates go.
    fn subsets(&self, technique: Technique, kind: usize, house: usize, size: usize) -> impl Iterator<Item = Step> {
        let (keys, opposite_kind): (Vec<_>, _) = if technique.is_naked() {
            (self.cells_of(kind, house).into_iter().map(|cell| self.cell_key(cell)).collect(), kind)
        } else {
            ((0..self.shape().side()).map(|symbol| self.shape().constraint_key(kind, house, symbol)).collect(), CELL)
        };
        let opposite = move |&candidate: &Placement| self.keys_of(candidate)[opposite_kind];
        let narrow = keys.into_iter().filter(|&key| self.may_have_at_most(key, size));
        let members: Vec<_> =
            narrow.filter_map(|key| self.few_candidates(key, size)).filter(|few| few.len() >= 2).collect();
        let links = members.iter().filter_map(|candidates| Few::default().joined(candidates.iter().map(opposite)));
        tight_groups(links.collect(), size).filter_map(move |group| {
            let deciding: Vec<_> = group.iter().flat_map(|&member| &*members[member]).copied().collect();
            let used_up = sorted_set(deciding.iter().map(opposite));
            let rivals = used_up.into_iter().flat_map(|key| self.candidates(key));
            let removed: Vec<_> = rivals.filter(|candidate| !deciding.contains(candidate)).collect();
            removal(technique, vec![self.rules.house(kind, house)], &deciding, &removed)
        })
    }
}

/// `None` when there is nothing to remove.
fn removal(technique: Technique, houses: Vec<House>, deciding: &[Placement], removed: &[Placement]) -> Option<Step> {
    let [deciding, removed] = [deciding, removed].map(|list| list.iter().copied().map(Candidate::of));
    (removed.len() > 0).then(|| Step::basic(technique, houses, deciding).removing(removed))
}

/// Groups of `size` sets whose union has `size` elements. A group grows only by sets that overlap it: one that falls
/// apart is two smaller groups.
fn tight_groups(sets: Vec<Few<u32>>, size: usize) -> impl Iterator<Item = Few<usize>> {
    let sets = if sets.len() < size { Vec::new() } else { sets };
    let holders = sorted_set(sets.iter().zip(0..).flat_map(|(set, index)| set.iter().map(move |&item| (item, index))));
    let alone = |first: usize| Some((Few::default().joined([first])?, sets[first]));
    let mut partial: Vec<_> = (0..(sets.len() + 1).saturating_sub(size)).rev().filter_map(alone).collect();
    iter::from_fn(move || {
        while let Some((group, union)) = partial.pop() {
            if group.len() == size {
                if union.len() == size {
                    return Some(group);
                }
                continue;
            }
            for (place, &item) in union.iter().enumerate() {
                let later = &holders[holders.partition_point(|&holder| holder <= (item, group[0]))..];
                for &(_, next) in later.iter().take_while(|holder| holder.0 == item) {
                    let is_new = !group.contains(&next) && !union[..place].iter().any(|seen| sets[next].contains(seen));
                    let wider = union.joined(sets[next].iter().copied()).filter(|wider| is_new && wider.len() <= size);
                    partial.extend(group.joined([next]).zip(wider));
                }
            }
        }
        None
    })
}
