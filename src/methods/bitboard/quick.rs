//! A whole solve of a grid up to 16×16, in less time than the pipeline takes to set up.

use fearless_simd::{Simd, prelude::*};

use super::lanes::{Word, each, if_empty, is_empty, later};
use super::tree::{Node, Tree};
use crate::engine::control::Method;
use crate::methods::Found;
use crate::model::{Grid, Shape};
use crate::simd::vectorised;

type Board = super::board::Board<u16, 4, 1>;

/// A harder puzzle is worth the threads, limits and other methods of the pipeline.
const PATIENCE: u64 = 15_000_000;

/// Looks for up to `wanted` solutions of a puzzle, whose givens may clash. `None` if the shape does not fit, or after
/// some milliseconds.
pub(crate) fn search(puzzle: &Grid, wanted: usize) -> Option<Found> {
    let shape = Some(puzzle.shape()).filter(|&shape| super::longest_box(shape) <= 4)?;
    let spots = first_spots(shape);
    let open = Board::of(spots.iter().map(|&spot| (spot, u16::MAX >> (16 - shape.side()))));
    vectorised!(simd => {
        let mut tree = Tree::new(simd, open);
        for (spot, &value) in spots.iter().zip(puzzle.cells()).filter(|&(_, &value)| value != 0) {
            tree.board.assume(spot + usize::from(value) - 1, true);
        }
        explore(simd, &mut tree, &open, &spots, wanted)
    })
}

/// Of the cells, in reading order.
fn first_spots(shape: Shape) -> Vec<usize> {
    let lines = |groups, lines| (0..groups).flat_map(move |group| (0..lines).map(move |line| [group, line]));
    let mut spots = Vec::with_capacity(shape.area());
    for row in lines(shape.box_cols(), shape.box_rows()) {
        lines(shape.box_rows(), shape.box_cols()).for_each(|col| spots.push(Board::first_spot(row, col)));
    }
    spots
}

#[inline(always)]
fn explore(simd: impl Simd, tree: &mut Tree<u16, 4, 1>, open: &Board, spots: &[usize], wanted: usize) -> Option<Found> {
    let cells = |board: &Board| spots.iter().map(|&spot| board.word(spot).trailing_zeros() as u16 + 1).collect();
    let is_open = place_singles(simd, &mut tree.board, open) && tree.board.count(simd) > spots.len() as u64;
    let mut found = Found::nothing_yet(if is_open { Method::Deductions } else { Method::Singles });
    let holds = tree.deduce(simd, None);
    if !holds || tree.board.count(simd) == spots.len() as u64 {
        if holds {
            found.record(|| cells(&tree.board));
        }
        return Some(Found { exhausted: true, ..found });
    }
    while !found.exhausted && found.count < wanted {
        let node = tree.visit(simd);
        if node == Node::Solved {
            found.record(|| cells(&tree.board));
        }
        found.exhausted = !matches!(node, Node::Guessed(_)) && !tree.back_up();
        if tree.work() > PATIENCE {
            return None;
        }
    }
    Some(Found { method: Method::Backtracking, work: tree.work(), ..found })
}

/// Singles alone, so that a report can say when they were enough. False on a contradiction, which stays on the board.
#[inline(always)]
fn place_singles<S: Simd>(simd: S, board: &mut Board, open: &Board) -> bool {
    loop {
        let cells = each!(row in 4 => each!(col in 4 => u16::load(simd, &board.cells[0][row][col])));
        let naked =
            each!(row in 4 => each!(col in 4 => (cells[row][col] & if_empty(later(cells[row][col]))).to_array()));
        let (placed_cols, (placed_rows, placed_box)) =
            (Board::column_tallies(simd, &[naked]), Board::row_tallies(simd, &naked));
        let (cols, (rows, boxes)) =
            (Board::column_tallies(simd, &board.cells), Board::row_tallies(simd, &board.cells[0]));
        let [mut changes, mut faults] = [u16::nothing(simd); 2];
        board.cells[0] = each!(row in 4 => each!(col in 4 => {
            let placed = each!(times in 2 => placed_rows[row].0[times] | placed_cols[col].0[times] | placed_box.0[times]);
            let free = cells[row][col] & !placed[0] | u16::load(simd, &naked[row][col]);
            let hidden = free & !(rows[row].0[1] & cols[col].0[1] & boxes.0[1]);
            let kept = hidden | free & if_empty(hidden);
            let lost = !(rows[row].0[0] & cols[col].0[0] & boxes.0[0]) | if_empty(kept) | placed[1];
            faults |= later(hidden) | lost & u16::load(simd, &open.cells[0][row][col]);
            changes |= kept ^ cells[row][col];
            kept.to_array()
        }));
        if is_empty(changes) || !is_empty(faults) {
            return is_empty(faults);
        }
    }
}
