//! `cargo bench`: measures the storage strategies and plain backtracking, then redraws every table and chart from
//! the CSV files in `results/`, those of `scripts/bench.py` included.

mod args;
mod backtracking;
mod heap;
#[path = "../src/cli/quantities.rs"]
mod quantities;
mod records;
mod report;
mod sampler;
mod session;
mod storage;

use std::process::ExitCode;

use clap::Parser;
use monster_sudoku::batch::summary::figures;

use args::Args;
use session::Session;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let Err(cause) = run(&Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {cause}");
    ExitCode::from(2)
}

fn run(args: &Args) -> Result<()> {
    if !args.redraw {
        let mut cases = storage::cases(args)?;
        if !args.chooses_puzzles() {
            cases.extend(backtracking::cases(args.seed)?);
        }
        let example = cases.first().map(|case| case.name.clone()).unwrap_or_default();
        cases.retain(|case| args.filter.as_ref().is_none_or(|filter| filter.is_match(&case.name)));
        // The filter of `cargo test` is meant for other targets.
        if let Some(filter) = args.filter.as_ref().filter(|_| cases.is_empty() && args.bench) {
            return Err(format!("no row matches `{filter}`. Rows have names like `{example}`; see --list").into());
        }
        if args.list {
            cases.iter().for_each(|case| println!("{}", case.name));
            return Ok(());
        }
        Session::new(args)?.run(cases)?;
    }
    if args.is_smoke() { Ok(()) } else { report::redraw(&args.root) }
}
