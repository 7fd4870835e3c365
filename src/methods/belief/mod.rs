//! Belief propagation, for large grids just past the point where singles stall.
//!
//! Such a grid has few solutions, all nearly the same, and passing messages finds all but a few pockets of them.
//! Those are held wrong by short loops, such as two options that share both a row and a box, and a local walk mends
//! them. It only guesses: failing proves nothing.

mod mend;
mod messages;

use messages::Beliefs;

use crate::engine::control::{Budget, Limit};
use crate::engine::cover::Cover;

/// The beliefs have stalled when their clashes have not fallen by a fiftieth in this many iterations.
const PATIENCE: usize = 10;
/// Mending takes over once no more than one cell in this many clashes.
const CELLS_PER_CLASH: usize = 40;
/// After a stall it is still worth a try with one in this many.
const MOST_CELLS_PER_CLASH: usize = 8;

/// The options of a solution, or `None` if the beliefs stall or mislead.
pub(crate) fn solve(cover: &Cover, seed: u64, budget: &Budget) -> Result<Option<Vec<u32>>, Limit> {
    let threads = rayon::current_num_threads();
    let _memory = budget.reserve(16 * cover.options().len() + (100 + 8 * threads) * cover.cells())?;
    let mut beliefs = Beliefs::new(cover);
    let (mut fewest, mut stalled, mut damp) = (usize::MAX, 0, false);
    while stalled < PATIENCE && fewest > cover.cells() / CELLS_PER_CLASH {
        beliefs.iterate(threads, damp, budget)?;
        let clashes = beliefs.clashes();
        budget.report(|monitor| monitor.set_cells_left(clashes));
        (fewest, stalled) = if clashes < fewest - fewest / 50 { (clashes, 0) } else { (fewest, stalled + 1) };
        damp |= stalled > 0;
    }
    if fewest > cover.cells() / MOST_CELLS_PER_CLASH {
        Ok(None)
    } else {
        mend::mend(cover, &beliefs.favourites, seed, budget)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::model::Shape;
    use crate::testing::{dig, full_grid, with_threads};

    #[test]
    fn grids_past_the_reach_of_singles_are_finished_and_hard_ones_are_left() {
        let mut rng = Rng::new(50);
        for (rows, cols, threads, blanks, finishes) in
            [(16, 16, 1, 0.235, true), (14, 18, 5, 0.235, true), (10, 10, 2, 0.45, false)]
        {
            let puzzle = dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng);
            let cover = Cover::of(&puzzle);
            let solution = with_threads(threads, || solve(&cover, 1, &Budget::unlimited())).unwrap();
            assert_eq!(
                solution.map(|options| cover.is_solved_by(&cover.fills(options))),
                finishes.then_some(true),
                "{rows}x{cols}"
            );
        }
    }
}
