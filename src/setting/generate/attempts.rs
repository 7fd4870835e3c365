//! Digs, and digs again, until a puzzle is as asked.
//!
//! A puzzle that misses gets a few clues back and is dug again, in another order. The result replaces it unless it
//! misses by more. That walk reaches rare puzzles far sooner than fresh grids do, which are drawn only when it stalls.

use std::time::Duration;

use super::checkpoint::Saved;
use super::digging::{Digging, Save, Watch};
use super::minimal::INSTANT_UP_TO;
use super::{Difficulty, Generated, Generator, Holes, Symmetry, levels, minimal, ruled, thinning};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::model::{Conditions, Grid, Rules};

/// Orbits that are put back for a step of the walk, and the steps without a gain after which a new grid is drawn.
const PUT_BACK: usize = 3;
const PATIENCE: usize = 100;
/// A level may be out of reach. A tiny grid gets about a second's steps, which are cheaper if it is classic.
const TINY_SIDE: usize = 6;
const TINY_STEPS: (usize, usize) = (5_000, 20_000);
const STEPS: usize = 100_000;
const STEPS_FROM_LARGE_START: usize = 20;
/// Ranges may be out of reach too. They get this long if there is no time limit.
const TIME_FOR_RANGES: Duration = Duration::from_secs(30);
/// Too many or too few clues outweigh the wrong level, and that any rating.
const CLUE_MISS: usize = 1000;

impl Generator {
    pub(super) fn make(
        &self,
        seed: u64,
        index: u64,
        options: &Options,
        resumed: Option<Saved<'_>>,
        save: Option<Save<'_>>,
    ) -> Result<Generated, Limit> {
        let time_limit = options.time_limit.or(self.ranges.are_set().then_some(TIME_FOR_RANGES));
        let budget = Budget::new(&Options { time_limit, ..options.clone() });
        let watch =
            Watch::new(budget, self.bytes_for_a_puzzle() + usize::from(save.is_some()) * 5 * self.shape.area(), save)?;
        let mut rng = Rng::stream(seed, index);
        let mut digging = self.begin(resumed, &watch, &mut rng)?;
        let reached = if let Holes::Random(blanks) = self.holes {
            digging.floor = self.shape.area() - (blanks * self.shape.area() as f64).round() as usize;
            digging.blank_at_random(&mut rng);
            Ok(true)
        } else if digging.is_finished() {
            Ok(true)
        } else {
            let reached = self.walk(&mut digging, &watch, &mut Rng::stream(!seed, index));
            digging.end(reached == Ok(true));
            reached
        };
        let Digging { puzzle, solution, .. } = digging;
        Ok(Generated { puzzle, solution, is_as_asked: reached == Ok(true), limit: reached.err() })
    }

    /// The two grids, and for all but plain random holes a third and an order of the cells.
    pub(super) fn bytes_for_a_puzzle(&self) -> usize {
        self.shape.area()
            * if matches!(self.holes, Holes::Random(_)) && self.symmetry == Symmetry::None { 4 } else { 10 }
    }

    fn begin<'a>(&self, resumed: Option<Saved<'_>>, watch: &'a Watch<'a>, rng: &mut Rng) -> Result<Digging<'a>, Limit> {
        let conditions = Conditions { rules: self.rules.clone(), ..Conditions::default() };
        let new = |puzzle, solution| Digging::new(puzzle, solution, conditions, self.symmetry, watch);
        let grid = |cells: std::borrow::Cow<'_, [u16]>| Grid::from_cells(self.shape, cells.into_owned()).ok();
        let resumed = resumed.and_then(|it| Some((grid(it.puzzle)?, grid(it.solution)?, it.needed, it.stage)));
        let mut digging = if let Some((puzzle, solution, needed, stage)) = resumed {
            let mut digging = new(puzzle, solution);
            (digging.needed, digging.stage) = (needed.into_owned(), stage.into_owned());
            digging
        } else if let Some((puzzle, solution)) = self.start.as_deref() {
            let mut digging = new(puzzle.parallel_clone(), solution.parallel_clone());
            (0..).zip(puzzle.cells()).filter(|(_, value)| **value != 0).for_each(|(at, _)| digging.restore(at));
            digging
        } else {
            watch.budget.check()?;
            let solution = ruled::full_grid(self.shape, &self.rules, rng, &watch.budget)?;
            new(solution.parallel_clone(), solution)
        };
        digging.starts_full = self.start.as_ref().is_none_or(|start| start.0.blanks() == 0);
        Ok(digging)
    }

    /// False if the steps run out.
    fn walk<'a>(&self, digging: &mut Digging<'a>, watch: &'a Watch<'a>, rng: &mut Rng) -> Result<bool, Limit> {
        let steps = match self.shape.side() {
            side if side >= TINY_SIDE && self.ranges.are_set() => usize::MAX,
            // Every level is known to occur here, though one is rare.
            TINY_SIDE if self.rules == Rules::Classic && self.symmetry == Symmetry::None && self.start.is_none() => {
                usize::MAX
            }
            ..=TINY_SIDE if minimal::has_quick_proofs(digging) => TINY_STEPS.1,
            ..=TINY_SIDE => TINY_STEPS.0,
            side if side > INSTANT_UP_TO && self.start.is_some() => STEPS_FROM_LARGE_START,
            _ => STEPS,
        };
        let (mut best, mut idle) = (None::<(usize, Grid)>, 0);
        for _ in 0..steps {
            self.dig(digging, best.is_none(), rng)?;
            let known = best.as_ref().filter(|(_, puzzle)| *puzzle == digging.puzzle);
            let miss = known.map_or_else(|| self.miss(digging), |&(miss, _)| Ok(miss))?;
            if miss == 0 {
                return Ok(true);
            }
            watch.budget.check()?;
            idle = if best.as_ref().is_some_and(|(least, _)| miss >= *least) { idle + 1 } else { 0 };
            best.take_if(|(least, _)| miss <= *least);
            if idle < PATIENCE {
                digging.go_back_to(&best.get_or_insert_with(|| (miss, digging.puzzle.clone())).1);
                let was_given = |at: usize| self.start.as_ref().is_none_or(|start| start.0.cells()[at] != 0);
                let mut blanks = digging.orbits(rng);
                blanks.retain(|&first| digging.puzzle.cells()[first as usize] == 0 && was_given(first as usize));
                blanks.into_iter().take(PUT_BACK).for_each(|first| digging.restore(first));
            } else {
                (*digging, best) = (self.begin(None, watch, rng)?, None);
                digging.stop_saving();
            }
        }
        Ok(false)
    }

    fn dig(&self, digging: &mut Digging<'_>, is_fresh: bool, rng: &mut Rng) -> Result<(), Limit> {
        // Where proofs are instant, it is quicker to dig by them and grade only the result.
        let side = self.shape.side();
        let is_instant = side <= INSTANT_UP_TO && minimal::has_quick_proofs(digging);
        let level = self.holes.level().filter(|&level| level == Difficulty::Singles || !is_instant);
        let floor = self.ranges.floor(self.shape.area(), rng);
        (digging.floor, digging.enough) = (if self.holes == Holes::Minimal { 0 } else { floor }, 0);
        if self.holes == Holes::AnyLevel && self.ranges.rates_each_hole(side) {
            digging.floor = self.ranges.fewest_clues();
            return self.ranges.dig_rated(digging, is_fresh, rng);
        }
        if level == Some(Difficulty::Singles) || is_fresh && (level.is_some() || side > INSTANT_UP_TO) {
            thinning::dig_singles(digging, rng)?;
        }
        match level {
            Some(Difficulty::Singles) => Ok(()),
            Some(level) => levels::dig(digging, level, self.ranges.most_clues(), rng),
            None => {
                if self.holes == Holes::AnyLevel && side > INSTANT_UP_TO && self.ranges.are_set() {
                    (digging.floor, digging.enough) = (self.ranges.fewest_clues(), self.ranges.most_clues());
                }
                minimal::dig(digging, rng)
            }
        }
    }

    /// How far a puzzle is from what was asked.
    fn miss(&self, digging: &Digging<'_>) -> Result<usize, Limit> {
        let is_known =
            |level| level == Difficulty::Singles && self.start.as_ref().is_none_or(|start| start.0.blanks() == 0);
        Ok(match (self.ranges.clue_miss(digging), self.holes.level()) {
            (clues @ 1.., _) => CLUE_MISS + clues,
            (_, Some(level))
                if !is_known(level)
                    && let found = levels::level_of(digging)?
                    && found != Some(level) =>
            {
                // Puzzles that singles do not solve lie close together, so any of them is a step forward.
                CLUE_MISS - usize::from(found != Some(Difficulty::Singles))
            }
            _ => self.ranges.rating_miss(digging)?,
        })
    }
}
