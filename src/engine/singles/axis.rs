//! How the rows or the columns of a grid map onto bits.
//!
//! Each box is padded to whole words, so "only the boxes that lack this symbol" selects words, not bits:
//!
//! ```text
//! box 60 wide    | word 0: lines 0-59 | word 1: lines 60-119 | ...
//! box 100 wide   | word 0: lines 0-63 | word 1: lines 64-99  | word 2: lines 100-163 | ...
//! ```

use std::ops::Range;

use super::kernels::Ones;

/// The rows or the columns. A *group* is the lines that pass through the same boxes: a band or a stack.
pub(super) struct Axis {
    pub(super) groups: usize,
    pub(super) lines_per_group: usize,
    pub(super) words_per_group: usize,
    group_of: Vec<u16>,
    first_line_of_word: Vec<u16>,
}

impl Axis {
    pub(super) fn new(groups: usize, lines_per_group: usize) -> Self {
        let starts = |group: usize| (group * lines_per_group..(group + 1) * lines_per_group).step_by(64);
        let side = groups * lines_per_group;
        Self {
            groups,
            lines_per_group,
            words_per_group: lines_per_group.div_ceil(64),
            group_of: (0..groups as u16).flat_map(|group| std::iter::repeat_n(group, lines_per_group)).collect(),
            first_line_of_word: (0..groups).flat_map(starts).chain([side]).map(|line| line as u16).collect(),
        }
    }

    #[inline(always)]
    pub(super) fn words(&self) -> usize {
        self.groups * self.words_per_group
    }

    #[inline(always)]
    pub(super) fn group_of(&self, line: usize) -> usize {
        self.group_of[line].into()
    }

    #[inline(always)]
    pub(super) fn bit_of(&self, line: usize) -> usize {
        line + self.group_of(line) * (self.words_per_group * 64 - self.lines_per_group)
    }

    /// The inverse of [`Self::bit_of`].
    #[inline(always)]
    pub(super) fn line_of(&self, bit: u32) -> u16 {
        self.first_line_of_word[bit as usize / 64] + bit as u16 % 64
    }

    #[inline(always)]
    pub(super) fn first_line_of(&self, word: usize) -> usize {
        self.first_line_of_word[word].into()
    }

    #[inline(always)]
    pub(super) fn group_of_word(&self, word: usize) -> usize {
        if self.words_per_group == 1 { word } else { word / self.words_per_group }
    }

    #[inline(always)]
    pub(super) fn lines_of(&self, word: usize) -> Range<usize> {
        self.first_line_of(word)..self.first_line_of(word + 1)
    }

    pub(super) fn word_lengths(&self) -> Vec<usize> {
        (0..self.words()).map(|word| self.lines_of(word).len()).collect()
    }

    #[inline(always)]
    pub(super) fn lines_in(&self, set: &[u64]) -> impl Iterator<Item = usize> {
        set.iter()
            .zip(&self.first_line_of_word)
            .flat_map(|(&bits, &first)| Ones(bits).map(move |bit| usize::from(first) + bit))
    }

    #[inline(always)]
    pub(super) fn words_of(&self, group: usize) -> Range<usize> {
        group * self.words_per_group..(group + 1) * self.words_per_group
    }
}
