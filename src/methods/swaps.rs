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
    let shape = puzzle.shape();
    let in_rows =
        Lines { puzzle, answer, per_group: shape.box_rows(), across: shape.side(), along: 1 }.swaps(wanted, budget)?;
    if in_rows.len() >= wanted {
        return Ok(in_rows);
    }
    let in_columns =
        Lines { puzzle, answer, per_group: shape.box_cols(), across: 1, along: shape.side() }.swaps(wanted, budget)?;
    Ok(std::cmp::max_by_key(in_rows, in_columns, Vec::len))
}

/// The rows or the columns, by the strides from one line to the next and from one cell to the next.
struct Lines<'a> {
    puzzle: &'a Grid,
    answer: &'a Grid,
    per_group: usize,
    across: usize,
    along: usize,
}

impl Lines<'_> {
    fn swaps(&self, wanted: usize, budget: &Budget) -> Result<Vec<Swap>, Limit> {
        let side = self.puzzle.shape().side();
        let (mut swaps, mut cycle, mut paired) = (Vec::new(), Vec::new(), vec![false; side]);
        let (mut step_of, mut seen_with) = (vec![NOWHERE; side + 1], vec![NOWHERE; side]);
        for first in 0..side {
            budget.check()?;
            let blanks: Vec<(usize, usize)> =
                (0..side).filter_map(|step| Some((step, self.filled_in(first, step)?))).collect();
            step_of.fill(NOWHERE);
            seen_with.fill(NOWHERE);
            blanks.iter().for_each(|&(step, symbol)| step_of[symbol] = step);
            for second in first + 1..(first + 1).next_multiple_of(self.per_group) {
                if paired[first] || paired[second] {
                    continue;
                }
                for &(start, _) in &blanks {
                    let mut step = start;
                    cycle.clear();
                    while step != NOWHERE && std::mem::replace(&mut seen_with[step], second) != second {
                        cycle.push(step);
                        step = self.filled_in(second, step).map_or(NOWHERE, |symbol| step_of[symbol]);
                        if step == start {
                            let cell = |line, step| self.puzzle.shape().cell_at(line * self.across + step * self.along);
                            swaps.push(Swap(
                                cycle.iter().map(|&step| [cell(first, step), cell(second, step)]).collect(),
                            ));
                            (paired[first], paired[second]) = (true, true);
                        }
                    }
                    if swaps.len() >= wanted {
                        return Ok(swaps);
                    }
                }
            }
        }
        Ok(swaps)
    }

    /// The answer's symbol, where the puzzle is blank.
    #[inline]
    fn filled_in(&self, line: usize, step: usize) -> Option<usize> {
        let index = line * self.across + step * self.along;
        (self.puzzle.cells()[index] == 0).then(|| self.answer.cells()[index].into())
    }
}
