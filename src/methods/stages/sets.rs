//! A table of small sets, such as the columns that each row and symbol of a stack allows.

use crate::engine::rng::Rng;
use crate::engine::singles::Ones;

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

#[inline]
pub(crate) fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(word, &bits)| Ones(bits).map(move |bit| 64 * word + bit))
}

#[inline(always)]
pub(crate) fn count_common(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

#[inline(always)]
pub(crate) fn for_common(a: &[u64], b: &[u64], mut visit: impl FnMut(usize)) {
    for (word, (a, b)) in a.iter().zip(b).enumerate() {
        for bit in Ones(a & b) {
            visit(64 * word + bit);
        }
    }
}

/// A member of both sets: the next from a random place. Unlike [`pick_common`], it reads no more than it must.
#[inline(always)]
pub(crate) fn any_common(a: &[u64], b: &[u64], rng: &mut Rng) -> Option<usize> {
    let (start, b) = (rng.below(64 * a.len()), &b[..a.len()]);
    let index = (start / 64..a.len()).chain(0..start / 64).find(|&index| a[index] & b[index] != 0)?;
    Some(64 * index + ((a[index] & b[index]).rotate_right(start as u32).trailing_zeros() as usize + start) % 64)
}

/// A random one of the members of both sets.
#[inline]
pub(crate) fn pick_common(a: &[u64], b: &[u64], rng: &mut Rng) -> Option<usize> {
    pick_where(a, b, |a, b| a & b, rng)
}

/// A random one of the members of a combination of two sets.
#[inline]
pub(crate) fn pick_where(a: &[u64], b: &[u64], combine: impl Fn(u64, u64) -> u64, rng: &mut Rng) -> Option<usize> {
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
pub(crate) fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}
