//! Depth-first search for the classic 9×9 grid. Lists hold millions of these, so nothing is set up or allocated.

mod board;
mod lanes;

use std::mem::MaybeUninit;

use fearless_simd::{Level, Simd, dispatch};

use crate::grid::{Cell, Grid};
use board::Board;

/// Guesses allowed between one solution and the next. The hardest known puzzles need a few thousand, but a sparse
/// grid can hide a small contradiction behind billions, and clause learning finds that at once.
const PATIENCE: u32 = 20_000;

/// What a search established.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Found {
    /// The number of solutions, at most as many as were wanted.
    pub(crate) count: usize,
    /// The first solution, in reading order.
    pub(crate) first: Option<[u16; 81]>,
    /// A cell in which the second solution differs from the first.
    pub(crate) differs_at: Option<Cell>,
    /// There are no solutions beyond those counted.
    pub(crate) exhausted: bool,
    /// Singles and locked candidates were not enough.
    pub(crate) guessed: bool,
}

/// Looks for up to `wanted` solutions of a 9×9 puzzle, whose givens may clash. `None` if the grid has another shape,
/// or if some milliseconds pass without a new solution. No budget is polled, so `wanted` should be modest.
pub(crate) fn search(puzzle: &Grid, wanted: usize) -> Option<Found> {
    let cells = puzzle.cells().try_into().ok()?;
    dispatch!(Level::new(), simd => explore(simd, cells, wanted))
}

#[inline(always)]
fn explore<S: Simd>(simd: S, cells: &[u16; 81], wanted: usize) -> Option<Found> {
    let mut found = Found::default();
    // Each pending board was left by a guess that filled another cell. Zeroing them would cost as much as a solve.
    let mut pending = [const { MaybeUninit::<Board<S>>::uninit() }; 81];
    let (mut board, mut depth, mut patience) = (Board::new(simd, cells), 0, PATIENCE);
    while found.count < wanted {
        if board.deduce() {
            if let Some(spot) = board.choose() {
                patience = patience.checked_sub(1)?;
                found.guessed = true;
                pending[depth].write(board.split(spot));
                depth += 1;
                continue;
            }
            found.record(&board);
            patience = PATIENCE;
        }
        if depth == 0 {
            found.exhausted = true;
            break;
        }
        depth -= 1;
        // SAFETY: `depth` only rises past a slot just after writing it.
        board = unsafe { pending[depth].assume_init() };
    }
    Some(found)
}

impl Found {
    #[inline(always)]
    fn record(&mut self, solution: &Board<impl Simd>) {
        match &self.first {
            None => self.first = Some(solution.cells()),
            Some(first) if self.count == 1 => {
                let index = first.iter().zip(solution.cells()).position(|(&a, b)| a != b);
                self.differs_at = index.map(|index| Cell { row: index / 9, col: index % 9 });
            }
            Some(_) => {}
        }
        self.count += 1;
    }
}

#[cfg(test)]
mod tests;
