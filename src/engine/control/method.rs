//! The table of methods.

use std::fmt;
use std::str::FromStr;

/// What the end of a method's search shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proves {
    /// It only guesses.
    Nothing,
    NoSolution,
    /// It can tell when it has found every solution.
    Count,
}

macro_rules! methods {
    ($(#[doc = $doc:literal] $method:ident = $code:literal, $name:literal, $proves:ident;)*) => {
        /// A way of solving. It prints as, and parses from, its name in a report's `method` column.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = $doc] $method,)*
        }

        impl Method {
            /// Every method, from the lightest to the heaviest, as they compare.
            pub const ALL: &[Self] = &[$(Self::$method,)*];

            const fn row(self) -> (u8, &'static str, Proves) {
                match self {
                    $(Self::$method => ($code, $name, Proves::$proves),)*
                }
            }
        }
    };
}

// Checkpoints store the code, so one is never changed or used again. `solve::schedule` says when each method applies.
methods! {
    /// Naked and hidden singles.
    Singles = 0, "singles", NoSolution;
    /// Intersections and all-different filtering.
    Deductions = 1, "deductions", NoSolution;
    /// None: a checkpoint already held the answer.
    Checkpoint = 7, "checkpoint", NoSolution;
    /// Trying an option, deducing, and removing it on a contradiction.
    Probing = 9, "probing", Count;
    /// Depth-first search.
    Backtracking = 2, "backtracking", Count;
    /// The embedded SAT solver.
    ClauseLearning = 3, "clause-learning", Count;
    /// Reinforced belief propagation.
    Reinforcement = 8, "reinforcement", Nothing;
    /// Weighted annealing.
    Annealing = 4, "annealing", Nothing;
    /// Plain belief propagation. It is never run, and only named in what version 0.1 stored.
    BeliefPropagation = 5, "belief-propagation", Nothing;
    /// Completing a shuffled group table.
    Pattern = 10, "pattern", Nothing;
    /// Filling blank bands or stacks by matchings.
    Matching = 11, "matching", Nothing;
    /// Solving the small Latin squares of which a roped grid is made.
    Ropes = 13, "ropes", Nothing;
    /// Two-stage colouring.
    Colouring = 6, "colouring", Nothing;
    /// Choosing rows, and then solving stack by stack.
    Stacks = 12, "stacks", Nothing;
}

/// A name that no method has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a method: choose from {names}", names = Method::ALL.iter().map(|method| method.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownMethod(String);

impl Method {
    pub(crate) const fn code(self) -> u8 {
        self.row().0
    }

    pub(crate) fn from_code(code: u8) -> Option<Self> {
        Self::ALL.iter().copied().find(|method| method.code() == code)
    }

    pub(crate) fn name(self) -> &'static str {
        self.row().1
    }

    pub(crate) fn proves(self) -> Proves {
        self.row().2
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
