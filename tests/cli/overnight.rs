//! What a long run has to show, and how it shares out time and work: `--best`, `--total-time` and `--split`.

use libc::SIGKILL;
use monster_sudoku::formats::Format;

use crate::fixtures::{easy, endless, grids, list, puzzles, wait_until};
use crate::support::{PUZZLE, Sandbox};

fn number(sandbox: &Sandbox, column: &str, row: usize) -> f64 {
    sandbox.column("r.csv", column)[row].parse().unwrap()
}

#[test]
fn the_best_guess_keeps_the_proved_cells_and_breaks_no_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", endless());
    let mut stderr = String::new();
    wait_until(|| {
        let solve = "solve p.csv -o proved.csv --best best.csv --report r.csv --checkpoint kept --time-limit 1s";
        stderr = sandbox.run(solve).exits(3).says("blanks are proved").stderr;
        stderr.contains("the best guess leaves")
    });
    let [puzzle, proved, best] = ["p.csv", "proved.csv", "best.csv"].map(|name| grids(&sandbox.path(name)).remove(0));
    assert!(best.check().is_ok() && best.blanks() < proved.blanks());
    assert!(proved.cells().iter().zip(best.cells()).all(|(&proved, &guess)| proved == 0 || proved == guess));
    let columns = ["proved_cells", "best_holes"].map(|column| number(&sandbox, column, 0) as usize);
    assert_eq!(columns, [puzzle.blanks() - proved.blanks(), best.blanks()]);
    sandbox.run("solve p.csv -o same.csv --best same.csv").exits(2).says("both the best guess and a result");
}

#[test]
fn the_report_adds_up_attempts_marks_replays_and_gives_each_puzzle_its_own_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", endless()).write("in/b.csv", easy(4));
    let solve =
        |limit| sandbox.run(&format!("solve in -o out --report r.csv --checkpoint kept --time-limit {limit}")).exits(3);
    solve("700ms");
    assert_eq!(sandbox.column("r.csv", "replayed"), ["no", "no"]);
    assert!(number(&sandbox, "puzzle_peak_bytes", 0) > 20.0 * number(&sandbox, "puzzle_peak_bytes", 1));
    let first = number(&sandbox, "solve_s", 0);
    solve("10ms");
    assert_eq!(sandbox.column("r.csv", "replayed"), ["no", "yes"]);
    assert_eq!(sandbox.column("r.csv", "attempts"), ["2", "1"]);
    assert!((number(&sandbox, "cumulative_solve_s", 0) - first - number(&sandbox, "solve_s", 0)).abs() < 1e-4);
}

#[test]
fn a_hopeless_first_file_does_not_starve_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", endless()).write("in/b.txt", list(3)).write("in/c.csv", easy(10));
    for flags in ["--threads 1", "--threads 6 --checkpoint kept --best guesses"] {
        sandbox.run(&format!("solve in -o out --report r.csv --total-time 4s {flags}")).exits(3);
        assert_eq!(sandbox.column("r.csv", "status"), ["gave-up", "solved", "solved", "solved", "solved"]);
        assert_eq!(sandbox.column("r.csv", "replayed"), ["no"; 5]);
        assert!(number(&sandbox, "attempts", 0) > 1.0);
        sandbox.assert_answers("in/b.txt", "out/b.txt");
        sandbox.assert_answers("in/c.csv", "out/c.csv");
    }
    let piped = sandbox.pipe("count - --total-time 1s", format!("{}\n{PUZZLE}\n", ".".repeat(81))).exits(3);
    assert_eq!(piped.says("at least").stdout, "gave-up\n1\n");
}

#[test]
fn tasks_share_the_stacks_of_one_puzzle_and_a_plain_run_assembles_them() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", puzzles(11, 0.63, 1, Format::Csv));
    let solve = "solve p.csv -o a.csv --checkpoint kept --without reinforcement,annealing,colouring";
    let tasks = [1, 2, 3].map(|task| sandbox.start(&format!("{solve} --split {task}/3 --threads {task}")));
    for task in tasks {
        task.finish().exits(0).says("share done");
    }
    assert!(!sandbox.path("a.csv").exists());
    sandbox.run(solve).exits(0).says("it holds the work of stacks").says("solved by stacks");
    sandbox.assert_answers("p.csv", "a.csv");
    assert_eq!(sandbox.files("kept", ".snapshot"), [""; 0]);
}

#[test]
fn a_count_is_the_same_when_it_is_split_with_a_task_missing_or_killed() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", format!("{}{}", ".".repeat(14), &PUZZLE[14..]));
    let whole = sandbox.run("count p.txt --report r.csv").exits(0).stdout;
    assert_eq!(sandbox.column("r.csv", "solutions"), [whole.trim()]);
    for task in [1, 3] {
        sandbox.run(&format!("count p.txt --checkpoint kept --split {task}/3")).exits(0);
    }
    assert_eq!(sandbox.run("count p.txt --checkpoint kept").exits(0).stdout, whole);

    let counting = sandbox.write("open.txt", ".".repeat(81)).start("count open.txt --checkpoint kept");
    wait_until(|| !sandbox.files("kept", ".snapshot").is_empty());
    counting.end_with(SIGKILL).says("--limit N");
    sandbox.run("count open.txt --checkpoint kept --time-limit 50ms").exits(3).says("resuming").says("at least");
}
