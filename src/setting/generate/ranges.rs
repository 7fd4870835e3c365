//! The ranges of clues and of ratings that a puzzle is asked to lie in.

use std::fmt;
use std::ops::RangeInclusive;

use super::digging::Digging;
use super::minimal::{INSTANT_UP_TO, is_unique};
use super::{GenerateError, Generator, thinning};
use crate::engine::control::Limit;
use crate::engine::rng::Rng;
use crate::model::Rules;
use crate::setting::explain::{LARGEST_RATED_SIDE, Score};

/// The ends of the scale, and the most that a puzzle which singles solve can rate.
pub(super) const SCALE: RangeInclusive<Score> = Score::from_tenths(10)..=Score::from_tenths(120);
const SINGLES: Score = Score::from_tenths(23);
/// How far a puzzle counts as missing if it is too hard, since its rating is not worked out.
const TOO_HARD: usize = 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Ranges {
    pub(super) clues: Option<RangeInclusive<usize>>,
    pub(super) rating: Option<RangeInclusive<Score>>,
}

impl Ranges {
    pub(super) fn are_set(&self) -> bool {
        self.clues.is_some() || self.rating.is_some()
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

    /// How many tenths too easy a puzzle is.
    pub(super) fn rating_miss(&self, digging: &Digging<'_>) -> Result<usize, Limit> {
        let Some(range) = &self.rating else { return Ok(0) };
        Ok(score(digging, *range.end())?
            .map_or(TOO_HARD, |score| range.start().tenths().saturating_sub(score.tenths()).into()))
    }

    /// Whether to rate the puzzle at every hole. A small one that is dug to the end is seldom too hard, unless even
    /// singles may be.
    pub(super) fn rates_each_hole(&self, side: usize) -> bool {
        self.rating.as_ref().is_some_and(|range| side > INSTANT_UP_TO || *range.end() < SINGLES)
    }

    /// Makes only the holes that leave a puzzle unique and not too hard. After the quick dig, it stops once in range.
    pub(super) fn dig_rated(&self, digging: &mut Digging<'_>, is_fresh: bool, rng: &mut Rng) -> Result<(), Limit> {
        let range = self.rating.clone().unwrap_or(SCALE);
        let allows_singles = *range.end() >= SINGLES;
        if allows_singles && is_fresh {
            thinning::dig_singles(digging, rng)?;
        }
        thinning::thin(digging, rng, |digging, _| {
            if is_unique(digging, &digging.puzzle, &digging.options())? != Some(true) {
                return Ok(None);
            }
            let is_last = |score| allows_singles && range.contains(&score) && digging.clues <= self.most_clues();
            Ok(score(digging, *range.end())?.map(is_last))
        })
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
            _ if self.rating.is_some() && shape.side() > LARGEST_RATED_SIDE => Err(GenerateError::TooLargeToRate),
            Some(_) if possible.is_empty() => Err(GenerateError::Clues { fewest, most }),
            Some(_) if !possible.any(|clues| symmetry.allows(shape, clues)) => {
                Err(GenerateError::AsymmetricClues(symmetry))
            }
            _ => Ok(()),
        }
    }
}

fn score(digging: &Digging<'_>, ceiling: Score) -> Result<Option<Score>, Limit> {
    digging.problem(&digging.puzzle).score_up_to(&digging.solution, ceiling, digging.budget)
}

impl fmt::Display for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.clues.iter().try_for_each(|clues| write!(f, "{}..{} clues", clues.start(), clues.end()))?;
        self.rating.iter().try_for_each(|rating| write!(f, " rated {}..{}", rating.start(), rating.end()))
    }
}
