//! What one step of an explanation says.

use std::fmt::{self, Display};

use super::{Score, Technique, sorted_set};
use crate::model::{Cell, House, Placement};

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
    /// What its reason says beyond that of a basic technique. Symbols are numbers between backticks, yet to be spelled.
    pub(super) reason: String,
}

impl Step {
    /// A step that has yet to place or remove anything, with the rating of its technique if that is basic.
    pub(super) fn new(technique: Technique, houses: Vec<House>, deciding: &[Candidate]) -> Self {
        let symbols = sorted_set(deciding.iter().map(|it| it.symbol));
        let cells = sorted_set(deciding.iter().map(|it| it.cell));
        let (placed, removed, chains, reason) = Default::default();
        let rating = Score(*[23, 15, 26, 28, 30, 34, 36, 40, 50, 54].get(technique as usize).unwrap_or(&0));
        Self { technique, rating, symbols, houses, cells, placed, removed, chains, reason }
    }

    pub(super) fn single(technique: Technique, houses: Vec<House>, only: Candidate) -> Self {
        let is_in_box = matches!(houses[..], [House::Box(_) | House::Region(_)]);
        let step = Self::new(technique, houses, &[only]);
        Self { placed: Some(only), rating: if is_in_box { Score(12) } else { step.rating }, ..step }
    }

    /// The links of all its chains. One that has chains of its own comes after their links.
    pub fn links(&self) -> Vec<&Link> {
        links_of(&self.chains)
    }
}

fn links_of<'a>(chains: &'a [Chain]) -> Vec<&'a Link> {
    let nested = |link: &'a Link| if let Because::Technique(_, its) = &link.because { links_of(its) } else { vec![] };
    chains.iter().flat_map(|chain| &chain.links).flat_map(|link| nested(link).into_iter().chain([link])).collect()
}

/// The items with commas between them.
pub(super) fn listed(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter();
        items.next().map(|first| first.fmt(f)).transpose()?;
        items.try_for_each(|item| write!(f, ", {item}"))
    })
}
