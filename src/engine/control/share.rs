//! What the tasks and runs of one solve hand to each other's methods.

/// A conflict-free filling of the cells of one component: a solution, or the state of annealing.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct SearchState {
    /// Row-major cell index and symbol.
    pub(crate) placements: Vec<(u32, u16)>,
    /// The annealer's temperature, or 0 for a finished component.
    pub(crate) activity: f32,
    /// Weight that the annealer has added to constraints, by their keys.
    pub(crate) weights: Vec<(u32, f32)>,
}

/// One of several tasks that divide the pieces of a puzzle between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Share {
    /// From 0.
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Share {
    pub(crate) const ALL: Self = Self { index: 0, count: 1 };

    pub(crate) fn owns(self, piece: usize) -> bool {
        piece % self.count == self.index
    }
}
