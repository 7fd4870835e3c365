//! Digging to a level, with a solve for each hole that grades the puzzle and proves its solution unique.

use std::sync::Arc;

use strum::{EnumString, VariantNames};

use super::digging::Digging;
use super::singles::RANDOM_ORDER_UP_TO;
use super::under;
use crate::engine::control::{Limit, Options};
use crate::engine::cover::{CELL, Cover, Deducer, Strength};
use crate::engine::rng::Rng;
use crate::engine::singles::Halt;
use crate::model::Placement;

/// The hardest method that a puzzle needs: it is solved with this and those before, and not without this.
/// Levels are ordered from the easiest, and print as and parse from their names in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Difficulty {
    /// Naked and hidden singles.
    Singles,
    /// Pointing and claiming.
    Intersections,
    /// Naked and hidden pairs, triples and quads.
    Subsets,
    /// Trial and error: the methods before it run out, even with subsets of any size.
    Search,
}

impl Digging<'_> {
    /// Makes the holes for which methods up to `level` prove that the solution is still unique. A large puzzle is left
    /// as soon as it has that level and few enough clues.
    pub(super) fn dig_to_level(&mut self, level: Difficulty, rng: &mut Rng) -> Result<(), Limit> {
        let (is_large, (_, most)) = (self.shape().side() > RANDOM_ORDER_UP_TO, self.generator.clue_range());
        if self.is_fresh {
            self.dig_singles(rng)?;
        }
        self.thin(rng, &|digging, first| {
            Ok(digging.grade(Some(first), level)?.map(|grade| is_large && grade == level && digging.clues <= most))
        })
    }

    /// The level of a puzzle that had one solution before it lost an orbit, if methods up to `level` prove that it
    /// still has. One that needs a subset of more than four lies between two levels.
    pub(super) fn grade(&self, lost: Option<u32>, level: Difficulty) -> Result<Option<Difficulty>, Limit> {
        let (budget, (grid, board)) = (&self.budget, self.after_singles()?);
        if board.blanks() == 0 {
            return Ok(Some(Difficulty::Singles));
        }
        let problem = under(&self.generator.rules, &grid);
        let cover = Arc::new(Cover::new(&grid, &board, problem.conditions(), budget)?);
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Singles, budget)?;
        let is_consistent = |deducer: &mut Deducer| match deducer.settle(budget) {
            Err(Halt::GaveUp(limit)) => Err(limit),
            settled => Ok(settled.is_ok()),
        };
        for (strength, grade) in [
            (Strength::Singles, Difficulty::Singles),
            (Strength::Intersections, Difficulty::Intersections),
            (Strength::Subsets, Difficulty::Subsets),
        ] {
            deducer.strength = strength;
            let is_solved = is_consistent(&mut deducer)? && deducer.live.placed().count() == cover.cells();
            if is_solved || level == grade {
                let quads_do = || problem.basic_steps(&Options::default()).is_ok_and(|mut it| it.level().is_some());
                return Ok((is_solved && (grade != Difficulty::Subsets || quads_do())).then_some(grade));
            }
        }
        // A second solution would have to differ at a lost clue. Unlike a full search, trying only the other symbols
        // there takes bounded time at any size.
        let (fixpoint, lost) = (deducer.live.trail().len(), lost.into_iter().flat_map(|first| self.orbit(first)));
        let clues = lost.map(|at| Placement::new(self.shape().cell_at(at), self.solution.cells()[at]));
        for clue in clues.filter_map(|clue| cover.option_for(clue)) {
            let options = deducer.live.options_of(cover.options()[clue as usize][CELL]);
            for rival in Vec::from_iter(options.filter(|&option| option != clue)) {
                deducer.live.place(rival);
                if is_consistent(&mut deducer)? {
                    return Ok(None);
                }
                deducer.undo_to(fixpoint);
            }
        }
        Ok(Some(Difficulty::Search))
    }
}
