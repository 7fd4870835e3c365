//! Clause learning, through CaDiCaL. It is what proves "no solution" and "unique" on hard components.
//!
//! Each option is a variable, and each constraint says exactly one. A symbol's places in a
//! *segment*, where a line crosses a box, get a variable too: unit propagation then finds pointing and claiming, and
//! the solver can learn and branch on "somewhere in this segment". After a solution, a clause that
//! forbids it lets the same solver look for the next with all that it has learned.

use std::ops::Range;
use std::sync::Arc;

use cadical_sys::{CaDiCal, Status, Terminator};

use super::{Search, Step, Turn};
use crate::control::{Budget, Limit, Reservation};
use crate::cover::{BOX, CELL, Cover, ROW};

/// Up to this many options, "at most one" is a clause for each pair. Beyond it, a chain of helper variables is smaller.
const MOST_PAIRWISE: usize = 16;
/// Beyond this many clauses, the solver's own passes are too long to stop promptly, and it has no hope anyway.
const MOST_CLAUSES: usize = 8_000_000;
const CLAUSE_COST: u64 = 150;
const PROPAGATION_COST: u64 = 150;

pub(crate) struct Sat {
    cover: Arc<Cover>,
    solver: Solver,
    unencoded: Range<u32>,
    /// For each option, the variables of its segments in its row and its column.
    segments: Vec<[i32; 2]>,
    /// The solution to forbid before going on.
    found: Vec<u32>,
    /// Work for each conflict so far, to turn a turn into a conflict limit.
    conflict_cost: u64,
    _memory: Reservation,
}

struct Solver(CaDiCal);

// SAFETY: a CaDiCaL instance has no thread-local state and is used through `&mut` only, and its one callback holds a
// `Budget`, which is `Send`.
unsafe impl Send for Solver {}

struct Deadline(Budget);

impl Terminator for Deadline {
    fn terminated(&mut self) -> bool {
        self.0.check().is_err()
    }
}

impl Sat {
    /// Each `variant` searches differently.
    pub(crate) fn new(cover: Arc<Cover>, variant: usize, budget: &Budget) -> Result<Self, Limit> {
        let clauses: usize = cover.constraints().map(|constraint| clauses_for(cover.members(constraint).len())).sum();
        if clauses > MOST_CLAUSES {
            return Err(Limit::Memory);
        }
        let memory = budget.reserve(clauses * 200 + cover.options().len() * 1000)?;
        let mut solver = CaDiCal::new();
        solver.set("seed", variant as i32);
        solver.set("phase", i32::from(variant.is_multiple_of(2)));
        solver.declare_more_variables(cover.options().len() as i32);
        Ok(Self {
            unencoded: cover.constraints(),
            segments: vec![[0; 2]; cover.options().len()],
            cover,
            solver: Solver(solver),
            found: Vec::new(),
            conflict_cost: 30_000,
            _memory: memory,
        })
    }

    /// Adds the clauses of one constraint. Lines come before boxes, which reuse their segments.
    fn encode(&mut self, constraint: u32) {
        let (solver, members) = (&mut self.solver, self.cover.members(constraint));
        let variables = |options: &[u32]| options.iter().map(|&option| variable(option)).collect::<Vec<_>>();
        match self.cover.kind(constraint) {
            CELL => solver.exactly_one(&variables(members)),
            BOX => {
                for direction in 0..2 {
                    let mut segments: Vec<i32> =
                        members.iter().map(|&option| self.segments[option as usize][direction]).collect();
                    segments.sort_unstable();
                    segments.dedup();
                    solver.exactly_one(&segments);
                }
            }
            line => {
                let box_of = |option: u32| self.cover.options()[option as usize][BOX];
                let mut segments = Vec::new();
                for options in members.chunk_by(|&a, &b| box_of(a) == box_of(b)) {
                    let mut segment = variable(options[0]);
                    if options.len() > 1 {
                        segment = solver.0.declare_one_more_variable();
                        solver.exactly_one(&[variables(options), vec![-segment]].concat());
                    }
                    options.iter().for_each(|&option| self.segments[option as usize][line - ROW] = segment);
                    segments.push(segment);
                }
                solver.exactly_one(&segments);
            }
        }
    }
}

impl Solver {
    fn exactly_one(&mut self, literals: &[i32]) {
        let solver = &mut self.0;
        literals.iter().for_each(|&literal| solver.add(literal));
        solver.add(0);
        if literals.len() <= MOST_PAIRWISE {
            for (index, &a) in literals.iter().enumerate() {
                literals[..index].iter().for_each(|&b| solver.clause2(-a, -b));
            }
            return;
        }
        // `earlier` is true when a literal before this one is.
        let mut earlier = literals[0];
        for &literal in &literals[1..] {
            let so_far = solver.declare_one_more_variable();
            solver.clause2(-earlier, -literal);
            solver.clause2(-earlier, so_far);
            solver.clause2(-literal, so_far);
            earlier = so_far;
        }
    }
}

/// Roughly the clauses of a constraint with this many options.
fn clauses_for(options: usize) -> usize {
    1 + options * options.min(MOST_PAIRWISE) / 2
}

fn variable(option: u32) -> i32 {
    option as i32 + 1
}

impl Search for Sat {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Step {
        while let Some(constraint) = self.unencoded.next() {
            self.encode(constraint);
            if !turn.spend(clauses_for(self.cover.members(constraint).len()) as u64 * CLAUSE_COST) {
                return Step::Paused;
            }
        }
        let solver = &mut self.solver.0;
        if !self.found.is_empty() {
            self.found.drain(..).for_each(|option| solver.add(-variable(option)));
            solver.add(0);
        }
        let effort = |solver: &CaDiCal| solver.get_statistic_value("propagations") as u64 * PROPAGATION_COST;
        let before = effort(solver);
        solver.connect_terminator(Deadline(turn.budget.clone()));
        solver.limit("conflicts", (turn.left() / self.conflict_cost).clamp(20, i32::MAX as u64) as i32);
        let status = solver.solve();
        turn.spend(effort(solver) - before + self.cover.options().len() as u64 * 100);
        self.conflict_cost = (effort(solver) / (solver.get_statistic_value("conflicts") as u64 + 1)).max(1000);
        match status {
            Status::SATISFIABLE => {
                self.found =
                    (0..self.cover.options().len() as u32).filter(|&option| solver.val(variable(option)) > 0).collect();
                Step::Found
            }
            Status::UNSATISFIABLE => Step::Exhausted,
            Status::UNKNOWN => Step::Paused,
        }
    }

    fn solution(&mut self) -> Vec<u32> {
        self.found.clone()
    }
}
