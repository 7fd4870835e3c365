//! Arguments that hold only where there is one solution.
//!
//! A *deadly pattern* is some cells with two candidates each, such that any way to fill them has a twin. Its cells have
//! further candidates, the *guardians*, and one of those must hold.

use super::layout::{bits, count, has_several, is_pair, is_single, lowest};
use super::marks::{Marks, symbols_term};
use super::sets::choose;
use super::{Found, Search};
use crate::setting::explain::Technique;
use crate::setting::explain::step::Step;

/// Loops of ten cells or more are rated alike, and the longest are too many to list on a large grid.
const LONGEST_LOOP: usize = 18;

/// A cell, and the symbols in it that are guardians.
type Guarded = (usize, u64);

/// The search for cells in which two symbols could trade places.
struct Loops<'a> {
    marks: Marks<'a>,
    pair: u64,
    /// Each with the one of the two symbols that it takes, as 1 or 2.
    cells: Vec<(usize, u8)>,
    /// For each house, which of the two its cells take. It must be both or neither.
    taken: Vec<u8>,
    best: Option<(usize, Step)>,
}

impl Search<'_> {
    /// The easiest unique rectangle or loop.
    pub(super) fn unique_loop(self) -> Found {
        let (marks, taken) = (self.marks, vec![0; self.marks.layout.houses.len()]);
        let mut loops = Loops { marks, pair: 0, cells: Vec::new(), taken, best: None };
        for cell in (0..marks.layout.area()).filter(|&cell| self.solution.is_some() && is_pair(marks.masks[cell])) {
            self.spend(50)?;
            loops.pair = marks.masks[cell];
            loops.extend(cell, 1, (0, 0));
        }
        Ok(loops.best.map(|(_, step)| step))
    }

    /// The whole grid as a deadly pattern.
    pub(super) fn bivalue_grave(self) -> Option<Step> {
        let (marks, layout) = (self.marks, self.marks.layout);
        let is_rich = |cell: usize| count(marks.masks[cell]) > 2;
        let (mut rest, mut guarded) = (self.solution.is_some().then(|| marks.masks.to_vec())?, Vec::new());
        for cell in (0..layout.area()).filter(|&cell| is_rich(cell)) {
            let houses = |candidate| layout.memberships(candidate)[1..].iter().map(|it| it.constraint());
            let is_only_rich = |it| marks.members(it).filter(|&other| is_rich(layout.parts(other).0)).count() == 1;
            let mut guardians: Vec<_> =
                marks.members(cell).filter(|&it| houses(it).all(|it| count(marks.masks[it]) > 2)).collect();
            if guardians.len() + 2 > count(marks.masks[cell]) {
                guardians.retain(|&candidate| houses(candidate).any(is_only_rich));
            }
            guardians.iter().flat_map(|&it| layout.memberships(it)).for_each(|it| rest[it.constraint()] &= !it.mask());
            guarded.push(is_pair(rest[cell]).then_some((cell, marks.masks[cell] & !rest[cell]))?);
        }
        rest.iter().zip(marks.masks).all(|(&rest, &all)| all == 0 || is_pair(rest)).then_some(())?;
        let deciding: Vec<_> = guarded.iter().flat_map(|&(cell, guardians)| marks.in_cell(cell, guardians)).collect();
        let step = || {
            marks.step(Technique::BivalueUniversalGrave, 56 + usize::from(guarded.len() > 1), &[], &deciding).saying(
                "with two candidates in every blank and two places for every symbol, solutions would come in pairs",
                [],
            )
        };
        marks.escape(&guarded, 0, &step).map(|(_, step)| step)
    }
}

impl Loops<'_> {
    /// `guardians` are the cells so far that have some, as a number, and their symbols.
    fn extend(&mut self, cell: usize, takes: u8, guardians: (usize, u64)) {
        let (marks, layout) = (self.marks, self.marks.layout);
        let own = marks.masks[cell] & !self.pair;
        let guardians = (guardians.0 + usize::from(own != 0), guardians.1 | own);
        let is_found_earlier = own == 0 && self.cells.first().is_some_and(|first| cell < first.0);
        if is_found_earlier
            || guardians.0 > 2 && has_several(guardians.1)
            || self.cells.len() == LONGEST_LOOP
            || layout.homes[cell].iter().any(|&house| self.taken[house] & takes != 0)
        {
            return;
        }
        self.cells.push((cell, takes));
        layout.homes[cell].iter().for_each(|&house| self.taken[house] ^= takes);
        let partners = |&(cell, _): &(usize, u8)| {
            let open = layout.homes[cell].iter().filter(|&&house| self.taken[house] != 3);
            let both = |house| bits(self.pair).fold(u64::MAX, |both, symbol| both & marks.places(house, symbol));
            open.map(move |&house| (house, both(house) & layout.seen(cell, house)))
        };
        match self.cells.iter().flat_map(partners).min_by_key(|&(_, places)| count(places)) {
            Some((house, places)) => {
                layout.cells_in(house, places).for_each(|next| self.extend(next, 3 - self.taken[house], guardians))
            }
            None => self.weigh(),
        }
        layout.homes[cell].iter().for_each(|&house| self.taken[house] ^= takes);
        self.cells.pop();
    }

    fn weigh(&mut self) {
        let (marks, cells) = (self.marks, || self.cells.iter().map(|&(cell, _)| cell));
        let guarded: Vec<_> =
            cells().map(|cell| (cell, marks.masks[cell] & !self.pair)).filter(|it| it.1 != 0).collect();
        let step = || {
            let (technique, tenths) = match self.cells.len() {
                4 => (Technique::UniqueRectangle, 45),
                length => (Technique::UniqueLoop, if length < 10 { 43 + length / 2 } else { 50 }),
            };
            let deciding: Vec<_> = cells().flat_map(|cell| marks.in_cell(cell, self.pair)).collect();
            let terms = [marks.cells_term(cells()), symbols_term(self.pair)];
            marks
                .step(technique, tenths, &[], &deciding)
                .saying("if {} held only {}, those could trade places in a second solution", terms)
        };
        let found = marks.escape(&guarded, self.pair, &step);
        self.best = self.best.take().into_iter().chain(found).min_by_key(|(kind, step)| (step.rating, *kind));
    }
}

impl Marks<'_> {
    /// The easiest use of guardians, with its customary type from 1 to 4. `pair` is the symbols of a loop.
    fn escape(self, guarded: &[Guarded], pair: u64, step: &dyn Fn() -> Step) -> Option<(usize, Step)> {
        let (layout, &(first, _)) = (self.layout, guarded.first()?);
        let (cells, symbols) = (|| guarded.iter().map(|it| it.0), guarded.iter().fold(0, |all, it| all | it.1));
        let conclude = |victims: &[usize]| {
            let terms = [self.cells_term(cells()), symbols_term(symbols)];
            let clause = match (guarded.len(), is_single(symbols)) {
                (1, true) => "; only {} being {} avoids that",
                (1, false) => "; only {} being one of {} avoids that",
                (_, true) => "; to avoid that, one of {} is {}",
                (_, false) => "; to avoid that, one of {} is one of {}",
            };
            (!victims.is_empty()).then(|| step().removing(self.named(victims)).saying(clause, terms))
        };
        let mut victims = Vec::new();
        if guarded.len() == 1 {
            victims.extend(self.in_cell(first, !symbols));
        } else if is_single(symbols) {
            self.seeing_all(lowest(symbols), cells(), &mut victims);
        }
        let mut found = Vec::from_iter(conclude(&victims).map(|step| (guarded.len().min(2), step)));
        for &house in layout.homes[first].iter().filter(|&house| cells().all(|cell| layout.homes[cell].contains(house)))
        {
            let own = cells().fold(0, |own, cell| own | self.blanks(house) & !layout.seen(cell, house));
            let mut add = |kind, harder: usize, victims: Vec<usize>, clause, places, symbols| {
                found.extend(conclude(&victims).map(|mut step| {
                    (step.rating.0, step.houses) = (step.rating.0 + harder as u8, vec![layout.houses[house]]);
                    let terms = [
                        self.house_term(house),
                        self.cells_term(layout.cells_in(house, places)),
                        symbols_term(symbols),
                    ];
                    (kind, step.saying(clause, terms))
                }));
            };
            let confined = bits(self.masks[first] & !symbols).filter(|&symbol| self.places(house, symbol) == own);
            for symbol in confined.filter(|_| guarded.len() == 2) {
                let victims =
                    guarded.iter().flat_map(|&(cell, guardians)| self.in_cell(cell, !guardians & !(1 << symbol)));
                add(4, 0, victims.collect(), ", and in {} the other of {} is {}", own, 1 << symbol);
            }
            if guarded.len() == 1 || is_single(symbols) {
                continue;
            }
            // The guarded cells count as one: in a naked subset it has the guardians, and in a hidden one the pair.
            let unless = |skipped: u64, at: usize, mask: u64| if skipped >> at & 1 == 1 { 0 } else { mask };
            let of_cells: Vec<_> =
                (0..layout.side).map(|at| unless(own, at, self.masks[layout.cell_in(house, at)])).collect();
            let of_symbols: Vec<_> =
                (0..layout.side).map(|at| unless(symbols | pair, at, self.places(house, at))).collect();
            let blanks = count(self.blanks(house));
            for size in 2..=if pair == 0 { blanks.saturating_sub(guarded.len()).min(6) } else { (blanks / 2).min(4) } {
                choose(&of_cells, size - 1, size, symbols, &mut |places, union| {
                    let others = layout.cells_in(house, self.blanks(house) & !own & !places);
                    let victims = others.flat_map(|cell| self.in_cell(cell, union)).collect();
                    add(3, size - 1, victims, ", and in {} that cell and {} use up {}", places, union);
                    false
                });
                let start = bits(pair).fold(0, |start, symbol| start | self.places(house, symbol)) & !own;
                if pair != 0 && 2 * size < blanks && count(start) < size {
                    choose(
                        &of_symbols.iter().map(|mask| mask & !own).collect::<Vec<_>>(),
                        size - 2,
                        size - 1,
                        start,
                        &mut |chosen, places| {
                            let victims =
                                layout.cells_in(house, places).flat_map(|cell| self.in_cell(cell, !(chosen | pair)));
                            add(
                                3,
                                size - 2,
                                victims.collect(),
                                ", and in {} the other one and {} are needed for {}",
                                places,
                                chosen | pair,
                            );
                            false
                        },
                    );
                }
            }
        }
        found.into_iter().min_by_key(|(kind, step)| (step.rating, *kind))
    }
}
