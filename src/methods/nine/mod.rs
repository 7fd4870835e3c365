//! Depth-first search for the classic 9×9 grid. Lists hold millions of these, so nothing is set up or allocated.

mod board;

use std::mem::MaybeUninit;

use fearless_simd::Simd;

use super::{Found, Search, Setup, Step, Turn};
use crate::engine::control::{Limit, Method, Share};
use crate::model::Grid;
use crate::simd::vectorised;
use board::{Bits, Board, Failures, SPOTS, bits_of};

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
    let (mut board, mut depth, mut patience) = (Board::new(simd, bits_of(cells)), 0, PATIENCE);
    let (mut path, mut last, mut failures) = ([0_u8; 81], 0, Failures::none(simd));
    while found.count < wanted {
        if !board.deduce() {
            failures.add(last);
        } else if let Some(spot) = board.choose(&failures) {
            patience = patience.checked_sub(1)?;
            (found.method, found.work) = (Method::Backtracking, found.work + NODE_COST);
            board.split(pending[depth].write(board), spot);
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
        let saved = setup.saved.iter().find_map(|bytes| postcard::from_bytes::<(Vec<Stored>, u64)>(bytes).ok());
        let restored = saved.map(|(pending, found)| (pending.iter().map(restore).collect(), found));
        let (pending, found) = restored.unwrap_or_else(|| (vec![bits_of(cells)], 0));
        Ok(Self { puzzle: puzzle.clone(), pending, found, found_earlier: found, patience: PATIENCE })
    }

    #[inline(always)]
    fn explore<S: Simd>(&mut self, simd: S, turn: &mut Turn<'_>) -> Step {
        while let Some(bits) = self.pending.pop() {
            let (mut board, mut nodes) = (Board::new(simd, bits), 1);
            while board.deduce() {
                let Some(spot) = board.choose(&Failures::none(simd)) else {
                    (self.found, self.patience) = (self.found + 1, PATIENCE);
                    let answer = || Grid::from_valid_cells(self.puzzle.shape(), board.cells().to_vec());
                    turn.found(|| self.puzzle.fills(&answer()));
                    break;
                };
                let mut otherwise = board;
                board.split(&mut otherwise, spot);
                self.pending.push(otherwise.bits());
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
        postcard::to_extend(&(self.pending.iter().map(store).collect::<Vec<_>>(), self.found), Vec::new()).ok()
    }
}

/// A board in a checkpoint: four words for each digit, of which three are its bands, with ten bits to a row.
type Stored = [[u32; 8]; 5];

/// For each option, its spot and digit, and its word and bit when stored.
fn stored_places() -> impl Iterator<Item = [usize; 4]> {
    (0..81).flat_map(|cell| {
        (0..9).map(move |digit| [SPOTS[cell], digit, 4 * digit + cell / 27, cell / 9 % 3 * 10 + cell % 9])
    })
}

fn store(bits: &Bits) -> Stored {
    let mut stored = Stored::default();
    for [spot, digit, word, bit] in stored_places() {
        stored.as_flattened_mut()[word] |= u32::from(bits.as_flattened()[spot] >> digit & 1) << bit;
    }
    stored
}

fn restore(stored: &Stored) -> Bits {
    let mut bits = Bits::default();
    for [spot, digit, word, bit] in stored_places() {
        bits.as_flattened_mut()[spot] |= ((stored.as_flattened()[word] >> bit & 1) as u16) << digit;
    }
    bits
}

#[cfg(test)]
mod tests;
