//! The deductions of a bitboard. They work on *segments*: the cells that a box shares with a row or a column.
//!
//! A segment *must* hold a symbol if one of its cells does, if the symbol has no other place in the box or in the line,
//! or if the segment has no more symbols than cells. The rest of its box and of its line then lose the symbol, and a
//! segment that must hold a symbol for each of its cells loses all others. That covers singles, pointing and claiming,
//! and the subsets that matter most.

use fearless_simd::{Simd, prelude::*};

use super::board::Board;
use super::lanes::{Word, all_but_one, each, if_empty, is_empty, later, others};

const ROWS: usize = 0;
const COLS: usize = 1;

/// What a search may never lose, for each group.
pub(super) struct Frame<W: Word, const B: usize, const G: usize> {
    /// The cells of each segment, in rows and in columns.
    sizes: [[[W::Array; B]; 2]; G],
    sums: [[W::Array; 2]; G],
}

impl<W: Word, const B: usize, const G: usize> Frame<W, B, G> {
    /// Every constraint that has an option on `root` is to be met.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, root: &Board<W, B, G>) -> Self {
        let mut frame = Self { sizes: [[[W::Array::default(); B]; 2]; G], sums: [[W::Array::default(); 2]; G] };
        for group in 0..G {
            let (mut sizes, mut absent) = ([[W::nothing(simd); B]; 2], W::nothing(simd));
            for (row, col) in (0..B * B).map(|vector| (vector / B, vector % B)) {
                let is_absent = if_empty(W::load(simd, &root.cells[group][row][col]));
                sizes[ROWS][row] += is_absent + W::from(true);
                sizes[COLS][col] += is_absent + W::from(true);
                absent += is_absent;
            }
            frame.sizes[group] = each!(kind in 2 => each!(line in B => sizes[kind][line].to_array()));
            frame.sums[group] = [Segments::of(simd, root, group).checksum().to_array(), absent.to_array()];
        }
        frame
    }

    /// Sweeps the groups until nothing changes, and counts the sweeps. False on a contradiction.
    #[inline(always)]
    pub(super) fn deduce<S: Simd>(&self, simd: S, board: &mut Board<W, B, G>, sweeps: &mut u64) -> bool {
        let mut group = 0;
        while board.unsettled != 0 {
            group = (group + ((board.unsettled | board.unsettled << G) >> group).trailing_zeros() as usize) % G;
            *sweeps += 1;
            if !self.sweep(simd, board, group) {
                return false;
            }
            if G > 1 {
                board.unsettled |= Self::groups_with_news(simd, board, group);
            }
        }
        true
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, board: &mut Board<W, B, G>, group: usize) -> bool {
        let segments = Segments::of(simd, board, group);
        let mut faults = segments.checksum() ^ W::load(simd, &self.sums[group][0]);
        let Segments { mut may, mut must, in_box, in_line } = segments;
        for kind in [ROWS, COLS] {
            let (may, must) = (&mut may[kind], &mut must[kind]);
            let sizes = each!(line in B => W::load(simd, &self.sizes[group][kind][line]));
            for line in 0..B {
                let is_full = if_empty(may[line].count_ones() ^ sizes[line]);
                must[line] |= may[line] & (is_full | !(in_box[kind][line] & in_line[kind][line]));
            }
            let taken = all_but_one(*must);
            for line in 0..B {
                may[line] &= !(taken[line] | rest_of_line(simd, board, [group, kind, line], 1, must[line]));
                faults |= must[line] & !may[line];
            }
            let elsewhere = all_but_one(*may);
            for line in 0..B {
                must[line] = may[line] & !elsewhere[line];
                let room = sizes[line] - must[line].count_ones();
                faults |= room >> (W::BITS as u32 - 1);
                may[line] &= must[line] | !if_empty(room);
            }
        }
        if G > 1 {
            board.columns[group] = each!(col in B => [may[COLS][col].to_array(), must[COLS][col].to_array()]);
        }
        let (mut changes, mut empty) = (W::nothing(simd), W::nothing(simd));
        for (row, cells) in board.cells[group].iter_mut().enumerate() {
            for (col, cells) in cells.iter_mut().enumerate() {
                let allowed = W::load(simd, cells) & may[ROWS][row] & may[COLS][col];
                let hidden = allowed & must[ROWS][row] & must[COLS][col];
                let kept = hidden | allowed & if_empty(hidden);
                faults |= later(hidden);
                changes |= kept ^ W::load(simd, cells);
                empty += if_empty(kept);
                *cells = kept.to_array();
            }
        }
        board.unsettled ^= u32::from(is_empty(changes)) << group;
        is_empty(faults | empty ^ W::load(simd, &self.sums[group][1]))
    }

    /// A bit for each group whose columns would gain or lose by what `swept` has just found.
    #[inline(always)]
    fn groups_with_news<S: Simd>(simd: S, board: &Board<W, B, G>, swept: usize) -> u32 {
        let mut news = [W::nothing(simd); G];
        for col in 0..B {
            let [may, must] = each!(part in 2 => each!(group in G => W::load(simd, &board.columns[group][col][part])));
            let (mut once, mut twice) = (W::nothing(simd), W::nothing(simd));
            for may in may {
                (once, twice) = (once | may, twice | once & may);
            }
            let decided = W::load(simd, &board.columns[swept][col][1]) | !twice;
            for group in 0..G {
                news[group] |= may[group] & !must[group] & decided;
            }
        }
        let mut groups = 0;
        for (group, news) in news.into_iter().enumerate() {
            groups |= u32::from(!is_empty(news)) << group;
        }
        groups
    }
}

/// The segments of a group, in rows and in columns.
struct Segments<V, const B: usize> {
    may: [[V; B]; 2],
    must: [[V; B]; 2],
    /// The candidates of the rest of the box, and of the rest of the line.
    in_box: [[V; B]; 2],
    in_line: [[V; B]; 2],
}

impl<V: Copy, const B: usize> Segments<V, B> {
    #[inline(always)]
    fn of<S: Simd, W: Word<Lanes<S> = V>, const G: usize>(simd: S, board: &Board<W, B, G>, group: usize) -> Self
    where
        V: SimdInt<S, Element = W>,
    {
        let [mut may, mut must] = [[[W::nothing(simd); B]; 2]; 2];
        for row in 0..B {
            for col in 0..B {
                let cells = W::load(simd, &board.cells[group][row][col]);
                let naked = cells & if_empty(later(cells));
                may[ROWS][row] |= cells;
                may[COLS][col] |= cells;
                must[ROWS][row] |= naked;
                must[COLS][col] |= naked;
            }
        }
        let in_line =
            each!(kind in 2 => each!(line in B => rest_of_line(simd, board, [group, kind, line], 0, may[kind][line])));
        Self { may, must, in_box: [all_but_one(may[ROWS]), all_but_one(may[COLS])], in_line }
    }

    /// It changes when a house loses its last place for a symbol. Two losses can cancel, which only delays the news.
    #[inline(always)]
    fn checksum<S: Simd>(&self) -> V
    where
        V: SimdInt<S>,
    {
        let mut sum = self.may[ROWS][0] | self.in_box[ROWS][0];
        for (&own, &others) in self.may.as_flattened().iter().zip(self.in_line.as_flattened()) {
            sum += own | others;
        }
        sum
    }
}

/// The union of the other segments of each line. Those of other groups come from this part of [`Board::columns`].
#[inline(always)]
fn rest_of_line<S: Simd, W: Word, const B: usize, const G: usize>(
    simd: S,
    board: &Board<W, B, G>,
    [group, kind, line]: [usize; 3],
    part: usize,
    own: W::Lanes<S>,
) -> W::Lanes<S> {
    match kind {
        ROWS => others::<S, _, 1>(own, W::STACKS),
        _ if G == 1 => others::<S, _, 4>(own, 4),
        _ => {
            let mut union = W::nothing(simd);
            for other in 0..G - 1 {
                union |= W::load(simd, &board.columns[other + usize::from(other >= group)][line][part]);
            }
            union
        }
    }
}
