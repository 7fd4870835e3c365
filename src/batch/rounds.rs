//! Passes over the puzzles: one, or under a total time, rounds of growing limits.
//!
//! In a round, each unfinished [`Run`](crate::Run) goes on from its snapshot, so a hopeless puzzle holds up the rest for
//! one limit only. Runs wait on the disk, since those of a few giants would fill the memory.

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
use super::{BatchError, Event, Goal, Job, Listener, locked};
use crate::formats::Format;
use crate::solve::side_by_side;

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
    let sink = Sink::open(job, plan, checkpoint, listener)?;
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
    let scratch = tempfile::Builder::new().prefix("monster-sudoku-").tempdir()?;
    let mut checkpoint = checkpoint.map_or_else(|| Checkpoint::open(scratch.path(), job, &say_once), Ok)?;
    let closing = Job { round: Round::Closing, ..job.clone() };
    // Whatever could not be written at the end fails now.
    let format = Sink::open(&closing, &plan, None, &say_once)?.format();
    for (task, number) in plan.tasks.iter_mut().zip(0..) {
        task.input.keep_stream_in(&scratch.path().join(format!("input-{number}")))?;
    }

    let first = total.div_f64(f64::from(GROWTH) * plan.tasks.len().max(1) as f64).clamp(FIRST_LIMITS.0, FIRST_LIMITS.1);
    let (mut deadline, mut limit, mut unspent) = (end, first, job.solve.time_limit.unwrap_or(total));
    for number in 0.. {
        let round = Round::Searching { limit: limit.min(unspent), deadline, is_first: number == 0 };
        let (job, tally) = (Job { round, ..job.clone() }, Mutex::new((0, Duration::ZERO)));
        let hear = |event: Event<'_>| match event {
            Event::Rows(_, rows) => {
                let (finished, in_and_out) = &mut *locked(&tally);
                *finished += rows.iter().filter(|row| row.is_finished(&job)).count() as u64;
                *in_and_out += rows.iter().map(|row| row.cost.read + row.cost.write).sum();
                listener(Event::Finished(*finished));
            }
            event => say_once(event),
        };
        let sink = Sink::open(&job, &plan, Some(&checkpoint), &hear)?;
        let open = pass(&job, &plan, Some(&checkpoint), format, sink, &hear);
        checkpoint.survey(&say_once)?;
        if checkpoint.has_failed() && job.split.is_none() && job.output.as_deref().is_some_and(is_replaceable) {
            // Another round would replace answers that only the output holds.
            return Err(
                io::Error::other("the rounds end for want of a checkpoint; the results so far are saved").into()
            );
        }
        // The closing round reads and writes at most what this one did.
        deadline = end - locked(&tally).1.min(total / 4);
        let left = deadline.saturating_duration_since(Instant::now());
        unspent = unspent.saturating_sub(limit);
        if open == 0 || unspent.is_zero() || left.is_zero() || job.is_stopped() || checkpoint.has_failed() {
            break;
        }
        let even_share = left.div_f64(open as f64).max(first);
        limit = if open == 1 || even_share < 2 * GROWTH * limit { even_share } else { GROWTH * limit };
    }
    listener(Event::Finished(0));
    let sink = Sink::open(&closing, &plan, Some(&checkpoint), &say_once)?;
    pass(&closing, &plan, Some(&checkpoint), format, sink, &say_once);
    Ok(())
}

/// Returns the number of puzzles that ran out of time.
fn pass<'a>(
    job: &'a Job,
    plan: &'a Plan,
    checkpoint: Option<&'a Checkpoint>,
    format: Option<Format>,
    mut sink: Sink<'a>,
    listener: Listener<'a>,
) -> u64 {
    let (available, timed_out) = Default::default();
    let solver = Solver { job, checkpoint, format, listener, available, timed_out };
    let mut source = Source::new(job, plan, listener);
    // A listing needs the sink while it runs, so it cannot have company.
    let lanes = if matches!(job.goal, Goal::List(_)) { 1 } else { rayon::current_num_threads() };
    while let Some(first) = source.next() {
        let second = (lanes > 1 && first.is_small()).then(|| source.next_if_small(false)).flatten();
        // The end of a pipe is no company for a puzzle.
        let has_company = second.as_ref().is_some_and(|second| !second.items.is_empty() || !second.place.is_last);
        let chunks = [Some(first), second].into_iter().flatten();
        if has_company {
            // This goes on until the source is at its end or has come to something large.
            let chunks = chunks.chain(std::iter::from_fn(|| source.next_if_small(true)));
            let solve = |chunk| {
                let results = solver.solve(chunk, lanes, None);
                let bytes = results.bytes();
                (results, bytes)
            };
            side_by_side(lanes, chunks, solve, |results| sink.deliver(results));
        } else {
            for chunk in chunks {
                let results = solver.solve(chunk, 1, Some(&mut sink));
                sink.deliver(results);
            }
        }
    }
    sink.close(source.is_spent());
    solver.timed_out.into_inner()
}
