//! `solve` on one input: statuses, exit codes, formats and limits.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use crate::fixtures::{easy, endless, grids, starting_with};
use crate::support::{ANSWER, PUZZLE, Run, Sandbox};

#[test]
fn the_answer_comes_in_the_format_of_the_flag_the_extension_or_the_input() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.pipe("solve -", PUZZLE).exits(0).says("1 puzzle in").stdout, format!("{ANSWER}\n"));
    sandbox.pipe("solve - -o a.csv", PUZZLE).exits(0);
    assert!(sandbox.read("a.csv").starts_with("1,4,5,3,2,7,6,9,8\n8,3,9,"));
    sandbox.pipe("solve - -o a.csv --to line", PUZZLE).exits(0);
    assert_eq!(sandbox.read("a.csv"), format!("{ANSWER}\n"));
}

#[test]
fn puzzles_without_an_answer_are_written_back_with_their_status() {
    let (invalid, impossible) = (starting_with(5), starting_with(2));
    let run = Sandbox::new().pipe("solve -", format!("{invalid}\n{PUZZLE}\n{impossible}\n")).exits(1);
    assert_eq!(run.stdout, format!("{invalid} # invalid\n{ANSWER}\n{impossible} # no-solution\n"));
    run.says("puzzle 1: invalid: r1c1 and r1c3 both hold 5 in row").says("1 solved, 1 invalid, 1 no-solution");
}

#[test]
fn uniqueness_is_claimed_only_when_proved() {
    let (sandbox, empty) = (Sandbox::new(), ".".repeat(81));
    sandbox.pipe("solve - --unique", PUZZLE).exits(0).says("the solution is unique");
    sandbox.pipe("solve - --unique", &*empty).exits(1).says("a second solution differs at r");
    assert!(!sandbox.pipe("solve -", empty).exits(0).stderr.contains("unique"));
    sandbox.pipe("solve -", format!(".{}", &ANSWER[1..])).exits(0).says("the solution is unique");
}

#[test]
fn an_error_outranks_giving_up_which_outranks_no_solution() {
    let sandbox = Sandbox::new();
    sandbox.write("impossible.txt", starting_with(2)).write("endless.csv", endless());
    sandbox.run("solve impossible.txt endless.csv --time-limit 100ms -o out").exits(3).says("time limit");
    let (puzzle, partial) = (&grids(&sandbox.path("endless.csv"))[0], &grids(&sandbox.path("out/endless.csv"))[0]);
    assert!(partial.blanks() > 0 && partial.check().is_ok());
    assert!(puzzle.cells().iter().zip(partial.cells()).all(|(&given, &kept)| given == 0 || given == kept));
    sandbox.run("solve missing.csv endless.csv --time-limit 100ms").exits(2).says("missing.csv");
}

#[test]
fn a_memory_limit_ends_in_giving_up() {
    let sandbox = Sandbox::new();
    sandbox.write("endless.csv", endless()).run("solve endless.csv --memory-limit 8M").exits(3).says("memory limit");
}

#[test]
fn a_grid_that_cannot_fit_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("big.csv", ("0,".repeat(1599) + "0\n").repeat(1600));
    sandbox.run("solve big.csv --memory-limit 16M --threads 1 --report r.csv").exits(3).says("memory limit");
    assert_eq!(sandbox.column("r.csv", "blanks"), [""]);
}

#[test]
fn a_clash_is_told_in_the_symbols_of_the_file() {
    Sandbox::new().pipe("solve -", "AA..\n..B.\n.C..\n...D\n").exits(1).says("both hold A");
}

#[test]
fn one_thread_and_one_seed_give_one_answer_and_slurm_sets_the_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", crate::fixtures::puzzles(5, 0.6, 2, monster_sudoku::formats::Format::Csv));
    let solve = || sandbox.run("solve a.csv --threads 1 --seed 7").exits(0).stdout;
    assert_eq!(solve(), solve());
    sandbox
        .write("b.csv", easy(10))
        .command("solve b.csv --report r.csv")
        .env("SLURM_CPUS_PER_TASK", "3")
        .output()
        .unwrap();
    assert_eq!(sandbox.column("r.csv", "threads"), ["3"]);
}

#[test]
fn an_unwritable_place_is_found_before_the_solve() {
    let sandbox = Sandbox::new();
    sandbox.write("endless.csv", endless()).write("file", "");
    for flags in ["-o missing/a.csv", "-o file/folder/", "--report missing/r.csv", "--checkpoint file/kept"] {
        sandbox.run(&format!("solve endless.csv {flags}")).exits(2).says("cannot write");
    }
    sandbox.run("solve endless.csv --to line").exits(2).says("no characters");
}

#[test]
fn a_failed_read_leaves_an_existing_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "old").write("empty.csv", "").run("solve empty.csv -o a.csv").exits(2).says("empty.csv");
    assert_eq!(sandbox.read("a.csv"), "old");
}

#[test]
fn a_line_from_a_pipe_is_answered_before_the_pipe_closes() {
    let sandbox = Sandbox::new();
    let mut solve = sandbox.start("solve - --quiet");
    let mut answers = BufReader::new(solve.child().stdout.take().unwrap()).lines();
    for _ in 0..3 {
        writeln!(solve.child().stdin.as_mut().unwrap(), "{PUZZLE}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), ANSWER);
    }
    assert_eq!(solve.finish().exits(0).stderr, "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_no_giant_and_no_binary_data() {
    let sandbox = Sandbox::new();
    sandbox.write("big.csv", easy(10)).write("small.txt", PUZZLE);
    let on_terminal = |arguments: &str| -> Run {
        let mut script = Command::new("script");
        script.args(["-qec", &format!("\"$BINARY\" {arguments}"), "/dev/null"]).current_dir(sandbox.path(""));
        script.env("BINARY", sandbox.command("").get_program()).output().unwrap().into()
    };
    let shown = on_terminal("solve big.csv").exits(0).stdout;
    assert!(shown.len() < 500 && shown.contains("save it with -o"), "{shown}");
    assert!(on_terminal("solve small.txt").exits(0).stdout.contains(ANSWER));
    assert!(on_terminal("solve small.txt --to png").exits(2).stdout.contains("-o FILE.png"));
}
