//! `explain`.

use std::io::Read;

use calamine::{Reader, Xlsx, open_workbook};
use serde_json::{Value, json};

use crate::support::{ANSWER, PUZZLE, Sandbox};

/// A 9×9 puzzle from its first rows.
fn rows(top: &[&str]) -> String {
    format!("{:.<81}", top.concat())
}

#[test]
fn a_hard_puzzle_is_solved_in_sentences_link_by_link() {
    let text = Sandbox::new().pipe("explain -", PUZZLE).exits(0).stdout;
    assert!(text.starts_with("1. hidden single: r2c5 is the only place for 5 in b2, so place 5 in r2c5\n"), "{text}");
    for part in ["\n    Suppose r", "(the last place in ", "(by forcing chain)\n        Suppose ", "\nSolved in "] {
        assert!(text.contains(part), "{part}");
    }
    assert!(text.contains(": nested forcing chains, rated 10.6.\n  naked single "));
    assert!(Sandbox::new().pipe("explain - --steps 1", PUZZLE).exits(0).stdout.contains("Stopped after 1 step,"));
    assert!(Sandbox::new().pipe("explain -", rows(&["123"])).exits(0).stdout.contains("two solutions differ at"));
}

#[test]
fn jsonl_has_a_trace_a_line_whose_hardest_step_is_the_rating() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3 --difficulty search --count 12 --seed 1 --to line -o p.txt").exits(0);
    sandbox.run("explain p.txt -o steps.jsonl").exits(0);
    sandbox.run("rate p.txt -o r.csv").exits(0);
    let traces: Vec<Value> = sandbox.read("steps.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let steps = |trace: &Value| trace["steps"].as_array().unwrap().clone();
    let hardest = |trace| steps(trace).iter().filter_map(|step| step["rating"].as_f64()).fold(0.0, f64::max);
    assert_eq!(
        sandbox.column("r.csv", "rating"),
        Vec::from_iter(traces.iter().map(|it| format!("{:.1}", hardest(it))))
    );
    assert_eq!(
        json!(sandbox.column("r.csv", "hardest")),
        Value::from_iter(traces.iter().map(|it| it["hardest"].clone()))
    );
    let chain = traces.iter().flat_map(steps).find(|step| step["technique"] == "forcing chain").unwrap();
    let (links, mut denied) = (chain["links"].as_array().unwrap(), chain["removed"][0].clone());
    denied["holds"] = json!(false);
    assert_eq!((&links[0]["from"], &links[links.len() - 1]["to"]), (&chain["assumed"][0], &denied));
}

#[test]
fn an_extension_that_cannot_be_honoured_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.pipe("explain - -o steps.png", ANSWER).exits(2).says(".png").says(".html");
    sandbox.pipe("explain - -o steps.html --probe 6,r9,b8", ANSWER).exits(2).says("probe");
    assert!(!sandbox.path("steps.png").exists() && !sandbox.path("steps.html").exists());
    for output in ["steps", "steps.TXT", "steps.trace --to text"] {
        sandbox.pipe(&format!("explain - -o {output}"), ANSWER).exits(0);
    }
}

#[test]
fn a_time_limit_gives_the_steps_so_far_and_a_lower_bound() {
    let (sandbox, hardest) =
        (Sandbox::new(), "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1");
    assert!(sandbox.pipe("explain - --time-limit 200ms", hardest).exits(3).stdout.contains("time limit"));
    sandbox.pipe("rate - --time-limit 200ms -o r.csv", hardest).exits(3);
    let row = &sandbox.report("r.csv")[0];
    assert!(row["status"] == "gave-up" && row["unique"] == "yes" && row["rating"].parse::<f64>().unwrap() >= 4.0);
}

#[test]
fn json_steps_replay_to_the_solution() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 3 --difficulty subsets --seed 1 --to line -o p.txt --solution s.txt").exits(0);
    sandbox.run("explain p.txt -o steps.json").exits(0);
    let report: Value = serde_json::from_str(&sandbox.read("steps.json")).unwrap();
    let (mut cells, steps) = (sandbox.read("p.txt").into_bytes(), report["steps"].as_array().unwrap());
    for placed in steps.iter().flat_map(|step| step["placed"].as_array().unwrap()) {
        let [row, col, symbol] = ["row", "col", "symbol"].map(|key| placed[key].as_u64().unwrap() as usize);
        cells[(row - 1) * 9 + col - 1] = b'0' + symbol as u8;
    }
    assert_eq!((cells, &report["status"]), (sandbox.read("s.txt").into_bytes(), &json!("solved")));
    let counted: u64 = report["counts"].as_object().unwrap().values().filter_map(Value::as_u64).sum();
    assert_eq!(counted, steps.len() as u64);
}

#[test]
fn several_puzzles_each_get_a_result_and_the_worst_sets_the_exit_code() {
    let sandbox = Sandbox::new();
    let wrong_guess = PUZZLE.replacen('.', "2", 1);
    sandbox.write(
        "all.txt",
        [ANSWER, &rows(&["11"]), &rows(&["12345678.", "........9"]), &wrong_guess, &rows(&["1"])].join("\n"),
    );
    let reports: Vec<Value> = serde_json::from_str(&sandbox.run("explain all.txt --to json").exits(1).stdout).unwrap();
    let statuses: Vec<_> = reports.iter().map(|report| &report["status"]).collect();
    assert_eq!(statuses, ["solved", "invalid", "no-solution", "no-solution", "needs-search"]);
    assert!(sandbox.run("explain all.txt").exits(1).says("r1c2").stdout.contains("== all.txt, puzzle 5 =="));
    assert!(sandbox.run("explain all.txt --index 3").exits(1).stdout.contains("r1c9 has no candidate"));
    sandbox.run("explain all.txt --index 6").exits(2).says("--index");
    sandbox.run("explain all.txt -o all.xlsx").exits(2).says("--index");
}

#[test]
fn an_unreadable_puzzle_keeps_its_place_and_is_not_hidden_by_an_index() {
    let sandbox = Sandbox::new();
    sandbox.write("all/a.txt", rows(&["1"])).write("all/b.txt", "no puzzle here").write("all/c.txt", ANSWER);
    let run = sandbox.run("explain all --to json").exits(2).says("b.txt");
    let reports: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(Vec::from_iter(reports.iter().map(|report| &report["status"])), ["needs-search", "error", "solved"]);
    for file in ["all/b.txt", "missing.txt"] {
        let plain = sandbox.run(&format!("explain {file}")).exits(2);
        assert_eq!(sandbox.run(&format!("explain {file} --index 2 -o steps.txt")).exits(2).stderr, plain.stderr);
    }
    assert!(!sandbox.path("steps.txt").exists());
}

#[test]
fn the_puzzle_is_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", PUZZLE).run("explain p.txt -o ./p.txt").exits(2);
    assert_eq!(sandbox.read("p.txt"), PUZZLE);
}

#[test]
fn a_signal_saves_the_steps_so_far() {
    let sandbox = Sandbox::new();
    sandbox.write("all.txt", format!("{}\n{}", rows(&["11"]), format!("{PUZZLE}\n").repeat(100_000)));
    let mut explain = sandbox.start("explain all.txt -o steps.json");
    // The clash in the first puzzle is the sign that work has begun.
    explain.child().stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let run = explain.end_with(libc::SIGTERM).exits(143);
    let reports: Vec<Value> = serde_json::from_str(&sandbox.read("steps.json")).unwrap();
    run.says(&format!("interrupted at all.txt, puzzle {}\n", reports.len()));
}

#[test]
fn a_probe_gives_each_verdict() {
    let pointing = rows(&[".........", "123......", "457......"]);
    let claiming = rows(&["...123457"]);
    for (puzzle, flags, code, verdict) in [
        (
            &pointing,
            "6,r1,b1",
            0,
            "By pointing: in b1, 6 is possible only in r1c1, r1c2, r1c3, all in r1, so remove 6 from r1c4,",
        ),
        (
            &claiming,
            "6,R1,B1",
            0,
            "By claiming: in r1, 6 is possible only in r1c1, r1c2, r1c3, all in b1, so remove 6 from r2c1,",
        ),
        (&pointing, "1,c2,b1", 0, "1 is already placed, in r2c1"),
        (&pointing, "6,b8,r9", 0, "on both sides"),
        (&pointing, "6,r1,b1 --steps 1", 0, "nothing left to remove"),
        (&rows(&["...123457", ".6......."]), "6,r1,b2", 1, "6 has no place at all in r1"),
    ] {
        let run = Sandbox::new().pipe(&format!("explain - --probe {flags}"), puzzle.as_str()).exits(code);
        assert!(run.stdout.contains(verdict), "{flags}: {}", run.stdout);
    }
    let run = Sandbox::new().pipe("explain - --probe 6,r1,b1 --to json", claiming).exits(0);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((&report["status"], &report["in_rest_of_line"]), (&json!("removes"), &json!([])));
    assert_eq!(report["step"]["removed"][0], json!({"row": 2, "col": 1, "symbol": 6}));
}

#[test]
fn a_bad_probe_says_what_would_do() {
    for (probe, message) in [
        ("6,r9,b1", "r9 does not meet b1; it meets b7, b8, b9"),
        ("6,c2,b2", "it meets b1, b4, b7"),
        ("6,r10,b1", "there is no r10"),
        ("0,r9,b8", "they run from 1 to 9"),
        ("6,r9,c8", "6,r9,b8"),
        ("6,r0,b1", "counting from 1"),
    ] {
        Sandbox::new().pipe(&format!("explain - --probe {probe}"), PUZZLE).exits(2).says(message);
    }
}

#[test]
fn symbols_are_spelled_as_in_the_puzzle() {
    let puzzle = format!("{:.<256}", "123456789ABCDEF");
    assert!(Sandbox::new().pipe("explain - --steps 1", puzzle.as_str()).exits(0).stdout.contains("place G in r1c16"));
    assert!(Sandbox::new().pipe("explain - --probe a,r1,b1", puzzle).exits(0).stdout.contains("A is already placed"));
    let clash = format!("{:.<256}", "123456789ABCDEGG");
    assert!(Sandbox::new().pipe("explain -", clash).exits(1).says(" G ").stdout.contains(" G "));
}

#[test]
fn a_workbook_has_an_index_and_the_candidates_before_each_step() {
    let sandbox = Sandbox::new();
    sandbox.pipe("explain - --steps 3 -o steps.xlsx", PUZZLE).exits(0);
    let mut book: Xlsx<_> = open_workbook(sandbox.path("steps.xlsx")).unwrap();
    assert_eq!(book.sheet_names(), ["Index", "Step 1", "Step 2", "Step 3", "End"]);
    let mut r4c3 = |sheet| {
        let text = book.worksheet_range(sheet).unwrap().get_value((10, 3)).unwrap().to_string();
        text.split_whitespace().collect::<String>()
    };
    assert_eq!([r4c3("Step 3"), r4c3("End")], ["26789", "67"]);

    sandbox.run("generate --box 6 -o large.csv").exits(0);
    sandbox.run("explain large.csv -o large.xlsx").exits(2).says("up to 25×25");
    assert!(!sandbox.path("large.xlsx").exists());
}

#[test]
fn the_memory_limit_covers_the_reading_and_a_workbook() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --box 5 --seed 1 -o p.csv").exits(0);
    sandbox.run("explain p.csv -o all.xlsx --memory-limit 60M").exits(3).says("fewer --steps");
    sandbox.run("explain p.csv -o some.xlsx --memory-limit 60M --steps 3").exits(0);
    sandbox.write("giant.csv", format!("{}0\n", "0,".repeat(3599)).repeat(3600));
    sandbox.run("explain giant.csv --memory-limit 30M -o steps.txt").exits(3).says("memory");
    assert!(!sandbox.path("steps.txt").exists(), "only a puzzle that was read gets a file");
}
