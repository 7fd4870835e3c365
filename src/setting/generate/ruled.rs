//! Full grids under each of the rules.

use rayon::ThreadPoolBuilder;

use super::solution::{pattern, stirred};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::rng::Rng;
use crate::model::{Conditions, Grid, Problem, Rules, Shape};
use crate::solve::Status;

/// Up to this side, exact search fills any rules at once.
const SMALL_SIDE: usize = 16;
/// A start that takes more work is dropped for one with fewer givens.
const WORK_PER_START: u64 = 200_000_000;

pub(super) fn full_grid(shape: Shape, rules: &Rules, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    match *rules {
        Rules::Classic => Ok(stirred(pattern(shape, rng), rng)),
        Rules::Latin => Ok(stirred(with_a_trade(pattern(shape, rng), budget)?, rng)),
        Rules::X if shape.side() > SMALL_SIDE => with_diagonals(stirred(pattern(shape, rng), rng), rng, budget),
        _ => searched(shape, rules, rng, budget),
    }
}

/// One thread makes the answer repeatable. `None` if there is none, or the work runs out.
fn complete(problem: &Problem<'_>, options: &Options, budget: &Budget) -> Result<Option<Grid>, Limit> {
    let alone = ThreadPoolBuilder::new().num_threads(1).build().map_err(|_| Limit::Memory)?;
    let outcome = alone.install(|| problem.solve(options)).ok();
    budget.check()?;
    match outcome.as_ref().map(|outcome| outcome.status) {
        Some(Status::GaveUp(limit)) if limit != Limit::Time => Err(limit),
        status => Ok(outcome.filter(|_| status == Some(Status::Solved)).map(|outcome| outcome.grid)),
    }
}

/// At a prime side, two rows of the pattern form a single cycle, and stirring would only reorder them. Swapping two
/// cells of one row, and filling its neighbours afresh, gives it shorter cycles to start from.
fn with_a_trade(mut square: Grid, budget: &Budget) -> Result<Grid, Limit> {
    let side = square.shape().side();
    if side < 5 {
        return Ok(square);
    }
    square.cells_mut().swap(side, side + 1);
    [0, 2].into_iter().for_each(|row| square.cells_mut()[row * side..][..side].fill(0));
    complete(&square.into(), &budget.options().exact(), budget)?.ok_or(Limit::NoMethod)
}

/// Completes a random row and a few more random givens. Those grow fewer each time that they prove too many.
fn searched(shape: Shape, rules: &Rules, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    let (side, conditions) = (shape.side(), Conditions { rules: rules.clone(), ..Conditions::default() });
    let mut others = side;
    loop {
        let (mut start, row) = (Grid::empty(shape), rng.below(side) * side);
        start.cells_mut()[row..]
            .iter_mut()
            .zip(rng.permutation(1..side + 1))
            .for_each(|(cell, value)| *cell = value as u16);
        for _ in 0..others {
            let (mut fuller, at) = (start.clone(), rng.below(shape.area()));
            fuller.cells_mut()[at] = 1 + rng.below(side) as u16;
            if Problem::under(conditions.clone(), &fuller).check().is_ok() {
                start = fuller;
            }
        }
        let options = if side <= SMALL_SIDE { budget.options().exact() } else { budget.options() };
        let work_limit = (others > 0 && side <= SMALL_SIDE).then_some(WORK_PER_START);
        let options = Options { seed: rng.next_u64(), work_limit, ..options };
        if let Some(grid) = complete(&Problem::under(conditions.clone(), &start), &options, budget)? {
            return Ok(grid);
        }
        others = others.saturating_sub(1 + others / 4);
    }
}

/// Swaps lines along their cycles, as stirring does, until neither diagonal repeats a symbol.
fn with_diagonals(mut grid: Grid, rng: &mut Rng, budget: &Budget) -> Result<Grid, Limit> {
    let (shape, side) = (grid.shape(), grid.shape().side());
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
    let mut step_of = vec![0; side + 1];
    while absent > 0 {
        let diagonal = rng.below(2);
        let at = on_diagonal(diagonal, rng.below(side));
        if counts[diagonal][usize::from(cells[at])] < 2 {
            continue;
        }
        budget.check()?;
        let (group, across, along) =
            if rng.below(2) == 0 { (shape.box_rows(), side, 1) } else { (shape.box_cols(), 1, side) };
        let (line, start) = (at / across % side, at / along % side);
        let others = rng
            .permutation(line / group * group..line / group * group + group)
            .into_iter()
            .filter(|&other| other != line);
        let held = |other: &usize| counts[diagonal][usize::from(cells[other * across + start * along])].min(1);
        let [own, other] = [line, others.min_by_key(held).unwrap_or(line)].map(|line| line * across);
        (0..side).for_each(|step| step_of[usize::from(cells[own + step * along])] = step * along);
        let next =
            |&step: &usize| Some(step_of[usize::from(cells[other + step])]).filter(|&next| next != start * along);
        let cycle: Vec<usize> = std::iter::successors(Some(start * along), next).collect();
        cycle.iter().for_each(|step| cells.swap(own + step, other + step));
        match count(cells) {
            // A rare step back frees a walk that is stuck.
            (now, _) if now > absent + usize::from(rng.below(side) == 0) => {
                cycle.iter().for_each(|step| cells.swap(own + step, other + step))
            }
            changed => (absent, counts) = changed,
        }
    }
    Ok(grid)
}
