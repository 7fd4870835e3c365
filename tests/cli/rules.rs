//! Other rules, through every command.

use std::fs;
use std::path::Path;

use crate::support::{PUZZLE, Sandbox};

const REGIONS: &str = "A A A B B\nA A C B B\nD C C C B\nD D C E E\nD D E E E\n";

#[test]
fn every_command_knows_every_kind_of_rules() {
    for (size, rules, name) in [
        ("--box 3", "--rules x", "x"),
        ("--box 3", "--rules Windoku", "windoku"),
        ("--side 11", "--rules latin", "latin"),
        ("", "--regions map.txt", "jigsaw"),
        ("--side 5", "--rules x,latin", "x,latin"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("map.txt", REGIONS);
        sandbox.run(&format!("generate {size} {rules} --seed 1 -o p.csv --solution s.csv")).exits(0);
        for (threads, replayed) in [(1, "no"), (6, "yes")] {
            let flags = format!("--threads {threads} --checkpoint kept --report r.csv");
            assert_eq!(sandbox.run(&format!("solve p.csv --unique {flags}")).exits(0).stdout, sandbox.read("s.csv"));
            assert_eq!([sandbox.column("r.csv", "rules"), sandbox.column("r.csv", "replayed")], [[name], [replayed]]);
        }
        sandbox.run("convert p.csv -o p.txt --to grid").exits(0);
        assert_eq!(sandbox.run("count p.txt").exits(0).stdout, "1\n");
        sandbox.run("check s.csv --puzzle p.txt").exits(0);
        assert!(sandbox.run("explain p.txt").exits(0).stdout.contains("single"));
        assert!(sandbox.run("rate p.txt").exits(0).stdout.contains(name));
        for format in ["cnf", "png", "pdf", "xlsx"] {
            sandbox.run(&format!("convert p.txt -o p.{format}")).exits(0);
        }
    }
}

#[test]
fn every_command_weighs_rules_that_it_cannot_read() {
    let (sandbox, remark) = (Sandbox::new(), "# Think of a Latin square first");
    sandbox
        .write("one.txt", format!("{remark}\n1..4.41.2..3.32.\n"))
        .write("many.txt", format!("{remark}\n1...............\n"));
    for command in ["solve", "count", "count --list", "rate", "explain", "check", "generate --from"] {
        sandbox.run(&format!("{command} one.txt")).exits(0);
        sandbox.run(&format!("{command} many.txt")).exits(2).says("`Think of a Latin square first`");
    }
    assert_eq!(sandbox.run("solve many.txt").exits(2).stdout, "");
    assert_eq!(sandbox.run("convert one.txt").exits(0).stdout, "1..4.41.2..3.32.\n");
    sandbox.pipe("solve -", sandbox.run("convert many.txt --to json").exits(0).stdout).exits(2).says("Think of");
}

#[test]
fn a_format_without_room_is_refused_before_any_work_unless_it_is_bare_or_an_answer() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3 --rules x -o x.csv").exits(0);
    for command in ["generate --box 3 --rules x", "generate --box 2x8", "convert x.csv"] {
        sandbox.run(&format!("{command} -o p.npy")).exits(2).says("--bare").says("--to csv");
        assert!(!sandbox.path("p.npy").exists());
        sandbox.run(&format!("{command} -o bare.npy --bare")).exits(0);
    }
    sandbox.run("solve x.csv -o a.npy").exits(0);
    sandbox.run("check a.npy --puzzle x.csv").exits(0);
}

#[test]
fn an_answer_is_checked_with_the_symbols_and_boxes_of_its_puzzle() {
    let sandbox = Sandbox::new();
    sandbox.write("zero.csv", "0,-1,-1,3\n-1,3,0,-1\n1,-1,-1,2\n-1,2,1,-1\n");
    sandbox.run("generate --box 2x8 --blanks 0.9 -o wide.csv").exits(0);
    for (puzzle, answer) in [("zero.csv", "a.csv"), ("zero.csv", "a.npy"), ("wide.csv", "a.npy")] {
        sandbox.run(&format!("solve {puzzle} -o {answer}")).exits(0);
        sandbox.run(&format!("check {answer} --puzzle {puzzle}")).exits(0);
    }
    assert!(sandbox.read("a.csv").starts_with("0,1,2,3\n"));
    sandbox.pipe("solve -", "1234234134124123").exits(1).says("--rules latin");
}

#[test]
fn a_checkpoint_never_answers_for_other_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", PUZZLE);
    sandbox.run("solve p.txt -o a.txt --checkpoint kept").exits(0);
    sandbox.run("solve p.txt -o a.txt --checkpoint kept --rules x").exits(1);
    sandbox.run("solve p.txt -o a.txt --checkpoint kept").exits(0);
}

#[test]
fn rules_that_do_not_suit_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("map.txt", REGIONS).write("uneven.txt", REGIONS.replacen('A', "B", 1));
    sandbox.pipe("solve - --regions map.txt", PUZZLE).exits(2).says("5×5");
    sandbox.pipe("solve - --regions uneven.txt", PUZZLE).exits(2).says("as many cells as its side");
    sandbox.run("generate --box 2x3 --rules windoku").exits(2).says("square boxes");
    sandbox.pipe("check - --rules x", "1234341221434321").exits(1).says("in diagonal d1");
}

#[test]
#[ignore = "reads ../shared"]
fn the_shared_cases_give_their_answers_or_one_message() {
    let (cases, sandbox) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/cases"), Sandbox::new());
    let files = |folder| fs::read_dir(cases.join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let solve =
        |path: &Path| crate::support::Run::from(sandbox.command("solve --to csv --bare").arg(path).output().unwrap());
    for path in files("layouts").chain(files("rules")).filter(|path| !path.to_str().unwrap().contains(".expected.")) {
        let expected = fs::read_to_string(path.with_extension("expected.csv")).unwrap();
        assert_eq!(solve(&path).exits(0).stdout, expected, "{path:?}");
    }
    for path in files("meaning") {
        let run = solve(&path);
        let first_row = match path.file_stem().unwrap().to_str().unwrap() {
            "manual-formulas" => Err((2, "never calculated")),
            "samurai" => Err((2, "Samurai")),
            "solo-killer" => Err((2, "Killer")),
            "unmarked-latin" => Err((1, "--rules latin")),
            "x-windoku" => Ok("8,6,2,7,1,4,3,5,9\n"),
            "quasigroup-title" => Ok("6,3,5,2,1,4\n"),
            _ => Ok("7,6,2,5,8,3,9,4,1\n"),
        };
        match first_row {
            Ok(row) => assert!(run.exits(0).stdout.starts_with(row), "{path:?}"),
            Err((code, cause)) => drop(run.exits(code).says(cause)),
        }
    }
    for (name, cause) in [
        ("antiknight-titled.txt", "Anti-knight"),
        ("bench-json-rules.json", "states rules"),
        ("essence-killer.param", "Killer"),
        ("fpuzzles-lines.json", "is marked"),
        ("uncalculated-formulas.xlsx", "formula"),
        ("x-rules-column.csv", "states rules"),
    ] {
        let run = solve(&cases.join("refused").join(name)).exits(2).says(cause);
        assert_eq!((run.stdout.as_str(), run.stderr.matches("error:").count()), ("", 1), "{name}: {}", run.stderr);
    }
}
