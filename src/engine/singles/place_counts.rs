//! The places of one symbol in one band or stack, counted by line and by box together.

use super::kernels::{SPARE, list_ones};

/// With more lines than this lacking a symbol, stopping at the second place of each beats counting them all.
const CROWDED: usize = 24;

/// The lines of a group that lack a symbol, and the words of crossing lines whose box does.
pub(super) struct PlaceCounts {
    lines: Vec<u32>,
    line_counts: Vec<u32>,
    open_lines: usize,
    words: Vec<u32>,
    word_counts: Vec<u32>,
    open_words: usize,
}

impl PlaceCounts {
    pub(super) fn new(lines: usize, words: usize) -> Self {
        let (lines, words) = (lines.max(CROWDED) + SPARE, words + SPARE);
        Self {
            lines: vec![0; lines],
            line_counts: vec![0; lines],
            open_lines: 0,
            words: vec![0; words],
            word_counts: vec![0; words],
            open_words: 0,
        }
    }

    /// Lists the open lines and boxes. Unless they are crowded, also counts their places and returns true.
    ///
    /// `blanks` has a set for each line of the group, and `places` the crossing lines that lack the symbol.
    #[inline(always)]
    pub(super) fn count(&mut self, lacking: &[u64], open_boxes: &[u64], blanks: &[u64], places: &[u64]) -> bool {
        self.open_lines = list_ones(lacking, &mut self.lines);
        self.open_words = list_ones(open_boxes, &mut self.words);
        if self.open_lines > CROWDED {
            return false;
        }
        self.line_counts[..CROWDED].fill(0);
        // Always eight words at a time, the spare ones with no places, so that the inner loop has no branch.
        let last = places.len() - 1;
        for first in (0..self.open_words).step_by(SPARE) {
            let (mut words, mut masks, mut in_words) = ([0; SPARE], [0; SPARE], [0; SPARE]);
            for (lane, &word) in self.words[first..first + SPARE].iter().enumerate() {
                words[lane] = (word as usize).min(last);
                masks[lane] = places[words[lane]] & u64::from(first + lane < self.open_words).wrapping_neg();
            }
            for (&line, in_line) in self.lines[..self.open_lines].iter().zip(&mut self.line_counts) {
                let blanks = &blanks[line as usize * places.len()..][..places.len()];
                for lane in 0..SPARE {
                    let count = (blanks[words[lane]] & masks[lane]).count_ones();
                    in_words[lane] += count;
                    *in_line += count;
                }
            }
            self.word_counts[first..first + SPARE].copy_from_slice(&in_words);
        }
        true
    }

    /// Each open line, counted from the first of the group, with its places.
    #[inline(always)]
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, u32)> {
        self.lines[..self.open_lines].iter().zip(&self.line_counts).map(|(&line, &count)| (line as usize, count))
    }

    /// The crossing group of each open box, with its places. It merges the words of a box, so call it once.
    #[inline(always)]
    pub(super) fn boxes(&mut self, words_per_box: usize) -> impl Iterator<Item = (usize, u32)> {
        if words_per_box > 1 {
            self.open_words /= words_per_box;
            for index in 0..self.open_words {
                self.words[index] = self.words[index * words_per_box] / words_per_box as u32;
                self.word_counts[index] = self.word_counts[index * words_per_box..][..words_per_box].iter().sum();
            }
        }
        self.words[..self.open_words].iter().zip(&self.word_counts).map(|(&group, &count)| (group as usize, count))
    }
}
