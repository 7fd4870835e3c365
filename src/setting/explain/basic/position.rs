//! A grid part-way through an explanation.
//!
//! The candidates are those of the solver's [`Board`], less those that an extra house rules out, and the few that
//! the problem excludes or steps have removed. They are never listed, so memory follows the cells however many
//! candidates there are. Constraints go by their [keys](Shape::constraint_key).

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::ExplainError;
use super::few::Few;
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::NONE;
use crate::engine::singles::Board;
use crate::model::{
    BOX, CELL, CELLS_PER_TASK, COL, Cell, EXTRA, Grid, House, KINDS, Placement, Problem, ROW, Rules, Shape,
};

/// Counting stops here: no technique needs to tell larger counts apart, and they only put off a recount.
const COUNT_CAP: u8 = 16;
/// In place of the count of a constraint that is met.
const MET: u8 = u8::MAX;
/// For the grid, the counts and the queues of the agenda.
const BYTES_PER_CELL: usize = 18;

pub(super) struct Position {
    pub(super) grid: Grid,
    pub(super) board: Board,
    pub(super) rules: Rules,
    /// The cells of each extra house, by its kind and index.
    extra_houses: HashMap<(usize, usize), Vec<Cell>>,
    removed: Removed,
    /// For each constraint, a lower bound on its candidates while it is open.
    at_least: Vec<u8>,
    _memory: Reservation,
}

/// Candidates that the problem excludes or steps have removed.
#[derive(Default)]
struct Removed {
    /// For each cell, a bit for each of the first 16 symbols. It is empty until one is removed.
    low: Vec<u16>,
    high: HashSet<Placement>,
}

impl Removed {
    fn insert(&mut self, shape: Shape, candidate: Placement) {
        match 1_u16.checked_shl(candidate.symbol.into()) {
            Some(bit) => {
                self.low.resize(shape.area(), 0);
                self.low[shape.index_of(candidate.cell())] |= bit;
            }
            None => drop(self.high.insert(candidate)),
        }
    }

    #[inline]
    fn contains(&self, shape: Shape, candidate: Placement) -> bool {
        match 1_u16.checked_shl(candidate.symbol.into()) {
            Some(bit) => self.low.get(shape.index_of(candidate.cell())).is_some_and(|low| low & bit != 0),
            None => self.high.contains(&candidate),
        }
    }
}

impl Position {
    pub(super) fn new(problem: &Problem<'_>, budget: &Budget) -> Result<Self, ExplainError> {
        let givens = problem.givens();
        problem.check()?;
        let _memory = budget.reserve(BYTES_PER_CELL * givens.shape().area())?;
        let board = Board::new(givens, budget)?.expect("the givens do not clash");
        let (grid, mut removed) = (givens.parallel_clone(), Removed::default());
        problem.conditions().excluded.iter().for_each(|&candidate| removed.insert(grid.shape(), candidate));
        let (rules, (extra_houses, at_least)) = (problem.rules().clone(), Default::default());
        let mut position = Self { grid, board, rules, extra_houses, removed, at_least, _memory };
        position.open_extra_houses();
        position.at_least = position.count_all(budget)?;
        Ok(position)
    }

    /// Lists their cells, and tells their open constraints from the others.
    fn open_extra_houses(&mut self) {
        let (shape, kinds) = (self.shape(), self.rules.extra_kinds());
        for (kind, at) in kinds.flat_map(|kind| (0..shape.area()).map(move |at| (kind, shape.cell_at(at)))) {
            if let Some(house) = self.rules.extra_house_at(shape, kind, at) {
                self.extra_houses.entry((kind, house)).or_default().push(at);
            }
        }
        self.at_least = vec![MET; if self.extra_houses.is_empty() { 0 } else { self.constraints() as usize }];
        for (&(kind, house), cells) in &self.extra_houses {
            let symbols = &mut self.at_least[shape.constraint_key(kind, house, 0) as usize..][..shape.side()];
            symbols.fill(0);
            cells.iter().filter_map(|&cell| self.grid[cell].checked_sub(1)).for_each(|at| symbols[at as usize] = MET);
        }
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
        (self.rules.extra_kinds().end * self.shape().area()) as u32
    }

    pub(super) fn cell_key(&self, cell: Cell) -> u32 {
        self.shape().constraint_key(CELL, cell.row, cell.col)
    }

    pub(super) fn has_kind(&self, kind: usize) -> bool {
        kind < self.rules.extra_kinds().end && (kind != BOX || self.shape().has_boxes())
    }

    pub(super) fn cells_of(&self, kind: usize, house: usize) -> Vec<Cell> {
        match kind {
            EXTRA.. => self.extra_houses.get(&(kind, house)).cloned().unwrap_or_default(),
            _ => self.shape().cells_of(self.rules.house(kind, house)).collect(),
        }
    }

    /// The house of a constraint that is not a cell's.
    pub(super) fn house_of(&self, key: u32) -> House {
        let (kind, house, _) = self.shape().constraint_parts(key);
        self.rules.house(kind, house)
    }

    /// The constraint of each kind that a candidate meets, or [`NONE`].
    #[inline]
    pub(super) fn keys_of(&self, candidate: Placement) -> [u32; KINDS] {
        let (shape, cell) = (self.shape(), candidate.cell());
        let key = |kind, house| shape.constraint_key(kind, house, candidate.symbol.into());
        let in_box = if shape.has_boxes() { key(BOX, self.board.box_of(cell.row, cell.col)) } else { NONE };
        let mut keys = [self.cell_key(cell), key(ROW, cell.row), key(COL, cell.col), in_box, NONE, NONE, NONE, NONE];
        for kind in self.rules.extra_kinds() {
            keys[kind] = self.rules.extra_house_at(shape, kind, cell).map_or(NONE, |house| key(kind, house));
        }
        keys
    }

    #[inline]
    pub(super) fn constraints_of(&self, candidate: Placement) -> impl Iterator<Item = u32> + use<> {
        self.keys_of(candidate).into_iter().filter(|&key| key != NONE)
    }

    /// Where a constraint comes when the grid is scanned as a person would: cell by cell, and then symbol by symbol.
    pub(super) fn scan_order(&self, key: u32) -> u32 {
        let (kind, house, item) = self.shape().constraint_parts(key);
        if kind == CELL { key } else { self.shape().constraint_key(kind, item, house) }
    }

    /// Visits the candidates of a constraint in order, until `visit` returns false. Says whether it is open.
    #[inline]
    pub(super) fn visit(&self, key: u32, mut visit: impl FnMut(Placement) -> bool) -> bool {
        if self.extra_houses.is_empty() {
            return self
                .board
                .visit_if_open(key, |candidate| self.removed.contains(self.shape(), candidate) || visit(candidate));
        }
        let mut unless_gone = |candidate| {
            let is_taken = self.keys_of(candidate)[EXTRA..].iter().any(|&key| key != NONE && self.is_met(key));
            is_taken || self.removed.contains(self.shape(), candidate) || visit(candidate)
        };
        match self.shape().constraint_parts(key) {
            (..EXTRA, ..) => self.board.visit_if_open(key, unless_gone),
            _ if self.is_met(key) => false,
            (kind, house, symbol) => {
                let places = self.extra_houses[&(kind, house)].iter();
                let places = places.map(|&cell| Placement::new(cell, symbol as u16 + 1));
                places.filter(|&candidate| self.board.allows(candidate)).all(&mut unless_gone);
                true
            }
        }
    }

    pub(super) fn candidates(&self, key: u32) -> Vec<Placement> {
        let mut found = Vec::with_capacity(8);
        self.visit(key, |candidate| {
            found.push(candidate);
            true
        });
        found
    }

    /// The candidates of a constraint, unless they are more than `most`, which is at most four.
    pub(super) fn few_candidates(&self, key: u32, most: usize) -> Option<Few<Placement>> {
        let (mut found, mut are_few) = (Few::default(), true);
        self.visit(key, |candidate| {
            are_few = found.len() < most && found.push(candidate);
            are_few
        });
        are_few.then_some(found)
    }

    /// The blank cells of the house that a constraint belongs to.
    pub(super) fn blanks_beside(&self, key: u32) -> usize {
        let side = self.shape().side();
        self.at_least[key as usize / side * side..][..side].iter().filter(|&&count| count != MET).count()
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
        for key in self.constraints_of(placed) {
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
        self.removed.insert(self.shape(), candidate);
        self.discount(candidate);
    }

    fn discount(&mut self, candidate: Placement) {
        for key in self.constraints_of(candidate) {
            let count = &mut self.at_least[key as usize];
            *count = count.saturating_sub((*count != MET).into());
        }
    }
}
