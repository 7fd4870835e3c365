//! Consecutive rows of one dialect, parsed in parallel where they are long.

use rayon::prelude::*;

use super::dialect::Dialect;
use super::window::{Row, Table, Window};
use crate::formats::Format;
use crate::formats::read::error::ReadError;
use crate::formats::read::lines::{self, Lines, Span};
use crate::formats::read::tables::draft::Draft;
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::split::{self, Kind, Split};
use crate::formats::read::tokens::token::{self, Token};
use crate::model::{CELLS_PER_TASK, Shape};

/// Rows that are read before there is room for a whole grid, and that show whether lines are whole puzzles.
pub(super) const FIRST_ROWS: usize = 8;

/// The rows that have been read and are not yet part of a grid.
pub(super) struct Rows {
    pub(super) dialect: Dialect,
    /// The cells of `rows`, then spare room.
    tokens: Vec<Token>,
    rows: Vec<Row>,
    /// Whether an empty line, a comment or a border follows the last row.
    pub(super) after_gap: bool,
    /// Whether the next line, if there is one, is not a row.
    pub(super) is_complete: bool,
}

/// A line of a block, before its cells are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Gap,
    Row,
    BareRow,
    Stop,
}

impl Rows {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, tokens: Vec::new(), rows: Vec::new(), after_gap: false, is_complete: false }
    }

    pub(super) fn all(&self) -> &[Row] {
        &self.rows
    }

    pub(super) fn clear(&mut self) {
        self.rows.clear();
    }

    pub(super) fn table(&self) -> Table<'_> {
        let width = self.dialect.width;
        Table {
            tokens: &self.tokens[..self.rows.len() * width],
            rows: &self.rows,
            width,
            is_complete: self.is_complete,
        }
    }

    /// Reads until there are `count` rows after those that are bare, and drops bare rows that cannot be the grid's.
    pub(super) fn read_past_margin(&mut self, lines: &mut Lines, count: usize) -> Result<(), ReadError> {
        loop {
            self.read(lines, self.table().leading_bare_rows() + count)?;
            self.remove_borders();
            self.remove_first(self.table().leading_bare_rows().saturating_sub(self.dialect.width + 1));
            if self.is_complete || self.rows.len() >= self.table().leading_bare_rows() + count {
                return Ok(());
            }
        }
    }

    /// A bare row is a row of blanks only if the other rows write their blanks with its sign.
    fn remove_borders(&mut self) {
        let (table, width) = (self.table(), self.dialect.width);
        let filled = table.filled_rows().count();
        if filled == 0 || filled == self.rows.len() {
            return;
        }
        let has_blanks = table.holds(|token| token == 0 || token::is_sign(token));
        if self.is_complete && self.rows.len() == width && (!has_blanks || 2 * filled <= width) {
            return;
        }
        let mut signs: Vec<_> =
            (0..self.rows.len()).filter(|&at| self.rows[at].is_bare).map(|at| table.row(at)[0]).collect();
        signs.sort_unstable();
        signs.dedup();
        // Where the other rows make a whole grid, there is no room for a row of blanks.
        signs.retain(|&sign| {
            (self.is_complete && filled == width && !table.has_labels()) || !table.holds(|token| token == sign)
        });
        let (mut kept, mut after_gap) = (0, false);
        for index in 0..self.rows.len() {
            let row = self.rows[index];
            if row.is_bare && signs.contains(&self.tokens[index * width]) {
                after_gap = true;
            } else {
                self.rows[kept] = Row { after_gap: std::mem::take(&mut after_gap) || row.after_gap, ..row };
                self.tokens.copy_within(index * width..(index + 1) * width, kept * width);
                kept += 1;
            }
        }
        self.rows.truncate(kept);
        self.after_gap |= after_gap;
    }

    pub(super) fn remove_first(&mut self, count: usize) {
        if count > 0 {
            self.tokens.copy_within(count * self.dialect.width..self.rows.len() * self.dialect.width, 0);
            self.rows.drain(..count);
        }
    }

    /// Reads until there are `count` rows or a line that is not one.
    pub(super) fn read(&mut self, lines: &mut Lines, count: usize) -> Result<(), ReadError> {
        while self.rows.len() < count && !self.is_complete {
            // Room for a giant is taken only once its first rows have proved real.
            let goal =
                if self.rows.len() < FIRST_ROWS && self.dialect.width > 64 { count.min(FIRST_ROWS) } else { count };
            if self.tokens.len() < goal * self.dialect.width {
                // A new vector, unlike a resized one, is left for the parsing threads to touch first.
                let mut larger = vec![0; goal * self.dialect.width];
                larger[..self.table().tokens.len()].copy_from_slice(self.table().tokens);
                self.tokens = larger;
            }
            let (bytes, first_line) = ((goal - self.rows.len()) * (self.dialect.bytes + 2), lines.number());
            lines.with_block(bytes + bytes / 8, |block| self.read_block(block, first_line, goal))?;
        }
        Ok(())
    }

    fn read_block(&mut self, block: &[u8], first_line: usize, goal: usize) -> (Span, bool) {
        let (dialect, ends, known) = (self.dialect, lines::line_ends(block), self.rows.len());
        let start_of = |index: usize| index.checked_sub(1).map_or(0, |before| ends[before]);
        let line = |index: usize| {
            let line = &block[start_of(index)..ends[index]];
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            line.strip_suffix(b"\r").unwrap_or(line)
        };
        let slot = |index: usize| match split::kind(line(index)) {
            Kind::Content => Slot::Row,
            Kind::Bare if dialect.bare_row(line(index)).is_some() => Slot::BareRow,
            Kind::Comment if says_anything(line(index)) => Slot::Stop,
            _ => Slot::Gap,
        };
        let rows_per_task = CELLS_PER_TASK.div_ceil(2 * dialect.width);
        let slots: Vec<_> = (0..ends.len()).into_par_iter().with_min_len(rows_per_task).map(slot).collect();
        let before_stop = slots.iter().take_while(|&&slot| slot != Slot::Stop).count();
        let row_lines: Vec<_> =
            (0..before_stop).filter(|&index| slots[index] != Slot::Gap).take(goal - known).collect();
        let room = self.tokens[known * dialect.width..].par_chunks_mut(dialect.width);
        let parse = |scratch: &mut _, (row, &index): (_, &usize)| dialect.parse(line(index), row, scratch).is_ok();
        let parsed: Vec<_> = room.zip(&row_lines).with_min_len(rows_per_task).map_init(Vec::new, parse).collect();
        let failed = parsed.iter().position(|&is_row| !is_row).map(|row| row_lines[row]);
        let has_enough = known + row_lines.len() == goal;
        let used = failed.unwrap_or_else(|| if has_enough { row_lines[row_lines.len() - 1] + 1 } else { before_stop });
        self.is_complete = block.is_empty() || failed.is_some() || (!has_enough && before_stop < slots.len());
        for (&slot, line) in slots[..used].iter().zip(first_line..) {
            let after_gap = std::mem::replace(&mut self.after_gap, slot == Slot::Gap);
            if slot != Slot::Gap {
                self.rows.push(Row { line, after_gap, is_bare: slot == Slot::BareRow });
            }
        }
        (Span { bytes: start_of(used), lines: used }, slots[..used].contains(&Slot::Row))
    }

    /// Takes a grid out of the rows. Its cells stay in the vector that they were parsed into.
    pub(super) fn cut(&mut self, Window { top, left, side }: Window) -> Draft {
        let (width, end) = (self.dialect.width, top + side);
        let rest = self.table().tokens[end * width..].to_vec();
        let mut tokens = std::mem::replace(&mut self.tokens, rest);
        if top > 0 || side < width {
            (0..side).for_each(|row| {
                tokens.copy_within((top + row) * width + left..(top + row) * width + left + side, row * side)
            });
        }
        tokens.truncate(side * side);
        let rows: Vec<_> = self.rows.drain(..end).skip(top).collect();
        let format =
            if matches!(self.dialect.split, Split::By(b',' | b';' | b'\t')) { Format::Csv } else { Format::Grid };
        let (stated_shape, lines) =
            (drawn_shape(&rows, self.dialect.groups), rows.iter().map(|row| row.line).collect());
        Draft { stated_shape, lines, ..Draft::new(tokens, side, format) }
    }
}

fn says_anything(comment: &[u8]) -> bool {
    let mut said = Said::default();
    said.add_line(comment);
    !said.is_empty()
}

/// The shape that borders show. At a square side it takes both kinds of border to overrule square boxes.
fn drawn_shape(rows: &[Row], boxes_across: usize) -> Option<Shape> {
    let side = rows.len();
    let of_height = |height: usize| Shape::new(height, side / height.max(1)).ok().filter(|shape| shape.side() == side);
    let band = (1..side).find(|&index| rows[index].after_gap);
    let band = band.filter(|&band| (1..side).all(|index| rows[index].after_gap == index.is_multiple_of(band)));
    match (of_height(boxes_across), band.and_then(of_height)) {
        (Some(across), Some(down)) => (across == down).then_some(across),
        (across, down) => across.or(down).filter(|_| !sides::is_square(side)),
    }
}
