//! What a team has left to do: how it is first shared among tasks, saved, and put together again.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::Arc;

use super::{Cube, most_decisive_option};
use crate::engine::control::{Budget, Limit, Share};
use crate::engine::cover::Cover;
use crate::methods::{Setup, digest};

/// Cubes differ widely in size, so each task of a split search gets several.
const CUBES_PER_TASK: usize = 8;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct State {
    pub(super) cubes: Vec<Cube>,
    pub(super) closed: usize,
    pub(super) found: u64,
    /// Of the solutions found, if the provers may meet them again.
    pub(super) digests: HashSet<u128>,
}

impl State {
    /// The state to start from, and the plan that its share belongs to.
    ///
    /// Every complete set of shares covers the search exactly once, so a run that has no share of its own takes the set
    /// that has come furthest, and starts afresh those shares that saved nothing.
    pub(super) fn resume(cover: &Arc<Cover>, setup: &Setup<'_>) -> Result<(Self, u64), Limit> {
        let saved: Vec<_> = setup.saved.iter().filter_map(|bytes| Self::decode(bytes, cover)).collect();
        let mut counts = BTreeSet::from([setup.share.count]);
        counts.extend(saved.iter().map(|(share, ..)| share.count).filter(|_| setup.share == Share::ALL));
        let (mut furthest, mut own_plan) = (None, 0);
        for count in counts {
            let cubes = divide(cover, count, setup.budget)?;
            let (plan, mut sum) = (digest(&cubes) as u64, Self::default());
            let shares = (0..count).map(|index| Share { index, count });
            for share in shares.filter(|&share| setup.share == Share::ALL || setup.share == share) {
                let own = saved.iter().filter(|saved| (saved.0, saved.1) == (share, plan)).map(|saved| &saved.2);
                if let Some(own) = own.max_by_key(|state| state.headway()) {
                    sum.cubes.extend_from_slice(&own.cubes);
                    sum.digests.extend(&own.digests);
                    (sum.closed, sum.found) = (sum.closed + own.closed, sum.found + own.found);
                } else {
                    sum.cubes.extend(cubes.iter().skip(share.index).step_by(count).cloned());
                }
            }
            own_plan = if count == setup.share.count { plan } else { own_plan };
            furthest = furthest.filter(|state: &Self| state.headway() >= sum.headway()).or(Some(sum));
        }
        Ok((furthest.unwrap_or_default(), own_plan))
    }

    /// Counts a solution unless it has been counted, and says which. One without a digest is known to be new.
    pub(super) fn register(&mut self, digest: Option<u128>) -> bool {
        let is_new = digest.is_none_or(|digest| self.digests.insert(digest));
        self.found += u64::from(is_new);
        is_new
    }

    fn headway(&self) -> (bool, u64, usize) {
        (self.cubes.is_empty(), self.found, self.closed)
    }

    /// From the share, its plan and the state.
    fn decode(bytes: &[u8], cover: &Cover) -> Option<(Share, u64, Self)> {
        let (share, plan, state): (Share, u64, Self) = postcard::from_bytes(bytes).ok()?;
        let is_option = |&(option, _): &(u32, bool)| (option as usize) < cover.options().len();
        let fits = |cube: &Cube| cube.assumed <= cube.steps.len() && cube.steps.iter().all(is_option);
        (share.index < share.count && state.cubes.iter().all(fits)).then_some((share, plan, state))
    }
}

/// The whole search as cubes for so many tasks, the same in each of them.
fn divide(cover: &Arc<Cover>, tasks: usize, budget: &Budget) -> Result<Vec<Cube>, Limit> {
    let (mut cubes, mut settled) = (VecDeque::from([Cube::default()]), Vec::new());
    while tasks > 1
        && cubes.len() + settled.len() < tasks.saturating_mul(CUBES_PER_TASK)
        && let Some(mut cube) = cubes.pop_front()
    {
        match most_decisive_option(&cube, cover, budget)? {
            Some(option) => cubes.extend([cube.halve_at(option), cube]),
            None => settled.push(cube),
        }
    }
    settled.extend(cubes);
    // Neighbours are the two sides of one choice, and one side is nearly always the larger.
    crate::engine::rng::Rng::new(0).shuffle(&mut settled);
    Ok(settled)
}
