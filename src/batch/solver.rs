//! Turns a chunk of puzzles into rows and answers, within the job's limits and from where its checkpoint stands.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::attempt::attempt;
use super::checkpoint::{Journal, Past};
use super::chunk::{Chunk, Place, Results};
use super::item::{Answer, Item, is_tiny};
use super::job::Round;
use super::memory::{lane_limit, spare_memory};
use super::row::{COSTLY, Row, Verdict};
use super::sink::Sink;
use super::{Event, Goal, Job, Listener, Shard};
use crate::engine::control::{Limit, Monitor, Options};
use crate::formats::{Entry, Format, Puzzle};

pub(super) struct Solver<'a> {
    job: &'a Job,
    /// The format of every result, if it does not depend on the input.
    format: Option<Format>,
    listener: Listener<'a>,
    /// What lanes share when no limit is stated.
    available: OnceLock<u64>,
    timed_out: AtomicU64,
}

impl<'a> Solver<'a> {
    pub(super) fn new(job: &'a Job, format: Option<Format>, listener: Listener<'a>) -> Self {
        Self { job, format, listener, available: OnceLock::new(), timed_out: AtomicU64::new(0) }
    }

    /// A listing needs the sink while it runs, so it cannot have company.
    pub(super) fn can_run_in_lanes(&self) -> bool {
        !matches!(self.job.goal, Goal::List(_))
    }

    /// The puzzles so far that more time might have finished.
    pub(super) fn timed_out(&self) -> u64 {
        self.timed_out.load(Relaxed)
    }

    /// Solves on the current pool, as one of `lanes` that share the memory.
    pub(super) fn solve(&self, chunk: Chunk<'a>, lanes: usize, mut sink: Option<&mut Sink<'_>>) -> Results<'a> {
        let Chunk { place, items } = chunk;
        let mut earlier = place.input.journal.as_ref().map(|journal| journal.earlier_results(&items));
        let (mut rows, mut answers) = (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
        let threads = rayon::current_num_threads();
        for Item { index, puzzle, read } in items {
            let mut row = Row::new(index, self.job.solve.seed);
            (row.cost.read, row.cost.threads) = (read, threads);
            let answer = puzzle.and_then(|puzzle| {
                self.admit(&puzzle, &mut row, &place.input.name)?;
                let mut answer = Answer::to(puzzle);
                let kept = earlier.as_mut().and_then(|earlier| earlier.take(index, &answer.puzzle));
                match kept.filter(|(kept, _)| kept.name == row.name) {
                    Some(kept) if kept.0.is_finished(self.job) => (row, answer.filled) = kept,
                    kept => {
                        row.cost.effort = kept.as_ref().map(|(kept, _)| kept.cost.effort).unwrap_or_default();
                        self.solve_one(&mut row, &mut answer, &place, lanes, sink.as_deref_mut());
                        // An answer that was reopened for its uniqueness stands if the new solve gives up.
                        if let (Some((kept, Some(filled))), Verdict::GaveUp(_)) = (kept, &row.verdict) {
                            (row, answer.filled, answer.best) = (kept, Some(filled), None);
                        }
                    }
                }
                self.describe(&mut row, &answer);
                Ok(answer)
            });
            answers.push(answer.map_err(|verdict| row.verdict = verdict).ok());
            rows.push(row);
        }
        drop(earlier);
        Results { place, rows, answers }
    }

    /// Describes the puzzle in its row, and refuses one whose result could not be written.
    fn admit(&self, puzzle: &Puzzle, row: &mut Row, source: &str) -> Result<(), Verdict> {
        (row.name, row.size) = (puzzle.name.clone(), Some((puzzle.grid.shape(), puzzle.grid.blanks())));
        row.rules = puzzle.rules().name();
        let fits =
            self.format.map_or(Ok(()), |format| Entry::answer(puzzle, &puzzle.grid).check_fit(format, &self.job.write));
        fits.map_err(|cause| Verdict::Error(format!("{}: {cause}", row.label(source))))
    }

    /// Adds what a checkpoint does not hold, or holds for another limit.
    fn describe(&self, row: &mut Row, answer: &Answer) {
        match (self.job.goal, &row.verdict, &mut row.tally) {
            (Goal::Solve, Verdict::GaveUp(_), _) => row.open = Some((answer.grid().blanks(), answer.guess().blanks())),
            (Goal::Count(Some(limit)), Verdict::Solved, Some(tally)) if tally.solutions >= limit.into() => {
                (tally.solutions, tally.is_exact) = (limit.into(), false);
            }
            _ => {}
        }
    }

    fn solve_one(
        &self,
        row: &mut Row,
        answer: &mut Answer,
        place: &Place<'_>,
        lanes: usize,
        sink: Option<&mut Sink<'_>>,
    ) {
        let (job, shape, source) = (self.job, answer.puzzle.grid.shape(), &place.input.name);
        let (journal, is_quick) = (place.input.journal.as_ref(), is_tiny(shape) && job.goal.is_quick());
        // The puzzle; the next, which is read ahead; a listed solution; and a snapshot on its way to the disk.
        let grids = 1 + usize::from(!place.is_last) + usize::from(!self.can_run_in_lanes()) + journal.map_or(0, |_| 4);
        let limit = lane_limit(job.solve.memory_limit, if is_quick { 1 } else { lanes }, &self.available);
        let memory_limit = limit.map(|limit| spare_memory(limit, grids * shape.area()));
        let mut options = Options { memory_limit, time_limit: job.time_limit(), monitor: None, ..job.solve.clone() };
        if !is_quick {
            // One task of a split also stops when another has finished the puzzle, which is no end of the job.
            let stop = if job.split.is_some() && journal.is_some() { Arc::default() } else { Arc::clone(&job.stop) };
            options.monitor = Some(Monitor::with_stop_flag(stop));
        }
        match journal.filter(|_| !is_quick) {
            Some(journal) => self.resume(row, answer, options, source, journal),
            None => {
                options
                    .monitor
                    .as_ref()
                    .inspect(|monitor| (self.listener)(Event::Solving(&row.label(source), monitor)));
                (answer.filled, answer.best) = attempt(job.goal, &answer.puzzle, &options, row, source, sink);
                self.note_time(row, &options);
            }
        }
        if !is_quick {
            (self.listener)(Event::Idle);
        }
    }

    fn resume(&self, row: &mut Row, answer: &mut Answer, mut options: Options, source: &str, journal: &Journal<'_>) {
        let (job, puzzle) = (self.job, &answer.puzzle);
        let mut snapshots = journal.snapshots(row.index, puzzle);
        let Past { states, ending, effort, note } = snapshots.load(job);
        row.cost.effort = row.cost.effort.max(effort);
        // A round repeats nothing that ended for another reason than time.
        let stands = |(last, _): &(Row, _)| {
            let is_hopeless = matches!(last.verdict, Verdict::GaveUp(limit) if limit != Limit::Time);
            last.is_finished(job) || job.round == Round::Closing || !last.restored && is_hopeless
        };
        let is_new = match ending.filter(stands) {
            Some((mut last, filled)) => {
                (last.name, last.cost.effort, last.is_kept) = (row.name.take(), row.cost.effort, false);
                (*row, answer.filled) = (last, filled);
                false
            }
            None => {
                note.inspect(|note| (self.listener)(Event::Note(&format!("{}: {note}", row.label(source)))));
                let share = job.split.unwrap_or(Shard::WHOLE).share();
                let monitor = options.monitor.take().unwrap_or_default().keeping_snapshots(states, share);
                (self.listener)(Event::Solving(&row.label(source), &monitor));
                options.monitor = Some(monitor.clone());
                let (filled, best) = snapshots
                    .save_during(&monitor, job, row.clone(), || attempt(job.goal, puzzle, &options, row, source, None));
                if row.verdict == Verdict::GaveUp(Limit::Stopped) && snapshots.is_finished_elsewhere() {
                    row.verdict = Verdict::GaveUp(Limit::ShareDone);
                }
                snapshots.offer_best(best, filled.as_ref());
                answer.filled = filled;
                self.note_time(row, &options);
                true
            }
        };
        if row.is_finished(job) && job.split.is_none() {
            if row.cost.solve >= COSTLY || snapshots.exist() {
                journal.keep([(&*row, &*answer)], true);
                snapshots.remove_unless(journal.has_failed());
            }
        } else if is_new && job.round != Round::Closing {
            snapshots.save_ending(options.monitor.as_ref(), row, answer.grid(), row.is_finished(job));
        }
        answer.best = snapshots.into_best().filter(|_| matches!(row.verdict, Verdict::GaveUp(_)));
    }

    fn note_time(&self, row: &Row, options: &Options) {
        if options.time_limit.is_some_and(|limit| row.cost.solve >= limit) && !row.is_finished(self.job) {
            self.timed_out.fetch_add(1, Relaxed);
        }
    }
}
