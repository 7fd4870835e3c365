//! Reinforced belief propagation, for the grids that are hardest for their size.
//!
//! Plain belief propagation stays undecided on these, or swings wildly. Here it is annealed: more and more of a
//! factor's own message is left out of each reply, and then each option is biased towards what was lately believed of
//! it, until the beliefs freeze into a solution or nearly one. A near miss is reheated and cooled again. It only
//! guesses, and proves nothing.

mod block;
mod graph;
mod lanes;
mod mend;
mod run;
mod schedule;

use std::sync::Arc;

pub(super) use block::FAINTEST;
use graph::Graph;
pub(super) use lanes::rough_power;
use run::Run;
pub(super) use schedule::{Annealing, Parameters, Schedule};

use super::{Replicas, Search, Setup};
use crate::engine::control::Limit;
use crate::engine::cover::Cover;
use crate::engine::rng::Rng;

/// Up to this many options, luck matters most, and eight runs cost little more than one.
const MOST_OPTIONS_FOR_LANES: usize = 600_000;
/// About what eight lanes take for each option, with the graph.
const BYTES_FOR_LANES: usize = 200;

/// A cover with this many cells has few short loops. Below a density, which is higher once it is too large for lanes,
/// its solutions all lie near the one that it was dug from.
const PLANTED_CELLS: usize = 4000;
const PLANTED_DENSITY: [f32; 2] = [7.5, 8.3];

/// Luck plays no part on such a cover: one short run finds all but a few pockets of it, and a local walk mends those.
pub(crate) fn is_planted(cells: usize, density: f32) -> bool {
    cells >= PLANTED_CELLS
        && density < PLANTED_DENSITY[usize::from(cells as f32 * density > MOST_OPTIONS_FOR_LANES as f32)]
}

/// Mending knows no houses but the usual ones.
fn can_mend(cover: &Cover) -> bool {
    is_planted(cover.cells(), cover.density()) && !cover.has_extras()
}

/// A small cover gets eight runs on each thread. A large one, or one short of memory, gets one run on all threads.
pub(crate) fn start(cover: &Arc<Cover>, setup: &Setup<'_>) -> Result<Box<dyn Search>, Limit> {
    let (options, threads, budget) = (cover.options().len(), rayon::current_num_threads(), setup.budget);
    let seed = Rng::stream(setup.seed, setup.share.index as u64).next_u64();
    let saved: Vec<Vec<u8>> = setup.saved.iter().map(|bytes| bytes.to_vec()).collect();
    if options > MOST_OPTIONS_FOR_LANES || can_mend(cover) || budget.reserve(BYTES_FOR_LANES * options).is_err() {
        return Ok(Box::new(Run::<1>::new(Graph::new(cover, threads, budget)?, seed, &saved, budget)?));
    }
    let graph = Graph::new(cover, 1, budget)?;
    Ok(Box::new(Replicas::new(Box::new(move |replica, budget| {
        // Messages that were saved would make every replica the same.
        let saved = if replica == 0 { saved.as_slice() } else { &[] };
        Ok(Box::new(Run::<8>::new(Arc::clone(&graph), Rng::stream(seed, replica as u64).next_u64(), saved, budget)?))
    }))))
}
