//! The hard band, stack by stack.
//!
//! After the first of the two [`stages`](super::stages), each stack is small enough for reinforcement to close. The
//! rows are chosen to leave them as many options as possible, and chosen again where a stack fails. That proves nothing,
//! since other rows might have served.

mod band;
mod pieces;
mod rows;

use std::sync::{Arc, Mutex};

use pieces::Pieces;
use rows::RowChoice;

use super::stages::{Beliefs, Edge, Layout};
use super::{Headway, Search, Setup, Step, Turn, lock};
use crate::engine::control::{Limit, Reservation, Share};
use crate::engine::rng::Rng;
use crate::model::{Grid, Placement};

/// Tries at a first plan. They are seeded by their number alone, so that the tasks of a split run agree.
const FIRST_PLANS: u64 = 3;

pub(crate) struct Stacks {
    puzzle: Arc<Grid>,
    layout: Layout,
    first_plans: u64,
    choice: Option<RowChoice>,
    /// `None` until there is a plan.
    pieces: Option<Pieces>,
    /// For each thread.
    runs: Vec<Option<Run>>,
    share: Share,
    rng: Rng,
    _memory: Reservation,
}

/// Reinforcement on one stack, until that is finished or has failed.
struct Run {
    stack: usize,
    edges: Vec<Edge>,
    beliefs: Beliefs,
    _memory: Reservation,
}

impl Stacks {
    /// `start` is the puzzle with any cells that are already chosen. They do not clash.
    pub(crate) fn new(puzzle: Arc<Grid>, start: Arc<Grid>, setup: &Setup<'_>) -> Result<Self, Limit> {
        let (shape, _memory) = (start.shape(), setup.budget.reserve(8 * start.shape().area())?);
        // An edge has options in proportion to the width.
        let layout = Layout::new(start, shape.box_rows() > shape.box_cols());
        let pieces = Pieces::merge(&layout, &setup.saved);
        // A resumed search must not retrace the runs that failed.
        let rng = Rng::stream(setup.seed, pieces.as_ref().map_or(0, |pieces| pieces.rounds.into()));
        let (runs, share) = (Vec::new(), setup.share);
        Ok(Self { puzzle, layout, first_plans: 0, choice: None, pieces, runs, share, rng, _memory })
    }

    /// Works on the open stacks until none is left or the turn is over.
    fn fill(&mut self, turn: &mut Turn<'_>) -> Result<(), Limit> {
        let Self { layout, pieces: Some(pieces), runs, share, rng, .. } = self else { return Ok(()) };
        // Runs that are under way come first, in case this turn has fewer threads than the last.
        runs.retain(|run| run.as_ref().is_some_and(|run| pieces.is_open(run.stack)));
        runs.resize_with(runs.len().max(turn.threads), || None);
        let mut runs_on = vec![0; layout.height];
        runs.iter().flatten().for_each(|run| runs_on[run.stack] += 1);
        let shared = Mutex::new((pieces, runs_on, rng));
        // It takes the open stack with the fewest runs. Runs end at random times, so two on one halve the wait.
        let start = |turn: &Turn<'_>| {
            let mut guard = lock(&shared);
            let (pieces, runs_on, rng) = &mut *guard;
            let open = (0..layout.height).filter(|&stack| share.owns(stack) && pieces.is_open(stack));
            let Some(stack) = open.min_by_key(|&stack| runs_on[stack]) else { return Ok(None) };
            let _memory = turn.budget.reserve(Beliefs::bytes_needed(layout, layout.cells(stack)))?;
            let (edges, mut rng) = (layout.edges(&pieces.plan, stack), Rng::new(rng.next_u64()));
            runs_on[stack] += 1;
            drop(guard);
            Ok(Some(Run { stack, beliefs: Beliefs::new(&layout.allowed[stack], &edges, &mut rng), edges, _memory }))
        };
        let ends = turn.each(&mut runs[..turn.threads], |run, turn| {
            loop {
                run.take_if(|run| !lock(&shared).0.is_open(run.stack));
                if run.is_none() {
                    *run = start(turn)?;
                }
                let Some(run) = run else { return Ok(()) };
                let filling = run.beliefs.round(&layout.allowed[run.stack], &run.edges);
                lock(&shared).0.record(run.stack, filling);
                if !turn.spend(500 + run.beliefs.work_per_round()) {
                    return Ok(());
                }
            }
        });
        // While memory suffices for one run, the other threads can do without.
        ends.into_iter().reduce(Result::or).unwrap_or(Ok(()))
    }
}

impl Search for Stacks {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let (layout, height, share) = (&self.layout, self.layout.height, self.share);
        let own = || (0..height).filter(|&stack| share.owns(stack));
        if self.pieces.is_none() && self.choice.is_none() {
            if self.first_plans == FIRST_PLANS {
                return Ok(Step::Retired);
            }
            let (plan, stacks) = (layout.unlevelled_plan(), (0..height).collect());
            self.choice = Some(RowChoice::new(layout, &plan, stacks, self.first_plans, turn.budget)?);
            self.first_plans += 1;
        }
        if let Some(choice) = &mut self.choice {
            if !choice.sweep(layout, turn) {
                return Ok(Step::Paused);
            }
            match (choice.level(layout, turn.budget), &mut self.pieces) {
                (Err(limit), _) if limit != Limit::NoMethod => return Err(limit),
                (plan, Some(pieces)) => pieces.retry(layout, &choice.stacks, plan.ok()),
                (plan, none) => *none = plan.ok().map(|plan| Pieces::new(layout, plan)),
            }
            self.choice = None;
        }
        self.fill(turn)?;
        let Some(pieces) = self.pieces.as_mut().filter(|pieces| !own().any(|stack| pieces.is_open(stack))) else {
            return Ok(Step::Paused);
        };
        self.runs.clear();
        if pieces.holes() == 0 {
            turn.found(|| self.puzzle.fills(&pieces.grid(&self.layout)));
        }
        if own().all(|stack| pieces.stacks[stack].best.holes == 0) {
            return Ok(Step::Retired);
        }
        let stacks = pieces.reopen(&self.layout, share, &mut self.rng);
        self.choice = Some(RowChoice::new(&self.layout, &pieces.plan, stacks, self.rng.next_u64(), turn.budget)?);
        Ok(Step::Paused)
    }

    fn width(&self) -> usize {
        rayon::current_num_threads()
    }

    fn headway(&self) -> Headway {
        let pieces = self.pieces.as_ref().map(|pieces| (pieces.finished(), self.layout.height));
        Headway { pieces, holes: self.pieces.as_ref().map(Pieces::holes) }
    }

    fn best(&self) -> Vec<Placement> {
        let Some(best) = self.pieces.as_ref().map(|pieces| pieces.grid(&self.layout)) else { return Vec::new() };
        let added = (0..best.cells().len()).filter(|&at| best.cells()[at] != self.puzzle.cells()[at]);
        added.map(|at| Placement::new(best.shape().cell_at(at), best.cells()[at])).collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_allocvec(&(self.share, self.pieces.as_ref()?)).ok()
    }
}
