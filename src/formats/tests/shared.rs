//! Real files, from the folder of public data beside the repository.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::{Count, Options, count};

fn data(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(path)
}

fn puzzles(name: &str) -> Vec<Puzzle> {
    open(data("formats").join(name)).map(Result::unwrap).collect()
}

/// The start of a file's name, and the number and the boxes of its puzzles, unless it is one 9×9.
const READ: [(&str, usize, &str); 17] = [
    ("csv-grid--12x12", 1, "3x4"),
    ("euler96--", 50, "3x3"),
    ("giant--16x16_X", 1, "4x4"),
    ("giant--36x36", 1, "6x6"),
    ("giant--hn_singles", 1, "20x20"),
    ("hex-0F--", 1, "4x4"),
    ("hex-1G--", 100, "4x4"),
    ("kaggle--4x4", 500, "2x2"),
    ("kaggle--processed", 400, "3x3"),
    ("letters-25--", 1, "5x5"),
    ("line--Hardest", 375, "3x3"),
    ("line--sudoku_2", 5, "3x3"),
    ("numpy--easy", 15, "3x3"),
    ("qqwing--", 3, "3x3"),
    ("size-header--boxdims", 1, "2x3"),
    ("size-header--inst25", 1, "5x5"),
    ("size-header--npq", 1, "3x4"),
];

#[test]
#[ignore = "reads ../shared"]
fn every_real_file_is_read_or_refused_as_expected() {
    for entry in fs::read_dir(data("formats")).unwrap().map(Result::unwrap) {
        let (name, bytes) = (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
        match &*name {
            "excel--kaggle_ruined_by_excel.csv" => assert_refused(bytes, "rounded number"),
            "pandas--9x9-roundtrip.csv" => assert_refused(bytes, "leading zeros were lost"),
            _ => {
                let (_, count, boxes) = READ.into_iter().find(|it| name.starts_with(it.0)).unwrap_or(("", 1, "3x3"));
                let found = Vec::from_iter(puzzles(&name).into_iter().map(|puzzle| puzzle.grid));
                assert!(found.iter().all(|grid| grid.shape().to_string() == boxes && grid.blanks() > 0), "{name}");
                let invalid = found.iter().filter(|grid| grid.check().is_err()).count();
                assert_eq!((found.len(), invalid), (count, if name.contains("numpy--easy") { 3 } else { 0 }), "{name}");
            }
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn real_files_have_the_expected_cells_names_and_solutions() {
    let first = |name| puzzles(name).remove(0);
    assert!(first("giant--36x36_1.txt").grid == first("../giants/forum-36.csv").grid);
    assert!(first("giant--hn_singles400x400.txt").grid == first("../giants/kociemba-400.csv").grid);
    let twins = ["numpy--fortran.npy", "numpy--savetxt.txt", "pandas--default.csv", "pandas--nan.csv"];
    for name in twins.into_iter().chain(["qqwing--readable.txt"]) {
        assert_eq!(first(name).grid, first("qqwing--puzzles.csv").grid, "{name}");
    }
    assert_eq!(first("excel--sudoku.xlsx").grid, first("excel--sudoku.csv").grid);
    assert_eq!(puzzles("euler96--p096_sudoku.txt")[49].name.as_deref(), Some("Grid 50"));
    assert_eq!(first("giant--16x16_X_1.txt").rules(), &crate::Rules::X);
    assert_eq!(first("hex-0F--easy.txt").symbols.label(1), "0");
    assert_eq!(first("letters-25--sudoku.csv").grid.cells()[..2], [24, 0]);
    let counts = |name| puzzles(name).into_iter().flat_map(|puzzle| count(&puzzle.grid, Some(2), &Options::default()));
    assert_eq!(counts("numpy--easy_puzzle.npy").filter(Count::is_zero).count(), 2);
    assert_eq!(counts("kaggle--4x4_test_sudoku.csv").filter(|count| *count == Count::AtLeast(2)).count(), 124);
}

#[test]
#[ignore = "reads ../shared"]
fn real_lists_give_a_puzzle_for_each_line() {
    for path in ["nine/17-clue.txt", "nine/counts.txt", "nine/hardest-1106.txt", "nine/top1465.txt", "edge-cases.csv"] {
        let text = fs::read_to_string(data(path)).unwrap();
        let lines = text.lines().filter(|line| line.starts_with(|first: char| first == '.' || first.is_ascii_digit()));
        assert_eq!(open(data(path)).map(Result::unwrap).count(), lines.count(), "{path}");
    }
}
