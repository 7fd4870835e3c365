//! The clusters that the graph of one stack should fall into.

use std::ops::Range;

use super::recipe::Recipe;
use crate::engine::rng::Rng;
use crate::methods::stages::{Layout, Sets, bits};

/// The cluster of a vertex that is in none.
pub(super) const LONER: u8 = u8::MAX;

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
