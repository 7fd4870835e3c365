//! A puzzle while its holes are made.

use super::symmetry::Symmetry;
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::engine::singles::{Board, Halt};
use crate::model::{Conditions, Grid, Placement, Rules};

pub(super) struct Digging<'a> {
    pub(super) puzzle: Grid,
    pub(super) solution: &'a Grid,
    pub(super) conditions: Conditions,
    pub(super) symmetry: Symmetry,
    pub(super) budget: &'a Budget,
}

impl<'a> Digging<'a> {
    pub(super) fn new(
        start: Option<&Grid>,
        solution: &'a Grid,
        rules: &Rules,
        symmetry: Symmetry,
        budget: &'a Budget,
    ) -> Self {
        let (puzzle, conditions) =
            (start.unwrap_or(solution).parallel_clone(), Conditions { rules: rules.clone(), ..Conditions::default() });
        let mut digging = Self { puzzle, solution, conditions, symmetry, budget };
        let clues = start.iter().flat_map(|start| start.cells().iter().enumerate()).filter(|(_, value)| **value != 0);
        clues.for_each(|(index, _)| digging.restore(index));
        digging
    }

    /// The first cell of each orbit that has clues, in random order.
    pub(super) fn orbits(&self, rng: &mut Rng) -> Vec<usize> {
        let mut firsts = rng.permutation(0..self.puzzle.shape().area());
        firsts.retain(|&first| self.puzzle.cells()[first] != 0 && self.orbit(first).all(|other| other >= first));
        firsts
    }

    #[inline]
    pub(super) fn orbit(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        self.symmetry.orbit(self.solution.shape(), index)
    }

    /// What the solution has in an orbit.
    pub(super) fn clues(&self, index: usize) -> impl Iterator<Item = Placement> {
        self.orbit(index).map(|at| Placement::new(self.solution.shape().cell_at(at), self.solution.cells()[at]))
    }

    #[inline]
    pub(super) fn blank(&mut self, index: usize) {
        self.orbit(index).for_each(|at| self.puzzle.cells_mut()[at] = 0);
    }

    #[inline]
    pub(super) fn restore(&mut self, index: usize) {
        self.orbit(index).for_each(|at| self.puzzle.cells_mut()[at] = self.solution.cells()[at]);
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

    /// Tells the monitor the clues, and how many of this pass's orbits have been tried.
    pub(super) fn report(&self, tried: usize, all: usize) {
        self.budget.report(|monitor| {
            monitor.set_cells_left(self.puzzle.shape().area() - self.puzzle.blanks());
            monitor.track(|tracker| tracker.set_pieces(Some((tried, all)), false));
        });
    }

    /// Makes this many holes in all, or as nearly as the orbits allow. Every such set is as likely as any other.
    pub(super) fn blank_at_random(&mut self, holes: usize, rng: &mut Rng) {
        let blanks = self.puzzle.blanks();
        let (mut holes, mut clues) = (holes.saturating_sub(blanks), self.puzzle.shape().area() - blanks);
        if self.symmetry == Symmetry::None {
            for cell in self.puzzle.cells_mut().iter_mut().rev().filter(|cell| **cell != 0) {
                let blank = rng.below(clues) < holes;
                (holes, clues) = (holes - usize::from(blank), clues - 1);
                *cell *= u16::from(!blank);
            }
            return;
        }
        for first in self.orbits(rng) {
            if let Some(left) = holes.checked_sub(self.orbit(first).count()) {
                holes = left;
                self.blank(first);
            }
        }
    }
}
