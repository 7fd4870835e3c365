//! The loops over words that singles spend their time in. Run them inside [`Simd::run`](crate::engine::simd::Simd::run).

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
pub(super) fn list_ones(words: &[u64], buffer: &mut [u32]) -> usize {
    let mut length = 0;
    for (index, &word) in words.iter().enumerate() {
        let (mut rest, mut written) = (word, length);
        length += word.count_ones() as usize;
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

/// Transposes a 64×64 bit matrix by swapping ever smaller off-diagonal squares.
#[inline(always)]
pub(super) fn transpose(matrix: &mut [u64; 64]) {
    #[inline(always)]
    fn swap_squares<const SIZE: usize>(matrix: &mut [u64; 64]) {
        let low_halves = u64::MAX / ((1 << SIZE) + 1);
        for rows in matrix.chunks_exact_mut(2 * SIZE) {
            for upper in 0..SIZE {
                let differ = ((rows[upper] >> SIZE) ^ rows[upper + SIZE]) & low_halves;
                rows[upper] ^= differ << SIZE;
                rows[upper + SIZE] ^= differ;
            }
        }
    }
    swap_squares::<32>(matrix);
    swap_squares::<16>(matrix);
    swap_squares::<8>(matrix);
    swap_squares::<4>(matrix);
    swap_squares::<2>(matrix);
    swap_squares::<1>(matrix);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::engine::simd::Simd;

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
            for simd in Simd::available() {
                let tally = simd.run(
                    #[inline(always)]
                    || tally_common(sets),
                ) as usize;
                assert!(tally <= naive.len() && tally.min(2) == naive.len().min(2), "{simd:?}");
                let mut buffer = vec![0; 64 * words + SPARE];
                let listed = simd.run(
                    #[inline(always)]
                    || list_ones(sets[0], &mut buffer),
                );
                assert!(
                    buffer[..listed]
                        .iter()
                        .map(|&bit| bit as usize)
                        .eq((0..64 * words).filter(|&index| bit(sets[0], index)))
                );
                let mut visited = Vec::new();
                simd.run(
                    #[inline(always)]
                    || {
                        visit_common(sets, |first, bits| {
                            visited.extend(Ones(bits).map(|bit| first + bit).take(5 - visited.len()));
                            visited.len() < 5
                        })
                    },
                );
                assert_eq!(visited, naive[..naive.len().min(5)], "{simd:?}");
            }
        }
    }

    #[test]
    fn a_bit_repeated_in_two_blocks_is_not_a_single() {
        let mut set = [0; 2 * BLOCK];
        (set[3], set[BLOCK + 3]) = (16, 16);
        assert_eq!(tally_common([&set; 3]), 2);
    }

    #[test]
    fn packing_and_transposing_match_their_definitions_at_every_level() {
        let mut rng = Rng::new(3);
        for simd in Simd::available() {
            for length in 0..=64 {
                let items: Vec<u16> = (0..length).map(|_| rng.below(3) as u16 * 256).collect();
                let bits = simd.run(
                    #[inline(always)]
                    || zeros(&items),
                );
                assert!((0..64).all(|index| bit(&[bits], index) == (items.get(index) == Some(&0))), "{simd:?}");
            }
            let matrix = [(); 64].map(|()| rng.next_u64());
            let mut flipped = matrix;
            simd.run(
                #[inline(always)]
                || transpose(&mut flipped),
            );
            assert!((0..4096).all(|index| bit(&matrix, index) == bit(&flipped, index % 64 * 64 + index / 64)));
        }
    }
}
