//! A table of small sets, such as the columns that each row and symbol of a stack allows.

use crate::engine::rng::Rng;

/// One set for each vertex.
#[derive(Clone)]
pub(crate) struct Sets {
    pub(crate) vertices: usize,
    /// The size of a full set.
    pub(crate) members: usize,
    words_per_set: usize,
    words: Vec<u64>,
}

impl Sets {
    pub(crate) fn full(vertices: usize, members: usize) -> Self {
        let words_per_set = members.div_ceil(64);
        let mut set = vec![u64::MAX; words_per_set];
        set[words_per_set - 1] >>= words_per_set * 64 - members;
        Self { vertices, members, words_per_set, words: set.repeat(vertices) }
    }

    #[inline(always)]
    pub(crate) fn of(&self, vertex: usize) -> &[u64] {
        &self.words[vertex * self.words_per_set..][..self.words_per_set]
    }

    pub(crate) fn len(&self, vertex: usize) -> usize {
        count_common(self.of(vertex), self.of(vertex))
    }

    #[inline(always)]
    pub(crate) fn contains(&self, vertex: usize, member: usize) -> bool {
        self.words[vertex * self.words_per_set + member / 64] >> (member % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn insert(&mut self, vertex: usize, member: usize) {
        self.words[vertex * self.words_per_set + member / 64] |= 1 << (member % 64);
    }

    #[inline]
    pub(crate) fn remove(&mut self, vertex: usize, member: usize) {
        self.words[vertex * self.words_per_set + member / 64] &= !(1 << (member % 64));
    }
}

#[inline(always)]
pub(crate) fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    common(set, set)
}

/// The members of both sets. Unlike a `flat_map`, it compiles to two plain loops.
#[inline(always)]
pub(crate) fn common(a: &[u64], b: &[u64]) -> impl Iterator<Item = usize> {
    let (mut index, mut word) = (0, a[0] & b[0]);
    std::iter::from_fn(move || {
        while word == 0 {
            index += 1;
            word = a.get(index)? & b[index];
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(64 * index + bit)
    })
}

#[inline(always)]
pub(crate) fn count_common(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

/// A random member of both sets.
#[inline(always)]
pub(crate) fn pick_common(a: &[u64], b: &[u64], rng: &mut Rng) -> Option<usize> {
    pick(a.len(), |index| a[index] & b[index], rng)
}

/// A random member of a set with so many words: the next from a random place. An even choice would need a count.
#[inline(always)]
pub(crate) fn pick(words: usize, word: impl Fn(usize) -> u64, rng: &mut Rng) -> Option<usize> {
    let first = if words > 1 { rng.below(words) } else { 0 };
    let index = (first..words).chain(0..first).find(|&index| word(index) != 0)?;
    let start = rng.below(word(index).ilog2() as usize + 1);
    Some(64 * index + start + (word(index) >> start).trailing_zeros() as usize)
}

#[inline]
pub(crate) fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}
