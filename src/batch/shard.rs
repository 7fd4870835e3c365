//! One part of a batch, or of a puzzle, that is split between machines.

use std::{fmt, str::FromStr};

use crate::engine::control::Share;

/// Part `I` of `N`, written `2/8` and counted from 1. The default is the whole, `1/1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u64,
    count: u64,
}

/// Numbers or text that name no [`Shard`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write I/N with I from 1 to N, as in 2/8")]
#[non_exhaustive]
pub struct ShardError;

impl Shard {
    pub(super) const WHOLE: Self = Self { number: 1, count: 1 };

    /// Part `number` of `count`, counted from 1.
    pub fn new(number: u64, count: u64) -> Result<Self, ShardError> {
        if (1..=count).contains(&number) { Ok(Self { number, count }) } else { Err(ShardError) }
    }

    /// Things are dealt like cards, by their position from 0.
    pub(super) fn owns(self, position: u64) -> bool {
        self.count == 1 || position % self.count == self.number - 1
    }

    /// Its part of what is dealt after so many other things.
    pub(super) fn after(self, dealt: u64) -> Self {
        Self {
            number: if self.number > dealt { self.number - dealt } else { self.count - (dealt - self.number) },
            ..self
        }
    }

    /// Whether there are too few files to go round, so that the puzzles in them must be dealt instead.
    pub(super) fn splits_files(self, files: usize) -> bool {
        (files as u64) < self.count
    }

    pub(super) fn share(self) -> Share {
        Share { index: self.number as usize - 1, count: self.count as usize }
    }

    /// Sets the files of this `kind` of part apart from the others' in a folder that they share.
    pub(super) fn tag(self, kind: &str) -> String {
        format!("{kind}-{}-of-{}", self.number, self.count)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let (number, count) = text.split_once('/').ok_or(ShardError)?;
        Self::new(number.parse().or(Err(ShardError))?, count.parse().or(Err(ShardError))?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
