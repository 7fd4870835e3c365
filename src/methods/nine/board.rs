//! The candidates of a 9×9 grid, and the deductions that narrow them for all digits at once, without branches.
//!
//! A *spot* is a cell's bit number when the lanes of the three bands are read as one number.

use fearless_simd::{Simd, prelude::*};

use super::lanes::{
    BAND, Lanes, ROW, ROW_STARTS, Tally, either_half, first_half, is_empty, later_in_row, lock_columns, lock_rows,
    occupied_rows, place, swap_halves,
};

const EVERY_CELL: [u32; 8] = [BAND, BAND, BAND, 0, BAND, BAND, BAND, 0];
/// The last vector holds only the ninth digit.
const EMPTY_GRID: [[u32; 8]; 5] = [EVERY_CELL, EVERY_CELL, EVERY_CELL, EVERY_CELL, [BAND, BAND, BAND, 0, 0, 0, 0, 0]];

/// For each spot, those that share a house with it.
const PEERS: [u128; 96] = {
    let mut peers = [0; 96];
    let mut cell = 0;
    while cell < 81 {
        let (band, row, col) = (cell / 27, cell / 9 % 3, cell % 9);
        let row_and_box = ROW << (row * 10) | (7 * ROW_STARTS) << (col / 3 * 3);
        let column = (ROW_STARTS << col) as u128 * (1 | 1 << 32 | 1 << 64);
        peers[band * 32 + row * 10 + col] = column | (row_and_box as u128) << (band * 32);
        cell += 1;
    }
    peers
};

/// Where each digit may still go, two digits to a vector.
#[derive(Clone, Copy)]
pub(super) struct Board<S: Simd>([Lanes<S>; 5]);

/// A board apart from any instruction set.
pub(super) type Bits = [[u32; 8]; 5];

/// For each spot, how often a guess there has failed at once.
pub(super) type Failures = [u8; 96];

impl<S: Simd> Board<S> {
    #[inline(always)]
    pub(super) fn from_bits(simd: S, bits: Bits) -> Self {
        Self(bits.map(|lanes| Lanes::simd_from(simd, lanes)))
    }

    #[inline(always)]
    pub(super) fn bits(self) -> Bits {
        self.0.map(Into::into)
    }

    /// Givens that clash are not refused here: they leave [`Self::deduce`] a contradiction.
    #[inline(always)]
    pub(super) fn new(simd: S, cells: &[u16; 81]) -> Self {
        let mut cells_of = [[0; 4]; 16];
        for (row, symbols) in cells.as_chunks::<9>().0.iter().enumerate() {
            for (col, &symbol) in symbols.iter().enumerate() {
                cells_of[usize::from(symbol) % 16][row / 3] |= 1 << (row % 3 * 10 + col);
            }
        }
        let blanks = Lanes::block_splat(cells_of[0].simd_into(simd));
        let mut digits = [blanks; 5];
        for (pair, places) in digits.iter_mut().enumerate() {
            let givens = Lanes::from_slice(simd, cells_of[1 + 2 * pair..][..2].as_flattened());
            *places = place(blanks & Lanes::simd_from(simd, EMPTY_GRID[pair]), givens);
        }
        Self(digits)
    }

    /// Applies singles and locked candidates until nothing changes. False on a contradiction.
    ///
    /// In haste, it leaves an open grid after a pass with no new single, since the next would seldom find one.
    #[inline(always)]
    pub(super) fn deduce(&mut self, in_haste: bool) -> bool {
        let simd = self.0[0].simd;
        let nothing = Lanes::splat(simd, 0);
        let mut digits = self.0;
        loop {
            // After both locks, a hidden single of any house is alone in its row.
            let mut alone = [nothing; 5];
            for pair in 0..5 {
                digits[pair] = lock_rows(lock_columns(digits[pair]));
                alone[pair] = digits[pair] & !occupied_rows(later_in_row(digits[pair]));
            }
            let settled = Tally::of(&alone);
            let mut lost_rows = nothing;
            for pair in 0..5 {
                digits[pair] = digits[pair] & !settled.once | alone[pair];
                lost_rows |= Lanes::simd_from(simd, EMPTY_GRID[pair]) & !occupied_rows(digits[pair]);
            }
            let candidates = Tally::of(&digits);
            if !is_empty(lost_rows | settled.twice | candidates.once ^ Lanes::simd_from(simd, EVERY_CELL)) {
                return false;
            }
            if in_haste && is_empty(candidates.once & !candidates.twice & !settled.once) && !is_empty(candidates.twice)
            {
                let hidden = (0..5).fold(nothing, |hidden, pair| hidden | self.0[pair] & settled.once ^ alone[pair]);
                if is_empty(hidden) {
                    self.0 = digits;
                    return true;
                }
            }
            let mut changes = nothing;
            for (places, before) in digits.iter_mut().zip(self.0) {
                *places = place(*places, *places & !candidates.twice);
                changes |= *places ^ before;
            }
            if is_empty(changes) {
                return true;
            }
            self.0 = digits;
        }
    }

    /// Of the spots with fewest candidates, the one that sees most open cells and has failed most. `None` once the
    /// grid is full.
    #[inline(always)]
    pub(super) fn choose(&self, failures: &Failures) -> Option<usize> {
        let [mut one, mut two, mut three, mut four] = [Lanes::splat(self.0[0].simd, 0); 4];
        for places in self.0 {
            (one, two, three, four) = (one | places, two | one & places, three | two & places, four | three & places);
        }
        let open = first_half(either_half(two | one & swap_halves(one)));
        let mut choices = open & !first_half(either_half(three | two & swap_halves(one)));
        if choices == 0 {
            let triples = open & !first_half(either_half(four | three & swap_halves(one) | two & swap_halves(two)));
            choices = if triples == 0 { open } else { triples };
        }
        let mut best = 0;
        while choices != 0 {
            let spot = choices.trailing_zeros();
            let score = (PEERS[spot as usize] & open).count_ones() + u32::from(failures[spot as usize]);
            best = best.max(score << 8 | spot);
            choices &= choices - 1;
        }
        (open != 0).then_some(best as usize & 0xff)
    }

    /// Guesses the first candidate of a spot, and returns the board on which that guess is wrong.
    #[inline(always)]
    pub(super) fn split(&mut self, spot: usize) -> Self {
        let simd = self.0[0].simd;
        let bands = Lanes::simd_from(simd, [0, 1, 2, 3, 0, 1, 2, 3]);
        let nothing = Lanes::splat(simd, 0);
        let mut unclaimed = bands.simd_eq(spot as u32 / 32).select(Lanes::splat(simd, 1 << (spot % 32)), nothing);
        let mut otherwise = *self;
        for (places, remaining) in self.0.iter_mut().zip(&mut otherwise.0) {
            let (even, odd) = (*places & unclaimed).split();
            let guess = even.combine(odd & !even);
            unclaimed &= !either_half(guess);
            *remaining ^= guess;
            *places = place(*places, guess);
        }
        otherwise
    }

    /// The symbols of a full board.
    #[inline(always)]
    pub(super) fn cells(&self) -> [u16; 81] {
        let mut cells = [0; 81];
        for digit in 0..9 {
            for row in 0..9 {
                let band = self.0[digit / 2][digit % 2 * 4 + row / 3];
                let col = (band >> (row % 3 * 10) | 1 << 8).trailing_zeros();
                cells[row * 9 + col as usize] = digit as u16 + 1;
            }
        }
        cells
    }
}
