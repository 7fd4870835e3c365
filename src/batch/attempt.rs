//! One call of the engine, and what it means for a puzzle's row.

use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use super::checkpoint::Snapshots;
use super::row::{Effort, Row, Tally, Verdict};
use super::sink::Sink;
use super::{Event, Goal, Listener};
use crate::engine::control::{Limit, Options, Stopwatch};
use crate::formats::{Entry, Puzzle};
use crate::model::Grid;
use crate::solve::{Count, CountError, Outcome, Run, SolveError, Status};

/// The answer or the proved cells, and the best guess at a puzzle that is not finished.
pub(super) type Grids = (Option<Grid>, Option<Grid>);

pub(super) struct Attempt<'a> {
    pub(super) goal: Goal,
    pub(super) puzzle: &'a Puzzle,
    pub(super) options: &'a Options,
    pub(super) source: &'a str,
    pub(super) is_timed: bool,
    pub(super) listener: Listener<'a>,
}

impl Attempt<'_> {
    /// In one go. A listing goes straight to `sink`.
    #[inline]
    pub(super) fn directly(&self, row: &mut Row, sink: Option<&mut Sink<'_>>) -> Grids {
        let Self { puzzle, options, .. } = *self;
        self.guarded(row, |row| match (self.goal, sink) {
            (Goal::Solve, _) => self.note_outcome(puzzle.problem().solve(options), row),
            (Goal::Rate, _) => self.rate(row),
            (Goal::List(limit), Some(sink)) => self.list(limit, sink, row),
            (Goal::Count(limit) | Goal::List(limit), _) => self.note_count(puzzle.problem().count(limit, options), row),
        })
    }

    /// A solve or a count, in slices if there are `snapshots` to save between them.
    pub(super) fn by(&self, run: &mut Run<'_>, row: &mut Row, mut snapshots: Option<&mut Snapshots<'_>>) -> Grids {
        fn drive<T>(
            run: &mut Run<'_>,
            snapshots: Option<&mut Snapshots<'_>>,
            row: &mut Row,
            step: impl Fn(&mut Run<'_>, Duration) -> Option<T>,
        ) -> Option<T> {
            row.verdict = Verdict::GaveUp(Limit::ShareDone);
            match snapshots {
                Some(snapshots) => snapshots.drive(run, row.cost.effort, step),
                None => step(run, Duration::MAX),
            }
        }
        let grids = self.guarded(row, |row| match self.goal {
            Goal::Count(limit) => {
                let Some(count) = drive(run, snapshots.take(), row, |run, slice| run.count_for(limit, slice)) else {
                    return Ok((None, None));
                };
                row.tally = Some(Tally { solutions: run.at_least.clone(), is_exact: false });
                row.method = run.method.filter(|_| count.is_ok());
                self.note_count(count, row)
            }
            _ => drive(run, snapshots.take(), row, |run, slice| run.solve_for(slice))
                .map_or(Ok((None, None)), |outcome| self.note_outcome(outcome, row)),
        });
        let peak_bytes = Effort::of_attempt(Duration::ZERO, self.puzzle.givens(), Some(run.peak_bytes())).peak_bytes;
        row.cost.effort.peak_bytes = row.cost.effort.peak_bytes.max(peak_bytes);
        if let Some(method) = run.unsound {
            let label = row.label(self.source);
            (self.listener)(Event::Warning(&format!(
                "{label}: {method} gave a result that failed its check, which is a bug; the other methods went on"
            )));
        }
        grids
    }

    /// Times the work. A fault in the engine costs only this puzzle.
    #[inline]
    fn guarded(&self, row: &mut Row, work: impl FnOnce(&mut Row) -> Result<Grids, String>) -> Grids {
        let stopwatch = Stopwatch::start(self.is_timed);
        let crashed = |_| Err("the solver crashed, which is a bug".to_owned());
        let grids = panic::catch_unwind(AssertUnwindSafe(|| work(row))).unwrap_or_else(crashed);
        if self.is_timed {
            row.cost.solve = stopwatch.elapsed();
            row.cost.effort += Effort::of_attempt(row.cost.solve, self.puzzle.givens(), None);
        }
        grids.unwrap_or_else(|cause| {
            (row.verdict, row.tally) = (Verdict::Error(format!("{}: {cause}", row.label(self.source))), None);
            (None, None)
        })
    }

    #[inline]
    fn note_outcome(&self, outcome: Result<Outcome, SolveError>, row: &mut Row) -> Result<Grids, String> {
        let Outcome { status, grid, best, uniqueness, method, .. } = outcome.map_err(|error| error.to_string())?;
        (row.verdict, row.uniqueness, row.method) = (self.verdict(status), uniqueness, method);
        Ok((Some(grid), best))
    }

    fn rate(&self, row: &mut Row) -> Result<Grids, String> {
        let (problem, options) = match self.puzzle.problem().settled(self.options) {
            Ok(settled) => settled,
            Err(error) => return self.note_count(Err(error), row),
        };
        let rating = problem.rate(&options).map_err(|error| error.to_string())?;
        (row.verdict, row.uniqueness) = (self.verdict(rating.status), rating.uniqueness);
        row.rating = Some(Box::new(rating));
        Ok((None, None))
    }

    #[inline]
    fn verdict(&self, status: Status) -> Verdict {
        match status {
            Status::Solved => Verdict::Solved,
            Status::Invalid(clash) => Verdict::Invalid(self.puzzle.describe(&clash)),
            Status::NoSolution => Verdict::NoSolution,
            Status::GaveUp(limit) => Verdict::GaveUp(limit),
        }
    }

    /// After giving up, the tally that the row has stands.
    #[inline]
    fn note_count(&self, count: Result<Count, CountError>, row: &mut Row) -> Result<Grids, String> {
        let tally = |solutions, is_exact| Some(Tally { solutions, is_exact });
        (row.verdict, row.tally) = match count {
            Ok(count) if count.is_zero() => (Verdict::NoSolution, tally(0_u8.into(), true)),
            Ok(Count::Exactly(solutions)) => (Verdict::Solved, tally(solutions, true)),
            Ok(Count::AtLeast(limit)) => (Verdict::Solved, tally(limit.into(), false)),
            Err(CountError::GaveUp(limit)) => (Verdict::GaveUp(limit), row.tally.take()),
            Err(CountError::Invalid(clash)) => (self.verdict(Status::Invalid(clash)), None),
            Err(error) => return Err(error.to_string()),
        };
        Ok((None, None))
    }

    fn list(&self, limit: Option<u64>, sink: &mut Sink<'_>, row: &mut Row) -> Result<Grids, String> {
        let (mut listed, mut failure) = (0, Ok(()));
        let count = self.puzzle.problem().solutions(self.options).and_then(|solutions| {
            for solution in solutions {
                failure = sink.list(&Entry::answer(self.puzzle, &solution?).source(self.source, row.index));
                listed += 1;
                self.options
                    .monitor
                    .as_ref()
                    .inspect(|monitor| monitor.track(|tracker| tracker.offer_solutions(listed.into())));
                if Some(listed) == limit || failure.is_err() {
                    return Ok(Count::AtLeast(listed));
                }
            }
            Ok(Count::Exactly(listed.into()))
        });
        row.tally = Some(Tally { solutions: listed.into(), is_exact: false });
        row.method =
            self.options.monitor.as_ref().and_then(|monitor| monitor.progress().method).filter(|_| count.is_ok());
        failure.and_then(|()| self.note_count(count, row))
    }
}
