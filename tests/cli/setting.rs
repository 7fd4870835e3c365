//! Digging, rating, proofreading and printing.

use std::fs;

use crate::fixtures::{grids, starting_with};
use crate::support::{ANSWER, PUZZLE, Sandbox};

#[test]
fn a_full_grid_is_dug_to_a_minimal_puzzle_of_it() {
    let sandbox = Sandbox::new();
    let run = sandbox.pipe("generate --from - --minimal --symmetry rotate90 --seed 1 --to line", ANSWER);
    let puzzle = run.exits(0).says("clues, minimal").stdout;
    assert_eq!(sandbox.pipe("solve - --unique", puzzle).exits(0).stdout.trim(), ANSWER);
    sandbox
        .pipe("generate --from - --minimal", PUZZLE.replace(['3', '5'], "."))
        .exits(2)
        .says("more than one solution");
}

#[test]
fn a_time_limit_or_a_signal_saves_the_puzzle_as_dug_so_far() {
    let sandbox = Sandbox::new();
    for threads in [1, 6] {
        let dig = format!("generate --box 7 --minimal --seed 1 --threads {threads}");
        let run = sandbox.run(&format!("{dig} --time-limit 1s -o timed.csv")).exits(0).says("more may be able to go");
        assert!(!run.stderr.contains("minimal"));
        let digging = sandbox.start(&format!("{dig} -o stopped.csv"));
        std::thread::sleep(std::time::Duration::from_secs(2));
        digging.end_with(libc::SIGTERM).exits(143);
        for name in ["timed.csv", "stopped.csv"] {
            assert!(grids(&sandbox.path(name))[0].blanks() > 0);
            sandbox.run(&format!("solve {name} --unique -o answer.csv")).exits(0);
        }
    }
}

#[test]
fn rate_gives_one_row_a_puzzle_on_any_threads() {
    let sandbox = Sandbox::new();
    let levels = ["singles", "intersections", "subsets", "search"];
    let made =
        levels.map(|level| sandbox.run(&format!("generate --box 3 --difficulty {level} --seed 1 --to line")).stdout);
    let others =
        [format!("{PUZZLE} # =Inkala"), PUZZLE.replace(['3', '5'], "."), starting_with(2), PUZZLE[..50].to_owned()];
    sandbox.write("all.txt", made.concat() + &others.join("\n"));
    sandbox.run("rate all.txt -o r.csv --threads 1").exits(2);
    assert!(sandbox.read("r.csv").starts_with("source,index,name,side,clues,unique,level,"));
    assert_eq!(sandbox.run("rate all.txt --threads 6").stdout, sandbox.read("r.csv"));
    assert_eq!(sandbox.column("r.csv", "level"), [&levels[..], &["search", "", "", ""]].concat());
    assert_eq!(sandbox.column("r.csv", "status")[4..], ["solved", "solved", "no-solution", "error"]);
    let rows = sandbox.report("r.csv");
    assert_eq!(
        [&rows[4]["name"], &rows[4]["clues"], &rows[4]["unique"], &rows[5]["unique"]],
        ["'=Inkala", "23", "yes", "no"]
    );
    let number = |row: usize, column: &str| rows[row][column].parse::<u32>().unwrap();
    assert_eq!(number(0, "clues") + number(0, "naked_single") + number(0, "hidden_single"), 81);
    assert!(rows[0]["effort"].is_empty() && number(4, "effort") > 0);
}

#[test]
fn a_mistyped_given_is_among_the_suspects() {
    let sandbox = Sandbox::new();
    sandbox.pipe("solve -", starting_with(2)).exits(1).says("check --suspects");
    let run = sandbox.pipe("check - --suspects", starting_with(2)).exits(1).says("no other given is to blame");
    assert!(run.stdout.lines().any(|line| line == "r1c1 holds 2, and 1 would fit"), "{}", run.stdout);
    assert_eq!(sandbox.pipe("check - --suspects", PUZZLE).exits(0).says("it has a solution").stdout, "");
    sandbox.pipe("check - --suspects", "11............22").exits(1).says("no single given is to blame");
}

#[test]
fn every_clash_is_listed_in_the_files_own_alphabet() {
    let run = Sandbox::new().pipe("check - --all", "A..A........C..C").exits(1);
    run.says("r1c1 and r1c4 both hold A in row r1").says("r4c1 and r4c4 both hold C in row r4");
}

#[test]
fn a_pdf_has_several_grids_to_a_page_or_several_pages_to_a_grid() {
    let sandbox = Sandbox::new();
    let pages = |arguments: &str| {
        sandbox.run(&format!("generate {arguments} --seed 1 -o p.pdf")).exits(0);
        let bytes = fs::read(sandbox.path("p.pdf")).unwrap();
        assert!(bytes.starts_with(b"%PDF"));
        String::from_utf8_lossy(&bytes).matches("/MediaBox").count()
    };
    assert_eq!(["--count 7", "--box 3 --count 7 --per-page 6", "--box 5"].map(pages), [7, 2, 1]);
    assert!(pages("--box 10 --per-page 4") > 1);
    sandbox.run("generate --box 3 --per-page 2").exits(2).says("--to pdf");
}

#[test]
fn an_unknown_extension_gets_a_note_naming_the_format() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3 -o p.puz").exits(0).says("note:").says("csv");
    sandbox.pipe("solve - -o a.puz", PUZZLE).exits(0).says("note:").says("line");
    assert!(!sandbox.pipe("solve - -o a.txt", PUZZLE).exits(0).stderr.contains("note:"));
}
