//! Vectors with a lane for each box, and a bit in each lane for each symbol.

use fearless_simd::{Simd, SimdIntElement, prelude::*, u16x16, u32x8, u64x8};

/// As `array::from_fn`, whose closure would not be compiled for the vector level in use.
macro_rules! each {
    ($index:ident in $length:tt => $item:expr) => {{
        let mut items = [{
            let $index = 0_usize;
            $item
        }; $length];
        #[allow(clippy::needless_range_loop)]
        for $index in 1..$length {
            items[$index] = $item;
        }
        items
    }};
}
pub(crate) use each;

/// The candidates of a cell.
pub(super) trait Word: SimdIntElement + Into<u64> + Send + Sync + 'static {
    type Array: Copy + Default + AsRef<[Self]> + AsMut<[Self]> + Send + Sync;
    type Lanes<S: Simd>: SimdInt<S, Element = Self, Array = Self::Array>;
    /// The lanes of one band. Those past its last box stay zero.
    const STACKS: usize = Self::LANES;
    const LANES: usize = size_of::<Self::Array>() / size_of::<Self>();

    #[inline(always)]
    fn load<S: Simd>(simd: S, array: &Self::Array) -> Self::Lanes<S> {
        SimdBase::load_array_ref(simd, array)
    }

    #[inline(always)]
    fn nothing<S: Simd>(simd: S) -> Self::Lanes<S> {
        SimdBase::splat(simd, Self::default())
    }
}

impl Word for u16 {
    type Array = [u16; 16];
    type Lanes<S: Simd> = u16x16<S>;
    const STACKS: usize = 4;
}

impl Word for u32 {
    type Array = [u32; 8];
    type Lanes<S: Simd> = u32x8<S>;
}

impl Word for u64 {
    type Array = [u64; 8];
    type Lanes<S: Simd> = u64x8<S>;
}

/// Clears the first bit of each lane.
#[inline(always)]
pub(crate) fn later<S: Simd, V: SimdInt<S>>(bits: V) -> V {
    bits & (bits - V::Element::from(true))
}

/// Every bit of the lanes that have none.
#[inline(always)]
pub(crate) fn if_empty<S: Simd, V: SimdInt<S>>(bits: V) -> V {
    let nothing = bits & V::Element::default();
    bits.simd_eq(nothing).select(!nothing, nothing)
}

#[inline(always)]
pub(crate) fn is_empty<S: Simd, V: SimdInt<S>>(bits: V) -> bool {
    bits.simd_eq(bits & V::Element::default()).all_true()
}

/// For each vector, the union of the others.
#[inline(always)]
pub(super) fn all_but_one<S: Simd, V: SimdInt<S>, const N: usize>(vectors: [V; N]) -> [V; N] {
    let nothing = vectors[0] & V::Element::default();
    let (mut unions, mut before, mut after) = ([nothing; N], nothing, nothing);
    for index in 0..N {
        unions[index] |= before;
        before |= vectors[index];
        unions[N - 1 - index] |= after;
        after |= vectors[N - 1 - index];
    }
    unions
}

/// Exchanges the lanes whose numbers differ in the bit `step`.
#[inline(always)]
fn exchange<S: Simd, V: SimdInt<S>>(bits: V, step: usize) -> V {
    let mut exchanged = bits;
    for lane in 0..bits.as_slice().len() {
        exchanged.as_mut_slice()[lane] = bits.as_slice()[lane ^ step];
    }
    exchanged
}

/// For each lane, the union of the others in its line: four or eight lanes that lie `STEP` apart.
#[inline(always)]
pub(super) fn others<S: Simd, V: SimdInt<S>, const STEP: usize>(bits: V, count: usize) -> V {
    let near = exchange(bits, STEP);
    let four = near | exchange(near | bits, 2 * STEP);
    if count == 4 { four } else { four | exchange(four | bits, 4 * STEP) }
}

/// The bits seen at least once, twice and three times.
#[derive(Clone, Copy)]
pub(super) struct Tally<V>(pub(super) [V; 3]);

impl<V: Copy> Tally<V> {
    #[inline(always)]
    pub(super) fn of<S: Simd>(bits: V) -> Self
    where
        V: SimdInt<S>,
    {
        Self([bits, bits & V::Element::default(), bits & V::Element::default()])
    }

    #[inline(always)]
    pub(super) fn plus<S: Simd>(self, other: Self) -> Self
    where
        V: SimdInt<S>,
    {
        let (a, b) = (self.0, other.0);
        Self([a[0] | b[0], a[1] | b[1] | a[0] & b[0], a[2] | b[2] | a[0] & b[1] | a[1] & b[0]])
    }

    /// Adds to each lane the one whose number differs in the bit `STEP`.
    #[inline(always)]
    pub(super) fn fold<S: Simd, const STEP: usize>(self) -> Self
    where
        V: SimdInt<S>,
    {
        self.plus(Self(each!(level in 3 => exchange(self.0[level], STEP))))
    }
}
