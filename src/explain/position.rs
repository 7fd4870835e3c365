//! A grid part-way through an explanation.
//!
//! The candidates are those of the solver's [`Board`], less the few that the problem excludes or steps have removed.
//! They are never listed, so memory follows the cells however many candidates there are. Constraints go by their
//! [keys](Shape::constraint_key).

use std::collections::HashSet;

use rayon::prelude::*;

use super::ExplainError;
use crate::control::{Budget, Limit, Reservation};
use crate::grid::{BOX, CELL, CELLS_PER_TASK, COL, Cell, Grid, House, Placement, Problem, ROW, Shape};
use crate::singles::Board;

/// Counting stops here: no technique needs to tell larger counts apart, and they only put off a recount.
const COUNT_CAP: u8 = 16;
/// In place of the count of a constraint that is met.
const MET: u8 = u8::MAX;
/// For the grid, the counts and the queues of the agenda.
const BYTES_PER_CELL: usize = 16;

pub(super) struct Position {
    pub(super) grid: Grid,
    pub(super) board: Board,
    pub(super) removed: HashSet<Placement>,
    /// For each constraint, a lower bound on its candidates while it is open.
    at_least: Vec<u8>,
    _memory: Reservation,
}

impl Position {
    pub(super) fn new(problem: &Problem<'_>, budget: &Budget) -> Result<Self, ExplainError> {
        let givens = problem.givens();
        givens.check()?;
        let _memory = budget.reserve(BYTES_PER_CELL * givens.shape().area())?;
        let board = Board::new(givens, budget)?.expect("the givens do not clash");
        let (grid, removed) = (givens.parallel_clone(), problem.excluded().iter().copied().collect());
        let mut position = Self { grid, board, removed, at_least: Vec::new(), _memory };
        position.at_least = position.count_all(budget)?;
        Ok(position)
    }

    fn count_all(&self, budget: &Budget) -> Result<Vec<u8>, Limit> {
        let mut counts = vec![0; self.constraints() as usize];
        counts.par_chunks_mut(CELLS_PER_TASK).enumerate().try_for_each(|(task, counts)| {
            let keys = (task * CELLS_PER_TASK) as u32..;
            counts.iter_mut().zip(keys).for_each(|(count, key)| *count = self.count(key));
            budget.check()
        })?;
        Ok(counts)
    }

    pub(super) fn shape(&self) -> Shape {
        self.grid.shape()
    }

    pub(super) fn constraints(&self) -> u32 {
        4 * self.shape().area() as u32
    }

    pub(super) fn cell_key(&self, cell: Cell) -> u32 {
        self.shape().constraint_key(CELL, cell.row, cell.col)
    }

    /// The constraint that a house holds a symbol, counted from 0.
    pub(super) fn house_key(&self, house: House, symbol: usize) -> u32 {
        match house {
            House::Row(index) => self.shape().constraint_key(ROW, index, symbol),
            House::Col(index) => self.shape().constraint_key(COL, index, symbol),
            House::Box(index) => self.shape().constraint_key(BOX, index, symbol),
        }
    }

    /// Where a constraint comes when the grid is scanned as a person would: cell by cell, and then symbol by symbol.
    pub(super) fn scan_order(&self, key: u32) -> u32 {
        let (kind, house, item) = self.shape().constraint_parts(key);
        if kind == CELL { key } else { self.shape().constraint_key(kind, item, house) }
    }

    /// Visits the candidates of a constraint in order, until `visit` returns false. Says whether it is open.
    #[inline]
    pub(super) fn visit(&self, key: u32, mut visit: impl FnMut(Placement) -> bool) -> bool {
        self.board.visit_if_open(key, |candidate| self.removed.contains(&candidate) || visit(candidate))
    }

    pub(super) fn candidates(&self, key: u32) -> Vec<Placement> {
        self.first_candidates(key, usize::MAX)
    }

    pub(super) fn first_candidates(&self, key: u32, limit: usize) -> Vec<Placement> {
        let mut found = Vec::new();
        self.visit(key, |candidate| {
            found.push(candidate);
            found.len() < limit
        });
        found
    }

    pub(super) fn is_met(&self, key: u32) -> bool {
        self.at_least[key as usize] == MET
    }

    /// False only if the constraint is met or has more candidates than this.
    pub(super) fn may_have_at_most(&self, key: u32, candidates: usize) -> bool {
        usize::from(self.at_least[key as usize]) <= candidates
    }

    /// No open constraint has fewer candidates than this.
    pub(super) fn fewest_candidates(&self) -> usize {
        self.at_least.iter().copied().fold(MET, u8::min).into()
    }

    /// Tightens the bound of a constraint, and says whether it has no candidate left.
    pub(super) fn recount_finds_none(&mut self, key: u32) -> bool {
        self.at_least[key as usize] = self.count(key);
        self.at_least[key as usize] == 0
    }

    fn count(&self, key: u32) -> u8 {
        let mut count = 0;
        let is_open = self.visit(key, |_| {
            count += 1;
            count < COUNT_CAP
        });
        if is_open { count } else { MET }
    }

    /// Places a candidate, and returns those that it rules out, some of them twice.
    pub(super) fn place(&mut self, placed: Placement) -> Vec<Placement> {
        let mut lost = Vec::with_capacity(32);
        for key in self.board.keys_of(placed) {
            self.visit(key, |rival| {
                lost.extend((rival != placed).then_some(rival));
                true
            });
            self.at_least[key as usize] = MET;
        }
        self.board.place_option(placed, &mut self.grid);
        lost.iter().for_each(|&rival| self.discount(rival));
        lost
    }

    pub(super) fn remove(&mut self, candidate: Placement) {
        self.removed.insert(candidate);
        self.discount(candidate);
    }

    fn discount(&mut self, candidate: Placement) {
        for key in self.board.keys_of(candidate) {
            let count = &mut self.at_least[key as usize];
            *count = count.saturating_sub((*count != MET).into());
        }
    }
}

pub(super) fn house_of(kind: usize, index: usize) -> House {
    match kind {
        ROW => House::Row(index),
        COL => House::Col(index),
        _ => House::Box(index),
    }
}
