//! Shuffled patterns: grids that are the table of a group, with its rows, columns and symbols renamed.
//!
//! Shifting one row and then shuffling makes such a grid, and that is how most giants are made. The givens reveal how
//! the symbols multiply ([`group`]). Each row and column then stands for an element ([`labels`]), and each cell holds
//! their product.

mod group;
mod labels;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::engine::control::{Budget, Limit};
use crate::model::Grid;
use group::Group;
use labels::Labels;

/// In place of a symbol, a line or an element that is not known.
const UNKNOWN: u16 = u16::MAX;

/// Why no table was found.
enum Miss {
    NoPattern,
    /// There is a pattern, but some symbols are too rare to show their part in it.
    RareSymbols,
    Limit(Limit),
}

impl From<Limit> for Miss {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// A solution, if the givens show a pattern and all keep to it. `None` proves nothing.
pub(crate) fn complete(puzzle: &Grid, budget: &Budget) -> Result<Option<Grid>, Limit> {
    let table = match table(puzzle, puzzle.shape().has_boxes(), budget) {
        // Once symbols and columns have changed roles, the missing symbols are merely blank columns.
        Err(Miss::RareSymbols) => {
            let _copy = budget.reserve(size_of_val(puzzle.cells()))?;
            table(&with_rows_inverted(puzzle), false, budget).map(|table| with_rows_inverted(&table))
        }
        table => table,
    };
    match table {
        Ok(answer) => Ok(answer.check_answer_to(puzzle).is_ok().then_some(answer)),
        Err(Miss::Limit(limit)) => Err(limit),
        Err(_) => Ok(None),
    }
}

/// The table that some of the givens point to. It has not been compared with the others.
fn table(puzzle: &Grid, has_boxes: bool, budget: &Budget) -> Result<Grid, Miss> {
    let group = Group::find(puzzle, budget)?;
    let _answer = budget.reserve(size_of_val(puzzle.cells()))?;
    let [rows, cols] = Labels::find(puzzle, &group, has_boxes, budget)?;
    let mut table = Grid::empty(puzzle.shape());
    table.cells_mut().par_chunks_mut(cols.len()).zip(rows).for_each(|(cells, row)| {
        cells.iter_mut().zip(&cols).for_each(|(cell, &col)| *cell = group.product(row, col) + 1);
    });
    Ok(table)
}

/// For each row, and then each symbol, its column.
fn with_rows_inverted(grid: &Grid) -> Grid {
    let (side, mut inverted) = (grid.shape().side(), Grid::empty(grid.shape()));
    inverted.cells_mut().par_chunks_mut(side).zip(grid.cells().par_chunks(side)).for_each(|(columns, row)| {
        givens(row).for_each(|(col, symbol)| columns[usize::from(symbol)] = col + 1);
    });
    inverted
}

/// The column and the symbol, from 0, of each given in a row.
fn givens(row: &[u16]) -> impl Iterator<Item = (u16, u16)> {
    (0..).zip(row).filter_map(|(col, value)| Some((col, value.checked_sub(1)?)))
}
