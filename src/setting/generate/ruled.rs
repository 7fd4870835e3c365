//! Full grids under each of the rules.

use super::on_one_thread;
use super::solution::{Groups, bands_and_stacks, pattern, stirred};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::model::{Conditions, Grid, Problem, Rules, Shape};
use crate::solve::Status;

/// Up to this side, further houses leave stirring too few moves, and search is instant.
const SEARCHED_UP_TO: usize = 9;
/// Up to this side exact search fills a jigsaw, and a start is dropped after this work times the cube of the area.
const EXACT_UP_TO: usize = 16;
const WORK_PER_START: u64 = 12;
/// Swaps for each line that may pass without a gain on the diagonals, before a new grid is drawn.
const SWAPS_PER_LINE: usize = 200;

/// Whether full grids are searched for. Only then may there be none.
pub(super) fn is_searched(shape: Shape, rules: &Rules) -> bool {
    rules.regions().is_some() || shape.side() <= SEARCHED_UP_TO && !rules.extra_kinds().is_empty()
}

pub(super) fn full_grid(shape: Shape, rules: &Rules, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    if is_searched(shape, rules) {
        return searched(shape, rules, rng, budget);
    }
    let (mut groups, size) = (bands_and_stacks(shape), shape.side().isqrt());
    if rules.has_windows() {
        let lines = groups.iter_mut().flat_map(|groups| groups.iter_mut().enumerate());
        lines.for_each(|(line, group)| *group = *group * size + windows_crossed(size, line));
    }
    loop {
        let start = if rules.has_windows() { windoku_pattern(shape, rng, budget)? } else { pattern(shape, rng) };
        let mut grid = stirred(start, &groups, rng, budget)?;
        if !rules.has_diagonals() || mend_diagonals(&mut grid, &groups, rng, budget)? {
            return Ok(grid);
        }
    }
}

/// Which row or column of windows a line crosses. The lines between the windows come last.
fn windows_crossed(size: usize, line: usize) -> usize {
    if line.is_multiple_of(size + 1) { size - 1 } else { line / (size + 1) }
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
        let digits =
            (0..side).map(|col| (high[(row / size, col % size)], low[(row % size, windows_crossed(size, col))]));
        cells.extend(digits.map(|(high, low)| symbols[usize::from(high - 1) * size + usize::from(low - 1)] as u16));
    }
    Ok(Grid::from_valid_cells(shape, cells))
}

/// Completes a random row and a few more random givens. Those grow fewer each time that they prove too many.
fn searched(shape: Shape, rules: &Rules, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    let (side, conditions) = (shape.side(), Conditions { rules: rules.clone(), ..Conditions::default() });
    let mut others = side;
    loop {
        let (mut start, row) = (Grid::empty(shape), rng.below(side) * side);
        (row..).zip(rng.permutation(1..side + 1)).for_each(|(at, value)| start.cells_mut()[at] = value as u16);
        for _ in 0..others {
            let (mut fuller, at) = (start.clone(), rng.below(shape.area()));
            fuller.cells_mut()[at] = 1 + rng.below(side) as u16;
            if Problem::under(conditions.clone(), &fuller).check().is_ok() {
                start = fuller;
            }
        }
        let options = if side <= EXACT_UP_TO { budget.options().exact() } else { budget.options() };
        let work_limit = (others > 0 && side <= EXACT_UP_TO).then(|| WORK_PER_START * (shape.area() as u64).pow(3));
        let options = Options { seed: rng.next_u64(), work_limit, ..options };
        let outcome = on_one_thread(|| Problem::under(conditions.clone(), &start).solve(&options))?;
        match outcome.map(|outcome| (outcome.status, outcome.grid)) {
            Ok((Status::Solved, grid)) => return Ok(grid),
            Ok((Status::GaveUp(limit), _)) if limit != Limit::Time => return Err(limit),
            _ => budget.check()?,
        }
        others = others.saturating_sub(1 + others / 4);
    }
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
        match count(cells) {
            // A rare step back frees most walks that are stuck.
            (now, _) if now > absent + usize::from(rng.below(side) == 0) => {
                cycle.iter().for_each(|step| cells.swap(own + step, other + step))
            }
            changed => (absent, counts) = changed,
        }
        (fewest, idle) = if absent < fewest { (absent, 0) } else { (fewest, idle + 1) };
    }
    Ok(absent == 0)
}
