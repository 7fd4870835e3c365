//! The clauses and the lemmas that a claim rests on, found by following its reasons backwards.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use super::ProveError;
use super::deduce::{Deductions, HallSet, Reason};
use super::formula::NONE;
use crate::engine::control::{Budget, Reservation};
use crate::model::Grid;

/// The pairs among the variables that are left for the search. Beyond this, it has no hope.
const MOST_PAIRS: usize = 20_000_000;

pub(super) struct Core<'a> {
    deductions: &'a Deductions,
    /// The number of each variable in the files, or 0. Those that are left for the search come first.
    numbers: Vec<i32>,
    /// The variables by number.
    variables: Vec<u32>,
    pub(super) open_variables: usize,
    is_used: Vec<bool>,
    /// Two variables of one list, by number, the higher first.
    pairs: Vec<[i32; 2]>,
    /// The variables of the answer, if it is to be ruled out.
    answer: Option<Vec<u32>>,
    /// For each Hall set that is used, the variables that it is used to make false.
    removals: BTreeMap<u32, Vec<u32>>,
    /// For each variable, whether the proof needs the reason that it is false.
    is_wanted: Vec<bool>,
    _memory: Reservation,
}

impl<'a> Core<'a> {
    pub(super) fn new(deductions: &'a Deductions, answer: Option<&Grid>, budget: &Budget) -> Result<Self, ProveError> {
        let (formula, open_lists) = (&deductions.formula, deductions.open_lists());
        let pairs: usize = open_lists.clone().map(|list| deductions.live_at(list, NONE).count().pow(2) / 2).sum();
        if pairs > MOST_PAIRS {
            return Err(ProveError::TooLarge(MOST_PAIRS, "clauses for the search"));
        }
        let answer = answer.map(|answer| {
            let held = formula.options.iter().zip(0..).filter(|(option, _)| answer[option.cell()] == option.value());
            Vec::from_iter(held.map(|(_, variable)| variable))
        });
        let mut core = Self {
            deductions,
            numbers: vec![0; formula.options.len()],
            variables: Vec::new(),
            open_variables: 0,
            is_used: vec![false; formula.lists().len()],
            pairs: Vec::new(),
            answer,
            removals: BTreeMap::new(),
            is_wanted: vec![false; formula.options.len()],
            _memory: budget.reserve(16 * pairs)?,
        };
        for list in open_lists.clone() {
            budget.check()?;
            core.use_pairs(&Vec::from_iter(deductions.live_at(list, NONE)));
        }
        core.open_variables = core.variables.len();
        let placed = core.answer.iter().flatten().map(|&variable| deductions.true_by[variable as usize]);
        let placed = Vec::from_iter(placed.filter(|&list| list != NONE));
        open_lists.chain(deductions.conflict).chain(placed).for_each(|list| core.use_list(list, NONE));
        // A reason rests only on variables that were false before.
        for (time, &(variable, reason)) in deductions.trail.iter().enumerate().rev() {
            budget.poll(time)?;
            if core.is_wanted[variable as usize] {
                core.use_reason(variable, reason);
            }
        }
        core.pairs.sort_unstable();
        core.pairs.dedup();
        Ok(core)
    }

    fn number(&mut self, variable: u32) -> i32 {
        if self.numbers[variable as usize] == 0 {
            self.variables.push(variable);
            self.numbers[variable as usize] = self.variables.len() as i32;
        }
        self.numbers[variable as usize]
    }

    fn use_pairs(&mut self, variables: &[u32]) {
        for (at, &variable) in variables.iter().enumerate() {
            for &other in &variables[..at] {
                let (other, own) = (self.number(other), self.number(variable));
                self.pairs.push([own.max(other), own.min(other)]);
            }
        }
    }

    /// Takes a list as it stood at `time`, with the reasons for what it had lost by then.
    fn use_list(&mut self, list: u32, time: u32) {
        self.is_used[list as usize] = true;
        for &variable in self.deductions.formula.members(list) {
            self.number(variable);
            self.is_wanted[variable as usize] |= self.deductions.false_at[variable as usize] < time;
        }
    }

    fn use_reason(&mut self, variable: u32, reason: Reason) {
        let deductions = self.deductions;
        match reason {
            Reason::Rival(rival) => {
                self.use_pairs(&[variable, rival]);
                self.use_list(deductions.true_by[rival as usize], deductions.false_at[variable as usize]);
            }
            Reason::Hall(number) => {
                let HallSet { pigeons, holes, kind, time } = &deductions.hall_sets[number as usize];
                let hole_of = |variable| deductions.formula.lists_of(variable)[*kind];
                let live = pigeons.iter().flat_map(|&list| deductions.live_at(list, *time));
                let within = |hole| Vec::from_iter(live.clone().filter(|&other| hole_of(other) == hole));
                if !self.removals.contains_key(&number) {
                    pigeons.iter().for_each(|&pigeon| self.use_list(pigeon, *time));
                    holes.iter().filter(|_| pigeons.len() > 1).for_each(|&hole| self.use_pairs(&within(hole)));
                }
                self.removals.entry(number).or_default().push(variable);
                within(hole_of(variable)).into_iter().for_each(|other| self.use_pairs(&[variable, other]));
            }
        }
    }

    fn literal(&self, variable: u32) -> i32 {
        self.numbers[variable as usize]
    }

    /// The lowest symbol is called `first`.
    pub(super) fn write_formula(&self, first: u16, file: &mut impl Write, budget: &Budget) -> Result<(), ProveError> {
        let formula = &self.deductions.formula;
        for (option, number) in self.variables.iter().map(|&variable| formula.options[variable as usize]).zip(1..) {
            writeln!(file, "c var {number} {} {} {}", option.row + 1, option.col + 1, option.symbol + first)?;
            budget.poll(number)?;
        }
        let lists = formula.lists().filter(|&list| self.is_used[list as usize]);
        let clauses = lists.clone().count() + self.pairs.len() + usize::from(self.answer.is_some());
        writeln!(file, "p cnf {} {clauses}", self.variables.len())?;
        for (step, list) in lists.enumerate() {
            write_clause(file, formula.members(list).iter().map(|&variable| self.literal(variable)))?;
            budget.poll(step)?;
        }
        for (step, pair) in self.pairs.iter().enumerate() {
            write_clause(file, [-pair[1], -pair[0]])?;
            budget.poll(step)?;
        }
        if let Some(answer) = &self.answer {
            write_clause(file, answer.iter().map(|&held| -self.literal(held)))?;
        }
        Ok(())
    }

    /// Singles need no lemma, since a checker propagates units by itself.
    pub(super) fn write_lemmas(&self, file: &mut impl Write, budget: &Budget) -> Result<(), ProveError> {
        for (&number, removed) in &self.removals {
            let HallSet { pigeons, holes, kind, time } = &self.deductions.hall_sets[number as usize];
            let bit = |of| 1 << holes.partition_point(|&hole| hole < self.deductions.formula.lists_of(of)[*kind]);
            let live = |&pigeon| self.deductions.live_at(pigeon, *time).map(|of| (self.literal(of), bit(of))).collect();
            let mut proof = Pigeonhole { pigeons: pigeons.iter().map(live).collect(), derived: HashSet::new() };
            for &variable in removed {
                budget.check()?;
                proof.derive(pigeons.len() - 1, !bit(variable), file)?;
                write_clause(file, [-self.literal(variable)])?;
            }
        }
        Ok(())
    }

    /// What unit propagation leaves of the formula after the lemmas. There is none if that has refuted it.
    pub(super) fn open_clauses(&self) -> impl Iterator<Item = Vec<i32>> {
        let is_open = |number: &i32| *number as usize <= self.open_variables;
        let open =
            move |variables: &[u32]| Vec::from_iter(variables.iter().map(|&of| self.literal(of)).filter(is_open));
        let lists = self.deductions.open_lists().map(move |list| open(self.deductions.formula.members(list)));
        let pairs = self.pairs.iter().take_while(move |pair| is_open(&pair[0])).map(|pair| vec![-pair[1], -pair[0]]);
        let answer = self.answer.iter().map(move |answer| open(answer).into_iter().map(|number| -number).collect());
        lists.chain(pairs).chain(answer)
    }
}

/// A resolution proof that the pigeons of a Hall set fill its holes.
struct Pigeonhole {
    /// The live variables of each, as a literal and a bit for its hole.
    pigeons: Vec<Vec<(i32, u64)>>,
    derived: HashSet<(usize, u64)>,
}

impl Pigeonhole {
    /// Derives that one of the pigeons up to `last` is outside `holes`, which are fewer than they. If the last is in
    /// one of them, those before it have a hole less.
    fn derive(&mut self, last: usize, holes: u64, file: &mut impl Write) -> io::Result<()> {
        let variables = self.pigeons[..=last].iter().flatten().copied();
        let holes = holes & variables.clone().fold(0, |reached, (_, hole)| reached | hole);
        if last == 0 || !self.derived.insert((last, holes)) {
            return Ok(());
        }
        let outside = Vec::from_iter(variables.filter(|(_, hole)| holes & hole == 0).map(|(literal, _)| literal));
        let inside = Vec::from_iter(self.pigeons[last].iter().copied().filter(|(_, hole)| holes & hole != 0));
        for (at, &(literal, hole)) in inside.iter().enumerate() {
            self.derive(last - 1, holes & !hole, file)?;
            // Unit propagation reaches the final case by itself.
            if at + 1 < inside.len() {
                write_clause(file, outside.iter().copied().chain([-literal]))?;
            }
        }
        write_clause(file, outside)
    }
}

pub(super) fn write_clause(file: &mut impl Write, literals: impl IntoIterator<Item = i32>) -> io::Result<()> {
    literals.into_iter().try_for_each(|literal| write!(file, "{literal} "))?;
    file.write_all(b"0\n")
}
