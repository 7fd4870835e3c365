//! Every command and method on few threads and many. A run that hangs is ended by the sandbox, and fails.

use std::collections::HashSet;

use monster_sudoku::Method;
use monster_sudoku::formats::Format;

use crate::fixtures::{list, puzzles};
use crate::support::{PUZZLE, Sandbox};

const THREADS: [usize; 4] = [1, 2, 6, 16];

/// Each thread count, without a checkpoint and with a new one.
fn settings() -> impl Iterator<Item = String> {
    THREADS
        .into_iter()
        .flat_map(|count| [format!("--threads {count}"), format!("--threads {count} --checkpoint k{count}")])
}

fn blank_rows(csv: &[u8], rows: usize) -> String {
    let blank = |line: &str| vec!["0"; line.split(',').count()].join(",");
    let lines = str::from_utf8(csv).unwrap().lines().enumerate();
    lines.map(|(row, line)| if row < rows { blank(line) } else { line.to_owned() } + "\n").collect()
}

fn solves_by(method: Method, helpers: &[Method], sandbox: &Sandbox) {
    let others =
        Method::ALL.iter().filter(|&&other| other != method && other != Method::Singles && !helpers.contains(&other));
    let without = others.map(Method::to_string).collect::<Vec<_>>().join(",");
    for settings in settings() {
        sandbox.run(&format!("solve p.csv -o a.csv --report r.csv --without {without} {settings}")).exits(0);
        sandbox.assert_answers("p.csv", "a.csv");
        assert_eq!(sandbox.column("r.csv", "method"), [method.to_string()], "{settings}");
    }
}

#[test]
fn every_method_solves_its_kind_of_random_grid() {
    for (method, size, blanks) in [
        (Method::Backtracking, 4, 0.6),
        (Method::ClauseLearning, 4, 0.6),
        (Method::Reinforcement, 5, 0.6),
        (Method::Annealing, 5, 0.7),
        (Method::Reinforcement, 16, 0.245),
        (Method::Colouring, 10, 0.9),
        (Method::Stacks, 11, 0.63),
    ] {
        let helpers = if size == 16 { &[Method::Backtracking][..] } else { &[] };
        solves_by(method, helpers, Sandbox::new().write("p.csv", puzzles(size, blanks, 1, Format::Csv)));
    }
}

#[test]
fn every_method_solves_its_kind_of_dug_or_structured_grid() {
    for (method, flags) in [
        (Method::Singles, "--box 27"),
        (Method::Deductions, "--box 5 --difficulty subsets"),
        (Method::Probing, "--box 6 --difficulty search"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate {flags} --seed 1 -o p.csv")).exits(0);
        solves_by(method, &[Method::Deductions], &sandbox);
    }
    solves_by(Method::Matching, &[], Sandbox::new().write("p.csv", blank_rows(&puzzles(27, 0.0, 1, Format::Csv), 81)));
    let cell = |row: usize, col: usize| match (row * 7919 + col * col * 31 + row * col) % 11 {
        0..4 => "0".to_owned(),
        _ => (1 + (row % 27 * 27 + row / 27 + col) % 729).to_string(),
    };
    let table = (0..729).map(|row| (0..729).map(|col| cell(row, col)).collect::<Vec<_>>().join(",") + "\n");
    solves_by(Method::Pattern, &[], Sandbox::new().write("p.csv", table.collect::<String>()));
}

#[test]
fn no_solution_is_lost_from_a_long_list_of_puzzles() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", ".2.4.4.221434321\n".repeat(4000));
    for threads in THREADS {
        let listed = sandbox.run(&format!("count list.txt --list --to line --threads {threads}")).exits(0).stdout;
        assert_eq!(listed.lines().count(), 8000);
    }
    for settings in settings() {
        assert_eq!(sandbox.run(&format!("count list.txt {settings}")).exits(0).stdout, "2\n".repeat(4000));
    }
}

#[test]
fn counts_in_the_thousands_agree_with_their_lists_whichever_method_finds_them() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", format!("{}{}", ".".repeat(12), &PUZZLE[12..]));
    let listed = sandbox.run("count p.txt --list --threads 1").exits(0).stdout;
    let solutions = listed.lines().collect::<HashSet<_>>().len();
    assert!(solutions > 1000 && solutions == listed.lines().count(), "{solutions}");
    for (settings, without) in settings().zip(["pattern", "singles", "backtracking"].into_iter().cycle()) {
        let count = sandbox.run(&format!("count p.txt {settings} --without {without}")).exits(0).stdout;
        assert_eq!(count, format!("{solutions}\n"), "{settings} without {without}");
    }
}

#[test]
fn a_listing_starts_as_soon_as_a_solve_would_end() {
    let sandbox = Sandbox::new();
    for (size, blanks) in [(7, 0.6), (10, 1.0)] {
        sandbox.write("p.csv", puzzles(size, blanks, 1, Format::Csv));
        for threads in THREADS {
            sandbox.run(&format!("count p.csv --list --limit 1 -o a.csv --threads {threads}")).exits(0);
            sandbox.assert_answers("p.csv", "a.csv");
        }
    }
}

#[test]
fn the_other_commands_print_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("big.csv", puzzles(27, 0.02, 1, Format::Csv)).write("list.txt", list(50));
    for command in [
        "check big.csv",
        "convert big.csv --to json",
        "explain big.csv --steps 200",
        "explain list.txt",
        "solve list.txt --unique",
    ] {
        let runs = THREADS.map(|threads| sandbox.run(&format!("{command} --threads {threads}")));
        assert!(matches!(runs[0].code, Some(0 | 1)) && !runs[0].stdout.is_empty(), "{command}");
        assert!(runs.iter().all(|run| (run.code, &run.stdout) == (runs[0].code, &runs[0].stdout)), "{command}");
    }
}
