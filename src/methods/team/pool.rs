//! The open cubes of a team. A cube leaves the pool only on a [`Lease`], and whoever drops a lease gives it back.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Cube, State};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::methods::{Fills, digest};

/// A digest in a hash table that is half empty and being doubled.
const BYTES_PER_DIGEST: usize = 64;

pub(super) struct Pool(Mutex<Contents>);

struct Contents {
    /// Its cubes are those not on lease, and `tickets` has the last ticket of each.
    state: State,
    tickets: Vec<Option<u64>>,
    leases: usize,
    last_ticket: u64,
    /// The digests that memory is reserved for.
    room: usize,
    memory: Vec<Reservation>,
}

pub(super) struct Lease<'a> {
    pool: &'a Pool,
    cube: Cube,
    /// Every lease has a new one, so a cube that still bears a ticket is as the holder of that ticket left it.
    ticket: u64,
    is_closed: bool,
}

impl Pool {
    pub(super) fn new(state: State) -> Self {
        let tickets = vec![None; state.cubes.len()];
        Self(Mutex::new(Contents { state, tickets, leases: 0, last_ticket: 0, room: 0, memory: Vec::new() }))
    }

    /// The newest cube.
    pub(super) fn take(&self) -> Option<Lease<'_>> {
        self.lend(|tickets| tickets.len().checked_sub(1))
    }

    /// The cube that was given back under this ticket, unless another has had it since.
    pub(super) fn reclaim(&self, ticket: u64) -> Option<Lease<'_>> {
        self.lend(|tickets| tickets.iter().rposition(|&held| held == Some(ticket)))
    }

    fn lend(&self, choose: impl FnOnce(&[Option<u64>]) -> Option<usize>) -> Option<Lease<'_>> {
        let mut contents = self.contents();
        let place = choose(&contents.tickets)?;
        contents.tickets.remove(place);
        contents.leases += 1;
        contents.last_ticket += 1;
        Some(Lease {
            pool: self,
            cube: contents.state.cubes.remove(place),
            ticket: contents.last_ticket,
            is_closed: false,
        })
    }

    pub(super) fn add(&self, cube: Cube) {
        let mut contents = self.contents();
        contents.state.cubes.push(cube);
        contents.tickets.push(None);
    }

    /// Reserves memory for so many more digests before their solutions are found, so that none has to be let go.
    pub(super) fn make_room(&self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let mut contents = self.contents();
        let lacking = (contents.state.digests.len() + more).next_multiple_of(256).saturating_sub(contents.room);
        if lacking > 0 {
            contents.memory.push(budget.reserve(lacking * BYTES_PER_DIGEST)?);
            contents.room += lacking;
        }
        Ok(())
    }

    /// Counts a solution unless it has been counted, and says which. `None` is one that is known to be new.
    pub(super) fn register(&self, solution: Option<Fills>) -> bool {
        let digest = solution.as_ref().map(digest);
        let state = &mut self.contents().state;
        let is_new = digest.is_none_or(|digest| state.digests.insert(digest));
        state.found += u64::from(is_new);
        is_new
    }

    /// The cubes in the pool and on lease.
    pub(super) fn open(&self) -> usize {
        let contents = self.contents();
        contents.state.cubes.len() + contents.leases
    }

    pub(super) fn closed(&self) -> usize {
        self.contents().state.closed
    }

    /// It is whole between turns, when no cube is on lease.
    pub(super) fn state(&self) -> State {
        self.contents().state.clone()
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        #[cfg(test)]
        crate::testing::model::switch();
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease<'_> {
    pub(super) fn cube(&mut self) -> &mut Cube {
        &mut self.cube
    }

    pub(super) fn ticket(&self) -> u64 {
        self.ticket
    }

    /// Ends the lease of a cube that holds no further solution.
    pub(super) fn close(mut self) {
        self.is_closed = true;
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let mut contents = self.pool.contents();
        contents.leases -= 1;
        if self.is_closed {
            contents.state.closed += 1;
        } else {
            contents.state.cubes.push(std::mem::take(&mut self.cube));
            contents.tickets.push(Some(self.ticket));
        }
    }
}
