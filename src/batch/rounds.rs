//! Passes over the puzzles: one, or under a total time, rounds of growing limits.
//!
//! A round is the job run again from its checkpoint. So a hopeless puzzle holds up the rest for one limit only.

use std::collections::HashSet;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::job::{Round, is_replaceable};
use super::plan::Plan;
use super::sink::Sink;
use super::solver::Solver;
use super::source::Source;
use super::{BatchError, Event, Job, Listener, locked, schedule};
use crate::formats::Format;

/// The limit of the first round lies between these.
const FIRST_LIMITS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(1));
/// Each round starts some work afresh, which costs at most a third more when limits grow this fast.
const GROWTH: u32 = 4;
/// No clock overflows within this.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);

pub(super) fn run_once(
    job: &Job,
    plan: &Plan,
    checkpoint: Option<&Checkpoint>,
    listener: Listener<'_>,
) -> Result<(), BatchError> {
    let sink = Sink::open(job, plan, listener)?;
    pass(job, plan, checkpoint, sink.format(), sink, listener);
    Ok(())
}

pub(super) fn run_for(
    total: Duration,
    job: &Job,
    mut plan: Plan,
    checkpoint: Option<Checkpoint>,
    listener: Listener<'_>,
) -> Result<(), BatchError> {
    let (total, said) = (total.min(CENTURY), Mutex::new(HashSet::new()));
    let end = Instant::now() + total;
    let say_once = |event: Event<'_>| match event {
        Event::Note(text) | Event::Warning(text) | Event::Failure(text) if !locked(&said).insert(text.to_owned()) => {}
        event => listener(event),
    };
    let in_round = |round, limit| {
        let mut job = Job { round, ..job.clone() };
        job.solve.time_limit = Some(limit);
        job
    };
    let scratch = tempfile::Builder::new().prefix("monster-sudoku-").tempdir()?;
    let checkpoint = checkpoint.map_or_else(|| Checkpoint::lock(scratch.path(), job), Ok)?;
    let closing = in_round(Round::Closing, Duration::ZERO);
    let last_sink = Sink::open(&closing, &plan, &say_once)?;
    for (task, number) in plan.tasks.iter_mut().zip(0..) {
        task.input.keep_stream_in(&scratch.path().join(format!("input-{number}")))?;
    }

    let first = total.div_f64(f64::from(GROWTH) * plan.tasks.len().max(1) as f64).clamp(FIRST_LIMITS.0, FIRST_LIMITS.1);
    let (mut round, mut limit, mut unspent) = (Round::First(end), first, job.solve.time_limit.unwrap_or(total));
    loop {
        let (job, tally) = (in_round(round, limit.min(unspent)), Mutex::new((0, Duration::ZERO)));
        let hear = |event: Event<'_>| match event {
            Event::Rows(_, rows) => {
                let (finished, in_and_out) = &mut *locked(&tally);
                *finished += rows.iter().filter(|row| row.is_finished(&job)).count() as u64;
                *in_and_out += rows.iter().map(|row| row.cost.read + row.cost.write).sum();
                listener(Event::Finished(*finished));
            }
            event => say_once(event),
        };
        let open = pass(&job, &plan, Some(&checkpoint), last_sink.format(), Sink::open(&job, &plan, &hear)?, &hear);
        if checkpoint.has_failed() && job.split.is_none() && job.output.as_deref().is_some_and(is_replaceable) {
            // Another round would replace answers that only the output holds.
            return Err(
                io::Error::other("the rounds end for want of a checkpoint; the results so far are saved").into()
            );
        }
        // The closing round reads and writes at most what this one did.
        let deadline = end - locked(&tally).1.min(total / 4);
        let left = deadline.saturating_duration_since(Instant::now());
        unspent = unspent.saturating_sub(limit);
        if open == 0 || unspent.is_zero() || left.is_zero() || job.is_stopped() || checkpoint.has_failed() {
            break;
        }
        let even_share = left.div_f64(open as f64).max(first);
        limit = if open == 1 || even_share < 2 * GROWTH * limit { even_share } else { GROWTH * limit };
        round = Round::Later(deadline);
    }
    listener(Event::Finished(0));
    pass(&closing, &plan, Some(&checkpoint), last_sink.format(), last_sink, &say_once);
    Ok(())
}

/// Returns the number of puzzles that ran out of time.
fn pass<'a>(
    job: &'a Job,
    plan: &Plan,
    checkpoint: Option<&'a Checkpoint>,
    format: Option<Format>,
    mut sink: Sink<'a>,
    listener: Listener<'a>,
) -> u64 {
    let solver = Solver::new(job, format, listener);
    schedule::run(Source::new(job, plan, checkpoint, listener), &solver, &mut sink);
    sink.close();
    solver.timed_out()
}
