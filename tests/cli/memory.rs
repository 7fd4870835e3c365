//! Limits on memory, whether stated or set by `ulimit`.
#![cfg(target_os = "linux")]

use monster_sudoku::formats::Format;

use crate::fixtures::puzzles;
use crate::support::Sandbox;

#[test]
fn limits_on_address_space_and_data_end_in_giving_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", puzzles(30, 0.3, 1, Format::Csv)).write("easy.csv", puzzles(30, 0.1, 1, Format::Csv));
    for limit in ["-v 320000", "-d 200000"] {
        let run = |arguments: &str| sandbox.run_shell(&format!("ulimit {limit}; exec \"$0\" {arguments} --threads 2"));
        run("solve a.csv -o out.csv --time-limit 3s").exits(3).says("gave-up");
        run("count a.csv --time-limit 3s").exits(3).says("gave-up");
        run("solve easy.csv -o out.csv").exits(0);
    }
}

#[test]
fn more_address_space_never_does_worse() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", puzzles(30, 0.1, 1, Format::Csv));
    // Left alone, the allocator maps 128 MiB or 1 GiB at its start, whichever just fits.
    for kilobytes in [100_000, 150_000, 170_000, 1_070_000, 1_090_000, 1_150_000] {
        sandbox.run_shell(&format!("ulimit -v {kilobytes}; exec \"$0\" solve a.csv -o out.csv --threads 2")).exits(0);
    }
}

#[test]
fn a_stated_limit_holds_for_arrays_and_for_narrow_boxes() {
    let sandbox = Sandbox::new();
    for (shape, file, megabytes) in
        [("60", "a.npy", 90), ("60", "a.npy", 70), ("2x1024", "b.npy", 50), ("2x1024", "b.npy", 60)]
    {
        if !sandbox.path(file).exists() {
            sandbox.run(&format!("generate --box {shape} --blanks 0.02 --bare -o {file}")).exits(0);
        }
        let flags = format!("--box {shape} -o out.npy --report r.csv --threads 2 --memory-limit {megabytes}M");
        let run = sandbox.run(&format!("solve {file} {flags}"));
        assert!(matches!(run.code, Some(0 | 3)), "{run:?}");
        let peak: u64 = sandbox.column("r.csv", "peak_rss_bytes")[0].parse().unwrap();
        assert!(peak <= megabytes << 20, "{shape} took {peak} bytes of {megabytes}M");
    }
}
