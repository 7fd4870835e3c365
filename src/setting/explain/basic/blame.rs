//! Tracing a contradiction back to the givens that it rests on.
//!
//! A step rests on some constraints having lost all their other options. If a given is wrong, one of those options was
//! the true one, and all that blocks it is wrong too. So blame flows back through the options that have few blockers.

use std::collections::HashMap;

use super::{Position, Technique};
use crate::engine::control::Budget;
use crate::engine::cover::NONE;
use crate::model::{CELL, Placement};

/// The share of a step's blame that goes on to earlier steps. Errors soon show, so the distant past is less likely.
const PASSED_ON: f32 = 0.8;
/// How much less likely an option is to be the true one for each further blocker.
const COINCIDENCE: f32 = 0.02;

impl Position {
    /// Takes all the steps. If they end in a contradiction, returns for each cell `None` if that does not need its
    /// given, and otherwise how likely it is to be at fault. Where there is a choice, it rests on no `suspected` given.
    pub(crate) fn blame(mut self, suspected: &[bool], budget: &Budget) -> Option<Vec<Option<f32>>> {
        // A *fact* is a given, numbered by its cell, or a step, numbered on from the last cell.
        let (shape, area) = (self.grid.shape(), self.grid.shape().area());
        let (mut met_by, mut removed_by) = (vec![NONE; self.constraints() as usize], HashMap::new());
        let mut grounds: Vec<Vec<u32>> = Vec::new();
        while self.ending().is_none()
            && let Some(step) = self.find(budget).ok()?
        {
            let fact = area + grounds.len();
            let met = step.placed.into_iter().flat_map(|placed| self.constraints_of(placed.placement()));
            met.for_each(|key| met_by[key as usize] = fact as u32);
            removed_by.extend(step.removed.iter().map(|removed| (removed.placement(), fact)));
            grounds.push(match step.technique {
                technique if technique <= Technique::Claiming => vec![self.latest],
                technique if technique.is_naked() => step.cells.iter().map(|&cell| self.cell_key(cell)).collect(),
                _ => step.symbols.iter().map(|&symbol| self.latest + u32::from(symbol) - 1).collect(),
            });
            self.apply(&step);
        }
        grounds.push(self.dead_end.map(|_| vec![self.latest])?);
        for (at, &value) in self.grid.cells().iter().enumerate() {
            if value != 0 && met_by[at] == NONE {
                let given = Placement::new(shape.cell_at(at), value);
                self.constraints_of(given).for_each(|key| met_by[key as usize] = at as u32);
            }
        }

        let (mut blame, mut blockers) = (vec![None; area + grounds.len() - 1], Vec::new());
        blame.push(Some(1.0_f32));
        for fact in (area..blame.len()).rev() {
            let (Some(own), mut heirs) = (blame[fact], Vec::new()) else { continue };
            for option in grounds[fact - area].iter().flat_map(|&key| self.options(key)) {
                blockers.clear();
                for blocker in self.constraints_of(option).map(|key| met_by[key as usize] as usize) {
                    blockers.extend((blocker < fact && !blockers.contains(&blocker)).then_some(blocker));
                }
                // A step removes only live options.
                if blockers.is_empty() {
                    blockers.extend(removed_by.get(&option).filter(|&&remover| remover < fact));
                }
                let free = blockers.iter().find(|&&fact| blame[fact].is_some() || fact < area && !suspected[fact]);
                let Some(&needed) = free.or(blockers.iter().min()) else { continue };
                blame[needed].get_or_insert(0.0);
                // Only one given is wrong.
                let mut givens = blockers.iter().filter(|&&fact| fact < area);
                if let (given, None) = (givens.next(), givens.next()) {
                    heirs.push((*given.unwrap_or(&needed), COINCIDENCE.powi(blockers.len() as i32 - 1)));
                }
            }
            let of_steps: f32 = heirs.iter().filter(|heir| heir.0 >= area).map(|heir| heir.1).sum();
            for (heir, weight) in heirs {
                let share = if heir < area { weight } else { PASSED_ON * weight / of_steps.max(1.0) };
                blame[heir].iter_mut().for_each(|blame| *blame += own * share);
            }
        }
        Some(blame)
    }

    /// Every option of a constraint, live or not.
    fn options(&self, key: u32) -> Vec<Placement> {
        let (shape, (kind, house, symbol)) = (self.grid.shape(), self.grid.shape().constraint_parts(key));
        match kind {
            CELL => (1..=shape.side() as u16).map(|value| Placement::new(shape.cell_at(key as usize), value)).collect(),
            _ => self.cells_of(kind, house).into_iter().map(|cell| Placement::new(cell, symbol as u16 + 1)).collect(),
        }
    }
}
