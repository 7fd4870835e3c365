//! Depth-first search that looks ahead: it tries both sides of a few options, and branches on the one that removes most.
//!
//! What each option removed is remembered, and says which to try next time. A side that fails forces the other, and
//! what both sides remove is gone.

use fearless_simd::Simd;

use super::board::Board;
use super::deduce::Frame;
use super::lanes::Word;

/// The fewest options tried at a node, for boxes of 4, 5 and 6, until so many solutions show that there is little to prune.
const FEWEST_TRIALS: [usize; 3] = [4, 4, 13];
const MANY_SOLUTIONS: u64 = 3;
/// The merit of a spot that forced a side, as a multiple of the usual one, and that of one not yet tried.
const FORCING: f32 = 2.0;
const UNTRIED: f32 = f32::MAX;
/// The weight of a spot's last trial in its merit.
const RECENCY: f32 = 0.8;
/// The usual merit is a mean over about this many guesses.
const MEMORY: f32 = 64.0;

/// The best spot of each of 16 random classes, below its merit, or 0. That is near enough to the best 16.
type Shortlist = [u64; 16];

pub(super) struct Tree<W: Word, const B: usize, const G: usize> {
    frame: Frame<W, B, G>,
    pub(super) board: Board<W, B, G>,
    /// The other side of each guess on the path.
    pub(super) pending: Vec<Board<W, B, G>>,
    /// Both sides of the trial in hand, and of the best so far.
    sides: Box<[Board<W, B, G>; 2]>,
    best_sides: Box<[Board<W, B, G>; 2]>,
    /// For each spot, what its trials have lately removed.
    merits: Vec<f32>,
    usual_merit: f32,
    queue: Vec<(u64, usize)>,
    solutions: u64,
    /// Nodes since the last solution.
    drought: u64,
    sweeps: u64,
}

/// How a visit to the board in hand ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    Failed,
    Solved,
    /// This spot has been placed, and the board without it is pending.
    Guessed(usize),
}

impl<W: Word, const B: usize, const G: usize> Tree<W, B, G> {
    #[inline(always)]
    pub(super) fn new(simd: impl Simd, board: Board<W, B, G>) -> Self {
        let (frame, pending, merits, queue) = (Frame::new(simd, &board), Vec::new(), Vec::new(), Vec::new());
        let (sides, best_sides) = (Box::new([board; 2]), Box::new([board; 2]));
        Self {
            frame,
            board,
            pending,
            sides,
            best_sides,
            merits,
            usual_merit: 10.0,
            queue,
            solutions: 0,
            drought: 0,
            sweeps: 0,
        }
    }

    pub(super) fn work(&self) -> u64 {
        self.sweeps * (B * B * size_of::<W::Array>() / 4) as u64
    }

    /// Takes up the other side of the last guess. False when there is none.
    pub(super) fn back_up(&mut self) -> bool {
        self.pending.pop().map(|board| self.board = board).is_some()
    }

    #[inline(never)]
    pub(super) fn visit(&mut self, simd: impl Simd) -> Node {
        if !self.deduce(simd, None) {
            return Node::Failed;
        }
        self.drought += 1;
        self.merits.resize(Board::<W, B, G>::SPOTS, UNTRIED);
        simd.vectorize(
            #[inline(always)]
            || self.branch(simd),
        )
    }

    /// Narrows one side of the trial, or else the board in hand. It is too large to copy into every caller.
    #[inline(never)]
    pub(super) fn deduce(&mut self, simd: impl Simd, side: Option<usize>) -> bool {
        let board = side.map_or(&mut self.board, |side| &mut self.sides[side]);
        simd.vectorize(
            #[inline(always)]
            || self.frame.deduce(simd, board, &mut self.sweeps),
        )
    }

    /// Whether an option can be placed, which is side 0, or ruled out.
    #[inline(always)]
    fn holds(&mut self, simd: impl Simd, spot: usize, side: usize) -> bool {
        self.sides[side] = self.board;
        self.sides[side].assume(spot, side == 0);
        self.deduce(simd, Some(side))
    }

    #[inline(always)]
    fn branch(&mut self, simd: impl Simd) -> Node {
        // The harder the search has proved, the more it tries.
        let fewest = if self.solutions < MANY_SOLUTIONS { FEWEST_TRIALS[B - 4] } else { 1 };
        let trials = fewest + self.drought.ilog2() as usize / 4;
        'forced: loop {
            let (mut shortlist, options, mut best) = (self.shortlist(simd), self.board.count(simd), None);
            for _ in 0..trials {
                let Some(spot) = take_best(&mut shortlist) else { break };
                if !self.holds(simd, spot, 0) {
                    self.remember(spot, FORCING * self.usual_merit);
                    self.board.assume(spot, false);
                    if self.deduce(simd, None) {
                        continue 'forced;
                    }
                    return Node::Failed;
                }
                if !self.holds(simd, spot, 1) {
                    self.remember(spot, FORCING * self.usual_merit);
                    self.board = self.sides[0];
                    continue 'forced;
                }
                let removed = (options - self.sides[0].count(simd)) * (options - self.sides[1].count(simd));
                let merit = self.remember(spot, (removed as f32).sqrt());
                // A spot that both sides decide would only repeat this trial.
                for entry in &mut shortlist {
                    let other = *entry as u32 as usize;
                    if (*entry != 0) & self.sides[0].is_decided(other) & self.sides[1].is_decided(other) {
                        (self.merits[other], *entry) = (merit, 0);
                    }
                }
                self.board.keep_either(simd, &self.sides[0], &self.sides[1]);
                if best.is_none_or(|(_, most)| merit > most) {
                    std::mem::swap(&mut self.sides, &mut self.best_sides);
                    best = Some((spot, merit));
                }
            }
            let Some((spot, merit)) = best else {
                (self.solutions, self.drought) = (self.solutions + 1, 0);
                return Node::Solved;
            };
            self.usual_merit += (merit - self.usual_merit) / MEMORY;
            let [placed, ruled_out] = &*self.best_sides;
            self.pending.push_mut(*ruled_out).keep_either(simd, &self.board, &self.board);
            self.board.keep_either(simd, placed, placed);
            return Node::Guessed(spot);
        }
    }

    #[inline(always)]
    fn remember(&mut self, spot: usize, merit: f32) -> f32 {
        let kept = &mut self.merits[spot];
        *kept = if *kept == UNTRIED { merit } else { *kept + (merit - *kept) * RECENCY };
        *kept
    }

    /// It is empty only if the board is full.
    #[inline(always)]
    fn shortlist(&mut self, simd: impl Simd) -> Shortlist {
        let (mut shortlist, merits) = (Shortlist::default(), self.merits.as_slice());
        self.board.for_each_pair(
            simd,
            &mut self.queue,
            #[inline(always)]
            |spot| {
                let best = &mut shortlist[((spot as u32).wrapping_mul(0x9e37_79b1) >> 28) as usize];
                *best = (*best).max(u64::from(merits[spot].to_bits()) << 32 | spot as u64);
            },
        );
        if shortlist == Shortlist::default() {
            shortlist[0] = self.board.tightest_spot().map_or(0, |spot| 1 << 32 | spot as u64);
        }
        shortlist
    }
}

#[inline(always)]
fn take_best(shortlist: &mut Shortlist) -> Option<usize> {
    let best = shortlist.iter().copied().fold(0, u64::max);
    shortlist.iter_mut().for_each(|entry| *entry *= u64::from(*entry != best));
    (best != 0).then_some(best as u32 as usize)
}
