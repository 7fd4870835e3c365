//! The options of a tile, with the symbols that it lacks renumbered from 0.
//!
//! A box lacks few of the symbols, so the candidates of a cell then take a vector or two in place of dozens:
//!
//! ```text
//! for each symbol, the lines that lack it   → transpose →   for each line, the symbols that it lacks
//!                                                            AND at each blank: its candidates
//! for each symbol, the lines with a place   ← transpose ←   OR along each line
//! ```

use std::hint::select_unpredictable;

use fearless_simd::{Simd, prelude::*, u8x32, u64x4};

use super::kernels::{LANES, Matrix, Ones};

/// The symbols in a matrix. Symbol `i` of them is bit `i / LANES` of lane `i % LANES`.
const BLOCK: usize = 64 * LANES;

/// A bit for each of up to 64 lines and each renumbered symbol.
#[derive(Default)]
pub(super) struct SymbolSets {
    blocks: Vec<Matrix>,
    lines: usize,
}

impl SymbolSets {
    #[inline(always)]
    pub(super) fn clear(&mut self, lines: usize, symbols: usize) {
        self.lines = lines;
        self.blocks.clear();
        self.blocks.resize(symbols.div_ceil(BLOCK), Matrix::EMPTY);
    }

    #[inline(always)]
    pub(super) fn gather(&mut self, simd: impl Simd, lines: usize, symbols: &[u32], lines_of: impl Fn(usize) -> u64) {
        self.lines = lines;
        self.blocks.resize(symbols.len().div_ceil(BLOCK), Matrix::EMPTY);
        for (block, symbols) in self.blocks.iter_mut().zip(symbols.chunks(BLOCK)) {
            for (bits, &symbol) in block.0.as_flattened_mut().iter_mut().zip(symbols) {
                *bits = lines_of(symbol as usize);
            }
            block.0.as_flattened_mut()[symbols.len()..].fill(0);
            block.transpose_narrow(simd, lines);
        }
    }

    /// Adds the candidates of the blanks to their lines in `places`. Returns the blanks that may have less than two.
    #[inline(always)]
    pub(super) fn meet(&self, simd: impl Simd, crossing: &Self, blanks: &[u64; 64], places: &mut Self) -> [u64; 64] {
        let (mut few, blanks) = (*blanks, &blanks[..self.lines]);
        let blocks = self.blocks.chunks(2).zip(crossing.blocks.chunks(2)).zip(places.blocks.chunks_mut(2));
        for ((lines, crossing), places) in blocks {
            match lines.len() {
                1 => meet::<1, _>(simd, [lines, crossing], blanks, places, &mut few),
                _ => meet::<2, _>(simd, [lines, crossing], blanks, places, &mut few),
            }
        }
        few
    }

    /// How many candidates a blank has, and the number of one.
    #[inline(always)]
    pub(super) fn candidates(&self, line: usize, crossing: &Self, across: usize) -> (u32, usize) {
        let (mut count, mut index) = (0, 0);
        for (block, (lines, crossing)) in self.blocks.iter().zip(&crossing.blocks).enumerate() {
            for lane in 0..LANES {
                let common = lines.0[line][lane] & crossing.0[across][lane];
                let first = BLOCK * block + LANES * common.trailing_zeros() as usize + lane;
                (count, index) = (count + common.count_ones(), select_unpredictable(common == 0, index, first));
            }
        }
        (count, index)
    }

    /// Goes back to a word of lines for each symbol, for the methods below.
    #[inline(always)]
    pub(super) fn transpose(&mut self, simd: impl Simd) {
        for block in &mut self.blocks {
            block.transpose_short(simd, self.lines);
        }
    }

    /// The words of 64 symbols.
    #[inline(always)]
    pub(super) fn run(&self, run: usize) -> &[u64] {
        &self.blocks[run / LANES].0.as_flattened()[64 * (run % LANES)..][..64]
    }

    /// Of those symbols, the ones that are in a line, and the ones that are in several.
    #[inline(always)]
    pub(super) fn tally(&self, simd: impl Simd, run: usize) -> [u64; 2] {
        let (mut none, mut few) = (0, 0);
        for (index, lines) in self.run(run).as_chunks().0.iter().enumerate() {
            let lines = u64x4::load_array_ref(simd, lines);
            none |= lines.simd_eq(0).to_bitmask() << (LANES * index);
            few |= (lines & (lines - 1)).simd_eq(0).to_bitmask() << (LANES * index);
        }
        [!none, !few]
    }
}

#[inline(always)]
fn meet<const BLOCKS: usize, S: Simd>(
    simd: S,
    [lines, crossing]: [&[Matrix]; 2],
    blanks: &[u64],
    places: &mut [Matrix],
    few: &mut [u64; 64],
) {
    let (lines, crossing, places) = (&lines[..BLOCKS], &crossing[..BLOCKS], &mut places[..BLOCKS]);
    let nothing = u64x4::splat(simd, 0);
    for (line, (&blanks, few)) in blanks.iter().zip(few).enumerate() {
        let (mut reached, mut crowded) = ([nothing; BLOCKS], 0);
        for across in Ones(blanks) {
            let mut candidates = nothing;
            for block in 0..BLOCKS {
                let common = lines[block].row(simd, line) & crossing[block].row(simd, across);
                (reached[block], candidates) = (reached[block] | common, candidates | common);
            }
            let bytes = !(candidates.bitcast::<u8x32<S>>().simd_eq(0).to_bitmask() as u32);
            crowded |= u64::from(bytes & bytes.wrapping_sub(1) != 0) << across;
        }
        *few &= !crowded;
        for block in 0..BLOCKS {
            places[block].0[line] = (places[block].row(simd, line) | reached[block]).to_array();
        }
    }
}
