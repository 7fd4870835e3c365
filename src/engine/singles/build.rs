//! From a grid to its [`Board`].

use super::axis::Axis;
use super::board::{Board, COLS, Lines, ROWS};
use super::kernels::{BLOCK, zeros};
use super::naked;
use super::table::Table;
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::simd::Simd;
use crate::model::{Grid, Shape};

/// Columns read together: one cache line of each row.
const STRIP: usize = 32;
/// Rows of a strip that stay in the nearest cache while its columns are marked one by one.
const TILE: usize = 128;

impl Board {
    /// `None` when two givens clash.
    pub(crate) fn new(grid: &Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        Ok(Houses::new(grid, budget)?.map(Houses::into_board))
    }

    /// The same, but naked singles are first placed in `grid` for as long as they are plentiful.
    pub(crate) fn after_easy_singles(grid: &mut Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        Ok(Houses::new(grid, budget)?.map(|mut houses| {
            naked::place(grid, houses.tables.each_mut(), &houses.axes[COLS], budget);
            houses.into_board()
        }))
    }
}

/// The tables that come straight from the grid. The others are their transposes.
struct Houses {
    shape: Shape,
    axes: [Axis; 2],
    /// The symbols that the rows, columns and boxes lack, and the blanks of the rows.
    tables: [Table; 4],
    memory: Reservation,
}

impl Houses {
    fn new(grid: &Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        let (shape, cells) = (grid.shape(), grid.cells());
        let (side, height, width) = (shape.side(), shape.box_rows(), shape.box_cols());
        let groups = if shape.has_boxes() { [width, height] } else { [1, 1] };
        let axes = groups.map(|groups| Axis::new(groups, side / groups));
        let words_a_line = 3 * symbol_words(side) + 3 * (axes[ROWS].words() + axes[COLS].words()) + side / 32;
        let memory = budget.reserve(8 * side * words_a_line)?;

        let row_missing = missing_symbols(side, 1, |row, marks| mark(&cells[row * side..][..side], marks));
        let box_missing = missing_symbols(side, 1, |index, marks| {
            let corner = index / height * height * side + index % height * width;
            cells[corner..].chunks(side).take(height).for_each(|row| mark(&row[..width], marks));
        });
        let col_missing = missing_symbols(side, STRIP, |left, marks| {
            for tile in cells.chunks(TILE * side) {
                for (column, marks) in (left..).zip(marks.chunks_exact_mut(side + 1)) {
                    tile[column..].iter().step_by(side).for_each(|&symbol| marks[usize::from(symbol)] = 1);
                }
            }
        });
        let row_blanks = Table::build(side, axes[COLS].words(), 1, |row, set| {
            Simd::best().run(
                #[inline(always)]
                || {
                    for (word, bits) in set.iter_mut().enumerate() {
                        *bits = zeros(&cells[row * side..][axes[COLS].lines_of(word)]);
                    }
                },
            );
        });
        let (blanks, tables) = (row_blanks.count_ones(), [row_missing, col_missing, box_missing, row_blanks]);
        // A house that repeats a symbol lacks more symbols than it has blanks.
        Ok(tables[..3].iter().all(|table| table.count_ones() == blanks).then_some(Self { shape, axes, tables, memory }))
    }

    fn into_board(self) -> Board {
        let Self { shape, axes, tables: [row_missing, col_missing, box_missing, row_blanks], memory } = self;
        let (side, blanks) = (shape.side(), row_blanks.count_ones());
        let col_runs = (0..axes[COLS].words()).map(|word| axes[COLS].lines_of(word).len());
        let col_blanks = by_line(col_runs, &axes[ROWS], &row_blanks);
        let never_closed = (!shape.has_boxes()).then(|| Table::build(1, symbol_words(side), 1, |_, set| set.fill(!0)));
        let lines =
            [(ROWS, row_missing, row_blanks), (COLS, col_missing, col_blanks)].map(|(direction, missing, blanks)| {
                Lines {
                    lacking: by_line(symbol_runs(side), &axes[direction], &missing),
                    open_boxes: open_boxes(direction, &axes, never_closed.as_ref().unwrap_or(&box_missing)),
                    missing,
                    blanks,
                }
            });
        Board { shape, axes, lines, box_missing, blanks, _memory: memory }
    }
}

fn symbol_words(side: usize) -> usize {
    side.div_ceil(64).next_multiple_of(BLOCK)
}

fn symbol_runs(side: usize) -> impl Iterator<Item = usize> {
    (0..side).step_by(64).map(move |first| (side - first).min(64))
}

#[inline(always)]
fn mark(cells: &[u16], marks: &mut [u8]) {
    cells.iter().for_each(|&symbol| marks[usize::from(symbol)] = 1);
}

/// The symbols that each house lacks. `mark_houses` sets a byte for each symbol present in `group` houses from the
/// given one on: a plain store is cheaper than updating a bit.
fn missing_symbols(side: usize, group: usize, mark_houses: impl Fn(usize, &mut [u8]) + Sync) -> Table {
    let words = symbol_words(side);
    Table::build(side, words, group, |first, sets| {
        let mut marks = vec![0; sets.len() / words * (side + 1)];
        mark_houses(first, &mut marks);
        Simd::best().run(
            #[inline(always)]
            || {
                for (set, marks) in sets.chunks_exact_mut(words).zip(marks.chunks_exact(side + 1)) {
                    for (bits, marks) in set.iter_mut().zip(marks[1..].chunks(64)) {
                        *bits = zeros(marks);
                    }
                }
            },
        );
    })
}

/// Turns a set for each line of `axis` into a set of those lines for each item.
fn by_line(item_runs: impl Iterator<Item = usize>, axis: &Axis, source: &Table) -> Table {
    Table::across(item_runs, axis.words(), |run, word, matrix| {
        axis.lines_of(word).zip(matrix).for_each(|(line, bits)| *bits = source.set(line)[run]);
    })
}

fn open_boxes(direction: usize, axes: &[Axis; 2], box_missing: &Table) -> Table {
    let (along, crossing) = (&axes[direction], &axes[1 - direction]);
    let words_a_group = crossing.words().div_ceil(64);
    let side = along.groups * along.lines_per_group;
    Table::across(symbol_runs(side), along.groups * words_a_group, |run, index, matrix| {
        let (group, first_word) = (index / words_a_group, index % words_a_group * 64);
        for (word, bits) in (first_word..crossing.words()).zip(matrix) {
            let other = crossing.group_of(crossing.first_line_of(word));
            let (band, stack) = if direction == ROWS { (group, other) } else { (other, group) };
            *bits = box_missing.set(band * axes[COLS].groups + stack)[run];
        }
    })
}
