//! Many bitsets of one length in one flat allocation.

use rayon::prelude::*;

use super::kernels::{BLOCK, transpose};
use crate::engine::simd::Simd;

/// Words in the smallest piece of a table that is worth handing to another thread.
const WORDS_PER_TASK: usize = 1 << 12;

pub(super) struct Table {
    storage: Vec<u64>,
    /// Where the first set starts: on a cache line, so that no vector load straddles two.
    start: usize,
    sets: usize,
    words: usize,
}

impl Table {
    /// Sets of `words` words each. `fill` gets the number of a first set and `group` sets from there, all zero.
    pub(super) fn build(sets: usize, words: usize, group: usize, fill: impl Fn(usize, &mut [u64]) + Sync) -> Self {
        let mut storage = vec![0; sets * words + BLOCK];
        let start = storage.as_ptr().align_offset(64).min(BLOCK);
        let groups = storage[start..][..sets * words].par_chunks_mut(group * words).enumerate();
        groups.with_min_len(WORDS_PER_TASK.div_ceil(group * words)).for_each(|(index, part)| fill(index * group, part));
        Self { storage, start, sets, words }
    }

    /// A table whose bits run across those of a source. The sets come in runs of at most 64, of the given lengths.
    /// `source(run, word, matrix)` fills a matrix whose transpose is that word of each set of the run.
    pub(super) fn across(
        lengths: impl Iterator<Item = usize>,
        words: usize,
        source: impl Fn(usize, usize, &mut [u64; 64]) + Sync,
    ) -> Self {
        let lengths: Vec<usize> = lengths.collect();
        let sets = lengths.iter().sum();
        let mut table = Self::build(sets, words, sets, |_, _| ());
        let mut rest = &mut table.storage[table.start..];
        let parts: Vec<_> = lengths.iter().filter_map(|length| rest.split_off_mut(..length * words)).collect();
        parts.into_par_iter().enumerate().with_min_len(WORDS_PER_TASK.div_ceil(64 * words)).for_each(|(run, part)| {
            Simd::best().run(
                #[inline(always)]
                || {
                    for word in 0..words {
                        let mut matrix = [0; 64];
                        source(run, word, &mut matrix);
                        transpose(&mut matrix);
                        part.chunks_exact_mut(words).zip(matrix).for_each(|(set, bits)| set[word] = bits);
                    }
                },
            );
        });
        table
    }

    #[inline(always)]
    pub(super) fn set(&self, set: usize) -> &[u64] {
        &self.storage[self.start + set * self.words..][..self.words]
    }

    /// The words of `count` sets in a row.
    #[inline(always)]
    pub(super) fn sets(&self, first: usize, count: usize) -> &[u64] {
        &self.storage[self.start + first * self.words..][..count * self.words]
    }

    #[inline(always)]
    pub(super) fn has(&self, set: usize, bit: usize) -> bool {
        self.storage[self.start + set * self.words + bit / 64] >> (bit % 64) & 1 == 1
    }

    /// The words of so many sets at a time.
    pub(super) fn chunks_mut(&mut self, sets: usize) -> impl Iterator<Item = &mut [u64]> {
        self.storage[self.start..][..self.sets * self.words].chunks_mut(sets * self.words)
    }

    /// The bits in each set, and the words of all of them.
    #[inline(always)]
    pub(super) fn bits_mut(&mut self) -> (usize, &mut [u64]) {
        (self.words * 64, &mut self.storage[self.start..])
    }

    pub(super) fn count_ones(&self) -> usize {
        let words = self.sets(0, self.sets);
        Simd::best().run(
            #[inline(always)]
            || words.iter().map(|word| word.count_ones() as usize).sum(),
        )
    }
}
