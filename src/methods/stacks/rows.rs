//! Choosing the rows: the plan that leaves the stacks most options.
//!
//! The *worth* of a plan is the sum of `ln(options − ½)` over the constraints of every stack. With all else fixed, the
//! best way for one symbol to pair the rows and the boxes of one band is a linear assignment. Sweeps solve those in
//! turn, while a price and a rising penalty bring each slot near to as many symbols as it has blanks. All sums are in
//! integers and the order is fixed, so every machine and thread count derives the same plan.

use rayon::prelude::*;

use super::band::{Band, SWEEPS};
use super::plan::Plan;
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::rng::Rng;
use crate::methods::stages::Layout;
use crate::methods::{Miss, Turn};
use crate::simd::vectorised;

pub(super) struct RowChoice {
    /// The stacks whose rows may change.
    pub(super) stacks: Vec<usize>,
    bands: Vec<Band>,
    /// For each symbol, and then each column, the options that it has there.
    column_options: Vec<u16>,
    steps: usize,
    _memory: Reservation,
}

impl RowChoice {
    pub(super) fn new(
        layout: &Layout,
        plan: &Plan,
        stacks: Vec<usize>,
        seed: u64,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let _memory = budget.reserve(4 * plan.len() + layout.width * Band::bytes_needed(layout))?;
        let band = |number| Band::new(layout, number, plan, &stacks, Rng::stream(seed, number as u64));
        let bands = (0..layout.width).map(band).collect();
        Ok(Self { stacks, bands, column_options: vec![0; plan.len()], steps: 0, _memory })
    }

    /// Says whether the sweeps were done within the turn. Bands on different symbols share nothing, so in a step each
    /// takes another group of them.
    pub(super) fn sweep(&mut self, layout: &Layout, turn: &mut Turn<'_>) -> bool {
        let (&Layout { height, width, side, .. }, stacks) = (layout, self.stacks.len());
        while self.steps < (1 + SWEEPS) * width {
            let mut groups: Vec<_> = self.column_options.chunks_mut(height * side).enumerate().collect();
            groups.rotate_left(self.steps % width);
            self.bands.par_iter_mut().zip(groups).for_each(|(band, (group, columns))| {
                vectorised!(_ => {
                    for (symbol, columns) in (group * height..).zip(columns.chunks_mut(side)) {
                        band.choose(layout, symbol, columns);
                    }
                });
            });
            self.steps += 1;
            if self.steps.is_multiple_of(width) {
                self.bands.iter_mut().for_each(Band::end_sweep);
            }
            if !turn.spend((side * stacks * (50 + 4 * width + 4 * stacks) / turn.threads) as u64) {
                return false;
            }
        }
        true
    }

    /// The plan with every slot exactly full.
    pub(super) fn level(&self, layout: &Layout, budget: &Budget) -> Result<Plan, Miss> {
        let bands = self.bands.par_iter().map(|band| band.clone().level(layout, &self.column_options, budget));
        let boxes = bands.collect::<Result<Vec<_>, _>>()?.concat();
        Ok((0..layout.side).flat_map(|symbol| boxes.iter().map(move |rows| rows[symbol])).collect())
    }
}
