//! One thread's work: it takes a stack, and reinforces until that is finished or has failed.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::pieces::Pieces;
use crate::engine::control::{Limit, Reservation, Share};
use crate::engine::rng::Rng;
use crate::methods::Turn;
use crate::methods::stages::{Beliefs, Edge, Layout};

/// What the workers of one turn share. It is locked only between rounds.
pub(super) struct Agenda<'a> {
    pub(super) pieces: &'a mut Pieces,
    /// Those under way on each stack.
    pub(super) runs: Vec<usize>,
    pub(super) share: Share,
    pub(super) rng: &'a mut Rng,
}

#[derive(Default)]
pub(super) struct Worker(Option<Run>);

struct Run {
    stack: usize,
    edges: Vec<Edge>,
    beliefs: Beliefs,
    _memory: Reservation,
}

impl Worker {
    pub(super) fn stack(&self) -> Option<usize> {
        self.0.as_ref().map(|run| run.stack)
    }

    /// Returns when the turn is over or no stack is open.
    pub(super) fn work(
        &mut self,
        layout: &Layout,
        agenda: &Mutex<Agenda<'_>>,
        turn: &mut Turn<'_>,
    ) -> Result<(), Limit> {
        loop {
            self.0.take_if(|run| !lock(agenda).pieces.is_open(run.stack));
            if self.0.is_none() {
                self.0 = Run::claim(layout, agenda, turn)?;
            }
            let Some(run) = &mut self.0 else { return Ok(()) };
            let filling = run.beliefs.round(&layout.allowed[run.stack], &run.edges);
            lock(agenda).pieces.record(run.stack, filling);
            if !turn.spend(500 + run.beliefs.work_per_round()) {
                return Ok(());
            }
        }
    }
}

impl Run {
    /// Starts on the open stack with the fewest workers. Runs end at random times, so two on one halve the wait.
    fn claim(layout: &Layout, agenda: &Mutex<Agenda<'_>>, turn: &Turn<'_>) -> Result<Option<Self>, Limit> {
        let mut agenda = lock(agenda);
        let open = (0..layout.height).filter(|&stack| agenda.share.owns(stack) && agenda.pieces.is_open(stack));
        let Some(stack) = open.min_by_key(|&stack| agenda.runs[stack]) else { return Ok(None) };
        let memory = turn.budget.reserve(Beliefs::bytes_needed(layout, layout.cells(stack)))?;
        let (edges, mut rng) = (layout.edges(&agenda.pieces.plan, stack), Rng::new(agenda.rng.next_u64()));
        agenda.runs[stack] += 1;
        drop(agenda);
        let beliefs = Beliefs::new(&layout.allowed[stack], &edges, &mut rng);
        Ok(Some(Self { stack, edges, beliefs, _memory: memory }))
    }
}

fn lock<'a, 'b>(agenda: &'a Mutex<Agenda<'b>>) -> MutexGuard<'a, Agenda<'b>> {
    agenda.lock().unwrap_or_else(PoisonError::into_inner)
}
