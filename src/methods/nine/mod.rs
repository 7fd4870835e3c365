//! Depth-first search for the classic 9×9 grid. Lists hold millions of these, so nothing is set up or allocated.

mod board;
mod lanes;

use std::mem::MaybeUninit;

use fearless_simd::Simd;

use super::{Found, Search, Setup, Step, Turn};
use crate::engine::control::{Limit, Method, Share};
use crate::engine::simd::vectorised;
use crate::model::Grid;
use board::{Bits, Board};

/// Guesses allowed between one solution and the next. The hardest known puzzles need a few thousand, but a sparse
/// grid can hide a small contradiction behind billions, and clause learning finds that at once.
const PATIENCE: u32 = 20_000;
pub(crate) const NODE_COST: u64 = 100;

/// Looks for up to `wanted` solutions of a 9×9 puzzle, whose givens may clash. `None` if the grid has another shape,
/// or if some milliseconds pass without a new solution. No budget is polled, so `wanted` should be modest.
pub(crate) fn search(puzzle: &Grid, wanted: usize) -> Option<Found> {
    let cells = puzzle.cells().try_into().ok().filter(|_| puzzle.shape().has_boxes())?;
    vectorised!(simd => explore(simd, cells, wanted))
}

#[inline(always)]
fn explore<S: Simd>(simd: S, cells: &[u16; 81], wanted: usize) -> Option<Found> {
    let mut found = Found::nothing_yet(Method::Deductions);
    // Each pending board was left by a guess that filled another cell. Zeroing them would cost as much as a solve.
    let mut pending = [const { MaybeUninit::<Board<S>>::uninit() }; 81];
    let (mut board, mut depth, mut patience) = (Board::new(simd, cells), 0, PATIENCE);
    let (mut path, mut last, mut failures) = ([0_u8; 81], 0, [0_u8; 96]);
    while found.count < wanted {
        if !board.deduce(found.work > 0) {
            failures[last] = failures[last].saturating_add(1);
        } else if let Some(spot) = board.choose(&failures) {
            patience = patience.checked_sub(1)?;
            (found.method, found.work) = (Method::Backtracking, found.work + NODE_COST);
            pending[depth].write(board.split(spot));
            (path[depth], last) = (spot as u8, spot);
            depth += 1;
            continue;
        } else {
            found.record(|| board.cells().to_vec());
            patience = PATIENCE;
        }
        if depth == 0 {
            found.exhausted = true;
            break;
        }
        depth -= 1;
        // SAFETY: `depth` only rises past a slot just after writing it.
        (board, last) = (unsafe { pending[depth].assume_init() }, path[depth].into());
    }
    Some(found)
}

/// The same search in turns, for counting.
pub(crate) struct Nine {
    puzzle: Grid,
    pending: Vec<Bits>,
    found: u64,
    /// Solutions from an earlier run that the race has not heard of.
    found_earlier: u64,
    patience: u32,
}

impl Nine {
    /// It declines other shapes, and a share of the work, since it has no pieces.
    pub(crate) fn new(puzzle: &Grid, setup: &Setup<'_>) -> Result<Self, Limit> {
        let cells = puzzle.cells().try_into().ok().filter(|_| setup.share == Share::ALL).ok_or(Limit::NoMethod)?;
        let fresh = || (vec![vectorised!(simd => Board::new(simd, cells).bits())], 0);
        let (pending, found) =
            setup.saved.iter().find_map(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_else(fresh);
        Ok(Self { puzzle: puzzle.clone(), pending, found, found_earlier: found, patience: PATIENCE })
    }

    #[inline(always)]
    fn explore<S: Simd>(&mut self, simd: S, turn: &mut Turn<'_>) -> Step {
        while let Some(bits) = self.pending.pop() {
            let (mut board, mut nodes) = (Board::from_bits(simd, bits), 1);
            while board.deduce(true) {
                let Some(spot) = board.choose(&[0; 96]) else {
                    (self.found, self.patience) = (self.found + 1, PATIENCE);
                    let answer = || Grid::from_valid_cells(self.puzzle.shape(), board.cells().to_vec());
                    turn.found(|| self.puzzle.fills(&answer()));
                    break;
                };
                self.pending.push(board.split(spot).bits());
                (nodes, self.patience) = (nodes + 1, self.patience.saturating_sub(1));
            }
            if self.patience == 0 {
                return Step::Retired;
            }
            if !turn.spend(nodes * NODE_COST) && !self.pending.is_empty() {
                return Step::Paused;
            }
        }
        Step::Exhausted
    }
}

impl Search for Nine {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        turn.found_earlier(std::mem::take(&mut self.found_earlier));
        Ok(vectorised!(simd => self.explore(simd, turn)))
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_extend(&(&self.pending, self.found), Vec::new()).ok()
    }
}

#[cfg(test)]
mod tests;
