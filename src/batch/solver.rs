//! Turns a chunk of puzzles into rows and answers, within the job's limits and from where its checkpoint stands.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, atomic::Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{error::Error, mem};

use super::checkpoint::{Checkpoint, Snapshots};
use super::memory::{lane_limit, spare_memory};
use super::row::{COSTLY, Effort, Kept};
use super::sink::Sink;
use super::source::{Chunk, Item, TINY_SIDE};
use super::{Batch, Event, Goal, Round, Row, Tally, Verdict};
use crate::formats::Entry;
use crate::{Count, CountError, Grid, Limit, Monitor, Options, Outcome, Puzzle, Run, SolveError, Status, Uniqueness};

pub(super) struct Answer {
    pub(super) puzzle: Puzzle,
    /// The answer or the proved cells. Absent where the puzzle is written back as given.
    pub(super) filled: Option<Grid>,
    /// The best guess at a puzzle that is not finished.
    pub(super) best: Option<Grid>,
}

impl Batch<'_> {
    /// Solves on the current pool, as one of `lanes` that share the memory. A listing goes straight to `sink`.
    pub(super) fn solve(&self, mut chunk: Chunk, lanes: usize, mut sink: Option<&mut Sink<'_>>) -> Chunk {
        let (options, threads, source) = (&self.options(&chunk, lanes), rayon::current_num_threads(), &*chunk.source);
        let is_new = self.earlier_report.as_ref().is_some_and(|report| report.lacks(source));
        let (items, mut open_journal) = (mem::take(&mut chunk.items), None);
        (chunk.rows, chunk.answers) = (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
        for Item { index, puzzle, read } in items {
            let row = chunk.rows.push_mut(Row { index, seed: self.job.solve.seed, ..Row::default() });
            (row.cost.read, row.cost.threads) = (read, threads);
            let kept = self.checkpoint.as_ref().and_then(|checkpoint| {
                checkpoint.find((source, index), puzzle.as_ref().ok(), is_new, &mut open_journal)
            });
            let answer = puzzle.map_err(|verdict| row.verdict = verdict).ok().and_then(|puzzle| {
                let (batch, filled, best) = (self, None, None);
                let mut attempt = Attempt { batch, source, puzzle: &puzzle, options, row, filled, best };
                attempt.make(kept, sink.as_deref_mut());
                let Attempt { row, filled, best, .. } = attempt;
                (!matches!(row.verdict, Verdict::Error(_))).then_some(Answer { puzzle, filled, best })
            });
            chunk.answers.push(answer);
        }
        chunk
    }

    /// Those of a chunk that starts now. Quick puzzles get no monitor, since nothing watches them.
    fn options(&self, chunk: &Chunk, lanes: usize) -> Options {
        let (job, side) = (self.job, chunk.items.first().map_or(0, Item::side));
        let is_quick = side <= TINY_SIDE && job.is_quick();
        // The puzzle; the next, which is read ahead; a listed solution; and a snapshot on its way to the disk.
        let grids = 1 + usize::from(!chunk.is_last) + usize::from(job.lists()) + 4 * self.checkpoint.iter().len();
        let index = self.checkpoint.as_ref().filter(|_| !is_quick).map_or(0, Checkpoint::index_bytes);
        let limit = job.solve.memory_limit.map(|limit| limit.saturating_sub(index));
        let limit = lane_limit(limit, if is_quick { 1 } else { lanes }, &self.available);
        let memory_limit = limit.map(|limit| spare_memory(limit, grids * side * side));
        let time_limit = match self.round {
            Round::Only => job.solve.time_limit,
            Round::Searching { limit, deadline, .. } => Some(limit.min(deadline.duration_since(Instant::now()))),
            Round::Closing => Some(Duration::ZERO),
        };
        let monitor = (!is_quick).then(|| Monitor::with_stop_flag(Arc::clone(&job.stop)));
        Options { memory_limit, time_limit, monitor, ..job.solve.clone() }
    }
}

/// The work on one puzzle, which fills in its row and the grids of its [`Answer`].
struct Attempt<'a> {
    batch: &'a Batch<'a>,
    source: &'a str,
    puzzle: &'a Puzzle,
    options: &'a Options,
    row: &'a mut Row,
    filled: Option<Grid>,
    best: Option<Grid>,
}

/// A failure makes the row an error.
type Ending = Result<Status, Box<dyn Error>>;

impl Attempt<'_> {
    #[inline]
    fn make(&mut self, kept: Option<(Row, Option<Grid>)>, sink: Option<&mut Sink<'_>>) {
        let (job, puzzle, givens) = (self.batch.job, self.puzzle, self.puzzle.givens());
        self.row.size = Some((givens.shape(), givens.blanks()));
        (self.row.name, self.row.rules) = (puzzle.name.clone(), puzzle.rules().name());
        let fits = self.batch.plan.format.map(|format| Entry::answer(puzzle, givens).check_fit(format, &job.write));
        match (fits, kept) {
            (Some(Err(cause)), _) => self.fail(&cause),
            // The same givens may have been kept for a file that has no unread rules.
            (_, Some((kept, answer))) if puzzle.unread_rules().is_none() || kept.uniqueness == Uniqueness::Unique => {
                self.carry_on(kept, answer);
            }
            _ => self.search(None, sink),
        }
        // A checkpoint does not hold these, or holds them for another limit.
        match (job.goal, &self.row.verdict, &mut self.row.tally) {
            (Goal::Solve, Verdict::GaveUp(_), _) => {
                let open = self.filled.as_ref().unwrap_or(givens).blanks();
                self.row.open = Some((open, self.best.as_ref().map_or(open, Grid::blanks)));
            }
            (Goal::Count(Some(limit)), Verdict::Solved, Some(tally)) if tally.solutions >= limit.into() => {
                (tally.solutions, tally.is_exact) = (limit.into(), false);
            }
            _ => (),
        }
    }

    /// Goes on from the journal's row for this puzzle, and never ends with less.
    fn carry_on(&mut self, kept: Row, answer: Option<Grid>) {
        let kept = Row { name: self.row.name.clone(), size: self.row.size, rules: self.row.rules, ..kept };
        let is_finished = kept.is_finished(self.batch.job);
        if !is_finished {
            self.row.effort = kept.effort;
            self.search(Some(&kept), None);
        }
        // An answer that was reopened for its uniqueness stands if the new solve gives up.
        if is_finished || kept.has_answer() && matches!(self.row.verdict, Verdict::GaveUp(_)) {
            (*self.row, self.filled, self.best) = (kept, answer, None);
        }
    }

    #[inline]
    fn search(&mut self, last: Option<&Row>, sink: Option<&mut Sink<'_>>) {
        let Self { batch, puzzle, options, .. } = *self;
        let Some(monitor) = &options.monitor else {
            return self.guarded(batch.job.is_timed(), |this| match batch.job.goal {
                Goal::Count(limit) => this.note_count(puzzle.problem().count(limit, options)),
                Goal::Rate => this.rate(),
                _ => this.note_outcome(puzzle.problem().solve(options)),
            });
        };
        (batch.listener)(Event::Solving(&self.row.label(self.source), monitor));
        match (batch.job.goal, sink, &batch.checkpoint) {
            (Goal::Rate, ..) => self.guarded(true, Self::rate),
            (Goal::List(limit), Some(sink), _) => self.guarded(true, |this| this.list(limit, sink, monitor)),
            (.., Some(checkpoint)) => self.resume(checkpoint, last),
            (.., None) => self.drive(&mut Run::unsaved(&puzzle.problem(), options), None),
        }
        let used_its_time = options.time_limit.is_some_and(|limit| self.row.cost.solve >= limit);
        if used_its_time && self.row.kept == Kept::Not && !self.row.is_finished(batch.job) {
            batch.timed_out.fetch_add(1, Relaxed);
        }
        (batch.listener)(Event::Idle);
    }

    fn resume(&mut self, checkpoint: &Checkpoint<'_>, last: Option<&Row>) {
        let (Batch { job, listener, round, .. }, problem) = (self.batch, self.puzzle.problem());
        let mut snapshots = Snapshots::load(checkpoint, &problem, self.row.effort);
        self.row.effort = snapshots.past.effort;
        // A round repeats nothing that ended for another reason than time, and the closing one nothing at all.
        let stands = |last: &&Row| {
            let is_hopeless = matches!(last.verdict, Verdict::GaveUp(limit) if limit != Limit::Time);
            !last.restored && !last.has_answer() && (*round == Round::Closing || is_hopeless && *round != Round::Only)
        };
        if let Some((result, answer)) = snapshots.past.result.take() {
            (*self.row, self.filled) = (Row { index: self.row.index, name: self.row.name.take(), ..result }, answer);
        } else if let Some(last) = last.filter(stands) {
            *self.row = last.clone();
            // Cells that follow from the known rules are not proved while others are unread.
            let state = snapshots.past.states.first().filter(|_| problem.unread_rules().is_none());
            self.filled = state.and_then(|state| problem.givens().filled_with(&state.proved));
        } else {
            snapshots.note().inspect(|note| listener(Event::Note(&format!("{}: {note}", self.row.label(self.source)))));
            let mut run = Run::new(&problem, self.options).sharing(job.split.unwrap_or_default().share());
            // One that does not fit has another puzzle's fingerprint by chance.
            snapshots.past.states.drain(..).for_each(|state| _ = run.resume(state));
            self.drive(&mut run, Some(&mut snapshots));
            snapshots.past.offer_best(self.best.take(), self.filled.as_ref());
            if !self.row.is_finished(job) && !matches!(self.row.verdict, Verdict::Error(_)) {
                snapshots.save(&mut run, self.row.effort);
            }
        }
        let is_precious = self.row.cost.solve >= COSTLY || !snapshots.past.taken_over.is_empty() || job.split.is_some();
        if is_precious && self.row.is_finished(job) {
            checkpoint.keep(self.source, &[(self.row, Some(self.puzzle), self.filled.as_ref())], true);
            self.row.kept = Kept::Here;
            snapshots.close(self.row);
        }
        self.best = snapshots.past.best.filter(|_| matches!(self.row.verdict, Verdict::GaveUp(_)));
    }

    /// A solve or a count, in slices if there are `snapshots` to save between them.
    fn drive(&mut self, run: &mut Run<'_>, mut snapshots: Option<&mut Snapshots<'_>>) {
        self.guarded(true, |this| {
            while let Some(slice) = snapshots.as_mut().map_or(Some(Duration::MAX), |it| it.next_slice(run)) {
                match this.batch.job.goal {
                    Goal::Count(limit) if let Some(count) = run.count_for(limit, slice) => {
                        this.row.tally = Some(Tally { solutions: run.at_least.clone(), is_exact: false });
                        this.row.method = run.method.filter(|_| count.is_ok());
                        return this.note_count(count);
                    }
                    Goal::Count(_) => (),
                    _ if let Some(outcome) = run.solve_for(slice) => return this.note_outcome(outcome),
                    _ => (),
                }
            }
            Ok(Status::GaveUp(Limit::ShareDone))
        });
        self.row.effort.note_peak(self.puzzle.givens(), run.peak_bytes());
        if let Some(method) = run.unsound {
            let bug = "gave a result that failed its check, which is a bug; the other methods went on";
            (self.batch.listener)(Event::Warning(&format!("{}: {method} {bug}", self.row.label(self.source))));
        }
    }

    /// Times the work. A fault in the engine costs only this puzzle.
    #[inline]
    fn guarded(&mut self, is_timed: bool, work: impl FnOnce(&mut Self) -> Ending) {
        let started = is_timed.then(Instant::now);
        let ending = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        if let Some(started) = started {
            self.row.cost.solve = started.elapsed();
            self.row.effort = self.row.effort.plus(Effort::of_attempt(self.row.cost.solve));
            self.row.effort.note_peak(self.puzzle.givens(), 0);
        }
        self.row.verdict = match ending.unwrap_or_else(|_| Err("the solver crashed, which is a bug".into())) {
            Ok(Status::Solved) => Verdict::Solved,
            Ok(Status::Invalid(clash)) => Verdict::Invalid(self.puzzle.describe(&clash)),
            Ok(Status::NoSolution) => Verdict::NoSolution,
            Ok(Status::GaveUp(limit)) => Verdict::GaveUp(limit),
            Err(cause) => return self.fail(&*cause),
        };
    }

    fn fail(&mut self, cause: &dyn Error) {
        self.row.fail(format!("{}: {cause}", self.row.label(self.source)));
    }

    fn rate(&mut self) -> Ending {
        let rating = match self.puzzle.problem().settled(self.options) {
            Ok((problem, options)) => problem.rate(&options)?,
            Err(error) => return self.note_count(Err(error)),
        };
        self.row.uniqueness = rating.uniqueness;
        Ok(self.row.rating.insert(Box::new(rating)).status)
    }

    fn list(&mut self, limit: Option<u64>, sink: &mut Sink<'_>, monitor: &Monitor) -> Ending {
        let (mut listed, mut written) = (0, Ok(()));
        let count = self.puzzle.problem().solutions(self.options).and_then(|solutions| {
            for solution in solutions {
                written = sink.list(&Entry::answer(self.puzzle, &solution?).source(self.source, self.row.index));
                listed += 1;
                monitor.track(|tracker| tracker.offer_solutions(listed.into()));
                if Some(listed) == limit || written.is_err() {
                    return Ok(Count::AtLeast(listed));
                }
            }
            Ok(Count::Exactly(listed.into()))
        });
        written?;
        self.row.tally = Some(Tally { solutions: listed.into(), is_exact: false });
        self.row.method = monitor.progress().method.filter(|_| count.is_ok());
        self.note_count(count)
    }

    #[inline]
    fn note_outcome(&mut self, outcome: Result<Outcome, SolveError>) -> Ending {
        let Outcome { status, grid, best, uniqueness, method, .. } = outcome?;
        (self.row.uniqueness, self.row.method, self.filled, self.best) = (uniqueness, method, Some(grid), best);
        Ok(status)
    }

    /// After giving up, the tally that the row has stands.
    #[inline]
    fn note_count(&mut self, count: Result<Count, CountError>) -> Ending {
        let tally = |solutions, is_exact| Some(Tally { solutions, is_exact });
        let status;
        (status, self.row.tally) = match count {
            Ok(count) if count.is_zero() => (Status::NoSolution, tally(0_u8.into(), true)),
            Ok(Count::Exactly(solutions)) => (Status::Solved, tally(solutions, true)),
            Ok(Count::AtLeast(limit)) => (Status::Solved, tally(limit.into(), false)),
            Err(CountError::GaveUp(limit)) => (Status::GaveUp(limit), self.row.tally.take()),
            Err(CountError::Invalid(clash)) => (Status::Invalid(clash), None),
            Err(error) => Err(error)?,
        };
        Ok(status)
    }
}
