//! Pointing and claiming: when a symbol's places in one house all lie in a second, it has no other place there.

use super::{BOX, CELL, COL, Live, ROW};

/// Follows the options of one constraint, each given as its four constraints, to see whether all meet a second.
pub(crate) struct Confinement<C> {
    kinds: [usize; 2],
    first: Option<[C; 2]>,
    shared: [bool; 2],
}

impl<C: Copy + PartialEq> Confinement<C> {
    /// `None` for a cell, which nothing confines.
    #[inline]
    pub(crate) fn new(kind: usize) -> Option<Self> {
        let kinds = match kind {
            CELL => return None,
            BOX => [ROW, COL],
            _ => [BOX, BOX],
        };
        Some(Self { kinds, first: None, shared: [true; 2] })
    }

    /// Takes one more option, and says whether they still share a constraint.
    #[inline]
    pub(crate) fn admit(&mut self, option: [C; 4]) -> bool {
        let met = self.kinds.map(|kind| option[kind]);
        let first = self.first.get_or_insert(met);
        self.shared = [0, 1].map(|side| self.shared[side] & (met[side] == first[side]));
        self.shared != [false; 2]
    }

    /// The shared constraint, after its kind.
    #[inline]
    pub(crate) fn constraint(self) -> Option<(usize, C)> {
        let side = self.shared.iter().rposition(|&shared| shared)?;
        Some((self.kinds[side], self.first?[side]))
    }
}

impl Live {
    /// Another constraint, and its kind, that every live option of this open one meets. From a box that is a line
    /// (pointing), and from a line it is a box (claiming).
    #[inline]
    pub(crate) fn confining_constraint(&self, constraint: u32) -> Option<(usize, u32)> {
        let mut confinement = Confinement::new(self.cover().kind(constraint))?;
        self.options_of(constraint).all(|option| confinement.admit(self.cover().options()[option as usize]));
        confinement.constraint()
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
