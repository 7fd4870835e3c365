//! Digs many clues at a time, in random order, wherever singles put them back. So one solve settles a whole block.

use super::digging::Digging;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;

/// The first block is this share of the cells. It is halved whenever it costs singles their way through.
const FIRST_BLOCK: usize = 40;
/// Cells in all the grids that are solved: every clue of a 100×100 gets a try, and a giant ends within a minute.
const WORK: usize = 200_000_000;
const FEWEST_BLOCKS: usize = 40;

pub(super) fn dig(digging: &mut Digging<'_>, rng: &mut Rng) -> Result<(), Limit> {
    let (orbits, most_blocks) = (digging.orbits(rng), FEWEST_BLOCKS.max(WORK / digging.shape().area()));
    while let (solves, halvings) = digging.stage.blocks
        && solves < most_blocks
        && digging.stage.tried < orbits.len()
        && digging.clues > digging.enough.max(digging.floor)
    {
        let (rest, size) = (&orbits[digging.stage.tried..], ((orbits.len() / FIRST_BLOCK) >> halvings.min(31)).max(1));
        let mut block = rest[..size.min(rest.len())].to_vec();
        block.retain(|&first| digging.blank(first));
        if !block.is_empty() {
            let (solved, before) = (digging.after_singles(), block.len());
            let grid = solved.as_ref().map(|(grid, _)| grid.cells());
            block.retain(|&first| !grid.is_ok_and(|cells| digging.orbit(first).all(|at| cells[at] != 0)));
            block.iter().for_each(|&first| digging.restore(first));
            solved?;
            digging.stage.blocks = (solves + 1, halvings + u32::from(4 * block.len() > before));
        }
        digging.advance(size.min(rest.len()), orbits.len())?;
    }
    Ok(())
}
