//! From a [`Board`] to the [`Cover`] of its open cells.

use rayon::prelude::*;

use super::{BOX, CELL, COL, Cover, NONE, OPTIONS_PER_TASK, ROW};
use crate::engine::control::{Budget, Limit};
use crate::engine::singles::{Board, Ones};
use crate::model::{Cell, Conditions, Grid, Placement, Rules};
use crate::simd::vectorised;

impl Cover {
    /// Takes the board of `grid`, which must keep the conditions. Counts the options first, and lists them only if
    /// they fit in memory.
    pub(crate) fn new(grid: &Grid, board: &Board, conditions: &Conditions, budget: &Budget) -> Result<Self, Limit> {
        let (shape, side, rules) = (grid.shape(), grid.shape().side(), &conditions.rules);
        let rows_per_task = (OPTIONS_PER_TASK / 16 * side).div_ceil(board.blanks().max(1));
        let count_row = |row| {
            let mut count = 0;
            vectorised!(_ => for col in board.blank_columns(row) {
                count += board.count_candidates(row, col);
            });
            budget.check().map(|()| count)
        };
        let sizes: Result<Vec<_>, _> = (0..side).into_par_iter().with_min_len(rows_per_task).map(count_row).collect();
        let sizes = sizes?;
        let total = sizes.iter().sum();
        let mut cover = Self::with_room(shape, board.blanks(), total, !rules.extra_kinds().is_empty(), budget)?;
        let Self { keys, options, extras, .. } = &mut cover;
        (0..side).for_each(|row| keys.extend(board.blank_columns(row).map(|col| (row * side + col) as u32)));
        let [rows, cols, boxes] = [ROW, COL, BOX].map(|kind| Numbering::new(board, kind, keys));
        let numbers = Vec::from_iter(rules.extra_kinds().map(|kind| number_extras(grid, rules, kind, keys)));
        *options = vec![[0; 4]; total];
        let mut rest = options.as_mut_slice();
        let by_row = Vec::from_iter(sizes.iter().filter_map(|&size| rest.split_off_mut(..size)));
        by_row.into_par_iter().enumerate().with_min_len(rows_per_task).try_for_each(|(row, options)| {
            let (first, mut filled) = (keys[..board.blanks()].partition_point(|&key| (key as usize) < row * side), 0);
            vectorised!(_ => for (col, cell) in board.blank_columns(row).zip(first as u32..) {
                let in_box = board.box_of(row, col);
                board.for_each_candidate(row, col, #[inline(always)] |symbol| {
                    options[filled] = [cell, rows.of(row, symbol), cols.of(col, symbol), boxes.of(in_box, symbol)];
                    filled += 1;
                });
            });
            budget.check()
        })?;
        let mut admit = |option: &[u32; 4]| {
            let (cell, symbol) =
                (shape.cell_at(keys[option[CELL] as usize] as usize), keys[option[ROW] as usize] as usize % side);
            let houses = rules.extra_kinds().map(|kind| rules.extra_house_at(shape, kind, cell));
            let mut met = [NONE; _];
            for ((met, numbers), house) in met.iter_mut().zip(&numbers).zip(houses) {
                *met = house.map_or(Some(NONE), |house| numbers[house * side + symbol])?;
            }
            (!conditions.excluded.contains(&Placement::new(cell, symbol as u16 + 1)))
                .then(|| extras.extend(numbers.first().map(|_| met)))
        };
        if !conditions.are_plain() {
            options.retain(|option| admit(option).is_some());
        }
        cover.indexed(budget)
    }
}

/// For each house of an extra kind and each symbol, the number of its constraint if that is open.
fn number_extras(grid: &Grid, rules: &Rules, kind: usize, keys: &mut Vec<u32>) -> Vec<Option<u32>> {
    let (shape, side, mut numbers) = (grid.shape(), grid.shape().side(), Vec::new());
    for ((row, col), &value) in grid.view().indexed_iter() {
        let Some(house) = rules.extra_house_at(shape, kind, Cell { row, col }) else { continue };
        numbers.resize(numbers.len().max((house + 1) * side), Some(0));
        usize::from(value).checked_sub(1).inspect(|symbol| numbers[house * side + symbol] = None);
    }
    for (at, number) in numbers.iter_mut().enumerate().filter(|(_, number)| number.is_some()) {
        *number = Some(keys.len() as u32);
        keys.push(shape.constraint_key(kind, at / side, at % side));
    }
    numbers
}

/// Numbers the open constraints of one kind by their rank among the set bits of its houses.
struct Numbering {
    /// For each house, where its words start.
    starts: Vec<usize>,
    /// Each word of each house that is not full, with the number of its first constraint.
    ranked: Vec<(u64, u32)>,
}

impl Numbering {
    fn new(board: &Board, kind: usize, keys: &mut Vec<u32>) -> Self {
        let side = board.shape().side();
        let words = side.div_ceil(64);
        let (mut starts, mut ranked) = (Vec::with_capacity(side), Vec::with_capacity(side.min(board.blanks()) * words));
        for house in 0..side {
            let missing = &board.missing(kind, house)[..words];
            starts.push(ranked.len());
            if missing.iter().all(|&bits| bits == 0) {
                continue;
            }
            for (word, &bits) in missing.iter().enumerate() {
                ranked.push((bits, keys.len() as u32));
                keys.extend(Ones(bits).map(|bit| board.shape().constraint_key(kind, house, word * 64 + bit)));
            }
        }
        Self { starts, ranked }
    }

    #[inline(always)]
    fn of(&self, house: usize, symbol: usize) -> u32 {
        let (bits, first) = self.ranked[self.starts[house] + symbol / 64];
        first + (bits & ((1 << (symbol % 64)) - 1)).count_ones()
    }
}
