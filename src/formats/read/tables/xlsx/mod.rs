//! Excel workbooks. Each sheet is spelled out as CSV for the text reader, so it may hold whatever a CSV file may.

mod sheet;

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader as _, SheetType, SheetVisible};
use sheet::{Sheet, damaged};

use super::draft::{Draft, Source};
use super::text::Text;
use crate::formats::Format;
use crate::formats::read::container::Stream;
use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::lines::Lines;
use crate::formats::read::options::ReadOptions;
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::token::{self, Token};
use crate::formats::read::tokens::words;
use crate::model::Rules;

/// Bytes taken between two looks at the memory limit.
const STEP: usize = 1 << 20;

pub(super) struct Xlsx {
    workbook: calamine::Xlsx<Cursor<Vec<u8>>>,
    /// Bytes that `workbook` holds.
    memory: usize,
    origin: Origin,
    sheets_left: std::vec::IntoIter<String>,
    sheet: Option<OpenSheet>,
}

/// What a workbook shows of the program that saved it.
#[derive(Clone, Copy)]
struct Origin {
    /// It asks to be calculated when it is opened, as those do that no spreadsheet has saved.
    is_uncalculated: bool,
    /// It has the chain of formulas that Excel leaves, and calculates by itself.
    is_up_to_date: bool,
    /// It has this program's colour for solved cells.
    is_ours: bool,
}

struct OpenSheet {
    name: String,
    text: Text,
    shows_blanks: bool,
    /// By its name, or by the notes under its grid.
    said: Said,
    title: Option<String>,
}

impl Xlsx {
    pub(super) fn open(mut input: Stream, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        while input.by_ref().take(STEP as u64).read_to_end(&mut bytes)? > 0 {
            if bytes.len() as u64 > limits::XLSX_FILE {
                return Err(limits::passed("the bytes of a workbook", limits::XLSX_FILE));
            }
            limits::check_memory(2 * bytes.len(), options)?;
        }
        // A short string takes about twice its XML.
        let (unpacked, origin) = survey(&bytes)?;
        let memory = bytes.len() + 2 * unpacked;
        limits::check_memory(memory, options)?;
        let workbook = calamine::Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let sheets = workbook.sheets_metadata().iter();
        let shown = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        let sheets_left = shown.map(|sheet| sheet.name.clone()).collect::<Vec<_>>().into_iter();
        Ok(Self { workbook, memory, origin, sheets_left, sheet: None })
    }

    fn open_sheet(&mut self, name: &str, options: &ReadOptions) -> Result<OpenSheet, ReadError> {
        let mut cells = self.workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut sheet, mut allowed) = (Sheet::default(), STEP);
        let (mut first_zero, mut first_empty, mut has_results) = (None, None, false);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            // Programs that write formulas leave nothing or 0 for a spreadsheet to work out. That is no blank.
            match &cell.value {
                _ if cell.formula.is_none() => {}
                DataRef::Empty => return Err(uncalculated(cell.pos)),
                DataRef::Float(0.0) => first_zero = first_zero.or(Some(cell.pos)),
                DataRef::String(text) if text.is_empty() => first_empty = first_empty.or(Some(cell.pos)),
                _ => has_results = true,
            }
            sheet.add(cell.pos.0 as usize, cell.pos.1 as usize, &cell.value)?;
            if sheet.memory() > allowed {
                allowed = sheet.memory() + STEP;
                limits::check_memory(self.memory + allowed, options)?;
            }
        }
        let Origin { is_uncalculated, is_up_to_date, is_ours } = self.origin;
        let unset = first_zero.or(first_empty).filter(|_| !has_results && !is_up_to_date);
        if let Some(place) = unset.or(first_zero.filter(|_| is_uncalculated)) {
            return Err(uncalculated(place));
        }
        let (mut said, mut title) = (sheet.take_notes(), None);
        if !is_ours {
            sheet.forget_excess_formatting();
        }
        if said.is_empty() && name.trim_end_matches(|c: char| c.is_ascii_digit()) != "Sheet" {
            // Version 0.1 put the rules before the puzzle's name.
            let titles = [Rules::X, Rules::Windoku, Rules::Latin].map(|rules| rules.title());
            let prefix = titles
                .iter()
                .map(String::as_str)
                .chain(["Jigsaw Sudoku"])
                .find(|&it| is_ours && name.starts_with(&format!("{it} ")));
            said.rules.add_title(prefix.unwrap_or(&name.replace('_', " ")).as_bytes());
            title = words::name(name.as_bytes());
        }
        let shows_blanks = sheet.shows_blanks();
        let text = Text::new(Lines::new(sheet.into_csv(is_ours, options)?, Box::new(io::empty()), None));
        Ok(OpenSheet { name: name.to_owned(), text, shows_blanks, said, title })
    }
}

fn uncalculated((row, col): (u32, u32)) -> ReadError {
    ReadError::malformed(format_args!(
        "its formulas were never calculated, such as the formula in row {}, column {}; \
         open the workbook in a spreadsheet, recalculate it and save it",
        row + 1,
        col + 1
    ))
}

impl Source for Xlsx {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        let place = |name: &str, error: ReadError| error.at(format_args!("sheet {name}"));
        loop {
            if let Some(sheet) = &mut self.sheet
                && let Some(draft) = sheet.next_draft(options).map_err(|error| place(&sheet.name, error))?
            {
                return Ok(Some(draft));
            }
            self.sheet = None;
            let Some(name) = self.sheets_left.next() else { return Ok(None) };
            self.sheet = Some(self.open_sheet(&name, options).map_err(|error| place(&name, error))?);
        }
    }
}

impl Source for OpenSheet {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        let Some(mut draft) = self.text.next_draft(options)? else { return Ok(None) };
        draft.said.merge(&self.said);
        if !self.shows_blanks && draft.format != Format::Line {
            let note = |line| format!("the grid's first {line} is empty, not its last (blanks written as 0 settle it)");
            draft.assumed.extend(empty_first_lines(&draft.tokens, draft.side).map(note));
        }
        let name = draft.name.or_else(|| self.title.clone());
        Ok(Some(Draft { name, format: Format::Xlsx, sheet: Some(self.name.clone()), ..draft }))
    }
}

/// A sheet has no last row or column, so a grid that starts with an empty one could as well start after it.
fn empty_first_lines(tokens: &[Token], side: usize) -> impl Iterator<Item = &'static str> {
    let is_empty = move |step: usize| tokens.iter().step_by(step).take(side).all(|&cell| cell == token::EMPTY);
    [("row", 1), ("column", side)].into_iter().filter(move |&(_, step)| is_empty(step)).map(|(line, _)| line)
}

/// The bytes of the parts that the Excel library holds whole, and where the workbook is from. Every
/// part is checked: as stated, and then in fact.
fn survey(bytes: &[u8]) -> Result<(usize, Origin), ReadError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.index_for_name("_rels/.rels").is_none() {
        return Err(ReadError::malformed(
            "it is a zip archive but no .xlsx workbook; unpack it, or save it as .xlsx, .npy or .csv",
        ));
    }
    let (mut sheets, mut others) = (0_u64, 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let (size, is_sheet) = (part.size(), part.name_raw().starts_with(b"xl/worksheets/"));
        let (total, limit) =
            if is_sheet { (&mut sheets, limits::XLSX_SHEETS) } else { (&mut others, limits::XLSX_FILE) };
        *total = total.saturating_add(size);
        if *total > limit {
            return Err(limits::passed("the decompressed bytes of a workbook", limit));
        }
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(damaged)? > size {
            return Err(damaged("a part is larger than it claims"));
        }
    }
    let has_chain = archive.index_for_name("xl/calcChain.xml").is_some();
    let mut part = |name| archive.by_name(name).ok().and_then(|part| io::read_to_string(part).ok()).unwrap_or_default();
    let (settings, styles) = (part("xl/workbook.xml"), part("xl/styles.xml"));
    let origin = Origin {
        is_uncalculated: settings.contains(r#"fullCalcOnLoad="1""#) || settings.contains(r#"fullCalcOnLoad="true""#),
        is_up_to_date: has_chain && !settings.contains(r#"calcMode="manual""#),
        is_ours: styles.contains("FF1F5FBF"),
    };
    Ok((others as usize, origin))
}
