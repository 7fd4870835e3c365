//! The variables of a puzzle, and its *lists*: the variables of one blank, or of one symbol that a house lacks.
//!
//! Unlike a cover, this stands for givens that clash, and may hold only a part of a puzzle.

use bitvec::vec::BitVec;

use super::ProveError;
use crate::engine::control::{Budget, Limit, Reservation};
use crate::model::{BOX, CELL, COL, Cell, Placement, Problem, ROW, Shape};

/// In place of a variable, a list or a house.
pub(super) const NONE: u32 = u32::MAX;
const MOST_VARIABLES: usize = 25_000_000;
/// A search for short lists ends once they have so many variables.
const MOST_LOCAL_VARIABLES: usize = 1 << 20;

/// The symbols that the givens leave to each house.
pub(super) struct Givens<'a> {
    problem: &'a Problem<'a>,
    shape: Shape,
    kinds: usize,
    /// For each kind and house. It is empty where there is no such house.
    lacking: Vec<BitVec>,
    _memory: Reservation,
}

impl<'a> Givens<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, budget: &Budget) -> Result<Self, Limit> {
        let (shape, kinds) = (problem.shape(), problem.rules().extra_kinds().end);
        let memory = budget.reserve(8 * kinds * shape.side() * shape.side().div_ceil(64) + 4 * shape.area())?;
        let givens = Self { problem, shape, kinds, lacking: Vec::new(), _memory: memory };
        let mut lacking = vec![BitVec::new(); kinds * shape.side()];
        for (index, &value) in problem.givens().cells().iter().enumerate() {
            budget.poll(index)?;
            for house in givens.houses(shape.cell_at(index)) {
                if lacking[house].is_empty() {
                    lacking[house] = BitVec::repeat(true, shape.side());
                }
                value.checked_sub(1).inspect(|&symbol| lacking[house].set(symbol.into(), false));
            }
        }
        Ok(Self { lacking, ..givens })
    }

    fn house(&self, kind: usize, cell: Cell) -> Option<usize> {
        let index = match kind {
            ROW => Some(cell.row),
            COL => Some(cell.col),
            BOX => self.shape.has_boxes().then(|| self.shape.box_of(cell)),
            _ => self.problem.rules().extra_house_at(self.shape, kind, cell),
        };
        Some(kind * self.shape.side() + index?)
    }

    fn houses(&self, cell: Cell) -> impl Iterator<Item = usize> {
        (ROW..self.kinds).filter_map(move |kind| self.house(kind, cell))
    }

    /// The [`Shape::constraint_key`] of a house's list for a symbol.
    fn key(&self, house: usize, symbol: usize) -> u32 {
        (house * self.shape.side() + symbol) as u32
    }

    fn blanks(&self) -> impl Iterator<Item = Cell> {
        let cells = self.problem.givens().cells().iter().enumerate();
        cells.filter(|&(_, &value)| value == 0).map(|(index, _)| self.shape.cell_at(index))
    }

    /// A symbol, from 0, in a cell, unless the cell's candidates rule it out.
    fn option(&self, cell: Cell, symbol: usize) -> Option<Placement> {
        let option = Placement::new(cell, symbol as u16 + 1);
        (!self.problem.conditions().excluded.contains(&option)).then_some(option)
    }

    /// The symbols that no given rules out of a cell.
    fn left_to(&self, cell: Cell) -> BitVec {
        let mut left = BitVec::repeat(true, self.shape.side());
        for lacking in self.houses(cell).map(|house| self.lacking[house].as_raw_slice()) {
            left.as_raw_mut_slice().iter_mut().zip(lacking).for_each(|(left, lacking)| *left &= lacking);
        }
        left
    }
}

#[derive(Default)]
pub(super) struct Formula {
    /// What each variable stands for.
    pub(super) options: Vec<Placement>,
    pub(super) kinds: usize,
    /// For each variable and kind, its list or [`NONE`].
    lists_of: Vec<u32>,
    /// Whether a list has all of its variables. If not, it says only that at most one is true.
    pub(super) is_whole: Vec<bool>,
    starts: Vec<u32>,
    members: Vec<u32>,
    /// Reserved for this and for all that later steps keep about its variables and lists.
    _memory: Reservation,
}

impl Formula {
    pub(super) fn whole(givens: &Givens<'_>, budget: &Budget) -> Result<Self, ProveError> {
        let (mut variables, blanks) = (0, givens.problem.givens().blanks());
        for (count, cell) in givens.blanks().enumerate() {
            variables += givens.left_to(cell).count_ones();
            if variables > MOST_VARIABLES {
                return Err(ProveError::TooLarge(MOST_VARIABLES, "variables"));
            }
            budget.poll(count)?;
        }
        drop(budget.reserve(Self::size(givens, variables, blanks * givens.kinds))?);
        let mut options = Vec::with_capacity(variables);
        for (count, cell) in givens.blanks().enumerate() {
            options.extend(givens.left_to(cell).iter_ones().filter_map(|symbol| givens.option(cell, symbol)));
            budget.poll(count)?;
        }
        let of_house = |house: usize| givens.lacking[house].iter_ones().map(move |symbol| givens.key(house, symbol));
        let cells = givens.blanks().map(|cell| givens.shape.index_of(cell) as u32);
        let keys = cells.chain((0..givens.lacking.len()).flat_map(of_house));
        Ok(Self::new(givens, options, keys.collect(), budget)?)
    }

    /// The part of a nearly empty giant that is near its givens, where any small contradiction must lie.
    pub(super) fn of_short_lists(givens: &Givens<'_>, budget: &Budget) -> Result<Option<Self>, Limit> {
        let (shape, side) = (givens.shape, givens.shape.side());
        if side < 64 || 5 * givens.problem.givens().blanks() < 4 * shape.area() {
            return Ok(None);
        }
        // Every list is read up to this length, so it falls as the grid grows.
        let longest = ((1 << 26) / shape.area()).clamp(3, side / 4);
        let (mut options, mut keys) = (Vec::new(), Vec::new());
        let mut add = |key: u32, list: &mut dyn Iterator<Item = Placement>| {
            let before = options.len();
            options.extend(list.take(longest + 1));
            let is_short = options.len() <= (before + longest).min(MOST_LOCAL_VARIABLES);
            if is_short { keys.push(key) } else { options.truncate(before) }
        };
        for (count, cell) in givens.blanks().enumerate() {
            let symbols = givens.left_to(cell);
            add(shape.index_of(cell) as u32, &mut symbols.iter_ones().filter_map(|symbol| givens.option(cell, symbol)));
            budget.poll(count)?;
        }
        for kind in ROW..givens.kinds {
            let mut houses = vec![Vec::new(); side];
            for (cell, house) in givens.blanks().filter_map(|cell| Some((cell, givens.house(kind, cell)?))) {
                houses[house % side].push(shape.index_of(cell) as u32);
            }
            for (cells, house) in houses.iter().zip(kind * side..) {
                budget.check()?;
                let cells = cells.iter().map(|&index| shape.cell_at(index as usize));
                let cells = Vec::from_iter(cells.map(|cell| (cell, Vec::from_iter(givens.houses(cell)))));
                for symbol in givens.lacking[house].iter_ones() {
                    let places =
                        cells.iter().filter(|(_, houses)| houses.iter().all(|&house| givens.lacking[house][symbol]));
                    add(givens.key(house, symbol), &mut places.filter_map(|&(cell, _)| givens.option(cell, symbol)));
                }
            }
        }
        options.sort_unstable();
        options.dedup();
        Self::new(givens, options, keys, budget).map(Some)
    }

    fn size(givens: &Givens<'_>, variables: usize, lists: usize) -> usize {
        variables * (56 + 8 * givens.kinds) + lists * (28 + 4 * givens.kinds)
    }

    /// The lists whose keys are `whole` have all their variables among the `options`.
    fn new(givens: &Givens<'_>, options: Vec<Placement>, mut whole: Vec<u32>, budget: &Budget) -> Result<Self, Limit> {
        let (shape, kinds) = (givens.shape, givens.kinds);
        let _memory = budget.reserve(Self::size(givens, options.len(), whole.len()))?;
        // A given that its own cell's candidates rule out leaves that cell an empty list.
        let excluded = givens.problem.conditions().excluded.iter();
        let held = excluded.filter(|option| givens.problem.givens()[option.cell()] == option.value());
        whole.extend(held.map(|option| shape.index_of(option.cell()) as u32));
        let (mut lists_of, mut is_whole) = (vec![NONE; options.len() * kinds], Vec::new());
        let (mut starts, mut members) = (vec![0], Vec::with_capacity(lists_of.len()));
        for kind in CELL..kinds {
            let key = |option: &Placement| match kind {
                CELL => Some(shape.index_of(option.cell()) as u32),
                _ => Some(givens.key(givens.house(kind, option.cell())?, option.symbol.into())),
            };
            let marks = whole.iter().filter(|&&key| key as usize / shape.area() == kind).map(|&key| (key, NONE));
            let entries = options.iter().zip(0..).filter_map(|(option, variable)| Some((key(option)?, variable)));
            let mut entries =
                Vec::from_iter(entries.chain(marks).map(|(key, of)| u64::from(key) << 32 | u64::from(of)));
            budget.check()?;
            entries.sort_unstable();
            budget.check()?;
            for list in entries.chunk_by(|a, b| a >> 32 == b >> 32) {
                for variable in list.iter().map(|&entry| entry as u32).filter(|&variable| variable != NONE) {
                    lists_of[variable as usize * kinds + kind] = is_whole.len() as u32;
                    members.push(variable);
                }
                is_whole.push(list[list.len() - 1] as u32 == NONE);
                starts.push(members.len() as u32);
            }
        }
        Ok(Self { options, kinds, lists_of, is_whole, starts, members, _memory })
    }

    pub(super) fn lists(&self) -> std::ops::Range<u32> {
        0..self.is_whole.len() as u32
    }

    #[inline]
    pub(super) fn members(&self, list: u32) -> &[u32] {
        &self.members[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }

    /// The list of each kind that holds a variable, or [`NONE`].
    #[inline]
    pub(super) fn lists_of(&self, variable: u32) -> &[u32] {
        &self.lists_of[variable as usize * self.kinds..][..self.kinds]
    }
}
