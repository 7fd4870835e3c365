//! The CSV report.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::cannot_write;
use super::inputs::written_path;
use super::row::{Cost, Row};
use crate::formats::OutputFile;

const HEADER: &str = "source,index,name,box_rows,box_cols,blanks,status,unique,method,\
    read_s,solve_s,write_s,total_s,threads,peak_rss_bytes,seed,version\n";

pub(super) struct Report {
    path: PathBuf,
    file: File,
    /// Bytes of whole rows in the file, if it is the report's alone.
    length: Option<u64>,
    text: Vec<u8>,
}

/// Whether a file is an earlier report, and so no puzzle.
pub(super) fn is_report(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    fs::metadata(path).is_ok_and(|found| found.is_file())
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == HEADER.as_bytes()
}

impl Report {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let path = written_path(path);
        let open = || {
            // The header replaces an earlier report in one step, so a kill never leaves an empty one.
            let mut draft = OutputFile::create(path)?;
            draft.write_all(HEADER.as_bytes())?;
            draft.commit()
        };
        let file = open().map_err(|cause| cannot_write(path.display(), cause))?;
        let length = (!OutputFile::is_written_directly(path)).then_some(HEADER.len() as u64);
        Ok(Self { path: path.to_owned(), file, length, text: Vec::new() })
    }

    /// Adds the rows in one write.
    pub(super) fn append(&mut self, source: &str, rows: &[Row]) -> io::Result<()> {
        let source = text_cell(source);
        self.text.clear();
        for row in rows {
            self.text.extend_from_slice(&source);
            write_cells(&mut self.text, row)?;
        }
        if let Err(cause) = self.file.write_all(&self.text) {
            // A full disk may have taken half a row.
            self.length.map(|length| self.file.set_len(length));
            return Err(cannot_write(self.path.display(), cause));
        }
        self.length = self.length.map(|length| length + self.text.len() as u64);
        Ok(())
    }
}

/// Writes every cell after the source.
fn write_cells(text: &mut Vec<u8>, row: &Row) -> io::Result<()> {
    write!(text, ",{},", row.index)?;
    if let Some(name) = &row.name {
        text.extend(text_cell(name));
    }
    match row.size {
        Some((shape, blanks)) => write!(text, ",{},{},{blanks},", shape.box_rows(), shape.box_cols())?,
        None => text.extend(b",,,,"),
    }
    write!(text, "{},{},", row.verdict.name(), row.uniqueness)?;
    if let Some(method) = row.method {
        write!(text, "{method}")?;
    }
    let Cost { read, solve, write, threads, peak_rss } = row.cost;
    for time in [read, solve, write, read + solve + write] {
        let time = time + Duration::from_nanos(500);
        write!(text, ",{}.{:06}", time.as_secs(), time.subsec_micros())?;
    }
    write!(text, ",{threads},")?;
    if let Some(bytes) = peak_rss {
        write!(text, "{bytes}")?;
    }
    writeln!(text, concat!(",{},", env!("CARGO_PKG_VERSION")), row.seed)
}

/// A user's text on one line, quoted where CSV needs it, and marked where a spreadsheet would take it for a formula.
fn text_cell(text: &str) -> Vec<u8> {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '"');
        if start.starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.to_owned() }
    };
    // Spreadsheets in some locales start a cell at each semicolon, even within these quotes.
    let text = text.replace(char::is_control, " ").split(';').map(guard).collect::<Vec<_>>().join(";");
    let needs_quotes = text.contains([',', '"', ';']);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }.into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula_whichever_mark_a_spreadsheet_splits_at() {
        for (text, cell) in [
            ("a-b", "a-b"),
            ("\t=1", "' =1"),
            ("a\n+1", "a +1"),
            ("a;=1;b; @c", "\"a;'=1;b;' @c\""),
            ("a;\"-1", "\"a;'\"\"-1\""),
        ] {
            assert_eq!(text_cell(text), cell.as_bytes(), "{text}");
        }
    }
}
