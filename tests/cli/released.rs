//! What scripts written against release 0.1.0 (commit cd313d5) rely on. The expected values came from that release.

use crate::support::{PUZZLE, Sandbox};

/// The CRC-32 of what `generate` prints, for each way of digging and each level.
const PUZZLES: &[(&str, u32)] = &[
    ("--box 2 --count 20 --seed 0", 0x2f7c_f32d),
    ("--box 2x3 --count 5 --seed 2", 0x801d_97b6),
    ("--box 3x2 --difficulty intersections --seed 2", 0x939d_3bd6),
    ("--box 2x3 --difficulty search --seed 3", 0x7329_7830),
    ("--box 3 --count 20 --seed 18446744073709551615", 0x902b_b8d3),
    ("--box 3 --difficulty intersections --count 5 --seed 2", 0xdbc6_636d),
    ("--box 3 --difficulty subsets --count 5 --seed 2", 0xd00b_a7ba),
    ("--box 3 --difficulty search --count 5 --seed 2", 0x324f_1b7d),
    ("--box 3x4 --difficulty subsets --count 2 --seed 4", 0x2178_df0b),
    ("--box 4 --difficulty search --seed 5", 0x6213_fd0c),
    ("--box 5 --seed 6", 0x9708_86bb),
    ("--box 5 --difficulty intersections --seed 6", 0xfce6_a55e),
    ("--box 6 --difficulty intersections --seed 7", 0x6252_2b30),
    ("--box 5x6 --difficulty subsets --seed 7", 0x5f48_c549),
    ("--box 6 --difficulty search --seed 7", 0x0e11_ee1a),
    ("--box 7 --count 2 --seed 8", 0x169a_a009),
    ("--box 2x40 --seed 8", 0xb25f_3e2f),
    ("--box 20x21 --seed 8", 0xdcd1_f24c),
    ("--box 3 --blanks 0.6 --count 50 --seed 9", 0x75c4_1881),
    ("--box 4x7 --blanks 0 --seed 9", 0x3c29_786b),
    ("--box 27 --blanks 0.1 --seed 9", 0xeeb9_03cc),
];

#[test]
fn seeds_give_the_same_puzzles() {
    for (&(flags, expected), threads) in PUZZLES.iter().flat_map(|pin| [(pin, 1), (pin, 5)]) {
        let mut crc = flate2::Crc::new();
        crc.update(Sandbox::new().run(&format!("generate {flags} --threads {threads}")).exits(0).stdout.as_bytes());
        assert_eq!(crc.sum(), expected, "{flags} on {threads} threads");
    }
}

#[test]
fn every_flag_is_still_taken() {
    let (sandbox, read) = (Sandbox::new(), "--box 3 --first-symbol 1 --layout line --threads 2");
    let limits = "--time-limit 1h --memory-limit 1G";
    sandbox.write("p.txt", PUZZLE);
    for command in [
        format!("solve p.txt --output a.txt --to line --unique --seed 1 --quiet {limits} {read}"),
        "solve p.txt -o b.txt -q --report r.csv --checkpoint kept --shard 1/2".into(),
        format!("count p.txt --limit 2 --list --output c.txt --to line --quiet {limits} {read}"),
        "count p.txt --list -o d.txt -q".into(),
        format!("check a.txt --puzzle p.txt {read}"),
        format!("convert p.txt --output e.txt --to grid {read}"),
        "generate --box 3 --difficulty singles --count 2 --solution f.txt --output g.txt --to line".into(),
        format!("explain p.txt --steps 1 --probe 6,r9,b8 --index 1 --output h.txt --to json {read}"),
        "completions bash".into(),
        "man".into(),
    ] {
        sandbox.run(&command).exits(0);
    }
}

#[test]
fn report_columns_keep_their_places() {
    let report = Sandbox::new().pipe("solve - --unique --seed 5 --threads 1 -o a.txt --report -", PUZZLE).exits(0);
    let [header, row] = [0, 1].map(|line| Vec::from_iter(report.stdout.lines().nth(line).unwrap().split(',')));
    assert_eq!(
        header[..17].join(","),
        "source,index,name,box_rows,box_cols,blanks,status,unique,method,\
        read_s,solve_s,write_s,total_s,threads,peak_rss_bytes,seed,version"
    );
    assert_eq!((row[..9].join(","), row[13], row[15]), ("stdin,1,,3,3,58,solved,yes,backtracking".into(), "1", "5"));
}
