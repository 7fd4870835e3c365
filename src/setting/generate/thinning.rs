//! Digs one orbit at a time, with a solve for each that grades the puzzle and proves its solution unique.

use std::sync::Arc;

use super::difficulty::Difficulty;
use super::digging::Digging;
use super::symmetry::Symmetry;
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::cover::{CELL, Cover, Deducer, Strength};
use crate::engine::rng::Rng;
use crate::engine::singles::Halt;
use crate::model::{Grid, Problem, Rules};
use crate::setting::explain::Ending;

/// Up to this side, the candidates of a cell fit one word.
const WORD_SIDE: usize = 32;

/// Takes clues, in random order, out of a puzzle with one solution. A hole stays only if methods up to `level` prove
/// that the solution is still unique. Returns the level after the last hole, which with `is_enough` is the first to
/// reach `level`.
pub(super) fn thin(
    digging: &mut Digging<'_>,
    level: Difficulty,
    is_enough: bool,
    rng: &mut Rng,
) -> Result<Option<Difficulty>, Limit> {
    let (orbits, mut reached) = (digging.orbits(rng), None);
    let is_plain = digging.conditions.rules == Rules::Classic && digging.symmetry == Symmetry::None;
    let is_quick = is_plain && level == Difficulty::Singles && digging.puzzle.shape().side() <= WORD_SIDE;
    for (tried, &first) in orbits.iter().enumerate() {
        digging.blank(first);
        let grade = match is_quick {
            true => Ok(singles_put_back(&digging.puzzle, first).then_some(level)),
            false => grade(digging, Some(first), level).inspect(|_| digging.report(tried, orbits.len())),
        };
        if !matches!(grade, Ok(Some(_))) {
            digging.restore(first);
        }
        reached = grade?.or(reached);
        if is_enough && reached == Some(level) {
            break;
        }
    }
    Ok(reached)
}

/// The level of a puzzle that has one solution, unless it lies between two.
pub(super) fn level_of(digging: &Digging<'_>) -> Result<Option<Difficulty>, Limit> {
    grade(digging, None, Difficulty::Search)
}

/// Whether singles fill one cell of a small puzzle that has a solution. It needs none of the solver's set-up.
fn singles_put_back(puzzle: &Grid, lost: usize) -> bool {
    let (shape, side) = (puzzle.shape(), puzzle.shape().side());
    let (mut missing, mut blanks) = ([u32::MAX >> (WORD_SIDE - side); 3 * WORD_SIDE], Vec::with_capacity(shape.area()));
    for (row, cells) in puzzle.cells().chunks(side).enumerate() {
        for (stack, cells) in cells.chunks(shape.box_cols()).enumerate() {
            let in_box = 2 * WORD_SIDE + row / shape.box_rows() * shape.box_rows() + stack;
            for (col, &value) in (stack * shape.box_cols()..).zip(cells) {
                let houses = [row, WORD_SIDE + col, in_box];
                houses.iter().for_each(|&house| missing[house] &= !((1_u64 << value >> 1) as u32));
                blanks.extend((value == 0).then_some((houses, row * side + col == lost, 0)));
            }
        }
    }
    loop {
        let (mut once, mut twice, before) = ([0; 3 * WORD_SIDE], [0; 3 * WORD_SIDE], blanks.len());
        for (houses, _, candidates) in &mut blanks {
            *candidates = houses.iter().fold(u32::MAX, |all, &house| all & missing[house]);
            for &house in &*houses {
                twice[house] |= once[house] & *candidates;
                once[house] |= *candidates;
            }
        }
        let mut is_back = false;
        blanks.retain(|&(houses, is_lost, candidates)| {
            let shared = houses.iter().fold(u32::MAX, |all, &house| all & twice[house]);
            let forced = if candidates.is_power_of_two() { candidates } else { candidates & !shared };
            houses.iter().for_each(|&house| missing[house] &= !forced);
            is_back |= is_lost & (forced != 0);
            forced == 0
        });
        if is_back || blanks.len() == before {
            return is_back;
        }
    }
}

/// The level of a puzzle that had one solution before it lost an orbit, if methods up to `level` prove that it still has.
fn grade(digging: &Digging<'_>, lost: Option<usize>, level: Difficulty) -> Result<Option<Difficulty>, Limit> {
    let (budget, (grid, board)) = (digging.budget, digging.after_singles()?);
    let has_extras = !digging.conditions.are_plain();
    if board.blanks() == 0 || level == Difficulty::Singles && !has_extras {
        return Ok((board.blanks() == 0).then_some(Difficulty::Singles));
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
    for clue in lost.into_iter().flat_map(|first| digging.clues(first)).filter_map(|clue| cover.option_for(clue)) {
        if !rivals_are_refuted(&mut deducer, clue, budget)? {
            return Ok(None);
        }
    }
    Ok(Some(Difficulty::Search))
}

fn needs_no_subset_above_four(digging: &Digging<'_>, puzzle: &Grid) -> bool {
    Problem::under(digging.conditions.clone(), puzzle).explain(&Options::default()).is_ok_and(|mut explainer| {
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
