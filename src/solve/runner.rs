//! A method as the schedule lists it, and as it runs in a race.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::part::{Part, Stalled};
use super::snapshot::Tag;
use crate::engine::control::{Limit, Method, Options};
use crate::engine::cover::Cover;
use crate::methods::{Search, Setup, Tally};

pub(super) struct Entry {
    pub(super) method: Method,
    /// That of its [`Tag`]. No two entries of a method have the same.
    pub(super) variant: u8,
    /// Its work on a part, or `None` if it declines.
    pub(super) allot: fn(&Part, &Options) -> Option<Allotment>,
    pub(super) start: Start,
}

pub(super) enum Start {
    /// It needs a whole grid, and no list of the options.
    OnGrid(fn(Arc<Stalled>, &Setup<'_>) -> Started),
    OnCover(fn(Arc<Cover>, &Setup<'_>) -> Started),
}

pub(super) type Started = Result<Box<dyn Search>, Limit>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Allotment {
    /// Work that it does first, with every thread. Leads are taken in the order of the schedule, but each has a
    /// turn before any has its second.
    pub(super) lead: u64,
    /// After the leads, runners get work in proportion to their shares.
    pub(super) share: f32,
    /// Work that a runner with a share of 1 does before this one starts.
    pub(super) delay: f64,
}

impl Allotment {
    /// It leads until it retires.
    pub(super) const ALONE: Self = Self { lead: u64::MAX, share: 1.0, delay: 0.0 };

    pub(super) const fn share(share: f32) -> Self {
        Self { lead: 0, share, delay: 0.0 }
    }
}

pub(super) struct Runner {
    pub(super) entry: &'static Entry,
    pub(super) allotment: Allotment,
    /// It is built for its first turn.
    pub(super) search: Option<Box<dyn Search>>,
    pub(super) tally: Tally,
    pub(super) spent: u64,
    /// It was refused memory, and waits until another runner has left.
    pub(super) is_starved: bool,
}

impl Runner {
    pub(super) fn new(entry: &'static Entry, part: &Part, options: &Options) -> Option<Self> {
        let fits = matches!(entry.start, Start::OnCover(_)) || part.stalled().is_some();
        let allotment = (fits && options.allows(entry.method)).then(|| (entry.allot)(part, options))??;
        Some(Self { entry, allotment, search: None, tally: Tally::new(0, u64::MAX), spent: 0, is_starved: false })
    }

    pub(super) fn start(&mut self, part: &mut Part, setup: &Setup<'_>) -> Result<(), Limit> {
        self.search = Some(match self.entry.start {
            Start::OnGrid(start) => start(Arc::clone(part.stalled().ok_or(Limit::NoMethod)?), setup)?,
            Start::OnCover(start) => start(part.cover(setup.budget)?, setup)?,
        });
        Ok(())
    }

    pub(super) fn tag(&self) -> Tag {
        Tag::of(self.entry.method, self.entry.variant)
    }

    pub(super) fn is_leading(&self) -> bool {
        !self.is_starved && self.spent < self.allotment.lead
    }

    pub(super) fn found(&self) -> u64 {
        self.tally.found.load(Relaxed)
    }

    /// Solutions for each unit of work.
    pub(super) fn rate(&self) -> f32 {
        self.found() as f32 / (self.spent + 1) as f32
    }
}
