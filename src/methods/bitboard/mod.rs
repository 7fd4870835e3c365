//! Backtracking for boxes up to 6 by 6, where the options are few enough to copy at every guess and to sweep in full.

mod board;
mod deduce;
pub(super) mod lanes;
mod quick;
mod tree;

use std::sync::Arc;

use super::Fills;
use super::team::{Cube, Event, Prover};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::Cover;
use crate::model::Shape;
use crate::simd::vectorised;
use board::Board;
use lanes::Word;
pub(crate) use quick::search;
use tree::{Node, Tree};

/// Work between two looks at the turn.
const WORK_PER_POLL: u64 = 100_000;
/// Above 16×16, sweeping the whole grid at every step does not pay for a part with fewer cells.
const FEWEST_CELLS: usize = 128;

/// Whether a bitboard is the way to backtrack on so many open cells. It knows no houses but the usual ones.
pub(crate) fn suits(shape: Shape, cells: usize) -> bool {
    longest_box(shape) <= if cells < FEWEST_CELLS { 4 } else { 6 }
}

/// The smallest bitboard that fits. A search of less than `solo_work` is not divided.
pub(crate) fn prover(cover: Arc<Cover>, solo_work: u64, budget: &Budget) -> Result<Box<dyn Prover>, Limit> {
    Ok(match longest_box(cover.shape()) {
        ..=4 => Box::new(Bitboard::<u16, 4, 1>::new(cover, solo_work, budget)?),
        5 => Box::new(Bitboard::<u32, 5, 5>::new(cover, solo_work, budget)?),
        6 => Box::new(Bitboard::<u64, 6, 6>::new(cover, solo_work, budget)?),
        _ => return Err(Limit::NoMethod),
    })
}

fn longest_box(shape: Shape) -> usize {
    if shape.has_boxes() { shape.box_rows().max(shape.box_cols()) } else { usize::MAX }
}

struct Bitboard<W: Word, const B: usize, const G: usize> {
    cover: Arc<Cover>,
    root: Board<W, B, G>,
    tree: Tree<W, B, G>,
    /// The tree is at the end of the cube's path.
    is_in_cube: bool,
    solved: Board<W, B, G>,
    solo_work: u64,
    _memory: Reservation,
}

impl<W: Word, const B: usize, const G: usize> Bitboard<W, B, G> {
    fn new(cover: Arc<Cover>, solo_work: u64, budget: &Budget) -> Result<Self, Limit> {
        // A pending board for each cell, and a merit for each spot.
        let memory = budget.reserve((cover.cells() + 32) * size_of::<Board<W, B, G>>())?;
        let spots = (0..cover.options().len() as u32).map(|option| Self::spot(&cover, option));
        let root = Board::of(spots.map(|spot| (spot, Board::<W, B, G>::bit(spot))));
        let tree = vectorised!(simd => Tree::new(simd, root));
        Ok(Self { cover, root, tree, is_in_cube: false, solved: root, solo_work, _memory: memory })
    }

    fn spot(cover: &Cover, option: u32) -> usize {
        Board::<W, B, G>::spot(cover.shape(), cover.placement(option))
    }

    /// The cube holds only guesses. What the trials forced on the way is found again.
    fn enter(&mut self, cube: &Cube) {
        self.tree.board = self.root;
        self.tree.pending.clear();
        for (depth, &(option, placed)) in cube.steps.iter().enumerate() {
            let spot = Self::spot(&self.cover, option);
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
                let option = self.cover.option_for(Board::<W, B, G>::placement(self.cover.shape(), spot));
                cube.steps.extend(option.map(|option| (option, true)));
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

impl<W: Word, const B: usize, const G: usize> Prover for Bitboard<W, B, G> {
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
        let first_spots =
            (0..self.cover.cells() as u32).map(|cell| Self::spot(&self.cover, self.cover.members(cell)[0]));
        first_spots.map(|spot| self.solved.word(spot).trailing_zeros() as u16 + 1).collect()
    }

    fn halve(&mut self, cube: &mut Cube, is_needed: bool, _: &Budget) -> Option<Cube> {
        let other = (is_needed && self.tree.work() >= self.solo_work).then(|| cube.halve_path())??;
        self.tree.pending.remove(0);
        Some(other)
    }
}
