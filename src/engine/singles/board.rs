//! What is still open in a grid, as bitsets whose size grows with the cells and not with the candidates.
//!
//! An *option* is a symbol in a cell. It meets four *constraints*: its cell needs a symbol, and its row, column and
//! box each need that symbol. An option is live while all four are open, so the options of any one constraint are an
//! AND of three sets. Symbols count from 0 here.
//!
//! A grid without boxes is laid out as one band and one stack, whose only box never closes. Its rows stand in for the
//! boxes wherever a third house is asked for.

use std::hint::select_unpredictable;

use super::axis::Axis;
use super::kernels::{Ones, visit_common};
use super::table::Table;
use crate::engine::control::Reservation;
use crate::model::{BOX, CELL, Placement, ROW, Shape};

/// Index of the rows in arrays that have an entry for each direction.
pub(super) const ROWS: usize = 0;
/// Index of the columns.
pub(super) const COLS: usize = 1;

impl Placement {
    /// In `line` of the given direction, where it meets `crossing` of the other.
    #[inline(always)]
    pub(super) fn along(direction: usize, line: usize, crossing: usize, symbol: usize) -> Self {
        let (row, col) = if direction == ROWS { (line, crossing) } else { (crossing, line) };
        Self { symbol: symbol as u16, row: row as u16, col: col as u16 }
    }

    #[inline(always)]
    pub(super) fn line(self, direction: usize) -> usize {
        usize::from(if direction == ROWS { self.row } else { self.col })
    }
}

/// A constraint as the kernels need it: already split into the indexes of their tables.
#[derive(Clone, Copy, Debug)]
pub(super) enum Constraint {
    Cell { row: usize, col: usize },
    Line { direction: usize, line: usize, symbol: usize },
    Box { band: usize, stack: usize, symbol: usize },
}

impl Constraint {
    #[inline(always)]
    pub(super) fn kind(self) -> usize {
        match self {
            Self::Cell { .. } => CELL,
            Self::Line { direction, .. } => ROW + direction,
            Self::Box { .. } => BOX,
        }
    }

    /// The option so many bits further on in a word of this constraint.
    #[inline(always)]
    fn advance(self, first: Placement, bits: usize) -> Placement {
        match self {
            Self::Cell { .. } => Placement { symbol: first.symbol + bits as u16, ..first },
            Self::Line { direction: COLS, .. } => Placement { row: first.row + bits as u16, ..first },
            _ => Placement { col: first.col + bits as u16, ..first },
        }
    }
}

/// The sets that belong to one direction. *Crossing* lines are those of the other.
#[derive(Default)]
pub(super) struct Lines {
    /// For each line, the symbols that it lacks.
    pub(super) missing: Table,
    /// For each symbol, the lines that lack it.
    pub(super) lacking: Table,
    /// For each line, the crossing lines at which it is blank.
    pub(super) blanks: Table,
    /// For each symbol and group, the words of crossing lines whose box lacks the symbol.
    pub(super) open_boxes: Table,
}

pub(crate) struct Board {
    pub(super) shape: Shape,
    pub(super) axes: [Axis; 2],
    pub(super) lines: [Lines; 2],
    /// For each box, the symbols that it lacks.
    pub(super) box_missing: Table,
    pub(super) blanks: usize,
    pub(super) _memory: Reservation,
}

#[inline(always)]
pub(super) fn box_of([rows, cols]: &[Axis; 2], row: usize, col: usize) -> usize {
    if cols.groups == 1 { row } else { rows.group_of(row) * cols.groups + cols.group_of(col) }
}

impl Board {
    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    pub(crate) fn blanks(&self) -> usize {
        self.blanks
    }

    #[inline(always)]
    pub(crate) fn box_of(&self, row: usize, col: usize) -> usize {
        box_of(&self.axes, row, col)
    }

    /// Whether an option is live.
    pub(crate) fn allows(&self, option: Placement) -> bool {
        let (row, col, symbol) = (option.line(ROWS), option.line(COLS), usize::from(option.symbol));
        let lacks = |house: &&[u64]| house[symbol / 64] >> (symbol % 64) & 1 == 1;
        self.is_open(Constraint::Cell { row, col }) && self.houses_of(row, col).iter().all(lacks)
    }

    /// Whether prefetching pays.
    #[inline(always)]
    pub(super) fn outgrows_cache(&self) -> bool {
        self.shape.side() > 700
    }

    /// The symbols that a row (kind 1), column (2) or box (3) lacks.
    pub(crate) fn missing(&self, kind: usize, house: usize) -> &[u64] {
        [&self.lines[ROWS].missing, &self.lines[COLS].missing, &self.box_missing][kind - 1].set(house)
    }

    /// The blank columns of a row, in order.
    pub(crate) fn blank_columns(&self, row: usize) -> impl Iterator<Item = usize> {
        self.axes[COLS].lines_in(self.lines[ROWS].blanks.set(row))
    }

    /// The three sets whose common bits are the candidates of a blank cell.
    #[inline(always)]
    pub(super) fn houses_of(&self, row: usize, col: usize) -> [&[u64]; 3] {
        [
            self.lines[ROWS].missing.set(row),
            self.lines[COLS].missing.set(col),
            self.box_missing.set(self.box_of(row, col)),
        ]
    }

    /// Visits the candidates of a blank cell in order.
    #[inline(always)]
    pub(crate) fn for_each_candidate(&self, row: usize, col: usize, mut visit: impl FnMut(usize)) {
        visit_common(
            self.houses_of(row, col),
            #[inline(always)]
            |first, bits| {
                for bit in Ones(bits) {
                    visit(first + bit);
                }
                true
            },
        );
    }

    /// The exact number of candidates of a blank cell.
    #[inline(always)]
    pub(crate) fn count_candidates(&self, row: usize, col: usize) -> usize {
        let [a, b, c] = self.houses_of(row, col);
        a.iter().zip(b).zip(c).map(|((a, b), c)| (a & b & c).count_ones() as usize).sum()
    }

    /// Candidates for each blank, on average over some evenly spaced rows.
    pub(crate) fn sampled_density(&self) -> f32 {
        let rows = (0..self.shape.side()).step_by(self.shape.side().div_ceil(32));
        let counts = rows.flat_map(|row| self.blank_columns(row).map(move |col| self.count_candidates(row, col)));
        let (blanks, candidates) = counts.fold((0, 0), |(blanks, candidates), count| (blanks + 1, candidates + count));
        candidates as f32 / blanks.max(1) as f32
    }

    /// The fraction of the open constraints that have two options, in some evenly spaced rows.
    pub(crate) fn sampled_pairs(&self) -> f32 {
        let (mut open, mut pairs) = (0, 0);
        // A few short rows would hold too few pairs to tell digging from chance.
        let rows = (2500 / self.shape.side()).max(8);
        for line in (0..self.shape.side()).step_by(self.shape.side().div_ceil(rows)) {
            for (word, &bits) in self.lines[ROWS].missing.set(line).iter().enumerate() {
                for symbol in Ones(bits).map(|bit| 64 * word + bit) {
                    let (options, _) = self.count_options(Constraint::Line { direction: ROWS, line, symbol }, 3);
                    (open, pairs) = (open + 1, pairs + u32::from(options == 2));
                }
            }
        }
        pairs as f32 / open.max(1) as f32
    }

    #[inline(always)]
    pub(super) fn open_boxes(&self, direction: usize, group: usize, symbol: usize) -> &[u64] {
        let words = self.box_set_words(direction);
        &self.lines[direction].open_boxes.set(symbol)[group * words..][..words]
    }

    /// Words in one group's entry of `open_boxes`.
    #[inline(always)]
    pub(super) fn box_set_words(&self, direction: usize) -> usize {
        self.axes[1 - direction].words().div_ceil(64)
    }

    #[inline(always)]
    pub(super) fn is_open(&self, constraint: Constraint) -> bool {
        match constraint {
            Constraint::Cell { row, col } => self.lines[ROWS].blanks.has(row, self.axes[COLS].bit_of(col)),
            Constraint::Line { direction, line, symbol } => {
                self.lines[direction].lacking.has(symbol, self.axes[direction].bit_of(line))
            }
            Constraint::Box { band, stack, symbol } => {
                self.shape.has_boxes() && self.box_missing.has(band * self.axes[COLS].groups + stack, symbol)
            }
        }
    }

    /// Visits the options of a constraint in order, until `visit` returns false. Says whether it is open: one that is
    /// met has no options.
    #[inline]
    pub(crate) fn visit_if_open(&self, key: u32, mut visit: impl FnMut(Placement) -> bool) -> bool {
        let Some(constraint) = self.if_open(key) else { return false };
        self.visit_runs(constraint, |first, bits| Ones(bits).all(|bit| visit(constraint.advance(first, bit))));
        true
    }

    /// The number of options of an open constraint, up to `cap`.
    pub(crate) fn count_if_open(&self, key: u32, cap: u32) -> Option<u32> {
        self.if_open(key).map(|constraint| self.count_options(constraint, cap).0)
    }

    /// From its [key](Shape::constraint_key).
    #[inline]
    fn if_open(&self, key: u32) -> Option<Constraint> {
        let stacks = self.shape.box_rows();
        let constraint = match self.shape.constraint_parts(key) {
            (CELL, row, col) => Constraint::Cell { row, col },
            (BOX, index, symbol) => Constraint::Box { band: index / stacks, stack: index % stacks, symbol },
            (kind, line, symbol) => Constraint::Line { direction: kind - ROW, line, symbol },
        };
        self.is_open(constraint).then_some(constraint)
    }

    /// Visits the options of an open constraint a word at a time, until `visit` returns false. A word may be empty,
    /// and comes with the option of its lowest bit, live or not.
    #[inline(always)]
    pub(super) fn visit_runs(&self, constraint: Constraint, mut visit: impl FnMut(Placement, u64) -> bool) {
        match constraint {
            Constraint::Cell { row, col } => {
                visit_common(
                    self.houses_of(row, col),
                    #[inline(always)]
                    |symbol, bits| visit(Placement::along(ROWS, row, col, symbol), bits),
                );
            }
            Constraint::Line { direction, line, symbol } => {
                let crossing = &self.axes[1 - direction];
                self.visit_line(
                    [direction, line, symbol],
                    #[inline(always)]
                    |word, bits| visit(Placement::along(direction, line, crossing.first_line_of(word), symbol), bits),
                );
            }
            Constraint::Box { band, stack, symbol } => {
                let ([rows, cols], width) = (&self.axes, self.axes[COLS].words());
                let top = band * rows.lines_per_group;
                let blanks = self.lines[ROWS].blanks.sets(top, rows.lines_per_group);
                for word in cols.words_of(stack) {
                    let (places, left) = (self.lines[COLS].lacking.set(symbol)[word], cols.first_line_of(word));
                    for (index, &lacking) in
                        self.lines[ROWS].lacking.set(symbol)[rows.words_of(band)].iter().enumerate()
                    {
                        for row in Ones(lacking).map(|row| index * 64 + row) {
                            if !visit(
                                Placement::along(ROWS, top + row, left, symbol),
                                blanks[row * width + word] & places,
                            ) {
                                return;
                            }
                        }
                    }
                }
            }
        }
    }

    /// The same for a line of a direction and a symbol. Each word comes with its number.
    #[inline(always)]
    pub(super) fn visit_line(&self, [direction, line, symbol]: [usize; 3], mut visit: impl FnMut(usize, u64) -> bool) {
        let (blanks, group) = (self.lines[direction].blanks.set(line), self.axes[direction].group_of(line));
        let places = &self.lines[1 - direction].lacking.set(symbol)[..blanks.len()];
        for (index, &words) in self.open_boxes(direction, group, symbol).iter().enumerate() {
            for word in Ones(words).map(|word| index * 64 + word) {
                if !visit(word, blanks[word] & places[word]) {
                    return;
                }
            }
        }
    }

    /// Counts the options of an open constraint up to `cap`, and gives one if there is any.
    #[inline(always)]
    pub(super) fn count_options(&self, constraint: Constraint, cap: u32) -> (u32, Placement) {
        let (mut count, mut last) = (0, (Placement::default(), 0));
        self.visit_runs(
            constraint,
            #[inline(always)]
            |first, bits| {
                (count, last) = (count + bits.count_ones(), select_unpredictable(bits == 0, last, (first, bits)));
                count < cap
            },
        );
        (count.min(cap), constraint.advance(last.0, last.1.trailing_zeros() as usize))
    }
}
