//! Refutes a grid that has too many options to list, by deducing house by house.
//!
//! The candidates of a cell are the AND of three of the board's bitsets, and only a cell that a deduction has narrowed
//! gets a set of its own. A loose house is dismissed after a word or two for each cell ([`house`]).

mod house;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use rayon::prelude::*;

use super::{Search, Step, Turn};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::singles::Board;
use crate::model::{BOX, COL, Cell, Grid, House, ROW};
use house::{Blank, Scope, Survey};

/// Work for a first look. It reaches every house up to a side of about 1000, and the fullest ones of a larger grid.
const FIRST_LOOK: u64 = 200_000_000;
/// Grids with this many options for a cell are cheap to list, and the same deductions are then much quicker.
const LISTED_DENSITY: Range<f32> = 1.0..12.0;
/// Houses that are surveyed in parallel, before their findings are applied.
const BATCH: usize = 64;

/// Looks again at every turn, from the start and with twice the work. The result does not depend on the threads.
pub(crate) struct Tight<F> {
    /// [`refute`], on the grid in hand.
    refute: F,
    work: u64,
}

impl<F: Fn(u64, &Budget) -> Result<Step, Limit>> Tight<F> {
    pub(crate) fn new(refute: F) -> Self {
        Self { refute, work: FIRST_LOOK }
    }
}

impl<F: Fn(u64, &Budget) -> Result<Step, Limit> + Send> Search for Tight<F> {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let step = (self.refute)(self.work, turn.budget)?;
        turn.spend(self.work);
        self.work *= 2;
        Ok(step)
    }
}

/// Applies intersections and all-different filtering until they show that there is no solution, find nothing more, or
/// have taken this much work.
pub(crate) fn refute(grid: &Grid, board: &Board, work: u64, budget: &Budget) -> Result<Step, Limit> {
    if LISTED_DENSITY.contains(&board.sampled_density()) {
        return Ok(Step::Retired);
    }
    Candidates::new(grid, board).refute(work, budget)
}

/// Houses are numbered through the rows, the columns and then the boxes.
struct Candidates<'a> {
    grid: &'a Grid,
    board: &'a Board,
    /// For each house, the symbols that it lacks.
    missing: Vec<&'a [u64]>,
    narrowed: HashMap<Cell, (Vec<u64>, Reservation)>,
    /// For each house, whether any of its cells is narrowed.
    is_touched: Vec<bool>,
    /// Houses with a cell that was narrowed since their last survey.
    changed: VecDeque<usize>,
    is_changed: Vec<bool>,
}

impl<'a> Candidates<'a> {
    fn new(grid: &'a Grid, board: &'a Board) -> Self {
        let side = grid.shape().side();
        let houses = [ROW, COL, BOX].into_iter().flat_map(|kind| (0..side).map(move |house| (kind, house)));
        let missing = houses.map(|(kind, house)| &board.missing(kind, house)[..side.div_ceil(64)]).collect();
        let (is_touched, is_changed) = (vec![false; 3 * side], vec![false; 3 * side]);
        Self { grid, board, missing, narrowed: HashMap::new(), is_touched, changed: VecDeque::new(), is_changed }
    }

    fn refute(mut self, work: u64, budget: &Budget) -> Result<Step, Limit> {
        let blanks = |house: usize| self.missing[house].iter().map(|word| word.count_ones()).sum::<u32>();
        let mut fullest_first: Vec<usize> = (0..self.missing.len()).filter(|&house| blanks(house) > 0).collect();
        fullest_first.sort_by_cached_key(|&house| blanks(house));
        let (mut unseen, mut spent) = (fullest_first.into_iter(), 0);
        while spent < work && self.changed.len() + unseen.len() > 0 {
            budget.check()?;
            // A long chain of deductions must not hide a house that is impossible by itself, nor the reverse.
            let mut batch: Vec<usize> = self.changed.drain(..self.changed.len().min(BATCH / 2)).collect();
            batch.iter().for_each(|&house| self.is_changed[house] = false);
            batch.extend(unseen.by_ref().take(BATCH - batch.len()));
            let surveys = batch.par_iter().map(|&house| self.survey(house, work / BATCH as u64));
            let Some(surveys) = surveys.collect::<Option<Vec<_>>>() else { return Ok(Step::Exhausted) };
            for survey in surveys {
                spent += survey.work;
                for (scope, symbols) in survey.removals {
                    if spent < work {
                        spent += self.remove(scope, &symbols, budget)?;
                    }
                }
            }
        }
        Ok(if spent < work { Step::Retired } else { Step::Paused })
    }

    /// `None` if the house cannot be filled.
    fn survey(&self, number: usize, work: u64) -> Option<Survey> {
        let side = self.grid.shape().side();
        let house = [House::Row, House::Col, House::Box][number / side](number % side);
        let mut blanks = Vec::with_capacity(side);
        blanks.extend(self.blanks_of(house).map(|cell| self.blank(cell)));
        Survey::of(self.grid.shape(), house, blanks, self.missing[number], work)
    }

    fn blanks_of(&self, house: House) -> impl Iterator<Item = Cell> + use<'a> {
        let (shape, cells) = (self.grid.shape(), self.grid.cells());
        shape.cells_of(house).filter(move |&cell| cells[shape.index_of(cell)] == 0)
    }

    #[inline]
    fn houses_of(&self, Cell { row, col }: Cell) -> [usize; 3] {
        let side = self.grid.shape().side();
        [row, side + col, 2 * side + self.board.box_of(row, col)]
    }

    #[inline]
    fn blank(&self, cell: Cell) -> Blank<'_> {
        let houses = self.houses_of(cell);
        let own = houses.iter().all(|&house| self.is_touched[house]).then(|| self.narrowed.get(&cell)).flatten();
        Blank { cell, sets: own.map_or(houses.map(|house| self.missing[house]), |(own, _)| [&own[..]; 3]) }
    }

    /// Takes the symbols from some cells, and returns the work done.
    fn remove(&mut self, scope: Scope, symbols: &[u64], budget: &Budget) -> Result<u64, Limit> {
        let shape = self.grid.shape();
        let (cells, mut work): (Vec<Cell>, _) = match scope {
            Scope::Cell(cell) => (vec![cell], 0),
            Scope::Outside { house, spared } => {
                let cells = self.blanks_of(house).filter(|&cell| !house::contains(shape, spared, cell));
                (cells.collect(), 4 * shape.side())
            }
        };
        for cell in cells {
            let blank = self.blank(cell);
            work += 20 + symbols.len();
            if blank.first_among(symbols, 0).is_some() {
                let left = symbols.iter().enumerate().map(|(word, symbols)| blank.word(word) & !symbols).collect();
                self.narrowed.insert(cell, (left, budget.reserve(128 + size_of_val(symbols))?));
                work += 200 + size_of_val(symbols);
                for house in self.houses_of(cell) {
                    self.is_touched[house] = true;
                    if !std::mem::replace(&mut self.is_changed[house], true) {
                        self.changed.push_back(house);
                    }
                }
            }
        }
        Ok(work as u64)
    }
}
