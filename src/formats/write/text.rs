//! The text formats: `csv`, `grid`, `line` and `json`.

use std::io::{self, Seek, Write};

use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::{Entry, SPOOL};
use crate::formats::{FirstSymbol, Format, Symbols};
use crate::model::Spelling;
use crate::model::{CELLS_PER_TASK, Grid};

/// The text of each symbol with its separator, ready to be stored in one move: up to seven bytes, then their count.
#[derive(Default)]
struct Labels {
    made_for: Option<(usize, Symbols)>,
    words: Vec<[u8; 8]>,
}

impl Labels {
    /// Fills the table, unless the last grid left the right one. A writer keeps to one format.
    fn prepare(&mut self, entry: &Entry<'_>, format: Format) -> &Self {
        let (side, symbols) = (entry.grid.shape().side(), entry.symbols);
        if self.made_for.replace((side, symbols)) != Some((side, symbols)) {
            let width = symbols.label(side as u16).len();
            let text = |symbol: u16| match format {
                Format::Grid => format!("{:>width$} ", symbols.label(symbol)),
                Format::Line => symbols.character(symbol).into_iter().collect(),
                Format::Json if symbols.spelling != Spelling::Decimal => format!("\"{}\",", symbols.label(symbol)),
                Format::Json if symbols.first == FirstSymbol::Zero => format!("{},", i32::from(symbol) - 1),
                _ => format!("{symbol},"),
            };
            let word = |text: String| {
                let mut word = [text.len() as u8; 8];
                word[..7][..text.len()].copy_from_slice(text.as_bytes());
                word
            };
            self.words = (0..=side as u16).map(text).map(word).collect();
        }
        self
    }

    #[inline]
    fn push(&self, cells: &[u16], text: &mut Vec<u8>) {
        text.reserve(8 * cells.len());
        let (start, mut length, words) = (text.as_mut_ptr(), text.len(), &self.words[..]);
        for &symbol in cells {
            let word = u64::from_le_bytes(words[usize::from(symbol)]);
            // SAFETY: eight bytes are reserved for each cell, and none advances by more than seven.
            unsafe { start.add(length).cast::<u64>().write_unaligned(word.to_le()) };
            length += (word >> 56) as usize;
        }
        // SAFETY: the stores above covered every byte up to `length`.
        unsafe { text.set_len(length) };
    }
}

/// What the text formats keep between grids.
#[derive(Default)]
pub(super) struct Text {
    labels: Labels,
    scratch: Vec<u8>,
    /// JSON's first grid, held until it is known whether the array has two dimensions or three.
    first: Option<SpooledTempFile>,
    /// A title stands until the next, so after a variant even a classic grid needs one.
    has_titles: bool,
}

impl Text {
    pub(super) fn csv(&mut self, out: &mut impl Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        let labels = self.labels.prepare(entry, Format::Csv);
        if written > 0 {
            out.write_all(b"\n")?;
        }
        write_rows(out, entry.grid, &mut self.scratch, |_, cells, text| {
            labels.push(cells, text);
            end_row(text, b"\n");
        })
    }

    pub(super) fn boxed(&mut self, out: &mut impl Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        if written > 0 {
            out.write_all(b"\n")?;
        }
        self.has_titles |= entry.variant().is_some();
        if self.has_titles {
            writeln!(out, "{}", entry.rules.title())?;
        }
        if entry.shows_marks(Format::Grid) { pencil_marks(out, entry) } else { self.frame(out, entry) }?;
        entry.map().map_or(Ok(()), |map| out.write_all(b"Regions\n").and_then(|()| self.frame(out, &Entry::new(&map))))
    }

    fn frame(&mut self, out: &mut impl Write, entry: &Entry<'_>) -> io::Result<()> {
        let (labels, shape) = (self.labels.prepare(entry, Format::Grid), entry.grid.shape());
        let dashes = "-".repeat(usize::from(labels.words[0][7]) * shape.box_cols() + 1);
        let rule = format!("+{dashes}").repeat(shape.box_rows()) + "+\n";
        let band = if shape.has_boxes() { shape.box_rows() } else { shape.side() };
        out.write_all(rule.as_bytes())?;
        write_rows(out, entry.grid, &mut self.scratch, |row, cells, text| {
            for in_box in cells.chunks(shape.box_cols()) {
                text.extend_from_slice(b"| ");
                labels.push(in_box, text);
            }
            text.extend_from_slice(b"|\n");
            if (row + 1) % band == 0 {
                text.extend_from_slice(rule.as_bytes());
            }
        })
    }

    pub(super) fn line(&mut self, out: &mut impl Write, entry: &Entry<'_>) -> io::Result<()> {
        let (words, text) = (&self.labels.prepare(entry, Format::Line).words[..], &mut self.scratch);
        text.clear();
        let cells = entry.grid.cells().iter();
        if entry.shows_marks(Format::Line) {
            text.resize(729, b'.');
            for (at, marks) in text.chunks_mut(9).enumerate() {
                let digits = entry.candidates(entry.shape().cell_at(at));
                digits.for_each(|digit| marks[usize::from(digit) - 1] = b'0' + digit as u8);
            }
        } else if let [_, [first, ..], ..] = *words
            && words.len() <= 10
        {
            // Up to nine symbols are consecutive characters, and arithmetic vectorises where a look-up does not.
            text.extend(cells.map(|&symbol| if symbol == 0 { b'.' } else { (first - 1).wrapping_add(symbol as u8) }));
        } else {
            text.extend(cells.map(|&symbol| words[usize::from(symbol)][0]));
        }
        for note in [entry.variant().as_deref(), entry.note].into_iter().flatten() {
            text.extend_from_slice(b" # ");
            text.extend(note.bytes().map(|byte| if byte.is_ascii_control() { b' ' } else { byte }));
        }
        text.push(b'\n');
        out.write_all(text)
    }

    pub(super) fn json(&mut self, out: &mut impl Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        let (labels, side) = (self.labels.prepare(entry, Format::Json), entry.grid.shape().side());
        let regions = entry.map().map(|map| {
            let rows: Vec<_> = map.cells().chunks(side).map(|row| format!("{row:?}").replace(' ', "")).collect();
            format!(" \"regions\":\n[{}],\n", rows.join(",\n "))
        });
        let object = |title| format!("{{\"rules\": \"{title}\",{} \"grid\":\n[[", regions.unwrap_or_default());
        let (opening, closing) = entry.variant().map_or(("[[".to_owned(), "]]"), |title| (object(title), "]]}"));
        let row_text = |row: usize, cells: &[u16], text: &mut Vec<u8>| {
            text.extend_from_slice(if row == 0 { opening.as_bytes() } else { b" [" });
            labels.push(cells, text);
            end_row(text, if row + 1 == side { closing.as_bytes() } else { b"],\n" });
        };
        if written == 0 && !entry.is_last {
            return write_rows(self.first.insert(SpooledTempFile::new(SPOOL)), entry.grid, &mut self.scratch, row_text);
        }
        if written == 1 {
            out.write_all(b"[\n")?;
            pass_on(self.first.take(), out)?;
        }
        if written > 0 {
            out.write_all(b",\n")?;
        }
        write_rows(out, entry.grid, &mut self.scratch, row_text)
    }

    pub(super) fn finish_json(self, out: &mut impl Write, written: usize) -> io::Result<()> {
        pass_on(self.first, out)?;
        out.write_all(match written {
            0 => b"[]\n",
            1 => b"\n",
            _ => b"\n]\n",
        })
    }
}

/// The candidates of each cell, as digits.
fn pencil_marks(out: &mut impl Write, entry: &Entry<'_>) -> io::Result<()> {
    let (shape, side) = (entry.shape(), entry.shape().side());
    let digits = |at| entry.candidates(shape.cell_at(at)).map(|digit| digit.to_string()).collect::<String>();
    // A cell without candidates would vanish.
    let cells: Vec<_> =
        (0..shape.area()).map(digits).map(|text| if text.is_empty() { "(0)".into() } else { text }).collect();
    let width = cells.iter().map(String::len).max().unwrap_or(1);
    for (row, cells) in cells.chunks(side).enumerate() {
        let gap = if row > 0 && shape.has_boxes() && row % shape.box_rows() == 0 { "\n" } else { "" };
        let boxes =
            cells.chunks(shape.box_cols()).map(|cells| cells.iter().map(|cell| format!("{cell:width$} ")).collect());
        writeln!(out, "{gap}{}", boxes.collect::<Vec<String>>().join("| ").trim_end())?;
    }
    Ok(())
}

fn pass_on(held: Option<SpooledTempFile>, out: &mut impl Write) -> io::Result<()> {
    held.map_or(Ok(()), |mut held| held.rewind().and_then(|()| io::copy(&mut held, out)).map(drop))
}

/// Replaces the separator after the last cell.
fn end_row(text: &mut Vec<u8>, ending: &[u8]) {
    text.pop();
    text.extend_from_slice(ending);
}

/// Writes what `row_text` makes of each row. A giant goes in rounds: the pool formats one while this thread writes
/// the one before, so the same few buffers serve throughout and stay in cache.
fn write_rows(
    out: &mut impl Write,
    grid: &Grid,
    scratch: &mut Vec<u8>,
    row_text: impl Fn(usize, &[u16], &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let side = grid.shape().side();
    let rows_per_task = CELLS_PER_TASK.div_ceil(side);
    let format_from = |first_row: usize, text: &mut Vec<u8>| {
        // A local vector keeps its length off the cache line that holds its neighbours'.
        let mut local = std::mem::take(text);
        local.clear();
        for row in first_row..side.min(first_row + rows_per_task) {
            row_text(row, &grid.cells()[row * side..][..side], &mut local);
        }
        *text = local;
    };
    if side <= rows_per_task {
        format_from(0, scratch);
        return out.write_all(scratch);
    }
    let tasks = 4 * rayon::current_num_threads();
    let (mut ready, mut next) = (vec![Vec::new(); tasks], vec![Vec::new(); tasks]);
    for top in (0..side).step_by(tasks * rows_per_task) {
        rayon::in_place_scope(|scope| {
            let buffers = next.par_iter_mut().enumerate();
            let format_from = &format_from;
            scope.spawn(move |_| buffers.for_each(|(task, text)| format_from(top + task * rows_per_task, text)));
            ready.iter().try_for_each(|text| out.write_all(text))
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    ready.iter().try_for_each(|text| out.write_all(text))
}
