//! Finds the square of cells in rows that may also have labels, empty margins and further grids.

use std::ops::Range;

use super::Run;
use crate::formats::read::tokens::{DOT, EMPTY, Token, sides, token};
use crate::formats::read::{Result, ambiguous};

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) top: usize,
    pub(super) left: usize,
    pub(super) side: usize,
}

impl Run {
    pub(super) fn filled_rows(&self) -> impl Iterator<Item = &[Token]> {
        (0..self.rows.len()).filter(|&index| !self.rows[index].is_bare).map(|index| self.row(index))
    }

    /// The columns from the first to the last that holds anything.
    fn extent(&self) -> Range<usize> {
        let first = self.filled_rows().filter_map(|row| row.iter().position(|&token| token != EMPTY)).min();
        let last = self.filled_rows().filter_map(|row| row.iter().rposition(|&token| token != EMPTY)).max();
        first.unwrap_or(0)..last.map_or(self.dialect.width, |last| last + 1)
    }

    pub(super) fn holds(&self, wanted: impl Fn(Token) -> bool) -> bool {
        let extent = self.extent();
        self.filled_rows().any(|row| row[extent.clone()].iter().any(|&token| wanted(token)))
    }

    fn has_empty_cells(&self) -> bool {
        self.holds(|token| token == EMPTY)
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

    /// The grid at the top, if its end can be seen. `side` is what the user expects.
    pub(super) fn window(&self, side: Option<usize>, assumed: &mut Vec<String>) -> Result<Option<Window>> {
        let plain = self.plain_window(side);
        if let Some((window, labels)) = self.labelled_window(matches!(plain, Ok(None))) {
            assumed.extend(labels.map(|labels| format!("the first {labels}, and is not part of the grid")));
            return Ok(Some(window));
        }
        let side = plain.clone()?.map_or(self.dialect.width, |window| window.side);
        if side < self.dialect.width && self.has_empty_cells() {
            assumed.push(format!("the grid is {side}×{side}, and the empty fields around it are a margin"));
        }
        plain
    }

    /// A grid under a row of column labels, beside a column of row labels, or both. One alone is worth a note.
    fn labelled_window(&self, is_only_reading: bool) -> Option<(Window, Option<&str>)> {
        let (top, Range { start: left, end }) = (self.margin(), self.extent());
        let first = self.row(top)[left];
        let ends = |it: &Window| it.side >= 4 && self.ends_at(it.top + it.side, it.side).is_some();
        let has_header = |it: &Window| token::is_sequence(self.row(top)[it.left..end].iter().copied());
        let has_index = |it: &Window| token::is_sequence((0..it.side).map(|row| self.row(it.top + row)[left]));
        let both = Window { top: top + 1, left: left + 1, side: end - left - 1 };
        // pandas' empty corner over an index from 0 makes a header of the first row, whatever its labels.
        let is_pandas = || first == EMPTY && self.row(top + 1)[left] == 0;
        if token::is_sign(first) && ends(&both) && has_index(&both) && (has_header(&both) || is_pandas()) {
            return Some((both, None));
        }
        let header = Window { top: top + 1, left, side: end - left };
        let is_last = self.is_complete && matches!(self.rows.get(top + header.side..), Some([last]) if !last.is_bare);
        let is_no_row = || is_only_reading || is_last || first == 0 && self.has_empty_cells();
        if ends(&header) && has_header(&header) && is_no_row() {
            return Some((header, Some("row numbers the columns")));
        }
        let beside = [end, self.dialect.width].map(|end| Window { top, left: left + 1, side: end - left - 1 });
        let window = beside.into_iter().find(|it| (is_only_reading || first == 0) && ends(it) && has_index(it))?;
        Some((window, Some("column numbers the rows")))
    }

    fn plain_window(&self, expected: Option<usize>) -> Result<Option<Window>> {
        let (width, margin, extent) = (self.dialect.width, self.margin(), self.extent());
        let mut sides: Vec<_> = (extent.len().max(4.min(width))..=width).rev().collect();
        if sides.len() > 1 {
            let largest = self.cells().iter().filter(|&&it| token::is_number(it)).max().map_or(0, |&it| it.into());
            let marks_blanks = self.holds(|token| token == DOT || token == 0) && !self.has_empty_cells();
            let is_bounded = extent.len() >= 4 && marks_blanks && self.rows.len() != width;
            let doubts = |side| [is_bounded && side != extent.len(), Some(side) != expected, side < largest];
            sides.sort_by_key(|&side| (doubts(side), !sides::is_square(side)));
        }
        for side in sides {
            let (left, rightmost) = (extent.end.saturating_sub(side), extent.start.min(width - side));
            let tops = (margin + 1).saturating_sub(side)..=margin;
            let Some(surest) = tops.clone().filter_map(|top| self.ends_at(top + side, side)).max() else { continue };
            let cause = "empty rows or columns at its edge leave the grid's position open";
            return match Vec::from_iter(tops.filter(|top| self.ends_at(top + side, side) == Some(surest)))[..] {
                [top] if left == rightmost => Ok(Some(Window { top, left, side })),
                _ => Err(ambiguous(format!("{cause}; delete those around it, or write its blanks as 0"))),
            };
        }
        Ok(None)
    }

    /// The first of several grids that follow one another with nothing between.
    pub(super) fn window_without_gap(&self) -> Option<Window> {
        let columns = if self.has_empty_cells() { 0..self.dialect.width } else { self.extent() };
        let is_unbroken = self.rows.get(1..2 * columns.len())?.iter().all(|row| !row.after_gap);
        (is_unbroken && columns.len() >= 4).then_some(Window { top: 0, left: columns.start, side: columns.len() })
    }
}
