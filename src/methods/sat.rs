//! Clause learning, through CaDiCaL. It is what proves "no solution" and "unique" on hard components.
//!
//! After a solution, a clause that forbids it lets the same solver look for the next with all that it has learned.

use std::sync::Arc;

use cadical_sys::{CaDiCal, Status};

use super::Fills;
use super::team::{Cube, Event, Prover, most_decisive_option};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::Cover;
use crate::engine::cover::cnf::{self, Encoder, variable};

/// Beyond this many clauses, the solver's own passes are too long to stop promptly, and it has no hope anyway.
const MOST_CLAUSES: usize = 8_000_000;
/// Learned clauses are long here, and are copied when the solver collects its garbage.
const BYTES_PER_LEARNED_CLAUSE: usize = 1500;
const CLAUSE_COST: u64 = 150;
const PROPAGATION_COST: u64 = 150;

/// These grids have no structure for simplification or rapid restarts to use.
const SETTINGS: [(&str, i32); 6] =
    [("stabilizeonly", 1), ("inprocessing", 0), ("lucky", 0), ("walk", 0), ("bumpreason", 0), ("scorefactor", 980)];

/// A search of fewer conflicts is quicker undivided, and leaves the other threads to the other methods.
pub(crate) const SOLO_CONFLICTS: i64 = 1900;
/// A cube is halved after this many times as many, needed or not: a checkpoint keeps closed cubes, but no learned clauses.
const SOLOS_PER_CUBE: i64 = 5;
/// The calls, and so the looks at the turn and the team, that a solo search takes.
const CALLS_PER_SOLO: i64 = 5;

pub(crate) struct Sat {
    cover: Arc<Cover>,
    /// [`SOLO_CONFLICTS`], but for tests.
    solo: i64,
    solver: CaDiCal,
    encoder: Encoder,
    /// The conflicts there had been when the cube was last taken or halved.
    cube_started: i64,
    /// The solution to forbid before going on.
    found: Vec<u32>,
    _memory: Reservation,
    learned_memory: Option<Reservation>,
}

// SAFETY: a CaDiCaL instance has no thread-local state and is used through `&mut` only, and its one callback holds a
// `Budget`, which is `Send`. So is every other field.
unsafe impl Send for Sat {}

impl Sat {
    pub(crate) fn prover(cover: Arc<Cover>, solo: i64, budget: &Budget) -> Result<Box<dyn Prover>, Limit> {
        let clauses = cnf::rough_clauses(&cover);
        if clauses > MOST_CLAUSES {
            return Err(Limit::NoMethod);
        }
        let _memory = budget.reserve(clauses * 200 + cover.options().len() * 1000)?;
        let mut solver = CaDiCal::new();
        for (name, value) in SETTINGS {
            solver.set(name, value);
        }
        solver.declare_more_variables(cover.options().len() as i32);
        let (encoder, found) = (Encoder::new(&cover), Vec::new());
        Ok(Box::new(Self { cover, solo, solver, encoder, cube_started: 0, found, _memory, learned_memory: None }))
    }

    fn conflicts(&self) -> i64 {
        self.solver.get_statistic_value("conflicts")
    }
}

impl Prover for Sat {
    fn may_repeat(&self) -> bool {
        true
    }

    fn leave_cube(&mut self) {
        self.cube_started = self.conflicts();
    }

    fn search(&mut self, cube: &mut Cube, budget: &Budget) -> Result<(Event, u64), Limit> {
        let encoded: usize = std::iter::from_fn(|| self.encoder.add_next(&self.cover, &mut self.solver)).take(64).sum();
        if encoded > 0 {
            return Ok((Event::Nothing, encoded as u64 * CLAUSE_COST));
        }
        self.learned_memory = None;
        self.learned_memory = Some(budget.reserve(self.solver.redundant() as usize * BYTES_PER_LEARNED_CLAUSE)?);
        if !self.found.is_empty() {
            let clause: Vec<_> = self.found.drain(..).map(|option| -variable(option)).collect();
            cnf::add_clause(&mut self.solver, &clause);
        }
        // Each call restarts the solver, so they grow rarer as the search grows longer.
        let conflicts = 1 + self.solo / CALLS_PER_SOLO + (self.conflicts() / 32).min(self.solo * SOLOS_PER_CUBE / 4);
        let solver = &mut self.solver;
        for &(option, placed) in &cube.steps {
            solver.assume(if placed { variable(option) } else { -variable(option) });
        }
        solver.connect_terminator(budget.clone());
        solver.limit("conflicts", conflicts as i32);
        let (before, options) = (solver.get_statistic_value("propagations"), 0..self.cover.options().len() as u32);
        let event = match solver.solve() {
            Status::UNKNOWN => Event::Nothing,
            Status::UNSATISFIABLE => Event::Closed,
            Status::SATISFIABLE => {
                self.found = options.clone().filter(|&option| solver.val(variable(option)) > 0).collect();
                Event::Solution
            }
        };
        let propagations = (solver.get_statistic_value("propagations") - before) as u64;
        Ok((event, (propagations + options.len() as u64) * PROPAGATION_COST))
    }

    fn solution(&self) -> Fills {
        self.cover.fills(self.found.iter().copied())
    }

    fn halve(&mut self, cube: &mut Cube, is_needed: bool, budget: &Budget) -> Option<Cube> {
        let conflicts = self.conflicts();
        if !(is_needed && conflicts >= self.solo || conflicts - self.cube_started > self.solo * SOLOS_PER_CUBE) {
            return None;
        }
        self.cube_started = conflicts;
        Some(cube.halve_at(most_decisive_option(cube, &self.cover, budget).ok()??))
    }
}
