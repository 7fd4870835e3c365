//! Many bitsets of one length in one flat allocation.

use std::sync::atomic::AtomicU64;

use rayon::prelude::*;

use super::kernels::{BLOCK, LANES, Matrix};
use crate::simd::vectorised;

/// Words in the smallest piece of a table that is worth handing to another thread.
const WORDS_PER_TASK: usize = 1 << 12;

/// From the number of a run of sets and of a word, fills the matrix whose transpose is that word of each set.
type Source<'a> = &'a (dyn Fn(usize, usize, &mut [u64; 64]) + Sync);

#[derive(Default)]
pub(super) struct Table {
    storage: Vec<u64>,
    /// Where the first set starts: on a cache line, so that no vector load straddles two.
    start: usize,
    words: usize,
}

impl Table {
    pub(super) fn zeroed(sets: usize, words: usize) -> Self {
        let mut storage = vec![0; sets * words + BLOCK];
        let start = storage.as_ptr().align_offset(64).min(BLOCK);
        storage.truncate(start + sets * words);
        Self { storage, start, words }
    }

    /// `fill` gets the number of a first set and `group` sets from there, all zero.
    pub(super) fn build(sets: usize, words: usize, group: usize, fill: &(dyn Fn(usize, &mut [u64]) + Sync)) -> Self {
        let lengths = (0..sets).step_by(group).map(|first| group.min(sets - first)).collect();
        Self::in_runs(lengths, words, &|run, sets| fill(run * group, sets))
    }

    /// A table whose bits run across those of a source. The sets come in runs of at most 64, of the given lengths.
    pub(super) fn across(lengths: Vec<usize>, words: usize, source: Source<'_>) -> Self {
        Self::in_runs(lengths, words, &|run, sets| {
            for first in (0..words).step_by(LANES) {
                let mut matrix = Matrix::EMPTY;
                for lane in 0..LANES.min(words - first) {
                    let mut rows = [0; 64];
                    source(run, first + lane, &mut rows);
                    matrix.0.iter_mut().zip(rows).for_each(|(row, bits)| row[lane] = bits);
                }
                vectorised!(simd => matrix.transpose_narrow(simd, sets.len() / words));
                for (set, row) in sets.chunks_exact_mut(words).zip(&matrix.0) {
                    match set[first..].first_chunk_mut() {
                        Some(whole) => *whole = *row,
                        None => set[first..].iter_mut().zip(row).for_each(|(word, bits)| *word = *bits),
                    }
                }
            }
        })
    }

    fn in_runs(lengths: Vec<usize>, words: usize, fill: &(dyn Fn(usize, &mut [u64]) + Sync)) -> Self {
        let mut table = Self::zeroed(lengths.iter().sum(), words);
        let mut rest = &mut table.storage[table.start..];
        let runs: Vec<_> = lengths.iter().filter_map(|length| rest.split_off_mut(..length * words)).collect();
        let least = WORDS_PER_TASK.div_ceil(lengths[0] * words);
        runs.into_par_iter().enumerate().with_min_len(least).for_each(|(run, sets)| fill(run, sets));
        table
    }

    #[inline(always)]
    pub(super) fn set(&self, set: usize) -> &[u64] {
        self.sets(set, 1)
    }

    /// The words of `count` sets in a row.
    #[inline(always)]
    pub(super) fn sets(&self, first: usize, count: usize) -> &[u64] {
        &self.storage[self.start + first * self.words..][..count * self.words]
    }

    /// Which of [`Self::words_mut`] has a bit of a set.
    #[inline(always)]
    pub(super) fn word_of(&self, set: usize, bit: usize) -> usize {
        set * self.words + bit / 64
    }

    #[inline(always)]
    pub(super) fn has(&self, set: usize, bit: usize) -> bool {
        self.storage[self.start + self.word_of(set, bit)] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, set: usize, bit: usize) {
        let word = self.start + self.word_of(set, bit);
        self.storage[word] &= !(1 << (bit % 64));
    }

    #[inline(always)]
    pub(super) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.storage[self.start..]
    }

    /// The words of so many sets at a time.
    pub(super) fn chunks_mut(&mut self, sets: usize) -> impl Iterator<Item = &mut [u64]> {
        self.storage[self.start..].chunks_mut(sets * self.words)
    }

    /// All the words, for several threads to change.
    pub(super) fn shared(&mut self) -> &[AtomicU64] {
        // SAFETY: the two types have one size, the words start on a cache line, and they are borrowed exclusively.
        unsafe { &*(std::ptr::from_mut(self.words_mut()) as *const [AtomicU64]) }
    }

    pub(super) fn count_ones(&self) -> usize {
        vectorised!(_ => self.storage.iter().map(|word| word.count_ones() as usize).sum())
    }
}
