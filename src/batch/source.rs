//! Opens the inputs in turn and cuts them into chunks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;
use std::{fs, io, iter};

use super::checkpoint::{Checkpoint, Journal};
use super::chunk::{Chunk, OpenInput, Place};
use super::error::cannot_write;
use super::feed::Feed;
use super::item::Item;
use super::plan::{Plan, Task};
use super::{Event, Job, Listener, Output, Verdict};

/// A longer file may hold a giant, which is worth parsing on the whole pool.
const SMALL_FILE_BYTES: u64 = 1 << 20;
/// How often a wait for a pipe looks for a stop.
const PATIENCE: Duration = Duration::from_millis(50);

pub(super) struct Source<'a> {
    job: &'a Job,
    tasks: VecDeque<Task>,
    has_folder: bool,
    checkpoint: Option<&'a Checkpoint>,
    listener: Listener<'a>,
    threads: usize,
    current: Option<Reading<'a>>,
    /// A large chunk that was read when only small ones were wanted.
    held: Option<Chunk<'a>>,
    /// Shared by all inputs when they share an output.
    abandoned: Arc<AtomicBool>,
}

struct Reading<'a> {
    input: Arc<OpenInput<'a>>,
    output: Option<Output>,
    items: Items,
    /// Reading one ahead tells which chunk is the last, so that a file is saved before its last row is reported.
    ahead: Option<Item>,
}

enum Items {
    File(Box<dyn Iterator<Item = Item> + Send>),
    Pipe(Feed),
}

impl<'a> Source<'a> {
    pub(super) fn new(job: &'a Job, plan: &Plan, checkpoint: Option<&'a Checkpoint>, listener: Listener<'a>) -> Self {
        let (tasks, has_folder, threads) = (plan.tasks.clone().into(), plan.has_folder, rayon::current_num_threads());
        Self {
            job,
            tasks,
            has_folder,
            checkpoint,
            listener,
            threads,
            current: None,
            held: None,
            abandoned: Arc::default(),
        }
    }

    /// The next chunk, or `None` at the end and after a stop.
    pub(super) fn next(&mut self) -> Option<Chunk<'a>> {
        while !self.job.is_stopped() {
            if let Poll::Ready(chunk) = self.poll(PATIENCE) {
                return chunk;
            }
        }
        None
    }

    /// The next chunk if it is small. Without `wait`, it must also have arrived.
    pub(super) fn next_if_small(&mut self, wait: bool) -> Option<Chunk<'a>> {
        let is_large = |task: &Task| fs::metadata(task.input.path()).is_ok_and(|found| found.len() > SMALL_FILE_BYTES);
        if self.held.is_some() || self.current.is_none() && self.tasks.front().is_some_and(is_large) {
            return None;
        }
        self.held = match (wait, self.job.is_stopped()) {
            (false, false) if let Poll::Ready(chunk) = self.poll(Duration::ZERO) => chunk,
            (true, _) => self.next(),
            _ => None,
        };
        self.held.take_if(|chunk| chunk.is_small())
    }

    fn poll(&mut self, patience: Duration) -> Poll<Option<Chunk<'a>>> {
        if let Some(chunk) = self.held.take() {
            return Poll::Ready(Some(chunk));
        }
        if self.abandoned.load(Relaxed) {
            return Poll::Ready(None);
        }
        if self.current.is_none() {
            self.current = self.tasks.pop_front().map(|task| self.open(task));
        }
        let Some(reading) = &mut self.current else { return Poll::Ready(None) };
        (self.listener)(Event::Reading(&reading.input.name));
        let chunk = reading.cut(patience, self.job.goal.is_quick());
        self.current.take_if(|_| chunk.as_ref().is_some_and(|chunk| chunk.place.is_last));
        chunk.map_or(Poll::Pending, |chunk| {
            (self.listener)(Event::Idle);
            Poll::Ready(Some(chunk))
        })
    }

    fn open(&self, task: Task) -> Reading<'a> {
        let name = task.input.name();
        (self.listener)(Event::Reading(&name));
        let journal = self.checkpoint.map(|checkpoint| Journal::open(checkpoint, &task, self.job, self.listener));
        let is_sealed =
            journal.as_ref().zip(task.result.as_ref()).is_some_and(|(journal, path)| journal.is_sealed(path));
        let started = if is_sealed { Ok((None, Items::File(Box::new(iter::empty())))) } else { self.start(&task) };
        let (output, items) = started.unwrap_or_else(|failure| {
            let failure = Item { index: 1, puzzle: Err(Verdict::Error(failure.to_string())), read: Duration::ZERO };
            (None, Items::File(Box::new(iter::once(failure))))
        });
        let input = OpenInput {
            name,
            result: task.result,
            best: task.best,
            share: task.share,
            journal,
            is_sealed,
            closes_output: self.has_folder || self.tasks.is_empty(),
            abandoned: if self.has_folder { Arc::default() } else { Arc::clone(&self.abandoned) },
        };
        Reading { input: Arc::new(input), output, items, ahead: None }
    }

    /// Opens the input's own output first, so that a result with nowhere to go costs no solve.
    fn start(&self, task: &Task) -> io::Result<(Option<Output>, Items)> {
        let output = task.result.as_deref().filter(|_| self.has_folder).map(|path| {
            path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|cause| cannot_write(path.display(), cause))?;
            Output::open_as(Some(path), self.job.format).map(|output| output.with(self.job.write))
        });
        let (output, input, options) = (output.transpose()?, task.input.clone(), self.job.read_options());
        let items = if input.is_stream() {
            Items::Pipe(Feed::start(input, options, self.threads).map_err(io::Error::other)?)
        } else {
            Items::File(Box::new(Item::read_all(&input, &options)))
        };
        Ok((output, items))
    }
}

impl<'a> Reading<'a> {
    /// `None` when a pipe has yielded nothing in time. Tiny puzzles travel together only if they are `quick`.
    fn cut(&mut self, patience: Duration, quick: bool) -> Option<Chunk<'a>> {
        let mut items: Vec<Item> = self.ahead.take().into_iter().collect();
        let is_last = loop {
            let next = match &mut self.items {
                _ if self.input.abandoned.load(Relaxed) => Poll::Ready(None),
                Items::File(items) => Poll::Ready(items.next()),
                Items::Pipe(feed) => feed.poll(if items.is_empty() { patience } else { Duration::ZERO }),
            };
            match next {
                Poll::Ready(None) => break true,
                Poll::Pending if items.is_empty() => return None,
                Poll::Pending => break false,
                Poll::Ready(Some(item)) if !self.input.share.has(item.index) => {}
                Poll::Ready(Some(item))
                    if items.first().is_none_or(|first| quick && first.can_share_a_chunk_with(&item)) =>
                {
                    items.push(item);
                }
                Poll::Ready(item) => {
                    self.ahead = item;
                    break false;
                }
            }
        };
        Some(Chunk { place: Place { input: Arc::clone(&self.input), output: self.output.take(), is_last }, items })
    }
}
