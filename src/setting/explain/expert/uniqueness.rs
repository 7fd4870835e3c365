//! Arguments that hold only where there is one solution.
//!
//! A *deadly pattern* is some cells with two candidates each, such that any way to fill them has a twin. Its cells have
//! further candidates, the *guardians*, and one of those must hold.

use super::sets::choose;
use super::{Found, Search, Step, Technique, bits, count, has_several, is_pair, is_single, lowest, symbols};

/// Loops of ten cells or more are rated alike, and the longest are too many to list on a large grid.
const LONGEST_LOOP: usize = 18;

/// A cell, and the symbols in it that are guardians.
type Guarded = (usize, u64);

/// The search for cells in which two symbols could trade places.
struct Loops<'a> {
    search: Search<'a>,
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
        let taken = vec![0; self.layout.houses.len()];
        let mut loops = Loops { search: self, pair: 0, cells: Vec::new(), taken, best: None };
        for cell in (0..self.layout.area).filter(|&cell| self.solution.is_some() && is_pair(self.masks[cell])) {
            self.spend(50)?;
            loops.pair = self.masks[cell];
            loops.extend(cell, 1, (0, 0));
        }
        Ok(loops.best.map(|(_, step)| step))
    }

    /// The whole grid as a deadly pattern.
    pub(super) fn bivalue_grave(self) -> Option<Step> {
        let layout = self.layout;
        let is_rich = |constraint: usize| count(self.masks[constraint]) > 2;
        let (mut rest, mut guarded) = (self.solution.is_some().then(|| self.masks.to_vec())?, Vec::new());
        for cell in (0..layout.area).filter(|&cell| is_rich(cell)) {
            let houses = |candidate| layout.memberships(candidate, 1).map(|(constraint, _)| constraint);
            let is_only_rich = |it| self.members(it).filter(|&other| is_rich(layout.parts(other).0)).count() == 1;
            let mut guardians: Vec<_> = self.members(cell).filter(|&it| houses(it).all(is_rich)).collect();
            if guardians.len() + 2 > count(self.masks[cell]) {
                guardians.retain(|&candidate| houses(candidate).any(is_only_rich));
            }
            guardians.iter().for_each(|&guardian| layout.remove(guardian, &mut rest));
            guarded.push(is_pair(rest[cell]).then_some((cell, self.masks[cell] & !rest[cell]))?);
        }
        rest.iter().zip(self.masks).all(|(&rest, &all)| all == 0 || is_pair(rest)).then_some(())?;
        let deciding: Vec<_> = guarded.iter().flat_map(|&(cell, guardians)| self.in_cell(cell, guardians)).collect();
        let reason =
            "with two candidates in every blank and two places for every symbol, solutions would come in pairs";
        let (technique, harder) = (Technique::BivalueUniversalGrave, usize::from(guarded.len() > 1));
        let step = |victims: &[usize]| self.step(technique, harder, &deciding, victims, reason.into());
        self.escape(&guarded, 0, &step).map(|(_, step)| step)
    }

    /// The easiest use of guardians, with its customary type from 1 to 4. `pair` is the symbols of a loop.
    fn escape(self, guarded: &[Guarded], pair: u64, step: &dyn Fn(&[usize]) -> Step) -> Option<(usize, Step)> {
        let (layout, &(first, _)) = (self.layout, guarded.first()?);
        let (cells, guardians) = (|| guarded.iter().map(|it| it.0), guarded.iter().fold(0, |all, it| all | it.1));
        let conclude = |victims: &[usize]| {
            let mut step = (!victims.is_empty()).then(|| step(victims))?;
            let (cells, one_of) = (self.cells(cells()), if is_single(guardians) { "" } else { "one of " });
            step.reason += &match guarded.len() {
                1 => format!("; only {cells} being {one_of}{} avoids that", symbols(guardians)),
                _ => format!("; to avoid that, one of {cells} is {one_of}{}", symbols(guardians)),
            };
            Some(step)
        };
        let mut victims = Vec::new();
        if guarded.len() == 1 {
            victims.extend(self.in_cell(first, !guardians));
        } else if is_single(guardians) {
            self.seeing(lowest(guardians), cells(), &mut victims);
        }
        let mut found = Vec::from_iter(conclude(&victims).map(|step| (guarded.len().min(2), step)));
        for &house in layout.homes[first].iter().filter(|&it| cells().all(|cell| layout.homes[cell].contains(it))) {
            let (blanks, name) = (self.blanks(house), layout.houses[house]);
            let own = cells().fold(0, |own, cell| own | blanks & !layout.seen(cell, house));
            let within = |places, mask| layout.cells_in(house, places).flat_map(move |cell| self.in_cell(cell, mask));
            let mut add = |kind, harder: usize, victims: Vec<usize>, (subject, places, verb, mask)| {
                found.extend(conclude(&victims).map(|mut step| {
                    (step.rating.0, step.houses) = (step.rating.0 + harder as u8, vec![name]);
                    let cells = self.cells(layout.cells_in(house, places));
                    step.reason += &format!(", and in {name} {subject} {cells} {verb} {}", symbols(mask));
                    (kind, step)
                }));
                false
            };
            let confined = bits(self.masks[first] & !guardians).filter(|&symbol| self.places(house, symbol) == own);
            for symbol in confined.filter(|_| guarded.len() == 2) {
                let victims = guarded.iter().flat_map(|&(cell, its)| self.in_cell(cell, !its & !(1 << symbol)));
                add(4, 0, victims.collect(), ("the other of", own, "is", 1 << symbol));
            }
            if guarded.len() == 1 || is_single(guardians) {
                continue;
            }
            // The guarded cells count as one: in a naked subset it has the guardians, and in a hidden one the pair.
            let (mut of_cells, mut of_symbols) = (vec![0; layout.side], vec![0; layout.side]);
            bits(blanks & !own).for_each(|place| of_cells[place] = self.masks[layout.cell_in(house, place)]);
            let others = (0..layout.side).filter(|symbol| (guardians | pair) >> symbol & 1 == 0);
            others.for_each(|symbol| of_symbols[symbol] = self.places(house, symbol) & !own);
            let start = bits(pair).fold(0, |start, symbol| start | self.places(house, symbol)) & !own;
            let largest = if pair == 0 { count(blanks & !own).min(6) } else { (count(blanks) / 2).min(4) };
            for size in 2..=largest {
                choose(&of_cells, size - 1, size, guardians, &mut |places, union| {
                    let victims = within(blanks & !own & !places, union).collect();
                    add(3, size - 1, victims, ("that cell and", places, "use up", union))
                });
                if pair != 0 && 2 * size < count(blanks) && count(start) < size {
                    choose(&of_symbols, size - 2, size - 1, start, &mut |chosen, places| {
                        let victims = within(places, !(chosen | pair)).collect();
                        add(3, size - 2, victims, ("the other one and", places, "are needed for", chosen | pair))
                    });
                }
            }
        }
        found.into_iter().min_by_key(|(kind, step)| (step.rating, *kind))
    }
}

impl Loops<'_> {
    /// `guardians` are the cells so far that have some, as a number, and their symbols.
    fn extend(&mut self, cell: usize, takes: u8, guardians: (usize, u64)) {
        let (search, layout) = (self.search, self.search.layout);
        let own = search.masks[cell] & !self.pair;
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
            let both = |house| bits(self.pair).fold(u64::MAX, |both, symbol| both & search.places(house, symbol));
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
        let (search, cells, length) = (self.search, self.cells.iter().map(|&(cell, _)| cell), self.cells.len());
        let guarded = cells.clone().map(|cell| (cell, search.masks[cell] & !self.pair)).filter(|it| it.1 != 0);
        let step = |victims: &[usize]| {
            let technique = if length == 4 { Technique::UniqueRectangle } else { Technique::UniqueLoop };
            let deciding: Vec<_> = cells.clone().flat_map(|cell| search.in_cell(cell, self.pair)).collect();
            let (cells, pair) = (search.cells(cells.clone()), symbols(self.pair));
            let reason = format!("if {cells} held only {pair}, those could trade places in a second solution");
            self.search.step(technique, if length < 10 { length / 2 - 2 } else { 5 }, &deciding, victims, reason)
        };
        let found = self.search.escape(&Vec::from_iter(guarded), self.pair, &step);
        self.best = self.best.take().into_iter().chain(found).min_by_key(|(kind, step)| (step.rating, *kind));
    }
}
