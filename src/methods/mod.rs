//! The methods, one to a module and all behind one trait.

pub(crate) mod anneal;
pub(crate) mod backtrack;
pub(crate) mod bitboard;
pub(crate) mod colouring;
pub(crate) mod diagonals;
mod found;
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

pub(crate) use found::Found;
pub(crate) use replicas::Replicas;
pub(crate) use stages::Miss;
pub(crate) use turn::{Round, Tally, Turn, side_by_side};

use crate::engine::control::{Budget, Limit, Method, Share};
use crate::engine::singles::Halt;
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

/// A method that cannot pause, and so runs to its end in one turn.
pub(crate) struct Once<F>(pub(crate) F);

impl<F: FnMut(&Budget) -> Result<Option<Fills>, Halt> + Send> Search for Once<F> {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        match self.0(turn.budget) {
            Ok(Some(fills)) => turn.found(|| fills),
            Ok(None) => (),
            Err(Halt::NoSolution) => return Ok(Step::Exhausted),
            Err(Halt::GaveUp(limit)) => return Err(limit),
        }
        Ok(Step::Retired)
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
