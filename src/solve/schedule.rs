//! The schedule: which method runs when. Every threshold that chooses between methods is in this file.

use std::sync::Arc;

use crate::control::{Budget, Limit, SearchState};
use crate::cover::{Cover, Strength};
use crate::search::Method;
use crate::search::backtrack::Backtrack;
use crate::search::race::{Race, Runner};
use crate::search::sat::Sat;

/// With more options for each cell than this, the stronger deductions find nothing.
const DEDUCTIVE_DENSITY: f32 = 16.0;
/// Work for the first look at a component, in which backtracking finishes all but the hard ones.
const OPENING_WORK: u64 = 1_000_000;

/// The deductions worth applying to the whole residual.
pub(super) fn deductions_for(residual: &Cover) -> Strength {
    if residual.density() < DEDUCTIVE_DENSITY { Strength::Subsets } else { Strength::Singles }
}

/// The first look at a component. It goes on to a second solution, which for a small knot is free.
pub(super) fn open(race: &mut Race, resumed: Option<&SearchState>, budget: &Budget) {
    if let Some(state) = resumed {
        let options = state.placements.iter().filter_map(|&placement| race.cover.option_for(placement)).collect();
        race.findings.offer(options, Method::Checkpoint, &race.cover);
    }
    race.enter(backtracking(&race.cover));
    race.sprint(2, OPENING_WORK, budget);
}

/// The search for a first solution of a component that the first look did not settle.
pub(super) fn contest(
    race: &mut Race,
    _resumed: Option<&SearchState>,
    _seed: u64,
    budget: &Budget,
) -> Result<(), Limit> {
    count(race, 1, budget)
}

/// The search for `wanted` solutions or all of them, which only the exact methods can finish.
pub(crate) fn count(race: &mut Race, wanted: u64, budget: &Budget) -> Result<(), Limit> {
    if !race.has_entered(Method::Backtracking) {
        race.enter(backtracking(&race.cover));
    }
    if !race.has_entered(Method::ClauseLearning) {
        let cover = Arc::clone(&race.cover);
        race.enter(Runner::new(Method::ClauseLearning, 1.0, |budget| Sat::new(cover, 0, budget)));
    }
    race.run(wanted, budget)
}

fn backtracking(cover: &Arc<Cover>) -> Runner {
    let cover = Arc::clone(cover);
    Runner::new(Method::Backtracking, 1.0, |budget| Backtrack::new(cover, budget))
}
