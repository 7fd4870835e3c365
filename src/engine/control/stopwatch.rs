//! Timing that can be switched off.

use std::time::{Duration, Instant};

/// Reads the clock only if it is on, since for a 9×9 that is a visible share of the work.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    #[inline]
    pub(crate) fn start(is_on: bool) -> Self {
        Self(is_on.then(Instant::now))
    }

    #[inline]
    pub(crate) fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |started| started.elapsed())
    }
}
