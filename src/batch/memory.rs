//! Shares a limit on the whole process between the solver and everything else.

use std::fs;
use std::time::{Duration, Instant};

use crate::grid::Shape;

/// Code, stacks, buffers and the allocator's own pages.
const PROCESS_BYTES: u64 = 10 << 20;
const THREAD_BYTES: u64 = 2 << 20;
/// The most that results may occupy while they wait for an earlier puzzle.
pub(super) const WAITING_BYTES: u64 = 4 << 20;

/// What a solver may allocate if the process must stay under `limit` while it holds `grids` grids of this shape.
///
/// The threads counted are those of the current rayon pool.
pub fn memory_for_solver(limit: u64, shape: Shape, grids: u64) -> u64 {
    let held = grids * (shape.area() * size_of::<u16>()) as u64 + rayon::current_num_threads() as u64 * THREAD_BYTES;
    limit.saturating_sub(PROCESS_BYTES + held)
}

/// The limit for one of `lanes` solves that run side by side, as if it had the process to itself.
pub(super) fn lane_limit(limit: u64, lanes: usize) -> u64 {
    if lanes == 1 { limit } else { PROCESS_BYTES + limit.saturating_sub(PROCESS_BYTES + WAITING_BYTES) / lanes as u64 }
}

/// The most memory that this process has had resident, where the system tells.
#[derive(Default)]
pub(super) struct PeakMemory {
    last: Option<(Instant, Option<u64>)>,
}

impl PeakMemory {
    /// `getrusage` would be cheaper, but it starts from the size of the process that launched this one.
    pub(super) fn bytes(&mut self) -> Option<u64> {
        const FRESH: Duration = Duration::from_millis(2);
        let read = || {
            let status = fs::read_to_string("/proc/self/status").ok()?;
            let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
            Some(kibibytes << 10)
        };
        self.last.take_if(|(when, _)| when.elapsed() > FRESH);
        self.last.get_or_insert_with(|| (Instant::now(), read())).1
    }
}
