//! JSON, NumPy, Excel, gzip and UTF-16.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use rust_xlsxwriter::{FormatAlign, Formula, Workbook, Worksheet, XlsxError};

use super::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn npy(kind: &str, fortran: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    let start = [&b"\x93NUMPY\x01\0"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

#[test]
fn every_format_reads_through_gzip_in_several_members() {
    let grid = nine(PUZZLE);
    for format in [Format::Csv, Format::Grid, Format::Line, Format::Json, Format::Npy, Format::Xlsx] {
        let bytes = write(format, &[Entry::new(&grid)]);
        let packed = [gzip(&bytes[..5]), vec![0; 9], gzip(&bytes[5..])].concat();
        assert_eq!((only(&packed).grid, only(&packed).format), (grid.clone(), format));
        assert!(read(&packed[..packed.len() - 6]).iter().any(Result::is_err), "{format}");
    }
    assert_refused((0..5).fold(PUZZLE.as_bytes().to_vec(), |bytes, _| gzip(&bytes)), "layers of gzip");
}

#[test]
fn text_reads_in_every_encoding() {
    let text = format!("\u{feff}Süd\r\n{}", spelled("\t", "", "\r\n"));
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|it| text.encode_utf16().flat_map(it).collect());
    for puzzle in [little, big, text.into_bytes()].map(only) {
        assert_eq!((puzzle.grid, puzzle.name.as_deref()), (nine(PUZZLE), Some("Süd")));
    }
}

#[test]
fn json_is_read_in_its_usual_shapes() {
    let nested = format!("[[{}]]", spelled(",", "null", "],\n["));
    let flat = format!("[{}]", spelled(" , ", "0.0", ","));
    for (text, count) in [
        (nested.clone(), 1),
        (nested.replace("]]", "],\n]"), 1),
        (format!("[[\"{}\"]]", spelled("\",\"", ".", "\"],[\"")), 1),
        (format!("[\"{}\"]", spelled("", "0", "\",\"")), 1),
        (format!("[{flat},{flat}]"), 2),
        (flat, 1),
        (format!("[{nested}, {nested}]"), 2),
        (format!("[\"{PUZZLE}\", \"{PUZZLE}\"]"), 2),
        (format!("{{\"solution\": [], \"size\": [3, 3], \"board\": {nested}}}\n{{\"puzzle\": \"{PUZZLE}\"}}"), 2),
    ] {
        assert_eq!(grids(&text), vec![Ok(nine(PUZZLE)); count], "{text}");
    }
    assert_eq!(only(format!(r#"{{"puzzles": [{{"name": "\"],\\", "grid": {nested}}}]}}"#)).name.unwrap(), "\"],\\");
    assert_refused(nested.replacen("5,", "", 1), "row 2: found 9 cells, but row 1 has 8");
    assert_refused(nested.replacen("5,", "5.5,", 1), "row 1: `5.5` is not a symbol");
    assert_refused(nested.replace("null", "[1,2]"), "pencil-mark");
    assert_refused(&nested[..nested.len() - 1], "bad JSON");
    assert_refused("[]", "no puzzle");
    for bad in [r#"{"a" 1}"#, "{true: 2}", r#"{"a": 1 "b": 2}"#, r#"{"a": "\"}"#, r#"{"a": nope}"#, "[[1,,2]]"] {
        assert_refused(bad, "bad JSON");
    }
}

#[test]
fn a_damaged_json_puzzle_is_an_error_and_costs_no_other() {
    let full = rows(&random_puzzle(3, 3, 0.0), "", numbers("0")).concat();
    for damaged in ["null", "\"\"", "[[1,2,3]]"] {
        assert_refused(format!("{{\"puzzle\": {damaged}, \"solution\": \"{full}\"}}"), "missing or damaged");
    }
    assert_eq!(only(format!("{{\"grid_size\": 9, \"solution\": \"{full}\"}}")).grid.blanks(), 0);
    let found = grids(format!("{{\"puzzles\": [\"{PUZZLE}\", \"lost\", \"{PUZZLE}\"]}}\n{{,}}"));
    assert_eq!(found.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, true, false]);
    assert!(found[3].as_ref().unwrap_err().contains("after grid 3: bad JSON"));
}

#[test]
fn numpy_types_and_orders_give_the_same_grids() {
    let grid = nine(PUZZLE);
    let cells = || grid.cells().iter().copied();
    let half = |it: u16| if it == 0 { 0x7e00 } else { ((f32::from(it).to_bits() >> 13) - (112 << 10)) as u16 };
    let transposed = grid.view().t().iter().map(|&symbol| symbol as u8).collect::<Vec<_>>();
    for (bytes, count) in [
        (npy(">i4", "False", "(9, 9)", cells().flat_map(|symbol| i32::from(symbol).to_be_bytes())), 1),
        (npy("<f8", "False", "(81,)", cells().flat_map(|symbol| f64::from(symbol).to_le_bytes())), 1),
        (npy("<f2", "False", "(1, 81)", cells().flat_map(|symbol| half(symbol).to_le_bytes())), 1),
        (npy("|i1", "False", "(9L, 9L)", cells().map(|it| if it == 0 { 255 } else { it as u8 })).repeat(2), 2),
        (npy("|u1", "True", "(2, 9, 9)", transposed.iter().flat_map(|&symbol| [symbol; 2])), 2),
    ] {
        assert_eq!(grids(bytes), vec![Ok(grid.clone()); count]);
    }
}

#[test]
fn a_bad_array_is_refused_and_its_header_is_not_believed() {
    assert_refused(npy("<f4", "False", "(4, 4)", 1.5_f32.to_le_bytes().repeat(16)), "r1c1 is not a whole number");
    assert_refused(npy("<u4", "False", "(4, 4)", 65_537_u32.to_le_bytes().repeat(16)), "r1c1 is not a whole number");
    assert_refused(npy("|O", "False", "(9, 9)", []), "save integers or floats");
    assert_refused(npy("|u1", "False", "(9, 8)", [0; 72]), "shape [9, 8]");
    assert_refused(npy("<i8", "False", "(1000000, 1000000)", []), "above the largest");
    assert_refused(npy("<i8", "False", "(1000000000000, 16384, 16384)", [0; 64]), "the data ends");
    assert_refused(npy("<i8", "True", "(1000000000000, 9, 9)", [0; 64]), "too large");
    assert_refused(b"\x93NUMPY\x02\0\xff\xff\xff\xff{}", "too large");
}

/// A workbook of one sheet.
fn workbook(fill: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn put<'a>(sheet: &'a mut Worksheet, grid: &Grid, (top, left): (u32, u16)) -> Result<&'a mut Worksheet, XlsxError> {
    let mut givens = grid.view().into_iter().zip(0..).filter(|&(&symbol, _)| symbol != 0);
    givens.try_fold(sheet, |sheet, (&symbol, at)| sheet.write(top + at / 9, left + at as u16 % 9, symbol))
}

#[test]
fn a_grid_is_found_anywhere_on_a_sheet_even_with_blank_edges_or_far_formatting() {
    let (whole, mut open_edges) = (nine(&format!("{PUZZLE:.80}4")), nine(&PUZZLE.replacen('.', "9", 1)));
    (0..9).for_each(|step| [72 + step, 9 * step + 8].into_iter().for_each(|at| open_edges.cells_mut()[at] = 0));
    let centred = rust_xlsxwriter::Format::new().set_align(FormatAlign::Center);
    let plain = [(nine(PUZZLE), (0, 0)), (nine(PUZZLE), (1, 1)), (nine(PUZZLE), (5, 2)), (open_edges, (0, 0))];
    let formatted = [((0, 0), 16), ((0, 0), 25), ((2, 2), 16)].map(|(corner, side)| ((whole.clone(), corner), side));
    for ((grid, corner), side) in plain.into_iter().zip([0; 4]).chain(formatted) {
        let mut workbook = Workbook::new();
        workbook.add_worksheet().write(0, 0, "Notes, with no grid").unwrap();
        let sheet = workbook.add_worksheet().set_name("Monday").unwrap();
        (0..side * side).for_each(|at| _ = sheet.write_blank(at / side, (at % side) as u16, &centred).unwrap());
        put(sheet, &grid, corner).unwrap();
        let puzzle = only(workbook.save_to_buffer().unwrap());
        assert_eq!((puzzle.grid, puzzle.name.as_deref()), (grid, Some("Monday")));
    }
}

#[test]
fn a_sheet_that_leaves_a_grids_position_open_gets_a_note() {
    let mut grid = random_puzzle(3, 3, 0.1);
    (0..9).for_each(|row| grid.cells_mut()[9 * row] = 0);
    let puzzle = only(workbook(|sheet| put(sheet, &grid, (0, 0))));
    assert!(puzzle.grid == grid && puzzle.assumed()[0].contains("first column is empty"));
    assert!(only(write(Format::Xlsx, &[Entry::new(&grid)])).assumed().is_empty());
}

#[test]
fn a_formula_gives_its_result_and_is_no_blank_without_one() {
    let with_result = |result: &str| {
        let formula = Formula::new("=2+3").set_result(result);
        workbook(|sheet| put(sheet.set_formula_result_default(""), &nine(PUZZLE), (0, 0))?.write_formula(0, 2, formula))
    };
    assert_eq!(only(with_result("5")).grid, nine(PUZZLE));
    for bytes in ["", "0"].map(with_result) {
        assert_refused(bytes, "never calculated, such as the formula in row 1, column 3");
    }
}

#[test]
fn a_workbook_and_an_object_are_read_within_the_memory_limit() {
    for (format, size) in [(Format::Xlsx, 16), (Format::Json, 33)] {
        let bytes = write(format, &[Entry::new(&random_puzzle(size, size, 0.1)).rules(&crate::Rules::X)]);
        let within = |limit| read_with(&bytes, |options| options.memory_limit = Some(limit)).remove(0).map(drop);
        assert_eq!((within(1 << 20).unwrap_err().kind(), within(8 << 20)), (ReadErrorKind::OutOfMemory, Ok(())));
    }
}

#[test]
fn bad_sheets_are_refused() {
    assert_refused(workbook(|sheet| sheet.write(0, 0, 5.3007e80)), "rounded number");
    assert_refused(workbook(|sheet| sheet.write(0, 0, 3_102_200_002_100_320.0)), "rounded number");
    assert_refused(workbook(|sheet| sheet.write(1_000_000, 16_000, 1)), "too large");
    assert_refused(&workbook(|sheet| sheet.write(0, 0, 1))[..900], "not a readable .xlsx");
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("puzzle.txt", zip::write::SimpleFileOptions::default()).unwrap();
    assert_refused(archive.finish().unwrap().into_inner(), "a zip archive but no .xlsx");
}
