//! A rerun with other flags, paths or luck never leaves less than there was.

use std::fs;

use libc::SIGINT;
use monster_sudoku::formats::Format;

use crate::fixtures::{easy, endless, grids, list, puzzles, wait_until};
use crate::support::{PUZZLE, Sandbox};

#[test]
fn a_finished_answer_stays_and_the_lesser_result_goes_beside_it_until_a_complete_one_comes() {
    for (name, flags) in
        [("a.csv", ""), ("a.npy", "--to npy"), ("a.json", "--to json --threads 3"), ("a.xlsx", "--to xlsx")]
    {
        let (sandbox, partial) = (Sandbox::new(), format!("out/{}", name.replace('.', ".partial.")));
        let solve = |limit| sandbox.run(&format!("solve in -o out {flags} {limit}"));
        sandbox.write("in/a.csv", puzzles(7, 0.2, 2, Format::Csv));
        // A result with no answer in it is simply replaced.
        solve("--time-limit 0s").exits(3);
        solve("--time-limit 0s").exits(3);
        solve("").exits(0);
        for _ in 0..2 {
            solve("--time-limit 0s").exits(3).says(&partial);
            sandbox.assert_answers("in/a.csv", &format!("out/{name}"));
            assert_eq!(sandbox.files("out", "").len(), 2);
        }
        solve("").exits(0);
        assert_eq!(sandbox.files("out", ""), [format!("out/{name}")]);
    }
}

#[test]
fn only_an_answer_to_the_same_puzzle_stays_and_only_a_partial_result_for_it_is_touched() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", easy(7)).write("a.partial.csv", easy(3)).run("solve p.csv -o a.csv").exits(0);
    sandbox.write("p.csv", [easy(3), easy(7)].join(&b'\n'));
    sandbox
        .write("a.partial.csv", "my notes")
        .run("solve p.csv -o a.csv --time-limit 0s")
        .exits(3)
        .says("a.partial-2.csv");
    sandbox.run("solve p.csv -o a.csv").exits(0);
    assert_eq!(sandbox.files(".", ".csv"), ["./a.csv", "./a.partial.csv", "./p.csv"]);
    assert_eq!(sandbox.read("a.partial.csv"), "my notes");
    sandbox.write("p.csv", endless()).run("solve p.csv -o a.csv --time-limit 0s").exits(3);
    assert_eq!(grids(&sandbox.path("a.csv"))[0].shape().side(), 144);
}

#[test]
fn a_signal_does_not_replace_a_complete_output_by_part_of_one() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", list(5)).run("solve p.txt -o a.txt").exits(0);
    let mut solve = sandbox.start("solve - -o a.txt --report r.csv");
    std::io::Write::write_all(solve.child().stdin.as_mut().unwrap(), &[list(3), vec![b'\n'; 1 << 16]].concat())
        .unwrap();
    wait_until(|| sandbox.path("r.csv").exists() && sandbox.read("r.csv").contains(",solved,"));
    solve.end_with(SIGINT).exits(130).says("a.partial.txt");
    sandbox.assert_answers("p.txt", "a.txt");
}

#[test]
fn a_finished_count_stays_too() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", easy(7)).run("count p.csv -o n.txt").exits(0);
    let count = sandbox.read("n.txt");
    sandbox.run("count p.csv -o n.txt --time-limit 0s").exits(3).says("n.partial.txt");
    assert_eq!((sandbox.read("n.txt"), sandbox.read("n.partial.txt")), (count, "gave-up\n".to_owned()));
    sandbox.run("count p.csv -o n.txt").exits(0);
    assert!(!sandbox.path("n.partial.txt").exists());
}

#[test]
fn kept_work_is_found_by_content_and_the_report_keeps_a_row_for_each_puzzle() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", list(20)).write("in/b.csv", easy(7)).write("in/c.txt", "junk");
    let solve = |inputs: &str| sandbox.run(&format!("solve {inputs} -o out/ --report r.csv --checkpoint kept"));
    let rows_of = |prefix: &str| {
        let sources = sandbox.column("r.csv", "source");
        (sources.iter().filter(|source| source.starts_with(prefix)).count(), sources.len())
    };
    solve("in --unique").exits(2);
    solve("./in --time-limit 0s").exits(2).says("21 from the checkpoint");
    assert_eq!(rows_of("./in/"), (22, 22));
    fs::rename(sandbox.path("in"), sandbox.path("moved")).unwrap();
    solve("moved --time-limit 0s").exits(2).says("21 from the checkpoint");
    assert_eq!(rows_of("moved/"), (22, 22));
    assert_eq!(sandbox.column("r.csv", "settings")[20..], ["unique", "time-limit=0s"]);
    assert!(sandbox.column("r.csv", "message")[21].contains("moved/c.txt"));
    sandbox.write("moved/c.txt", PUZZLE);
    solve("moved/c.txt").exits(0);
    assert_eq!((rows_of("moved/"), sandbox.column("r.csv", "status")), ((22, 22), vec!["solved".to_owned(); 22]));

    let report = sandbox.read("r.csv");
    solve("mistyped").exits(2);
    sandbox.run("solve mistyped --report r.csv").exits(2);
    assert_eq!(sandbox.read("r.csv"), report);
    let reordered: Vec<_> = sandbox.read("moved/a.txt").lines().rev().map(|line| line.replace('.', "0")).collect();
    sandbox.pipe("solve - --checkpoint kept --shard 2/2", reordered.join("\n")).exits(0).says("10 from the checkpoint");
}

#[test]
fn one_mistyped_path_among_good_ones_costs_the_report_no_row() {
    for flags in ["", "--checkpoint new", "--total-time 1m"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.txt", list(2)).write("b.txt", list(3)).run("solve a.txt b.txt --report r.csv").exits(0);
        sandbox.run(&format!("solve a.txt b.tx --report r.csv {flags}")).exits(2).says("b.tx");
        assert_eq!(sandbox.column("r.csv", "source"), ["a.txt", "a.txt", "b.tx", "b.txt", "b.txt", "b.txt"], "{flags}");
    }
}

#[test]
fn a_source_that_is_marked_as_text_keeps_its_row_when_another_file_is_retried() {
    let sandbox = Sandbox::new();
    sandbox.write("=a;-b.txt", PUZZLE).write("c.txt", list(1));
    for inputs in ["=a;-b.txt c.txt", "c.txt", "=a;-b.txt"] {
        sandbox.run(&format!("solve {inputs} --report r.csv --checkpoint kept")).exits(0);
        assert_eq!(sandbox.report("r.csv").len(), 2, "{inputs}");
    }
}

#[test]
fn a_run_that_wants_less_leaves_the_work_of_one_that_wants_more() {
    let sandbox = Sandbox::new();
    let count = || sandbox.run("count p.txt --checkpoint kept --time-limit 300ms").exits(3);
    sandbox.write("p.txt", ".".repeat(81));
    count();
    assert_eq!(sandbox.run("count p.txt --checkpoint kept --limit 200").exits(0).stdout, "200+\n");
    count().says("it holds the work of backtracking");
}

#[test]
fn a_count_is_right_when_one_search_follows_another_of_the_same_method() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", format!("{}{}", ".".repeat(14), &PUZZLE[14..]));
    sandbox.run("count p.txt --checkpoint kept --split 1/7 --without deductions").exits(0);
    assert_eq!(sandbox.run("count p.txt --checkpoint kept").exits(0).stdout, "4486\n");
}

#[test]
fn a_changed_output_setting_is_honoured_under_a_checkpoint() {
    let sandbox = Sandbox::new();
    let pages = |per_page| {
        sandbox.run(&format!("solve p.txt -o a.pdf --checkpoint kept --per-page {per_page}")).exits(0);
        String::from_utf8_lossy(&fs::read(sandbox.path("a.pdf")).unwrap()).matches("/Parent").count()
    };
    sandbox.write("p.txt", list(4));
    assert_eq!([1, 4].map(pages), [4, 1]);
}

#[test]
fn two_shards_that_are_given_one_file_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", list(6));
    let shards = [1, 2].map(|shard| sandbox.start(&format!("solve p.txt -o a.txt --shard {shard}/2")));
    let mut codes = shards.map(|shard| shard.finish().code);
    codes.sort();
    assert_eq!(codes, [Some(0), Some(2)]);
    let answers: String = sandbox
        .files(".", ".txt")
        .iter()
        .filter(|name| name.starts_with("./a."))
        .map(|name| sandbox.read(name))
        .collect();
    assert_eq!(answers.lines().collect::<std::collections::HashSet<_>>().len(), 6);
}

#[test]
fn puzzles_in_an_output_folder_inside_the_input_are_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/old/a.txt", list(1));
    for command in ["convert", "solve"] {
        sandbox.run(&format!("{command} in -o in/old")).exits(2).says("in/old/a.txt is an input");
        for _ in 0..2 {
            sandbox.run(&format!("{command} in/ -o in/old/{command}")).exits(0);
        }
        fs::remove_dir_all(sandbox.path(&format!("in/old/{command}"))).unwrap();
    }
    assert_eq!(sandbox.read("in/old/a.txt").as_bytes(), list(1));
}

#[test]
fn an_extension_is_honoured_or_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", list(2)).write("in/b.csv", easy(3));
    sandbox.run("convert in -o book.pdf").exits(0);
    assert!(fs::read(sandbox.path("book.pdf")).unwrap().starts_with(b"%PDF"));
    sandbox.run("solve in -o all.npy").exits(0);
    assert_eq!(grids(&sandbox.path("all.npy")).len(), 3);
    for command in [
        "solve in -o a.csv.gz",
        "solve in --report r.xlsx",
        "count in -o n.png",
        "solve in -o a.png",
        "rate in -o r.json",
    ] {
        sandbox.run(command).exits(2).says("choose another extension");
    }
    sandbox.run("solve in/a.txt -o A.txt --report a.TXT").exits(2).says("would take both");
    sandbox.run("solve in/a.txt --checkpoint kept -o kept/lock").exits(2).says("a file of the checkpoint");
}
