//! Full grids that look drawn at random, under each of the rules.
//!
//! Two rows of a band hold the same symbols, so their columns fall into cycles: start at a column, go to the one whose
//! upper symbol is this one's lower, and so on. Swapping the two rows along one cycle keeps every row, column and box
//! valid. Doing so again and again, to rows and then to columns, erases the pattern that the grid starts from.

use rayon::prelude::*;

use super::under;
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::methods::windoku::window_band;
use crate::model::{CELLS_PER_TASK, Grid, Rules, Shape};
use crate::setting::solve_repeatably;
use crate::solve::Status;

/// Times that the rows, and then the columns, are stirred.
const ROUNDS: usize = 6;
/// Pairings of a group's rows in one round. Each parts about a quarter of the symbols that still share a box-row.
const PAIRINGS: usize = 4;
/// Rows of the transposed grid that are filled together, so that each cache line is read once.
const STRIP: usize = 32;
/// Shorter rows are swapped in less time than it takes to read the clock.
const TIMED_FROM: usize = 256;
/// Up to this side, further houses leave stirring too few moves, and search is instant.
const SEARCHED_UP_TO: usize = 9;
/// Up to this side exact search fills a jigsaw, and a start is dropped after this work times the cube of the area.
const EXACT_UP_TO: usize = 16;
const WORK_PER_START: u64 = 12;
/// Swaps for each line that may pass without a gain on the diagonals, before a new grid is drawn.
const SWAPS_PER_LINE: usize = 200;

/// A group for each row, and then for each column. Two lines of one group can be swapped along their cycles.
type Groups = [Vec<usize>; 2];

/// Whether full grids are searched for. Only then may there be none.
pub(super) fn is_searched(shape: Shape, rules: &Rules) -> bool {
    rules.regions().is_some() || shape.side() <= SEARCHED_UP_TO && !rules.extra_kinds().is_empty()
}

pub(super) fn full_grid(shape: Shape, rules: &Rules, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    if is_searched(shape, rules) {
        return searched(shape, rules, rng, budget);
    }
    // The bands and the stacks, or all lines together if there are no boxes. Windows divide them further.
    let (side, size) = (shape.side(), shape.side().isqrt());
    let divided = |group, line| if rules.has_windows() { group * size + window_band(size, line) } else { group };
    let (rows, cols) = shape.boxes().unwrap_or((side, side));
    let groups = [rows, cols].map(|lines| (0..side).map(|line| divided(line / lines, line)).collect());
    loop {
        let start = if rules.has_windows() { windoku_pattern(shape, rng, budget)? } else { pattern(shape, rng) };
        let mut grid = stirred(start, &groups, rng, budget)?;
        if !rules.has_diagonals() || mend_diagonals(&mut grid, &groups, rng, budget)? {
            return Ok(grid);
        }
    }
}

/// A symbol is two digits, each from a small Latin square: one by the band and the column's place in its stack, and one
/// by the row's place in its band and the windows that the column crosses. In a box or a window, one digit then gives
/// the line one way, and the other the line across it.
fn windoku_pattern(shape: Shape, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    let (side, size) = (shape.side(), shape.side().isqrt());
    let mut square = || full_grid(Shape::without_boxes(size).map_err(|_| Limit::NoMethod)?, &Rules::Latin, rng, budget);
    let (high, low, symbols) = (square()?, square()?, rng.permutation(1..side + 1));
    let mut cells = Vec::with_capacity(shape.area());
    for row in 0..side {
        budget.check()?;
        let digits = (0..side).map(|col| (high[(row / size, col % size)], low[(row % size, window_band(size, col))]));
        cells.extend(digits.map(|(high, low)| symbols[usize::from(high - 1) * size + usize::from(low - 1)] as u16));
    }
    Ok(Grid::from_valid_cells(shape, cells))
}

/// Completes a random row and a few more random givens. Those grow fewer each time that they prove too many.
fn searched(shape: Shape, rules: &Rules, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    let (side, mut others) = (shape.side(), shape.side());
    loop {
        let (mut start, row) = (Grid::empty(shape), rng.below(side) * side);
        (row..).zip(rng.permutation(1..side + 1)).for_each(|(at, value)| start.cells_mut()[at] = value as u16);
        for _ in 0..others {
            let (mut fuller, at) = (start.clone(), rng.below(shape.area()));
            fuller.cells_mut()[at] = 1 + rng.below(side) as u16;
            if under(rules, &fuller).check().is_ok() {
                start = fuller;
            }
        }
        let options = if side <= EXACT_UP_TO { budget.options().exact() } else { budget.options() };
        let work_limit = (others > 0 && side <= EXACT_UP_TO).then(|| WORK_PER_START * (shape.area() as u64).pow(3));
        let options = Options { seed: rng.next_u64(), work_limit, ..options };
        let outcome = solve_repeatably(&under(rules, &start), &options)?;
        match outcome.status {
            Status::Solved => return Ok(outcome.grid),
            Status::GaveUp(limit) if limit != Limit::Time => return Err(limit),
            _ => budget.check()?,
        }
        others = others.saturating_sub(1 + others / 4);
    }
}

fn stirred(grid: Grid, groups: &Groups, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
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
fn pattern(shape: Shape, rng: &mut Rng) -> Grid {
    let (side, mut cells) = (shape.side(), Vec::with_capacity(shape.area()));
    let symbols: Vec<_> = rng.permutation(1..side + 1).into_iter().map(|symbol| symbol as u16).collect();
    for row in 0..side {
        let (head, tail) = symbols.split_at(row % shape.box_rows() * shape.box_cols() + row / shape.box_rows());
        cells.extend(tail.iter().chain(head));
    }
    // At a prime side any two rows form a single cycle, and stirring would only reorder them. This trade among the
    // first three rows gives shorter ones.
    if !shape.has_boxes() && side % 2 == 1 {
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
    for mut symbol in 1..below.len() {
        let swap = if below[symbol] != 0 && rng.below(2) == 1 { u16::MAX } else { 0 };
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

/// Swaps lines along their cycles, as stirring does, until neither diagonal repeats a symbol. False if it gets stuck.
fn mend_diagonals(grid: &mut Grid, groups: &Groups, rng: &mut Rng, budget: &Budget) -> Result<bool, Limit> {
    let side = grid.shape().side();
    let on_diagonal = |diagonal: usize, row: usize| row * side + if diagonal == 0 { row } else { side - 1 - row };
    let count = |cells: &[u16]| {
        let mut counts = [vec![0_u16; side + 1], vec![0; side + 1]];
        for (diagonal, counts) in counts.iter_mut().enumerate() {
            (0..side).for_each(|row| counts[usize::from(cells[on_diagonal(diagonal, row)])] += 1);
        }
        (counts.iter().flat_map(|counts| &counts[1..]).filter(|&&count| count == 0).count(), counts)
    };
    let cells = grid.cells_mut();
    let (mut absent, mut counts) = count(cells);
    let (mut step_of, mut fewest, mut idle) = (vec![0; side + 1], absent, 0);
    while absent > 0 && idle < SWAPS_PER_LINE * side {
        let diagonal = rng.below(2);
        let at = on_diagonal(diagonal, rng.below(side));
        if counts[diagonal][usize::from(cells[at])] < 2 {
            continue;
        }
        budget.check()?;
        let (groups, across, along) = if rng.below(2) == 0 { (&groups[0], side, 1) } else { (&groups[1], 1, side) };
        let (line, start) = (at / across % side, at / along % side);
        let mut others: Vec<_> = (0..side).filter(|&other| other != line && groups[other] == groups[line]).collect();
        rng.shuffle(&mut others);
        let held = |other: &usize| counts[diagonal][usize::from(cells[other * across + start * along])].min(1);
        let [own, other] = [line, others.into_iter().min_by_key(held).unwrap_or(line)].map(|line| line * across);
        (0..side).for_each(|step| step_of[usize::from(cells[own + step * along])] = step * along);
        let next =
            |&step: &usize| Some(step_of[usize::from(cells[other + step])]).filter(|&next| next != start * along);
        let cycle: Vec<usize> = std::iter::successors(Some(start * along), next).collect();
        cycle.iter().for_each(|step| cells.swap(own + step, other + step));
        let (now, now_counts) = count(cells);
        // A rare step back frees most walks that are stuck.
        if now > absent + usize::from(rng.below(side) == 0) {
            cycle.iter().for_each(|step| cells.swap(own + step, other + step));
        } else {
            (absent, counts) = (now, now_counts);
        }
        (fewest, idle) = if absent < fewest { (absent, 0) } else { (fewest, idle + 1) };
    }
    Ok(absent == 0)
}
