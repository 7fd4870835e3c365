//! The clusters of a stack as the edges of stage one have made them, which is not quite as they were planned.

use super::plan::{LONER, Plan};
use crate::methods::stages::Edge;

pub(super) struct Clusters {
    pub(super) cluster_of: Vec<u8>,
    /// For each cluster, its rows and then as many symbols.
    pub(super) members: Vec<Vec<usize>>,
    /// The neighbours of each vertex within its cluster, end to end.
    neighbours: Vec<u16>,
    starts: Vec<usize>,
}

impl Clusters {
    /// Every vertex is a loner.
    pub(super) fn none(plan: &Plan) -> Self {
        let vertices = plan.cluster_of.len();
        Self::link(vec![LONER; vertices], Vec::new(), vec![0; vertices], &[])
    }

    pub(super) fn new(plan: &Plan, edges: &[Edge]) -> Self {
        let mut cluster_of = plan.cluster_of.clone();
        loop {
            let mut degree = vec![0; cluster_of.len()];
            for &edge in edges {
                let inner = usize::from(is_inner(&cluster_of, edge));
                edge.into_iter().for_each(|end| degree[usize::from(end)] += inner);
            }
            let mut members = vec![Vec::new(); plan.spares.len()];
            for (vertex, &cluster) in cluster_of.iter().enumerate().filter(|(_, cluster)| **cluster != LONER) {
                members[usize::from(cluster)].push(vertex);
            }
            let misfits: Vec<usize> = members.iter().flat_map(|members| misfits(plan, members, &degree)).collect();
            if misfits.is_empty() {
                return Self::link(cluster_of, members, degree, edges);
            }
            misfits.into_iter().for_each(|vertex| cluster_of[vertex] = LONER);
        }
    }

    fn link(cluster_of: Vec<u8>, members: Vec<Vec<usize>>, degree: Vec<usize>, edges: &[Edge]) -> Self {
        // Each start begins at the end of its list and moves down as the list fills.
        let mut starts = degree;
        starts.push(0);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut neighbours = vec![0; starts[cluster_of.len()]];
        for &[row, symbol] in edges.iter().filter(|&&edge| is_inner(&cluster_of, edge)) {
            for (end, other) in [(usize::from(row), symbol), (usize::from(symbol), row)] {
                starts[end] -= 1;
                neighbours[starts[end]] = other;
            }
        }
        Self { cluster_of, members, neighbours, starts }
    }

    #[inline]
    pub(super) fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.neighbours[self.starts[vertex]..self.starts[vertex + 1]].iter().map(|&other| usize::from(other))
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
