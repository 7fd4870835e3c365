//! Puzzles made in the background and handed over in order.
//!
//! Making them on a pool of their own leaves the main thread free to show progress, and to save those that are done
//! at a signal.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use monster_sudoku::{Generated, Generator, Limit, Monitor, Options};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::cli::Failure;

/// Puzzles under way for each thread, as long as they have no more than [`CELLS_AT_ONCE`] between them.
const PUZZLES_PER_THREAD: usize = 32;
const CELLS_AT_ONCE: usize = 1 << 25;

/// Puzzles of up to this many cells are made in runs, since one is quicker made than handed over.
const TINY: usize = 81;
const RUN: u64 = 16;

/// How long the main thread waits before it looks for a signal.
const PATIENCE: Duration = Duration::from_millis(20);

type Made = Result<Generated, Limit>;

pub(super) struct Series {
    generator: Generator,
    seed: u64,
    options: Options,
    stop: Arc<AtomicBool>,
    unstarted: Range<u64>,
    /// Runs of puzzles, each with a monitor of its own.
    under_way: VecDeque<(Receiver<Vec<Made>>, Monitor)>,
    ready: VecDeque<Made>,
    at_once: usize,
    pool: ThreadPool,
}

impl Series {
    /// `one_by_one` is for puzzles that each keep every thread busy.
    pub(super) fn new(
        generator: Generator,
        seed: u64,
        count: u64,
        options: Options,
        stop: &Arc<AtomicBool>,
        one_by_one: bool,
    ) -> Result<Self, Failure> {
        let threads = rayon::current_num_threads();
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| format!("cannot start {threads} threads: {cause}"))?;
        let most = if one_by_one { 1 } else { PUZZLES_PER_THREAD * threads };
        let at_once = (CELLS_AT_ONCE / generator.shape().area()).clamp(1, most);
        let (stop, (under_way, ready)) = (Arc::clone(stop), Default::default());
        Ok(Self { generator, seed, options, stop, unstarted: 0..count, under_way, ready, at_once, pool })
    }

    /// The next puzzle if it is ready within a moment, and otherwise its monitor.
    pub(super) fn poll(&mut self) -> Result<Made, Option<Monitor>> {
        // Short runs keep every thread busy to the end.
        let left = (self.unstarted.end - self.unstarted.start) / self.at_once as u64;
        let run = if self.generator.shape().area() <= TINY { left.clamp(1, RUN) } else { 1 };
        while self.under_way.len() < self.at_once && !self.unstarted.is_empty() {
            let indexes: Vec<u64> = self.unstarted.by_ref().take(run as usize).collect();
            let (generator, seed, mut options) = (self.generator.clone(), self.seed, self.options.clone());
            let (monitor, (sender, receiver)) =
                (Monitor::with_stop_flag(Arc::clone(&self.stop)), mpsc::sync_channel(1));
            options.monitor = Some(monitor.clone());
            let make = move |index| generator.generate_within(seed, index, &options);
            self.pool.spawn(move || drop(sender.send(indexes.into_iter().map(make).collect())));
            self.under_way.push_back((receiver, monitor));
        }
        if self.ready.is_empty() {
            let (receiver, monitor) = self.under_way.front().ok_or(None)?;
            self.ready = receiver.recv_timeout(PATIENCE).map_err(|_| Some(monitor.clone()))?.into();
            self.under_way.pop_front();
        }
        self.ready.pop_front().ok_or(None)
    }
}
