//! The state of an unfinished run, as it is stored and as it is looked up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::part::Part;
use crate::engine::control::{Method, SearchState};

/// What a run needs in order to carry on where another stopped. Checkpoints store it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// What is proved to be in each blank, or 0.
    pub(crate) proved: Vec<u16>,
    /// Solutions of components, which resuming checks. They are in terms of the grid alone, so they outlive changes to
    /// the methods. Version 1 of the checkpoint has the state of annealing among them.
    pub(crate) solutions: Vec<SearchState>,
    pub(crate) saved: Vec<Saved>,
}

/// The state of one search, in its own terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Saved {
    /// The fingerprint of the grid or component that it belongs to.
    pub(crate) part: u64,
    pub(crate) tag: Tag,
    pub(crate) bytes: Vec<u8>,
}

/// Names the one kind of search that may decode some bytes. Settings that shape them, such as a share, are inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Tag {
    /// The code of its method.
    pub(crate) method: u8,
    /// Tells apart the searches of one method, and the layouts that one of them has had.
    pub(crate) variant: u8,
}

impl Tag {
    /// The work that a race has given each of its runners.
    pub(super) const LEDGER: Self = Self { method: Method::Checkpoint.code(), variant: 1 };
}

/// What earlier runs left, and what this one has recorded in its place.
#[derive(Debug, Default)]
pub(super) struct Archive {
    /// By first cell.
    solutions: BTreeMap<u32, Vec<SearchState>>,
    /// The tasks of a split run each leave their own.
    saved: BTreeMap<(u64, Tag), Vec<Vec<u8>>>,
}

impl Archive {
    /// Adds all of a snapshot but its proved cells.
    pub(super) fn take_in(&mut self, snapshot: Snapshot) {
        for Saved { part, tag, bytes } in snapshot.saved {
            add(self.saved.entry((part, tag)).or_default(), bytes);
        }
        snapshot.solutions.into_iter().for_each(|solution| self.add_solution(solution));
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let all = self.saved.iter().flat_map(|(&name, all)| all.iter().map(move |bytes| (name, bytes.clone())));
        let saved = all.map(|((part, tag), bytes)| Saved { part, tag, bytes }).collect();
        Snapshot { proved: Vec::new(), solutions: self.solutions.values().flatten().cloned().collect(), saved }
    }

    /// The fillings that start at one of a part's cells.
    pub(super) fn fillings<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a SearchState> {
        let last = self.solutions.keys().next_back();
        let cells = part.cell_indices().take_while(move |cell| Some(cell) <= last);
        cells.filter_map(|cell| self.solutions.get(&cell)).flatten()
    }

    pub(super) fn saved(&self, part: &Part, tag: Tag) -> &[Vec<u8>] {
        // Most runs resume nothing, and need not hash their parts.
        if self.saved.is_empty() { &[] } else { self.saved.get(&(part.fingerprint(), tag)).map_or(&[], Vec::as_slice) }
    }

    pub(super) fn add_solution(&mut self, solution: SearchState) {
        if let Some(&(first_cell, _)) = solution.placements.first() {
            add(self.solutions.entry(first_cell).or_default(), solution);
        }
    }

    /// A search has taken up all that was saved for it, so its own state stands for that too.
    pub(super) fn replace(&mut self, part: u64, tag: Tag, bytes: Vec<u8>) {
        self.saved.insert((part, tag), vec![bytes]);
    }
}

fn add<T: PartialEq>(known: &mut Vec<T>, new: T) {
    if !known.contains(&new) {
        known.push(new);
    }
}
