//! Pointing and claiming: when a symbol's places in one house all lie in a second, it has no other place there.

use super::{BOX, CELL, COL, Live, ROW};

impl Live {
    /// Another constraint, and its kind, that every live option of this open one meets. From a box that is a line
    /// (pointing), and from a line it is a box (claiming).
    #[inline]
    pub(crate) fn confining_constraint(&self, constraint: u32) -> Option<(usize, u32)> {
        let kinds = match self.cover().kind(constraint) {
            CELL => return None,
            BOX => [ROW, COL],
            _ => [BOX, BOX],
        };
        let mut options = self.options_of(constraint).map(|option| self.cover().options()[option as usize]);
        let first = options.next()?;
        let mut shared = [true; 2];
        for option in options {
            shared = [0, 1].map(|side| shared[side] & (option[kinds[side]] == first[kinds[side]]));
            if shared == [false; 2] {
                return None;
            }
        }
        let kind = kinds[usize::from(shared[1])];
        Some((kind, first[kind]))
    }

    /// Removes what an intersection of this constraint rules out.
    pub(super) fn apply_intersection(&mut self, constraint: u32) {
        if self.is_open(constraint)
            && let Some((_, other)) = self.confining_constraint(constraint)
            && self.counts()[other as usize] > self.counts()[constraint as usize]
        {
            let kind = self.cover().kind(constraint);
            self.retain(other, |_, option| option[kind] == constraint);
        }
    }
}
