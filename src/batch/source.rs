//! Opens the inputs in turn and cuts them into chunks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;
use std::{fs, io, iter, slice};

use super::chunk::{Chunk, OpenInput, Place};
use super::feed::Feed;
use super::item::Item;
use super::plan::{Plan, Share, Task};
use super::{Event, Job, Listener, Output, Verdict};

/// A longer file may hold a giant, which is worth parsing on the whole pool.
const SMALL_FILE_BYTES: u64 = 1 << 20;
const LONGEST_CHUNK: usize = 256;
/// How often a wait for a pipe looks for a stop.
const PATIENCE: Duration = Duration::from_millis(50);

pub(super) struct Source<'a> {
    job: &'a Job,
    plan: &'a Plan,
    tasks: slice::Iter<'a, Task>,
    listener: Listener<'a>,
    threads: usize,
    current: Option<Reading>,
    /// A large chunk that was read when only small ones were wanted.
    held: Option<Chunk>,
    /// Shared by all inputs when they share an output.
    abandoned: Arc<AtomicBool>,
}

struct Reading {
    input: Arc<OpenInput>,
    share: Share,
    outputs: [Option<Box<Output>>; 2],
    items: Items,
    /// Reading one ahead tells which chunk is the last, so that a file is saved before its last row is reported.
    ahead: Option<Item>,
}

enum Items {
    File(Box<dyn Iterator<Item = Item> + Send>),
    Pipe(Feed),
}

impl<'a> Source<'a> {
    pub(super) fn new(job: &'a Job, plan: &'a Plan, listener: Listener<'a>) -> Self {
        let (tasks, threads, (current, held, abandoned)) =
            (plan.tasks.iter(), rayon::current_num_threads(), Default::default());
        Self { job, plan, tasks, listener, threads, current, held, abandoned }
    }

    /// Whether every input has been read to its end.
    pub(super) fn is_spent(&self) -> bool {
        self.tasks.len() == 0 && self.current.is_none() && self.held.is_none()
    }

    /// The next chunk, or `None` at the end and after a stop.
    pub(super) fn next(&mut self) -> Option<Chunk> {
        while !self.job.is_stopped() {
            if let Poll::Ready(chunk) = self.poll(PATIENCE) {
                return chunk;
            }
        }
        None
    }

    /// The next chunk if it is small. Without `wait`, it must also have arrived.
    pub(super) fn next_if_small(&mut self, wait: bool) -> Option<Chunk> {
        let is_large = |task: &Task| fs::metadata(task.input.path()).is_ok_and(|found| found.len() > SMALL_FILE_BYTES);
        if self.held.is_some() || self.current.is_none() && self.tasks.as_slice().first().is_some_and(is_large) {
            return None;
        }
        self.held = match (wait, self.job.is_stopped()) {
            (false, false) if let Poll::Ready(chunk) = self.poll(Duration::ZERO) => chunk,
            (true, _) => self.next(),
            _ => None,
        };
        self.held.take_if(|chunk| chunk.is_small())
    }

    fn poll(&mut self, patience: Duration) -> Poll<Option<Chunk>> {
        if let Some(chunk) = self.held.take() {
            return Poll::Ready(Some(chunk));
        }
        if self.abandoned.load(Relaxed) {
            return Poll::Ready(None);
        }
        if self.current.is_none() {
            self.current = self.tasks.next().map(|task| self.open(task));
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

    fn open(&self, task: &Task) -> Reading {
        let name = task.input.name();
        (self.listener)(Event::Reading(&name));
        let (outputs, items) = self.start(task).unwrap_or_else(|failure| {
            let failure = Item { index: 1, puzzle: Err(Verdict::Error(failure.to_string())), read: Duration::ZERO };
            (Default::default(), Items::File(Box::new(iter::once(failure))))
        });
        let input = OpenInput {
            is_new: self.plan.earlier_report.as_ref().is_some_and(|report| report.lacks(&name)),
            name,
            closes_output: self.plan.has_folder.map(|has_folder| has_folder || self.tasks.len() == 0),
            abandoned: if self.plan.has_folder[0] { Arc::default() } else { Arc::clone(&self.abandoned) },
        };
        Reading { input: Arc::new(input), share: task.share, outputs, items, ahead: None }
    }

    /// Opens the input's own outputs first, so that a result with nowhere to go costs no solve.
    fn start(&self, task: &Task) -> io::Result<([Option<Box<Output>>; 2], Items)> {
        let [results, best] = [0, 1].map(|which| {
            let path = task.outputs[which].as_deref().filter(|_| self.plan.has_folder[which]);
            path.map(|path| {
                Output::in_folder(path, self.job.format).map(|output| Box::new(output.of_job(self.job, false)))
            })
            .transpose()
        });
        let (outputs, input, options) = ([results?, best?], task.input.clone(), self.job.read_options());
        let items = if input.is_stream() {
            Items::Pipe(Feed::start(input, options, self.threads).map_err(io::Error::other)?)
        } else {
            Items::File(Box::new(Item::read_all(&input, &options, self.job.is_timed())))
        };
        Ok((outputs, items))
    }
}

impl Reading {
    /// `None` when a pipe has yielded nothing in time. Tiny puzzles travel together only if they are `quick`.
    fn cut(&mut self, patience: Duration, quick: bool) -> Option<Chunk> {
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
                Poll::Ready(Some(item)) if !self.share.has(item.index) => {}
                Poll::Ready(Some(item))
                    if items.first().is_none_or(|first| {
                        quick && first.is_tiny() && item.is_tiny() && items.len() < LONGEST_CHUNK
                    }) =>
                {
                    items.push(item);
                }
                Poll::Ready(item) => {
                    self.ahead = item;
                    break false;
                }
            }
        };
        Some(Chunk {
            place: Place { input: Arc::clone(&self.input), outputs: std::mem::take(&mut self.outputs), is_last },
            items,
        })
    }
}
