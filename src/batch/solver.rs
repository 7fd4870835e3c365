//! Turns a chunk of puzzles into rows and answers.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::checkpoint::Journal;
use super::chunk::{Chunk, Place, Results};
use super::item::{Answer, Item, is_tiny};
use super::memory::{lane_limit, spare_memory};
use super::row::{Cost, Row, Verdict};
use super::{Event, Job, Listener};
use crate::control::{Limit, Monitor, Options};
use crate::formats::{Format, Puzzle};
use crate::grid::Grid;
use crate::solve::{Outcome, Status, Uniqueness, solve};

/// A longer solve is kept at once, and safe from a power cut, without waiting for its turn to be written.
pub(super) const COSTLY: Duration = Duration::from_secs(1);

pub(super) struct Solver<'a> {
    job: &'a Job,
    /// The format of every result, if it does not depend on the input.
    format: Option<Format>,
    listener: Listener<'a>,
    /// What lanes share when no limit is stated.
    available: OnceLock<u64>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(job: &'a Job, format: Option<Format>, listener: Listener<'a>) -> Self {
        Self { job, format, listener, available: OnceLock::new() }
    }

    /// Solves on the current pool, as one of `lanes` that share the memory.
    pub(super) fn solve(&self, Chunk { place, items }: Chunk<'a>, lanes: usize) -> Results<'a> {
        let mut earlier = place.input.journal.as_ref().map(|journal| journal.earlier_results(&items));
        let (mut rows, mut answers) = (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
        let threads = rayon::current_num_threads();
        for Item { index, puzzle, read } in items {
            let mut row = Row {
                index,
                name: None,
                size: None,
                verdict: Verdict::GaveUp(Limit::Stopped),
                uniqueness: Uniqueness::Unknown,
                method: None,
                restored: false,
                cost: Cost { read, threads, ..Cost::default() },
                seed: self.job.solve.seed,
            };
            let answer = puzzle.and_then(|puzzle| {
                self.admit(&puzzle, &mut row, &place.input.name)?;
                let mut answer = Answer { puzzle, filled: None };
                let kept = earlier.as_mut().and_then(|earlier| earlier.take(index, &answer.puzzle.grid));
                let kept = kept.filter(|(kept, _)| kept.name == row.name);
                if !kept.as_ref().is_some_and(|(kept, _)| kept.is_finished(self.job.solve.unique)) {
                    self.solve_one(&mut row, &mut answer, &place, lanes);
                }
                // An answer that was reopened for its uniqueness stands if the new solve gives up.
                if let (Some(kept), Verdict::GaveUp(_)) = (kept, &row.verdict) {
                    (row, answer.filled) = kept;
                }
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
        let fits = self.format.map_or(Ok(()), |format| format.check_fit(puzzle.grid.shape(), puzzle.symbols));
        fits.map_err(|cause| Verdict::Error(format!("{}: {cause}", row.label(source))))
    }

    fn solve_one(&self, row: &mut Row, answer: &mut Answer, place: &Place<'_>, lanes: usize) {
        let (shape, source, journal) = (answer.puzzle.grid.shape(), &place.input.name, place.input.journal.as_ref());
        // The puzzle; the next puzzle, which is read ahead; and a snapshot on its way to the disk.
        let grids = 1 + usize::from(!place.is_last) + 4 * usize::from(journal.is_some());
        let limit = lane_limit(self.job.solve.memory_limit, if is_tiny(shape) { 1 } else { lanes }, &self.available);
        let memory_limit = limit.map(|limit| spare_memory(limit, grids * shape.area()));
        let options = Options { memory_limit, monitor: None, ..self.job.solve };
        if is_tiny(shape) {
            answer.filled = attempt(&answer.puzzle, &options, row, source);
        } else {
            self.solve_watched(row, answer, options, source, journal);
        }
    }

    fn solve_watched(
        &self,
        row: &mut Row,
        answer: &mut Answer,
        options: Options,
        source: &str,
        journal: Option<&Journal<'_>>,
    ) {
        let (label, puzzle) = (row.label(source), &answer.puzzle);
        let mut monitor = Monitor::with_stop_flag(Arc::clone(&self.job.stop));
        let mut snapshots = journal.map(|journal| journal.snapshot_file(row.index, &puzzle.grid));
        let resume_point = snapshots.as_mut().and_then(|snapshots| snapshots.load());
        let is_resumed = resume_point.is_some();
        if let Some(snapshot) = &resume_point {
            let guessed: usize = snapshot.searches.iter().map(|search| search.placements.len()).sum();
            let (blanks, open) = (puzzle.grid.blanks(), snapshot.proved.blanks());
            let progress =
                format!("of {blanks} blanks, {} are proved and {guessed} are placed by search", blanks - open);
            (self.listener)(Event::Note(&format!("{label}: resuming from the checkpoint; {progress}")));
        }
        if snapshots.is_some() {
            monitor = monitor.keeping_snapshots(resume_point);
        }
        (self.listener)(Event::Solving(&label, &monitor));
        let options = Options { monitor: Some(monitor.clone()), ..options };
        let mut run = || attempt(puzzle, &options, row, source);
        answer.filled = match &mut snapshots {
            Some(snapshots) => snapshots.save_during(&monitor, run),
            None => run(),
        };
        if let Some((journal, mut snapshots)) = journal.zip(snapshots) {
            if !row.is_finished(options.unique) {
                snapshots.save(&monitor);
            } else if is_resumed || row.cost.solve >= COSTLY || snapshots.has_saved() {
                journal.keep([(&*row, &*answer)], true);
                if !journal.has_failed() {
                    snapshots.remove();
                }
            }
        }
        (self.listener)(Event::Idle);
    }
}

/// Solves, fills in the row, and returns the grid to write. A fault in the solver costs only this puzzle.
fn attempt(puzzle: &Puzzle, options: &Options, row: &mut Row, source: &str) -> Option<Grid> {
    let started = Instant::now();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| solve(&puzzle.grid, options)));
    row.cost.solve = started.elapsed();
    let failure = match outcome {
        Ok(Ok(Outcome { status, grid, uniqueness, method, .. })) => {
            (row.uniqueness, row.method) = (uniqueness, method);
            row.verdict = match status {
                Status::Solved => Verdict::Solved,
                Status::Invalid(clash) => Verdict::Invalid(puzzle.symbols.describe(&clash)),
                Status::NoSolution => Verdict::NoSolution,
                Status::GaveUp(limit) => Verdict::GaveUp(limit),
            };
            return Some(grid);
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the solver crashed, which is a bug".to_owned(),
    };
    row.verdict = Verdict::Error(format!("{}: {failure}", row.label(source)));
    None
}
