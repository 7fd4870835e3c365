//! The part of a plan that lies in one band: what each row is worth to a symbol, and the moves that change it.

use std::array::from_fn;
use std::sync::LazyLock;

use super::assignment::{DEAREST, assign};
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::methods::stages::{GIVEN, Layout, TALLEST, count_common, for_common};

const LANES: usize = 16;
/// The worth of a constraint by its options. More than this many are worth no more.
const PLENTY: usize = 255;
static WORTH: LazyLock<[i32; PLENTY + 2]> =
    LazyLock::new(|| from_fn(|options| (512.0 * if options == 0 { -6.0 } else { (options as f64 - 0.5).ln() }) as i32));
/// Levelling would give up this much worth for a trade that mends three slots and not two, or four and not three.
const UNMENDED: [i32; 3] = [100_000, 500, 0];

/// What is added to the cost of a row besides its price.
#[derive(Clone, Copy)]
pub(super) struct Bias {
    pub(super) penalty: i32,
    pub(super) noise: usize,
}

#[derive(Clone)]
pub(super) struct Band {
    pub(super) top: usize,
    /// The height, rounded up to whole vectors.
    stride: usize,
    /// For each column, and then each row, the options of that cell...
    options: Vec<u16>,
    /// ...and what one more would gain, which is 0 only for a given.
    gains: Vec<i32>,
    /// For each stack, and then each row, the symbols that the slot has too many, and the price of one more.
    excess: Vec<i32>,
    prices: Vec<i32>,
    costs: Vec<i32>,
    rng: Rng,
    worth: &'static [i32; PLENTY + 2],
}

impl Band {
    pub(super) fn bytes_needed(layout: &Layout) -> usize {
        2 * (6 * layout.side + 12 * layout.height) * layout.height.next_multiple_of(LANES)
    }

    /// Starts with no symbol in any slot.
    pub(super) fn new(layout: &Layout, number: usize, stacks: &[usize], rng: Rng) -> Self {
        let (top, stride) = (number * layout.height, layout.height.next_multiple_of(LANES));
        let (mut gains, mut excess) = (vec![0; layout.side * stride], vec![0; layout.height * stride]);
        for (stack, row) in stacks.iter().flat_map(|&stack| (0..layout.height).map(move |row| (stack, row))) {
            let blanks = layout.allowed[stack].of(top + row);
            excess[stack * stride + row] = -(layout.allowed[stack].len(top + row) as i32);
            for_common(blanks, blanks, |col| gains[(stack * layout.width + col) * stride + row] = WORTH[1] - WORTH[0]);
        }
        let (options, prices) = (vec![0; gains.len()], vec![0; excess.len()]);
        Self { top, stride, options, gains, excess, prices, costs: Vec::new(), rng, worth: &WORTH }
    }

    /// What one more option is worth to a constraint that has this many.
    #[inline(always)]
    fn gain(&self, options: u16) -> i32 {
        let options = usize::from(options).min(PLENTY);
        self.worth[options + 1] - self.worth[options]
    }

    /// Adds the options of an edge to the counts, or with a `change` of -1 takes them out.
    #[inline(always)]
    fn count(&mut self, layout: &Layout, symbol: usize, stack: usize, row: u8, change: i16, columns: &mut [u16]) {
        let row = usize::from(row);
        self.excess[stack * self.stride + row] += i32::from(change);
        for_common(
            layout.allowed[stack].of(self.top + row),
            layout.allowed[stack].of(layout.side + symbol),
            #[inline(always)]
            |col| {
                let col = stack * layout.width + col;
                let cell = col * self.stride + row;
                columns[col] = columns[col].wrapping_add_signed(change);
                self.options[cell] = self.options[cell].wrapping_add_signed(change);
                self.gains[cell] = self.gain(self.options[cell]);
            },
        );
    }

    /// Counts a symbol in the rows that it has. `columns` holds its options in each column.
    #[inline(always)]
    pub(super) fn enter(&mut self, layout: &Layout, symbol: usize, stacks: &[usize], rows: &[u8], columns: &mut [u16]) {
        for &stack in stacks.iter().filter(|&&stack| rows[stack] != GIVEN) {
            self.count(layout, symbol, stack, rows[stack], 1, columns);
        }
    }

    /// Hands out the rows of one symbol afresh.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        layout: &Layout,
        symbol: usize,
        stacks: &[usize],
        rows: &mut [u8],
        columns: &mut [u16],
        bias: Bias,
    ) {
        let (mut takers, mut items, mut size) = ([0; TALLEST], [0; TALLEST], 0);
        for &stack in stacks {
            (takers[size], items[size]) = (stack as u8, rows[stack]);
            size += usize::from(rows[stack] != GIVEN);
        }
        self.costs.clear();
        let mut gains = [[0; LANES]; TALLEST / LANES];
        for stack in takers[..size].iter().map(|&stack| usize::from(stack)) {
            self.count(layout, symbol, stack, rows[stack], -1, columns);
            let lacking = layout.allowed[stack].of(layout.side + symbol);
            for (chunk, gains) in gains[..self.stride / LANES].iter_mut().enumerate() {
                let mut sums = [0; LANES];
                for_common(
                    lacking,
                    lacking,
                    #[inline(always)]
                    |col| {
                        let col = stack * layout.width + col;
                        let (gain, cells) = (self.gain(columns[col]), &self.gains[col * self.stride + chunk * LANES..]);
                        for (sum, &cell) in sums.iter_mut().zip(&cells[..LANES]) {
                            *sum += if cell > 0 { cell + gain } else { 0 };
                        }
                    },
                );
                *gains = sums;
            }
            for row in items[..size].iter().map(|&row| usize::from(row)) {
                let options = count_common(layout.allowed[stack].of(self.top + row), lacking);
                let worth = self.worth[options.min(PLENTY)] + gains.as_flattened()[row];
                let (slot, noise) = (stack * self.stride + row, self.rng.below(bias.noise) as i32);
                let cost = self.prices[slot] + bias.penalty * self.excess[slot] + noise - worth;
                self.costs.push(cost.clamp(-DEAREST, DEAREST));
            }
        }
        for (&row, taker) in items[..size].iter().zip(assign(&mut self.costs, size)) {
            let stack = takers[usize::from(taker)].into();
            rows[stack] = row;
            self.count(layout, symbol, stack, row, 1, columns);
        }
    }

    pub(super) fn reprice(&mut self, step: i32) {
        self.prices.iter_mut().zip(&self.excess).for_each(|(price, excess)| *price += step * excess);
    }

    /// Makes every slot exactly full, if it can. `rows` has the row of each symbol for each stack.
    pub(super) fn level(
        mut self,
        layout: &Layout,
        stacks: &[usize],
        mut rows: Vec<Vec<u8>>,
        columns: &[u16],
        budget: &Budget,
    ) -> Result<Option<Vec<Vec<u8>>>, Limit> {
        // Columns cross bands, so their counts are left as they were.
        let mut uncounted = vec![0; layout.side];
        let (slots, mut is_stuck) = (self.excess.len(), false);
        for _ in 0..50 * layout.height * layout.height
            + self.excess.iter().map(|excess| excess.unsigned_abs() as usize).sum::<usize>()
        {
            budget.check()?;
            let start = self.rng.below(slots);
            let Some(slot) = (start..slots).chain(0..start).find(|&slot| self.excess[slot] > 0) else {
                return Ok(Some(rows));
            };
            let (stack, row) = (slot / self.stride, slot % self.stride);
            let mut best = Trade { cost: i32::MAX, other: stack, symbols: Vec::new() };
            // Two stacks can pass an excess to and fro for ever, so now and then it goes by way of a third.
            let detour = (is_stuck && self.rng.below(3) == 0).then(|| stacks[self.rng.below(stacks.len())]);
            for &other in stacks.iter().filter(|&&other| other != stack) {
                if detour.map_or(self.excess[other * self.stride + row] < 0, |detour| detour == other) {
                    self.find_trade(layout, [stack, other], row, &rows, columns, &mut best);
                }
            }
            is_stuck = best.cost >= UNMENDED[0];
            for symbol in best.symbols {
                let (from, to) = (rows[stack][symbol], rows[best.other][symbol]);
                for (stack, from, to) in [(stack, from, to), (best.other, to, from)] {
                    rows[stack][symbol] = to;
                    self.count(layout, symbol, stack, from, -1, &mut uncounted);
                    self.count(layout, symbol, stack, to, 1, &mut uncounted);
                }
            }
        }
        Ok(None)
    }

    /// Improves on `best` with a chain of symbols that takes one out of `row` in `stack`, by Dijkstra's method.
    fn find_trade(
        &mut self,
        layout: &Layout,
        [stack, other]: [usize; 2],
        row: usize,
        rows: &[Vec<u8>],
        columns: &[u16],
        best: &mut Trade,
    ) {
        // The cost of reaching each row, and the last symbol on the way.
        let mut reached = vec![(i32::MAX, 0); layout.height];
        let mut open = vec![true; layout.height];
        reached[row].0 = 0;
        while let Some(from) = (0..layout.height).filter(|&row| open[row]).min_by_key(|&row| reached[row].0)
            && reached[from].0 < best.cost
        {
            open[from] = false;
            let mended = usize::from(self.excess[stack * self.stride + from] < 0)
                + usize::from(self.excess[other * self.stride + from] > 0);
            let cost = reached[from].0 + UNMENDED[mended] + self.rng.below(UNMENDED[mended] as usize / 10) as i32;
            if from != row && cost < best.cost {
                let (mut at, mut symbols) = (from, Vec::new());
                while at != row {
                    symbols.push(reached[at].1);
                    at = rows[stack][reached[at].1].into();
                }
                *best = Trade { cost, other, symbols };
            }
            for symbol in memchr::memchr_iter(from as u8, &rows[stack]) {
                let (to, columns) = (usize::from(rows[other][symbol]), &columns[symbol * layout.side..]);
                if open.get(to) == Some(&true) {
                    let loss = self.loss(layout, symbol, stack, [from, to], columns)
                        + self.loss(layout, symbol, other, [to, from], columns);
                    reached[to] = reached[to].min((reached[from].0 + loss.clamp(0, DEAREST), symbol));
                }
            }
        }
    }

    /// What moving a symbol from one row of a box to another costs, at the slots' prices.
    fn loss(&self, layout: &Layout, symbol: usize, stack: usize, [from, to]: [usize; 2], columns: &[u16]) -> i32 {
        let (lacking, left) = (layout.allowed[stack].of(layout.side + symbol), stack * layout.width);
        // The worth that the symbol has in `row` and not in `other`, with `counted` of its options already counted.
        let worth = |row: usize, other: usize, counted: u16| {
            let blanks = layout.allowed[stack].of(self.top + row);
            let mut worth = self.worth[count_common(blanks, lacking).min(PLENTY)];
            for_common(blanks, lacking, |col| {
                worth += self.gain(self.options[(left + col) * self.stride + row] - counted);
                worth += if layout.allowed[stack].contains(self.top + other, col) {
                    0
                } else {
                    self.gain(columns[left + col].saturating_sub(counted))
                };
            });
            worth - self.prices[stack * self.stride + row]
        };
        worth(from, to, 1) - worth(to, from, 0)
    }
}

/// Symbols whose rows two boxes exchange.
struct Trade {
    cost: i32,
    other: usize,
    symbols: Vec<usize>,
}
