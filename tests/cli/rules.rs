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
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("map.txt", REGIONS);
        sandbox.run(&format!("generate {size} {rules} --seed 1 -o p.csv --solution s.csv")).exits(0).says("warning:");
        for (threads, replayed) in [(1, "no"), (6, "yes")] {
            let flags = format!("--threads {threads} --checkpoint kept --report r.csv");
            assert_eq!(
                sandbox.run(&format!("solve p.csv {rules} --unique {flags}")).exits(0).stdout,
                sandbox.read("s.csv")
            );
            assert_eq!([sandbox.column("r.csv", "rules"), sandbox.column("r.csv", "replayed")], [[name], [replayed]]);
        }
        sandbox.run(&format!("convert p.csv {rules} -o p.txt --to grid")).exits(0);
        assert_eq!(sandbox.run("count p.txt").exits(0).stdout, "1\n");
        sandbox.run("check s.csv --puzzle p.txt").exits(0);
        assert!(sandbox.run("explain p.txt").exits(0).stdout.contains("single"));
        assert!(sandbox.run("rate p.txt").exits(0).stdout.contains(&format!(",yes,singles,solved,{name},")));
        for format in ["cnf", "png", "pdf", "xlsx"] {
            sandbox.run(&format!("convert p.txt -o p.{format}")).exits(0);
        }
    }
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
    let solve = |path: &Path| crate::support::Run::from(sandbox.command("solve --to csv").arg(path).output().unwrap());
    for path in files("layouts").chain(files("rules")).filter(|path| !path.to_str().unwrap().contains(".expected.")) {
        let expected = fs::read_to_string(path.with_extension("expected.csv")).unwrap();
        assert_eq!(solve(&path).exits(0).stdout, expected, "{path:?}");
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
