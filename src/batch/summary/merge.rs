//! Several reports as one. The rows wait in a temporary file, so that only their order is held in memory.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use positioned_io::ReadAt;

use super::cells::number;
use super::figures::table::csv_line;
use super::read::{self, Row, trimmed};
use super::runs::{Shards, missing, or_by_name};
use super::{Notice, ReportError};

/// The columns of numbers, besides those that end in `_s` or `_bytes`.
const COUNTS: [&str; 8] =
    ["index", "box_rows", "box_cols", "blanks", "threads", "proved_cells", "best_holes", "attempts"];

/// A row in the temporary file. Of those for one puzzle, the best sorts last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    source: usize,
    index: u64,
    is_finished: bool,
    start: u64,
    length: u32,
    cells: u16,
}

/// Writes one row for each puzzle, by source and index, under every column that any of the reports has.
///
/// Of several rows for a puzzle, a finished one outranks one that gave up or failed, and otherwise the last is taken.
pub fn merge(files: &[PathBuf], output: impl Write, tell: &mut dyn FnMut(Notice)) -> Result<(), ReportError> {
    let (mut spool, mut start) = (BufWriter::new(tempfile::tempfile()?), 0);
    let (mut columns, mut sources, mut rows) = (Vec::new(), BTreeMap::new(), Vec::new());
    let (mut shards, mut silent) = (Shards::new(), 0);
    for file in files {
        let (mut stated, before) = (Shards::new(), rows.len());
        read::rows(file, tell, &mut |row| {
            let (line, next) = (csv_line(&cells(&row, &mut columns)), sources.len());
            let source = *sources.entry(Box::<str>::from(row.source)).or_insert(next);
            let (length, cells) = (line.len() as u32, columns.len() as u16);
            let is_finished = !matches!(row.status, "gave-up" | "error");
            rows.push(Waiting { source, index: row.index, is_finished, start, length, cells });
            stated.extend(row.shard);
            start += u64::from(length);
            spool.write_all(line.as_bytes())
        })?;
        let stated = or_by_name(stated, file);
        silent += usize::from(stated.is_empty() && rows.len() == before);
        shards.extend(stated);
    }
    if rows.is_empty() {
        return Err(ReportError::NoPuzzles);
    }
    let mut ranks = vec![0; sources.len()];
    sources.values().enumerate().for_each(|(rank, &source)| ranks[source] = rank);
    rows.iter_mut().for_each(|row| row.source = ranks[row.source]);
    rows.sort_unstable();

    let (spool, mut output) = (spool.into_inner().map_err(io::Error::from)?, BufWriter::new(output));
    let (mut line, mut dropped, mut previous, mut gap) = (Vec::new(), 0, None, None);
    writeln!(output, "{}", csv_line(&columns))?;
    for rivals in rows.chunk_by(|a, b| (a.source, a.index) == (b.source, b.index)) {
        let row = &rivals[rivals.len() - 1];
        dropped += rivals.len() - 1;
        gap = gap.or((row.index > 1 && previous != Some((row.source, row.index - 1))).then_some(row));
        previous = Some((row.source, row.index));
        line.resize(row.length as usize, 0);
        spool.read_exact_at(row.start, &mut line)?;
        output.write_all(&line)?;
        writeln!(output, "{}", ",".repeat(columns.len() - usize::from(row.cells)))?;
    }
    let repeats = (dropped > 0).then(|| format!("{dropped} of the rows were left out, for puzzles that have another"));
    let gap = gap.and_then(|row| {
        let (index, source) = (row.index - 1, sources.keys().nth(row.source)?);
        Some(format!("there is no row for puzzle {index} of {source:?}; a shard may be missing"))
    });
    repeats.into_iter().chain(missing(&shards, silent).or(gap)).map(Notice::Warning).for_each(tell);
    Ok(output.flush()?)
}

/// The cells of a row under `columns`, which gain any new ones, with numbers as a report writes them.
fn cells(row: &Row<'_>, columns: &mut Vec<String>) -> Vec<String> {
    let mut cells = Vec::new();
    for (name, cell) in
        row.header.columns.iter().zip(row.cells.iter().map(trimmed)).filter(|(name, _)| !name.is_empty())
    {
        let at = columns.iter().position(|column| column == name).unwrap_or(columns.len());
        columns.extend((at == columns.len()).then(|| name.clone()));
        cells.resize(columns.len(), String::new());
        let is_count = name.ends_with("_bytes") || COUNTS.contains(&&**name);
        cells[at] = match number(cell, row.header.decimal) {
            Some(seconds) if name.ends_with("_s") => format!("{seconds:.6}"),
            Some(count) if is_count => count.to_string(),
            _ => cell.to_owned(),
        };
    }
    cells
}
