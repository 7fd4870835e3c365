//! A table of sets of colours.

use crate::engine::rng::Rng;

/// One set of colours for each vertex.
#[derive(Clone)]
pub(super) struct ColourSets {
    words_per_set: usize,
    words: Vec<u64>,
}

impl ColourSets {
    pub(super) fn full(vertices: usize, colours: usize) -> Self {
        let words_per_set = colours.div_ceil(64);
        let mut set = vec![u64::MAX; words_per_set];
        set[words_per_set - 1] >>= words_per_set * 64 - colours;
        Self { words_per_set, words: set.repeat(vertices) }
    }

    #[inline]
    pub(super) fn of(&self, vertex: usize) -> &[u64] {
        &self.words[vertex * self.words_per_set..][..self.words_per_set]
    }

    pub(super) fn len(&self, vertex: usize) -> usize {
        self.of(vertex).iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub(super) fn contains(&self, vertex: usize, colour: usize) -> bool {
        self.words[vertex * self.words_per_set + colour / 64] >> (colour % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn insert(&mut self, vertex: usize, colour: usize) {
        self.words[vertex * self.words_per_set + colour / 64] |= 1 << (colour % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, vertex: usize, colour: usize) {
        self.words[vertex * self.words_per_set + colour / 64] &= !(1 << (colour % 64));
    }
}

#[inline]
pub(super) fn count_common(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

/// A random one of the colours in both sets.
#[inline]
pub(super) fn pick_common(a: &[u64], b: &[u64], rng: &mut Rng) -> Option<usize> {
    pick_where(a, b, |a, b| a & b, rng)
}

/// A random one of the colours in a combination of two sets.
#[inline]
pub(super) fn pick_where(a: &[u64], b: &[u64], combine: impl Fn(u64, u64) -> u64, rng: &mut Rng) -> Option<usize> {
    let words = a.iter().zip(b).map(|(&a, &b)| combine(a, b));
    let mut skip = rng.below(words.clone().map(|word| word.count_ones() as usize).sum());
    words.enumerate().find_map(|(index, mut word)| {
        while skip > 0 && word != 0 {
            (word, skip) = (word & (word - 1), skip - 1);
        }
        (word != 0).then(|| index * 64 + word.trailing_zeros() as usize)
    })
}

#[inline]
pub(super) fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}
