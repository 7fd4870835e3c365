//! Reads consecutive rows of one dialect, in parallel where they are long, and cuts them into grids.

use rayon::prelude::*;

use super::dialect::Dialect;
use super::lines::{self, Lines, Span};
use super::split::{self, Kind, Split};
use super::window::{Row, Table, Window};
use crate::formats::Format;
use crate::formats::read::draft::{Draft, Sample};
use crate::formats::read::token::{self, EMPTY, Token};
use crate::formats::read::{Layout, ReadError, ReadOptions, boxes, limits, words};
use crate::grid::{CELLS_PER_TASK, Shape};

/// Rows that are read before there is room for a whole grid, and that show whether lines are whole puzzles.
const FIRST_ROWS: usize = 8;

pub(super) struct Run {
    dialect: Dialect,
    /// The cells of `rows`, then spare room.
    tokens: Vec<Token>,
    rows: Vec<Row>,
    after_gap: bool,
    /// Whether the next line, if there is one, is not a row.
    is_complete: bool,
    layout: Option<Layout>,
    /// Whether a grid of nothing but empty fields would be the input's only puzzle.
    may_be_blank: bool,
    /// Whether nothing has been taken from it yet.
    is_fresh: bool,
}

/// A line of a block, before its cells are read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Gap,
    Row,
    BareRow,
    Stop,
}

impl Run {
    pub(super) fn new(dialect: Dialect, layout: Option<Layout>, may_be_blank: bool) -> Self {
        Self {
            dialect,
            tokens: Vec::new(),
            rows: Vec::new(),
            after_gap: false,
            is_complete: false,
            layout,
            may_be_blank,
            is_fresh: true,
        }
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.is_complete && self.rows.is_empty()
    }

    fn table(&self) -> Table<'_> {
        let width = self.dialect.width;
        Table {
            tokens: &self.tokens[..self.rows.len() * width],
            rows: &self.rows,
            width,
            is_complete: self.is_complete,
        }
    }

    /// The next grid, or `None` when the rows are used up.
    pub(super) fn next(&mut self, lines: &mut Lines, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        let (width, mut assumed) = (self.dialect.width, Vec::new());
        let layout = match self.layout {
            Some(layout) => layout,
            None => self.choose_layout(lines, options, &mut assumed)?,
        };
        if layout == Layout::Line {
            return Ok(self.next_flat(lines)?.map(|draft| Draft { assumed, ..draft }));
        }
        let is_first = std::mem::take(&mut self.is_fresh);
        let mapped = (width * self.dialect.bytes).min(lines::LARGEST_MAP);
        limits::check_memory(width * width * size_of::<Token>() + mapped, options)?;
        self.read_past_margin(lines, width + 2)?;
        if self.rows.iter().any(|row| row.is_bare) {
            self.read_past_margin(lines, 2 * width + 2)?;
        }
        if self.rows.iter().all(|row| row.is_bare) {
            let is_grid = is_first && self.may_be_blank && self.rows.len() == width && width >= 4;
            let draft = is_grid.then(|| self.cut(Window { top: 0, left: 0, side: width }));
            self.rows.clear();
            if is_first && let Some(error) = self.bad_row(lines, lines.number())? {
                self.skip_rest(lines, width.saturating_sub(3))?;
                return Err(error);
            }
            return Ok(draft);
        }
        let first_line = self.rows[self.table().leading_bare_rows()].line;
        let found = self.table().window(options.shape.map(Shape::side), &mut assumed);
        let mut window = found.map_err(|error| error.at_line(first_line)).inspect_err(|_| self.rows.clear())?;
        if window.is_none() {
            self.read_past_margin(lines, 2 * width)?;
            window = self.table().window_without_gap();
        }
        match window {
            Some(window) => Ok(Some(Draft { assumed, ..self.cut(window) })),
            None => Err(self.discard_bad_grid(lines)?),
        }
    }

    fn choose_layout(
        &mut self,
        lines: &mut Lines,
        options: &ReadOptions,
        assumed: &mut Vec<String>,
    ) -> Result<Layout, ReadError> {
        let (width, first_line) = (self.dialect.width, lines.number());
        let mut layout = Layout::Grid;
        if boxes::side_for(width).is_some() {
            self.read_rows(lines, if width <= 81 { width + 1 } else { FIRST_ROWS })?;
            let has_header = !self.rows.is_empty() && token::is_sequence(self.table().row(0).iter().copied());
            let tokens = &self.table().tokens[usize::from(has_header) * width..];
            let sample =
                Sample { tokens, width, height: self.is_complete.then_some(self.rows.len()), is_packed: false };
            layout = sample.layout(options, assumed)?;
            if layout == Layout::Line && has_header {
                self.remove_rows(1);
            }
        }
        // One column more than the largest side may be a column of labels.
        if layout == Layout::Grid && (width != crate::grid::MAX_SIDE + 1 || !self.starts_with_empty_field(lines)?) {
            limits::check_side(width).map_err(|error| error.at_line(first_line))?;
        }
        Ok(*self.layout.insert(layout))
    }

    fn starts_with_empty_field(&mut self, lines: &mut Lines) -> Result<bool, ReadError> {
        self.read_rows(lines, 1)?;
        Ok(self.table().tokens.first() == Some(&EMPTY))
    }

    fn next_flat(&mut self, lines: &mut Lines) -> Result<Option<Draft>, ReadError> {
        loop {
            self.read_rows(lines, 1)?;
            let Some(&row) = self.rows.first() else {
                let error = self.bad_row(lines, lines.number().saturating_sub(1))?;
                self.is_complete = error.is_none();
                return error.map_or(Ok(None), Err);
            };
            let tokens = self.table().row(0).to_vec();
            self.remove_rows(1);
            if !row.is_bare {
                let draft = Draft::flat(tokens, Format::Line).map_err(|error| error.at_line(row.line))?;
                return Ok(Some(Draft { lines: vec![row.line; draft.side], ..draft }));
            }
        }
    }

    /// Reads until there are `count` rows after those that are bare, and drops bare rows that cannot be the grid's.
    fn read_past_margin(&mut self, lines: &mut Lines, count: usize) -> Result<(), ReadError> {
        loop {
            self.read_rows(lines, self.table().leading_bare_rows() + count)?;
            self.remove_borders();
            self.remove_rows(self.table().leading_bare_rows().saturating_sub(self.dialect.width + 1));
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

    fn remove_rows(&mut self, count: usize) {
        if count > 0 {
            self.tokens.copy_within(count * self.dialect.width..self.rows.len() * self.dialect.width, 0);
            self.rows.drain(..count);
        }
    }

    /// Reads until there are `count` rows or a line that is not one.
    fn read_rows(&mut self, lines: &mut Lines, count: usize) -> Result<(), ReadError> {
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
            Kind::Comment if words::other_rules(line(index)).is_some() => Slot::Stop,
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
    fn cut(&mut self, Window { top, left, side }: Window) -> Draft {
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

    /// Takes the next line if it was meant as a row, and says what is wrong with it.
    fn bad_row(&self, lines: &mut Lines, first_line: usize) -> Result<Option<ReadError>, ReadError> {
        let number = lines.number();
        let Some((line, span)) = lines.peek(Span::default())? else { return Ok(None) };
        let mismatch = self.dialect.parse(line, &mut vec![0; self.dialect.width], &mut Vec::new()).err();
        let Some(mismatch) = mismatch.filter(|_| self.dialect.resembles(line)) else { return Ok(None) };
        lines.take(span);
        Ok(Some(mismatch.describe(&self.dialect, first_line).at_line(number)))
    }

    /// Drops the rows that make no grid, so that reading can go on with the next, and says what was wrong.
    fn discard_bad_grid(&mut self, lines: &mut Lines) -> Result<ReadError, ReadError> {
        let (width, found) = (self.dialect.width, self.rows.len());
        let first_line = self.rows[self.table().leading_bare_rows()].line;
        let gaps = || (1..found).filter(|&index| self.rows[index].after_gap);
        // Rows after a gap start the next grid if this one cannot end where they do.
        let count = match self.is_complete && found < width {
            true => found,
            false => gaps().take_while(|&gap| gap < width).last().or(gaps().next()).unwrap_or(found),
        };
        let has_bare_rows = self.rows[..count].iter().any(|row| row.is_bare);
        self.remove_rows(count);
        let is_cut_short =
            self.is_complete && count == found && found < width && (!self.after_gap || found + 2 <= width);
        if is_cut_short && let Some(error) = self.bad_row(lines, first_line)? {
            self.skip_rest(lines, if found == 1 { width.saturating_sub(4) } else { width - found - 1 })?;
            return Ok(error);
        }
        if count == found && !self.is_complete {
            self.skip_rest(lines, 0)?;
        }
        let note = if has_bare_rows { ", counting rows that are all blank" } else { "" };
        let cause = format!(
            "found {count} row{} of {width} cells{note}, but a grid is square",
            if count == 1 { "" } else { "s" }
        );
        Ok(ReadError::malformed(cause).at_line(first_line))
    }

    /// Skips `count` more rows of a bad grid, and any that follow them without a gap.
    fn skip_rest(&mut self, lines: &mut Lines, mut count: usize) -> Result<(), ReadError> {
        while let Some((line, span)) = lines.peek(Span::default())? {
            match split::kind(line) {
                Kind::Content if self.dialect.resembles(line) => {
                    count = count.saturating_sub(1);
                    lines.take(span);
                }
                Kind::Bare | Kind::Empty if count > 0 => {
                    count -= usize::from(self.dialect.bare_row(line) == Some(EMPTY));
                    lines.skip(span)?;
                }
                _ => break,
            }
        }
        Ok(())
    }
}

/// The shape that borders show. At a square side it takes both kinds of border to overrule square boxes.
fn drawn_shape(rows: &[Row], boxes_across: usize) -> Option<Shape> {
    let side = rows.len();
    let of_height = |height: usize| Shape::new(height, side / height.max(1)).ok().filter(|shape| shape.side() == side);
    let band = (1..side).find(|&index| rows[index].after_gap);
    let band = band.filter(|&band| (1..side).all(|index| rows[index].after_gap == index.is_multiple_of(band)));
    match (of_height(boxes_across), band.and_then(of_height)) {
        (Some(across), Some(down)) => (across == down).then_some(across),
        (across, down) => across.or(down).filter(|_| !boxes::is_square(side)),
    }
}
