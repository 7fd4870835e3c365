//! Tracing a contradiction back to the givens that it rests on.
//!
//! A step rests on some constraints having lost all their other options. If a given is wrong, one of those options was
//! the true one, and all that blocks it is wrong too. So blame flows back through the options that have few blockers.

use std::collections::HashMap;

use super::position::Position;
use super::{BasicSteps, Ending, Step, Technique};
use crate::engine::cover::NONE;
use crate::model::{CELL, Placement};

/// The share of a step's blame that goes on to earlier steps. Errors soon show, so the distant past is less likely.
const PASSED_ON: f32 = 0.8;
/// How much less likely an option is to be the true one for each further blocker.
const COINCIDENCE: f32 = 0.02;

/// A *fact* is a given, numbered by its cell, or a step, numbered on from the last cell.
struct Proof<'a> {
    position: &'a Position,
    /// The fact that meets each constraint.
    met_by: Vec<u32>,
    removed_by: HashMap<Placement, u32>,
    /// The constraints that each step rests on, and last those of the dead end.
    grounds: Vec<Vec<u32>>,
}

/// Takes all the steps. If they end in a contradiction, returns for each cell `None` if that does not need its given,
/// and otherwise how likely it is to be at fault. Where there is a choice, it rests on givens that are `is_cleared`.
pub(crate) fn blame(mut explainer: BasicSteps, is_cleared: impl Fn(usize) -> bool) -> Option<Vec<Option<f32>>> {
    let (shape, mut steps) = (explainer.grid().shape(), Vec::new());
    let givens = explainer.grid().clone();
    while let Some(step) = explainer.next() {
        steps.push((step, explainer.latest));
    }
    matches!(explainer.ending()?, Ending::NoCandidate(_) | Ending::NoPlace(..)).then_some(())?;
    let (position, area) = (&explainer.position, shape.area());
    let mut proof = Proof {
        position,
        met_by: vec![NONE; position.constraints() as usize],
        removed_by: HashMap::new(),
        grounds: Vec::new(),
    };
    for (at, &value) in givens.cells().iter().enumerate().filter(|(_, value)| **value != 0) {
        proof.place(Placement::new(shape.cell_at(at), value), at as u32);
    }
    steps.into_iter().zip(area as u32..).for_each(|((step, key), fact)| proof.add(&step, key, fact));
    proof.grounds.push(vec![explainer.latest]);

    let mut blame = vec![None; area + proof.grounds.len() - 1];
    blame.push(Some(1.0_f32));
    for fact in (area..blame.len()).rev() {
        let Some(own) = blame[fact] else { continue };
        let mut heirs = Vec::new();
        for option in proof.grounds[fact - area].iter().flat_map(|&key| proof.options(key)) {
            let (blockers, count) = proof.blockers(option, fact as u32);
            let blockers = blockers[..count].iter().map(|&fact| fact as usize);
            let is_free = |&fact: &usize| blame[fact].is_some() || fact < area && is_cleared(fact);
            let Some(needed) = blockers.clone().find(is_free).or_else(|| blockers.clone().min()) else { continue };
            blame[needed].get_or_insert(0.0);
            // Only one given is wrong.
            if blockers.clone().filter(|&fact| fact < area).count() <= 1 {
                let latest = blockers.clone().find(|&fact| fact < area).unwrap_or(needed);
                heirs.push((latest, COINCIDENCE.powi(count as i32 - 1)));
            }
        }
        let of_steps: f32 = heirs.iter().filter(|heir| heir.0 >= area).map(|heir| heir.1).sum();
        for (heir, weight) in heirs {
            let share = if heir < area { weight } else { PASSED_ON * weight / of_steps.max(1.0) };
            blame[heir].iter_mut().for_each(|blame| *blame += own * share);
        }
    }
    blame.truncate(area);
    Some(blame)
}

impl Proof<'_> {
    fn place(&mut self, placed: Placement, fact: u32) {
        self.position.constraints_of(placed).for_each(|key| self.met_by[key as usize] = fact);
    }

    fn add(&mut self, step: &Step, key: u32, fact: u32) {
        step.placed.into_iter().for_each(|placed| self.place(placed.placement(), fact));
        self.removed_by.extend(step.removed.iter().map(|removed| (removed.placement(), fact)));
        self.grounds.push(match step.technique {
            technique if technique <= Technique::Claiming => vec![key],
            technique if technique.is_naked() => step.cells.iter().map(|&cell| self.position.cell_key(cell)).collect(),
            _ => step.symbols.iter().map(|&symbol| key + u32::from(symbol) - 1).collect(),
        });
    }

    /// Every option of a constraint, live or not.
    fn options(&self, key: u32) -> Vec<Placement> {
        let shape = self.position.shape();
        match shape.constraint_parts(key) {
            (CELL, ..) => {
                (1..=shape.side() as u16).map(|value| Placement::new(shape.cell_at(key as usize), value)).collect()
            }
            (kind, house, symbol) => self
                .position
                .cells_of(kind, house)
                .into_iter()
                .map(|cell| Placement::new(cell, symbol as u16 + 1))
                .collect(),
        }
    }

    /// The different facts before this one that rule an option out, and their number.
    fn blockers(&self, option: Placement, fact: u32) -> ([u32; 7], usize) {
        let (mut blockers, mut count) = ([NONE; 7], 0);
        for blocker in self.position.constraints_of(option).map(|key| self.met_by[key as usize]) {
            if blocker < fact && !blockers.contains(&blocker) {
                (blockers[count], count) = (blocker, count + 1);
            }
        }
        // A step removes only live options.
        if count == 0
            && let Some(&remover) = self.removed_by.get(&option).filter(|&&remover| remover < fact)
        {
            (blockers[0], count) = (remover, 1);
        }
        (blockers, count)
    }
}
