//! The stages that solving, counting and listing share: singles, structure, deductions, components and their races.

use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use rayon::prelude::*;

use super::part::{Part, Stalled};
use super::race::{Job, Race, Reach};
use super::schedule::{self, SEARCH, STRUCTURE};
use super::watch::Watch;
use crate::engine::control::{Budget, Limit, Method, Options, Phase, Reservation, Share};
use crate::engine::cover::{Cover, Deducer, Strength};
use crate::engine::singles::{Board, Halt};
use crate::methods::swaps::{Swap, independent_swaps};
use crate::model::{AnswerError, Cell, Clash, Conditions, Grid, Problem};

/// Why a solve could not start.
pub(super) enum Refusal {
    Invalid(Clash),
    GaveUp(Limit),
}

pub(super) struct Pipeline {
    options: Options,
    pub(super) budget: Budget,
    /// The givens and what follows from them. Guesses stay in the races.
    proved: Arc<Grid>,
    /// The strongest method needed so far.
    pub(super) method: Method,
    /// How singles ended, and how long they took.
    singles: Result<(), Halt>,
    pub(super) singles_time: Duration,
    /// One for the whole grid, until it has been divided. Then one for each component, the smallest first.
    races: Vec<Race>,
    is_divided: bool,
    conditions: Conditions,
    _memory: Reservation,
}

impl Pipeline {
    /// Checks the givens and places singles.
    pub(super) fn new(problem: &Problem<'_>, options: &Options, is_listing: bool) -> Result<Self, Refusal> {
        let (started, puzzle, budget) = (Instant::now(), problem.givens(), Budget::new(options));
        // A clash outranks a limit, and is the only reason for a board to be refused.
        let refusal = |limit| problem.check().map_or_else(Refusal::Invalid, |()| Refusal::GaveUp(limit));
        let memory = budget.reserve(size_of_val(puzzle.cells())).map_err(refusal)?;
        let conditions = problem.conditions().clone();
        if let Err(AnswerError::Clash(clash)) = conditions.check(puzzle) {
            return Err(Refusal::Invalid(puzzle.check().err().unwrap_or(clash)));
        }
        let archive = budget.archive().filter(|_| options.allows(Method::Checkpoint));
        let mut grid = archive.and_then(|archive| archive.resume(puzzle)).unwrap_or_else(|| puzzle.parallel_clone());
        let has_singles = options.allows(Method::Singles);
        let board =
            if has_singles { Board::after_easy_singles(&mut grid, &budget) } else { Board::new(&grid, &budget) };
        let mut board = board.map_err(refusal)?.ok_or_else(|| refusal(Limit::Memory))?;
        let mut singles = if has_singles { board.place_singles(&mut grid, &budget) } else { Ok(()) };
        // Singles know only the usual houses. What they force is forced under any further conditions too.
        if conditions.check(&grid).is_err() {
            singles = Err(Halt::NoSolution);
        }
        let (proved, mut races) = (Arc::new(grid), Vec::new());
        if board.blanks() > 0 && singles != Err(Halt::NoSolution) {
            budget.archive().inspect(|archive| archive.record_proved(&proved));
            let part = Part::whole(Stalled { grid: Arc::clone(&proved), board, conditions: conditions.clone() });
            let mut race = Race::new(part, is_listing, job(options, &budget));
            race.share = share(&budget);
            race.enter(STRUCTURE, options);
            races.push(race);
        }
        let (options, is_divided) = (options.clone(), races.is_empty());
        let (method, singles_time) = (Method::Singles, started.elapsed());
        Ok(Self {
            options,
            budget,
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
        self.method = findings.by_ref().filter_map(|findings| findings.method).fold(self.method, Method::heavier);
        searched
    }

    fn search_parts(&mut self) -> Result<(), Halt> {
        self.divide_unless_settled(1, Phase::Search)?;
        let hard: Vec<usize> = (0..self.races.len()).filter(|&place| !self.races[place].findings.settles(1)).collect();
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
        let mut known: BigUint = self.races.iter().map(|race| race.findings.at_least).product();
        let hard: Vec<usize> = (0..self.races.len()).filter(|&place| !self.races[place].findings.exhausted).collect();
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

    /// Tries the methods that need no list of options. Failing those, divides the grid and gives every part a short
    /// look, so that a hard one does not hide an impossible one.
    fn divide_unless_settled(&mut self, wanted: u64, phase: Phase) -> Result<(), Halt> {
        let whole = Watch { other_holes: 0, parts: (0, 1), others: Some(&BigUint::from(1_u8)) };
        if !self.is_divided {
            self.budget.report(|monitor| monitor.set_phase(phase));
            let (race, job) = (&mut self.races[0], job(&self.options, &self.budget));
            race.run(wanted, Reach::Leads, job, |race| whole.report(race, job.budget))?;
            if race.findings.settles(wanted) {
                return Ok(());
            }
            self.divide()?;
        }
        self.budget.report(|monitor| monitor.set_phase(phase));
        let scope = self.budget.scoped();
        let (job, is_alone) = (job(&self.options, &scope), self.races.len() == 1);
        self.races.par_iter_mut().for_each(|race| {
            // It goes on to a second solution, which for a small knot is free. A limit will be met again.
            race.run(wanted.max(2), Reach::Leads, job, |race| {
                if is_alone {
                    whole.report(race, &scope)
                }
            })
            .ok();
            if race.findings.is_impossible() || wanted == 2 && race.findings.at_least > 1 {
                scope.end_scope();
            }
        });
        Ok(())
    }

    /// Lists the options of a sparse grid, applies the stronger deductions and races its components in place of it.
    pub(super) fn divide(&mut self) -> Result<(), Halt> {
        let (false, [whole]) = (std::mem::replace(&mut self.is_divided, true), &mut self.races[..]) else {
            return Ok(());
        };
        let budget = &self.budget;
        budget.report(|monitor| monitor.set_phase(Phase::Deductions));
        let Some(cover) = schedule::cover_to_divide(&mut whole.part, &self.options, budget) else {
            whole.enter(SEARCH, &self.options);
            return Ok(());
        };
        self.method = self.method.heavier(Method::Deductions);
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Subsets, budget)?;
        let settled = deducer.settle(budget);
        if settled == Err(Halt::NoSolution) {
            return settled;
        }
        let covers = settled.and_then(|()| deducer.live.split(budget));
        let answer = whole.findings.examples.first().map(|fills| (fills, whole.findings.method.unwrap_or(self.method)));
        let race = |component: Cover| {
            let position = |cell: &u32| cover.cell_indices().partition_point(|other| other < cell);
            let known =
                answer.map(|(fills, by)| (component.cell_indices().iter().map(|at| fills[position(at)]).collect(), by));
            let part = whole.part.component(component);
            let mut race = Race::new(part, whole.findings.list.is_some(), job(&self.options, budget));
            // The answer stays the first example.
            let resumed = known.as_ref().map(|_| std::mem::take(&mut race.findings.examples)).unwrap_or_default();
            for (fills, method) in known.into_iter().chain(resumed.into_iter().map(|fills| (fills, Method::Checkpoint)))
            {
                race.findings.offer(fills, method, &race.part, true);
            }
            race.enter(SEARCH, &self.options);
            race
        };
        let divided = covers.map(|covers| covers.into_iter().map(race).collect()).map(|races| self.races = races);
        self.races.sort_by_key(|race| race.part.cells);
        self.races.last_mut().into_iter().for_each(|largest| largest.share = share(budget));
        if deducer.live.placed().next().is_some() {
            cover.write(deducer.live.placed(), Arc::make_mut(&mut self.proved));
            budget.archive().inspect(|archive| archive.record_proved(&self.proved));
        }
        divided
    }

    /// Gives a part every method and thread. Tasks divide the largest part by its pieces, and the others whole.
    fn contest(&mut self, place: usize, wanted: u64, watch: &Watch<'_>) -> Result<(), Limit> {
        if place + 1 < self.races.len() && !share(&self.budget).owns(watch.parts.0) {
            return Err(Limit::ShareDone);
        }
        let (race, job) = (&mut self.races[place], job(&self.options, &self.budget));
        race.run(wanted, Reach::All, job, |race| watch.report(race, job.budget))
    }

    /// The next solution of a part that is being listed, written into `grid`. After the last, it writes the first again
    /// and returns false.
    pub(super) fn turn_part(&mut self, place: usize, grid: &mut Grid) -> Result<bool, Limit> {
        let (race, job) = (&mut self.races[place], job(&self.options, &self.budget));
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

    pub(super) fn work(&self) -> u64 {
        self.races.iter().map(|race| race.spent).sum()
    }

    pub(super) fn part_count(&self) -> usize {
        self.races.len()
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.races.iter().map(|race| &race.part)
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
        let _copy = self.budget.reserve(size_of_val(self.proved.cells()))?;
        independent_swaps(&self.proved, &self.guess(), wanted, &self.budget)
    }

    /// The proved cells, with a solution or the best guess in each part.
    pub(super) fn guess(&self) -> Grid {
        with_guesses(self.proved.parallel_clone(), &self.races)
    }

    /// After giving up, a guess that fills more than the proved cells.
    pub(super) fn best(&self) -> Option<Grid> {
        let has_guess = self.races.iter().any(|race| race.findings.examples.len() + race.findings.best.len() > 0);
        let _copy = self.budget.reserve(size_of_val(self.proved.cells())).ok()?;
        has_guess.then(|| self.guess()).filter(|best| best.check().is_ok() && self.conditions.check(best).is_ok())
    }

    pub(super) fn into_answer(self) -> Grid {
        with_guesses(Arc::unwrap_or_clone(self.proved), &self.races)
    }

    pub(super) fn into_proved(self) -> Grid {
        drop(self.races);
        Arc::unwrap_or_clone(self.proved)
    }
}

fn with_guesses(mut grid: Grid, races: &[Race]) -> Grid {
    for Race { part, findings, .. } in races {
        findings.examples.iter().take(1).for_each(|fills| part.write(fills, &mut grid));
        findings.best.iter().for_each(|guess| grid.cells_mut()[part.shape.index_of(guess.cell())] = guess.value());
    }
    grid
}

fn job<'a>(options: &'a Options, budget: &'a Budget) -> Job<'a> {
    Job { options, budget, threads: rayon::current_num_threads() }
}

fn share(budget: &Budget) -> Share {
    budget.archive().map_or(Share::ALL, |archive| archive.share)
}
