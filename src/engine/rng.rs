//! The one source of randomness. It is written out here because a seed must give the same puzzle on every machine
//! and with any versions of the dependencies, which general-purpose crates do not promise.

/// A wyrand generator: one addition and one wide multiplication a number.
#[derive(Clone, Debug)]
pub(crate) struct Rng(u64);

impl Rng {
    pub(crate) fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of many unrelated generators from a seed, so that parallel tasks do not depend on their order.
    pub(crate) fn stream(seed: u64, stream: u64) -> Self {
        Self(Self(Self(seed).next_u64() ^ stream).next_u64())
    }

    #[inline]
    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        (product >> 64) as u64 ^ product as u64
    }

    /// Uniform in `0..bound`.
    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Uniform in `[0, 1)`.
    #[inline]
    pub(crate) fn unit(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn permutation(&mut self, range: std::ops::Range<usize>) -> Vec<usize> {
        let mut items: Vec<_> = range.collect();
        self.shuffle(&mut items);
        items
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
