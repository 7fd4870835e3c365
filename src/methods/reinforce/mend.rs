//! Closing the last holes of a cover that is nearly right, by evicting rivals at random.
//!
//! It is annealing without weights, on the option lists: next to a solution the holes close by themselves, and the
//! annealer's tables of the whole grid would cost far more than the walk.

use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{Cover, NONE};
use crate::engine::rng::Rng;

/// How likely an option is to be chosen, by the number of rivals that it evicts. Staying put counts 1.
const ODDS: [f32; 4] = [60.0, 1.0, 1.0 / 60.0, 1.0 / 3600.0];
/// The walk gives up after this many steps for each cell without a new fewest number of holes.
const PATIENCE: usize = 2;

/// A solution near `guess`, whose options may clash or leave holes.
pub(super) fn mend(
    cover: &Cover,
    guess: impl Iterator<Item = u32>,
    seed: u64,
    budget: &Budget,
) -> Result<Option<Vec<u32>>, Limit> {
    let mut partial = Partial { cover, holders: vec![NONE; cover.constraints().len()], suspects: Vec::new() };
    guess.for_each(|option| partial.place(option));
    partial.suspects = cover.constraints().filter(|&constraint| partial.holders[constraint as usize] == NONE).collect();

    let (mut rng, mut fewest, mut stalled) = (Rng::new(seed), usize::MAX, 0);
    while !partial.suspects.is_empty() {
        stalled = if partial.suspects.len() < fewest { 0 } else { stalled + 1 };
        fewest = fewest.min(partial.suspects.len());
        if stalled > PATIENCE * cover.cells() {
            return Ok(None);
        }
        budget.poll(rng.below(4096))?;
        let index = rng.below(partial.suspects.len());
        let constraint = partial.suspects[index];
        if partial.holders[constraint as usize] != NONE {
            partial.suspects.swap_remove(index);
        } else if let Some(option) = partial.choose(constraint, &mut rng) {
            partial.place(option);
        }
    }
    partial.holders.truncate(cover.cells());
    Ok(Some(partial.holders))
}

struct Partial<'a> {
    cover: &'a Cover,
    /// The option that meets each constraint.
    holders: Vec<u32>,
    /// Every uncovered constraint, and some that have been covered since.
    suspects: Vec<u32>,
}

impl Partial<'_> {
    fn choose(&self, constraint: u32, rng: &mut Rng) -> Option<u32> {
        let (mut total, mut chosen) = (1.0, None);
        for &option in self.cover.members(constraint) {
            let holders = self.cover.options()[option as usize].map(|constraint| self.holders[constraint as usize]);
            let odds =
                ODDS[(0..4).filter(|&kind| holders[kind] != NONE && !holders[..kind].contains(&holders[kind])).count()];
            total += odds;
            if rng.unit() * total < odds {
                chosen = Some(option);
            }
        }
        chosen
    }

    fn place(&mut self, option: u32) {
        let constraints = self.cover.options()[option as usize];
        for constraint in constraints {
            if let Some(rival) = self.cover.options().get(self.holders[constraint as usize] as usize) {
                rival.iter().for_each(|&freed| self.holders[freed as usize] = NONE);
                self.suspects.extend(rival.iter().filter(|freed| !constraints.contains(freed)));
            }
            self.holders[constraint as usize] = option;
        }
    }
}
