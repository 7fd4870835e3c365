//! Tests of the readers and the writers together.

mod containers;
mod layouts;
mod refusals;
mod round_trips;
mod rules;
mod shared;

use std::io::Cursor;

use super::{Entry, Format, Puzzle, ReadError, ReadErrorKind, ReadOptions, Reader, Writer};
use crate::engine::rng::Rng;
use crate::model::{Grid, Shape};
use crate::testing::{dig, full_grid, nine, with_threads};

/// Its first cells are blank, so that it starts with empty fields, borders' signs or zeros.
const PUZZLE: &str = "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..";

fn read_with(bytes: impl AsRef<[u8]>, set: impl FnOnce(&mut ReadOptions)) -> Vec<Result<Puzzle, ReadError>> {
    let mut options = ReadOptions::default();
    set(&mut options);
    let reader = Reader::from_read("input", Cursor::new(bytes.as_ref().to_vec()), &options);
    reader.map_or_else(|error| vec![Err(error)], Iterator::collect)
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<Result<Puzzle, ReadError>> {
    read_with(bytes, |_| ())
}

fn open(path: impl AsRef<std::path::Path>) -> Reader {
    Reader::open(path, &ReadOptions::default()).unwrap()
}

/// The grids of an input, with the message in place of each error.
fn grids(bytes: impl AsRef<[u8]>) -> Vec<Result<Grid, String>> {
    read(bytes).into_iter().map(|puzzle| puzzle.map(|puzzle| puzzle.grid).map_err(|error| error.to_string())).collect()
}

#[track_caller]
fn only(bytes: impl AsRef<[u8]>) -> Puzzle {
    let mut found = read(bytes);
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0).unwrap()
}

/// Asserts that an input gives one error and nothing else.
#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let found = grids(bytes);
    assert!(matches!(&found[..], [Err(message)] if message.contains(words)), "expected `{words}`, found {found:?}");
}

fn write(format: Format, entries: &[Entry<'_>]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), format);
    entries.iter().for_each(|entry| writer.write(entry).unwrap());
    writer.finish().unwrap()
}

fn text(format: Format, entries: &[Entry<'_>]) -> String {
    String::from_utf8(write(format, entries)).unwrap()
}

fn random_puzzle(box_rows: usize, box_cols: usize, blanks: f32) -> Grid {
    let mut rng = Rng::new(5);
    dig(&full_grid(Shape::new(box_rows, box_cols).unwrap(), &mut rng), blanks, &mut rng)
}

/// Each row's cells, spelled by `spell` and joined by `separator`.
fn rows(grid: &Grid, separator: &str, spell: impl Fn(u16) -> String) -> Vec<String> {
    let row = |cells: &[u16]| cells.iter().map(|&symbol| spell(symbol)).collect::<Vec<_>>().join(separator);
    grid.cells().chunks(grid.shape().side()).map(row).collect()
}

/// [`PUZZLE`] with this text between its cells, for a blank, and between its rows.
fn spelled(separator: &str, blank: &str, between_rows: &str) -> String {
    rows(&nine(PUZZLE), separator, numbers(blank)).join(between_rows)
}

fn numbers(blank: &str) -> impl Fn(u16) -> String {
    move |symbol| if symbol == 0 { blank.to_owned() } else { symbol.to_string() }
}
