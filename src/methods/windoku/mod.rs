//! Windoku with many blanks.
//!
//! The cells in the *gaps*, the lines between the windows, make up further houses of the same kind, so the windows are
//! a second set of boxes. A *run* is the rows, or columns, that agree in both sets, and a *tile* is where two runs cross.
//!
//! Each symbol is first placed by itself ([`symbol`]), so that many share a cell. Trades that keep each symbol valid
//! then part them: among the tiles, and then in the usual two [`stages`](super::stages), with runs for bands and stacks.

mod lines;
mod symbol;

use ndarray::s;
use rayon::prelude::*;

pub(crate) use lines::window_band;
use lines::{Lines, Runs};
use symbol::Symbol;

use super::diagonals;
use super::stages::{EdgeColours, Entry, Levelling, Place, Trade, Trial, allowed, exchange, first_success};
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::{Grid, Rules};

/// About two attempts in three succeed.
const ATTEMPTS: u64 = 12;
/// Narrower runs leave too little choice for a stage of their own, so their lines are settled in the one before.
const NARROWEST_ROWS: usize = 4;
const NARROWEST_COLS: usize = 6;
/// Trades to consider without progress, for each cell.
const PATIENCE: usize = 100;
const SMOOTHING_SWEEPS: usize = 96;
/// Trades of a symbol's entries in the gaps, before it is taken to have no place.
const SYMBOL_TRADES: usize = 30_000;
/// Steps for each cell in one try at the columns of a run.
const STEPS_PER_CELL: usize = 2000;

/// Takes a grid with square boxes whose givens do not clash. Attempts run side by side, and the first to succeed counts.
pub(crate) fn fill(puzzle: &Grid, rules: &Rules, seed: u64, budget: &Budget) -> Result<Grid, Limit> {
    let threads = rayon::current_num_threads().min(ATTEMPTS as usize);
    let _memory = budget.reserve(threads * 32 * puzzle.shape().area())?;
    let (lines, scope) = (Lines::new(puzzle.shape().box_rows()), budget.scoped());
    let attempt = |number| {
        let mut rng = Rng::stream(seed, number);
        // Diagonals may leave a symbol no way through the windows, so each attempt has its own.
        let start =
            rules.has_diagonals().then(|| diagonals::fill(puzzle, rules, rng.next_u64(), &scope)).transpose().ok()?;
        Attempt::new(start.as_ref().unwrap_or(puzzle), &lines, Trial::new(0, rng, &scope)).fill().ok()
    };
    let answer = (0..ATTEMPTS).into_par_iter().find_map_any(|number| attempt(number).inspect(|_| scope.end_scope()));
    answer.ok_or_else(|| budget.check().err().unwrap_or(Limit::NoMethod))
}

struct Attempt<'a> {
    puzzle: &'a Grid,
    lines: &'a Lines,
    blanks: Vec<Place>,
    /// For each symbol.
    givens: Vec<Vec<Place>>,
    /// For each symbol, and then each box.
    entries: Vec<Entry>,
    trial: Trial<'a>,
}

impl<'a> Attempt<'a> {
    fn new(puzzle: &'a Grid, lines: &'a Lines, trial: Trial<'a>) -> Self {
        let mut places = vec![Vec::new(); puzzle.shape().side() + 1];
        for ((row, col), &value) in puzzle.view().indexed_iter() {
            places[usize::from(value)].push([row as u16, col as u16]);
        }
        Self { puzzle, lines, blanks: places.remove(0), givens: places, entries: Vec::new(), trial }
    }

    fn fill(mut self) -> Result<Grid, Limit> {
        let (lines, area) = (self.lines, self.puzzle.shape().area());
        let [narrow_rows, narrow_cols, rows] =
            [NARROWEST_ROWS, NARROWEST_COLS, usize::MAX].map(|narrowest| Runs::new(&lines.bands, narrowest));
        self.place_symbols()?;
        self.smooth()?;
        let levelling = |uphill, patience| Levelling { uphill, slack: 6, patience };
        let patience = (PATIENCE * area).min(3_000_000 + 2 * area);
        self.level([&lines.runs; 2], None, levelling(0.12, patience))?;
        for (tiles, coarser) in [([&narrow_rows; 2], &lines.runs), ([&rows, &narrow_cols], &narrow_rows)] {
            // What trades within the coarser tiles cannot mend is rare, and so is the harm that other trades then do.
            if self.level(tiles, Some(coarser), levelling(0.002, 20_000 + area)).is_err() {
                self.level(tiles, None, levelling(0.015, patience))?;
            }
        }
        self.colour(&narrow_cols)
    }

    /// Places every symbol, with the tiles in the gaps exactly full.
    fn place_symbols(&mut self) -> Result<(), Limit> {
        let (lines, trial) = (self.lines, &mut self.trial);
        let (runs, each, side) = (&lines.runs, 2 * lines.size, self.givens.len());
        let (mut gaps, mut symbols) = (vec![None; each * side], Vec::new());
        for (givens, gaps) in self.givens.iter().zip(gaps.chunks_mut(each)) {
            trial.steps = SYMBOL_TRADES * side;
            symbols.push(Symbol::new(lines, givens, gaps, trial)?);
        }
        let excess =
            runs.excess(runs, self.blanks.iter().copied().filter(|place| place.iter().any(|&at| lines.is_gap(at))));
        let propose = |gaps: &[Entry], first, rng: &mut Rng| symbol::propose(lines, gaps, first, rng);
        let is_sound =
            |gaps: &[Entry], at: usize| symbols[at / each].rematch(&gaps[at / each * each..][..each], 0) == 0;
        let levelling = Levelling { uphill: 0.003, slack: 6, patience: 20 * gaps.len() };
        levelling.run(&mut gaps, excess, |place| runs.tile(runs, place), propose, is_sound, trial)?;
        let placed = symbols.into_iter().zip(gaps.chunks(each));
        self.entries = placed.flat_map(|(symbol, gaps)| symbol.entries(gaps, &mut trial.rng)).collect();
        Ok(())
    }

    /// Brings the other tiles near to full. A trade changes the excess of four tiles, so following excesses would be
    /// slow. But their sums from a corner of the grid change only between the four, and annealing brings those to zero.
    fn smooth(&mut self) -> Result<(), Limit> {
        let (lines, runs, width) = (self.lines, &self.lines.runs, self.lines.runs.count);
        let mut sums = runs.excess(runs, self.blanks.iter().copied());
        self.entries.iter().flatten().for_each(|&place| sums[runs.tile(runs, place)] += 1);
        (1..sums.len()).filter(|at| at % width != 0).for_each(|at| sums[at] += sums[at - 1]);
        (width..sums.len()).for_each(|at| sums[at] += sums[at - width]);
        for sweep in 0..SMOOTHING_SWEEPS {
            self.trial.poll(self.entries.len())?;
            let rng = &mut self.trial.rng;
            let uphill = 0.8 * (1.0 - sweep as f32 / SMOOTHING_SWEEPS as f32).powi(2);
            for first in 0..self.entries.len() {
                let Some((second, places)) = propose(lines, &self.entries, first, false, None, rng) else {
                    continue;
                };
                if places.as_flattened().iter().any(|&line| lines.is_gap(line)) {
                    continue;
                }
                let [a, b] = places.map(|place| place.map(|line| runs.of_line[usize::from(line)]));
                let change = if (a[0] < b[0]) == (a[1] < b[1]) { 1 } else { -1 };
                let [rows, cols] = [0, 1].map(|axis| a[axis].min(b[axis])..a[axis].max(b[axis]));
                let between = rows.flat_map(|row| cols.clone().map(move |col| row * width + col));
                let rise: i32 = between.clone().map(|at| 2 * change * sums[at] + 1).sum();
                if rise <= 0 || rng.unit() < uphill.powi(rise) {
                    between.for_each(|at| sums[at] += change);
                    (self.entries[first], self.entries[second]) = (Some(places[0]), Some(places[1]));
                }
            }
        }
        Ok(())
    }

    /// Makes the tiles of these runs exactly full, by trades that keep to the runs `within`, or else by any.
    fn level(&mut self, [rows, cols]: [&Runs; 2], within: Option<&Runs>, levelling: Levelling) -> Result<(), Limit> {
        let (lines, excess) = (self.lines, rows.excess(cols, self.blanks.iter().copied()));
        let propose = |entries: &[Entry], first, rng: &mut Rng| {
            let is_far = within.is_some() || rows.count > lines.runs.count && rng.below(2) == 0;
            propose(lines, entries, first, is_far, within, rng)
        };
        levelling.run(&mut self.entries, excess, |place| rows.tile(cols, place), propose, |_, _| true, &mut self.trial)
    }

    /// Gives the entries in each run of columns theirs.
    fn colour(&mut self, runs: &Runs) -> Result<Grid, Limit> {
        let (side, mut edges) = (self.givens.len(), vec![Vec::new(); runs.count]);
        for (at, [row, col]) in self.entries.iter().enumerate().filter_map(|(at, entry)| Some((at, (*entry)?))) {
            edges[runs.of_line[usize::from(col)]].push([row, (side + at / side) as u16]);
        }
        let (mut answer, mut left) = (self.puzzle.clone(), 0);
        for (run, mut edges) in runs.of_line.chunk_by(|a, b| a == b).zip(edges) {
            let (width, stack) = (run.len(), self.puzzle.view().slice_move(s![.., left..left + run.len()]));
            let tries = (0..4).map(|_| {
                let mut colours = EdgeColours::new(allowed(stack));
                self.trial.rng.shuffle(&mut edges);
                self.trial.steps = STEPS_PER_CELL * stack.len();
                colours.colour(edges.clone(), &mut self.trial).map(|()| colours.fill(stack))
            });
            let cells = first_success(tries)?;
            for (row, cells) in answer.cells_mut().chunks_mut(side).zip(cells.chunks(width)) {
                row[left..left + width].copy_from_slice(cells);
            }
            left += width;
        }
        Ok(answer)
    }
}

/// A trade of rows with another box of the band, or of columns in the stack, that keeps the symbol once in each window.
/// Unless it `is_far`, the other entry is in the same stack, or band, of windows.
#[inline]
fn propose(
    lines: &Lines,
    entries: &[Entry],
    first: usize,
    is_far: bool,
    within: Option<&Runs>,
    rng: &mut Rng,
) -> Option<Trade> {
    let (axis, a) = (rng.below(2), entries[first]?.map(usize::from));
    let [own, window] = lines.bands[a[1 - axis]];
    let other = if is_far || window == lines.size - 1 { rng.below(lines.size) } else { 2 * window + 1 - own };
    let second = first + other * [1, lines.size][axis] - own * [1, lines.size][axis];
    let b = entries[second]?.map(usize::from);
    let fits = match within {
        Some(runs) => runs.of_line[a[axis]] == runs.of_line[b[axis]],
        None => (0..2).any(|axis| lines.bands[a[axis]][1] == lines.bands[b[axis]][1]),
    };
    exchange(entries, first, second, axis).filter(|_| fits)
}
