//! `sweep`.

use std::collections::HashSet;

use crate::fixtures::grids;
use crate::support::Sandbox;

const SWEEP: &str = "sweep --boxes 3,2x3 --blanks 0.1..0.3:0.1 --count 2 --rules x";

#[test]
fn each_row_makes_its_puzzle_again_and_no_two_share_a_grid() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&format!("{SWEEP} --report r.csv")).exits(0).stdout, "");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
    assert_eq!(sandbox.column("r.csv", "blanks"), ["8", "8", "16", "16", "24", "24", "4", "4", "7", "7", "11", "11"]);
    sandbox.run(&format!("{SWEEP} --report - -o answers.csv --threads 1")).exits(0);
    let mut solutions = HashSet::new();
    for (row, answer) in sandbox.report("r.csv").iter().zip(grids(&sandbox.path("answers.csv"))) {
        assert_eq!([&row["status"], &row["rules"]], ["solved", "x"]);
        sandbox.run(&format!("{} -o p.csv --solution s.csv", row["source"])).exits(0);
        assert_eq!(answer.check_answer_to(&grids(&sandbox.path("p.csv"))[0]), Ok(()));
        solutions.insert(sandbox.read("s.csv"));
    }
    assert_eq!(solutions.len(), 12);
}

#[test]
fn shards_share_it_and_a_checkpoint_carries_it_on() {
    let sandbox = Sandbox::new();
    let column = |flags: &str, name| {
        sandbox.run(&format!("{SWEEP} {flags} --report r.csv")).exits(0);
        sandbox.column("r.csv", name)
    };
    let (mut whole, mut parts) =
        (column("--checkpoint kept", "source"), ["--shard 1/2", "--shard 2/2"].map(|it| column(it, "source")).concat());
    [&mut whole, &mut parts].into_iter().for_each(|sources| sources.sort());
    assert_eq!(whole, parts);
    assert_eq!(column("--checkpoint kept", "replayed"), ["yes"; 12]);
}

#[test]
fn what_cannot_be_swept_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    for (arguments, message) in [
        ("--boxes 3 --blanks 30..70:5", "fractions from 0 to 1"),
        ("--boxes 3 --blanks 0.7..0.3", "rising"),
        ("--boxes 3 --blanks 0.3..0.7:0", "a step above 0"),
        ("--boxes 3,2x3 --blanks 0.5 --rules windoku", "square boxes"),
        ("--boxes 3 --blanks 0.5 --count 9999999999", "at most a million"),
        ("--blanks 0.5", "--boxes"),
    ] {
        sandbox.run(&format!("sweep {arguments} --report r.csv")).exits(2).says(message);
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
}
