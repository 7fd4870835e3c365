//! How far a search has come, and how long it may still take.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::Method;

/// An estimate needs this many pieces to have been timed, and lapses when the next takes this many times their mean.
const TIMED_PIECES: u32 = 2;
const OVERDUE: u32 = 4;

/// How far a search has come, from [`Monitor::progress`](super::Monitor::progress).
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
}

#[derive(Debug, Default)]
pub(crate) struct Tracker {
    pub(crate) method: Option<Method>,
    pub(crate) too_many_to_count: bool,
    solutions: BigUint,
    are_pieces_alike: bool,
    holes: Option<(usize, Instant)>,
    pieces: Option<Pieces>,
}

#[derive(Clone, Copy, Debug)]
struct Pieces {
    all: usize,
    /// How many were done, and when: on first hearing of these pieces, and when that last changed.
    first: (usize, Instant),
    last: (usize, Instant),
}

impl Tracker {
    pub(crate) fn offer_holes(&mut self, holes: usize) {
        if self.holes.is_none_or(|(fewest, _)| holes < fewest) {
            self.holes = Some((holes, Instant::now()));
        }
    }

    pub(crate) fn offer_solutions(&mut self, at_least: BigUint) {
        self.solutions = at_least.max(std::mem::take(&mut self.solutions));
    }

    pub(crate) fn set_pieces(&mut self, pieces: Option<(usize, usize)>, are_alike: bool) {
        self.are_pieces_alike = are_alike;
        self.pieces = pieces.map(|(done, all)| Pieces::updated(self.pieces, done, all, Instant::now()));
    }

    pub(super) fn progress(&self) -> Progress {
        Progress {
            method: self.method,
            pieces: self.pieces.map(|pieces| (pieces.last.0, pieces.all)),
            fewest_holes: self.holes.map(|(fewest, _)| fewest),
            since_fewest: self.holes.map_or(Duration::ZERO, |(_, when)| when.elapsed()),
            time_left: self
                .pieces
                .filter(|_| self.are_pieces_alike)
                .and_then(|pieces| pieces.time_left(Instant::now())),
            solutions: self.solutions.clone(),
            too_many_to_count: self.too_many_to_count,
        }
    }
}

impl Pieces {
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
            let hear = |before, &(done, all, when)| Some(Pieces::updated(before, done, all, at(when)));
            news.iter().fold(None, hear).unwrap().time_left(at(now)).map(|left| left.as_secs())
        };
        assert_eq!(left(&[(0, 20, 0), (1, 20, 10)], 10), None);
        assert_eq!(left(&[(0, 20, 0), (1, 20, 10), (2, 20, 20), (2, 20, 24)], 25), Some(175));
        assert_eq!(left(&[(10, 20, 0), (12, 20, 20)], 20), Some(80), "resumed pieces took no time");
        assert_eq!(left(&[(0, 20, 0), (2, 20, 20)], 70), None, "stuck");
        assert_eq!(left(&[(0, 20, 0), (2, 20, 20), (3, 21, 30)], 30), None, "multiplying");
    }
}
