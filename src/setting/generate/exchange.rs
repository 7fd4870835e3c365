//! More holes for one symbol, by local search among the sets that hidden singles can fill in some order.
//!
//! Name each place of the symbol by its row. A blank cell is a *rival* while the three places that share its row, its
//! column and its box are all holes, and a hole is a hidden single once one of its houses has no rival.

use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::setting::sorted_set;

/// The places in the row, the column and the box of a blank.
type Blank = [u16; 3];

pub(super) struct Exchange {
    /// For each place, the blanks of its houses, and those of them that are rivals.
    blanks: Vec<Vec<Blank>>,
    rivals: Vec<Vec<Blank>>,
    holes: Vec<u16>,
    /// For each place: the rivals in each of its houses, and then 1 if it is a hole.
    counts: Vec<[u16; 4]>,
}

impl Exchange {
    /// Starts from `holes`, which hidden singles must be able to fill.
    pub(super) fn new(side: usize, blanks: impl Iterator<Item = Blank>, holes: &[usize]) -> Self {
        let lists = vec![Vec::new(); side];
        let mut all = Self { blanks: lists.clone(), rivals: lists, holes: Vec::new(), counts: vec![[0; 4]; side] };
        blanks.for_each(|blank| places_of(blank).for_each(|place| all.blanks[place].push(blank)));
        holes.iter().for_each(|&hole| all.open(hole as u16));
        all
    }

    /// Tries each other place once as a further hole. In each later sweep, a place may also take over from a hole.
    pub(super) fn holes_after(mut self, sweeps: usize, rng: &mut Rng, budget: &Budget) -> Result<Vec<usize>, Limit> {
        for sweep in 0..sweeps {
            for place in rng.permutation(0..self.counts.len()) {
                if self.counts[place][3] == 0 {
                    self.add(place as u16, sweep > 0, rng);
                }
            }
            budget.check()?;
        }
        Ok(self.holes.into_iter().map(usize::from).collect())
    }

    fn add(&mut self, place: u16, may_replace: bool, rng: &mut Rng) {
        self.open(place);
        let mut stuck = self.counts.clone();
        let singles = self.holes.iter().copied().filter(|&hole| stuck[usize::from(hole)][..3].contains(&0)).collect();
        if self.fills(place, singles, &mut stuck) {
            return;
        }
        let rivals = self.rivals[usize::from(place)].iter().filter(|&&rival| may_replace && is_rival(rival, &stuck));
        let mut near = sorted_set(rivals.flatten().copied().filter(|&other| other != place));
        rng.shuffle(&mut near);
        let makes_way = |&hole: &u16| self.fills(place, vec![hole], &mut stuck.clone());
        self.close(near.into_iter().find(makes_way).unwrap_or(place));
    }

    /// Fills some holes and the singles that follow, and says whether `goal` is among them. The rest then follow too.
    fn fills(&self, goal: u16, mut waiting: Vec<u16>, counts: &mut [[u16; 4]]) -> bool {
        while let Some(hole) = waiting.pop() {
            if hole == goal {
                return true;
            }
            if counts[usize::from(hole)][3] == 0 {
                continue;
            }
            for &rival in &self.rivals[usize::from(hole)] {
                let lost = u16::from(is_rival(rival, counts));
                for (kind, place) in rival.into_iter().enumerate() {
                    counts[usize::from(place)][kind] -= lost;
                    if (lost == 1) & (counts[usize::from(place)][kind] == 0) & (place != hole) {
                        waiting.push(place);
                    }
                }
            }
            counts[usize::from(hole)][3] = 0;
        }
        false
    }

    fn open(&mut self, hole: u16) {
        self.holes.push(hole);
        self.counts[usize::from(hole)][3] = 1;
        for &blank in &self.blanks[usize::from(hole)] {
            if is_rival(blank, &self.counts) {
                places_of(blank).for_each(|place| self.rivals[place].push(blank));
                (0..3).for_each(|kind| self.counts[usize::from(blank[kind])][kind] += 1);
            }
        }
    }

    fn close(&mut self, hole: u16) {
        self.holes.retain(|&other| other != hole);
        self.counts[usize::from(hole)][3] = 0;
        while let Some(&rival) = self.rivals[usize::from(hole)].last() {
            for place in places_of(rival) {
                let rivals = &mut self.rivals[place];
                rivals.iter().rposition(|&other| other == rival).map(|at| rivals.swap_remove(at));
            }
            (0..3).for_each(|kind| self.counts[usize::from(rival[kind])][kind] -= 1);
        }
    }
}

#[inline]
fn is_rival(blank: Blank, counts: &[[u16; 4]]) -> bool {
    blank.iter().fold(1, |all, &place| all & counts[usize::from(place)][3]) == 1
}

/// Each once. A blank may share its box and one line with the same place.
#[inline]
fn places_of([row, col, in_box]: Blank) -> impl Iterator<Item = usize> {
    [row, col, in_box].into_iter().take(if in_box == row || in_box == col { 2 } else { 3 }).map(usize::from)
}
