//! The clusters that the graph of one stack should fall into, and so whether colouring suits a grid, and which way round.
//! The thresholds were measured on random grids with boxes from 10×10 to 60×60.

use std::ops::Range;

use rayon::prelude::*;

use crate::engine::rng::Rng;
use crate::methods::stages::{Layout, Sets, TALLEST, allowed, bits, members, oriented};
use crate::model::Grid;

/// The cluster of a vertex that is in none.
pub(super) const LONER: u8 = u8::MAX;
/// Lists must be this much longer in the transpose to be worth reading it.
const TURNING_GAIN: f64 = 1.05;
/// Fewer spares leave a cluster too rigid for matchings.
const FEWEST_SPARES: usize = 3;
/// More spares no longer make a cluster quicker.
const MOST_SPARES: usize = 6;
/// The share of the vertices that may fit no cluster.
const LONERS: f64 = 0.095;
/// Without clusters, an edge needs this many colours in its list.
const PLAIN_LIST_LENGTH: f64 = 4.5;
/// With one spare less, reinforcement finishes the clusters, if a vertex allows this share of the colours and a symbol
/// has this many rows of its cluster in a band. Until this many holes have to meet, `stacks` does as well.
const REINFORCED_DENSITY: f64 = 0.55;
const REINFORCED_ROWS: f64 = 1.6;
const REINFORCED_HOLES: f64 = 35.0;

#[derive(Clone, Copy)]
pub(super) struct Recipe {
    /// The number of clusters, which may be none.
    pub(super) clusters: usize,
    /// The spare colours of each cluster.
    pub(super) spares: usize,
    /// Whether evictions alone stand a chance, without clusters.
    pub(super) plain: bool,
    /// The colours that both ends of an edge allow, on average.
    pub(super) list_length: f64,
}

impl Recipe {
    /// With it come the colours that would make good spares, which mostly given columns would not.
    fn of(allowed: &Sets, side: usize, colours: usize) -> (Self, Vec<usize>) {
        let mut blanks_in = vec![0; colours];
        (0..side).flat_map(|row| members(allowed.of(row))).for_each(|colour| blanks_in[colour] += 1);
        let (most_blanks, edges) = (blanks_in.iter().copied().max().unwrap_or(0), blanks_in.iter().sum::<usize>());
        let deck: Vec<usize> = (0..colours).filter(|&colour| 2 * blanks_in[colour] >= most_blanks).collect();
        // The share of the colours that the end of a random edge allows. Blank boxes leave the rows more than the symbols.
        let [rows, symbols] = [0..side, side..2 * side].map(|vertices| {
            let squares: usize = vertices.map(|vertex| allowed.len(vertex).pow(2)).sum();
            if edges == 0 { 1.0 } else { (squares as f64 / (edges * deck.len()) as f64).min(1.0) }
        });
        (Self::new(side / colours, deck.len(), rows, symbols), deck)
    }

    /// Spares make a cluster easy, but fewer vertices allow them all. More clusters take those vertices in, but leave
    /// a symbol fewer rows of its own cluster in each band.
    fn new(height: usize, colours: usize, rows: f64, symbols: f64) -> Self {
        let density = rows.min(symbols);
        let rows_per_symbol = height as f64 * density;
        let comfortable = ((rows_per_symbol / 3.0) as usize).max(2);
        let possible = ((rows_per_symbol / 1.5) as usize).max(2);
        let needed = |spares: usize| (LONERS.ln() / (-density.powi(spares as i32)).ln_1p()).ceil() as usize;
        // Holes roam along chains that givens cut short. This is about how many holes it takes for two to meet.
        let holes = (height * colours) as f64 * (1.0 - density).powi(3);
        let list_length = colours as f64 * rows * symbols;
        let most_spares = ((colours as f64 * density / 4.0) as usize).min(MOST_SPARES);
        let can_reinforce = density >= REINFORCED_DENSITY
            && holes >= REINFORCED_HOLES
            && needed(FEWEST_SPARES - 1) as f64 * REINFORCED_ROWS <= rows_per_symbol;
        let (clusters, spares) = match (FEWEST_SPARES..=most_spares).rfind(|&spares| needed(spares) <= comfortable) {
            Some(spares) => (comfortable, spares),
            None if most_spares < FEWEST_SPARES => (0, 0),
            None if needed(FEWEST_SPARES) <= possible => (needed(FEWEST_SPARES), FEWEST_SPARES),
            None if can_reinforce => (needed(FEWEST_SPARES - 1), FEWEST_SPARES - 1),
            None => (0, 0),
        };
        Self { clusters, spares, plain: holes <= 10.0, list_length }
    }

    pub(super) fn is_reinforced(self) -> bool {
        self.spares == FEWEST_SPARES - 1
    }
}

/// Whether to colour the transpose, or `None` if either way round some stack is unlikely to be finished.
pub(super) fn should_transpose(puzzle: &Grid) -> Option<bool> {
    let side = puzzle.shape().side();
    let [upright, turned] = [false, true].map(|is_transposed| {
        let (stacks, width) = Some(oriented(puzzle, is_transposed)).filter(|(stacks, _)| stacks.len() <= TALLEST)?;
        let recipes = stacks.into_par_iter().map(|stack| Recipe::of(&allowed(stack), side, width).0);
        let is_promising = |it: Recipe| it.clusters > 0 || it.plain && it.list_length >= PLAIN_LIST_LENGTH;
        let lengths = recipes.map(|recipe| is_promising(recipe).then_some(recipe.list_length));
        lengths.try_reduce(|| f64::INFINITY, |a, b| Some(a.min(b)))
    });
    upright.or(turned).map(|_| turned > upright.map(|length| length * TURNING_GAIN))
}

pub(super) struct Plan {
    pub(super) side: usize,
    pub(super) recipe: Recipe,
    pub(super) allowed: Sets,
    pub(super) cluster_of: Vec<u8>,
    /// For each cluster, colours that all its vertices allow, kept back to finish it with.
    pub(super) spares: Vec<Vec<usize>>,
    /// The colours that a vertex offers to an edge that leaves its cluster, folded into one word.
    pub(super) sketch: Vec<u64>,
}

impl Plan {
    pub(super) fn new(layout: &Layout, stack: usize, rng: &mut Rng) -> Self {
        let (side, colours, allowed) = (layout.side, layout.width, layout.allowed[stack].clone());
        let (recipe, deck) = Recipe::of(&allowed, side, colours);
        let (spares, cluster_of) = (deal_spares(recipe, deck, rng), vec![LONER; 2 * side]);
        let mut plan = Self { side, recipe, allowed, cluster_of, spares, sketch: Vec::new() };
        plan.form_clusters(rng);
        let offered = plan.without_spares(&plan.cluster_of);
        plan.sketch = (0..2 * side).map(|vertex| offered.of(vertex).iter().fold(0, |all, word| all | word)).collect();
        plan
    }

    /// The allowed colours, less the spares of each vertex's cluster.
    pub(super) fn without_spares(&self, cluster_of: &[u8]) -> Sets {
        let mut sets = self.allowed.clone();
        for (vertex, &cluster) in cluster_of.iter().enumerate() {
            self.spares.get(usize::from(cluster)).into_iter().flatten().for_each(|&spare| sets.remove(vertex, spare));
        }
        sets
    }

    /// Spreads the rows of each band evenly over the clusters, and gives each cluster as many symbols as rows.
    fn form_clusters(&mut self, rng: &mut Rng) {
        let (side, height) = (self.side, self.side / self.allowed.members);
        let mut rows_in = vec![0; self.spares.len()];
        for top in (0..side).step_by(height) {
            let mut room = vec![0; self.spares.len()];
            self.join(top..top + height, &mut room, rng);
            rows_in.iter_mut().zip(room).for_each(|(rows, room)| *rows -= room);
        }
        self.join(side..2 * side, &mut rows_in, rng);
        // Whichever side is still the larger gives up its surplus.
        for vertex in rng.permutation(0..2 * side) {
            let (cluster, sign) = (usize::from(self.cluster_of[vertex]), if vertex < side { 1 } else { -1 });
            if let Some(surplus) = rows_in.get_mut(cluster).filter(|rows| **rows * sign > 0) {
                *surplus -= sign;
                self.cluster_of[vertex] = LONER;
            }
        }
    }

    /// Each vertex joins the roomiest cluster whose spares it allows. Those with fewest to choose from go first.
    fn join(&mut self, vertices: Range<usize>, room: &mut [i32], rng: &mut Rng) {
        let choices_of = |vertex: usize| {
            let fits = |spares: &[usize]| spares.iter().fold(true, |all, &c| all & self.allowed.contains(vertex, c));
            self.spares.iter().rev().fold(0, |choices, spares| choices << 1 | u128::from(fits(spares)))
        };
        let mut queue: Vec<_> = vertices.map(|vertex| (vertex, choices_of(vertex))).collect();
        queue.sort_by_cached_key(|(_, choices)| choices.count_ones());
        for (vertex, choices) in queue {
            if let Some(cluster) = bits(choices).max_by_key(|&at| (room[at], rng.next_u64() as u32)) {
                self.cluster_of[vertex] = cluster as u8;
                room[cluster] -= 1;
            }
        }
    }
}

/// Sets that overlap little take in the most vertices between them, so the deck is used up before it is dealt again.
fn deal_spares(recipe: Recipe, mut deck: Vec<usize>, rng: &mut Rng) -> Vec<Vec<usize>> {
    let mut dealt = Vec::new();
    while dealt.len() < recipe.clusters {
        rng.shuffle(&mut deck);
        dealt.extend(deck.chunks_exact(recipe.spares).map(<[usize]>::to_vec));
    }
    dealt.truncate(recipe.clusters);
    dealt
}
