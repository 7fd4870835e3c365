//! Where each technique has yet to look. A place is looked at again only after it has lost a candidate.

use std::ops::Range;

use rayon::prelude::*;

use super::position::Position;
use super::{Candidate, Technique};
use crate::cover::{BOX, CELL, COL, Queue, ROW};
use crate::grid::{CELLS_PER_TASK, Shape};
use crate::singles::Need;

/// A queue of slots for each technique that has been reached. For subsets, a house's first symbol stands for the house.
#[derive(Default)]
pub(super) struct Agenda(Vec<Queue>);

impl Agenda {
    /// The next slot for the easiest technique that has one.
    pub(super) fn pop(&mut self, position: &Position) -> Option<(Technique, u32)> {
        Technique::ALL.iter().enumerate().find_map(|(rank, &technique)| {
            if rank == self.0.len() {
                self.0.push(everywhere(technique, position));
            }
            Some((technique, self.0[rank].pop()?))
        })
    }

    pub(super) fn note_loss(&mut self, candidate: Candidate, position: &Position) {
        let slots = position.needs_of(candidate).map(|need| position.slot_of(need));
        let first_slot =
            |kind: usize| position.slot_of(Need::Symbol(position.houses_of(candidate.cell)[kind - ROW], 1));
        for (queue, &technique) in self.0.iter_mut().zip(Technique::ALL) {
            for &kind in kinds(technique) {
                match technique {
                    Technique::NakedSingle | Technique::HiddenSingle if !position.may_have_at_most(slots[kind], 1) => {}
                    _ if technique < Technique::NakedPair => queue.push(slots[kind]),
                    _ => queue.push(first_slot(kind)),
                }
            }
        }
    }
}

/// The slots where a technique may apply. Sifting them on all threads spares a giant a long silence.
fn everywhere(technique: Technique, position: &Position) -> Queue {
    let is_promising = |&slot: &u32| match technique {
        Technique::NakedSingle | Technique::HiddenSingle => position.may_have_at_most(slot, 1),
        Technique::Pointing | Technique::Claiming if position.is_met(slot) => false,
        _ => position.steps_at(technique, position.need_in(slot)).next().is_some(),
    };
    let mut queue = Queue::empty(position.slots());
    for slots in slots_for(technique, position.grid.shape()) {
        let per_task = (slots.len() * CELLS_PER_TASK).div_ceil(position.grid.shape().area());
        let promising: Vec<_> = slots.into_par_iter().with_min_len(per_task).filter(is_promising).collect();
        promising.into_iter().for_each(|slot| queue.push(slot));
    }
    queue
}

pub(super) fn slots_for(technique: Technique, shape: Shape) -> impl Iterator<Item = Range<u32>> {
    let length = if technique >= Technique::NakedPair { shape.side() } else { shape.area() };
    kinds(technique).iter().map(move |kind| (kind * shape.area()) as u32..(kind * shape.area() + length) as u32)
}

/// The kinds of need that a technique starts from. People scan boxes first.
fn kinds(technique: Technique) -> &'static [usize] {
    match technique {
        Technique::NakedSingle => &[CELL],
        Technique::Pointing => &[BOX],
        Technique::Claiming => &[ROW, COL],
        _ => &[BOX, ROW, COL],
    }
}
