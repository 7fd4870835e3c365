//! Where each technique has yet to look. A constraint is looked at again only after it has lost a candidate.

use rayon::prelude::*;

use super::Technique;
use super::position::Position;
use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{NONE, Queue};
use crate::model::{BOX, CELL, CELLS_PER_TASK, COL, EXTRA, Placement, ROW};

/// A queue of constraints for each technique that has been reached. For subsets, a house's first symbol stands for
/// the house.
#[derive(Default)]
pub(super) struct Agenda(Vec<Queue>);

impl Agenda {
    /// The next constraint for the easiest technique that has one.
    pub(super) fn pop(&mut self, position: &Position, budget: &Budget) -> Result<Option<(Technique, u32)>, Limit> {
        budget.check()?;
        for (rank, &technique) in Technique::BASIC.iter().enumerate() {
            if rank == self.0.len() {
                self.0.push(everywhere(technique, position, budget)?);
            }
            if let Some(key) = std::iter::from_fn(|| self.0[rank].pop()).find(|&key| has_room(technique, key, position))
            {
                return Ok(Some((technique, key)));
            }
        }
        Ok(None)
    }

    pub(super) fn note_loss(&mut self, candidate: Placement, position: &Position) {
        let keys = position.keys_of(candidate);
        for (queue, &technique) in self.0.iter_mut().zip(Technique::BASIC) {
            for key in kinds(technique).iter().map(|&kind| keys[kind]).filter(|&key| key != NONE) {
                match technique {
                    Technique::NakedSingle | Technique::HiddenSingle if !position.may_have_at_most(key, 1) => {}
                    _ if technique.subset_size().is_none() => queue.push(key),
                    _ => queue.push(key - u32::from(candidate.symbol)),
                }
            }
        }
    }
}

/// The constraints where a technique may apply. Sifting them on all threads spares a giant a long silence.
fn everywhere(technique: Technique, position: &Position, budget: &Budget) -> Result<Queue, Limit> {
    let is_confined = |key| !position.is_met(key) && position.confining_constraints(key).next().is_some();
    let is_promising = |&key: &u32| match technique {
        Technique::NakedSingle | Technique::HiddenSingle => position.may_have_at_most(key, 1),
        Technique::Pointing | Technique::Claiming if !is_confined(key) => false,
        _ => has_room(technique, key, position) && position.steps_at(technique, key).next().is_some(),
    };
    let (mut queue, side) = (Queue::empty(position.constraints()), position.shape().side());
    if technique.subset_size().is_some_and(|size| size < position.fewest_candidates()) {
        return Ok(queue);
    }
    for &kind in kinds(technique).iter().filter(|&&kind| position.has_kind(kind)) {
        let sift = |house| {
            budget.check().map(|()| keys_in(technique, kind, house, position).filter(is_promising).collect::<Vec<_>>())
        };
        let houses = (0..side).into_par_iter().with_min_len(CELLS_PER_TASK.div_ceil(side));
        let mut promising = houses.map(sift).collect::<Result<Vec<_>, _>>()?.concat();
        promising.par_sort_unstable_by_key(|&key| position.scan_order(key));
        promising.into_iter().for_each(|key| queue.push(key));
    }
    Ok(queue)
}

/// The other blanks of a house form a subset of the opposite kind, and if that is easier it has been used.
fn has_room(technique: Technique, key: u32, position: &Position) -> bool {
    let needed = |size| 2 * size + usize::from(!technique.is_naked());
    technique.subset_size().is_none_or(|size| position.blanks_beside(key) >= needed(size))
}

/// The constraints of one house that a technique starts from.
pub(super) fn keys_in(
    technique: Technique,
    kind: usize,
    house: usize,
    position: &Position,
) -> impl Iterator<Item = u32> {
    let items = if technique.subset_size().is_some() { 1 } else { position.shape().side() };
    (0..items).map(move |item| position.shape().constraint_key(kind, house, item))
}

/// The kinds of constraint that a technique starts from. People scan boxes first.
pub(super) fn kinds(technique: Technique) -> &'static [usize] {
    match technique {
        Technique::NakedSingle => &[CELL],
        Technique::Pointing => &[BOX, EXTRA, EXTRA + 1, EXTRA + 2, EXTRA + 3],
        Technique::Claiming => &[ROW, COL],
        _ => &[BOX, ROW, COL, EXTRA, EXTRA + 1, EXTRA + 2, EXTRA + 3],
    }
}
