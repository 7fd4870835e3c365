//! Saves and restores the state of one long solve.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::ThreadPoolBuilder;
use xxhash_rust::xxh3::xxh3_64;

use super::record;
use super::store::{Fault, Store};
use crate::batch::error::cannot_write;
use crate::batch::{Event, Listener};
use crate::control::{Monitor, Snapshot};
use crate::grid::Grid;

/// Between these, a kill costs at most a tenth of the time spent so far.
const SHORTEST_PERIOD: Duration = Duration::from_secs(1);
const LONGEST_PERIOD: Duration = Duration::from_secs(60);

pub(in crate::batch) struct SnapshotFile<'a> {
    path: PathBuf,
    index: u64,
    puzzle: &'a Grid,
    /// The hash of what the file holds, which spares writing it again.
    saved: Option<u64>,
    /// Components in the snapshot that was loaded. Until the solve has taken them all up, it has less to save.
    resumed_searches: usize,
    has_failed: bool,
    listener: Listener<'a>,
}

impl<'a> SnapshotFile<'a> {
    pub(super) fn new(path: PathBuf, index: u64, puzzle: &'a Grid, listener: Listener<'a>) -> Self {
        Self { path, index, puzzle, saved: None, resumed_searches: 0, has_failed: false, listener }
    }

    /// What an earlier run saved, if it is sound and of this puzzle.
    pub(in crate::batch) fn load(&mut self) -> Option<Snapshot> {
        let load = || {
            let Some(mut store) = Store::open(&self.path, record::fingerprint(self.puzzle))? else { return Ok(None) };
            let mut blocks = Vec::new();
            store.scan(&mut blocks)?;
            record::decode_snapshot(self.puzzle, &store.read(blocks.first().ok_or(Fault::Damaged)?)?).map(Some)
        };
        let snapshot = self.path.exists().then(load)?.unwrap_or_else(|fault| {
            let path = self.path.display();
            (self.listener)(Event::Warning(&format!("checkpoint {path} {fault}; that puzzle starts afresh")));
            self.remove();
            None
        })?;
        self.resumed_searches = snapshot.searches.len();
        Some(snapshot)
    }

    /// Runs `solve` while another thread saves what `monitor` records.
    ///
    /// That thread is a pool by itself. Any other would hand its parallel steps to the threads that are solving, and
    /// then wait for them while they wait for it.
    pub(in crate::batch) fn save_during<T>(&mut self, monitor: &Monitor, solve: impl FnOnce() -> T) -> T {
        let Ok(saver) = ThreadPoolBuilder::new().num_threads(1).build() else { return solve() };
        let (started, (running, ended)) = (Instant::now(), mpsc::channel::<()>());
        saver.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let mut period = SHORTEST_PERIOD;
                while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                    let saving = Instant::now();
                    self.save(monitor);
                    // Saving may take no more than a tenth of one thread.
                    period = (started.elapsed() / 10).clamp(SHORTEST_PERIOD, LONGEST_PERIOD).max(saving.elapsed() * 10);
                }
            });
            let _running = running;
            solve()
        })
    }

    pub(in crate::batch) fn save(&mut self, monitor: &Monitor) {
        let Some(snapshot) = monitor.snapshot().filter(|now| now.searches.len() >= self.resumed_searches) else {
            return;
        };
        let payload = record::encode_snapshot(self.puzzle, snapshot);
        let hash = Some(xxh3_64(&payload));
        if self.saved == hash {
            return;
        }
        match Store::create(&self.path, record::fingerprint(self.puzzle), Some((self.index, &payload))) {
            Ok(_) => self.saved = hash,
            Err(_) if self.has_failed => {}
            Err(cause) => {
                self.has_failed = true;
                (self.listener)(Event::Failure(&cannot_write(self.path.display(), cause).to_string()));
            }
        }
    }

    pub(in crate::batch) fn has_saved(&self) -> bool {
        self.saved.is_some()
    }

    /// One that cannot be removed does no harm: the journal is consulted first.
    pub(in crate::batch) fn remove(&self) {
        fs::remove_file(&self.path).ok();
    }
}
