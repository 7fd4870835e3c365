//! Records for data sets.

use super::*;

const CELLS: &str = "1..4.41.2..3.32.";

#[test]
fn a_record_has_the_answer_and_the_other_columns_of_its_table() {
    let puzzle = only(format!("id,puzzle,source,note,score\n007,{CELLS},forum,\"=A1, – 2\",-1.5\n"));
    let answer: Grid = "1234341221434321".parse().unwrap();
    let entry = Entry::answer(&puzzle, &answer).source("in.csv", 1).outcome("solved", Some(true), Some("singles"));
    let row = format!(
        "in.csv,1,007,2x2,classic,{CELLS},1234341221434321,solved,yes,singles,,,,,007,forum,\"'=A1, – 2\",-1.5"
    );
    let (rows, object) = (text(Format::Records, &[entry]), text(Format::Jsonl, &[entry]));
    assert_eq!(rows.lines().nth(1), Some(&*row));
    assert!(
        object.ends_with("\"id\":\"007\",\"input_source\":\"forum\",\"note\":\"=A1, – 2\",\"score\":\"-1.5\"}\n"),
        "{object}"
    );
    for written in [&rows, &object] {
        let solved = read_with(written, &ReadOptions { solutions: true, ..ReadOptions::default() });
        assert_eq!(solved[0].as_ref().unwrap().grid, answer);
        assert_eq!(text(Format::Records, &[Entry::of(&only(written)).source("in.csv", 1)]), rows);
    }
}

#[test]
fn the_members_of_an_object_keep_their_types() {
    let members = r#""id":18446744073709551615,"tag":"x","rating":2.0,"seen":false,"by":null"#;
    let object = text(Format::Jsonl, &[Entry::of(&only(format!(r#"{{"board":"{CELLS}",{members}}}"#)))]);
    assert!(object.ends_with(&format!("{members}}}\n")), "{object}");
}

#[test]
fn a_puzzle_that_was_not_read_keeps_its_place() {
    for format in [Format::Jsonl, Format::Records] {
        let mut writer = Writer::new(Vec::new(), format);
        writer.write_gap(None, "in.txt", 1).and_then(|()| writer.write(&Entry::of(&only(CELLS)))).unwrap();
        assert_eq!(Vec::from_iter(read(writer.finish().unwrap()).iter().map(Result::is_ok)), [false, true], "{format}");
    }
}

#[test]
fn no_cell_starts_a_formula_whichever_mark_a_spreadsheet_splits_at() {
    for (text, cell) in [
        ("a-b", "a-b"),
        ("\t=1", "' =1"),
        ("a\n+1", "a +1"),
        ("a;=1;b; @c", "\"a;'=1;b;' @c\""),
        ("a;\"-1", "\"a;'\"\"-1\""),
    ] {
        assert_eq!(crate::formats::text_cell(text), cell.as_bytes(), "{text}");
    }
}
