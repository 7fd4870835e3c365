//! Columns for the edges of one stack, with no conflict.

use super::layout::{Edge, Layout};

/// In place of a column.
pub(super) const HOLE: u16 = u16::MAX;

#[derive(Clone)]
pub(super) struct Filling {
    /// For each edge.
    pub(super) columns: Vec<u16>,
    pub(super) holes: usize,
}

impl Filling {
    /// Keeps each wished-for column that is an option and has not been taken by an earlier edge.
    pub(super) fn new(layout: &Layout, stack: usize, edges: &[Edge], wishes: &[u16]) -> Self {
        let (mut taken, mut holes) = (vec![false; 2 * layout.side * layout.width], 0);
        let grant = |(place, &edge): (usize, &Edge)| {
            let wish = wishes.get(place).copied().unwrap_or(HOLE);
            let ends = [edge.row.into(), layout.side + usize::from(edge.symbol)];
            let [cell, symbol] = ends.map(|vertex: usize| vertex * layout.width + usize::from(wish));
            if layout.allows(stack, edge, wish.into()) && !taken[cell] && !taken[symbol] {
                (taken[cell], taken[symbol]) = (true, true);
                wish
            } else {
                holes += 1;
                HOLE
            }
        };
        Self { columns: edges.iter().enumerate().map(grant).collect(), holes }
    }
}
