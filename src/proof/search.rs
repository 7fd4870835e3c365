//! Clause learning on what the deductions leave. Each clause that CaDiCaL learns is a lemma.

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;

use cadical_sys::{CaDiCal, ProofTracer, Status};

use super::ProveError;
use super::write::{Core, write_clause};
use crate::engine::control::Budget;

/// Simplification gains nothing on these formulas, and without it every lemma follows by unit propagation.
const SWITCHED_OFF: [&str; 5] = ["inprocessing", "factor", "lucky", "walk", "bumpreason"];
const TUNED: [(&str, i32); 2] = [("stabilizeonly", 1), ("scorefactor", 980)];
/// The lemmas of so many conflicts wait in memory.
const CONFLICTS_PER_CALL: i32 = 2000;
const BYTES_PER_CLAUSE: usize = 160;
const BYTES_PER_VARIABLE: usize = 600;
const BYTES_PER_LEMMA: usize = 1500;

/// Writes lemmas until unit propagation refutes the formula. False if it has a solution instead.
pub(super) fn refute(core: &Core<'_>, file: &mut impl Write, budget: &Budget) -> Result<bool, ProveError> {
    if core.open_variables == 0 {
        return Ok(true);
    }
    let _memory =
        budget.reserve(core.open_clauses().count() * BYTES_PER_CLAUSE + core.open_variables * BYTES_PER_VARIABLE)?;
    let (mut solver, lemmas) = (CaDiCal::new(), Rc::new(RefCell::new(Vec::new())));
    for (name, value) in SWITCHED_OFF.map(|name| (name, 0)).into_iter().chain(TUNED) {
        solver.set(name, value);
    }
    solver.connect_proof_tracer1(Tracer(Rc::clone(&lemmas)), false, false);
    solver.connect_terminator(budget.clone());
    solver.declare_more_variables(core.open_variables as i32);
    for (step, clause) in core.open_clauses().enumerate() {
        clause.into_iter().chain([0]).for_each(|literal| solver.add(literal));
        budget.poll(step)?;
    }
    loop {
        budget.check()?;
        let _learned = budget.reserve((solver.redundant() as usize + CONFLICTS_PER_CALL as usize) * BYTES_PER_LEMMA)?;
        solver.limit("conflicts", CONFLICTS_PER_CALL);
        let status = solver.solve();
        file.write_all(&lemmas.take())?;
        if status != Status::UNKNOWN {
            return Ok(status == Status::UNSATISFIABLE);
        }
    }
}

/// Gathers text DRAT, short of the empty clause. Writing to memory cannot fail.
struct Tracer(Rc<RefCell<Vec<u8>>>);

impl ProofTracer for Tracer {
    fn add_derived_clause(&mut self, _: i64, _: bool, _: i32, clause: &[i32], _: &[i64]) {
        if !clause.is_empty() {
            write_clause(&mut *self.0.borrow_mut(), clause.iter().copied()).ok();
        }
    }

    /// The solver's other clauses are those of the formula less their false literals, and a checker has no such ones.
    fn delete_clause(&mut self, _: i64, is_learned: bool, clause: &[i32]) {
        if is_learned && clause.len() > 1 {
            self.0.borrow_mut().extend(b"d ");
            write_clause(&mut *self.0.borrow_mut(), clause.iter().copied()).ok();
        }
    }

    fn add_original_clause(&mut self, _: i64, _: bool, _: &[i32], _: bool) {}
    fn weaken_minus(&mut self, _: i64, _: &[i32]) {}
    fn strengthen(&mut self, _: i64) {}
    fn finalize_clause(&mut self, _: i64, _: &[i32]) {}
    fn add_assumption(&mut self, _: i32) {}
    fn add_constraint(&mut self, _: &[i32]) {}
    fn reset_assumptions(&mut self) {}
    fn add_assumption_clause(&mut self, _: i64, _: &[i32], _: &[i64]) {}
    fn conclude_sat(&mut self, _: i32, _: &[i32]) {}
    fn conclude_unsat(&mut self, _: i32, _: &[i64]) {}
    fn conclude_unknown(&mut self, _: &[i32]) {}
}
