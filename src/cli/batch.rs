//! `solve`, `count` and `rate`, and what they share with `sweep`: flags, and telling the user how the job goes.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, atomic::AtomicBool};
use std::time::{Duration, Instant};

use monster_sudoku::Method;
use monster_sudoku::batch::{Event, Goal, Job, Shard};

use super::progress::{Progress, Step, locked};
use super::{Exit, Failure, LimitFlags, OutputFlags, ReadFlags, Threads, signals};
use super::{quantities::parse_time, summary::Summary};

#[derive(clap::Args, Debug)]
pub(super) struct Solve {
    /// Files, folders, or - for standard input. With a folder or several files, OUT is a folder
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Prove that the answer is the only one, or name a cell where a second differs
    #[arg(long)]
    unique: bool,
    /// Also write the results here, with the best conflict-free guess for a puzzle that is not finished
    #[arg(long, value_name = "OUT")]
    best: Option<PathBuf>,
    /// Seed for the methods that guess. With --threads 1, one seed always gives the same answer
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    batch: BatchFlags,
}

pub(super) fn solve(args: Solve, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let mut job = Job::default();
    (job.inputs, job.best, job.stop) = (args.paths, args.best, stop);
    (job.solve.seed, job.solve.unique) = (args.seed, args.unique);
    args.batch.run(job)
}

#[derive(clap::Args, Debug)]
#[command(mut_arg("to", |to| to.requires("list")))]
pub(super) struct Count {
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

pub(super) fn count(args: Count, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (mut job, goal) = (Job::default(), if args.list { Goal::List } else { Goal::Count });
    (job.inputs, job.goal, job.stop) = (args.paths, goal(args.limit), stop);
    args.batch.run(job)
}

#[derive(clap::Args, Debug)]
pub(super) struct Rate {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the CSV here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn rate(args: Rate, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let mut job = Job::default();
    (job.inputs, job.output, job.goal, job.stop) = (args.paths, args.output, Goal::Rate, stop);
    args.run.run(job)
}

#[derive(clap::Args, Debug)]
pub(super) struct BatchFlags {
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    run: RunFlags,
    /// End the whole batch after this long, sharing the time between its puzzles in rounds
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    total_time: Option<Duration>,
    /// Leave out methods, by their names in the report
    #[arg(long, value_name = "METHOD,...", value_delimiter = ',')]
    without: Vec<Method>,
    /// Write a CSV row for each puzzle as results arrive; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    report: Option<PathBuf>,
    /// Keep progress in this folder, so that the same command carries on after a stop or a kill
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
    /// Do only part I of N of the puzzles, as in 2/8
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Do only part I of N of each puzzle, into the checkpoint; the same command without this assembles the result
    #[arg(long, value_name = "I/N", requires = "checkpoint")]
    split: Option<Shard>,
}

#[derive(clap::Args, Debug)]
struct RunFlags {
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    limits: LimitFlags,
    /// Print no progress, notes or summary; problems are still reported
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    read: ReadFlags,
}

impl BatchFlags {
    /// Completes `job` from these flags, and runs it.
    pub(super) fn run(self, mut job: Job) -> Result<Exit, Failure> {
        job.write = self.output.options()?;
        (job.output, job.format) = (self.output.output, self.output.to);
        (job.report, job.checkpoint, job.total_time) = (self.report, self.checkpoint, self.total_time);
        (job.shard, job.split, job.solve.without) = (self.shard.unwrap_or_default(), self.split, self.without);
        self.run.run(job)
    }
}

impl RunFlags {
    fn run(self, mut job: Job) -> Result<Exit, Failure> {
        let (started, limits) = (Instant::now(), self.limits.options());
        self.limits.prepare_process();
        self.threads.start()?;
        (job.read, job.also_read) = (self.read.options(), self.read.files().map(Into::into).collect());
        (job.solve.time_limit, job.solve.memory_limit) = (limits.time_limit, limits.memory_limit);

        let results_to_stdout = job.output.as_ref().map_or(job.sweep.is_none(), |path| path == "-");
        let uses_stdout = results_to_stdout || [&job.report, &job.best].into_iter().flatten().any(|path| path == "-");
        let progress = Progress::start(self.quiet, uses_stdout, job.goal);
        // The live line would tear solutions that are listed to the same terminal.
        let is_watched = !(matches!(job.goal, Goal::List(_)) && results_to_stdout && io::stdout().is_terminal());
        let summary = Mutex::new(Summary::default());
        job.run(&|event| match event {
            Event::Reading(source) => progress.begin(source, Step::Reading),
            Event::Solving(label, monitor) if is_watched => progress.begin(label, Step::Solving(monitor.clone())),
            Event::Writing(source) => progress.begin(source, Step::Writing),
            Event::Rows(source, rows) => {
                let mut summary = locked(&summary);
                summary.add(source, rows, &job, self.quiet).inspect(|lines| progress.say(lines));
                progress.set_done(summary.puzzles());
            }
            Event::Finished(puzzles) => progress.set_done(puzzles),
            Event::Note(note) if !self.quiet => progress.say(&format!("note: {note}")),
            Event::Warning(warning) => progress.say(&format!("warning: {warning}")),
            Event::Failure(failure) => progress.say(&locked(&summary).add_failure(failure)),
            Event::OutputClosed => locked(&summary).exit = Exit::CLOSED_PIPE,
            Event::Idle => progress.idle(),
            _ => {}
        })?;
        drop(progress);

        let summary = locked(&summary);
        if !self.quiet && summary.exit != Exit::CLOSED_PIPE {
            say!("{}", summary.describe(&job, started.elapsed()));
        }
        let what_now = match (&job.checkpoint, job.goal) {
            (Some(_), _) => "The same command carries on from the checkpoint",
            (None, Goal::List(_) | Goal::Rate) => "The results so far are saved",
            (None, _) => "The results so far are saved; --checkpoint would let a run carry on",
        };
        signals::received().inspect(|_| say!("Stopped by a signal. {what_now}"));
        Ok(summary.exit)
    }
}
