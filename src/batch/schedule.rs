//! Small puzzles run side by side, a large one gets the whole pool, and results leave in input order.
//!
//! Each lane reads, solves and writes for itself, so no thread is spent on handing work over. A lane has a rayon
//! pool of one thread: in a shared pool, a solve that waits for its own tasks would steal another puzzle and
//! overrun its time limit.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::chunk::{Chunk, Results};
use super::locked;
use super::memory::WAITING_BYTES;
use super::sink::Sink;
use super::solver::Solver;
use super::source::Source;

pub(super) fn run<'a>(mut source: Source<'a>, solver: &Solver<'a>, sink: &mut Sink<'a>) {
    let threads = if solver.can_run_in_lanes() { rayon::current_num_threads() } else { 1 };
    let mut lanes = Vec::new();
    while let Some(first) = source.next() {
        let second = (threads > 1 && first.is_small()).then(|| source.next_if_small(false)).flatten();
        // The end of a pipe is no company for a puzzle.
        let has_company = second.as_ref().is_some_and(|second| !second.items.is_empty() || !second.place.is_last);
        if has_company && lanes.is_empty() {
            lanes.extend((0..threads).map_while(|_| ThreadPoolBuilder::new().num_threads(1).build().ok()));
        }
        let chunks = [Some(first), second].into_iter().flatten();
        if has_company && !lanes.is_empty() {
            side_by_side(&lanes, Intake { source: &mut source, read: chunks.collect(), issued: 0 }, solver, sink);
        } else {
            for chunk in chunks {
                let results = solver.solve(chunk, 1, Some(sink));
                sink.deliver(results);
            }
        }
    }
}

/// Returns when the source is at its end or has come to something large.
fn side_by_side<'a>(lanes: &[ThreadPool], intake: Intake<'_, 'a>, solver: &Solver<'a>, sink: &mut Sink<'a>) {
    let intake = Mutex::new(intake);
    let outlet = Mutex::new(Outlet { sink, waiting: BTreeMap::new(), waiting_bytes: 0, delivered: 0 });
    let has_room = Condvar::new();
    let take = || locked(&intake).take();
    let work = || {
        while let Some((ticket, chunk)) = take() {
            let results = solver.solve(chunk, lanes.len(), None);
            let mut outlet = locked(&outlet);
            let was_full = outlet.is_full();
            outlet.accept(ticket, results);
            if was_full {
                has_room.notify_all();
            }
            // The lane that all are waiting for is busy solving, so it never waits here.
            drop(has_room.wait_while(outlet, |outlet| outlet.is_full()).unwrap_or_else(PoisonError::into_inner));
        }
    };
    thread::scope(|scope| {
        for lane in lanes {
            scope.spawn(|| lane.install(work));
        }
    });
}

/// Hands out chunks with tickets that record their order.
struct Intake<'s, 'a> {
    source: &'s mut Source<'a>,
    read: VecDeque<Chunk<'a>>,
    issued: u64,
}

impl<'a> Intake<'_, 'a> {
    fn take(&mut self) -> Option<(u64, Chunk<'a>)> {
        let chunk = self.read.pop_front().or_else(|| self.source.next_if_small(true))?;
        self.issued += 1;
        Some((self.issued - 1, chunk))
    }
}

/// Holds results until their turn.
struct Outlet<'s, 'a> {
    sink: &'s mut Sink<'a>,
    waiting: BTreeMap<u64, Results<'a>>,
    waiting_bytes: u64,
    delivered: u64,
}

impl<'a> Outlet<'_, 'a> {
    fn accept(&mut self, ticket: u64, results: Results<'a>) {
        self.waiting_bytes += bytes_of(&results);
        self.waiting.insert(ticket, results);
        while let Some(results) = self.waiting.remove(&self.delivered) {
            self.waiting_bytes -= bytes_of(&results);
            self.delivered += 1;
            self.sink.deliver(results);
        }
    }

    fn is_full(&self) -> bool {
        self.waiting_bytes > WAITING_BYTES
    }
}

/// Roughly what results occupy. The floor also bounds the files that they hold open.
fn bytes_of(results: &Results<'_>) -> u64 {
    const BYTES_A_ROW: u64 = 800;
    (results.rows.len() as u64 * BYTES_A_ROW).max(WAITING_BYTES / 200)
}
