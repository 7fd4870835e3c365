//! Several reports as one. The rows wait in a temporary file, so that only their order is held in memory.

use std::io::{self, BufWriter, Write};
use std::{collections::BTreeMap, path::PathBuf};

use positioned_io::ReadAt;

use super::read::{Row, number};
use super::runs::{missing, read_all};
use super::{ReportError, figures::table::csv_line};
use crate::batch::Event;

/// The columns of numbers, besides those that end in `_s` or `_bytes`.
const COUNTS: &str = "index box_rows box_cols blanks threads proved_cells best_holes attempts";

/// A row in the temporary file. Of those for one puzzle, the best sorts last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    index: u64,
    is_finished: bool,
    start: u64,
    length: u32,
    cells: u16,
}

/// Writes one row for each puzzle, by source and index, under every column that any of the reports has.
///
/// Of several rows for a puzzle, a finished one outranks one that gave up or failed, and otherwise the last is taken.
pub fn merge(files: &[PathBuf], output: &mut dyn Write, tell: &dyn Fn(Event<'_>)) -> Result<(), ReportError> {
    let (mut spool, mut start) = (BufWriter::new(tempfile::tempfile()?), 0);
    let (mut columns, mut sources) = (Vec::<String>::new(), BTreeMap::<Box<str>, Vec<Waiting>>::new());
    let reports = read_all(files, tell, &mut |row| {
        let added = Vec::from_iter(row.columns.iter().filter(|name| !name.is_empty() && !columns.contains(name)));
        columns.extend(added.into_iter().cloned());
        let line = csv_line(&Vec::from_iter(columns.iter().map(|name| plain_cell(row, name))));
        let (length, is_finished) = (line.len() as u32, !matches!(row.status, "gave-up" | "error"));
        // In a sweep, each source has one row.
        let rows = sources.entry(row.source().into()).or_insert_with(|| Vec::with_capacity(1));
        rows.push(Waiting { index: row.index, is_finished, start, length, cells: columns.len() as u16 });
        start += u64::from(length);
        Ok(spool.write_all(line.as_bytes())?)
    })?;
    let (spool, mut output) = (spool.into_inner().map_err(io::Error::from)?, BufWriter::new(output));
    let (mut dropped, mut gap) = (0, None);
    writeln!(output, "{}", csv_line(&columns))?;
    for (source, mut rows) in sources {
        rows.sort_unstable();
        for (rivals, place) in rows.chunk_by(|one, other| one.index == other.index).zip(1..) {
            let (row, mut line) = (&rivals[rivals.len() - 1], Vec::new());
            dropped += rivals.len() - 1;
            let lack = || format!("there is no row for puzzle {} of {source:?}; a shard may be missing", row.index - 1);
            gap = gap.or_else(|| (row.index > place).then(lack));
            line.resize(row.length as usize, 0);
            spool.read_exact_at(row.start, &mut line)?;
            output.write_all(&line)?;
            writeln!(output, "{}", ",".repeat(columns.len() - usize::from(row.cells)))?;
        }
    }
    let repeats = (dropped > 0).then(|| format!("{dropped} of the rows were left out, for puzzles that have another"));
    repeats.into_iter().chain(missing(&Vec::from_iter(&reports)).or(gap)).for_each(|it| tell(Event::Warning(&it)));
    Ok(output.flush()?)
}

/// With numbers as a report writes them.
fn plain_cell(row: &Row, name: &str) -> String {
    match number(row.cell(name), row.decimal) {
        Some(seconds) if name.ends_with("_s") => format!("{seconds:.6}"),
        Some(count) if name.ends_with("_bytes") || COUNTS.split(' ').any(|it| it == name) => count.to_string(),
        _ => row.cell(name).to_owned(),
    }
}
