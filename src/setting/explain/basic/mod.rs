//! Singles, intersections and subsets on a grid of any size, always the easiest first.

mod agenda;
mod blame;
mod few;
mod position;
mod techniques;
#[cfg(test)]
mod tests;

use agenda::Agenda;
pub(super) use blame::blame;
use position::Position;

use super::{Candidate, Ending, ExplainError, Step, Technique};
use crate::engine::control::{Budget, Options};
use crate::model::{CELL, Cell, Grid, Placement, Problem};

/// The steps of [`Technique::BASIC`], found as they are asked for.
pub(crate) struct BasicSteps {
    position: Position,
    agenda: Agenda,
    budget: Budget,
    ending: Option<Ending>,
    /// The constraint at which the latest step, or the dead end, was found.
    latest: u32,
}

impl Problem<'_> {
    pub(crate) fn basic_steps(&self, options: &Options) -> Result<BasicSteps, ExplainError> {
        let budget = Budget::new(options);
        let position = Position::new(self, &budget)?;
        let excluded_given = self.conditions().excluded.iter().filter(|at| self.givens()[at.cell()] == at.value());
        let excluded_given = excluded_given.map(|given| position.cell_key(given.cell()));
        let empty = (0..position.constraints()).filter(|&key| position.may_have_at_most(key, 0)).chain(excluded_given);
        let empty = empty.min_by_key(|&key| position.scan_order(key));
        let (ending, latest) = (empty.map(|key| dead_end(key, &position)), empty.unwrap_or(0));
        Ok(BasicSteps { position, agenda: Agenda::default(), budget, ending, latest })
    }
}

impl BasicSteps {
    pub(crate) fn grid(&self) -> &Grid {
        &self.position.grid
    }

    pub(super) fn candidates(&self, cell: Cell) -> Vec<u16> {
        self.position.candidates(self.position.cell_key(cell)).iter().map(|candidate| candidate.value()).collect()
    }

    /// `None` while there may be more steps.
    pub(crate) fn ending(&self) -> Option<Ending> {
        self.ending.or((self.position.board.blanks() == 0).then_some(Ending::Solved))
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

impl Iterator for BasicSteps {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if self.ending().is_some() {
            return None;
        }
        let step = self.easiest_step().map_err(|ending| self.ending = Some(ending)).ok()?;
        self.apply(&step);
        Some(step)
    }
}

impl Candidate {
    pub(super) fn of(placement: Placement) -> Self {
        Self { cell: placement.cell(), symbol: placement.value() }
    }

    fn placement(self) -> Placement {
        Placement::new(self.cell, self.symbol)
    }
}

/// For a constraint that has no candidate.
fn dead_end(key: u32, position: &Position) -> Ending {
    match position.shape().constraint_parts(key) {
        (CELL, row, col) => Ending::NoCandidate(Cell { row, col }),
        (.., symbol) => Ending::NoPlace(position.house_of(key), symbol as u16 + 1),
    }
}
