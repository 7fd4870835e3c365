//! What steers a solve from outside: its options, its limits and its monitor.

mod budget;
mod method;
mod monitor;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(crate) use crate::machine::{available_memory, mappable_memory, own_size};
pub use budget::Limit;
pub(crate) use budget::{Budget, Reservation};
pub use method::{Method, UnknownMethod};
pub use monitor::{Monitor, Phase, Progress};

/// Settings for one solve or count. Threads come from the rayon pool that the call runs in.
///
/// ```
/// let mut options = monster_sudoku::Options::default();
/// options.time_limit = Some(std::time::Duration::from_secs(60));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Give up after this long. There is no limit by default.
    pub time_limit: Option<Duration>,
    /// Bytes that the call may allocate. By default, what the machine or its cgroup has available.
    pub memory_limit: Option<u64>,
    /// Seeds the methods that guess. On one thread, one seed always gives the same answer.
    pub seed: u64,
    /// After the first solution, look for a second or prove that there is none.
    pub unique: bool,
    /// Lets another thread watch and stop the call.
    pub monitor: Option<Monitor>,
    /// Methods to leave out.
    pub without: Vec<Method>,
    /// Give up on a part after this much counted work, which on one thread is the same on every machine.
    pub(crate) work_limit: Option<u64>,
}

impl Options {
    /// Leaves out the methods that only guess. On one thread, the others do the same on every machine.
    pub(crate) fn exact(self) -> Self {
        Self { without: Method::ALL.iter().copied().filter(|method| method.only_guesses()).collect(), ..self }
    }

    #[inline]
    pub(crate) fn allows(&self, method: Method) -> bool {
        !self.without.contains(&method)
    }
}

/// One of several tasks that divide the pieces of a puzzle between them. The index counts from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Share {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Share {
    pub(crate) const ALL: Self = Self { index: 0, count: 1 };

    pub(crate) fn owns(self, piece: usize) -> bool {
        piece % self.count == self.index
    }
}

/// A conflict-free filling of the cells of one component: a solution, or the state of annealing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SearchState {
    /// Row-major cell index and symbol.
    pub(crate) placements: Vec<(u32, u16)>,
    /// The annealer's temperature, or 0 for a finished component.
    pub(crate) activity: f32,
    /// Weight that the annealer has added to constraints, by their keys.
    pub(crate) weights: Vec<(u32, f32)>,
}
