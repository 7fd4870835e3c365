//! Every technique, in the order of Sudoku Explainer and with its ratings, for any houses on a side up to 36.

mod chains;
mod layout;
mod marks;
mod nets;
mod sets;
mod strong_links;
mod trace;
mod uniqueness;
mod wings;

use std::cell::Cell as Counter;
use std::sync::Arc;

use layout::{Layout, bits};
use marks::Marks;
use trace::Logic::{Dynamic, OneSymbol, Static};

use super::Technique::*;
use super::step::{Candidate, Step, sorted_set};
use super::{Ending, LARGEST_RATED_SIDE, Score, Technique};
use crate::engine::control::{Budget, Limit};
use crate::model::{Cell, Grid, Problem};

type Found = Result<Option<Step>, Limit>;
type Finder = fn(Search<'_>) -> Found;

/// The techniques after hidden singles, each with the least rating of a step that it or any later one finds.
const ORDER: &[(u8, Finder)] = &[
    (17, |it| Ok(it.marks.direct(DirectPointing, Pointing, 17))),
    (19, |it| Ok(it.marks.direct(DirectClaiming, Claiming, 19))),
    (20, |it| Ok(it.marks.direct(DirectHiddenPair, HiddenPair, 20))),
    (23, |it| Ok(it.marks.naked_single())),
    (25, |it| Ok(it.marks.direct(DirectHiddenTriple, HiddenTriple, 25))),
    (26, |it| Ok(it.marks.locked(Pointing))),
    (28, |it| Ok(it.marks.locked(Claiming))),
    (30, |it| Ok(it.marks.locked(NakedPair))),
    (32, |it| Ok(it.marks.locked(XWing))),
    (34, |it| Ok(it.marks.locked(HiddenPair))),
    (36, |it| Ok(it.marks.locked(NakedTriple))),
    (38, |it| Ok(it.marks.locked(Swordfish))),
    (40, |it| Ok(it.marks.locked(HiddenTriple))),
    (40, |it| it.strong_links(2)),
    (42, |it| it.wing(3)),
    (45, |it| it.unique_loop()),
    (50, |it| Ok(it.marks.locked(NakedQuad))),
    (52, |it| Ok(it.marks.locked(Jellyfish))),
    (54, |it| Ok(it.marks.locked(HiddenQuad))),
    (54, |it| it.strong_links(3)),
    (55, |it| it.wing(4)),
    (56, |it| Ok(it.bivalue_grave())),
    (58, |it| it.strong_links(4)),
    (62, |it| it.wing(5)),
    (62, |it| it.aligned_exclusion(2)),
    (65, |it| it.wing(6)),
    (65, |it| it.chain()),
    (75, |it| it.wing(7)),
    (75, |it| it.aligned_exclusion(3)),
    (75, |it| it.net(OneSymbol)),
    (80, |it| it.net(Static)),
    (85, |it| it.net(Dynamic(0))),
    (90, |it| it.net(Dynamic(1))),
    (95, |it| it.net(Dynamic(2))),
    (100, |it| it.net(Dynamic(3))),
    (105, |it| it.net(Dynamic(4))),
    (105, |it| it.net(Dynamic(5))),
    (105, |it| it.net(Dynamic(6))),
    (105, |it| it.net(Dynamic(7))),
];

/// Above 9×9 chains can take days. Without a time limit they get this much work, which is counted in facts followed and
/// comes to about half a minute.
const WORK_WITHOUT_LIMIT: usize = 1_000_000_000;

/// What a technique looks at.
#[derive(Clone, Copy)]
struct Search<'a> {
    marks: Marks<'a>,
    budget: &'a Budget,
    work_left: &'a Counter<usize>,
    /// The only solution, if it is proved to be. It spares searches that must fail, and no step rests on it.
    solution: Option<&'a [u16]>,
    /// The symbols that have lost a candidate since this technique last found nothing.
    changed: u64,
}

impl Search<'_> {
    /// Fails at a limit, and with [`Limit::NoMethod`] when the work runs out.
    fn spend(self, work: usize) -> Result<(), Limit> {
        self.work_left.set(self.work_left.get().saturating_sub(work));
        if self.work_left.get() == 0 { Err(Limit::NoMethod) } else { self.budget.check() }
    }

    fn truth(self, candidate: usize) -> Option<bool> {
        let (cell, symbol) = self.marks.layout.parts(candidate);
        self.solution.map(|solution| usize::from(solution[cell]) == symbol + 1)
    }
}

/// A grid part-way through an explanation.
pub(crate) struct Expert {
    layout: Arc<Layout>,
    masks: Vec<u64>,
    /// For each house, the symbols that it has yet to be given.
    lacking: Vec<u64>,
    pub(super) grid: Grid,
    /// The only solution, once it is proved to be.
    pub(super) solution: Option<Grid>,
    budget: Budget,
    work_left: Counter<usize>,
    /// How many of [`ORDER`] are known not to apply.
    tried: usize,
    /// For each of [`ORDER`], its [`Search::changed`].
    changed: [u64; ORDER.len()],
}

impl Expert {
    /// The ceiling that stops short of the techniques that ask whether there is only one solution.
    pub(crate) const BEFORE_UNIQUENESS: Score = Score(44);
    /// The ceiling that stops short of chains within chains.
    pub(super) const BEFORE_NESTING: Score = Score(89);

    /// The givens must not clash, and any `solution` must be the only one.
    pub(crate) fn new(problem: &Problem<'_>, solution: Option<Grid>, budget: &Budget) -> Self {
        let (givens, layout) = (problem.givens(), Layout::of(problem.shape(), problem.rules()));
        let all = (1 << layout.side) - 1;
        let (masks, lacking) = (vec![all; layout.constraints()], vec![all; layout.houses.len()]);
        let is_unbounded = layout.side > 9 && budget.options().time_limit.is_none();
        let work_left = Counter::new(if is_unbounded { WORK_WITHOUT_LIMIT } else { usize::MAX });
        let (grid, budget) = (givens.clone(), budget.clone());
        let mut expert =
            Self { layout, masks, lacking, grid, solution, budget, work_left, tried: 0, changed: [all; _] };
        for (cell, &symbol) in givens.cells().iter().enumerate().filter(|(_, symbol)| **symbol != 0) {
            expert.place(cell * expert.layout.side + usize::from(symbol) - 1);
        }
        problem.conditions().excluded.iter().for_each(|&excluded| expert.remove(Candidate::of(excluded)));
        expert
    }

    /// Takes steps until the grid is full, and says whether that happened without one above `ceiling`. `hardest` follows
    /// the first of the steps with the highest rating.
    pub(crate) fn finish(&mut self, ceiling: Score, hardest: &mut Option<(Score, Technique)>) -> Result<bool, Limit> {
        while !self.is_full() {
            let Some(step) = self.find(ceiling)?.filter(|step| step.rating <= ceiling) else {
                return Ok(false);
            };
            if hardest.is_none_or(|(rating, _)| step.rating > rating) {
                *hardest = Some((step.rating, step.technique));
            }
            self.apply(&step);
        }
        Ok(true)
    }

    /// The first step in the order, unless it would take a technique whose steps are all above `ceiling`.
    pub(super) fn find(&mut self, ceiling: Score) -> Found {
        let mut found = self.search(0).marks.hidden_single(&self.lacking);
        while found.is_none()
            && let Some((_, find)) = ORDER.get(self.tried).filter(|next| next.0 <= ceiling.0)
        {
            found = find(self.search(self.changed[self.tried]))?;
            if found.is_none() {
                self.changed[self.tried] = 0;
                self.tried += 1;
            }
        }
        Ok(found)
    }

    fn search(&self, changed: u64) -> Search<'_> {
        let (marks, solution) = (Marks { layout: &self.layout, masks: &self.masks }, self.solution.as_ref());
        Search { marks, budget: &self.budget, work_left: &self.work_left, solution: solution.map(Grid::cells), changed }
    }

    /// What each technique up to a ceiling finds, whether or not an easier one applies.
    #[cfg(test)]
    pub(super) fn find_by_each(&self, ceiling: Score) -> Vec<Step> {
        let search = self.search((1 << self.layout.side) - 1);
        ORDER.iter().filter(|it| it.0 <= ceiling.0).flat_map(|it| it.1(search).unwrap()).collect()
    }

    /// No step that [`Self::find`] has yet to find is easier than this.
    pub(crate) fn floor(&self) -> Score {
        Score(ORDER[self.tried.min(ORDER.len() - 1)].0)
    }

    pub(super) fn apply(&mut self, step: &Step) {
        let mut changed = step.removed.iter().fold(0, |changed, removed| changed | 1 << (removed.symbol - 1));
        step.removed.iter().for_each(|&candidate| self.remove(candidate));
        if let Some(placed) = step.placed {
            changed |= self.masks[placed.cell.row * self.layout.side + placed.cell.col];
            self.place(self.layout.number(placed));
            self.grid.set(placed.cell, placed.symbol).expect("it is a candidate");
        }
        self.changed.iter_mut().for_each(|symbols| *symbols |= changed);
        self.tried = 0;
    }

    fn remove(&mut self, candidate: Candidate) {
        remove(&self.layout, &mut self.masks, self.layout.number(candidate));
    }

    fn place(&mut self, candidate: usize) {
        let (layout, (cell, symbol)) = (&*self.layout, self.layout.parts(candidate));
        for constraint in layout.memberships(candidate).iter().map(|it| it.constraint()) {
            layout.members(constraint, self.masks[constraint]).for_each(|rival| remove(layout, &mut self.masks, rival));
        }
        layout.homes[cell].iter().for_each(|&house| self.lacking[house] &= !(1 << symbol));
    }

    fn is_full(&self) -> bool {
        self.lacking.iter().all(|&symbols| symbols == 0)
    }

    pub(super) fn candidates(&self, cell: Cell) -> Vec<u16> {
        bits(self.masks[cell.row * self.layout.side + cell.col]).map(|symbol| symbol as u16 + 1).collect()
    }

    /// Whether the grid is full, or has a blank without a candidate or a house without a place for a symbol.
    pub(super) fn ending(&self) -> Option<Ending> {
        let layout = &*self.layout;
        let cell = self.grid.cells().iter().zip(&self.masks).position(|(&symbol, &mask)| symbol == 0 && mask == 0);
        let house = self.lacking.iter().enumerate().find_map(|(house, &symbols)| {
            let symbol = bits(symbols).find(|&symbol| self.masks[layout.constraint(house, symbol)] == 0)?;
            Some(Ending::NoPlace(layout.houses[house], symbol as u16 + 1))
        });
        cell.map(|cell| Ending::NoCandidate(layout.cell(cell))).or(house).or(self.is_full().then_some(Ending::Solved))
    }
}

fn remove(layout: &Layout, masks: &mut [u64], candidate: usize) {
    layout.memberships(candidate).iter().for_each(|it| masks[it.constraint()] &= !it.mask());
}
