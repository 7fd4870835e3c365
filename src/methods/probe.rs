//! Probing: try an option, deduce, and remove it on a contradiction.
//!
//! A puzzle dug just past the reach of the deductions stalls at a few places, and one removal there sets them going
//! again. Cheap probes come first: those of constraints with two options, followed with singles alone.

use std::sync::Arc;

use super::backtrack::{DEDUCTION_COST, DEDUCTIONS_PER_POLL};
use super::{Fills, Search, Setup, Step, Turn};
use crate::engine::control::Limit;
use crate::engine::cover::{Conflict, Cover, Deducer, Strength};

/// The passes, in order: how far a probe is followed, and the most options that its tightest constraint may have.
const PASSES: [(Strength, u32); 4] =
    [(Strength::Singles, 2), (Strength::Intersections, 2), (Strength::Subsets, 2), (Strength::Subsets, u32::MAX)];

pub(crate) struct Probe {
    deducer: Deducer,
    /// The option being tried, and the length of the trail before it.
    trial: Option<(u32, usize)>,
    refuted: Vec<u32>,
    pass: usize,
    /// For each pass, the option that it looks at next.
    cursors: [u32; PASSES.len()],
    /// Options looked at since this pass began.
    fruitless: u32,
    /// A probe may run into a solution.
    solution: Option<Fills>,
}

impl Probe {
    pub(crate) fn new(cover: Arc<Cover>, setup: &Setup<'_>) -> Result<Self, Limit> {
        let options = cover.options().len() as u32;
        let saved = setup.saved.iter().filter_map(|bytes| postcard::from_bytes(bytes).ok());
        let mut saved = saved.filter(|(refuted, cursors, pass, _): &(Vec<u32>, [u32; PASSES.len()], usize, u32)| {
            refuted.iter().chain(cursors).all(|&option| option < options) && *pass <= PASSES.len()
        });
        let (refuted, cursors, pass, fruitless) = saved.next().unwrap_or_default();
        let mut deducer = Deducer::new(cover, Strength::Subsets, setup.budget)?;
        refuted.iter().for_each(|&option| deducer.live.remove(option));
        Ok(Self { deducer, trial: None, refuted, pass, cursors, fruitless, solution: None })
    }

    fn next_option(&mut self, skipped: &mut u64) -> Option<u32> {
        let (live, options) = (&self.deducer.live, self.deducer.live.cover().options());
        while let Some(&(_, most)) = PASSES.get(self.pass) {
            while self.fruitless < options.len() as u32 {
                let option = self.cursors[self.pass];
                self.cursors[self.pass] = (option + 1) % options.len() as u32;
                (self.fruitless, *skipped) = (self.fruitless + 1, *skipped + 1);
                let is_tight = |&constraint: &u32| (2..=most).contains(&live.counts()[constraint as usize]);
                if live.is_alive(option) && options[option as usize].iter().any(is_tight) {
                    return Some(option);
                }
            }
            (self.pass, self.fruitless) = (self.pass + 1, 0);
        }
        None
    }

    /// Takes back the option being tried, if there is one.
    fn end_trial(&mut self) -> Option<u32> {
        let (option, mark) = self.trial.take()?;
        self.deducer.undo_to(mark);
        self.deducer.strength = Strength::Subsets;
        Some(option)
    }
}

impl Search for Probe {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        loop {
            let (before, mut skipped) = (self.deducer.work(), 0);
            match self.deducer.advance(before + DEDUCTIONS_PER_POLL) {
                Ok(false) => (),
                Err(Conflict(_)) => {
                    let Some(option) = self.end_trial() else { return Ok(Step::Exhausted) };
                    self.deducer.live.remove(option);
                    self.refuted.push(option);
                    (self.pass, self.fruitless) = (0, 0);
                }
                Ok(true) => {
                    let (live, cover) = (&self.deducer.live, self.deducer.live.cover());
                    let is_solved = cover.options().len() - live.trail().len() == cover.cells();
                    let fills = is_solved.then(|| cover.fills(live.placed()));
                    if let Some(fills) = fills.filter(|fills| self.solution.as_ref() != Some(fills)) {
                        turn.found(|| fills.clone());
                        // With two solutions, no removal can finish it.
                        if self.solution.replace(fills).is_some() {
                            return Ok(Step::Retired);
                        }
                    }
                    if self.end_trial().is_none() && is_solved {
                        return Ok(Step::Exhausted);
                    }
                    let Some(option) = self.next_option(&mut skipped) else { return Ok(Step::Retired) };
                    self.trial = Some((option, self.deducer.live.trail().len()));
                    self.deducer.strength = PASSES[self.pass].0;
                    self.deducer.live.place(option);
                }
            }
            if !turn.spend((self.deducer.work() - before + skipped + 40) * DEDUCTION_COST) {
                return Ok(Step::Paused);
            }
        }
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_extend(&(&self.refuted, self.cursors, self.pass, self.fruitless), Vec::new()).ok()
    }
}
