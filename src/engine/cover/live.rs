//! The options of a cover that are still possible, with undo and singles.

use std::sync::Arc;

use super::{Cover, NONE};

/// A constraint that cannot be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conflict(pub(crate) u32);

/// Removal is the only change: an option counts as placed once it is alone in its constraints.
pub(crate) struct Live {
    cover: Arc<Cover>,
    alive: Vec<bool>,
    counts: Vec<u32>,
    /// Removed options in order. It is the undo log, and tells the other deductions what changed.
    trail: Vec<u32>,
    /// Constraints whose count fell below 2 and whose consequences are not yet drawn.
    singles: Vec<u32>,
}

impl Live {
    pub(crate) fn new(cover: Arc<Cover>) -> Self {
        let counts: Vec<u32> = cover.constraints().map(|constraint| cover.members(constraint).len() as u32).collect();
        let singles = cover.constraints().filter(|&constraint| counts[constraint as usize] < 2).collect();
        Self { alive: vec![true; cover.options().len()], cover, counts, trail: Vec::new(), singles }
    }

    #[inline]
    pub(crate) fn cover(&self) -> &Arc<Cover> {
        &self.cover
    }

    #[inline]
    pub(crate) fn is_alive(&self, option: u32) -> bool {
        self.alive[option as usize]
    }

    /// The number of live options of each constraint.
    #[inline]
    pub(crate) fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// Whether a constraint still has a choice.
    #[inline]
    pub(crate) fn is_open(&self, constraint: u32) -> bool {
        self.counts[constraint as usize] > 1
    }

    #[inline]
    pub(crate) fn options_of(&self, constraint: u32) -> impl Iterator<Item = u32> {
        self.cover.members(constraint).iter().copied().filter(|&option| self.is_alive(option))
    }

    /// The option of each cell that has only one left.
    pub(crate) fn placed(&self) -> impl Iterator<Item = u32> {
        let closed = (0..self.cover.cells() as u32).filter(|&cell| !self.is_open(cell));
        closed.filter_map(|cell| self.options_of(cell).next())
    }

    #[inline]
    pub(crate) fn trail(&self) -> &[u32] {
        &self.trail
    }

    /// Removes an option, unless it is gone already.
    #[inline]
    pub(crate) fn remove(&mut self, option: u32) {
        if std::mem::replace(&mut self.alive[option as usize], false) {
            self.trail.push(option);
            let mut discount = |constraint: u32| {
                self.counts[constraint as usize] -= 1;
                if self.counts[constraint as usize] < 2 {
                    self.singles.push(constraint);
                }
            };
            self.cover.options[option as usize].iter().for_each(|&constraint| discount(constraint));
            self.cover.extras_of(option).for_each(discount);
        }
    }

    /// Removes the options of a constraint for which `keep` is false.
    #[inline]
    pub(crate) fn retain(&mut self, constraint: u32, keep: impl Fn(&Self, u32) -> bool) {
        for index in self.cover.starts[constraint as usize]..self.cover.starts[constraint as usize + 1] {
            let option = self.cover.members[index as usize];
            if self.is_alive(option) && !keep(self, option) {
                self.remove(option);
            }
        }
    }

    /// Removes the rivals of a live option.
    #[inline]
    pub(crate) fn place(&mut self, option: u32) {
        for constraint in self.cover.by_kind(option) {
            if constraint != NONE && self.is_open(constraint) {
                self.retain(constraint, |_, other| other == option);
            }
        }
    }

    /// Places an option or rules it out. False if it was to be placed and is gone.
    pub(crate) fn assume(&mut self, option: u32, placed: bool) -> bool {
        match (placed, self.is_alive(option)) {
            (true, false) => return false,
            (true, true) => self.place(option),
            (false, _) => self.remove(option),
        }
        true
    }

    /// Draws the consequences of one pending single, and says whether there was one.
    #[inline]
    pub(super) fn place_next_single(&mut self) -> Result<bool, Conflict> {
        let Some(constraint) = self.singles.pop() else { return Ok(false) };
        let option = self.options_of(constraint).next().ok_or(Conflict(constraint))?;
        self.place(option);
        Ok(true)
    }

    /// Restores the options removed since the trail had this length, when no single was pending.
    pub(super) fn undo_to(&mut self, length: usize) {
        self.singles.clear();
        for option in self.trail.drain(length..) {
            self.alive[option as usize] = true;
            self.cover.options()[option as usize].iter().for_each(|&constraint| self.counts[constraint as usize] += 1);
            self.cover.extras_of(option).for_each(|constraint| self.counts[constraint as usize] += 1);
        }
    }
}
