//! The plan and what has become of each stack under it: all that a checkpoint keeps.

use std::cmp::Reverse;

use super::filling::{Filling, HOLE};
use super::layout::{Layout, Plan};
use crate::engine::control::Share;
use crate::engine::rng::Rng;
use crate::model::Placement;

/// A stack has failed after this many rounds, or this many times what a finished stack has cost if that is more.
const LEAST_PATIENCE: u64 = 2000;
const PATIENCE: u64 = 3;

#[derive(Clone)]
pub(super) struct Pieces {
    pub(super) plan: Plan,
    pub(super) stacks: Vec<Piece>,
    /// All that have been spent, and the times that they finished a stack.
    pub(super) rounds: u64,
    finishes: u64,
    patience: u64,
    /// The fewest stacks that had failed when rows were chosen again, and the choices since.
    fewest_failed: usize,
    barren: usize,
}

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) best: Filling,
    /// Since its rows were chosen.
    rounds: u64,
}

/// The share; the plan; the columns and rounds of each stack; all rounds, the finishes and the patience.
type Stored = ((usize, usize), Plan, Vec<(Vec<u16>, u64)>, [u32; 3]);

impl Pieces {
    pub(super) fn new(layout: &Layout, plan: Plan) -> Self {
        let stacks = (0..layout.height).map(|stack| Piece::new(layout, &plan, stack, &[], 0)).collect();
        Self { plan, stacks, rounds: 0, finishes: 0, patience: LEAST_PATIENCE, fewest_failed: usize::MAX, barren: 0 }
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
        (self.rounds, piece.rounds) = (self.rounds + 1, piece.rounds + 1);
        if let Some(filling) = filling.filter(|filling| filling.holes < piece.best.holes) {
            self.finishes += u64::from(filling.holes == 0);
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
        self.barren = if failed < self.fewest_failed { 0 } else { self.barren + 1 };
        self.fewest_failed = self.fewest_failed.min(failed);
        own.truncate(failed.max(2 + self.barren / 2));
        own
    }

    /// Gives the reopened stacks another try, with their new rows if there are any.
    pub(super) fn retry(&mut self, layout: &Layout, stacks: &[usize], plan: Option<Plan>) {
        let old = plan.map(|plan| std::mem::replace(&mut self.plan, plan));
        for &stack in stacks {
            let edges = layout.edges(old.as_ref().unwrap_or(&self.plan), stack);
            let kept = edges.into_iter().zip(layout.edges(&self.plan, stack)).zip(&self.stacks[stack].best.columns);
            let wishes: Vec<_> = kept.map(|((old, new), &column)| if old == new { column } else { HOLE }).collect();
            self.stacks[stack] = Piece::new(layout, &self.plan, stack, &wishes, 0);
        }
        self.patience = LEAST_PATIENCE.max(PATIENCE * self.rounds / (1 + self.finishes));
    }

    pub(super) fn placements(&self, layout: &Layout) -> Vec<Placement> {
        let of_stack = |(stack, piece): (usize, &Piece)| {
            let filled = layout.edges(&self.plan, stack).into_iter().zip(piece.best.columns.clone());
            filled
                .filter(|&(_, column)| column != HOLE)
                .map(move |(edge, column)| layout.placement(stack, edge, column))
        };
        self.stacks.iter().enumerate().flat_map(of_stack).collect()
    }

    pub(super) fn save(&self, share: Share) -> Option<Vec<u8>> {
        let stacks = self.stacks.iter().map(|piece| (piece.best.columns.clone(), piece.rounds)).collect();
        let effort = [self.rounds, self.finishes, self.patience].map(|count| count.min(u32::MAX.into()) as u32);
        let stored: Stored = ((share.index, share.count), self.plan.clone(), stacks, effort);
        postcard::to_extend(&stored, Vec::new()).ok()
    }

    /// The save that has come furthest, with the stacks of each other one's share where they fit in and add to it.
    pub(super) fn merge(layout: &Layout, unlevelled: &Plan, saved: &[&[u8]]) -> Option<Self> {
        let rank = |pieces: &Self| (Reverse(pieces.finished()), pieces.holes());
        let mut saves: Vec<_> = saved.iter().filter_map(|bytes| Self::load(layout, unlevelled, bytes)).collect();
        saves.sort_by_key(|(_, pieces)| rank(pieces));
        let mut saves = saves.into_iter();
        let (_, mut merged) = saves.next()?;
        for (share, other) in saves {
            let mut both = merged.clone();
            for stack in (0..layout.height).filter(|&stack| share.owns(stack)) {
                both.stacks[stack] = other.stacks[stack].clone();
                (stack..both.plan.len()).step_by(layout.height).for_each(|at| both.plan[at] = other.plan[at]);
            }
            if rank(&both) < rank(&merged) && layout.is_level(&both.plan, unlevelled) {
                merged = both;
            }
        }
        Some(merged)
    }

    fn load(layout: &Layout, unlevelled: &Plan, bytes: &[u8]) -> Option<(Share, Self)> {
        let ((index, count), plan, stacks, effort): Stored = postcard::from_bytes(bytes).ok()?;
        if index >= count || stacks.len() != layout.height || !layout.is_level(&plan, unlevelled) {
            return None;
        }
        let piece = |(stack, (columns, rounds)): (_, (Vec<_>, u64))| {
            Piece::new(layout, &plan, stack, &columns, rounds.min(u32::MAX.into()))
        };
        let stacks = stacks.into_iter().enumerate().map(piece).collect();
        let [rounds, finishes, patience] = effort.map(u64::from);
        let pieces = Self { plan, stacks, rounds, finishes, patience, fewest_failed: usize::MAX, barren: 0 };
        Some((Share { index, count }, pieces))
    }
}

impl Piece {
    fn new(layout: &Layout, plan: &Plan, stack: usize, wishes: &[u16], rounds: u64) -> Self {
        Self { best: Filling::new(layout, stack, &layout.edges(plan, stack), wishes), rounds }
    }
}
