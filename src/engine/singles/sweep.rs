//! Sweeps: looking at every cell, every box and the lines of one direction, and placing singles as they are found.
//!
//! A thread takes a band, or a stack, and goes along it tile by tile. A *tile* is a box, or 64 by 64 cells where there
//! are no boxes. Threads share only what the crossing lines lack. That only shrinks, so one that reads it early sees
//! too many options, and at worst leaves a single for the next sweep.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering::Relaxed};

use fearless_simd::Simd;
use rayon::prelude::*;

use super::axis::Axis;
use super::board::{Board, COLS, ROWS};
use super::build::symbol_words;
use super::kernels::{Ones, SPARE, list_ones, zeros};
use super::tile::SymbolSets;
use super::{Contradiction, Halt};
use crate::engine::control::Budget;
use crate::model::{Cell, Placement};
use crate::simd::{prefetch, vectorised};

/// Blanks in the smallest piece of a sweep that is worth handing to another thread.
pub(super) const BLANKS_PER_TASK: usize = 1024;
/// Entering one placement in the tables costs as much as making them afresh for this many cells.
const CELLS_PER_UPDATE: usize = 128;

/// The tables that a sweep keeps up to date. The arrays have an entry for its lines and one for the crossing lines.
#[derive(Clone, Copy)]
struct Sweep<'a> {
    direction: usize,
    side: usize,
    axes: [&'a Axis; 2],
    /// Words for the lines of a tile.
    words: [usize; 2],
    /// For each word of lines and each symbol, the lines that lack it.
    lacking: [&'a [AtomicU64]; 2],
    blanks: [&'a [AtomicU64]; 2],
    box_missing: Option<&'a [AtomicU64]>,
    cells: &'a [AtomicU16],
    /// Held to change what the crossing lines lack. Atomic updates would wait for each other's cache misses.
    writer: &'a Mutex<()>,
}

/// Lines of one word in which a tile has a place for a symbol.
#[derive(Clone, Copy, Default)]
struct Places {
    lines: u64,
    symbol: u32,
    tile: u32,
}

/// What is known of one word of the lines of a group.
#[derive(Default)]
struct Lines {
    /// For the symbols of the last tile, where it has places.
    places: SymbolSets,
    /// For each symbol, the lines that have a place for it in a tile so far, and in several.
    seen: Vec<[u64; 2]>,
    /// The places that were the first of their line, with room to spare so that they are written without a branch.
    firsts: Vec<Places>,
    first_count: usize,
}

#[derive(Default)]
struct Scratch {
    symbols: Vec<u32>,
    own: SymbolSets,
    crossing: Vec<SymbolSets>,
    lines: Vec<Lines>,
    /// The bit of the line, that of the crossing line, and the symbol.
    placed: Vec<[u16; 3]>,
}

impl Board {
    /// Sweeps along the rows and the columns in turn, until there is no single or `pays(placed, blanks)` is false.
    /// Returns whether singles may be left.
    pub(super) fn sweep(
        &mut self,
        cells: &mut [u16],
        budget: &Budget,
        pays: &mut dyn FnMut(usize, usize) -> bool,
    ) -> Result<bool, Halt> {
        let (side, has_boxes, before) = (self.shape.side(), self.shape.has_boxes(), self.blanks);
        let mut lacking = [ROWS, COLS].map(|direction| self.lacking_by_word(direction));
        let few_blanks = (before * CELLS_PER_UPDATE < cells.len())
            .then(|| Vec::from_iter((0..side).flat_map(|row| self.blank_columns(row).map(move |col| (row, col)))));
        let writer = Mutex::new(());
        let mut sweep = Sweep {
            writer: &writer,
            direction: ROWS,
            side,
            axes: self.axes.each_ref(),
            words: self.axes.each_ref().map(|axis| if has_boxes { axis.words_per_group } else { 1 }),
            lacking: lacking.each_mut().map(|table| table.shared()),
            blanks: self.lines.each_mut().map(|lines| lines.blanks.shared()),
            box_missing: has_boxes.then(|| self.box_missing.shared()),
            // SAFETY: the two types have one layout, and the cells are borrowed exclusively.
            cells: unsafe { &*(std::ptr::from_mut(cells) as *const [AtomicU16]) },
        };
        let (mut blanks, mut was_dry) = (before, false);
        let end = loop {
            let groups = sweep.axes[0].words() / sweep.words[0];
            let tasks = (0..groups).into_par_iter().with_min_len((groups * BLANKS_PER_TASK).div_ceil(blanks));
            let placed = tasks.map_init(Scratch::default, |scratch, group| {
                budget.check()?;
                Ok(vectorised!(simd => sweep.group(simd, group, scratch))?)
            });
            let placed = match placed.sum::<Result<usize, Halt>>() {
                Ok(placed) => placed,
                Err(halt) => break Err(halt),
            };
            blanks -= placed;
            if blanks == 0 || placed == 0 && was_dry {
                break Ok(false);
            }
            if placed > 0 && !pays(placed, blanks) {
                break Ok(true);
            }
            (was_dry, sweep) = (placed == 0, sweep.transposed());
        };
        self.blanks = if end.is_ok() { blanks } else { self.lines[ROWS].blanks.count_ones() };
        if let Some(few_blanks) = few_blanks {
            for (row, col) in few_blanks {
                if let value @ 1.. = cells[row * side + col] {
                    let at = Placement::new(Cell { row, col }, value);
                    self.clear_but_for_box(at);
                    self.close_box(at);
                }
            }
        } else if self.blanks < before {
            self.set_lacking_by_word(lacking);
        }
        end
    }
}

impl Sweep<'_> {
    fn transposed(mut self) -> Self {
        self.axes.reverse();
        self.words.reverse();
        self.lacking.reverse();
        self.blanks.reverse();
        Self { direction: 1 - self.direction, ..self }
    }

    #[inline(always)]
    fn lacking(&self, which: usize, word: usize) -> &[AtomicU64] {
        &self.lacking[which][word * self.side..][..self.side]
    }

    #[inline(always)]
    fn blanks(&self, which: usize, line: usize, word: usize) -> &AtomicU64 {
        &self.blanks[which][line * self.axes[1 - which].words() + word]
    }

    #[inline(always)]
    fn box_missing(&self, group: usize, tile: usize) -> Option<&[AtomicU64]> {
        let [along, across] = self.axes;
        let index = if self.direction == ROWS { group * across.groups + tile } else { tile * along.groups + group };
        self.box_missing.map(|table| &table[index * symbol_words(self.side)..][..self.side.div_ceil(64)])
    }

    /// Returns how many cells it filled.
    #[inline(always)]
    fn group(&self, simd: impl Simd, group: usize, scratch: &mut Scratch) -> Result<usize, Contradiction> {
        scratch.symbols.resize(self.side + SPARE, 0);
        scratch.crossing.resize_with(self.words[1], SymbolSets::default);
        scratch.lines.resize_with(self.words[0], Lines::default);
        scratch.placed.clear();
        for lines in &mut scratch.lines {
            lines.first_count = 0;
            lines.seen.clear();
            lines.seen.resize(self.side, [0; 2]);
        }
        self.place_singles(simd, group, scratch)?;
        let (writer, mut is_live) = (self.writer.lock(), true);
        for &[_, across, symbol] in &scratch.placed {
            is_live &= take(&self.lacking(1, usize::from(across) / 64)[usize::from(symbol)], across.into());
        }
        drop(writer);
        is_live.then_some(()).ok_or(Contradiction)?;
        // Nothing in this sweep reads these, so they too wait until their cache misses can overlap.
        let targets = |&[bit, across, _]: &[u16; 3]| {
            let [line, crossing] =
                [self.axes[0].line_of(bit.into()), self.axes[1].line_of(across.into())].map(usize::from);
            let (row, col) = if self.direction == ROWS { (line, crossing) } else { (crossing, line) };
            (self.blanks(1, crossing, usize::from(bit) / 64), &self.cells[row * self.side + col])
        };
        for placed in scratch.placed.chunks(64) {
            for (blanks, cell) in placed.iter().map(targets) {
                prefetch(std::slice::from_ref(blanks));
                prefetch(std::slice::from_ref(cell));
            }
            for (&[bit, _, symbol], (blanks, cell)) in placed.iter().zip(placed.iter().map(targets)) {
                take(blanks, bit.into());
                cell.store(symbol + 1, Relaxed);
            }
        }
        Ok(scratch.placed.len())
    }

    #[inline(always)]
    fn place_singles(&self, simd: impl Simd, group: usize, scratch: &mut Scratch) -> Result<(), Contradiction> {
        for tile in 0..self.axes[1].words() / self.words[1] {
            self.tile(simd, group, tile, scratch)?;
        }
        for (word, Lines { seen, firsts, first_count, .. }) in (group * self.words[0]..).zip(&mut scratch.lines) {
            for firsts in firsts[..*first_count].chunks(64) {
                let alone = |first: &Places| first.lines & !seen[first.symbol as usize][1];
                let found = firsts.iter().rev().fold(0, |found, first| 2 * found + u64::from(alone(first) != 0));
                for first in Ones(found).map(|index| &firsts[index]) {
                    self.place_if_single(group, word, Places { lines: alone(first), ..*first }, &mut scratch.placed)?;
                }
            }
            if self.lacking(0, word).iter().zip(&*seen).any(|(lacking, [once, _])| lacking.load(Relaxed) & !once != 0) {
                return Err(Contradiction);
            }
        }
        Ok(())
    }

    /// Places the singles of its cells and its box, and notes which lines have a place for each symbol.
    #[inline(always)]
    fn tile(&self, simd: impl Simd, group: usize, tile: usize, scratch: &mut Scratch) -> Result<(), Contradiction> {
        let Scratch { symbols, own, crossing, lines, placed } = scratch;
        let (missing, mut open) = (self.box_missing(group, tile), 0);
        if let Some(missing) = missing {
            open = list_ones(missing.iter().map(|word| word.load(Relaxed)), symbols);
            if open == 0 {
                return Ok(());
            }
        } else {
            for (symbol, (lines, crossing)) in (0..).zip(self.lacking(0, group).iter().zip(self.lacking(1, tile))) {
                symbols[open] = symbol;
                open += usize::from((lines.load(Relaxed) != 0) & (crossing.load(Relaxed) != 0));
            }
        }
        let (symbols, [first_word, first_other]) = (&symbols[..open], [group * self.words[0], tile * self.words[1]]);
        for (other, crossing) in (first_other..).zip(&mut *crossing) {
            let lacking = self.lacking(1, other);
            crossing.gather(simd, self.axes[1].lines_of(other).len(), symbols, |symbol| lacking[symbol].load(Relaxed));
        }
        for (word, lines) in (first_word..).zip(&mut *lines) {
            let (lacking, range) = (self.lacking(0, word), self.axes[0].lines_of(word));
            own.gather(simd, range.len(), symbols, |symbol| lacking[symbol].load(Relaxed));
            lines.places.clear(range.len(), open);
            for (other, crossing) in (first_other..).zip(&*crossing) {
                let (mut blanks, stride) = ([0; 64], self.axes[1].words());
                for (blanks, words) in
                    blanks.iter_mut().zip(self.blanks[0][range.start * stride..range.end * stride].chunks_exact(stride))
                {
                    *blanks = words[other].load(Relaxed);
                }
                let few = own.meet(simd, crossing, &blanks, &mut lines.places);
                for line in Ones(!zeros(&few)) {
                    for across in Ones(few[line]) {
                        match own.candidates(line, crossing, across) {
                            (0, _) => return Err(Contradiction),
                            (1, index) => {
                                self.place(64 * word + line, 64 * other + across, symbols[index], missing, placed)?
                            }
                            _ => (),
                        }
                    }
                }
            }
            lines.places.transpose(simd);
            lines.note(symbols, tile as u32);
        }
        for (run, symbols) in symbols.chunks(64).enumerate().filter(|_| missing.is_some()) {
            let (mut once, mut twice) = (0, 0);
            for lines in &*lines {
                let [some, several] = lines.places.tally(simd, run);
                (once, twice) = (once | some, twice | several | once & some);
            }
            if once.count_ones() as usize != symbols.len() {
                return Err(Contradiction);
            }
            for index in Ones(once & !twice) {
                for (word, lines) in (first_word..).zip(&*lines) {
                    let places =
                        Places { lines: lines.places.run(run)[index], symbol: symbols[index], tile: tile as u32 };
                    self.place_if_single(group, word, places, placed)?;
                }
            }
        }
        Ok(())
    }

    /// Takes lines that must get a symbol in a tile, and places it in those that have one cell for it there.
    #[inline(always)]
    fn place_if_single(
        &self,
        group: usize,
        word: usize,
        places: Places,
        placed: &mut Vec<[u16; 3]>,
    ) -> Result<(), Contradiction> {
        let (symbol, tile) = (places.symbol as usize, places.tile as usize);
        for bit in Ones(places.lines & self.lacking(0, word)[symbol].load(Relaxed)) {
            let (line, mut count, mut last) = (self.axes[0].first_line_of(word) + bit, 0, 0);
            for other in tile * self.words[1]..(tile + 1) * self.words[1] {
                let cells = self.blanks(0, line, other).load(Relaxed) & self.lacking(1, other)[symbol].load(Relaxed);
                count += cells.count_ones();
                last = if cells == 0 { last } else { 64 * other + cells.trailing_zeros() as usize };
            }
            if count == 1 {
                self.place(64 * word + bit, last, places.symbol, self.box_missing(group, tile), placed)?;
            }
        }
        Ok(())
    }

    /// Takes the bits of a line and a crossing line. Fails if the line or box has got the symbol since it was found forced.
    #[inline(always)]
    fn place(
        &self,
        bit: usize,
        across: usize,
        symbol: u32,
        missing: Option<&[AtomicU64]>,
        placed: &mut Vec<[u16; 3]>,
    ) -> Result<(), Contradiction> {
        let symbol = symbol as usize;
        let is_live = take(&self.lacking(0, bit / 64)[symbol], bit)
            && missing.is_none_or(|missing| take(&missing[symbol / 64], symbol));
        is_live.then_some(()).ok_or(Contradiction)?;
        take(self.blanks(0, self.axes[0].line_of(bit as u32).into(), across / 64), across);
        placed.push([bit as u16, across as u16, symbol as u16]);
        Ok(())
    }
}

impl Lines {
    #[inline(always)]
    fn note(&mut self, symbols: &[u32], tile: u32) {
        self.firsts.resize(self.firsts.len().max(self.first_count + symbols.len()), Places::default());
        let (seen, firsts, mut count) = (&mut self.seen[..], &mut self.firsts[..], self.first_count);
        for (run, symbols) in symbols.chunks(64).enumerate() {
            for (&symbol, &lines) in symbols.iter().zip(self.places.run(run)) {
                let [once, twice] = seen[symbol as usize];
                seen[symbol as usize] = [once | lines, twice | once & lines];
                firsts[count] = Places { lines, symbol, tile };
                count += usize::from(lines & !once != 0);
            }
        }
        self.first_count = count;
    }
}

/// Clears a bit of a word that no other thread changes meanwhile, and says whether it was set.
#[inline(always)]
fn take(word: &AtomicU64, bit: usize) -> bool {
    let (bits, mask) = (word.load(Relaxed), 1 << (bit % 64));
    word.store(bits & !mask, Relaxed);
    bits & mask != 0
}
