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

/// Text that names no [`Shard`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write I/N with I from 1 to N, as in 2/8")]
#[non_exhaustive]
pub struct ShardError;

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, last: 0 };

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
        match text.split_once('/').map(|(number, count)| (number.parse::<u64>(), count.parse::<u64>())) {
            Some((Ok(number @ 1..), Ok(count))) if number <= count => Ok(Self { index: number - 1, last: count - 1 }),
            _ => Err(ShardError),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.last + 1)
    }
}
