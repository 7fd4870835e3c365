//! The pieces of one attempt at a grid. Each depends on the seed, and not on the threads.

use std::iter::repeat_n;

use rayon::prelude::*;

use super::clusters::Clusters;
use super::plan::Plan;
use super::{band, stack};
use crate::engine::control::Budget;
use crate::engine::rng::Rng;
use crate::methods::stages::{Allowance, Layout, Miss, first_success};

/// Tries at a stack with clusters, and then as many without.
const ATTEMPTS: usize = 6;
/// Steps for each cell of a stack or band, at the lowest effort.
const CLUSTERED_STEPS: usize = 30;
const LONG_STEPS: usize = 2000;

/// Each kind of work draws its own random numbers, so that the order of the threads does not matter.
enum Stream {
    Plan,
    Assign,
    Fill,
    CloseGaps,
}

pub(super) struct Attempt<'a> {
    pub(super) layout: &'a Layout,
    pub(super) seed: u64,
    /// The second and the third each have twice the steps of the one before.
    pub(super) effort: u32,
    pub(super) budget: &'a Budget,
}

impl Attempt<'_> {
    pub(super) fn plans(&self) -> Result<Vec<Plan>, Miss> {
        let plan = |stack| {
            self.budget.check()?;
            Ok(Plan::new(self.layout, stack, &mut self.rng(Stream::Plan, stack)))
        };
        (0..self.layout.height).into_par_iter().map(plan).collect()
    }

    /// Stage one for one band.
    pub(super) fn assign(&self, band: usize, plans: &[Plan]) -> Result<Vec<u8>, Miss> {
        let (mut allowance, mut rng) = (self.allowance(CLUSTERED_STEPS), self.rng(Stream::Assign, band));
        band::assign(self.layout, band, plans, &mut allowance, &mut rng)
    }

    /// Mending one gap may open another. More gaps than rows are no accident, and stage two will soon fail on them.
    pub(super) fn close_gaps(&self, plans: &[Plan], bands: &mut [Vec<u8>]) -> Result<(), Miss> {
        let mut rng = self.rng(Stream::CloseGaps, 0);
        for _ in 0..ATTEMPTS {
            let find = |(stack, plan)| {
                self.budget.check()?;
                Ok(band::gaps(self.layout, stack, plan, bands))
            };
            let gaps = plans.par_iter().enumerate().map(find).collect::<Result<Vec<_>, Miss>>()?.concat();
            if gaps.is_empty() || gaps.len() > self.layout.side {
                break;
            }
            for gap in gaps {
                band::mend(self.layout, gap, plans, bands, &mut self.allowance(CLUSTERED_STEPS), &mut rng)?;
            }
        }
        Ok(())
    }

    /// Stage two: the cells of one stack. A fresh start cures more than a longer search does.
    pub(super) fn fill(&self, stack: usize, plan: &Plan, bands: &[Vec<u8>]) -> Result<Vec<u16>, Miss> {
        let edges = &band::edges(self.layout, stack, bands);
        let (mut rng, recipe) = (self.rng(Stream::Fill, stack), plan.recipe);
        let (clustered, plain) = (Clusters::new(plan, edges), Clusters::none(plan));
        let steps = if recipe.is_reinforced() { LONG_STEPS } else { CLUSTERED_STEPS };
        let with_clusters = repeat_n((&clustered, steps), if recipe.clusters > 0 { ATTEMPTS } else { 0 });
        let without = repeat_n((&plain, LONG_STEPS), if recipe.plain { ATTEMPTS } else { 0 });
        let attempts = with_clusters
            .chain(without)
            .map(|(clusters, steps)| stack::colour(plan, edges, clusters, &mut self.allowance(steps), &mut rng));
        let mut cells = self.layout.stack(stack).as_standard_layout().into_owned().into_raw_vec_and_offset().0;
        first_success(attempts)?.write(&mut cells);
        Ok(cells)
    }

    fn allowance(&self, steps_per_cell: usize) -> Allowance<'_> {
        let cells = self.layout.side * self.layout.width;
        // Long attempts are mostly for small stacks. A large one that they can finish at all is soon finished.
        let steps = (steps_per_cell * cells).min(8_000_000) + CLUSTERED_STEPS * cells;
        Allowance::new(steps << self.effort.min(2), self.budget)
    }

    fn rng(&self, stream: Stream, part: usize) -> Rng {
        Rng::stream(Rng::stream(self.seed, self.effort.into()).next_u64(), (stream as u64) << 32 | part as u64)
    }
}
