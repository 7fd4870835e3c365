//! Depth-first search for the classic 9×9 grid. Lists hold millions of these, so nothing is set up or allocated.

mod board;
mod lanes;

use std::mem::MaybeUninit;

use fearless_simd::{Level, Simd, dispatch};

use super::{Search, Setup, Step, Turn};
use crate::control::{Limit, Share};
use crate::grid::{Cell, Grid};
use board::{Bits, Board};

/// Guesses allowed between one solution and the next. The hardest known puzzles need a few thousand, but a sparse
/// grid can hide a small contradiction behind billions, and clause learning finds that at once.
const PATIENCE: u32 = 20_000;
pub(crate) const NODE_COST: u64 = 100;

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
    /// None if singles and locked candidates were enough.
    pub(crate) guesses: u64,
}

/// Looks for up to `wanted` solutions of a 9×9 puzzle, whose givens may clash. `None` if the grid has another shape,
/// or if some milliseconds pass without a new solution. No budget is polled, so `wanted` should be modest.
pub(crate) fn search(puzzle: &Grid, wanted: usize) -> Option<Found> {
    let cells = puzzle.cells().try_into().ok().filter(|_| puzzle.shape().has_boxes())?;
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
                found.guesses += 1;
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
        let fresh = || (vec![dispatch!(Level::new(), simd => Board::new(simd, cells).bits())], 0);
        let (pending, found) =
            setup.saved.iter().find_map(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_else(fresh);
        Ok(Self { puzzle: puzzle.clone(), pending, found, found_earlier: found, patience: PATIENCE })
    }

    #[inline(always)]
    fn explore<S: Simd>(&mut self, simd: S, turn: &mut Turn<'_>) -> Step {
        while let Some(bits) = self.pending.pop() {
            let (mut board, mut nodes) = (Board::from_bits(simd, bits), 1);
            while board.deduce() {
                let Some(spot) = board.choose() else {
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
        Ok(dispatch!(Level::new(), simd => self.explore(simd, turn)))
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_extend(&(&self.pending, self.found), Vec::new()).ok()
    }
}

#[cfg(test)]
mod tests;
