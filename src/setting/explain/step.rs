//! What one step of an explanation says.

use std::fmt;

use crate::model::{Cell, House, Placement};

/// A way of reasoning. They are ordered from the easiest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Technique {
    /// A cell has one candidate.
    NakedSingle,
    /// A symbol has one place in a house.
    HiddenSingle,
    /// A symbol's places in a box lie in one line, so it has no other place in that line.
    Pointing,
    /// A symbol's places in a line lie in one box, so it has no other place in that box.
    Claiming,
    /// Two cells of a house have only two symbols between them, so those have no other place in the house.
    NakedPair,
    /// Two symbols have only two places in a house, so those cells have no other candidates.
    HiddenPair,
    /// Like a naked pair, with three.
    NakedTriple,
    /// Like a hidden pair, with three.
    HiddenTriple,
    /// Like a naked pair, with four.
    NakedQuad,
    /// Like a hidden pair, with four.
    HiddenQuad,
}

impl Technique {
    /// Easiest first.
    pub const ALL: &[Self] = &[
        Self::NakedSingle,
        Self::HiddenSingle,
        Self::Pointing,
        Self::Claiming,
        Self::NakedPair,
        Self::HiddenPair,
        Self::NakedTriple,
        Self::HiddenTriple,
        Self::NakedQuad,
        Self::HiddenQuad,
    ];

    /// Whether it starts from the candidates of cells, and not from the places of symbols.
    pub(super) fn is_naked(self) -> bool {
        matches!(self, Self::NakedSingle | Self::NakedPair | Self::NakedTriple | Self::NakedQuad)
    }

    /// The cells in a pair, triple or quad.
    pub(super) fn subset_size(self) -> Option<usize> {
        match self {
            Self::NakedSingle | Self::HiddenSingle | Self::Pointing | Self::Claiming => None,
            Self::NakedPair | Self::HiddenPair => Some(2),
            Self::NakedTriple | Self::HiddenTriple => Some(3),
            Self::NakedQuad | Self::HiddenQuad => Some(4),
        }
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NakedSingle => "naked single",
            Self::HiddenSingle => "hidden single",
            Self::Pointing => "pointing",
            Self::Claiming => "claiming",
            Self::NakedPair => "naked pair",
            Self::HiddenPair => "hidden pair",
            Self::NakedTriple => "naked triple",
            Self::HiddenTriple => "hidden triple",
            Self::NakedQuad => "naked quad",
            Self::HiddenQuad => "hidden quad",
        })
    }
}

/// A symbol that a cell could hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Candidate {
    /// The cell.
    pub cell: Cell,
    /// The symbol, from 1.
    pub symbol: u16,
}

impl Candidate {
    pub(super) fn of(placement: Placement) -> Self {
        Self { cell: placement.cell(), symbol: placement.value() }
    }

    pub(super) fn placement(self) -> Placement {
        Placement::new(self.cell, self.symbol)
    }
}

/// One deduction. Its lists of symbols, cells and candidates are sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The reasoning.
    pub technique: Technique,
    /// The symbols that decide it.
    pub symbols: Vec<u16>,
    /// The house that it lies in. An intersection has a second, the one it removes from; a naked single has the row,
    /// column and box of its cell.
    pub houses: Vec<House>,
    /// The cells that decide it.
    pub cells: Vec<Cell>,
    /// What a single places. The candidates that this rules out are not listed.
    pub placed: Option<Candidate>,
    /// What any other technique removes.
    pub removed: Vec<Candidate>,
}

impl Step {
    pub(super) fn placing(technique: Technique, houses: Vec<House>, placed: Placement) -> Self {
        let placed = Candidate::of(placed);
        let (symbols, cells) = (vec![placed.symbol], vec![placed.cell]);
        Self { technique, symbols, houses, cells, placed: Some(placed), removed: Vec::new() }
    }

    /// `None` when there is nothing to remove.
    pub(super) fn removing(
        technique: Technique,
        houses: Vec<House>,
        deciding: &[Placement],
        removed: &[Placement],
    ) -> Option<Self> {
        (!removed.is_empty()).then(|| Self {
            technique,
            symbols: sorted_set(deciding.iter().map(|candidate| candidate.value())),
            houses,
            cells: sorted_set(deciding.iter().map(|candidate| candidate.cell())),
            placed: None,
            removed: sorted_set(removed.iter().copied().map(Candidate::of)),
        })
    }
}

pub(super) fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
