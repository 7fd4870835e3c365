//! The `formats` module.

use std::io::{self, Cursor};

use monster_sudoku::Shape;
use monster_sudoku::formats::{
    Entry, FirstSymbol, Format, Layout, Puzzle, ReadError, ReadErrorKind, ReadOptions, Reader, Symbols, UnknownName,
    WriteError, Writer,
};

use crate::{ANSWER, PUZZLE, grid, starting_with};

fn read(text: &str, options: &ReadOptions) -> Result<Puzzle, ReadError> {
    Reader::from_read("text", Cursor::new(text.to_owned()), options)?.next().unwrap()
}

#[test]
fn names() {
    use Format::*;
    let formats = [Csv, Grid, Line, Json, Npy, Xlsx, Png, Cnf];
    assert_eq!(formats.map(Format::name), ["csv", "grid", "line", "json", "npy", "xlsx", "png", "cnf"]);
    assert!(formats.iter().all(|format| Format::ALL.contains(format) && format.to_string().parse() == Ok(*format)));
    assert_eq!((Format::from_path("a.npy"), Line.extension()), (Some(Npy), "txt"));
    assert!(Png.is_binary() && !Png.holds_many());
    assert_eq!(["0", "1", "A"].map(str::parse), [FirstSymbol::Zero, FirstSymbol::One, FirstSymbol::A].map(Ok));
    assert_eq!(["grid", "line"].map(str::parse), [Layout::Grid, Layout::Line].map(Ok::<_, UnknownName>));
    assert!("doc".parse::<Format>().is_err_and(|unknown: UnknownName| unknown.to_string().contains("doc")));
}

#[test]
fn reading() {
    let mut options = ReadOptions::default();
    (options.shape, options.first_symbol) = (Shape::new(3, 3).ok(), Some(FirstSymbol::default()));
    (options.layout, options.memory_limit) = (Some(Layout::Line), Some(1u64 << 30));
    let Puzzle { grid: found, name, symbols, format, assumed, .. } = read(PUZZLE, &options).unwrap();
    assert_eq!((found, name, format, assumed), (grid(PUZZLE), None::<String>, Format::Line, Vec::<String>::new()));
    assert_eq!([symbols.label(0), symbols.label(9u16)], [".", "9"]);
    let clash = grid(&starting_with(5)).check().unwrap_err();
    assert_eq!(symbols.describe(&clash), clash.to_string());

    let missing = Reader::open("no such file", &options).unwrap_err();
    assert_eq!(missing.kind(), ReadErrorKind::Io(io::ErrorKind::NotFound));
    assert_eq!(ReadError::from(io::Error::from(missing.clone())).kind(), missing.kind());
    use ReadErrorKind::*;
    let kind = read("1,2\n3", &ReadOptions::default()).unwrap_err().kind();
    assert_eq!([Malformed, Ambiguous, Unsupported, TooLarge, OutOfMemory].iter().position(|&it| it == kind), Some(0));
}

#[test]
fn writing() {
    let (puzzle, answer) = (grid(PUZZLE), grid(ANSWER));
    let mut writer: Writer<Vec<u8>> = Writer::new(Vec::new(), Format::Line);
    writer.write(&Entry::new(&answer).givens(&puzzle).symbols(Symbols::default()).name(None).note("done")).unwrap();
    writer.flush().unwrap();
    assert_eq!(writer.finish().unwrap(), format!("{ANSWER} # done\n").into_bytes());
    let too_large = Format::Line.check_fit(Shape::new(100, 100).unwrap(), Symbols::default());
    assert!(matches!(too_large, Err(WriteError::DoesNotFit(why)) if why.contains("csv")));
    assert!(matches!(WriteError::from(io::Error::other("full")), WriteError::Io(_)));
}
