//! The houses of a shape under some rules, as tables. Nothing else here knows what a house looks like.
//!
//! A *constraint* asks for one of its candidates: it is a cell, or a symbol in a house. Its candidates have a bit each,
//! which is their symbol or their place in the house. Cells come first, so a cell's number is also its constraint's.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::{Candidate, Fact, bits, sorted_set};
use crate::model::{House, Rules, Shape};

pub(super) struct Layout {
    pub(super) shape: Shape,
    pub(super) side: usize,
    pub(super) area: usize,
    /// In the order in which people scan them: boxes or regions, columns, rows, and then any others.
    pub(super) houses: Vec<House>,
    /// The columns and then the rows among them.
    pub(super) lines: Range<usize>,
    /// For each cell, its houses.
    pub(super) homes: Vec<Vec<usize>>,
    /// For each house and place, the cell.
    cells: Vec<u16>,
    /// For each constraint and bit, the candidate.
    members: Vec<u16>,
    /// For each candidate, the constraints that it meets and its bit in each. Its cell comes first.
    memberships: Vec<(u16, u8)>,
    starts: Vec<u32>,
    /// For each cell and house, the places that the cell sees. It does not see itself.
    seen: Vec<u64>,
    /// For each two houses, the places of the first that lie in the second.
    overlaps: Vec<u64>,
}

impl Layout {
    /// Building one takes longer than rating most puzzles, so each thread keeps its latest.
    pub(super) fn of(shape: Shape, rules: &Rules) -> Arc<Self> {
        thread_local!(static LATEST: RefCell<Option<(Rules, Arc<Layout>)>> = const { RefCell::new(None) });
        LATEST.with_borrow_mut(|latest| {
            latest.take_if(|kept| (kept.1.shape, &kept.0) != (shape, rules));
            Arc::clone(&latest.get_or_insert_with(|| (rules.clone(), Arc::new(Self::new(shape, rules)))).1)
        })
    }

    fn new(shape: Shape, rules: &Rules) -> Self {
        let (side, area) = (shape.side(), shape.area());
        let named = |cell: usize| rules.houses_of(shape, shape.cell_at(cell));
        let mut houses = sorted_set((0..area).flat_map(named));
        houses.sort_by_key(|house| match house {
            House::Box(_) | House::Region(_) => 0,
            House::Col(_) => 1,
            House::Row(_) => 2,
            _ => 3,
        });
        let (count, mut cells) = (houses.len(), vec![Vec::new(); houses.len()]);
        let (mut homes, mut memberships, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        let (mut overlaps, mut members) = (vec![0; count * count], vec![0; (area + count * side) * side]);
        for cell in 0..area {
            let mut own: Vec<_> = named(cell).flat_map(|house| houses.iter().position(|&it| it == house)).collect();
            own.sort_by_key(|&house| !matches!(houses[house], House::Box(_) | House::Region(_)));
            for symbol in 0..side {
                let in_houses = own.iter().map(|&house| (area + house * side + symbol, cells[house].len()));
                for (constraint, bit) in [(cell, symbol)].into_iter().chain(in_houses) {
                    members[constraint * side + bit] = (cell * side + symbol) as u16;
                    memberships.push((constraint as u16, bit as u8));
                }
                starts.push(memberships.len() as u32);
            }
            for &house in &own {
                own.iter().for_each(|other| overlaps[house * count + other] |= 1 << cells[house].len());
                cells[house].push(cell as u16);
            }
            homes.push(own);
        }
        let seen = (0..area * count).map(|at| {
            let (cell, house) = (at / count, at % count);
            let itself = cells[house].binary_search(&(cell as u16)).map_or(0, |place| 1 << place);
            homes[cell].iter().fold(0, |seen, home| seen | overlaps[house * count + home]) & !itself
        });
        let (seen, first_line) = (seen.collect(), houses.iter().take_while(|&&it| it != House::Col(0)).count());
        let (lines, cells) = (first_line..first_line + 2 * side, cells.concat());
        Self { shape, side, area, houses, lines, homes, cells, members, memberships, starts, seen, overlaps }
    }

    pub(super) fn constraint(&self, house: usize, symbol: usize) -> usize {
        (self.side + house) * self.side + symbol
    }

    /// `None` for the constraint of a cell.
    pub(super) fn house_of(&self, constraint: usize) -> Option<House> {
        Some(self.houses[(constraint / self.side).checked_sub(self.side)?])
    }

    pub(super) fn cell_in(&self, house: usize, place: usize) -> usize {
        self.cells[house * self.side + place].into()
    }

    pub(super) fn cells_in(&self, house: usize, places: u64) -> impl Iterator<Item = usize> + Clone {
        bits(places).map(move |place| self.cell_in(house, place))
    }

    pub(super) fn members(&self, constraint: usize, mask: u64) -> impl Iterator<Item = usize> + Clone {
        bits(mask).map(move |bit| self.members[constraint * self.side + bit].into())
    }

    /// That of the lowest bit of a mask.
    pub(super) fn member(&self, constraint: usize, mask: u64) -> usize {
        self.members[constraint * self.side + lowest(mask)].into()
    }

    /// The constraints of a candidate after the first so many, each with its mask there.
    pub(super) fn memberships(&self, candidate: usize, skipped: usize) -> impl Iterator<Item = (usize, u64)> + Clone {
        let own = &self.memberships[self.starts[candidate] as usize + skipped..self.starts[candidate + 1] as usize];
        own.iter().map(|&(constraint, bit)| (constraint.into(), 1 << bit))
    }

    /// The cell and the symbol of a candidate.
    pub(super) fn parts(&self, candidate: usize) -> (usize, usize) {
        let (cell, symbol) = self.memberships[self.starts[candidate] as usize];
        (cell.into(), symbol.into())
    }

    pub(super) fn seen(&self, cell: usize, house: usize) -> u64 {
        self.seen[cell * self.houses.len() + house]
    }

    pub(super) fn overlap(&self, house: usize, other: usize) -> u64 {
        self.overlaps[house * self.houses.len() + other]
    }

    /// The other houses that hold all of some places.
    pub(super) fn around(&self, house: usize, places: u64) -> impl Iterator<Item = usize> {
        let homes = self.homes[self.cell_in(house, lowest(places))].iter().copied();
        homes.filter(move |&other| other != house && places & !self.overlap(house, other) == 0)
    }

    pub(super) fn remove(&self, candidate: usize, masks: &mut [u64]) {
        self.memberships(candidate, 0).for_each(|(constraint, mask)| masks[constraint] &= !mask);
    }

    pub(super) fn candidate(&self, candidate: usize) -> Candidate {
        let (cell, symbol) = self.parts(candidate);
        Candidate { cell: self.shape.cell_at(cell), symbol: symbol as u16 + 1 }
    }

    pub(super) fn number(&self, Candidate { cell, symbol }: Candidate) -> usize {
        self.shape.index_of(cell) * self.side + usize::from(symbol) - 1
    }

    pub(super) fn fact(&self, candidate: usize, holds: bool) -> Fact {
        Fact { candidate: self.candidate(candidate), holds }
    }
}

pub(super) fn lowest(mask: u64) -> usize {
    mask.trailing_zeros() as usize
}

pub(super) fn count(mask: u64) -> usize {
    mask.count_ones() as usize
}

pub(super) fn is_single(mask: u64) -> bool {
    mask != 0 && !has_several(mask)
}

pub(super) fn has_several(mask: u64) -> bool {
    mask & mask.wrapping_sub(1) != 0
}

pub(super) fn is_pair(mask: u64) -> bool {
    is_single(mask & mask.wrapping_sub(1))
}
