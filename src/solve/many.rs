//! The one runner: many small puzzles side by side, with their results in order.
//!
//! Each lane fetches, works and delivers for itself, so no thread is spent on handing work over. A lane has a rayon
//! pool of one thread: in a shared pool, a solve that waits for its own tasks would steal another puzzle and overrun
//! its time limit.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::engine::control::{Options, available_memory};

/// Up to this side, puzzles run side by side on a thread each. Larger ones gain from having the whole pool.
pub(crate) const SMALL_SIDE: usize = 49;
/// The most that results may occupy while they wait for an earlier one.
pub(crate) const WAITING_BYTES: usize = 4 << 20;
/// The most cells of the puzzles that a lane takes at once.
const CELLS_AT_ONCE: usize = 81 * 64;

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
    for_each_in_order(puzzles, side, options, work, |()| ControlFlow::Continue(()));
}

/// As [`for_each_puzzle`], and hands each result to `deliver` in the order of the puzzles, until that breaks.
pub fn for_each_in_order<T, R: Send>(
    mut puzzles: impl Iterator<Item = T> + Send,
    side: usize,
    options: &Options,
    work: impl Fn(T, &Options) -> R + Sync,
    mut deliver: impl FnMut(R) -> ControlFlow<()> + Send,
) {
    let most = puzzles.size_hint().1.unwrap_or(usize::MAX);
    let lanes = if side <= SMALL_SIDE { rayon::current_num_threads().min(most) } else { 1 };
    if lanes <= 1 {
        _ = puzzles.try_for_each(|puzzle| deliver(work(puzzle, options)));
        return;
    }
    let memory_limit = Some(options.memory_limit.unwrap_or_else(available_memory) / lanes as u64);
    let (shared, has_ended) = (Options { memory_limit, ..options.clone() }, AtomicBool::new(false));
    // Runs shorten towards the end, so that all lanes finish together.
    let runs = std::iter::from_fn(|| {
        let length = (puzzles.size_hint().0 / (16 * lanes)).min(CELLS_AT_ONCE / side.max(1).pow(2)).max(1);
        Some(Vec::from_iter(puzzles.by_ref().take(length))).filter(|run| !run.is_empty() && !has_ended.load(Relaxed))
    });
    let work = |run: Vec<T>| {
        let results = Vec::from_iter(run.into_iter().map(|puzzle| work(puzzle, &shared)));
        // A result may hold a puzzle and its answer.
        let bytes = if size_of::<R>() == 0 { 64 } else { results.len() * (size_of::<R>() + 4 * side * side) };
        (results, bytes)
    };
    side_by_side(lanes, runs, work, |results| {
        let ends = !has_ended.load(Relaxed) && results.into_iter().try_for_each(&mut deliver).is_break();
        has_ended.fetch_or(ends, Relaxed);
    });
}

/// Holds results until their turn.
struct Outlet<R, D> {
    deliver: D,
    waiting: BTreeMap<u64, (R, usize)>,
    waiting_bytes: usize,
    delivered: u64,
}

/// Maps `items` on so many lanes, and delivers in order. `work` also says roughly how many bytes its result holds.
pub(crate) fn side_by_side<T, R: Send>(
    lanes: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> (R, usize) + Sync,
    deliver: impl FnMut(R) + Send,
) {
    let (intake, has_room) = (Mutex::new(items.fuse().zip(0..)), Condvar::new());
    let outlet = Mutex::new(Outlet { deliver, waiting: BTreeMap::new(), waiting_bytes: 0, delivered: 0 });
    let take = || intake.lock().ok()?.next();
    let is_full = |outlet: &mut Outlet<_, _>| outlet.waiting_bytes > WAITING_BYTES;
    let lane = || {
        while let Some((item, ticket)) = take() {
            let result = catch_unwind(AssertUnwindSafe(|| work(item)));
            let Ok(mut outlet) = outlet.lock() else { return };
            is_full(&mut outlet).then(|| has_room.notify_all());
            // A panic poisons the outlet, so that no lane waits for this result.
            let result = result.unwrap_or_else(|panic| resume_unwind(panic));
            let Outlet { deliver, waiting, waiting_bytes, delivered } = &mut *outlet;
            *waiting_bytes += result.1;
            waiting.insert(ticket, result);
            while let Some((result, bytes)) = waiting.remove(delivered) {
                (*waiting_bytes, *delivered) = (*waiting_bytes - bytes, *delivered + 1);
                deliver(result);
            }
            // The lane that all are waiting for is at work, so it never waits here.
            let Ok(_room) = has_room.wait_while(outlet, is_full) else { return };
        }
    };
    let pools: Vec<_> = (0..lanes).map_while(|_| ThreadPoolBuilder::new().num_threads(1).build().ok()).collect();
    if pools.is_empty() { lane() } else { on_each(&pools, &lane) }
}

fn on_each(pools: &[ThreadPool], lane: &(dyn Fn() + Sync)) {
    if let [pool, others @ ..] = pools {
        pool.in_place_scope(|scope| {
            scope.spawn(|_| lane());
            on_each(others, lane);
        });
    }
}
