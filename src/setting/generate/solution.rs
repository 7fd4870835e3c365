//! Full grids that look drawn at random.
//!
//! Two rows of a band hold the same symbols, so their columns fall into cycles: start at a column, go to the one whose
//! upper symbol is this one's lower, and so on. Swapping the two rows along one cycle keeps every row, column and box
//! valid. Doing so again and again, to rows and then to columns, erases the pattern that the grid starts from.

use rayon::prelude::*;

use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::{CELLS_PER_TASK, Grid, Shape};

/// Times that the rows, and then the columns, are stirred.
const ROUNDS: usize = 6;
/// Pairings of a group's rows in one round. Each parts about a quarter of the symbols that still share a box-row.
const PAIRINGS: usize = 4;
/// Rows of the transposed grid that are filled together, so that each cache line is read once.
const STRIP: usize = 32;
/// Shorter rows are swapped in less time than it takes to read the clock.
const TIMED_FROM: usize = 256;

/// A group for each row, and then for each column. Two lines of one group can be swapped along their cycles.
pub(super) type Groups = [Vec<usize>; 2];

/// The bands and the stacks, or all lines together if there are no boxes.
pub(super) fn bands_and_stacks(shape: Shape) -> Groups {
    let (rows, cols) = shape.boxes().unwrap_or((shape.side(), shape.side()));
    [rows, cols].map(|size| (0..shape.side()).map(|line| line / size).collect())
}

pub(super) fn stirred(grid: Grid, groups: &Groups, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    let (shape, side) = (grid.shape(), grid.shape().side());
    let (mut cells, mut spare) = (grid.into_cells(), vec![0; shape.area()]);
    for groups in groups.iter().cycle().take(2 * ROUNDS) {
        let (seed, mut rows) = (rng.next_u64(), Vec::new());
        for (row, &group) in cells.chunks_exact_mut(side).zip(groups) {
            rows.resize_with(rows.len().max(group + 1), Vec::new);
            rows[group].push(row);
        }
        let groups_per_task = (CELLS_PER_TASK * rows.len()).div_ceil(shape.area());
        let rows = rows.into_par_iter().enumerate().with_min_len(groups_per_task);
        rows.try_for_each(|(group, rows)| stir(rows, side, &mut Rng::stream(seed, group as u64), budget))?;
        transpose(&cells, &mut spare, side);
        std::mem::swap(&mut cells, &mut spare);
    }
    Ok(Grid::from_valid_cells(shape, cells))
}

/// A valid grid whose rows are rotations of one shuffled row.
pub(super) fn pattern(shape: Shape, rng: &mut Rng) -> Grid {
    let mut symbols: Vec<u16> = (1..=shape.side() as u16).collect();
    rng.shuffle(&mut symbols);
    let mut cells = Vec::with_capacity(shape.area());
    for row in 0..shape.side() {
        let (head, tail) = symbols.split_at(row % shape.box_rows() * shape.box_cols() + row / shape.box_rows());
        cells.extend_from_slice(tail);
        cells.extend_from_slice(head);
    }
    // At a prime side any two rows form a single cycle, and stirring would only reorder them. This trade among the
    // first three rows gives shorter ones.
    if !shape.has_boxes() && shape.side() % 2 == 1 {
        let side = shape.side();
        cells.swap(side, 2 * side);
        cells.swap(1, side + 1);
        (2..side).step_by(2).for_each(|col| cells.swap(col, 2 * side + col));
    }
    Grid::from_valid_cells(shape, cells)
}

fn stir(mut rows: Vec<&mut [u16]>, side: usize, rng: &mut Rng, budget: &Budget) -> Result<(), Limit> {
    let (mut below, mut change) = (vec![0; side + 1], vec![0; side + 1]);
    for _ in 0..PAIRINGS {
        rng.shuffle(&mut rows);
        for [upper, lower] in rows.as_chunks_mut().0 {
            switch_cycles(upper, lower, &mut below, &mut change, rng);
            (side >= TIMED_FROM).then(|| budget.check()).transpose()?;
        }
    }
    Ok(())
}

/// Swaps two rows along a random half of their cycles. `below` and `change` are scratch space, indexed by symbol.
fn switch_cycles(upper: &mut [u16], lower: &mut [u16], below: &mut [u16], change: &mut [u16], rng: &mut Rng) {
    for (&top, &bottom) in upper.iter().zip(&*lower) {
        below[usize::from(top)] = bottom;
    }
    for start in 1..below.len() {
        if below[start] == 0 {
            continue;
        }
        let swap = if rng.below(2) == 1 { u16::MAX } else { 0 };
        let mut symbol = start;
        while below[symbol] != 0 {
            change[symbol] = swap;
            symbol = std::mem::take(&mut below[symbol]).into();
        }
    }
    // Masks, because a branch here would be mispredicted half the time.
    for (top, bottom) in upper.iter_mut().zip(lower) {
        let difference = (*top ^ *bottom) & change[usize::from(*top)];
        *top ^= difference;
        *bottom ^= difference;
    }
}

fn transpose(from: &[u16], to: &mut [u16], side: usize) {
    let strips = to.par_chunks_mut(STRIP * side).with_min_len(CELLS_PER_TASK.div_ceil(STRIP * side));
    strips.enumerate().for_each(|(index, strip)| {
        for (row, cells) in from.chunks_exact(side).enumerate() {
            for (line, &symbol) in strip.chunks_exact_mut(side).zip(&cells[index * STRIP..]) {
                line[row] = symbol;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn random_solution(shape: Shape, rng: &mut Rng) -> Grid {
        stirred(pattern(shape, rng), &bands_and_stacks(shape), rng, &Budget::unlimited()).unwrap()
    }

    #[test]
    fn every_four_by_four_grid_turns_up() {
        let (shape, mut rng) = (Shape::new(2, 2).unwrap(), Rng::new(2));
        let grids: HashSet<_> = (0..6000).map(|_| random_solution(shape, &mut rng).cells().to_vec()).collect();
        assert_eq!(grids.len(), 288);
    }

    /// The mean of `k(k - 1)`, where `k` counts the symbols that a box-row of the first box shares with one of another.
    fn box_row_overlap(cells: &[u16], order: usize) -> f64 {
        let box_rows: Vec<_> = cells.chunks(order).collect();
        let first: Vec<_> = box_rows.iter().step_by(order).take(order).collect();
        let others = &box_rows[order * order..];
        let shared = |a: &[u16], b: &[u16]| a.iter().filter(|symbol| b.contains(symbol)).count() as f64;
        let overlaps = first.iter().flat_map(|a| others.iter().map(|b| shared(a, b)));
        overlaps.map(|k| k * (k - 1.0)).sum::<f64>() / (first.len() * others.len()) as f64
    }

    #[test]
    fn box_rows_and_box_columns_overlap_as_random_sets_do() {
        let (order, shape) = (16, Shape::new(16, 16).unwrap());
        let random = (15.0 * 15.0) / 255.0;
        assert!(box_row_overlap(pattern(shape, &mut Rng::new(3)).cells(), order) > 5.0 * random);
        let grid = random_solution(shape, &mut Rng::new(3));
        let mut turned = vec![0; shape.area()];
        transpose(grid.cells(), &mut turned, shape.side());
        for cells in [grid.cells(), &turned] {
            assert!((box_row_overlap(cells, order) - random).abs() < 0.02);
        }
    }
}
