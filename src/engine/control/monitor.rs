//! A window on a running solve.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Progress;
use super::progress::Tracker;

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
}

#[derive(Debug, Default)]
struct State {
    phase: Phase,
    cells_left: usize,
    hard_band: bool,
    tracker: Tracker,
}

impl Monitor {
    /// A monitor whose solve gives up soon after `stop` is set. Many monitors can share one flag.
    pub fn with_stop_flag(stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::default() }
    }

    /// One that shares only the request to stop.
    pub(super) fn unwatched(&self) -> Self {
        Self::with_stop_flag(Arc::clone(&self.stop))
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

    /// How far the search has come. It can still be read once the call has returned.
    pub fn progress(&self) -> Progress {
        self.state().tracker.progress()
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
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

    pub(crate) fn track(&self, news: impl FnOnce(&mut Tracker)) {
        news(&mut self.state().tracker);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
