//! From a [`Board`] to the [`Cover`] of its open cells.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{BOX, COL, Cover, OPTIONS_PER_TASK, ROW, placement};
use crate::control::{Budget, Limit};
use crate::grid::Placement;
use crate::simd::Simd;
use crate::singles::{Board, Ones};

impl Cover {
    pub(crate) fn new(board: &Board, budget: &Budget) -> Result<Self, Limit> {
        Self::without(&BTreeSet::new(), board, budget)
    }

    /// Counts the options first, and lists them only if they fit in memory.
    pub(crate) fn without(excluded: &BTreeSet<Placement>, board: &Board, budget: &Budget) -> Result<Self, Limit> {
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
        let total = sizes.iter().map(|&(_, options)| options).sum();
        let memory = Self::reserve(cells, total, budget)?;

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
        if !excluded.is_empty() {
            options.retain(|option| !excluded.contains(&placement(board.shape(), &keys, option)));
        }
        Self::index(board.shape(), keys, options, memory, budget)
    }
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
