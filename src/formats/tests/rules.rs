//! Files that state their rules, or have candidates in their cells.

use super::*;
use crate::model::{Regions, Rules};

fn as_classic(text: &str) -> Puzzle {
    read_with(text, |options| options.rules = Some(Rules::Classic)).remove(0).unwrap()
}

fn spaced() -> String {
    spelled(" ", ".", "\n")
}

/// An object with these members beside its puzzle.
fn beside(members: &str) -> String {
    format!(r#"{{{members}, "puzzle": "{PUZZLE}"}}"#)
}

#[test]
fn a_title_heads_one_grid_or_the_whole_file() {
    let names = |text: String| Vec::from_iter(read(text).into_iter().map(|puzzle| puzzle.unwrap().rules().name()));
    let grid = spaced();
    assert_eq!(names(format!("One\n{grid}\nSudoku X\n{grid}\nThree\n{grid}")), ["classic", "x", "classic"]);
    assert_eq!(names(format!("Sudoku X\nOne\n{grid}\nTwo\n{grid}")), ["x", "x"]);
    assert_eq!(names(format!("# rules: x\n{grid}\nTwo\n{grid}\n\n{grid}")), ["x"; 3]);
    assert_eq!(names(format!("# rules: x\n{grid}\n# rules: latin\n{PUZZLE}\n{PUZZLE}\n")), ["x", "latin", "latin"]);
}

#[test]
fn what_one_file_states_is_not_taken_for_the_file_that_is_joined_to_it() {
    let (x, wide) = (only(format!("{PUZZLE} # rules: x")), only(format!("{:.<256} # box: 2x8", "")));
    let (classic, from_zero, square) = (only(PUZZLE), only("0123.23........."), only(format!("{:.<256}", "G")));
    for (first, second, doubts) in [(&x, &classic, 2), (&x, &x, 0), (&x, &wide, 2), (&from_zero, &classic, 0)] {
        for formats in [[Format::Csv; 2], [Format::Grid; 2], [Format::Csv, Format::Line]] {
            let joined = text(formats[0], &[Entry::of(first)]) + &text(formats[1], &[Entry::of(second); 2]);
            let found = Vec::from_iter(read(&joined).into_iter().map(Result::unwrap));
            let meaning = |puzzle: &Puzzle| (puzzle.grid.clone(), puzzle.rules().clone());
            assert!(found.iter().map(meaning).eq([first, second, second].map(meaning)), "{joined}");
            assert_eq!(found.iter().filter_map(Puzzle::unread_rules).count(), doubts, "{joined}");
        }
    }
    let found = read([wide, square].map(|puzzle| text(Format::Csv, &[Entry::of(&puzzle)])).concat());
    assert!(found[1].as_ref().is_ok_and(|it| it.grid.shape().box_rows() == 4 && it.unread_rules().is_some()));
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
        (beside(r#""variant": ["x", "windoku"]"#), Rules::X.and(Rules::Windoku)),
        (format!("# https://example.org/sudoku-x\n{PUZZLE}"), Rules::Classic),
        (format!("order 9\n{}", spaced()), Rules::Latin),
        (beside(r#""diagonal": true"#), Rules::X),
        (beside(r#""diagonal": false, "difficulty": "killer""#), Rules::Classic),
        (beside(r#""type": "classic", "cages": [], "cage": null"#), Rules::Classic),
        (format!("Sudoku X-Wing practice\n{}", spaced()), Rules::Classic),
    ] {
        assert_eq!(only(&text).rules(), &rules, "{text}");
        assert_eq!(as_classic(&text).problem(), nine(PUZZLE).into());
    }
}

#[test]
fn rules_that_are_not_supported_are_refused_by_name() {
    for (text, name) in [
        (format!("Anti-Knight Sudoku\n{}", spaced()), "Anti-knight"),
        (format!("Jigsaw Sudoku\n{}", spaced()), "--regions"),
        (beside(r#""type": "killer""#), "marked Killer Sudoku"),
        (beside(r#""Variant": "Killer""#), "marked Killer Sudoku"),
        (beside(r#""cages": [{"sum": 3, "cells": [0, 1]}]"#), "Killer Sudoku by its cages"),
        (beside(r#""thermometer": [{"lines": [["R1C1"]]}]"#), "Thermometer"),
    ] {
        let error = read(&text).remove(0).unwrap_err();
        assert!(error.kind() == ReadErrorKind::Unsupported && error.to_string().contains(name), "{error}");
        assert_eq!(as_classic(&text).grid, nine(PUZZLE));
    }
}

#[test]
fn a_mention_in_a_sentence_or_in_code_is_kept_as_unread_rules() {
    let above = |lines: &str| format!("{lines}\n{}\nNext\n{}", spaced(), spaced());
    for (text, words) in [
        (above("# A Sudoku is a Latin square with boxes\nFirst"), "A Sudoku is a Latin square with boxes"),
        (above("latin_square(M) =>\n  true."), "latin_square(M) =>"),
        (above("% Latin square\nrows(M) :- true.\nproblem(1, ["), "% Latin square"),
        (above("# A Sudoku is a\n# Latin square\n# with boxes"), "Latin square"),
        (above("# rules: no diagonal"), "no diagonal"),
        (beside(r#""rules": "Digits on a slope must rise.""#), "Digits on a slope must rise."),
        (beside(r#""name": "Not a Killer Sudoku""#), "Not a Killer Sudoku"),
    ] {
        for puzzle in read(&text).into_iter().map(Result::unwrap) {
            assert_eq!((puzzle.rules(), puzzle.unread_rules()), (&Rules::Classic, Some(words)), "{text}");
        }
        assert_eq!(as_classic(&text).problem(), nine(PUZZLE).into());
    }
}

#[test]
fn no_name_that_counts_alone_is_passed_over() {
    let names = "windoku jigsaw quasigroup QWH qcp diagonal samurai antiknight antiking kropki calcudoku kenken futoshiki \
        killer latin hyper irregular";
    for name in names.split(' ') {
        assert_ne!(read(format!("# {name}\n{PUZZLE}")), read(PUZZLE), "{name}");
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
        let found = read_with(&text, |options| (options.rules, options.regions) = (rules, given));
        assert_eq!(found[0].as_ref().unwrap().rules(), &Rules::X.and(Rules::jigsaw(regions.clone())), "{text}");
    }
}

#[test]
fn candidates_are_read_from_the_cells_of_a_line_and_stated_in_csv() {
    let puzzle = only(format!("1.......9..3......{}", "123456789".repeat(78) + "12......."));
    let csv = text(Format::Csv, &[Entry::of(&puzzle)]);
    assert!(csv.starts_with("# candidates: r1c1=1,9\n# candidates: r9c9=1,2\n0,3,0,"), "{csv}");
    assert!(text(Format::Line, &[Entry::of(&puzzle)]).starts_with("1.......9..3......123456789"));
    assert_eq!(only(write(Format::Grid, &[Entry::of(&puzzle)])).problem(), puzzle.problem());
}
