//! The state of an unfinished solve.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Method;
use crate::model::Grid;

/// What a solve needs in order to carry on where another stopped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapshot {
    /// The givens and every cell that follows from them. Resuming trusts these.
    pub(crate) proved: Grid,
    /// Solutions of components. They are in terms of the grid alone, so they outlive changes to the methods.
    pub(crate) searches: Vec<SearchState>,
    pub(crate) saved: Vec<Saved>,
}

/// A conflict-free filling of the cells of one component. Resuming checks it.
///
/// In version 1 of the checkpoint it may fill only some, and is then the state of annealing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SearchState {
    /// Row-major cell index and symbol.
    pub(crate) placements: Vec<(u32, u16)>,
    /// The annealer's temperature, or 0 for a finished component.
    pub(crate) activity: f32,
    /// Weight that the annealer has added to constraints, by their keys.
    pub(crate) weights: Vec<(u32, f32)>,
}

/// The state of one method, in its own terms.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Saved {
    /// The fingerprint of the grid or component that it belongs to.
    pub(crate) part: u64,
    pub(crate) method: Method,
    pub(crate) bytes: Vec<u8>,
}

/// One of several tasks that divide the pieces of a puzzle between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// The latest state of a solve: what was resumed, until the solve records something newer.
///
/// Nothing here waits on the thread pool, so a thread outside it can take snapshots.
#[derive(Debug)]
pub(crate) struct Archive {
    pub(crate) share: Share,
    contents: Mutex<Contents>,
}

#[derive(Debug, Default)]
struct Contents {
    /// Not yet checked against the puzzle.
    resume_from: Vec<Snapshot>,
    proved: Option<Arc<Grid>>,
    /// By first cell.
    searches: BTreeMap<u32, Vec<SearchState>>,
    saved: Vec<Saved>,
    number: u64,
}

impl Archive {
    pub(super) fn new(resume_from: Vec<Snapshot>, share: Share) -> Self {
        Self { share, contents: Mutex::new(Contents { resume_from, ..Contents::default() }) }
    }

    /// Takes in the earlier snapshots that keep the givens of `puzzle` and break no rule, and returns the fullest of
    /// their proved grids.
    pub(crate) fn resume(&self, puzzle: &Grid) -> Option<Grid> {
        let keeps_given = |(&proved, &given): (&u16, &u16)| given == 0 || given == proved;
        let mut snapshots = std::mem::take(&mut self.contents().resume_from);
        snapshots.retain(|Snapshot { proved, .. }| {
            proved.shape() == puzzle.shape()
                && proved.cells().iter().zip(puzzle.cells()).all(keeps_given)
                && proved.check().is_ok()
        });
        let take_in = |snapshot: Snapshot| {
            let mut contents = self.contents();
            contents.saved.extend(snapshot.saved);
            for search in snapshot.searches {
                let Some(&(first_cell, _)) = search.placements.first() else { continue };
                let known = contents.searches.entry(first_cell).or_default();
                if !known.contains(&search) {
                    known.push(search);
                }
            }
            snapshot.proved
        };
        snapshots.into_iter().map(take_in).min_by_key(Grid::blanks)
    }

    /// The fillings that start at one of these cells.
    pub(crate) fn searches(&self, cells: impl Iterator<Item = u32>) -> Vec<SearchState> {
        let searches = &self.contents().searches;
        let cells = cells.take_while(|&cell| searches.last_key_value().is_some_and(|(&last, _)| cell <= last));
        cells.filter_map(|cell| searches.get(&cell)).flatten().cloned().collect()
    }

    pub(crate) fn saved(&self, part: u64, method: Method) -> Vec<Vec<u8>> {
        let saved = &self.contents().saved;
        saved
            .iter()
            .filter(|saved| (saved.part, saved.method) == (part, method))
            .map(|saved| saved.bytes.clone())
            .collect()
    }

    pub(crate) fn record_proved(&self, proved: &Arc<Grid>) {
        let mut contents = self.contents();
        contents.proved = Some(Arc::clone(proved));
        contents.number += 1;
    }

    /// Records the solutions and methods of one part in one step, so that no snapshot has a count without its examples.
    pub(crate) fn record(&self, solutions: Vec<SearchState>, saved: Vec<Saved>) {
        let mut contents = self.contents();
        if let Some(&(first_cell, _)) = solutions.first().and_then(|solution| solution.placements.first()) {
            contents.searches.insert(first_cell, solutions);
        }
        contents.saved.retain(|old| !saved.iter().any(|new| (new.part, new.method) == (old.part, old.method)));
        contents.saved.extend(saved);
        contents.number += 1;
    }

    pub(super) fn number(&self) -> u64 {
        self.contents().number
    }

    pub(super) fn snapshot(&self) -> Option<Snapshot> {
        let contents = self.contents();
        let (proved, saved) = (contents.proved.clone()?, contents.saved.clone());
        let searches = contents.searches.values().flatten().cloned().collect();
        drop(contents);
        Some(Snapshot { proved: Grid::clone(&proved), searches, saved })
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
