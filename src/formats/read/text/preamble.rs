//! What the lines above a puzzle say about it: its name, its boxes and its rules.

use super::{list, split};
use crate::formats::read::draft::Draft;
use crate::formats::read::{ReadError, limits, words};
use crate::grid::Shape;

#[derive(Default)]
pub(super) struct Preamble {
    title: Option<String>,
    /// The numbers of a size header.
    sizes: Vec<usize>,
    /// Why the puzzles that follow are not classic Sudoku.
    refusal: Option<ReadError>,
    /// Whether the refusal heads the whole file, rather than one puzzle.
    is_refusal_general: bool,
    has_puzzle_passed: bool,
    prose_lines: usize,
}

impl Preamble {
    pub(super) fn note_comment(&mut self, line: &[u8], number: usize) {
        if let Some(refusal) = words::other_rules(line) {
            self.refusal = Some(refusal.at_line(number));
            self.has_puzzle_passed = false;
        }
    }

    pub(super) fn note_text(&mut self, line: &[u8], number: usize) -> Result<(), ReadError> {
        self.prose_lines += 1;
        if self.prose_lines > limits::PROSE_LINES {
            return Err(limits::passed("lines of prose without a puzzle", limits::PROSE_LINES).at_line(number));
        }
        if let Some(sizes) = sizes(line).filter(|sizes| self.sizes.len() + sizes.len() <= 3) {
            self.sizes.extend(sizes);
            return Ok(());
        }
        match self.has_puzzle_passed {
            false => self.is_refusal_general = self.refusal.is_some(),
            true if !self.is_refusal_general => self.refusal = None,
            true => {}
        }
        self.has_puzzle_passed = false;
        self.note_comment(line, number);
        let title = list::trim_gaps(line);
        let is_table_heading = title.iter().filter(|byte| split::SEPARATORS.contains(byte)).count() >= 3;
        if !is_table_heading && !title.starts_with(b"sep=") && !title.starts_with(b"[") {
            self.title = words::name(title);
        }
        Ok(())
    }

    /// Applies the preamble to the puzzle that follows it. A title names a grid, but not the first line of a list.
    #[inline]
    pub(super) fn apply(&mut self, draft: Result<Draft, ReadError>, is_grid: bool) -> Result<Draft, ReadError> {
        (self.has_puzzle_passed, self.prose_lines) = (true, 0);
        let (title, sizes) = (self.title.take(), std::mem::take(&mut self.sizes));
        let mut draft = match (&self.refusal, draft) {
            (_, Err(error)) if error.is_final() => return Err(error),
            (Some(refusal), _) => return Err(refusal.clone()),
            (None, draft) => draft?,
        };
        if is_grid {
            draft.name = title;
        }
        let header = match sizes[..] {
            [rows, cols] if rows.checked_mul(cols) == Some(draft.side) => Shape::new(rows, cols).ok(),
            [side, rows, cols] if rows.checked_mul(cols) == Some(side) => Shape::new(rows, cols).ok(),
            _ => None,
        };
        draft.stated_shape = match (draft.stated_shape, header) {
            // Programs differ on which number comes first, so borders know better.
            (Some(drawn), Some(header)) if drawn.side() == header.side() => Some(drawn),
            (drawn, header) => header.or(drawn),
        };
        Ok(draft)
    }
}

/// The numbers of a line such as `5`, `3x4` or `12 3 4`.
fn sizes(line: &[u8]) -> Option<Vec<usize>> {
    let numbers = split::groups(split::without_comment(line), b" \t,;xX\"").take(4);
    numbers.map(|number| str::from_utf8(number).ok()?.parse().ok()).collect()
}
