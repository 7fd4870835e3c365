//! Singles and Hall sets to their fixpoint, with the reason for every step.
//!
//! A *Hall set* is `k` lists of one kind, the pigeons, whose variables all lie in `k` lists of another, the holes. The
//! pigeons fill the holes, so every other variable there is false. With cells and a house's symbols that is a naked
//! or hidden subset, with rows and columns a fish, and with one line and one box an intersection.

use std::collections::VecDeque;

use super::formula::{Formula, NONE};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::Queue;
use crate::model::Grid;

/// The most pigeons in each round. The proof of a set can double with each pigeon, so small ones are used up first.
const MOST_PIGEONS: [usize; 3] = [3, 7, 14];

/// Why a variable is false.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    /// This variable, which shares a list with it, is true.
    Rival(u32),
    /// The number of a Hall set.
    Hall(u32),
}

pub(super) struct HallSet {
    pub(super) pigeons: Vec<u32>,
    /// In order. All are of this kind.
    pub(super) holes: Vec<u32>,
    pub(super) kind: usize,
    /// How many variables were false before it.
    pub(super) time: u32,
}

#[derive(Default)]
pub(super) struct Deductions {
    pub(super) formula: Formula,
    /// A whole list whose variables are all false.
    pub(super) conflict: Option<u32>,
    /// For each variable, how many were false before it, or [`NONE`] while it is live.
    pub(super) false_at: Vec<u32>,
    /// The false variables, in that order.
    pub(super) trail: Vec<(u32, Reason)>,
    /// For each variable, the list in which it was the last, or [`NONE`].
    pub(super) true_by: Vec<u32>,
    pub(super) hall_sets: Vec<HallSet>,
    /// The live variables of each list.
    counts: Vec<u32>,
    singles: VecDeque<u32>,
    /// For each round, the lists that have changed since it saw them.
    changed: [Queue; MOST_PIGEONS.len()],
    /// For each hole and kind of pigeon, the variable by which a pigeon is matched to it, while that is live.
    holders: Vec<u32>,
    /// The pigeons that a search has reached, each with the place here of the one before and the variable between.
    reached: Vec<(u32, usize, u32)>,
    is_reached: Vec<bool>,
    hall_memory: Vec<Reservation>,
}

impl Deductions {
    pub(super) fn new(formula: Formula, budget: &Budget) -> Result<Self, Limit> {
        let (variables, lists) = (formula.options.len(), formula.lists().len());
        let mut state = Self {
            false_at: vec![NONE; variables],
            true_by: vec![NONE; variables],
            counts: formula.lists().map(|list| formula.members(list).len() as u32).collect(),
            changed: MOST_PIGEONS.map(|_| Queue::empty(lists as u32)),
            holders: vec![NONE; lists * formula.kinds],
            is_reached: vec![false; lists],
            formula,
            ..Self::default()
        };
        state.formula.lists().for_each(|list| state.note_change(list));
        for step in 0.. {
            budget.poll(step)?;
            if state.conflict.is_some() {
                break;
            } else if let Some(list) = state.singles.pop_front() {
                state.place_single(list);
            } else if let Some((list, most)) =
                state.changed.iter_mut().zip(MOST_PIGEONS).find_map(|(of, most)| Some((of.pop()?, most)))
            {
                state.apply_hall_sets(list, most);
                if state.hall_sets.len() >> 10 > state.hall_memory.len() {
                    state.hall_memory.push(budget.reserve(256 << 10)?);
                }
            } else {
                break;
            }
        }
        Ok(state)
    }

    /// The variables of a list that were not false by `time`. [`NONE`] is now.
    pub(super) fn live_at(&self, list: u32, time: u32) -> impl Iterator<Item = u32> + Clone {
        self.formula.members(list).iter().copied().filter(move |&variable| self.false_at[variable as usize] >= time)
    }

    /// The lists that still have a choice. After a conflict there are none.
    pub(super) fn open_lists(&self) -> impl Iterator<Item = u32> + Clone {
        self.formula.lists().filter(|&list| self.conflict.is_none() && self.counts[list as usize] > 1)
    }

    /// The givens, and the variables that are true.
    pub(super) fn filled(&self, givens: &Grid) -> Grid {
        let (mut grid, shape) = (givens.clone(), givens.shape());
        for (option, _) in self.formula.options.iter().zip(&self.true_by).filter(|&(_, &list)| list != NONE) {
            grid.cells_mut()[shape.index_of(option.cell())] = option.value();
        }
        grid
    }

    fn note_change(&mut self, list: u32) {
        match self.counts[list as usize] {
            _ if !self.formula.is_whole[list as usize] => (),
            0 => self.conflict = self.conflict.or(Some(list)),
            1 => self.singles.push_back(list),
            _ => self.changed.iter_mut().for_each(|changed| changed.push(list)),
        }
    }

    /// Makes the live variables of a list false, unless they are to be kept.
    fn retain(&mut self, list: u32, reason: Reason, keep: impl Fn(&Self, u32) -> bool) {
        for at in 0..self.formula.members(list).len() {
            let variable = self.formula.members(list)[at];
            if self.false_at[variable as usize] == NONE && !keep(self, variable) {
                self.false_at[variable as usize] = self.trail.len() as u32;
                self.trail.push((variable, reason));
                for kind in 0..self.formula.kinds {
                    let list = self.formula.lists_of(variable)[kind];
                    if list != NONE {
                        self.counts[list as usize] -= 1;
                        self.note_change(list);
                    }
                }
            }
        }
    }

    fn place_single(&mut self, list: u32) {
        let last = self.live_at(list, NONE).next();
        let Some(variable) = last.filter(|&variable| self.true_by[variable as usize] == NONE) else { return };
        self.true_by[variable as usize] = list;
        for kind in 0..self.formula.kinds {
            let list = self.formula.lists_of(variable)[kind];
            if list != NONE {
                self.retain(list, Reason::Rival(variable), |_, other| other == variable);
            }
        }
    }

    /// Applies the smallest Hall set that holds a list, for holes of each other kind, until there is a single.
    fn apply_hall_sets(&mut self, list: u32, most: usize) {
        if self.counts[list as usize] < 2 {
            return;
        }
        let lists = self.formula.lists_of(self.formula.members(list)[0]);
        let own = lists.iter().position(|&other| other == list).unwrap_or_default();
        for kind in (0..self.formula.kinds).filter(|&kind| kind != own) {
            let Some(pigeons) = self.hall_set(list, own, kind, most) else { continue };
            let (time, reason) = (self.trail.len() as u32, Reason::Hall(self.hall_sets.len() as u32));
            let variables = pigeons.iter().flat_map(|&pigeon| self.live_at(pigeon, NONE));
            let mut holes = Vec::from_iter(variables.map(|variable| self.formula.lists_of(variable)[kind]));
            holes.sort_unstable();
            holes.dedup();
            for &hole in &holes {
                self.retain(hole, reason, |state, other| pigeons.contains(&state.formula.lists_of(other)[own]));
            }
            if self.trail.len() as u32 > time {
                self.hall_sets.push(HallSet { pigeons, holes, kind, time });
                return self.note_change(list);
            }
        }
    }

    /// Follows the variables of `start` to their holes, those to the pigeons matched with them, and so on. If that
    /// meets no free hole, the pigeons are a Hall set: with `start` if it is matched, and otherwise without, which
    /// leaves it no hole. An unmatched `start` takes a free hole by an augmenting path, and tries again.
    fn hall_set(&mut self, start: u32, own: usize, kind: usize, most: usize) -> Option<Vec<u32>> {
        let Self { formula, false_at, holders, reached, is_reached, .. } = self;
        let is_live = |variable: &u32| false_at.get(*variable as usize) == Some(&NONE);
        let live = |list: u32| formula.members(list).iter().copied().filter(is_live);
        let slot = |hole: u32| (hole != NONE).then(|| hole as usize * formula.kinds + own);
        let hole = |variable: u32| slot(formula.lists_of(variable)[kind]);
        let is_matched = live(start).any(|variable| hole(variable).is_some_and(|hole| holders[hole] == variable));
        reached.drain(..).for_each(|(pigeon, ..)| is_reached[pigeon as usize] = false);
        reached.push((start, 0, NONE));
        is_reached[start as usize] = true;
        let mut next = 0;
        while let Some(&(pigeon, ..)) = reached.get(next) {
            for variable in live(pigeon) {
                let holder = holders[hole(variable)?];
                if !is_live(&holder) && !is_matched {
                    let path =
                        std::iter::successors(Some((next, variable)), |&(at, _)| Some((reached[at].1, reached[at].2)));
                    for (_, variable) in path.take_while(|&(_, variable)| variable != NONE) {
                        holders[hole(variable)?] = variable;
                    }
                    return self.hall_set(start, own, kind, most);
                }
                let other = formula.lists_of(Some(holder).filter(is_live)?)[own];
                if !std::mem::replace(&mut is_reached[other as usize], true) {
                    reached.push((other, next, variable));
                }
                if is_matched && reached.len() > most {
                    return None;
                }
            }
            next += 1;
        }
        let pigeons = &reached[usize::from(!is_matched)..];
        (pigeons.len() <= most).then(|| pigeons.iter().map(|&(pigeon, ..)| pigeon).collect())
    }
}
