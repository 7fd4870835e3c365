//! Why puzzles cannot be made.

use super::difficulty::Difficulty;
use crate::engine::control::Limit;
use crate::model::{Clash, RulesError};

/// The largest side for levels above singles, where each hole tried costs a solve and few reach the level.
pub(super) const LARGEST_HARD_SIDE: usize = 225;
/// The largest side at which a full grid with windows or regions is searched for.
pub(super) const LARGEST_SEARCHED_SIDE: usize = 36;

/// Why puzzles of some kind cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The share of blanks is not from 0 to 1.
    #[error("the share of blanks is a fraction from 0 to 1, such as 0.1 for 10%, not {0}")]
    NotAFraction(f64),
    /// A level above singles was asked of a 4×4 grid.
    #[error("no 4×4 puzzle has the difficulty `{0}`: singles solve every one that has one solution")]
    TooSmall(Difficulty),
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
    /// A full grid under these rules would have to be searched for, and the side is too large for that.
    #[error(
        "a full Windoku or jigsaw is out of reach above {LARGEST_SEARCHED_SIDE}×{LARGEST_SEARCHED_SIDE}; start from one"
    )]
    NoFullGrid,
    /// The rules, or the puzzle to start from, have no solution.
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
    /// A limit came before there was a solution to start from.
    #[error(transparent)]
    GaveUp(#[from] Limit),
}
