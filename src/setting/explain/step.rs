//! What one step of an explanation says.

use super::{Score, Technique};
use crate::model::{Cell, House};

/// A symbol that a cell could hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Candidate {
    /// The cell.
    pub cell: Cell,
    /// The symbol, from 1.
    pub symbol: u16,
}

/// That a cell holds a symbol, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    /// The cell and the symbol.
    pub candidate: Candidate,
    /// Which of the two.
    pub holds: bool,
}

/// On the grid as it stands before the step, if all of `from` are so, then `to` is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Assumptions, and what earlier links have shown.
    pub from: Vec<Fact>,
    /// What follows.
    pub to: Fact,
    /// Why.
    pub because: Because,
}

/// Why a link holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Because {
    /// A cell holds exactly one symbol.
    Cell,
    /// This house holds a symbol exactly once.
    House(House),
    /// This technique applies once the link's `from` are so. If it is one of chains, these are they.
    Technique(Technique, Vec<Chain>),
}

/// What follows from an assumption.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// What is supposed.
    pub assumed: Vec<Fact>,
    /// Each rests on the assumption and the links before it.
    pub links: Vec<Link>,
}

/// One deduction. Its lists of symbols, cells and candidates are sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The reasoning.
    pub technique: Technique,
    /// How hard it is.
    pub rating: Score,
    /// The symbols that decide it.
    pub symbols: Vec<u16>,
    /// The houses that it lies in. An intersection or a fish goes on to those that it removes from; a naked single has
    /// the row, column and box of its cell.
    pub houses: Vec<House>,
    /// The cells that decide it. For chains, those of the assumptions.
    pub cells: Vec<Cell>,
    /// What it places. The candidates that this rules out are not listed.
    pub placed: Option<Candidate>,
    /// What it removes, if it places nothing.
    pub removed: Vec<Candidate>,
    /// For a technique of chains, one for each case.
    pub chains: Vec<Chain>,
    /// Its reason, where the technique alone does not settle the words: a sentence, and what fills each `{}` in it.
    pub(super) wording: Vec<(&'static str, Vec<Term>)>,
}

/// Something that a sentence names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Term {
    Cells(Vec<Cell>),
    Symbols(Vec<u16>),
    Houses(Vec<House>),
    Fact(Fact),
}

impl Step {
    /// A step that has yet to place or remove anything.
    pub(super) fn new(
        technique: Technique,
        rating: Score,
        houses: Vec<House>,
        deciding: impl Iterator<Item = Candidate> + Clone,
    ) -> Self {
        let (symbols, cells) =
            (sorted_set(deciding.clone().map(|it| it.symbol)), sorted_set(deciding.map(|it| it.cell)));
        let (placed, removed, chains, wording) = Default::default();
        Self { technique, rating, symbols, houses, cells, placed, removed, chains, wording }
    }

    /// One of [`Technique::BASIC`], which has a rating of its own.
    pub(super) fn basic(
        technique: Technique,
        houses: Vec<House>,
        deciding: impl Iterator<Item = Candidate> + Clone,
    ) -> Self {
        let tenths = match (technique, &houses[..]) {
            (Technique::HiddenSingle, [House::Box(_) | House::Region(_)]) => 12,
            _ => [23, 15, 26, 28, 30, 34, 36, 40, 50, 54][technique as usize],
        };
        Self::new(technique, Score(tenths), houses, deciding)
    }

    pub(super) fn placing(self, placed: Candidate) -> Self {
        Self { placed: Some(placed), ..self }
    }

    pub(super) fn removing(self, removed: impl IntoIterator<Item = Candidate>) -> Self {
        Self { removed: sorted_set(removed), ..self }
    }

    /// Adds a clause to its reason.
    pub(super) fn saying(mut self, clause: &'static str, terms: impl Into<Vec<Term>>) -> Self {
        self.wording.push((clause, terms.into()));
        self
    }

    /// The links of all its chains. One that has chains of its own comes after their links.
    pub fn links(&self) -> Vec<&Link> {
        fn gather<'a>(chains: &'a [Chain], all: &mut Vec<&'a Link>) {
            for link in chains.iter().flat_map(|chain| &chain.links) {
                if let Because::Technique(_, nested) = &link.because {
                    gather(nested, all);
                }
                all.push(link);
            }
        }
        let mut all = Vec::new();
        gather(&self.chains, &mut all);
        all
    }
}

pub(super) fn sorted_set<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
