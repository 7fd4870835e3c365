//! Saves and restores the state of one long run.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, mem};

use super::Checkpoint;
use super::record::{Record, take, take_version};
use super::store::{self, Header, Store};
use crate::batch::{Event, Row, row::Effort};
use crate::engine::control::SearchState;
use crate::solve::{Saved, Snapshot, Tag};
use crate::{Grid, Method, Problem, Run};

/// Between these, a kill costs at most a twentieth of the time spent so far.
const SHORTEST_PERIOD: Duration = Duration::from_millis(500);
const LONGEST_PERIOD: Duration = Duration::from_secs(60);
/// The time between saves is at least this many times that of a save.
const REST: u32 = 25;

/// The content of a snapshot file.
#[derive(serde::Serialize, serde::Deserialize)]
struct Stored {
    /// The most solutions that any run has been looking for. A run that wants fewer leaves the file in place.
    wanted: u64,
    effort: Effort,
    state: Snapshot,
    /// What the best guess has in each blank.
    best: Option<Vec<u16>>,
}

/// The files of one puzzle. Each run writes its own, and removes those that it has taken over.
pub(in crate::batch) struct Snapshots<'a> {
    checkpoint: &'a Checkpoint<'a>,
    problem: &'a Problem<'a>,
    fingerprint: u64,
    own: PathBuf,
    /// In a split, this file tells the other tasks that the journal has what they are looking for.
    finished_mark: Option<PathBuf>,
    /// When the first slice began, and how long after that the next save is due.
    schedule: Option<(Instant, Duration)>,
    pub(in crate::batch) past: Past,
}

/// What earlier attempts left, and what they cost.
#[derive(Default)]
pub(in crate::batch) struct Past {
    pub(in crate::batch) taken_over: Vec<PathBuf>,
    wanted: u64,
    pub(in crate::batch) states: Vec<Snapshot>,
    pub(in crate::batch) effort: Effort,
    pub(in crate::batch) best: Option<Grid>,
    /// The result of a task that finished the puzzle, in version 2.
    pub(in crate::batch) result: Option<(Row, Option<Grid>)>,
}

impl Past {
    /// Keeps the fullest guess, of those that agree with what is `proved`.
    pub(in crate::batch) fn offer_best(&mut self, guess: Option<Grid>, proved: Option<&Grid>) {
        let agrees = |guess: &Grid| proved.is_none_or(|proved| guess.keeps_givens_of(proved));
        self.best = guess.into_iter().chain(self.best.take().filter(agrees)).min_by_key(Grid::blanks);
    }
}

impl<'a> Snapshots<'a> {
    /// `journalled` is the effort that the puzzle's row has.
    pub(in crate::batch) fn load(checkpoint: &'a Checkpoint<'a>, problem: &'a Problem<'a>, journalled: Effort) -> Self {
        let (Checkpoint { job, folder, run, .. }, fingerprint) = (checkpoint, problem.fingerprint());
        let task = job.split.map(|task| task.tag(".split")).unwrap_or_default();
        let own = folder.join(format!("{fingerprint:016x}{task}.{run:016x}.snapshot"));
        let others = checkpoint.snapshots.get(&fingerprint).into_iter().flatten().filter(|&path| *path != own);
        let (mut past, mut shares) = (Past { wanted: job.wanted(), ..Past::default() }, Effort::default());
        for path in [&own].into_iter().chain(others) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // A task starts from the whole, and from its own share.
            let (is_share, is_ours) = (name.contains(".split-"), name.contains(&format!("{task}.")));
            let Some((stored, end)) = (is_ours || !is_share).then(|| read(checkpoint, path)).flatten() else {
                continue;
            };
            past.result = past.result.or_else(|| end.filter(|end| end.row.is_finished(job))?.restore(problem));
            if is_share {
                shares = shares.plus(stored.effort);
            } else if is_ours {
                past.effort = past.effort.max(stored.effort);
            }
            past.wanted = past.wanted.max(stored.wanted);
            past.offer_best(stored.best.and_then(|fills| problem.givens().filled_with(&fills)), None);
            past.taken_over.extend((is_ours && checkpoint.holds(path)).then(|| path.clone()));
            past.states.push(stored.state);
        }
        past.effort = past.effort.plus(shares).max(if job.split.is_some() { Effort::default() } else { journalled });
        let goal = if job.counts() { "count" } else { "solve" };
        let finished_mark =
            job.split.map(|_| folder.join(format!("{fingerprint:016x}.{goal}-{}.finished", job.wanted())));
        Self { checkpoint, problem, fingerprint, own, finished_mark, schedule: None, past }
    }

    /// What to tell the user, if the states are those of another run.
    pub(in crate::batch) fn note(&self) -> Option<String> {
        let (states, blanks) = (self.past.states.iter(), self.problem.givens().blanks());
        let proved = states.clone().map(|state| state.proved.iter().filter(|&&symbol| symbol != 0).count()).max()?;
        let mut note = format!("resuming from the checkpoint; of {blanks} blanks, {proved} are proved");
        let placements = states.clone().flat_map(|state| &state.solutions).flat_map(|solution| &solution.placements);
        if let placed @ 1.. = HashSet::<u32>::from_iter(placements.map(|&(cell, _)| cell)).len() {
            note += &format!(" and {placed} are placed by search");
        }
        let methods = states.flat_map(|state| &state.saved).filter_map(|saved| Method::from_code(saved.tag.method));
        let methods = BTreeSet::from_iter(methods.filter(|&method| method != Method::Checkpoint).map(Method::name));
        if !methods.is_empty() {
            note += &format!("; it holds the work of {}", Vec::from_iter(methods).join(", "));
        }
        (!self.past.taken_over.contains(&self.own)).then_some(note)
    }

    /// Saves if that is due, and says how long the run may go on. `None` if another task has finished the puzzle.
    pub(in crate::batch) fn next_slice(&mut self, run: &mut Run<'_>) -> Option<Duration> {
        let (started, mut due) = self.schedule.unwrap_or((Instant::now(), SHORTEST_PERIOD));
        let elapsed = started.elapsed();
        if elapsed >= due {
            self.save(run, self.past.effort.plus(Effort::of_attempt(elapsed)));
            let saving = started.elapsed() - elapsed;
            due = elapsed + saving + (elapsed / 20).clamp(SHORTEST_PERIOD, LONGEST_PERIOD).max(saving * REST);
        }
        self.schedule = Some((started, due));
        let unless_finished = |mark: &PathBuf| (!mark.exists()).then_some(SHORTEST_PERIOD);
        self.finished_mark.as_ref().map_or(Some(due.saturating_sub(started.elapsed())), unless_finished)
    }

    /// The run has taken in all that there was, so its state is never less than the files that it replaces.
    pub(in crate::batch) fn save(&mut self, run: &mut Run<'_>, mut effort: Effort) {
        effort.note_peak(self.problem.givens(), run.peak_bytes());
        let best = self.past.best.as_ref().map(|best| self.problem.givens().fills(best));
        let payload = postcard::to_allocvec(&Stored { wanted: self.past.wanted, effort, state: run.snapshot(), best });
        if let Err(failure) = Store::create(&self.own, self.fingerprint, &[(0, payload.expect("numbers encode"))]) {
            return (self.checkpoint.listener)(Event::Failure(&failure.to_string()));
        }
        let superseded = mem::replace(&mut self.past.taken_over, vec![self.own.clone()]);
        superseded.iter().filter(|&path| *path != self.own).for_each(|path| drop(fs::remove_file(path)));
    }

    /// Once the journal was given the result. A file that cannot be removed does no harm: a result is looked for first.
    pub(in crate::batch) fn close(&self, row: &Row) {
        if !self.checkpoint.has_failed() {
            self.finished_mark.as_ref().map(fs::File::create);
            let are_spent = self.past.wanted <= self.checkpoint.job.wanted() || row.is_exhaustive();
            self.past.taken_over.iter().filter(|_| are_spent).for_each(|path| drop(fs::remove_file(path)));
        }
    }
}

/// A file is removed only if all of it was read, and is damaged.
fn read(checkpoint: &Checkpoint<'_>, path: &Path) -> Option<(Stored, Option<Record>)> {
    let mut stored = None;
    let decode = |header, payload: &[u8]| match header {
        Header::Sound { version: ..store::VERSION, .. } => decode_version_2(payload),
        _ => Some((postcard::from_bytes(payload).ok()?, None)),
    };
    match Header::of(path).and_then(|header| store::scan(path, &mut |_, bytes, _| stored = decode(header, bytes))) {
        Err(cause) => checkpoint.warn_unreadable(path, &cause),
        Ok(_) if stored.is_none() => checkpoint.discard(path),
        Ok(_) => (),
    }
    stored
}

/// Reads version 1 too, and also returns how the latest attempt ended.
fn decode_version_2(mut bytes: &[u8]) -> Option<(Stored, Option<Record>)> {
    /// What a team of provers saved, which version 2 did not tell from the state of the search for a 9×9.
    type Cubes = ((usize, usize, u64), Vec<(Vec<(u32, bool)>, usize)>, usize, u64, Vec<u128>);
    /// A part, the code of a method, and its state.
    type Untagged = (u64, Option<u8>, Vec<u8>);

    let (proved, solutions): (Vec<u16>, Vec<SearchState>) = take(&mut bytes)?;
    let (saved, best): (Vec<Untagged>, _) = if bytes.is_empty() { Default::default() } else { take(&mut bytes)? };
    let tagged = |(part, method, bytes): Untagged| {
        let is_cubes = || postcard::take_from_bytes::<Cubes>(&bytes).is_ok_and(|(_, rest)| rest.is_empty());
        let variant = u8::from(method == Some(Method::Backtracking.code()) && !is_cubes());
        Some(Saved { part, tag: Tag { method: method?, variant }, bytes })
    };
    let state = Snapshot { proved, solutions, saved: saved.into_iter().filter_map(tagged).collect() };
    let version = take_version(&mut bytes);
    let ending = Record::take(&mut bytes, version);
    let effort = ending.as_ref().map(|ending| ending.row.effort).unwrap_or_default();
    // It does not say what it was for, unless it is a count's that gave up.
    let wanted = if ending.as_ref().is_some_and(|ending| ending.row.tally.is_some()) { u64::MAX } else { 1 };
    Some((Stored { wanted, effort, state, best }, ending))
}
