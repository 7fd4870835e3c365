//! Finding the one given that keeps a puzzle from having a solution.
//!
//! It must be among the grounds of every contradiction. Those narrow the givens and rank them, and the likeliest are
//! then tried without. A step rests on some constraints having lost all their other options. If a given is wrong, one
//! of those was the true one, and all that blocks it is wrong too. So blame flows back through those with few blockers.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Position, Technique};
use crate::engine::control::{Budget, Limit, Options};
use crate::engine::cover::NONE;
use crate::model::{CELL, Cell, Grid, Placement, Problem};
use crate::solve::Status;

/// Work for the first try without a given, and its growth from try to try.
const FIRST_WORK: u64 = 30_000_000;
const GROWTH: u64 = 8;
/// Givens that are tried between two contradictions, at first. It grows as those tell less.
const FIRST_BATCH: usize = 8;
/// The share of a step's blame that goes on to earlier steps. Errors soon show, so the distant past is less likely.
const PASSED_ON: f32 = 0.8;
/// How much less likely an option is to be the true one for each further blocker.
const COINCIDENCE: f32 = 0.02;
/// Blame below this tells no more than that a given is among the grounds.
const LEAST_BLAME: f32 = 1e-6;

/// A given without which the puzzle has a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suspect {
    /// Where it is.
    pub cell: Cell,
    /// What that solution has there.
    pub fits: u16,
}

/// The index of its cell, the work that its next try gets, and the logarithm of its blame.
type Given = (usize, u64, f32);

/// A lazy iterator over the suspects of a puzzle, the likeliest first, from [`Problem::suspects`].
pub struct Suspects<'a> {
    problem: &'a Problem<'a>,
    budget: Budget,
    /// The givens that are neither listed nor cleared. The next to be tried is last.
    open: Vec<Given>,
    tried: usize,
    found: Vec<Suspect>,
}

impl Problem<'_> {
    /// The givens whose removal alone gives the puzzle a solution, or `None` if it has one already.
    ///
    /// The limits of `options` run from now. They are an error only if they come before the puzzle is shown to fail.
    pub fn suspects(&self, options: &Options) -> Result<Option<Suspects<'_>>, Limit> {
        let (shape, givens, budget) = (self.shape(), self.givens(), Budget::new(options));
        let given = |at| (givens.cells()[at] != 0).then_some((at, FIRST_WORK, 0.0));
        let mut open: Vec<_> = (0..shape.area()).filter_map(given).collect();
        self.clashes().for_each(|clash| open.retain(|it| [clash.first, clash.second].contains(&shape.cell_at(it.0))));
        let mut suspects = Suspects { problem: self, budget, open, tried: 0, found: Vec::new() };
        if suspects.narrow(givens) {
            return Ok(Some(suspects));
        }
        match self.solve(&suspects.budget.options()).map_err(|_| Limit::NoMethod)?.status {
            Status::Solved => Ok(None),
            Status::GaveUp(limit) => Err(limit),
            Status::Invalid(_) | Status::NoSolution => Ok(Some(suspects)),
        }
    }
}

impl Suspects<'_> {
    /// The givens that have been neither listed nor cleared. After the last suspect, it is 0 unless a limit came first.
    pub fn unsettled(&self) -> usize {
        self.open.len()
    }

    /// Looks for a contradiction among some of the givens, and says whether logic finds one.
    fn narrow(&mut self, givens: &Grid) -> bool {
        let mut is_open = vec![false; givens.shape().area()];
        self.open.iter().for_each(|&(at, ..)| is_open[at] = true);
        let position = Position::new(&Problem::under(self.problem.conditions().clone(), givens), &self.budget);
        let Some(blame) = position.ok().and_then(|it| it.blame(&is_open, &self.budget)) else { return false };
        self.open.retain_mut(|(at, _, score)| blame[*at].inspect(|it| *score += it.max(LEAST_BLAME).ln()).is_some());
        self.open.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.2.total_cmp(&b.2)).then(a.0.cmp(&b.0)));
        true
    }

    fn without(&self, cells: impl IntoIterator<Item = usize>) -> Grid {
        let mut givens = self.problem.givens().parallel_clone();
        cells.into_iter().for_each(|at| givens.cells_mut()[at] = 0);
        givens
    }

    fn try_likeliest(&mut self) {
        let size = (FIRST_BATCH + self.tried / 4).min(8 * FIRST_BATCH).max(rayon::current_num_threads());
        let batch = self.open.split_off(self.open.len().saturating_sub(size));
        let solve = |&(at, work, _): &Given| {
            let (givens, options) = (self.without([at]), Options { work_limit: Some(work), ..self.budget.options() });
            let outcome = Problem::under(self.problem.conditions().clone(), &givens).solve(&options).ok()?;
            Some((outcome.status, Suspect { cell: givens.shape().cell_at(at), fits: outcome.grid.cells()[at] }))
        };
        let (outcomes, mut cleared): (Vec<_>, _) = (batch.par_iter().with_max_len(1).map(solve).collect(), Vec::new());
        for (&(at, work, score), outcome) in batch.iter().zip(outcomes) {
            match outcome {
                Some((Status::Solved, suspect)) => self.found.push(suspect),
                Some((Status::NoSolution | Status::Invalid(_), _)) => cleared.push(at),
                _ => self.open.insert(0, (at, work.saturating_mul(GROWTH), score)),
            }
        }
        self.tried += batch.len();
        // Without the givens that were blamed in vain, the contradiction must take another way.
        if !self.narrow(&self.without(cleared.iter().copied())) && cleared.len() > 1 {
            self.narrow(&self.without(cleared.pop()));
        }
    }
}

impl Iterator for Suspects<'_> {
    type Item = Suspect;

    fn next(&mut self) -> Option<Suspect> {
        while self.found.is_empty() && self.open.last().is_some_and(|it| it.1 < u64::MAX) && self.budget.check().is_ok()
        {
            self.try_likeliest();
        }
        self.found.pop()
    }
}

impl Position {
    /// Takes all the steps. If they end in a contradiction, returns for each cell `None` if that does not need its
    /// given, and otherwise how likely it is to be at fault. Where there is a choice, it rests on no `suspected` given.
    fn blame(mut self, suspected: &[bool], budget: &Budget) -> Option<Vec<Option<f32>>> {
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
