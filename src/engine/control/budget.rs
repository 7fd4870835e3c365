//! The time and memory that one solve may spend.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::{Monitor, Options, Progress, available_memory};

/// Without a stated limit, this much is taken on trust: asking the system costs more than a small solve.
const ALWAYS_AVAILABLE: u64 = 32 << 20;

/// What ended a solve early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The time limit passed.
    #[error("the time limit was reached")]
    Time,
    /// No method that could finish fits in the memory limit.
    #[error("the memory limit was reached")]
    Memory,
    /// The monitor asked for a stop.
    #[error("the solve was interrupted")]
    Stopped,
    /// The methods that are left need a list of the options, and there are too many to number.
    #[error("the methods that are left list every option, and it has more than a billion")]
    TooLarge,
    /// Every method has been left out, has declined the puzzle or has nothing more to try.
    #[error("no method is left that could finish it")]
    NoMethod,
    /// This task of a split solve has done its share, and the rest belongs to the others.
    #[error("this task's share of it is done")]
    ShareDone,
    /// The chains that rate a grid above 9×9 have used up the work that they get without a time limit.
    #[error("its chains used up the work that they get without a time limit; give one to let them go on")]
    Work,
}

/// The limits of one solve. Methods poll it every few milliseconds and reserve memory before they allocate.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    deadline: Option<Instant>,
    monitor: Option<Monitor>,
    memory: Arc<Memory>,
    /// One flag for each enclosing scope, innermost last.
    scopes: Vec<Arc<AtomicBool>>,
}

#[derive(Debug, Default)]
struct Memory {
    limit: OnceLock<u64>,
    used: AtomicU64,
    peak: AtomicU64,
}

/// Bytes counted against a budget until this is dropped.
#[derive(Debug, Default)]
#[must_use]
pub(crate) struct Reservation {
    memory: Arc<Memory>,
    bytes: u64,
}

impl Budget {
    pub(crate) fn new(options: &Options) -> Self {
        let limit = options.memory_limit.map(OnceLock::from).unwrap_or_default();
        let memory = Arc::new(Memory { limit, ..Memory::default() });
        let deadline = options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { deadline, monitor: options.monitor.clone(), memory, scopes: Vec::new() }
    }

    /// No time limit, and the memory of the machine.
    #[cfg(test)]
    pub(crate) fn unlimited() -> Self {
        Self::new(&Options::default())
    }

    /// What is left of its limits, for a solve of its own. That can be stopped with this, but reports to no one.
    pub(crate) fn options(&self) -> Options {
        let time_limit = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let memory_limit = self.memory.limit.get().map(|limit| limit.saturating_sub(self.memory.used.load(Relaxed)));
        let monitor = self.monitor.as_ref().map(|monitor| Monitor::with_stop_flag(Arc::clone(&monitor.stop)));
        Options { time_limit, memory_limit, monitor, ..Options::default() }
    }

    /// The same limits, for a piece of work that [`Self::end_scope`] can also stop.
    pub(crate) fn scoped(&self) -> Self {
        let mut inner = self.clone();
        inner.scopes.push(Arc::default());
        inner
    }

    pub(crate) fn end_scope(&self) {
        self.scopes.last().inspect(|ended| ended.store(true, Relaxed));
    }

    /// Fails once the deadline has passed, a stop was asked for or a scope has ended.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Limit> {
        if self.monitor.iter().map(|monitor| &monitor.stop).chain(&self.scopes).any(|flag| flag.load(Relaxed)) {
            return Err(Limit::Stopped);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) { Err(Limit::Time) } else { Ok(()) }
    }

    /// Checks at every so many steps of a loop.
    #[inline]
    pub(crate) fn poll(&self, step: usize) -> Result<(), Limit> {
        if step.is_multiple_of(1024) { self.check() } else { Ok(()) }
    }

    pub(crate) fn reserve(&self, bytes: usize) -> Result<Reservation, Limit> {
        let reservation = Reservation { memory: Arc::clone(&self.memory), bytes: bytes as u64 };
        let used = self.memory.used.fetch_add(reservation.bytes, Relaxed) + reservation.bytes;
        let on_trust = used <= ALWAYS_AVAILABLE && self.memory.limit.get().is_none();
        if !on_trust && used > *self.memory.limit.get_or_init(available_memory) {
            return Err(Limit::Memory);
        }
        self.memory.peak.fetch_max(used, Relaxed);
        Ok(reservation)
    }

    /// Tells the monitor, if there is one.
    pub(crate) fn track(&self, news: impl FnOnce(&mut Progress)) {
        self.monitor.as_ref().inspect(|monitor| monitor.track(news));
    }

    /// The most that has been reserved at one time.
    pub(crate) fn peak_bytes(&self) -> u64 {
        self.memory.peak.load(Relaxed)
    }
}

#[cfg(feature = "sat")]
impl cadical_sys::Terminator for Budget {
    fn terminated(&mut self) -> bool {
        self.check().is_err()
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.memory.used.fetch_sub(self.bytes, Relaxed);
    }
}
