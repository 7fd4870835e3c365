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

use scores::Spot;
use walk::Walk;

use super::{Search, Step, Turn};
use crate::control::{Budget, Limit, Reservation, SearchState};
use crate::cover::Cover;
use crate::rng::Rng;

/// Holes start to multiply at an activity of about this much over the options for each cell.
const TIPPING_POINT: f32 = 0.65;
/// The thermostat cools while there are more holes than this, and heats while there are fewer.
const LIVELY_HOLES: f32 = 6.0;
/// The steps over which the thermostat cools, and heats. Holes dwindle slowly, and quicker heating would undo that.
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
/// Work between two snapshots.
const WORK_PER_SNAPSHOT: u64 = 1_000_000_000;

pub(crate) struct Anneal {
    cover: Arc<Cover>,
    /// An option of each constraint, which is how the walk names it.
    constraints: Vec<Spot>,
    walk: Walk,
    starting_weights: Vec<f32>,
    added_weights: Vec<f32>,
    /// The logarithm of the activity over its first guess.
    warmth: f32,
    /// Rounds, and holes summed over them, since the weights were updated.
    epoch: (usize, usize),
    /// Whether this replica is the one that the monitor hears from.
    reports: bool,
    finished: bool,
    _memory: Reservation,
}

impl Anneal {
    /// Replicas of one seed walk independently. All start from `resumed` if there is one.
    pub(crate) fn new(
        cover: Arc<Cover>,
        seed: u64,
        replica: usize,
        resumed: Option<&SearchState>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let memory = budget.reserve(Walk::bytes_needed(cover.shape(), cover.cells()) + 160 * cover.cells())?;
        // A constraint without options cannot be covered, and the exact methods will say so.
        let first_option = |constraint| Some(spot_of(&cover, *cover.members(constraint).first()?));
        let constraints: Vec<Spot> =
            cover.constraints().map(first_option).collect::<Option<_>>().ok_or(Limit::Memory)?;
        let mut anneal = Self {
            walk: Walk::new(cover.shape(), &constraints, Rng::stream(seed, replica as u64)),
            starting_weights: balance::starting_weights(&cover, budget)?,
            added_weights: vec![0.0; constraints.len()],
            constraints,
            cover,
            warmth: 0.0,
            epoch: (0, 0),
            reports: replica == 0,
            finished: false,
            _memory: memory,
        };
        resumed.inspect(|state| anneal.resume(state));
        anneal.update_weights();
        Ok(anneal)
    }

    fn resume(&mut self, state: &SearchState) {
        // Placing an option adds up its weights, so they must be set first.
        self.update_weights();
        for option in state.placements.iter().filter_map(|&placement| self.cover.option_for(placement)) {
            self.walk.place(spot_of(&self.cover, option));
        }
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
        SearchState {
            placements: self.placements().collect(),
            activity: self.activity(),
            weights: weights.filter(|&(_, weight)| weight > 0.0).collect(),
        }
    }

    fn placements(&self) -> impl Iterator<Item = (u32, u16)> {
        let cells = self.cover.keys().iter().zip(&self.constraints[..self.cover.cells()]);
        cells.filter_map(|(&cell, &spot)| Some((cell, self.walk.placed_at(spot)?.symbol + 1)))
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
        // Taking the mean away leaves the temperature to the thermostat alone.
        let level = (self.cover.density() / self.activity()).ln() / 4.0 - mean * shrink;
        self.walk.reweigh(&self.constraints, |constraint, stays| {
            let added = &mut self.added_weights[constraint];
            *added = *added * shrink + per_stay * stays as f32;
            level + self.starting_weights[constraint] + *added
        });
    }

    fn report(&self, budget: &Budget) {
        if self.reports {
            budget.report(|monitor| {
                monitor.set_cells_left(self.walk.holes());
                monitor.record_search(self.cover.keys()[0], || self.state());
            });
        }
    }
}

fn spot_of(cover: &Cover, option: u32) -> Spot {
    let (cell, symbol) = cover.placement(option);
    let cell = cover.shape().cell_at(cell as usize);
    Spot { row: cell.row as u16, col: cell.col as u16, symbol: symbol - 1 }
}

impl Search for Anneal {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Step {
        if self.finished {
            return Step::Retired;
        }
        let epoch_rounds = EPOCH_ROUNDS_PER_CELL * self.cover.cells();
        let (work, mut unreported) = (ROUNDS_PER_POLL as u64 * self.walk.round_cost(), 0);
        loop {
            self.epoch = (self.epoch.0 + ROUNDS_PER_POLL, self.epoch.1 + self.walk.run(ROUNDS_PER_POLL));
            let goes_on = turn.spend(work);
            if self.walk.holes() == 0 {
                self.finished = true;
                return Step::Found(1);
            }
            if self.epoch.0 >= epoch_rounds {
                self.adjust_temperature();
                self.update_weights();
            }
            unreported += work;
            if !goes_on || unreported > WORK_PER_SNAPSHOT {
                unreported = 0;
                self.report(turn.budget);
            }
            if !goes_on {
                return Step::Paused;
            }
        }
    }

    fn solution(&mut self) -> Vec<u32> {
        self.placements().filter_map(|placement| self.cover.option_for(placement)).collect()
    }
}
