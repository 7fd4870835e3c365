//! Weighted annealing, for the half-blank grids on which exact search drowns.
//!
//! The walk keeps a conflict-free partial cover and works only where it has holes. Placing an option evicts its
//! rivals: one rival moves a hole, two make a new one, none closes one. The *activity* sets how often two are evicted.
//! Too high, and holes multiply; too low, and they never meet. Constraints that stay uncovered gain weight, without
//! which the last few never close. It only guesses, and proves nothing.

mod balance;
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

pub(crate) struct Anneal {
    cover: Arc<Cover>,
    /// An option of each constraint, which is how the walk names it.
    constraints: Vec<Placement>,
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
            Self::new(Arc::clone(&cover), seed, first + replica, resumed.as_ref(), budget)
        })
    }

    fn new(
        cover: Arc<Cover>,
        seed: u64,
        replica: usize,
        resumed: Option<&SearchState>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let memory = budget.reserve(Walk::bytes_needed(cover.shape(), cover.cells()) + 160 * cover.cells())?;
        // A constraint without options cannot be covered, and the exact methods will say so.
        let first_option = |constraint| Some(cover.placement(*cover.members(constraint).first()?));
        let constraints: Vec<Placement> =
            cover.constraints().map(first_option).collect::<Option<_>>().ok_or(Limit::NoMethod)?;
        let mut anneal = Self {
            walk: Walk::new(cover.shape(), &constraints, Rng::stream(seed, replica as u64)),
            starting_weights: balance::starting_weights(&cover, budget)?,
            added_weights: vec![0.0; constraints.len()],
            constraints,
            cover,
            warmth: 0.0,
            epoch: (0, 0),
            _memory: memory,
        };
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
            placements: self.placements().map(|option| (index_of(option.cell()), option.value())).collect(),
            activity: self.activity(),
            weights: weights.filter(|&(_, weight)| weight > 0.0).collect(),
        }
    }

    fn placements(&self) -> impl Iterator<Item = Placement> {
        self.constraints[..self.cover.cells()].iter().filter_map(|&option| self.walk.placed_at(option))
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
        let mean = (self.added_weights.iter().map(|&weight| f64::from(weight)).sum::<f64>()
            / self.added_weights.len() as f64) as f32;
        let shrink = (MOST_ADDED / mean).min(1.0);
        // Changing weights stirs the walk, which frees the last few holes but breeds more when there are many.
        let per_stay = WEIGHT_PER_STAY * (LAST_HOLES / self.walk.holes() as f32).powi(2).min(1.0);
        // Taking the mean away leaves the temperature to the activity alone.
        let level = (self.cover.density() / self.activity()).ln() / 4.0 - mean * shrink;
        self.walk.reweigh(&self.constraints, |constraint, stays| {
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
                turn.found(|| self.placements().map(Placement::value).collect());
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
        self.placements().collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        encode(&self.state())
    }
}
