//! Where each technique has yet to look. A place is looked at again only after it has lost a candidate.

use super::position::Position;
use super::{Candidate, Technique};
use crate::cover::{BOX, CELL, COL, Queue, ROW};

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
        let shape = position.grid.shape();
        let houses =
            [0, candidate.cell.row, candidate.cell.col, position.board.box_of(candidate.cell.row, candidate.cell.col)];
        for (queue, &technique) in self.0.iter_mut().zip(Technique::ALL) {
            for &kind in kinds(technique) {
                if technique >= Technique::NakedPair {
                    queue.push((kind * shape.area() + houses[kind]) as u32);
                } else if is_worth_a_look(technique, slots[kind], position) {
                    queue.push(slots[kind]);
                }
            }
        }
    }
}

pub(super) fn everywhere(technique: Technique, position: &Position) -> Queue {
    let shape = position.grid.shape();
    let mut queue = Queue::empty(position.slots());
    for first in kinds(technique).iter().map(|kind| (kind * shape.area()) as u32) {
        if technique >= Technique::NakedPair {
            (first..first + shape.side() as u32).for_each(|house| queue.push(house));
        } else {
            let slots = first..first + shape.area() as u32;
            slots.filter(|&slot| is_worth_a_look(technique, slot, position)).for_each(|slot| queue.push(slot));
        }
    }
    queue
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

fn is_worth_a_look(technique: Technique, slot: u32, position: &Position) -> bool {
    if technique <= Technique::HiddenSingle { position.may_have_at_most(slot, 1) } else { !position.is_met(slot) }
}
