//! Sets of cells in vectors.
//!
//! A vector is two halves of four lanes, one half for each of two digits. In a half, three lanes hold the bands and
//! the fourth stays zero. In a lane, a spare bit above each row stops carries:
//!
//! ```text
//! bit   29   28 ....... 20   19   18 ....... 10    9    8 ....... 0
//!        _     third row      _     second row     _     first row
//! ```

use fearless_simd::{Simd, prelude::*, u8x32, u32x8};

pub(super) type Lanes<S> = u32x8<S>;

pub(super) const ROW: u32 = 0o777;
/// The first cell of each row. Multiplying by it copies a row to the whole band.
pub(super) const ROW_STARTS: u32 = 1 | 1 << 10 | 1 << 20;
pub(super) const BAND: u32 = ROW * ROW_STARTS;

/// The cells seen at least once and at least twice.
pub(super) struct Tally<S: Simd> {
    pub(super) once: Lanes<S>,
    pub(super) twice: Lanes<S>,
}

impl<S: Simd> Tally<S> {
    /// Counts over all digits. Both halves of the result are the same.
    #[inline(always)]
    pub(super) fn of(digits: &[Lanes<S>; 5]) -> Self {
        let (mut once, mut twice) = (digits[0] | digits[1], digits[0] & digits[1]);
        for &cells in &digits[2..] {
            twice |= once & cells;
            once |= cells;
        }
        Self { once: either_half(once), twice: either_half(twice) | once & swap_halves(once) }
    }
}

#[inline(always)]
pub(super) fn swap_halves<S: Simd>(cells: Lanes<S>) -> Lanes<S> {
    let (low, high) = cells.split();
    high.combine(low)
}

#[inline(always)]
pub(super) fn either_half<S: Simd>(cells: Lanes<S>) -> Lanes<S> {
    cells | swap_halves(cells)
}

#[inline(always)]
pub(super) fn is_empty<S: Simd>(cells: Lanes<S>) -> bool {
    cells.simd_eq(0).all_true()
}

/// The first half as one number.
#[inline(always)]
pub(super) fn first_half<S: Simd>(cells: Lanes<S>) -> u128 {
    u128::from(cells[0]) | u128::from(cells[1]) << 32 | u128::from(cells[2]) << 64
}

/// Every cell of the rows that hold any of these.
#[inline(always)]
pub(super) fn occupied_rows<S: Simd>(cells: Lanes<S>) -> Lanes<S> {
    let carries = (cells + BAND) & (ROW_STARTS << 9);
    carries - (carries >> 9)
}

/// Clears the first cell in each row.
#[inline(always)]
pub(super) fn later_in_row<S: Simd>(cells: Lanes<S>) -> Lanes<S> {
    cells & (cells + BAND)
}

/// Leaves a digit no other place in the rows of the `chosen` cells. Of two chosen in one row only the first is kept,
/// so that the other shows up as a cell without candidates.
#[inline(always)]
pub(super) fn place<S: Simd>(places: Lanes<S>, chosen: Lanes<S>) -> Lanes<S> {
    places & !occupied_rows(chosen) | chosen & !(chosen + BAND)
}

/// A digit pairs off the three rows of a band with its three boxes. This keeps the row and box pairs that are part
/// of some complete pairing, which covers pointing, claiming, and what a placed digit rules out.
#[inline(always)]
pub(super) fn lock_rows<S: Simd>(places: Lanes<S>) -> Lanes<S> {
    let second = next_box(places | places >> 1 | places >> 2);
    let third = next_box(second);
    let kept = next_row(second & next_row(third) | third & next_row(second)) & (0o111 * ROW_STARTS);
    places & ((kept << 3) - kept)
}

/// The same for the three columns of a stack and its three boxes.
#[inline(always)]
pub(super) fn lock_columns<S: Simd>(places: Lanes<S>) -> Lanes<S> {
    let second = next_column(places | places >> 10 | places >> 20);
    let third = next_column(second);
    let kept = next_band(second & next_band(third) | third & next_band(second));
    places & (kept | kept << 10 | kept << 20)
}

// In these rotations, each position takes the value of the one after it.

#[inline(always)]
fn next_box<S: Simd>(pairs: Lanes<S>) -> Lanes<S> {
    (pairs >> 3) & (0o011 * ROW_STARTS) | (pairs << 6) & (0o100 * ROW_STARTS)
}

#[inline(always)]
fn next_row<S: Simd>(pairs: Lanes<S>) -> Lanes<S> {
    pairs >> 10 | pairs << 20
}

#[inline(always)]
fn next_column<S: Simd>(pairs: Lanes<S>) -> Lanes<S> {
    (pairs >> 1) & 0o333 | (pairs << 2) & 0o444
}

#[inline(always)]
fn next_band<S: Simd>(pairs: Lanes<S>) -> Lanes<S> {
    const BYTES: [u8; 16] = [4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 12, 13, 14, 15];
    pairs.swizzle_dyn_within_blocks(u8x32::block_splat(BYTES.simd_into(pairs.simd)))
}
