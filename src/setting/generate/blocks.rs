//! Digs many clues at a time, in random order, for as long as singles solve the puzzle.
//!
//! If singles solve a puzzle, they still do without any clues that they put back. So one solve settles a whole block.

use super::digging::Digging;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;

/// The first block is this share of the clues. It is halved whenever it costs singles their way through.
const FIRST_BLOCK: usize = 40;
/// Cells in all the grids that are solved: every clue of a 100×100 gets a try, and a giant ends within a minute.
const WORK: usize = 200_000_000;
const FEWEST_BLOCKS: usize = 40;

/// Takes a puzzle that singles solve.
pub(super) fn dig(digging: &mut Digging<'_>, rng: &mut Rng) -> Result<(), Limit> {
    let orbits = digging.orbits(rng);
    let (mut rest, mut size) = (orbits.as_slice(), orbits.len().div_ceil(FIRST_BLOCK));
    for _ in 0..FEWEST_BLOCKS.max(WORK / digging.puzzle.shape().area()) {
        let Some(block) = rest.split_off(..size.min(rest.len())).filter(|block| !block.is_empty()) else { break };
        block.iter().for_each(|&first| digging.blank(first));
        let solved = digging.after_singles();
        let is_back = |&first: &usize| {
            solved.as_ref().is_ok_and(|(grid, _)| digging.orbit(first).all(|at| grid.cells()[at] != 0))
        };
        let kept: Vec<usize> = block.iter().copied().filter(|first| !is_back(first)).collect();
        kept.iter().for_each(|&first| digging.restore(first));
        solved?;
        size = if 4 * kept.len() > block.len() { size.div_ceil(2) } else { size };
        digging.report(orbits.len() - rest.len(), orbits.len());
    }
    Ok(())
}
