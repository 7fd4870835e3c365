//! A report's file to its rows, as it was written or as a spreadsheet has saved it since.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use calamine::Reader;
use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use monster_sudoku::Shape;

use super::cells::{decimal_mark, number, shard};
use crate::cli::Failure;

const NEEDED: [&str; 7] = ["source", "index", "box_rows", "box_cols", "blanks", "status", "solve_s"];
const STATUSES: [&str; 5] = ["solved", "invalid", "no-solution", "gave-up", "error"];
/// Room for a title and notes above the header.
const HEADER_WITHIN: usize = 30;
const NO_HEADER: &str = "not a report of `solve --report`: no row names the columns `status` and `index`";

pub(super) struct Report {
    pub(super) path: PathBuf,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    pub(super) source: Rc<str>,
    pub(super) index: u64,
    /// The boxes and the number of blanks, unless the puzzle could not be read.
    pub(super) size: Option<(Shape, u64)>,
    pub(super) status: &'static str,
    pub(super) method: Rc<str>,
    /// Of solving, over every attempt where the report has that.
    pub(super) seconds: Option<f64>,
    pub(super) threads: Option<u64>,
    pub(super) puzzle_peak: Option<u64>,
    pub(super) process_peak: Option<u64>,
    pub(super) replayed: bool,
    /// The number of its shard and how many there are, where the report says.
    pub(super) shard: Option<(u64, u64)>,
}

impl Row {
    /// What tells one puzzle from another.
    pub(super) fn puzzle(&self) -> (Rc<str>, u64) {
        (Rc::clone(&self.source), self.index)
    }

    pub(super) fn is_solved(&self) -> bool {
        self.status == "solved"
    }
}

pub(super) fn report(path: &Path) -> Result<Report, Failure> {
    let read = || {
        let mut bytes = Vec::new();
        if path == "-" {
            io::stdin().read_to_end(&mut bytes)?;
        } else {
            bytes = fs::read(path)?;
        }
        if bytes.starts_with(b"PK\x03\x04") { workbook(bytes) } else { text(&bytes, path) }
    };
    let rows = read().map_err(|cause: Failure| format!("{}: {cause}", path.display()))?;
    Ok(Report { path: if path == "-" { "stdin".into() } else { path.to_owned() }, rows })
}

fn text(bytes: &[u8], path: &Path) -> Result<Vec<Row>, Failure> {
    let mut decoded = Vec::new();
    DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes).read_to_end(&mut decoded)?;
    let text = String::from_utf8_lossy(&decoded);
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    for separator in *b",;\t" {
        let mut format = csv::ReaderBuilder::new();
        let reader = format.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut records = reader.into_records().peekable();
        let Some(mut parser) = records.by_ref().take(HEADER_WITHIN).flatten().find_map(|cells| Parser::new(&cells))
        else {
            continue;
        };
        parser.check_columns()?;
        parser.decimal = if separator == b';' { ',' } else { '.' };
        while let Some(cells) = records.next().transpose()? {
            let line = cells.position().map_or(0, csv::Position::line);
            if records.peek().is_none() && !text.ends_with(['\n', '\r']) && cells.len() < parser.columns.len() {
                say!("warning: {}: line {line} is cut short, and was left out", path.display());
            } else {
                parser.add(&cells).map_err(|cause| format!("line {line}: {cause}"))?;
            }
        }
        return Ok(parser.rows);
    }
    Err(NO_HEADER.into())
}

/// Reads the first sheet that holds a report.
fn workbook(bytes: Vec<u8>) -> Result<Vec<Row>, Failure> {
    for (_, sheet) in calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?.worksheets() {
        let numbers = sheet.start().map_or(0, |(row, _)| row) + 1..;
        let mut records = sheet.rows().map(|cells| cells.iter().map(ToString::to_string).collect()).zip(numbers);
        if let Some(mut parser) = records.by_ref().take(HEADER_WITHIN).find_map(|(cells, _)| Parser::new(&cells)) {
            parser.check_columns()?;
            records.try_for_each(|(cells, row)| parser.add(&cells).map_err(|cause| format!("row {row}: {cause}")))?;
            return Ok(parser.rows);
        }
    }
    Err(NO_HEADER.into())
}

/// Takes the records that follow a header.
struct Parser {
    columns: Vec<String>,
    /// The last decimal mark that a time gave away.
    decimal: char,
    /// Sources and methods repeat, so each is held once.
    texts: HashSet<Rc<str>>,
    rows: Vec<Row>,
}

impl Parser {
    /// `None` unless this is a header.
    fn new(header: &StringRecord) -> Option<Self> {
        let columns: Vec<_> = header.iter().map(|name| trimmed(name).to_lowercase().replace(' ', "_")).collect();
        let is_header = ["status", "index"].iter().all(|name| columns.iter().any(|column| column == name));
        is_header.then(|| Self { columns, decimal: '.', texts: HashSet::new(), rows: Vec::new() })
    }

    fn check_columns(&self) -> Result<(), String> {
        let missing = NEEDED.iter().find(|name| !self.columns.iter().any(|column| column == *name));
        missing.map_or(Ok(()), |name| Err(format!("the column `{name}` is missing")))
    }

    fn add(&mut self, cells: &StringRecord) -> Result<(), String> {
        let cell = |name: &str| {
            self.columns.iter().position(|column| column == name).and_then(|at| cells.get(at)).map_or("", trimmed)
        };
        // Reports that were joined end to end repeat their header.
        if cells.iter().all(|cell| trimmed(cell).is_empty()) || cell("status").eq_ignore_ascii_case("status") {
            return Ok(());
        }
        if cells.iter().skip(self.columns.len()).any(|cell| !trimmed(cell).is_empty()) {
            return Err(format!("{} cells stand under {} columns", cells.len(), self.columns.len()));
        }
        let mark = ["solve_s", "read_s", "write_s"].into_iter().find_map(|name| decimal_mark(cell(name)));
        self.decimal = mark.unwrap_or(self.decimal);

        let refuse = |name: &str, wanted: &str| format!("`{name}` is {:?}, which is not {wanted}", cell(name));
        let seconds = |name: &str| match cell(name) {
            "" => Ok(None),
            text => number(text, self.decimal).map(Some).ok_or_else(|| refuse(name, "a number of seconds")),
        };
        let whole = |name: &str| match (cell(name), number(cell(name), self.decimal)) {
            ("", _) => Ok(None),
            (_, Some(number)) if number.fract() == 0.0 => Ok(Some(number as u64)),
            _ => Err(refuse(name, "a whole number")),
        };
        let status = STATUSES.into_iter().find(|status| status.eq_ignore_ascii_case(cell("status")));
        let status = status.ok_or_else(|| refuse("status", &format!("one of {}", STATUSES.join(", "))))?;
        let size = match (whole("box_rows")?, whole("box_cols")?, whole("blanks")?) {
            (None, None, None) => None,
            (Some(rows), Some(cols), Some(blanks)) => {
                Some((Shape::from_stored(rows as usize, cols as usize).map_err(|cause| cause.to_string())?, blanks))
            }
            _ => return Err("`box_rows`, `box_cols` and `blanks` are neither all filled nor all empty".to_owned()),
        };
        let mut held = |text: &str| {
            self.texts.get(text).cloned().unwrap_or_else(|| {
                let text = Rc::from(text);
                self.texts.insert(Rc::clone(&text));
                text
            })
        };
        let row = Row {
            // A spreadsheet may or may not keep the mark that made a name text.
            source: held(cell("source").trim_start_matches('\'')),
            index: whole("index")?.ok_or_else(|| refuse("index", "a whole number"))?,
            size,
            status,
            method: held(&cell("method").to_lowercase()),
            seconds: seconds("cumulative_solve_s")?.or(seconds("solve_s")?),
            threads: whole("threads")?,
            puzzle_peak: whole("puzzle_peak_bytes")?,
            process_peak: whole("peak_rss_bytes")?,
            replayed: ["yes", "true", "1"].iter().any(|word| word.eq_ignore_ascii_case(cell("replayed"))),
            shard: shard(cell("shard")),
        };
        if row.is_solved() && row.seconds.is_none() {
            return Err(refuse("solve_s", "a number of seconds"));
        }
        self.rows.push(row);
        Ok(())
    }
}

/// Quotes are left on a cell when a space comes before them.
fn trimmed(cell: &str) -> &str {
    cell.trim().trim_matches('"')
}
