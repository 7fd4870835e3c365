//! Depth-first search that looks ahead: it tries both sides of a few options, and branches on the one that removes most.
//!
//! What each option removed is remembered, and says which to try next time. A side that fails forces the other, and
//! what both sides remove is gone.

use fearless_simd::Simd;

use super::board::{Board, Frame, Word};
use crate::model::Shape;

/// The most options tried at one node.
const MOST_TRIALS: usize = 8;
/// The fewest, until so many solutions show that the tree has little to prune.
const FEWEST_TRIALS: usize = 3;
const MANY_SOLUTIONS: u64 = 3;
/// The merit of a spot that forced a side, and of one not yet tried, as multiples of the usual one.
const FORCING: f32 = 2.0;
const UNTRIED: f32 = 100.0;
/// The usual merit is a mean over about this many guesses.
const MEMORY: f32 = 64.0;

pub(super) struct Tree<W, const N: usize> {
    frame: Frame<W, N>,
    pub(super) board: Board<W, N>,
    /// The other side of each guess on the path.
    pub(super) pending: Vec<Board<W, N>>,
    /// For each spot, what its trials have lately removed, or 0 before the first.
    merits: Vec<f32>,
    usual_merit: f32,
    solutions: u64,
    /// Nodes since the last solution.
    drought: u64,
    passes: u64,
}

/// How a visit to the board in hand ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    Failed,
    Solved,
    /// This spot has been placed, and the board without it is pending.
    Guessed(usize),
}

impl<W: Word, const N: usize> Tree<W, N> {
    pub(super) fn new(shape: Shape, board: Board<W, N>) -> Self {
        let (frame, merits) = (Frame::new(shape, &board), vec![0.0; Board::<W, N>::SPOTS]);
        Self { frame, board, pending: Vec::new(), merits, usual_merit: 10.0, solutions: 0, drought: 0, passes: 0 }
    }

    pub(super) fn work(&self) -> u64 {
        self.passes * (size_of::<Board<W, N>>() as u64 / 4)
    }

    /// Takes up the other side of the last guess. False when there is none.
    pub(super) fn back_up(&mut self) -> bool {
        self.pending.pop().map(|board| self.board = board).is_some()
    }

    pub(super) fn visit(&mut self, simd: impl Simd) -> Node {
        if !self.deduce(simd, None) {
            return Node::Failed;
        }
        self.drought += 1;
        simd.vectorize(
            #[inline(always)]
            || self.branch(simd),
        )
    }

    /// Narrows the board in hand by singles alone.
    pub(super) fn place_singles(&mut self, simd: impl Simd) -> bool {
        simd.vectorize(
            #[inline(always)]
            || self.frame.deduce::<_, false>(simd, &mut self.board, &mut self.passes),
        )
    }

    /// Narrows the given board, or else the one in hand. It is too large to copy into every caller.
    #[inline(never)]
    pub(super) fn deduce(&mut self, simd: impl Simd, board: Option<&mut Board<W, N>>) -> bool {
        simd.vectorize(
            #[inline(always)]
            || self.frame.deduce::<_, true>(simd, board.unwrap_or(&mut self.board), &mut self.passes),
        )
    }

    #[inline(always)]
    fn branch(&mut self, simd: impl Simd) -> Node {
        let depth = self.pending.len();
        'forced: loop {
            let (trials, count) = self.trials(simd);
            let (options, mut best) = (self.board.count(), None);
            for &(_, spot) in &trials[..count] {
                let (mut sides, mut holds) = ([self.board; 2], [false; 2]);
                for (side, placed) in [(0, true), (1, false)] {
                    sides[side].assume(spot as usize, placed);
                    holds[side] = self.deduce(simd, Some(&mut sides[side]));
                }
                if holds != [true; 2] {
                    self.pending.truncate(depth);
                    self.remember(spot, FORCING * self.usual_merit);
                    let Some(forced) = holds.iter().position(|&holds| holds) else { return Node::Failed };
                    self.board = sides[forced];
                    continue 'forced;
                }
                let merit = ((options - sides[0].count()) as f32 * (options - sides[1].count()) as f32).sqrt();
                let merit = self.remember(spot, merit);
                self.board.keep_either(&sides[0], &sides[1]);
                if best.is_none_or(|(_, most)| merit > most) {
                    self.pending.truncate(depth);
                    self.pending.extend([sides[1], sides[0]]);
                    best = Some((spot, merit));
                }
            }
            let Some((spot, merit)) = best else {
                (self.solutions, self.drought) = (self.solutions + 1, 0);
                return Node::Solved;
            };
            self.usual_merit += (merit - self.usual_merit) / MEMORY;
            self.pending[depth..].iter_mut().for_each(|side| side.keep_either(&self.board, &self.board));
            self.back_up();
            return Node::Guessed(spot as usize);
        }
    }

    #[inline(always)]
    fn remember(&mut self, spot: u32, merit: f32) -> f32 {
        let kept = &mut self.merits[spot as usize];
        *kept = if *kept == 0.0 { merit } else { kept.midpoint(merit) };
        *kept
    }

    /// The most promising spots, best first. The harder the search has proved, the more there are.
    #[inline(always)]
    fn trials(&self, simd: impl Simd) -> ([(f32, u32); MOST_TRIALS], usize) {
        let fewest = if self.solutions < MANY_SOLUTIONS { FEWEST_TRIALS } else { 1 };
        let wanted = (fewest + self.drought.ilog2() as usize / 4).min(MOST_TRIALS);
        let (mut trials, mut count) = ([(0.0, 0); MOST_TRIALS], 0);
        let untried = UNTRIED * self.usual_merit;
        self.frame.pairs(simd, &self.board).for_each_spot(
            #[inline(always)]
            |spot| {
                let merit = if self.merits[spot] == 0.0 { untried } else { self.merits[spot] };
                if merit > trials[wanted - 1].0 {
                    count = wanted.min(count + 1);
                    let mut place = count - 1;
                    while place > 0 && trials[place - 1].0 < merit {
                        trials[place] = trials[place - 1];
                        place -= 1;
                    }
                    trials[place] = (merit, spot as u32);
                }
            },
        );
        if let Some(spot) = (count == 0).then(|| self.board.tightest_spot()).flatten() {
            (trials[0], count) = ((0.0, spot as u32), 1);
        }
        (trials, count)
    }
}
