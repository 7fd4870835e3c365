//! Digs until no clue can go.
//!
//! A clue goes if the solver proves the puzzle without it unique. One that must stay must stay in every later puzzle
//! too. The cheapest gains come first, so a limit leaves the best puzzle that the time allowed.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::digging::Digging;
use super::singles::{RETRY_UP_TO, singles_test};
use super::{Holes, under};
use crate::engine::control::{Limit, Options};
use crate::engine::rng::Rng;
use crate::methods::{bitboard, nine};
use crate::model::{Grid, Rules};
use crate::setting::solve_repeatably;
use crate::solve::{Status, Uniqueness, for_each_puzzle};

/// Up to this side a proof takes microseconds, and needs neither a quick dig before it nor other threads.
pub(super) const INSTANT_UP_TO: usize = 9;
/// Sweeps for each symbol in each further dig of the full grid. The quick dig of a smaller grid has had one.
const SWEEPS: [usize; 4] = [1, 6, 24, 96];
/// Work for a clue in the first pass, and its growth from pass to pass.
const FIRST_WORK: u64 = 1_000_000;
const GROWTH: u64 = 6;
/// Up to this side every proof is quick, and a second pass would only repeat its start.
const ONE_PASS_UP_TO: usize = 16;
/// Orbits for each thread that are tried on the same puzzle.
const AHEAD: usize = 8;

impl Digging<'_> {
    pub(super) fn dig_small_to_minimal(&mut self, rng: &mut Rng) -> Result<(), Limit> {
        // Under other rules the solver needs a set-up, which singles often spare.
        let (rules, options) = (&self.generator.rules, self.budget.options());
        let put_back = (*rules != Rules::Classic).then(|| singles_test(self.shape(), rules));
        self.thin(rng, &|digging, first| {
            let is_easy = put_back.as_ref().is_some_and(|put_back| put_back(digging, first));
            Ok((is_easy || digging.is_unique(&digging.puzzle, &options)? == Some(true)).then_some(false))
        })
    }

    /// Returns once the puzzle is proved minimal, or has reached its floor or few enough clues.
    pub(super) fn dig_to_minimal(&mut self, rng: &mut Rng) -> Result<(), Limit> {
        if self.is_fresh {
            self.dig_singles(rng)?;
        }
        if let (Holes::AnyLevel, Some(range)) = (self.generator.holes, self.generator.clues) {
            (self.floor, self.enough) = range;
        }
        let side = self.shape().side();
        if self.suits_layers() {
            for &sweeps in &SWEEPS[usize::from(side <= RETRY_UP_TO)..] {
                self.run(rng, &|digging, rng| digging.dig_layers(sweeps, rng))?;
            }
            self.run(rng, &Self::dig_blocks)?;
        }
        let (orbits, mut work) = (self.orbits(rng), if side > ONE_PASS_UP_TO { FIRST_WORK } else { u64::MAX });
        while self.clues > self.enough && orbits.iter().any(|&first| self.is_open(first)) {
            self.run(rng, &|digging, _| digging.pass(&orbits, work))?;
            work = work.saturating_mul(GROWTH);
        }
        Ok(())
    }

    fn is_open(&self, first: u32) -> bool {
        self.can_blank(first) && !self.needed.contains(&first)
    }

    /// The puzzle comes out as if the orbits were tried one after another.
    fn pass(&mut self, orbits: &[u32], work: u64) -> Result<(), Limit> {
        while self.stage.tried < orbits.len() && self.clues > self.enough {
            let open = (self.stage.tried..orbits.len()).filter(|&at| self.is_open(orbits[at]));
            let mut batch: Vec<_> = open.take(AHEAD * rayon::current_num_threads()).map(|at| (at, Ok(None))).collect();
            let end = AtomicUsize::new(batch.last().map_or(orbits.len(), |(at, _)| at + 1));
            for_each_puzzle(batch.iter_mut(), 0, &self.budget.options(), |(at, verdict), lane| {
                // A hole changes the puzzle, so the orbits after it wait for the next batch.
                if *at < end.load(Relaxed) {
                    let (mut puzzle, mut options) = (self.puzzle.clone(), self.budget.options().exact());
                    self.orbit(orbits[*at]).for_each(|cell| puzzle.cells_mut()[cell] = 0);
                    (options.work_limit, options.memory_limit) = (Some(work), lane.memory_limit);
                    *verdict = self.is_unique(&puzzle, &options);
                    end.fetch_min(if *verdict == Ok(Some(true)) { *at + 1 } else { usize::MAX }, Relaxed);
                }
            });
            let end = end.into_inner();
            for (at, verdict) in batch {
                match verdict? {
                    Some(true) if at < end => _ = self.blank(orbits[at]),
                    Some(false) => _ = self.needed.insert(orbits[at]),
                    _ => (),
                }
            }
            self.advance(end - self.stage.tried, orbits.len())?;
        }
        Ok(())
    }

    /// `None` if the work runs out.
    pub(super) fn is_unique(&self, puzzle: &Grid, options: &Options) -> Result<Option<bool>, Limit> {
        let search = || nine::search(puzzle, 2).or_else(|| bitboard::search(puzzle, 2));
        if let Some(found) = (self.generator.rules == Rules::Classic).then(search).flatten() {
            return Ok(Some(found.count == 1));
        }
        let (problem, options) = (under(&self.generator.rules, puzzle), Options { unique: true, ..options.clone() });
        let is_limited = options.work_limit.is_some_and(|work| work < u64::MAX);
        let outcome = match is_limited {
            true => solve_repeatably(&problem, &options)?,
            false => problem.solve(&options).map_err(|_| Limit::NoMethod)?,
        };
        match (outcome.status, outcome.uniqueness) {
            (_, Uniqueness::Unique) => Ok(Some(true)),
            (_, Uniqueness::DiffersAt(_)) => Ok(Some(false)),
            (Status::GaveUp(Limit::Memory), _) => Err(Limit::Memory),
            // A proof that ends early without a reason has run out of memory.
            _ => self.budget.check().and(if is_limited { Ok(None) } else { Err(Limit::Memory) }),
        }
    }
}
