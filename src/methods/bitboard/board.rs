//! The options of a grid up to 32×32 as bits, and the deductions that narrow them for 16 symbols at once.
//!
//! A word is the places of one symbol in one row. A vector is such words for 16 symbols, and a *plane* is a vector
//! for each row. A *spot* is an option's bit number in the whole board.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Simd, SimdIntElement, prelude::*, u16x16, u32x16};

use crate::engine::singles::Ones;
use crate::model::{Placement, Shape};

const LANES: usize = 16;
/// The most rows or columns in a box.
pub(super) const LONGEST_BOX: usize = 8;

/// For each band, or each row of one: where a symbol has places, and where it points or claims.
type Scratch<V> = [(V, V); LONGEST_BOX];

/// A word with a bit for each column.
pub(crate) trait Word: SimdIntElement + Into<u64> + Send + Sync + 'static {
    type Lanes<S: Simd>: SimdInt<S, Element = Self, Array = [Self; LANES]>;
}

impl Word for u16 {
    type Lanes<S: Simd> = u16x16<S>;
}

impl Word for u32 {
    type Lanes<S: Simd> = u32x16<S>;
}

/// `N` vectors: a plane of `W::BITS` rows for every 16 symbols.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Board<W, const N: usize>([[W; LANES]; N]);

/// The constraints that are to be met, and where the boxes lie.
pub(super) struct Frame<W, const N: usize> {
    side: usize,
    height: usize,
    width: u32,
    /// The first column of each box.
    starts: W,
    /// A symbol needs the rows in which it has an option here.
    rows: Board<W, N>,
    /// For each band, at its first row, the last column of each box that a symbol needs.
    boxes: Board<W, N>,
    /// For each plane.
    columns: [[W; LANES]; 2],
    /// For each row.
    cells: [[W; LANES]; 2],
}

impl<W: Word, const N: usize> Board<W, N> {
    pub(super) const SPOTS: usize = N * LANES * W::BITS;

    pub(super) fn of(spots: impl IntoIterator<Item = usize>) -> Self {
        let mut board = Self([[W::default(); LANES]; N]);
        spots.into_iter().for_each(|spot| board.0.as_flattened_mut()[spot / W::BITS] |= Self::bit(spot));
        board
    }

    pub(super) fn with_every_option(side: usize) -> Self {
        let has_options =
            |vector: usize, lane: usize| vector % W::BITS < side && vector / W::BITS * LANES + lane < side;
        let (none, all) = (W::default(), !W::default() >> (W::BITS - side));
        Self(from_fn(|vector| from_fn(|lane| if has_options(vector, lane) { all } else { none })))
    }

    /// The symbols of a full board.
    pub(super) fn cells(&self, side: usize) -> Vec<u16> {
        let mut cells = vec![0; side * side];
        self.for_each_spot(|spot| {
            let option = Self::placement(spot);
            cells[usize::from(option.row) * side + usize::from(option.col)] = option.value();
        });
        cells
    }

    pub(super) fn spot(option: Placement) -> usize {
        let [symbol, row, col] = [option.symbol, option.row, option.col].map(usize::from);
        ((symbol / LANES * W::BITS + row) * LANES + symbol % LANES) * W::BITS + col
    }

    pub(super) fn placement(spot: usize) -> Placement {
        let (vector, lane, col) = (spot / W::BITS / LANES, spot / W::BITS % LANES, spot % W::BITS);
        Placement { symbol: (vector / W::BITS * LANES + lane) as u16, row: (vector % W::BITS) as u16, col: col as u16 }
    }

    #[inline(always)]
    fn bit(spot: usize) -> W {
        W::from(true) << (spot % W::BITS)
    }

    /// Places an option or rules it out, and leaves what follows to [`Frame::deduce`].
    #[inline(always)]
    pub(super) fn assume(&mut self, spot: usize, placed: bool) {
        self.0.as_flattened_mut()[spot / W::BITS] &= if placed { Self::bit(spot) } else { !Self::bit(spot) };
    }

    /// Drops the options that neither of the others has.
    #[inline(always)]
    pub(super) fn keep_either(&mut self, first: &Self, second: &Self) {
        let either = first.0.as_flattened().iter().zip(second.0.as_flattened());
        self.0.as_flattened_mut().iter_mut().zip(either).for_each(|(word, (&a, &b))| *word &= a | b);
    }

    #[inline(always)]
    fn words(&self) -> impl Iterator<Item = u64> {
        let join = |words: &[W]| words.iter().rev().fold(0, |joined, &word| joined << W::BITS | word.into());
        self.0.as_flattened().chunks_exact(64 / W::BITS).map(join)
    }

    #[inline(always)]
    pub(super) fn for_each_spot(&self, mut visit: impl FnMut(usize)) {
        for (index, word) in self.words().enumerate() {
            Ones(word).for_each(|bit| visit(64 * index + bit));
        }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> u32 {
        self.words().map(u64::count_ones).sum()
    }

    /// An option from a row with the fewest places for a symbol, of those with several.
    pub(super) fn tightest_spot(&self) -> Option<usize> {
        let words = self.0.as_flattened().iter().map(|&word| word.into()).enumerate();
        let (index, word) =
            words.filter(|(_, word)| word.count_ones() > 1).min_by_key(|(_, word)| word.count_ones())?;
        Some(index * W::BITS + word.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, vector: usize) -> W::Lanes<S> {
        SimdBase::load_array_ref(simd, &self.0[vector % N])
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, vector: usize, places: W::Lanes<S>) {
        self.0[vector % N] = places.to_array();
    }
}

impl<W: Word, const N: usize> Frame<W, N> {
    const PLANES: usize = N / W::BITS;

    /// Every constraint that has an option on `board` is to be met.
    pub(super) fn new(shape: Shape, board: &Board<W, N>) -> Self {
        let (side, height, width, none) = (shape.side(), shape.box_rows(), shape.box_cols(), W::default());
        let starts = (0..side).step_by(width).fold(none, |starts, col| starts | W::from(true) << col);
        let (mut boxes, mut columns, mut cells) = (Board::of([]), [[none; LANES]; 2], [[none; LANES]; 2]);
        let (ends, all) = (starts << (width - 1), !none >> (W::BITS - side));
        for (plane, row) in (0..Self::PLANES).flat_map(|plane| (0..side).map(move |row| (plane, row))) {
            let (places, band) = (board.0[plane * W::BITS + row], &mut boxes.0[plane * W::BITS + row - row % height]);
            for lane in 0..LANES {
                band[lane] |= (((places[lane] & !ends) + (all & !ends)) | places[lane]) & ends;
                columns[plane][lane] |= places[lane];
                cells[row / LANES][row % LANES] |= places[lane];
            }
        }
        Self { side, height, width: width as u32, starts, rows: *board, boxes, columns, cells }
    }

    #[inline(always)]
    fn bands(&self, plane: usize) -> impl Iterator<Item = Range<usize>> + use<W, N> {
        let (first, height) = (plane * W::BITS, self.height);
        (0..self.width as usize).map(move |band| first + band * height..first + (band + 1) * height)
    }

    /// Applies singles, and perhaps intersections, until nothing changes. Counts the passes. False on a contradiction.
    #[inline(always)]
    pub(super) fn deduce<S: Simd, const INTERSECTIONS: bool>(
        &self,
        simd: S,
        board: &mut Board<W, N>,
        passes: &mut u64,
    ) -> bool {
        let nothing = W::Lanes::<S>::splat(simd, W::default());
        let (mut settled_before, mut scratch) = ([nothing; 2], [[(nothing, nothing); LONGEST_BOX]; 2]);
        loop {
            *passes += 1;
            let (mut faults, mut changes) = (nothing, nothing);
            for plane in 0..Self::PLANES {
                self.lock::<S, INTERSECTIONS>(simd, board, plane, &mut faults, &mut changes, &mut scratch);
            }
            let mut contested = nothing;
            for (half, settled_before) in settled_before.iter_mut().enumerate().take(Self::PLANES) {
                let [once, twice, settled] = self.tally_cells(
                    simd,
                    board,
                    half,
                    #[inline(always)]
                    |places| [places, nothing, places & if_empty(later(places))],
                    #[inline(always)]
                    |a, b| [a[0] | b[0], a[1] | b[1] | a[0] & b[0], a[2] | b[2]],
                );
                // Only two symbols with no other place in the row can both stay in a settled cell.
                faults |= once ^ W::Lanes::<S>::load_array(simd, self.cells[half]) | twice & *settled_before;
                (*settled_before, contested) = (settled, contested | twice & settled);
                if !is_empty(faults) {
                    return false;
                }
                let (twice, settled) = (twice.to_array(), settled.to_array());
                for (lane, row) in (0..LANES).zip(half * LANES..self.side) {
                    for vector in (0..Self::PLANES).map(|plane| plane * W::BITS + row) {
                        let before = board.get(simd, vector);
                        let free = before & (if_empty(later(before)) | !settled[lane]);
                        let naked = free & !twice[lane];
                        let places = naked | free & if_empty(naked);
                        faults |= later(naked) | if_empty(places) & self.rows.get(simd, vector);
                        changes |= places ^ before;
                        board.set::<S>(vector, places);
                    }
                }
            }
            if !is_empty(faults) || is_empty(changes) {
                return is_empty(faults | contested);
            }
        }
    }

    /// Pointing and claiming, by columns and then by rows. They also cover what a placed symbol rules out, and leave a
    /// hidden single of any house alone in its row. Without `INTERSECTIONS`, only a lone place points or claims.
    #[inline(always)]
    fn lock<S: Simd, const INTERSECTIONS: bool>(
        &self,
        simd: S,
        board: &mut Board<W, N>,
        plane: usize,
        faults: &mut W::Lanes<S>,
        changes: &mut W::Lanes<S>,
        [by_band, by_row]: &mut [Scratch<W::Lanes<S>>; 2],
    ) {
        let nothing = W::Lanes::<S>::splat(simd, W::default());
        let (starts, last) = (nothing | self.starts, self.width - 1);
        let (ends, inner) = (starts << last, (starts << last) - starts);
        // A box is marked by its last column.
        let boxes_of = |places: W::Lanes<S>| (((places & inner) + inner) | places) & ends;
        let cells_of = |boxes: W::Lanes<S>| (boxes - (boxes >> last)) | boxes;
        let later_in_box = |places: W::Lanes<S>| places & ((places | ends) - starts);

        let (mut columns, mut pointed) = (Tally::new(nothing), Tally::new(nothing));
        for (rows, (in_band, pointing)) in self.bands(plane).zip(&mut *by_band) {
            let mut places = Tally::new(nothing);
            for row in rows {
                places.add(board.get(simd, row));
            }
            let several = if INTERSECTIONS { nothing } else { places.twice };
            *in_band = places.once;
            *pointing = *in_band & !cells_of(boxes_of(later_in_box(*in_band))) & !several;
            columns.add(*in_band);
            columns.twice |= several;
            pointed.add(*pointing);
        }
        *faults |= pointed.twice | columns.once ^ W::Lanes::<S>::load_array(simd, self.columns[plane]);

        for (rows, &(in_band, pointing)) in self.bands(plane).zip(&*by_band) {
            let claiming = in_band & !columns.twice;
            let kept = (claiming | !cells_of(boxes_of(claiming))) & (pointing | !pointed.once);
            let (mut boxes, mut claimed) = (Tally::new(nothing), Tally::new(nothing));
            for (row, (in_row, claim)) in rows.clone().zip(&mut *by_row) {
                let places = board.get(simd, row) & kept;
                *in_row = boxes_of(places);
                *claim = *in_row & if_empty(later(if INTERSECTIONS { *in_row } else { places }));
                boxes.add(*in_row);
                if !INTERSECTIONS {
                    boxes.twice |= boxes_of(later_in_box(places));
                }
                claimed.add(*claim);
            }
            *faults |= later_in_box(claiming) | claimed.twice | boxes.once ^ self.boxes.get(simd, rows.start);
            for (row, &(in_row, claim)) in rows.zip(&*by_row) {
                let (before, pointing) = (board.get(simd, row), in_row & !boxes.twice);
                let places = before & kept & cells_of(pointing | (claim | in_row & !claimed.once) & if_empty(pointing));
                *changes |= places ^ before;
                board.set::<S>(row, places);
            }
        }
    }

    /// The options of the cells, rows and columns that have two. For a line it is only the first.
    #[inline(always)]
    pub(super) fn pairs<S: Simd>(&self, simd: S, board: &Board<W, N>) -> Board<W, N> {
        let (nothing, mut pairs) = (W::Lanes::<S>::splat(simd, W::default()), Board::of([]));
        let mut cells = [[W::default(); LANES]; 2];
        for (half, cells) in cells.iter_mut().enumerate().take(Self::PLANES) {
            let [_, twice, thrice] = self.tally_cells(
                simd,
                board,
                half,
                |places| [places, nothing, nothing],
                #[inline(always)]
                |a, b| add_counts(a, b),
            );
            *cells = (twice & !thrice).to_array();
        }
        for first in (0..N).step_by(W::BITS) {
            let mut columns = [nothing; 3];
            for row in first..first + self.side {
                columns = add_counts(columns, [board.get(simd, row), nothing, nothing]);
            }
            let mut columns = columns[1] & !columns[2];
            for (row, &cells) in (first..first + self.side).zip(cells.as_flattened()) {
                let (places, rest) = (board.get(simd, row), later(board.get(simd, row)));
                let in_row = if_empty(later(rest)) & !if_empty(rest) & !rest;
                pairs.set::<S>(row, places & (in_row | columns | cells));
                columns &= !places;
            }
        }
        pairs
    }

    /// Merges all symbols in each of 16 rows, and gives a lane for each row. Zipping two rows halves the lanes of each.
    #[inline(always)]
    fn tally_cells<S: Simd>(
        &self,
        simd: S,
        board: &Board<W, N>,
        half: usize,
        start: impl Fn(W::Lanes<S>) -> [W::Lanes<S>; 3],
        merge: impl Fn([W::Lanes<S>; 3], [W::Lanes<S>; 3]) -> [W::Lanes<S>; 3],
    ) -> [W::Lanes<S>; 3] {
        macro_rules! zipped {
            ($row:expr) => {{
                let first = start(board.get(simd, half * LANES + $row));
                if Self::PLANES == 1 { first } else { merge(first, start(board.get(simd, W::BITS + half * LANES + $row))) }
            }};
            ($row:expr, $step:literal $(, $later:literal)*) => {{
                let (a, b) = (zipped!($row $(, $later)*), zipped!($row + $step $(, $later)*));
                let (x, y, z) = (a[0].interleave(b[0]), a[1].interleave(b[1]), a[2].interleave(b[2]));
                merge([x.0, y.0, z.0], [x.1, y.1, z.1])
            }};
        }
        zipped!(0, 1, 2, 4, 8)
    }
}

/// The bits seen at least once and at least twice.
struct Tally<V> {
    once: V,
    twice: V,
}

impl<V: Copy + std::ops::BitAnd<Output = V> + std::ops::BitOrAssign> Tally<V> {
    #[inline(always)]
    fn new(nothing: V) -> Self {
        Self { once: nothing, twice: nothing }
    }

    #[inline(always)]
    fn add(&mut self, bits: V) {
        self.twice |= self.once & bits;
        self.once |= bits;
    }
}

/// Adds two tallies of the bits seen at least once, twice and three times.
#[inline(always)]
fn add_counts<S: Simd, V: SimdInt<S>>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [a[0] | b[0], a[1] | b[1] | a[0] & b[0], a[2] | b[2] | a[0] & b[1] | a[1] & b[0]]
}

/// Clears the first bit of each lane.
#[inline(always)]
fn later<S: Simd, V: SimdInt<S>>(bits: V) -> V {
    bits & (bits - V::Element::from(true))
}

/// Every bit of the lanes that have none.
#[inline(always)]
fn if_empty<S: Simd, V: SimdInt<S>>(bits: V) -> V {
    let nothing = bits & V::Element::default();
    bits.simd_eq(nothing).select(!nothing, nothing)
}

#[inline(always)]
fn is_empty<S: Simd, V: SimdInt<S>>(bits: V) -> bool {
    bits.simd_eq(bits & V::Element::default()).all_true()
}
