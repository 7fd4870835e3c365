//! Depth-first search in place, with undo and every deduction at each node.
//!
//! It branches on the constraint with the fewest options for the conflicts that it has caused (dom/wdeg): first
//! placing an option, then removing it. It never restarts, so it meets each solution exactly once. Its path is kept in
//! the cube, so another prover or a later run goes on from the same node.

use std::sync::Arc;

use super::Fills;
use super::team::{Cube, Event, Prover};
use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{Conflict, Cover, Deducer, Strength};

/// Work units for each unit that the deductions count.
pub(super) const DEDUCTION_COST: u64 = 5;
/// Deduction work between two looks at the turn.
pub(super) const DEDUCTIONS_PER_POLL: u64 = 20_000;

pub(crate) struct Backtrack {
    deducer: Deducer,
    /// For each step of the cube that has been taken, the length of the trail before it.
    marks: Vec<usize>,
    /// The first steps that are still those of the cube.
    valid_steps: usize,
    /// One more than the conflicts that each constraint has been part of.
    weights: Vec<f32>,
    solo_work: u64,
    /// The cover has no solution under any assumptions.
    is_refuted: bool,
}

impl Backtrack {
    /// A search of less than `solo_work` is not divided.
    pub(crate) fn prover(cover: Arc<Cover>, solo_work: u64, budget: &Budget) -> Result<Box<dyn Prover>, Limit> {
        let weights = vec![1.0; cover.constraints().len()];
        let deducer = Deducer::new(cover, Strength::Subsets, budget)?;
        Ok(Box::new(Self { deducer, marks: Vec::new(), valid_steps: 0, weights, solo_work, is_refuted: false }))
    }

    /// Moves the path past the node in hand. False when nothing is left.
    fn move_on(&mut self, cube: &mut Cube) -> bool {
        cube.move_on(self.marks.len()).then(|| self.valid_steps = cube.steps.len() - 1).is_some()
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

    /// Visits nodes until something happens or the deductions have done this much work.
    fn descend(&mut self, cube: &mut Cube, work_limit: u64, scanned: &mut u64) -> Event {
        while !self.is_refuted {
            if let Some(&mark) = self.marks.get(self.valid_steps) {
                self.deducer.undo_to(mark);
                self.marks.truncate(self.valid_steps);
            }
            match self.deducer.advance(work_limit.saturating_sub(*scanned / DEDUCTION_COST)) {
                Ok(false) => return Event::Nothing,
                Ok(true) => {
                    if self.marks.len() == cube.steps.len() {
                        *scanned += self.weights.len() as u64;
                        let Some(option) = self.next_guess() else {
                            return if self.move_on(cube) { Event::Solution } else { Event::LastSolution };
                        };
                        cube.steps.push((option, true));
                    }
                    let (option, placed) = cube.steps[self.marks.len()];
                    self.marks.push(self.deducer.live.trail().len());
                    self.valid_steps = self.marks.len();
                    if self.deducer.live.assume(option, placed) {
                        continue;
                    }
                }
                Err(Conflict(constraint)) => {
                    self.weights[constraint as usize] += 1.0;
                    self.is_refuted = self.marks.is_empty();
                }
            }
            if !self.move_on(cube) {
                break;
            }
        }
        Event::Closed
    }
}

impl Prover for Backtrack {
    fn leave_cube(&mut self) {
        self.valid_steps = 0;
    }

    fn search(&mut self, cube: &mut Cube, _: &Budget) -> Result<(Event, u64), Limit> {
        let (before, mut scanned) = (self.deducer.work(), 0);
        let event = self.descend(cube, before + DEDUCTIONS_PER_POLL, &mut scanned);
        Ok((event, (self.deducer.work() - before) * DEDUCTION_COST + scanned + 1))
    }

    fn solution(&self) -> Fills {
        self.deducer.live.cover().fills(self.deducer.live.placed())
    }

    fn halve(&mut self, cube: &mut Cube, is_needed: bool, _: &Budget) -> Option<Cube> {
        (is_needed && self.deducer.work() * DEDUCTION_COST >= self.solo_work).then(|| cube.halve_path())?
    }
}
