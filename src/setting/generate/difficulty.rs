//! Levels of difficulty.

/// The hardest method that a puzzle needs: it is solved with this and those before, and not without this.
/// Levels are ordered from the easiest, and print as and parse from their names in lower case.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString, strum::VariantNames,
)]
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
