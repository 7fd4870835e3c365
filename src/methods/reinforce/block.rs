//! The messages of one box, in several independent runs.
//!
//! Only the messages from factors to constraints are kept. A constraint replies `1 / (the sum of its messages, less the
//! factor's own share)`, and a factor weighs each option by the product of its three replies and its bias.

use std::array::from_fn;

use super::graph::Block;
use super::lanes::{Lanes, rough_power};
use super::schedule::Parameters;
use crate::engine::cover::{CELL, COL, ROW};
use crate::engine::rng::Rng;

/// The weight of leaving a constraint uncovered, which keeps a contradiction finite.
const UNCOVERED: f32 = 1e-5;
/// Messages stay between these, so that a product of three is finite.
pub(crate) const FAINTEST: f32 = 1e-10;
const LOUDEST: f32 = 1e10;
/// How far a message moves towards its new value. All the way, it oscillates.
const STEP: f32 = 0.85;
/// The same for a message to an extra house, and for an option's recent belief, once a round.
const TIE_STEP: f32 = 0.5;
const RECENCY: f32 = 0.2;
/// Reinforcement treats every option as at least this likely, so that none is lost for good.
const FLOOR: f32 = 0.003;

pub(super) struct BlockState<const N: usize> {
    /// Along each edge.
    messages: [Vec<Lanes<N>>; 3],
    cell_sums: Vec<Lanes<N>>,
    biases: Vec<Lanes<N>>,
    recent_beliefs: Vec<Lanes<N>>,
    ties: Vec<Tie<N>>,
    /// The place of each option that is more likely than not in some lanes, and those lanes.
    pub(super) chosen: Vec<(u32, u8)>,
    /// The sum of the squares of the beliefs, which rises to the number of cells as they become certain.
    pub(super) polarisation: Lanes<N>,
    /// The cells and factors that the chosen options do not meet exactly once.
    pub(super) flaws: [usize; N],
}

/// What passes between an option and an extra house. Those cross every tile, so they are heard only once a round, and
/// their replies act through the biases.
#[derive(Clone)]
struct Tie<const N: usize> {
    message: Lanes<N>,
    /// The part of the message that the reply leaves out.
    excluded: Lanes<N>,
    reply: Lanes<N>,
    chosen: u8,
}

/// The row constraints of a group of bands, or the column constraints of a group of stacks.
pub(super) struct Lines<const N: usize> {
    pub(super) sums: Vec<Lanes<N>>,
    /// Added up afresh once a round, because rounding errors gather in the running sums.
    next_sums: Vec<Lanes<N>>,
    pub(super) met: Vec<Met>,
}

/// The lanes whose chosen options meet a constraint at least once, and at least twice.
#[derive(Clone, Copy, Default)]
pub(super) struct Met([u8; 2]);

/// The workings of the block in hand.
#[derive(Default)]
pub(super) struct Scratch<const N: usize> {
    edges: [Vec<Cavity<N>>; 3],
    /// The weight of each factor's options.
    totals: Vec<Lanes<N>>,
    met: Vec<Met>,
}

#[derive(Clone, Copy)]
struct Cavity<const N: usize> {
    inverse_reply: Lanes<N>,
    /// Of the options on this edge.
    weight: Lanes<N>,
}

impl<const N: usize> Lines<N> {
    pub(super) fn new(size: usize) -> Self {
        let sums = vec![Lanes::splat(UNCOVERED); size];
        Self { next_sums: sums.clone(), sums, met: vec![Met::default(); size] }
    }

    /// Starts a round with the fresh sums, and returns the flaws of the last.
    pub(super) fn renew(&mut self) -> [usize; N] {
        let flaws = Met::flaws(&self.met);
        std::mem::swap(&mut self.sums, &mut self.next_sums);
        self.next_sums.fill(Lanes::splat(UNCOVERED));
        self.met.fill(Met::default());
        flaws
    }
}

impl Met {
    #[inline(always)]
    fn add(&mut self, lanes: u8) {
        self.0 = [self.0[0] | lanes, self.0[1] | (self.0[0] & lanes)];
    }

    pub(super) fn flaws<const N: usize>(all: &[Self]) -> [usize; N] {
        from_fn(|lane| all.iter().filter(|Self([once, twice])| (!once | twice) >> lane & 1 == 1).count())
    }
}

impl<const N: usize> BlockState<N> {
    pub(super) fn bytes_needed(block: &Block) -> usize {
        (block.edge_count() + 2 * block.options.len() + 4 * block.ties.len() + 5 * block.size) * size_of::<Lanes<N>>()
            + 20 * block.size
    }

    pub(super) fn new(block: &Block, rng: &mut Rng) -> Self {
        let (options, mut random) = (block.options.len(), |_| Lanes(from_fn(|_| 0.1 + 0.5 * rng.unit())));
        let (message, reply) = (Lanes::splat(0.3), Lanes::splat(1.0));
        Self {
            ties: vec![Tie { message, excluded: message, reply, chosen: 0 }; block.ties.len()],
            messages: block.edges.each_ref().map(|edges| edges.iter().map(&mut random).collect()),
            cell_sums: vec![Lanes::ZERO; block.size],
            biases: vec![Lanes::splat(1.0); options],
            recent_beliefs: vec![Lanes::splat(block.size as f32 / options as f32); options],
            chosen: Vec::new(),
            polarisation: Lanes::ZERO,
            flaws: [0; N],
        }
    }

    /// Appends `N` bytes for each edge and option.
    pub(super) fn store(&self, bytes: &mut Vec<u8>) {
        for values in self.messages.iter().chain([&self.recent_beliefs]) {
            bytes.extend(values.iter().flat_map(|value| value.to_bytes()));
        }
    }

    pub(super) fn restore(&mut self, stored: &mut impl Iterator<Item = [u8; N]>, reinforcement: Lanes<N>) {
        let values = self.messages.iter_mut().chain([&mut self.recent_beliefs]).flatten();
        values.zip(stored).for_each(|(value, bytes)| *value = Lanes::from_bytes(bytes).at_most(LOUDEST));
        for (bias, recent) in self.biases.iter_mut().zip(&mut self.recent_beliefs) {
            *recent = recent.at_most(1.0);
            *bias = (*recent + Lanes::splat(FLOOR)).zip(reinforcement, rough_power);
        }
    }

    /// Renews every message.
    #[inline(always)]
    pub(super) fn exchange(
        &mut self,
        block: &Block,
        [rows, cols]: [&mut Lines<N>; 2],
        exclusion: Lanes<N>,
        scratch: &mut Scratch<N>,
    ) {
        let sums = [self.cell_sums.as_mut_slice(), &mut rows.sums, &mut cols.sums];
        for kind in [CELL, ROW, COL] {
            let (sums, edges, cavities) = (&*sums[kind], &block.edges[kind], &mut scratch.edges[kind]);
            if cavities.len() < edges.len() {
                cavities.resize(edges.len(), Cavity { inverse_reply: Lanes::ZERO, weight: Lanes::ZERO });
            }
            for ((edge, &message), cavity) in edges.iter().zip(&self.messages[kind]).zip(cavities) {
                let inverse_reply = (sums[edge.constraint as usize] - exclusion * message).at_least(UNCOVERED);
                *cavity = Cavity { inverse_reply, weight: Lanes::ZERO };
            }
        }

        scratch.totals.clear();
        scratch.totals.resize(block.size, Lanes::splat(UNCOVERED));
        let totals = scratch.totals.as_mut_slice();
        let [cells, rows, cols] = scratch.edges.each_mut().map(Vec::as_mut_slice);
        let options = block.edges[CELL].iter().zip(&block.crossings).zip(&self.biases);
        for (((edge, &[row, col]), &bias), cell) in options.zip(cells) {
            let (row, col) = (&mut rows[row as usize], &mut cols[col as usize]);
            cell.weight = bias / (cell.inverse_reply * row.inverse_reply * col.inverse_reply);
            row.weight += cell.weight;
            col.weight += cell.weight;
            totals[edge.factor as usize] += cell.weight;
        }

        for kind in [CELL, ROW, COL] {
            let (sums, edges) = (&mut *sums[kind], block.edges[kind].iter().zip(&scratch.edges[kind]));
            for ((edge, cavity), message) in edges.zip(&mut self.messages[kind]) {
                let others = totals[edge.factor as usize] - exclusion * cavity.weight;
                let fresh = (cavity.weight * cavity.inverse_reply / others).at_least(FAINTEST).at_most(LOUDEST);
                let change = Lanes::splat(STEP) * (fresh - *message);
                *message += change;
                sums[edge.constraint as usize] += change;
            }
        }
    }

    /// Renews the beliefs, biases and choices, straight after an exchange.
    #[inline(always)]
    pub(super) fn reinforce(&mut self, block: &Block, parameters: Parameters<Lanes<N>>, scratch: &Scratch<N>) {
        let (mut polarisation, mut count) = (Lanes::ZERO, 0);
        // A factor has at most one chosen option in each lane.
        self.chosen.resize((N * block.size).min(block.options.len()) + 1, (0, 0));
        let options = block.edges[CELL].iter().zip(&scratch.edges[CELL]).zip(0..);
        for (((edge, cavity), place), recent) in options.zip(&mut self.recent_beliefs) {
            let belief = cavity.weight / scratch.totals[edge.factor as usize];
            polarisation += belief.at_least(FAINTEST) * belief.at_least(FAINTEST);
            let lanes = belief.above(0.5001);
            self.chosen[count] = (place, lanes);
            count += usize::from(lanes != 0);
            *recent += Lanes::splat(RECENCY) * (belief.at_least(FAINTEST) - *recent);
        }
        for (bias, &recent) in self.biases.iter_mut().zip(&self.recent_beliefs) {
            *bias = (recent + Lanes::splat(FLOOR)).zip(parameters.reinforcement, rough_power);
        }
        self.chosen.truncate(count);
        self.polarisation = polarisation;
        for (tie, &(place, _)) in self.ties.iter_mut().zip(&block.ties) {
            let factor = block.edges[CELL][place as usize].factor as usize;
            let belief = scratch.edges[CELL][place as usize].weight / scratch.totals[factor];
            let fresh = belief / ((Lanes::splat(1.0) - parameters.exclusion * belief) * tie.reply);
            tie.message += Lanes::splat(TIE_STEP) * (fresh.at_least(FAINTEST).at_most(1.0 / UNCOVERED) - tie.message);
            (tie.excluded, tie.chosen) = (parameters.exclusion * tie.message, belief.above(0.5001));
        }
    }

    pub(super) fn tell_extras(&self, block: &Block, sums: &mut [Lanes<N>], met: &mut [Met]) {
        for (tie, &(_, extra)) in self.ties.iter().zip(&block.ties) {
            sums[extra as usize] += tie.message;
            met[extra as usize].add(tie.chosen);
        }
    }

    pub(super) fn hear_extras(&mut self, block: &Block, sums: &[Lanes<N>]) {
        for (tie, &(place, extra)) in self.ties.iter_mut().zip(&block.ties) {
            tie.reply = Lanes::splat(1.0) / (sums[extra as usize] - tie.excluded).at_least(UNCOVERED);
            self.biases[place as usize] = self.biases[place as usize] * tie.reply;
        }
    }

    /// Adds its messages to the next round's sums, and its chosen options to the constraints that they meet.
    #[inline(always)]
    pub(super) fn tally(&mut self, block: &Block, [rows, cols]: [&mut Lines<N>; 2], scratch: &mut Scratch<N>) {
        self.cell_sums.fill(Lanes::splat(UNCOVERED));
        let sums = [&mut self.cell_sums, &mut rows.next_sums, &mut cols.next_sums];
        for ((edges, messages), sums) in block.edges.iter().zip(&self.messages).zip(sums) {
            let sums = sums.as_mut_slice();
            for (edge, &message) in edges.iter().zip(messages) {
                sums[edge.constraint as usize] += message;
            }
        }
        scratch.met.clear();
        scratch.met.resize(2 * block.size, Met::default());
        for &(place, lanes) in &self.chosen {
            let (edge, [row, col]) = (block.edges[CELL][place as usize], block.crossings[place as usize]);
            scratch.met[edge.constraint as usize].add(lanes);
            scratch.met[block.size + edge.factor as usize].add(lanes);
            rows.met[block.edges[ROW][row as usize].constraint as usize].add(lanes);
            cols.met[block.edges[COL][col as usize].constraint as usize].add(lanes);
        }
        self.flaws = Met::flaws(&scratch.met);
    }
}
