//! Reinforcement on the edges of a stack, with a vector lane for each column.
//!
//! It passes the same messages as [`reinforce`](crate::methods::reinforce), but an edge's options lie in one row and have
//! one symbol, so they read and write whole vectors of sums. One run thus fills the lanes that eight would there.

use std::array::from_fn;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Edge, Layout, Sets, count_common};
use crate::engine::rng::Rng;
use crate::methods::reinforce::{Annealing, FAINTEST, Parameters, Schedule, rough_power};
use crate::simd::vectorised;

/// In place of a column.
pub(crate) const HOLE: u16 = u16::MAX;

const ANNEALING: Annealing = Annealing { pace: 0.002, patience: 45, melted: 0.83 };
const LANES: usize = 8;
/// Edges that take each step together, so that the processor can overlap their divisions and additions.
const BATCH: usize = 8;
const SWEEPS_PER_ROUND: usize = 7;
/// The weight of leaving a constraint uncovered. No message can exceed its inverse square, so none needs a clamp.
const UNCOVERED: f32 = 5e-7;
/// How far a message moves towards its new value, and a recent belief.
const STEP: f32 = 0.93;
const RECENCY: f32 = 0.2;
/// Reinforcement treats every option as at least this likely.
const FLOOR: f32 = 0.035;

/// Columns for the edges of one stack, with no conflict.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Filling {
    /// For each edge.
    pub(crate) columns: Vec<u16>,
    #[serde(skip)]
    pub(crate) holes: usize,
}

impl Filling {
    /// Keeps each wished-for column that is an option and has not been taken by an earlier edge.
    pub(crate) fn new(allowed: &Sets, edges: &[Edge], wishes: &[u16]) -> Self {
        let mut free = allowed.clone();
        let grant = |(place, edge): (usize, &Edge)| {
            let (wish, ends) = (wishes.get(place).map_or(usize::MAX, |&wish| wish.into()), edge.map(usize::from));
            if wish >= allowed.members || !ends.iter().all(|&end| free.contains(end, wish)) {
                return HOLE;
            }
            ends.into_iter().for_each(|end| free.remove(end, wish));
            wish as u16
        };
        let columns: Vec<u16> = edges.iter().enumerate().map(grant).collect();
        Self { holes: columns.iter().filter(|&&column| column == HOLE).count(), columns }
    }
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Columns([f32; LANES]);

/// Eight columns of an edge.
struct Options {
    /// To the row and to the symbol.
    messages: [Columns; 2],
    /// It is 0 for a column that is no option.
    biases: Columns,
}

pub(crate) struct Beliefs {
    /// Vectors for each edge or vertex.
    chunks: usize,
    /// Each edge's place in the stack's list, and its two vertices.
    edges: Vec<(u32, Edge)>,
    options: Vec<Options>,
    recent_beliefs: Vec<Columns>,
    /// The sum of the messages to each row, and then each symbol.
    sums: Vec<Columns>,
    /// For each edge in the stack's order, the column that is more likely than not, or [`HOLE`].
    chosen: Vec<u16>,
    density: f32,
    schedule: Schedule,
}

/// The inverse replies of an edge's row and symbol, and the weights of its options.
type Cavity<S> = [f32x8<S>; 3];

impl Beliefs {
    pub(crate) fn bytes_needed(layout: &Layout, edges: usize) -> usize {
        (4 * edges + 2 * layout.side) * layout.width.div_ceil(LANES) * size_of::<Columns>() + 20 * edges
    }

    pub(crate) fn new(allowed: &Sets, edges: &[Edge], rng: &mut Rng) -> Self {
        let chunks = allowed.members.div_ceil(LANES);
        let mut order: Vec<_> = (0..).zip(edges.iter().copied()).collect();
        // Neighbours that added to the same sum would wait for each other.
        rng.shuffle(&mut order);
        let size = chunks * edges.len();
        let (mut options, mut recent_beliefs, mut total) = (Vec::with_capacity(size), Vec::with_capacity(size), 0);
        for [row, symbol] in order.iter().map(|(_, edge)| edge.map(usize::from)) {
            let count = count_common(allowed.of(row), allowed.of(symbol));
            let is_option = |col| col < allowed.members && allowed.contains(row, col) && allowed.contains(symbol, col);
            total += count;
            for chunk in 0..chunks {
                let biases = from_fn(|lane| f32::from(is_option(chunk * LANES + lane)));
                let messages = from_fn(|_| Columns(biases.map(|bias| bias * (0.1 + 0.5 * rng.unit()))));
                options.push(Options { messages, biases: Columns(biases) });
                recent_beliefs.push(Columns(biases.map(|bias| bias / count.max(1) as f32)));
            }
        }
        let (sums, chosen) = (vec![Columns([0.0; LANES]); allowed.vertices * chunks], vec![HOLE; edges.len()]);
        let (density, schedule) = (total as f32 / edges.len() as f32, Schedule::WARM);
        Self { chunks, edges: order, options, recent_beliefs, sums, chosen, density, schedule }
    }

    pub(crate) fn work_per_round(&self) -> u64 {
        (SWEEPS_PER_ROUND * (8 * self.edges.len() + 4 * self.options.len())) as u64
    }

    /// Cools or reheats a little, with the arguments that it was made from. Far from freezing, there is no guess.
    pub(crate) fn round(&mut self, allowed: &Sets, edges: &[Edge]) -> Option<Filling> {
        let polarisation = vectorised!(simd => {
            let zero = [f32x8::splat(simd, 0.0); 3];
            // A length that is known when compiling unrolls every loop over the chunks.
            match self.chunks {
                2 => self.sweeps(simd, &mut [zero; 2 * BATCH]),
                3 => self.sweeps(simd, &mut [zero; 3 * BATCH]),
                4 => self.sweeps(simd, &mut [zero; 4 * BATCH]),
                chunks => self.sweeps(simd, &mut vec![zero; chunks * BATCH]),
            }
        });
        let filling = (polarisation > 0.4).then(|| Filling::new(allowed, edges, &self.chosen));
        let holes = filling.as_ref().map_or(usize::MAX, |filling| filling.holes);
        self.schedule.adjust(ANNEALING, polarisation, self.density, holes);
        filling
    }

    /// Sweeps a few times and renews the biases. Returns the polarisation: the mean sum of an edge's squared beliefs.
    #[inline(always)]
    fn sweeps<S: Simd>(&mut self, simd: S, cavities: &mut [Cavity<S>]) -> f32 {
        let (chunks, Parameters { exclusion: share, reinforcement }) =
            (cavities.len() / BATCH, self.schedule.parameters());
        let span = |vertex: u16| usize::from(vertex) * chunks..(usize::from(vertex) + 1) * chunks;
        let (sums, mut polarisation) = (self.sums.as_mut_slice(), f32x8::splat(simd, 0.0));
        // The messages are added up afresh, because rounding errors gather in the running sums.
        sums.fill(Columns([UNCOVERED; LANES]));
        for (&(_, vertices), options) in self.edges.iter().zip(self.options.chunks_exact(chunks)) {
            for end in 0..2 {
                for (sum, own) in sums[span(vertices[end])].iter_mut().zip(options) {
                    sum.add(simd, own.messages[end].load(simd));
                }
            }
        }
        for is_last in (1..=SWEEPS_PER_ROUND).map(|sweep| sweep == SWEEPS_PER_ROUND) {
            let states = self.options.chunks_mut(BATCH * chunks).zip(self.recent_beliefs.chunks_mut(BATCH * chunks));
            for (edges, (options, recent_beliefs)) in self.edges.chunks(BATCH).zip(states) {
                let mut weights = [f32x8::splat(simd, UNCOVERED / LANES as f32); BATCH];
                let own = options.chunks_exact(chunks).zip(cavities.chunks_exact_mut(chunks));
                for ((&(_, [row, symbol]), (options, cavities)), weight) in edges.iter().zip(own).zip(&mut weights) {
                    let sums = [&sums[span(row)], &sums[span(symbol)]];
                    for (chunk, (own, cavity)) in options.iter().zip(cavities).enumerate() {
                        for end in 0..2 {
                            let sum = sums[end][chunk].load(simd);
                            cavity[end] = own.messages[end].load(simd).mul_add(-share, sum).max(UNCOVERED);
                        }
                        cavity[2] = own.biases.load(simd) / (cavity[0] * cavity[1]);
                        *weight += cavity[2];
                    }
                }
                let mut totals = [0.0; BATCH];
                for (total, weight) in totals.iter_mut().zip(weights) {
                    *total = weight.reduce_sum();
                }
                let own = options.chunks_exact_mut(chunks).zip(cavities.chunks_exact(chunks));
                for ((&(_, vertices), (options, cavities)), &total) in edges.iter().zip(own).zip(&totals) {
                    for (chunk, (own, cavity)) in options.iter_mut().zip(cavities).enumerate() {
                        let odds = cavity[2] / cavity[2].mul_add(-share / STEP, total * STEP.recip());
                        for end in 0..2 {
                            let change = odds.mul_add(cavity[end], own.messages[end].load(simd) * -STEP);
                            own.messages[end].add(simd, change);
                            sums[span(vertices[end])][chunk].add(simd, change);
                        }
                    }
                }
                for (edge, (&(place, _), &total)) in edges.iter().zip(&totals).enumerate().filter(|_| is_last) {
                    let mut chosen = HOLE;
                    for (chunk, at) in (edge * chunks..(edge + 1) * chunks).enumerate() {
                        let (beliefs, recent) = (cavities[at][2] * total.recip(), recent_beliefs[at].load(simd));
                        polarisation += beliefs * beliefs;
                        let likely = beliefs.simd_gt(0.5).to_bitmask();
                        let column = (chunk * LANES) as u16 + likely.trailing_zeros() as u16;
                        chosen = std::hint::select_unpredictable(likely == 0, chosen, column);
                        recent_beliefs[at].0 = (recent + (beliefs - recent) * RECENCY).max(FAINTEST).to_array();
                        let powers = recent_beliefs[at].0.map(|it| rough_power(it + FLOOR, reinforcement));
                        let (powers, old) = (Columns(powers).load(simd), options[at].biases.load(simd));
                        options[at].biases.0 = old.simd_gt(0.0).select(powers, old).to_array();
                    }
                    self.chosen[place as usize] = chosen;
                }
            }
        }
        polarisation.reduce_sum() / self.edges.len() as f32
    }
}

impl Columns {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, change: f32x8<S>) {
        self.0 = (self.load(simd) + change).to_array();
    }
}
