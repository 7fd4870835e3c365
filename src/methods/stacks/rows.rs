//! Choosing the rows: the plan that leaves the stacks most options.
//!
//! The *worth* of a plan is the sum of `ln(options − ½)` over the constraints of every stack. With all else fixed, the
//! best way for one symbol to pair the rows and the boxes of one band is a linear assignment. Sweeps solve those in
//! turn, while a price and a rising penalty bring each slot near to as many symbols as it has blanks. All sums are in
//! integers and the order is fixed, so every machine and thread count derives the same plan.

use rayon::prelude::*;

use super::band::{Band, SWEEPS};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::rng::Rng;
use crate::methods::Turn;
use crate::methods::stages::{Edge, GIVEN, Layout, bits};
use crate::simd::vectorised;

/// For each symbol, and then each box, the row of the band in which the box gets it, or [`GIVEN`].
pub(super) type Plan = Vec<u8>;

impl Layout {
    /// It pairs rows and boxes in order, and so leaves slots overfull.
    pub(super) fn unlevelled_plan(&self) -> Plan {
        let mut plan = vec![GIVEN; self.side * self.side];
        for band in 0..self.width {
            for (plan, [rows, stacks]) in plan.chunks_mut(self.side).zip(self.lacking_in_band(band)) {
                bits(rows).zip(bits(stacks)).for_each(|(row, stack)| plan[band * self.height + stack] = row as u8);
            }
        }
        plan
    }

    /// The open cells of a stack, which are as many as its edges.
    pub(super) fn cells(&self, stack: usize) -> usize {
        (0..self.side).map(|row| self.allowed[stack].len(row)).sum()
    }

    /// By symbol, and then by band, so that every plan lists them in the same order.
    pub(super) fn edges(&self, plan: &Plan, stack: usize) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (boxes, symbol) in plan.chunks(self.side).zip(self.side as u16..) {
            let rows = boxes.chunks(self.height).map(|band| band[stack]).zip((0..).step_by(self.height));
            let open = rows.filter(|&(row, _)| row != GIVEN);
            edges.extend(open.map(|(row, top): (u8, usize)| [top as u16 + u16::from(row), symbol]));
        }
        edges
    }

    /// Whether `plan` hands out the same rows to the same boxes as any other, in an order that fills each slot exactly.
    pub(super) fn is_level(&self, plan: &Plan) -> bool {
        let other = &self.unlevelled_plan();
        let rows = |band: &[u8]| band.iter().fold(0, |rows, &row| rows | 1_u128.unbounded_shl(row.into()));
        let fills_slots = |stack| {
            let mut loads = vec![0; self.side];
            self.edges(plan, stack).iter().for_each(|&[row, _]| loads[usize::from(row)] += 1);
            loads.into_iter().enumerate().all(|(row, load)| load == self.allowed[stack].len(row))
        };
        plan.len() == other.len()
            && plan.iter().zip(other).all(|(&a, &b)| (a == GIVEN) == (b == GIVEN))
            && plan.chunks(self.height).zip(other.chunks(self.height)).all(|(a, b)| rows(a) == rows(b))
            && (0..self.height).all(fills_slots)
    }
}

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
    pub(super) fn level(&self, layout: &Layout, budget: &Budget) -> Result<Plan, Limit> {
        let bands = self.bands.par_iter().map(|band| band.clone().level(layout, &self.column_options, budget));
        let boxes = bands.collect::<Result<Vec<_>, _>>()?.concat();
        Ok((0..layout.side).flat_map(|symbol| boxes.iter().map(move |rows| rows[symbol])).collect())
    }
}
