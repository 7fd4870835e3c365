//! Drives one long run, and saves and restores its state.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::record::Record;
use super::store::{self, Header, Store};
use super::{Checkpoint, legacy, unreadable};
use crate::batch::error::cannot_write;
use crate::batch::row::{Effort, Row};
use crate::batch::{Event, Job, Listener};
use crate::engine::control::Method;
use crate::model::{Grid, Problem};
use crate::solve::{Run, Snapshot};

/// Between these, a kill costs at most a twentieth of the time spent so far.
const SHORTEST_PERIOD: Duration = Duration::from_millis(500);
const LONGEST_PERIOD: Duration = Duration::from_secs(60);
/// The time between saves is at least this many times that of a save.
const REST: u32 = 25;

/// The content of a snapshot file.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Stored {
    /// The most solutions that any run has been looking for. A run that wants fewer leaves the file in place.
    pub(super) wanted: u64,
    pub(super) effort: Effort,
    pub(super) state: Snapshot,
    /// What the best guess has in each blank.
    pub(super) best: Option<Vec<u16>>,
}

/// The files of one puzzle. Each run writes its own, and removes those that it has taken over.
pub(in crate::batch) struct Snapshots<'a> {
    checkpoint: &'a Checkpoint,
    job: &'a Job,
    problem: &'a Problem<'a>,
    fingerprint: u64,
    own: PathBuf,
    taken_over: Vec<PathBuf>,
    wanted: u64,
    has_failed: bool,
    listener: Listener<'a>,
    pub(in crate::batch) best: Option<Grid>,
}

/// What earlier attempts left.
#[derive(Default)]
pub(in crate::batch) struct Past {
    pub(in crate::batch) states: Vec<Snapshot>,
    /// The result of a task that finished the puzzle, in version 2.
    pub(in crate::batch) result: Option<(Row, Option<Grid>)>,
    pub(in crate::batch) effort: Effort,
    /// What to tell the user on resuming from another run.
    pub(in crate::batch) note: Option<String>,
}

impl<'a> Snapshots<'a> {
    pub(in crate::batch) fn load(
        checkpoint: &'a Checkpoint,
        problem: &'a Problem<'a>,
        job: &'a Job,
        listener: Listener<'a>,
    ) -> (Self, Past) {
        let (fingerprint, task) = (problem.fingerprint(), job.split.map(|task| task.tag(".split")).unwrap_or_default());
        let own = checkpoint.folder.join(format!("{fingerprint:016x}{task}.{:016x}.snapshot", checkpoint.run));
        let (taken_over, best, has_failed) = Default::default();
        let mut this = Self {
            checkpoint,
            job,
            problem,
            fingerprint,
            own: own.clone(),
            taken_over,
            wanted: job.wanted(),
            has_failed,
            listener,
            best,
        };
        let (mut past, mut plain_effort) = (Past::default(), Effort::default());
        let others = checkpoint.snapshots.get(&fingerprint).into_iter().flatten().filter(|&path| *path != own);
        for path in [&own].into_iter().chain(others) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_share = name.contains(".split-");
            // A task starts from the whole, and from its own share.
            let is_ours = job.split.is_none() || name.contains(&format!("{task}."));
            let Some((stored, ending)) = (is_ours || !is_share).then(|| this.read(path)).flatten() else { continue };
            let result = ending.filter(|ending| ending.row.is_finished(job)).and_then(|ending| ending.restore(problem));
            past.result = past.result.or(result);
            match is_share {
                true => past.effort += stored.effort,
                false if is_ours => plain_effort = plain_effort.max(stored.effort),
                false => (),
            }
            this.wanted = this.wanted.max(stored.wanted);
            this.offer_best(stored.best.and_then(|fills| problem.givens().filled_with(&fills)), None);
            this.taken_over.extend((is_ours && checkpoint.holds(path)).then(|| path.clone()));
            past.states.push(stored.state);
        }
        past.effort += plain_effort;
        past.note = (!past.states.is_empty() && !this.taken_over.contains(&own)).then(|| resuming(&past.states));
        (this, past)
    }

    /// A file is removed only if all of it was read, and is damaged.
    fn read(&self, path: &Path) -> Option<(Stored, Option<Record>)> {
        let mut stored = None;
        let read = Header::of(path).and_then(|header| {
            store::scan(path, |block| {
                stored = match header {
                    Header::Sound { version: ..store::VERSION, .. } => legacy::snapshot(block.payload),
                    _ => postcard::from_bytes(block.payload).ok().map(|stored| (stored, None)),
                };
                Ok(())
            })
        });
        match read {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => (),
            Err(cause) => (self.listener)(Event::Warning(&unreadable(path, &cause))),
            Ok(_) if stored.is_some() => (),
            Ok(_) => self.checkpoint.discard(path, self.listener),
        }
        stored
    }

    /// Keeps the fullest guess, of those that agree with what is `proved`.
    pub(in crate::batch) fn offer_best(&mut self, guess: Option<Grid>, proved: Option<&Grid>) {
        let agrees = |guess: &Grid| proved.is_none_or(|proved| guess.keeps_givens_of(proved));
        self.best = guess.into_iter().chain(self.best.take().filter(agrees)).min_by_key(Grid::blanks);
    }

    /// Takes `step` until it ends, and saves in between. `None` if another task has finished the puzzle.
    pub(in crate::batch) fn drive<T>(
        &mut self,
        run: &mut Run<'_>,
        effort: Effort,
        step: impl Fn(&mut Run<'_>, Duration) -> Option<T>,
    ) -> Option<T> {
        let (started, mut due) = (Instant::now(), SHORTEST_PERIOD);
        while !self.finished_mark().is_some_and(|mark| mark.exists()) {
            let slice = if self.job.split.is_some() { SHORTEST_PERIOD } else { due.saturating_sub(started.elapsed()) };
            if let Some(end) = step(run, slice) {
                return Some(end);
            }
            let elapsed = started.elapsed();
            if elapsed >= due {
                let mut effort = effort;
                effort += Effort::of_attempt(elapsed, self.problem.givens(), Some(run.peak_bytes()));
                self.save(run, effort);
                let saving = started.elapsed() - elapsed;
                due = elapsed + saving + (elapsed / 20).clamp(SHORTEST_PERIOD, LONGEST_PERIOD).max(saving * REST);
            }
        }
        None
    }

    /// The run has taken in all that there was, so its state is never less than the files that it replaces.
    pub(in crate::batch) fn save(&mut self, run: &mut Run<'_>, effort: Effort) {
        let best = self.best.as_ref().map(|best| self.problem.givens().fills(best));
        let stored = Stored { wanted: self.wanted, effort, state: run.snapshot(), best };
        let payload = postcard::to_allocvec(&stored).map_err(std::io::Error::other);
        drop(stored);
        match payload.and_then(|payload| Store::create(&self.own, self.fingerprint, &[(0, payload)])) {
            Ok(_) => {
                let superseded = std::mem::replace(&mut self.taken_over, vec![self.own.clone()]);
                superseded.iter().filter(|&path| *path != self.own).for_each(|path| drop(fs::remove_file(path)));
            }
            Err(cause) if !std::mem::replace(&mut self.has_failed, true) => {
                (self.listener)(Event::Failure(&cannot_write(self.own.display(), cause).to_string()));
            }
            Err(_) => {}
        }
    }

    /// Tells the other tasks of a split that the journal has what they are looking for.
    fn finished_mark(&self) -> Option<PathBuf> {
        let goal = if self.checkpoint.counts { "count" } else { "solve" };
        self.job.split.map(|_| {
            self.checkpoint.folder.join(format!("{:016x}.{goal}-{}.finished", self.fingerprint, self.job.wanted()))
        })
    }

    pub(in crate::batch) fn exist(&self) -> bool {
        !self.taken_over.is_empty()
    }

    /// Once the journal has the result. A file that cannot be removed does no harm: a result is looked for first.
    pub(in crate::batch) fn close(&self, row: &Row) {
        self.finished_mark().map(File::create);
        if self.wanted <= self.job.wanted() || row.is_exhaustive() {
            self.taken_over.iter().for_each(|path| drop(fs::remove_file(path)));
        }
    }
}

fn resuming(states: &[Snapshot]) -> String {
    let proved = states.iter().map(|state| state.proved.iter().filter(|&&symbol| symbol != 0).count()).max();
    let mut note = format!(
        "resuming from the checkpoint; of {} blanks, {} are proved",
        states[0].proved.len(),
        proved.unwrap_or(0)
    );
    let solutions = states.iter().flat_map(|state| &state.solutions);
    let placed: BTreeSet<_> = solutions.flat_map(|solution| &solution.placements).map(|&(cell, _)| cell).collect();
    if !placed.is_empty() {
        note += &format!(" and {} are placed by search", placed.len());
    }
    let methods = states.iter().flat_map(|state| &state.saved).filter_map(|saved| Method::from_code(saved.tag.method));
    let methods: BTreeSet<_> = methods.filter(|&method| method != Method::Checkpoint).map(Method::name).collect();
    if !methods.is_empty() {
        note += &format!("; it holds the work of {}", Vec::from_iter(methods).join(", "));
    }
    note
}
