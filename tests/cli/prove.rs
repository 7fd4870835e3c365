//! `prove`: its verdicts, and what it leaves in its folder.

use std::fs;

use crate::support::{ANSWER, PUZZLE, Sandbox};

fn listing(sandbox: &Sandbox) -> String {
    let files = fs::read_dir(sandbox.path("out")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(files);
    names.sort();
    names.join(" ")
}

fn list() -> Sandbox {
    let sandbox = Sandbox::new();
    let (loose, wrong) = (PUZZLE.replacen("53", "..", 1), PUZZLE.replacen('.', "2", 1));
    sandbox.write("list.txt", format!("{PUZZLE}\n{loose}\n{wrong}\n"));
    sandbox
}

#[test]
fn each_verdict_leaves_its_own_files_and_no_others() {
    let sandbox = list();
    for (index, verdict, code, files) in [
        (2, "not-unique\n", 1, "answer.csv other.csv"),
        (3, "no-solution\n", 0, "formula.cnf proof.drat"),
        (1, "unique\n", 0, "answer.csv formula.cnf proof.drat"),
        (2, "not-unique\n", 1, "answer.csv other.csv"),
        (1, "unique\n", 0, "answer.csv formula.cnf proof.drat"),
    ] {
        let run = sandbox.run(&format!("prove list.txt --index {index} -o out --threads {index}")).exits(code);
        assert_eq!((&*run.stdout, &*listing(&sandbox)), (verdict, files));
    }
    assert_eq!(sandbox.read("out/answer.csv").replace([',', '\n'], ""), ANSWER);
    sandbox.run("prove list.txt -o out").exits(2).says("--index");
    sandbox.run("prove list.txt -o out --index 4").exits(2).says("no puzzle 4");
    sandbox.run("prove out/answer.csv -o out").exits(2).says("is an input");
}

#[test]
fn an_unfinished_run_leaves_nothing_that_passes_for_its_proof_and_loses_nothing() {
    let (sandbox, give_up) = (list(), |index| format!("prove list.txt --index {index} -o out --memory-limit 16M"));
    if cfg!(unix) {
        sandbox.run_shell("ulimit -f 4; exec \"$0\" prove list.txt --index 1 -o out").exits(2).says("cannot write");
        assert_eq!(listing(&sandbox), "");
    }
    sandbox.run("prove list.txt --index 1 -o out").exits(0);
    assert_eq!(sandbox.run(&give_up(1)).exits(3).stdout, "gave-up\n");
    assert_eq!(listing(&sandbox), "answer.csv formula.cnf proof.drat");
    sandbox.run("prove list.txt --index 3 -o out --time-limit 1ns").exits(3);
    assert_eq!(listing(&sandbox), "answer.csv.old formula.cnf.old proof.drat.old");
}

#[test]
fn the_formula_keeps_the_puzzles_numbers_and_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "0,-1,2,3\n1,2,3,0\n2,3,0,1\n3,0,1,2\n").run("prove a.csv -o out --rules latin").exits(0);
    assert!(sandbox.read("out/answer.csv").ends_with("0,1,2,3\n1,2,3,0\n2,3,0,1\n3,0,1,2\n"));
    assert!(sandbox.read("out/formula.cnf").contains("c var 1 1 2 1\n"));
}
