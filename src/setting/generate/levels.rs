//! Digging to a level, with a solve for each hole that grades the puzzle and proves its solution unique.

use std::sync::Arc;

use super::difficulty::Difficulty;
use super::digging::Digging;
use super::thinning::{self, RANDOM_ORDER_UP_TO};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::cover::{CELL, Cover, Deducer, Strength};
use crate::engine::rng::Rng;
use crate::engine::singles::Halt;
use crate::model::Grid;
use crate::setting::explain::Ending;

/// Makes the holes for which methods up to `level` prove that the solution is still unique. A large puzzle is left as
/// soon as it has that level and few enough clues.
pub(super) fn dig(digging: &mut Digging<'_>, level: Difficulty, most_clues: usize, rng: &mut Rng) -> Result<(), Limit> {
    let is_large = digging.shape().side() > RANDOM_ORDER_UP_TO;
    thinning::thin(digging, rng, |digging, first| {
        let grade = grade(digging, Some(first), level)?;
        Ok(grade.map(|grade| is_large && grade == level && digging.clues <= most_clues))
    })
}

/// The level of a puzzle that has one solution, unless it lies between two.
pub(super) fn level_of(digging: &Digging<'_>) -> Result<Option<Difficulty>, Limit> {
    grade(digging, None, Difficulty::Search)
}

/// The level of a puzzle that had one solution before it lost an orbit, if methods up to `level` prove that it still has.
fn grade(digging: &Digging<'_>, lost: Option<u32>, level: Difficulty) -> Result<Option<Difficulty>, Limit> {
    let (budget, (grid, board)) = (digging.budget, digging.after_singles()?);
    if board.blanks() == 0 {
        return Ok(Some(Difficulty::Singles));
    }
    let cover = Arc::new(Cover::new(&grid, &board, &digging.conditions, budget)?);
    let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Singles, budget)?;
    for (strength, grade) in [
        (Strength::Singles, Difficulty::Singles),
        (Strength::Intersections, Difficulty::Intersections),
        (Strength::Subsets, Difficulty::Subsets),
    ] {
        deducer.strength = strength;
        let is_solved = !fails(&mut deducer, budget)? && deducer.live.placed().count() == cover.cells();
        if is_solved || level == grade {
            let is_named = || grade != Difficulty::Subsets || needs_no_subset_above_four(digging, &grid);
            return Ok((is_solved && is_named()).then_some(grade));
        }
    }
    for clue in lost.into_iter().flat_map(|first| digging.placements(first)).filter_map(|clue| cover.option_for(clue)) {
        if !rivals_are_refuted(&mut deducer, clue, budget)? {
            return Ok(None);
        }
    }
    Ok(Some(Difficulty::Search))
}

fn needs_no_subset_above_four(digging: &Digging<'_>, puzzle: &Grid) -> bool {
    digging.problem(puzzle).basic_steps(&Options::default()).is_ok_and(|mut explainer| {
        explainer.by_ref().for_each(drop);
        explainer.ending() == Some(Ending::Solved)
    })
}

/// A second solution would have to differ at a lost clue. Unlike a full search, trying only the other symbols there
/// takes bounded time at any size.
fn rivals_are_refuted(deducer: &mut Deducer, clue: u32, budget: &Budget) -> Result<bool, Limit> {
    let cell = deducer.live.cover().options()[clue as usize][CELL];
    let rivals: Vec<_> = deducer.live.options_of(cell).filter(|&option| option != clue).collect();
    let fixpoint = deducer.live.trail().len();
    for rival in rivals {
        deducer.live.place(rival);
        if !fails(deducer, budget)? {
            return Ok(false);
        }
        deducer.undo_to(fixpoint);
    }
    Ok(true)
}

fn fails(deducer: &mut Deducer, budget: &Budget) -> Result<bool, Limit> {
    match deducer.settle(budget) {
        Err(Halt::GaveUp(limit)) => Err(limit),
        settled => Ok(settled.is_err()),
    }
}
