//! One exhaustive search, divided among several provers.
//!
//! Each works on a *cube* of assumptions, and the open cubes always cover all that is unsearched. A prover halves its
//! cube whenever the others may run out.

mod cube;
mod saved;

use std::sync::{Arc, Mutex};

pub(crate) use cube::Cube;
pub(super) use cube::most_decisive_option;
use saved::State;

use super::{Fills, Headway, Search, Setup, Step, Turn, digest, lock};
use crate::engine::control::{Budget, Limit, Reservation, Share};
use crate::engine::cover::Cover;

/// Memory is reserved for so many digests at a time, each in a hash table that is half empty and being doubled.
const DIGESTS_PER_RESERVATION: usize = 256;
const BYTES_PER_DIGEST: usize = 64;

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
    pool: Mutex<Pool>,
    share: Share,
    /// Names the way in which the shares were divided.
    plan: u64,
    /// Solutions from earlier runs that the race has not heard of.
    found_earlier: u64,
}

/// Every open cube is either in the pool or with one member, also after an error.
#[derive(Default)]
struct Member {
    prover: Option<Box<dyn Prover>>,
    cube: Option<Cube>,
}

struct Pool {
    /// Its cubes are those that no member has.
    state: State,
    /// All open cubes.
    open: usize,
    digest_memory: Vec<Reservation>,
}

impl Team {
    pub(crate) fn new(cover: Arc<Cover>, size: usize, setup: &Setup<'_>, new_prover: NewProver) -> Result<Self, Limit> {
        let (state, plan) = State::resume(&cover, setup)?;
        let (members, found_earlier) = ((0..size).map(|_| Member::default()).collect(), state.found);
        let pool = Mutex::new(Pool { open: state.cubes.len(), state, digest_memory: Vec::new() });
        Ok(Self { cover, new_prover, members, pool, share: setup.share, plan, found_earlier })
    }
}

impl Search for Team {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        turn.found_earlier(std::mem::take(&mut self.found_earlier));
        let size = self.members.len();
        let (present, absent) = self.members.split_at_mut(turn.threads.min(size));
        if present.iter().any(|member| member.cube.is_none()) {
            lock(&self.pool).state.cubes.extend(absent.iter_mut().filter_map(|member| member.cube.take()));
        }
        let ends = turn.each(present, |member, turn| {
            let new_prover = || (self.new_prover)(Arc::clone(&self.cover), turn.budget);
            let mut prover = member.prover.take().map_or_else(new_prover, Ok)?;
            work(&mut *prover, &mut member.cube, &self.pool, size, turn).map(|()| member.prover = Some(prover))
        });
        let mut pool = lock(&self.pool);
        if pool.open == 0 {
            return Ok(if self.share == Share::ALL { Step::Exhausted } else { Step::Retired });
        }
        // A member that does not fit leaves. The last one waits for memory.
        for (place, end) in ends.into_iter().enumerate().rev() {
            match end {
                Err(Limit::Memory) if self.members.len() > 1 => {
                    pool.state.cubes.extend(self.members.remove(place).cube)
                }
                end => end?,
            }
        }
        Ok(Step::Paused)
    }

    fn width(&self) -> usize {
        self.members.len().min(lock(&self.pool).open)
    }

    fn headway(&self) -> Headway {
        let pool = lock(&self.pool);
        Headway { pieces: Some((pool.state.closed, pool.state.closed + pool.open)), holes: None }
    }

    fn save(&self) -> Option<Vec<u8>> {
        let mut state = lock(&self.pool).state.clone();
        state.cubes.extend(self.members.iter().filter_map(|member| member.cube.clone()));
        postcard::to_allocvec(&(self.share, self.plan, state)).ok()
    }
}

/// One member's turn: on the cube that it holds, and then on the newest in the pool.
fn work(
    prover: &mut dyn Prover,
    held: &mut Option<Cube>,
    pool: &Mutex<Pool>,
    team_size: usize,
    turn: &mut Turn<'_>,
) -> Result<(), Limit> {
    loop {
        if held.is_none() {
            *held = lock(pool).state.cubes.pop();
            prover.leave_cube();
        }
        let Some(cube) = held else {
            turn.cut_short();
            return Ok(());
        };
        if prover.may_repeat() {
            lock(pool).make_room(team_size, turn.budget)?;
        }
        let (event, work) = prover.search(cube, turn.budget)?;
        if matches!(event, Event::Solution | Event::LastSolution) {
            let digest = prover.may_repeat().then(|| digest(&prover.solution()));
            if lock(pool).state.register(digest) {
                turn.found(|| prover.solution());
            }
        }
        let is_needed = team_size > 1 && lock(pool).open <= team_size;
        if matches!(event, Event::Closed | Event::LastSolution) {
            let pool = &mut *lock(pool);
            (*held, pool.open, pool.state.closed) = (None, pool.open - 1, pool.state.closed + 1);
        } else if let Some(half) = prover.halve(cube, is_needed, turn.budget) {
            let mut pool = lock(pool);
            pool.state.cubes.push(half);
            pool.open += 1;
        }
        if !turn.spend(work) {
            return Ok(());
        }
    }
}

impl Pool {
    /// Reserves memory for so many more digests before their solutions are found, so that none has to be let go.
    fn make_room(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        while self.digest_memory.len() * DIGESTS_PER_RESERVATION < self.state.digests.len() + more {
            self.digest_memory.push(budget.reserve(DIGESTS_PER_RESERVATION * BYTES_PER_DIGEST)?);
        }
        Ok(())
    }
}
