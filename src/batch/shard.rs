//! One part of a batch, or of a puzzle, that is split between machines.

use std::{fmt, str::FromStr};

use crate::engine::control::Share;

/// Part `I` of `N`, written `2/8` and counted from 1. The default is the whole, `1/1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shard {
    /// Both count from 0.
    index: u64,
    last: u64,
}

/// Numbers or text that name no [`Shard`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write I/N with I from 1 to N, as in 2/8")]
#[non_exhaustive]
pub struct ShardError;

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, last: 0 };

    /// Part `number` of `count`, counted from 1.
    pub fn new(number: u64, count: u64) -> Result<Self, ShardError> {
        (1..=count).contains(&number).then(|| Self { index: number - 1, last: count - 1 }).ok_or(ShardError)
    }

    /// Things are dealt like cards, by their position from 0.
    pub(super) fn owns(self, position: u64) -> bool {
        self.last == 0 || position % (self.last + 1) == self.index
    }

    /// Its part of the puzzles in the file at `position`, if there are too few `files` to deal them whole.
    pub(super) fn within_file(self, position: u64, files: usize) -> Option<Self> {
        let index = || self.index.checked_sub(position).unwrap_or_else(|| self.last + 1 - (position - self.index));
        (files as u64 <= self.last).then(|| Self { index: index(), ..self })
    }

    pub(super) fn share(self) -> Share {
        Share { index: self.index as usize, count: self.last as usize + 1 }
    }

    /// Sets the files of this `kind` of part apart from the others' in a folder that they share.
    pub(super) fn tag(self, kind: &str) -> String {
        format!("{kind}-{self}").replace('/', "-of-")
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
        write!(f, "{}/{}", self.index + 1, self.last + 1)
    }
}
