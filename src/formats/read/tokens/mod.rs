//! What a line holds: cells, a whole puzzle in one word, or words about puzzles.

pub(super) mod numbers;
pub(super) mod packed;
pub(super) mod said;
pub(super) mod sides;
pub(super) mod split;
pub(super) mod token;
pub(super) mod variants;
pub(super) mod words;

pub(super) use said::{Said, SaidRules};
pub(super) use split::{Field, Kind, Split};
pub(super) use token::{DOT, EMPTY, Token};
pub(super) use variants::Variant;
pub(super) use words::Role;
