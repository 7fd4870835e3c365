//! The table of methods.

use std::str::FromStr;

use strum::{Display, FromRepr, IntoStaticStr, VariantArray};

/// A way of solving. It prints as, and parses from, its name in a report's `method` column.
// Checkpoints store the number, so one is never changed or used again. `solve::schedule` says when each applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, FromRepr, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Naked and hidden singles.
    Singles = 0,
    /// Intersections and all-different filtering.
    Deductions = 1,
    /// None: a checkpoint already held the answer.
    Checkpoint = 7,
    /// Trying an option, deducing, and removing it on a contradiction.
    Probing = 9,
    /// Depth-first search.
    Backtracking = 2,
    /// The embedded SAT solver.
    ClauseLearning = 3,
    /// Reinforced belief propagation.
    Reinforcement = 8,
    /// Weighted annealing.
    Annealing = 4,
    /// Plain belief propagation. It is never run, and only named in what version 0.1 stored.
    BeliefPropagation = 5,
    /// Completing a shuffled group table.
    Pattern = 10,
    /// Filling blank bands or stacks by matchings.
    Matching = 11,
    /// Solving the small Latin squares of which a roped grid is made.
    Ropes = 13,
    /// Two-stage colouring.
    Colouring = 6,
    /// Choosing rows, and then solving stack by stack.
    Stacks = 12,
}

/// A name that no method has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a method: choose from {names}", names = Method::ALL.iter().map(|method| method.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownMethod(String);

impl Method {
    /// Every method, from the lightest to the heaviest.
    pub const ALL: &[Self] = Self::VARIANTS;

    pub(crate) const fn code(self) -> u8 {
        self as u8
    }

    pub(crate) fn from_code(code: u8) -> Option<Self> {
        Self::from_repr(code.into())
    }

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it can tell when it has found every solution.
    pub(crate) fn can_count(self) -> bool {
        matches!(self, Self::Probing | Self::Backtracking | Self::ClauseLearning)
    }

    /// Whether the end of its search shows nothing, not even that there is no solution.
    pub(crate) fn only_guesses(self) -> bool {
        !self.can_count() && !matches!(self, Self::Singles | Self::Deductions | Self::Checkpoint)
    }
}

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(text: &str) -> Result<Self, UnknownMethod> {
        let is_named = |method: &Self| method.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.iter().copied().find(is_named).ok_or_else(|| UnknownMethod(text.to_owned()))
    }
}
