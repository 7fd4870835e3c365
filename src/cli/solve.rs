//! The `solve` command.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use monster_sudoku::batch::{Event, Job, Shard};

use super::flags::say_if_withheld;
use super::limits::LimitFlags;
use super::progress::{Progress, Step};
use super::summary::Summary;
use super::{Exit, Failure, OutputFlags, ReadFlags, Threads};

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// Files, folders, or - for standard input. With a folder or several files, OUT is a folder
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    /// Prove that the answer is the only one, or name a cell where a second differs
    #[arg(long)]
    unique: bool,
    #[command(flatten)]
    threads: Threads,
    /// Seed for the methods that guess. With --threads 1, one seed always gives the same answer
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    limits: LimitFlags,
    /// Write a CSV row for each puzzle as results arrive; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    report: Option<PathBuf>,
    /// Keep progress in this folder, so that the same command carries on after a stop or a kill
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// Do only part I of N of the work, as in 2/8
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print no progress, notes or summary; problems are still reported
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    read: ReadFlags,
}

pub(super) fn run(args: Args, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let started = Instant::now();
    args.limits.prepare_process();
    args.threads.start()?;
    let uses_stdout = args.output.path() == "-" || args.report.as_deref().is_some_and(|report| report == "-");
    let mut job = Job::default();
    (job.inputs, job.read, job.output, job.format) =
        (args.paths, args.read.options(), args.output.output, args.output.to);
    (job.report, job.checkpoint, job.shard, job.stop) =
        (args.report, args.checkpoint, args.shard.unwrap_or_default(), stop);
    job.solve = args.limits.options();
    (job.solve.seed, job.solve.unique) = (args.seed, args.unique);

    let progress = Progress::start(args.quiet, uses_stdout);
    let summary = Mutex::new(Summary::new(args.unique));
    let with_summary =
        |change: &dyn Fn(&mut Summary)| change(&mut summary.lock().unwrap_or_else(PoisonError::into_inner));
    job.run(&|event| match event {
        Event::Reading(source) => progress.begin(source, Step::Reading),
        Event::Solving(label, monitor) => progress.begin(label, Step::Solving(monitor.clone())),
        Event::Writing(source) => progress.begin(source, Step::Writing),
        Event::Rows(source, rows) => {
            progress.add_done(rows.len());
            with_summary(&|summary| summary.add(source, rows).iter().for_each(|problems| progress.say(problems)));
        }
        Event::Withheld(grids) => with_summary(&|summary| summary.withheld += grids),
        Event::Note(note) => progress.note(&format!("note: {note}")),
        Event::Warning(warning) => progress.say(&format!("warning: {warning}")),
        Event::Failure(failure) => with_summary(&|summary| progress.say(&summary.add_failure(failure))),
        Event::OutputClosed => with_summary(&|summary| summary.exit = Exit::CLOSED_PIPE),
        Event::Idle => progress.idle(),
        _ => {}
    })?;
    drop(progress);

    let summary = summary.into_inner().unwrap_or_else(PoisonError::into_inner);
    if !args.quiet && summary.exit != Exit::CLOSED_PIPE {
        say!("{}", summary.describe(started.elapsed()));
    }
    say_if_withheld(summary.withheld);
    if super::signals::received().is_some() {
        match job.checkpoint {
            Some(_) => say!("Stopped by a signal. The same command carries on from the checkpoint"),
            None => say!("Stopped by a signal. The results so far are saved; --checkpoint would let a run carry on"),
        }
    }
    Ok(summary.exit)
}
