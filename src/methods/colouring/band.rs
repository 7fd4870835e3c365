//! Stage one: in a band, choose the row in which each box gets each symbol that it lacks.

use super::plan::{LONER, Plan};
use crate::engine::rng::Rng;
use crate::engine::simd::Simd;
use crate::methods::stages::{Allowance, Edge, GIVEN, Layout, Miss, bits};

/// A slot this many symbols ahead of an even pace takes no more from its own cluster.
const MOST_LEAD: f32 = 1.5;
/// What it is worth, on the scale of [`EASE`], to serve a slot that is one symbol further behind.
const LAG_WEIGHT: f32 = 0.1;

/// For each box, and then each symbol, a row of the band or [`GIVEN`].
pub(super) fn assign(
    layout: &Layout,
    band: usize,
    plans: &[Plan],
    allowance: &mut Allowance,
    rng: &mut Rng,
) -> Result<Vec<u8>, Miss> {
    let mut band = Band::new(layout, band, plans);
    let mut symbols: Vec<usize> = (0..band.side).collect();
    rng.shuffle(&mut symbols);
    for (done, &symbol) in symbols.iter().enumerate() {
        allowance.poll(band.height * band.height)?;
        band.progress = (done + 1) as f32 / band.side as f32;
        let (rows, boxes) = band.pair_within_clusters(symbol, rng);
        Simd::best().run(
            #[inline(always)]
            || pair_by_merit(&mut band, symbol, rows, boxes, rng),
        );
    }
    band.level(None, allowance, rng)?;
    Ok(band.row_of)
}

/// Colours that a vertex must use, but that no edge at it can take. A large grid has so many vertices that even so rare
/// a fault is likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gap {
    stack: usize,
    vertex: usize,
    /// Folded as in [`Plan::sketch`].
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
    allowance: &mut Allowance,
    rng: &mut Rng,
) -> Result<(), Miss> {
    let (side, height, stack) = (layout.side, layout.height, gap.stack);
    let others = if gap.vertex < side { side..2 * side } else { 0..side };
    let mut edges: Vec<(usize, usize)> = others
        .filter(|&other| plans[stack].sketch[other] & gap.colours != 0)
        .map(|other| (gap.vertex.min(other), gap.vertex.max(other) - side))
        .collect();
    rng.shuffle(&mut edges);
    let trade = edges.into_iter().find_map(|(row, symbol)| {
        let row_in = |stack: usize| bands[row / height][stack * side + symbol];
        let other = (0..height).find(|&other| usize::from(row_in(other)) == row % height)?;
        (row_in(stack) != GIVEN).then_some((row, symbol, other, row_in(stack)))
    });
    let Some((row, symbol, other, old_row)) = trade else { return Ok(()) };
    let mut band = Band::new(layout, row / height, plans);
    for (at, &row) in bands[row / height].iter().enumerate().filter(|(_, row)| **row != GIVEN) {
        band.put(at % side, at / side, row.into());
    }
    band.put(symbol, other, old_row.into());
    band.put(symbol, stack, row % height);
    band.level(Some(symbol), allowance, rng)?;
    bands[row / height] = band.row_of;
    Ok(())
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
    /// Scratch space for the merits of one symbol's pairs.
    merits: Vec<f32>,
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
        let mut slots = Vec::with_capacity(height * height);
        let mut cluster_rows: Vec<_> = plans.iter().map(|plan| vec![0; plan.spares.len()]).collect();
        for (stack, plan) in plans.iter().enumerate() {
            for row in 0..height {
                let vertex = band * height + row;
                if let Some(rows) = cluster_rows[stack].get_mut(usize::from(plan.cluster_of[vertex])) {
                    *rows |= 1 << row;
                }
                slots.push(Slot { end: end(plan, vertex), blanks: plan.allowed.len(vertex) as i32, filled: 0 });
            }
        }
        let mut symbols = Vec::with_capacity(side * height);
        (side..2 * side).for_each(|vertex| symbols.extend(plans.iter().map(|plan| end(plan, vertex))));
        let (row_of, merits) = (vec![GIVEN; height * side], Vec::new());
        Self { height, side, lacking, row_of, slots, symbols, cluster_rows, progress: 0.0, merits }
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

    /// How easy stage two will find this edge to colour.
    #[inline(always)]
    fn ease(&self, symbol: usize, stack: usize, row: usize) -> f32 {
        let (row, symbol) = (self.slots[stack * self.height + row].end, self.symbols[symbol * self.height + stack]);
        if row.cluster == symbol.cluster && row.cluster != LONER {
            return 0.0;
        }
        EASE[(row.sketch & symbol.sketch).count_ones() as usize]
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

    /// Makes every slot exactly full, by letting two boxes trade the rows in which they have a symbol, but not
    /// the `pinned` one.
    fn level(&mut self, pinned: Option<usize>, allowance: &mut Allowance, rng: &mut Rng) -> Result<(), Miss> {
        let height = self.height;
        let excess = |band: &Self, slot: usize| band.slots[slot].filled - band.slots[slot].blanks;
        let mut crowded: Vec<usize> = (0..height * height).filter(|&slot| excess(self, slot) > 0).collect();
        let (mut roomy, mut heat) = (Vec::new(), 0.1);
        while !crowded.is_empty() {
            let slot = crowded.swap_remove(rng.below(crowded.len()));
            if excess(self, slot) <= 0 {
                continue;
            }
            allowance.spend(4 + self.side / 16)?;
            let (stack, row) = (slot / height, slot % height);
            // The longer this takes, the worse the trades that will do.
            heat += 0.2 / (height * height) as f32;
            let detour = (heat > 1.0 && rng.below(8) == 0).then(|| rng.below(height)).filter(|&other| other != stack);
            roomy.clear();
            let first = rng.below(height);
            let others = (first..height).chain(0..first).filter(|&other| excess(self, other * height + row) < 0);
            roomy.extend(others.take(2).chain(detour));
            let mut best = (f32::MIN, None);
            let symbols = memchr::memchr_iter(row as u8, &self.row_of[stack * self.side..][..self.side]);
            for symbol in symbols.filter(|&symbol| Some(symbol) != pinned) {
                for &other in roomy.iter().filter(|&&other| self.lacking[symbol][1] >> other & 1 == 1) {
                    let other_row = usize::from(self.row_of[other * self.side + symbol]);
                    let helped = i32::from(excess(self, other * height + other_row) > 0)
                        + i32::from(excess(self, stack * height + other_row) < 0);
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
        Ok(())
    }
}

/// The worth of an edge by the length of its list of colours: short lists cost much, and an empty one is fatal.
const EASE: [f32; 65] = {
    let mut ease = [-1000.0; 65];
    let mut length = 1;
    while length < ease.len() {
        ease[length] = -8.0 / length as f32;
        length += 1;
    }
    ease
};

/// Pairs the remaining rows and boxes of a symbol: greedily, and then by trades between two boxes.
#[inline(always)]
fn pair_by_merit(band: &mut Band, symbol: usize, rows: u128, boxes: u128, rng: &mut Rng) {
    let (rows, mut boxes): (Vec<_>, Vec<_>) = (bits(rows).collect(), bits(boxes).collect());
    rng.shuffle(&mut boxes);
    let count = rows.len();
    let mut merits = std::mem::take(&mut band.merits);
    merits.clear();
    for &stack in &boxes {
        for &row in &rows {
            merits.push(band.ease(symbol, stack, row) + LAG_WEIGHT * band.lag(stack, row));
        }
    }
    let merit = |stack: usize, row: usize| merits[stack * count + row];
    let mut chosen: Vec<usize> = (0..count).collect();
    for a in 0..count {
        let best = (a..count).map(|b| (merit(a, chosen[b]), b)).reduce(|x, y| if y.0 > x.0 { y } else { x });
        chosen.swap(a, best.map_or(a, |best| best.1));
    }
    for a in (0..count).rev() {
        for b in 0..a {
            if merit(a, chosen[b]) + merit(b, chosen[a]) > merit(a, chosen[a]) + merit(b, chosen[b]) {
                chosen.swap(a, b);
            }
        }
    }
    boxes.iter().zip(chosen).for_each(|(&stack, row)| band.put(symbol, stack, rows[row]));
    band.merits = merits;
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
        let row = if let Some(row) = bits(self.choices[stack] & self.free_rows).next() {
            self.free_rows ^= 1 << row;
            Some(row)
        } else if depth > 0 {
            bits(self.choices[stack])
                .find(|&row| usize::from(self.box_of[row]) != stack && self.extend(self.box_of[row].into(), depth - 1))
        } else {
            None
        };
        row.inspect(|&row| self.box_of[row] = stack as u8).is_some()
    }
}
