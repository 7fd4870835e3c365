//! `cargo bench`: measures the storage strategies and plain backtracking, then redraws every table and chart from
//! the CSV files in `results/`, those of `scripts/bench.py` included.

mod backtracking;
mod heap;
mod records;
mod report;
mod session;
mod storage;

use std::path::PathBuf;

use clap::Parser;
use regex::Regex;

use session::Session;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Args {
    /// Measure only the names that match, such as `bitsets/` or `/20$`, and keep the other rows
    filter: Option<Regex>,
    /// Measure nothing; only redraw the tables and charts
    #[arg(long)]
    redraw: bool,
    /// Run and check the small sizes once, and write nothing
    #[arg(long)]
    test: bool,
    /// The folder that holds results/, and the README.md and docs/ to update
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_MANIFEST_DIR"))]
    root: PathBuf,
    /// Passed by `cargo bench` and not by `cargo test`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let smoke = args.test || !args.bench;
    if !args.redraw {
        let mut session = Session::new(args.filter, (!smoke).then(|| args.root.join("results")));
        storage::measure(&mut session)?;
        backtracking::measure(&mut session)?;
    }
    if smoke { Ok(()) } else { report::redraw(&args.root) }
}
