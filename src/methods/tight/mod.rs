//! Refutes a grid that has too many options to list, by deducing house by house.
//!
//! The candidates of a cell are the AND of three of the board's bitsets, and only a cell that a deduction has narrowed
//! gets a set of its own. A loose house is dismissed after a word or two for each cell ([`house`]).

mod house;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::stages::count_common;
use super::{Step, Turn};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::Queue;
use crate::engine::singles::Board;
use crate::model::{BOX, COL, Cell, Grid, House, ROW};
use house::{Blank, Scope, Survey};

/// Work for a first look. It reaches every house up to a side of about 1000, and the fullest ones of a larger grid.
pub(crate) const FIRST_LOOK: u64 = 200_000_000;
/// Grids with this many options for a cell are cheap to list, and the same deductions are then much quicker.
const LISTED_DENSITY: Range<f32> = 1.0..12.0;
/// Houses that are surveyed in parallel, before their findings are applied.
const BATCH: usize = 64;

/// Each turn looks again, from the start and with twice the `work`. The result does not depend on the threads.
pub(crate) fn look(grid: &Grid, board: &Board, work: &mut u64, turn: &mut Turn<'_>) -> Result<Step, Limit> {
    if LISTED_DENSITY.contains(&board.sampled_density()) {
        return Ok(Step::Retired);
    }
    let step = Candidates::new(grid, board).refute(*work, turn.budget)?;
    turn.spend(*work);
    *work *= 2;
    Ok(step)
}

/// Houses are numbered through the rows, the columns and then the boxes.
struct Candidates<'a> {
    grid: &'a Grid,
    board: &'a Board,
    /// For each house, the symbols that it lacks.
    missing: Vec<&'a [u64]>,
    /// For each row, by column.
    narrowed: Vec<BTreeMap<usize, (Vec<u64>, Reservation)>>,
    /// Houses with a cell that was narrowed since their last survey.
    changed: Queue,
}

impl<'a> Candidates<'a> {
    fn new(grid: &'a Grid, board: &'a Board) -> Self {
        let side = grid.shape().side();
        let houses = [ROW, COL, BOX].into_iter().flat_map(|kind| (0..side).map(move |house| (kind, house)));
        let missing = houses.map(|(kind, house)| &board.missing(kind, house)[..side.div_ceil(64)]).collect();
        let narrowed = (0..side).map(|_| BTreeMap::new()).collect();
        Self { grid, board, missing, narrowed, changed: Queue::empty(3 * side as u32) }
    }

    /// Applies intersections and all-different filtering until they show that there is no solution, find nothing more,
    /// or have taken this much work.
    fn refute(mut self, work: u64, budget: &Budget) -> Result<Step, Limit> {
        let blanks = self.missing.iter().map(|missing| count_common(missing, missing));
        let mut fullest_first: Vec<(usize, usize)> = blanks.zip(0..).filter(|&(blanks, _)| blanks > 0).collect();
        fullest_first.sort_unstable();
        let (mut unseen, mut spent) = (fullest_first.into_iter().map(|(_, house)| house), 0);
        while spent < work {
            budget.check()?;
            // A long chain of deductions must not hide a house that is impossible by itself, nor the reverse.
            let changed = std::iter::from_fn(|| self.changed.pop()).take(BATCH / 2).map(|house| house as usize);
            let batch: Vec<usize> = changed.chain(&mut unseen).take(BATCH).collect();
            if batch.is_empty() {
                return Ok(Step::Retired);
            }
            let surveys: Vec<_> = batch.par_iter().map(|&house| self.survey(house, work / BATCH as u64)).collect();
            for survey in surveys {
                let Some(survey) = survey else { return Ok(Step::Exhausted) };
                spent += survey.work;
                for (scope, symbols) in survey.removals {
                    spent += if spent < work { self.remove(scope, &symbols, budget)? } else { 0 };
                }
            }
        }
        Ok(Step::Paused)
    }

    /// `None` if the house cannot be filled.
    fn survey(&self, number: usize, work: u64) -> Option<Survey> {
        let side = self.grid.shape().side();
        let house = [House::Row, House::Col, House::Box][number / side](number % side);
        let blanks = self.blanks_of(house).map(|cell| self.blank(cell)).collect();
        Survey::of(self.grid.shape(), house, blanks, self.missing[number], work)
    }

    fn blanks_of(&self, house: House) -> impl Iterator<Item = Cell> {
        self.grid.shape().cells_of(house).filter(|&cell| self.grid[cell] == 0)
    }

    fn houses_of(&self, Cell { row, col }: Cell) -> [usize; 3] {
        let side = self.grid.shape().side();
        [row, side + col, 2 * side + self.board.box_of(row, col)]
    }

    fn blank(&self, cell: Cell) -> Blank<'_> {
        let own = self.narrowed[cell.row].get(&cell.col).map(|(own, _)| [&own[..]; 3]);
        Blank { cell, sets: own.unwrap_or(self.houses_of(cell).map(|house| self.missing[house])) }
    }

    /// Takes the symbols from some cells, and returns the work done.
    fn remove(&mut self, scope: Scope, symbols: &[u64], budget: &Budget) -> Result<u64, Limit> {
        let shape = self.grid.shape();
        let houses = |cell: Cell| [House::Row(cell.row), House::Col(cell.col), House::Box(shape.box_of(cell))];
        let (cells, mut work) = match scope {
            Scope::Cell(cell) => (vec![cell], 0),
            Scope::Outside { house, spared } => {
                (self.blanks_of(house).filter(|&cell| !houses(cell).contains(&spared)).collect(), 4 * shape.side())
            }
        };
        for cell in cells {
            let blank = self.blank(cell);
            work += 20 + symbols.len();
            if blank.first_among(symbols, 0).is_some() {
                let left = blank.words(0).zip(symbols).map(|(own, symbols)| own & !symbols).collect();
                self.narrowed[cell.row].insert(cell.col, (left, budget.reserve(128 + size_of_val(symbols))?));
                self.houses_of(cell).into_iter().for_each(|house| self.changed.push(house as u32));
                work += 200 + size_of_val(symbols);
            }
        }
        Ok(work as u64)
    }
}
