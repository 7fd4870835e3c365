//! Choosing the rows: the plan that leaves the stacks most options.
//!
//! The *worth* of a plan is the sum of `ln(options − ½)` over the constraints of every stack. With all else fixed, the
//! best way for one symbol to pair the rows and the boxes of one band is a linear assignment. Sweeps solve those in
//! turn, while a price and a rising penalty bring each slot near to as many symbols as it has blanks. All sums are in
//! integers and the order is fixed, so every machine and thread count derives the same plan.

use rayon::prelude::*;

use super::band::{Band, Bias};
use super::plan::Plan;
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::engine::simd::Simd;
use crate::methods::stages::Layout;

const SWEEPS: usize = 30;
/// The penalty for each symbol too many in a slot grows by an eighth a sweep, from this. A unit of worth is 512.
const FIRST_PENALTY: f32 = 4.0;
/// The most that a price moves in a sweep, for each symbol too many.
const PRICE_STEP: i32 = 15;
/// Costs are blurred by up to this at first, so that choosing again gives another plan.
const NOISE: usize = 100;

pub(super) struct RowChoice {
    /// The stacks whose rows may change.
    pub(super) stacks: Vec<usize>,
    plan: Plan,
    bands: Vec<Band>,
    /// For each symbol, and then each column, the options that it has there.
    column_options: Vec<u16>,
    steps: usize,
    penalty: f32,
}

impl RowChoice {
    pub(super) fn bytes_needed(layout: &Layout) -> usize {
        4 * layout.side * layout.side + layout.width * Band::bytes_needed(layout)
    }

    pub(super) fn new(layout: &Layout, plan: Plan, stacks: Vec<usize>, seed: u64) -> Self {
        let band = |number| Band::new(layout, number, &stacks, Rng::stream(seed, number as u64));
        let bands = (0..layout.width).into_par_iter().map(band).collect();
        Self { column_options: vec![0; plan.len()], stacks, plan, bands, steps: 0, penalty: FIRST_PENALTY }
    }

    /// The first sweep only counts the options of the plan as it stands.
    pub(super) fn is_swept(&self, layout: &Layout) -> bool {
        self.steps > (1 + SWEEPS) * layout.width - 1
    }

    /// Part of a sweep, and its work. Bands on different symbols share nothing, so each takes another group of them.
    pub(super) fn step(&mut self, layout: &Layout) -> u64 {
        let (height, side, stacks) = (layout.height, layout.side, self.stacks.as_slice());
        let (sweep, phase) = (self.steps / layout.width, self.steps % layout.width);
        let bias =
            Bias { penalty: self.penalty as i32, noise: 1 + NOISE * (SWEEPS / 2).saturating_sub(sweep) * 2 / SWEEPS };
        let groups = self.plan.chunks_mut(height * side).zip(self.column_options.chunks_mut(height * side));
        let mut groups: Vec<_> = groups.enumerate().collect();
        groups.rotate_left(phase);
        self.bands.par_iter_mut().zip(groups).for_each(|(band, (group, (plan, columns)))| {
            let symbols = (group * height..).zip(plan.chunks_mut(side).zip(columns.chunks_mut(side)));
            Simd::best().run(
                #[inline(always)]
                || {
                    for (symbol, (boxes, columns)) in symbols {
                        let rows = &mut boxes[band.top..][..height];
                        if sweep == 0 {
                            band.enter(layout, symbol, stacks, rows, columns);
                        } else {
                            band.choose(layout, symbol, stacks, rows, columns, bias);
                        }
                    }
                },
            );
        });
        self.steps += 1;
        if sweep > 0 && phase + 1 == layout.width {
            self.bands.iter_mut().for_each(|band| band.reprice(bias.penalty.min(PRICE_STEP)));
            self.penalty *= 1.125;
        }
        (side * stacks.len() * (50 + 4 * layout.width + 4 * stacks.len())) as u64
    }

    /// The plan with every slot exactly full, if one is found.
    pub(super) fn level(&self, layout: &Layout, budget: &Budget) -> Result<Option<Plan>, Limit> {
        let level = |band: &Band| {
            let in_box = |stack| self.plan.chunks(layout.side).map(|boxes| boxes[band.top + stack]).collect();
            let rows = (0..layout.height).map(in_box).collect();
            band.clone().level(layout, &self.stacks, rows, &self.column_options, budget)
        };
        let bands: Option<Vec<_>> = self.bands.par_iter().map(level).collect::<Result<_, _>>()?;
        let plan = |bands: Vec<Vec<Vec<u8>>>| {
            let bands = &bands;
            (0..layout.side).flat_map(|symbol| bands.iter().flatten().map(move |rows| rows[symbol])).collect()
        };
        Ok(bands.map(plan))
    }
}
