//! A puzzle while its holes are made.
//!
//! Digging goes in stages. Each has its own random numbers and counts what it has tried, so it can go on from a saved
//! state to the same puzzle.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Generated, Generator, Holes, Symmetry, solution};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::engine::singles::{Board, Halt};
use crate::model::{Grid, Shape};

/// The least time between two saves. It is also at least this many times what a save takes.
const SAVE_GAP: (Duration, u32) = (Duration::from_secs(1), 20);
/// Smaller puzzles are dug in less time than it takes to report on them.
const REPORTED_FROM: usize = 10;
/// Ranges may be out of reach, so once there is a full grid they get this long if there is no time limit.
const TIME_FOR_RANGES: Duration = Duration::from_secs(30);
/// The number of the stage after the last.
const FINISHED: u32 = u32::MAX;

/// The solution, the puzzle, [`Digging::needed`] and the stage.
type Saved = (Grid, Grid, BTreeSet<u32>, Stage);
type Save<'a> = &'a (dyn Fn(&Digging<'_>) + Sync);
/// Under a checkpoint, the dig to go on from if there is one, and how to save it.
type Kept<'a> = Option<(Option<Saved>, Save<'a>)>;
type Dig<'a, 'b> = &'a dyn Fn(&mut Digging<'b>, &mut Rng) -> Result<(), Limit>;
/// Sees the puzzle without an orbit. It says `None` if that must go back, and otherwise whether to stop.
type Judge<'a> = &'a dyn Fn(&Digging<'_>, u32) -> Result<Option<bool>, Limit>;

pub(super) struct Digging<'a> {
    pub(super) generator: &'a Generator,
    pub(super) puzzle: Grid,
    pub(super) solution: Grid,
    pub(super) clues: usize,
    /// No hole is made that would leave fewer clues.
    pub(super) floor: usize,
    /// Stages that may not end are left once there are no more clues than this.
    pub(super) enough: usize,
    /// The orbits that are proved to be needed, by their first cells.
    pub(super) needed: BTreeSet<u32>,
    pub(super) stage: Stage,
    stages_begun: u32,
    /// Whether this attempt is the first on its full grid.
    pub(super) is_fresh: bool,
    /// It reports to no one, so that the solves of trial puzzles do not show as progress.
    pub(super) budget: Budget,
    watched: &'a Budget,
    save: Option<Save<'a>>,
    /// `None` after the first attempt, from which alone a dig can go on.
    save_at: Option<Instant>,
}

/// How far the current stage has come.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stage {
    number: u32,
    pub(super) tried: usize,
    /// Of a stage that digs blocks: how many have been solved, and how often their size was halved.
    pub(super) blocks: (usize, u32),
    /// The rows and columns of the holes of a stage that digs the full grid afresh.
    pub(super) draft: Vec<[u16; 2]>,
}

impl Generator {
    pub(super) fn make(&self, seed: u64, index: u64, options: &Options, kept: Kept<'_>) -> Result<Generated, Limit> {
        let ((saved, save), watched, mut rng) = (kept.unzip(), &Budget::new(options), Rng::stream(seed, index));
        let _grids = watched.reserve(self.bytes_for_a_puzzle() + save.map_or(0, |_| 5 * self.shape.area()))?;
        let (solution, puzzle, needed, stage) = saved.flatten().map_or_else(|| self.begin(&mut rng, watched), Ok)?;
        let time_limit = watched.options().time_limit.or(self.has_ranges().then_some(TIME_FOR_RANGES));
        let mut digging = Digging {
            generator: self,
            clues: self.shape.area() - puzzle.blanks(),
            puzzle,
            solution,
            floor: 0,
            enough: 0,
            needed,
            stage,
            stages_begun: 0,
            is_fresh: true,
            budget: Budget::new(&Options { time_limit, ..watched.options() }),
            watched,
            save,
            save_at: save.map(|_| Instant::now() + SAVE_GAP.0),
        };
        let mut reached = Ok(true);
        match self.holes {
            Holes::Random(share) => digging.blank_at_random(share, &mut rng),
            _ if digging.stage.number == FINISHED => (),
            _ => reached = digging.finish(&mut Rng::stream(!seed, index)),
        }
        let Digging { puzzle, solution, .. } = digging;
        Ok(Generated { puzzle, solution, is_as_asked: reached == Ok(true), limit: reached.err() })
    }

    pub(super) fn begin(&self, rng: &mut Rng, budget: &Budget) -> Result<Saved, Limit> {
        let Some((start, solution)) = self.start.as_deref() else {
            let solution = budget.check().and_then(|()| solution::full_grid(self.shape, &self.rules, rng, budget))?;
            return Ok((solution.parallel_clone(), solution, BTreeSet::new(), Stage::default()));
        };
        let mut puzzle = Grid::empty(self.shape);
        for given in (0..self.shape.area()).filter(|&at| start.cells()[at] != 0) {
            self.symmetry.orbit(self.shape, given).for_each(|at| puzzle.cells_mut()[at] = solution.cells()[at]);
        }
        Ok((solution.parallel_clone(), puzzle, BTreeSet::new(), Stage::default()))
    }
}

impl<'a> Digging<'a> {
    pub(super) fn shape(&self) -> Shape {
        self.generator.shape
    }

    pub(super) fn starts_full(&self) -> bool {
        self.generator.start.as_ref().is_none_or(|start| start.0.blanks() == 0)
    }

    /// Digs, and then saves a slow result, or what could go on.
    fn finish(&mut self, rng: &mut Rng) -> Result<bool, Limit> {
        let (first_due, reached) = (self.save_at, self.walk(rng));
        if reached == Ok(true) {
            (self.stage.number, self.save_at) = (FINISHED, first_due.filter(|&due| due < Instant::now()));
        }
        self.save_at.and(self.save).inspect(|save| save(self));
        reached
    }

    /// Runs a stage, unless it was finished before the state was saved.
    pub(super) fn run(&mut self, rng: &mut Rng, stage: Dig<'_, 'a>) -> Result<(), Limit> {
        let mut rng = Rng::new(rng.next_u64());
        self.stages_begun += 1;
        if self.stages_begun > self.stage.number && self.clues > self.enough {
            stage(self, &mut rng)?;
            self.stage = Stage { number: self.stages_begun, ..Stage::default() };
        }
        Ok(())
    }

    /// A stage that tries one orbit at a time, in random order.
    pub(super) fn thin(&mut self, rng: &mut Rng, judge: Judge<'_>) -> Result<(), Limit> {
        self.run(rng, &|digging, rng| {
            let orbits = digging.orbits(rng);
            for &first in orbits.iter().skip(digging.stage.tried) {
                if digging.blank(first) {
                    match judge(digging, first).inspect_err(|_| digging.restore(first))? {
                        None => digging.restore(first),
                        Some(true) => break,
                        Some(false) => {}
                    }
                }
                digging.advance(1, orbits.len())?;
            }
            Ok(())
        })
    }

    /// Counts some more of `all` as tried. This is where progress is reported, the state saved and a limit met.
    pub(super) fn advance(&mut self, tried: usize, all: usize) -> Result<(), Limit> {
        self.stage.tried += tried;
        if self.shape().side() < REPORTED_FROM {
            return Ok(());
        }
        self.watched.track(|tracker| {
            tracker.cells_left = self.clues.min(self.shape().area() - self.stage.draft.len());
            tracker.set_pieces(Some((self.stage.tried, all)), false);
        });
        if let Some(save) = self.save.filter(|_| self.save_at.is_some_and(|due| due < Instant::now())) {
            let started = Instant::now();
            save(self);
            self.save_at = Some(Instant::now() + SAVE_GAP.0.max(SAVE_GAP.1 * started.elapsed()));
        }
        self.budget.check()
    }

    pub(super) fn start_again(&mut self, puzzle: &Grid, is_fresh: bool) {
        self.puzzle.cells_mut().copy_from_slice(puzzle.cells());
        (self.clues, self.is_fresh) = (self.shape().area() - puzzle.blanks(), is_fresh);
        (self.needed, self.stage, self.stages_begun, self.save_at) = Default::default();
    }

    /// The first cell of every orbit, blank or not, in random order.
    pub(super) fn orbits(&self, rng: &mut Rng) -> Vec<u32> {
        let is_first = |&first: &u32| self.orbit(first).all(|other| other >= first as usize);
        let mut firsts: Vec<_> = (0..self.shape().area() as u32).filter(is_first).collect();
        rng.shuffle(&mut firsts);
        firsts
    }

    #[inline]
    pub(super) fn orbit(&self, first: u32) -> impl Iterator<Item = usize> + use<> {
        self.generator.symmetry.orbit(self.shape(), first as usize)
    }

    pub(super) fn can_blank(&self, first: u32) -> bool {
        self.puzzle.cells()[first as usize] != 0 && self.clues >= self.floor + self.orbit(first).count()
    }

    /// False if the orbit is blank already, or the floor keeps it.
    pub(super) fn blank(&mut self, first: u32) -> bool {
        let can_blank = self.can_blank(first);
        for at in self.orbit(first).filter(|_| can_blank) {
            (self.puzzle.cells_mut()[at], self.clues) = (0, self.clues - 1);
        }
        can_blank
    }

    pub(super) fn restore(&mut self, first: u32) {
        for at in self.orbit(first) {
            self.clues += usize::from(self.puzzle.cells()[at] == 0);
            self.puzzle.cells_mut()[at] = self.solution.cells()[at];
        }
    }

    /// The puzzle with the singles of its usual houses placed.
    pub(super) fn after_singles(&self) -> Result<(Grid, Board), Limit> {
        let mut grid = self.puzzle.parallel_clone();
        let mut board = Board::new(&grid, &self.budget)?.ok_or(Limit::NoMethod)?;
        match board.place_singles(&mut grid, &self.budget) {
            Err(Halt::GaveUp(limit)) => Err(limit),
            _ => Ok((grid, board)),
        }
    }

    /// Digs to a share of blanks, or as nearly as the orbits allow. Every such set of holes is as likely as any other.
    fn blank_at_random(&mut self, share: f64, rng: &mut Rng) {
        self.floor = self.shape().area() - (share * self.shape().area() as f64).round() as usize;
        if self.generator.symmetry != Symmetry::None {
            return self.orbits(rng).into_iter().for_each(|first| _ = self.blank(first));
        }
        let (mut holes, mut clues) = (self.clues.saturating_sub(self.floor), self.clues);
        for cell in self.puzzle.cells_mut().iter_mut().rev().filter(|cell| **cell != 0) {
            let blank = rng.below(clues) < holes;
            (holes, clues) = (holes - usize::from(blank), clues - 1);
            *cell *= u16::from(!blank);
        }
    }
}
