//! The clusters of a stack as the edges of stage one have made them, which is not quite as they were planned.

use super::plan::{LONER, Plan};
use crate::methods::stages::Edge;

pub(super) struct Clusters {
    pub(super) cluster_of: Vec<u8>,
    /// For each cluster, its rows and then as many symbols.
    pub(super) members: Vec<Vec<usize>>,
    /// For each vertex, those within its cluster.
    neighbours: Vec<Vec<u16>>,
}

impl Clusters {
    /// Without edges, every vertex is a loner.
    pub(super) fn new(plan: &Plan, edges: &[Edge]) -> Self {
        let mut cluster_of = plan.cluster_of.clone();
        loop {
            let inner = || edges.iter().copied().filter(|&edge| is_inner(&cluster_of, edge));
            let (mut degree, mut members) = (vec![0; cluster_of.len()], vec![Vec::new(); plan.spares.len()]);
            inner().flatten().for_each(|end| degree[usize::from(end)] += 1);
            for (vertex, &cluster) in cluster_of.iter().enumerate().filter(|(_, cluster)| **cluster != LONER) {
                members[usize::from(cluster)].push(vertex);
            }
            let misfits: Vec<usize> = members.iter().flat_map(|members| misfits(plan, members, &degree)).collect();
            if misfits.is_empty() {
                let mut neighbours: Vec<Vec<u16>> = degree.into_iter().map(Vec::with_capacity).collect();
                inner().flat_map(|[a, b]| [[a, b], [b, a]]).for_each(|[a, b]| neighbours[usize::from(a)].push(b));
                return Self { cluster_of, members, neighbours };
            }
            misfits.into_iter().for_each(|vertex| cluster_of[vertex] = LONER);
        }
    }

    #[inline]
    pub(super) fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.neighbours[vertex].iter().map(|&other| usize::from(other))
    }
}

/// The members with too few edges inside a cluster, and enough others to leave it as many rows as symbols. Those
/// others have the most edges outside it, as only such edges could then give them its spares.
fn misfits(plan: &Plan, members: &[usize], degree: &[usize]) -> Vec<usize> {
    let is_loose = |vertex: usize| degree[vertex] <= plan.recipe.spares;
    let (rows, symbols) = members.split_at(members.partition_point(|&vertex| vertex < plan.side));
    let tied_in = |side: &[usize]| side.iter().filter(|&&vertex| !is_loose(vertex)).count();
    let kept = tied_in(rows).min(tied_in(symbols));
    let worst_of = |side: &[usize]| {
        let mut side = side.to_vec();
        side.sort_by_cached_key(|&vertex| (is_loose(vertex), plan.allowed.len(vertex) - degree[vertex]));
        side.split_off(kept)
    };
    [worst_of(rows), worst_of(symbols)].concat()
}

#[inline]
pub(super) fn is_inner(cluster_of: &[u8], edge: Edge) -> bool {
    let [a, b] = edge.map(|end| cluster_of[usize::from(end)]);
    a == b && a != LONER
}
