//! The loops over words that singles spend their time in. Run them inside `vectorised!`.

use std::borrow::Borrow;

use fearless_simd::{Simd, prelude::*, u64x4};

/// Words in the widest vector. Sets of symbols are padded to whole blocks.
pub(super) const BLOCK: usize = 8;

/// The positions of the set bits of a word, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct Ones(pub(crate) u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let position = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        position
    }
}

/// Room that [`list_ones`] needs past the end of its list.
pub(super) const SPARE: usize = 8;

/// Lists the positions of the set bits and counts them. They are written eight at a time, because a loop that
/// stops at the last one is mispredicted more often than not.
#[inline(always)]
pub(super) fn list_ones(words: impl IntoIterator<Item: Borrow<u64>>, buffer: &mut [u32]) -> usize {
    let mut length = 0;
    for (index, word) in words.into_iter().enumerate() {
        let (mut rest, mut written) = (*word.borrow(), length);
        length += rest.count_ones() as usize;
        while written < length {
            for position in &mut buffer[written..written + SPARE] {
                *position = index as u32 * 64 + rest.trailing_zeros();
                rest &= rest.wrapping_sub(1);
            }
            written += SPARE;
        }
    }
    length
}

/// Counts the bits common to three sets: exactly if there are 0 or 1, and otherwise a close lower bound of at least 2.
///
/// The blocks are folded onto one, so that only one block is ever counted.
#[inline(always)]
pub(super) fn tally_common([a, b, c]: [&[u64]; 3]) -> u32 {
    let (mut once, mut twice) = ([0_u64; BLOCK], [0_u64; BLOCK]);
    for ((a, b), c) in a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0).zip(c.as_chunks::<BLOCK>().0) {
        for lane in 0..BLOCK {
            let common = a[lane] & b[lane] & c[lane];
            twice[lane] |= once[lane] & common;
            once[lane] |= common;
        }
    }
    let (mut count, mut overlap) = (0, 0);
    for lane in 0..BLOCK {
        count += once[lane].count_ones();
        overlap |= twice[lane];
    }
    count + u32::from(overlap != 0)
}

/// Visits the words in which three sets have common bits, each with its first bit, until `visit` returns false.
///
/// Most words are empty, so a branch-free pass first finds those that are not.
#[inline(always)]
pub(super) fn visit_common([a, b, c]: [&[u64]; 3], mut visit: impl FnMut(usize, u64) -> bool) {
    for first in (0..a.len()).step_by(64) {
        let end = a.len().min(first + 64);
        let (a, b, c) = (&a[first..end], &b[first..end], &c[first..end]);
        let mut occupied = 0;
        for index in 0..a.len() {
            occupied |= u64::from(a[index] & b[index] & c[index] != 0) << index;
        }
        for index in Ones(occupied) {
            if !visit((first + index) * 64, a[index] & b[index] & c[index]) {
                return;
            }
        }
    }
}

/// One bit for each of up to 64 items, set where the item is zero.
#[inline(always)]
pub(super) fn zeros<T: Copy + Default + PartialEq>(items: &[T]) -> u64 {
    let mut flags = [0_u8; 64];
    for (flag, &item) in flags.iter_mut().zip(items) {
        *flag = u8::from(item == T::default());
    }
    let mut bits = 0;
    for (index, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        // The product gathers the low bit of each byte into the top byte.
        bits |= (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index);
    }
    bits
}

/// Words in a row of a [`Matrix`].
pub(super) const LANES: usize = 4;

/// A matrix of 64 by 64 bits in each lane. It is transposed by swapping off-diagonal squares of every size.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Matrix(pub(super) [[u64; LANES]; 64]);

impl Matrix {
    pub(super) const EMPTY: Self = Self([[0; LANES]; 64]);

    #[inline(always)]
    pub(super) fn row<S: Simd>(&self, simd: S, row: usize) -> u64x4<S> {
        u64x4::load_array_ref(simd, &self.0[row])
    }

    /// Takes one in which only so many columns are used. The rows past those are left with rubbish.
    #[inline(always)]
    pub(super) fn transpose_narrow<S: Simd>(&mut self, simd: S, columns: usize) {
        let rows = columns.next_power_of_two().max(8);
        self.swap_squares::<32, _>(simd, 64);
        self.swap_squares::<16, _>(simd, rows.max(32));
        self.swap_squares::<8, _>(simd, rows.max(16));
        self.swap_small_squares(simd, rows);
    }

    /// Takes one in which only so many rows are used.
    #[inline(always)]
    pub(super) fn transpose_short<S: Simd>(&mut self, simd: S, rows: usize) {
        let rows = rows.next_power_of_two().max(8);
        self.swap_small_squares(simd, rows);
        self.swap_squares::<8, _>(simd, rows.max(16));
        self.swap_squares::<16, _>(simd, rows.max(32));
        self.swap_squares::<32, _>(simd, 64);
    }

    #[inline(always)]
    fn swap_squares<const SIZE: usize, S: Simd>(&mut self, simd: S, rows: usize) {
        for square in 0..rows.min(64) / (2 * SIZE) {
            for upper in 2 * SIZE * square..2 * SIZE * square + SIZE {
                let swapped = swap(SIZE, self.row(simd, upper), self.row(simd, upper + SIZE));
                (self.0[upper], self.0[upper + SIZE]) = (swapped[0].to_array(), swapped[1].to_array());
            }
        }
    }

    /// The three smallest sizes, on eight rows that stay in registers.
    #[inline(always)]
    fn swap_small_squares<S: Simd>(&mut self, simd: S, rows: usize) {
        for eight in self.0[..rows].as_chunks_mut::<8>().0 {
            let [a, b, c, d, e, f, g, h] = *eight;
            let [a, b, c, d] = [load(simd, a), load(simd, b), load(simd, c), load(simd, d)];
            let [e, f, g, h] = [load(simd, e), load(simd, f), load(simd, g), load(simd, h)];
            // A loop over the pairs is not always unrolled, and then takes twice as long.
            let [[a, e], [b, f], [c, g], [d, h]] = [swap(4, a, e), swap(4, b, f), swap(4, c, g), swap(4, d, h)];
            let [[a, c], [b, d], [e, g], [f, h]] = [swap(2, a, c), swap(2, b, d), swap(2, e, g), swap(2, f, h)];
            let pairs = [swap(1, a, b), swap(1, c, d), swap(1, e, f), swap(1, g, h)];
            for row in 0..8 {
                eight[row] = pairs[row / 2][row % 2].to_array();
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: [u64; LANES]) -> u64x4<S> {
    u64x4::load_array(simd, row)
}

#[inline(always)]
fn swap<S: Simd>(size: usize, upper: u64x4<S>, lower: u64x4<S>) -> [u64x4<S>; 2] {
    let differ = ((upper >> size as u32) ^ lower) & (u64::MAX / ((1 << size) + 1));
    [upper ^ (differ << size as u32), lower ^ differ]
}

#[inline(always)]
pub(super) fn make_room<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
    if buffer.len() < length {
        buffer.resize(length.next_power_of_two(), T::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::simd::{self, vectorised};

    fn bit(words: &[u64], index: usize) -> bool {
        words[index / 64] >> (index % 64) & 1 == 1
    }

    #[test]
    fn common_bits_match_a_bit_by_bit_scan_at_every_level() {
        let mut rng = Rng::new(2);
        for case in 0..600 {
            let words = BLOCK * [1, 2, 8, 9, 20][case % 5];
            let density = ((case % 7) as f32 / (64 * words) as f32).cbrt() * if case % 11 == 0 { 4.0 } else { 1.0 };
            let mut word = || (0..64).fold(0, |word, bit| word | u64::from(rng.unit() < density) << bit);
            let sets: [Vec<u64>; 3] = [(); 3].map(|()| (0..words).map(|_| word()).collect());
            let sets = sets.each_ref().map(Vec::as_slice);
            let naive: Vec<usize> = (0..64 * words).filter(|&index| sets.iter().all(|set| bit(set, index))).collect();
            let first: Vec<u32> = (0..64 * words as u32).filter(|&index| bit(sets[0], index as usize)).collect();
            for level in simd::Simd::available() {
                let (mut buffer, mut visited) = (vec![0; 64 * words + SPARE], Vec::new());
                let (tally, listed) = vectorised!(level, _ => {
                    visit_common(sets, |first, bits| {
                        visited.extend(Ones(bits).map(|bit| first + bit).take(5 - visited.len()));
                        visited.len() < 5
                    });
                    (tally_common(sets) as usize, list_ones(sets[0], &mut buffer))
                });
                assert!(tally <= naive.len() && tally.min(2) == naive.len().min(2), "{level:?}");
                assert_eq!((&buffer[..listed], &visited[..]), (&first[..], &naive[..naive.len().min(5)]), "{level:?}");
            }
        }
        let mut repeated = [0; 2 * BLOCK];
        (repeated[3], repeated[BLOCK + 3]) = (16, 16);
        assert_eq!(tally_common([&repeated; 3]), 2);
    }

    #[test]
    fn packing_and_transposing_match_their_definitions_at_every_level() {
        let mut rng = Rng::new(3);
        for (level, length) in simd::Simd::available().into_iter().flat_map(|level| (1..=64).map(move |n| (level, n))) {
            let items: Vec<u16> = (0..length).map(|_| rng.below(3) as u16 * 256).collect();
            let bits = vectorised!(level, _ => zeros(&items));
            assert!((0..64).all(|index| bit(&[bits], index) == (items.get(index) == Some(&0))), "{level:?}");

            let narrow = Matrix([(); 64].map(|()| [(); LANES].map(|()| rng.next_u64() >> (64 - length))));
            let mut flipped = narrow;
            vectorised!(level, simd => flipped.transpose_narrow(simd, length));
            for (row, index) in (0..length).flat_map(|row| (0..64 * LANES).map(move |index| (row, index))) {
                assert_eq!(bit(&flipped.0[row], index), bit(&narrow.0[index % 64], index / 64 * 64 + row));
            }
            flipped.0[length..].fill([0; LANES]);
            vectorised!(level, simd => flipped.transpose_short(simd, length));
            assert_eq!(flipped.0, narrow.0, "{level:?} {length}");
        }
    }
}
