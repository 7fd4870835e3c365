//! Run-time choice of instruction set. A kernel is written once as plain Rust over fixed-size arrays, and the
//! compiler vectorises a copy of it for AVX-512, for AVX2 and for the baseline of the target.

use fearless_simd::{Level, dispatch};

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simd(Level);

impl Simd {
    #[inline]
    pub(crate) fn best() -> Self {
        Self(Level::new())
    }

    /// Every level that this CPU has.
    #[cfg(test)]
    pub(crate) fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let between = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let between = [None];
        between.into_iter().flatten().chain([Level::baseline(), best]).map(Self).collect()
    }

    /// Runs `kernel` compiled for this level. It and all that it calls must be `#[inline(always)]` to benefit.
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        dispatch!(self.0, _simd => kernel())
    }
}

/// Starts loading the cache lines of `items`.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of_val(items).div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: SSE is part of x86-64, and a prefetch has no effect but on the cache.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().cast::<i8>().wrapping_add(64 * line)) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}
