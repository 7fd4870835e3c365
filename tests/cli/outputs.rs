//! Where results go: descriptors, links and pipes, and the places of puzzles that have no result.

use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;

use crate::fixtures::{grids, list};
use crate::support::{ANSWER, PUZZLE, Run, Sandbox};

#[test]
fn an_unreadable_puzzle_keeps_its_place_in_every_format_that_holds_several() {
    let (sandbox, bad) = (Sandbox::new(), &PUZZLE[1..]);
    sandbox.write("in.txt", format!("{PUZZLE}\n{bad}\n{PUZZLE}\n{bad}\n"));
    for (command, blanks) in [("solve", 0), ("convert", 58)] {
        for format in ["npy", "json", "csv", "grid", "xlsx"] {
            let name = format!("{command}.{format}");
            sandbox.run(&format!("{command} in.txt -o {name} --to {format}")).exits(2).says("keep the places of the 2");
            let found: Vec<_> = grids(&sandbox.path(&name)).iter().map(|grid| grid.blanks()).collect();
            assert_eq!(found, [blanks, 81, blanks, 81], "{name}");
        }
    }
    sandbox.run("solve in.txt -o one.png").exits(2).says("one.png leaves puzzles out");
}

#[test]
fn a_bad_first_grid_of_an_array_keeps_its_place() {
    let sandbox = Sandbox::new();
    sandbox.pipe("convert - -o in.npy", format!("{PUZZLE}\n").repeat(3)).exits(0);
    let mut array = std::fs::read(sandbox.path("in.npy")).unwrap();
    let first_cell = array.len() - 3 * 81 * 2;
    array[first_cell] = 77;
    sandbox.write("in.npy", array).run("solve in.npy -o out.npy").exits(2).says("an empty grid keeps the place");
    assert_eq!(grids(&sandbox.path("out.npy")).iter().map(|grid| grid.blanks()).collect::<Vec<_>>(), [81, 0, 0]);
}

#[test]
fn standard_output_by_any_name_shares_its_position_and_may_be_a_socket() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", PUZZLE);
    for (flags, start) in
        [("-o b.txt --report -", "source,index,"), ("-o /dev/stdout", ANSWER), ("-o /dev/fd/1", ANSWER)]
    {
        sandbox.run_shell(&format!("\"$0\" solve a.txt {flags} > log 2>&1")).exits(0);
        let log = sandbox.read("log");
        assert!(log.starts_with(start) && log.lines().last().unwrap().starts_with("1 puzzle in"), "{log}");

        let ((mut ours, theirs), mut received) = (UnixStream::pair().unwrap(), String::new());
        Run::from(sandbox.command(&format!("solve a.txt {flags}")).stdout(OwnedFd::from(theirs)).output().unwrap())
            .exits(0);
        ours.read_to_string(&mut received).unwrap();
        assert!(received.starts_with(start), "{received}");
    }
}

#[test]
fn under_a_total_time_a_named_pipe_gets_the_answer_and_a_printed_report_one_header() {
    let script = "mkfifo pipe; cat pipe > a.txt & \"$0\" solve p.txt -o pipe --report - --total-time 1m && wait";
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("p.txt", PUZZLE).run_shell(script).exits(0).stdout.lines().count(), 2);
    assert_eq!(sandbox.read("a.txt"), format!("{ANSWER}\n"));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", list(3000)).write("empty.txt", ".".repeat(81));
    for command in
        ["solve list.txt", "convert list.txt", "count empty.txt --list", "generate --box 3 --count 3000 --seed 1"]
    {
        let mut running = sandbox.start(command);
        drop(running.child().stdout.take());
        assert_eq!(running.finish().exits(141).stderr, "", "{command}");
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_written_through() {
    let sandbox = Sandbox::new();
    sandbox.write("store/other", "");
    symlink("store/answer.txt", sandbox.path("link.txt")).unwrap();
    sandbox.pipe("solve - -o link.txt", PUZZLE).exits(0);
    assert!(sandbox.path("link.txt").is_symlink());
    assert_eq!(sandbox.read("store/answer.txt"), format!("{ANSWER}\n"));
}
