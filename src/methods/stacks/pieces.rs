//! The plan and what has become of each stack under it: all that a checkpoint keeps.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::rows::Plan;
use crate::engine::control::Share;
use crate::engine::rng::Rng;
use crate::methods::stages::{Filling, HOLE, Layout, assemble};
use crate::model::Grid;

/// A stack has failed after this many rounds, or this many times what a finished stack has cost if that is more.
const LEAST_PATIENCE: u32 = 2000;
const PATIENCE: u32 = 3;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pieces {
    pub(super) plan: Plan,
    pub(super) stacks: Vec<Piece>,
    /// All that have been spent, and the times that they finished a stack.
    pub(super) rounds: u32,
    finishes: u32,
    patience: u32,
    /// The fewest stacks that had failed when rows were chosen again, and the choices since.
    #[serde(skip)]
    fewest_failed: Option<(usize, usize)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Piece {
    pub(super) best: Filling,
    /// Since its rows were chosen.
    rounds: u32,
}

impl Pieces {
    pub(super) fn new(layout: &Layout, plan: Plan) -> Self {
        let stacks = (0..layout.height).map(|stack| Piece::new(layout, &plan, stack, &[], 0)).collect();
        Self { plan, stacks, rounds: 0, finishes: 0, patience: LEAST_PATIENCE, fewest_failed: None }
    }

    pub(super) fn finished(&self) -> usize {
        self.stacks.iter().filter(|piece| piece.best.holes == 0).count()
    }

    pub(super) fn holes(&self) -> usize {
        self.stacks.iter().map(|piece| piece.best.holes).sum()
    }

    /// Whether a stack is neither finished nor failed.
    pub(super) fn is_open(&self, stack: usize) -> bool {
        self.stacks[stack].best.holes > 0 && self.stacks[stack].rounds < self.patience
    }

    /// Takes note of one round on a stack.
    pub(super) fn record(&mut self, stack: usize, filling: Option<Filling>) {
        let piece = &mut self.stacks[stack];
        (self.rounds, piece.rounds) = (self.rounds.saturating_add(1), piece.rounds.saturating_add(1));
        if let Some(filling) = filling.filter(|filling| filling.holes < piece.best.holes) {
            self.finishes = self.finishes.saturating_add(u32::from(filling.holes == 0));
            piece.best = filling;
        }
    }

    /// The stacks of a share whose rows should be chosen again, once none is open: those that failed, and enough
    /// others to trade with. They trade only among themselves, so every other stack stays as it is.
    pub(super) fn reopen(&mut self, layout: &Layout, share: Share, rng: &mut Rng) -> Vec<usize> {
        let mut own: Vec<_> =
            (0..layout.height).filter(|&stack| share.owns(stack) && layout.cells(stack) > 0).collect();
        rng.shuffle(&mut own);
        own.sort_by_key(|&stack| self.stacks[stack].best.holes == 0);
        let failed = own.iter().filter(|&&stack| self.stacks[stack].best.holes > 0).count();
        let record = self.fewest_failed.filter(|&(fewest, _)| fewest <= failed);
        let (_, barren) = *self.fewest_failed.insert(record.map_or((failed, 0), |(fewest, since)| (fewest, since + 1)));
        own.truncate(failed.max(2 + barren / 2));
        own
    }

    /// Gives the reopened stacks another try, with their new rows if there are any.
    pub(super) fn retry(&mut self, layout: &Layout, stacks: &[usize], plan: Option<Plan>) {
        self.plan = plan.unwrap_or_else(|| std::mem::take(&mut self.plan));
        for &stack in stacks {
            self.stacks[stack] = Piece::new(layout, &self.plan, stack, &self.stacks[stack].best.columns, 0);
        }
        self.patience = LEAST_PATIENCE.max(self.rounds.saturating_mul(PATIENCE) / self.finishes.saturating_add(1));
    }

    /// The grid with the best filling of each stack.
    pub(super) fn grid(&self, layout: &Layout) -> Grid {
        let cells = |(stack, piece): (usize, &Piece)| {
            let mut cells: Vec<u16> = layout.stack(stack).iter().copied().collect();
            let edges = layout.edges(&self.plan, stack).into_iter().zip(&piece.best.columns);
            for ([row, symbol], &column) in edges.filter(|(_, column)| **column != HOLE) {
                cells[usize::from(row) * layout.width + usize::from(column)] = symbol - layout.side as u16 + 1;
            }
            cells
        };
        assemble(layout.grid.shape(), layout.is_transposed, &Vec::from_iter(self.stacks.iter().enumerate().map(cells)))
    }

    /// The save that has come furthest, with the stacks of each other one's share where they fit in and add to it.
    pub(super) fn merge(layout: &Layout, saved: &[&[u8]]) -> Option<Self> {
        let rank = |pieces: &Self| (Reverse(pieces.finished()), pieces.holes());
        let mut saves: Vec<_> = saved.iter().filter_map(|bytes| Self::load(layout, bytes)).collect();
        saves.sort_by_key(|(_, pieces)| rank(pieces));
        let mut saves = saves.into_iter();
        let (_, mut merged) = saves.next()?;
        for (share, other) in saves {
            let mut both = merged.clone();
            for stack in (0..layout.height).filter(|&stack| share.owns(stack)) {
                both.stacks[stack] = other.stacks[stack].clone();
                (stack..both.plan.len()).step_by(layout.height).for_each(|at| both.plan[at] = other.plan[at]);
            }
            if rank(&both) < rank(&merged) && layout.is_level(&both.plan) {
                merged = both;
            }
        }
        Some(merged)
    }

    fn load(layout: &Layout, bytes: &[u8]) -> Option<(Share, Self)> {
        let (share, mut pieces): (Share, Self) = postcard::from_bytes(bytes).ok()?;
        if share.index >= share.count || pieces.stacks.len() != layout.height || !layout.is_level(&pieces.plan) {
            return None;
        }
        for (stack, piece) in pieces.stacks.iter_mut().enumerate() {
            *piece = Piece::new(layout, &pieces.plan, stack, &piece.best.columns, piece.rounds);
        }
        Some((share, pieces))
    }
}

impl Piece {
    fn new(layout: &Layout, plan: &Plan, stack: usize, wishes: &[u16], rounds: u32) -> Self {
        Self { best: Filling::new(&layout.allowed[stack], &layout.edges(plan, stack), wishes), rounds }
    }
}
