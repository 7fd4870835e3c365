//! Consecutive rows of one dialect: cutting them into grids, and saying what is wrong with rows that make none.

mod rows;
mod window;

use window::Window;

use super::Dialect;
use crate::formats::read::lines::{BLOCK, Lines, Span};
use crate::formats::read::tables::{Draft, Sample, oblong};
use crate::formats::read::tokens::{EMPTY, Kind, Split, Token, packed, sides, split, token};
use crate::formats::read::{Layout, ReadError, ReadOptions, Result, limits};
use crate::model::{Format, MAX_SIDE, Shape};

/// Rows that are read before there is room for a whole grid, and that show whether lines are whole puzzles.
const FIRST_ROWS: usize = 8;

pub(super) struct Run {
    pub(super) dialect: Dialect,
    /// The line at which it began.
    pub(super) start: usize,
    /// The line directly above, which may be a first row that was not recognised.
    title: Option<String>,
    /// Whether a grid of nothing but empty fields would be the input's only puzzle.
    may_be_blank: bool,
    layout: Option<Layout>,
    /// Those that have been read and are not yet part of a grid: from the start of one to a little past its end.
    rows: Vec<Row>,
    /// Their cells, then spare room.
    tokens: Vec<Token>,
    /// Whether a gap follows the last of them.
    after_gap: bool,
    /// Whether the next line, if there is one, is not a row.
    is_complete: bool,
}

#[derive(Clone, Copy)]
struct Row {
    line: usize,
    /// Whether an empty line, a comment or a border comes before it.
    after_gap: bool,
    /// Whether it is one sign throughout, and so may be a border or a margin instead.
    is_bare: bool,
}

impl Run {
    pub(super) fn new(dialect: Dialect, start: usize, may_be_blank: bool, title: Option<String>) -> Self {
        let by_width = if dialect.width > packed::WIDEST_ROW { Layout::Line } else { Layout::Grid };
        let (layout, rows, tokens) = ((dialect.split == Split::Characters).then_some(by_width), Vec::new(), Vec::new());
        Self { dialect, start, title, may_be_blank, layout, rows, tokens, after_gap: false, is_complete: false }
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.is_complete && self.rows.is_empty()
    }

    /// The next grid, or `None` when the rows are used up.
    pub(super) fn next(&mut self, lines: &mut Lines, options: &ReadOptions) -> Result<Option<Draft>> {
        let (width, mut assumed, is_first) = (self.dialect.width, Vec::new(), lines.number == self.start);
        let layout = self.layout.map_or_else(|| self.choose_layout(lines, options, &mut assumed), Ok)?;
        let (layout, title) = (*self.layout.insert(layout), self.title.take());
        if layout == Layout::Line {
            return Ok(self.next_flat(lines)?.map(|draft| Draft { assumed, ..draft }));
        }
        // The cells, and a block of their text.
        limits::check_memory(width * width * size_of::<Token>() + BLOCK.min(4 * width * width), options)?;
        self.read_past_margin(lines, width + 2)?;
        if self.rows.iter().any(|row| row.is_bare) {
            self.read_past_margin(lines, 2 * width + 2)?;
        }
        let Some(&Row { line, .. }) = self.rows.get(self.margin()) else {
            let is_grid = is_first && self.may_be_blank && self.rows.len() == width && width >= 4;
            let draft = is_grid.then(|| self.cut(Window { top: 0, left: 0, side: width }));
            self.rows.clear();
            if is_first && let Some(error) = self.bad_row(lines, lines.number)? {
                return self.skip_rest(lines, width.saturating_sub(3)).and(Err(error));
            }
            return Ok(draft);
        };
        let found = self.window(options.shape.map(Shape::side), &mut assumed);
        let mut window = found.map_err(|error| error.at("line", line)).inspect_err(|_| self.rows.clear())?;
        if window.is_none() {
            self.read_past_margin(lines, 2 * width)?;
            window = self.window_without_gap();
        }
        let Some(window) = window else { return Err(self.discard_bad_grid(lines, title)?) };
        Ok(Some(Draft { assumed, ..self.cut(window) }))
    }

    fn choose_layout(&mut self, lines: &mut Lines, options: &ReadOptions, assumed: &mut Vec<String>) -> Result<Layout> {
        let width = self.dialect.width;
        if sides::side_for(width).is_some() {
            self.read(lines, if width <= 81 { width + 1 } else { FIRST_ROWS })?;
            let header = usize::from(!self.rows.is_empty() && token::is_sequence(self.row(0).iter().copied()));
            let (tokens, height) = (&self.cells()[header * width..], self.is_complete.then_some(self.rows.len()));
            if (Sample { tokens, width, height, is_packed: false }).layout(options, assumed)? == Layout::Line {
                self.remove_first(header);
                return Ok(Layout::Line);
            }
        } else if width == MAX_SIDE + 1 {
            // One column more than the largest side may be a column of labels.
            self.read(lines, 1)?;
        }
        let has_labels = width == MAX_SIDE + 1 && self.cells().first() == Some(&EMPTY);
        limits::check_side(width - usize::from(has_labels)).map_err(|error| error.at("line", self.start))?;
        Ok(Layout::Grid)
    }

    fn next_flat(&mut self, lines: &mut Lines) -> Result<Option<Draft>> {
        while let Some(&row) = self.read(lines, 1).map(|()| self.rows.first())? {
            let tokens = self.row(0).to_vec();
            self.remove_first(1);
            if !row.is_bare {
                let draft = Draft::flat(tokens, Format::Line).map_err(|error| error.at("line", row.line))?;
                return Ok(Some(Draft { place: ("line", row.line), ..draft }));
            }
        }
        let error = self.bad_row(lines, lines.number.saturating_sub(1))?;
        self.is_complete = error.is_none();
        error.map_or(Ok(None), Err)
    }

    /// Takes a grid out of the rows. Its cells stay in the vector that they were parsed into.
    fn cut(&mut self, Window { top, left, side }: Window) -> Draft {
        let (width, rest) = (self.dialect.width, self.cells()[(top + side) * self.dialect.width..].to_vec());
        let mut tokens = std::mem::replace(&mut self.tokens, rest);
        for row in (0..side).filter(|_| top > 0 || side < width) {
            let start = (top + row) * width + left;
            tokens.copy_within(start..start + side, row * side);
        }
        tokens.truncate(side * side);
        let rows: Vec<_> = self.rows.drain(..top + side).skip(top).collect();
        let format = if let Split::By(b',' | b';' | b'\t') = self.dialect.split { Format::Csv } else { Format::Grid };
        let (stated_shape, lines) = (drawn_shape(&rows, self.dialect.groups), rows.iter().map(|it| it.line).collect());
        Draft { tokens, side, format, stated_shape, lines, ..Draft::default() }
    }

    /// Takes the next line if it was meant as a row, and says what is wrong with it.
    fn bad_row(&self, lines: &mut Lines, first_line: usize) -> Result<Option<ReadError>> {
        let number = lines.number;
        let Some((line, span)) = lines.peek(Span::default())? else { return Ok(None) };
        let fault = self.dialect.parse(line, &mut vec![0; self.dialect.width], &mut Vec::new(), first_line).err();
        Ok(fault.filter(|_| self.dialect.resembles(line)).inspect(|_| lines.take(span)).map(|it| it.at("line", number)))
    }

    /// Drops the rows that make no grid, so that reading can go on with the next, and says what was wrong.
    fn discard_bad_grid(&mut self, lines: &mut Lines, title: Option<String>) -> Result<ReadError> {
        let (width, found, first_line) = (self.dialect.width, self.rows.len(), self.rows[self.margin()].line);
        let is_short = self.is_complete && found < width;
        // Rows after a gap start the next grid if this one cannot end where they do.
        let mut gaps = (1..found).filter(|&index| self.rows[index].after_gap && !is_short);
        let count = gaps.clone().take_while(|&gap| gap < width).last().or(gaps.next()).unwrap_or(found);
        let has_bare_rows = self.rows[..count].iter().any(|row| row.is_bare);
        self.remove_first(count);
        let is_cut_short = is_short && (!self.after_gap || found + 2 <= width);
        if is_cut_short && let Some(error) = self.bad_row(lines, first_line)? {
            self.skip_rest(lines, if found == 1 { width.saturating_sub(4) } else { width - found - 1 })?;
            return Ok(error);
        } else if count == found && !self.is_complete {
            self.skip_rest(lines, 0)?;
        }
        let note = match title {
            Some(title) if count < width => &format!("; the line above, {title}, was not read as a row"),
            _ if has_bare_rows => "; rows that are all blank were counted",
            _ => "",
        };
        Ok(oblong(count, width, note).at("line", first_line))
    }

    /// Skips `count` more rows of a bad grid, and any that follow them without a gap.
    fn skip_rest(&self, lines: &mut Lines, mut count: usize) -> Result<()> {
        while let Some((line, span)) = lines.peek(Span::default())? {
            let is_row = match split::kind(line) {
                Kind::Content if self.dialect.resembles(line) => true,
                Kind::Bare | Kind::Empty if count > 0 => self.dialect.bare_row(line) == Some(EMPTY),
                _ => break,
            };
            count = count.saturating_sub(is_row.into());
            lines.move_past(span, is_row)?;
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
        (across, down) => across.or(down).filter(|_| !sides::is_square(side)),
    }
}
