//! A solve or count that can go on for a while, be saved and restored, and go on again.

use std::fmt;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::count::count_up_to;
use super::pipeline::{Context, Pipeline, Refusal};
use super::snapshot::{Archive, Snapshot};
use super::{Count, CountError, Outcome, SolveError, Status, Timings, Uniqueness, small};
use crate::engine::control::{Budget, Limit, Method, Options, Phase, Share};
use crate::engine::singles::Halt;
use crate::model::{Grid, Problem};

/// Starts the bytes of [`Run::save`]. It changes with their layout.
const SAVE_VERSION: u8 = 3;

/// A solve or a count in slices of time, between which it can be saved.
///
/// After giving up at a limit it can be asked again, and then has the whole of its time limit once more.
///
/// ```
/// use std::time::Duration;
/// use monster_sudoku::{Grid, Options, Problem, Run, Shape};
///
/// let problem = Problem::from(Grid::empty(Shape::new(2, 2)?));
/// let mut run = Run::new(&problem, &Options::default());
/// let count = loop {
///     if let Some(count) = run.count_for(None, Duration::from_secs(60)) {
///         break count?;
///     }
///     let saved = run.save();
///     run = Run::new(&problem, &Options::default());
///     run.restore(&saved)?;
/// };
/// assert_eq!(count.to_string(), "288");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Run<'a> {
    problem: &'a Problem<'a>,
    /// The pipeline has the archive while it lives.
    context: Context,
    pipeline: Option<Pipeline>,
    search_time: Duration,
    /// The solutions that a count has established, even if it gave up.
    pub(crate) at_least: BigUint,
    /// What settled the latest solve or count.
    pub(crate) method: Option<Method>,
    pub(crate) unsound: Option<Method>,
}

type Ended<T> = (Result<T, Halt>, Pipeline);

/// Bytes that [`Run::save`] did not write for this problem, or that have changed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the saved state is damaged, or is that of another puzzle")]
#[non_exhaustive]
pub struct RestoreError;

impl<'a> Run<'a> {
    /// One that has done nothing yet.
    pub fn new(problem: &'a Problem<'a>, options: &Options) -> Self {
        let mut run = Self::unsaved(problem, options);
        run.context.archive = Some(Archive::default());
        run
    }

    /// One that keeps nothing when it gives up.
    pub(crate) fn unsaved(problem: &'a Problem<'a>, options: &Options) -> Self {
        let (pipeline, search_time, at_least, method, unsound) = Default::default();
        Self { problem, context: Context::new(options), pipeline, search_time, at_least, method, unsound }
    }

    /// Makes it do only its part of the pieces.
    pub(crate) fn sharing(mut self, share: Share) -> Self {
        self.context.share = share;
        self
    }

    /// As [`Problem::solve`], but `None` if it is still at work after about `slice`.
    pub fn solve_for(&mut self, slice: Duration) -> Option<Result<Outcome, SolveError>> {
        if self.problem.unread_rules().is_some() {
            return Some(self.problem.solve(&self.context.options));
        }
        let quick = self.pipeline.is_none().then(|| small::solve(self.problem, &self.context.options)).flatten();
        let outcome = quick.or_else(|| self.search(slice))?;
        self.method = outcome.method;
        Some(self.problem.verified(outcome, &self.context.options))
    }

    pub(super) fn search(&mut self, slice: Duration) -> Option<Outcome> {
        let puzzle = self.problem.givens();
        let as_given = |status, method, timings| Outcome::unsolved(status, puzzle.parallel_clone(), method, timings);
        let unique = self.context.options.unique;
        let (end, pipeline) = match self
            .advance(slice, |pipeline| pipeline.find_answer().and_then(|()| uniqueness(pipeline, unique)))
        {
            Ok(ended) => ended?,
            Err(Refusal::Invalid(clash)) => return Some(as_given(Status::Invalid(clash), None, Timings::default())),
            Err(Refusal::GaveUp(limit)) => return Some(as_given(Status::GaveUp(limit), None, Timings::default())),
        };
        let (singles, search, work) = (pipeline.singles_time, std::mem::take(&mut self.search_time), pipeline.work());
        let timings = Timings { singles, search, work, ..Timings::default() };
        pipeline.context.budget.report(|monitor| monitor.set_phase(Phase::Verify));
        let solved = |grid, uniqueness, method| Outcome {
            uniqueness,
            ..Outcome::unsolved(Status::Solved, grid, Some(method), timings)
        };
        let outcome = match end {
            Ok(Uniqueness::Unique) => {
                let method = pipeline.deciding_method();
                solved(pipeline.into_answer(), Uniqueness::Unique, method)
            }
            Ok(uniqueness) => {
                let method = pipeline.method;
                solved(pipeline.into_answer(), uniqueness, method)
            }
            // The answer stands, and the search for a second can go on.
            Err(Halt::GaveUp(_)) if pipeline.has_answer() => {
                let outcome = solved(pipeline.guess(), Uniqueness::Unknown, pipeline.method);
                self.suspend(pipeline);
                outcome
            }
            Err(Halt::GaveUp(limit)) => {
                let best = pipeline.best();
                Outcome { best, ..Outcome::unsolved(Status::GaveUp(limit), self.suspend(pipeline), None, timings) }
            }
            Err(Halt::NoSolution) => {
                let method = pipeline.method;
                drop(pipeline);
                as_given(Status::NoSolution, Some(method), timings)
            }
        };
        Some(Outcome { unsound: self.unsound, ..outcome })
    }

    /// As [`Problem::count`], but `None` if it is still at work after about `slice`.
    pub fn count_for(&mut self, limit: Option<u64>, slice: Duration) -> Option<Result<Count, CountError>> {
        if self.problem.unread_rules().is_some() {
            return Some(self.problem.count(limit, &self.context.options));
        }
        let quick = limit.filter(|_| self.pipeline.is_none());
        let quick = quick.and_then(|limit| self.problem.count_small(limit, &self.context.options));
        quick.or_else(|| self.search_count(limit, slice))
    }

    pub(super) fn search_count(&mut self, limit: Option<u64>, slice: Duration) -> Option<Result<Count, CountError>> {
        let (end, pipeline) = match self.advance(slice, |pipeline| count_up_to(pipeline, limit)) {
            Ok(ended) => ended?,
            Err(refusal) => return Some(Err(refusal.into())),
        };
        self.method = Some(if end == Err(Halt::NoSolution) { pipeline.method } else { pipeline.deciding_method() });
        let by_swaps = pipeline.known_swaps.map(|swaps| BigUint::from(1_u8) << swaps).unwrap_or_default();
        self.at_least = if pipeline.has_answer() { pipeline.at_least().max(by_swaps) } else { BigUint::ZERO };
        let is_open = end != Err(Halt::NoSolution) && !(end.is_ok() && pipeline.is_counted());
        if is_open && pipeline.context.archive.is_some() {
            self.suspend(pipeline);
        }
        Some(match end {
            Ok(count) => Ok(limit.filter(|&limit| count >= limit.into()).map_or(Count::Exactly(count), Count::AtLeast)),
            Err(Halt::NoSolution) => Ok(Count::Exactly(BigUint::ZERO)),
            Err(Halt::GaveUp(limit)) => Err(limit.into()),
        })
    }

    /// Takes a step as far as it goes in `slice`. `None` after a pause, and otherwise the pipeline is the caller's.
    fn advance<T>(
        &mut self,
        slice: Duration,
        step: impl FnOnce(&mut Pipeline) -> Result<T, Halt>,
    ) -> Result<Option<Ended<T>>, Refusal> {
        let pause = Instant::now().checked_add(slice);
        let mut pipeline = self.pipeline.take().map_or_else(|| self.start(), Ok)?;
        pipeline.context.pause = pause;
        let started = Instant::now();
        let end = step(&mut pipeline);
        self.search_time += started.elapsed();
        self.unsound = self.unsound.or(pipeline.unsound());
        debug_assert_eq!(self.unsound, None, "a method gave a result that failed its check");
        let job = pipeline.context.job();
        if matches!(end, Err(Halt::GaveUp(Limit::Time))) && job.check_pause().is_err() && job.budget.check().is_ok() {
            self.pipeline = Some(pipeline);
            return Ok(None);
        }
        Ok(Some((end, pipeline)))
    }

    fn start(&mut self) -> Result<Pipeline, Refusal> {
        self.context.budget = Budget::new(&self.context.options);
        let mut pipeline = Pipeline::new(self.problem, &mut self.context, false)?;
        // The pipeline has a copy, to which it adds.
        pipeline.context.archive.iter_mut().for_each(|archive| archive.proved = None);
        self.context.archive = pipeline.context.archive.as_ref().map(|_| Archive::default());
        Ok(pipeline)
    }

    /// Returns the proved cells.
    fn suspend(&mut self, pipeline: Pipeline) -> Grid {
        let proved;
        (proved, self.context.archive) = pipeline.suspend();
        self.context.archive.iter_mut().for_each(|archive| archive.proved = Some(proved.parallel_clone()));
        proved
    }

    /// All that it has established, and the state of each method.
    pub fn save(&mut self) -> Vec<u8> {
        let mut bytes = postcard::to_extend(&self.snapshot(), vec![SAVE_VERSION]).unwrap_or_default();
        bytes.extend(xxhash_rust::xxh3::xxh3_64_with_seed(&bytes, self.problem.fingerprint()).to_le_bytes());
        bytes
    }

    /// Takes in what a run of the same problem has saved, under any options. It can take several.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), RestoreError> {
        let (bytes, checksum) = saved.split_last_chunk().ok_or(RestoreError)?;
        let is_sound =
            xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.problem.fingerprint()).to_le_bytes() == *checksum;
        let bytes = bytes.strip_prefix(&[SAVE_VERSION]).filter(|_| is_sound).ok_or(RestoreError)?;
        self.resume(postcard::from_bytes(bytes).or(Err(RestoreError))?)
    }

    pub(crate) fn resume(&mut self, snapshot: Snapshot) -> Result<(), RestoreError> {
        if let Some(pipeline) = self.pipeline.take() {
            self.suspend(pipeline);
        }
        self.context.archive.get_or_insert_default().take_in(snapshot, self.problem).then_some(()).ok_or(RestoreError)
    }

    pub(crate) fn snapshot(&mut self) -> Snapshot {
        self.pipeline.iter_mut().for_each(Pipeline::record);
        let (givens, empty) = (self.problem.givens(), Archive::default());
        let live = self.pipeline.as_ref();
        let archive = live.map_or(&self.context, |live| &live.context).archive.as_ref().unwrap_or(&empty);
        archive.snapshot(givens, live.map(|live| &*live.proved).or(archive.proved.as_ref()).unwrap_or(givens))
    }

    /// The most memory that it has had reserved at one time, since it last started.
    pub(crate) fn peak_bytes(&self) -> u64 {
        self.context.budget.peak_bytes()
    }
}

/// What is known about other solutions once there is an answer. With `prove`, it searches until that is settled.
fn uniqueness(pipeline: &mut Pipeline, prove: bool) -> Result<Uniqueness, Halt> {
    let mut end = Ok(Uniqueness::Unknown);
    if prove && pipeline.differing_cell().is_none() && !pipeline.is_counted() {
        pipeline.context.budget.report(|monitor| monitor.set_phase(Phase::Uniqueness));
        if pipeline.known_swaps.replace(0).is_none()
            && let Some(swap) = pipeline.swaps(1).unwrap_or_default().first()
        {
            return Ok(Uniqueness::DiffersAt(swap.cell()));
        }
        end = pipeline.count(Some(2), Phase::Uniqueness).and(end);
    }
    match pipeline.differing_cell() {
        Some(cell) => Ok(Uniqueness::DiffersAt(cell)),
        None if pipeline.is_counted() => Ok(Uniqueness::Unique),
        None => end,
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("options", &self.context.options).finish_non_exhaustive()
    }
}
