//! What a search with no set-up reports of a small grid.

use crate::engine::control::Method;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Found {
    /// The number of solutions seen.
    pub(crate) count: usize,
    /// The first solution, in reading order.
    pub(crate) first: Option<Vec<u16>>,
    /// The index of a cell in which the second solution differs from the first.
    pub(crate) differs_at: Option<usize>,
    /// There are no solutions beyond those counted.
    pub(crate) exhausted: bool,
    /// The strongest method that was needed.
    pub(crate) method: Method,
    /// The work of guessing.
    pub(crate) work: u64,
}

impl Found {
    pub(super) fn nothing_yet(method: Method) -> Self {
        Self { count: 0, first: None, differs_at: None, exhausted: false, method, work: 0 }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, cells: impl FnOnce() -> Vec<u16>) {
        match &self.first {
            None => self.first = Some(cells()),
            Some(first) if self.count == 1 => self.differs_at = first.iter().zip(cells()).position(|(&a, b)| a != b),
            Some(_) => {}
        }
        self.count += 1;
    }
}
