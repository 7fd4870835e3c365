//! Excel workbooks. Each sheet is spelled out as CSV for the text reader, so it may hold whatever a CSV file may.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use calamine::{DataRef, Reader as _, SheetType, SheetVisible};

use super::{Draft, Source, text::Text};
use crate::formats::read::container::Stream;
use crate::formats::read::tokens::{EMPTY, Said, packed, sides, token, words};
use crate::formats::read::{ReadError, ReadOptions, Result, limits, malformed};
use crate::model::{Format, Shape};

pub(super) struct Xlsx {
    workbook: calamine::Xlsx<Cursor<Vec<u8>>>,
    /// Bytes that `workbook` holds.
    memory: usize,
    /// It asks to be calculated when it is opened, as those do that no spreadsheet has saved.
    is_uncalculated: bool,
    /// It has the chain of formulas that Excel leaves, and calculates by itself.
    is_up_to_date: bool,
    /// It has this program's colour for solved cells.
    is_ours: bool,
    sheets_seen: usize,
    sheet: Option<OpenSheet>,
}

struct OpenSheet {
    name: String,
    text: Text,
    /// Whether blanks are written or formatted, and so show where a grid's edges are.
    shows_blanks: bool,
    /// By its name, or by the notes under its grid.
    said: Said,
    title: Option<String>,
}

fn damaged(error: impl std::fmt::Display) -> ReadError {
    malformed(format!("not a readable .xlsx workbook: {error}"))
}

impl Xlsx {
    pub(super) fn open(mut input: Stream, options: &ReadOptions) -> Result<Self> {
        let mut bytes = Vec::new();
        while input.by_ref().take(limits::STEP as u64).read_to_end(&mut bytes)? > 0 {
            if bytes.len() as u64 > limits::XLSX_FILE {
                return Err(limits::passed("the bytes of a workbook", limits::XLSX_FILE));
            }
            limits::check_memory(2 * bytes.len(), options)?;
        }
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if archive.index_for_name("_rels/.rels").is_none() {
            let cause = "it is a zip archive but no .xlsx workbook; unpack it, or save it as .xlsx, .npy or .csv";
            return Err(malformed(cause));
        }
        let (held, has_chain) = (check_parts(&mut archive)?, archive.index_for_name("xl/calcChain.xml").is_some());
        let mut part = |name| archive.by_name(name).ok().and_then(|it| io::read_to_string(it).ok()).unwrap_or_default();
        let (settings, is_ours) = (part("xl/workbook.xml"), part("xl/styles.xml").contains("FF1F5FBF"));
        let is_uncalculated = ["1", "true"].iter().any(|yes| settings.contains(&format!("fullCalcOnLoad=\"{yes}\"")));
        let is_up_to_date = has_chain && !settings.contains(r#"calcMode="manual""#);
        let bytes = archive.into_inner().into_inner();
        // A short string takes about twice its XML.
        let memory = bytes.len() + 2 * held;
        limits::check_memory(memory, options)?;
        let workbook = calamine::Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        Ok(Self { workbook, memory, is_uncalculated, is_up_to_date, is_ours, sheets_seen: 0, sheet: None })
    }

    fn read_cells(&mut self, name: &str, options: &ReadOptions) -> Result<Cells> {
        let uncalculated = |(row, col): (u32, u32)| {
            let place = format!("row {}, column {}", row + 1, col + 1);
            let way_out = "open the workbook in a spreadsheet, recalculate it and save it";
            malformed(format!("its formulas were never calculated, such as the formula in {place}; {way_out}"))
        };
        let mut reader = self.workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut cells, mut allowed) = (Cells::default(), limits::STEP);
        let (mut first_zero, mut first_empty, mut has_results) = (None, None, false);
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
            // Programs that write formulas leave nothing or 0 for a spreadsheet to work out. That is no blank.
            match &cell.value {
                _ if cell.formula.is_none() => {}
                DataRef::Empty => return Err(uncalculated(cell.pos)),
                DataRef::Float(0.0) => first_zero = first_zero.or(Some(cell.pos)),
                DataRef::String(text) if text.is_empty() => first_empty = first_empty.or(Some(cell.pos)),
                _ => has_results = true,
            }
            cells.add(cell.pos, &cell.value);
            if cells.values.len() > limits::XLSX_CELLS || cells.text.len() as u64 > limits::XLSX_SHEETS {
                return Err(limits::passed("the cells of a sheet", limits::XLSX_CELLS));
            } else if cells.memory() > allowed {
                allowed = cells.memory() + limits::STEP;
                limits::check_memory(self.memory + allowed, options)?;
            }
        }
        let unset = first_zero.or(first_empty).filter(|_| !has_results && !self.is_up_to_date);
        unset.or(first_zero.filter(|_| self.is_uncalculated)).map_or(Ok(cells), |place| Err(uncalculated(place)))
    }

    fn open_sheet(&mut self, name: &str, options: &ReadOptions) -> Result<OpenSheet> {
        let mut cells = self.read_cells(name, options)?;
        let (mut said, mut title) = (cells.take_notes(), None);
        if said == Said::default() && name.trim_end_matches(|c: char| c.is_ascii_digit()) != "Sheet" {
            // Version 0.1 put the rules before the puzzle's name.
            let rules = ["Sudoku X ", "Windoku ", "Latin square ", "Jigsaw Sudoku "];
            let prefix = rules.into_iter().find(|rules| self.is_ours && name.starts_with(rules));
            said.rules.add_title(prefix.unwrap_or(&name.replace('_', " ")).as_bytes());
            title = words::name(name.as_bytes());
        }
        let text = Text::of_bytes(cells.spell_out(self.is_ours, options)?);
        let shows_blanks = cells.has_written_blanks || cells.formatted.is_some();
        Ok(OpenSheet { name: name.to_owned(), text, shows_blanks, said, title })
    }
}

impl Source for Xlsx {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>> {
        loop {
            if let Some(sheet) = &mut self.sheet
                && let Some(draft) = sheet.text.next_draft(options).map_err(|error| error.at("sheet", &sheet.name))?
            {
                return Ok(Some(sheet.complete(draft)));
            }
            let Some(next) = self.workbook.sheets_metadata().get(self.sheets_seen).cloned() else { return Ok(None) };
            (self.sheet, self.sheets_seen) = (None, self.sheets_seen + 1);
            if next.typ == SheetType::WorkSheet && next.visible == SheetVisible::Visible {
                self.sheet = Some(self.open_sheet(&next.name, options).map_err(|error| error.at("sheet", &next.name))?);
            }
        }
    }
}

impl OpenSheet {
    fn complete(&self, mut draft: Draft) -> Draft {
        draft.said.merge(&self.said);
        // A sheet has no last row or column, so a grid that starts with an empty one could as well start after it.
        for (line, step) in [("row", 1), ("column", draft.side)] {
            let is_empty = draft.tokens.iter().step_by(step).take(draft.side).all(|&cell| cell == EMPTY);
            let note = || format!("the grid's first {line} is empty, not its last (blanks written as 0 settle it)");
            draft.assumed.extend((is_empty && !self.shows_blanks && draft.format != Format::Line).then(note));
        }
        Draft { name: draft.name.or(self.title.clone()), format: Format::Xlsx, sheet: Some(self.name.clone()), ..draft }
    }
}

/// Checks the size of every part: as stated, and then in fact. Returns that of those which the library holds whole.
fn check_parts(archive: &mut zip::ZipArchive<Cursor<Vec<u8>>>) -> Result<usize> {
    let (mut sheets, mut others) = ((0_u64, limits::XLSX_SHEETS), (0, limits::XLSX_FILE));
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let (total, limit) = if part.name_raw().starts_with(b"xl/worksheets/") { &mut sheets } else { &mut others };
        let size = part.size();
        *total = total.saturating_add(size);
        if total > limit {
            return Err(limits::passed("the decompressed bytes of a workbook", limit));
        } else if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(damaged)? > size {
            return Err(damaged("a part is larger than it claims"));
        }
    }
    Ok(others.0 as usize)
}

#[derive(Default)]
struct Cells {
    /// The row and the column of each value, and its place in `text`.
    values: Vec<((u32, u32), Range<u32>)>,
    text: Vec<u8>,
    /// Around the cells that are empty but formatted, as with a border.
    formatted: Option<Area>,
    largest_symbol: usize,
    has_written_blanks: bool,
}

/// Rows and columns.
type Area = (Range<usize>, Range<usize>);

fn including(area: Option<Area>, (row, col): (u32, u32)) -> Option<Area> {
    let (row, col) = (row as usize, col as usize);
    let (rows, cols) = area.unwrap_or((row..row, col..col));
    Some((rows.start.min(row)..rows.end.max(row + 1), cols.start.min(col)..cols.end.max(col + 1)))
}

impl Cells {
    fn add(&mut self, place: (u32, u32), value: &DataRef<'_>) {
        let text = match value {
            DataRef::Empty => return self.formatted = including(self.formatted.take(), place),
            DataRef::Int(number) => number.to_string(),
            DataRef::Float(number) => packed::spell_number(*number),
            DataRef::String(text) => text.replace(['\n', '\r'], " "),
            DataRef::SharedString(text) => text.replace(['\n', '\r'], " "),
            DataRef::Bool(value) => value.to_string(),
            DataRef::Error(_) => "(an error)".into(),
            _ => "(a date)".into(),
        };
        match token::of_field(text.as_bytes()) {
            Some(blank) if blank == 0 || token::is_sign(blank) => self.has_written_blanks = true,
            Some(symbol) if token::is_number(symbol) => self.largest_symbol = self.largest_symbol.max(symbol.into()),
            _ => {}
        }
        self.values.push((place, self.text.len() as u32..(self.text.len() + text.len()) as u32));
        self.text.extend(text.as_bytes());
    }

    fn text(&self, at: &Range<u32>) -> &[u8] {
        &self.text[at.start as usize..at.end as usize]
    }

    /// Bytes at the peak of reading them: the vectors twice over as they grow, and the text again as CSV.
    fn memory(&self) -> usize {
        2 * size_of_val(&self.values[..]) + 4 * self.text.len()
    }

    /// Takes out the comments with a key that end the sheet.
    fn take_notes(&mut self) -> Said {
        let is_note = |text: &[u8]| text.starts_with(b"# ") && text.contains(&b':');
        let notes = self.values.iter().rev().take_while(|(_, at)| is_note(self.text(at))).count();
        let mut said = Said::default();
        for (_, at) in self.values.split_off(self.values.len() - notes) {
            said.add_line(self.text(&at));
        }
        said
    }

    /// The rows and columns to spell out. A sheet does not store blanks, so those at a grid's edge are restored.
    fn area(&mut self, is_ours: bool, asked: Option<usize>) -> Area {
        let (count, places) = (self.values.len(), self.values.iter().map(|&(place, _)| place));
        let (filled_rows, filled_cols) = places.clone().fold(None, including).unwrap_or_default();
        // Formatting that reaches far beyond the values and their symbols was applied to an area, and frames no grid.
        let least = filled_rows.len().max(filled_cols.len()).max(self.largest_symbol);
        let is_excess = |(rows, cols): &mut Area| count >= least.max(4) && least + 2 < rows.len().max(cols.len());
        self.formatted.take_if(|area| !is_ours && is_excess(area));
        let (rows, cols) = places.fold(self.formatted.clone(), including).unwrap_or_default();
        let (side, height, width) = (rows.len(), filled_rows.end, filled_cols.end);
        if side == cols.len() && (is_ours || sides::is_square(side) && count < side * side || asked == Some(side)) {
            return (rows, cols);
        }
        let by_height = Some(height).filter(|&height| sides::is_square(height));
        let sides = [by_height, Some(cols.end).filter(|_| rows.end == cols.end), Some(self.largest_symbol), asked];
        let width = sides.into_iter().flatten().filter(|&side| side <= width + 2).fold(width, usize::max);
        (0..if width <= height + 2 { height.max(width) } else { height }, 0..width)
    }

    fn spell_out(&mut self, is_ours: bool, options: &ReadOptions) -> Result<Vec<u8>> {
        let (rows, cols) = self.area(is_ours, options.shape.map(Shape::side));
        // This program frames a grid exactly, so none of its empty cells is a margin.
        let blank: &[u8] = if is_ours && rows.len() == cols.len() { b"." } else { b"" };
        if rows.end.saturating_mul(cols.len().max(1)) > limits::XLSX_CELLS {
            return Err(limits::passed("the cells of a sheet", limits::XLSX_CELLS));
        }
        limits::check_memory(self.memory() + 2 * rows.len() * cols.len(), options)?;
        self.values.sort_by_key(|&(place, _)| place);
        self.values.dedup_by_key(|&mut (place, _)| place);
        let mut values = self.values.iter().peekable();
        // Empty lines keep the numbers in messages equal to the sheet's.
        let mut csv = csv::Writer::from_writer(vec![b'\n'; rows.start]);
        for row in rows {
            let fields = cols.clone().map(|col| values.next_if(|(place, _)| *place == (row as u32, col as u32)));
            csv.write_record(fields.map(|value| value.map_or(blank, |(_, at)| self.text(at)))).map_err(damaged)?;
        }
        csv.into_inner().map_err(damaged)
    }
}
