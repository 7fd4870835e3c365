//! `report`: its figures, shards, files that a spreadsheet has saved, and names.

use crate::support::{PUZZLE, Sandbox};

const HEADER: &str = "source,index,name,box_rows,box_cols,blanks,status,unique,method,\
    read_s,solve_s,write_s,total_s,threads,peak_rss_bytes,seed,version";
const ROWS: &str = "\
a.csv,1,,10,10,1000,solved,yes,singles,0.000100,0.004000,0.000100,0.004200,1,20000000,0,0.1.0
a.csv,2,,10,10,1000,solved,yes,singles,0.000100,0.002000,0.000100,0.002200,1,21000000,0,0.1.0
a.csv,3,,10,10,5000,solved,unknown,annealing,0.000100,1.234000,0.000100,1.234200,1,90000000,0,0.1.0
a.csv,4,,10,10,4000,gave-up,unknown,,0.000100,60.000000,0.000100,60.000200,1,95000000,0,0.1.0
b.txt,1,,3,3,41,solved,yes,deductions,0.000010,0.000020,0.000010,0.000040,1,96000000,0,0.1.0
b.txt,2,,,,,error,unknown,,0.000010,0.000000,0.000000,0.000010,1,96000000,0,0.1.0
";
const BY_BOX: &str = "\
box,report,puzzles,solved,median_s,slowest_s,peak_bytes,threads,speed_up
3,r,1,1,0.0000200,0.0000200,96000000,1,
10,r,4,3,0.0040000,1.2340000,95000000,1,
(error),r,1,0,,,96000000,1,
";

fn report() -> String {
    format!("{HEADER}\n{ROWS}")
}

/// The first cells of each row of a summary.
fn starts(sandbox: &Sandbox, arguments: &str, cells: usize) -> Vec<String> {
    let csv = sandbox.run(&format!("report {arguments} --to csv")).exits(0).stdout;
    csv.lines().skip(1).map(|line| line.split(',').take(cells).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_released_report_is_summed_up_by_each_key() {
    let sandbox = Sandbox::new();
    sandbox.write("r.csv", report()).run("report r.csv -o out.csv").exits(0);
    assert_eq!(sandbox.read("out.csv"), BY_BOX);
    assert_eq!(starts(&sandbox, "r.csv --by blanks", 4), ["0.1 r 2 2", "0.4 r 1 0", "0.5 r 2 2", "(error) r 1 0"]);
    let methods = ["annealing r 1", "deductions r 1", "singles r 2", "(error) r 1", "(gave-up) r 1"];
    assert_eq!(starts(&sandbox, "r.csv --by method", 3), methods);
    assert_eq!(starts(&sandbox, "r.csv --by box,blanks", 2)[..3], ["3 0.5", "10 0.1", "10 0.4"]);
    sandbox.run("report r.csv -o out.md").exits(0);
    assert!(sandbox.read("out.md").contains("| 10 | 4 | 3 | 4 ms | 1.23 s | 95 MB | 1 |\n"));
    let table = sandbox.pipe("report -", report()).exits(0).stdout;
    assert!(table.lines().any(|line| line.split_whitespace().eq("10 │ 4 3 4 ms 1.23 s 95 MB 1".split(' '))), "{table}");
}

#[test]
fn a_resumed_puzzle_counts_every_attempt_and_its_own_memory() {
    let added = "rules,proved_cells,best_holes,attempts,cumulative_solve_s,puzzle_peak_bytes,replayed";
    let row = "a.csv,1,,10,10,5000,solved,unknown,annealing,0,0.1,0,0.1,2,90000000,0,0.2.0,classic,0,0,2,60.1,700,yes";
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", report()).write("new.csv", format!("{HEADER},{added}\n{row}\n"));
    assert_eq!(starts(&sandbox, "new.csv", 7), ["10 new 1 1 60.1000000 60.1000000 700"]);
    sandbox.run("report new.csv").says("1 of the rows came from a checkpoint");
    assert!(starts(&sandbox, "old.csv new.csv", 7).contains(&"10 new 1 1 60.1000000 60.1000000 90000000".to_owned()));
}

#[test]
fn a_ratio_is_over_the_puzzles_that_both_runs_solved() {
    let faster = report().replace("0.004000", "0.001000").replace("0.002000", "0.000500").replace(",1,2", ",6,2");
    let sandbox = Sandbox::new();
    sandbox.write("t1.csv", report()).write("t6.csv", faster.replace("5000,solved", "5000,gave-up"));
    assert_eq!(starts(&sandbox, "t1.csv t6.csv", 9)[3], "10 t6 4 2 0.0007500 0.0010000 95000000 6 4.0000");
    assert!(sandbox.run("report t1.csv t6.csv").exits(0).stdout.contains("1–6     4.00×"));
}

#[test]
fn shards_are_merged_and_a_missing_one_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", format!("{PUZZLE}\n").repeat(7));
    for (shard, name) in [(1, "x"), (2, "y"), (3, "z")] {
        sandbox.run(&format!("solve list.txt --shard {shard}/3 --report r{shard}.csv")).exits(0);
        let text = sandbox.read(&format!("r{shard}.csv"));
        sandbox.write(&format!("lettered/{name}.csv"), &text);
    }
    // As macOS leaves beside each file on a shared disk.
    sandbox.write("lettered/._x.csv", [0, 5, 22, 7]);
    for reports in ["r3.csv r1.csv r2.csv", "lettered"] {
        assert!(!sandbox.run(&format!("report {reports}")).says("3 reports were merged").stderr.contains("warning"));
        assert!(starts(&sandbox, reports, 4)[0].ends_with(" 7 7"));
    }
    assert!(sandbox.run("report r1.csv r2.csv").exits(0).says("missing shard 3 of 3").stdout.contains("(incomplete)"));
    sandbox.run("report r2.csv").says("missing shard 1, shard 3 of 3");
    assert_eq!(starts(&sandbox, "r1.csv r2.csv --separate", 3), ["3 r1 3", "3 r2 2"]);
}

fn shard_of(source: &str, status: &str, shard: &str) -> String {
    format!("{HEADER},shard\n{source},1,,3,3,41,{status},yes,singles,0,0.5,0,0.5,1,9,0,0.1.0,{shard}\n")
}

#[test]
fn only_reports_that_say_so_are_shards_and_two_runs_stay_apart() {
    let (sandbox, of) = (Sandbox::new(), |source, shard| shard_of(source, "solved", shard));
    for (names, shards) in [(["x.csv", "y.csv"], ["1 of 3", "2 of 3"]), (["s-1-of-3.csv", "s-2-of-3.csv"], ["", ""])] {
        sandbox.write(names[0], of("a", shards[0])).write(names[1], of("b", shards[1]));
        for flag in ["", "--merge"] {
            sandbox.run(&format!("report {} {flag}", names.join(" "))).exits(0).says("missing shard 3 of 3");
        }
    }
    sandbox.write("z.csv", format!("{HEADER},shard\n"));
    assert_eq!(starts(&sandbox, "x.csv y.csv z.csv", 3), ["3 * 2"]);
    sandbox.write("r1.csv", of("a", "")).write("r2.csv", of("b", ""));
    assert_eq!(starts(&sandbox, "r1.csv r2.csv", 3), ["3 r1 1", "3 r2 1"]);
    // The second run has the shard that the first lacks.
    sandbox
        .write("t1/2.csv", of("b", "2 of 2"))
        .write("t6/1.csv", of("a", "1 of 2"))
        .write("t6/2.csv", of("b", "2 of 2"));
    assert_eq!(starts(&sandbox, "t1 t6", 5), ["3 2 (incomplete) 1 1 0.5000000", "3 * 2 2 0.5000000"]);
}

#[test]
fn a_merge_keeps_every_column_and_the_best_row_of_each_puzzle() {
    let sandbox = Sandbox::new();
    let european = report().replace(',', ";").replace('.', ",").replace(",csv", ".csv").replace(",txt", ".txt");
    sandbox.write("r.csv", european.replace("0,1,0", "0.1.0"));
    assert_eq!(sandbox.run("report r.csv --merge").exits(0).stdout, report());

    let row = |index, status| {
        format!("a.csv,{index},,10,10,4000,{status},unknown,gone,0.000000,7.000000,0.000000,7.000000,1,9,0,0.2.0")
    };
    let [lesser, better, later] =
        [row(3, "gave-up"), row(4, "solved"), row(9, "solved")].map(|row| row + ",\"x,windoku\",\"a \"\"b\"\"\"");
    sandbox.write("new.csv", format!("{HEADER},rules,message\n{later}\n{lesser}\n{better}\n"));
    sandbox.run("report r.csv new.csv --merge -o all.csv").exits(0).says("2 of the rows").says("puzzle 8 of \"a.csv\"");
    let old: Vec<String> = ROWS.lines().map(|line| format!("{line},,\n")).collect();
    let expected = format!("{HEADER},rules,message\n{}{better}\n{later}\n{}", old[..3].concat(), old[4..].concat());
    assert_eq!(sandbox.read("all.csv"), expected);
    assert!(starts(&sandbox, "all.csv --by method", 3).contains(&"gone all 2".to_owned()));
    sandbox.run("report r.csv --merge -o all.svg").exits(2).says("only CSV");
}

#[test]
fn a_map_gives_the_share_solved_and_the_median_time_of_each_report() {
    let sandbox = Sandbox::new();
    sandbox.write("r.csv", report()).write("<s>.csv", report().replacen("1000,solved", "1000,gave-up", 1));
    let tables = sandbox.run("report r.csv <s>.csv --map --to md").exits(0).stdout;
    assert!(
        tables.contains("| Box | 10% | 40% | 50% |\n|---|---|---|---|\n| 10 | 100% in 3 ms | 0% | 100% in 1.23 s |")
    );
    assert!(tables.contains("| 10 | 50% in 2 ms | 0% | 100% in 1.23 s |\n| 3 |  |  | 100% in 20 µs |"));
    sandbox.run("report r.csv <s>.csv --map -o map.svg").exits(0);
    let map = sandbox.read("map.svg");
    assert!([">&lt;s&gt;<", ">3 ms<", ">2 ms<", ">10 (100×100)<"].iter().all(|text| map.contains(text)), "{map}");
    assert!(sandbox.run("report r.csv --map --by method --to svg").exits(0).stdout.contains(">annealing<"));
}

#[test]
fn a_report_that_a_spreadsheet_saved_reads_the_same() {
    let european = report().replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    for (line, row) in report().lines().zip(1..) {
        for (cell, col) in line.split(',').zip(0..) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, col, number).unwrap(),
                Err(_) => sheet.write(row, col, cell).unwrap(),
            };
        }
    }
    for saved in [
        format!("\u{feff}sep=;\r\n{european}").replace("1,234000", "1,234").into_bytes(),
        format!("My run,,\n\n{}\n,,,\n", report().to_uppercase()).replace("0.000020", "2.00E-05").into_bytes(),
        report().replace("95000000", "\"95,000,000\"").trim_end().into(),
        format!("\u{feff}{}", report().replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        workbook.save_to_buffer().unwrap(),
    ] {
        let run = Sandbox::new().write("r.csv", &saved).run("report r.csv --to csv").exits(0);
        assert_eq!(run.stdout, BY_BOX, "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn bad_input_is_named_and_nothing_is_overwritten() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        (String::new(), "it is empty"),
        (PUZZLE.to_owned(), "not a report"),
        (format!("{HEADER}\n"), "no puzzles"),
        (report().replace("solve_s", "time"), "the column `solve_s` is missing"),
        (report().replace("1.234000", "#####"), "line 4: `solve_s` is \"#####\""),
    ] {
        sandbox.write("r.csv", text).write("out.md", "kept").run("report r.csv -o out.md").exits(2).says(cause);
        assert_eq!(sandbox.read("out.md"), "kept");
    }
    sandbox.write("r.csv", report() + "b.txt,3,,3,3,41,solved,yes,deductions,0.000010,0.0");
    assert_eq!(sandbox.run("report r.csv --to csv").exits(0).says("line 8 is cut short").stdout, BY_BOX);
    sandbox.write("none/a.txt", "").run("report none").exits(2).says("no .csv file");
    sandbox.run("report r.csv -o r.csv").exits(2).says("is an input");
    sandbox.run("report r.csv -o r.png").exits(2).says(".svg");
}

#[test]
fn names_stay_text_in_every_output() {
    let sandbox = Sandbox::new();
    sandbox.write("r.csv", report()).write("=1+1<b>|&.csv", report().replace("annealing", "@x\u{1b}[2j"));
    let shown = |to: &str| sandbox.run(&format!("report r.csv =1+1<b>|&.csv --by method --to {to}")).exits(0).stdout;
    assert!(shown("csv").contains("\n'@x [2j,'=1+1<b>|&,"));
    assert!(shown("md").contains("| =1+1&#60;b>&#124;&#38;: Puzzles |"));
    assert!(shown("svg").contains(">=1+1&lt;b&gt;|&amp;, @x [2j</text>"));
    assert!(!shown("table").contains('\u{1b}'));
}

#[test]
fn a_ladder_goes_through_a_batch_to_a_chart_that_marks_the_unsolved() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("ladder")).unwrap();
    for size in [4, 6, 8] {
        sandbox.run(&format!("generate --box {size} --blanks 0.1 --count 3 --seed 1 -o ladder/{size}.csv")).exits(0);
    }
    sandbox.run("solve ladder -o answers --report new.csv").exits(0);
    assert_eq!(starts(&sandbox, "new.csv", 4), ["4 new 3 3", "6 new 3 3", "8 new 3 3"]);
    sandbox.run("report new.csv -o times.svg").exits(0);
    let chart = sandbox.read("times.svg");
    assert!([4, 6, 8].iter().all(|size| chart.contains(&format!(">{size}</text>"))) && !chart.contains("unsolved"));
    assert!(sandbox.write("r.csv", report()).run("report r.csv --to svg").exits(0).stdout.contains("unsolved"));
}
