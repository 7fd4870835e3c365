//! The `rate` command.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use monster_sudoku::batch::{Goal, Job};

use super::batch::RunFlags;
use super::{Exit, Failure};

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the CSV here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(args: Args, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let mut job = Job::default();
    (job.inputs, job.output, job.goal, job.stop) = (args.paths, args.output, Goal::Rate, stop);
    args.run.run(job)
}
