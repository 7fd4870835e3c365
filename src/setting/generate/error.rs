//! Why puzzles cannot be made.

use super::{Difficulty, Symmetry};
use crate::engine::control::Limit;
use crate::model::{Clash, RulesError};
use crate::setting::explain::LARGEST_RATED_SIDE;

/// The largest side for levels above singles, where each hole tried costs a solve and few reach the level.
pub(super) const LARGEST_HARD_SIDE: usize = 225;
/// The largest side at which the regions of a jigsaw are filled, which takes a search.
pub(super) const LARGEST_JIGSAW_SIDE: usize = 36;

/// Why puzzles of some kind cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The share of blanks is not from 0 to 1.
    #[error("the share of blanks is a fraction from 0 to 1, such as 0.1 for 10%, not {0}")]
    NotAFraction(f64),
    /// A level above singles was asked of a grid of this side, which is at most 4.
    #[error("no {1}×{1} puzzle has the difficulty `{0}`: singles solve every one that has one solution")]
    TooSmall(Difficulty, usize),
    /// A level above singles was asked of a grid too large for it.
    #[error(
        "the difficulty `{0}` is out of reach above {LARGEST_HARD_SIDE}×{LARGEST_HARD_SIDE}; `singles` works at any size"
    )]
    TooLarge(Difficulty),
    /// The rules do not suit the shape.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// A Latin square has no boxes for its lines to cross.
    #[error("no Latin square has the difficulty `intersections`, which needs boxes")]
    NoIntersections,
    /// The side is too large for a full jigsaw to be searched for.
    #[error("a full jigsaw is out of reach above {LARGEST_JIGSAW_SIDE}×{LARGEST_JIGSAW_SIDE}; start from one")]
    NoFullGrid,
    /// The rules have no solution.
    #[error("no full grid of this size keeps these rules")]
    Unfillable,
    /// A range was asked of random holes.
    #[error("random holes take no range of clues or ratings")]
    RandomHoles,
    /// The range of clues holds no number that a puzzle can have.
    #[error(
        "that range of clues cannot be met: a puzzle with one solution has at least {fewest}, and here at most {most}"
    )]
    Clues {
        /// No puzzle with fewer has one solution.
        fewest: usize,
        /// The cells of the grid, or the clues of the puzzle to start from.
        most: usize,
    },
    /// The range of ratings holds no tenth of the scale.
    #[error("that range of ratings cannot be met: they run from 1.0 to 12.0, in tenths")]
    Ratings,
    /// A rating was asked of a grid too large for one.
    #[error("puzzles above {LARGEST_RATED_SIDE}×{LARGEST_RATED_SIDE} have no rating; ask for a difficulty")]
    TooLargeToRate,
    /// No number of clues in the range can be laid out under the symmetry.
    #[error("no number of clues in that range has the symmetry `{0}`")]
    AsymmetricClues(Symmetry),
    /// The puzzle to start from has no solution.
    #[error("there is no solution to start from")]
    NoSolution,
    /// Two givens of the puzzle to start from clash.
    #[error(transparent)]
    Invalid(#[from] Clash),
    /// The puzzle to start from has a second solution.
    #[error("the puzzle to start from has more than one solution")]
    NotUnique,
    /// The puzzle to start from has candidates in its cells.
    #[error("a puzzle with pencil marks cannot be dug")]
    PencilMarks,
    /// A puzzle takes this many mebibytes to make, which is more than there is.
    #[error("the memory limit leaves less than the {0} MB that a puzzle of this size takes to make")]
    Memory(usize),
    /// A limit came before there was a solution to start from.
    #[error(transparent)]
    GaveUp(#[from] Limit),
}
