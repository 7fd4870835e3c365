//! The hard band, stack by stack.
//!
//! After the first of the two [`stages`](super::stages), each stack is small enough for reinforcement to close. The
//! rows are chosen to leave them as many options as possible, and chosen again where a stack fails. That proves nothing,
//! since other rows might have served.

mod assignment;
mod band;
mod pieces;
mod plan;
mod rows;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::{Arc, Mutex};

use pieces::Pieces;
use plan::Plan;
use rows::RowChoice;
use worker::{Agenda, Worker};

use super::stages::Layout;
use super::{Headway, Search, Setup, Step, Turn};
use crate::engine::control::{Limit, Reservation, Share};
use crate::engine::rng::Rng;
use crate::model::{Grid, Placement};

/// Tries at a first plan. They are seeded by their number alone, so that the tasks of a split run agree.
const FIRST_PLANS: u64 = 3;

pub(crate) struct Stacks {
    puzzle: Arc<Grid>,
    layout: Layout,
    /// Rows that suit each symbol but not the slots, from which a first plan starts.
    unlevelled: Plan,
    first_plans: u64,
    choice: Option<(RowChoice, Reservation)>,
    /// `None` until there is a plan.
    pieces: Option<Pieces>,
    workers: Vec<Worker>,
    share: Share,
    rng: Rng,
    _memory: Reservation,
}

impl Stacks {
    /// `start` is the puzzle with any cells that are already chosen. They do not clash.
    pub(crate) fn new(puzzle: Arc<Grid>, start: Arc<Grid>, setup: &Setup<'_>) -> Result<Self, Limit> {
        let (shape, _memory) = (start.shape(), setup.budget.reserve(8 * start.shape().area())?);
        // An edge has options in proportion to the width.
        let layout = Layout::new(start, shape.box_rows() > shape.box_cols());
        let unlevelled = layout.unlevelled_plan();
        let pieces = Pieces::merge(&layout, &unlevelled, &setup.saved);
        // A resumed search must not retrace the runs that failed.
        let rng = Rng::stream(setup.seed, pieces.as_ref().map_or(0, |pieces| pieces.rounds.into()));
        let (workers, share) = (Vec::new(), setup.share);
        Ok(Self { puzzle, layout, unlevelled, first_plans: 0, choice: None, pieces, workers, share, rng, _memory })
    }

    /// Goes on choosing rows, and says whether the turn goes on.
    fn choose(&mut self, turn: &mut Turn<'_>) -> Result<bool, Limit> {
        let Some((choice, _)) = &mut self.choice else { return Ok(true) };
        while !choice.is_swept(&self.layout) {
            if !turn.spend(choice.step(&self.layout) / turn.threads as u64) {
                return Ok(false);
            }
        }
        let plan = choice.level(&self.layout, turn.budget)?;
        match &mut self.pieces {
            Some(pieces) => pieces.retry(&self.layout, &choice.stacks, plan),
            None => self.pieces = plan.map(|plan| Pieces::new(&self.layout, plan)),
        }
        self.choice = None;
        Ok(true)
    }

    /// Works on the open stacks until none is left or the turn is over.
    fn fill(&mut self, turn: &mut Turn<'_>) -> Result<(), Limit> {
        let Some(pieces) = &mut self.pieces else { return Ok(()) };
        self.workers.resize_with(self.workers.len().max(turn.threads), Worker::default);
        // Runs that are under way come first, in case this turn has fewer threads than the last.
        self.workers.sort_by_key(|worker| worker.stack().is_none_or(|stack| !pieces.is_open(stack)));
        let mut runs = vec![0; self.layout.height];
        self.workers.iter().filter_map(Worker::stack).for_each(|stack| runs[stack] += 1);
        let agenda = Mutex::new(Agenda { pieces, runs, share: self.share, rng: &mut self.rng });
        let threads = turn.threads;
        let ends = turn.each(&mut self.workers[..threads], |worker, turn| worker.work(&self.layout, &agenda, turn));
        // While memory suffices for one worker, the others can do without.
        ends.into_iter().reduce(Result::or).unwrap_or(Ok(()))
    }
}

impl Search for Stacks {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let (height, share) = (self.layout.height, self.share);
        let own = || (0..height).filter(|&stack| share.owns(stack));
        if self.pieces.is_none() && self.choice.is_none() {
            if self.first_plans == FIRST_PLANS {
                return Ok(Step::Retired);
            }
            let memory = turn.budget.reserve(RowChoice::bytes_needed(&self.layout))?;
            let choice = RowChoice::new(&self.layout, self.unlevelled.clone(), (0..height).collect(), self.first_plans);
            (self.choice, self.first_plans) = (Some((choice, memory)), self.first_plans + 1);
        }
        if !self.choose(turn)? {
            return Ok(Step::Paused);
        }
        self.fill(turn)?;
        let Some(pieces) = self.pieces.as_mut().filter(|pieces| !own().any(|stack| pieces.is_open(stack))) else {
            return Ok(Step::Paused);
        };
        self.workers.clear();
        if pieces.holes() == 0 {
            turn.found(|| self.puzzle.fills(&pieces.grid(&self.layout)));
        }
        if own().all(|stack| pieces.stacks[stack].best.holes == 0) {
            return Ok(Step::Retired);
        }
        let memory = turn.budget.reserve(RowChoice::bytes_needed(&self.layout))?;
        let stacks = pieces.reopen(&self.layout, share, &mut self.rng);
        self.choice = Some((RowChoice::new(&self.layout, pieces.plan.clone(), stacks, self.rng.next_u64()), memory));
        Ok(Step::Paused)
    }

    fn width(&self) -> usize {
        rayon::current_num_threads()
    }

    fn headway(&self) -> Headway {
        let pieces = self.pieces.as_ref();
        Headway {
            pieces: pieces.map(|pieces| (pieces.finished(), self.layout.height)),
            holes: pieces.map(Pieces::holes),
        }
    }

    fn best(&self) -> Vec<Placement> {
        let Some(best) = self.pieces.as_ref().map(|pieces| pieces.grid(&self.layout)) else { return Vec::new() };
        let added = (0..best.cells().len()).filter(|&at| best.cells()[at] != self.puzzle.cells()[at]);
        added.map(|at| Placement::new(best.shape().cell_at(at), best.cells()[at])).collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        self.pieces.as_ref()?.save(self.share)
    }
}
