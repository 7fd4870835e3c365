//! Stage one: in a band, choose the row in which each box gets each symbol that it lacks.

use super::plan::{LONER, Plan};
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::methods::stages::{self, Edge, GIVEN, Layout, Trial, bits};
use crate::simd::vectorised;

/// A slot this many symbols ahead of an even pace takes no more from its own cluster.
const MOST_LEAD: f32 = 1.5;
/// What it is worth, on the scale of [`Band::ease`], to serve a slot that is one symbol further behind.
const LAG_WEIGHT: f32 = 0.1;
/// Assignments are in integers, with this many to one of that scale.
const COST_UNIT: f32 = 200.0;

/// For each box, and then each symbol, a row of the band or [`GIVEN`].
pub(super) fn assign(layout: &Layout, band: usize, plans: &[Plan], trial: &mut Trial) -> Result<Vec<u8>, Limit> {
    let (mut band, mut costs) = (Band::new(layout, band, plans), Vec::new());
    for (done, symbol) in trial.rng.permutation(0..band.side).into_iter().enumerate() {
        trial.poll(band.height * band.height)?;
        band.progress = (done + 1) as f32 / band.side as f32;
        let (rows, boxes) = band.pair_within_clusters(symbol, &mut trial.rng);
        vectorised!(_ => band.pair_by_merit(symbol, rows, boxes, &mut costs));
    }
    band.level(None, trial)
}

/// A *gap* is a vertex with colours that it must use, but that no edge at it can take. They are folded as in
/// [`Plan::sketch`]. A large grid has so many vertices that even so rare a fault is likely.
pub(super) struct Gap {
    stack: usize,
    vertex: usize,
    colours: u64,
}

pub(super) fn gaps(layout: &Layout, stack: usize, plan: &Plan, bands: &[Vec<u8>]) -> Vec<Gap> {
    let mut missing = plan.sketch.clone();
    for [row, symbol] in edges(layout, stack, bands).iter().map(|edge| edge.map(usize::from)) {
        missing[row] &= !plan.sketch[symbol];
        missing[symbol] &= !plan.sketch[row];
    }
    let gaps = missing.into_iter().enumerate().map(|(vertex, colours)| Gap { stack, vertex, colours });
    gaps.filter(|gap| gap.colours != 0).collect()
}

/// Tries to give the vertex of a gap an edge that closes it, by changing the assignment of one band.
pub(super) fn mend(
    layout: &Layout,
    gap: Gap,
    plans: &[Plan],
    bands: &mut [Vec<u8>],
    trial: &mut Trial,
) -> Result<(), Limit> {
    let (&Layout { side, height, .. }, Gap { stack, vertex, colours }) = (layout, gap);
    let others = trial.rng.permutation(if vertex < side { side..2 * side } else { 0..side });
    let trade = others.into_iter().filter(|&other| plans[stack].sketch[other] & colours != 0).find_map(|other| {
        let (row, symbol) = (vertex.min(other), vertex.max(other) - side);
        let row_in = |stack: usize| bands[row / height][stack * side + symbol];
        let other = (0..height).find(|&other| usize::from(row_in(other)) == row % height)?;
        (row_in(stack) != GIVEN).then_some((row / height, symbol, other))
    });
    let Some((number, symbol, other)) = trade else { return Ok(()) };
    let mut band = Band::new(layout, number, plans);
    bands[number].swap(stack * side + symbol, other * side + symbol);
    for (at, &row) in bands[number].iter().enumerate().filter(|(_, row)| **row != GIVEN) {
        band.put(at % side, at / side, row.into());
    }
    band.level(Some(symbol), trial).map(|rows| bands[number] = rows)
}

/// The edges that the assignments of all bands give one stack.
pub(super) fn edges(layout: &Layout, stack: usize, bands: &[Vec<u8>]) -> Vec<Edge> {
    let side = layout.side;
    let mut edges = Vec::with_capacity(side * bands.len());
    for (band, row_of) in bands.iter().enumerate() {
        let top = (band * layout.height) as u16;
        let assigned = row_of[stack * side..][..side].iter().enumerate().filter(|(_, row)| **row != GIVEN);
        edges.extend(assigned.map(|(symbol, &row)| [top + u16::from(row), (side + symbol) as u16]));
    }
    edges
}

/// Has as many boxes as rows. Slots are numbered by box, and then by row.
struct Band {
    height: usize,
    side: usize,
    /// For each symbol, the rows and the boxes that lack it.
    lacking: Vec<[u128; 2]>,
    row_of: Vec<u8>,
    slots: Vec<Slot>,
    /// For each symbol, and then each box.
    symbols: Vec<End>,
    /// For each box, and then each cluster of its stack, the rows in that cluster.
    cluster_rows: Vec<Vec<u128>>,
    /// The share of the symbols dealt so far.
    progress: f32,
}

/// What the plan of a stack says about a row or a symbol.
#[derive(Clone, Copy)]
struct End {
    sketch: u64,
    cluster: u8,
}

struct Slot {
    end: End,
    blanks: i32,
    filled: i32,
}

impl Band {
    fn new(layout: &Layout, band: usize, plans: &[Plan]) -> Self {
        let (height, side, lacking) = (layout.height, layout.side, layout.lacking_in_band(band));
        let end = |plan: &Plan, vertex: usize| End { sketch: plan.sketch[vertex], cluster: plan.cluster_of[vertex] };
        let (mut slots, mut symbols) = (Vec::new(), Vec::with_capacity(side * height));
        let mut cluster_rows: Vec<_> = plans.iter().map(|plan| vec![0; plan.spares.len()]).collect();
        for (plan, cluster_rows) in plans.iter().zip(&mut cluster_rows) {
            for (row, vertex) in (0..height).zip(band * height..) {
                if let Some(rows) = cluster_rows.get_mut(usize::from(plan.cluster_of[vertex])) {
                    *rows |= 1 << row;
                }
                slots.push(Slot { end: end(plan, vertex), blanks: plan.allowed.len(vertex) as i32, filled: 0 });
            }
        }
        (side..2 * side).for_each(|vertex| symbols.extend(plans.iter().map(|plan| end(plan, vertex))));
        Self { height, side, lacking, row_of: vec![GIVEN; height * side], slots, symbols, cluster_rows, progress: 0.0 }
    }

    #[inline]
    fn put(&mut self, symbol: usize, stack: usize, row: usize) {
        let old = std::mem::replace(&mut self.row_of[stack * self.side + symbol], row as u8);
        if old != GIVEN {
            self.slots[stack * self.height + usize::from(old)].filled -= 1;
        }
        self.slots[stack * self.height + row].filled += 1;
    }

    /// How many symbols a slot is behind an even pace.
    #[inline]
    fn lag(&self, stack: usize, row: usize) -> f32 {
        let slot = &self.slots[stack * self.height + row];
        slot.blanks as f32 * self.progress - slot.filled as f32
    }

    /// How easy stage two will find this edge to colour. A short list of colours costs much, and an empty one is fatal.
    #[inline(always)]
    fn ease(&self, symbol: usize, stack: usize, row: usize) -> f32 {
        let (row, symbol) = (self.slots[stack * self.height + row].end, self.symbols[symbol * self.height + stack]);
        let is_inner = row.cluster == symbol.cluster && row.cluster != LONER;
        if is_inner { 0.0 } else { -8.0 / ((row.sketch & symbol.sketch).count_ones() as f32 + 0.008) }
    }

    /// Pairs boxes with rows of the symbol's own cluster there. Returns the rows and boxes left over.
    fn pair_within_clusters(&mut self, symbol: usize, rng: &mut Rng) -> (u128, u128) {
        let [rows, boxes] = self.lacking[symbol];
        let mut pairing = Pairing { choices: [0; 128], box_of: [0; 128], free_rows: rows };
        let (mut free_boxes, later) = (boxes, u128::MAX << rng.below(self.height));
        for stack in bits(boxes & later).chain(bits(boxes & !later)) {
            let cluster = usize::from(self.symbols[symbol * self.height + stack].cluster);
            let Some(&cluster_rows) = self.cluster_rows[stack].get(cluster) else { continue };
            let due = bits(cluster_rows & rows).map(|row| u128::from(self.lag(stack, row) > -MOST_LEAD) << row);
            pairing.choices[stack] = due.sum();
            if pairing.extend(stack, 2) {
                free_boxes ^= 1 << stack;
            }
        }
        bits(rows ^ pairing.free_rows).for_each(|row| self.put(symbol, pairing.box_of[row].into(), row));
        (pairing.free_rows, free_boxes)
    }

    /// Pairs the remaining rows and boxes of a symbol, at the least cost.
    #[inline(always)]
    fn pair_by_merit(&mut self, symbol: usize, rows: u128, boxes: u128, costs: &mut Vec<i32>) {
        let (rows, boxes): (Vec<_>, Vec<_>) = (bits(rows).collect(), bits(boxes).collect());
        costs.clear();
        for &stack in &boxes {
            for &row in &rows {
                costs.push((-COST_UNIT * (self.ease(symbol, stack, row) + LAG_WEIGHT * self.lag(stack, row))) as i32);
            }
        }
        let takers = stages::assign(costs, rows.len());
        rows.into_iter().zip(takers).for_each(|(row, taker)| self.put(symbol, boxes[usize::from(taker)], row));
    }

    /// Makes every slot exactly full, by letting two boxes trade the rows in which they have a symbol, but not
    /// the `pinned` one.
    fn level(mut self, pinned: Option<usize>, trial: &mut Trial) -> Result<Vec<u8>, Limit> {
        let height = self.height;
        let excess = |band: &Self, slot: usize| band.slots[slot].filled - band.slots[slot].blanks;
        let mut crowded: Vec<usize> = (0..height * height).filter(|&slot| excess(&self, slot) > 0).collect();
        let (mut roomy, mut heat) = (Vec::new(), 0.1);
        while !crowded.is_empty() {
            let slot = crowded.swap_remove(trial.rng.below(crowded.len()));
            if excess(&self, slot) <= 0 {
                continue;
            }
            trial.spend(4 + self.side / 16)?;
            let (stack, row, rng) = (slot / height, slot % height, &mut trial.rng);
            // The longer this takes, the worse the trades that will do.
            heat += 0.2 / (height * height) as f32;
            let detour = (heat > 1.0 && rng.below(8) == 0).then(|| rng.below(height)).filter(|&other| other != stack);
            roomy.clear();
            let first = rng.below(height);
            let others = (first..height).chain(0..first).filter(|&other| excess(&self, other * height + row) < 0);
            roomy.extend(others.take(2).chain(detour));
            let mut best = (f32::MIN, None);
            let symbols = memchr::memchr_iter(row as u8, &self.row_of[stack * self.side..][..self.side]);
            for symbol in symbols.filter(|&symbol| Some(symbol) != pinned) {
                for &other in roomy.iter().filter(|&&other| self.lacking[symbol][1] >> other & 1 == 1) {
                    let other_row = usize::from(self.row_of[other * self.side + symbol]);
                    let helped = i32::from(excess(&self, other * height + other_row) > 0)
                        + i32::from(excess(&self, stack * height + other_row) < 0);
                    let eased = self.ease(symbol, stack, other_row) + self.ease(symbol, other, row)
                        - self.ease(symbol, stack, row)
                        - self.ease(symbol, other, other_row);
                    let merit = eased + 0.5 * helped as f32 - heat * (1.0 - rng.unit()).ln();
                    if merit > best.0 {
                        best = (merit, Some((symbol, other, other_row)));
                    }
                }
            }
            if let Some((symbol, other, other_row)) = best.1.filter(|_| best.0 > -1.0) {
                self.put(symbol, stack, other_row);
                self.put(symbol, other, row);
                crowded.extend([stack * height + other_row, other * height + row]);
            }
            crowded.push(slot);
        }
        Ok(self.row_of)
    }
}

/// A matching of boxes with rows.
struct Pairing {
    choices: [u128; 128],
    box_of: [u8; 128],
    free_rows: u128,
}

impl Pairing {
    /// Finds a box a row, moving up to `depth` other boxes along.
    fn extend(&mut self, stack: usize, depth: u32) -> bool {
        let row = bits(self.choices[stack] & self.free_rows).next().inspect(|row| self.free_rows ^= 1 << row);
        let mut held = bits(if depth > 0 { self.choices[stack] } else { 0 });
        let can_move =
            |&row: &usize| usize::from(self.box_of[row]) != stack && self.extend(self.box_of[row].into(), depth - 1);
        let row = row.or_else(|| held.find(can_move));
        row.inspect(|&row| self.box_of[row] = stack as u8).is_some()
    }
}
