//! Fills the diagonals of a Sudoku X first, each by a matching of its blanks with the symbols that it lacks. What is
//! left is a puzzle without them. That is a guess, which costs little while solutions abound.

use super::stages::{FREE, Paths, Sets, members};
use super::windoku::window_band;
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::{Cell, Grid, House, Rules};

pub(crate) fn fill(puzzle: &Grid, rules: &Rules, seed: u64, budget: &Budget) -> Result<Grid, Limit> {
    let (shape, side, size) = (puzzle.shape(), puzzle.shape().side(), puzzle.shape().side().isqrt());
    let _memory = budget.reserve(3 * shape.area())?;
    let houses = |cell @ Cell { row, col }: Cell| {
        let window = rules.has_windows().then(|| 3 * side + window_band(size, row) * size + window_band(size, col));
        let diagonals = [(row == col).then_some(4 * side), (row + col + 1 == side).then_some(4 * side + 1)];
        [row, side + col, 2 * side + shape.box_of(cell)]
            .into_iter()
            .chain(window)
            .chain(diagonals.into_iter().flatten())
    };
    let mut lacking = Sets::full(4 * side + 2, side);
    for ((row, col), &value) in puzzle.view().indexed_iter().filter(|(_, value)| **value != 0) {
        houses(Cell { row, col }).for_each(|house| lacking.remove(house, usize::from(value) - 1));
    }
    let (mut grid, mut paths, mut rng) = (puzzle.parallel_clone(), Paths::default(), Rng::new(seed));
    for diagonal in 0..2 {
        let mut blanks: Vec<Cell> = shape.cells_of(House::Diagonal(diagonal)).filter(|&cell| grid[cell] == 0).collect();
        rng.shuffle(&mut blanks);
        let candidates = |&cell| {
            let common = |word: usize| houses(cell).fold(u64::MAX, |common, house| common & lacking.of(house)[word]);
            (0..side.div_ceil(64)).map(common).collect()
        };
        let candidates: Vec<Vec<u64>> = blanks.iter().map(candidates).collect();
        let mut partners = [vec![FREE; blanks.len()], vec![FREE; side]];
        for blank in 0..blanks.len() {
            budget.check()?;
            let symbol = paths.search(blank, &partners[1], |at| members(&candidates[at])).ok_or(Limit::NoMethod)?;
            paths.flip(symbol, &mut partners);
        }
        for (cell, &symbol) in blanks.into_iter().zip(&partners[0]) {
            grid.cells_mut()[shape.index_of(cell)] = symbol + 1;
            houses(cell).for_each(|house| lacking.remove(house, symbol.into()));
        }
    }
    Ok(grid)
}
