//! Solves a folder within ten hours, with a report and a checkpoint. Run again, it carries on.
//!
//! `cargo run --release --example overnight -- puzzles work`

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use monster_sudoku::batch::{Event, Job};

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [puzzles, work] = &paths[..] else { return Err("give a folder of puzzles, and one to work in".into()) };
    std::fs::create_dir_all(work)?;

    let mut job = Job::default();
    (job.inputs, job.output) = (vec![puzzles.clone()], Some(work.join("answers")));
    (job.report, job.checkpoint) = (Some(work.join("report.csv")), Some(work.join("checkpoint")));
    job.total_time = Some(Duration::from_secs(10 * 3600));
    job.run(&|event| match event {
        Event::Rows(source, rows) => {
            rows.iter().for_each(|row| println!("{source} {}: {}", row.index, row.verdict.name()))
        }
        Event::Failure(failure) => eprintln!("{failure}"),
        _ => (),
    })?;
    Ok(())
}
