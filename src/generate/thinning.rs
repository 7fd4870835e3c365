//! Digs one clue at a time, with a solve for each hole that grades the puzzle and proves its solution unique.

use std::num::NonZeroU16;
use std::sync::Arc;

use super::{Difficulty, shuffled};
use crate::control::{Budget, Options};
use crate::cover::{CELL, Cover, Deducer, Strength};
use crate::explain::{Ending, Explainer};
use crate::grid::{Grid, Placement};
use crate::rng::Rng;
use crate::singles::{Board, Halt};

/// Takes clues, in random order, out of a puzzle with one solution. A hole stays only if methods up to `level` prove
/// that the solution is still unique. Each item makes one hole, and is the level of the puzzle after it.
pub(super) fn thin(puzzle: &mut Grid, level: Difficulty, rng: &mut Rng) -> impl Iterator<Item = Difficulty> {
    let budget = Budget::unlimited();
    shuffled(0..puzzle.shape().area(), rng).into_iter().filter_map(move |index| {
        let clue = NonZeroU16::new(std::mem::take(&mut puzzle.cells_mut()[index]))?.get();
        let grade = grade(puzzle, Placement::new(puzzle.shape().cell_at(index), clue), level, &budget).ok().flatten();
        if grade.is_none() {
            puzzle.cells_mut()[index] = clue;
        }
        grade
    })
}

/// The level of a puzzle that had one solution before it lost `clue`, if methods up to `level` prove that it still has.
fn grade(puzzle: &Grid, clue: Placement, level: Difficulty, budget: &Budget) -> Result<Option<Difficulty>, Halt> {
    let mut grid = puzzle.clone();
    let mut board = Board::new(&grid, budget)?.ok_or(Halt::NoSolution)?;
    board.place_singles(&mut grid, budget)?;
    if board.blanks() == 0 || level == Difficulty::Singles {
        return Ok((board.blanks() == 0).then_some(Difficulty::Singles));
    }
    let cover = Arc::new(Cover::new(&board, budget)?);
    let settled = |strength| {
        let mut deducer = Deducer::new(Arc::clone(&cover), strength, budget)?;
        deducer.settle(budget)?;
        Ok::<_, Halt>((deducer.live.placed().count() == cover.cells(), deducer))
    };
    let (solved, _) = settled(Strength::Intersections)?;
    if solved || level == Difficulty::Intersections {
        return Ok(solved.then_some(Difficulty::Intersections));
    }
    let (solved, mut deducer) = settled(Strength::Subsets)?;
    if solved || level == Difficulty::Subsets {
        return Ok((solved && needs_no_subset_above_four(&grid)).then_some(Difficulty::Subsets));
    }
    let Some(clue) = cover.option_for(clue) else { return Ok(Some(Difficulty::Search)) };
    Ok(rivals_are_refuted(&mut deducer, clue, budget)?.then_some(Difficulty::Search))
}

fn needs_no_subset_above_four(puzzle: &Grid) -> bool {
    Explainer::new(puzzle, &Options::default()).is_ok_and(|mut explainer| {
        explainer.by_ref().for_each(drop);
        explainer.ending() == Some(Ending::Solved)
    })
}

/// A second solution would have to differ at the lost clue. Unlike a full search, trying only the other symbols there
/// takes bounded time at any size.
fn rivals_are_refuted(deducer: &mut Deducer, clue: u32, budget: &Budget) -> Result<bool, Halt> {
    let cell = deducer.live.cover().options()[clue as usize][CELL];
    let rivals: Vec<_> = deducer.live.options_of(cell).filter(|&option| option != clue).collect();
    let fixpoint = deducer.live.trail().len();
    for rival in rivals {
        deducer.live.place(rival);
        match deducer.settle(budget) {
            Err(Halt::NoSolution) => deducer.undo_to(fixpoint),
            undecided => return undecided.map(|()| false),
        }
    }
    Ok(true)
}
