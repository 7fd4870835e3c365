//! Text that is nearly a grid, which random bytes seldom are. Three bytes make a row, and so lengths agree.

#![no_main]

const SEPARATORS: [&str; 8] = [",", ";", "\t", " ", "", "|", ", ", " | "];
const CELLS: [&str; 16] = ["0", "1", "2", "3", "4", "", ".", "-", "-1", "A", "x", "*", "1.0", "9", "12", "\"1\""];
const OTHER_LINES: [&str; 8] = ["", "# note", "order 5", "-----+-----", "4 2 2", "puzzle,name", "Sudoku X", "\"open"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [flags, style, rows @ ..] = bytes else { return };
    let (separator, width) = (SEPARATORS[usize::from(style & 7)], [4, 5, 6, 7, 9, 10, 16, 17][usize::from(style >> 5)]);
    let line = |&[kind, low, high]: &[u8; 3]| {
        let nibble = |column: usize| usize::from(u16::from_le_bytes([low, high]) >> (column % 4 * 4) & 15);
        let cells: Vec<_> = match kind {
            0..160 => (0..width).map(|column| CELLS[nibble(column)].to_owned()).collect(),
            160..192 => vec![CELLS[nibble(0)].to_owned(); width],
            192..208 => {
                [CELLS[nibble(0)].to_owned()].into_iter().chain((0..width - 1).map(|n| n.to_string())).collect()
            }
            208..224 => (0..usize::from(high % 20)).map(|column| CELLS[nibble(column)].to_owned()).collect(),
            224.. => vec![OTHER_LINES[nibble(0) % 8].to_owned()],
        };
        cells.join(separator) + "\n"
    };
    monster_sudoku_fuzz::check(rows.as_chunks().0.iter().map(line).collect::<String>().into_bytes(), *flags);
});
