//! Levelling: each symbol keeps its rows and its columns, and pairs them so that every slot gets as many symbols as it
//! has blanks. From any pairing, an entry in a crowded slot trades with another of its symbol.

use super::Trial;
use crate::engine::control::Limit;
use crate::engine::rng::Rng;

/// A row and a column.
pub(crate) type Place = [u16; 2];
/// Where some house gets a symbol, or `None` if that is given.
pub(crate) type Entry = Option<Place>;
/// The other entry, and the new places of both.
pub(crate) type Trade = (usize, [Place; 2]);

/// The trade in which two entries exchange their rows (axis 0) or their columns.
#[inline]
pub(crate) fn exchange(entries: &[Entry], first: usize, second: usize, axis: usize) -> Option<Trade> {
    let (mut a, mut b) = (entries[first]?, entries[second]?);
    std::mem::swap(&mut a[axis], &mut b[axis]);
    Some((second, [a, b]))
}

/// The *cost* of a pairing is half the sum of the slots' squared excesses.
pub(crate) struct Levelling {
    /// The chance of a trade that raises the cost by one.
    pub(crate) uphill: f32,
    /// How far the cost may rise above its lowest.
    pub(crate) slack: i32,
    /// Trades to consider without a new lowest cost, before it is stuck.
    pub(crate) patience: usize,
}

impl Levelling {
    /// `excess` starts as that of the empty slots. A trade that `propose` offers for an entry is made if its cost allows,
    /// and kept if `is_sound` then holds for that entry.
    pub(crate) fn run(
        &self,
        entries: &mut [Entry],
        mut excess: Vec<i32>,
        slot: impl Fn(Place) -> usize,
        propose: impl Fn(&[Entry], usize, &mut Rng) -> Option<Trade>,
        mut is_sound: impl FnMut(&[Entry], usize) -> bool,
        trial: &mut Trial,
    ) -> Result<(), Limit> {
        let mut members = vec![Vec::new(); excess.len()];
        for (number, place) in (0_u32..).zip(&*entries).filter_map(|(number, entry)| Some((number, (*entry)?))) {
            members[slot(place)].push(number);
            excess[slot(place)] += 1;
        }
        let mut is_listed: Vec<bool> = excess.iter().map(|&excess| excess > 0).collect();
        let mut crowded: Vec<usize> = (0..excess.len()).filter(|&slot| is_listed[slot]).collect();
        let mut above_lowest = 0;
        trial.steps = self.patience;
        while !crowded.is_empty() {
            let at = trial.rng.below(crowded.len());
            let from = crowded[at];
            if excess[from] <= 0 {
                is_listed[crowded.swap_remove(at)] = false;
                continue;
            }
            trial.spend(1)?;
            let rng = &mut trial.rng;
            let first = members[from][rng.below(members[from].len())] as usize;
            let Some((second, [a, b])) = propose(entries, first, rng) else { continue };
            let old = (entries[first], entries[second]);
            let moves = [(first, from, slot(a)), (second, old.1.map_or(from, &slot), slot(b))];
            let rise: i32 = moves.iter().map(|&(_, from, to)| excess[to] - excess[from] + i32::from(to != from)).sum();
            let is_idle = first == second || slot(a) == from;
            if is_idle || rise > 0 && (above_lowest + rise > self.slack || rng.unit() >= self.uphill.powi(rise)) {
                continue;
            }
            (entries[first], entries[second]) = (Some(a), Some(b));
            if !is_sound(entries, first) {
                (entries[first], entries[second]) = old;
                continue;
            }
            for (entry, from, to) in moves.into_iter().filter(|(_, from, to)| from != to) {
                members[from].retain(|&member| member as usize != entry);
                members[to].push(entry as u32);
                above_lowest += excess[to] - excess[from] + 1;
                (excess[from], excess[to]) = (excess[from] - 1, excess[to] + 1);
                if excess[to] > 0 && !std::mem::replace(&mut is_listed[to], true) {
                    crowded.push(to);
                }
            }
            if above_lowest < 0 {
                (above_lowest, trial.steps) = (0, self.patience);
            }
        }
        Ok(())
    }
}
