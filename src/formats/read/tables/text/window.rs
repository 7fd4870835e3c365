//! Finds the square of cells in a table that may also have labels, empty margins and further grids.

use std::ops::Range;

use crate::formats::read::error::ReadError;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::token::{self, EMPTY, Token};

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) line: usize,
    /// Whether an empty line, a comment or a border comes before it.
    pub(super) after_gap: bool,
    /// Whether it is one sign throughout, and so may be a border or a margin instead.
    pub(super) is_bare: bool,
}

/// Rows of equal width, from the start of a grid to a little past its end.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) rows: &'a [Row],
    pub(super) width: usize,
    /// Whether no row follows these.
    pub(super) is_complete: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Window {
    pub(super) top: usize,
    pub(super) left: usize,
    pub(super) side: usize,
}

impl<'a> Table<'a> {
    pub(super) fn row(&self, index: usize) -> &'a [Token] {
        &self.tokens[index * self.width..][..self.width]
    }

    pub(super) fn filled_rows(self) -> impl Iterator<Item = &'a [Token]> + Clone {
        (0..self.rows.len()).filter(move |&index| !self.rows[index].is_bare).map(move |index| self.row(index))
    }

    pub(super) fn leading_bare_rows(&self) -> usize {
        self.rows.iter().take_while(|row| row.is_bare).count()
    }

    /// The columns from the first to the last that holds anything.
    pub(super) fn extent(&self) -> Range<usize> {
        let first = self.filled_rows().filter_map(|row| row.iter().position(|&token| token != EMPTY)).min();
        let last = self.filled_rows().filter_map(|row| row.iter().rposition(|&token| token != EMPTY)).max();
        first.unwrap_or(0)..last.map_or(self.width, |last| last + 1)
    }

    pub(super) fn holds(&self, wanted: impl Fn(Token) -> bool) -> bool {
        let extent = self.extent();
        self.filled_rows().any(|row| row[extent.clone()].iter().any(|&token| wanted(token)))
    }

    /// Whether the first filled row may number the columns.
    pub(super) fn has_labels(&self) -> bool {
        self.filled_rows()
            .next()
            .is_some_and(|row| token::is_sequence(row.iter().copied().filter(|&token| token != EMPTY)))
    }

    /// Whether a grid can end before this row, and whether a gap or the end of the table makes that certain.
    fn ends_at(&self, end: usize, side: usize) -> Option<bool> {
        let rest = self.rows.get(end..)?;
        match rest.iter().position(|row| row.after_gap || !row.is_bare) {
            None => (self.is_complete || !rest.is_empty()).then_some(true),
            Some(next) if rest[next].after_gap => Some(true),
            // An empty row parts two grids only if there is room for the second.
            Some(next) => (next > 0 && rest.len() >= side).then_some(false),
        }
    }

    /// The grid at the top of the table, if its end can be seen. `side` is what the user expects.
    pub(super) fn window(&self, side: Option<usize>, assumed: &mut Vec<String>) -> Result<Option<Window>, ReadError> {
        let plain = self.plain_window(side);
        if let Some(window) = self.labelled_window(matches!(plain, Ok(None))) {
            let labels = match (window.top > self.leading_bare_rows(), window.left > self.extent().start) {
                (true, true) => return Ok(Some(window)),
                (true, false) => "row numbers the columns",
                (false, _) => "column numbers the rows",
            };
            assumed.push(format!("the first {labels}, and is not part of the grid"));
            return Ok(Some(window));
        }
        if let Ok(Some(Window { side, .. })) = plain
            && side < self.width
            && self.holds(|token| token == EMPTY)
        {
            assumed.push(format!("the grid is {side}×{side}, and the empty fields around it are a margin"));
        }
        plain
    }

    /// A grid under a row of column labels, beside a column of row labels, or both.
    fn labelled_window(&self, is_only_reading: bool) -> Option<Window> {
        let (top, Range { start: left, end }) = (self.leading_bare_rows(), self.extent());
        let first = *self.rows.get(top).map(|_| &self.row(top)[left])?;
        let ends = |window: &Window| window.side >= 4 && self.ends_at(window.top + window.side, window.side).is_some();
        let has_header = |window: &Window| token::is_sequence(self.row(top)[window.left..end].iter().copied());
        let has_index =
            |window: &Window| token::is_sequence((0..window.side).map(|row| self.row(window.top + row)[left]));
        let both = Window { top: top + 1, left: left + 1, side: end - left - 1 };
        let header = Window { top: top + 1, left, side: end - left };
        let index = |side| Window { top, left: left + 1, side };
        let is_last =
            self.is_complete && self.rows.len() == header.top + header.side && !self.rows[top + header.side].is_bare;
        // pandas' empty corner over an index from 0 makes a header of the first row, whatever its labels.
        let is_pandas = || first == EMPTY && self.row(top + 1)[left] == 0;
        if token::is_sign(first) && ends(&both) && has_index(&both) && (has_header(&both) || is_pandas()) {
            Some(both)
        } else if ends(&header)
            && has_header(&header)
            && (is_only_reading || is_last || first == 0 && self.holds(|token| token == EMPTY))
        {
            Some(header)
        } else {
            let sides = [end - left - 1, self.width - left - 1];
            sides
                .map(index)
                .into_iter()
                .find(|window| (is_only_reading || first == 0) && ends(window) && has_index(window))
        }
    }

    fn plain_window(&self, expected: Option<usize>) -> Result<Option<Window>, ReadError> {
        let (bare, extent) = (self.leading_bare_rows(), self.extent());
        let mut sides: Vec<_> = (extent.len().max(2)..=self.width).rev().collect();
        if sides.len() > 1 {
            let largest =
                self.tokens.iter().filter(|&&token| token::is_number(token)).max().map_or(0, |&token| token.into());
            sides.retain(|&side| side == self.width || side >= 4);
            sides.sort_by_key(|&side| (Some(side) != expected, side < largest, !sides::is_square(side)));
            if extent.len() >= 4
                && self.holds(|token| token == token::DOT || token == 0)
                && !self.holds(|token| token == EMPTY)
            {
                sides.sort_by_key(|&side| side != extent.len() && self.rows.len() != self.width);
            }
        }
        for side in sides {
            let lefts = extent.end.saturating_sub(side)..=extent.start.min(self.width - side);
            let tops = (bare + 1).saturating_sub(side)..=bare;
            let mut tops: Vec<_> = tops.filter_map(|top| Some((top, self.ends_at(top + side, side)?))).collect();
            if tops.iter().any(|&(_, is_certain)| is_certain) {
                tops.retain(|&(_, is_certain)| is_certain);
            }
            match tops[..] {
                [] => {}
                [(top, _)] if lefts.start() == lefts.end() => {
                    return Ok(Some(Window { top, left: *lefts.start(), side }));
                }
                _ => {
                    let cause = "empty rows or columns at its edge leave the grid's position open";
                    return Err(ReadError::ambiguous(format_args!(
                        "{cause}; delete those around it, or write its blanks as 0"
                    )));
                }
            }
        }
        Ok(None)
    }

    /// The first of several grids that follow one another with nothing between.
    pub(super) fn window_without_gap(&self) -> Option<Window> {
        let columns = if self.holds(|token| token == EMPTY) { 0..self.width } else { self.extent() };
        let side = columns.len();
        let is_unbroken = self.rows.get(1..2 * side)?.iter().all(|row| !row.after_gap);
        (is_unbroken && side >= 4).then_some(Window { top: 0, left: columns.start, side })
    }
}
