//! Cuts a run of rows into grids, and says what is wrong with rows that make none.

use super::dialect::Dialect;
use super::rows::{FIRST_ROWS, Rows};
use super::window::Window;
use crate::formats::Format;
use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::lines::{self, Lines, Span};
use crate::formats::read::options::{Layout, ReadOptions};
use crate::formats::read::tables::draft::{Draft, Sample, oblong};
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::split::{self, Kind};
use crate::formats::read::tokens::token::{self, EMPTY, Token};
use crate::model::Shape;

pub(super) struct Run {
    rows: Rows,
    layout: Option<Layout>,
    /// Whether a grid of nothing but empty fields would be the input's only puzzle.
    may_be_blank: bool,
    /// Whether nothing has been taken from it yet.
    is_fresh: bool,
    /// The line directly above, which may be a first row that was not recognised.
    title: Option<String>,
}

impl Run {
    pub(super) fn new(dialect: Dialect, layout: Option<Layout>, may_be_blank: bool, title: Option<String>) -> Self {
        Self { rows: Rows::new(dialect), layout, may_be_blank, is_fresh: true, title }
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.rows.dialect
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.rows.is_complete && self.rows.all().is_empty()
    }

    /// The next grid, or `None` when the rows are used up.
    pub(super) fn next(&mut self, lines: &mut Lines, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        let (width, mut assumed) = (self.rows.dialect.width, Vec::new());
        let layout = match self.layout {
            Some(layout) => layout,
            None => self.choose_layout(lines, options, &mut assumed)?,
        };
        if layout == Layout::Line {
            return Ok(self.next_flat(lines)?.map(|draft| Draft { assumed, ..draft }));
        }
        let (is_first, title) = (std::mem::take(&mut self.is_fresh), self.title.take());
        let mapped = (width * self.rows.dialect.bytes).min(lines::LARGEST_MAP);
        limits::check_memory(width * width * size_of::<Token>() + mapped, options)?;
        self.rows.read_past_margin(lines, width + 2)?;
        if self.rows.all().iter().any(|row| row.is_bare) {
            self.rows.read_past_margin(lines, 2 * width + 2)?;
        }
        if self.rows.all().iter().all(|row| row.is_bare) {
            let is_grid = is_first && self.may_be_blank && self.rows.all().len() == width && width >= 4;
            let draft = is_grid.then(|| self.rows.cut(Window { top: 0, left: 0, side: width }));
            self.rows.clear();
            if is_first && let Some(error) = self.bad_row(lines, lines.number())? {
                self.skip_rest(lines, width.saturating_sub(3))?;
                return Err(error);
            }
            return Ok(draft);
        }
        let first_line = self.rows.all()[self.rows.table().leading_bare_rows()].line;
        let found = self.rows.table().window(options.shape.map(Shape::side), &mut assumed);
        let mut window = found.map_err(|error| error.at_line(first_line)).inspect_err(|_| self.rows.clear())?;
        if window.is_none() {
            self.rows.read_past_margin(lines, 2 * width)?;
            window = self.rows.table().window_without_gap();
        }
        match window {
            Some(window) => Ok(Some(Draft { assumed, ..self.rows.cut(window) })),
            None => Err(self.discard_bad_grid(lines, title)?),
        }
    }

    fn choose_layout(
        &mut self,
        lines: &mut Lines,
        options: &ReadOptions,
        assumed: &mut Vec<String>,
    ) -> Result<Layout, ReadError> {
        let (width, first_line) = (self.rows.dialect.width, lines.number());
        let mut layout = Layout::Grid;
        if sides::side_for(width).is_some() {
            self.rows.read(lines, if width <= 81 { width + 1 } else { FIRST_ROWS })?;
            let has_header =
                !self.rows.all().is_empty() && token::is_sequence(self.rows.table().row(0).iter().copied());
            let tokens = &self.rows.table().tokens[usize::from(has_header) * width..];
            let sample = Sample {
                tokens,
                width,
                height: self.rows.is_complete.then_some(self.rows.all().len()),
                is_packed: false,
            };
            layout = sample.layout(options, assumed)?;
            if layout == Layout::Line && has_header {
                self.rows.remove_first(1);
            }
        }
        // One column more than the largest side may be a column of labels.
        if layout == Layout::Grid && (width != crate::model::MAX_SIDE + 1 || !self.starts_with_empty_field(lines)?) {
            limits::check_side(width).map_err(|error| error.at_line(first_line))?;
        }
        Ok(*self.layout.insert(layout))
    }

    fn starts_with_empty_field(&mut self, lines: &mut Lines) -> Result<bool, ReadError> {
        self.rows.read(lines, 1)?;
        Ok(self.rows.table().tokens.first() == Some(&EMPTY))
    }

    fn next_flat(&mut self, lines: &mut Lines) -> Result<Option<Draft>, ReadError> {
        loop {
            self.rows.read(lines, 1)?;
            let Some(&row) = self.rows.all().first() else {
                let error = self.bad_row(lines, lines.number().saturating_sub(1))?;
                self.rows.is_complete = error.is_none();
                return error.map_or(Ok(None), Err);
            };
            let tokens = self.rows.table().row(0).to_vec();
            self.rows.remove_first(1);
            if !row.is_bare {
                let draft = Draft::flat(tokens, Format::Line).map_err(|error| error.at_line(row.line))?;
                return Ok(Some(Draft { lines: vec![row.line; draft.side], ..draft }));
            }
        }
    }

    /// Takes the next line if it was meant as a row, and says what is wrong with it.
    fn bad_row(&self, lines: &mut Lines, first_line: usize) -> Result<Option<ReadError>, ReadError> {
        let number = lines.number();
        let Some((line, span)) = lines.peek(Span::default())? else { return Ok(None) };
        let mismatch = self.rows.dialect.parse(line, &mut vec![0; self.rows.dialect.width], &mut Vec::new()).err();
        let Some(mismatch) = mismatch.filter(|_| self.rows.dialect.resembles(line)) else { return Ok(None) };
        lines.take(span);
        Ok(Some(mismatch.describe(&self.rows.dialect, first_line).at_line(number)))
    }

    /// Drops the rows that make no grid, so that reading can go on with the next, and says what was wrong.
    fn discard_bad_grid(&mut self, lines: &mut Lines, title: Option<String>) -> Result<ReadError, ReadError> {
        let (width, found) = (self.rows.dialect.width, self.rows.all().len());
        let first_line = self.rows.all()[self.rows.table().leading_bare_rows()].line;
        let gaps = || (1..found).filter(|&index| self.rows.all()[index].after_gap);
        // Rows after a gap start the next grid if this one cannot end where they do.
        let count = match self.rows.is_complete && found < width {
            true => found,
            false => gaps().take_while(|&gap| gap < width).last().or(gaps().next()).unwrap_or(found),
        };
        let has_bare_rows = self.rows.all()[..count].iter().any(|row| row.is_bare);
        self.rows.remove_first(count);
        let is_cut_short =
            self.rows.is_complete && count == found && found < width && (!self.rows.after_gap || found + 2 <= width);
        if is_cut_short && let Some(error) = self.bad_row(lines, first_line)? {
            self.skip_rest(lines, if found == 1 { width.saturating_sub(4) } else { width - found - 1 })?;
            return Ok(error);
        }
        if count == found && !self.rows.is_complete {
            self.skip_rest(lines, 0)?;
        }
        let note = match title {
            Some(title) if count < width => format!("; the line above, {title}, was not read as a row"),
            _ if has_bare_rows => "; rows that are all blank were counted".to_owned(),
            _ => String::new(),
        };
        Ok(oblong(count, width, &note).at_line(first_line))
    }

    /// Skips `count` more rows of a bad grid, and any that follow them without a gap.
    fn skip_rest(&mut self, lines: &mut Lines, mut count: usize) -> Result<(), ReadError> {
        while let Some((line, span)) = lines.peek(Span::default())? {
            match split::kind(line) {
                Kind::Content if self.rows.dialect.resembles(line) => {
                    count = count.saturating_sub(1);
                    lines.take(span);
                }
                Kind::Bare | Kind::Empty if count > 0 => {
                    count -= usize::from(self.rows.dialect.bare_row(line) == Some(EMPTY));
                    lines.skip(span)?;
                }
                _ => break,
            }
        }
        Ok(())
    }
}
