//! A method as it runs in a race.

use std::sync::atomic::Ordering::Relaxed;

use super::snapshot::Tag;
use crate::engine::control::Method;
use crate::methods::{Headway, Search, Tally};

pub(super) struct Runner {
    pub(super) method: Method,
    /// That of its [`Tag`]. No two runners of a method have the same.
    pub(super) variant: u8,
    /// Work that it does first, with every thread. Leads are taken in the order of the schedule, but each has a
    /// turn before any has its second.
    pub(super) lead: u64,
    /// After the leads, runners get work in proportion to their shares.
    pub(super) share: f32,
    /// Work that a runner with a share of 1 does before this one starts.
    pub(super) delay: f64,
    /// It is built for its first turn.
    pub(super) search: Option<Box<dyn Search>>,
    pub(super) tally: Tally,
    pub(super) spent: u64,
    /// It was refused memory, and waits until another runner has left.
    pub(super) is_starved: bool,
    pub(super) has_left: bool,
}

impl Runner {
    /// The variant of backtracking that has a whole 9×9.
    pub(super) const NINE: u8 = 1;

    pub(super) fn new(method: Method, lead: u64, share: f32, delay: f64) -> Self {
        let (tally, (variant, search, spent, is_starved, has_left)) = (Tally::new(0, u64::MAX), Default::default());
        Self { method, variant, lead, share, delay, search, tally, spent, is_starved, has_left }
    }

    pub(super) fn tag(&self) -> Tag {
        Tag { method: self.method.code(), variant: self.variant }
    }

    pub(super) fn is_leading(&self) -> bool {
        !self.is_starved && self.spent < self.lead
    }

    pub(super) fn found(&self) -> u64 {
        self.tally.found.load(Relaxed)
    }

    pub(super) fn headway(&self) -> Headway {
        self.search.as_ref().map(|search| search.headway()).unwrap_or_default()
    }

    /// Solutions for each unit of work.
    pub(super) fn rate(&self) -> f32 {
        self.found() as f32 / (self.spent + 1) as f32
    }
}
