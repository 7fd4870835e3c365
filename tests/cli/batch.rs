//! `solve` on many puzzles: order, folders, reports and shards.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use monster_sudoku::formats::Format;

use crate::fixtures::{easy, endless, list, puzzles, wait_until};
use crate::support::{ANSWER, PUZZLE, Run, Sandbox};

#[test]
fn results_keep_the_input_order_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let parts = [puzzles(3, 0.6, 700, Format::Csv), puzzles(4, 0.5, 20, Format::Csv), easy(10), easy(5), easy(2)];
    for (number, part) in parts.iter().enumerate() {
        sandbox.write(&format!("in/{number}.csv"), part);
    }
    sandbox.write("all.csv", parts.join(&b'\n'));
    for (arguments, input) in
        [("in --threads 1", ""), ("in --threads 5", ""), ("- --threads 3", &sandbox.read("all.csv"))]
    {
        sandbox.write("answers.csv", sandbox.pipe(&format!("solve {arguments} --report r.csv"), input).exits(0).stdout);
        sandbox.assert_answers("all.csv", "answers.csv");
        assert_eq!(sandbox.report("r.csv").len(), 723);
    }
}

#[test]
fn small_puzzles_run_side_by_side_and_large_or_lone_ones_get_the_pool() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", easy(4)).write("in/b.csv", easy(5)).write("in/c.csv", easy(10));
    sandbox.run("solve in --threads 4 --report r.csv").exits(0);
    assert_eq!(sandbox.column("r.csv", "threads"), ["1", "1", "4"]);
    sandbox.run("solve in/b.csv --threads 4 --report r.csv").exits(0);
    assert_eq!(sandbox.column("r.csv", "threads"), ["4"]);
}

#[test]
fn same_named_inputs_keep_apart_and_no_input_is_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("x/a.csv", easy(3)).write("y/a.csv", easy(4)).write("y/b.csv", easy(5));
    sandbox.run("solve x y -o out").exits(0);
    for (puzzle, answer) in [("x/a.csv", "out/x/a.csv"), ("y/a.csv", "out/y/a.csv"), ("y/b.csv", "out/b.csv")] {
        sandbox.assert_answers(puzzle, answer);
    }
    for flags in ["y -o y", "y/a.csv -o ./y/a.csv", "y/a.csv -o y", "y --report y/a.csv", "x y -o ."] {
        sandbox.run(&format!("solve {flags}")).exits(2).says("would be overwritten");
    }
    assert_eq!(sandbox.read("y/a.csv").as_bytes(), easy(4));
    sandbox.write("plain", "").run("solve x y -o plain").exits(2).says("need a folder");
}

#[test]
fn standard_output_may_not_lead_back_into_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE);
    for arguments in [
        "solve in",
        "solve in/a.txt -o -",
        "solve in -o out --report -",
        "count in --list",
        "explain in/a.txt",
        "convert in/a.txt",
        "check in",
        "check - --puzzle in/a.txt",
    ] {
        let input = File::options().append(true).open(sandbox.path("in/a.txt")).unwrap();
        Run::from(sandbox.command(arguments).stdout(input).output().unwrap()).exits(2).says("in/a.txt is an input");
    }
    assert_eq!(sandbox.read("in/a.txt"), PUZZLE);
}

#[test]
fn the_report_and_the_results_need_a_place_each_however_it_is_spelled() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE);
    for flags in ["-o r --report r", "-o in/../r --report r", "-o in/../out/ --report out/a.txt", "--report -"] {
        sandbox.run(&format!("solve in/a.txt {flags}")).exits(2).says("both a result and the report");
    }
    let report = sandbox.run("solve in -o out --report -").exits(0).stdout;
    assert!(report.starts_with("source,index,") && report.contains("\nin/a.txt,1,"), "{report}");
}

#[test]
fn reports_in_the_input_folder_do_not_change_how_shards_are_dealt() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/b.txt", PUZZLE);
    for (shard, source) in [(1, "in/a.txt"), (2, "in/b.txt")] {
        sandbox.run(&format!("solve in -o in/out --shard {shard}/2 --report in/{shard}.csv")).exits(0);
        assert_eq!(sandbox.column(&format!("in/{shard}.csv"), "source"), [source]);
    }
}

#[test]
fn what_a_job_wrote_into_its_input_folder_is_not_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/.hidden", "junk");
    for _ in 0..2 {
        sandbox.run("solve in -o in/out --report in/r.csv --checkpoint in/kept").exits(0);
        assert_eq!(sandbox.column("in/r.csv", "source"), ["in/a.txt"]);
    }
}

#[test]
fn a_bad_puzzle_file_or_destination_costs_only_its_own_row() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", format!("{PUZZLE}\n{}\n{PUZZLE}\n", &PUZZLE[1..])).write("in/b.txt", [0, 159, 146]);
    sandbox.write("in/c.txt", PUZZLE).write("out/c.txt/in-the-way", "").write("in/d.txt", PUZZLE);
    sandbox.run("solve in -o out --report r.csv").exits(2).says("in/a.txt: line 2").says("in/b.txt").says("out/c.txt");
    assert_eq!(sandbox.column("r.csv", "status"), ["solved", "error", "solved", "error", "error", "solved"]);
    assert_eq!(sandbox.read("out/a.txt"), format!("{ANSWER}\n # error\n{ANSWER}\n"));
    assert_eq!(sandbox.files("out", ""), ["out/a.txt", "out/c.txt", "out/d.txt"]);
}

#[test]
fn the_report_has_its_columns_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("=a,\"b\".txt", format!("name,puzzle\n@SUM(1),{PUZZLE}\n"));
    sandbox.run("solve =a,\"b\".txt --report r.csv --unique --seed 9 --threads 1").exits(0);
    let expected = "source,index,name,box_rows,box_cols,blanks,status,unique,method,read_s,solve_s,write_s,total_s,\
        threads,peak_rss_bytes,seed,version,rules,proved_cells,best_holes,attempts,cumulative_solve_s,\
        puzzle_peak_bytes,replayed,message,settings\n\"'=a,\"\"b\"\".txt\",1,'@SUM(1),3,3,58,solved,yes,backtracking,";
    assert!(sandbox.read("r.csv").starts_with(expected), "{}", sandbox.read("r.csv"));
    let row = &sandbox.report("r.csv")[0];
    let seconds = |column: &str| row[column].parse::<f64>().unwrap();
    assert!((seconds("read_s") + seconds("solve_s") + seconds("write_s") - seconds("total_s")).abs() < 1e-5);
    assert_eq!([&row["threads"], &row["seed"], &row["version"]], ["1", "9", env!("CARGO_PKG_VERSION")]);
}

#[test]
fn a_list_of_rules_is_one_cell_of_a_report_and_of_a_rating() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3 --rules x,windoku --seed 1 -o p.csv").exits(0);
    for command in ["solve p.csv --report r.csv", "rate p.csv -o r.csv"] {
        sandbox.run(command).exits(0);
        assert_eq!(sandbox.column("r.csv", "rules"), ["x,windoku"]);
    }
}

#[test]
fn times_have_six_decimals() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", list(256)).run("solve list.txt --report r.csv").exits(0);
    assert!(sandbox.column("r.csv", "total_s").iter().all(|time| time.split_once('.').unwrap().1.len() == 6));
}

#[test]
fn rows_and_answers_reach_the_disk_while_the_batch_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", PUZZLE).write("in/b.csv", endless());
    let _solve = sandbox.start("solve in -o out --report r.csv");
    wait_until(|| sandbox.path("r.csv").exists() && sandbox.read("r.csv").contains(",solved,"));
    sandbox.assert_answers("in/a.txt", "out/a.txt");
}

#[test]
fn an_input_truncated_while_it_is_read_keeps_the_finished_results() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.txt", format!("{PUZZLE}\n").repeat(50_000)).write("in/b.txt", PUZZLE);
    // The batch waits on its full output pipe, long before the end of the list.
    let mut solve = sandbox.start("solve in --report r.csv --threads 1");
    solve.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    sandbox.write("in/a.txt", "");
    let answers = solve.finish().exits(2).says("truncated").stdout.matches(&ANSWER[1..]).count();
    let statuses = sandbox.column("r.csv", "status");
    assert!(answers > 256 && statuses.iter().filter(|&status| status == "solved").count() == answers);
    assert_eq!(statuses[statuses.len() - 2..], ["error", "solved"]);
}

#[test]
fn shards_cover_every_puzzle_once_and_share_their_folders() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.csv", easy(4)).write("in/b.txt", list(10)).write("in/c.csv", easy(5));
    for shards in [2, 5] {
        let mut seen = Vec::new();
        for shard in 1..=shards {
            sandbox
                .run(&format!("solve in -o {shards} --shard {shard}/{shards} --report r.csv --checkpoint kept"))
                .exits(0);
            seen.extend(sandbox.report("r.csv").iter().map(|row| format!("{} {}", row["source"], row["index"])));
        }
        assert_eq!((seen.len(), seen.iter().collect::<BTreeSet<_>>().len()), (12, 12));
        sandbox.assert_answers("in/c.csv", &format!("{shards}/c.csv"));
    }
    sandbox.assert_answers("in/b.txt", "2/b.txt");
    assert_eq!(
        sandbox.files("5", "-of-5.txt").iter().map(|name| sandbox.read(name).lines().count()).sum::<usize>(),
        10
    );
    for shard in ["0/2", "3/2", "2"] {
        sandbox.run(&format!("solve in --shard {shard}")).exits(2);
    }
}
