//! The methods, one to a module and all behind one trait.

pub(crate) mod anneal;
pub(crate) mod backtrack;
pub(crate) mod bitboard;
pub(crate) mod colouring;
pub(crate) mod diagonals;
pub(crate) mod latin;
pub(crate) mod matching;
pub(crate) mod nine;
pub(crate) mod pattern;
pub(crate) mod probe;
pub(crate) mod reinforce;
mod replicas;
pub(crate) mod ropes;
#[cfg(feature = "sat")]
pub(crate) mod sat;
pub(crate) mod stacks;
mod stages;
pub(crate) mod swaps;
pub(crate) mod team;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tight;
mod turn;
pub(crate) mod windoku;

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::Xxh3Default;

pub(crate) use replicas::Replicas;
pub(crate) use turn::{Round, Tally, Turn, side_by_side};

use crate::engine::control::{Budget, Limit, Method, Share};
use crate::model::Placement;

/// A solution of a grid or component: the symbol of each of its open cells, in reading order.
pub(crate) type Fills = Vec<u16>;

/// A method at work on one grid or component.
///
/// It may use rayon within a turn, but must never wait for another thread, since only one may turn up.
pub(crate) trait Search: Send {
    /// Carries on until the turn is over. After [`Limit::Memory`] it is asked again, once others have freed theirs.
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit>;

    /// The threads that it can keep busy now.
    fn width(&self) -> usize {
        1
    }

    fn headway(&self) -> Headway {
        Headway::default()
    }

    /// A conflict-free filling of open cells, which leaves [`Headway::holes`] of them open.
    fn best(&self) -> Vec<Placement> {
        Vec::new()
    }

    /// What a checkpoint keeps, and gives back in [`Setup::saved`].
    fn save(&self) -> Option<Vec<u8>> {
        None
    }
}

/// Why [`Search::advance`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// The turn is over.
    Paused,
    /// A proof that every solution has been reported, each once.
    Exhausted,
    /// The search has nothing more to offer, and proves nothing by that.
    Retired,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Headway {
    /// Those that are done, and all of them.
    pub(crate) pieces: Option<(usize, usize)>,
    /// The cells that [`Search::best`] leaves open.
    pub(crate) holes: Option<usize>,
}

/// What a search with no set-up reports of a small grid.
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
    fn nothing_yet(method: Method) -> Self {
        Self { count: 0, first: None, differs_at: None, exhausted: false, method, work: 0 }
    }

    #[inline(always)]
    fn record(&mut self, cells: impl FnOnce() -> Vec<u16>) {
        match &self.first {
            None => self.first = Some(cells()),
            Some(first) if self.count == 1 => self.differs_at = first.iter().zip(cells()).position(|(&a, b)| a != b),
            Some(_) => {}
        }
        self.count += 1;
    }
}

/// What a search starts from.
pub(crate) struct Setup<'a> {
    pub(crate) seed: u64,
    pub(crate) budget: &'a Budget,
    /// What this method saved for this very grid or component: in one earlier run, or in each task of a split one.
    /// Bytes that do not decode or fit are ignored.
    pub(crate) saved: Vec<&'a [u8]>,
    /// The pieces to work on. A search that has done its own, while there are others, retires.
    pub(crate) share: Share,
    /// The methods to leave out of any smaller puzzle that it hands back.
    pub(crate) without: &'a [Method],
}

/// A search that has nothing to show or to save is just its turns.
impl<F: FnMut(&mut Turn<'_>) -> Result<Step, Limit> + Send> Search for F {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        self(turn)
    }
}

/// A hash wide enough to stand for the thing itself.
pub(crate) fn digest(thing: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    thing.hash(&mut hasher);
    hasher.digest128()
}

/// What the threads of one turn share. It is held only briefly, and never while they wait for anything.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    #[cfg(test)]
    crate::testing::model::switch();
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
