//! One record a puzzle, with its answer and the other columns of its input: a JSON object, or a row of CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::Value;

use super::Entry;
use super::meaning::joined;
use super::text::{Labels, end_row, write_rows};
use crate::model::{Column, Declared, Format, Grid};

/// Two larger grids would make a row too long to read back.
pub(super) const MAX_CSV_SIDE: usize = 700;

/// Every record has these keys.
const USUAL: [&str; 10] =
    ["source", "index", "name", "box", "rules", "puzzle", "solution", "status", "unique", "method"];
/// A row has these too, and an object where it needs them.
const RARE: [&str; 4] = ["symbols", "regions", "candidates", "unread_rules"];

enum Field<'a> {
    Value(Value),
    Cells(&'a Grid),
}

#[derive(Default)]
pub(super) struct Records {
    /// Those of the CSV, which its first record settles.
    headings: Vec<String>,
    /// A column that came later.
    pub(super) left_out: Option<String>,
    labels: Labels,
    scratch: Vec<u8>,
}

impl Records {
    /// A gap is the record of a puzzle that could not be read.
    pub(super) fn write(
        &mut self,
        out: &mut impl Write,
        entry: &Entry<'_>,
        format: Format,
        is_gap: bool,
    ) -> io::Result<()> {
        let mut fields = fields(entry);
        fields
            .iter_mut()
            .filter(|(key, _)| is_gap && matches!(&**key, "box" | "rules" | "puzzle"))
            .for_each(|it| it.1 = Field::Value(Value::Null));
        if format == Format::Jsonl {
            fields.retain(|(key, field)| !RARE.contains(&&**key) || !matches!(field, Field::Value(Value::Null)));
            for (at, (key, field)) in fields.iter().enumerate() {
                write!(out, "{}{}:", if at == 0 { '{' } else { ',' }, Value::from(&**key))?;
                match field {
                    Field::Value(value) => write!(out, "{value}")?,
                    Field::Cells(grid) => self.cells(out, entry, grid, format)?,
                }
            }
            return out.write_all(b"}\n");
        }
        if self.headings.is_empty() {
            self.headings = fields.iter().map(|(key, _)| key.to_string()).collect();
            let cells = Vec::from_iter(self.headings.iter().map(|heading| text_cell(heading)));
            out.write_all(&cells.join(&b',')).and_then(|()| writeln!(out))?;
        }
        for at in 0..self.headings.len() {
            out.write_all(if at == 0 { b"" } else { b"," })?;
            let found = fields.iter().position(|(key, _)| *key == self.headings[at]);
            match found.map(|place| fields.remove(place)) {
                Some((key, Field::Value(truth))) if key == "unique" => {
                    out.write_all(truth.as_bool().map_or("unknown", |it| if it { "yes" } else { "no" }).as_bytes())?;
                }
                None | Some((_, Field::Value(Value::Null))) => {}
                Some((_, Field::Value(Value::String(text)))) => out.write_all(&text_cell(&text))?,
                Some((_, Field::Value(value))) => write!(out, "{value}")?,
                Some((_, Field::Cells(grid))) => self.cells(out, entry, grid, format)?,
            }
        }
        self.left_out =
            self.left_out.take().or_else(|| Some(format!("the column `{}`; --to jsonl would", fields.first()?.0)));
        out.write_all(b"\n")
    }

    /// One character a cell as far as there are characters, and beyond that an array of rows or a list of numbers.
    fn cells(&mut self, out: &mut impl Write, entry: &Entry<'_>, grid: &Grid, format: Format) -> io::Result<()> {
        let (side, is_json) = (grid.shape().side(), format == Format::Jsonl);
        if entry.symbols.character(side as u16).is_some() {
            self.scratch.clear();
            self.labels.prepare(entry, Format::Line).push(grid.cells(), &mut self.scratch);
            let quote: &[u8] = if is_json { b"\"" } else { b"" };
            return [quote, &self.scratch, quote].iter().try_for_each(|part| out.write_all(part));
        }
        let labels = self.labels.prepare(entry, Format::Csv);
        let [opening, between, closing]: [&[u8]; 3] =
            if is_json { [b"[[", b"],[", b"]]"] } else { [b"\"", b",", b"\""] };
        out.write_all(opening)?;
        write_rows(out, grid, &mut self.scratch, |row, cells, text| {
            labels.push(cells, text);
            end_row(text, if row + 1 == side { closing } else { between });
        })
    }
}

fn fields<'a>(entry: &Entry<'a>) -> Vec<(Cow<'a, str>, Field<'a>)> {
    let (facts, shape) = (entry.facts, entry.shape());
    let mut statements = joined(
        entry.statements(Declared { boxes: true, rules: true, ..entry.parts_to_state(Format::Jsonl) }, Format::Jsonl),
    );
    let solution = facts.solution.or(entry.is_full_answer().then_some(entry.grid));
    let mut field = |key| {
        Field::Value(match key {
            "source" => facts.place.map(|(source, _)| source).into(),
            "index" => facts.place.map(|(_, index)| index).into(),
            "name" => entry.name.into(),
            "box" => shape.has_boxes().then(|| shape.to_string()).into(),
            "puzzle" => return Field::Cells(entry.puzzle.map(|it| &it.grid).or(entry.givens).unwrap_or(entry.grid)),
            "solution" => {
                return solution
                    .filter(|_| facts.status.is_none_or(|it| it == "solved"))
                    .map_or(Field::Value(Value::Null), Field::Cells);
            }
            "status" => facts.status.into(),
            "unique" => facts.is_unique.into(),
            "method" => facts.method.into(),
            _ => statements.iter_mut().find(|it| it.0 == key).map(|it| std::mem::take(&mut it.1)).into(),
        })
    };
    let mut fields: Vec<_> = USUAL.into_iter().chain(RARE).map(|key| (Cow::from(key), field(key))).collect();
    let Some(puzzle) = entry.puzzle else { return fields };
    let was_record = matches!(puzzle.format, Format::Jsonl | Format::Records);
    for column in puzzle.details.iter().flat_map(|details| &details.columns) {
        let own = fields[..USUAL.len() + RARE.len()].iter().position(|(key, _)| **key == *column.heading);
        match (own, &*column.heading) {
            (None, heading) => fields.push((heading.into(), Field::Value(value_of(column)))),
            // An earlier result stands until the puzzle is solved again.
            (Some(at), "solution" | "status" | "unique" | "method") if was_record && entry.givens.is_none() => {
                fields[at].1 = Field::Value(match &*column.value {
                    "" | "unknown" => Value::Null,
                    word @ ("yes" | "no") => (word == "yes").into(),
                    _ => value_of(column),
                });
            }
            (Some(_), heading @ ("source" | "index" | "solution" | "status" | "unique" | "method")) if !was_record => {
                fields.push((format!("input_{heading}").into(), Field::Value(value_of(column))));
            }
            (Some(_), _) => {}
        }
    }
    fields
}

fn value_of(column: &Column) -> Value {
    column.is_literal.then(|| column.value.parse().ok()).flatten().unwrap_or_else(|| column.value.as_str().into())
}

/// A user's text on one line, quoted where CSV needs it, and marked where a spreadsheet would take it for a formula.
pub(crate) fn text_cell(text: &str) -> Vec<u8> {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '"');
        let is_number = || part.parse::<f64>().is_ok_and(f64::is_finite);
        if start.starts_with(['=', '+', '-', '@']) && !is_number() { format!("'{part}") } else { part.to_owned() }
    };
    // Spreadsheets in some locales start a cell at each semicolon, even within these quotes.
    let text = text.replace(char::is_control, " ").split(';').map(guard).collect::<Vec<_>>().join(";");
    if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }.into_bytes()
}
