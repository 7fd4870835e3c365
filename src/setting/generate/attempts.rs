//! Digs, and digs again, until a puzzle is as asked.
//!
//! A puzzle that misses gets a few clues back and is dug again, in another order. The result replaces it unless it
//! misses by more. That walk reaches rare puzzles far sooner than fresh grids do, which are drawn only when it stalls.

use std::sync::Arc;

use super::digging::Digging;
use super::minimal::INSTANT_UP_TO;
use super::singles::RANDOM_ORDER_UP_TO;
use super::{Difficulty, Generator, Holes, Symmetry, under};
use crate::engine::control::{Limit, Options};
use crate::engine::cover::{CELL, Cover, Deducer, Strength};
use crate::engine::{rng::Rng, singles::Halt};
use crate::model::{Grid, Placement, Rules};
use crate::setting::explain::{Expert, Score};

/// Orbits that are put back for a step of the walk, and the steps without a gain after which a new grid is drawn.
const PUT_BACK: usize = 3;
const PATIENCE: usize = 100;
/// Too many or too few clues outweigh the wrong level, and that any rating.
const CLUE_MISS: usize = 1000;
/// The miss of a puzzle that is too hard, since its rating is not worked out.
const TOO_HARD: usize = 20;
/// The most that a puzzle which singles solve can rate.
const SINGLES: Score = Score(23);

impl Digging<'_> {
    /// False if the steps run out.
    pub(super) fn walk(&mut self, rng: &mut Rng) -> Result<bool, Limit> {
        let (generator, mut best, mut idle) = (self.generator, None::<(usize, Grid)>, 0);
        let is_classic = generator.rules == Rules::Classic;
        // A level may be out of reach, so the walk has an end.
        let most_steps = match self.shape().side() {
            side if side >= 6 && generator.has_ranges() => usize::MAX,
            // Every level is known to occur here, though one is rare.
            6 if is_classic && generator.symmetry == Symmetry::None && generator.start.is_none() => usize::MAX,
            // About a second's.
            ..=6 if is_classic => 20_000,
            ..=6 => 5_000,
            side if side > INSTANT_UP_TO && generator.start.is_some() => 20,
            _ => 100_000,
        };
        for _ in 0..most_steps {
            self.dig(rng)?;
            let known = best.as_ref().filter(|(_, puzzle)| *puzzle == self.puzzle);
            let miss = known.map_or_else(|| self.miss(), |&(miss, _)| Ok(miss))?;
            if miss == 0 {
                return Ok(true);
            }
            self.budget.check()?;
            idle = if best.as_ref().is_some_and(|(least, _)| miss >= *least) { idle + 1 } else { 0 };
            best.take_if(|(least, _)| miss <= *least);
            if idle < PATIENCE {
                self.start_again(&best.get_or_insert_with(|| (miss, self.puzzle.clone())).1, false);
                let was_given = |at: usize| generator.start.as_ref().is_none_or(|start| start.0.cells()[at] != 0);
                let mut blanks = self.orbits(rng);
                blanks.retain(|&first| self.puzzle.cells()[first as usize] == 0 && was_given(first as usize));
                blanks.into_iter().take(PUT_BACK).for_each(|first| self.restore(first));
            } else {
                let (solution, puzzle, ..) = generator.begin(rng, &self.budget)?;
                (self.solution, best) = (solution, None);
                self.start_again(&puzzle, true);
            }
        }
        Ok(false)
    }

    fn dig(&mut self, rng: &mut Rng) -> Result<(), Limit> {
        let Generator { shape, holes, rules, rating, .. } = self.generator;
        let (is_small, (fewest, most)) = (shape.side() <= INSTANT_UP_TO, self.generator.clue_range());
        // A series spreads over its range of clues. One with no upper end asks for its lower.
        let floor = fewest + rng.below(1 + if most < shape.area() { most - fewest } else { 0 });
        (self.floor, self.enough) = (if *holes == Holes::Minimal { 0 } else { floor }, 0);
        match (*holes, *rating) {
            (Holes::Level(Difficulty::Singles), _) => self.dig_singles(rng),
            // Where proofs are instant, it is quicker to dig by them and grade only the result.
            (Holes::Level(level), _) if !is_small || *rules != Rules::Classic => self.dig_to_level(level, rng),
            // A small puzzle that is dug to the end is seldom too hard, unless even singles may be.
            (Holes::AnyLevel, Some(range)) if !is_small || range.1 < SINGLES => self.dig_to_rating(range, rng),
            _ if is_small => self.dig_small_to_minimal(rng),
            _ => self.dig_to_minimal(rng),
        }
    }

    /// Makes the holes for which methods up to `level` prove that the solution is still unique. A large puzzle is left
    /// as soon as it has that level and few enough clues.
    pub(super) fn dig_to_level(&mut self, level: Difficulty, rng: &mut Rng) -> Result<(), Limit> {
        let (is_large, (_, most)) = (self.shape().side() > RANDOM_ORDER_UP_TO, self.generator.clue_range());
        if self.is_fresh {
            self.dig_singles(rng)?;
        }
        self.thin(rng, &|digging, first| {
            Ok(digging.grade(Some(first), level)?.map(|grade| is_large && grade == level && digging.clues <= most))
        })
    }

    /// Makes only the holes that leave a puzzle unique and not too hard. After the quick dig, it stops once in range.
    fn dig_to_rating(&mut self, (easiest, hardest): (Score, Score), rng: &mut Rng) -> Result<(), Limit> {
        let ((fewest, most), allows_singles) = (self.generator.clue_range(), hardest >= SINGLES);
        self.floor = fewest;
        if allows_singles && self.is_fresh {
            self.dig_singles(rng)?;
        }
        self.thin(rng, &|digging, _| {
            let is_unique = digging.is_unique(&digging.puzzle, &digging.budget.options())? == Some(true);
            let score = if is_unique { digging.score_up_to(hardest)? } else { None };
            Ok(score.map(|score| allows_singles && score >= easiest && digging.clues <= most))
        })
    }

    /// How far the puzzle is from what was asked.
    fn miss(&self) -> Result<usize, Limit> {
        let (generator, (fewest, most)) = (self.generator, self.generator.clue_range());
        if !(fewest..=most).contains(&self.clues) {
            return Ok(CLUE_MISS + self.clues.abs_diff(self.clues.clamp(fewest, most)));
        }
        if let Holes::Level(level) = generator.holes
            && (level != Difficulty::Singles || !self.starts_full())
            && let found = self.grade(None, Difficulty::Search)?
            && found != Some(level)
        {
            // Puzzles that singles do not solve lie close together, so any of them is a step forward.
            return Ok(CLUE_MISS - usize::from(found != Some(Difficulty::Singles)));
        }
        let Some((easiest, hardest)) = generator.rating else { return Ok(0) };
        Ok(self.score_up_to(hardest)?.map_or(TOO_HARD, |score| easiest.0.saturating_sub(score.0).into()))
    }

    /// The level of a puzzle that had one solution before it lost an orbit, if methods up to `level` prove that it
    /// still has. One that needs a subset of more than four lies between two levels.
    pub(super) fn grade(&self, lost: Option<u32>, level: Difficulty) -> Result<Option<Difficulty>, Limit> {
        let (budget, (grid, board)) = (&self.budget, self.after_singles()?);
        if board.blanks() == 0 {
            return Ok(Some(Difficulty::Singles));
        }
        let problem = under(&self.generator.rules, &grid);
        let cover = Arc::new(Cover::new(&grid, &board, problem.conditions(), budget)?);
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Singles, budget)?;
        let is_consistent = |deducer: &mut Deducer| match deducer.settle(budget) {
            Err(Halt::GaveUp(limit)) => Err(limit),
            settled => Ok(settled.is_ok()),
        };
        for (strength, grade) in [
            (Strength::Singles, Difficulty::Singles),
            (Strength::Intersections, Difficulty::Intersections),
            (Strength::Subsets, Difficulty::Subsets),
        ] {
            deducer.strength = strength;
            let is_solved = is_consistent(&mut deducer)? && deducer.live.placed().count() == cover.cells();
            if is_solved || level == grade {
                let quads_do = || problem.basic_steps(&Options::default()).is_ok_and(|mut it| it.level().is_some());
                return Ok((is_solved && (grade != Difficulty::Subsets || quads_do())).then_some(grade));
            }
        }
        // A second solution would have to differ at a lost clue. Unlike a full search, trying only the other symbols
        // there takes bounded time at any size.
        let (fixpoint, lost) = (deducer.live.trail().len(), lost.into_iter().flat_map(|first| self.orbit(first)));
        let clues = lost.map(|at| Placement::new(self.shape().cell_at(at), self.solution.cells()[at]));
        for clue in clues.filter_map(|clue| cover.option_for(clue)) {
            let options = deducer.live.options_of(cover.options()[clue as usize][CELL]);
            for rival in Vec::from_iter(options.filter(|&option| option != clue)) {
                deducer.live.place(rival);
                if is_consistent(&mut deducer)? {
                    return Ok(None);
                }
                deducer.undo_to(fixpoint);
            }
        }
        Ok(Some(Difficulty::Search))
    }

    /// The rating of the puzzle, unless that is above `ceiling`.
    fn score_up_to(&self, ceiling: Score) -> Result<Option<Score>, Limit> {
        let problem = under(&self.generator.rules, &self.puzzle);
        let mut expert = Expert::new(&problem, Some(self.solution.clone()), &self.budget.options());
        Ok(expert.finish(ceiling)?.then(|| expert.least_rating()))
    }
}
