//! Singles, intersections, subsets and fish. Beyond singles they are one idea: the candidates of some constraints, the
//! *bases*, lie within as many others, the *covers*, whose remaining candidates go.

use super::{Found, LARGEST_RATED_SIDE, Score, Search, Step, Technique};
use super::{bits, count, has_several, is_single, listed, lowest, symbols};
use crate::model::House;

/// The visitors here return true to stop, and their callers say whether one did.
type Visit<'a> = &'a mut dyn FnMut(Lock) -> bool;
type Chosen<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

/// Bases within covers that have something to remove.
pub(super) struct Lock {
    pub(super) bases: Vec<usize>,
    covers: Vec<usize>,
}

/// Visits each choice of `size` masks, as bits, with their union, unless that has more than `most` bits. Only masks
/// with several bits are chosen, and the union starts as `union`.
pub(super) fn choose(masks: &[u64], size: usize, most: usize, union: u64, visit: Chosen) -> bool {
    fn extend(masks: &[u64], [mut left, chosen, union]: [u64; 3], size: usize, most: usize, visit: Chosen) -> bool {
        if size == 0 {
            return visit(chosen, union);
        }
        (size..=count(left)).any(|_| {
            let next = lowest(left);
            left &= left - 1;
            let wider = union | masks[next];
            count(wider) <= most && extend(masks, [left, chosen | 1 << next, wider], size - 1, most, visit)
        })
    }
    let fits = |mask| u64::from(has_several(mask) & (count(mask | union) <= most));
    let narrow = masks.iter().enumerate().fold(0, |narrow, (at, &mask)| narrow | fits(mask) << at);
    extend(masks, [narrow, 0, union], size, most, visit)
}

impl Search<'_> {
    /// The first step of a technique that [`Self::locks`] finds.
    pub(super) fn locked(self, technique: Technique) -> Found {
        let mut found = None;
        self.locks(technique, &mut |lock| found.replace(lock).is_none());
        let Some(lock) = found else { return Ok(None) };
        let mut step = self.lock_step(technique, &lock, &self.victims(&lock));
        if !Technique::BASIC.contains(&technique) {
            let [bases, covers] = <[_; 2]>::from(step.houses.split_at(lock.bases.len())).map(listed);
            let symbol = symbols(1 << (step.symbols[0] - 1));
            step.reason =
                format!("in {bases}, {symbol} is possible only within {covers}, which leaves it no other place there");
        }
        Ok(Some(step))
    }

    /// The first hidden single that a lock would leave in a house like that of its bases.
    pub(super) fn direct(self, technique: Technique, lock: Technique) -> Found {
        let (layout, mut found) = (self.layout, None);
        self.locks(lock, &mut |lock| {
            let (victims, own) = (self.victims(&lock), layout.house_of(lock.bases[0]));
            let is_alike = |other: &House| match own {
                Some(own) if lock.bases.len() == 1 => std::mem::discriminant(other) == std::mem::discriminant(&own),
                _ => Some(*other) == own,
            };
            found = victims.iter().flat_map(|&victim| layout.memberships(victim, 0)).find_map(|(touched, _)| {
                let house = layout.house_of(touched).filter(is_alike)?;
                let mut left = self.members(touched).filter(|candidate| !victims.contains(candidate));
                let only = layout.candidate(left.next().filter(|_| left.next().is_none())?);
                let reason = format!(", which leaves {} as the only place for `{}` in {house}", only.cell, only.symbol);
                Some(Step { placed: Some(only), reason, ..self.lock_step(technique, &lock, &[]) })
            });
            found.is_some()
        });
        Ok(found)
    }

    fn lock_step(self, technique: Technique, Lock { bases, covers }: &Lock, victims: &[usize]) -> Step {
        let deciding: Vec<_> = bases.iter().flat_map(|&base| self.members(base)).collect();
        let mut houses: Vec<_> = bases.iter().chain(covers).flat_map(|&it| self.layout.house_of(it)).collect();
        houses.dedup();
        Step { houses, ..self.step(technique, 0, &deciding, victims, String::new()) }
    }

    /// The last blank of a house comes first, and then boxes before lines.
    pub(super) fn hidden_single(self) -> Option<Step> {
        let (layout, lacking) = (self.layout, &self.expert.lacking);
        let last = lacking.iter().position(|&symbols| is_single(symbols));
        let open = |house: usize| bits(lacking[house]).map(move |symbol| layout.constraint(house, symbol));
        let constraint = match last {
            Some(house) => open(house).next()?,
            None => (0..lacking.len()).flat_map(open).find(|&constraint| !has_several(self.masks[constraint]))?,
        };
        let only = layout.candidate(self.members(constraint).next()?);
        let step = Step::single(Technique::HiddenSingle, vec![layout.house_of(constraint)?], only);
        Some(Step { rating: if last.is_some() { Score(10) } else { step.rating }, ..step })
    }

    pub(super) fn naked_single(self) -> Option<Step> {
        let cell = self.masks[..self.layout.area].iter().position(|&mask| is_single(mask))?;
        let houses = super::sorted_set(self.layout.homes[cell].iter().map(|&house| self.layout.houses[house]));
        Some(Step::single(Technique::NakedSingle, houses, self.layout.candidate(self.members(cell).next()?)))
    }

    /// Every case of an intersection, subset or fish.
    pub(super) fn locks(self, technique: Technique, visit: Visit) -> bool {
        let (layout, size, side) = (self.layout, technique.subset_size().unwrap_or(1), self.layout.side);
        let (mut houses, cols, rows) = (0..layout.houses.len(), layout.lines.start, layout.lines.start + side);
        let cells = |house| move |place| layout.cell_in(house, place);
        let symbols = |house| move |symbol| layout.constraint(house, symbol);
        let lines = |first, symbol| move |line| layout.constraint(first + line, symbol);
        match technique {
            Technique::Pointing => houses.any(|it| !layout.lines.contains(&it) && self.intersections(it, visit)),
            Technique::Claiming => layout.lines.clone().any(|line| self.intersections(line, visit)),
            _ if technique.is_naked() => houses.any(|it| self.subsets(size, cells(it), symbols(it), visit)),
            _ if technique < Technique::XWing => houses.any(|it| self.subsets(size, symbols(it), cells(it), visit)),
            _ => [(cols, rows), (rows, cols)].into_iter().any(|(base, cover)| {
                (0..side).any(|symbol| self.subsets(size, lines(base, symbol), lines(cover, symbol), visit))
            }),
        }
    }

    fn intersections(self, house: usize, visit: Visit) -> bool {
        let layout = self.layout;
        self.in_house(house).iter().enumerate().filter(|(_, places)| has_several(**places)).any(|(symbol, &places)| {
            layout.around(house, places).any(|other| {
                let [base, cover] = [house, other].map(|house| layout.constraint(house, symbol));
                self.masks[cover] & !layout.overlap(other, house) != 0
                    && visit(Lock { bases: vec![base], covers: vec![cover] })
            })
        })
    }

    /// Between two families of constraints, such that bit `j` of `base(i)` is the same candidate as bit `i` of `cover(j)`.
    fn subsets(self, size: usize, base: impl Fn(usize) -> usize, cover: impl Fn(usize) -> usize, visit: Visit) -> bool {
        let masks = &mut [0; LARGEST_RATED_SIDE][..self.layout.side];
        masks.iter_mut().enumerate().for_each(|(at, mask)| *mask = self.masks[base(at)]);
        choose(masks, size, size, 0, &mut |chosen, union| {
            count(union) == size
                && bits(union).any(|at| self.masks[cover(at)] & !chosen != 0)
                && visit(Lock { bases: bits(chosen).map(&base).collect(), covers: bits(union).map(&cover).collect() })
        })
    }

    pub(super) fn victims(self, lock: &Lock) -> Vec<usize> {
        let is_outside = |&it: &usize| !self.layout.memberships(it, 0).any(|(met, _)| lock.bases.contains(&met));
        lock.covers.iter().flat_map(|&cover| self.members(cover)).filter(is_outside).collect()
    }
}
