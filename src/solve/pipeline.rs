//! The stages that solving, counting and listing share: singles, structure, deductions, components and their races.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use rayon::prelude::*;

use super::part::{Part, Stalled};
use super::race::{Job, Race, Reach};
use super::schedule::{self, SEARCH, STRUCTURE};
use super::snapshot::Archive;
use super::watch::Watch;
use crate::engine::control::{Budget, Limit, Method, Options, Phase, Reservation, Share};
use crate::engine::cover::{Cover, Deducer, Strength};
use crate::engine::singles::{Board, Halt};
use crate::methods::swaps::{Swap, independent_swaps};
use crate::model::{AnswerError, Cell, Clash, Conditions, Grid, Problem};

/// What is spent on a whole grid is kept when the grid is divided, if it is more work than this.
const LONG_LOOK: u64 = 50_000_000;

/// Why a solve could not start.
pub(super) enum Refusal {
    Invalid(Clash),
    GaveUp(Limit),
}

/// What the races of a pipeline work under.
pub(super) struct Context {
    pub(super) options: Options,
    pub(super) budget: Budget,
    pub(super) share: Share,
    /// Absent if nothing is resumed or to be saved.
    pub(super) archive: Option<Archive>,
    pub(super) pause: Option<Instant>,
}

impl Context {
    pub(super) fn new(options: &Options) -> Self {
        Self { options: options.clone(), budget: Budget::new(options), share: Share::ALL, archive: None, pause: None }
    }

    pub(super) fn job(&self) -> Job<'_> {
        let Self { options, budget, archive, pause, .. } = self;
        let archive = archive.as_ref().filter(|_| options.allows(Method::Checkpoint));
        Job { options, budget, threads: rayon::current_num_threads(), archive, pause: *pause }
    }
}

pub(super) struct Pipeline {
    pub(super) context: Context,
    /// The givens and what follows from them. Guesses stay in the races.
    pub(super) proved: Arc<Grid>,
    /// The strongest method needed so far.
    pub(super) method: Method,
    /// How singles ended, and how long they took.
    singles: Result<(), Halt>,
    pub(super) singles_time: Duration,
    /// One for the whole grid, until it has been divided. Then one for each component, the smallest first.
    races: Vec<Race>,
    is_divided: bool,
    /// Swaps were looked for, and this many were found.
    pub(super) known_swaps: Option<usize>,
    /// Those of the race on the whole grid, once that is over.
    unsound: Vec<Method>,
    conditions: Conditions,
    _memory: Reservation,
}

impl Pipeline {
    /// Checks the givens and places singles.
    pub(super) fn new(problem: &Problem<'_>, context: &mut Context, is_listing: bool) -> Result<Self, Refusal> {
        let (started, puzzle, job @ Job { options, budget, .. }) = (Instant::now(), problem.givens(), context.job());
        // A clash outranks a limit, and is the only reason for a board to be refused.
        let refusal = |limit| problem.check().map_or_else(Refusal::Invalid, |()| Refusal::GaveUp(limit));
        let memory = budget.reserve(size_of_val(puzzle.cells())).map_err(refusal)?;
        let conditions = problem.conditions().clone();
        if let Err(AnswerError::Clash(clash)) = conditions.check(puzzle) {
            return Err(Refusal::Invalid(puzzle.check().err().unwrap_or(clash)));
        }
        let mut grid = job.archive.and_then(|archive| archive.proved.as_ref()).unwrap_or(puzzle).parallel_clone();
        let has_singles = options.allows(Method::Singles);
        let board = if has_singles { Board::after_easy_singles(&mut grid, budget) } else { Board::new(&grid, budget) };
        let mut board = board.map_err(refusal)?.ok_or_else(|| refusal(Limit::Memory))?;
        let mut singles = if has_singles { board.place_singles(&mut grid, budget) } else { Ok(()) };
        // Singles know only the usual houses. What they force is forced under any further conditions too.
        if conditions.check(&grid).is_err() {
            singles = Err(Halt::NoSolution);
        }
        let (proved, mut races) = (Arc::new(grid), Vec::new());
        if board.blanks() > 0 && singles != Err(Halt::NoSolution) {
            let part = Part::whole(Stalled { grid: Arc::clone(&proved), board, conditions: conditions.clone() });
            let mut race = Race::new(part, is_listing, context.share, job);
            race.enter(STRUCTURE, options);
            races.push(race);
        }
        let (archive, is_divided) = (context.archive.take(), races.is_empty());
        let context = Context { options: context.options.clone(), budget: context.budget.clone(), archive, ..*context };
        let (method, singles_time) = (Method::Singles, started.elapsed());
        Ok(Self {
            context,
            known_swaps: None,
            unsound: Vec::new(),
            proved,
            method,
            singles,
            singles_time,
            races,
            is_divided,
            conditions,
            _memory: memory,
        })
    }

    /// Finds a solution of every part, or proves that one of them has none.
    pub(super) fn find_answer(&mut self) -> Result<(), Halt> {
        self.singles?;
        let searched = self.search_parts();
        let mut findings = self.races.iter().map(|race| &race.findings);
        if let Some(impossible) = findings.clone().find(|findings| findings.is_impossible()) {
            self.method = impossible.method.unwrap_or(self.method);
            return Err(Halt::NoSolution);
        }
        self.method = findings.by_ref().filter_map(|findings| findings.method).fold(self.method, Method::max);
        searched
    }

    fn search_parts(&mut self) -> Result<(), Halt> {
        self.divide_unless_settled(1, Phase::Search)?;
        let hard = self.hard_parts(1);
        let mut open: usize = hard.iter().map(|&place| self.races[place].part.cells).sum();
        let mut end = Ok(());
        for (done, &place) in hard.iter().enumerate() {
            if self.races.iter().any(|race| race.findings.is_impossible()) {
                break;
            }
            open -= self.races[place].part.cells;
            match self.contest(place, 1, &Watch { other_holes: open, parts: (done, hard.len()), others: None }) {
                Err(Limit::ShareDone) => end = Err(Limit::ShareDone.into()),
                searched => searched?,
            }
        }
        end
    }

    /// Once there is an answer: the number of solutions or, with a limit, any number from the limit up to it.
    pub(super) fn count(&mut self, limit: Option<u64>, phase: Phase) -> Result<BigUint, Halt> {
        self.divide_unless_settled(limit.unwrap_or(u64::MAX), phase)?;
        let mut known = self.at_least();
        let hard = self.hard_parts(u64::MAX);
        let mut end = Ok(());
        for (done, &place) in hard.iter().enumerate() {
            if limit.is_some_and(|limit| known >= limit.into()) {
                break;
            }
            let others = known / self.races[place].findings.at_least.max(1);
            let wanted = limit.zip(u64::try_from(&others).ok()).map_or(u64::MAX, |(all, others)| all.div_ceil(others));
            match self.contest(
                place,
                wanted,
                &Watch { other_holes: 0, parts: (done, hard.len()), others: Some(&others) },
            ) {
                Err(Limit::ShareDone) => end = Err(Limit::ShareDone.into()),
                counted => counted?,
            }
            known = others * self.races[place].findings.at_least;
        }
        end.or_else(|halt| limit.filter(|&limit| known >= limit.into()).map(drop).ok_or(halt)).map(|()| known)
    }

    /// The parts that the first look did not settle, whether or not they have been settled since.
    fn hard_parts(&mut self, wanted: u64) -> Vec<usize> {
        self.races.iter_mut().for_each(|race| race.is_hard |= !race.findings.settles(wanted));
        (0..self.races.len()).filter(|&place| self.races[place].is_hard).collect()
    }

    /// Tries the methods that need no list of options. Failing those, divides the grid and gives every part a short
    /// look, so that a hard one does not hide an impossible one.
    fn divide_unless_settled(&mut self, wanted: u64, phase: Phase) -> Result<(), Halt> {
        let whole = Watch { other_holes: 0, parts: (0, 1), others: Some(&BigUint::from(1_u8)) };
        if !self.is_divided {
            self.context.budget.report(|monitor| monitor.set_phase(phase));
            let (race, job) = (&mut self.races[0], self.context.job());
            race.run(wanted, Reach::Leads, job, |race| whole.report(race, job.budget))?;
            if race.findings.settles(wanted) {
                return Ok(());
            }
            self.divide()?;
        }
        self.context.budget.report(|monitor| monitor.set_phase(phase));
        let scope = self.context.budget.scoped();
        let (job, is_alone) = (Job { budget: &scope, ..self.context.job() }, self.races.len() == 1);
        let was_paused = AtomicBool::new(false);
        self.races.par_iter_mut().for_each(|race| {
            // It goes on to a second solution, which for a small component is free. A limit will be met again.
            let end = race.run(wanted.max(2), Reach::Leads, job, |race| {
                if is_alone {
                    whole.report(race, &scope)
                }
            });
            was_paused.fetch_or(end == Err(Limit::Time), Relaxed);
            if race.findings.is_impossible() || wanted == 2 && race.findings.at_least > 1 {
                scope.end_scope();
            }
        });
        // A pause must not cut the look short, or the result would depend on when the run was saved.
        if was_paused.into_inner() { Err(Limit::Time.into()) } else { Ok(()) }
    }

    /// Lists the options of a sparse grid, applies the stronger deductions and races its components in place of it.
    pub(super) fn divide(&mut self) -> Result<(), Halt> {
        let (false, [whole]) = (std::mem::replace(&mut self.is_divided, true), &mut self.races[..]) else {
            return Ok(());
        };
        if let Some(archive) = self.context.archive.as_mut().filter(|_| whole.spent > LONG_LOOK) {
            whole.record(archive, self.context.options.seed);
        }
        let job @ Job { budget, .. } = self.context.job();
        budget.report(|monitor| monitor.set_phase(Phase::Deductions));
        let Some(cover) = schedule::cover_to_divide(&mut whole.part, &self.context.options, budget) else {
            whole.enter(SEARCH, &self.context.options);
            return Ok(());
        };
        self.method = self.method.max(Method::Deductions);
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Subsets, budget)?;
        let settled = deducer.settle(budget);
        if settled == Err(Halt::NoSolution) {
            return settled;
        }
        let covers = settled.and_then(|()| deducer.live.split(budget));
        let answer = whole.findings.examples.first().map(|fills| (fills, whole.findings.method.unwrap_or(self.method)));
        let race = |component: Cover, share| {
            let position = |cell: &u32| cover.cell_indices().partition_point(|other| other < cell);
            let known =
                answer.map(|(fills, by)| (component.cell_indices().iter().map(|at| fills[position(at)]).collect(), by));
            let part = whole.part.component(component);
            let mut race = Race::new(part, whole.findings.list.is_some(), share, job);
            // The answer stays the first example.
            let resumed = known.as_ref().map(|_| std::mem::take(&mut race.findings.examples)).unwrap_or_default();
            for (fills, method) in known.into_iter().chain(resumed.into_iter().map(|fills| (fills, Method::Checkpoint)))
            {
                race.findings.offer(fills, method, &race.part, true);
            }
            race.enter(SEARCH, &self.context.options);
            race
        };
        let races = covers.map(|mut covers| {
            covers.sort_by_key(Cover::cells);
            let shares = std::iter::repeat_n(Share::ALL, covers.len().saturating_sub(1)).chain([self.context.share]);
            covers.into_iter().zip(shares).map(|(cover, share)| race(cover, share)).collect()
        });
        self.unsound.append(&mut whole.unsound);
        let divided = races.map(|races| self.races = races);
        if deducer.live.placed().next().is_some() {
            cover.write(deducer.live.placed(), Arc::make_mut(&mut self.proved));
        }
        divided
    }

    /// Gives a part every method and thread. Tasks divide the largest part by its pieces, and the others whole.
    fn contest(&mut self, place: usize, wanted: u64, watch: &Watch<'_>) -> Result<(), Limit> {
        if place + 1 < self.races.len()
            && !self.context.share.owns(place)
            && !self.races[place].findings.settles(wanted)
        {
            return Err(Limit::ShareDone);
        }
        let (race, job) = (&mut self.races[place], self.context.job());
        race.run(wanted, Reach::All, job, |race| watch.report(race, job.budget))
    }

    /// The next solution of a part that is being listed, written into `grid`. After the last, it writes the first again
    /// and returns false.
    pub(super) fn turn_part(&mut self, place: usize, grid: &mut Grid) -> Result<bool, Limit> {
        let (race, job) = (&mut self.races[place], self.context.job());
        let take = |race: &mut Race| race.findings.list.as_mut().and_then(|list| list.waiting.pop_front());
        let mut next = take(race);
        if next.is_none() {
            race.run(race.findings.at_least + 1, Reach::All, job, |_| ())?;
            next = take(race);
        }
        let has_turned = next.is_some();
        if !has_turned {
            race.rewind(SEARCH, job.options);
            next = take(race);
        }
        next.inspect(|fills| race.part.write(fills, grid));
        Ok(has_turned)
    }

    /// Brings the archive up to date.
    pub(super) fn record(&mut self) {
        if let Some(archive) = &mut self.context.archive {
            self.races.iter_mut().for_each(|race| race.record(archive, self.context.options.seed));
        }
    }

    /// The solutions that the races have met.
    pub(super) fn at_least(&self) -> BigUint {
        self.races.iter().map(|race| race.findings.at_least).product()
    }

    /// The heaviest method that the verdict needed: its proof, once every solution has been seen.
    pub(super) fn deciding_method(&self) -> Method {
        let proofs = self.races.iter().filter_map(|race| race.findings.proof);
        if self.is_counted() { proofs.fold(self.method.min(Method::Deductions), Method::max) } else { self.method }
    }

    /// A method that was dropped for a result that failed its check.
    pub(super) fn unsound(&self) -> Option<Method> {
        self.races.iter().flat_map(|race| &race.unsound).chain(&self.unsound).copied().next()
    }

    pub(super) fn work(&self) -> u64 {
        self.races.iter().map(|race| race.spent).sum()
    }

    pub(super) fn part_count(&self) -> usize {
        self.races.len()
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.races.iter().map(|race| &race.part)
    }

    pub(super) fn has_answer(&self) -> bool {
        self.singles.is_ok() && self.races.iter().all(|race| race.findings.at_least > 0)
    }

    /// Whether every solution of every part has been seen.
    pub(super) fn is_counted(&self) -> bool {
        self.races.iter().all(|race| race.findings.exhausted)
    }

    /// A cell in which a second solution is known to differ from the answer.
    pub(super) fn differing_cell(&self) -> Option<Cell> {
        self.races.iter().find_map(|race| {
            let [first, second] = &race.findings.examples[..] else { return None };
            let index = race.part.cell_indices().nth(first.iter().zip(second).position(|(a, b)| a != b)?)?;
            Some(race.part.shape.cell_at(index as usize))
        })
    }

    /// Up to `wanted` independent ways to change the answer, unless the races know every solution anyway.
    pub(super) fn swaps(&self, wanted: usize) -> Result<Vec<Swap>, Limit> {
        if self.is_counted() || !self.conditions.are_plain() {
            return Ok(Vec::new());
        }
        let _copy = self.context.budget.reserve(size_of_val(self.proved.cells()))?;
        independent_swaps(&self.proved, &self.guess(), wanted, &self.context.budget)
    }

    /// The proved cells, with a solution or the best guess in each part.
    pub(super) fn guess(&self) -> Grid {
        with_guesses(self.proved.parallel_clone(), &self.races)
    }

    /// After giving up, a guess that fills more than the proved cells.
    pub(super) fn best(&self) -> Option<Grid> {
        let has_guess = self.races.iter().any(|race| race.findings.examples.len() + race.findings.best.len() > 0);
        let _copy = self.context.budget.reserve(size_of_val(self.proved.cells())).ok()?;
        has_guess.then(|| self.guess()).filter(|best| best.check().is_ok() && self.conditions.check(best).is_ok())
    }

    pub(super) fn into_answer(self) -> Grid {
        with_guesses(Arc::unwrap_or_clone(self.proved), &self.races)
    }

    /// Frees the searches, and leaves what they have come to.
    pub(super) fn suspend(mut self) -> (Grid, Option<Archive>) {
        self.record();
        drop(self.races);
        (Arc::unwrap_or_clone(self.proved), self.context.archive)
    }
}

fn with_guesses(mut grid: Grid, races: &[Race]) -> Grid {
    for Race { part, findings, .. } in races {
        findings.examples.iter().take(1).for_each(|fills| part.write(fills, &mut grid));
        findings.best.iter().for_each(|guess| grid.cells_mut()[part.shape.index_of(guess.cell())] = guess.value());
    }
    grid
}
