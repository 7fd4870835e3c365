//! A solve as a person would do it: one named step at a time, always the easiest there is.
//!
//! ```
//! use monster_sudoku::explain::{Ending, Explainer, Technique};
//! use monster_sudoku::{Grid, Options};
//!
//! let puzzle: Grid = "1..4 .41. 2..3 .32.".parse()?;
//! let mut explainer = Explainer::new(&puzzle, &Options::default())?;
//! assert!(explainer.all(|step| step.technique == Technique::NakedSingle));
//! assert_eq!(explainer.ending(), Some(Ending::Solved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agenda;
mod blame;
mod few;
mod position;
mod probe;
mod step;
mod suspects;
mod techniques;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;

use agenda::Agenda;
use position::Position;
pub use probe::{Intersection, ProbeError, Verdict};
pub use step::{Candidate, Step, Technique};
pub use suspects::{Suspect, Suspects};

use crate::engine::control::{Budget, Limit, Options};
use crate::model::{CELL, Cell, Clash, Conditions, Grid, House, Problem};
use crate::solve::Status;

/// The largest side on which a search is tried when logic runs out, and its work: a second or two.
const SEARCH_UP_TO: usize = 25;
const SEARCH_WORK: u64 = 2_000_000_000;

/// Why a puzzle cannot be explained.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExplainError {
    /// Two givens clash.
    #[error(transparent)]
    Invalid(#[from] Clash),
    /// A limit came before the first step could be looked for.
    #[error(transparent)]
    GaveUp(#[from] Limit),
}

/// Why there are no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The grid is full. Every step was forced, so this is the only solution.
    Solved,
    /// No technique applies.
    NeedsSearch,
    /// This cell has no candidate, so there is no solution.
    NoCandidate(Cell),
    /// This house has no place for this symbol, so there is no solution.
    NoPlace(House, u16),
    /// A limit came first.
    GaveUp(Limit),
}

/// The steps of a puzzle, found as they are asked for.
pub struct Explainer {
    position: Position,
    agenda: Agenda,
    conditions: Conditions,
    options: Options,
    budget: Budget,
    tally: BTreeMap<Technique, u64>,
    ending: Option<Ending>,
    /// The constraint at which the latest step, or the dead end, was found.
    latest: u32,
}

impl Problem<'_> {
    /// The steps from the givens, with the excluded candidates already removed. The limits of `options` run from now,
    /// and its monitor can stop the steps.
    pub fn explain(&self, options: &Options) -> Result<Explainer, ExplainError> {
        let budget = Budget::new(options);
        let position = Position::new(self, &budget)?;
        let excluded_given = self.conditions().excluded.iter().filter(|at| self.givens()[at.cell()] == at.value());
        let excluded_given = excluded_given.map(|given| position.cell_key(given.cell()));
        let empty = (0..position.constraints()).filter(|&key| position.may_have_at_most(key, 0)).chain(excluded_given);
        let empty = empty.min_by_key(|&key| position.scan_order(key));
        let (ending, latest) = (empty.map(|key| dead_end(key, &position)), empty.unwrap_or(0));
        let (agenda, tally) = Default::default();
        Ok(Explainer {
            position,
            agenda,
            conditions: self.conditions().clone(),
            options: options.clone(),
            budget,
            tally,
            ending,
            latest,
        })
    }
}

impl Explainer {
    /// [`Problem::explain`] for a classic puzzle.
    pub fn new(puzzle: &Grid, options: &Options) -> Result<Self, ExplainError> {
        Problem::from(puzzle).explain(options)
    }

    /// The givens, and what the steps so far have placed.
    pub fn grid(&self) -> &Grid {
        &self.position.grid
    }

    /// The symbols that a cell can still hold, in order. A cell that is filled, or not in the grid, has none.
    pub fn candidates(&self, cell: Cell) -> Vec<u16> {
        if cell.row.max(cell.col) >= self.grid().shape().side() {
            return Vec::new();
        }
        self.position.candidates(self.position.cell_key(cell)).iter().map(|candidate| candidate.value()).collect()
    }

    /// `None` while there may be more steps.
    pub fn ending(&self) -> Option<Ending> {
        self.ending.or((self.position.board.blanks() == 0).then_some(Ending::Solved))
    }

    /// How often each technique has been used so far.
    pub fn tally(&self) -> &BTreeMap<Technique, u64> {
        &self.tally
    }

    /// Whether a brief search proves that the grid as it stands has no solution. Sides above 25 are not searched.
    ///
    /// The search is limited by counted work on one thread, so every machine gives the same answer.
    pub fn search_refutes(&self) -> bool {
        let options = Options { work_limit: Some(SEARCH_WORK), unique: false, seed: 0, ..self.options.clone() };
        let problem = Problem::under(self.conditions.clone(), self.grid());
        let refutes = || problem.solve(&options).is_ok_and(|outcome| outcome.status == Status::NoSolution);
        self.grid().shape().side() <= SEARCH_UP_TO
            && rayon::ThreadPoolBuilder::new().num_threads(1).build().is_ok_and(|alone| alone.install(refutes))
    }

    /// Tests one symbol where a row or column crosses a box, on the grid as it stands.
    pub fn probe(&self, symbol: u16, line: House, in_box: House) -> Result<Intersection, ProbeError> {
        self.position.probe(symbol, line, in_box)
    }

    fn easiest_step(&mut self) -> Result<Step, Ending> {
        loop {
            let next = self.agenda.pop(&self.position, &self.budget).map_err(Ending::GaveUp)?;
            let (technique, key) = next.ok_or(Ending::NeedsSearch)?;
            self.latest = key;
            if technique <= Technique::HiddenSingle {
                if self.position.is_met(key) {
                    continue;
                } else if self.position.recount_finds_none(key) {
                    return Err(dead_end(key, &self.position));
                }
            }
            if let Some(step) = self.position.steps_at(technique, key).next() {
                return Ok(step);
            }
        }
    }

    fn apply(&mut self, step: &Step) {
        let ruled_out = step.placed.map(|placed| self.position.place(placed.placement())).unwrap_or_default();
        let removed = step.removed.iter().map(|candidate| candidate.placement());
        removed.clone().for_each(|candidate| self.position.remove(candidate));
        ruled_out.into_iter().chain(removed).for_each(|lost| self.agenda.note_loss(lost, &self.position));
    }
}

impl Iterator for Explainer {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if self.ending().is_some() {
            return None;
        }
        let step = self.easiest_step().map_err(|ending| self.ending = Some(ending)).ok()?;
        self.apply(&step);
        *self.tally.entry(step.technique).or_default() += 1;
        Some(step)
    }
}

impl fmt::Debug for Explainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("ending", &self.ending()).finish_non_exhaustive()
    }
}

/// For a constraint that has no candidate.
fn dead_end(key: u32, position: &Position) -> Ending {
    match position.shape().constraint_parts(key) {
        (CELL, row, col) => Ending::NoCandidate(Cell { row, col }),
        (.., symbol) => Ending::NoPlace(position.house_of(key), symbol as u16 + 1),
    }
}
