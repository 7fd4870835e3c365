//! What earlier releases stored opens whole.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::support::Sandbox;

const SOLVE: &str = "solve in -o out --report r.csv --checkpoint kept";

/// A job that an earlier release began with `SOLVE --unique`. Its files must never be made again.
fn begun_in_format(version: u8) -> Sandbox {
    let (sandbox, stored) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cli/checkpoint-v{version}")));
    for folder in ["in", "out", "kept", "."] {
        for file in stored.join(folder).read_dir().unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
            sandbox.write(&format!("{folder}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    sandbox
}

#[test]
fn a_checkpoint_of_format_version_1_opens_whole_and_resumes() {
    let sandbox = begun_in_format(1);
    let header: Vec<_> = sandbox.report("r.csv").remove(0).into_keys().collect();
    let finished_rows = || {
        let rows = sandbox.report("r.csv").into_iter().filter(|row| row["source"] == "in/list.txt");
        rows.map(|row| row.into_iter().filter(|(column, _)| column != "version" && header.contains(column)).collect())
            .collect()
    };
    let (rows, answers): (Vec<BTreeMap<_, _>>, _) = (finished_rows(), sandbox.read("out/list.txt"));
    let resume = |flags: &str, code: i32| {
        let run = sandbox.run(&format!("{SOLVE} {flags}")).exits(code).says("4 from the checkpoint");
        assert!(!run.stderr.contains("checkpoint kept"), "{run:?}");
        assert_eq!((finished_rows(), sandbox.read("out/list.txt")), (rows.clone(), answers.clone()));
        run
    };
    let inode = || sandbox.path("out/list.txt").metadata().unwrap().ino();
    let sealed = inode();
    resume("--unique --time-limit 0s", 3)
        .says("r1c1 and r1c3")
        .says("differs at r1c7")
        .says("4 are proved and 1290 are placed");
    assert_eq!(inode(), sealed);
    sandbox.write("out/list.txt", "");
    resume("", 1).says("resuming from the checkpoint");
    sandbox.assert_answers("in/search.csv", "out/search.csv");
}

#[test]
fn a_later_format_version_is_refused_and_nothing_is_changed() {
    for kind in [".journal", ".snapshot"] {
        let sandbox = begun_in_format(1);
        let name = &sandbox.files("kept", kind)[0];
        sandbox.write(name, b"MSUDOKU\n\x04\0\0\0\0\0\0\0anything");
        let contents = || {
            let files = [sandbox.files("kept", ""), sandbox.files("out", ""), vec!["r.csv".to_owned()]].concat();
            files.iter().map(|name| fs::read(sandbox.path(name)).unwrap()).collect::<Vec<_>>()
        };
        let before = contents();
        sandbox.run(SOLVE).exits(2).says(&format!("{name} has format version 4"));
        assert!(contents() == before);
    }
}

#[test]
fn a_checkpoint_of_format_version_2_opens_whole_from_another_path() {
    let sandbox = begun_in_format(2);
    let times = sandbox.column("r.csv", "solve_s");
    fs::rename(sandbox.path("in"), sandbox.path("moved")).unwrap();
    let solve = SOLVE.replace(" in ", " moved ");
    sandbox.run(&solve).exits(1).says("5 from the checkpoint").says("of 1321 blanks, 4 are proved");
    assert_eq!(sandbox.column("r.csv", "attempts"), ["1", "1", "1", "1", "2", "1"]);
    assert_eq!(sandbox.column("r.csv", "solve_s")[..4], times[..4]);
    assert_eq!(sandbox.column("r.csv", "rules")[5], "x");
    sandbox.assert_answers("moved/search.csv", "out/search.csv");
}

/// One was cut off, one is a task's share, and one was resumed from such a share and kept with a wrong number.
#[test]
fn counts_of_format_version_2_carry_on_to_the_right_number() {
    let sandbox = begun_in_format(2);
    for (name, is_resumed) in [("open", true), ("split", true), ("miscounted", false)] {
        let resumed = sandbox.run(&format!("count {name}.txt --checkpoint kept")).exits(0);
        assert_eq!(resumed.stderr.contains("it holds the work of backtracking"), is_resumed, "{resumed:?}");
        assert_eq!(resumed.stdout, sandbox.run(&format!("count {name}.txt")).stdout, "{name}");
    }
}
