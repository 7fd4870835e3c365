//! The quick dig, which makes only holes that singles fill.

use super::Symmetry;
use super::digging::Digging;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::model::{House, Rules, Shape};

/// Up to this side, every clue is tried in random order, at the cost of a solve for each.
pub(super) const RANDOM_ORDER_UP_TO: usize = 25;
/// Up to this side, a dig by layers tries each refused hole a second time.
pub(super) const RETRY_UP_TO: usize = 400;
/// The first block is this share of the cells. It is halved whenever it costs singles their way through.
const FIRST_BLOCK: usize = 40;
/// Cells in all the grids that are solved for blocks: every clue of a 100×100 gets a try, and a giant ends in a minute.
const BLOCK_WORK: usize = 200_000_000;
const FEWEST_BLOCKS: usize = 40;
/// The last house, which stands for one that a cell does not have.
const NO_HOUSE: usize = 127;

impl Digging<'_> {
    pub(super) fn dig_singles(&mut self, rng: &mut Rng) -> Result<(), Limit> {
        let side = self.shape().side();
        if side <= RANDOM_ORDER_UP_TO {
            let put_back = singles_test(self.shape(), &self.generator.rules);
            self.thin(rng, &|digging, first| Ok(put_back(digging, first).then_some(false)))
        } else if self.suits_layers() {
            self.run(rng, &|digging, rng| digging.dig_layers(usize::from(side <= RETRY_UP_TO), rng))
        } else {
            self.run(rng, &Self::dig_blocks)
        }
    }

    /// Whether it can be dug a symbol at a time. That keeps no symmetry, and starts from the full grid.
    pub(super) fn suits_layers(&self) -> bool {
        let is_full = self.is_fresh && self.starts_full();
        self.shape().side() > RANDOM_ORDER_UP_TO && self.generator.symmetry == Symmetry::None && is_full
    }

    /// Takes out many clues at a time, so that one solve settles a whole block.
    pub(super) fn dig_blocks(&mut self, rng: &mut Rng) -> Result<(), Limit> {
        let (orbits, most_blocks) = (self.orbits(rng), FEWEST_BLOCKS.max(BLOCK_WORK / self.shape().area()));
        while let (solves, halvings) = self.stage.blocks
            && solves < most_blocks
            && self.stage.tried < orbits.len()
            && self.clues > self.enough.max(self.floor)
        {
            let rest = &orbits[self.stage.tried..];
            let size = ((orbits.len() / FIRST_BLOCK) >> halvings.min(31)).clamp(1, rest.len());
            let mut block: Vec<_> = rest[..size].iter().copied().filter(|&first| self.blank(first)).collect();
            if !block.is_empty() {
                let (solved, before) = (self.after_singles(), block.len());
                let grid = solved.as_ref().map(|(grid, _)| grid.cells());
                block.retain(|&first| !grid.is_ok_and(|cells| self.orbit(first).all(|at| cells[at] != 0)));
                block.iter().for_each(|&first| self.restore(first));
                solved?;
                self.stage.blocks = (solves + 1, halvings + u32::from(4 * block.len() > before));
            }
            self.advance(size, orbits.len())?;
        }
        Ok(())
    }
}

/// Tells whether singles fill a blank orbit, up to [`RANDOM_ORDER_UP_TO`] and with none of the solver's set-up.
pub(super) fn singles_test(shape: Shape, rules: &Rules) -> impl Fn(&Digging<'_>, u32) -> bool + use<> {
    let number = |house| match house {
        House::Row(index) => index,
        House::Col(index) => RANDOM_ORDER_UP_TO + index,
        House::Box(index) | House::Region(index) => 2 * RANDOM_ORDER_UP_TO + index,
        House::Window(index) => 3 * RANDOM_ORDER_UP_TO + index,
        House::Diagonal(index) => 4 * RANDOM_ORDER_UP_TO + index,
    };
    let mut houses_of = vec![[NO_HOUSE as u8; 6]; shape.area()];
    for (at, own) in houses_of.iter_mut().enumerate() {
        rules.houses_of(shape, shape.cell_at(at)).enumerate().for_each(|(slot, it)| own[slot] = number(it) as u8);
    }
    let fill = if rules.has_diagonals() || rules.has_windows() { fill::<6> } else { fill::<3> };
    move |digging, first| fill(&houses_of, digging, first)
}

/// No cell has more than so many houses.
fn fill<const HOUSES: usize>(houses_of: &[[u8; 6]], digging: &Digging<'_>, first: u32) -> bool {
    // The remainder spares a bounds check.
    let indices = |houses: [u8; HOUSES]| houses.map(|house| usize::from(house) % (NO_HOUSE + 1));
    let in_all = |sets: &[u32; NO_HOUSE + 1], houses| indices(houses).iter().fold(!0, |all, &it| all & sets[it]);
    let (cells, solution) = (digging.puzzle.cells(), digging.solution.cells());
    let (mut blanks, mut missing) = (Vec::with_capacity(cells.len()), [0; NO_HOUSE + 1]);
    for at in (0..cells.len()).filter(|&at| cells[at] == 0) {
        let (houses, symbol) = (std::array::from_fn(|slot| houses_of[at][slot]), 1 << (solution[at] - 1));
        indices(houses).into_iter().for_each(|house| missing[house] |= symbol);
        blanks.push((at as u16, houses, symbol));
    }
    loop {
        let (mut once, mut twice, before) = ([0; NO_HOUSE + 1], [0; NO_HOUSE + 1], blanks.len());
        (missing[NO_HOUSE], twice[NO_HOUSE]) = (!0, !0);
        for &(_, houses, _) in &blanks {
            let candidates = in_all(&missing, houses);
            for house in indices(houses) {
                (twice[house], once[house]) = (twice[house] | once[house] & candidates, once[house] | candidates);
            }
        }
        blanks.retain(|&(_, houses, symbol)| {
            let is_single = in_all(&missing, houses) == symbol || in_all(&twice, houses) & symbol == 0;
            if is_single {
                indices(houses).into_iter().for_each(|house| missing[house] &= !symbol);
                missing[NO_HOUSE] = !0;
            }
            !is_single
        });
        let is_back = digging.orbit(first).all(|at| blanks.binary_search_by_key(&(at as u16), |it| it.0).is_err());
        if is_back || blanks.len() == before {
            return is_back;
        }
    }
}
