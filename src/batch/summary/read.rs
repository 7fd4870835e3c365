//! A report's file to its rows, as it was written or as a spreadsheet has saved it since.

use std::error::Error;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use calamine::Reader;
use csv::{ByteRecord, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cells::{decimal_mark, number, shard};
use super::{Notice, ReportError};
use crate::model::Shape;

const NEEDED: [&str; 7] = ["source", "index", "box_rows", "box_cols", "blanks", "status", "solve_s"];
const STATUSES: [&str; 5] = ["solved", "invalid", "no-solution", "gave-up", "error"];
/// Room for a title and notes above the header, in rows and in bytes.
const HEADER_WITHIN: (usize, u64) = (30, 1 << 16);
const NO_HEADER: &str = "not a report of `solve --report`: no row names the columns `status` and `index`";
/// Read after the text, so that it ends the last cell if the last line has no end.
const END: &str = "\u{4}";

type Fallible<T> = Result<T, Box<dyn Error>>;
type Take<'a> = &'a mut dyn FnMut(Row<'_>) -> io::Result<()>;

pub(super) struct Row<'a> {
    pub(super) source: &'a str,
    pub(super) index: u64,
    /// The boxes and the number of blanks, unless the puzzle could not be read.
    pub(super) size: Option<(Shape, u64)>,
    pub(super) status: &'static str,
    pub(super) method: &'a str,
    /// Of solving, over every attempt where the report has that.
    pub(super) seconds: Option<f64>,
    pub(super) threads: Option<u64>,
    pub(super) puzzle_peak: Option<u64>,
    pub(super) process_peak: Option<u64>,
    pub(super) replayed: bool,
    /// The number of its shard and how many there are, where the report says.
    pub(super) shard: Option<(u64, u64)>,
    pub(super) header: &'a Header,
    pub(super) cells: &'a StringRecord,
}

/// Gives `take` each row in turn.
pub(super) fn rows(path: &Path, tell: &mut dyn FnMut(Notice), take: Take<'_>) -> Result<(), ReportError> {
    let mut read = || -> Fallible<()> {
        let mut file: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut start = Vec::new();
        file.by_ref().take(4).read_to_end(&mut start)?;
        if start == b"PK\x03\x04" {
            file.read_to_end(&mut start)?;
            return workbook(start, take);
        }
        let cut = text(DecodeReaderBytesBuilder::new().strip_bom(true).build(start.chain(file)), take)?;
        let warning = |line| format!("{}: line {line} is cut short, and was left out", path.display());
        cut.map(warning).map(Notice::Warning).into_iter().for_each(&mut *tell);
        Ok(())
    };
    read().map_err(|cause| ReportError::Unreadable(path.to_owned(), cause.to_string()))
}

/// Returns the number of the last line, if a kill cut that short.
fn text(mut file: impl Read, take: Take<'_>) -> Fallible<Option<u64>> {
    fn records(file: impl Read, separator: u8) -> impl Iterator<Item = csv::Result<(u64, StringRecord)>> {
        let reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(file);
        let line = |cells: &ByteRecord| cells.position().map_or(0, csv::Position::line);
        let numbered = move |cells| (line(&cells), StringRecord::from_byte_record_lossy(cells));
        reader.into_byte_records().map(move |cells| cells.map(numbered))
    }
    let mut start = Vec::new();
    file.by_ref().take(HEADER_WITHIN.1).read_to_end(&mut start)?;
    let find = |separator| {
        let mut first = records(&start[..], separator).take(HEADER_WITHIN.0).flatten().enumerate();
        first.find_map(|(above, (_, cells))| Some((separator, above, Header::new(&cells)?)))
    };
    let lack = if start.trim_ascii().is_empty() { "it is empty" } else { NO_HEADER };
    let (separator, above, header) = b",;\t".iter().copied().find_map(find).ok_or(lack)?;
    let mut header = Header { decimal: if separator == b';' { ',' } else { '.' }, ..header? };
    for record in records(start.chain(file).chain(END.as_bytes()), separator).skip(above + 1) {
        let (line, mut cells) = record?;
        if cells.as_slice().ends_with(END) {
            if cells.len() < header.columns.len() {
                return Ok(cells.iter().any(|cell| !trimmed(cell).trim_end_matches(END).is_empty()).then_some(line));
            }
            cells = cells.iter().map(|cell| cell.trim_end_matches(END)).collect();
        }
        header.parse(&cells, take).map_err(|cause| format!("line {line}: {cause}"))?;
    }
    Ok(None)
}

/// Reads the first sheet that holds a report.
fn workbook(bytes: Vec<u8>, take: Take<'_>) -> Fallible<()> {
    for (_, sheet) in calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?.worksheets() {
        let numbers = sheet.start().map_or(0, |(row, _)| row) + 1..;
        let mut records = sheet.rows().map(|cells| cells.iter().map(ToString::to_string).collect()).zip(numbers);
        if let Some(header) = records.by_ref().take(HEADER_WITHIN.0).find_map(|(cells, _)| Header::new(&cells)) {
            let mut header = header?;
            let parse = |(cells, row)| header.parse(&cells, take).map_err(|cause| format!("row {row}: {cause}"));
            return Ok(records.try_for_each(parse)?);
        }
    }
    Err(NO_HEADER.into())
}

pub(super) struct Header {
    pub(super) columns: Vec<String>,
    /// The last decimal mark that a time gave away.
    pub(super) decimal: char,
}

impl Header {
    /// `None` unless these cells are a header.
    fn new(cells: &StringRecord) -> Option<Result<Self, String>> {
        let columns: Vec<_> = cells.iter().map(|name| trimmed(name).to_lowercase().replace(' ', "_")).collect();
        let lacks = |name: &&str| !columns.iter().any(|column| column == name);
        match NEEDED.into_iter().find(lacks) {
            _ if lacks(&"status") || lacks(&"index") => None,
            Some(name) => Some(Err(format!("the column `{name}` is missing"))),
            None => Some(Ok(Self { columns, decimal: '.' })),
        }
    }

    fn parse(&mut self, cells: &StringRecord, take: Take<'_>) -> Fallible<()> {
        let cell = |name: &str| {
            self.columns.iter().position(|column| column == name).and_then(|at| cells.get(at)).map_or("", trimmed)
        };
        let refuse = |name: &str, wanted: &str| format!("`{name}` is {:?}, which is not {wanted}", cell(name));
        let word = cell("status");
        let Some(status) = STATUSES.into_iter().find(|status| status.eq_ignore_ascii_case(word)) else {
            // Reports that were joined end to end each have their header.
            match Header::new(cells) {
                Some(header) => self.columns = header?.columns,
                None if cells.iter().all(|cell| trimmed(cell).is_empty()) => (),
                None => Err(refuse("status", &format!("one of {}", STATUSES.join(", "))))?,
            }
            return Ok(());
        };
        if cells.iter().skip(self.columns.len()).any(|cell| !trimmed(cell).is_empty()) {
            Err(format!("{} cells stand under {} columns", cells.len(), self.columns.len()))?;
        }
        let mark = ["solve_s", "read_s", "write_s"].into_iter().find_map(|name| decimal_mark(cell(name)));
        self.decimal = mark.unwrap_or(self.decimal);

        let seconds = |name: &str| match cell(name) {
            "" if status != "solved" || name != "solve_s" => Ok(None),
            text => number(text, self.decimal).map(Some).ok_or_else(|| refuse(name, "a number of seconds")),
        };
        let whole = |name: &str| match cell(name) {
            "" => Ok(None),
            text => match number(text, self.decimal) {
                Some(number) if number.fract() == 0.0 => Ok(Some(number as u64)),
                _ => Err(refuse(name, "a whole number")),
            },
        };
        let size = match (whole("box_rows")?, whole("box_cols")?, whole("blanks")?) {
            (None, None, None) => None,
            (Some(rows), Some(cols), Some(blanks)) => Some((Shape::from_stored(rows as usize, cols as usize)?, blanks)),
            _ => Err("`box_rows`, `box_cols` and `blanks` are neither all filled nor all empty")?,
        };
        Ok(take(Row {
            // A spreadsheet may or may not keep the mark that made a name text.
            source: cell("source").trim_start_matches('\''),
            index: whole("index")?.ok_or_else(|| refuse("index", "a whole number"))?,
            size,
            status,
            method: cell("method"),
            seconds: seconds("cumulative_solve_s")?.or(seconds("solve_s")?),
            threads: whole("threads")?,
            puzzle_peak: whole("puzzle_peak_bytes")?,
            process_peak: whole("peak_rss_bytes")?,
            replayed: ["yes", "true", "1"].iter().any(|word| word.eq_ignore_ascii_case(cell("replayed"))),
            shard: shard(cell("shard")),
            header: self,
            cells,
        })?)
    }
}

/// Quotes are left on a cell when a space comes before them.
pub(super) fn trimmed(cell: &str) -> &str {
    let unquoted = cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    unquoted.unwrap_or(cell).trim()
}
