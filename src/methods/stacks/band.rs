//! The part of a plan that lies in one band: what each row is worth to a symbol, and the moves that change it.

use std::array::from_fn;
use std::iter::successors;
use std::sync::LazyLock;

use super::rows::Plan;
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::methods::stages::{DEAREST, GIVEN, Layout, TALLEST, assign, common, count_common, members};

/// Before these comes one that only counts the options of the plan as it stands.
pub(super) const SWEEPS: usize = 30;
/// The penalty for each symbol too many in a slot grows by an eighth a sweep, from this. A unit of worth is 512.
const FIRST_PENALTY: f32 = 4.0;
/// The most that a price moves in a sweep, for each symbol too many.
const PRICE_STEP: i32 = 15;
/// Costs are blurred by up to this at first, so that choosing again gives another plan.
const NOISE: usize = 100;
const LANES: usize = 16;
/// The worth of a constraint by its options. More than this many are worth no more.
const PLENTY: usize = 255;
static WORTH: LazyLock<[i32; PLENTY + 2]> =
    LazyLock::new(|| from_fn(|options| (512.0 * if options == 0 { -6.0 } else { (options as f64 - 0.5).ln() }) as i32));
/// Levelling would give up this much worth for a trade that mends three slots and not two, or four and not three.
const UNMENDED: [i32; 3] = [100_000, 500, 0];

/// The cost of a trade, the other box, and the symbols whose rows the two exchange.
type Trade = (i32, usize, Vec<usize>);

#[derive(Clone)]
pub(super) struct Band {
    top: usize,
    /// The stacks whose rows may change.
    stacks: Vec<usize>,
    /// For each stack, the row of each symbol.
    rows: Vec<Vec<u8>>,
    sweep: usize,
    penalty: f32,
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

    /// Starts with no symbol counted in any slot.
    pub(super) fn new(layout: &Layout, number: usize, plan: &Plan, stacks: &[usize], rng: Rng) -> Self {
        let (top, stride) = (number * layout.height, layout.height.next_multiple_of(LANES));
        let (mut gains, mut excess) = (vec![0; layout.side * stride], vec![0; layout.height * stride]);
        for (stack, row) in stacks.iter().flat_map(|&stack| (0..layout.height).map(move |row| (stack, row))) {
            for col in members(layout.allowed[stack].of(top + row)) {
                excess[stack * stride + row] -= 1;
                gains[(stack * layout.width + col) * stride + row] = WORTH[1] - WORTH[0];
            }
        }
        let rows = (0..layout.height).map(|stack| plan.chunks(layout.side).map(|boxes| boxes[top + stack]).collect());
        let (options, prices, costs) = (vec![0; gains.len()], vec![0; excess.len()], Vec::new());
        let (stacks, rows, penalty) = (stacks.to_vec(), rows.collect(), FIRST_PENALTY);
        Self { top, stacks, rows, sweep: 0, penalty, stride, options, gains, excess, prices, costs, rng, worth: &WORTH }
    }

    /// What one more option is worth to a constraint that has this many.
    #[inline(always)]
    fn gain(&self, options: u16) -> i32 {
        let options = usize::from(options).min(PLENTY);
        self.worth[options + 1] - self.worth[options]
    }

    /// Adds the options that a symbol has in a box to the counts, or with a `change` of -1 takes them out.
    #[inline(always)]
    fn count(&mut self, layout: &Layout, symbol: usize, stack: usize, change: i16, columns: &mut [u16]) {
        let row = usize::from(self.rows[stack][symbol]);
        self.excess[stack * self.stride + row] += i32::from(change);
        for col in common(layout.allowed[stack].of(self.top + row), layout.allowed[stack].of(layout.side + symbol)) {
            let col = stack * layout.width + col;
            let cell = col * self.stride + row;
            columns[col] = columns[col].wrapping_add_signed(change);
            self.options[cell] = self.options[cell].wrapping_add_signed(change);
            self.gains[cell] = self.gain(self.options[cell]);
        }
    }

    /// Hands out the rows of one symbol afresh. `columns` holds its options in each column.
    #[inline(always)]
    pub(super) fn choose(&mut self, layout: &Layout, symbol: usize, columns: &mut [u16]) {
        let (mut takers, mut items, mut size) = ([0; TALLEST], [0; TALLEST], 0);
        for &stack in &self.stacks {
            (takers[size], items[size]) = (stack as u8, self.rows[stack][symbol]);
            size += usize::from(items[size] != GIVEN);
        }
        if self.sweep == 0 {
            return takers[..size].iter().for_each(|&stack| self.count(layout, symbol, stack.into(), 1, columns));
        }
        let (penalty, noise) = (self.penalty as i32, 1 + NOISE * (SWEEPS / 2).saturating_sub(self.sweep) * 2 / SWEEPS);
        let mut gains = [[0; LANES]; TALLEST / LANES];
        self.costs.clear();
        for stack in takers[..size].iter().map(|&stack| usize::from(stack)) {
            self.count(layout, symbol, stack, -1, columns);
            let lacking = layout.allowed[stack].of(layout.side + symbol);
            for (chunk, gains) in gains[..self.stride / LANES].iter_mut().enumerate() {
                let mut sums = [0; LANES];
                for col in members(lacking) {
                    let col = stack * layout.width + col;
                    let (gain, cells) = (self.gain(columns[col]), &self.gains[col * self.stride + chunk * LANES..]);
                    for (sum, &cell) in sums.iter_mut().zip(&cells[..LANES]) {
                        *sum += if cell > 0 { cell + gain } else { 0 };
                    }
                }
                *gains = sums;
            }
            for row in items[..size].iter().map(|&row| usize::from(row)) {
                let options = count_common(layout.allowed[stack].of(self.top + row), lacking);
                let worth = self.worth[options.min(PLENTY)] + gains.as_flattened()[row];
                let (slot, noise) = (stack * self.stride + row, self.rng.below(noise) as i32);
                let cost = self.prices[slot] + penalty * self.excess[slot] + noise - worth;
                self.costs.push(cost.clamp(-DEAREST, DEAREST));
            }
        }
        for (&row, taker) in items[..size].iter().zip(assign(&mut self.costs, size)) {
            let stack = usize::from(takers[usize::from(taker)]);
            self.rows[stack][symbol] = row;
            self.count(layout, symbol, stack, 1, columns);
        }
    }

    pub(super) fn end_sweep(&mut self) {
        if self.sweep > 0 {
            let step = PRICE_STEP.min(self.penalty as i32);
            self.prices.iter_mut().zip(&self.excess).for_each(|(price, excess)| *price += step * excess);
            self.penalty *= 1.125;
        }
        self.sweep += 1;
    }

    /// The rows, once trades have made every slot exactly full.
    pub(super) fn level(mut self, layout: &Layout, columns: &[u16], budget: &Budget) -> Result<Vec<Vec<u8>>, Limit> {
        // Columns cross bands, so their counts are left as they were.
        let mut uncounted = vec![0; layout.side];
        let (stacks, slots, mut is_stuck) = (self.stacks.clone(), self.excess.len(), false);
        for _ in 0..50 * layout.height.pow(2) as i32 + self.excess.iter().map(|excess| excess.abs()).sum::<i32>() {
            budget.check()?;
            let start = self.rng.below(slots);
            let Some(slot) = (start..slots).chain(0..start).find(|&slot| self.excess[slot] > 0) else {
                return Ok(self.rows);
            };
            let (stack, row, mut best) = (slot / self.stride, slot % self.stride, (i32::MAX, 0, Vec::new()));
            // Two stacks can pass an excess to and fro for ever, so now and then it goes by way of a third.
            let detour = (is_stuck && self.rng.below(3) == 0).then(|| stacks[self.rng.below(stacks.len())]);
            for &other in stacks.iter().filter(|&&other| other != stack) {
                if detour.map_or(self.excess[other * self.stride + row] < 0, |detour| detour == other) {
                    self.trade(layout, [stack, other], row, columns, &mut best);
                }
            }
            let (cost, other, symbols) = best;
            is_stuck = cost >= UNMENDED[0];
            for symbol in symbols {
                for (stack, row) in [(stack, self.rows[other][symbol]), (other, self.rows[stack][symbol])] {
                    self.count(layout, symbol, stack, -1, &mut uncounted);
                    self.rows[stack][symbol] = row;
                    self.count(layout, symbol, stack, 1, &mut uncounted);
                }
            }
        }
        Err(Limit::NoMethod)
    }

    /// Improves on `best` with a chain of symbols that takes one out of `row` in `stack`, by Dijkstra's method.
    fn trade(&mut self, layout: &Layout, [stack, other]: [usize; 2], row: usize, columns: &[u16], best: &mut Trade) {
        // The cost of reaching each row, and the last symbol on the way.
        let (mut reached, mut open) = (vec![(i32::MAX, 0); layout.height], vec![true; layout.height]);
        reached[row].0 = 0;
        while let Some(from) = (0..layout.height).filter(|&row| open[row]).min_by_key(|&row| reached[row].0)
            && reached[from].0 < best.0
        {
            open[from] = false;
            let excess = |stack: usize| self.excess[stack * self.stride + from];
            let unmended = UNMENDED[usize::from(excess(stack) < 0) + usize::from(excess(other) > 0)];
            let cost = reached[from].0 + unmended + self.rng.below(unmended as usize / 10) as i32;
            if from != row && cost < best.0 {
                let way_back = successors(Some(from), |&at| Some(self.rows[stack][reached[at].1].into()));
                *best = (cost, other, way_back.take_while(|&at| at != row).map(|at| reached[at].1).collect());
            }
            for symbol in memchr::memchr_iter(from as u8, &self.rows[stack]) {
                let (to, columns) = (usize::from(self.rows[other][symbol]), &columns[symbol * layout.side..]);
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
            for col in common(blanks, lacking) {
                worth += self.gain(self.options[(left + col) * self.stride + row] - counted);
                if !layout.allowed[stack].contains(self.top + other, col) {
                    worth += self.gain(columns[left + col].saturating_sub(counted));
                }
            }
            worth - self.prices[stack * self.stride + row]
        };
        worth(from, to, 1) - worth(to, from, 0)
    }
}
