//! The `convert` command, and bad input and output.

use crate::support::{ANSWER, PUZZLE, Sandbox};

const SMALL: &str = "1,0,0,4\n0,4,1,0\n2,0,0,3\n0,3,2,0\n";

#[test]
fn the_flag_then_the_extension_then_the_input_decides_the_format() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", SMALL.replace(',', ";"));
    assert_eq!(sandbox.run("convert in.csv").exits(0).stdout, SMALL);
    sandbox.run("convert in.csv -o out.json").exits(0);
    assert_eq!(sandbox.read("out.json"), "[[1,0,0,4],\n [0,4,1,0],\n [2,0,0,3],\n [0,3,2,0]]\n");
    sandbox.run("convert in.csv -o out.json --to grid").exits(0);
    assert!(sandbox.read("out.json").starts_with("+-----+-----+\n| 1 . | . 4 |\n| . 4 | 1 . |\n+-----+-----+\n"));
}

#[test]
fn a_chain_of_formats_keeps_even_an_invalid_puzzle() {
    let (sandbox, invalid) = (Sandbox::new(), PUZZLE.replacen('.', "5", 1) + "\n");
    sandbox.write("0.txt", &invalid);
    for pair in ["0.txt", "1.csv", "2.npy", "3.xlsx", "4.json", "5.grid"].windows(2) {
        sandbox.run(&format!("convert {} -o {}", pair[0], pair[1])).exits(0);
    }
    assert_eq!(sandbox.run("convert 5.grid --to line").exits(0).stdout, invalid);
}

#[test]
fn a_folder_becomes_a_folder_and_no_input_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/b.csv", SMALL).write("in/c.csv", "not a puzzle");
    sandbox.run("convert in -o out --to line").exits(2).says("c.csv");
    assert_eq!((sandbox.read("out/a.txt").trim(), sandbox.read("out/b.txt").trim()), (PUZZLE, "1..4.41.2..3.32."));
    sandbox.run("convert in/b.csv -o in/b.csv --to line").exits(2).says("is an input");
}

#[test]
fn an_assumption_is_stated_and_a_flag_settles_what_is_open() {
    let sandbox = Sandbox::new();
    sandbox.pipe("convert -", "0123.23.........").exits(0).says("0 is a symbol");
    sandbox.pipe("convert -", ".".repeat(36)).exits(2).says("--box 2x3");
    sandbox.pipe("convert - --box 3x2", ".".repeat(36)).exits(0);
    sandbox.pipe("convert - --box 3", SMALL).exits(2).says("the grid is 4×4, but --box 3x3 needs 9×9");
}

#[test]
fn bad_input_names_the_file_the_place_and_the_cause_and_damages_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("out.csv", "precious");
    for (content, message) in [
        (SMALL.replace("2,0,0,3", "2,0,3"), "bad.csv: line 3: the row has 3 cells, but line 1 has 4"),
        (SMALL.replace("2,0,0,3", "2,0,0,5"), "bad.csv: line 3: r3c4 holds 5, but the symbols run from 1 to 4"),
        ("0,0,0,0,0\n".repeat(5), "bad.csv: line 1: a side of 5 fits no box"),
        (String::new(), "bad.csv: it is empty"),
        ("\x01\0\x02".to_owned(), "bad.csv: not a puzzle file: it holds binary data"),
        (format!("{SMALL}\n1,0,0,4\n"), "bad.csv: line 6: found 1 row of 4 cells"),
    ] {
        sandbox.write("bad.csv", content).run("convert bad.csv -o out.csv").exits(2).says(message);
    }
    sandbox.run("convert missing.csv -o out.csv").exits(2).says("missing.csv: No such file");
    sandbox
        .pipe("convert - -o out.csv --to line", "0 ".repeat(49).replace("0 ", &("0 ".repeat(49) + "\n")))
        .exits(2)
        .says("no characters");
    assert_eq!(sandbox.read("out.csv"), "precious");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    Sandbox::new().pipe("convert - -o /dev/full", PUZZLE).exits(2).says("cannot write /dev/full: No space left");
}

#[test]
fn a_folder_without_puzzle_files_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("in/.hidden", PUZZLE).write("full/a.txt", PUZZLE);
    for command in ["solve", "check", "count", "explain", "convert"] {
        sandbox.run(&format!("{command} in")).exits(2).says("in: the folder holds no puzzle files");
    }
    assert!(!sandbox.run("check full --puzzle full").exits(2).stderr.contains("no puzzle files"));
}

#[test]
fn puzzles_that_are_the_same_up_to_symmetry_share_a_form_and_only_the_first_is_kept() {
    let (sandbox, other) = (Sandbox::new(), PUZZLE.replacen('5', ".", 1));
    let turned = String::from_iter(PUZZLE.replace('1', "_").replace('2', "1").replace('_', "2").chars().rev());
    sandbox.write("train.txt", format!("{PUZZLE}\n").repeat(50)).write("test.txt", format!("{turned}\n{other}\n"));
    for threads in [1, 2, 16] {
        let forms = sandbox.run(&format!("convert test.txt --canonical --threads {threads}")).exits(0).stdout;
        let only = sandbox.run(&format!("convert train.txt --canonical --distinct --threads {threads}")).exits(0);
        assert!(forms.starts_with(&only.stdout) && only.stdout.len() == 82 && !forms.ends_with(&only.stdout));
        let run = sandbox.run(&format!("convert train.txt test.txt --distinct -o clean --threads {threads}"));
        run.exits(0).says("left out 49 of 50").says("left out 1 of 2");
        assert_eq!(
            [sandbox.read("clean/train.txt"), sandbox.read("clean/test.txt")],
            [PUZZLE, &other].map(|of| format!("{of}\n"))
        );
    }
    sandbox.write("table.csv", format!("puzzle,solution,level\n{PUZZLE},{ANSWER},hard\n"));
    let record = sandbox.run("convert table.csv --canonical --to jsonl").exits(0).stdout;
    assert!(record.contains("hard") && !record.contains(ANSWER), "{record}");
    sandbox.write("small.csv", SMALL).run("convert small.csv --distinct").exits(2).says("this is 4×4");
    sandbox.run("convert test.txt --rules x --canonical").exits(2).says("Sudoku X");
}
