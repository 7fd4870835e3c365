//! A window on a running solve: how far it has come, and how long it may still take.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::Method;

/// An estimate needs this many pieces to have been timed, and lapses when the next takes this many times their mean.
const TIMED_PIECES: u32 = 2;
const OVERDUE: u32 = 4;

/// What a solve is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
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

/// How far a search has come, from [`Monitor::progress`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The method that has had most of the time.
    pub method: Option<Method>,
    /// The pieces that are done, and all of them: components, stacks or cubes. Cubes multiply as the search goes on.
    pub pieces: Option<(usize, usize)>,
    /// The fewest cells that a conflict-free guess has left open. The last few can take longer than all the rest.
    pub fewest_holes: Option<usize>,
    /// How long ago `fewest_holes` last fell.
    pub since_fewest: Duration,
    /// An estimate, while the number of pieces is fixed and they finish at a steady rate.
    pub time_left: Option<Duration>,
    /// There are at least this many solutions.
    pub solutions: BigUint,
    /// The grid plainly has more solutions than can be counted one by one.
    pub too_many_to_count: bool,
    pub(crate) phase: Phase,
    pub(crate) cells_left: usize,
    pub(crate) hard_band: bool,
    /// The times above are worked out from these two when it is read.
    fewest_at: Option<Instant>,
    pace: Option<Pace>,
}

/// Watches and stops one solve from another thread. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Monitor {
    pub(super) stop: Arc<AtomicBool>,
    progress: Arc<Mutex<Progress>>,
}

impl Monitor {
    /// A monitor whose solve gives up soon after `stop` is set. Many monitors can share one flag.
    pub fn with_stop_flag(stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..Self::default() }
    }

    /// Asks the solve to give up.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// What the solve is doing now.
    pub fn phase(&self) -> Phase {
        self.track(|progress| progress.phase)
    }

    /// Cells still open. During local search, those that the current guess leaves open.
    pub fn cells_left(&self) -> usize {
        self.track(|progress| progress.cells_left)
    }

    /// Whether the puzzle lies where no known method is likely to finish.
    pub fn in_hard_band(&self) -> bool {
        self.track(|progress| progress.hard_band)
    }

    /// How far the search has come. It can still be read once the call has returned.
    pub fn progress(&self) -> Progress {
        self.track(|progress| Progress {
            since_fewest: progress.fewest_at.map_or(Duration::ZERO, |when| when.elapsed()),
            time_left: progress.pace.and_then(|pace| pace.time_left(Instant::now())),
            ..progress.clone()
        })
    }

    pub(crate) fn track<T>(&self, news: impl FnOnce(&mut Progress) -> T) -> T {
        news(&mut self.progress.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Progress {
    pub(crate) fn offer_holes(&mut self, holes: usize) {
        if self.fewest_holes.is_none_or(|fewest| holes < fewest) {
            (self.fewest_holes, self.fewest_at) = (Some(holes), Some(Instant::now()));
        }
    }

    pub(crate) fn offer_solutions(&mut self, at_least: BigUint) {
        self.solutions = at_least.max(std::mem::take(&mut self.solutions));
    }

    /// The time of some pieces predicts that of the rest only if they `are_alike`.
    pub(crate) fn set_pieces(&mut self, pieces: Option<(usize, usize)>, are_alike: bool) {
        self.pieces = pieces;
        self.pace = pieces.filter(|_| are_alike).map(|(done, all)| Pace::updated(self.pace, done, all, Instant::now()));
    }
}

/// How many of `all` pieces were done, and when: on first hearing of them, and when that last changed.
#[derive(Clone, Copy, Debug)]
struct Pace {
    all: usize,
    first: (usize, Instant),
    last: (usize, Instant),
}

impl Pace {
    fn updated(before: Option<Self>, done: usize, all: usize, now: Instant) -> Self {
        match before.filter(|before| before.all == all && before.last.0 <= done) {
            Some(before) if before.last.0 == done => before,
            Some(before) => Self { last: (done, now), ..before },
            None => Self { all, first: (done, now), last: (done, now) },
        }
    }

    fn time_left(self, now: Instant) -> Option<Duration> {
        let timed = u32::try_from(self.last.0 - self.first.0).ok().filter(|&timed| timed >= TIMED_PIECES)?;
        let (each, waited) = ((self.last.1 - self.first.1) / timed, now - self.last.1);
        // Several threads finish their pieces in bursts.
        let is_steady = waited < (each * OVERDUE).max(each * timed / 2);
        let left = each.checked_mul(self.all.saturating_sub(self.last.0).try_into().ok()?)?;
        left.checked_sub(waited).filter(|_| is_steady)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_is_estimated_only_from_a_steady_rate_of_a_fixed_number_of_pieces() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let left = |news: &[(usize, usize, u64)], now| {
            let hear = |before, &(done, all, when)| Some(Pace::updated(before, done, all, at(when)));
            news.iter().fold(None, hear).unwrap().time_left(at(now)).map(|left| left.as_secs())
        };
        assert_eq!(left(&[(0, 20, 0), (1, 20, 10)], 10), None);
        assert_eq!(left(&[(0, 20, 0), (1, 20, 10), (2, 20, 20), (2, 20, 24)], 25), Some(175));
        assert_eq!(left(&[(10, 20, 0), (12, 20, 20)], 20), Some(80), "resumed pieces took no time");
        assert_eq!(left(&[(0, 20, 0), (2, 20, 20)], 70), None, "stuck");
        assert_eq!(left(&[(0, 20, 0), (2, 20, 20), (3, 21, 30)], 30), None, "multiplying");
    }
}
