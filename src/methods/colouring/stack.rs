//! Stage two: in a stack, give each edge between a row and a symbol a colour, which is its column.
//!
//! The edges that lie in no cluster go first. That leaves each cluster a small problem of its own.

use super::balance::{balance, shake};
use super::clusters::{Clusters, is_inner};
use super::inner::Inner;
use super::plan::{LONER, Plan};
use crate::engine::rng::Rng;
use crate::methods::stages::{Allowance, Beliefs, Edge, EdgeColours, Filling, HOLE, Miss, Sets};

/// Rounds of reinforcement on a cluster. One that can be finished mostly is when its beliefs first freeze.
const ROUNDS: usize = 220;
/// Times that the outer edges are shaken around the holes that are left.
const SHAKES: usize = 20;

pub(super) fn colour(
    plan: &Plan,
    edges: &[Edge],
    clusters: &Clusters,
    allowance: &mut Allowance,
    rng: &mut Rng,
) -> Result<EdgeColours, Miss> {
    let mut open: Vec<Edge> = edges.iter().copied().filter(|&edge| !is_inner(&clusters.cluster_of, edge)).collect();
    // A loner must use every colour, so its edges go while their other ends still have every choice.
    rng.shuffle(&mut open);
    open.sort_by_key(|edge| edge.iter().filter(|&&end| clusters.cluster_of[usize::from(end)] != LONER).count());
    let mut outer = EdgeColours::new(plan.without_spares(&clusters.cluster_of));
    outer.colour(open, allowance, rng)?;
    balance(&mut outer, clusters, allowance, rng)?;
    if plan.recipe.is_reinforced() {
        return reinforce(plan, edges, clusters, outer, allowance, rng);
    }
    for (members, spares) in clusters.members.iter().zip(&plan.spares).filter(|(members, _)| !members.is_empty()) {
        let mut inner = Inner::new(members, clusters, &outer.free, spares, plan.colours);
        inner.colour(spares, allowance, rng)?;
        inner.edges().for_each(|(row, symbol, colour)| outer.paint([members[row], members[symbol]], colour));
    }
    Ok(outer)
}

/// Finishes clusters that have too few spares for matchings. Where holes stay, the outer edges have left some vertex no
/// way to use its colours, so they are changed there and the clusters that this touches are done again.
fn reinforce(
    plan: &Plan,
    edges: &[Edge],
    clusters: &Clusters,
    mut outer: EdgeColours,
    allowance: &mut Allowance,
    rng: &mut Rng,
) -> Result<EdgeColours, Miss> {
    let mut parts = vec![(Vec::new(), Vec::new()); clusters.members.len()];
    for &edge in edges.iter().filter(|&&edge| is_inner(&clusters.cluster_of, edge)) {
        parts[usize::from(clusters.cluster_of[usize::from(edge[0])])].0.push(edge);
    }
    for _ in 0..SHAKES {
        let (mut free, mut troubled) = (outer.free.clone(), Vec::new());
        for (((edges, columns), members), spares) in parts.iter_mut().zip(&clusters.members).zip(&plan.spares) {
            members.iter().for_each(|&member| spares.iter().for_each(|&spare| free.insert(member, spare)));
            *columns = best_filling(&free, edges, columns, allowance, rng)?.columns;
            troubled
                .extend(edges.iter().zip(&*columns).filter(|(_, column)| **column == HOLE).flat_map(|(edge, _)| *edge));
        }
        if troubled.is_empty() {
            let coloured = parts.into_iter().flat_map(|(edges, columns)| edges.into_iter().zip(columns));
            coloured.for_each(|(edge, column)| outer.paint(edge.map(usize::from), column.into()));
            return Ok(outer);
        }
        shake(&mut outer, clusters, &troubled, allowance, rng)?;
    }
    Err(Miss::Stuck)
}

/// The `old` columns of the edges, if they still do.
fn best_filling(
    free: &Sets,
    edges: &[Edge],
    old: &[u16],
    allowance: &mut Allowance,
    rng: &mut Rng,
) -> Result<Filling, Miss> {
    let mut best = Filling::new(free, edges, old);
    let mut beliefs = Beliefs::new(free, edges, rng);
    for _ in 0..ROUNDS {
        if best.holes == 0 {
            break;
        }
        allowance.poll(edges.len())?;
        best = beliefs.round(free, edges).filter(|filling| filling.holes <= best.holes).unwrap_or(best);
    }
    Ok(best)
}
