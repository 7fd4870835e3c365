//! A whole solve of a grid up to 16×16, in less time than the pipeline takes to set up.

use fearless_simd::Simd;

use super::Narrow;
use super::board::Board;
use super::tree::{Node, Tree};
use crate::engine::control::Method;
use crate::engine::simd::vectorised;
use crate::methods::Found;
use crate::model::{Grid, Placement};

/// A harder puzzle is worth the threads, limits and other methods of the pipeline.
const PATIENCE: u64 = 4_000_000;

/// Looks for up to `wanted` solutions of a puzzle, whose givens may clash. `None` if the shape does not fit, or after
/// some milliseconds.
pub(crate) fn search(puzzle: &Grid, wanted: usize) -> Option<Found> {
    let shape = Some(puzzle.shape()).filter(|&shape| Narrow::fits(shape))?;
    let mut tree = Tree::new(shape, Board::with_every_option(shape.side()));
    for (row, symbols) in (0..).zip(puzzle.cells().chunks(shape.side())) {
        for (col, &value) in (0..).zip(symbols).filter(|&(_, &value)| value != 0) {
            tree.board.assume(Board::<u16, 16>::spot(Placement { symbol: value - 1, row, col }), true);
        }
    }
    vectorised!(simd => explore(simd, &mut tree, shape.side(), wanted))
}

fn explore(simd: impl Simd, tree: &mut Tree<u16, 16>, side: usize, wanted: usize) -> Option<Found> {
    let is_open = |tree: &Tree<u16, 16>| tree.board.count() as usize > side * side;
    let (mut found, mut holds) = (Found::nothing_yet(Method::Singles), tree.place_singles(simd));
    if holds && is_open(tree) {
        (found.method, holds) = (Method::Deductions, tree.deduce(simd, None));
    }
    if holds && is_open(tree) {
        found.method = Method::Backtracking;
    }
    found.exhausted = !holds;
    while !found.exhausted && found.count < wanted {
        let node = tree.visit(simd);
        if node == Node::Solved {
            found.record(|| tree.board.cells(side));
        }
        found.exhausted = !matches!(node, Node::Guessed(_)) && !tree.back_up();
        if tree.work() > PATIENCE {
            return None;
        }
    }
    found.work = if found.method == Method::Backtracking { tree.work() } else { 0 };
    Some(found)
}
