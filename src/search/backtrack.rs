//! Depth-first search in place, with undo and every deduction at each node.
//!
//! It branches on the constraint with the fewest options for the conflicts that it has caused (dom/wdeg): first
//! placing an option, then removing it. It never restarts, so it meets each solution exactly once.

use std::sync::Arc;

use super::{Search, Step, Turn};
use crate::control::{Budget, Limit};
use crate::cover::{Conflict, Cover, Deducer, Strength};

/// Work units for each unit that the deductions count.
const DEDUCTION_COST: u64 = 5;
/// Deduction work between two looks at the turn.
const DEDUCTIONS_PER_POLL: u64 = 20_000;

pub(crate) struct Backtrack {
    deducer: Deducer,
    /// The options placed by guessing, each with the length of the trail before it.
    guesses: Vec<(u32, usize)>,
    /// One more than the conflicts that each constraint has been part of.
    weights: Vec<f32>,
    found: u64,
    at_solution: bool,
}

impl Backtrack {
    pub(crate) fn new(cover: Arc<Cover>, budget: &Budget) -> Result<Self, Limit> {
        let weights = vec![1.0; cover.constraints().len()];
        Ok(Self {
            deducer: Deducer::new(cover, Strength::Subsets, budget)?,
            guesses: Vec::new(),
            weights,
            found: 0,
            at_solution: false,
        })
    }

    /// Takes back the last guess and rules it out. False when there is none.
    fn refute_last_guess(&mut self) -> bool {
        let Some((option, trail)) = self.guesses.pop() else { return false };
        self.deducer.undo_to(trail);
        self.deducer.live.remove(option);
        true
    }

    fn next_guess(&self) -> Option<u32> {
        let live = &self.deducer.live;
        let (mut best, mut best_ratio) = (None, 0.0);
        for ((&count, &weight), constraint) in live.counts().iter().zip(&self.weights).zip(0..) {
            if (count > 1) & (weight > best_ratio * count as f32) {
                (best, best_ratio) = (Some(constraint), weight / count as f32);
            }
        }
        live.options_of(best?).next()
    }
}

impl Search for Backtrack {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Step {
        if std::mem::take(&mut self.at_solution) && !self.refute_last_guess() {
            return Step::Exhausted;
        }
        let mut work = 0;
        while turn.spend(work) {
            let before = self.deducer.work();
            let settled = self.deducer.advance(before + DEDUCTIONS_PER_POLL);
            work = (self.deducer.work() - before) * DEDUCTION_COST + self.weights.len() as u64;
            match settled {
                Ok(false) => (),
                Ok(true) => {
                    let Some(option) = self.next_guess() else {
                        turn.spend(work);
                        (self.at_solution, self.found) = (true, self.found + 1);
                        return Step::Found(self.found);
                    };
                    self.guesses.push((option, self.deducer.live.trail().len()));
                    self.deducer.live.place(option);
                }
                Err(Conflict(constraint)) => {
                    self.weights[constraint as usize] += 1.0;
                    if !self.refute_last_guess() {
                        return Step::Exhausted;
                    }
                }
            }
        }
        Step::Paused
    }

    fn solution(&mut self) -> Vec<u32> {
        self.deducer.live.placed().collect()
    }
}
