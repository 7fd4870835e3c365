//! Pointing and claiming: when a symbol's places in one house all lie in a second, it has no other place there.

use super::{CELL, Live, NONE};

/// Follows the options of one constraint, each given as its constraints by kind, to see which others all of them meet.
pub(crate) struct Confinement<const N: usize> {
    kind: usize,
    shared: Option<[u32; N]>,
}

impl<const N: usize> Confinement<N> {
    #[inline]
    pub(crate) fn new(kind: usize) -> Self {
        Self { kind, shared: None }
    }

    /// Takes one more option, and says whether they still share a constraint.
    #[inline]
    pub(crate) fn admit(&mut self, option: [u32; N]) -> bool {
        let others = || std::array::from_fn(|kind| if kind == CELL || kind == self.kind { NONE } else { option[kind] });
        let shared = self.shared.unwrap_or_else(others);
        *self.shared.insert(std::array::from_fn(|kind| if shared[kind] == option[kind] { shared[kind] } else { NONE }))
            != [NONE; N]
    }

    /// The shared constraints, each after its kind.
    #[inline]
    pub(crate) fn constraints(self) -> impl DoubleEndedIterator<Item = (usize, u32)> {
        self.shared.unwrap_or([NONE; N]).into_iter().enumerate().filter(|&(_, shared)| shared != NONE)
    }
}

impl Live {
    /// Removes what an intersection of this constraint, which is not a cell's, rules out.
    pub(super) fn apply_intersection(&mut self, constraint: u32) {
        match self.is_open(constraint) {
            true if self.cover().has_extras() => self.confine(constraint, |live, option| live.cover().by_kind(option)),
            true => self.confine(constraint, |live, option| live.cover().options()[option as usize]),
            false => (),
        }
    }

    #[inline]
    fn confine<const N: usize>(&mut self, constraint: u32, by_kind: impl Fn(&Self, u32) -> [u32; N]) {
        let kind = self.cover().kind(constraint);
        let mut confinement = Confinement::new(kind);
        if self.options_of(constraint).all(|option| confinement.admit(by_kind(self, option))) {
            for (_, other) in confinement.constraints() {
                if self.counts()[other as usize] > self.counts()[constraint as usize] {
                    self.retain(other, |live, option| by_kind(live, option)[kind] == constraint);
                }
            }
        }
    }
}
