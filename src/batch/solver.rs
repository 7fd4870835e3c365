//! Turns a chunk of puzzles into rows and answers, within the job's limits and from where its checkpoint stands.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::attempt::{Attempt, Grids};
use super::checkpoint::{Checkpoint, Past, Snapshots};
use super::chunk::{Chunk, Place, Results};
use super::item::{Answer, Item, TINY_SIDE};
use super::job::Round;
use super::memory::{lane_limit, spare_memory};
use super::row::{COSTLY, Kept, Row, Verdict};
use super::sink::Sink;
use super::{Event, Goal, Job, Listener, Shard};
use crate::engine::control::{Limit, Monitor, Options};
use crate::formats::{Entry, Format, Puzzle};
use crate::model::Grid;
use crate::solve::{Run, Uniqueness};

pub(super) struct Solver<'a> {
    pub(super) job: &'a Job,
    pub(super) checkpoint: Option<&'a Checkpoint>,
    /// The format of every result, if it does not depend on the input.
    pub(super) format: Option<Format>,
    pub(super) listener: Listener<'a>,
    /// What lanes share when no limit is stated.
    pub(super) available: OnceLock<u64>,
    /// The puzzles so far that more time might have finished.
    pub(super) timed_out: AtomicU64,
}

impl Solver<'_> {
    /// Solves on the current pool, as one of `lanes` that share the memory.
    pub(super) fn solve(&self, chunk: Chunk, lanes: usize, mut sink: Option<&mut Sink<'_>>) -> Results {
        let (Chunk { place, items }, job) = (chunk, self.job);
        let (source, side) = (&place.input.name, items.first().map_or(0, Item::side));
        let mut lookup =
            self.checkpoint.map(|checkpoint| checkpoint.journals.of(source, place.input.is_new, self.listener));
        let is_quick = side <= TINY_SIDE && job.goal.is_quick();
        let (options, threads) = (self.options(&place, side, is_quick, lanes), rayon::current_num_threads());
        let (mut rows, mut answers) = (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
        for Item { index, puzzle, read } in items {
            rows.push(Row::new(index, job.solve.seed));
            let Some(row) = rows.last_mut() else { continue };
            (row.cost.read, row.cost.threads) = (read, threads);
            let puzzle = puzzle.and_then(|puzzle| self.admit(&puzzle, row, source).map(|()| puzzle));
            let kept = lookup
                .as_mut()
                .and_then(|lookup| lookup.find(index, puzzle.as_ref().ok().map(Puzzle::problem).as_ref()));
            let answer = puzzle.and_then(|puzzle| {
                let (is_timed, listener) = (!is_quick || job.is_timed(), self.listener);
                let attempt =
                    Attempt { goal: job.goal, puzzle: &puzzle, options: &options, source, is_timed, listener };
                let (filled, best) = match kept {
                    None if is_quick => attempt.directly(row, None),
                    kept => self.carry_on(&attempt, kept, row, sink.as_deref_mut()),
                };
                if let Verdict::Error(_) = row.verdict
                    && puzzle.unread_rules().is_some()
                {
                    return Err(row.verdict.clone());
                }
                let answer = Answer { puzzle, filled, best };
                self.describe(row, &answer);
                Ok(answer)
            });
            answers.push(answer.map_err(|verdict| row.verdict = verdict).ok());
        }
        drop(lookup);
        Results { place, rows, answers }
    }

    /// Those of a chunk. Only quick puzzles travel together, and nothing watches them.
    fn options(&self, place: &Place, side: usize, is_quick: bool, lanes: usize) -> Options {
        let job = self.job;
        // The puzzle; the next, which is read ahead; a listed solution; and a snapshot on its way to the disk.
        let others = usize::from(!place.is_last) + usize::from(matches!(job.goal, Goal::List(_)));
        let grids = 1 + others + self.checkpoint.map_or(0, |_| 4);
        let limit = lane_limit(job.solve.memory_limit, if is_quick { 1 } else { lanes }, &self.available);
        let memory_limit = limit.map(|limit| spare_memory(limit, grids * side * side));
        let monitor = (!is_quick).then(|| Monitor::with_stop_flag(Arc::clone(&job.stop)));
        Options { memory_limit, time_limit: job.time_limit(), monitor, is_untimed: true, ..job.solve.clone() }
    }

    /// Describes the puzzle in its row, and refuses one whose result could not be written.
    #[inline]
    fn admit(&self, puzzle: &Puzzle, row: &mut Row, source: &str) -> Result<(), Verdict> {
        let grid = puzzle.givens();
        (row.name, row.size, row.rules) =
            (puzzle.name.clone(), Some((grid.shape(), grid.blanks())), puzzle.rules().name());
        let fits = self.format.map_or(Ok(()), |format| Entry::answer(puzzle, grid).check_fit(format, &self.job.write));
        fits.map_err(|cause| Verdict::Error(format!("{}: {cause}", row.label(source))))
    }

    /// Adds what a checkpoint does not hold, or holds for another limit.
    #[inline]
    fn describe(&self, row: &mut Row, answer: &Answer) {
        match (self.job.goal, &row.verdict, &mut row.tally) {
            (Goal::Solve, Verdict::GaveUp(_), _) => row.open = Some((answer.grid().blanks(), answer.guess().blanks())),
            (Goal::Count(Some(limit)), Verdict::Solved, Some(tally)) if tally.solutions >= limit.into() => {
                (tally.solutions, tally.is_exact) = (limit.into(), false);
            }
            _ => {}
        }
    }

    /// Goes on from the journal's row for this puzzle, if there is one, and never ends with less.
    fn carry_on(
        &self,
        attempt: &Attempt<'_>,
        kept: Option<(Row, Option<Grid>)>,
        row: &mut Row,
        sink: Option<&mut Sink<'_>>,
    ) -> Grids {
        // The same givens may have been kept for a file that has no unread rules.
        let is_trusted = |kept: &Row| attempt.puzzle.unread_rules().is_none() || kept.uniqueness == Uniqueness::Unique;
        let (kept, answer) = kept.filter(|(kept, _)| is_trusted(kept)).unzip();
        let kept = kept.map(|kept| Row { name: row.name.clone(), size: row.size, rules: row.rules, ..kept });
        row.cost.effort = kept.as_ref().map(|kept| kept.cost.effort).unwrap_or_default();
        let grids = match &kept {
            Some(kept) if kept.is_finished(self.job) => None,
            _ => Some(self.search(attempt, kept.as_ref(), row, sink)),
        };
        match (kept, grids) {
            // An answer that was reopened for its uniqueness stands if the new solve gives up.
            (Some(kept), Some(_)) if kept.has_answer() && matches!(row.verdict, Verdict::GaveUp(_)) => *row = kept,
            (Some(kept), None) => *row = kept,
            (_, grids) => return grids.unwrap_or_default(),
        }
        (answer.flatten(), None)
    }

    fn search(&self, attempt: &Attempt<'_>, last: Option<&Row>, row: &mut Row, sink: Option<&mut Sink<'_>>) -> Grids {
        let Some(monitor) = &attempt.options.monitor else { return attempt.directly(row, None) };
        (self.listener)(Event::Solving(&row.label(attempt.source), monitor));
        let problem = attempt.puzzle.problem();
        let grids = match (self.job.goal, self.checkpoint) {
            (Goal::Rate | Goal::List(_), _) => attempt.directly(row, sink),
            (_, None) => attempt.by(&mut Run::unsaved(&problem, attempt.options), row, None),
            (_, Some(checkpoint)) => self.resume(attempt, checkpoint, last, row),
        };
        if attempt.options.time_limit.is_some_and(|limit| row.cost.solve >= limit)
            && row.kept == Kept::Not
            && !row.is_finished(self.job)
        {
            self.timed_out.fetch_add(1, Relaxed);
        }
        (self.listener)(Event::Idle);
        grids
    }

    fn resume(&self, attempt: &Attempt<'_>, checkpoint: &Checkpoint, last: Option<&Row>, row: &mut Row) -> Grids {
        let (job, problem) = (self.job, attempt.puzzle.problem());
        let (mut snapshots, Past { states, result, effort, note }) =
            Snapshots::load(checkpoint, &problem, job, self.listener);
        row.cost.effort = if job.split.is_some() { effort } else { row.cost.effort.max(effort) };
        // A round repeats nothing that ended for another reason than time, and the closing one nothing at all.
        let stands = |last: &&Row| {
            let is_hopeless = matches!(last.verdict, Verdict::GaveUp(limit) if limit != Limit::Time);
            !last.restored && (job.round == Round::Closing || is_hopeless && job.round != Round::Only)
        };
        let filled = if let Some((result, answer)) = result {
            *row = Row { index: row.index, name: row.name.take(), ..result };
            answer
        } else if let Some(last) = last.filter(stands).filter(|last| !last.has_answer()) {
            *row = last.clone();
            states.first().and_then(|state| problem.givens().filled_with(&state.proved))
        } else {
            note.inspect(|note| (self.listener)(Event::Note(&format!("{}: {note}", row.label(attempt.source)))));
            let mut run = Run::new(&problem, attempt.options).sharing(job.split.unwrap_or(Shard::WHOLE).share());
            // One that does not fit has another puzzle's fingerprint by chance.
            states.into_iter().for_each(|state| _ = run.resume(state));
            let (filled, best) = attempt.by(&mut run, row, Some(&mut snapshots));
            snapshots.offer_best(best, filled.as_ref());
            if !row.is_finished(job) && !matches!(row.verdict, Verdict::Error(_)) {
                snapshots.save(&mut run, row.cost.effort);
            }
            filled
        };
        if row.is_finished(job) && (row.cost.solve >= COSTLY || snapshots.exist() || job.split.is_some()) {
            checkpoint.keep(attempt.source, [(&*row, Some((attempt.puzzle, filled.as_ref())))], true, self.listener);
            row.kept = Kept::Here;
            if !checkpoint.has_failed() {
                snapshots.close(row);
            }
        }
        (filled, snapshots.best.filter(|_| matches!(row.verdict, Verdict::GaveUp(_))))
    }
}
