//! The cells of one sheet, and the CSV that spells them out.

use std::ops::Range;

use calamine::DataRef;

use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::options::ReadOptions;
use crate::formats::read::tokens::packed::spell_number;
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::token;

pub(super) fn damaged(error: impl std::fmt::Display) -> ReadError {
    ReadError::malformed(format_args!("not a readable .xlsx workbook: {error}"))
}

#[derive(Default)]
pub(super) struct Sheet {
    /// The row, the column and the place in `text` of each value.
    values: Vec<(u32, u32, Range<u32>)>,
    text: Vec<u8>,
    /// The rows and columns of the cells that are empty but formatted, as with a border.
    formatted: Option<Area>,
    largest_symbol: usize,
    has_written_blanks: bool,
}

type Area = (Range<usize>, Range<usize>);

fn including(area: Option<Area>, (row, col): (usize, usize)) -> Option<Area> {
    let (rows, cols) = area.unwrap_or((row..row, col..col));
    Some((rows.start.min(row)..rows.end.max(row + 1), cols.start.min(col)..cols.end.max(col + 1)))
}

impl Sheet {
    pub(super) fn add(&mut self, row: usize, col: usize, value: &DataRef<'_>) -> Result<(), ReadError> {
        let text = match value {
            DataRef::Empty => {
                self.formatted = including(self.formatted.take(), (row, col));
                return Ok(());
            }
            DataRef::Int(number) => number.to_string(),
            DataRef::Float(number) => spell_number(*number),
            DataRef::String(text) => text.replace(['\n', '\r'], " "),
            DataRef::SharedString(text) => text.replace(['\n', '\r'], " "),
            DataRef::Bool(value) => value.to_string(),
            DataRef::Error(_) => "(an error)".into(),
            _ => "(a date)".into(),
        };
        let cell = token::of_field(text.as_bytes());
        self.has_written_blanks |= cell.is_some_and(|token| token == 0 || token::is_sign(token));
        let symbol = cell.filter(|&token| token::is_number(token));
        self.largest_symbol = self.largest_symbol.max(symbol.map_or(0, usize::from));
        let start = self.text.len() as u32;
        self.text.extend(text.as_bytes());
        self.values.push((row as u32, col as u32, start..self.text.len() as u32));
        if self.values.len() > limits::XLSX_CELLS || self.text.len() as u64 > limits::XLSX_SHEETS {
            return Err(limits::passed("the cells of a sheet", limits::XLSX_CELLS));
        }
        Ok(())
    }

    /// Whether blanks are written or formatted, and so show where a grid's edges are.
    pub(super) fn shows_blanks(&self) -> bool {
        self.has_written_blanks || self.formatted.is_some()
    }

    /// Takes out the comments with a key that end the sheet.
    pub(super) fn take_notes(&mut self) -> Said {
        let text = |(.., at): &(u32, u32, Range<u32>)| &self.text[at.start as usize..at.end as usize];
        let is_note = |value: &&_| text(value).starts_with(b"# ") && text(value).contains(&b':');
        let (first, mut said) =
            (self.values.len() - self.values.iter().rev().take_while(is_note).count(), Said::default());
        for note in self.values.drain(first..) {
            said.add_line(text(&note));
        }
        said
    }

    fn with_values(&self, area: Option<Area>) -> Area {
        self.values.iter().map(|&(row, col, _)| (row as usize, col as usize)).fold(area, including).unwrap_or_default()
    }

    /// Formatting that reaches far beyond the values and their symbols was applied to an area, and frames no grid.
    pub(super) fn forget_excess_formatting(&mut self) {
        let (rows, cols) = self.with_values(None);
        let side = rows.len().max(cols.len()).max(self.largest_symbol);
        self.formatted
            .take_if(|(rows, cols)| self.values.len() >= side.max(4) && side + 2 < rows.len().max(cols.len()));
    }

    /// Bytes at the peak of reading it: the vectors twice over as they grow, and the text again as CSV.
    pub(super) fn memory(&self) -> usize {
        2 * size_of_val(&self.values[..]) + 4 * self.text.len()
    }

    /// The rows and columns to spell out. A sheet does not store blanks, so those at a grid's edge are restored.
    fn range(&self, is_ours: bool, options: &ReadOptions) -> Area {
        let (rows, cols) = self.with_values(self.formatted.clone());
        let (side, asked) = (rows.len(), options.shape.map(|shape| shape.side()));
        let is_framed = sides::is_square(side) && self.values.len() < side * side;
        if side == cols.len() && (is_ours || is_framed || asked == Some(side)) {
            return (rows, cols);
        }
        let (height, width) = self.values.iter().fold((0, 0), |(height, width): (usize, usize), &(row, col, _)| {
            (height.max(row as usize + 1), width.max(col as usize + 1))
        });
        let by_height = Some(height).filter(|&height| sides::is_square(height));
        let by_borders = Some(cols.end).filter(|_| rows.end == cols.end);
        let sides = [by_height, by_borders, Some(self.largest_symbol), asked];
        let width = sides.into_iter().flatten().filter(|&side| side <= width + 2).fold(width, usize::max);
        (0..if width <= height + 2 { height.max(width) } else { height }, 0..width)
    }

    pub(super) fn into_csv(mut self, is_ours: bool, options: &ReadOptions) -> Result<Vec<u8>, ReadError> {
        let (rows, cols) = self.range(is_ours, options);
        // This program frames a grid exactly, so none of its empty cells is a margin.
        let blank: &[u8] = if is_ours && rows.len() == cols.len() { b"." } else { b"" };
        if rows.end.saturating_mul(cols.len().max(1)) > limits::XLSX_CELLS {
            return Err(limits::passed("the cells of a sheet", limits::XLSX_CELLS));
        }
        limits::check_memory(self.memory() + 2 * rows.len() * cols.len(), options)?;
        self.values.sort_by_key(|&(row, col, _)| (row, col));
        self.values.dedup_by_key(|&mut (row, col, _)| (row, col));
        let mut values = self.values.iter().peekable();
        // Empty lines keep the numbers in messages equal to the sheet's.
        let mut csv = csv::Writer::from_writer(vec![b'\n'; rows.start]);
        for row in rows {
            let fields = cols.clone().map(|col| {
                let value = values.next_if(|value| (value.0 as usize, value.1 as usize) == (row, col));
                value.map_or(blank, |(.., at)| &self.text[at.start as usize..at.end as usize])
            });
            csv.write_record(fields).map_err(damaged)?;
        }
        csv.into_inner().map_err(damaged)
    }
}
