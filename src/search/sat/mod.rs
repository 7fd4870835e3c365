//! Clause learning, through CaDiCaL. It is what proves "no solution" and "unique" on hard components.
//!
//! After a solution, a clause that forbids it lets the same solver look for the next with all that it has learned.
//! Several solvers can share one search as a [`Team`].

mod encoding;
mod team;

use std::sync::Arc;
use std::time::Duration;

use cadical_sys::{CaDiCal, Status, Terminator};
use encoding::{Encoding, variable};
use team::Cube;
pub(crate) use team::Team;

use super::{Search, Step, Turn};
use crate::control::{Budget, Limit, Reservation};
use crate::cover::Cover;

/// Beyond this many clauses, the solver's own passes are too long to stop promptly, and it has no hope anyway.
const MOST_CLAUSES: usize = 8_000_000;
/// Learned clauses are long here, and are copied when the solver collects its garbage.
const BYTES_PER_LEARNED_CLAUSE: usize = 1500;
/// What a solver with no cube is charged for looking.
const IDLE_WORK: u64 = 2_000_000;
const CLAUSE_COST: u64 = 150;
const PROPAGATION_COST: u64 = 150;
/// Conflicts between two looks at the turn and the team. Tests lower this and the next, so that small grids divide.
const FEWEST_CONFLICTS: i64 = if cfg!(test) { 1 } else { 400 };
/// A search shorter than this is quicker undivided, and leaves the other threads to the other methods.
const SOLO_CONFLICTS: i64 = if cfg!(test) { 0 } else { 1900 };

/// These grids have no structure for simplification or rapid restarts to use.
const SETTINGS: [(&str, i32); 6] =
    [("stabilizeonly", 1), ("inprocessing", 0), ("lucky", 0), ("walk", 0), ("bumpreason", 0), ("scorefactor", 980)];

pub(crate) struct Sat {
    cover: Arc<Cover>,
    team: Arc<Team>,
    solver: Solver,
    encoding: Encoding,
    /// The part of the search that this solver has taken on.
    cube: Option<Cube>,
    /// The solution to forbid before going on.
    found: Vec<u32>,
    _memory: Reservation,
    learned_memory: Option<Reservation>,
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
    pub(crate) fn new(cover: Arc<Cover>, team: Arc<Team>, budget: &Budget) -> Result<Self, Limit> {
        let clauses = encoding::clauses(&cover);
        if clauses > MOST_CLAUSES {
            return Err(Limit::Memory);
        }
        let memory = budget.reserve(clauses * 200 + cover.options().len() * 1000)?;
        let mut solver = CaDiCal::new();
        for (name, value) in SETTINGS {
            solver.set(name, value);
        }
        solver.declare_more_variables(cover.options().len() as i32);
        Ok(Self {
            encoding: Encoding::new(&cover),
            cover,
            team,
            solver: Solver(solver),
            cube: None,
            found: Vec::new(),
            _memory: memory,
            learned_memory: None,
        })
    }

    /// Searches the cube for a while, and returns the verdict and the work done.
    fn search(&mut self, cube: &Cube) -> (Status, u64) {
        let solver = &mut self.solver.0;
        if !self.found.is_empty() {
            self.found.drain(..).for_each(|option| solver.add(-variable(option)));
            solver.add(0);
        }
        cube.iter()
            .for_each(|&(option, placed)| solver.assume(if placed { variable(option) } else { -variable(option) }));
        // Each call restarts the solver, so they grow rarer as the search grows longer.
        let conflicts = FEWEST_CONFLICTS + solver.get_statistic_value("conflicts") / 32;
        solver.limit("conflicts", conflicts.min(i32::MAX.into()) as i32);
        let before = solver.get_statistic_value("propagations");
        let status = solver.solve();
        let options = 0..self.cover.options().len() as u32;
        if status == Status::SATISFIABLE {
            self.found = options.clone().filter(|&option| solver.val(variable(option)) > 0).collect();
        }
        (
            status,
            ((solver.get_statistic_value("propagations") - before) as u64 + options.len() as u64) * PROPAGATION_COST,
        )
    }
}

impl Search for Sat {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Step {
        while let Some(clauses) = self.encoding.add_next(&self.cover, &mut self.solver.0) {
            if !turn.spend(clauses as u64 * CLAUSE_COST) {
                return Step::Paused;
            }
        }
        self.solver.0.connect_terminator(Deadline(turn.budget.clone()));
        loop {
            self.learned_memory = None;
            match turn.budget.reserve(self.solver.0.redundant() as usize * BYTES_PER_LEARNED_CLAUSE) {
                Ok(memory) => self.learned_memory = Some(memory),
                Err(_) => return Step::Retired,
            }
            let Some(mut cube) = self.cube.take().or_else(|| self.team.take_cube()) else {
                // Counted as work, so that the thread goes to another runner meanwhile.
                turn.spend(IDLE_WORK);
                std::thread::sleep(Duration::from_micros(20));
                return Step::Paused;
            };
            let (status, work) = self.search(&cube);
            let goes_on = turn.spend(work);
            match status {
                Status::UNSATISFIABLE if self.team.finish_cube() => return Step::Exhausted,
                Status::UNSATISFIABLE => (),
                Status::SATISFIABLE => {
                    self.cube = Some(cube);
                    if let Some(count) = self.team.register(&self.found) {
                        return Step::Found(count);
                    }
                }
                Status::UNKNOWN => {
                    if self.solver.0.get_statistic_value("conflicts") > SOLO_CONFLICTS {
                        self.team.share(&mut cube, &self.cover, turn.budget);
                    }
                    self.cube = Some(cube);
                }
            }
            if !goes_on {
                return Step::Paused;
            }
        }
    }

    fn solution(&mut self) -> Vec<u32> {
        self.found.clone()
    }
}
