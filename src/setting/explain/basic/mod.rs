//! Singles, intersections and subsets on a grid of any size.
//!
//! The candidates are those of the solver's [`Board`], less those that an extra house rules out, and the few that
//! the problem excludes or steps have removed. They are never listed, so memory follows the cells however many
//! candidates there are. Constraints go by their [keys](crate::model::Shape::constraint_key).

pub(super) mod suspects;
mod techniques;

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::{Ending, ExplainError, Step, Technique};
use crate::engine::control::{Budget, Reservation};
use crate::engine::cover::{NONE, Queue};
use crate::engine::singles::Board;
use crate::model::{BOX, CELL, CELLS_PER_TASK, COL, Cell, EXTRA, Grid, KINDS, Placement, Problem, ROW, Rules};

/// Counting stops here: no technique needs to tell larger counts apart, and they only put off a recount.
const COUNT_CAP: u8 = 16;
/// In place of the count of a constraint that is met.
const MET: u8 = u8::MAX;
/// For the grid, the counts and the queues.
const BYTES_PER_CELL: usize = 18;

/// A grid part-way through an explanation.
pub(super) struct Position {
    pub(super) grid: Grid,
    board: Board,
    rules: Rules,
    /// The cells of each extra house, by its kind and index.
    extra_houses: HashMap<(usize, usize), Vec<Cell>>,
    /// For each symbol. It is empty while the board alone gives the candidates.
    removed: Vec<BTreeSet<Placement>>,
    /// For each constraint, a lower bound on its candidates while it is open.
    at_least: Vec<u8>,
    /// For each technique that has been reached, where it has yet to look.
    queues: Vec<Queue>,
    /// The constraint at which the latest step, or the dead end, was found.
    latest: u32,
    dead_end: Option<Ending>,
    _memory: Reservation,
}

impl Position {
    pub(super) fn new(problem: &Problem<'_>, budget: &Budget) -> Result<Self, ExplainError> {
        let (givens, shape, rules) = (problem.givens(), problem.shape(), problem.rules().clone());
        problem.check()?;
        let _memory = budget.reserve(BYTES_PER_CELL * shape.area())?;
        let (board, grid) = (Board::new(givens, budget)?.expect("the givens do not clash"), givens.parallel_clone());
        let (extra_houses, removed, at_least, queues, latest, dead_end) = Default::default();
        let mut this = Self { grid, board, rules, extra_houses, removed, at_least, queues, latest, dead_end, _memory };
        if !problem.conditions().are_plain() {
            this.open_extra_houses();
        }
        let (excluded, mut counts) = (&problem.conditions().excluded, vec![0; this.constraints() as usize]);
        excluded.iter().for_each(|&candidate| this.remove(candidate));
        counts.par_chunks_mut(CELLS_PER_TASK).enumerate().try_for_each(|(task, counts)| {
            counts.iter_mut().zip((task * CELLS_PER_TASK) as u32..).for_each(|(count, key)| *count = this.count(key));
            budget.check()
        })?;
        this.at_least = counts;
        this.look_for_dead_end();
        if let Some(given) = excluded.iter().find(|it| givens[it.cell()] == it.value()) {
            this.end_at(this.cell_key(given.cell()));
        }
        Ok(this)
    }

    /// Lists their cells, and marks the constraints of theirs that givens meet.
    fn open_extra_houses(&mut self) {
        let shape = self.grid.shape();
        (self.removed, self.at_least) = (vec![BTreeSet::new(); shape.side()], vec![0; self.constraints() as usize]);
        for (kind, at) in self.rules.extra_kinds().flat_map(|kind| (0..shape.area()).map(move |at| (kind, at))) {
            let Some(house) = self.rules.extra_house_at(shape, kind, shape.cell_at(at)) else { continue };
            self.extra_houses.entry((kind, house)).or_default().push(shape.cell_at(at));
            if let Some(symbol) = self.grid.cells()[at].checked_sub(1) {
                self.at_least[shape.constraint_key(kind, house, symbol.into()) as usize] = MET;
            }
        }
    }

    /// [`Self::find`] does this by the way.
    pub(super) fn look_for_dead_end(&mut self) {
        let empty = self.at_least.iter().zip(0..).filter(|&(&least, key)| least == 0 && self.count(key) == 0);
        empty.map(|(_, key)| key).min_by_key(|&key| self.scan_order(key)).inspect(|&key| self.end_at(key));
    }

    /// For a constraint that has no candidate.
    fn end_at(&mut self, key: u32) {
        self.latest = key;
        self.dead_end = Some(match self.grid.shape().constraint_parts(key) {
            (CELL, row, col) => Ending::NoCandidate(Cell { row, col }),
            (kind, house, symbol) => Ending::NoPlace(self.rules.house(kind, house), symbol as u16 + 1),
        });
    }

    pub(super) fn ending(&self) -> Option<Ending> {
        self.dead_end.or((self.board.blanks() == 0).then_some(Ending::Solved))
    }

    fn constraints(&self) -> u32 {
        (self.rules.extra_kinds().end * self.grid.shape().area()) as u32
    }

    pub(super) fn cell_key(&self, cell: Cell) -> u32 {
        self.grid.shape().constraint_key(CELL, cell.row, cell.col)
    }

    fn cells_of(&self, kind: usize, house: usize) -> Vec<Cell> {
        match kind {
            EXTRA.. => self.extra_houses.get(&(kind, house)).cloned().unwrap_or_default(),
            _ => self.grid.shape().cells_of(self.rules.house(kind, house)).collect(),
        }
    }

    /// The constraint of a kind that a candidate meets, or [`NONE`].
    #[inline]
    fn key_of(&self, candidate: Placement, kind: usize) -> u32 {
        let (shape, cell) = (self.grid.shape(), candidate.cell());
        let house = match kind {
            CELL => return self.cell_key(cell),
            ROW => Some(cell.row),
            COL => Some(cell.col),
            BOX => shape.has_boxes().then(|| self.board.box_of(cell.row, cell.col)),
            _ if kind < self.rules.extra_kinds().end => self.rules.extra_house_at(shape, kind, cell),
            _ => None,
        };
        house.map_or(NONE, |house| shape.constraint_key(kind, house, candidate.symbol.into()))
    }

    #[inline]
    fn constraints_of(&self, candidate: Placement) -> impl Iterator<Item = u32> + use<> {
        let mut keys = [NONE; KINDS];
        (0..EXTRA).chain(self.rules.extra_kinds()).for_each(|kind| keys[kind] = self.key_of(candidate, kind));
        keys.into_iter().filter(|&key| key != NONE)
    }

    /// Where a constraint comes when the grid is scanned as a person would: cell by cell, and then symbol by symbol.
    fn scan_order(&self, key: u32) -> u32 {
        let (kind, house, item) = self.grid.shape().constraint_parts(key);
        if kind == CELL { key } else { self.grid.shape().constraint_key(kind, item, house) }
    }

    /// Visits the candidates of a constraint in order, until `visit` returns false. Says whether it is open.
    #[inline]
    fn visit(&self, key: u32, mut visit: impl FnMut(Placement) -> bool) -> bool {
        let unless_gone = |candidate| !self.removed.is_empty() && self.is_gone(candidate) || visit(candidate);
        if (key as usize) < EXTRA * self.grid.shape().area() {
            return self.board.visit_if_open(key, unless_gone);
        }
        let (kind, house, symbol) = self.grid.shape().constraint_parts(key);
        let Some(cells) = self.extra_houses.get(&(kind, house)).filter(|_| !self.is_met(key)) else { return false };
        let places = cells.iter().map(|&cell| Placement::new(cell, symbol as u16 + 1));
        places.filter(|&candidate| self.board.allows(candidate)).all(unless_gone);
        true
    }

    /// Whether an option of the board is removed, or ruled out by an extra house.
    #[inline(never)]
    fn is_gone(&self, option: Placement) -> bool {
        let mut extras = self.rules.extra_kinds().map(|kind| self.key_of(option, kind));
        extras.any(|key| key != NONE && self.is_met(key)) || self.removed[usize::from(option.symbol)].contains(&option)
    }

    /// The first so many candidates of a constraint.
    pub(super) fn candidates(&self, key: u32, most: usize) -> Vec<Placement> {
        let mut found = Vec::new();
        self.visit(key, |candidate| {
            found.push(candidate);
            found.len() < most
        });
        found
    }

    fn is_met(&self, key: u32) -> bool {
        self.at_least[key as usize] == MET
    }

    /// False only if the constraint is met or has more candidates than this.
    fn may_have_at_most(&self, key: u32, candidates: usize) -> bool {
        usize::from(self.at_least[key as usize]) <= candidates
    }

    fn count(&self, key: u32) -> u8 {
        if self.removed.is_empty() {
            return self.board.count_if_open(key, COUNT_CAP.into()).map_or(MET, |count| count as u8);
        }
        let mut count = 0;
        let is_open = self.visit(key, |_| {
            count += 1;
            count < COUNT_CAP
        });
        if is_open { count } else { MET }
    }

    fn remove(&mut self, candidate: Placement) {
        self.removed.resize(self.grid.shape().side(), BTreeSet::new());
        self.removed[usize::from(candidate.symbol)].insert(candidate);
    }

    pub(super) fn apply(&mut self, step: &Step) {
        let mut lost: Vec<_> = step.removed.iter().map(|candidate| candidate.placement()).collect();
        lost.iter().for_each(|&candidate| self.remove(candidate));
        if let Some(placed) = step.placed.map(|placed| placed.placement()) {
            lost.reserve(32);
            for key in self.constraints_of(placed) {
                self.visit(key, |rival| {
                    lost.extend((rival != placed).then_some(rival));
                    true
                });
                self.at_least[key as usize] = MET;
            }
            self.board.place_option(placed, &mut self.grid);
        }
        // A rival that is listed twice only lowers a bound.
        for &candidate in &lost {
            for key in self.constraints_of(candidate) {
                let count = &mut self.at_least[key as usize];
                *count = count.saturating_sub((*count != MET).into());
            }
        }
        lost.into_iter().for_each(|candidate| self.note_loss(candidate));
    }
}
