//! The text formats: `csv`, `grid`, `line` and `json`.

use std::io::{self, Seek, Write};

use rayon::prelude::*;
use serde_json::Value;
use tempfile::SpooledTempFile;

use super::meaning::joined;
use super::{Entry, SPOOL};
use crate::formats::{FirstSymbol, Format, Symbols};
use crate::model::Spelling;
use crate::model::{CELLS_PER_TASK, Declared, Grid, Puzzle, Rules};

/// The text of each symbol with its separator, ready to be stored in one move: up to seven bytes, then their count.
#[derive(Default)]
pub(super) struct Labels {
    made_for: Option<(usize, Symbols, Format, bool)>,
    words: Vec<[u8; 8]>,
}

impl Labels {
    /// Fills the table, unless the last grid left the right one.
    pub(super) fn prepare(&mut self, entry: &Entry<'_>, format: Format) -> &Self {
        let (side, symbols) = (entry.grid.shape().side(), entry.symbols);
        let wanted = (side, symbols, format, entry.is_bare);
        if self.made_for.replace(wanted) != Some(wanted) {
            let width = symbols.label(side as u16).len();
            let text = |symbol: u16| match format {
                Format::Grid if entry.is_bare => format!("{symbol:>width$} "),
                Format::Line if entry.is_bare && symbol == 0 => "0".to_owned(),
                Format::Grid => format!("{:>width$} ", symbols.label(symbol)),
                Format::Line => symbols.character(symbol).into_iter().collect(),
                Format::Json if symbols.spelling != Spelling::Decimal => format!("\"{}\",", symbols.label(symbol)),
                _ if symbols.first == FirstSymbol::Zero => format!("{},", i32::from(symbol) - 1),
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
    pub(super) fn push(&self, cells: &[u16], text: &mut Vec<u8>) {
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
    /// What a comment has said stands until it is said anew, so after a variant even a classic grid needs one.
    standing: Declared,
}

impl Text {
    /// Starts a grid with an empty line, and with comments for what is to be said of it.
    fn head(&mut self, out: &mut impl Write, entry: &Entry<'_>, format: Format, written: usize) -> io::Result<()> {
        if written > 0 {
            out.write_all(b"\n")?;
        }
        let mut parts = entry.parts_to_state(format);
        // A frame shows the boxes.
        parts.boxes &= format == Format::Csv || entry.shows_marks(format);
        self.standing = self.standing.or(parts);
        let mut statements = entry.statements(self.standing, format);
        if format == Format::Grid || !statements.is_empty() {
            entry.add_name(&mut statements);
        }
        self.standing.rules |= statements.iter().any(|(key, _)| *key == "rules");
        // People read a grid, and a title suits them better. Only a key outranks a name.
        let is_titled = format == Format::Grid && entry.name.is_none();
        statements.iter().try_for_each(|(key, value)| match *key {
            "rules" if is_titled => writeln!(out, "{}", entry.rules.title()),
            _ => writeln!(out, "# {key}: {value}"),
        })
    }

    pub(super) fn csv(&mut self, out: &mut impl Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        self.head(out, entry, Format::Csv, written)?;
        let labels = self.labels.prepare(entry, Format::Csv);
        write_rows(out, entry.grid, &mut self.scratch, |_, cells, text| {
            labels.push(cells, text);
            end_row(text, b"\n");
        })
    }

    pub(super) fn boxed(&mut self, out: &mut impl Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        self.head(out, entry, Format::Grid, written)?;
        if entry.shows_marks(Format::Grid) {
            return pencil_marks(out, entry);
        }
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

    /// The whole of a line that long lists have: a classic 9×9 in digits, with nothing to be said of it.
    #[inline]
    pub(super) fn plain_line(&self, entry: &Entry<'_>) -> Option<[u8; 82]> {
        let cells: &[u16; 81] = entry.grid.cells().try_into().ok()?;
        let is_plain =
            entry.marks.is_none() && entry.note.is_none() && entry.puzzle.and_then(Puzzle::unread_rules).is_none();
        let has_defaults = *entry.rules == Rules::Classic && entry.symbols == Symbols::default();
        (is_plain && has_defaults && entry.shape().has_boxes() && self.standing == Declared::default()).then(|| {
            let mut line = [b'\n'; 82];
            for (character, &symbol) in line.iter_mut().zip(cells) {
                *character = if symbol as u8 == 0 { b'.' } else { b'0'.wrapping_add(symbol as u8) };
            }
            line
        })
    }

    pub(super) fn line(&mut self, out: &mut impl Write, entry: &Entry<'_>) -> io::Result<()> {
        let (words, text) = (&self.labels.prepare(entry, Format::Line).words[..], &mut self.scratch);
        text.clear();
        if entry.shows_marks(Format::Line) {
            text.resize(729, b'.');
            for (at, marks) in text.chunks_mut(9).enumerate() {
                let digits = entry.candidates(entry.shape().cell_at(at));
                digits.for_each(|digit| marks[usize::from(digit) - 1] = b'0' + digit as u8);
            }
        } else {
            text.extend(entry.grid.cells().iter().map(|&symbol| words[usize::from(symbol)][0]));
        }
        // Comments at its end stay with a line that is sorted or picked out.
        let mut statements =
            joined(entry.statements(self.standing.or(entry.parts_to_state(Format::Line)), Format::Line));
        if !statements.is_empty() {
            entry.add_name(&mut statements);
        }
        entry.note.iter().try_for_each(|note| write!(text, " # {}", note.replace(char::is_control, " ")))?;
        statements.iter().try_for_each(|(key, value)| write!(text, " # {key}: {value}"))?;
        text.push(b'\n');
        out.write_all(text)
    }

    pub(super) fn json(&mut self, out: &mut impl Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        let (labels, side) = (self.labels.prepare(entry, Format::Json), entry.grid.shape().side());
        let mut statements = entry.statements(entry.parts_to_state(Format::Json), Format::Json);
        let (mut opening, mut closing) = ("[[".to_owned(), "]]");
        if !statements.is_empty() {
            entry.add_name(&mut statements);
            let map = statements.extract_if(.., |(key, _)| *key == "regions").map(|(_, row)| row.replace(' ', ","));
            let map = Vec::from_iter(map).join("],\n [");
            let member = |(key, value)| {
                format!("\"{key}\": {}, ", Value::String(if key == "rules" { entry.rules.title() } else { value }))
            };
            let members = String::from_iter(joined(statements).into_iter().map(member));
            let map = if map.is_empty() { map } else { format!("\"regions\":\n[[{map}]],\n ") };
            (opening, closing) = (format!("{{{members}{map}\"grid\":\n[["), "]]}");
        }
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

    pub(super) fn finish_json(&mut self, out: &mut impl Write, written: usize) -> io::Result<()> {
        pass_on(self.first.take(), out)?;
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
    let cells: Vec<_> = (0..shape.area()).map(digits).collect();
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
pub(super) fn end_row(text: &mut Vec<u8>, ending: &[u8]) {
    text.pop();
    text.extend_from_slice(ending);
}

/// Writes what `row_text` makes of each row. A giant goes in rounds: the pool formats one while this thread writes
/// the one before, so the same few buffers serve throughout and stay in cache.
pub(super) fn write_rows(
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
