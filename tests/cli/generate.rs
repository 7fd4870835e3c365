//! `generate`.

use std::io::Read;
use std::process::Command;

use crate::support::Sandbox;

#[test]
fn a_printed_seed_makes_the_same_puzzles_on_any_threads() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("generate --box 2x3 --count 70 --to line --threads 1").exits(0).says("one solution");
    let seed = first.stderr.lines().find_map(|line| line.strip_prefix("seed: ")).unwrap();
    let again = sandbox.run(&format!("generate --box 2x3 --count 70 --to line --threads 3 --seed {seed}")).exits(0);
    assert_eq!(again.stdout, first.stdout);
    assert_eq!(sandbox.pipe("count - --box 2x3", first.stdout).exits(0).stdout, "1\n".repeat(70));
}

#[test]
fn the_datasets_with_rectangular_boxes_need_no_flag() {
    for file in [include_str!("../../datasets/6x6-singles.txt"), include_str!("../../datasets/12x12-intersections.csv")]
    {
        Sandbox::new().pipe("solve - --unique", file).exits(0);
    }
}

#[test]
fn the_solution_is_saved_beside_the_puzzle() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3x4 --count 2 --difficulty Intersections -o p.json --solution s.csv").exits(0);
    assert_eq!(sandbox.run("solve p.json --box 3x4 --unique --to csv").exits(0).stdout, sandbox.read("s.csv"));
}

#[test]
fn a_signal_saves_the_start_of_the_series() {
    let sandbox = Sandbox::new();
    let mut generate = sandbox.start("generate --box 3 --count 1000000000 --seed 1 --to line --solution s.csv");
    let (mut stdout, mut first) = (generate.child().stdout.take().unwrap(), [0]);
    stdout.read_exact(&mut first).unwrap();
    let reader = std::thread::spawn(move || std::io::read_to_string(first.chain(stdout)).unwrap());
    let run = generate.end_with(libc::SIGINT).exits(130);
    let puzzles = reader.join().unwrap();
    let made = puzzles.lines().count();
    run.says(&format!("interrupted after {made} of 1000000000"));
    let whole = sandbox.run(&format!("generate --box 3 --count {made} --seed 1 --to line --solution whole.csv"));
    assert_eq!((puzzles, sandbox.read("s.csv")), (whole.exits(0).stdout, sandbox.read("whole.csv")));
}

#[test]
fn random_holes_come_with_no_promise() {
    let sandbox = Sandbox::new();
    let blanks = |text: &str| text.split([',', '\n']).filter(|&cell| cell == "0").count();
    assert_eq!(blanks(&sandbox.run("generate --box 10 --blanks 0.25").exits(0).says("not promised").stdout), 2500);
    assert_eq!(blanks(&sandbox.run("generate --box 10 --blanks 0").exits(0).says("a full grid").stdout), 0);
}

#[test]
fn what_cannot_be_done_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    for (arguments, message) in [
        ("--box 60 --difficulty subsets", "`subsets` is out of reach above 225×225"),
        ("--box 2 --difficulty search", "no 4×4 puzzle has the difficulty `search`"),
        ("--box 3 --blanks 10", "a fraction from 0 to 1"),
        ("--box 3 --blanks 0.5 --difficulty search", "cannot be used with"),
        ("--box 3 --count 0", "--count"),
        ("--box 128 --to line", "use --to csv"),
        ("--box 128 --count 2 -o a.png", "holds one puzzle"),
        ("--box 128 -o a.csv --solution ./a.csv", "a file of its own"),
        ("--box 128 --solution -", "a file of its own"),
        ("--box 128 -o missing/a.csv", "missing/a.csv"),
    ] {
        sandbox.run(&format!("generate {arguments}")).exits(2).says(message);
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs qqwing"]
fn qqwing_finds_a_thousand_puzzles_unique() {
    let sandbox = Sandbox::new();
    let levels = [("singles", 700), ("intersections", 100), ("subsets", 50), ("search", 150)];
    let make = |(level, count)| format!("generate --box 3 --difficulty {level} --count {count} --seed 8 --to line");
    sandbox.write("all.txt", levels.map(|level| sandbox.run(&make(level)).exits(0).stdout).concat());
    let mut qqwing = Command::new("qqwing");
    qqwing.args(["--solve", "--count-solutions", "--nosolution"]);
    let output = qqwing.stdin(std::fs::File::open(sandbox.path("all.txt")).unwrap()).output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap().matches("The solution to the puzzle is unique.").count(),
        1000
    );
}
