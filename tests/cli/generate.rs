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
        ("--side 4 --difficulty search", "no 4×4 puzzle has the difficulty `search`"),
        ("--side 6 --difficulty intersections", "no Latin square"),
        ("--side 5 --difficulty subsets", "no 5×5 `latin` puzzle of the difficulty `subsets`"),
        ("--side 3 --rules latin,x", "no full grid"),
        ("--box 3 --clues ..16", "at least 17"),
        ("--box 3 --clues 24..22", "the lower end comes first"),
        ("--box 3 --clues 22..23 --symmetry rotate90", "has the symmetry `rotate90`"),
        ("--box 3 --rules x -o a.npy", "--bare"),
        ("--box 3 -o a.svg", "a.svg"),
        ("--box 3 --count 0", "--count"),
        ("--box 128 --to line", "use --to csv"),
        ("--box 128 --count 2 -o a.png", "holds one puzzle"),
        ("--box 128 -o a.csv --solution ./a.csv", "the solution"),
        ("--box 128 --solution -", "the solution"),
        ("--box 128 -o missing/a.csv", "missing/a.csv"),
    ] {
        sandbox.run(&format!("generate {arguments}")).exits(2).says(message);
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn what_is_generated_under_any_rules_is_solved_under_them() {
    let sandbox = Sandbox::new();
    sandbox.write("regions.txt", "aaaabb\naabbbb\ncccddd\ncccddd\neeeeff\neeffff\n");
    for kind in [
        "--box 3 --rules x,windoku",
        "--box 2x3 --minimal",
        "--side 7 --clues 20..25",
        "--box 6 --rules windoku",
        "--regions regions.txt --difficulty intersections",
    ] {
        sandbox.run(&format!("generate {kind} --count 3 --seed 1 -o p.csv --solution s.csv")).exits(0);
        assert_eq!(sandbox.run("solve p.csv --unique").exits(0).stdout, sandbox.read("s.csv"), "{kind}");
    }
}

#[test]
fn rate_finds_puzzles_in_the_ranges_that_were_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3 --count 4 --rating 2..6 --clues 25..27 --symmetry mirror --seed 1 -o p.txt").exits(0);
    sandbox.run("rate p.txt -o r.csv").exits(0);
    for (column, range) in [("rating", 2.0..=6.0), ("clues", 25.0..=27.0)] {
        assert_eq!(
            sandbox.column("r.csv", column).iter().filter(|it| range.contains(&it.parse::<f64>().unwrap())).count(),
            4
        );
    }
}

#[test]
fn limits_end_it_with_no_output() {
    let sandbox = Sandbox::new();
    for (arguments, message) in [
        ("--box 3 --clues 17 --count 5000 --time-limit 100ms", "before a puzzle was in range"),
        ("--box 60 --time-limit 10ms", "the time limit was reached"),
        ("--box 60 --memory-limit 60M", "the memory limit"),
    ] {
        sandbox.run(&format!("generate {arguments} --seed 1 -o p.csv")).exits(3).says(message);
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_killed_dig_goes_on_from_its_checkpoint_with_the_same_seed() {
    let sandbox = Sandbox::new();
    let mut digging = sandbox.start("generate --box 8 --minimal --checkpoint kept -o p.csv");
    let is_dig =
        |file: std::fs::DirEntry| file.path().extension().is_some_and(|it| it.to_string_lossy().ends_with("-0"));
    while !sandbox.path("kept").read_dir().is_ok_and(|files| files.flatten().any(is_dig)) {
        assert!(digging.child().try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    digging.end_with(libc::SIGKILL);
    sandbox.run("generate --box 8 --minimal --checkpoint kept -o p.csv --time-limit 0s").exits(0);
    assert!(crate::fixtures::grids(&sandbox.path("p.csv"))[0].blanks() > 64 * 64 / 3);
    sandbox.run("solve p.csv --unique -o a.csv").exits(0);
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
