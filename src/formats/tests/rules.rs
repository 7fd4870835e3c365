//! Files that state their rules, or have candidates in their cells.

use super::*;
use crate::formats::ReadErrorKind;
use crate::model::{Cell, Rules};
use crate::testing::nine;
use crate::testing::ruled::ruled_puzzles;

fn variant(bytes: impl AsRef<[u8]>, rules: Option<Rules>) -> Result<Puzzle, ReadError> {
    let mut found = read_with(bytes, &ReadOptions { rules, ..ReadOptions::default() });
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

fn spaced() -> String {
    rows(&nine(PUZZLE), " ", numbers(".")).join("\n")
}

#[test]
fn a_format_keeps_the_rules_or_owns_to_losing_them() {
    for (problem, _) in ruled_puzzles(1, 3).iter().filter(|(problem, _)| problem.shape().side() >= 4) {
        for format in [Format::Csv, Format::Grid, Format::Line, Format::Json, Format::Npy, Format::Xlsx] {
            let entry = Entry::new(problem.givens()).rules(problem.rules());
            let rules = entry.loss(format).map(|_| problem.rules().clone());
            assert!(rules.is_none() || !matches!(format, Format::Grid | Format::Json));
            let shape = Some(problem.shape()).filter(|shape| shape.has_boxes());
            let options = ReadOptions { rules, shape, ..ReadOptions::default() };
            let found: Vec<_> =
                read_with(write(format, &[entry, entry]), &options).into_iter().map(Result::unwrap).collect();
            assert_eq!(
                Vec::from_iter(found.iter().map(Puzzle::problem)),
                [problem.clone(), problem.clone()],
                "{format}"
            );
        }
    }
}

#[test]
fn a_classic_grid_after_a_variant_reads_back_as_classic() {
    let grid = nine(PUZZLE);
    for format in [Format::Grid, Format::Line, Format::Json, Format::Xlsx] {
        let bytes = write(
            format,
            &[Entry::new(&grid).rules(&Rules::X), Entry::new(&grid), Entry::new(&grid).rules(&Rules::Windoku)],
        );
        let found = read_with(bytes, &ReadOptions { ..ReadOptions::default() });
        let rules = Vec::from_iter(found.into_iter().map(|puzzle| puzzle.unwrap().rules().clone()));
        assert_eq!(rules, [Rules::X, Rules::Classic, Rules::Windoku], "{format}");
    }
}

#[test]
fn titles_kinds_and_flags_name_the_rules_and_the_user_outranks_them() {
    for (text, rules) in [
        (format!("SUDOKU-X\n\n{}", spaced()), Rules::X),
        (format!("# Diagonal sudoku no. 4\n{PUZZLE}"), Rules::X),
        (format!("{PUZZLE} # Hyper Sudoku"), Rules::Windoku),
        (format!("order 9\n{}", spaced()), Rules::Latin),
        (format!(r#"{{"diagonal": true, "puzzle": "{PUZZLE}"}}"#), Rules::X),
        (format!(r#"{{"diagonal": false, "difficulty": "killer", "puzzle": "{PUZZLE}"}}"#), Rules::Classic),
        (format!("Sudoku X-Wing practice\n{}", spaced()), Rules::Classic),
    ] {
        assert_eq!(variant(&text, None).unwrap().rules(), &rules, "{text}");
        assert_eq!(variant(&text, Some(Rules::Classic)).unwrap().problem(), nine(PUZZLE).into());
        // A program that solves only the grid must not be given a variant.
        assert_eq!(read(&text)[0].is_ok(), rules == Rules::Classic);
    }
}

#[test]
fn rules_that_are_not_supported_are_refused_by_name() {
    for (text, name) in [
        (format!("Anti-Knight Sudoku\n{}", spaced()), "Anti-knight"),
        (format!("Jigsaw Sudoku\n{}", spaced()), "--regions"),
        (format!("# Windoku and Sudoku X\n{PUZZLE}"), "both Windoku and Sudoku X"),
        (format!(r#"{{"puzzle": "{PUZZLE}", "cages": [[1, 2]]}}"#), "cages"),
        (format!(r#"{{"puzzle": "{PUZZLE}", "thermometer": [{{"lines": [["R1C1"]]}}]}}"#), "Thermometer"),
    ] {
        let error = variant(&text, None).unwrap_err();
        assert!(error.kind() == ReadErrorKind::Unsupported && error.to_string().contains(name), "{error}");
        assert_eq!(variant(&text, Some(Rules::Classic)).unwrap().grid, nine(PUZZLE));
    }
}

#[test]
fn rules_in_prose_pass_only_if_the_classic_solution_is_unique() {
    let with_rules = |puzzle: &str| format!(r#"{{"rules": "Digits on a slope must rise.", "puzzle": "{puzzle}"}}"#);
    assert!(variant(with_rules(PUZZLE), None).unwrap().assumed()[0].contains("exactly one solution"));
    let open = with_rules(&PUZZLE.replace(['3', '5'], "."));
    assert!(variant(&open, None).unwrap_err().to_string().contains("`Digits on a slope must rise.`"));
    assert!(variant(&open, Some(Rules::Classic)).is_ok());
}

#[test]
fn candidates_are_read_and_written_as_a_line_and_as_a_grid() {
    let grid = nine(PUZZLE);
    let marks = |(at, &symbol): (usize, &u16)| match (at, symbol) {
        (0, _) => "1.......9".to_owned(),
        (_, 0) => "123456789".to_owned(),
        _ => (1..=9).map(|digit| if digit == symbol { digit.to_string() } else { ".".into() }).collect(),
    };
    let line: String = grid.cells().iter().enumerate().map(marks).collect();
    let (puzzle, mut expected) = (variant(&line, None).unwrap(), crate::Problem::from(&grid));
    (2..=8).for_each(|symbol| expected.exclude(Cell { row: 0, col: 0 }, symbol).unwrap());
    assert_eq!(puzzle.problem(), expected);
    for format in [Format::Line, Format::Grid] {
        assert_eq!(variant(write(format, &[Entry::of(&puzzle)]), None).unwrap().problem(), expected);
    }
    assert!(Entry::of(&puzzle).loss(Format::Csv).unwrap().contains("candidates"));
}

#[test]
fn a_grid_is_found_in_source_code_links_and_logs() {
    let grid = nine(PUZZLE);
    let wrapped = |blank, before: &str, after: &str| {
        Vec::from_iter(rows(&grid, ", ", numbers(blank)).iter().map(|row| format!("{before}{row}{after}")))
    };
    for text in [
        format!("int board[9][9] = {{\n{}\n}};\n", wrapped("0", "  {", "}").join(",\n")),
        format!("problem(1, [{}]).\n", wrapped("_", "[", "]").join(",\n")),
        format!("n = 9;\nstart = [|\n{}];\n", wrapped("0", "", "|").join("\n")),
        format!("name: daily\nrows:\n{}\n", wrapped("0", "  - [", "]").join("\n")),
        format!("https://example.org/play?level=3&board={PUZZLE}\n"),
        rows(&grid, "|", numbers("")).join("\n"),
        rows(&grid, "|", numbers(" ")).join("\n"),
        format!("{}\n{}", spaced(), "naked-single ==> r1c1 = 1\n".repeat(9)),
    ] {
        assert_eq!(grids(&text), [Ok(grid.clone())], "{text}");
    }
}
