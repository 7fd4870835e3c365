//! Reads a pipe on a thread of its own, so that waiting for it holds up neither results nor a stop.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::task::Poll;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::Input;
use super::item::Item;
use crate::formats::ReadOptions;

/// Tiny puzzles that may wait in the channel.
const BACKLOG: usize = 1024;

/// A larger puzzle comes with a token, and the reader pauses until that is dropped.
type Message = (Item, Option<SyncSender<()>>);

pub(super) struct Feed {
    items: Receiver<Message>,
    /// The caller's pool cannot parse for the reader while its threads wait here.
    _pool: ThreadPool,
}

impl Feed {
    pub(super) fn start(input: Input, options: ReadOptions, threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let (sender, items) = mpsc::sync_channel(BACKLOG);
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        pool.spawn(move || {
            for item in Item::read_all(&input, &options, true) {
                let (token, taken) = (!item.is_tiny()).then(|| mpsc::sync_channel(0)).unzip();
                if sender.send((item, token)).is_err() {
                    return;
                }
                taken.map(|taken| taken.recv());
            }
        });
        Ok(Self { items, _pool: pool })
    }

    pub(super) fn poll(&self, patience: Duration) -> Poll<Option<Item>> {
        match self.items.try_recv().or_else(|_| self.items.recv_timeout(patience)) {
            Ok((item, _token)) => Poll::Ready(Some(item)),
            Err(RecvTimeoutError::Disconnected) => Poll::Ready(None),
            Err(RecvTimeoutError::Timeout) => Poll::Pending,
        }
    }
}
