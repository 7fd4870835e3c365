//! The text formats: `csv`, `grid`, `line` and `json`.

use std::io::{self, Write};

use rayon::prelude::*;
use serde_json::Value;
use tempfile::SpooledTempFile;

use super::meaning::joined;
use super::{Entry, SPOOL, pass_on};
use crate::model::{CELLS_PER_TASK, Declared, FirstSymbol, Format, Grid, Rules, Spelling, Symbols};

/// Turns cells into text.
#[derive(Default)]
pub(super) struct Speller {
    made_for: Option<(usize, Symbols, Format, bool)>,
    /// The text of each symbol with its separator, ready to be stored in one move: up to seven bytes, then their count.
    words: Vec<[u8; 8]>,
    scratch: Vec<u8>,
}

/// Appends the text of a row, given the words, its number and its cells.
type RowText<'a> = &'a (dyn Fn(&[[u8; 8]], usize, &[u16], &mut Vec<u8>) + Sync);

impl Speller {
    /// Fills the table, unless the last grid left the right one.
    pub(super) fn prepare(&mut self, entry: &Entry<'_>, format: Format) -> &mut Self {
        let wanted @ (side, symbols, ..) = (entry.shape().side(), entry.symbols, format, entry.is_bare);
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
            let word = |text: String| std::array::from_fn(|at| *text.as_bytes().get(at).unwrap_or(&(text.len() as u8)));
            self.words = (0..=side as u16).map(text).map(word).collect();
        }
        self
    }

    /// One character a cell.
    pub(super) fn packed(&mut self, grid: &Grid) -> &mut Vec<u8> {
        self.scratch.clear();
        self.scratch.extend(grid.cells().iter().map(|&symbol| self.words[usize::from(symbol)][0]));
        &mut self.scratch
    }

    /// Cells with separators, and this text before, between and after the rows.
    pub(super) fn separated(&mut self, out: &mut dyn Write, grid: &Grid, around: [&str; 3]) -> io::Result<()> {
        let [opening, between, closing] = around;
        out.write_all(opening.as_bytes())?;
        self.rows(out, grid, &|words, row, cells, text| {
            push(words, cells, text);
            text.pop();
            text.extend_from_slice(if row + 1 == cells.len() { closing } else { between }.as_bytes());
        })
    }

    /// A giant goes in rounds: the pool formats one while this thread writes the one before, so the same few buffers
    /// serve throughout and stay in cache.
    fn rows(&mut self, out: &mut dyn Write, grid: &Grid, row_text: RowText<'_>) -> io::Result<()> {
        let (side, rows_per_task) = (grid.shape().side(), CELLS_PER_TASK.div_ceil(grid.shape().side()));
        let format_from = |first_row: usize, text: &mut Vec<u8>| {
            // A local vector keeps its length off the cache line that holds its neighbours'.
            let mut local = std::mem::take(text);
            local.clear();
            for row in first_row..side.min(first_row + rows_per_task) {
                row_text(&self.words, row, &grid.cells()[row * side..][..side], &mut local);
            }
            *text = local;
        };
        if side <= rows_per_task {
            format_from(0, &mut self.scratch);
            return out.write_all(&self.scratch);
        }
        let (tasks, format_from) = (4 * rayon::current_num_threads(), &format_from);
        let (mut ready, mut next) = (vec![Vec::new(); tasks], vec![Vec::new(); tasks]);
        for top in (0..side).step_by(tasks * rows_per_task) {
            let buffers = next.par_iter_mut().enumerate();
            rayon::in_place_scope(|scope| {
                scope.spawn(move |_| buffers.for_each(|(task, text)| format_from(top + task * rows_per_task, text)));
                ready.iter().try_for_each(|text| out.write_all(text))
            })?;
            std::mem::swap(&mut ready, &mut next);
        }
        ready.iter().try_for_each(|text| out.write_all(text))
    }
}

fn push(words: &[[u8; 8]], cells: &[u16], text: &mut Vec<u8>) {
    text.reserve(8 * cells.len());
    let (start, mut length) = (text.as_mut_ptr(), text.len());
    for &symbol in cells {
        let word = u64::from_le_bytes(words[usize::from(symbol)]);
        // SAFETY: eight bytes are reserved for each cell, and none advances by more than seven, as no label is longer.
        unsafe { start.add(length).cast::<u64>().write_unaligned(word.to_le()) };
        length += (word >> 56) as usize;
    }
    // SAFETY: the stores above covered every byte up to `length`.
    unsafe { text.set_len(length) };
}

#[derive(Default)]
pub(super) struct Text {
    speller: Speller,
    /// JSON's first grid, held until it is known whether the array has two dimensions or three.
    first: Option<SpooledTempFile>,
    /// What a comment has said stands until it is said anew, so after a variant even a classic grid needs one.
    standing: Declared,
}

impl Text {
    /// A grid in `csv` or `grid`, after an empty line and comments for what is to be said of it.
    pub(super) fn grid(&mut self, out: &mut dyn Write, entry: &Entry, format: Format, index: usize) -> io::Result<()> {
        out.write_all(if index > 0 { b"\n" } else { b"" })?;
        let (mut parts, shape) = (entry.parts_to_state(format), entry.shape());
        // A frame shows the boxes.
        parts.boxes &= format == Format::Csv || entry.shows_marks(format);
        self.standing = self.standing.or(parts);
        for (key, value) in entry.named_statements(self.standing, format, format == Format::Grid) {
            self.standing.rules |= key == "rules";
            // People read a grid, and a title suits them better. Only a key outranks a name.
            let is_title = key == "rules" && format == Format::Grid && entry.name.is_none();
            if is_title { writeln!(out, "{}", entry.rules.title()) } else { writeln!(out, "# {key}: {value}") }?;
        }
        let speller = self.speller.prepare(entry, format);
        if format == Format::Csv {
            return speller.separated(out, entry.grid, ["", "\n", "\n"]);
        } else if entry.shows_marks(format) {
            return pencil_marks(out, entry);
        }
        let dashes = "-".repeat(usize::from(speller.words[0][7]) * shape.box_cols() + 1);
        let rule = format!("+{dashes}").repeat(shape.box_rows()) + "+\n";
        let band = if shape.has_boxes() { shape.box_rows() } else { shape.side() };
        out.write_all(rule.as_bytes())?;
        speller.rows(out, entry.grid, &|words, row, cells, text| {
            for in_box in cells.chunks(shape.box_cols()) {
                text.extend_from_slice(b"| ");
                push(words, in_box, text);
            }
            text.extend_from_slice(b"|\n");
            text.extend_from_slice(if (row + 1) % band == 0 { rule.as_bytes() } else { b"" });
        })
    }

    /// The whole of a line that long lists have: a classic 9×9 in digits, with nothing to be said of it.
    #[inline]
    pub(super) fn plain(&self, entry: &Entry<'_>) -> Option<[u8; 82]> {
        let cells: &[u16; 81] = entry.grid.cells().try_into().ok()?;
        let is_plain = entry.excluded().is_empty() && entry.note.or(entry.unread_rules()).is_none();
        let has_defaults = *entry.rules == Rules::Classic && entry.symbols == Symbols::default();
        (is_plain && has_defaults && entry.shape().has_boxes() && self.standing == Declared::default()).then(|| {
            let mut line = [b'\n'; 82];
            for (character, &symbol) in line.iter_mut().zip(cells) {
                *character = if symbol as u8 == 0 { b'.' } else { b'0'.wrapping_add(symbol as u8) };
            }
            line
        })
    }

    /// Comments at its end stay with a line that is sorted or picked out.
    pub(super) fn line(&mut self, out: &mut dyn Write, entry: &Entry<'_>) -> io::Result<()> {
        let text = self.speller.prepare(entry, Format::Line).packed(entry.grid);
        if entry.shows_marks(Format::Line) {
            *text = vec![b'.'; 729];
            for (at, marks) in text.chunks_mut(9).enumerate() {
                entry.candidates(at).for_each(|digit| marks[usize::from(digit) - 1] = b'0' + digit as u8);
            }
        }
        entry.note.iter().try_for_each(|note| write!(text, " # {}", note.replace(char::is_control, " ")))?;
        let parts = self.standing.or(entry.parts_to_state(Format::Line));
        for (key, value) in joined(entry.named_statements(parts, Format::Line, false)) {
            write!(text, " # {key}: {value}")?;
        }
        text.push(b'\n');
        out.write_all(text)
    }

    pub(super) fn json(&mut self, out: &mut dyn Write, entry: &Entry<'_>, written: usize) -> io::Result<()> {
        let mut statements = entry.named_statements(entry.parts_to_state(Format::Json), Format::Json, false);
        let (mut opening, mut closing) = ("[[".to_owned(), "]]");
        if !statements.is_empty() {
            let map = statements.extract_if(.., |(key, _)| *key == "regions").map(|(_, row)| row.replace(' ', ","));
            let map = Vec::from_iter(map).join("],\n [");
            let map = if map.is_empty() { map } else { format!("\"regions\":\n[[{map}]],\n ") };
            let text = |key, value| Value::String(if key == "rules" { entry.rules.title() } else { value });
            let members = joined(statements).into_iter().map(|(key, it)| format!("\"{key}\": {}, ", text(key, it)));
            (opening, closing) = (format!("{{{}{map}\"grid\":\n[[", String::from_iter(members)), "]]}");
        }
        if let Some(first) = self.first.take() {
            out.write_all(b"[\n").and_then(|()| pass_on(first, out))?;
        }
        out.write_all(if written > 0 { b",\n" } else { b"" })?;
        let out = if written == 0 && !entry.is_last { self.first.insert(SpooledTempFile::new(SPOOL)) } else { out };
        self.speller.prepare(entry, Format::Json).separated(out, entry.grid, [&opening, "],\n [", closing])
    }

    pub(super) fn finish_json(&mut self, out: &mut dyn Write, written: usize) -> io::Result<()> {
        self.first.take().map_or(Ok(()), |first| pass_on(first, out))?;
        out.write_all(["[]\n", "\n", "\n]\n"][written.min(2)].as_bytes())
    }
}

/// The candidates of each cell, as digits.
fn pencil_marks(out: &mut dyn Write, entry: &Entry<'_>) -> io::Result<()> {
    let (shape, digits) = (entry.shape(), |at| String::from_iter(entry.candidates(at).map(|digit| digit.to_string())));
    let cells: Vec<_> = (0..shape.area()).map(digits).collect();
    let width = cells.iter().map(String::len).max().unwrap_or(1);
    let in_box = |cells: &[String]| String::from_iter(cells.iter().map(|cell| format!("{cell:width$} ")));
    cells.chunks(shape.side()).enumerate().try_for_each(|(row, cells)| {
        let gap = if row > 0 && shape.has_boxes() && row % shape.box_rows() == 0 { "\n" } else { "" };
        writeln!(out, "{gap}{}", Vec::from_iter(cells.chunks(shape.box_cols()).map(in_box)).join("| ").trim_end())
    })
}
