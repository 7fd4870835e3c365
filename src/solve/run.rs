//! A solve or count that can go on for a while, be saved and restored, and go on again.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::pipeline::Stage;
use super::race::{Job, Race};
use super::snapshot::{Archive, Snapshot};
use super::{Count, CountError, Outcome, SolveError, Status, Timings, Uniqueness};
use crate::engine::control::{Budget, Limit, Method, Options, Phase, Reservation, Share};
use crate::engine::singles::Halt;
use crate::methods::swaps::Swap;
use crate::model::{Grid, Problem};

/// Starts the bytes of [`Run::save`]. It changes with their layout.
const SAVE_VERSION: u8 = 3;

/// A solve or a count in slices of time, between which it can be saved.
///
/// After giving up at a limit it can be asked again, and then has the whole of its time limit once more.
/// `examples/slices.rs` shows it in use.
pub struct Run<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) job: Job,
    pub(super) stage: Stage,
    /// The givens and what follows from them, once it has started or been restored. Guesses stay in the races.
    pub(super) proved: Option<Arc<Grid>>,
    pub(super) proved_memory: Option<Reservation>,
    /// One for the whole grid, until it has been divided. Then one for each component, the smallest first.
    pub(super) races: Vec<Race>,
    /// Independent ways to change the answer, once they have been looked for.
    pub(super) swaps: Option<Vec<Swap>>,
    pub(super) singles_time: Duration,
    /// The solutions that the latest solve or count established, even if it gave up, and what settled it.
    pub(crate) at_least: BigUint,
    pub(crate) method: Option<Method>,
    pub(crate) unsound: Option<Method>,
}

/// Bytes that [`Run::save`] did not write for this problem, or that have changed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the saved state is damaged, or is that of another puzzle")]
#[non_exhaustive]
pub struct RestoreError;

impl<'a> Run<'a> {
    /// One that has done nothing yet.
    pub fn new(problem: &'a Problem<'a>, options: &Options) -> Self {
        let mut run = Self::unsaved(problem, options);
        run.job.archive = Some(Archive::default());
        run
    }

    /// One that keeps nothing when it gives up.
    pub(crate) fn unsaved(problem: &'a Problem<'a>, options: &Options) -> Self {
        let borrowed = Problem::under(problem.conditions().clone(), problem.givens());
        Self::doing(borrowed.doubting(problem.unread_rules()), Job::new(options))
    }

    pub(super) fn doing(problem: Problem<'a>, job: Job) -> Self {
        let (stage, proved, proved_memory, races, swaps, singles_time, at_least, method, unsound) = Default::default();
        Self { problem, job, stage, proved, proved_memory, races, swaps, singles_time, at_least, method, unsound }
    }

    /// Makes it do only its part of the pieces.
    pub(crate) fn sharing(mut self, share: Share) -> Self {
        self.job.share = share;
        self
    }

    /// As [`Problem::solve`], but `None` if it is still at work after about `slice`.
    pub fn solve_for(&mut self, slice: Duration) -> Option<Result<Outcome, SolveError>> {
        self.work_for(Some(1 + u64::from(self.job.options.unique)), Phase::Uniqueness, slice)
    }

    /// As [`Problem::count`], but `None` if it is still at work after about `slice`.
    pub fn count_for(&mut self, limit: Option<u64>, slice: Duration) -> Option<Result<Count, CountError>> {
        Some(self.work_for(limit, Phase::Search, slice)?.map_err(Into::into).and_then(|outcome| outcome.count(limit)))
    }

    fn work_for(&mut self, limit: Option<u64>, phase: Phase, slice: Duration) -> Option<Result<Outcome, SolveError>> {
        let wanted = self.problem.wanted(limit);
        let quick = self.problem.search_small(wanted.filter(|_| self.stage == Stage::Fresh), &self.job.options);
        let outcome = quick.or_else(|| self.search(wanted, phase, slice))?;
        (self.at_least, self.method) = (outcome.at_least.clone(), outcome.method);
        Some(self.problem.accept(outcome))
    }

    /// The outcome, not yet verified, or `None` after a pause. In the uniqueness `phase`, an answer stands when the
    /// search for a second gives up.
    pub(super) fn search(&mut self, wanted: Option<u64>, phase: Phase, slice: Duration) -> Option<Outcome> {
        if self.stage == Stage::Fresh {
            self.job.budget = Budget::new(&self.job.options);
        }
        self.job.pause = Instant::now().checked_add(slice);
        let end = self.find(wanted, phase);
        // A clash outranks a limit.
        let end = if self.stage == Stage::Fresh && self.problem.check().is_err() { Err(Halt::NoSolution) } else { end };
        self.unsound = self.job.unsound.get().copied();
        debug_assert_eq!(self.unsound, None, "a method gave a result that failed its check");
        if end == Err(Limit::Time.into()) && self.job.check_pause().is_err() && self.job.budget.check().is_ok() {
            return None;
        }
        self.job.budget.track(|tracker| tracker.phase = Phase::Verify);
        let timings = Timings { work: self.races.iter().map(|race| race.spent).sum(), singles: self.singles_time };
        let (method, at_least) = (Some(self.deciding_method()), self.solutions_seen());
        let uniqueness = Uniqueness::new(self.differing_cell(), self.is_counted());
        let outcome = |status, grid, method| Outcome { at_least, ..Outcome::new(status, grid, method, timings) };
        if let Err(Halt::GaveUp(_)) = end {
            self.record();
        }
        let outcome = match end {
            Ok(()) => {
                let proved = self.take_proved();
                Outcome { uniqueness, ..outcome(Status::Solved, self.with_guesses(proved), method) }
            }
            // Nothing is known under unread rules until the solution is known to be unique.
            Err(Halt::GaveUp(limit)) if self.problem.unread_rules().is_some() => {
                Outcome::new(Status::GaveUp(limit), self.problem.givens().parallel_clone(), None, timings)
            }
            Err(Halt::GaveUp(_)) if phase == Phase::Uniqueness && self.has_answer() => {
                outcome(Status::Solved, self.guess(), method)
            }
            Err(Halt::GaveUp(limit)) => {
                let (best, is_kept) = (self.best(), self.job.archive.is_some());
                self.stop();
                let proved = if is_kept { self.proved().parallel_clone() } else { self.take_proved() };
                Outcome { best, ..outcome(Status::GaveUp(limit), proved, None) }
            }
            Err(Halt::NoSolution) => {
                (self.races, self.proved) = Default::default();
                self.problem.refuted(method, timings)
            }
        };
        self.stop();
        Some(Outcome { unsound: self.unsound, ..outcome })
    }

    /// Frees the searches.
    fn stop(&mut self) {
        (self.stage, self.races, self.swaps, self.proved_memory) = Default::default();
    }

    fn take_proved(&mut self) -> Grid {
        self.proved.take().map_or_else(|| self.problem.givens().parallel_clone(), Arc::unwrap_or_clone)
    }

    /// Brings the archive up to date.
    fn record(&mut self) {
        if let Some(archive) = &mut self.job.archive {
            self.races.iter_mut().for_each(|race| race.record(archive, self.job.options.seed));
        }
    }

    /// All that it has established on the way to its result, and the state of each method.
    pub fn save(&mut self) -> Vec<u8> {
        let mut bytes = postcard::to_extend(&self.snapshot(), vec![SAVE_VERSION]).unwrap_or_default();
        bytes.extend(self.checksum(&bytes));
        bytes
    }

    /// Takes in what a run of the same problem has saved, under any options. It can take several.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), RestoreError> {
        match saved.split_last_chunk() {
            Some((bytes @ [SAVE_VERSION, snapshot @ ..], checksum)) if *checksum == self.checksum(bytes) => {
                self.resume(postcard::from_bytes(snapshot).or(Err(RestoreError))?)
            }
            _ => Err(RestoreError),
        }
    }

    fn checksum(&self, bytes: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(bytes, self.problem.fingerprint()).to_le_bytes()
    }

    pub(crate) fn resume(&mut self, snapshot: Snapshot) -> Result<(), RestoreError> {
        let proved = self.problem.givens().filled_with(&snapshot.proved).filter(|grid| grid.check().is_ok());
        let proved = Arc::new(proved.ok_or(RestoreError)?);
        self.record();
        self.stop();
        self.proved = self.proved.take().into_iter().chain([proved]).min_by_key(|grid| grid.blanks());
        self.job.archive.get_or_insert_default().take_in(snapshot);
        Ok(())
    }

    pub(crate) fn snapshot(&mut self) -> Snapshot {
        self.record();
        let kept = self.job.archive.as_ref().map(Archive::snapshot).unwrap_or_default();
        Snapshot { proved: self.problem.givens().fills(self.proved()), ..kept }
    }

    /// The most memory that it has had reserved at one time, since it last started.
    pub(crate) fn peak_bytes(&self) -> u64 {
        self.job.budget.peak_bytes()
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("options", &self.job.options).finish_non_exhaustive()
    }
}
