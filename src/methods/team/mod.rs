//! One exhaustive search, divided among several provers.
//!
//! Each works on a *cube* of assumptions, and the open cubes always cover all that is unsearched. A prover halves its
//! cube whenever the others may run out.

mod cube;
mod pool;
mod saved;

use std::sync::Arc;

pub(crate) use cube::Cube;
pub(super) use cube::most_decisive_option;
use pool::{Lease, Pool};
use saved::State;

use super::{Fills, Headway, Search, Setup, Step, Turn};
use crate::engine::control::{Budget, Limit, Share};
use crate::engine::cover::Cover;

/// An exact method that can be confined to a cube.
pub(crate) trait Prover: Send {
    /// Whether a solution can be met again once its cube has changed hands.
    fn may_repeat(&self) -> bool {
        false
    }

    /// Forgets the last cube.
    fn leave_cube(&mut self);

    /// Searches a little further, and returns the work done too. The cube must cover all that is still unsearched.
    fn search(&mut self, cube: &mut Cube, budget: &Budget) -> Result<(Event, u64), Limit>;

    /// The solution just found.
    fn solution(&self) -> Fills;

    /// Splits off a part of the cube if that is worth while. `is_needed` says that others are short of work.
    fn halve(&mut self, cube: &mut Cube, is_needed: bool, budget: &Budget) -> Option<Cube>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Nothing,
    Solution,
    /// The cube has no more solutions.
    Closed,
    /// Both.
    LastSolution,
}

pub(crate) type NewProver = fn(Arc<Cover>, &Budget) -> Result<Box<dyn Prover>, Limit>;

pub(crate) struct Team {
    cover: Arc<Cover>,
    new_prover: NewProver,
    members: Vec<Member>,
    pool: Pool,
    share: Share,
    /// Names the way in which the shares were divided.
    plan: u64,
    /// Solutions from earlier runs that the race has not heard of.
    found_earlier: u64,
}

struct Member {
    prover: Option<Box<dyn Prover>>,
    /// The ticket of the cube that it last gave back.
    ticket: Option<u64>,
}

impl Team {
    pub(crate) fn new(cover: Arc<Cover>, size: usize, setup: &Setup<'_>, new_prover: NewProver) -> Result<Self, Limit> {
        let (state, plan) = State::resume(&cover, setup)?;
        let members = (0..size).map(|_| Member { prover: None, ticket: None }).collect();
        Ok(Self {
            cover,
            new_prover,
            members,
            share: setup.share,
            plan,
            found_earlier: state.found,
            pool: Pool::new(state),
        })
    }
}

impl Search for Team {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        turn.found_earlier(std::mem::take(&mut self.found_earlier));
        let (size, pool) = (self.members.len(), &self.pool);
        let start = |budget: &Budget| (self.new_prover)(Arc::clone(&self.cover), budget);
        // All take up their own cubes before any looks for another.
        let present = self.members.iter_mut().take(turn.threads);
        let mut present: Vec<_> =
            present.map(|member| (member.ticket.and_then(|own| pool.reclaim(own)), member)).collect();
        let ends = turn.each(&mut present, |(lease, member), turn| member.work(lease.take(), pool, size, start, turn));
        drop(present);
        if self.pool.open() == 0 {
            return Ok(if self.share == Share::ALL { Step::Exhausted } else { Step::Retired });
        }
        // A member that does not fit leaves, and its cube is back in the pool. The last one waits for memory.
        for (place, end) in ends.into_iter().enumerate().rev() {
            match end {
                Ok(()) => (),
                Err(Limit::Memory) if self.members.len() > 1 => drop(self.members.remove(place)),
                Err(limit) => return Err(limit),
            }
        }
        Ok(Step::Paused)
    }

    fn width(&self) -> usize {
        self.members.len().min(self.pool.open())
    }

    fn headway(&self) -> Headway {
        let (closed, open) = (self.pool.closed(), self.pool.open());
        Headway { pieces: Some((closed, closed + open)), holes: None }
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_allocvec(&(self.share, self.plan, self.pool.state())).ok()
    }
}

impl Member {
    fn work<'a>(
        &mut self,
        mut held: Option<Lease<'a>>,
        pool: &'a Pool,
        team_size: usize,
        start: impl Fn(&Budget) -> Result<Box<dyn Prover>, Limit>,
        turn: &mut Turn<'_>,
    ) -> Result<(), Limit> {
        let mut prover = self.prover.take().map_or_else(|| start(turn.budget), Ok)?;
        loop {
            let Some(mut lease) = held.take().or_else(|| pool.take().inspect(|_| prover.leave_cube())) else {
                turn.cut_short();
                break;
            };
            self.ticket = Some(lease.ticket());
            if prover.may_repeat() {
                pool.make_room(team_size, turn.budget)?;
            }
            let (event, work) = prover.search(lease.cube(), turn.budget)?;
            if matches!(event, Event::Solution | Event::LastSolution)
                && pool.register(prover.may_repeat().then(|| prover.solution()))
            {
                turn.found(|| prover.solution());
            }
            if matches!(event, Event::Closed | Event::LastSolution) {
                lease.close();
            } else {
                let is_needed = team_size > 1 && pool.open() <= team_size;
                prover.halve(lease.cube(), is_needed, turn.budget).into_iter().for_each(|half| pool.add(half));
                held = Some(lease);
            }
            if !turn.spend(work) {
                break;
            }
        }
        self.prover = Some(prover);
        Ok(())
    }
}
