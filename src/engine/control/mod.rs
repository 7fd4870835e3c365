//! What steers a solve from outside: its options, its limits and its monitor.

mod budget;
mod method;
mod monitor;
mod progress;
mod share;
mod stopwatch;

use std::time::Duration;

pub(crate) use crate::machine::{available_memory, mappable_memory, own_size};
pub use budget::Limit;
pub(crate) use budget::{Budget, Reservation};
pub(crate) use method::Proves;
pub use method::{Method, UnknownMethod};
pub use monitor::{Monitor, Phase};
pub use progress::Progress;
pub(crate) use share::{SearchState, Share};
pub(crate) use stopwatch::Stopwatch;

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
    /// Nobody reads the timings of a small grid.
    pub(crate) is_untimed: bool,
}

impl Options {
    /// Leaves out the methods that only guess. On one thread, the others do the same on every machine.
    pub(crate) fn exact(self) -> Self {
        let guessers = Method::ALL.iter().copied().filter(|method| method.proves() == Proves::Nothing);
        Self { without: guessers.collect(), ..self }
    }

    #[inline]
    pub(crate) fn allows(&self, method: Method) -> bool {
        !self.without.contains(&method)
    }
}
