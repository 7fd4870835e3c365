//! Stage two: in a stack, give each edge between a row and a symbol a colour, which is its column.
//!
//! The edges that lie in no cluster go first. That leaves each cluster a small problem of its own.

use super::balance::balance;
use super::inner::Inner;
use super::outer::Outer;
use super::plan::{LONER, Plan};
use super::{Allowance, Edge, Halt};
use crate::rng::Rng;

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

/// The clusters as the edges of stage one have made them.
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
    let (rows, symbols) = members.split_at(members.partition_point(|&vertex| vertex < plan.shape.side()));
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
fn is_inner(cluster_of: &[u8], edge: Edge) -> bool {
    let [a, b] = edge.map(|end| cluster_of[usize::from(end)]);
    a == b && a != LONER
}
