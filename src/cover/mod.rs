//! What singles leave, as an exact cover: choose options so that every constraint has exactly one.

mod build;
mod deduce;
mod intersections;
mod live;
mod matching;
mod queue;
mod split;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bitvec::vec::BitVec;
use rayon::prelude::*;

pub(crate) use deduce::{Deducer, Strength};
pub(crate) use intersections::Confinement;
pub(crate) use live::{Conflict, Live};
pub(crate) use queue::Queue;

use crate::control::{Budget, Limit, Reservation};
pub(crate) use crate::grid::{BOX, CELL, COL, ROW};
use crate::grid::{Grid, Shape};

/// Options handled between two looks at the budget, and the fewest worth a thread.
const OPTIONS_PER_TASK: usize = 1 << 15;

/// Open cells and their options, with constraints and options numbered from 0.
///
/// There are as many constraints of each kind as there are cells. They are sorted by key, so those of a house are
/// adjacent. Options are sorted by cell and then by symbol.
#[derive(Debug)]
pub(crate) struct Cover {
    shape: Shape,
    /// For each constraint, `(kind × side + house) × side + item`. A cell's house and item are its row and column;
    /// the item of the others is the symbol, from 0.
    keys: Vec<u32>,
    options: Vec<[u32; 4]>,
    /// Where each constraint's run of `members` starts.
    starts: Vec<u32>,
    members: Vec<u32>,
    _memory: Reservation,
}

impl Cover {
    /// Refuses a cover that the memory cannot hold, or whose members cannot be numbered in 32 bits.
    fn reserve(cells: usize, options: usize, budget: &Budget) -> Result<Reservation, Limit> {
        u32::try_from(4 * options).map_err(|_| Limit::Memory)?;
        budget.reserve(32 * options + 64 * cells)
    }

    /// Lists the options of each constraint, by a counting sort for each kind.
    fn index(
        shape: Shape,
        keys: Vec<u32>,
        options: Vec<[u32; 4]>,
        memory: Reservation,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let cells = keys.len() / 4;
        let (mut starts, mut members) = (vec![0; keys.len() + 1], vec![0; 4 * options.len()]);
        let kinds = starts[1..].par_chunks_mut(cells.max(1)).zip(members.par_chunks_mut(options.len().max(1)));
        kinds.enumerate().with_min_len(if options.len() < OPTIONS_PER_TASK { 4 } else { 1 }).try_for_each(
            |(kind, (ends, members))| {
                for piece in options.chunks(OPTIONS_PER_TASK) {
                    budget.check()?;
                    piece.iter().for_each(|option| ends[option[kind] as usize - kind * cells] += 1);
                }
                let mut total = 0;
                ends.iter_mut().for_each(|end| (*end, total) = (total, total + *end));
                for (piece, first) in options.chunks(OPTIONS_PER_TASK).zip((0..).step_by(OPTIONS_PER_TASK)) {
                    budget.check()?;
                    for (option, number) in piece.iter().zip(first..) {
                        let end = &mut ends[option[kind] as usize - kind * cells];
                        members[*end as usize] = number;
                        *end += 1;
                    }
                }
                ends.iter_mut().for_each(|end| *end += (kind * options.len()) as u32);
                Ok(())
            },
        )?;
        Ok(Self { shape, keys, options, starts, members, _memory: memory })
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    #[inline]
    pub(crate) fn cells(&self) -> usize {
        self.keys.len() / 4
    }

    #[inline]
    pub(crate) fn constraints(&self) -> Range<u32> {
        0..self.keys.len() as u32
    }

    /// Each option as its four constraints.
    #[inline]
    pub(crate) fn options(&self) -> &[[u32; 4]] {
        &self.options
    }

    /// The options of a constraint, in order.
    #[inline]
    pub(crate) fn members(&self, constraint: u32) -> &[u32] {
        &self.members[self.starts[constraint as usize] as usize..self.starts[constraint as usize + 1] as usize]
    }

    /// Options for each cell, on average.
    pub(crate) fn density(&self) -> f32 {
        self.options.len() as f32 / self.cells() as f32
    }

    #[inline]
    pub(crate) fn kind(&self, constraint: u32) -> usize {
        (1..4).filter(|kind| constraint as usize >= kind * self.cells()).count()
    }

    #[inline]
    pub(crate) fn keys(&self) -> &[u32] {
        &self.keys
    }

    /// The number of the first constraint of this kind in `house` or a later one.
    pub(crate) fn first_constraint(&self, kind: usize, house: usize) -> usize {
        let side = self.shape.side();
        self.keys.partition_point(|&key| (key as usize) < (kind * side + house) * side)
    }

    /// The row-major cell index of an option, and its symbol from 1.
    #[inline]
    pub(crate) fn placement(&self, option: u32) -> (u32, u16) {
        let [cell, row, ..] = self.options[option as usize];
        (self.keys[cell as usize], (self.keys[row as usize] % self.shape.side() as u32) as u16 + 1)
    }

    /// The inverse of [`Self::placement`].
    pub(crate) fn option_for(&self, placement: (u32, u16)) -> Option<u32> {
        let cell = self.keys[..self.cells()].binary_search(&placement.0).ok()?;
        self.members(cell as u32).iter().copied().find(|&option| self.placement(option) == placement)
    }

    /// Whether these options meet every constraint exactly once.
    pub(crate) fn is_solved_by(&self, options: &[u32]) -> bool {
        let mut met: BitVec = BitVec::repeat(false, self.keys.len());
        let mut constraints = options.iter().flat_map(|&option| self.options[option as usize]);
        options.len() == self.cells() && constraints.all(|constraint| !met.replace(constraint as usize, true))
    }

    pub(crate) fn write(&self, options: impl IntoIterator<Item = u32>, grid: &mut Grid) {
        let cells = grid.cells_mut();
        for (cell, symbol) in options.into_iter().map(|option| self.placement(option)) {
            cells[cell as usize] = symbol;
        }
    }
}
