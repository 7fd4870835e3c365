//! Stage two: in a stack, give each edge between a row and a symbol a colour, which is its column.
//!
//! The edges that lie in no cluster go first. That leaves each cluster a small problem of its own.

use super::balance::{balance, shake};
use super::clusters::{Clusters, is_inner};
use super::inner::Inner;
use super::plan::{LONER, Plan};
use crate::engine::control::Limit;
use crate::methods::stages::{Beliefs, Edge, EdgeColours, Filling, HOLE, Trial};

/// Rounds of reinforcement on a cluster. One that can be finished mostly is when its beliefs first freeze.
const ROUNDS: usize = 220;
/// Times that the outer edges are shaken around the holes that are left.
const SHAKES: usize = 20;

pub(super) fn colour(
    plan: &Plan,
    edges: &[Edge],
    clusters: &Clusters,
    trial: &mut Trial,
) -> Result<EdgeColours, Limit> {
    let mut open: Vec<Edge> = edges.iter().copied().filter(|&edge| !is_inner(&clusters.cluster_of, edge)).collect();
    // A loner must use every colour, so its edges go while their other ends still have every choice.
    trial.rng.shuffle(&mut open);
    open.sort_by_key(|edge| edge.iter().filter(|&&end| clusters.cluster_of[usize::from(end)] != LONER).count());
    let mut outer = EdgeColours::new(plan.without_spares(&clusters.cluster_of));
    outer.colour(open, trial)?;
    balance(&mut outer, clusters, trial)?;
    if plan.recipe.is_reinforced() {
        return reinforce(plan, clusters, &mut outer, trial).map(|()| outer);
    }
    for (members, spares) in clusters.members.iter().zip(&plan.spares).filter(|(members, _)| !members.is_empty()) {
        let mut inner = Inner::new(members, clusters, &outer.free, spares);
        inner.colour(spares, trial)?;
        inner.edges().for_each(|(row, symbol, colour)| outer.paint([members[row], members[symbol]], colour));
    }
    Ok(outer)
}

/// Finishes clusters that have too few spares for matchings. Where holes stay, the outer edges have left some vertex no
/// way to use its colours, so they are changed there and the clusters that this touches are done again.
fn reinforce(plan: &Plan, clusters: &Clusters, outer: &mut EdgeColours, trial: &mut Trial) -> Result<(), Limit> {
    let edges_at = |&row: &usize| clusters.neighbours(row).map(move |symbol| [row as u16, symbol as u16]);
    let edges_of = |members: &Vec<usize>| members[..members.len() / 2].iter().flat_map(edges_at).collect();
    let mut parts: Vec<(Vec<Edge>, _)> = clusters.members.iter().map(|members| (edges_of(members), vec![])).collect();
    for _ in 0..SHAKES {
        let mut free = outer.free.clone();
        for (((edges, columns), members), spares) in parts.iter_mut().zip(&clusters.members).zip(&plan.spares) {
            members.iter().for_each(|&member| spares.iter().for_each(|&spare| free.insert(member, spare)));
            let (mut best, mut beliefs) =
                (Filling::new(&free, edges, columns), Beliefs::new(&free, edges, &mut trial.rng));
            for _ in 0..ROUNDS {
                if best.holes > 0 {
                    trial.poll(edges.len())?;
                    best = beliefs.round(&free, edges).filter(|filling| filling.holes <= best.holes).unwrap_or(best);
                }
            }
            *columns = best.columns;
        }
        let coloured = parts.iter().flat_map(|(edges, columns)| edges.iter().zip(columns));
        let troubled: Vec<u16> =
            coloured.clone().filter(|(_, column)| **column == HOLE).flat_map(|(edge, _)| *edge).collect();
        if troubled.is_empty() {
            coloured.for_each(|(edge, &column)| outer.paint(edge.map(usize::from), column.into()));
            return Ok(());
        }
        shake(outer, clusters, &troubled, trial)?;
    }
    Err(Limit::NoMethod)
}
