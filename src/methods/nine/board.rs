//! The candidates of a 9×9 grid, laid out as on a [bitboard](crate::methods::bitboard), with the stronger and cheaper
//! deductions that boxes of three allow.
//!
//! A *spot* is a cell: 16 times its vector, plus its lane.

use fearless_simd::{Simd, prelude::*, u16x16, u64x4};

use crate::methods::bitboard::lanes::{each, if_empty, is_empty, later};

/// A lane for each box, at 4 × band + stack. The others stay zero.
type Lanes<S> = u16x16<S>;

const DIGITS: u16 = 0o777;
const EVERY_BOX: [u16; 16] =
    [DIGITS, DIGITS, DIGITS, 0, DIGITS, DIGITS, DIGITS, 0, DIGITS, DIGITS, DIGITS, 0, 0, 0, 0, 0];

/// A vector for each row and column of a box.
#[derive(Clone, Copy)]
pub(super) struct Board<S: Simd>([[Lanes<S>; 3]; 3]);

/// A board apart from any instruction set.
pub(super) type Bits = [[u16; 16]; 9];

/// Each cell's spot in its low byte, and in its high byte how often a guess there has failed at once.
pub(super) struct Failures<S: Simd>([Lanes<S>; 9]);

impl<S: Simd> Failures<S> {
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        Self(each!(vector in 9 => Lanes::from_fn(simd, |lane| (16 * vector + lane) as u16)))
    }

    #[inline(always)]
    pub(super) fn add(&mut self, spot: usize) {
        let failures = &mut self.0[spot / 16];
        *failures += lane_of(failures.simd, spot) & if_empty(*failures & 0x8000) & 0x100;
    }
}

/// The spot of each cell, in reading order.
pub(super) const SPOTS: [usize; 81] = {
    let (mut spots, mut cell) = ([0; 81], 0);
    while cell < 81 {
        let (row, col) = (cell / 9, cell % 9);
        spots[cell] = 16 * (row % 3 * 3 + col % 3) + row / 3 * 4 + col / 3;
        cell += 1;
    }
    spots
};

/// Givens that clash are not refused here: they leave [`Board::deduce`] a contradiction.
#[inline(always)]
pub(super) fn bits_of(cells: &[u16; 81]) -> Bits {
    const CANDIDATES: [u16; 16] = [DIGITS, 1, 2, 4, 8, 16, 32, 64, 128, 256, 0, 0, 0, 0, 0, 0];
    let mut bits = [[0; 16]; 9];
    for cell in 0..81 {
        bits.as_flattened_mut()[SPOTS[cell]] = CANDIDATES[usize::from(cells[cell]) % 16];
    }
    bits
}

impl<S: Simd> Board<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, bits: Bits) -> Self {
        Self(each!(row in 3 => each!(col in 3 => Lanes::simd_from(simd, bits[3 * row + col]))))
    }

    #[inline(always)]
    pub(super) fn bits(&self) -> Bits {
        each!(vector in 9 => self.0.as_flattened()[vector].to_array())
    }

    /// Applies singles and locked candidates until nothing changes. False on a contradiction.
    #[inline(always)]
    pub(super) fn deduce(&mut self) -> bool {
        let mut cells = self.0;
        let every_box = Lanes::simd_from(cells[0][0].simd, EVERY_BOX);
        let mut last_sum = Lanes::splat(every_box.simd, 0);
        loop {
            let naked = each!(row in 3 => each!(col in 3 => cells[row][col] & if_empty(later(cells[row][col]))));
            let rows = lock(by_row(cells), by_row(naked), Along::Band);
            let cols = lock(by_column(cells), by_column(naked), Along::Stack);
            let (other_rows, other_cols) = (other_two(rows), other_two(cols));
            let lost_digits = (rows[0] | other_rows[0]) & (cols[0] | other_cols[0]) ^ every_box;
            // Lines only lose digits, so their sum shows whether any has changed.
            let sum = rows[0] + rows[1] + rows[2] + cols[0] + cols[1] + cols[2];
            if is_empty(sum ^ last_sum) && is_empty(lost_digits) {
                self.0 = cells;
                return true;
            }
            cells = each!(row in 3 => each!(col in 3 => {
                let kept = cells[row][col] & rows[row] & cols[col];
                let hidden = kept & !(other_rows[row] | other_cols[col]);
                hidden | kept & if_empty(hidden)
            }));
            let least = each!(row in 3 => cells[row][0].min(cells[row][1]).min(cells[row][2]));
            if !is_empty(lost_digits | if_empty(least[0].min(least[1]).min(least[2])) & every_box) {
                return false;
            }
            last_sum = sum;
        }
    }

    /// Of the spots with fewest candidates, the one that sees most open cells and has failed most. `None` once the
    /// grid is full.
    #[inline(always)]
    pub(super) fn choose(&self, failures: &Failures<S>) -> Option<usize> {
        let mut rest = each!(row in 3 => each!(col in 3 => later(self.0[row][col])));
        let open = each!(row in 3 => each!(col in 3 => rest[row][col].min(1) << 8));
        let rows = each!(row in 3 => open[row][0] + open[row][1] + open[row][2]);
        let cols = each!(col in 3 => open[0][col] + open[1][col] + open[2][col]);
        let in_box = rows[0] + rows[1] + rows[2];
        if is_empty(in_box) {
            return None;
        }
        let rows =
            each!(row in 3 => in_box + Along::Band.next::<S, 1>(rows[row]) + Along::Band.next::<S, 2>(rows[row]));
        let cols = each!(col in 3 => Along::Stack.next::<S, 1>(cols[col]) + Along::Stack.next::<S, 2>(cols[col]));
        loop {
            let mut best = Lanes::splat(in_box.simd, 0);
            for (vector, rest) in rest.as_flattened_mut().iter_mut().enumerate() {
                let is_fewest = !if_empty(*rest) & if_empty(later(*rest));
                best = best.max((rows[vector / 3] + cols[vector % 3] + failures.0[vector]) & is_fewest);
                *rest = later(*rest);
            }
            if !is_empty(best) {
                return Some(usize::from(best.reduce_max() & 0xff));
            }
        }
    }

    /// Guesses the first candidate of a spot, and rules that out of `copy`.
    #[inline(always)]
    pub(super) fn split(&mut self, copy: &mut Self, spot: usize) {
        let cells = self.0.as_flattened()[spot / 16];
        let lane = lane_of(cells.simd, spot);
        let rest = later(cells) & lane;
        self.0.as_flattened_mut()[spot / 16] = cells ^ rest;
        copy.0.as_flattened_mut()[spot / 16] = cells & !lane | rest;
    }

    /// The symbols of a full board.
    #[inline(always)]
    pub(super) fn cells(&self) -> [u16; 81] {
        let symbols = each!(vector in 9 => ((self.0.as_flattened()[vector] - 1).count_ones() + 1).to_array());
        each!(cell in 81 => symbols.as_flattened()[SPOTS[cell]])
    }
}

#[derive(Clone, Copy)]
enum Along {
    Band,
    Stack,
}

impl Along {
    /// Each box takes the value of the one so many further on.
    #[inline(always)]
    fn next<S: Simd, const STEPS: usize>(self, boxes: Lanes<S>) -> Lanes<S> {
        let from = [STEPS, (STEPS + 1) % 3, (STEPS + 2) % 3, 3];
        match self {
            Self::Band => {
                boxes.swizzle_dyn_within_blocks(each!(byte in 32 => (byte & 9 | from[byte / 2 % 4] << 1) as u8))
            }
            Self::Stack => {
                let bands: u64x4<S> = boxes.bitcast();
                u64x4::simd_from(boxes.simd, each!(band in 4 => bands[from[band]])).bitcast()
            }
        }
    }
}

/// A digit pairs off the three lines of a band or stack with its three boxes. This keeps the pairs that are part of
/// some complete pairing, which covers pointing, claiming, and what a placed digit rules out.
#[inline(always)]
fn lock<S: Simd>(lines: [Lanes<S>; 3], placed: [Lanes<S>; 3], along: Along) -> [Lanes<S>; 3] {
    let lines = each!(line in 3 => lines[line] & !other_two(placed)[line]);
    let second = each!(line in 3 => along.next::<S, 1>(lines[line]));
    let third = each!(line in 3 => along.next::<S, 2>(lines[line]));
    each!(line in 3 => {
        let (one, other) = ((line + 1) % 3, (line + 2) % 3);
        lines[line] & (second[one] & third[other] | third[one] & second[other])
    })
}

#[inline(always)]
fn by_row<S: Simd>(cells: [[Lanes<S>; 3]; 3]) -> [Lanes<S>; 3] {
    each!(row in 3 => cells[row][0] | cells[row][1] | cells[row][2])
}

#[inline(always)]
fn by_column<S: Simd>(cells: [[Lanes<S>; 3]; 3]) -> [Lanes<S>; 3] {
    each!(col in 3 => cells[0][col] | cells[1][col] | cells[2][col])
}

#[inline(always)]
fn other_two<S: Simd>([a, b, c]: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    [b | c, a | c, a | b]
}

/// Every bit of the lane of a spot.
#[inline(always)]
fn lane_of<S: Simd>(simd: S, spot: usize) -> Lanes<S> {
    if_empty(Lanes::from_fn(simd, |lane| lane as u16) ^ (spot as u16 % 16))
}
