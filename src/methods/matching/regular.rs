//! Splits a regular bipartite graph into perfect matchings, which is always possible (König).
//!
//! Each matching is found by random walks, in about `n ln n` steps whatever the degree (Goel, Kapralov and Khanna).

use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;

const UNMATCHED: u16 = u16::MAX;

/// `neighbours` holds an equally long list for each vertex on one side, in which each vertex on the other side comes
/// equally often. Reorders every list, so that no vertex has the same position in two.
pub(super) fn sort_into_matchings(
    neighbours: &mut [u16],
    vertices: usize,
    rng: &mut Rng,
    budget: &Budget,
) -> Result<(), Limit> {
    let degree = neighbours.len() / vertices;
    let mut holder = vec![UNMATCHED; vertices];
    for position in (1..degree).rev() {
        budget.check()?;
        holder.fill(UNMATCHED);
        for mut vertex in 0..vertices as u16 {
            // A vertex that loses its neighbour takes another, until one is found that nobody held.
            let mut choices = position + 1;
            while vertex != UNMATCHED {
                let list = &mut neighbours[usize::from(vertex) * degree..][..=position];
                let choice = rng.below(choices);
                let neighbour = list[choice];
                list.swap(choice, position);
                vertex = std::mem::replace(&mut holder[usize::from(neighbour)], vertex);
                choices = position;
            }
        }
    }
    Ok(())
}
