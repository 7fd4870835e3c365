//! Shares a limit on the whole process between the solver and everything else.

use std::fs;
use std::time::{Duration, Instant};

/// Code, stacks, buffers and the allocator's own pages.
const PROCESS_BYTES: u64 = 10 << 20;
const THREAD_BYTES: u64 = 2 << 20;
/// The most that results may occupy while they wait for an earlier puzzle.
pub(super) const WAITING_BYTES: u64 = 4 << 20;

/// What a reader or a solver may allocate if the process must stay under `limit` while it holds grids of `cells` cells.
///
/// The threads counted are those of the current rayon pool.
pub fn spare_memory(limit: u64, cells: usize) -> u64 {
    let held = (cells * size_of::<u16>()) as u64 + rayon::current_num_threads() as u64 * THREAD_BYTES;
    // The allocator rounds sizes up and is slow to give pages back.
    (limit - limit / 32).saturating_sub(PROCESS_BYTES + held)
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
