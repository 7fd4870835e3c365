//! From a [`Board`] to the [`Cover`] of its open cells.

use rayon::prelude::*;

use super::{BOX, COL, Cover, Extras, NONE, OPTIONS_PER_TASK, ROW, placement};
use crate::engine::control::{Budget, Limit};
use crate::engine::simd::Simd;
use crate::engine::singles::{Board, Ones};
use crate::model::{Cell, Conditions, EXTRA, Grid, Rules};

impl Cover {
    /// Takes the board of `grid`, which must keep the conditions. Counts the options first, and lists them only if
    /// they fit in memory.
    pub(crate) fn new(grid: &Grid, board: &Board, conditions: &Conditions, budget: &Budget) -> Result<Self, Limit> {
        let (side, cells) = (board.shape().side(), board.blanks());
        let rows_per_task = (OPTIONS_PER_TASK / 16 * side).div_ceil(cells.max(1));
        let count_row = |row| {
            budget.check()?;
            Ok(Simd::best().run(
                #[inline(always)]
                || {
                    let (mut blanks, mut options) = (0, 0);
                    for col in board.blank_columns(row) {
                        (blanks, options) = (blanks + 1, options + board.count_candidates(row, col));
                    }
                    (blanks, options)
                },
            ))
        };
        let sizes: Vec<(usize, usize)> =
            (0..side).into_par_iter().with_min_len(rows_per_task).map(count_row).collect::<Result<_, Limit>>()?;
        let total: usize = sizes.iter().map(|&(_, options)| options).sum();
        let has_extras = !conditions.rules.extra_kinds().is_empty();
        let memory = Self::reserve(cells, total + total * usize::from(has_extras), budget)?;

        let mut keys = Vec::with_capacity(4 * cells);
        (0..side).for_each(|row| keys.extend(board.blank_columns(row).map(|col| (row * side + col) as u32)));
        let numbers = [ROW, COL, BOX].map(|kind| Numbering::new(board, kind, &mut keys));

        let mut options = vec![[0; 4]; total];
        let (mut rest, mut next_cell) = (options.as_mut_slice(), 0);
        let rows = sizes.iter().filter_map(|&(blanks, options)| {
            next_cell += blanks;
            Some((next_cell - blanks, rest.split_off_mut(..options)?))
        });
        let rows = rows.collect::<Vec<_>>().into_par_iter().enumerate().with_min_len(rows_per_task);
        rows.try_for_each(|(row, (first_cell, options))| {
            let mut filled = 0;
            Simd::best().run(
                #[inline(always)]
                || {
                    for (col, cell) in board.blank_columns(row).zip(first_cell as u32..) {
                        let in_box = board.box_of(row, col);
                        board.for_each_candidate(
                            row,
                            col,
                            #[inline(always)]
                            |symbol| {
                                options[filled] = [
                                    cell,
                                    numbers[0].of(row, symbol),
                                    numbers[1].of(col, symbol),
                                    numbers[2].of(in_box, symbol),
                                ];
                                filled += 1;
                            },
                        );
                    }
                },
            );
            budget.check()
        })?;
        let mut extras = Vec::new();
        if !conditions.are_plain() {
            let numbers = number_extras(grid, &conditions.rules, &mut keys);
            options.retain(|option| {
                let (shape, at) = (grid.shape(), placement(grid.shape(), &keys, option));
                let mut met: Extras = [NONE; _];
                for kind in conditions.rules.extra_kinds() {
                    if let Some(house) = conditions.rules.extra_house_at(shape, kind, at.cell()) {
                        let Some(number) = numbers[kind - EXTRA][house][usize::from(at.symbol)] else { return false };
                        met[kind - EXTRA] = number;
                    }
                }
                let is_kept = !conditions.excluded.contains(&at);
                extras.extend((is_kept && has_extras).then_some(met));
                is_kept
            });
        }
        Self::index(board.shape(), keys, (options, extras), memory, budget)
    }
}

/// For each extra kind, house and symbol, the number of its constraint if that is open.
fn number_extras(grid: &Grid, rules: &Rules, keys: &mut Vec<u32>) -> Vec<Vec<Vec<Option<u32>>>> {
    let shape = grid.shape();
    let of_kind = |kind| {
        let mut houses = Vec::new();
        for ((row, col), &value) in grid.view().indexed_iter() {
            if let Some(house) = rules.extra_house_at(shape, kind, Cell { row, col }) {
                houses.resize_with(houses.len().max(house + 1), || vec![Some(0); shape.side()]);
                if let Some(symbol) = usize::from(value).checked_sub(1) {
                    houses[house][symbol] = None;
                }
            }
        }
        for (house, symbols) in houses.iter_mut().enumerate() {
            for (symbol, number) in symbols.iter_mut().enumerate().filter(|(_, number)| number.is_some()) {
                *number = Some(keys.len() as u32);
                keys.push(shape.constraint_key(kind, house, symbol));
            }
        }
        houses
    };
    rules.extra_kinds().map(of_kind).collect()
}

/// Numbers the open constraints of one kind by their rank among the set bits of its houses.
struct Numbering {
    words: usize,
    /// Each word of each house, with the number of its first constraint.
    ranked: Vec<(u64, u32)>,
}

impl Numbering {
    fn new(board: &Board, kind: usize, keys: &mut Vec<u32>) -> Self {
        let side = board.shape().side();
        let words = side.div_ceil(64);
        let mut ranked = Vec::with_capacity(side * words);
        for house in 0..side {
            for (word, &bits) in board.missing(kind, house)[..words].iter().enumerate() {
                ranked.push((bits, keys.len() as u32));
                keys.extend(Ones(bits).map(|bit| board.shape().constraint_key(kind, house, word * 64 + bit)));
            }
        }
        Self { words, ranked }
    }

    #[inline(always)]
    fn of(&self, house: usize, symbol: usize) -> u32 {
        let (bits, first) = self.ranked[house * self.words + symbol / 64];
        first + (bits & ((1 << (symbol % 64)) - 1)).count_ones()
    }
}
