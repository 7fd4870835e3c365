//! What must hold of any input: reading ends without a panic, and what was read can be written and read again.

use std::io::Cursor;

use monster_sudoku::Grid;
use monster_sudoku::formats::{Entry, FirstSymbol, Format, Layout, Puzzle, ReadOptions, Reader, Writer};

/// Reads `input` with the options that the bits of `flags` choose.
pub fn check(input: Vec<u8>, flags: u8) {
    let mut options = ReadOptions::default();
    options.shape = ["", "", "2", "2x3"][usize::from(flags & 3)].parse().ok();
    options.first_symbol = [None, None, Some(FirstSymbol::Zero), Some(FirstSymbol::A)][usize::from(flags >> 2 & 3)];
    options.layout = [None, None, Some(Layout::Grid), Some(Layout::Line)][usize::from(flags >> 4 & 3)];
    let length = input.len();
    let Ok(reader) = Reader::from_read("input", Cursor::new(input.clone()), &options) else { return };
    let is_compressed = matches!(input[..], [0x1f, 0x8b, ..] | [b'P', b'K', ..]);
    let mut items = 0;
    for item in reader {
        items += 1;
        assert!(is_compressed || items <= length + 1, "the reader makes no progress");
        if let Ok(puzzle) = item {
            check_round_trip(
                &puzzle,
                [Format::Csv, Format::Grid, Format::Json, Format::Jsonl][usize::from(flags >> 6)],
            );
        }
    }
    assert!(items > 0, "an input without puzzles must give an error");
}

fn check_round_trip(puzzle: &Puzzle, format: Format) {
    let grid = puzzle.givens();
    assert_eq!(Grid::from_cells(grid.shape(), grid.cells().to_vec()).as_ref(), Ok(grid));
    let mut writer = Writer::new(Vec::new(), format);
    writer.write(&Entry::of(puzzle)).unwrap();
    let reader = Reader::from_read("output", Cursor::new(writer.finish().unwrap()), &ReadOptions::default()).unwrap();
    // Smaller Latin squares are too narrow to be told from other text.
    if grid.shape().side() >= 4 {
        let meaning = |puzzle: &Puzzle| (puzzle.givens().clone(), puzzle.rules().clone(), puzzle.symbols.label(1));
        assert_eq!(reader.map(|found| found.map(|found| meaning(&found))).collect::<Vec<_>>(), [Ok(meaning(puzzle))]);
    }
}
