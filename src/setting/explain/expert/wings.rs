//! Wings and aligned exclusion: a few cells that leave too few symbols for their neighbours.

use super::layout::{bits, count, is_pair, is_single, lowest};
use super::marks::{Marks, outranks, symbols_term};
use super::sets::choose;
use super::{Found, LARGEST_RATED_SIDE, Search};
use crate::setting::explain::Technique;
use crate::setting::explain::step::Step;

/// An almost locked set: cells of a house with one symbol more than they can hold.
#[derive(Clone, Copy)]
struct AlmostLocked {
    house: usize,
    places: u64,
    symbols: u64,
}

impl Search<'_> {
    /// The easiest wing of this many cells, and among those the one that removes most.
    pub(super) fn wing(self, size: usize) -> Found {
        let (marks, layout, mut near, mut best) = (self.marks, self.marks.layout, Vec::new(), None);
        let bivalue: Vec<_> = (0..layout.area()).filter(|&cell| is_pair(marks.masks[cell])).collect();
        for house in (0..layout.houses.len()).filter(|&house| count(marks.blanks(house)) >= size) {
            self.spend(layout.area())?;
            let masks = &mut [0; LARGEST_RATED_SIDE][..layout.side];
            masks.iter_mut().enumerate().for_each(|(place, mask)| *mask = marks.masks[layout.cell_in(house, place)]);
            let sees_a_symbol = |&&cell: &&usize| {
                let places = bits(marks.masks[cell]).map(|symbol| marks.places(house, symbol));
                places.clone().all(|places| places != 0) && places.clone().any(|it| it & layout.seen(cell, house) != 0)
            };
            near.clear();
            near.extend(bivalue.iter().filter(sees_a_symbol));
            choose(masks, size - 1, size, 0, &mut |places, symbols| {
                for &cell in near.iter().filter(|&&cell| marks.masks[cell] & !symbols == 0) {
                    let unseen = places & !layout.seen(cell, house);
                    let shared = |symbol| u64::from(marks.places(house, symbol) & unseen == 0) << symbol;
                    let shared = shared(lowest(marks.masks[cell])) | shared(marks.masks[cell].ilog2() as usize);
                    if shared != 0 && count(symbols) == size {
                        marks.weigh_wing(AlmostLocked { house, places, symbols }, cell, shared, &mut best);
                    }
                }
                false
            });
        }
        Ok(best)
    }

    /// Cells that would empty a *small* cell that sees them all: one with no more candidates than they are. Of three, the
    /// last is itself small and sees one of the others.
    pub(super) fn aligned_exclusion(self, size: usize) -> Found {
        let (marks, layout) = (self.marks, self.marks.layout);
        let small: Vec<_> = (0..layout.area()).filter(|&cell| (2..=size).contains(&count(marks.masks[cell]))).collect();
        // For each cell, a bit for each small cell that it sees.
        let words = small.len().div_ceil(64).max(1);
        let mut near = vec![0_u64; layout.area() * words];
        for (at, &cell) in small.iter().enumerate() {
            for &house in &layout.homes[cell] {
                let peers = layout.cells_in(house, marks.blanks(house) & layout.seen(cell, house));
                peers.for_each(|peer| near[peer * words + at / 64] |= 1 << (at % 64));
            }
        }
        let near = |cell: usize, word: usize| near[cell * words + word];
        let small = &small;
        let cells_of = |word: usize, mask| bits(mask).map(move |bit| small[64 * word + bit]);
        let blanks: Vec<_> = (0..layout.area()).filter(|&cell| (0..words).any(|word| near(cell, word) != 0)).collect();
        let mut excluders = Vec::new();
        let mut attempt = |cells: &[usize]| {
            let common = |word| cells.iter().fold(u64::MAX, |common, &cell| common & near(cell, word));
            excluders.clear();
            (0..words).for_each(|word| excluders.extend(cells_of(word, common(word))));
            (excluders.len() >= 2).then(|| marks.exclusion(cells, &excluders)).flatten()
        };
        for (at, &second) in blanks.iter().enumerate() {
            self.spend(size * size * at / 4)?;
            for &first in &blanks[..at] {
                if (0..words).map(|word| count(near(first, word) & near(second, word))).sum::<usize>() < 2 {
                    continue;
                }
                let thirds = (0..words).flat_map(|word| cells_of(word, near(first, word) | near(second, word)));
                let found = match size {
                    2 => attempt(&[first, second]),
                    _ => thirds
                        .filter(|&it| it != first && it != second)
                        .find_map(|third| attempt(&[first, second, third])),
                };
                if found.is_some() {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }
}

impl Marks<'_> {
    /// `cell` has two symbols of the set, and sees all the places that the set has for those in `shared`.
    fn weigh_wing(self, set: AlmostLocked, cell: usize, shared: u64, best: &mut Option<Step>) {
        use Technique::*;
        let (layout, own, mut victims) = (self.layout, self.masks[cell], Vec::new());
        let used = if shared == own { set.symbols } else { own & !shared };
        for symbol in bits(used) {
            let in_set = layout.cells_in(set.house, set.places & self.places(set.house, symbol));
            self.seeing_all(symbol, in_set.chain((own >> symbol & 1 == 1).then_some(cell)), &mut victims);
        }
        if victims.is_empty() {
            return;
        }
        let cells = || layout.cells_in(set.house, set.places);
        let widest = cells().map(|cell| count(self.masks[cell])).max().unwrap_or(0);
        let (technique, tenths) = match count(set.symbols) {
            3 if widest == 2 => (XyWing, 42),
            3 => (XyzWing, 44),
            4 => (WxyzWing, 56 - widest.abs_diff(3)),
            5 => (VwxyzWing, 64 - widest.abs_diff(3)),
            6 => (UvwxyzWing, 66),
            _ => (TuvwxyzWing, 75),
        };
        if !outranks(tenths, &victims, best) {
            return;
        }
        let deciding: Vec<_> = cells().chain([cell]).flat_map(|cell| self.members(cell)).collect();
        let step = self.step(technique, tenths, &[set.house], &deciding).removing(self.named(&victims));
        let terms = [self.house_term(set.house), self.cells_term(cells()), symbols_term(set.symbols)];
        let (step, cell) = (step.saying("in {}, the cells {} hold all but one of {}", terms), self.cells_term([cell]));
        let [taken, held] = [shared, used].map(symbols_term);
        *best = Some(match shared == own {
            true => step.saying("; {} takes one of {} from them, so that all the symbols are used", [cell, taken]),
            false => step.saying(
                "; either {} is {}, or it takes {} from them and they hold {}",
                [cell, held.clone(), taken, held],
            ),
        });
    }

    fn exclusion(self, cells: &[usize], excluders: &[usize]) -> Option<Step> {
        let sees = |a: usize, b: usize| cells.get(b).is_some_and(|&other| self.layout.sees(cells[a], other));
        let rivals = |sees: bool, symbol: u64| if sees { symbol } else { 0 };
        // What is left to the last cell. It must not take the last symbol of an excluder.
        let spare = |taken: u64| {
            excluders.iter().map(|&cell| self.masks[cell] & !taken).fold(u64::MAX, |spare, left| match left {
                0 => 0,
                _ => spare & !rivals(is_single(left), left),
            })
        };
        let (mut possible, sees) = ([0; 3], [sees(0, 1), sees(0, 2), sees(1, 2)]);
        for first in bits(self.masks[cells[0]]).map(|symbol| 1 << symbol) {
            let mut seconds = self.masks[cells[1]] & !rivals(sees[0], first) & spare(first);
            if let Some(&third) = cells.get(2) {
                for second in bits(seconds).map(|symbol| 1 << symbol) {
                    let thirds =
                        self.masks[third] & !rivals(sees[1], first) & !rivals(sees[2], second) & spare(first | second);
                    possible[2] |= thirds;
                    seconds &= !rivals(thirds == 0, second);
                }
            }
            possible[1] |= seconds;
            possible[0] |= rivals(seconds != 0, first);
        }
        cells.iter().zip(possible).find(|&(&cell, possible)| self.masks[cell] != possible)?;
        let victims: Vec<_> =
            cells.iter().zip(possible).flat_map(|(&cell, possible)| self.in_cell(cell, !possible)).collect();
        let (technique, tenths) = if cells.len() == 2 {
            (Technique::AlignedPairExclusion, 62)
        } else {
            (Technique::AlignedTripletExclusion, 75)
        };
        let deciding: Vec<_> = cells.iter().chain(excluders).flat_map(|&cell| self.members(cell)).collect();
        let terms = [cells, excluders].map(|cells| self.cells_term(cells.iter().copied()));
        let step = self.step(technique, tenths, &[], &deciding).removing(self.named(&victims));
        Some(
            step.saying(
                "the cells {} must not clash, nor take all the candidates of any of {}, which see them all",
                terms,
            ),
        )
    }
}
