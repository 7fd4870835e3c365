//! Weighted annealing, for the half-blank grids on which exact search drowns.
//!
//! The walk keeps a conflict-free partial cover and works only where it has holes. Placing an option evicts its
//! rivals: one rival moves a hole, two make a new one, none closes one. The *activity* sets how often two are evicted.
//! Too high, and holes multiply; too low, and they never meet. Constraints that stay uncovered gain weight, without
//! which the last few never close. It only guesses, and proves nothing.

mod scores;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::Arc;

use walk::Walk;

use super::{Headway, Replicas, Search, Setup, Step, Turn};
use crate::engine::control::{Budget, Limit, Reservation, SearchState};
use crate::engine::cover::Cover;
use crate::engine::rng::Rng;
use crate::model::Placement;

/// Holes start to multiply at an activity of about this much over the options for each cell.
const TIPPING_POINT: f32 = 0.65;
/// The walk cools while there are more holes than this, and heats while there are fewer.
const LIVELY_HOLES: f32 = 6.0;
/// The steps over which it cools, and heats. Holes dwindle slowly, and quicker heating would undo that.
const COOLING_STEPS: f32 = 6e6;
const HEATING_STEPS: f32 = 1e8;
/// Weight added each time that a constraint stays uncovered, and the most that the additions may average.
const WEIGHT_PER_STAY: f32 = 3e-5;
const MOST_ADDED: f32 = 0.04;
/// With more holes than this, weight is added more slowly.
const LAST_HOLES: f32 = 8.0;
/// Rounds for each cell between updates of the weights, which take a pass over the cover.
const EPOCH_ROUNDS_PER_CELL: usize = 8;
/// Rounds between two looks at the turn.
const ROUNDS_PER_POLL: usize = 1024;
/// Sinkhorn's factors would be right if options were independent. Half of their logarithm measures best.
const SINKHORN_STRENGTH: f32 = 0.5;

pub(crate) struct Anneal {
    cover: Arc<Cover>,
    walk: Walk,
    starting_weights: Vec<f32>,
    added_weights: Vec<f32>,
    /// The logarithm of the activity over its first guess.
    warmth: f32,
    /// Rounds, and holes summed over them, since the weights were updated.
    epoch: (usize, usize),
    _memory: Reservation,
}

impl Anneal {
    /// One independent walk a thread. All start from the fullest saved state, if there is one.
    pub(crate) fn replicas(cover: Arc<Cover>, setup: &Setup<'_>) -> impl Search + use<> {
        let saved = setup.saved.iter().filter_map(|bytes| postcard::from_bytes::<SearchState>(bytes).ok());
        let (resumed, threads) = (saved.max_by_key(|state| state.placements.len()), rayon::current_num_threads());
        let (seed, first) = (setup.seed, setup.share.index * threads);
        Replicas::new(threads, move |replica, budget: &Budget| {
            Self::new(Arc::clone(&cover), Rng::stream(seed, (first + replica) as u64), resumed.as_ref(), budget)
        })
    }

    fn new(cover: Arc<Cover>, rng: Rng, resumed: Option<&SearchState>, budget: &Budget) -> Result<Self, Limit> {
        let _memory = budget.reserve(Walk::bytes_needed(cover.shape(), cover.cells()) + 160 * cover.cells())?;
        // A constraint without options cannot be covered, and the exact methods will say so.
        let first_options = cover.constraints().map(|at| Some(cover.placement(*cover.members(at).first()?)));
        let walk = Walk::new(cover.shape(), first_options.collect::<Option<_>>().ok_or(Limit::NoMethod)?, rng);
        let (starting_weights, added_weights) = (starting_weights(&cover, budget)?, vec![0.0; 4 * cover.cells()]);
        let mut anneal = Self { cover, walk, starting_weights, added_weights, warmth: 0.0, epoch: (0, 0), _memory };
        resumed.inspect(|state| anneal.resume(state));
        anneal.update_weights();
        Ok(anneal)
    }

    fn resume(&mut self, state: &SearchState) {
        // Placing an option adds up its weights, so they must be set first.
        self.update_weights();
        let shape = self.cover.shape();
        let on_grid = state.placements.iter().filter(|&&(cell, value)| (cell as usize) < shape.area() && value > 0);
        let placements = on_grid.map(|&(cell, value)| Placement::new(shape.cell_at(cell as usize), value));
        placements.filter(|&option| self.cover.option_for(option).is_some()).for_each(|option| self.walk.place(option));
        for &(key, weight) in state.weights.iter().filter(|(_, weight)| (0.0..10.0).contains(weight)) {
            if let Ok(constraint) = self.cover.keys().binary_search(&key) {
                self.added_weights[constraint] = weight;
            }
        }
        if state.activity > 0.0 {
            self.warmth = (state.activity / self.activity()).ln().clamp(-3.0, 1.0);
        }
    }

    fn state(&self) -> SearchState {
        let weights = self.cover.keys().iter().copied().zip(self.added_weights.iter().copied());
        let index_of = |cell| self.cover.shape().index_of(cell) as u32;
        SearchState {
            placements: self.walk.placed().map(|option| (index_of(option.cell()), option.value())).collect(),
            activity: self.activity(),
            weights: weights.filter(|&(_, weight)| weight > 0.0).collect(),
        }
    }

    fn activity(&self) -> f32 {
        TIPPING_POINT / self.cover.density() * self.warmth.exp()
    }

    /// Moves the activity slowly towards one that leaves few holes.
    ///
    /// The response is bounded, because some grids freeze before their holes are few. Sparse ones have only the
    /// solutions near the one that they were dug from, which the walk falls into from many holes, so there it is slight.
    fn adjust_temperature(&mut self) {
        let (rounds, holes) = std::mem::take(&mut self.epoch);
        let response = ((self.cover.density() - 6.0) / 16.0).clamp(0.05, 0.2);
        let target = response * (LIVELY_HOLES * rounds as f32 / holes as f32).ln();
        let steps = if target < self.warmth { COOLING_STEPS } else { HEATING_STEPS };
        self.warmth += (target - self.warmth) * (4.0 * rounds as f32 / steps).min(0.3);
    }

    fn update_weights(&mut self) {
        let mean = mean(&self.added_weights);
        let shrink = (MOST_ADDED / mean).min(1.0);
        // Changing weights stirs the walk, which frees the last few holes but breeds more when there are many.
        let per_stay = WEIGHT_PER_STAY * (LAST_HOLES / self.walk.holes() as f32).powi(2).min(1.0);
        // Taking the mean away leaves the temperature to the activity alone.
        let level = (self.cover.density() / self.activity()).ln() / 4.0 - mean * shrink;
        self.walk.reweigh(|constraint, stays| {
            let added = &mut self.added_weights[constraint];
            *added = *added * shrink + per_stay * stays as f32;
            level + self.starting_weights[constraint] + *added
        });
    }
}

pub(crate) fn encode(state: &SearchState) -> Option<Vec<u8>> {
    postcard::to_allocvec(state).ok()
}

impl Search for Anneal {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let work = ROUNDS_PER_POLL as u64 * self.walk.round_cost();
        loop {
            self.epoch = (self.epoch.0 + ROUNDS_PER_POLL, self.epoch.1 + self.walk.run(ROUNDS_PER_POLL));
            let goes_on = turn.spend(work);
            if self.walk.holes() == 0 {
                turn.found(|| self.walk.placed().map(Placement::value).collect());
                return Ok(Step::Retired);
            }
            if self.epoch.0 >= EPOCH_ROUNDS_PER_CELL * self.cover.cells() {
                self.adjust_temperature();
                self.update_weights();
            }
            if !goes_on {
                return Ok(Step::Paused);
            }
        }
    }

    fn headway(&self) -> Headway {
        Headway { pieces: None, holes: Some(self.walk.holes()) }
    }

    fn best(&self) -> Vec<Placement> {
        self.walk.placed().collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        encode(&self.state())
    }
}

/// Weights that make every constraint about as easy to cover as any other. Those of each kind average 0.
///
/// Sinkhorn scaling finds a factor for each constraint such that the products over its options sum to 1. A constraint
/// with few or contested options gets a large one. The walk would learn much the same by itself, but in seconds.
fn starting_weights(cover: &Cover, budget: &Budget) -> Result<Vec<f32>, Limit> {
    let cells = cover.cells();
    let mut factors = vec![cover.density().powf(-0.25); 4 * cells];
    // Large covers have even constraints, and get fewer rounds.
    for kind in (0..(4_000_000 / cover.options().len()).clamp(1, 10)).flat_map(|_| 0..4) {
        let mut sums = vec![0.0_f32; cells];
        for (step, option) in cover.options().iter().enumerate() {
            budget.poll(step)?;
            sums[option[kind] as usize - kind * cells] +=
                option.iter().map(|&at| factors[at as usize]).product::<f32>();
        }
        factors[kind * cells..].iter_mut().zip(sums).for_each(|(factor, sum)| *factor /= sum.max(1e-6));
    }
    for kind in factors.chunks_mut(cells) {
        kind.iter_mut().for_each(|factor| *factor = SINKHORN_STRENGTH * factor.ln());
        let mean = mean(kind);
        kind.iter_mut().for_each(|weight| *weight -= mean);
    }
    Ok(factors)
}

fn mean(weights: &[f32]) -> f32 {
    (weights.iter().map(|&weight| f64::from(weight)).sum::<f64>() / weights.len() as f64) as f32
}
