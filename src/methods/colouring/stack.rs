//! Stage two: in a stack, give each edge between a row and a symbol a colour, which is its column.
//!
//! The edges that lie in no cluster go first. That leaves each cluster a small problem of its own.

use super::balance::balance;
use super::clusters::{Clusters, is_inner};
use super::inner::Inner;
use super::outer::Outer;
use super::plan::{LONER, Plan};
use super::{Allowance, Edge, Halt};
use crate::engine::rng::Rng;

/// For each row, and then each colour that it allows, the vertex of the symbol that goes there.
pub(super) fn colour(
    plan: &Plan,
    edges: &[Edge],
    clusters: &Clusters,
    allowance: &mut Allowance,
    rng: &mut Rng,
) -> Result<Vec<u16>, Halt> {
    let (side, colours) = (plan.shape.side(), plan.shape.box_cols());
    let mut open: Vec<Edge> = edges.iter().copied().filter(|&edge| !is_inner(&clusters.cluster_of, edge)).collect();
    // A loner must use every colour, so its edges go while their other ends still have every choice.
    rng.shuffle(&mut open);
    open.sort_by_key(|edge| edge.iter().filter(|&&end| clusters.cluster_of[usize::from(end)] != LONER).count());
    let mut outer = Outer::new(plan.without_spares(&clusters.cluster_of), 2 * side, colours);
    outer.colour(open, allowance, rng)?;
    balance(&mut outer, clusters, colours, allowance, rng)?;
    for (members, spares) in clusters.members.iter().zip(&plan.spares).filter(|(members, _)| !members.is_empty()) {
        let mut inner = Inner::new(members, clusters, &outer.free, spares, colours);
        inner.colour(spares, allowance, rng)?;
        for (row, symbol, colour) in inner.edges() {
            outer.partner[members[row] * colours + colour] = members[symbol] as u16;
        }
    }
    outer.partner.truncate(side * colours);
    Ok(outer.partner)
}
