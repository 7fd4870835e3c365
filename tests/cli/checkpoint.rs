//! `--checkpoint`, signals, kills and full disks.

use std::fs;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::thread;
use std::time::{Duration, Instant};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use monster_sudoku::formats::Format;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::fixtures::{easy, endless, grids, list, puzzles, starting_with, wait_until};
use crate::support::{ANSWER, PUZZLE, Sandbox};

const SOLVE: &str = "solve in -o out --report r.csv --checkpoint kept";

#[test]
fn a_rerun_skips_what_is_finished_and_its_output_is_complete() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", list(600)).write("in/b.csv", easy(10));
    sandbox.write("in/c.txt", format!("{}\n{}\n", starting_with(5), starting_with(2)));
    sandbox.run(SOLVE).exits(1);
    let inode = || sandbox.path("out/b.csv").metadata().unwrap().ino();
    let before = (sandbox.read("r.csv").replace(",no,,\n", ",yes,,\n").replace(",no,r1c1", ",yes,r1c1"), inode());
    fs::remove_file(sandbox.path("out/a.txt")).unwrap();
    sandbox.run(SOLVE).exits(1).says("603 from the checkpoint").says("r1c1 and r1c3");
    assert_eq!((sandbox.read("r.csv"), inode()), before);
    sandbox.assert_answers("in/a.txt", "out/a.txt");
    let printed = sandbox.run("solve in/b.csv --checkpoint kept").exits(0).says("from the checkpoint").stdout;
    assert_eq!(printed, sandbox.read("out/b.csv"));
}

#[test]
fn a_puzzle_that_gave_up_is_tried_again_and_its_row_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", [easy(3), easy(10), easy(2)].join(&b'\n'));
    sandbox.run(&format!("{SOLVE} --time-limit 0s")).exits(3);
    assert_eq!(sandbox.column("r.csv", "status")[..2], ["solved", "gave-up"]);
    for _ in 0..2 {
        sandbox.run(SOLVE).exits(0);
        assert_eq!(sandbox.column("r.csv", "status"), ["solved"; 3]);
        sandbox.assert_answers("in/a.csv", "out/a.csv");
    }
}

#[test]
fn asking_for_uniqueness_reopens_what_was_only_solved() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", ".".repeat(81)).run(SOLVE).exits(0);
    sandbox.run(&format!("{SOLVE} --unique")).exits(1).says("a second solution");
}

#[test]
fn a_reopened_answer_stands_if_the_new_solve_gives_up() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", puzzles(10, 0.97, 1, Format::Csv)).run(SOLVE).exits(0);
    sandbox.run(&format!("{SOLVE} --unique --time-limit 0s")).exits(3).says("could not tell");
    sandbox.assert_answers("in/a.csv", "out/a.csv");
}

#[test]
fn damage_is_named_and_costs_only_the_results_that_it_touches() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/b.csv", easy(4));
    for (at, replayed) in [(0, "yes"), (8, "yes"), (9, "yes"), (16, "yes"), (72, "no"), (100, "no")] {
        fs::remove_dir_all(sandbox.path("kept")).ok();
        sandbox.run(SOLVE).exits(0);
        let journal = &sandbox.files("kept", ".journal")[0];
        let mut bytes = fs::read(sandbox.path(journal)).unwrap();
        bytes[at] ^= 4;
        sandbox.write(journal, bytes).run(SOLVE).exits(0).says(&format!("checkpoint {journal} is damaged"));
        assert_eq!(sandbox.column("r.csv", "replayed"), [replayed, "yes"], "byte {at}");
        assert_eq!(sandbox.read("out/a.txt"), format!("{ANSWER}\n"));
        assert!(!sandbox.run(SOLVE).exits(0).says("2 from the checkpoint").stderr.contains("warning"));
    }
}

/// A link to a folder opens and then fails to read, even for root.
#[test]
fn what_cannot_be_read_is_left_for_a_later_run() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/b.csv", endless());
    let solve = || sandbox.run(&format!("{SOLVE} --time-limit 200ms")).exits(3);
    solve();
    let files = [sandbox.files("kept", ".journal"), sandbox.files("kept", ".snapshot")].concat();
    let contents: Vec<_> = files.iter().map(|name| fs::read(sandbox.path(name)).unwrap()).collect();
    for name in &files {
        fs::remove_file(sandbox.path(name)).unwrap();
        std::os::unix::fs::symlink(sandbox.path("in"), sandbox.path(name)).unwrap();
    }
    solve().says(".journal cannot be read").says(".snapshot cannot be read");
    for (name, content) in files.iter().zip(contents) {
        assert!(sandbox.path(name).is_symlink());
        fs::remove_file(sandbox.path(name)).unwrap();
        sandbox.write(name, content);
    }
    assert!(!solve().says("resuming").stderr.contains("cannot be read"));
    assert_eq!(sandbox.files("kept", ".snapshot").len(), 1);
}

#[test]
fn a_killed_search_resumes_and_a_second_process_is_refused() {
    let sandbox = Sandbox::new();
    let solve = sandbox.write("in/a.csv", endless()).start(SOLVE);
    wait_until(|| !sandbox.files("kept", ".snapshot").is_empty());
    sandbox.run(SOLVE).exits(2).says("in use by another process");
    solve.end_with(SIGKILL);
    sandbox.run(&format!("{SOLVE} --time-limit 100ms")).exits(3).says("resuming from the checkpoint");
    assert!(!sandbox.write("in/a.csv", easy(12)).run(SOLVE).exits(0).stderr.contains("resuming"));
    sandbox
        .write("moved.csv", endless())
        .run("solve moved.csv --checkpoint kept --time-limit 0s")
        .exits(3)
        .says("resuming");
}

#[test]
fn a_kill_keeps_the_state_of_the_local_search() {
    let (sandbox, mut lifetime) = (Sandbox::new(), Duration::ZERO);
    sandbox.write("in/a.csv", endless());
    wait_until(|| {
        let solve = sandbox.start(SOLVE);
        lifetime += Duration::from_millis(1200);
        thread::sleep(lifetime);
        solve.end_with(SIGKILL);
        // Twice, since a run that ends before its search starts must not replace the state by nothing.
        let [_, resumed] = [(); 2].map(|()| sandbox.run(&format!("{SOLVE} --time-limit 0s")).exits(3).stderr);
        resumed.contains("it holds the work of") && resumed.contains("reinforcement")
    });
    sandbox.run(&format!("{SOLVE} --time-limit {}ms", lifetime.as_millis())).exits(3).says("time limit");
}

#[test]
fn a_signal_during_a_solve_saves_what_there_is() {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let sandbox = Sandbox::new();
        let solve = sandbox.write("in/a.csv", [easy(3), endless(), easy(3)].join(&b'\n')).start(SOLVE);
        wait_until(|| !sandbox.files("kept", ".snapshot").is_empty());
        solve.end_with(signal).exits(128 + signal).says("The same command carries on");
        assert_eq!(sandbox.column("r.csv", "status"), ["solved", "gave-up"]);
        assert_eq!(grids(&sandbox.path("out/a.csv")).len(), 2);
    }
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let sandbox = Sandbox::new();
    let script =
        "trap '' HUP INT; (until [ -e r.csv ]; do sleep 0.1; done; kill -HUP $$; kill -INT $$; cat a.txt) > pipe &
        exec \"$0\" solve - --report r.csv < pipe";
    sandbox.write("a.txt", PUZZLE).run_shell("mkfifo pipe").exits(0);
    assert_eq!(sandbox.run_shell(script).exits(0).stdout, format!("{ANSWER}\n"));
}

/// The grid is large enough for a pass over it to be shared out.
#[test]
fn saving_does_not_wait_for_the_only_thread() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", puzzles(17, 0.4, 1, Format::Csv));
    let solve = sandbox.start(&format!("{SOLVE} --threads 1"));
    wait_until(|| !sandbox.files("kept", ".snapshot").is_empty());
    solve.end_with(SIGTERM).exits(143).says("The same command carries on");
}

#[test]
fn a_signal_ends_a_blocked_read_and_a_blocked_write() {
    let sandbox = Sandbox::new();
    let reading = sandbox.start("solve - --report r.csv");
    wait_until(|| sandbox.path("r.csv").exists());
    reading.end_with(SIGINT).exits(130);
    let mut writing = sandbox.write("big.csv", easy(16)).start("solve big.csv");
    writing.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    writing.end_with(SIGTERM).exits(143);
}

/// A limit on the size of files fails writes as a full disk does, and needs no privileges.
#[test]
fn a_full_disk_loses_neither_old_files_nor_results() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", easy(16)).write("in/b.txt", PUZZLE).write("out/a.csv", "old");
    sandbox.run_shell(&format!("ulimit -f 100; exec \"$0\" {SOLVE}")).exits(2).says("cannot write out/a.csv");
    assert_eq!(sandbox.column("r.csv", "status"), ["error", "solved"]);
    assert_eq!(sandbox.read("out/a.csv"), "old");
    sandbox.run(SOLVE).exits(0).says("2 from the checkpoint");
    sandbox.assert_answers("in/a.csv", "out/a.csv");
}

/// Kills the batch at random moments and runs it again. Whenever it has got to the end, it starts from nothing.
fn survive_kills(kills: usize) {
    let sandbox = Sandbox::new();
    let inputs = [
        ("a.txt", list(2000)),
        ("b.csv", easy(20)),
        ("c.csv", puzzles(4, 0.6, 20, Format::Csv)),
        ("d.csv", puzzles(5, 0.5, 2, Format::Csv)),
        ("e.csv", puzzles(12, 0.15, 2, Format::Csv)),
    ];
    let mut expected = Vec::new();
    for (name, content) in &inputs {
        let puzzles = grids(&sandbox.write(&format!("in/{name}"), content).path(&format!("in/{name}")));
        expected.extend((1..=puzzles.len()).map(|index| format!("in/{name} {index} solved")));
    }
    let check = |is_complete: bool| {
        // A kill may cut the last row short.
        let text = fs::read_to_string(sandbox.path("r.csv")).unwrap_or_default();
        let rows = sandbox.write("whole.csv", &text[..text.rfind('\n').unwrap_or(0)]).report("whole.csv");
        let rows: Vec<_> =
            rows.iter().map(|row| format!("{} {} {}", row["source"], row["index"], row["status"])).collect();
        assert!(expected.starts_with(&rows) && (!is_complete || rows.len() == expected.len()));
        let answers = [sandbox.files("out", ".txt"), sandbox.files("out", ".csv")].concat();
        assert!(!is_complete || answers.len() == inputs.len());
        answers.iter().for_each(|answer| sandbox.assert_answers(&answer.replacen("out", "in", 1), answer));
    };
    let start_afresh = || ["out", "kept"].map(|folder| fs::remove_dir_all(sandbox.path(folder)).unwrap());
    let started = Instant::now();
    sandbox.run(SOLVE).exits(0);
    let (whole_run, mut random, mut landed) = (started.elapsed(), TestRunner::deterministic(), 0);
    start_afresh();
    while landed < kills {
        let solve = sandbox.start(SOLVE);
        thread::sleep(whole_run.mul_f64((0.0..0.5_f64).new_tree(&mut random).unwrap().current()));
        let run = solve.end_with(SIGKILL);
        assert!(matches!(run.code, None | Some(0)) && !run.stderr.contains("warning"), "{run:?}");
        check(run.code.is_some());
        match run.code {
            None => landed += 1,
            Some(_) => _ = start_afresh(),
        }
    }
    sandbox.run(SOLVE).exits(0);
    check(true);
}

#[test]
fn a_batch_survives_ten_kills() {
    survive_kills(10);
}

#[test]
#[ignore = "takes a while"]
fn a_batch_survives_a_hundred_kills() {
    survive_kills(100);
}
