//! A window on a running solve.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{SearchState, Snapshot};
use crate::grid::Grid;

/// What a solve is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Placing naked and hidden singles.
    #[default]
    Singles,
    /// Listing what singles left and applying the stronger deductions.
    Deductions,
    /// Searching for a solution.
    Search,
    /// Searching for a second solution.
    Uniqueness,
    /// Checking the answer.
    Verify,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Singles => "singles",
            Self::Deductions => "deductions",
            Self::Search => "search",
            Self::Uniqueness => "uniqueness",
            Self::Verify => "verify",
        })
    }
}

/// Watches and stops one solve from another thread. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Monitor {
    stop: Arc<AtomicBool>,
    state: Arc<Mutex<State>>,
    keeps_snapshots: bool,
}

#[derive(Debug, Default)]
struct State {
    phase: Phase,
    cells_left: usize,
    hard_band: bool,
    resume_from: Option<Snapshot>,
    proved: Option<Arc<Grid>>,
    /// Keyed by the first cell of the component.
    searches: BTreeMap<u32, SearchState>,
}

impl Monitor {
    /// A monitor whose solve gives up soon after `stop` is set. Many monitors can share one flag.
    pub fn with_stop_flag(stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::default() }
    }

    /// Makes the solve record snapshots, starting from an earlier one of the same puzzle if there is one.
    pub(crate) fn keeping_snapshots(mut self, resume_from: Option<Snapshot>) -> Self {
        self.keeps_snapshots = true;
        self.state().resume_from = resume_from;
        self
    }

    /// Asks the solve to give up.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// What the solve is doing now.
    pub fn phase(&self) -> Phase {
        self.state().phase
    }

    /// Cells still open. During local search, those that the current guess leaves open.
    pub fn cells_left(&self) -> usize {
        self.state().cells_left
    }

    /// Whether the puzzle lies where no known method is likely to finish.
    pub fn in_hard_band(&self) -> bool {
        self.state().hard_band
    }

    /// The latest state recorded: at most a few seconds old during the solve, and exact once it has given up.
    /// `None` until singles have stalled or been stopped.
    pub(crate) fn snapshot(&self) -> Option<Snapshot> {
        let state = self.state();
        let (proved, searches) = (state.proved.clone()?, state.searches.values().cloned().collect());
        drop(state);
        Some(Snapshot { proved: Grid::clone(&proved), searches })
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(crate) fn take_resume_point(&self) -> Option<Snapshot> {
        self.state().resume_from.take()
    }

    pub(crate) fn set_phase(&self, phase: Phase) {
        self.state().phase = phase;
    }

    pub(crate) fn set_cells_left(&self, cells: usize) {
        self.state().cells_left = cells;
    }

    pub(crate) fn set_hard_band(&self) {
        self.state().hard_band = true;
    }

    pub(crate) fn record_proved(&self, proved: &Grid) {
        if self.keeps_snapshots {
            let proved = Arc::new(proved.parallel_clone());
            self.state().proved = Some(proved);
        }
    }

    pub(crate) fn record_search(&self, first_cell: u32, search: impl FnOnce() -> SearchState) {
        if self.keeps_snapshots {
            let search = search();
            self.state().searches.insert(first_cell, search);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
