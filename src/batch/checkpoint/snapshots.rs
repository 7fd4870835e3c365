//! Saves and restores the state of one long solve.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rayon::ThreadPoolBuilder;

use super::Checkpoint;
use super::record::{self, Stored};
use super::store::{Fault, Store};
use crate::batch::error::cannot_write;
use crate::batch::row::{Effort, Row, Verdict};
use crate::batch::{Event, Job, Listener};
use crate::engine::control::{Method, Monitor, Snapshot};
use crate::model::{Grid, Problem};

/// A shorter solve is not worth saving.
const FIRST_SAVE: Duration = Duration::from_millis(500);
/// How often the saver looks for news.
const POLL: Duration = Duration::from_millis(50);
/// The time between saves is at least this many times that of a save.
const REST: u32 = 25;

/// The files of one puzzle: that of a plain run, and one for each task of a split.
pub(in crate::batch) struct Snapshots<'a> {
    checkpoint: &'a Checkpoint,
    own: PathBuf,
    /// Where a task of a split leaves the puzzle if it finishes it.
    finished: Option<PathBuf>,
    /// What else to resume from. A plain run takes these over, and removes them.
    others: Vec<PathBuf>,
    index: u64,
    problem: Problem<'a>,
    best: Option<Grid>,
    exist: bool,
    was_finished: bool,
    has_failed: bool,
    listener: Listener<'a>,
}

/// What earlier attempts left.
#[derive(Default)]
pub(in crate::batch) struct Past {
    pub(in crate::batch) states: Vec<Snapshot>,
    /// The row and the grid of an attempt that finished the puzzle, or else of this run's or task's latest.
    pub(in crate::batch) ending: Option<(Row, Option<Grid>)>,
    pub(in crate::batch) effort: Effort,
    /// What to tell the user on resuming from another run.
    pub(in crate::batch) note: Option<String>,
}

impl<'a> Snapshots<'a> {
    pub(super) fn new(
        checkpoint: &'a Checkpoint,
        plain: PathBuf,
        index: u64,
        problem: Problem<'a>,
        listener: Listener<'a>,
    ) -> Self {
        let (own, finished, others) = match checkpoint.split {
            Some(task) => {
                let finished = plain.with_extension("split-finished.snapshot");
                let own = plain.with_extension(format!("{}.snapshot", task.tag("split")));
                (own, Some(finished.clone()), vec![plain, finished])
            }
            None => (plain.clone(), None, checkpoint.of_tasks.get(&plain).cloned().unwrap_or_default()),
        };
        let (best, exist, was_finished, has_failed) = Default::default();
        Self { checkpoint, own, finished, others, index, problem, best, exist, was_finished, has_failed, listener }
    }

    pub(in crate::batch) fn load(&mut self, job: &Job) -> Past {
        let (mut past, mut is_from_this_run) = (Past::default(), false);
        for path in [&self.own].into_iter().chain(&self.others).cloned().collect::<Vec<_>>() {
            let Some(Stored { state, ending, best }) = self.read(&path) else { continue };
            self.was_finished |= Some(&path) == self.finished.as_ref();
            self.offer_best(best, None);
            if let Some((row, answer)) = ending {
                let is_own = path == self.own;
                if is_own || self.finished.is_none() {
                    past.effort += row.cost.effort;
                }
                is_from_this_run |= !row.restored;
                if is_own || row.is_finished(job) {
                    let proved = || (matches!(row.verdict, Verdict::GaveUp(_))).then(|| state.proved.clone());
                    let filled = answer.or_else(proved);
                    past.ending = Some((row, filled));
                }
            }
            past.states.push(state);
        }
        self.exist = !past.states.is_empty();
        past.note = (self.exist && !is_from_this_run).then(|| resuming(self.problem.givens(), &past.states));
        past
    }

    /// A file that is not sound, or not of this puzzle, is named and removed.
    fn read(&self, path: &Path) -> Option<Stored> {
        let read = || {
            let Some(mut store) = Store::open(path, record::fingerprint(&self.problem))? else { return Ok(None) };
            let mut blocks = Vec::new();
            store.scan(&mut blocks)?;
            let payload = store.read(blocks.first().ok_or(Fault::Damaged)?)?;
            record::decode_snapshot(&self.problem, &payload, self.checkpoint.run).map(Some)
        };
        path.exists().then(read)?.unwrap_or_else(|fault| {
            (self.listener)(Event::Warning(&format!("checkpoint {} {fault}; that work starts afresh", path.display())));
            fs::remove_file(path).ok();
            None
        })
    }

    /// Keeps the fullest guess, of those that agree with what is `proved`.
    pub(in crate::batch) fn offer_best(&mut self, guess: Option<Grid>, proved: Option<&Grid>) {
        let agrees = |guess: &Grid| {
            proved.is_none_or(|proved| proved.cells().iter().zip(guess.cells()).all(|(&a, &b)| a == 0 || a == b))
        };
        self.best = guess.into_iter().chain(self.best.take().filter(agrees)).min_by_key(Grid::blanks);
    }

    pub(in crate::batch) fn into_best(self) -> Option<Grid> {
        self.best
    }

    /// Runs `solve` while another thread saves what `monitor` records, with `row` as it would be after a kill.
    ///
    /// That thread is a pool by itself. Any other would hand its parallel steps to the threads that are solving, and
    /// then wait for them while they wait for it.
    pub(in crate::batch) fn save_during<T>(
        &mut self,
        monitor: &Monitor,
        job: &Job,
        row: Row,
        solve: impl FnOnce() -> T,
    ) -> T {
        let Ok(saver) = ThreadPoolBuilder::new().num_threads(1).build() else { return solve() };
        let (started, (running, ended)) = (Instant::now(), mpsc::channel::<()>());
        saver.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let (mut due, mut saved) = (FIRST_SAVE, 0);
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    if job.is_interrupted() || self.is_finished_elsewhere() {
                        monitor.stop();
                    }
                    let (elapsed, number) = (started.elapsed(), monitor.snapshot_number());
                    if let Some(state) = (elapsed >= due && number != saved).then(|| monitor.snapshot()).flatten() {
                        let mut row = row.clone();
                        row.cost.solve = elapsed;
                        row.count_attempt(self.problem.givens(), Some(monitor.peak_bytes()));
                        self.save(self.own.clone(), state, &row, None);
                        (due, saved) = (elapsed + (started.elapsed() - elapsed) * REST, number);
                    }
                }
            });
            let _running = running;
            solve()
        })
    }

    /// Saves how an attempt ended, with `filled` as its answer or its proved cells.
    pub(in crate::batch) fn save_ending(
        &mut self,
        monitor: Option<&Monitor>,
        row: &Row,
        filled: &Grid,
        is_finished: bool,
    ) {
        let only = |proved: &Grid| Snapshot { proved: proved.clone(), searches: Vec::new(), saved: Vec::new() };
        if let Some(finished) = self.finished.clone().filter(|_| is_finished) {
            self.save(finished, only(self.problem.givens()), row, Some(filled));
            return self.remove_unless(self.has_failed);
        }
        let proved = if matches!(row.verdict, Verdict::GaveUp(_)) { filled } else { self.problem.givens() };
        // A solve that ended before it took up what there was must not replace that by less.
        if let Some(state) = monitor.and_then(Monitor::snapshot).or_else(|| (!self.exist).then(|| only(proved))) {
            self.save(self.own.clone(), state, row, Some(filled));
        }
    }

    fn save(&mut self, path: PathBuf, state: Snapshot, row: &Row, answer: Option<&Grid>) {
        let answer = answer.unwrap_or(self.problem.givens());
        let payload =
            record::encode_snapshot(&self.problem, state, self.best.as_ref(), (row, answer), self.checkpoint.run);
        match Store::create(&path, record::fingerprint(&self.problem), Some((self.index, &payload))) {
            Ok(_) => {
                self.exist = true;
                self.remove_others();
            }
            Err(cause) if !std::mem::replace(&mut self.has_failed, true) => {
                (self.listener)(Event::Failure(&cannot_write(path.display(), cause).to_string()));
            }
            Err(_) => {}
        }
    }

    /// Whether another task of a split has finished the puzzle since this one began.
    pub(in crate::batch) fn is_finished_elsewhere(&self) -> bool {
        !self.was_finished && self.finished.as_deref().is_some_and(Path::exists)
    }

    pub(in crate::batch) fn exist(&self) -> bool {
        self.exist
    }

    /// One that cannot be removed does no harm: a finished result is looked for first.
    pub(in crate::batch) fn remove_unless(&mut self, is_needed: bool) {
        if !is_needed {
            fs::remove_file(&self.own).ok();
            self.remove_others();
        }
    }

    fn remove_others(&mut self) {
        if self.finished.is_none() {
            self.others.drain(..).for_each(|path| drop(fs::remove_file(path)));
        }
    }
}

fn resuming(puzzle: &Grid, states: &[Snapshot]) -> String {
    let (blanks, open) = (puzzle.blanks(), states.iter().map(|state| state.proved.blanks()).min().unwrap_or(0));
    let mut note =
        format!("resuming from the checkpoint; of {blanks} blanks, {} are proved", blanks.saturating_sub(open));
    let searches = states.iter().flat_map(|state| &state.searches);
    let placed: BTreeSet<_> = searches.flat_map(|search| &search.placements).map(|&(cell, _)| cell).collect();
    if !placed.is_empty() {
        note += &format!(" and {} are placed by search", placed.len());
    }
    let methods = states.iter().flat_map(|state| &state.saved).map(|saved| saved.method);
    let methods: BTreeSet<_> =
        methods.filter(|&method| method != Method::Checkpoint).map(|it| it.to_string()).collect();
    if !methods.is_empty() {
        note += &format!("; it holds the work of {}", Vec::from_iter(methods).join(", "));
    }
    note
}
