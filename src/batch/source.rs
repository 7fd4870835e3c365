//! Opens the inputs in turn and cuts them into chunks.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, io, task::Poll};

use super::{Batch, Event, Input, Output, Row, Verdict, plan::Task, solver::Answer};
use crate::formats::{ReadErrorKind, ReadOptions};
use crate::solve::{SMALL_SIDE, WAITING_BYTES};
use crate::{Limit, Puzzle};

/// Up to this side a solve takes microseconds. Such puzzles travel together, and nothing watches them.
pub(super) const TINY_SIDE: usize = 9;
const LONGEST_CHUNK: usize = 256;
/// A longer file may hold a giant, which is worth parsing on the whole pool.
const SMALL_FILE_BYTES: u64 = 1 << 20;
/// How often a wait for a pipe looks for a stop.
const PATIENCE: Duration = Duration::from_millis(50);

pub(super) struct Item {
    pub(super) index: u64,
    pub(super) puzzle: Result<Puzzle, Verdict>,
    pub(super) read: Duration,
}

impl Item {
    pub(super) fn side(&self) -> usize {
        self.puzzle.as_ref().map_or(0, |puzzle| puzzle.givens().shape().side())
    }
}

/// Gives the next item of an input, but waits for it only so long.
type Items = Box<dyn FnMut(Duration) -> Poll<Option<Item>> + Send>;

/// The unit of work: tiny puzzles, or one larger puzzle, or none where only the end of an input is left to tell.
#[derive(Default)]
pub(super) struct Chunk {
    /// The position of its task in the plan.
    pub(super) task: usize,
    pub(super) source: String,
    /// The input's own files in the folders of results and of best guesses. They come with the first chunk.
    pub(super) outputs: [Option<Box<Output>>; 2],
    pub(super) is_last: bool,
    /// Solving turns each into a row and, unless its puzzle was not read or was refused, an answer.
    pub(super) items: Vec<Item>,
    pub(super) rows: Vec<Row>,
    pub(super) answers: Vec<Option<Answer>>,
}

impl Chunk {
    pub(super) fn is_small(&self) -> bool {
        self.items.first().is_none_or(|item| item.side() <= SMALL_SIDE)
    }

    /// With roughly the bytes that it occupies once solved. The floor also bounds the files that wait open.
    pub(super) fn weighed(self) -> (Self, usize) {
        let bytes = (self.rows.len() * 800).max(WAITING_BYTES / 200);
        (self, bytes)
    }
}

pub(super) struct Source<'a> {
    batch: &'a Batch<'a>,
    threads: usize,
    /// The task that is being read, or is next.
    task: usize,
    items: Option<Items>,
    /// Reading one ahead tells which chunk is the last, so that a file is saved before its last row is reported.
    ahead: Option<Item>,
    /// A large chunk that was read when only small ones were wanted.
    held: Option<Chunk>,
}

impl<'a> Source<'a> {
    pub(super) fn new(batch: &'a Batch<'a>) -> Self {
        Self { batch, threads: rayon::current_num_threads(), task: 0, items: None, ahead: None, held: None }
    }

    /// Whether every input has been read to its end.
    pub(super) fn is_spent(&self) -> bool {
        self.task == self.batch.plan.tasks.len() && self.held.is_none()
    }

    fn is_over(&self) -> bool {
        self.is_spent() || self.batch.is_stopped() || self.batch.abandoned.load(Relaxed) == usize::MAX
    }

    /// The next chunk, or `None` at the end and after a stop.
    pub(super) fn next(&mut self) -> Option<Chunk> {
        while !self.is_over() {
            if let Some(chunk) = self.held.take().or_else(|| self.cut(PATIENCE)) {
                return Some(chunk);
            }
        }
        None
    }

    /// The next chunk if it is small. Without `wait`, it must also have arrived.
    pub(super) fn next_if_small(&mut self, wait: bool) -> Option<Chunk> {
        let size = || fs::metadata(&self.batch.plan.tasks[self.task].input.path).map_or(0, |found| found.len());
        if self.held.is_some() || self.is_over() || self.items.is_none() && size() > SMALL_FILE_BYTES {
            return None;
        }
        self.held = if wait { self.next() } else { self.cut(Duration::ZERO) };
        self.held.take_if(|chunk| chunk.is_small())
    }

    /// `None` when a pipe has yielded nothing in time.
    fn cut(&mut self, patience: Duration) -> Option<Chunk> {
        let (batch, task) = (self.batch, &self.batch.plan.tasks[self.task]);
        let mut chunk = Chunk { task: self.task, source: task.input.name(), ..Chunk::default() };
        (batch.listener)(Event::Reading(&chunk.source));
        let mut items = self.items.take().map_or_else(|| self.open(task, &mut chunk), Ok).unwrap_or_else(|failure| {
            let puzzle = Err(Verdict::Error(failure.to_string()));
            let mut only = Some(Item { index: 1, puzzle, read: Duration::ZERO });
            Box::new(move |_| Poll::Ready(only.take()))
        });
        chunk.items.extend(self.ahead.take());
        let most = if batch.job.is_quick() { LONGEST_CHUNK } else { 1 };
        chunk.is_last = batch.abandoned.load(Relaxed) > self.task;
        while !chunk.is_last && self.ahead.is_none() {
            let is_joined = |first: &Item, next: &Item| first.side().max(next.side()) <= TINY_SIDE;
            match (items(if chunk.items.is_empty() { patience } else { Duration::ZERO }), chunk.items.first()) {
                (Poll::Pending, _) => break,
                (Poll::Ready(None), _) => chunk.is_last = true,
                (Poll::Ready(Some(item)), _) if !task.share.owns(item.index - 1) => (),
                (Poll::Ready(Some(item)), Some(first)) if chunk.items.len() == most || !is_joined(first, &item) => {
                    self.ahead = Some(item);
                }
                (Poll::Ready(Some(item)), _) => chunk.items.push(item),
            }
        }
        (self.task, self.items) = if chunk.is_last { (self.task + 1, None) } else { (self.task, Some(items)) };
        let has_news = chunk.is_last || !chunk.items.is_empty() || chunk.outputs.iter().any(Option::is_some);
        has_news.then_some(chunk).inspect(|_| (batch.listener)(Event::Idle))
    }

    /// Opens the input's own outputs first, so that a result with nowhere to go costs no solve.
    fn open(&self, task: &Task, chunk: &mut Chunk) -> io::Result<Items> {
        let (job, options) = (self.batch.job, self.batch.job.read_options());
        for (path, file) in task.outputs.iter().zip(&mut chunk.outputs) {
            *file = path.as_ref().map(|path| Output::in_folder(path, job.format).map(Box::new)).transpose()?;
        }
        if task.input.is_stream() {
            return read_on_a_thread(task.input.clone(), options, self.threads);
        }
        let mut items = read(&task.input, &options, job.is_timed());
        Ok(Box::new(move |_| Poll::Ready(items.next())))
    }
}

/// Numbers the puzzles of one input and times their reading. Opening it counts towards the first.
fn read(input: &Input, options: &ReadOptions, is_timed: bool) -> impl Iterator<Item = Item> + Send + use<> {
    let (mut opening, mut puzzles) = (is_timed.then(Instant::now), input.puzzles(options));
    (1..).map_while(move |index| {
        let started = opening.take().or_else(|| is_timed.then(Instant::now));
        let puzzle = puzzles.next()?.map_err(|error| match error.kind() {
            ReadErrorKind::OutOfMemory => Verdict::GaveUp(Limit::Memory),
            _ => Verdict::Error(error.to_string()),
        });
        Some(Item { index, puzzle, read: started.map_or(Duration::ZERO, |started| started.elapsed()) })
    })
}

/// For a pipe, so that waiting for it holds up neither results nor a stop.
fn read_on_a_thread(input: Input, options: ReadOptions, threads: usize) -> io::Result<Items> {
    let (sender, items) = mpsc::sync_channel(4 * LONGEST_CHUNK);
    // The caller's pool cannot parse for the reader while its threads wait here. A dropped pool finishes its work.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?;
    pool.spawn(move || {
        for item in read(&input, &options, true) {
            // A larger puzzle comes with a token, and the reader pauses until that is dropped.
            let (token, taken) = (item.side() > TINY_SIDE).then(|| mpsc::sync_channel::<()>(0)).unzip();
            let Ok(()) = sender.send((item, token)) else { return };
            taken.map(|taken| taken.recv());
        }
    });
    Ok(Box::new(move |patience| match items.try_recv().or_else(|_| items.recv_timeout(patience)) {
        Err(RecvTimeoutError::Timeout) => Poll::Pending,
        received => Poll::Ready(received.ok().map(|(item, _token)| item)),
    }))
}
