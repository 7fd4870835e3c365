//! Shares a limit on the whole process between the solver and everything else.

use std::sync::OnceLock;

use crate::engine::control::{available_memory, mappable_memory};
use crate::solve::WAITING_BYTES;

/// Code, stacks, buffers and the allocator's own pages.
const PROCESS_BYTES: u64 = 15 << 20;
const THREAD_BYTES: u64 = 2 << 20;

/// What a reader or a solver may allocate if the process must stay under `limit` while it holds grids of `cells` cells.
///
/// The threads counted are those of the current rayon pool.
pub fn spare_memory(limit: u64, cells: usize) -> u64 {
    let held = (cells * size_of::<u16>()) as u64 + rayon::current_num_threads() as u64 * THREAD_BYTES;
    // The allocator rounds sizes up and is slow to give pages back.
    (limit - limit / 32).saturating_sub(PROCESS_BYTES + held)
}

/// The limit on the whole process: the one that was stated, or less under `ulimit`.
pub(super) fn process_limit(stated: Option<u64>) -> Option<u64> {
    // Each thread of the pool may bring a lane and a reader, and all of their stacks are mapped.
    let stacks = 2 * rayon::current_num_threads() as u64 * THREAD_BYTES;
    stated.into_iter().chain(mappable_memory().map(|room| (room + PROCESS_BYTES).saturating_sub(stacks))).min()
}

/// The limit for one of `lanes` solves that run side by side, as if it had the process to itself.
///
/// Without a `limit` they share what was `available` when that was first asked.
pub(super) fn lane_limit(limit: Option<u64>, lanes: usize, available: &OnceLock<u64>) -> Option<u64> {
    if lanes == 1 {
        return limit;
    }
    let limit = limit.unwrap_or_else(|| *available.get_or_init(available_memory));
    Some(PROCESS_BYTES + limit.saturating_sub(PROCESS_BYTES + WAITING_BYTES as u64) / lanes as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_together_stay_within_the_limit_whether_or_not_it_is_stated() {
        for (stated, whole) in [(Some(1 << 30), 1 << 30), (None, 8 << 30)] {
            let each = spare_memory(lane_limit(stated, 6, &OnceLock::from(8 << 30)).unwrap(), 0);
            assert!((whole / 4..whole).contains(&(6 * each)), "{each}");
        }
    }
}
