//! The `count` command.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use monster_sudoku::batch::{Goal, Job};

use super::batch::BatchFlags;
use super::{Exit, Failure};

#[derive(clap::Args, Debug)]
#[command(mut_arg("to", |to| to.requires("list")))]
pub(super) struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Stop at N solutions and print `N+`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Write the solutions themselves; their number then goes to standard error
    #[arg(long, conflicts_with_all = ["checkpoint", "total_time", "split"])]
    list: bool,
    #[command(flatten)]
    batch: BatchFlags,
}

pub(super) fn run(args: Args, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let mut job = Job::default();
    (job.inputs, job.stop) = (args.paths, stop);
    job.goal = if args.list { Goal::List(args.limit) } else { Goal::Count(args.limit) };
    args.batch.run(job)
}
