//! Lists as short as the largest subset, which need no allocation.

use std::ops::Deref;

#[derive(Clone, Copy, Default)]
pub(super) struct Few<T> {
    items: [T; 4],
    len: usize,
}

impl<T: Copy + Default + PartialEq> Few<T> {
    /// False if it is full.
    pub(super) fn push(&mut self, item: T) -> bool {
        let has_room = self.items.get_mut(self.len).map(|slot| *slot = item).is_some();
        self.len += usize::from(has_room);
        has_room
    }

    /// With those of `items` that it lacks, if they fit.
    pub(super) fn joined(mut self, items: impl IntoIterator<Item = T>) -> Option<Self> {
        items.into_iter().all(|item| self.contains(&item) || self.push(item)).then_some(self)
    }
}

impl<T> Deref for Few<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}
