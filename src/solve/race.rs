//! Several methods on one part, in rounds.
//!
//! In a round, the runners furthest behind their shares take the threads, and each has only its own search to touch.
//! All that they find is gathered between rounds, on one thread. So there is no lock to wait for and no find to lose,
//! and a race is just as correct when the pool is busy and only one thread turns up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::findings::Findings;
use super::keeper::Keeper;
use super::part::Part;
use super::runner::{Entry, Proves, Runner};
use crate::engine::control::{Budget, Limit, Method, Options, Share};
use crate::methods::{Fills, Headway, Round, Setup, Step, Turn, side_by_side};

/// Rounds grow with the work done, so that tables seldom move between caches.
const SHORTEST_ROUND: u64 = 4_000_000;
const LONGEST_ROUND: u64 = 500_000_000;
/// Among this many solutions, the runner that finds them fastest gets this share at least...
const MANY_SOLUTIONS: u64 = 32;
const FASTEST_SHARE: f32 = 4.0;
/// ...and one that trails it by this many will not be the one to finish the count.
const DECISIVE_LEAD: u64 = 1000;
/// A list is extended by at most this many cells in a round.
const LISTED_CELLS: usize = 1 << 18;

/// What every race of one solve has in common.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) options: &'a Options,
    pub(super) budget: &'a Budget,
    pub(super) threads: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Stop when the leads have been run.
    Leads,
    All,
}

pub(super) struct Race {
    pub(super) part: Part,
    pub(super) findings: Findings,
    pub(super) share: Share,
    runners: Vec<Runner>,
    keeper: Option<Keeper>,
    /// Why nothing more can be done, if it comes to that.
    refusal: Limit,
    pub(super) spent: u64,
}

/// How a runner's turn ended, its work, and the solutions that it kept.
type Lap = (Result<Step, Limit>, u64, Vec<Fills>);

impl Race {
    /// A list always starts from the beginning, so it has no use for a checkpoint.
    pub(super) fn new(part: Part, is_listing: bool, job: Job<'_>) -> Self {
        let mut findings = Findings::new(is_listing);
        let archive = job.budget.archive().filter(|_| !is_listing);
        let keeper = archive.map(|archive| Keeper::resume(archive, &part, &mut findings, job.options.seed));
        Self { part, findings, share: Share::ALL, runners: Vec::new(), keeper, refusal: Limit::NoMethod, spent: 0 }
    }

    pub(super) fn enter(&mut self, entries: &'static [Entry], options: &Options) {
        let runners = entries.iter().filter_map(|entry| Runner::new(entry, &self.part, options));
        self.runners.extend(runners.filter_map(|runner| match &self.keeper {
            Some(keeper) => keeper.readmit(runner),
            None => Some(runner),
        }));
    }

    /// Starts a finished list again.
    pub(super) fn rewind(&mut self, entries: &'static [Entry], options: &Options) {
        let old = std::mem::replace(&mut self.findings, Findings::new(true));
        self.findings.exhausted = old.at_least == old.examples.len() as u64;
        for fills in old.examples {
            self.findings.offer(fills, Method::Checkpoint, &self.part, true);
        }
        self.runners.clear();
        if !self.findings.exhausted {
            self.enter(entries, options);
        }
    }

    /// Runs until `wanted` solutions are known or all are. `watch` looks on between rounds.
    pub(super) fn run(&mut self, wanted: u64, reach: Reach, job: Job<'_>, watch: impl Fn(&Self)) -> Result<(), Limit> {
        self.feed_starved();
        self.keeper.iter_mut().for_each(Keeper::restart_clock);
        let mut end = Ok(true);
        while end == Ok(true) && !self.findings.settles(wanted) {
            watch(self);
            end = self.round(wanted, reach, job);
            let is_over = end != Ok(true) || self.findings.settles(wanted);
            // The answer to a whole grid is about to be returned, and is large.
            let is_answered = self.part.stalled().is_some() && wanted == 1 && self.findings.settles(1);
            if let Some((keeper, archive)) = self.keeper.as_mut().zip(job.budget.archive())
                && !is_answered
                && (keeper.is_due(is_over) || is_over && reach == Reach::All || end.is_err())
            {
                keeper.record(archive, &self.part, &self.findings, &self.runners);
            }
        }
        watch(self);
        match end {
            _ if self.findings.settles(wanted) => Ok(()),
            Err(limit) => Err(limit),
            Ok(_) if reach == Reach::Leads => Ok(()),
            Ok(_) if self.runners.is_empty() || self.refusal == Limit::ShareDone => Err(self.refusal),
            Ok(_) => Err(Limit::Memory),
        }
    }

    /// The method that has most of the time, and how far it has come.
    pub(super) fn leader(&self) -> Option<(Method, Headway)> {
        let busiest = || self.runners.iter().max_by_key(|runner| runner.spent);
        let leader = self.runners.iter().find(|runner| runner.is_leading()).or_else(busiest)?;
        Some((leader.entry.method, leader.search.as_ref().map(|search| search.headway()).unwrap_or_default()))
    }

    /// False if no runner could take part.
    fn round(&mut self, wanted: u64, reach: Reach, job: Job<'_>) -> Result<bool, Limit> {
        job.budget.check()?;
        if job.options.work_limit.is_some_and(|limit| self.spent >= limit) {
            return Err(Limit::Time);
        }
        self.thin_out();
        let mut allowance = (SHORTEST_ROUND + self.spent / 8 / job.threads as u64).min(LONGEST_ROUND);
        let leading = (0..self.runners.len()).filter(|&place| self.runners[place].is_leading());
        let order = match leading.min_by_key(|&place| self.runners[place].spent > 0) {
            _ if self.refusal == Limit::ShareDone => return Ok(false),
            Some(lead) => {
                allowance = allowance.min(self.runners[lead].allotment.lead - self.runners[lead].spent);
                vec![lead]
            }
            None if reach == Reach::Leads => return Ok(false),
            None => self.furthest_behind(allowance),
        };
        let (mut laps, mut seats, mut free) = (Vec::new(), Vec::new(), job.threads);
        for &place in &order {
            match self.prepare(place, wanted, job) {
                Ok(width) => seats.push((place, width.clamp(1, free))),
                Err(limit) => {
                    laps.push((place, (Err(limit), 0, Vec::new())));
                    continue;
                }
            }
            free -= seats[seats.len() - 1].1;
            if free == 0 {
                break;
            }
        }
        laps.extend(self.take_turns(&seats, &Round::new(allowance, job.budget)));
        self.gather(laps, reach == Reach::Leads || self.runners.len() > 1);
        Ok(!order.is_empty())
    }

    /// Drops the runners that can no longer help.
    fn thin_out(&mut self) {
        let (entered, is_solved) = (self.runners.len(), self.findings.at_least > 0);
        let most = self.fastest().map_or(0, |place| self.runners[place].found());
        self.runners.retain(|runner| {
            let is_beaten = runner.spent > 0 && runner.search.is_some() && runner.found() + DECISIVE_LEAD <= most;
            !is_beaten && (!is_solved || runner.entry.proves == Proves::Count)
        });
        if self.runners.len() < entered {
            self.feed_starved();
        }
    }

    fn fastest(&self) -> Option<usize> {
        let finders = self.runners.iter().enumerate().filter(|(_, runner)| !runner.is_starved && runner.found() > 0);
        let fastest = finders.max_by(|a, b| a.1.rate().total_cmp(&b.1.rate()));
        fastest.map(|(place, _)| place).filter(|_| self.findings.at_least >= MANY_SOLUTIONS)
    }

    fn furthest_behind(&self, allowance: u64) -> Vec<usize> {
        let fastest = self.fastest();
        let lateness = |&place: &usize| {
            let Runner { allotment, spent, .. } = self.runners[place];
            let share = if Some(place) == fastest { allotment.share.max(FASTEST_SHARE) } else { allotment.share };
            allotment.delay + (spent.saturating_sub(allotment.lead) + allowance) as f64 / f64::from(share)
        };
        let mut order: Vec<usize> = (0..self.runners.len()).filter(|&place| !self.runners[place].is_starved).collect();
        order.sort_by(|a, b| lateness(a).total_cmp(&lateness(b)));
        order
    }

    /// Makes a runner ready for its turn, and returns the threads that it can use.
    fn prepare(&mut self, place: usize, wanted: u64, job: Job<'_>) -> Result<usize, Limit> {
        let runner = &mut self.runners[place];
        if runner.search.is_none() {
            let keeping = self.keeper.as_ref().zip(job.budget.archive());
            let saved = keeping.map(|(keeper, archive)| keeper.saved(archive, runner.entry.method)).unwrap_or_default();
            let saved = saved.iter().map(Vec::as_slice).collect();
            runner.start(
                &mut self.part,
                &Setup { seed: job.options.seed, budget: job.budget, saved, share: self.share },
            )?;
        }
        let batch = self.findings.at_least.min((LISTED_CELLS / self.part.cells) as u64).max(1);
        (runner.tally.kept, runner.tally.enough) = match self.findings.list {
            Some(_) => (u64::MAX, runner.found() + batch),
            // Its next solution may differ from another runner's first.
            None if wanted <= 2 => (2, runner.found() + 1),
            None => (2, wanted),
        };
        Ok(runner.search.as_ref().map_or(1, |search| search.width()))
    }

    fn take_turns(&mut self, seats: &[(usize, usize)], round: &Round) -> Vec<(usize, Lap)> {
        let mut runners: Vec<_> = self.runners.iter_mut().map(Some).collect();
        let mut seated: Vec<_> =
            seats.iter().map(|&(place, threads)| (place, threads, runners[place].take())).collect();
        let is_over = AtomicBool::new(false);
        let laps = side_by_side(&mut seated, |(place, threads, runner)| {
            // A seat was a spare thread, so a runner that finds none has no claim on this one.
            let runner = runner.as_mut().filter(|_| *place == seats[0].0 || !is_over.load(Relaxed))?;
            let mut turn = Turn::new(round, &runner.tally, *threads);
            let step = runner.search.as_mut()?.advance(&mut turn);
            is_over.store(true, Relaxed);
            let (work, solutions) = turn.finish();
            Some((*place, (step, work, solutions)))
        });
        laps.into_iter().flatten().collect()
    }

    fn gather(&mut self, laps: Vec<(usize, Lap)>, may_recur: bool) {
        let mut leaving = Vec::new();
        for (place, (step, work, solutions)) in laps {
            let (runner, findings) = (&mut self.runners[place], &mut self.findings);
            let Entry { method, proves, .. } = *runner.entry;
            (runner.spent, self.spent) = (runner.spent + work.max(1), self.spent + work);
            let mut is_sound = solutions.into_iter().all(|fills| findings.offer(fills, method, &self.part, may_recur));
            if proves != Proves::Nothing {
                is_sound = is_sound && findings.tally(runner.found(), step == Ok(Step::Exhausted), method);
            }
            let headway = runner.search.as_ref().map(|search| search.headway()).unwrap_or_default();
            let is_nearer = |holes| findings.at_least == 0 && holes + findings.best.len() < self.part.cells;
            if let Some(search) = runner.search.as_ref().filter(|_| headway.holes.is_some_and(is_nearer)) {
                findings.best = search.best();
            }
            let is_answered = proves == Proves::Nothing && findings.at_least > 0;
            let is_shared = self.share != Share::ALL && headway.pieces.is_some() && !is_answered;
            match step {
                _ if !is_sound => leaving.push(place),
                // The end of a round interrupts as a limit does. A real limit is met before the next round.
                Ok(Step::Paused) | Err(Limit::Stopped | Limit::Time) => (),
                Ok(Step::Retired) if is_shared => self.refusal = Limit::ShareDone,
                Ok(Step::Exhausted) if findings.exhausted => (),
                Ok(Step::Retired | Step::Exhausted) => {
                    self.keeper.iter_mut().filter(|_| runner.found() == 0).for_each(|keeper| keeper.retire(method));
                    leaving.push(place);
                }
                Err(Limit::Memory) => runner.is_starved = true,
                Err(limit) => {
                    self.refusal = if self.refusal == Limit::NoMethod { limit } else { self.refusal };
                    leaving.push(place);
                }
            }
        }
        leaving.sort_unstable();
        for place in leaving.into_iter().rev() {
            if self.runners.remove(place).search.is_some() {
                self.feed_starved();
            }
        }
    }

    fn feed_starved(&mut self) {
        self.runners.iter_mut().for_each(|runner| runner.is_starved = false);
        self.part.forget_refusal();
    }
}
