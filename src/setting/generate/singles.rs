//! Singles in a small puzzle under any rules, with none of the solver's set-up.

use super::digging::Digging;
use crate::model::{EXTRA, KINDS, Rules, Shape};

/// Up to this side, the candidates of a cell fit one word.
const WORD_SIDE: usize = 32;
/// Stands for a house that a cell does not have.
const NO_HOUSE: usize = u8::MAX as usize;

pub(super) struct Singles {
    /// Those of each cell, numbered by kind and then by index.
    houses: Vec<[u8; KINDS - 1]>,
    has_extras: bool,
}

impl Singles {
    /// For a side of at most 32.
    pub(super) fn new(shape: Shape, rules: &Rules) -> Self {
        let houses = (0..shape.area()).map(|at| shape.cell_at(at)).map(|cell| {
            let extra = |kind| rules.extra_kinds().contains(&kind).then(|| rules.extra_house_at(shape, kind, cell))?;
            let usual = [cell.row, cell.col, shape.box_of(cell)];
            let index = |slot: usize| if slot + 1 < EXTRA { Some(usual[slot]) } else { extra(slot + 1) };
            std::array::from_fn(|slot| index(slot).map_or(NO_HOUSE, |index| slot * WORD_SIDE + index) as u8)
        });
        Self { houses: houses.collect(), has_extras: !rules.extra_kinds().is_empty() }
    }

    /// Whether singles fill a blank orbit.
    pub(super) fn put_back(&self, digging: &Digging<'_>, first: u32) -> bool {
        if self.has_extras {
            self.fill::<{ KINDS - 1 }>(digging, first)
        } else {
            self.fill::<{ EXTRA - 1 }>(digging, first)
        }
    }

    fn fill<const HOUSES: usize>(&self, digging: &Digging<'_>, first: u32) -> bool {
        let (every_symbol, mut blanks) = (u32::MAX >> (WORD_SIDE - digging.shape().side()), Vec::new());
        let (mut taken, cells) = ([0_u32; NO_HOUSE + 1], digging.puzzle.cells());
        blanks.reserve(cells.len());
        for (at, (houses, &value)) in self.houses.iter().zip(cells).enumerate() {
            let houses: [u8; HOUSES] = std::array::from_fn(|slot| houses[slot]);
            houses.iter().for_each(|&house| taken[usize::from(house)] |= (1_u64 << value >> 1) as u32);
            blanks.extend((value == 0).then_some((at as u16, houses, 0)));
        }
        let mut lost: Vec<_> = digging.orbit(first).collect();
        let in_any = |sets: &[u32; NO_HOUSE + 1], houses: [u8; HOUSES]| {
            houses.iter().fold(0, |all, &house| {
                all | if HOUSES >= EXTRA && house == u8::MAX { 0 } else { sets[usize::from(house)] }
            })
        };
        loop {
            let (mut seen, mut once, before) = ([0; NO_HOUSE + 1], [0; NO_HOUSE + 1], blanks.len());
            for (_, houses, candidates) in &mut blanks {
                *candidates = every_symbol & !in_any(&taken, *houses);
                for house in houses.map(usize::from) {
                    once[house] = once[house] & !*candidates | *candidates & !seen[house];
                    seen[house] |= *candidates;
                }
            }
            blanks.retain(|&(at, houses, candidates)| {
                let candidates = candidates & !in_any(&taken, houses);
                let forced = if candidates.is_power_of_two() { candidates } else { candidates & in_any(&once, houses) };
                if forced != 0 {
                    houses.iter().for_each(|&house| taken[usize::from(house)] |= forced);
                    lost.retain(|&lost| lost != usize::from(at));
                }
                forced == 0
            });
            if lost.is_empty() || blanks.len() == before {
                return lost.is_empty();
            }
        }
    }
}
