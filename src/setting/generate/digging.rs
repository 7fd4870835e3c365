//! A puzzle while its holes are made.
//!
//! Digging goes in stages. Each has its own random numbers and counts what it has tried, so it can go on from a saved
//! state to the same puzzle.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::symmetry::Symmetry;
use crate::engine::control::{Budget, Limit, Options, Reservation};
use crate::engine::rng::Rng;
use crate::engine::singles::{Board, Halt};
use crate::model::{Conditions, Grid, Placement, Problem, Shape};

/// The least time between two saves. It is also at least this many times what a save takes.
const SAVE_GAP: (Duration, u32) = (Duration::from_secs(1), 20);
/// Smaller puzzles are dug in less time than it takes to report on them.
const REPORTED_FROM: usize = 10;

pub(super) struct Digging<'a> {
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
    pub(super) starts_full: bool,
    pub(super) conditions: Conditions,
    pub(super) symmetry: Symmetry,
    pub(super) budget: &'a Budget,
    watch: &'a Watch<'a>,
    /// `None` once the stages are no longer those of the first attempt, from which alone a dig can go on.
    save_at: Option<Instant>,
}

/// How far the current stage has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Stage {
    number: u32,
    pub(super) tried: usize,
    /// Of a stage that digs blocks: how many have been solved, and how often their size was halved.
    pub(super) blocks: (usize, u32),
    /// The rows and columns of the holes of a stage that digs the full grid afresh.
    pub(super) draft: Vec<[u16; 2]>,
}

pub(super) type Save<'a> = &'a (dyn Fn(&Digging<'_>) + Sync);

/// The limits of one puzzle, who watches it and where it is saved.
pub(super) struct Watch<'a> {
    /// It reports to no one, so that the solves of trial puzzles do not show as progress.
    pub(super) budget: Budget,
    watched: Budget,
    save: Option<(Save<'a>, Instant)>,
    _grids: Reservation,
}

impl<'a> Watch<'a> {
    /// Sets `bytes` aside for the generator's own grids.
    pub(super) fn new(watched: Budget, bytes: usize, save: Option<Save<'a>>) -> Result<Self, Limit> {
        let (_grids, mut options) = (watched.reserve(bytes)?, watched.options());
        options.memory_limit = options.memory_limit.map(|limit| limit - bytes as u64);
        let save = save.map(|save| (save, Instant::now() + SAVE_GAP.0));
        Ok(Self { budget: Budget::new(&options), watched, save, _grids })
    }
}

impl<'a> Digging<'a> {
    pub(super) fn new(
        puzzle: Grid,
        solution: Grid,
        conditions: Conditions,
        symmetry: Symmetry,
        watch: &'a Watch<'a>,
    ) -> Self {
        Self {
            clues: puzzle.shape().area() - puzzle.blanks(),
            puzzle,
            solution,
            floor: 0,
            enough: 0,
            needed: BTreeSet::new(),
            stage: Stage::default(),
            stages_begun: 0,
            starts_full: true,
            conditions,
            symmetry,
            budget: &watch.budget,
            watch,
            save_at: watch.save.map(|(_, first)| first),
        }
    }

    pub(super) fn shape(&self) -> Shape {
        self.solution.shape()
    }

    pub(super) fn problem<'b>(&self, puzzle: &'b Grid) -> Problem<'b> {
        Problem::under(self.conditions.clone(), puzzle)
    }

    /// What is left of the limits.
    pub(super) fn options(&self) -> Options {
        self.budget.options()
    }

    /// Runs a stage, unless it was finished before the state was saved.
    pub(super) fn run(
        &mut self,
        rng: &mut Rng,
        stage: impl FnOnce(&mut Self, &mut Rng) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let mut rng = Rng::new(rng.next_u64());
        self.stages_begun += 1;
        if self.stages_begun > self.stage.number && self.clues > self.enough {
            stage(self, &mut rng)?;
            self.stage = Stage { number: self.stages_begun, ..Stage::default() };
        }
        Ok(())
    }

    /// Counts some more of `all` as tried. This is where progress is reported, the state saved and a limit met.
    pub(super) fn advance(&mut self, tried: usize, all: usize) -> Result<(), Limit> {
        self.stage.tried += tried;
        if self.shape().side() < REPORTED_FROM {
            return Ok(());
        }
        self.watch.watched.report(|monitor| {
            monitor.set_cells_left(self.clues.min(self.shape().area() - self.stage.draft.len()));
            monitor.track(|tracker| tracker.set_pieces(Some((self.stage.tried, all)), false));
        });
        if let Some(((save, _), due)) = self.watch.save.zip(self.save_at)
            && let now = Instant::now()
            && due < now
        {
            save(self);
            self.save_at = Some(Instant::now() + SAVE_GAP.0.max(SAVE_GAP.1 * now.elapsed()));
        }
        self.budget.check()
    }

    /// Saves what is worth keeping of a dig that has ended.
    pub(super) fn end(&mut self, is_finished: bool) {
        let Some((save, first_due)) = self.watch.save else { return };
        if is_finished {
            self.stage.number = u32::MAX;
        }
        let is_worth_it = if is_finished { first_due < Instant::now() } else { self.save_at.is_some() };
        if is_worth_it {
            save(self);
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.stage.number == u32::MAX
    }

    pub(super) fn stop_saving(&mut self) {
        self.save_at = None;
    }

    /// Starts another attempt, from an earlier puzzle with the same solution.
    pub(super) fn go_back_to(&mut self, puzzle: &Grid) {
        self.puzzle.cells_mut().copy_from_slice(puzzle.cells());
        self.clues = self.shape().area() - puzzle.blanks();
        (self.needed, self.stage, self.stages_begun, self.starts_full, self.save_at) = Default::default();
    }

    pub(super) fn take_draft_if_sparser(&mut self) {
        let (shape, draft) = (self.shape(), &self.stage.draft);
        if shape.area() - draft.len() < self.clues {
            let cells = self.puzzle.cells_mut();
            cells.copy_from_slice(self.solution.cells());
            draft.iter().for_each(|&[row, col]| cells[usize::from(row) * shape.side() + usize::from(col)] = 0);
            self.clues = shape.area() - draft.len();
        }
    }

    /// The first cell of every orbit, blank or not, in random order.
    pub(super) fn orbits(&self, rng: &mut Rng) -> Vec<u32> {
        let is_first = |&first: &u32| self.orbit(first).all(|other| other >= first as usize);
        let mut firsts: Vec<_> = (0..self.shape().area() as u32).filter(is_first).collect();
        rng.shuffle(&mut firsts);
        firsts
    }

    #[inline]
    pub(super) fn orbit(&self, first: u32) -> impl Iterator<Item = usize> + Clone + use<> {
        self.symmetry.orbit(self.shape(), first as usize)
    }

    /// What the solution has in an orbit.
    pub(super) fn placements(&self, first: u32) -> impl Iterator<Item = Placement> {
        self.orbit(first).map(|at| Placement::new(self.shape().cell_at(at), self.solution.cells()[at]))
    }

    #[inline]
    pub(super) fn can_blank(&self, first: u32) -> bool {
        self.puzzle.cells()[first as usize] != 0 && self.clues >= self.floor + self.orbit(first).count()
    }

    /// False if the orbit is blank already, or the floor keeps it.
    #[inline]
    pub(super) fn blank(&mut self, first: u32) -> bool {
        let can_blank = self.can_blank(first);
        for at in self.orbit(first).filter(|_| can_blank) {
            (self.puzzle.cells_mut()[at], self.clues) = (0, self.clues - 1);
        }
        can_blank
    }

    #[inline]
    pub(super) fn restore(&mut self, first: u32) {
        for at in self.orbit(first) {
            self.clues += usize::from(self.puzzle.cells()[at] == 0);
            self.puzzle.cells_mut()[at] = self.solution.cells()[at];
        }
    }

    /// The puzzle with the singles of its usual houses placed.
    pub(super) fn after_singles(&self) -> Result<(Grid, Board), Limit> {
        let mut grid = self.puzzle.parallel_clone();
        let mut board = Board::new(&grid, self.budget)?.ok_or(Limit::NoMethod)?;
        match board.place_singles(&mut grid, self.budget) {
            Err(Halt::GaveUp(limit)) => Err(limit),
            _ => Ok((grid, board)),
        }
    }

    /// Digs down to the floor, or as nearly as the orbits allow. Every such set of holes is as likely as any other.
    pub(super) fn blank_at_random(&mut self, rng: &mut Rng) {
        if self.symmetry != Symmetry::None {
            return self.orbits(rng).into_iter().for_each(|first| _ = self.blank(first));
        }
        let (mut holes, mut clues) = (self.clues.saturating_sub(self.floor), self.clues);
        self.clues -= holes;
        for cell in self.puzzle.cells_mut().iter_mut().rev().filter(|cell| **cell != 0) {
            let blank = rng.below(clues) < holes;
            (holes, clues) = (holes - usize::from(blank), clues - 1);
            *cell *= u16::from(!blank);
        }
    }
}
