//! Bad text: each fault is named, and costs only its own puzzle.

use super::*;

#[test]
fn a_bad_grid_is_named_and_its_neighbours_are_read() {
    let (good, all) = (spelled(",", "0", "\n"), rows(&nine(PUZZLE), ",", numbers("0")));
    let with_row = |at: usize, row: &str| good.replace(&all[at], row);
    for (bad, words) in [
        (with_row(4, "0,1,0,0,7,0,0,6"), "line 15: the row has 8 cells, but line 11 has 9"),
        (with_row(8, "0,1,0,0,7,0,0,6,0,0"), "line 19: the row has 10 cells"),
        (with_row(0, "0,1,0,0,7,0,0,6"), "line 12: the row has 9 cells, but line 11 has 8"),
        (with_row(2, "0,0,10,0,0,0,0,0,0"), "line 13: r3c3 holds 10, but the symbols run from 1 to 9"),
        (with_row(2, "0,0,65537,0,0,0,0,0,0"), "line 13: cell 3 is `65537`"),
        (with_row(0, "0,0,five,0,0,0,0,0,0"), "line 11: cell 3 is `five`"),
        (with_row(3, "0,0,2.5,0,0,0,0,0,0"), "line 14: cell 3 is `2.5`"),
        (with_row(3, "0,0,x,0,0,0,0,0,0"), "line 14: r4c3 holds `x`"),
        (with_row(3, "0,0,#REF!,0,0,0,0,0,0"), "line 14: cell 3 is `#REF!`"),
        (with_row(0, "#N/A,0,0,0,0,0,0,0,0"), "line 11: cell 1 is `#N/A`"),
        (with_row(3, "0,0,0,0,0,0,0,0,0,check this"), "line 14: `check this` stands beside the grid"),
        (with_row(0, "0 0 5 3 0 0 0 0 0 by Arto"), "the line above, `0 0 5 3 0 0 0 0 0 by Art…`, was not read"),
        (spelled(",", "", "\n").replace("\n8,", "\ninf,"), "line 12: cell 1 is `inf`"),
        (spelled(",", "blank", "\n"), "line 14: this line and those above look like a grid"),
        (spelled("", "o", "\n"), "`o` is not a symbol, a blank or a border"),
        (spelled(" ", "■", "\n"), "`■` is not a symbol"),
        (spelled(":", "0", "\n"), "`:` is not a symbol"),
        (all[1..].join("\n"), "line 11: found 8 rows of 9 cells"),
        (format!("{good}\n{}", all[0]), "line 11: found 10 rows of 9 cells"),
        (["1,0,0,0,0,0,0"; 7].join("\n"), "a side of 7 fits no box"),
        ("1,2,3\n2,3,1\n3,1,2".to_owned(), "a side of 3 fits no box"),
        (format!("16 4 4\n{good}"), "the header's box of 4x4"),
    ] {
        let found = grids(format!("{good}\n\n{bad}\n\n{good}\n"));
        let [Ok(_), Err(message), Ok(last)] = &found[..] else { panic!("expected `{words}`, found {found:?}") };
        assert!(message.contains(words) && *last == nine(PUZZLE), "expected `{words}`, found {found:?}");
    }
}

#[test]
fn a_damaged_line_of_a_list_is_never_passed_over() {
    let full = rows(&random_puzzle(3, 3, 0.0), "", numbers("0")).concat();
    let (short, stray, letter) = (&PUZZLE[1..], PUZZLE.replacen('5', "é", 1), PUZZLE.replace('5', "Q"));
    for bad in [short, &PUZZLE[..20], &format!("{PUZZLE}."), &format!("{short},{full}"), &stray, &letter] {
        for (text, at) in [(format!("{PUZZLE}\n{bad}\n{PUZZLE}"), 2), (format!("{bad}\n{PUZZLE}\n{PUZZLE}"), 1)] {
            let is_named = |grid: Result<_, String>| grid.is_err_and(|error| error.contains(&format!("line {at}")));
            assert!(grids(&text).into_iter().map(is_named).eq([1, 2, 3].map(|line| line == at)), "{text}");
        }
    }
    assert_refused(format!("puzzle,solution\n,{full}"), "line 2");
}

#[test]
fn a_bad_first_row_is_passed_whatever_it_looks_like() {
    for row in ["0[1[2[é[0[0", "0,1,2,a b c,0,0", "0;1;2;no cell at all here now;0;0"] {
        assert_eq!(grids(format!("{row}\n{row}\n\nNext\n{PUZZLE}")).pop(), Some(Ok(nine(PUZZLE))));
    }
}

#[test]
fn a_samurai_and_a_game_id_are_refused_by_name() {
    let rows = rows(&nine(PUZZLE), ",", numbers("0"));
    let two = String::from_iter(rows.iter().map(|row| format!("{row},0,0,0,{row}\n")));
    let middle = String::from_iter(rows[..3].iter().map(|row| format!("0,0,0,0,0,0,{row},0,0,0,0,0,0\n")));
    assert_refused(format!("{two}{middle}{two}"), "Samurai");
    assert_refused(PUZZLE.repeat(5), "Samurai");
    assert_refused("2x2k:p,a__a_aa___a_,3_7a5_4", "Killer");
    assert_refused("3x3::k:2304:2304:2305:2305", "Killer");
    assert_refused(format!(":0100:3:{PUZZLE}:311::355:"), "pencil-mark");
    only(format!("9x9:{}", PUZZLE.replace('.', "_")));
}

#[test]
fn numbers_ruined_by_a_spreadsheet_are_refused_by_name() {
    assert_refused("quizzes,solutions\n4.30021E+78,8.64371E+80\n4.972E+80,4.9E+80\n", "rounded number");
    assert_refused("5,3E+80\n", "rounded number");
    assert_refused(format!("{:0<81},{:0<81}", "530070000600195", "534678912672195"), "rounded number");
    let zeros = PUZZLE.replace('.', "0");
    assert_refused(format!("puzzle\n{}", &zeros[2..]), "leading zeros were lost");
    // Sixty-four digits would otherwise pass for an 8×8.
    assert_refused(format!("{},{}", &"12000300".repeat(8), "123456789".repeat(9)), "leading zeros were lost");
}

#[test]
fn what_is_no_puzzle_file_is_named() {
    assert_refused("# nothing\n\n", "no puzzle");
    assert_refused("Dear reader,\nthis is a letter.\n", "no puzzle");
    assert_refused(write(Format::Png, &[Entry::new(&nine(PUZZLE))]), "PNG");
}

#[test]
fn text_past_a_limit_is_refused_without_reading_on() {
    assert_refused("0,".repeat(16_640) + "0\n", "a side of 16641 is above the largest");
    assert_refused("0 ".repeat(16_385), "a side of 16385 is above the largest");
    assert_refused("Some prose\n".repeat(50_001) + PUZZLE, "lines of prose");
    for (byte, words) in [(b'1', "bytes of a line"), (b'\n', "text without a puzzle"), (b'[', "levels of JSON")] {
        let found = Vec::from_iter(Reader::from_read("input", std::io::repeat(byte), &ReadOptions::default()).unwrap());
        assert!(matches!(&found[..], [Err(error)] if error.to_string().contains(words)), "{found:?}");
    }
}

#[test]
fn a_list_or_a_giant_that_is_truncated_between_lines_ends_in_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (line, puzzles) in [(format!("{PUZZLE}\n"), 1500), ("0,".repeat(1599) + "0\n", 0)] {
        std::fs::write(&file, line.repeat(1600)).unwrap();
        let reader = open(&file);
        file.as_file().set_len(1500 * line.len() as u64).unwrap();
        let found: Vec<_> = reader.collect();
        assert!(matches!(&found[puzzles..], [Err(error)] if error.to_string().contains("truncated")));
    }
}
