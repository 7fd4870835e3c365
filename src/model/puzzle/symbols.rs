//! How a puzzle spells its symbols.

use std::str::FromStr;

use super::format::{UnknownName, by_name};
use crate::model::Clash;

/// The symbol that comes first in a puzzle's alphabet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FirstSymbol {
    /// `0` is a symbol, as in `0-F`.
    Zero,
    /// `0` is a blank, as in `1-9` or `1-9A-G`.
    #[default]
    One,
    /// Letters alone, as in `A-Y`.
    A,
}

impl FirstSymbol {
    /// Its value as a base-36 digit.
    pub(crate) fn digit(self) -> u32 {
        match self {
            Self::Zero => 0,
            Self::One => 1,
            Self::A => 10,
        }
    }
}

impl FromStr for FirstSymbol {
    type Err = UnknownName;

    fn from_str(word: &str) -> Result<Self, UnknownName> {
        by_name(word, &[("0", Self::Zero), ("1", Self::One), ("A", Self::A)])
    }
}

/// How symbols past 9 are spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Spelling {
    #[default]
    Decimal,
    Uppercase,
    Lowercase,
}

/// The alphabet that a puzzle came in, so that its answer can go back in the same. The default is numbers from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbols {
    pub(crate) first: FirstSymbol,
    pub(crate) spelling: Spelling,
}

impl Symbols {
    /// The text for a cell of a [`Grid`](crate::Grid), which is `.` for a blank.
    pub fn label(self, symbol: u16) -> String {
        match self.character(symbol) {
            Some(character) if symbol == 0 || self.spelling != Spelling::Decimal => character.into(),
            _ => (u32::from(symbol) + self.first.digit().min(1) - 1).to_string(),
        }
    }

    /// A clash in words, with its symbol in this alphabet.
    pub fn describe(self, clash: &Clash) -> String {
        clash.in_words(&self.label(clash.symbol))
    }

    /// This alphabet, or numbers from 1 if its letters run out before `side`.
    pub(crate) fn reaching(self, side: usize) -> Self {
        if self.spelling == Spelling::Decimal || self.character(side as u16).is_some() { self } else { Self::default() }
    }

    /// A cell as one character, if the alphabet reaches that far.
    pub(crate) fn character(self, symbol: u16) -> Option<char> {
        if symbol == 0 {
            return Some('.');
        }
        let lowercase = char::from_digit(u32::from(symbol) - 1 + self.first.digit(), 36)?;
        Some(if self.spelling == Spelling::Lowercase { lowercase } else { lowercase.to_ascii_uppercase() })
    }
}
