//! Files that state their rules, or have candidates in their cells.

use super::*;
use crate::formats::ReadErrorKind;
use crate::model::{Cell, Regions, Rules};
use crate::testing::nine;

fn variant(bytes: impl AsRef<[u8]>, rules: Option<Rules>) -> Result<Puzzle, ReadError> {
    let mut found = read_with(bytes, &ReadOptions { rules, ..ReadOptions::default() });
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

fn spaced() -> String {
    rows(&nine(PUZZLE), " ", numbers(".")).join("\n")
}

#[test]
fn a_title_heads_one_grid_or_the_whole_file() {
    let names = |text: String| Vec::from_iter(read(text).into_iter().map(|puzzle| puzzle.unwrap().rules().name()));
    let grid = spaced();
    assert_eq!(names(format!("One\n{grid}\nSudoku X\n{grid}\nThree\n{grid}")), ["classic", "x", "classic"]);
    assert_eq!(names(format!("Sudoku X\nOne\n{grid}\nTwo\n{grid}")), ["x", "x"]);
    assert_eq!(
        names(format!("# rules: x\n{grid}\nTwo\n{grid}\n# rules: latin\n{PUZZLE}\n{PUZZLE}\n")),
        ["x", "x", "latin", "latin"]
    );
}

#[test]
fn titles_kinds_and_flags_name_the_rules_and_the_user_outranks_them() {
    for (text, rules) in [
        (format!("SUDOKU-X\n\n{}", spaced()), Rules::X),
        (format!("# Diagonal sudoku no. 4\n{PUZZLE}"), Rules::X),
        (format!("{PUZZLE} # Hyper Sudoku"), Rules::Windoku),
        (format!("{PUZZLE} # Sudoku X # no-solution"), Rules::X),
        (format!("{}\nSudoku-X", spaced()), Rules::X),
        (format!("# X-Windoku\n{PUZZLE}"), Rules::X.and(Rules::Windoku)),
        (format!("Windoku\n% Sudoku X (hard)\nproblem(1, [\n{}", spaced()), Rules::X.and(Rules::Windoku)),
        (format!("# Quasigroup completion, 9 x 9\n{}", spaced()), Rules::Latin),
        (format!("puzzle,rules\n{PUZZLE},\"x,latin\""), Rules::X.and(Rules::Latin)),
        (format!(r#"{{"Sudoku X": "{PUZZLE}"}}"#), Rules::X),
        (format!(r#"{{"variant": ["x", "windoku"], "puzzle": "{PUZZLE}"}}"#), Rules::X.and(Rules::Windoku)),
        (format!("# https://example.org/sudoku-x\n{PUZZLE}"), Rules::Classic),
        (format!("order 9\n{}", spaced()), Rules::Latin),
        (format!(r#"{{"diagonal": true, "puzzle": "{PUZZLE}"}}"#), Rules::X),
        (format!(r#"{{"diagonal": false, "difficulty": "killer", "puzzle": "{PUZZLE}"}}"#), Rules::Classic),
        (format!("Sudoku X-Wing practice\n{}", spaced()), Rules::Classic),
    ] {
        assert_eq!(variant(&text, None).unwrap().rules(), &rules, "{text}");
        assert_eq!(variant(&text, Some(Rules::Classic)).unwrap().problem(), nine(PUZZLE).into());
    }
}

#[test]
fn rules_that_are_not_supported_are_refused_by_name() {
    for (text, name) in [
        (format!("Anti-Knight Sudoku\n{}", spaced()), "Anti-knight"),
        (format!("Jigsaw Sudoku\n{}", spaced()), "--regions"),
        (format!(r#"{{"puzzle": "{PUZZLE}", "cages": [[1, 2]]}}"#), "cages"),
        (format!(r#"{{"puzzle": "{PUZZLE}", "thermometer": [{{"lines": [["R1C1"]]}}]}}"#), "Thermometer"),
    ] {
        let error = variant(&text, None).unwrap_err();
        assert!(error.kind() == ReadErrorKind::Unsupported && error.to_string().contains(name), "{error}");
        assert_eq!(variant(&text, Some(Rules::Classic)).unwrap().grid, nine(PUZZLE));
    }
}

#[test]
fn a_mention_in_a_sentence_or_in_code_is_kept_as_unread_rules() {
    let above = |lines: &str| format!("{lines}\n{}\nNext\n{}", spaced(), spaced());
    let with = |key: &str, words: &str| format!(r#"{{"{key}": "{words}", "puzzle": "{PUZZLE}"}}"#);
    for (text, words) in [
        (above("# A Sudoku is a Latin square with boxes\nFirst"), "A Sudoku is a Latin square with boxes"),
        (above("latin_square(M) =>\n  true."), "latin_square(M) =>"),
        (above("% Latin square\nrows(M) :- true.\nproblem(1, ["), "% Latin square"),
        (above("# A Sudoku is a\n# Latin square\n# with boxes"), "Latin square"),
        (above("# rules: no diagonal"), "no diagonal"),
        (with("rules", "Digits on a slope must rise."), "Digits on a slope must rise."),
        (with("name", "Not a Killer Sudoku"), "Not a Killer Sudoku"),
    ] {
        for puzzle in read(&text).into_iter().map(Result::unwrap) {
            assert_eq!((puzzle.rules(), puzzle.unread_rules()), (&Rules::Classic, Some(words)), "{text}");
        }
        let options = ReadOptions { rules: Some(Rules::Classic), ..ReadOptions::default() };
        assert_eq!(read_with(&text, &options)[0].as_ref().unwrap().problem(), nine(PUZZLE).into());
    }
}

#[test]
fn no_name_that_counts_alone_is_passed_over() {
    let names = "windoku jigsaw quasigroup QWH qcp diagonal samurai antiknight antiking kropki calcudoku kenken futoshiki \
        killer latin hyper irregular";
    for name in names.split(' ') {
        assert!(
            !variant(format!("# {name}\n{PUZZLE}"), None).is_ok_and(|it| it.problem() == nine(PUZZLE).into()),
            "{name}"
        );
    }
}

#[test]
fn diagonals_and_regions_may_come_one_from_the_file_and_one_from_the_user() {
    let regions = Regions::new([1, 1, 1, 2, 1, 2, 2, 2, 3, 3, 3, 4, 3, 4, 4, 4]).unwrap();
    let (grid, map) = ("1 . . .\n. . . .\n. . . .\n. . . .\n", "\n1 1 1 2\n1 2 2 2\n3 3 3 4\n3 4 4 4\n");
    for (text, rules, given) in [
        (format!("Sudoku X\n{grid}{map}"), None, None),
        (format!("Sudoku X\n{grid}"), None, Some(regions.clone())),
        (format!("{grid}{map}"), Some(Rules::X), None),
    ] {
        let found = read_with(&text, &ReadOptions { rules, regions: given, ..ReadOptions::default() });
        assert_eq!(found[0].as_ref().unwrap().rules(), &Rules::X.and(Rules::jigsaw(regions.clone())), "{text}");
    }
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
    assert!(text(Format::Csv, &[Entry::of(&puzzle)]).starts_with("# candidates: r1c1=1,9\n0,0,5,"));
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
        format!("% 1 2 3 4 5 6 7 8 9\n% red = 1\n{}", wrapped("_", "[", "], % 1").join("\n")),
        format!("{{\"puzzle\": {:?}}}", spaced()),
        format!("{{\"puzzle\": {:?}}}", rows(&grid, "", numbers(".")).join("\n")),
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
