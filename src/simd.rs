//! Run-time choice of instruction set. A kernel is written once, and compiled for AVX2 and for the baseline of the
//! target. Each further level would cost a minute of every release build, and no kernel is wider than 16 lanes.

use fearless_simd::Level;

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simd(pub(crate) Level);

/// Evaluates an expression with a `fearless_simd` token of the best level, or of the one given. All that it calls must
/// be `#[inline(always)]` to benefit. Plain loops over arrays need no token: the compiler vectorises them.
macro_rules! vectorised {
    ($token:pat => $work:expr) => {
        $crate::simd::vectorised!($crate::simd::Simd::best(), $token => $work)
    };
    ($level:expr, $token:pat => $work:expr) => {{
        let level = $level.0;
        #[cfg(target_arch = "x86_64")]
        let result = match (level.as_avx2(), level.as_sse2()) {
            (Some(token), _) => fearless_simd::Simd::vectorize(token, #[inline(always)] || { let $token = token; $work }),
            (_, Some(token)) => fearless_simd::Simd::vectorize(token, #[inline(always)] || { let $token = token; $work }),
            _ => unreachable!("SSE2 is part of x86-64"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $token => $work);
        result
    }};
}
pub(crate) use vectorised;

impl Simd {
    #[cfg(test)]
    pub(crate) const BASELINE: Self = Self(Level::baseline());

    #[inline]
    pub(crate) fn best() -> Self {
        Self(Level::new())
    }

    /// Every level that this CPU has.
    #[cfg(test)]
    pub(crate) fn available() -> Vec<Self> {
        vec![Self::BASELINE, Self::best()]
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
