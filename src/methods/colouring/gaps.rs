//! Finds what stage one got wrong by chance. A large grid has so many vertices that even a rare fault is likely.

use super::Edge;
use super::plan::Plan;

/// Colours that a vertex must use, but that no edge at it can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gap {
    pub(super) stack: usize,
    pub(super) vertex: usize,
    /// Folded as in [`Plan::sketch`].
    pub(super) colours: u64,
}

pub(super) fn find(stack: usize, plan: &Plan, edges: &[Edge]) -> Vec<Gap> {
    let mut missing = plan.sketch.clone();
    for [row, symbol] in edges.iter().map(|edge| edge.map(usize::from)) {
        missing[row] &= !plan.sketch[symbol];
        missing[symbol] &= !plan.sketch[row];
    }
    let gaps = missing.into_iter().enumerate().map(|(vertex, colours)| Gap { stack, vertex, colours });
    gaps.filter(|gap| gap.colours != 0).collect()
}
