//! What a technique looks at, and how it words what it finds.

use super::{Because, Expert, Layout, Limit, Link, ORDER, Score, Step, Technique, bits, listed, sorted_set};

#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) layout: &'a Layout,
    /// The candidates that are left to each constraint. One that is met has none.
    pub(super) masks: &'a [u64],
    pub(super) expert: &'a Expert,
    /// The only solution, if it is proved to be. It spares searches that must fail, and no step rests on it.
    pub(super) solution: Option<&'a [u16]>,
    /// The technique's place in [`ORDER`].
    pub(super) rank: usize,
}

impl<'a> Search<'a> {
    pub(super) fn spend(self, work: usize) -> Result<(), Limit> {
        self.expert.work_left.update(|left| left.saturating_sub(work as u64));
        if self.expert.work_left.get() == 0 { Err(Limit::Work) } else { self.expert.budget.check() }
    }

    pub(super) fn truth(self, candidate: usize) -> Option<bool> {
        let (cell, symbol) = self.layout.parts(candidate);
        self.solution.map(|solution| usize::from(solution[cell]) == symbol + 1)
    }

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
        (0..self.layout.area).flat_map(move |cell| self.in_cell(cell, u64::MAX))
    }

    /// The candidates of a cell among some symbols.
    pub(super) fn in_cell(self, cell: usize, symbols: u64) -> impl Iterator<Item = usize> + Clone {
        bits(self.masks[cell] & symbols).map(move |symbol| cell * self.layout.side + symbol)
    }

    /// Adds the candidates for a symbol that see all of some cells.
    pub(super) fn seeing(self, symbol: usize, mut cells: impl Iterator<Item = usize> + Clone, found: &mut Vec<usize>) {
        let (layout, Some(first)) = (self.layout, cells.next()) else { return };
        for &house in &layout.homes[first] {
            let places = self.places(house, symbol) & layout.seen(first, house);
            if places != 0 {
                let places = cells.clone().fold(places, |places, cell| places & layout.seen(cell, house));
                for candidate in layout.members(layout.constraint(house, symbol), places) {
                    found.extend((!found.contains(&candidate)).then_some(candidate));
                }
            }
        }
    }

    /// A step that removes `gone`, and is so many tenths `harder` than its technique's easiest.
    pub(super) fn step(self, kind: Technique, harder: usize, deciding: &[usize], gone: &[usize], why: String) -> Step {
        let named = |list: &[usize]| sorted_set(list.iter().map(|&it| self.layout.candidate(it)));
        let rating = Score(ORDER[self.rank].0 + harder as u8);
        Step { rating, removed: named(gone), reason: why, ..Step::new(kind, Vec::new(), &named(deciding)) }
    }

    /// Whether such a step would be easier than the best so far, or as easy and remove more.
    pub(super) fn outranks(self, harder: usize, gone: &[usize], best: &Option<Step>) -> bool {
        let rating = Score(ORDER[self.rank].0 + harder as u8);
        best.as_ref().is_none_or(|best| (rating, best.removed.len()) < (best.rating, gone.len()))
    }

    /// Some cells in a reason.
    pub(super) fn cells(self, cells: impl IntoIterator<Item = usize>) -> String {
        listed(sorted_set(cells).into_iter().map(|cell| self.layout.shape.cell_at(cell))).to_string()
    }

    /// A fact in a reason.
    pub(super) fn statement(self, candidate: usize, holds: bool) -> String {
        let (cell, symbol) = self.layout.parts(candidate);
        format!("{} is {}{}", self.cells([cell]), if holds { "" } else { "not " }, symbols(1 << symbol))
    }

    /// The link by which a candidate holds once the others of a constraint are gone.
    pub(super) fn forcing(self, candidate: usize, constraint: usize) -> Link {
        let others = self.members(constraint).filter(|&other| other != candidate);
        let from = others.map(|other| self.layout.fact(other, false)).collect();
        Link { from, to: self.layout.fact(candidate, true), because: self.because(constraint) }
    }

    /// The link by which a candidate rules out a rival.
    pub(super) fn excluding(self, candidate: usize, rival: usize) -> Link {
        let [mut own, other] = [candidate, rival].map(|it| self.layout.memberships(it, 0));
        let (shared, _) = own.find(|own| other.clone().any(|it| it.0 == own.0)).expect("they are rivals");
        let from = vec![self.layout.fact(candidate, true)];
        Link { from, to: self.layout.fact(rival, false), because: self.because(shared) }
    }

    fn because(self, constraint: usize) -> Because {
        self.layout.house_of(constraint).map_or(Because::Cell, Because::House)
    }
}

/// Some symbols in a reason.
pub(super) fn symbols(mask: u64) -> String {
    listed(bits(mask).map(|symbol| format!("`{}`", symbol + 1))).to_string()
}
