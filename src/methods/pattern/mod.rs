//! Shuffled patterns: grids that are the table of a group, with its rows, columns and symbols renamed.
//!
//! Shifting one row and then shuffling makes such a grid, and that is how most giants are made. The givens reveal how
//! the symbols multiply ([`group`]). Each row and column then stands for an element ([`labels`]), and each cell holds
//! their product. All of it goes by vote, so a pattern shows through any swaps that were made to hide it. The table is
//! then kept where it can be trusted ([`suspects`], [`prior`]), and the rest is a small puzzle.

mod group;
mod labels;
mod prior;
mod suspects;
mod votes;

use rayon::prelude::*;

use super::stages::{first_success, transposed};
use crate::engine::control::{Budget, Limit};
use crate::model::{Grid, Problem};
use group::Group;
use labels::Labels;
use prior::Beliefs;

/// In place of a symbol, a line or an element that is not known.
const UNKNOWN: u16 = u16::MAX;

/// How many marks make a line suspect, in each try.
const SUSPICIONS: [usize; 3] = [2, 4, 8];
/// What is left is worth a try while its side times the cube of its blank fraction is below this.
const SEARCH_REACH: f32 = 4.0;
/// Sweeps of belief propagation before each further try.
const SWEEPS: [usize; 4] = [12, 12, 24, 48];

/// A solution, if the givens show a pattern. `solve` makes a brief try at the problem with more givens.
pub(crate) fn complete(
    problem: &Problem<'_>,
    solve: impl Fn(Grid) -> Result<Grid, Limit>,
    budget: &Budget,
) -> Result<Grid, Limit> {
    let (puzzle, mut has_signs) = (problem.givens(), false);
    let direct = table(puzzle, puzzle.shape().has_boxes(), &mut has_signs, budget);
    let direct = direct.and_then(|table| mend(problem, table, &solve, budget));
    if !has_signs || direct != Err(Limit::NoMethod) {
        return direct;
    }
    // Once symbols have changed roles with columns or rows, rare or mixed ones are merely blank or swapped lines.
    let _copies = budget.reserve(2 * size_of_val(puzzle.cells()))?;
    first_success([Grid::clone as fn(&Grid) -> Grid, transposed].into_iter().map(|turned| {
        let table = table(&with_rows_inverted(&turned(puzzle)), false, &mut has_signs, budget)?;
        mend(problem, turned(&with_rows_inverted(&table)), &solve, budget)
    }))
}

fn mend(
    problem: &Problem<'_>,
    table: Grid,
    solve: impl Fn(Grid) -> Result<Grid, Limit>,
    budget: &Budget,
) -> Result<Grid, Limit> {
    let puzzle = problem.givens();
    if problem.verify(&table).is_ok() {
        return Ok(table);
    }
    let disagreeing =
        puzzle.cells().iter().zip(table.cells()).filter(|&(&given, &value)| given != 0 && given != value).count();
    if disagreeing == 0 || 4 * disagreeing > 3 * (puzzle.cells().len() - puzzle.blanks()) {
        return Err(Limit::NoMethod);
    }
    let _memory = budget.reserve(2 * size_of_val(puzzle.cells()) + 160 * disagreeing)?;
    let marks = suspects::marks(puzzle, &table);
    let by_lines = first_success(SUSPICIONS.into_iter().map(|fewest| {
        let trusted = suspects::trusted(puzzle, &table, &marks, fewest);
        let blanks = trusted.blanks() as f32 / table.cells().len() as f32;
        if table.shape().side() as f32 * blanks.powi(3) > SEARCH_REACH { Err(Limit::NoMethod) } else { solve(trusted) }
    }));
    if by_lines != Err(Limit::NoMethod) || !puzzle.shape().has_boxes() {
        return by_lines;
    }
    let mut beliefs = Beliefs::new(puzzle, &table, budget)?;
    first_success(SWEEPS.into_iter().map(|sweeps| {
        (0..sweeps).try_for_each(|_| budget.check().map(|()| beliefs.sweep()))?;
        solve(beliefs.trusted(puzzle))
    }))
}

/// The table that most of the givens point to.
fn table(puzzle: &Grid, has_boxes: bool, has_signs: &mut bool, budget: &Budget) -> Result<Grid, Limit> {
    let group = Group::find(puzzle, has_signs, budget)?;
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
