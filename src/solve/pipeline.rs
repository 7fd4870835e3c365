//! The stages that solving, counting and listing share: singles, structure, deductions, components and their races.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use num_bigint::BigUint;
use rayon::prelude::*;

use super::part::{Part, Stalled};
use super::race::{Race, Reach};
use super::{Run, schedule};
use crate::engine::control::{Budget, Limit, Method, Phase};
use crate::engine::cover::{Deducer, Strength};
use crate::engine::singles::{Board, Halt};
use crate::methods::swaps::{Swap, independent_swaps};
use crate::model::{Cell, Grid};

/// What is spent on a whole grid is kept when the grid is divided, if it is more work than this.
const LONG_LOOK: u64 = 50_000_000;
/// A part plainly has too many solutions to count if it has shown this many, or has this many swaps...
const COUNTLESS: u64 = 10_000_000;
const COUNTLESS_SWAPS: usize = 30;
/// ...or if it covers this fraction of a grid of this side or more.
const COUNTLESS_BLANKS: f32 = 0.85;
const COUNTLESS_SIDE: usize = 9;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Singles are still to be placed.
    #[default]
    Fresh,
    /// The methods that need no list of the options have the whole grid.
    Structure,
    /// All methods have what singles left, if anything.
    Whole,
    /// They have the components that the deductions left.
    Divided,
}

impl Run<'_> {
    /// Goes on until so many solutions are known, or all are. The search for more than one is reported as `phase`.
    pub(super) fn find(&mut self, wanted: Option<u64>, phase: Phase) -> Result<(), Halt> {
        if self.stage == Stage::Fresh {
            self.place_singles()?;
        }
        // An impossible part makes the others irrelevant, and counting one of those might never end.
        self.race_parts(Some(1), Phase::Search)?;
        if self.swaps.is_none() && !self.has_seen(wanted) {
            self.job.budget.track(|progress| progress.phase = phase);
            let doublings = u64::BITS - (wanted.unwrap_or(u64::MAX) - 1).leading_zeros();
            let swaps = self.find_swaps(doublings as usize).unwrap_or_default();
            // Swaps in separate components are no trouble, since their counts are multiplied.
            let is_countless = |Race { part, .. }: &Race| {
                let starts_swap = |&at: &u32| swaps.iter().any(|swap| part.shape.index_of(swap.cell()) == at as usize);
                swaps.len() >= COUNTLESS_SWAPS
                    && part.cell_indices().filter(starts_swap).nth(COUNTLESS_SWAPS - 1).is_some()
            };
            self.job.budget.track(|progress| {
                progress.offer_solutions(BigUint::from(1_u8) << swaps.len());
                progress.too_many_to_count |= self.races.iter().any(is_countless);
            });
            self.swaps = Some(swaps);
        }
        if !self.has_seen(wanted) {
            self.race_parts(wanted, phase)?;
        }
        self.job.budget.track(|progress| progress.offer_solutions(self.solutions_seen()));
        Ok(())
    }

    /// It fails on givens that clash.
    fn place_singles(&mut self) -> Result<(), Halt> {
        let (started, job, conditions) = (Instant::now(), &self.job, self.problem.conditions());
        let (budget, has_singles) = (&job.budget, job.options.allows(Method::Singles));
        self.proved_memory = Some(budget.reserve(size_of_val(self.proved().cells()))?);
        conditions.check(self.proved()).or(Err(Halt::NoSolution))?;
        let mut grid = self.proved().parallel_clone();
        let board = if has_singles { Board::after_easy_singles(&mut grid, budget) } else { Board::new(&grid, budget) };
        // Only a clash leaves no board, and the check that follows any limit here will name it.
        let mut board = board?.ok_or(Limit::Memory)?;
        let end = if has_singles { board.place_singles(&mut grid, budget) } else { Ok(()) };
        self.singles_time = started.elapsed();
        // Singles know only the usual houses. What they force is forced under any further conditions too.
        conditions.check(&grid).or(Err(Halt::NoSolution))?;
        let grid = Arc::clone(self.proved.insert(Arc::new(grid)));
        end?;
        self.stage = if board.blanks() > 0 { Stage::Structure } else { Stage::Whole };
        if self.stage == Stage::Structure {
            let part = Part::whole(Stalled { grid, board, conditions: conditions.clone() });
            let is_open = part.shape.side() >= COUNTLESS_SIDE && part.blanks() >= COUNTLESS_BLANKS;
            budget.track(|progress| progress.too_many_to_count |= is_open);
            let mut race = Race::new(part, job.share, job);
            race.enter(schedule::structure(&race.part, &job.options));
            self.races.push(race);
        }
        Ok(())
    }

    /// Gives every method and thread to each part that a first look does not settle, until enough is known.
    fn race_parts(&mut self, wanted: Option<u64>, phase: Phase) -> Result<(), Halt> {
        let looked = self.first_look(wanted.unwrap_or(u64::MAX), phase);
        if self.races.iter().any(|race| race.findings.is_impossible()) {
            return Err(Halt::NoSolution);
        }
        looked?;
        self.races.iter_mut().for_each(|race| race.is_hard |= !race.findings.settles(wanted.unwrap_or(u64::MAX)));
        let hard = Vec::from_iter((0..self.races.len()).filter(|&place| self.races[place].is_hard));
        let (mut known, mut end, last) = (self.product_of_parts(), Ok(()), self.races.len().saturating_sub(1));
        for (done, &place) in hard.iter().enumerate() {
            if wanted.is_some_and(|wanted| known >= wanted.into()) {
                break;
            }
            let later = hard[done + 1..].iter().map(|&place| &self.races[place]);
            let other_holes = later.filter(|race| race.findings.at_least == 0).map(|race| race.part.cells).sum();
            let (race, job) = (&mut self.races[place], &self.job);
            let others = known / race.findings.at_least.max(1);
            let factor = u64::try_from(&others).unwrap_or(u64::MAX).max(1);
            let needed = wanted.map_or(u64::MAX, |wanted| wanted.div_ceil(factor));
            let watch = |race: &Race| report(race, other_holes, (done, hard.len()), &others, &job.budget);
            // Tasks divide the largest part by its pieces, and the others whole.
            let is_ours = place == last || job.share.owns(place) || race.findings.settles(needed);
            match if is_ours { race.run(needed, Reach::All, job, &watch) } else { Err(Limit::ShareDone) } {
                Err(Limit::ShareDone) => end = Err(Limit::ShareDone.into()),
                raced => raced?,
            }
            if race.findings.is_impossible() {
                return Err(Halt::NoSolution);
            }
            known = others * race.findings.at_least;
        }
        if self.has_seen(wanted) { Ok(()) } else { end }
    }

    /// Tries the methods that need no list of options. Failing those, divides the grid and gives every part a short
    /// look, so that a hard one does not hide an impossible one.
    fn first_look(&mut self, wanted: u64, phase: Phase) -> Result<(), Halt> {
        let budget = self.job.budget.clone();
        let watch = |race: &Race| report(race, 0, (0, 1), &1_u8.into(), &budget);
        if let (Stage::Structure, [whole]) = (self.stage, &mut self.races[..]) {
            budget.track(|progress| progress.phase = phase);
            whole.run(wanted, Reach::Leads, &self.job, &watch)?;
            if whole.findings.settles(wanted) {
                return Ok(());
            }
            self.divide()?;
        }
        budget.track(|progress| progress.phase = phase);
        self.job.budget = budget.scoped();
        let (job, was_paused) = (&self.job, AtomicBool::new(false));
        let watch: &(dyn Fn(&Race) + Sync) = if self.races.len() == 1 { &watch } else { &|_| () };
        self.races.par_iter_mut().for_each(|race| {
            // It goes on to a second solution, which for a small component is free. A limit will be met again.
            was_paused.fetch_or(race.run(wanted.max(2), Reach::Leads, job, watch) == Err(Limit::Time), Relaxed);
            if race.findings.is_impossible() || wanted == 2 && race.findings.at_least > 1 {
                job.budget.end_scope();
            }
        });
        self.job.budget = budget.clone();
        // A pause must not cut the look short, or the result would depend on when the run was saved.
        if was_paused.into_inner() { Err(Limit::Time.into()) } else { Ok(()) }
    }

    /// Lists the options of a sparse grid, applies the stronger deductions and races its components in place of it.
    pub(super) fn divide(&mut self) -> Result<(), Halt> {
        let (Stage::Structure, [whole], Some(proved)) = (self.stage, &mut self.races[..], &mut self.proved) else {
            return Ok(());
        };
        if let Some(archive) = self.job.archive.as_mut().filter(|_| whole.spent > LONG_LOOK) {
            whole.record(archive, self.job.options.seed);
        }
        let (job, budget) = (&self.job, &self.job.budget);
        budget.track(|progress| progress.phase = Phase::Deductions);
        let Some(cover) = schedule::cover_to_divide(&mut whole.part, &job.options, budget) else {
            whole.enter(schedule::search(&whole.part, &job.options));
            self.stage = Stage::Whole;
            return Ok(());
        };
        self.stage = Stage::Divided;
        whole.runners.clear();
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Subsets, budget)?;
        let settled = deducer.settle(budget);
        if settled == Err(Halt::NoSolution) {
            return settled;
        }
        let races = settled.and_then(|()| deducer.live.split(budget)).map(|parts| whole.divided(&cover, parts, job));
        // The whole race shares the proved cells, so it goes first and they need no copy.
        let divided = races.map(|races| self.races = races);
        if deducer.live.placed().next().is_some() {
            cover.write(deducer.live.placed(), Arc::make_mut(proved));
        }
        divided
    }

    pub(super) fn proved(&self) -> &Grid {
        self.proved.as_deref().unwrap_or(self.problem.givens())
    }

    fn product_of_parts(&self) -> BigUint {
        self.races.iter().map(|race| race.findings.at_least).product()
    }

    pub(super) fn solutions_seen(&self) -> BigUint {
        let by_swaps = BigUint::from(1_u8) << self.swaps.as_ref().map_or(0, Vec::len);
        if self.has_answer() { self.product_of_parts().max(by_swaps) } else { BigUint::ZERO }
    }

    fn has_seen(&self, wanted: Option<u64>) -> bool {
        self.is_counted() || wanted.is_some_and(|wanted| self.solutions_seen() >= wanted.into())
    }

    pub(super) fn has_answer(&self) -> bool {
        self.stage != Stage::Fresh && self.races.iter().all(|race| race.findings.at_least > 0)
    }

    /// Whether every solution of every part has been seen.
    pub(super) fn is_counted(&self) -> bool {
        self.races.iter().all(|race| race.findings.exhausted)
    }

    /// The heaviest method that the verdict needed: its proof, once every solution has been seen.
    pub(super) fn deciding_method(&self) -> Method {
        let (all, is_counted) = (self.races.iter().map(|race| &race.findings), self.is_counted());
        let impossible = all.clone().find(|findings| findings.is_impossible()).and_then(|findings| findings.proof);
        let needed = all.filter_map(|findings| if is_counted { findings.proof } else { findings.method });
        let heaviest = needed.max_by_key(|method| Method::ALL.iter().position(|other| other == method));
        let lightest = if self.stage == Stage::Divided { Method::Deductions } else { Method::Singles };
        impossible.or(heaviest).unwrap_or(lightest)
    }

    /// A cell in which a second solution is known to differ from the answer.
    pub(super) fn differing_cell(&self) -> Option<Cell> {
        let in_part = |race: &Race| {
            let [first, second] = &race.findings.examples[..] else { return None };
            let index = race.part.cell_indices().nth(first.iter().zip(second).position(|(a, b)| a != b)?)?;
            Some(race.part.shape.cell_at(index as usize))
        };
        self.races.iter().find_map(in_part).or_else(|| self.swaps.as_ref()?.first().map(Swap::cell))
    }

    /// Up to `wanted` independent ways to change the answer, unless the races know every solution anyway.
    pub(super) fn find_swaps(&self, wanted: usize) -> Result<Vec<Swap>, Limit> {
        if self.is_counted() || !self.problem.conditions().are_plain() {
            return Ok(Vec::new());
        }
        let _copy = self.job.budget.reserve(size_of_val(self.proved().cells()))?;
        independent_swaps(self.proved(), &self.guess(), wanted, &self.job.budget)
    }

    /// The proved cells, with a solution or the best guess in each part.
    pub(super) fn guess(&self) -> Grid {
        self.with_guesses(self.proved().parallel_clone())
    }

    pub(super) fn with_guesses(&self, mut grid: Grid) -> Grid {
        for Race { part, findings, .. } in &self.races {
            findings.examples.iter().take(1).for_each(|fills| part.write(fills, &mut grid));
            findings.best.iter().for_each(|guess| grid.cells_mut()[part.shape.index_of(guess.cell())] = guess.value());
        }
        grid
    }

    /// After giving up, a guess that fills more than the proved cells.
    pub(super) fn best(&self) -> Option<Grid> {
        let has_guess = self.races.iter().any(|race| race.findings.examples.len() + race.findings.best.len() > 0);
        let _copy = self.job.budget.reserve(size_of_val(self.proved().cells())).ok()?;
        let best = has_guess.then(|| self.guess())?;
        (best.check().is_ok() && self.problem.conditions().check(&best).is_ok()).then_some(best)
    }
}

/// Tells the monitor of a race. It is one of some hard `parts`, and the rest have so many holes and solutions.
fn report(race: &Race, other_holes: usize, parts: (usize, usize), others: &BigUint, budget: &Budget) {
    let Race { part, findings, .. } = race;
    budget.track(|progress| {
        let (method, is_solved) = (race.leader().map(|leader| leader.method), findings.at_least > 0);
        progress.cells_left = other_holes + if is_solved { 0 } else { part.cells - findings.best.len() };
        progress.hard_band |= !is_solved && method.is_some_and(|method| schedule::is_in_hard_band(part, method));
        progress.method = method.or(progress.method);
        progress.too_many_to_count |= findings.at_least >= COUNTLESS;
        // Only stacks are alike enough for the time of some to predict that of the rest.
        match race.leader().and_then(|leader| leader.headway().pieces) {
            _ if parts.1 > 1 => progress.set_pieces(Some(parts), false),
            pieces => progress.set_pieces(pieces, matches!(method, Some(Method::Stacks | Method::Colouring))),
        }
        if is_solved || !findings.best.is_empty() {
            progress.offer_holes(progress.cells_left);
        }
        progress.offer_solutions(others * findings.at_least);
    });
}
