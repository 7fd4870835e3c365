//! Runs a job: one pass over the puzzles or, under a total time, rounds of growing limits.
//!
//! In a round, each unfinished [`Run`](crate::Run) goes on from its snapshot, so a hopeless puzzle holds up the rest for
//! one limit only. Runs wait on the disk, since those of a few giants would fill the memory.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{io, iter, mem, path::Path};

use xxhash_rust::xxh3::xxh3_64;

use super::plan::{BEST, Plan, RESULTS};
use super::report::{EarlierReport, is_report};
use super::{BatchError, Destination, Event, Goal, Job, Listener, locked, memory};
use super::{checkpoint::Checkpoint, paths::is_replaceable, sink::Sink, source::Source};
use crate::solve::side_by_side;

/// The limit of the first round lies between these.
const FIRST_LIMITS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(1));
/// Each round starts some work afresh, which costs at most a third more when limits grow this fast.
const GROWTH: u32 = 4;
/// No clock overflows within this.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);

/// A job under way: all that its source, its solver and its sink share.
pub(super) struct Batch<'a> {
    pub(super) job: &'a Job,
    pub(super) listener: Listener<'a>,
    pub(super) plan: Plan,
    pub(super) checkpoint: Option<Checkpoint<'a>>,
    pub(super) earlier_report: Option<EarlierReport>,
    pub(super) round: Round,
    /// So many tasks from the first are read no further, since their output has failed.
    pub(super) abandoned: AtomicUsize,
    /// The puzzles of this round that more time might have finished.
    pub(super) timed_out: AtomicU32,
    /// The memory that lanes share when no limit is stated.
    pub(super) available: OnceLock<u64>,
}

/// Which pass over the puzzles this is. Only a job with a total time has several.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Round {
    #[default]
    Only,
    /// Gives each puzzle so long, and writes only what a later round can replace. After the first, what it writes
    /// replaces the files of the round before only once it is complete.
    Searching { limit: Duration, deadline: Instant, is_first: bool },
    /// Searches no more, and passes on what the others found. Nothing cuts it short.
    Closing,
}

impl Job {
    /// Solves or counts every puzzle, on as many threads as the current rayon pool has.
    ///
    /// Once it has started, no failure ends it with an error: each one goes to `listener`, as a row or by itself.
    /// The exception is a job with a total time, which cannot go on without its files.
    pub fn run(&self, listener: &(dyn Fn(Event<'_>) + Sync)) -> Result<(), BatchError> {
        let mut job = self.clone();
        job.solve.memory_limit = memory::process_limit(job.solve.memory_limit);
        if let Goal::List(_) | Goal::Rate = job.goal {
            (job.checkpoint, job.split, job.total_time) = Default::default();
        }
        job.best.take_if(|_| job.goal != Goal::Solve);
        let plan = Plan::new(&job, false)?;
        // After a mistyped path, a report of nothing but errors would replace one of real work.
        if !plan.tasks.is_empty() && !plan.tasks.iter().any(|task| task.input.is_there()) {
            job.report.take_if(|report| is_report(report));
        }
        let said = Mutex::new(HashSet::new());
        let is_new = |text: &str| locked(&said).insert(xxh3_64(text.as_bytes()));
        let listener = &|event: Event<'_>| match event {
            Event::Note(text) | Event::Warning(text) | Event::Failure(text) if !is_new(text) => (),
            event => listener(event),
        };
        let scratch = job.total_time.map(|_| tempfile::tempdir()).transpose()?;
        let folder = job.checkpoint.as_deref().or(scratch.as_ref().map(|scratch| scratch.path()));
        let checkpoint = folder.map(|folder| Checkpoint::open(folder, &job, listener)).transpose()?;
        let earlier_report = job.report.as_ref().and_then(|path| EarlierReport::open(path, &plan, checkpoint.as_ref()));
        let (job, (round, abandoned, timed_out, available)) = (&job, Default::default());
        let mut batch =
            Batch { job, listener, plan, checkpoint, earlier_report, round, abandoned, timed_out, available };
        match job.total_time.zip(scratch.as_ref()) {
            Some((total, scratch)) => batch.run_in_rounds(total.min(CENTURY), scratch.path()),
            None => Ok(batch.pass().map(drop)?),
        }
    }
}

impl Batch<'_> {
    fn run_in_rounds(&mut self, total: Duration, scratch: &Path) -> Result<(), BatchError> {
        let (job, end) = (self.job, Instant::now() + total);
        // Whatever could not be written at the end fails now. A named pipe keeps its reader only while it is open.
        let _outputs = [self.open_output(RESULTS)?, self.open_output(BEST)?];
        let _report = job.report.as_deref().map(|path| Destination::open(Some(path))).transpose()?;
        for (number, task) in self.plan.tasks.iter_mut().enumerate().filter(|(_, task)| task.input.is_stream()) {
            task.input.copy_to(scratch.join(format!("input-{number}")))?;
        }
        let first = (total / GROWTH / self.plan.tasks.len().max(1) as u32).clamp(FIRST_LIMITS.0, FIRST_LIMITS.1);
        let (mut deadline, mut limit, mut unspent) = (end, first, job.solve.time_limit.unwrap_or(total));
        for number in 0.. {
            self.round = Round::Searching { limit: limit.min(unspent), deadline, is_first: number == 0 };
            // The closing round reads and writes at most what this one does.
            deadline = end - self.pass()?.min(total / 4);
            self.checkpoint.iter_mut().try_for_each(Checkpoint::survey)?;
            let has_failed = self.checkpoint.as_ref().is_some_and(Checkpoint::has_failed);
            if has_failed && job.split.is_none() && job.output.as_deref().is_some_and(is_replaceable) {
                // Another round would replace answers that only the output holds.
                Err(io::Error::other("the rounds end for want of a checkpoint; the results so far are saved"))?;
            }
            let (open, left) = (mem::take(self.timed_out.get_mut()), deadline.duration_since(Instant::now()));
            unspent = unspent.saturating_sub(limit);
            if open == 0 || unspent.is_zero() || left.is_zero() || self.is_stopped() || has_failed {
                break;
            }
            let even_share = (left / open).max(first);
            limit = if open == 1 || even_share < 2 * GROWTH * limit { even_share } else { GROWTH * limit };
        }
        (self.listener)(Event::Finished(0));
        self.round = Round::Closing;
        Ok(self.pass().map(drop)?)
    }

    /// Returns the time that a searching round spent on reading and writing.
    fn pass(&self) -> io::Result<Duration> {
        self.abandoned.store(0, Relaxed);
        let (mut sink, mut source) = (Sink::open(self)?, Source::new(self));
        // A listing needs the sink while it runs, so it cannot have company.
        let lanes = if self.job.lists() { 1 } else { rayon::current_num_threads() };
        while let Some(first) = source.next() {
            let second = (lanes > 1 && first.is_small()).then(|| source.next_if_small(false)).flatten();
            // The end of a pipe is no company for a puzzle.
            let has_company = second.as_ref().is_some_and(|second| !second.items.is_empty());
            let chunks = iter::once(first).chain(second);
            if has_company {
                // This goes on until the source is at its end or has come to something large.
                let chunks = chunks.chain(iter::from_fn(|| source.next_if_small(true)));
                side_by_side(lanes, chunks, |chunk| self.solve(chunk, lanes, None).weighed(), |it| sink.deliver(it));
            } else {
                for chunk in chunks {
                    let solved = self.solve(chunk, 1, Some(&mut sink));
                    sink.deliver(solved);
                }
            }
        }
        Ok(sink.close(source.is_spent()))
    }

    pub(super) fn is_stopped(&self) -> bool {
        let is_late = matches!(self.round, Round::Searching { deadline, .. } if Instant::now() >= deadline);
        is_late || self.round != Round::Closing && self.job.stop.load(Relaxed)
    }

    pub(super) fn is_searching(&self) -> bool {
        matches!(self.round, Round::Searching { .. })
    }

    pub(super) fn writes_to(&self, path: &Path) -> bool {
        !self.is_searching() || is_replaceable(path)
    }
}
