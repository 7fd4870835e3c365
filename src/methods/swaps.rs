//! Other solutions that can be read off an answer, without search.
//!
//! Two rows of a band fall into cycles of columns on which they hold the same symbols. Swapping the rows along a cycle
//! keeps every house whole, so a cycle without a given is a second solution. Likewise for two columns of a stack.
//! Random holes leave many such cycles, even where no exact method could find one solution, let alone two.

use crate::engine::control::{Budget, Limit};
use crate::model::{Cell, Grid};

const NOWHERE: usize = usize::MAX;

/// Pairs of cells that may all trade symbols at once.
pub(crate) struct Swap(Vec<[Cell; 2]>);

impl Swap {
    /// One of the cells that it changes.
    pub(crate) fn cell(&self) -> Cell {
        self.0[0][0]
    }

    pub(crate) fn apply(&self, grid: &mut Grid) {
        let shape = grid.shape();
        self.0.iter().for_each(|&[a, b]| grid.cells_mut().swap(shape.index_of(a), shape.index_of(b)));
    }
}

/// Up to `wanted` swaps that share no cell. `k` of them prove at least `2^k` solutions.
pub(crate) fn independent_swaps(
    puzzle: &Grid,
    answer: &Grid,
    wanted: usize,
    budget: &Budget,
) -> Result<Vec<Swap>, Limit> {
    let (shape, side) = (puzzle.shape(), puzzle.shape().side());
    let filled_in = |cell: Cell| (puzzle[cell] == 0).then(|| usize::from(answer[cell]));
    let (mut most, mut cycle) = (Vec::new(), Vec::new());
    for (in_columns, per_group) in [(false, shape.box_rows()), (true, shape.box_cols())] {
        let cell = |line, step| if in_columns { Cell { row: step, col: line } } else { Cell { row: line, col: step } };
        let (mut swaps, mut is_paired) = (Vec::new(), vec![false; side]);
        for first in 0..side {
            budget.check()?;
            let blanks: Vec<_> = (0..side).filter_map(|step| Some((step, filled_in(cell(first, step))?))).collect();
            let (mut step_of, mut seen_with) = (vec![NOWHERE; side + 1], vec![NOWHERE; side]);
            blanks.iter().for_each(|&(step, symbol)| step_of[symbol] = step);
            for second in first + 1..(first + 1).next_multiple_of(per_group) {
                if is_paired[first] || is_paired[second] {
                    continue;
                }
                for &(start, _) in &blanks {
                    let mut step = start;
                    cycle.clear();
                    while step != NOWHERE && std::mem::replace(&mut seen_with[step], second) != second {
                        cycle.push(step);
                        step = filled_in(cell(second, step)).map_or(NOWHERE, |symbol| step_of[symbol]);
                    }
                    if step == start && !cycle.is_empty() {
                        swaps.push(Swap(cycle.iter().map(|&step| [cell(first, step), cell(second, step)]).collect()));
                        (is_paired[first], is_paired[second]) = (true, true);
                    }
                    if swaps.len() >= wanted {
                        return Ok(swaps);
                    }
                }
            }
        }
        most = std::cmp::max_by_key(most, swaps, Vec::len);
    }
    Ok(most)
}
