//! The names of the methods.

use std::fmt;
use std::str::FromStr;

/// A way of solving. It prints as, and parses from, its name in a report's `method` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Naked and hidden singles.
    Singles,
    /// Intersections and all-different filtering.
    Deductions,
    /// None: a checkpoint already held the answer.
    Checkpoint,
    /// Depth-first search.
    Backtracking,
    /// The embedded SAT solver.
    ClauseLearning,
    /// Reinforced belief propagation.
    Reinforcement,
    /// Weighted annealing.
    Annealing,
    /// Belief propagation.
    BeliefPropagation,
    /// Two-stage colouring.
    Colouring,
    /// Trying an option, deducing, and removing it on a contradiction.
    Probing,
    /// Completing a shuffled group table.
    Pattern,
    /// Filling blank bands or stacks by matchings.
    Matching,
    /// Choosing rows, and then solving stack by stack.
    Stacks,
}

/// A name that no method has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a method: choose from {names}", names = Method::ALL.iter().map(|method| method.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownMethod(String);

impl Method {
    /// Every method, from the lightest to the heaviest.
    pub const ALL: &[Self] = &[
        Self::Singles,
        Self::Deductions,
        Self::Checkpoint,
        Self::Probing,
        Self::Backtracking,
        Self::ClauseLearning,
        Self::Reinforcement,
        Self::Annealing,
        Self::BeliefPropagation,
        Self::Pattern,
        Self::Matching,
        Self::Colouring,
        Self::Stacks,
    ];

    pub(crate) fn heavier(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |method| Self::ALL.iter().position(|listed| listed == method))
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Singles => "singles",
            Self::Deductions => "deductions",
            Self::Checkpoint => "checkpoint",
            Self::Backtracking => "backtracking",
            Self::ClauseLearning => "clause-learning",
            Self::Reinforcement => "reinforcement",
            Self::Annealing => "annealing",
            Self::BeliefPropagation => "belief-propagation",
            Self::Colouring => "colouring",
            Self::Probing => "probing",
            Self::Pattern => "pattern",
            Self::Matching => "matching",
            Self::Stacks => "stacks",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(text: &str) -> Result<Self, UnknownMethod> {
        let is_named = |method: &Self| method.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.iter().copied().find(is_named).ok_or_else(|| UnknownMethod(text.to_owned()))
    }
}
