//! A part of an exhaustive search, and where to halve it.

use std::sync::Arc;

use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{Cover, Deducer, Strength};
use crate::engine::singles::Halt;

/// Deduction work spent on choosing where to halve a cube.
const LOOKAHEAD_WORK: u64 = 400_000;

/// The solutions that keep some assumptions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Cube {
    /// Options, each placed or ruled out.
    pub(crate) steps: Vec<(u32, bool)>,
    /// So many steps are the assumptions. The rest are the path of a depth-first search, which tries placing first:
    /// all that comes before that path has been searched.
    pub(crate) assumed: usize,
}

impl Cube {
    /// Assumes that an option is placed, and returns the half in which it is not. There must be no path.
    pub(crate) fn halve_at(&mut self, option: u32) -> Self {
        self.assumed += 1;
        let other = Self { steps: [self.steps.as_slice(), &[(option, false)]].concat(), assumed: self.assumed };
        self.steps.push((option, true));
        other
    }

    /// Assumes the path up to its first guess, and returns the other side of that, which is the largest that there is.
    pub(crate) fn halve_path(&mut self) -> Option<Self> {
        self.assumed += 1 + self.steps[self.assumed..].iter().position(|&(_, placed)| placed)?;
        let mut other = Self { steps: self.steps[..self.assumed].to_vec(), assumed: self.assumed };
        other.steps[self.assumed - 1].1 = false;
        Some(other)
    }

    /// Moves the path to the other side of the last guess in its first `taken` steps. False when there is none.
    pub(crate) fn move_on(&mut self, taken: usize) -> bool {
        let path = &mut self.steps[self.assumed..taken.max(self.assumed)];
        let Some(guess) = path.iter().rposition(|&(_, placed)| placed) else { return false };
        path[guess].1 = false;
        self.steps.truncate(self.assumed + guess + 1);
        true
    }
}

/// The option, from the tightest constraints, that removes most both when it is placed and when it is ruled out.
/// `None` if deductions settle the cube. It depends on the cover and the cube alone.
pub(crate) fn most_decisive_option(cube: &Cube, cover: &Arc<Cover>, budget: &Budget) -> Result<Option<u32>, Limit> {
    let mut deducer = Deducer::new(Arc::clone(cover), Strength::Intersections, budget)?;
    let holds = |deducer: &mut Deducer, steps: &[(u32, bool)]| {
        let is_possible = steps.iter().all(|&(option, placed)| deducer.live.assume(option, placed));
        match if is_possible { deducer.settle(budget) } else { Err(Halt::NoSolution) } {
            Err(Halt::GaveUp(limit)) => Err(limit),
            settled => Ok(settled.is_ok()),
        }
    };
    if !holds(&mut deducer, &cube.steps)? {
        return Ok(None);
    }
    let (start, work_limit, live) = (deducer.live.trail().len(), deducer.work() + LOOKAHEAD_WORK, &deducer.live);
    let fewest = live.counts().iter().copied().filter(|&count| count > 1).min();
    let tightest = cover.constraints().filter(|&constraint| Some(live.counts()[constraint as usize]) == fewest);
    let options: Vec<u32> = tightest.filter_map(|constraint| live.options_of(constraint).next()).collect();
    let mut best = None;
    for option in options {
        let mut score = 1;
        for placed in [true, false] {
            // A side that fails at once would leave one prover with nothing.
            score *= if holds(&mut deducer, &[(option, placed)])? { deducer.live.trail().len() - start } else { 0 };
            deducer.undo_to(start);
        }
        best = best.max(Some((score, option)));
        if deducer.work() >= work_limit {
            break;
        }
    }
    Ok(best.map(|(_, option)| option))
}
