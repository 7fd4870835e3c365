//! One record a puzzle, with its answer and the other columns of its input: a JSON object, or a row of CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::Value;

use super::{Entry, meaning::joined, text::Speller};
use crate::model::{Column, Declared, Format, Grid};

/// Every record has these keys.
const USUAL: [&str; 10] =
    ["source", "index", "name", "box", "rules", "puzzle", "solution", "status", "unique", "method"];
/// A row has these too, and an object where it needs them.
const RARE: [&str; 4] = ["symbols", "regions", "candidates", "unread_rules"];

/// A key and its value. A grid takes the place of the value, and is spelled only as it is written.
type Field<'a> = (Cow<'a, str>, Value, Option<&'a Grid>);

#[derive(Default)]
pub(super) struct Records {
    headings: Vec<String>,
    /// A column that came too late for the headings.
    pub(super) left_out: Option<String>,
    speller: Speller,
}

impl Records {
    pub(super) fn object(&mut self, out: &mut dyn Write, entry: &Entry) -> io::Result<()> {
        let is_needed = |(key, value, _): &Field| !value.is_null() || !RARE.contains(&&**key);
        for (at, (key, value, grid)) in fields(entry).into_iter().filter(is_needed).enumerate() {
            write!(out, "{}{}:", if at == 0 { '{' } else { ',' }, Value::from(key))?;
            if let Some(grid) = grid { self.cells(out, entry, grid, true) } else { write!(out, "{value}") }?;
        }
        out.write_all(b"}\n")
    }

    /// The columns are those of the `first` puzzle that could be read, even if a gap comes before it.
    pub(super) fn row(&mut self, out: &mut dyn Write, entry: &Entry, first: &Entry) -> io::Result<()> {
        if self.headings.is_empty() {
            self.headings = fields(first).into_iter().map(|(key, ..)| key.into_owned()).collect();
            writeln!(out, "{}", Vec::from_iter(self.headings.iter().map(|heading| text_cell(heading))).join(","))?;
        }
        let mut fields = fields(entry);
        for at in 0..self.headings.len() {
            out.write_all(if at == 0 { b"" } else { b"," })?;
            let Some(place) = fields.iter().position(|(key, ..)| *key == self.headings[at]) else { continue };
            match fields.remove(place) {
                (.., Some(grid)) => self.cells(out, entry, grid, false)?,
                (key, Value::Bool(truth), _) if key == "unique" => out.write_all(if truth { b"yes" } else { b"no" })?,
                (key, ..) if key == "unique" => out.write_all(b"unknown")?,
                (_, Value::Null, _) => {}
                (_, Value::String(text), _) => out.write_all(text_cell(&text).as_bytes())?,
                (_, value, _) => write!(out, "{value}")?,
            }
        }
        if let Some((key, ..)) = fields.first() {
            self.left_out.get_or_insert_with(|| format!("the column `{key}`; --to jsonl would"));
        }
        out.write_all(b"\n")
    }

    /// One character a cell as far as there are characters, and beyond that an array of rows or a list of numbers.
    fn cells(&mut self, out: &mut dyn Write, entry: &Entry, grid: &Grid, is_json: bool) -> io::Result<()> {
        let (quote, around) = if is_json { ("\"", ["[[", "],[", "]]"]) } else { ("", ["\"", ",", "\""]) };
        if entry.symbols.character(grid.shape().side() as u16).is_none() {
            return self.speller.prepare(entry, Format::Csv).separated(out, grid, around);
        }
        let cells = self.speller.prepare(entry, Format::Line).packed(grid);
        [quote.as_bytes(), cells, quote.as_bytes()].iter().try_for_each(|part| out.write_all(part))
    }
}

fn fields<'a>(entry: &Entry<'a>) -> Vec<Field<'a>> {
    let Entry { place, outcome: (status, is_unique, method), solution, .. } = *entry;
    let is_gap = entry.puzzle.is_none() && status == Some("error");
    let parts = Declared { boxes: true, rules: true, ..entry.parts_to_state(Format::Jsonl) };
    let mut statements = if is_gap { Vec::new() } else { joined(entry.statements(parts, Format::Jsonl)) };
    let mut value = |key| match key {
        "source" => place.map(|(source, _)| source).into(),
        "index" => place.map(|(_, index)| index).into(),
        "name" => entry.name.into(),
        "status" => status.into(),
        "unique" => is_unique.into(),
        "method" => method.into(),
        _ => statements.iter_mut().find(|it| it.0 == key).map(|it| std::mem::take(&mut it.1)).into(),
    };
    let grid = |key| match key {
        "puzzle" if !is_gap => entry.puzzle.map(|it| &it.grid).or(entry.givens).or(Some(entry.grid)),
        "solution" if matches!(status, None | Some("solved")) => {
            solution.or(entry.is_full_answer().then_some(entry.grid))
        }
        _ => None,
    };
    let mut fields: Vec<Field> = USUAL.into_iter().chain(RARE).map(|key| (key.into(), value(key), grid(key))).collect();
    let Some(puzzle) = entry.puzzle else { return fields };
    let was_record = matches!(puzzle.format, Format::Jsonl | Format::Records);
    for column @ Column { heading, .. } in puzzle.details.iter().flat_map(|details| &details.columns) {
        let is_result = ["solution", "status", "unique", "method"].contains(&&**heading);
        match USUAL.iter().chain(&RARE).position(|key| **key == **heading) {
            None => fields.push((Cow::Borrowed(heading), value_of(column), None)),
            // An earlier result stands until the puzzle is solved again.
            Some(at) if is_result && was_record && entry.givens.is_none() => {
                (fields[at].1, fields[at].2) = match &*column.value {
                    "" | "unknown" => (Value::Null, None),
                    word @ ("yes" | "no") => ((word == "yes").into(), None),
                    _ => (value_of(column), None),
                };
            }
            Some(_) if !was_record && (is_result || ["source", "index"].contains(&&**heading)) => {
                fields.push((format!("input_{heading}").into(), value_of(column), None));
            }
            Some(_) => {}
        }
    }
    fields
}

fn value_of(column: &Column) -> Value {
    column.is_literal.then(|| column.value.parse().ok()).flatten().unwrap_or_else(|| column.value.as_str().into())
}

/// A user's text on one line, quoted where CSV needs it, and marked where a spreadsheet would take it for a formula.
pub(crate) fn text_cell(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '"');
        let is_number = || part.parse::<f64>().is_ok_and(f64::is_finite);
        if start.starts_with(['=', '+', '-', '@']) && !is_number() { format!("'{part}") } else { part.to_owned() }
    };
    // Spreadsheets in some locales start a cell at each semicolon, even within these quotes.
    let text = text.replace(char::is_control, " ").split(';').map(guard).collect::<Vec<_>>().join(";");
    if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
