//! Many puzzles that are in memory, on every thread.

use std::sync::{Mutex, PoisonError};
use std::thread;

use rayon::ThreadPoolBuilder;

use crate::engine::control::{Options, available_memory};

/// Up to this side, puzzles run side by side on a thread each. Larger ones gain from having the whole pool.
pub(crate) const SMALL_SIDE: usize = 49;
/// The most puzzles that a thread takes at once.
const LONGEST_RUN: usize = 256;

/// Calls `work` on each of `puzzles`, in any order, with as many threads as the current rayon pool has.
///
/// Up to a `side` of 49, each call has one thread and its share of the memory limit. Larger puzzles take turns with
/// all of both. The time limit is for each, and the monitor stops them all.
///
/// ```
/// use monster_sudoku::{Grid, Options, count, for_each_puzzle};
///
/// let puzzles: [Grid; 2] = ["1..4.41.2..3.32.".parse()?, "................".parse()?];
/// let mut counts = [None, None];
/// for_each_puzzle(puzzles.iter().zip(&mut counts), 4, &Options::default(), |(puzzle, found), options| {
///     *found = count(puzzle, None, options).ok();
/// });
/// assert_eq!(counts[1].as_ref().unwrap().to_string(), "288");
/// # Ok::<(), monster_sudoku::GridError>(())
/// ```
pub fn for_each_puzzle<T>(
    puzzles: impl ExactSizeIterator<Item = T> + Send,
    side: usize,
    options: &Options,
    work: impl Fn(T, &Options) + Sync,
) {
    let threads = if side <= SMALL_SIDE { rayon::current_num_threads().min(puzzles.len()) } else { 1 };
    if threads <= 1 {
        return puzzles.for_each(|puzzle| work(puzzle, options));
    }
    let memory_limit = Some(options.memory_limit.unwrap_or_else(available_memory) / threads as u64);
    let (shared, waiting) = (Options { memory_limit, ..options.clone() }, Mutex::new(puzzles));
    // Runs shorten towards the end, so that all threads finish together.
    let take_run = || {
        let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let length = (waiting.len() / (16 * threads)).clamp(1, LONGEST_RUN);
        Some(waiting.by_ref().take(length).collect::<Vec<T>>()).filter(|run| !run.is_empty())
    };
    let drain = || std::iter::from_fn(take_run).flatten().for_each(|puzzle| work(puzzle, &shared));
    thread::scope(|scope| {
        for _ in 0..threads {
            let alone = || ThreadPoolBuilder::new().num_threads(1).build().map(|pool| pool.install(drain));
            drop(thread::Builder::new().spawn_scoped(scope, alone));
        }
    });
    // Nothing is left unless no thread could be started.
    drain();
}
