//! Weighted annealing, for the loose grids on which exact search drowns.
//!
//! The walk keeps a conflict-free partial cover and works only where it has holes. Placing an option evicts its
//! rivals: one rival moves a hole, two make a new one, none closes one. The *activity* sets how often two are evicted.
//! Too high, and holes multiply; too low, and they never meet. It only guesses, and proves nothing.

mod scores;

use std::sync::Arc;

use fearless_simd::Simd;

use super::{Headway, Replicas, Search, Setup, Step, Turn};
use crate::engine::control::{Budget, Limit, Reservation, SearchState};
use crate::engine::cover::{BOX, CELL, COL, Cover, ROW};
use crate::engine::rng::Rng;
use crate::model::Placement;
use crate::simd::vectorised;
use scores::{LANES, Scores, TABLES};

/// Holes start to multiply at an activity of about this much over the options for each cell.
const TIPPING_POINT: f32 = 0.8;
/// Sinkhorn's factors would be right if options were independent. Half of their logarithm measures best.
const SINKHORN_STRENGTH: f32 = 0.5;
/// Fixed-point units in a weight of 1.
const UNIT: f32 = 512.0;
/// The largest weight of a constraint. Three rivals of four such weights, less the lowest noise, fit in 16 bits.
const HEAVIEST: f32 = 5.0;
const NOISE_OFFSETS: usize = 4096;
/// Steps of each kind between two looks at the turn.
const ROUNDS_PER_POLL: u64 = 1024;

/// A constraint: the option that holds it with the top bit set, or else its place in the list of uncovered ones.
/// The largest of several is therefore a rival, if any is.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Holder(u64);

impl Holder {
    #[inline(always)]
    fn of(option: Placement) -> Self {
        Self(1 << 63 | u64::from(option.row) << 32 | u64::from(option.col) << 16 | u64::from(option.symbol))
    }

    #[inline(always)]
    fn option(self) -> Option<Placement> {
        let (row, col, symbol) = ((self.0 >> 32) as u16, (self.0 >> 16) as u16, self.0 as u16);
        (self.0 >> 63 == 1).then_some(Placement { row, col, symbol })
    }
}

/// An uncovered constraint, as its first slot and an option that meets it.
#[derive(Clone, Copy, Default)]
struct Hole {
    slot: u32,
    option: Placement,
}

pub(crate) struct Anneal {
    cover: Arc<Cover>,
    scores: Scores,
    /// By first slot.
    holders: Vec<Holder>,
    /// The first slot of each open cell.
    cell_slots: Vec<u32>,
    /// The uncovered constraints, one of each kind in each of the first `holes` entries.
    uncovered: Vec<[Hole; 4]>,
    holes: usize,
    /// Gumbel noise. The best of some scores with this added is drawn in proportion to `exp(score)`.
    noise: Vec<i16>,
    scan: usize,
    rng: Rng,
    _memory: Reservation,
}

impl Anneal {
    /// One independent walk a thread. All start from the fullest saved state, if there is one.
    pub(crate) fn replicas(cover: Arc<Cover>, setup: &Setup<'_>) -> Replicas {
        let saved = setup.saved.iter().filter_map(|bytes| postcard::from_bytes::<SearchState>(bytes).ok());
        let saved = saved.map(|state| state.placements).max_by_key(Vec::len).unwrap_or_default();
        let (seed, first) = (setup.seed, setup.share.index * rayon::current_num_threads());
        Replicas::new(Box::new(move |replica, budget| {
            Ok(Box::new(Self::new(Arc::clone(&cover), &saved, Rng::stream(seed, (first + replica) as u64), budget)?))
        }))
    }

    fn new(cover: Arc<Cover>, saved: &[(u32, u16)], mut rng: Rng, budget: &Budget) -> Result<Self, Limit> {
        let (shape, cells) = (cover.shape(), cover.cells());
        let (slots, scan) = (TABLES * shape.side() * Scores::width(shape) * LANES, Scores::width(shape));
        let _memory = budget.reserve(12 * slots + (size_of::<[Hole; 4]>() + 32) * cells)?;
        let quantile = |rank: usize| (-(-((rank as f32 + 0.5) / NOISE_OFFSETS as f32).ln()).ln() * UNIT) as i16;
        let noise = rng.permutation(0..NOISE_OFFSETS).into_iter().cycle().take(NOISE_OFFSETS + scan * LANES);
        let (noise, mut scores) = (noise.map(quantile).collect(), Scores::new(shape));
        let (mut holders, mut uncovered) = (vec![Holder(0); slots], vec![[Hole::default(); 4]; cells]);
        for (constraint, weight) in weights(&cover, budget)?.into_iter().enumerate() {
            // A constraint without options cannot be covered, and the exact methods will say so.
            let option = cover.placement(*cover.members(constraint as u32).first().ok_or(Limit::NoMethod)?);
            let (kind, place) = (constraint / cells, constraint % cells);
            let slots = scores.slots(option)[kind];
            scores.set_weight(slots, (weight.clamp(0.01, HEAVIEST) * UNIT) as i16);
            (uncovered[place][kind], holders[slots[0]]) =
                (Hole { slot: slots[0] as u32, option }, Holder(place as u64));
        }
        let cell_slots = uncovered.iter().map(|holes| holes[CELL].slot).collect();
        let mut walk = Self { cover, scores, holders, cell_slots, uncovered, holes: cells, noise, scan, rng, _memory };
        for &(cell, value) in saved.iter().filter(|&&(cell, value)| (cell as usize) < shape.area() && value > 0) {
            let option = Placement::new(shape.cell_at(cell as usize), value);
            walk.cover.option_for(option).inspect(|_| walk.place(option));
        }
        Ok(walk)
    }

    /// Picks an uncovered constraint, and then one of its options or none, in proportion to `exp(score)`.
    #[inline(always)]
    fn step<S: Simd, const KIND: usize>(&mut self, simd: S) {
        if self.holes == 0 {
            return;
        }
        let random = self.rng.next_u64();
        let hole = self.uncovered[(((random >> 32) * self.holes as u64) >> 32) as usize][KIND];
        let noise = self.noise[random as usize % NOISE_OFFSETS..][..self.scan * LANES].as_chunks().0;
        let stay = self.noise[(random >> 16) as usize % NOISE_OFFSETS] - self.scores.weight(hole.slot as usize);
        if let Some(option) = self.scores.best_option::<S, KIND>(simd, hole.option, noise, stay) {
            self.place(option);
        }
    }

    /// Places an option whose four constraints are open, evicting its rivals.
    #[inline(always)]
    fn place(&mut self, option: Placement) {
        let slots = self.scores.slots(option);
        let holder = |walk: &Self, kind: usize| walk.holders[slots[kind][0]];
        while let Some(rival) =
            holder(self, CELL).max(holder(self, ROW)).max(holder(self, COL).max(holder(self, BOX))).option()
        {
            for (kind, slots) in self.scores.slots(rival).into_iter().enumerate() {
                self.scores.set_held(slots, 0);
                self.holders[slots[0]] = Holder(self.holes as u64);
                self.uncovered[self.holes][kind] = Hole { slot: slots[0] as u32, option: rival };
            }
            self.holes += 1;
        }
        self.holes -= 1;
        for (kind, [slot, _]) in slots.into_iter().enumerate() {
            let (place, last) = (self.holders[slot], self.uncovered[self.holes][kind]);
            self.uncovered[place.0 as usize][kind] = last;
            self.holders[last.slot as usize] = place;
            self.holders[slot] = Holder::of(option);
        }
        let weight = |kind: usize| self.scores.weight(slots[kind][0]);
        let total = weight(CELL) + weight(ROW) + weight(COL) + weight(BOX);
        for slots in slots {
            self.scores.set_held(slots, total);
        }
    }
}

pub(crate) fn encode(state: &SearchState) -> Option<Vec<u8>> {
    postcard::to_allocvec(state).ok()
}

impl Search for Anneal {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        loop {
            vectorised!(simd => for _ in 0..ROUNDS_PER_POLL {
                self.step::<_, CELL>(simd);
                self.step::<_, ROW>(simd);
                self.step::<_, COL>(simd);
            });
            if !turn.spend(ROUNDS_PER_POLL * (150 + 9 * self.scan as u64)) && self.holes > 0 {
                return Ok(Step::Paused);
            }
            if self.holes == 0 {
                turn.found(|| self.best().into_iter().map(Placement::value).collect());
                return Ok(Step::Retired);
            }
        }
    }

    fn headway(&self) -> Headway {
        Headway { pieces: None, holes: Some(self.holes) }
    }

    fn best(&self) -> Vec<Placement> {
        self.cell_slots.iter().filter_map(|&slot| self.holders[slot as usize].option()).collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        let stored = |option: Placement| (self.cover.shape().index_of(option.cell()) as u32, option.value());
        encode(&SearchState { placements: self.best().into_iter().map(stored).collect(), ..SearchState::default() })
    }
}

/// Weights that make every constraint about as easy to cover as any other. Their mean sets the activity.
///
/// Sinkhorn scaling finds a factor for each constraint such that the products over its options sum to 1. A constraint
/// with few or contested options gets a large one.
fn weights(cover: &Cover, budget: &Budget) -> Result<Vec<f32>, Limit> {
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
    let level = (cover.density().powi(2) / TIPPING_POINT).ln() / 4.0;
    for kind in factors.chunks_mut(cells) {
        let mean = kind.iter().map(|factor| f64::from(factor.ln())).sum::<f64>() / cells as f64;
        kind.iter_mut().for_each(|factor| *factor = level + SINKHORN_STRENGTH * (factor.ln() - mean as f32));
    }
    Ok(factors)
}
