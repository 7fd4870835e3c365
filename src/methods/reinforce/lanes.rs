//! One number for each of several independent runs, which the compiler keeps in one vector register.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

/// `N` is at most 8, so that a set of lanes is a byte.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes<const N: usize>(pub(super) [f32; N]);

/// A positive number to a power, within a tenth. The bits of a float are nearly its logarithm.
#[inline(always)]
pub(crate) fn rough_power(base: f32, exponent: f32) -> f32 {
    let logarithm = base.to_bits() as i32 as f32 / (1 << 23) as f32 - 127.0;
    // Adding 256 leaves the biased logarithm in the low bits, in fixed point. A cast would not be vectorised.
    f32::from_bits((logarithm * exponent + (127.0 + 256.0)).to_bits() << 9 >> 1)
}

/// A byte holds a logarithm in thirds of an octave, from 2 to the power of -42.
const THIRD_OCTAVE: u32 = (1 << 23) / 3;
const LEAST_BITS: u32 = (127 - 42) << 23;

impl<const N: usize> Lanes<N> {
    pub(super) const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub(super) const fn splat(value: f32) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    pub(super) fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(from_fn(
            #[inline(always)]
            |lane| combine(self.0[lane], other.0[lane]),
        ))
    }

    /// One instruction, where `f32::max` takes three to pass over NaN.
    #[inline(always)]
    pub(super) fn at_least(self, floor: f32) -> Self {
        self.zip(Self::splat(floor), |value, floor| if value > floor { value } else { floor })
    }

    #[inline(always)]
    pub(super) fn at_most(self, ceiling: f32) -> Self {
        self.zip(Self::splat(ceiling), |value, ceiling| if value < ceiling { value } else { ceiling })
    }

    /// A bit for each lane that is above `threshold`.
    #[inline(always)]
    pub(super) fn above(self, threshold: f32) -> u8 {
        (0..N).fold(0, |mask, lane| mask | u8::from(self.0[lane] > threshold) << lane)
    }

    /// Keeps positive numbers to within a sixth.
    pub(super) fn to_bytes(self) -> [u8; N] {
        let bits = self.0.map(|value| value.to_bits().saturating_sub(LEAST_BITS));
        bits.map(|bits| ((bits + THIRD_OCTAVE / 2) / THIRD_OCTAVE).min(255) as u8)
    }

    pub(super) fn from_bytes(bytes: [u8; N]) -> Self {
        Self(bytes.map(|byte| f32::from_bits(LEAST_BITS + u32::from(byte) * THIRD_OCTAVE)))
    }
}

macro_rules! by_lane {
    ($($operation:ident $method:ident),*) => {$(
        impl<const N: usize> $operation for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f32::$method)
            }
        }
    )*};
}
by_lane!(Add add, Sub sub, Mul mul, Div div);

impl<const N: usize> AddAssign for Lanes<N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[test]
fn rough_powers_are_within_a_tenth() {
    for base in [0.003, 0.01, 0.3, 0.75, 1.0, 1.003] {
        for exponent in (0..8).map(|step| step as f32 * 0.19) {
            let power = rough_power(base, exponent);
            assert!((power / base.powf(exponent) - 1.0).abs() < 0.1, "{base}^{exponent} is not {power}");
        }
    }
}
