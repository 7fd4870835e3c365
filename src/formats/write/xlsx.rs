//! Excel workbooks: a sheet for each grid, with box borders, givens in bold and solved cells in blue.

use std::collections::HashSet;
use std::io::{self, Write};

use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use super::{Entry, Origin, WriteError};

/// Cells in a workbook, which is built in memory: one grid of 4096×4096.
pub(super) const MAX_CELLS: usize = 1 << 24;
const MAX_SHEETS: usize = 10_000;
/// Excel's limit on the name of a sheet, in UTF-16 units.
const MAX_NAME: usize = 31;

#[derive(Default)]
pub(super) struct Book {
    workbook: Workbook,
    /// In lower case, as Excel compares them.
    names: HashSet<String>,
    cells: usize,
}

impl Book {
    pub(super) fn push(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        let cells = self.cells + entry.grid.shape().area();
        if cells > MAX_CELLS || self.names.len() == MAX_SHEETS {
            let reason = format!("`xlsx` takes at most {MAX_SHEETS} grids and {MAX_CELLS} cells; use --to csv");
            return Err(WriteError::DoesNotFit(reason));
        }
        self.cells = cells;
        Ok(self.add_sheet(entry).map_err(io::Error::other)?)
    }

    pub(super) fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.workbook.save_to_buffer().map_err(io::Error::other)?)
    }

    fn add_sheet(&mut self, entry: &Entry<'_>) -> Result<(), XlsxError> {
        let (shape, name) = (entry.grid.shape(), self.sheet_name(entry));
        let labels: Vec<_> = (0..=shape.side() as u16).map(|symbol| entry.symbols.label(symbol)).collect();
        let formats: Vec<_> = (0..64).map(cell_format).collect();
        let sheet = self.workbook.add_worksheet().set_name(name)?;
        sheet.set_column_range_width_pixels(0, shape.side() as u16 - 1, 16 + 10 * labels[shape.side()].len() as u32)?;
        sheet.set_default_row_height_pixels(26);
        for (index, &symbol) in entry.grid.cells().iter().enumerate() {
            let (cell, origin) = (shape.cell_at(index), entry.origin(index));
            let bits = entry.thick_edges(cell).into_iter().chain([origin == Origin::Given, entry.is_tinted(cell)]);
            let look = bits.rfold(0, |bits, on| bits << 1 | usize::from(on));
            let (row, col, label) = (cell.row as u32, cell.col as u16, &labels[usize::from(symbol)]);
            match label.parse::<u16>() {
                _ if origin == Origin::Open => sheet.write_blank(row, col, &formats[look]),
                Ok(number) => sheet.write_number_with_format(row, col, number, &formats[look]),
                Err(_) => sheet.write_string_with_format(row, col, label, &formats[look]),
            }?;
        }
        Ok(())
    }

    /// The puzzle's name as far as Excel allows it, or else Excel's own `SheetN`. A variant's title comes first.
    fn sheet_name(&mut self, entry: &Entry<'_>) -> String {
        let title = entry.variant().map(|title| format!("{title} "));
        let name = entry.name.unwrap_or_default();
        let wanted = title.clone().filter(|title| !name.starts_with(title)).unwrap_or_default() + name;
        let mut length = 0;
        let fits = |character: &char| {
            length += character.len_utf16();
            length <= MAX_NAME
        };
        let allowed = |character: &char| !character.is_control() && !"[]:*?/\\'".contains(*character);
        let wanted: String = wanted.trim_end().chars().filter(allowed).take_while(fits).collect();
        let (mut name, mut number) = (wanted, self.names.len());
        while name.trim().is_empty() || name.eq_ignore_ascii_case("history") || !self.names.insert(name.to_lowercase())
        {
            number += 1;
            name = format!("{}{number}", title.as_deref().unwrap_or("Sheet"));
        }
        name
    }
}

/// From the lowest, the bits of `look` say that the top, bottom, left and right edges are thick, that the cell is a
/// given, and that it is on a diagonal or in a window.
fn cell_format(look: usize) -> Format {
    let edge = |bit: usize| if look >> bit & 1 == 1 { FormatBorder::Medium } else { FormatBorder::Hair };
    let format = Format::new().set_align(FormatAlign::Center).set_align(FormatAlign::VerticalCenter);
    let format = format.set_border_top(edge(0)).set_border_bottom(edge(1));
    let format = format.set_border_left(edge(2)).set_border_right(edge(3));
    let format = match look >> 4 & 1 {
        1 => format.set_bold().set_background_color(Color::RGB(0xe8_e8_e8)),
        _ => format.set_font_color(Color::RGB(0x1f_5f_bf)),
    };
    if look >> 5 == 1 { format.set_background_color(Color::RGB(0xff_e9_a8)) } else { format }
}
