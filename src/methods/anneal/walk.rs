//! A conflict-free partial cover, and the random walk over such covers.

use fearless_simd::Simd;

use super::scores::{LANES, Scores};
use crate::engine::cover::{BOX, CELL, COL, ROW};
use crate::engine::rng::Rng;
use crate::model::{Placement, Shape};
use crate::simd::vectorised;

/// Fixed-point units in a weight of 1.
pub(super) const UNIT: f32 = 512.0;
/// The largest weight of a constraint. Three rivals of four such weights, less the lowest noise, fit in 16 bits.
const HEAVIEST: f32 = 5.0;
const NOISE_OFFSETS: usize = 4096;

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

pub(super) struct Walk {
    /// An option of each open constraint, kind by kind, which is how the walk names it.
    constraints: Vec<Placement>,
    scores: Scores,
    /// By first slot.
    holders: Vec<Holder>,
    /// By first slot: how often the walk has picked the constraint and left it uncovered.
    stays: Vec<u32>,
    /// The uncovered constraints, one of each kind in each of the first `holes` entries.
    uncovered: Vec<[Hole; 4]>,
    holes: usize,
    /// Gumbel noise. The best of some scores with this added is drawn in proportion to `exp(score)`.
    noise: Vec<i16>,
    scan: usize,
    rng: Rng,
}

impl Walk {
    pub(super) fn bytes_needed(shape: Shape, cells: usize) -> usize {
        16 * Scores::slots_needed(shape) + size_of::<[Hole; 4]>() * cells
    }

    /// Starts with nothing placed.
    pub(super) fn new(shape: Shape, constraints: Vec<Placement>, mut rng: Rng) -> Self {
        let (cells, slots, scan) = (constraints.len() / 4, Scores::slots_needed(shape), Scores::longest_scan(shape));
        let quantile = |rank: usize| (-(-((rank as f32 + 0.5) / NOISE_OFFSETS as f32).ln()).ln() * UNIT) as i16;
        let mut noise: Vec<i16> = (0..NOISE_OFFSETS).map(quantile).collect();
        rng.shuffle(&mut noise);
        let noise = noise.into_iter().cycle().take(NOISE_OFFSETS + scan * LANES).collect();
        let (mut holders, mut uncovered) = (vec![Holder(0); slots], vec![[Hole::default(); 4]; cells]);
        let scores = Scores::new(shape);
        for (index, &option) in constraints.iter().enumerate() {
            let slot = scores.slots(option)[index / cells][0];
            uncovered[index % cells][index / cells] = Hole { slot: slot as u32, option };
            holders[slot] = Holder((index % cells) as u64);
        }
        Self { constraints, scores, holders, stays: vec![0; slots], uncovered, holes: cells, noise, scan, rng }
    }

    /// The work of one round.
    pub(super) fn round_cost(&self) -> u64 {
        200 + 12 * self.scan as u64
    }

    /// Cells left open. As many constraints of each other kind are uncovered.
    pub(super) fn holes(&self) -> usize {
        self.holes
    }

    /// In reading order.
    pub(super) fn placed(&self) -> impl Iterator<Item = Placement> {
        let cells = self.constraints[..self.uncovered.len()].iter();
        cells.filter_map(|&option| self.holders[self.scores.slots(option)[CELL][0]].option())
    }

    /// Sets each constraint to `weigh(index, stays since the last call)`.
    pub(super) fn reweigh(&mut self, mut weigh: impl FnMut(usize, u32) -> f32) {
        for (index, &option) in self.constraints.iter().enumerate() {
            let slots = self.scores.slots(option)[index / self.uncovered.len()];
            let weight = weigh(index, std::mem::take(&mut self.stays[slots[0]]));
            self.scores.set_weight(slots, (weight.clamp(0.01, HEAVIEST) * UNIT) as i16);
        }
        Vec::from_iter(self.placed()).into_iter().for_each(|option| self.hold(self.scores.slots(option)));
    }

    /// Takes a step for each kind, `rounds` times or until no hole is left. Returns the holes summed over the rounds.
    pub(super) fn run(&mut self, rounds: usize) -> usize {
        vectorised!(simd => {
            let mut holes = 0;
            for _ in 0..rounds {
                self.step::<_, CELL>(simd);
                self.step::<_, ROW>(simd);
                self.step::<_, COL>(simd);
                self.step::<_, BOX>(simd);
                holes += self.holes;
            }
            holes
        })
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
        } else {
            self.stays[hole.slot as usize] += 1;
        }
    }

    /// Places an option whose four constraints are open, evicting its rivals.
    #[inline(always)]
    pub(super) fn place(&mut self, option: Placement) {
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
        self.hold(slots);
    }

    #[inline(always)]
    fn hold(&mut self, slots: [[usize; 2]; 4]) {
        let weight = |kind: usize| self.scores.weight(slots[kind][0]);
        let total = weight(CELL) + weight(ROW) + weight(COL) + weight(BOX);
        for slots in slots {
            self.scores.set_held(slots, total);
        }
    }
}
