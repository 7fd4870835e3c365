//! A report's file to its rows, as it was written or as a spreadsheet has saved it since.

use std::io::{self, Cursor, Read};
use std::{error::Error, fs::File, path::Path};

use calamine::Reader;
use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Shape;

const NEEDED: [&str; 7] = ["source", "index", "box_rows", "box_cols", "blanks", "status", "solve_s"];
const STATUSES: [&str; 5] = ["solved", "invalid", "no-solution", "gave-up", "error"];
/// Bytes for a title and notes above the header.
const HEADER_WITHIN: u64 = 1 << 16;
const NO_HEADER: &str = "not a report of `solve --report`: no row names the columns `status` and `index`";
/// Read after the text, so that it ends the last cell if the last line has no end.
const END: &str = "\u{4}";

pub(super) type Fallible<T> = Result<T, Box<dyn Error>>;
pub(super) type Take<'a> = &'a mut dyn FnMut(&Row) -> Fallible<()>;

/// The row that is being read.
#[derive(Default)]
pub(super) struct Row {
    /// None until the header has come.
    pub(super) columns: Vec<String>,
    /// The last decimal mark that a time gave away.
    pub(super) decimal: char,
    cells: StringRecord,
    pub(super) status: &'static str,
    pub(super) index: u64,
}

/// Gives `take` each row in turn. Returns the number of the last line, if a kill cut that short.
pub(super) fn rows(path: &Path, take: Take<'_>) -> Fallible<Option<u64>> {
    let mut file: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    (path == "-" || !path.is_dir()).then_some(()).ok_or("there is no .csv file in this folder")?;
    let (mut magic, mut start) = (Vec::new(), Vec::new());
    file.by_ref().take(4).read_to_end(&mut magic)?;
    if magic == b"PK\x03\x04" {
        file.read_to_end(&mut magic)?;
        return workbook(magic, take).map(|()| None);
    }
    let mut text = DecodeReaderBytesBuilder::new().strip_bom(true).build(magic.chain(file));
    text.by_ref().take(HEADER_WITHIN).read_to_end(&mut start)?;
    let has_header = |&separator: &u8| records(&mut &start[..], separator).flatten().any(|it| header(&it.1).is_some());
    let lack = if start.trim_ascii().is_empty() { "it is empty" } else { NO_HEADER };
    let separator = b",;\t".iter().copied().find(has_header).ok_or(lack)?;
    let mut row = Row { decimal: if separator == b';' { ',' } else { '.' }, ..Row::default() };
    for record in records(&mut start.chain(text).chain(END.as_bytes()), separator) {
        let (line, mut cells) = record?;
        if cells.as_slice().ends_with(END) {
            cells = cells.iter().map(|cell| cell.trim_end_matches(END)).collect();
            if cells.len() < row.columns.len() {
                return Ok((!is_blank(&cells, 0)).then_some(line));
            }
        }
        row.advance(cells, take).map_err(|cause| format!("line {line}: {cause}"))?;
    }
    Ok(None)
}

/// Each with the number of its line.
fn records(text: &mut dyn Read, separator: u8) -> impl Iterator<Item = csv::Result<(u64, StringRecord)>> {
    let reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text);
    let line = |cells: &csv::ByteRecord| cells.position().map_or(0, csv::Position::line);
    reader.into_byte_records().map(move |cells| cells.map(|it| (line(&it), StringRecord::from_byte_record_lossy(it))))
}

/// Reads the first sheet that holds a report.
fn workbook(bytes: Vec<u8>, take: Take<'_>) -> Fallible<()> {
    let mut row = Row { decimal: '.', ..Row::default() };
    for (_, sheet) in calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?.worksheets() {
        for (cells, number) in sheet.rows().zip(sheet.start().map_or(0, |(row, _)| row) + 1..) {
            let cells = cells.iter().map(ToString::to_string).collect();
            row.advance(cells, take).map_err(|cause| format!("row {number}: {cause}"))?;
        }
        if !row.columns.is_empty() {
            return Ok(());
        }
    }
    Err(NO_HEADER.into())
}

/// The columns, if these cells are a header.
fn header(cells: &StringRecord) -> Option<Vec<String>> {
    let columns = Vec::from_iter(cells.iter().map(|name| trimmed(name).to_lowercase().replace(' ', "_")));
    ["status", "index"].iter().all(|name| columns.iter().any(|column| column == name)).then_some(columns)
}

impl Row {
    fn advance(&mut self, cells: StringRecord, take: Take<'_>) -> Fallible<()> {
        self.cells = cells;
        let word = self.cell("status");
        if let Some(status) = STATUSES.into_iter().find(|status| status.eq_ignore_ascii_case(word)) {
            if !is_blank(&self.cells, self.columns.len()) {
                Err(format!("{} cells stand under {} columns", self.cells.len(), self.columns.len()))?;
            }
            let mark = ["solve_s", "read_s", "write_s"].into_iter().find_map(|name| decimal_mark(self.cell(name)));
            (self.status, self.decimal) = (status, mark.unwrap_or(self.decimal));
            self.index = self.whole("index")?.ok_or_else(|| self.refuse("index", "a whole number"))?;
            take(self)?;
        // Reports that were joined end to end each have their header.
        } else if let Some(columns) = header(&self.cells) {
            let lacking = NEEDED.into_iter().find(|name| !columns.iter().any(|column| column == name));
            self.columns = lacking.map_or(Ok(columns), |name| Err(format!("the column `{name}` is missing")))?;
        } else if !self.columns.is_empty() && !is_blank(&self.cells, 0) {
            Err(self.refuse("status", &format!("one of {}", STATUSES.join(", "))))?;
        }
        Ok(())
    }

    pub(super) fn cell(&self, name: &str) -> &str {
        self.columns.iter().position(|column| column == name).and_then(|at| self.cells.get(at)).map_or("", trimmed)
    }

    /// A spreadsheet may or may not keep the mark that made a name text.
    pub(super) fn source(&self) -> &str {
        self.cell("source").trim_start_matches('\'')
    }

    /// The boxes and the number of blanks, unless the puzzle could not be read.
    pub(super) fn size(&self) -> Fallible<Option<(Shape, u64)>> {
        match (self.whole("box_rows")?, self.whole("box_cols")?, self.whole("blanks")?) {
            (None, None, None) => Ok(None),
            (Some(rows), Some(cols), Some(blanks)) => Ok(Some((Shape::from_stored(rows as _, cols as _)?, blanks))),
            _ => Err("`box_rows`, `box_cols` and `blanks` are neither all filled nor all empty".into()),
        }
    }

    pub(super) fn seconds(&self, name: &str) -> Result<Option<f64>, String> {
        match self.cell(name) {
            "" if self.status != "solved" || name != "solve_s" => Ok(None),
            text => number(text, self.decimal).map(Some).ok_or_else(|| self.refuse(name, "a number of seconds")),
        }
    }

    pub(super) fn whole(&self, name: &str) -> Result<Option<u64>, String> {
        let whole = |text| number(text, self.decimal).filter(|it| it.fract() == 0.0).map(|number| number as u64);
        let text = Some(self.cell(name)).filter(|text| !text.is_empty());
        text.map(|text| whole(text).ok_or_else(|| self.refuse(name, "a whole number"))).transpose()
    }

    fn refuse(&self, name: &str, wanted: &str) -> String {
        format!("`{name}` is {:?}, which is not {wanted}", self.cell(name))
    }
}

fn is_blank(cells: &StringRecord, from: usize) -> bool {
    cells.iter().skip(from).all(|cell| trimmed(cell).is_empty())
}

/// Quotes are left on a cell when a space comes before them.
fn trimmed(cell: &str) -> &str {
    let unquoted = cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    unquoted.unwrap_or(cell).trim()
}

/// The decimal mark that a number gives away. `1,234` gives none, since its comma may group thousands.
fn decimal_mark(cell: &str) -> Option<char> {
    let (whole, fraction) = cell.split_at(cell.rfind(['.', ','])?);
    let may_group = fraction.len() == 4 && whole != "0";
    fraction.chars().next().filter(|_| !may_group)
}

/// A number that is not negative. Any other mark than `decimal` must stand between thousands.
pub(super) fn number(cell: &str, decimal: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    let is_grouping = |mark: char| matches!(mark, '.' | ',' | '\'' | '’') || mark.is_whitespace();
    let plain = if whole.contains(is_grouping) {
        let groups: Vec<&str> = whole.split(is_grouping).collect();
        let in_threes = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
        (in_threes && !whole.starts_with('0')).then(|| format!("{}.{fraction}", groups.concat()))?.parse()
    } else if decimal == '.' {
        cell.parse()
    } else {
        cell.replace(decimal, ".").parse()
    };
    // No time or size comes near the upper end, which keeps a chart's axis finite.
    plain.ok().filter(|number| (0.0..1e18).contains(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_by_the_files_decimal_mark_which_is_one_that_cannot_group_thousands() {
        let with_points = ["0.000089", "1,234", "12.0"].map(|cell| number(cell, '.'));
        assert_eq!(with_points, [0.000089, 1234.0, 12.0].map(Some));
        let with_commas = ["8,90E-05", "1,234", "1.234,5", "14\u{a0}716\u{a0}928"].map(|cell| number(cell, ','));
        assert_eq!(with_commas, [0.000089, 1.234, 1234.5, 14_716_928.0].map(Some));
        let bad = ["0,123", "1,5", "1.234.567", "-1", "NaN", "inf", "3 s", "#DIV/0!", ","];
        assert_eq!(bad.map(|cell| number(cell, '.')), [None; 9]);
        let marks = ["0,123", "1.234,5", "8.9E-05", "1,234", "12"].map(decimal_mark);
        assert_eq!(marks, [Some(','), Some(','), Some('.'), None, None]);
    }
}
