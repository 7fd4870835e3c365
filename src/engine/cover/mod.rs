//! What singles leave, as an exact cover: choose options so that every constraint has exactly one.

mod build;
pub(crate) mod cnf;
mod deduce;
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
pub(crate) use live::{Conflict, Live};
pub(crate) use queue::Queue;

use crate::engine::control::{Budget, Limit, Reservation};
pub(crate) use crate::model::{BOX, CELL, COL, ROW};
use crate::model::{EXTRA, Grid, KINDS, Placement, Shape};

/// In place of a constraint or an option.
pub(crate) const NONE: u32 = u32::MAX;
/// The constraint of each extra kind that an option meets, or [`NONE`].
type Extras = [u32; KINDS - EXTRA];

/// The fewest options that are worth a thread.
const OPTIONS_PER_TASK: usize = 1 << 15;

/// Open cells and their options, with constraints and options numbered from 0.
///
/// There are as many constraints of each usual kind as there are cells, and then those of any extra houses. They are
/// sorted by key, so those of a house are adjacent. Options are sorted by cell and then by symbol.
#[derive(Debug)]
pub(crate) struct Cover {
    shape: Shape,
    /// The [`Shape::constraint_key`] of each constraint.
    keys: Vec<u32>,
    cells: usize,
    options: Vec<[u32; 4]>,
    /// For each option, unless no extra house is open.
    extras: Vec<Extras>,
    /// Where each constraint's run of `members` starts.
    starts: Vec<u32>,
    members: Vec<u32>,
    _memory: Reservation,
}

impl Cover {
    /// An empty one that may get so many options, unless the memory cannot hold them or 32 bits cannot number its members.
    fn with_room(shape: Shape, cells: usize, options: usize, has_extras: bool, budget: &Budget) -> Result<Self, Limit> {
        let members = options * if has_extras { KINDS } else { EXTRA };
        u32::try_from(members).or(Err(Limit::TooLarge))?;
        let _memory = budget.reserve(8 * members + 64 * cells)?;
        let (keys, options) = (Vec::with_capacity(4 * cells), Vec::new());
        Ok(Self { shape, keys, cells, options, extras: Vec::new(), starts: Vec::new(), members: Vec::new(), _memory })
    }

    /// Lists the options of each constraint, by a counting sort for each kind.
    fn indexed(mut self, budget: &Budget) -> Result<Self, Limit> {
        if !self.has_extras() {
            self.extras = Vec::new();
        }
        let (cells, options) = (self.cells, &self.options);
        let (mut starts, mut members) = (vec![0; self.keys.len() + 1], vec![0; EXTRA * options.len()]);
        let ends = starts[1..=EXTRA * cells].par_chunks_mut(cells.max(1));
        let kinds = ends.zip(members.par_chunks_mut(options.len().max(1))).enumerate();
        let least = if options.len() < OPTIONS_PER_TASK { EXTRA } else { 1 };
        kinds.with_min_len(least).try_for_each(|(kind, (ends, members))| {
            options.iter().for_each(|option| ends[option[kind] as usize - kind * cells] += 1);
            let mut total = 0;
            ends.iter_mut().for_each(|end| (*end, total) = (total, total + *end));
            for (number, option) in options.iter().enumerate() {
                budget.poll(number)?;
                let end = &mut ends[option[kind] as usize - kind * cells];
                (members[*end as usize], *end) = (number as u32, *end + 1);
            }
            ends.iter_mut().for_each(|end| *end += (kind * options.len()) as u32);
            Ok(())
        })?;
        let met = |option| self.extras_of(option).map(move |constraint| (constraint, option));
        let mut met = Vec::from_iter((0..self.extras.len() as u32).flat_map(met));
        met.sort_unstable();
        for constraint in EXTRA * cells..self.keys.len() {
            starts[constraint + 1] = (members.len() + met.partition_point(|met| met.0 <= constraint as u32)) as u32;
        }
        members.extend(met.iter().map(|&(_, option)| option));
        Ok(Self { starts, members, ..self })
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    #[inline]
    pub(crate) fn cells(&self) -> usize {
        self.cells
    }

    #[inline]
    pub(crate) fn constraints(&self) -> Range<u32> {
        0..self.keys.len() as u32
    }

    #[inline]
    pub(crate) fn has_extras(&self) -> bool {
        self.keys.len() > 4 * self.cells
    }

    /// The constraints of extra houses that an option meets.
    #[inline]
    pub(crate) fn extras_of(&self, option: u32) -> impl Iterator<Item = u32> {
        let extras: &[u32] = self.extras.get(option as usize).map_or(&[], |extras| extras);
        extras.iter().copied().filter(|&constraint| constraint != NONE)
    }

    /// The constraint of each kind that an option meets, or [`NONE`].
    #[inline]
    pub(crate) fn by_kind(&self, option: u32) -> [u32; KINDS] {
        let ([a, b, c, d], extras) = (self.options[option as usize], self.extras.get(option as usize));
        let [e, f, g, h] = extras.copied().unwrap_or([NONE; _]);
        [a, b, c, d, e, f, g, h]
    }

    #[inline]
    pub(crate) fn constraints_of(&self, option: u32) -> impl Iterator<Item = u32> + Clone + use<> {
        self.by_kind(option).into_iter().filter(|&constraint| constraint != NONE)
    }

    /// Each option as its four usual constraints.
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
        match (0..EXTRA).filter(|kind| constraint as usize >= (kind + 1) * self.cells).count() {
            EXTRA => self.shape.constraint_parts(self.keys[constraint as usize]).0,
            usual => usual,
        }
    }

    #[inline]
    pub(crate) fn keys(&self) -> &[u32] {
        &self.keys
    }

    /// The number of the first constraint of this kind in `house` or a later one.
    pub(crate) fn first_constraint(&self, kind: usize, house: usize) -> usize {
        self.keys.partition_point(|&key| key < self.shape.constraint_key(kind, house, 0))
    }

    /// The row-major indices of the cells.
    pub(crate) fn cell_indices(&self) -> &[u32] {
        &self.keys[..self.cells()]
    }

    #[inline]
    pub(crate) fn placement(&self, option: u32) -> Placement {
        Placement::new(self.shape.cell_at(self.cell_index(option)), self.value(option))
    }

    #[inline]
    fn cell_index(&self, option: u32) -> usize {
        self.keys[self.options[option as usize][CELL] as usize] as usize
    }

    /// The symbol of an option, from 1.
    #[inline]
    fn value(&self, option: u32) -> u16 {
        (self.keys[self.options[option as usize][ROW] as usize] % self.shape.side() as u32) as u16 + 1
    }

    /// The inverse of [`Self::placement`].
    pub(crate) fn option_for(&self, placement: Placement) -> Option<u32> {
        let cell = self.cell_indices().binary_search(&(self.shape.index_of(placement.cell()) as u32)).ok()?;
        self.option_in(cell as u32, placement.value())
    }

    fn option_in(&self, cell: u32, value: u16) -> Option<u32> {
        self.members(cell).iter().copied().find(|&option| self.value(option) == value)
    }

    /// The symbol that these options put in each cell, or 0.
    pub(crate) fn fills(&self, options: impl IntoIterator<Item = u32>) -> Vec<u16> {
        let mut fills = vec![0; self.cells()];
        options.into_iter().for_each(|option| fills[self.options[option as usize][CELL] as usize] = self.value(option));
        fills
    }

    /// Whether a symbol for each cell meets every constraint exactly once.
    pub(crate) fn is_solved_by(&self, fills: &[u16]) -> bool {
        let mut met: BitVec = BitVec::repeat(false, self.keys.len());
        let mut is_free = |option: u32| self.constraints_of(option).all(|at| !met.replace(at as usize, true));
        fills.len() == self.cells()
            && (0..).zip(fills).all(|(cell, &value)| self.option_in(cell, value).is_some_and(&mut is_free))
            && met.all()
    }

    pub(crate) fn write(&self, options: impl IntoIterator<Item = u32>, grid: &mut Grid) {
        options.into_iter().for_each(|option| grid.cells_mut()[self.cell_index(option)] = self.value(option));
    }
}
