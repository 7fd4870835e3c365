//! The candidates that are left, as a mask for each constraint.

use super::layout::{Layout, bits};
use crate::setting::explain::step::{Candidate, Link, Step, Term, sorted_set};
use crate::setting::explain::{Score, Technique};

/// A constraint that is met has no candidates.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a> {
    pub(super) layout: &'a Layout,
    pub(super) masks: &'a [u64],
}

impl<'a> Marks<'a> {
    pub(super) fn places(self, house: usize, symbol: usize) -> u64 {
        self.masks[self.layout.constraint(house, symbol)]
    }

    /// The places of each symbol.
    pub(super) fn in_house(self, house: usize) -> &'a [u64] {
        &self.masks[self.layout.constraint(house, 0)..][..self.layout.side]
    }

    /// The places of a house that are blank.
    pub(super) fn blanks(self, house: usize) -> u64 {
        self.in_house(house).iter().fold(0, |blanks, places| blanks | places)
    }

    pub(super) fn members(self, constraint: usize) -> impl Iterator<Item = usize> + Clone {
        self.layout.members(constraint, self.masks[constraint])
    }

    pub(super) fn all(self) -> impl Iterator<Item = usize> {
        (0..self.layout.area()).flat_map(move |cell| self.in_cell(cell, u64::MAX))
    }

    /// The candidates of a cell among some symbols.
    pub(super) fn in_cell(self, cell: usize, symbols: u64) -> impl Iterator<Item = usize> + Clone {
        bits(self.masks[cell] & symbols).map(move |symbol| cell * self.layout.side + symbol)
    }

    /// Adds the candidates for a symbol that see all of some cells, of which `cell` is one. `seen` gives the places of a
    /// house that see the others.
    pub(super) fn seeing(self, symbol: usize, cell: usize, seen: impl Fn(usize) -> u64, found: &mut Vec<usize>) {
        for &house in &self.layout.homes[cell] {
            let places = self.places(house, symbol) & self.layout.seen(cell, house);
            if places != 0 {
                for candidate in self.layout.members(self.layout.constraint(house, symbol), places & seen(house)) {
                    found.extend((!found.contains(&candidate)).then_some(candidate));
                }
            }
        }
    }

    /// Adds the candidates for a symbol that see all of some cells.
    pub(super) fn seeing_all(
        self,
        symbol: usize,
        mut cells: impl Iterator<Item = usize> + Clone,
        found: &mut Vec<usize>,
    ) {
        let Some(first) = cells.next() else { return };
        let seen = |house| cells.clone().fold(u64::MAX, |seen, cell| seen & self.layout.seen(cell, house));
        self.seeing(symbol, first, seen, found);
    }

    pub(super) fn named(self, candidates: &[usize]) -> impl Iterator<Item = Candidate> + Clone {
        candidates.iter().map(move |&candidate| self.layout.candidate(candidate))
    }

    pub(super) fn step(self, technique: Technique, tenths: usize, houses: &[usize], deciding: &[usize]) -> Step {
        let houses = houses.iter().map(|&house| self.layout.houses[house]).collect();
        Step::new(technique, Score(tenths as u8), houses, self.named(deciding))
    }

    pub(super) fn cells_term(self, cells: impl IntoIterator<Item = usize>) -> Term {
        Term::Cells(sorted_set(cells.into_iter().map(|cell| self.layout.cell(cell))))
    }

    pub(super) fn house_term(self, house: usize) -> Term {
        Term::Houses(vec![self.layout.houses[house]])
    }

    /// The link by which a candidate holds once the others of a constraint are gone.
    pub(super) fn forcing(self, candidate: usize, constraint: usize) -> Link {
        let others = self.members(constraint).filter(|&other| other != candidate);
        let from = others.map(|other| self.layout.fact(other, false)).collect();
        Link { from, to: self.layout.fact(candidate, true), because: self.layout.because(constraint) }
    }

    /// The link by which a candidate rules out a rival.
    pub(super) fn excluding(self, candidate: usize, rival: usize) -> Link {
        let [mut own, other] =
            [candidate, rival].map(|it| self.layout.memberships(it).iter().map(|it| it.constraint()));
        let shared = own.find(|&constraint| other.clone().any(|it| it == constraint)).expect("they are rivals");
        let from = vec![self.layout.fact(candidate, true)];
        Link { from, to: self.layout.fact(rival, false), because: self.layout.because(shared) }
    }
}

pub(super) fn symbols_term(symbols: u64) -> Term {
    Term::Symbols(bits(symbols).map(|symbol| symbol as u16 + 1).collect())
}

/// Whether a step would be easier than the best so far, or as easy and remove more.
pub(super) fn outranks(tenths: usize, victims: &[usize], best: &Option<Step>) -> bool {
    best.as_ref().is_none_or(|best| (tenths, best.removed.len()) < (best.rating.0.into(), victims.len()))
}
