//! A first-in, first-out list of things to look at again, each held at most once.

use std::collections::VecDeque;
use std::ops::Range;

use bitvec::vec::BitVec;

#[derive(Default)]
pub(crate) struct Queue {
    order: VecDeque<u32>,
    queued: BitVec,
}

impl Queue {
    /// A queue that holds all of `items`, and later accepts only those.
    pub(super) fn full(items: Range<u32>) -> Self {
        Self { queued: BitVec::repeat(true, items.end as usize), order: items.collect() }
    }

    /// A queue that accepts items below `end`.
    pub(crate) fn empty(end: u32) -> Self {
        Self { queued: BitVec::repeat(false, end as usize), order: VecDeque::new() }
    }

    #[inline]
    pub(crate) fn push(&mut self, item: u32) {
        if !self.queued[item as usize] {
            self.queued.set(item as usize, true);
            self.order.push_back(item);
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<u32> {
        self.order.pop_front().inspect(|&item| self.queued.set(item as usize, false))
    }

    pub(super) fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
