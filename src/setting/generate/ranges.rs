//! The ranges of clues that a puzzle is asked to lie in.

use std::fmt;
use std::ops::RangeInclusive;

use super::digging::Digging;
use super::{GenerateError, Generator};
use crate::engine::rng::Rng;
use crate::model::Rules;

#[derive(Clone, Debug, Default)]
pub(super) struct Ranges {
    pub(super) clues: Option<RangeInclusive<usize>>,
}

impl Ranges {
    pub(super) fn are_set(&self) -> bool {
        self.clues.is_some()
    }

    pub(super) fn most_clues(&self) -> usize {
        self.clues.as_ref().map_or(usize::MAX, |clues| *clues.end())
    }

    pub(super) fn fewest_clues(&self) -> usize {
        self.clues.as_ref().map_or(0, |clues| *clues.start())
    }

    /// Where to stop digging, so that a series spreads over the range. A range with no upper end asks for its lower.
    pub(super) fn floor(&self, area: usize, rng: &mut Rng) -> usize {
        let spread = if self.most_clues() < area { self.most_clues() - self.fewest_clues() } else { 0 };
        self.fewest_clues() + rng.below(spread + 1)
    }

    /// How many clues too many or too few a puzzle has.
    pub(super) fn clue_miss(&self, digging: &Digging<'_>) -> usize {
        digging.clues.saturating_sub(self.most_clues()) + self.fewest_clues().saturating_sub(digging.clues)
    }

    /// Refuses what no puzzle of a generator can meet.
    pub(super) fn check(&self, generator: &Generator) -> Result<(), GenerateError> {
        let (shape, symmetry) = (generator.shape, generator.symmetry);
        // With two symbols absent, they could change places. The others were found by exhaustive search.
        let fewest = match shape.side() {
            side @ (4 | 6 | 9) if generator.rules == Rules::Classic => [4, 8, 17][side / 3 - 1],
            side => side - 1,
        };
        let most = shape.area() - generator.start.as_ref().map_or(0, |start| start.0.blanks());
        let mut possible = self.fewest_clues().max(fewest)..=self.most_clues().min(most);
        match &self.clues {
            Some(_) if possible.is_empty() => Err(GenerateError::Clues { fewest, most }),
            Some(_) if !possible.any(|clues| symmetry.allows(shape, clues)) => {
                Err(GenerateError::AsymmetricClues(symmetry))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.clues.iter().try_for_each(|clues| write!(f, "{}..{} clues", clues.start(), clues.end()))
    }
}
