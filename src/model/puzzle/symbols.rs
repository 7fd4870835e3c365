//! How a puzzle spells its symbols.

use strum::{EnumString, VariantNames};

use super::UnknownName;
use crate::model::Clash;

/// The symbol that comes first in a puzzle's alphabet, with its value as a base-36 digit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, VariantNames)]
#[strum(ascii_case_insensitive, parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[non_exhaustive]
pub enum FirstSymbol {
    /// `0` is a symbol, as in `0-F`.
    #[strum(to_string = "0")]
    Zero = 0,
    /// `0` is a blank, as in `1-9` or `1-9A-G`.
    #[default]
    #[strum(to_string = "1")]
    One = 1,
    /// Letters alone, as in `A-Y`.
    A = 10,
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
            _ => (u32::from(symbol) + (self.first as u32).min(1) - 1).to_string(),
        }
    }

    /// A clash in words, with its symbol in this alphabet.
    pub fn describe(self, clash: &Clash) -> String {
        clash.in_words(&self.label(clash.symbol))
    }

    /// The first and the last symbol, as in `0-F`.
    pub(crate) fn range(self, side: usize) -> String {
        format!("{}-{}", self.label(1), self.label(side as u16))
    }

    /// The inverse of [`Self::range`].
    pub(crate) fn of_range(range: &str) -> Option<Self> {
        let (first, last) = range.split_once('-')?;
        let spelling = match last.trim().as_bytes() {
            [b'a'..=b'z'] => Spelling::Lowercase,
            [b'A'..=b'Z'] => Spelling::Uppercase,
            _ => last.trim().parse::<u16>().ok().map(|_| Spelling::Decimal)?,
        };
        let first = first.trim().parse().ok()?;
        (first != FirstSymbol::A || spelling != Spelling::Decimal).then_some(Self { first, spelling })
    }

    /// The inverse of [`Self::label`], for a symbol in either spelling.
    pub(crate) fn symbol(self, label: &str) -> Option<u16> {
        let place = match label.parse::<u32>() {
            Ok(number) => number.checked_sub((self.first as u32).min(1)),
            Err(_) => label.parse::<char>().ok()?.to_digit(36)?.checked_sub(self.first as u32),
        };
        u16::try_from(place?).ok()?.checked_add(1)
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
        let lowercase = char::from_digit(u32::from(symbol) - 1 + self.first as u32, 36)?;
        Some(if self.spelling == Spelling::Lowercase { lowercase } else { lowercase.to_ascii_uppercase() })
    }
}
