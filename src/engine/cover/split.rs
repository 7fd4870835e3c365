//! Splitting the open part of a cover into components, which share no constraint and so are solved apart.

use rayon::prelude::*;

use super::{CELL, Cover, Live, NONE};
use crate::engine::control::Budget;
use crate::engine::singles::Halt;
use crate::model::EXTRA;

impl Live {
    /// The components, in the order of their first cells. No single may be pending.
    pub(crate) fn split(&self, budget: &Budget) -> Result<Vec<Cover>, Halt> {
        let cover = self.cover();
        let _memory = budget.reserve(32 * cover.cells())?;
        // Union-find, in which a parent is never higher than its child.
        let mut parents = Vec::from_iter(cover.constraints());
        for (option, &[cell, row, col, in_box]) in (0..).zip(&cover.options) {
            budget.poll(option as usize)?;
            if self.is_alive(option) {
                let mut join = |constraint| {
                    let (one, other) = (root(&mut parents, cell), root(&mut parents, constraint));
                    parents[one.max(other) as usize] = one.min(other);
                };
                [row, col, in_box].iter().for_each(|&constraint| join(constraint));
                cover.extras_of(option).for_each(join);
            }
        }

        // A root is the lowest constraint of its group, so it comes first and its entry can become the component.
        let (mut component_of, mut renumbered) = (parents, vec![0; cover.keys.len()]);
        let mut components: Vec<Vec<u32>> = Vec::new();
        for constraint in cover.constraints().filter(|&constraint| self.is_open(constraint)) {
            let parent = component_of[constraint as usize];
            let component = if parent == constraint { components.len() as u32 } else { component_of[parent as usize] };
            components.resize_with(components.len().max(component as usize + 1), Vec::new);
            component_of[constraint as usize] = component;
            renumbered[constraint as usize] = components[component as usize].len() as u32;
            components[component as usize].push(constraint);
        }

        let renumber = |old: u32| renumbered.get(old as usize).copied().unwrap_or(NONE);
        let extract = |constraints: Vec<u32>| {
            let end_of = |kind| constraints.partition_point(|&constraint| cover.kind(constraint) <= kind);
            let cells = &constraints[..end_of(CELL)];
            // Every option meets one constraint of each usual kind, so a solution needs equal numbers of them.
            if (0..EXTRA).any(|kind| end_of(kind) != (kind + 1) * cells.len()) {
                return Err(Halt::NoSolution);
            }
            let total = cells.iter().map(|&cell| self.counts()[cell as usize] as usize).sum();
            let mut part = Cover::with_room(cover.shape, cells.len(), total, cover.has_extras(), budget)?;
            part.options.reserve_exact(total);
            part.keys.extend(constraints.iter().map(|&constraint| cover.keys[constraint as usize]));
            for (step, &cell) in cells.iter().enumerate() {
                budget.poll(step)?;
                for option in self.options_of(cell) {
                    part.options.push(cover.options[option as usize].map(renumber));
                    part.extras.extend(cover.extras.get(option as usize).map(|extras| extras.map(renumber)));
                }
            }
            Ok(part.indexed(budget)?)
        };
        components.into_par_iter().with_min_len(64).map(extract).collect()
    }
}

#[inline]
fn root(parents: &mut [u32], mut item: u32) -> u32 {
    while parents[item as usize] != item {
        parents[item as usize] = parents[parents[item as usize] as usize];
        item = parents[item as usize];
    }
    item
}
