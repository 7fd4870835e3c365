//! Splitting the open part of a cover into components, which share no constraint and so are solved apart.

use rayon::prelude::*;

use super::{CELL, Cover, Live, NONE, OPTIONS_PER_TASK};
use crate::engine::control::Budget;
use crate::engine::singles::Halt;
use crate::model::{EXTRA, KINDS};

impl Live {
    /// The components, in the order of their first cells. No single may be pending.
    pub(crate) fn split(&self, budget: &Budget) -> Result<Vec<Cover>, Halt> {
        let cover = self.cover();
        let _memory = budget.reserve(32 * cover.cells())?;
        let mut groups = Groups(cover.constraints().collect());
        for (number, option) in cover.options().iter().enumerate() {
            if number % OPTIONS_PER_TASK == 0 {
                budget.check()?;
            }
            if self.is_alive(number as u32) {
                let others = option[1..].iter().copied().chain(cover.extras_of(number as u32));
                others.for_each(|constraint| groups.join(option[CELL], constraint));
            }
        }

        // A root is the lowest constraint of its group, so it comes first and its entry can become the component.
        let (mut component_of, mut renumbered) = (groups.0, vec![0; cover.keys.len()]);
        let mut parts: Vec<Part> = Vec::new();
        for constraint in cover.constraints().filter(|&constraint| self.is_open(constraint)) {
            let parent = component_of[constraint as usize];
            if parent == constraint {
                parts.push(Part::default());
            }
            let component = if parent == constraint { parts.len() as u32 - 1 } else { component_of[parent as usize] };
            component_of[constraint as usize] = component;
            let part = &mut parts[component as usize];
            renumbered[constraint as usize] = part.constraints.len() as u32;
            part.constraints.push(constraint);
            part.of_kind[cover.kind(constraint)] += 1;
        }

        let extract = |part: Part| {
            // Every option meets one constraint of each usual kind, so a solution needs equal numbers of them.
            if part.of_kind[..EXTRA] != [part.of_kind[CELL]; EXTRA] {
                return Err(Halt::NoSolution);
            }
            let cells = &part.constraints[..part.of_kind[CELL]];
            let total = cells.iter().map(|&cell| self.counts()[cell as usize] as usize).sum();
            let memory = Cover::reserve(cells.len(), total, budget)?;
            let mut options = Vec::with_capacity(total);
            for piece in cells.chunks(OPTIONS_PER_TASK / 64) {
                budget.check()?;
                let live = piece.iter().flat_map(|&cell| self.options_of(cell));
                options.extend(live.map(|option| cover.options[option as usize].map(|old| renumbered[old as usize])));
            }
            let live = cells.iter().take_while(|_| cover.has_extras()).flat_map(|&cell| self.options_of(cell));
            let renumber = |old: u32| renumbered.get(old as usize).copied().unwrap_or(NONE);
            let extras = live.map(|option| cover.extras.get(option as usize).map_or([NONE; _], |it| it.map(renumber)));
            let keys = part.constraints.iter().map(|&constraint| cover.keys[constraint as usize]).collect();
            Ok(Cover::index(cover.shape, keys, (options, extras.collect()), memory, budget)?)
        };
        parts.into_par_iter().with_min_len(64).map(extract).collect()
    }
}

#[derive(Default)]
struct Part {
    constraints: Vec<u32>,
    of_kind: [usize; KINDS],
}

/// Union-find in which a parent is never higher than its child.
struct Groups(Vec<u32>);

impl Groups {
    fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
