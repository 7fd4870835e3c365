//! Fills the diagonals of a Sudoku X first, each by a matching of its blanks with the symbols that it lacks. What is
//! left is a puzzle without them. That is a guess, which costs little while solutions abound.

use super::stages::{Miss, Sets, Trial, any_common};
use super::windoku::window_band;
use crate::engine::control::Budget;
use crate::engine::rng::Rng;
use crate::model::{Cell, Grid, House, Rules};

/// Evictions for each cell of a diagonal.
const STEPS_PER_CELL: usize = 1000;

pub(crate) fn fill(puzzle: &Grid, rules: &Rules, seed: u64, budget: &Budget) -> Result<Grid, Miss> {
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
    let (mut grid, mut trial) = (puzzle.parallel_clone(), Trial::new(0, Rng::new(seed), budget));
    for diagonal in 0..2 {
        let blanks: Vec<Cell> = shape.cells_of(House::Diagonal(diagonal)).filter(|&cell| grid[cell] == 0).collect();
        let candidates = |&cell| {
            let common = |word: usize| houses(cell).fold(u64::MAX, |common, house| common & lacking.of(house)[word]);
            (0..side.div_ceil(64)).map(common).collect()
        };
        let candidates: Vec<Vec<u64>> = blanks.iter().map(candidates).collect();
        let (mut holder, mut unused) = (vec![None; side], Sets::full(1, side));
        trial.steps = STEPS_PER_CELL * side;
        for mut homeless in (0..blanks.len()).map(Some) {
            while let Some(blank) = homeless {
                trial.spend(1)?;
                let (own, rng) = (&candidates[blank], &mut trial.rng);
                let symbol = any_common(own, unused.of(0), rng).or_else(|| any_common(own, own, rng));
                let symbol = symbol.ok_or(Miss::Stuck)?;
                unused.remove(0, symbol);
                grid.cells_mut()[shape.index_of(blanks[blank])] = symbol as u16 + 1;
                homeless = holder[symbol].replace(blank);
            }
        }
        for cell in blanks {
            houses(cell).for_each(|house| lacking.remove(house, usize::from(grid[cell]) - 1));
        }
    }
    Ok(grid)
}
