//! Backtracking for grids up to 32×32, where the options are few enough to copy at every guess and to sweep in full.

mod board;
mod quick;
mod tree;

use std::sync::Arc;

use super::Fills;
use super::team::{Cube, Event, Prover};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::Cover;
use crate::engine::simd::vectorised;
use crate::model::Shape;
use board::{Board, LONGEST_BOX, Word};
pub(crate) use quick::search;
use tree::{Node, Tree};

/// Up to 16×16.
pub(crate) type Narrow = Bitboard<u16, 16>;
/// Up to 32×32.
pub(crate) type Wide = Bitboard<u32, 64>;

/// Work between two looks at the turn.
const WORK_PER_POLL: u64 = 100_000;

pub(crate) struct Bitboard<W, const N: usize> {
    cover: Arc<Cover>,
    root: Board<W, N>,
    tree: Tree<W, N>,
    /// The tree is at the end of the cube's path.
    is_in_cube: bool,
    solved: Board<W, N>,
    solo_work: u64,
    _memory: Reservation,
}

impl<W: Word, const N: usize> Bitboard<W, N> {
    /// It knows no houses but the usual ones.
    pub(crate) fn fits(shape: Shape) -> bool {
        shape.has_boxes() && shape.side() <= W::BITS && shape.box_rows().max(shape.box_cols()) <= LONGEST_BOX
    }

    /// A search of less than `solo_work` is not divided.
    pub(crate) fn new(cover: Arc<Cover>, solo_work: u64, budget: &Budget) -> Result<Self, Limit> {
        // A pending board for each cell, and a merit for each spot.
        let memory = budget.reserve((cover.cells() + 32) * size_of::<Board<W, N>>())?;
        let spots = (0..cover.options().len() as u32).map(|option| Board::<W, N>::spot(cover.placement(option)));
        let root = Board::of(spots);
        let tree = Tree::new(cover.shape(), root);
        Ok(Self { cover, root, tree, is_in_cube: false, solved: root, solo_work, _memory: memory })
    }

    /// The cube holds only guesses. What the trials forced on the way is found again.
    fn enter(&mut self, cube: &Cube) {
        self.tree.board = self.root;
        self.tree.pending.clear();
        for (depth, &(option, placed)) in cube.steps.iter().enumerate() {
            let spot = Board::<W, N>::spot(self.cover.placement(option));
            if placed && depth >= cube.assumed {
                self.tree.pending.push_mut(self.tree.board).assume(spot, false);
            }
            self.tree.board.assume(spot, placed);
        }
    }

    fn descend(&mut self, cube: &mut Cube, work_limit: u64) -> Event {
        while self.tree.work() < work_limit {
            let node = vectorised!(simd => self.tree.visit(simd));
            if let Node::Guessed(spot) = node {
                cube.steps.extend(self.cover.option_for(Board::<W, N>::placement(spot)).map(|option| (option, true)));
                continue;
            }
            if node == Node::Solved {
                self.solved = self.tree.board;
            }
            match (node, cube.move_on(cube.steps.len()) && self.tree.back_up()) {
                (Node::Solved, true) => return Event::Solution,
                (Node::Solved, false) => return Event::LastSolution,
                (_, true) => (),
                (_, false) => return Event::Closed,
            }
        }
        Event::Nothing
    }
}

impl<W: Word, const N: usize> Prover for Bitboard<W, N> {
    const MAY_REPEAT: bool = false;

    fn leave_cube(&mut self) {
        self.is_in_cube = false;
    }

    fn search(&mut self, cube: &mut Cube, _: &Budget) -> Result<(Event, u64), Limit> {
        if !std::mem::replace(&mut self.is_in_cube, true) {
            // A constraint with no options leaves no trace on a board.
            if self.cover.constraints().any(|constraint| self.cover.members(constraint).is_empty()) {
                return Ok((Event::Closed, 1));
            }
            self.enter(cube);
        }
        let before = self.tree.work();
        Ok((self.descend(cube, before + WORK_PER_POLL), self.tree.work() - before))
    }

    fn solution(&self) -> Fills {
        let mut options = Vec::with_capacity(self.cover.cells());
        self.solved.for_each_spot(|spot| options.extend(self.cover.option_for(Board::<W, N>::placement(spot))));
        self.cover.fills(options)
    }

    fn halve(&mut self, cube: &mut Cube, is_needed: bool, _: &Budget) -> Option<Cube> {
        let other = (is_needed && self.tree.work() >= self.solo_work).then(|| cube.halve_path())??;
        self.tree.pending.remove(0);
        Some(other)
    }
}
