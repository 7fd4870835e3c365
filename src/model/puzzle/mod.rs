//! A puzzle as people have it: a problem, and how it is presented.

mod format;
mod symbols;

use std::sync::Arc;

pub use format::{Format, UnknownName};
pub(crate) use symbols::Spelling;
pub use symbols::{FirstSymbol, Symbols};

use super::{Clash, Conditions, Grid, House, Problem, Rules};

/// What readers yield and writers take: a [`Problem`], its presentation, and any rules that could not be read.
///
/// Solve its [`problem`](Self::problem), since its givens alone may be those of another puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub(crate) grid: Grid,
    /// Its title, label or sheet.
    pub name: Option<String>,
    /// The alphabet that it is written in.
    pub symbols: Symbols,
    /// The output format closest to its input, or `csv` if it was not read.
    pub format: Format,
    pub(crate) declared: Declared,
    /// Absent for the plain classic puzzles of long lists, which keeps those small.
    pub(crate) details: Option<Box<Details>>,
}

/// The parts of its meaning that a puzzle's input stated, as against flags and inference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declared {
    pub(crate) boxes: bool,
    pub(crate) rules: bool,
    pub(crate) symbols: bool,
}

impl Declared {
    pub(crate) const ALL: Self = Self { boxes: true, rules: true, symbols: true };

    pub(crate) fn or(self, other: Self) -> Self {
        Self { boxes: self.boxes | other.boxes, rules: self.rules | other.rules, symbols: self.symbols | other.symbols }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Details {
    pub(crate) conditions: Conditions,
    pub(crate) unread: Option<String>,
    pub(crate) assumed: Vec<String>,
    /// The other fields of its row in a table.
    pub(crate) columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub(crate) heading: Arc<str>,
    pub(crate) value: String,
    /// Whether `value` is a number or the like in JSON's spelling, and no text.
    pub(crate) is_literal: bool,
}

impl From<Problem<'_>> for Puzzle {
    fn from(problem: Problem<'_>) -> Self {
        let unread = problem.unread_rules().map(str::to_owned);
        let (grid, conditions) = problem.into_parts();
        let details = Details { conditions, unread, ..Details::default() };
        let details = (details != Details::default()).then(|| Box::new(details));
        Self { grid, name: None, symbols: Symbols::default(), format: Format::Csv, declared: Declared::ALL, details }
    }
}

impl Puzzle {
    /// The givens with their rules and candidates.
    #[inline]
    pub fn problem(&self) -> Problem<'_> {
        match &self.details {
            None => Problem::from(&self.grid),
            Some(details) => Problem::under(details.conditions.clone(), &self.grid).doubting(self.unread_rules()),
        }
    }

    /// The cells, as numbers from 1.
    #[inline]
    pub fn givens(&self) -> &Grid {
        &self.grid
    }

    /// Its rules.
    #[inline]
    pub fn rules(&self) -> &Rules {
        self.details.as_ref().map_or(&Rules::Classic, |details| &details.conditions.rules)
    }

    /// Words that may state further rules, and were not understood. See [`Self::settle_rules`].
    #[inline]
    pub fn unread_rules(&self) -> Option<&str> {
        self.details.as_ref()?.unread.as_deref()
    }

    /// Its first clash in words. Rows and columns are checked before boxes, so one in a box means that they are sound.
    pub fn describe(&self, clash: &Clash) -> String {
        let is_open = matches!(clash.house, House::Box(_)) && !self.declared.rules && *self.rules() == Rules::Classic;
        let hint = if is_open { "; if it is a Latin square, without boxes, pass --rules latin" } else { "" };
        self.symbols.describe(clash) + hint
    }

    /// Each choice that was made between two readings, to be shown to the user. The wording may change.
    #[inline]
    pub fn assumed(&self) -> &[String] {
        self.details.as_ref().map_or(&[], |details| &details.assumed)
    }
}
