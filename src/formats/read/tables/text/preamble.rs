//! What the lines above a puzzle say about it: its name, its boxes and its rules.

use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::tables::draft::Draft;
use crate::formats::read::tokens::marks::{Mark, Said};
use crate::formats::read::tokens::packed::trim_gaps;
use crate::formats::read::tokens::split;
use crate::formats::read::tokens::words;
use crate::model::{Rules, Shape};

#[derive(Default)]
pub(super) struct Preamble {
    title: Option<String>,
    /// The numbers of a size header.
    sizes: Vec<usize>,
    /// The rules of the puzzles that follow.
    said: Said,
    /// Whether those head the whole file, rather than one puzzle.
    is_said_of_all: bool,
    /// The number in a header such as `order 30`, which collections of Latin squares have.
    order: Option<usize>,
    has_puzzle_passed: bool,
    prose_lines: usize,
}

impl Preamble {
    pub(super) fn note_comment(&mut self, line: &[u8]) {
        let text = trim_gaps(line);
        let rules = text.split_at_checked(6).filter(|(word, _)| word.eq_ignore_ascii_case(b"rules:"));
        let mut said = Said::default();
        match rules {
            Some((_, rules)) => said.add_rules(rules),
            None => said.add(Mark::in_text(line)),
        }
        if said.mark.is_some() || said.prose.is_some() {
            if !std::mem::take(&mut self.has_puzzle_passed) {
                said.add(self.said.mark.take());
                said.prose = said.prose.or(self.said.prose.take());
            }
            self.said = said;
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
            false => self.is_said_of_all = self.said.mark.is_some(),
            true if !self.is_said_of_all => self.said = Said::default(),
            true => {}
        }
        self.note_comment(line);
        self.has_puzzle_passed = false;
        self.order = line.trim_ascii().strip_prefix(b"order ").and_then(sizes).and_then(|sizes| sizes.first().copied());
        let title = trim_gaps(line);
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
        let mut draft = draft?;
        draft.said.add(self.said.mark.clone());
        draft.said.prose = draft.said.prose.or_else(|| self.said.prose.clone());
        if self.order.take() == Some(draft.side) {
            draft.said.add(Some(Mark::Rules(Rules::Latin)));
        } else if is_grid {
            draft.name = title.filter(|title| draft.said.mark.as_ref().is_none_or(|mark| mark.title() != *title));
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
