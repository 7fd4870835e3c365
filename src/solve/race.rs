//! Several methods on one part, in rounds.
//!
//! In a round, the runners furthest behind their shares take the threads, and each has only its own search to touch.
//! All that they find is gathered between rounds, on one thread. So there is no lock to wait for and no find to lose,
//! and a race is just as correct when the pool is busy and only one thread turns up.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::findings::Findings;
use super::part::Part;
use super::runner::Runner;
use super::schedule;
use super::snapshot::{Archive, Tag};
use super::start::start;
use crate::engine::control::{Budget, Limit, Method, Options, SearchState, Share};
use crate::engine::cover::Cover;
use crate::methods::{Fills, Round, Setup, Step, Turn, anneal, side_by_side};
use crate::model::Grid;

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
/// Less work is repeated more cheaply than it is kept.
const WORTH_KEEPING: u64 = 5_000_000;

/// What every race of one run has in common.
pub(super) struct Job {
    pub(super) options: Options,
    pub(super) budget: Budget,
    pub(super) share: Share,
    pub(super) is_listing: bool,
    /// Absent if nothing is resumed or to be saved.
    pub(super) archive: Option<Archive>,
    /// From then on, a race returns between two rounds as if the time were up, and can be run again.
    pub(super) pause: Option<Instant>,
    /// The first method that was dropped for a result that failed its check.
    pub(super) unsound: OnceLock<Method>,
}

impl Job {
    pub(super) fn new(options: &Options) -> Self {
        let (options, budget, unsound) = (options.clone(), Budget::new(options), OnceLock::new());
        Self { options, budget, share: Share::ALL, is_listing: false, archive: None, pause: None, unsound }
    }

    pub(super) fn check_pause(&self) -> Result<(), Limit> {
        if self.pause.is_some_and(|pause| Instant::now() >= pause) { Err(Limit::Time) } else { Ok(()) }
    }

    fn resumable(&self) -> Option<&Archive> {
        self.archive.as_ref().filter(|_| self.options.allows(Method::Checkpoint))
    }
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
    share: Share,
    pub(super) runners: Vec<Runner>,
    /// It outlasted the first look.
    pub(super) is_hard: bool,
    /// The work that each runner had when it was last recorded, or `None` if it has retired.
    ledger: BTreeMap<Tag, Option<u64>>,
    /// The value of `spent` at that time.
    recorded: u64,
    /// Why nothing more can be done, if it comes to that.
    refusal: Limit,
    pub(super) spent: u64,
}

/// How a runner's turn ended, its work, and the solutions that it kept.
type TurnEnd = (Result<Step, Limit>, u64, Vec<Fills>);

impl Race {
    /// It starts from what the archive has for this part.
    pub(super) fn new(part: Part, share: Share, job: &Job) -> Self {
        let (mut findings, mut ledger, seed) = (Findings::new(job.is_listing), BTreeMap::new(), job.options.seed);
        if let Some(archive) = job.resumable() {
            for state in archive.fillings(&part).filter(|state| state.placements.len() == part.cells) {
                let (cells, fills): (Vec<u32>, _) = state.placements.iter().copied().unzip();
                if part.cell_indices().eq(cells) {
                    findings.offer(fills, Method::Checkpoint, &part, true);
                }
            }
            // With another seed or share, a method that has failed may yet succeed.
            let ledgers = archive.saved(&part, Tag::LEDGER).iter().filter_map(|bytes| postcard::from_bytes(bytes).ok());
            let mut fitting = ledgers.filter(|(settings, _): &((u64, Share), _)| *settings == (seed, share));
            ledger = fitting.next().map_or(ledger, |(_, ledger)| ledger);
        }
        let (runners, is_hard, recorded, spent) = Default::default();
        Self { part, findings, share, runners, is_hard, ledger, recorded, refusal: Limit::NoMethod, spent }
    }

    /// A race for each component of its cover, the smallest first. Its answer stays the first example of each.
    pub(super) fn divided(&self, cover: &Cover, mut components: Vec<Cover>, job: &Job) -> Vec<Self> {
        components.sort_by_key(Cover::cells);
        let shares = std::iter::repeat_n(Share::ALL, components.len().saturating_sub(1)).chain([job.share]);
        let race = |(component, share)| {
            let mut race = Self::new(self.part.component(component), share, job);
            if let Some((answer, method)) = self.findings.examples.first().zip(self.findings.method) {
                let position = |cell| cover.cell_indices().partition_point(|&other| other < cell);
                let own = race.part.cell_indices().map(|cell| answer[position(cell)]).collect();
                for fills in [own].into_iter().chain(std::mem::take(&mut race.findings.examples)) {
                    race.findings.offer(fills, method, &race.part, true);
                }
            }
            race.enter(schedule::search(&race.part, &job.options));
            race
        };
        components.into_iter().zip(shares).map(race).collect()
    }

    /// Runners that an earlier run had go on from there, so that no lead is repeated.
    pub(super) fn enter(&mut self, mut runners: Vec<Runner>) {
        runners.retain(|runner| self.runners.iter().all(|entered| entered.tag() != runner.tag()));
        for runner in runners {
            let spent = self.ledger.get(&runner.tag()).map_or(Some(0), |&spent| spent);
            self.runners.extend(spent.map(|spent| Runner { spent, ..runner }));
        }
    }

    /// Puts its solutions and the state of its searches in the archive, so that no count is kept without its examples.
    pub(super) fn record(&mut self, archive: &mut Archive, seed: u64) {
        if self.spent == self.recorded || self.spent < WORTH_KEEPING && !self.is_hard && self.findings.exhausted {
            return;
        }
        self.recorded = self.spent;
        for fills in &self.findings.examples {
            let placements = self.part.cell_indices().zip(fills.iter().copied()).collect();
            archive.add_solution(SearchState { placements, ..SearchState::default() });
        }
        let part = self.part.fingerprint();
        for runner in &self.runners {
            self.ledger.insert(runner.tag(), Some(runner.spent));
            if let Some(state) = runner.search.as_ref().and_then(|search| search.save()) {
                archive.replace(part, runner.tag(), state);
            }
        }
        let ledger = postcard::to_allocvec(&((seed, self.share), &self.ledger));
        archive.replace(part, Tag::LEDGER, ledger.unwrap_or_default());
    }

    /// Writes the next solution of its list into `grid`. After the last, it writes the first again and returns false.
    pub(super) fn list_next(&mut self, grid: &mut Grid, job: &Job) -> Result<bool, Limit> {
        if self.findings.waiting.is_empty() {
            self.run(self.findings.at_least + 1, Reach::All, job, &|_| ())?;
        }
        let has_turned = !self.findings.waiting.is_empty();
        if !has_turned {
            let old = std::mem::replace(&mut self.findings, Findings::new(true));
            self.findings.exhausted = old.at_least == old.examples.len() as u64;
            for fills in old.examples {
                self.findings.offer(fills, Method::Checkpoint, &self.part, true);
            }
            self.runners.clear();
            if !self.findings.exhausted {
                self.enter(schedule::search(&self.part, &job.options));
            }
        }
        self.findings.waiting.pop_front().inspect(|fills| self.part.write(fills, grid));
        Ok(has_turned)
    }

    /// Runs until `wanted` solutions are known or all are. `watch` looks on between rounds.
    pub(super) fn run(&mut self, wanted: u64, reach: Reach, job: &Job, watch: &dyn Fn(&Self)) -> Result<(), Limit> {
        self.feed_starved();
        let mut end = Ok(true);
        while end == Ok(true) && !self.findings.settles(wanted) {
            watch(self);
            end = self.round(wanted, reach, job);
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

    /// The runner that has most of the time.
    pub(super) fn leader(&self) -> Option<&Runner> {
        let busiest = || self.runners.iter().max_by_key(|runner| runner.spent);
        self.runners.iter().find(|runner| runner.is_leading()).or_else(busiest)
    }

    /// False if no runner could take part.
    fn round(&mut self, wanted: u64, reach: Reach, job: &Job) -> Result<bool, Limit> {
        job.budget.check()?;
        if job.options.work_limit.is_some_and(|limit| self.spent >= limit) {
            return Err(Limit::Time);
        }
        self.thin_out();
        let mut free = rayon::current_num_threads();
        let mut allowance = (SHORTEST_ROUND + self.spent / 8 / free as u64).min(LONGEST_ROUND);
        let leading = (0..self.runners.len()).filter(|&place| self.runners[place].is_leading());
        let order = match leading.min_by_key(|&place| self.runners[place].spent > 0) {
            _ if self.refusal == Limit::ShareDone => return Ok(false),
            Some(lead) => {
                allowance = allowance.min(self.runners[lead].lead - self.runners[lead].spent);
                vec![lead]
            }
            None if reach == Reach::Leads => return Ok(false),
            None => self.furthest_behind(allowance),
        };
        if order.is_empty() {
            return Ok(false);
        }
        let (mut grants, may_recur) = (Vec::new(), reach == Reach::Leads || self.runners.len() > 1);
        for place in order {
            match (free > 0).then(|| self.prepare(place, wanted, job)) {
                Some(Ok(width)) => free -= grants.push_mut((place, width.clamp(1, free))).1,
                Some(Err(limit)) => self.gather(place, (Err(limit), 0, Vec::new()), may_recur, job),
                None => break,
            }
        }
        for (place, end) in self.take_turns(&grants, &Round::new(allowance, &job.budget)).into_iter().flatten() {
            self.gather(place, end, may_recur, job);
        }
        if self.runners.extract_if(.., |runner| runner.has_left).filter(|runner| runner.search.is_some()).count() > 0 {
            self.feed_starved();
        }
        job.check_pause().map(|()| true)
    }

    /// Drops the runners that can no longer help.
    fn thin_out(&mut self) {
        let (entered, is_solved) = (self.runners.len(), self.findings.at_least > 0);
        let most = self.fastest().map_or(0, |place| self.runners[place].found());
        self.runners.retain(|runner| {
            let is_beaten = runner.spent > 0 && runner.search.is_some() && runner.found() + DECISIVE_LEAD <= most;
            !is_beaten && (!is_solved || runner.method.can_count())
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
            let Runner { lead, share, delay, spent, .. } = self.runners[place];
            let share = if Some(place) == fastest { share.max(FASTEST_SHARE) } else { share };
            delay + (spent.saturating_sub(lead) + allowance) as f64 / f64::from(share)
        };
        let mut order: Vec<usize> = (0..self.runners.len()).filter(|&place| !self.runners[place].is_starved).collect();
        order.sort_by(|a, b| lateness(a).total_cmp(&lateness(b)));
        order
    }

    /// Makes a runner ready for its turn, and returns the threads that it can use.
    fn prepare(&mut self, place: usize, wanted: u64, job: &Job) -> Result<usize, Limit> {
        let runner = &mut self.runners[place];
        if runner.search.is_none() {
            // Version 1 of the checkpoint kept the state of annealing among the solutions.
            let archive = job.resumable().into_iter();
            let walks = archive.clone().filter(|_| runner.method == Method::Annealing);
            let walks = walks.flat_map(|archive| archive.fillings(&self.part)).filter(|state| state.activity > 0.0);
            let walks: Vec<_> = walks.filter_map(anneal::encode).collect();
            let saved = archive.flat_map(|archive| archive.saved(&self.part, runner.tag()));
            let (saved, Job { options, budget, .. }) = (saved.chain(&walks).map(Vec::as_slice).collect(), job);
            let setup = Setup { seed: options.seed, budget, saved, share: self.share, without: &options.without };
            runner.search = Some(start(runner, &mut self.part, &setup)?);
        }
        let batch = self.findings.at_least.min((LISTED_CELLS / self.part.cells) as u64).max(1);
        (runner.tally.kept, runner.tally.enough) = match job.is_listing {
            true => (u64::MAX, runner.found() + batch),
            // Its next solution may differ from another runner's first.
            false if wanted <= 2 => (2, runner.found() + 1),
            false => (2, wanted),
        };
        Ok(runner.search.as_ref().map_or(1, |search| search.width()))
    }

    fn take_turns(&mut self, grants: &[(usize, usize)], round: &Round) -> Vec<Option<(usize, TurnEnd)>> {
        let mut runners: Vec<_> = self.runners.iter_mut().map(Some).collect();
        let mut granted = Vec::from_iter(grants.iter().map(|&(at, threads)| (at, threads, runners[at].take())));
        let is_over = AtomicBool::new(false);
        side_by_side(&mut granted, |(place, threads, runner)| {
            // All but the first were given spare threads, and have no claim on this one if there are none.
            let runner = runner.as_mut().filter(|_| *place == grants[0].0 || !is_over.load(Relaxed))?;
            let mut turn = Turn::new(round, &runner.tally, *threads);
            let step = runner.search.as_mut()?.advance(&mut turn);
            is_over.store(true, Relaxed);
            let (work, solutions) = turn.finish();
            Some((*place, (step, work, solutions)))
        })
    }

    fn gather(&mut self, place: usize, (step, work, solutions): TurnEnd, may_recur: bool, job: &Job) {
        let (runner, findings) = (&mut self.runners[place], &mut self.findings);
        let (method, headway) = (runner.method, runner.headway());
        (runner.spent, self.spent) = (runner.spent + work.max(1), self.spent + work);
        let is_sound = solutions.into_iter().all(|fills| findings.offer(fills, method, &self.part, may_recur))
            && (method.only_guesses() || findings.tally(runner.found(), step == Ok(Step::Exhausted), method));
        let is_nearer = |holes| findings.at_least == 0 && holes + findings.best.len() < self.part.cells;
        if let Some(search) = runner.search.as_ref().filter(|_| headway.holes.is_some_and(is_nearer)) {
            findings.best = search.best();
        }
        let is_answered = method.only_guesses() && findings.at_least > 0;
        let is_shared = self.share != Share::ALL && headway.pieces.is_some() && !is_answered;
        match step {
            _ if !is_sound => (_, runner.has_left) = (job.unsound.set(method), true),
            // The end of a round interrupts as a limit does. A real limit is met before the next round.
            Ok(Step::Paused) | Err(Limit::Stopped | Limit::Time) => (),
            Ok(Step::Retired) if is_shared => self.refusal = Limit::ShareDone,
            Ok(Step::Exhausted) if findings.exhausted => (),
            Ok(Step::Retired | Step::Exhausted) => {
                self.ledger.extend((runner.found() == 0).then(|| (runner.tag(), None)));
                runner.has_left = true;
            }
            Err(Limit::Memory) => runner.is_starved = true,
            Err(limit) if self.refusal == Limit::NoMethod => (self.refusal, runner.has_left) = (limit, true),
            Err(_) => runner.has_left = true,
        }
    }

    fn feed_starved(&mut self) {
        self.runners.iter_mut().for_each(|runner| runner.is_starved = false);
        self.part.forget_refusal();
    }
}
