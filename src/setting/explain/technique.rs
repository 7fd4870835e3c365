//! The ways of reasoning, and how hard a step is.

use std::fmt;

use strum::{IntoStaticStr, VariantArray};

/// A way of reasoning. It prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Technique {
    /// A cell has one candidate.
    NakedSingle,
    /// A symbol has one place in a house.
    HiddenSingle,
    /// A symbol's places in a box lie in one line, so it has no other place in that line.
    Pointing,
    /// A symbol's places in a line lie in one box, so it has no other place in that box.
    Claiming,
    /// Two cells of a house have only two symbols between them, so those have no other place in the house.
    NakedPair,
    /// Two symbols have only two places in a house, so those cells have no other candidates.
    HiddenPair,
    /// Like a naked pair, with three.
    NakedTriple,
    /// Like a hidden pair, with three.
    HiddenTriple,
    /// Like a naked pair, with four.
    NakedQuad,
    /// Like a hidden pair, with four.
    HiddenQuad,
    /// Pointing that leaves a hidden single, which is placed.
    DirectPointing,
    /// Claiming that leaves a hidden single, which is placed.
    DirectClaiming,
    /// A hidden pair that leaves a hidden single in its house, which is placed.
    DirectHiddenPair,
    /// Like a direct hidden pair, with three.
    DirectHiddenTriple,
    /// A symbol's places in two rows lie in two columns, or the other way round.
    XWing,
    /// Like an X-wing, with three.
    Swordfish,
    /// Like an X-wing, with four.
    Jellyfish,
    /// Two to four houses that each have two places, or groups of places, for one symbol, joined end to end.
    StrongLinks,
    /// Two cells of a house with two candidates each and three between them, and a cell with two of those.
    XyWing,
    /// Like an XY-wing, where one cell has all three.
    XyzWing,
    /// Three cells of a house with four symbols between them, and a cell with two of those.
    WxyzWing,
    /// A wing of five cells.
    VwxyzWing,
    /// A wing of six cells.
    UvwxyzWing,
    /// A wing of seven cells.
    TuvwxyzWing,
    /// Four cells cannot be left with two symbols that could trade places, if there is only one solution.
    UniqueRectangle,
    /// Like a unique rectangle, with six cells or more.
    UniqueLoop,
    /// A grid with one solution cannot be left with two candidates in each blank and two places for each symbol.
    BivalueUniversalGrave,
    /// Two cells cannot be filled so as to empty a cell that sees both.
    AlignedPairExclusion,
    /// Like aligned pair exclusion, with three.
    AlignedTripletExclusion,
    /// A chain that returns to its start, so that all its links hold in both directions.
    BidirectionalCycle,
    /// A chain by which a candidate rules itself out.
    ForcingChain,
    /// An assumption leads to a contradiction among the places of one symbol.
    Nishio,
    /// Chains from all the candidates of a cell agree.
    CellForcingChains,
    /// Chains from all the places of a symbol in a house agree.
    RegionForcingChains,
    /// Chains in which a link may rest on several before it.
    DynamicForcingChains,
    /// Dynamic chains in which a link may be an intersection, a pair or an X-wing.
    DynamicForcingChainsPlus,
    /// Dynamic chains in which a link may be proved by chains of its own.
    NestedForcingChains,
}

impl Technique {
    /// Every one.
    pub const ALL: &[Self] = Self::VARIANTS;
    /// Singles, intersections and subsets, which apply at any size. Easiest first.
    pub const BASIC: &[Self] = Self::ALL.split_at(10).0;

    /// Whether it starts from the candidates of cells, and not from the places of symbols.
    pub(super) fn is_naked(self) -> bool {
        matches!(self, Self::NakedSingle | Self::NakedPair | Self::NakedTriple | Self::NakedQuad)
    }

    /// The cells, symbols or lines of a subset or a fish.
    pub(super) fn subset_size(self) -> Option<usize> {
        match self {
            Self::NakedPair | Self::HiddenPair | Self::XWing => Some(2),
            Self::NakedTriple | Self::HiddenTriple | Self::Swordfish => Some(3),
            Self::NakedQuad | Self::HiddenQuad | Self::Jellyfish => Some(4),
            _ => None,
        }
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name: &str = self.into();
        if name.ends_with("wing") { f.pad(name) } else { f.pad(&name.replace('-', " ")) }
    }
}

/// A difficulty on Sudoku Explainer's scale, which runs from 1.0 to about 12, in tenths: `Score(72)` prints as 7.2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(pub u8);

impl Score {
    /// Above that of any step.
    pub const MAX: Self = Self(u8::MAX);
}

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        Self::from(score.0) / 10.0
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}
