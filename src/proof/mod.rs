//! Proofs of "unique" and "no solution" that a DRAT checker accepts.
//!
//! `formula` lists the candidates, `deduce` applies singles and Hall sets and keeps its reasons, `write` turns the
//! reasons that matter into clauses and lemmas, and `search` has CaDiCaL refute what is left.

mod deduce;
mod formula;
mod search;
#[cfg(test)]
mod tests;
mod write;

use std::io::{self, BufWriter, Write};

use deduce::Deductions;
use formula::{Formula, Givens};
use write::Core;

use crate::engine::control::{Budget, Limit, Options};
use crate::model::{Grid, Problem};
use crate::solve::CountError;

/// What [`Problem::prove`] established. It prints as `unique`, `no-solution`, `not-unique` or `gave-up`.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Claim {
    /// This is a solution, and the proof shows that there is no other.
    Unique(Grid),
    /// The proof shows that there is no solution.
    NoSolution,
    /// These two solutions differ. They need no proof, and none was written.
    NotUnique(Grid, Grid),
    /// A limit came first. What was written proves nothing.
    GaveUp(Limit),
}

/// Why there is no [`Claim`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProveError {
    /// The formula would pass its limit of so many of these things.
    #[error("the formula would have more than {} million {}, which is the most that a proof may take", .0 / 1_000_000, .1)]
    TooLarge(usize, &'static str),
    /// The formula or the proof could not be written.
    #[error(transparent)]
    Unwritable(#[from] io::Error),
    /// The puzzle has rules that could not be read, or the solver has a fault.
    #[error(transparent)]
    Solver(#[from] CountError),
    /// The solver and the proof disagree, as the text says.
    #[error("no proof was made, which is a bug in the solver: {0}")]
    Unsound(String),
}

/// A limit travels as an error, until [`Problem::prove`] makes a claim of it.
impl From<Limit> for ProveError {
    fn from(limit: Limit) -> Self {
        Self::Solver(limit.into())
    }
}

impl Problem<'_> {
    /// Settles whether there is exactly one solution. If there is one or none, it writes a DIMACS `formula` that a
    /// solution other than that one would satisfy, and a text DRAT `proof` that nothing does.
    ///
    /// Givens that clash have no solution.
    ///
    /// ```
    /// use monster_sudoku::{Claim, Grid, Options, Problem, Shape};
    ///
    /// let puzzle = Grid::from_cells(Shape::new(2, 2)?, vec![1, 0, 0, 0, 0, 0, 1, 2, 0, 1, 4, 0, 4, 0, 0, 1])?;
    /// let (mut formula, mut proof) = (Vec::new(), Vec::new());
    /// let claim = Problem::from(puzzle).prove(&Options::default(), &mut formula, &mut proof)?;
    /// assert!(matches!(claim, Claim::Unique(_)) && formula.starts_with(b"c var 1 1 2 2\n"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prove(
        &self,
        options: &Options,
        mut formula: impl Write,
        mut proof: impl Write,
    ) -> Result<Claim, ProveError> {
        self.prove_numbered_from(1, options, [&mut formula, &mut proof])
    }

    /// The comments of the formula call the lowest symbol `first`.
    pub(crate) fn prove_numbered_from(
        &self,
        first: u16,
        options: &Options,
        files: [&mut dyn Write; 2],
    ) -> Result<Claim, ProveError> {
        match self.try_proving(first, options, files) {
            Err(ProveError::Solver(CountError::GaveUp(limit))) => Ok(Claim::GaveUp(limit)),
            end => end,
        }
    }

    fn try_proving(&self, first: u16, options: &Options, files: [&mut dyn Write; 2]) -> Result<Claim, ProveError> {
        let (problem, options) = &self.clone().settled(options)?;
        let budget = &Budget::new(options);
        let givens = Givens::new(problem, budget)?;
        let local =
            Formula::of_short_lists(&givens, budget)?.map(|formula| Deductions::new(formula, budget)).transpose()?;
        let deductions = match local.filter(|local| local.conflict.is_some()) {
            Some(local) => local,
            None => Deductions::new(Formula::whole(&givens, budget)?, budget)?,
        };
        let answer = if deductions.conflict.is_some() || problem.check().is_err() {
            None
        } else if deductions.open_lists().next().is_none() {
            let answer = deductions.filled(problem.givens());
            problem.verify(&answer).map_err(|cause| ProveError::Unsound(cause.to_string()))?;
            Some(answer)
        } else {
            // The solver is much the quicker to find solutions, and a second one makes a proof needless.
            let mut found = problem.clone().solutions(&Options { seed: options.seed, ..budget.options() })?;
            match (found.next().transpose()?, found.next().transpose()?) {
                (Some(answer), Some(other)) => return Ok(Claim::NotUnique(answer, other)),
                (answer, _) => answer,
            }
        };

        let core = Core::new(&deductions, answer.as_ref(), budget)?;
        let [mut cnf, mut drat] = files.map(|file| BufWriter::with_capacity(1 << 16, file));
        core.write_formula(first, &mut cnf, budget)?;
        core.write_lemmas(&mut drat, budget)?;
        if !search::refute(&core, &mut drat, budget)? {
            return Err(ProveError::Unsound("the formula has a solution that the solver did not find".to_owned()));
        }
        cnf.flush()?;
        drat.write_all(b"0\n").and_then(|()| drat.flush())?;
        Ok(answer.map_or(Claim::NoSolution, Claim::Unique))
    }
}
