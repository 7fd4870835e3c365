//! A bitset of the missing symbols of each house, in one flat array. A question is the AND of three of them.

use monster_sudoku::Grid;

use super::singles::{Place, Storage};

pub(super) struct HouseBitsets {
    words: usize,
    missing: Vec<u64>,
}

impl Storage for HouseBitsets {
    fn new(puzzle: &Grid) -> Self {
        let side = puzzle.shape().side();
        let mut all = vec![u64::MAX; side.div_ceil(64)];
        let words = all.len();
        all[words - 1] >>= words * 64 - side;
        let mut sets = Self { words, missing: all.repeat(3 * side) };
        Place::all(puzzle).filter(|&(_, symbol)| symbol != 0).for_each(|(given, symbol)| sets.place(given, symbol));
        sets
    }

    fn candidates(&mut self, blank: Place, found: &mut Vec<u16>) {
        let [row, col, area] = blank.houses().map(|house| &self.missing[house * self.words..][..self.words]);
        for word in 0..self.words {
            let mut bits = row[word] & col[word] & area[word];
            while bits != 0 {
                found.push(word as u16 * 64 + bits.trailing_zeros() as u16 + 1);
                bits &= bits - 1;
            }
        }
    }

    fn place(&mut self, blank: Place, symbol: u16) {
        let bit = usize::from(symbol) - 1;
        for house in blank.houses() {
            self.missing[house * self.words + bit / 64] &= !(1 << (bit % 64));
        }
    }
}
