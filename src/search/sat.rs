//! Clause learning, through CaDiCaL. It is what proves "no solution" and "unique" on hard components.
//!
//! Each option is a variable, and each constraint says at least one and at most one. After a solution, a clause that
//! forbids it lets the same solver look for the next with all that it has learned.

use std::ops::Range;
use std::sync::Arc;

use cadical_sys::{CaDiCal, Status, Terminator};

use super::{Search, Step, Turn};
use crate::control::{Budget, Limit, Reservation};
use crate::cover::{BOX, COL, Cover, ROW};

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
        let sizes = cover.constraints().map(|constraint| cover.members(constraint).len());
        let clauses: usize = sizes.map(|size| if size <= MOST_PAIRWISE { 1 + size * size / 2 } else { 3 * size }).sum();
        if clauses > MOST_CLAUSES {
            return Err(Limit::Memory);
        }
        let memory = budget.reserve(clauses * 200 + cover.options().len() * 1000)?;
        let mut solver = CaDiCal::new();
        solver.set("seed", variant as i32);
        solver.set("phase", 0);
        solver.declare_more_variables(cover.options().len() as i32);
        Ok(Self {
            unencoded: cover.constraints(),
            cover,
            solver: Solver(solver),
            found: Vec::new(),
            conflict_cost: 30_000,
            _memory: memory,
        })
    }

    /// Adds the clauses of one constraint and returns how many there were.
    fn encode(&mut self, constraint: u32) -> usize {
        let (solver, members) = (&mut self.solver.0, self.cover.members(constraint));
        members.iter().for_each(|&option| solver.add(variable(option)));
        solver.add(0);
        if members.len() > MOST_PAIRWISE {
            // `earlier` is true when an option before this one is.
            let mut earlier = variable(members[0]);
            for &option in &members[1..] {
                let so_far = solver.declare_one_more_variable();
                solver.clause2(-earlier, -variable(option));
                solver.clause2(-earlier, so_far);
                solver.clause2(-variable(option), so_far);
                earlier = so_far;
            }
            return 3 * members.len();
        }
        let in_box = self.cover.kind(constraint) == BOX;
        for (index, &a) in members.iter().enumerate() {
            for &b in &members[..index] {
                let [first, second] = [a, b].map(|option| self.cover.options()[option as usize]);
                if !(in_box && (first[ROW] == second[ROW] || first[COL] == second[COL])) {
                    solver.clause2(-variable(a), -variable(b));
                }
            }
        }
        1 + members.len() * members.len() / 2
    }
}

fn variable(option: u32) -> i32 {
    option as i32 + 1
}

impl Search for Sat {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Step {
        while let Some(constraint) = self.unencoded.next() {
            if !turn.spend(self.encode(constraint) as u64 * CLAUSE_COST) {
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
