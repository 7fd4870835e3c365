//! Levels of difficulty.

use std::fmt;

/// The hardest method that a puzzle needs: it is solved with this and those before, and not without this.
/// Levels are ordered from the easiest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Singles => "singles",
            Self::Intersections => "intersections",
            Self::Subsets => "subsets",
            Self::Search => "search",
        })
    }
}
