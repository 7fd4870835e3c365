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
    open_lists: Vec<u32>,
    is_used: Vec<bool>,
    /// Two variables of one list, by number, the higher first.
    pairs: Vec<[i32; 2]>,
    /// The variables of the answer, if it is to be ruled out.
    answer: Option<Vec<u32>>,
    /// For each Hall set that is used, the variables that it is used to make false.
    removals: BTreeMap<u32, Vec<u32>>,
    /// False variables whose reasons are wanted, and whether each has ever been.
    pending: Vec<u32>,
    is_wanted: Vec<bool>,
    _memory: Reservation,
}

impl<'a> Core<'a> {
    pub(super) fn new(deductions: &'a Deductions, answer: Option<&Grid>, budget: &Budget) -> Result<Self, ProveError> {
        let formula = &deductions.formula;
        let open_lists = Vec::from_iter(deductions.open_lists().filter(|_| deductions.conflict.is_none()));
        let pairs: usize = open_lists.iter().map(|&list| deductions.live_at(list, NONE).count().pow(2) / 2).sum();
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
            open_lists: Vec::new(),
            is_used: vec![false; formula.lists().len()],
            pairs: Vec::new(),
            answer: None,
            removals: BTreeMap::new(),
            pending: Vec::new(),
            is_wanted: vec![false; formula.options.len()],
            _memory: budget.reserve(16 * pairs)?,
        };
        for &list in &open_lists {
            budget.check()?;
            core.use_pairs(&Vec::from_iter(deductions.live_at(list, NONE)));
        }
        core.open_variables = core.variables.len();
        let placed = answer.iter().flatten().map(|&variable| deductions.true_by[variable as usize]);
        for list in open_lists.iter().copied().chain(deductions.conflict).chain(placed.filter(|&list| list != NONE)) {
            core.use_list(list, NONE);
        }
        for step in 0.. {
            budget.poll(step)?;
            let Some(variable) = core.pending.pop() else { break };
            core.use_reason(variable);
        }
        core.pairs.sort_unstable();
        core.pairs.dedup();
        Ok(Self { open_lists, answer, ..core })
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
            if self.deductions.false_at[variable as usize] < time && !self.is_wanted[variable as usize] {
                self.is_wanted[variable as usize] = true;
                self.pending.push(variable);
            }
        }
    }

    fn use_reason(&mut self, variable: u32) {
        let deductions = self.deductions;
        match deductions.reasons[deductions.false_at[variable as usize] as usize] {
            Reason::Rival(rival) => {
                self.use_pairs(&[variable, rival]);
                self.use_list(deductions.true_by[rival as usize], deductions.false_at[variable as usize]);
            }
            Reason::Hall(number) => {
                let set = &deductions.hall_sets[number as usize];
                let hole = |&variable: &u32| deductions.formula.lists_of(variable)[set.kind];
                let mut live = Vec::from_iter(set.pigeons.iter().flat_map(|&list| deductions.live_at(list, set.time)));
                if !self.removals.contains_key(&number) {
                    set.pigeons.iter().for_each(|&pigeon| self.use_list(pigeon, set.time));
                    live.sort_unstable_by_key(hole);
                    let shared = live.chunk_by(|a, b| hole(a) == hole(b)).filter(|_| set.pigeons.len() > 1);
                    shared.for_each(|variables| self.use_pairs(variables));
                }
                self.removals.entry(number).or_default().push(variable);
                live.retain(|other| hole(other) == hole(&variable));
                live.into_iter().for_each(|other| self.use_pairs(&[variable, other]));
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
            let mut proof = Pigeonhole::new(self, &self.deductions.hall_sets[number as usize]);
            for &variable in removed {
                budget.check()?;
                let others = !proof.hole_of(variable);
                proof.derive(proof.pigeons.len() - 1, others, file)?;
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
        let lists = self.open_lists.iter().map(move |&list| open(self.deductions.formula.members(list)));
        let pairs = self.pairs.iter().take_while(move |pair| is_open(&pair[0])).map(|pair| vec![-pair[1], -pair[0]]);
        let answer = self.answer.iter().map(move |answer| open(answer).into_iter().map(|number| -number).collect());
        lists.chain(pairs).chain(answer)
    }
}

/// A resolution proof that the pigeons of a Hall set fill its holes.
struct Pigeonhole<'a> {
    core: &'a Core<'a>,
    kind: usize,
    holes: Vec<u32>,
    /// The live variables of each, as a literal and a bit for its hole.
    pigeons: Vec<Vec<(i32, u64)>>,
    derived: HashSet<(usize, u64)>,
}

impl<'a> Pigeonhole<'a> {
    fn new(core: &'a Core<'a>, set: &HallSet) -> Self {
        let mut proof = Self { core, kind: set.kind, holes: Vec::new(), pigeons: Vec::new(), derived: HashSet::new() };
        for &pigeon in &set.pigeons {
            let live = core.deductions.live_at(pigeon, set.time);
            let variables = live.map(|variable| (core.literal(variable), proof.hole_of(variable))).collect();
            proof.pigeons.push(variables);
        }
        proof
    }

    fn hole_of(&mut self, variable: u32) -> u64 {
        let hole = self.core.deductions.formula.lists_of(variable)[self.kind];
        let at = self.holes.iter().position(|&known| known == hole).unwrap_or(self.holes.len());
        self.holes.extend((at == self.holes.len()).then_some(hole));
        1 << at
    }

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
