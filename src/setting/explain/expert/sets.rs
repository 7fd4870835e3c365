//! Singles, intersections, subsets and fish. Beyond singles they are one idea: the candidates of some constraints, the
//! *bases*, lie within as many others, the *covers*, whose remaining candidates go.

use super::LARGEST_RATED_SIDE;
use super::layout::{bits, count, has_several, is_single, lowest};
use super::marks::{Marks, symbols_term};
use crate::model::House;
use crate::setting::explain::step::{Step, Term};
use crate::setting::explain::{Score, Technique};

/// The visitors here return true to stop, and their callers say whether one did.
type Visit<'a> = &'a mut dyn FnMut(Lock) -> bool;

/// Bases within covers that have something to remove.
pub(super) struct Lock {
    pub(super) bases: Vec<usize>,
    covers: Vec<usize>,
}

/// Visits each choice of `size` masks, as bits, with their union, unless that has more than `most` bits. Only masks
/// with several bits are chosen, and the union starts as `union`.
pub(super) fn choose(
    masks: &[u64],
    size: usize,
    most: usize,
    union: u64,
    visit: &mut dyn FnMut(u64, u64) -> bool,
) -> bool {
    fn extend(
        masks: &[u64],
        (mut left, chosen, union): (u64, u64, u64),
        (size, most): (usize, usize),
        visit: &mut dyn FnMut(u64, u64) -> bool,
    ) -> bool {
        if size == 0 {
            return visit(chosen, union);
        }
        for _ in size..=count(left) {
            let next = lowest(left);
            left &= left - 1;
            let wider = union | masks[next];
            if count(wider) <= most && extend(masks, (left, chosen | 1 << next, wider), (size - 1, most), visit) {
                return true;
            }
        }
        false
    }
    let fits = |mask| u64::from(has_several(mask) & (count(mask | union) <= most));
    let narrow = masks.iter().enumerate().fold(0, |narrow, (at, &mask)| narrow | fits(mask) << at);
    extend(masks, (narrow, 0, union), (size, most), visit)
}

impl Marks<'_> {
    /// The last blank of a house comes first, and then boxes before lines.
    pub(super) fn hidden_single(self, lacking: &[u64]) -> Option<Step> {
        let layout = self.layout;
        let last = lacking.iter().position(|&symbols| is_single(symbols));
        let last = last.map(|house| layout.constraint(house, lowest(lacking[house])));
        let constraint = last.or_else(|| {
            let mut open = lacking
                .iter()
                .enumerate()
                .flat_map(|(house, &symbols)| bits(symbols).map(move |symbol| layout.constraint(house, symbol)));
            open.find(|&constraint| !has_several(self.masks[constraint]))
        })?;
        let only = layout.candidate(self.members(constraint).next()?);
        let step = Step::basic(Technique::HiddenSingle, vec![layout.house_of(constraint)?], [only].into_iter());
        Some(Step { rating: if last.is_some() { Score(10) } else { step.rating }, ..step.placing(only) })
    }

    pub(super) fn naked_single(self) -> Option<Step> {
        let cell = self.masks[..self.layout.area()].iter().position(|&mask| is_single(mask))?;
        let only = self.layout.candidate(self.members(cell).next()?);
        let mut houses: Vec<_> = self.layout.homes[cell].iter().map(|&house| self.layout.houses[house]).collect();
        houses.sort_unstable();
        Some(Step::basic(Technique::NakedSingle, houses, [only].into_iter()).placing(only))
    }

    /// The first step of a technique that [`Self::locks`] finds.
    pub(super) fn locked(self, technique: Technique) -> Option<Step> {
        let mut found = None;
        self.locks(technique, &mut |lock| found.replace(lock).is_none());
        let lock = found?;
        let (houses, deciding) = (self.houses_of(&lock), self.deciding(&lock));
        let step = match technique {
            Technique::XWing | Technique::Swordfish | Technique::Jellyfish => {
                let (bases, covers) = houses.split_at(lock.bases.len());
                let symbol = symbols_term(1 << self.layout.parts(deciding[0]).1);
                let terms = [Term::Houses(bases.into()), symbol, Term::Houses(covers.into())];
                let step = Step::new(technique, Score([32, 38, 52][bases.len() - 2]), houses, self.named(&deciding));
                step.saying("in {}, {} is possible only within {}, which leaves it no other place there", terms)
            }
            _ => Step::basic(technique, houses, self.named(&deciding)),
        };
        Some(step.removing(self.named(&self.victims(&lock))))
    }

    /// The first hidden single that a lock would leave in a house like that of its bases.
    pub(super) fn direct(self, technique: Technique, lock: Technique, tenths: u8) -> Option<Step> {
        let mut found = None;
        self.locks(lock, &mut |lock| {
            let (victims, house) = (self.victims(&lock), self.layout.house_of(lock.bases[0]));
            let is_alike = |other: Option<House>| match lock.bases.len() {
                1 => other.as_ref().map(std::mem::discriminant) == house.as_ref().map(std::mem::discriminant),
                _ => other == house,
            };
            let touched = victims.iter().flat_map(|&victim| self.layout.memberships(victim)).map(|it| it.constraint());
            found = touched.filter(|&it| is_alike(self.layout.house_of(it))).find_map(|constraint| {
                let mut left = self.members(constraint).filter(|candidate| !victims.contains(candidate));
                let only = self.layout.candidate(left.next().filter(|_| left.next().is_none())?);
                let step =
                    Step::new(technique, Score(tenths), self.houses_of(&lock), self.named(&self.deciding(&lock)));
                let single = [Term::Cells(vec![only.cell]), Term::Symbols(vec![only.symbol])];
                let terms = [&single[..], &[Term::Houses(vec![self.layout.house_of(constraint)?])]].concat();
                Some(step.placing(only).saying(", which leaves {} as the only place for {} in {}", terms))
            });
            found.is_some()
        });
        found
    }

    /// Every case of an intersection, subset or fish.
    pub(super) fn locks(self, technique: Technique, visit: Visit<'_>) -> bool {
        use Technique::*;
        let layout = self.layout;
        let (mut houses, lines, side) = (0..layout.houses.len(), layout.lines(), layout.side);
        let size = match technique {
            Pointing => return houses.filter(|it| !lines.contains(it)).any(|house| self.intersections(house, visit)),
            Claiming => return lines.into_iter().any(|house| self.intersections(house, visit)),
            NakedPair | HiddenPair | XWing => 2,
            NakedTriple | HiddenTriple | Swordfish => 3,
            _ => 4,
        };
        let cells = |house| move |place| layout.cell_in(house, place);
        let symbols = |house| move |symbol| layout.constraint(house, symbol);
        match technique {
            NakedPair | NakedTriple | NakedQuad => houses.any(|it| self.subsets(size, cells(it), symbols(it), visit)),
            HiddenPair | HiddenTriple | HiddenQuad => {
                houses.any(|it| self.subsets(size, symbols(it), cells(it), visit))
            }
            _ => [(lines.start, lines.start + side), (lines.start + side, lines.start)].into_iter().any(
                |(base, cover)| {
                    let lines = |first, symbol| move |line| layout.constraint(first + line, symbol);
                    (0..side).any(|symbol| self.subsets(size, lines(base, symbol), lines(cover, symbol), visit))
                },
            ),
        }
    }

    fn intersections(self, house: usize, visit: Visit<'_>) -> bool {
        let layout = self.layout;
        self.in_house(house).iter().enumerate().filter(|(_, places)| has_several(**places)).any(|(symbol, &places)| {
            layout.homes[layout.cell_in(house, lowest(places))].iter().any(|&other| {
                let [base, cover] = [house, other].map(|house| layout.constraint(house, symbol));
                places & !layout.overlap(house, other) == 0
                    && self.masks[cover] & !layout.overlap(other, house) != 0
                    && visit(Lock { bases: vec![base], covers: vec![cover] })
            })
        })
    }

    /// Between two families of constraints, such that bit `j` of `base(i)` is the same candidate as bit `i` of `cover(j)`.
    fn subsets(
        self,
        size: usize,
        base: impl Fn(usize) -> usize,
        cover: impl Fn(usize) -> usize,
        visit: Visit<'_>,
    ) -> bool {
        let masks = &mut [0; LARGEST_RATED_SIDE][..self.layout.side];
        masks.iter_mut().enumerate().for_each(|(at, mask)| *mask = self.masks[base(at)]);
        choose(masks, size, size, 0, &mut |chosen, union| {
            count(union) == size
                && bits(union).any(|at| self.masks[cover(at)] & !chosen != 0)
                && visit(Lock { bases: bits(chosen).map(&base).collect(), covers: bits(union).map(&cover).collect() })
        })
    }

    pub(super) fn victims(self, lock: &Lock) -> Vec<usize> {
        let is_outside =
            |&it: &usize| !self.layout.memberships(it).iter().any(|it| lock.bases.contains(&it.constraint()));
        lock.covers.iter().flat_map(|&cover| self.members(cover)).filter(is_outside).collect()
    }

    fn deciding(self, lock: &Lock) -> Vec<usize> {
        lock.bases.iter().flat_map(|&base| self.members(base)).collect()
    }

    fn houses_of(self, lock: &Lock) -> Vec<House> {
        let mut houses: Vec<_> =
            lock.bases.iter().chain(&lock.covers).flat_map(|&it| self.layout.house_of(it)).collect();
        houses.dedup();
        houses
    }
}
