//! What `solve`, `count` and `rate` share: their flags, and telling the user how the job goes.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use monster_sudoku::Method;
use monster_sudoku::batch::{Event, Goal, Job, Shard};

use super::flags::say_if_withheld;
use super::limits::LimitFlags;
use super::progress::{Progress, Step};
use super::quantities::parse_time;
use super::summary::Summary;
use super::{Exit, Failure, OutputFlags, ReadFlags, Threads};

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
pub(super) struct RunFlags {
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
    /// Completes `job` from these flags, and runs it.
    pub(super) fn run(self, mut job: Job) -> Result<Exit, Failure> {
        let (started, limits) = (Instant::now(), self.limits.options());
        self.limits.prepare_process();
        self.threads.start()?;
        job.also_read = self.read.files().map(Into::into).collect();
        (job.read, job.solve.time_limit, job.solve.memory_limit) =
            (self.read.options(), limits.time_limit, limits.memory_limit);

        let results_to_stdout = job.output.as_ref().map_or(job.sweep.is_none(), |path| path == "-");
        let uses_stdout = results_to_stdout || [&job.report, &job.best].into_iter().flatten().any(|path| path == "-");
        let progress = Progress::start(self.quiet, uses_stdout, job.goal);
        // The live line would tear solutions that are listed to the same terminal.
        let is_watched = !(matches!(job.goal, Goal::List(_)) && results_to_stdout && io::stdout().is_terminal());
        let summary = Mutex::new(Summary::new(&job, self.quiet));
        let with_summary =
            |change: &dyn Fn(&mut Summary)| change(&mut summary.lock().unwrap_or_else(PoisonError::into_inner));
        job.run(&|event| match event {
            Event::Reading(source) => progress.begin(source, Step::Reading),
            Event::Solving(label, monitor) if is_watched => progress.begin(label, Step::Solving(monitor.clone())),
            Event::Writing(source) => progress.begin(source, Step::Writing),
            Event::Rows(source, rows) => {
                progress.add_done(rows.len());
                with_summary(&|summary| summary.add(source, rows).iter().for_each(|lines| progress.say(lines)));
            }
            Event::Finished(puzzles) => progress.set_done(puzzles),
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
        if !self.quiet && summary.exit != Exit::CLOSED_PIPE {
            say!("{}", summary.describe(started.elapsed()));
        }
        say_if_withheld(summary.withheld);
        if super::signals::received().is_some() {
            match (job.checkpoint, job.goal) {
                (Some(_), _) => say!("Stopped by a signal. The same command carries on from the checkpoint"),
                (None, Goal::List(_) | Goal::Rate) => say!("Stopped by a signal. The results so far are saved"),
                (None, _) => {
                    say!("Stopped by a signal. The results so far are saved; --checkpoint would let a run carry on")
                }
            }
        }
        Ok(summary.exit)
    }
}
