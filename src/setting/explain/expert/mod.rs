//! Every technique, in the order of Sudoku Explainer and with its ratings, for any houses on a side up to 36.

mod chains;
mod layout;
mod nets;
mod sets;
mod strong_links;
mod trace;
mod uniqueness;
mod wings;

use std::cell::Cell;
use std::sync::Arc;

use layout::{Layout, count, has_several, is_pair, is_single, lowest};
use trace::Logic::{Dynamic, OneSymbol, Static};

use super::Technique::*;
use super::{Because, Candidate, Chain, Fact, LARGEST_RATED_SIDE, Link, Score, Step, Technique, listed, sorted_set};
use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Grid, Problem};
use crate::setting::bits;

type Found = Result<Option<Step>, Limit>;
type Finder = fn(Search<'_>) -> Found;

/// The techniques, each with the rating that its steps start from.
const ORDER: &[(u8, Finder)] = &[
    (10, |it| Ok(it.hidden_single())),
    (17, |it| it.direct(DirectPointing, Pointing)),
    (19, |it| it.direct(DirectClaiming, Claiming)),
    (20, |it| it.direct(DirectHiddenPair, HiddenPair)),
    (23, |it| Ok(it.naked_single())),
    (25, |it| it.direct(DirectHiddenTriple, HiddenTriple)),
    (26, |it| it.locked(Pointing)),
    (28, |it| it.locked(Claiming)),
    (30, |it| it.locked(NakedPair)),
    (32, |it| it.locked(XWing)),
    (34, |it| it.locked(HiddenPair)),
    (36, |it| it.locked(NakedTriple)),
    (38, |it| it.locked(Swordfish)),
    (40, |it| it.locked(HiddenTriple)),
    (40, |it| it.strong_links(2)),
    (42, |it| it.wing(3)),
    (45, |it| it.unique_loop()),
    (50, |it| it.locked(NakedQuad)),
    (52, |it| it.locked(Jellyfish)),
    (54, |it| it.locked(HiddenQuad)),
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
    (105, |it| (4..8).find_map(|level| it.net(Dynamic(level)).transpose()).transpose()),
];

/// Above 9×9 chains can take days. Without a time limit they get this much work, which is counted in facts followed and
/// comes to about half a minute.
const WORK_WITHOUT_LIMIT: u64 = 1_000_000_000;

/// A grid part-way through an explanation.
pub(crate) struct Expert {
    layout: Arc<Layout>,
    masks: Vec<u64>,
    /// For each house, the symbols that it has yet to be given.
    lacking: Vec<u64>,
    /// The only solution, once it is proved to be.
    pub(super) solution: Option<Grid>,
    /// The first step with the highest rating, and its number.
    pub(crate) hardest: Option<(u64, Step)>,
    steps: u64,
    budget: Budget,
    work_left: Cell<u64>,
    /// How many of [`ORDER`] are known not to apply.
    tried: usize,
    /// For each of [`ORDER`], the symbols that have lost a candidate since it last found nothing.
    changed: [u64; ORDER.len()],
}

impl Expert {
    /// The ceiling that stops short of the techniques that ask whether there is only one solution.
    pub(crate) const BEFORE_UNIQUENESS: Score = Score(44);
    /// The ceiling that stops short of chains within chains.
    pub(super) const BEFORE_NESTING: Score = Score(89);

    /// The givens must not clash, and any `solution` must be the only one.
    pub(crate) fn new(problem: &Problem<'_>, solution: Option<Grid>, options: &Options) -> Self {
        let (layout, budget) = (Layout::of(problem.shape(), problem.rules()), Budget::new(options));
        let (all, houses) = ((1 << layout.side) - 1, layout.houses.len());
        let (masks, lacking) = (vec![all; layout.area + houses * layout.side], vec![all; houses]);
        let work = if layout.side > 9 && options.time_limit.is_none() { WORK_WITHOUT_LIMIT } else { u64::MAX };
        let (work_left, changed) = (Cell::new(options.work_limit.unwrap_or(work)), [all; _]);
        let mut this =
            Self { layout, masks, lacking, solution, hardest: None, steps: 0, budget, work_left, tried: 0, changed };
        for (cell, &symbol) in problem.givens().cells().iter().enumerate().filter(|(_, symbol)| **symbol != 0) {
            this.place(cell * this.layout.side + usize::from(symbol) - 1);
        }
        let excluded = problem.conditions().excluded.iter().map(|&it| this.layout.number(Candidate::of(it)));
        excluded.for_each(|candidate| this.layout.remove(candidate, &mut this.masks));
        this
    }

    /// Takes steps until the grid is full, and says whether that happened without one above `ceiling`.
    pub(crate) fn finish(&mut self, ceiling: Score) -> Result<bool, Limit> {
        while !self.is_full()
            && let Some(step) = self.find(ceiling)?.filter(|step| step.rating <= ceiling)
        {
            self.apply(&step);
        }
        Ok(self.is_full())
    }

    /// The puzzle's rating once the grid is full. Until then a lower bound, from the techniques that were tried in vain.
    pub(crate) fn least_rating(&self) -> Score {
        let next = if self.is_full() { 0 } else { ORDER[self.tried.min(ORDER.len() - 1)].0 };
        Score(self.hardest.as_ref().map_or(0, |(_, step)| step.rating.0).max(next))
    }

    /// The first step in the order, unless it would take a technique whose steps are all above `ceiling`.
    pub(super) fn find(&mut self, ceiling: Score) -> Found {
        while ORDER.get(self.tried).is_some_and(|next| next.0 <= ceiling.0) {
            if let Some(step) = self.find_by(self.tried)? {
                return Ok(Some(step));
            }
            (self.changed[self.tried], self.tried) = (0, self.tried + 1);
        }
        Ok(None)
    }

    /// What one of [`ORDER`] finds, whether or not an easier one applies.
    pub(super) fn find_by(&self, rank: usize) -> Found {
        let solution = self.solution.as_ref().map(Grid::cells);
        ORDER[rank].1(Search { layout: &self.layout, masks: &self.masks, expert: self, solution, rank })
    }

    pub(super) fn apply(&mut self, step: &Step) {
        let mut changed = step.removed.iter().fold(0, |changed, removed| changed | 1 << (removed.symbol - 1));
        step.removed.iter().for_each(|&it| self.layout.remove(self.layout.number(it), &mut self.masks));
        if let Some(placed) = step.placed {
            changed |= self.masks[self.layout.shape.index_of(placed.cell)];
            self.place(self.layout.number(placed));
        }
        self.changed.iter_mut().for_each(|symbols| *symbols |= changed);
        (self.tried, self.steps) = (0, self.steps + 1);
        if self.hardest.as_ref().is_none_or(|(_, hardest)| step.rating > hardest.rating) {
            self.hardest = Some((self.steps, step.clone()));
        }
    }

    fn place(&mut self, candidate: usize) {
        let (layout, (cell, symbol)) = (&*self.layout, self.layout.parts(candidate));
        for (constraint, _) in layout.memberships(candidate, 0) {
            layout.members(constraint, self.masks[constraint]).for_each(|rival| layout.remove(rival, &mut self.masks));
        }
        layout.homes[cell].iter().for_each(|&house| self.lacking[house] &= !(1 << symbol));
    }

    fn is_full(&self) -> bool {
        self.lacking.iter().all(|&symbols| symbols == 0)
    }
}

/// What a technique looks at, and how it words what it finds.
#[derive(Clone, Copy)]
struct Search<'a> {
    layout: &'a Layout,
    /// The candidates that are left to each constraint. One that is met has none.
    masks: &'a [u64],
    expert: &'a Expert,
    /// The only solution, if it is proved to be. It spares searches that must fail, and no step rests on it.
    solution: Option<&'a [u16]>,
    /// The technique's place in [`ORDER`].
    rank: usize,
}

impl<'a> Search<'a> {
    fn spend(self, work: usize) -> Result<(), Limit> {
        self.expert.work_left.update(|left| left.saturating_sub(work as u64));
        if self.expert.work_left.get() == 0 { Err(Limit::Work) } else { self.expert.budget.check() }
    }

    fn truth(self, candidate: usize) -> Option<bool> {
        let (cell, symbol) = self.layout.parts(candidate);
        self.solution.map(|solution| usize::from(solution[cell]) == symbol + 1)
    }

    fn places(self, house: usize, symbol: usize) -> u64 {
        self.masks[self.layout.constraint(house, symbol)]
    }

    /// The places of each symbol.
    fn in_house(self, house: usize) -> &'a [u64] {
        &self.masks[self.layout.constraint(house, 0)..][..self.layout.side]
    }

    /// The places of a house that are blank.
    fn blanks(self, house: usize) -> u64 {
        self.in_house(house).iter().fold(0, |blanks, places| blanks | places)
    }

    fn members(self, constraint: usize) -> impl Iterator<Item = usize> + Clone {
        self.layout.members(constraint, self.masks[constraint])
    }

    fn all(self) -> impl Iterator<Item = usize> {
        (0..self.layout.area).flat_map(move |cell| self.in_cell(cell, u64::MAX))
    }

    /// The candidates of a cell among some symbols.
    fn in_cell(self, cell: usize, symbols: u64) -> impl Iterator<Item = usize> + Clone {
        bits(self.masks[cell] & symbols).map(move |symbol| cell * self.layout.side + symbol)
    }

    /// Adds the candidates for a symbol that see all of some cells.
    fn seeing(self, symbol: usize, mut cells: impl Iterator<Item = usize> + Clone, found: &mut Vec<usize>) {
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
    fn step(self, kind: Technique, harder: usize, deciding: &[usize], gone: &[usize], why: String) -> Step {
        let named = |list: &[usize]| sorted_set(list.iter().map(|&it| self.layout.candidate(it)));
        let rating = Score(ORDER[self.rank].0 + harder as u8);
        Step { rating, removed: named(gone), reason: why, ..Step::new(kind, Vec::new(), &named(deciding)) }
    }

    /// Whether such a step would be easier than the best so far, or as easy and remove more.
    fn outranks(self, harder: usize, gone: &[usize], best: &Option<Step>) -> bool {
        let rating = Score(ORDER[self.rank].0 + harder as u8);
        best.as_ref().is_none_or(|best| (rating, best.removed.len()) < (best.rating, gone.len()))
    }

    /// Some cells in a reason.
    fn cells(self, cells: impl IntoIterator<Item = usize>) -> String {
        listed(sorted_set(cells).into_iter().map(|cell| self.layout.shape.cell_at(cell))).to_string()
    }

    /// A fact in a reason.
    fn statement(self, candidate: usize, holds: bool) -> String {
        let (cell, symbol) = self.layout.parts(candidate);
        format!("{} is {}{}", self.cells([cell]), if holds { "" } else { "not " }, symbols(1 << symbol))
    }

    /// The link by which a candidate holds once the others of a constraint are gone.
    fn forcing(self, candidate: usize, constraint: usize) -> Link {
        let others = self.members(constraint).filter(|&other| other != candidate);
        let from = others.map(|other| self.layout.fact(other, false)).collect();
        Link { from, to: self.layout.fact(candidate, true), because: self.because(constraint) }
    }

    /// The link by which a candidate rules out a rival.
    fn excluding(self, candidate: usize, rival: usize) -> Link {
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
fn symbols(mask: u64) -> String {
    listed(bits(mask).map(|symbol| format!("`{}`", symbol + 1))).to_string()
}
