//! Run-time choice of instruction set. A kernel is written once as plain Rust over fixed-size arrays, and the
//! compiler vectorises a copy of it for each level.

use std::sync::LazyLock;

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simd(Level);

#[derive(Clone, Copy, Debug)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    /// Every level that this CPU has, the best last.
    pub(crate) fn available() -> Vec<Self> {
        #[cfg_attr(not(target_arch = "x86_64"), expect(unused_mut))]
        let mut levels = vec![Self(Level::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "bmi1" "bmi2" "lzcnt" "popcnt") {
                levels.push(Self(Level::Avx2));
                if has!("avx512f" "avx512bw" "avx512dq" "avx512vl" "avx512vpopcntdq") {
                    levels.push(Self(Level::Avx512));
                }
            }
        }
        levels
    }

    #[inline]
    pub(crate) fn best() -> Self {
        static BEST: LazyLock<Simd> = LazyLock::new(|| Simd::available().pop().unwrap_or(Simd(Level::Portable)));
        *BEST
    }

    /// Runs `kernel` compiled for this level. It and all that it calls must be `#[inline(always)]` to benefit.
    #[inline(always)]
    pub(crate) fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            Level::Portable => kernel(),
            // SAFETY: only `available` makes this level, after detecting each feature that the callee enables.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(kernel) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq")]
fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// Starts loading the cache lines of `items`.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for item in items.iter().step_by((64 / size_of::<T>()).max(1)) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: SSE is part of x86-64, and a prefetch has no effect but on the cache.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}
