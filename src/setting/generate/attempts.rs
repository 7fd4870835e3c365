//! Digs, and digs again, until a puzzle is as asked.
//!
//! A puzzle that misses gets a few clues back and is dug again, in another order. The result replaces it unless it
//! misses by more. That walk reaches rare puzzles far sooner than fresh grids do, which are drawn only when it stalls.

use std::time::Duration;

use super::digging::{Digging, Save, Saved};
use super::minimal::INSTANT_UP_TO;
use super::{Difficulty, Generated, Generator, Holes, Symmetry, solution, under};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::model::{Grid, Rules};
use crate::setting::explain::{Expert, Score};

/// Orbits that are put back for a step of the walk, and the steps without a gain after which a new grid is drawn.
const PUT_BACK: usize = 3;
const PATIENCE: usize = 100;
/// Ranges may be out of reach, so they get this long if there is no time limit.
const TIME_FOR_RANGES: Duration = Duration::from_secs(30);
/// Too many or too few clues outweigh the wrong level, and that any rating.
const CLUE_MISS: usize = 1000;
/// The miss of a puzzle that is too hard, since its rating is not worked out.
const TOO_HARD: usize = 20;
/// The most that a puzzle which singles solve can rate.
const SINGLES: Score = Score(23);

/// Under a checkpoint, the dig to go on from if there is one, and how to save it.
type Kept<'a> = Option<(Option<Saved>, Save<'a>)>;

impl Generator {
    pub(super) fn make(&self, seed: u64, index: u64, options: &Options, kept: Kept<'_>) -> Result<Generated, Limit> {
        let (saved, save) = kept.unzip();
        let time_limit = options.time_limit.or(self.has_ranges().then_some(TIME_FOR_RANGES));
        let (watched, mut rng) = (Budget::new(&Options { time_limit, ..options.clone() }), Rng::stream(seed, index));
        let _grids = watched.reserve(self.bytes_for_a_puzzle() + save.map_or(0, |_| 5 * self.shape.area()))?;
        let saved = saved.flatten().map_or_else(|| self.begin(&mut rng, &watched), Ok)?;
        let mut digging = Digging::new(self, saved, &watched, save);
        let reached = match self.holes {
            Holes::Random(share) => {
                digging.blank_at_random(share, &mut rng);
                Ok(true)
            }
            _ => digging.finish(&mut Rng::stream(!seed, index)),
        };
        let Digging { puzzle, solution, .. } = digging;
        Ok(Generated { puzzle, solution, is_as_asked: reached == Ok(true), limit: reached.err() })
    }

    fn begin(&self, rng: &mut Rng, budget: &Budget) -> Result<Saved, Limit> {
        let Some((start, solution)) = self.start.as_deref() else {
            budget.check()?;
            let solution = solution::full_grid(self.shape, &self.rules, rng, budget)?;
            return Ok((solution.parallel_clone(), solution, Default::default(), Default::default()));
        };
        let mut puzzle = Grid::empty(self.shape);
        for given in (0..self.shape.area()).filter(|&at| start.cells()[at] != 0) {
            self.symmetry.orbit(self.shape, given).for_each(|at| puzzle.cells_mut()[at] = solution.cells()[at]);
        }
        Ok((solution.parallel_clone(), puzzle, Default::default(), Default::default()))
    }

    /// A level may be out of reach, so a walk has an end.
    fn most_steps(&self) -> usize {
        let is_classic = self.rules == Rules::Classic;
        match self.shape.side() {
            side if side >= 6 && self.has_ranges() => usize::MAX,
            // Every level is known to occur here, though one is rare.
            6 if is_classic && self.symmetry == Symmetry::None && self.start.is_none() => usize::MAX,
            // About a second's.
            ..=6 if is_classic => 20_000,
            ..=6 => 5_000,
            side if side > INSTANT_UP_TO && self.start.is_some() => 20,
            _ => 100_000,
        }
    }
}

impl Digging<'_> {
    /// False if the steps run out.
    pub(super) fn walk(&mut self, rng: &mut Rng) -> Result<bool, Limit> {
        let (generator, mut best, mut idle) = (self.generator, None::<(usize, Grid)>, 0);
        for _ in 0..generator.most_steps() {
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

    /// The rating of the puzzle, unless that is above `ceiling`.
    fn score_up_to(&self, ceiling: Score) -> Result<Option<Score>, Limit> {
        let problem = under(&self.generator.rules, &self.puzzle);
        let mut expert = Expert::new(&problem, Some(self.solution.clone()), &self.budget.options());
        Ok(expert.finish(ceiling)?.then(|| expert.least_rating()))
    }
}
