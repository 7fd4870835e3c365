//! What the lines above a puzzle say about it, and about those that follow.

use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::tables::draft::Draft;
use crate::formats::read::tokens::packed::trim_gaps;
use crate::formats::read::tokens::said::{Said, SaidRules};
use crate::formats::read::tokens::variants::{Variant, has_call};
use crate::formats::read::tokens::{split, words};
use crate::model::{Rules, Shape};

#[derive(Default)]
pub(super) struct Preamble {
    /// The lines since the last puzzle, if there are any.
    fresh: Option<Block>,
    /// What earlier lines said, until it is said anew.
    standing: Option<Said>,
    /// Whether its rules head the whole file. Otherwise the next title ends those that were understood.
    is_said_of_all: bool,
}

#[derive(Default)]
struct Block {
    said: Said,
    title: Option<String>,
    /// The numbers of a size header.
    sizes: Vec<usize>,
    /// The number in a header such as `order 30`, which collections of Latin squares have.
    order: Option<usize>,
    /// The latest line that declared rules, and the lines of code after it.
    declaration: Option<(Vec<u8>, usize)>,
    /// Whether a title follows the rules, which are then more than one puzzle's.
    is_heading: bool,
    /// Whether the latest line broke off, so that a name on the next is no title.
    is_mid_sentence: bool,
    prose_lines: usize,
}

impl Block {
    fn note(&mut self, line: &[u8]) -> bool {
        let (before, last_word) = (self.said.rules.known.clone(), split::groups(line, b" ").last().unwrap_or_default());
        let is_declaration = self.said.add_line(line);
        let is_new = self.said.rules.known != before && !self.said.rules.is_keyed;
        if is_new && self.is_mid_sentence {
            (self.said.rules.known, self.said.rules.unread) = (before, words::name(trim_gaps(line)));
        } else if is_new {
            self.declaration = Some((line.to_vec(), 0));
        }
        self.is_mid_sentence = matches!(last_word, b"a" | b"an" | b"the" | b"of" | b"is" | b"not" | b"to");
        is_declaration
    }
}

impl Preamble {
    #[inline]
    pub(super) fn is_silent(&self) -> bool {
        self.fresh.is_none() && self.standing.is_none()
    }

    pub(super) fn note_comment(&mut self, line: &[u8]) {
        self.fresh.get_or_insert_default().note(line);
    }

    pub(super) fn note_text(&mut self, line: &[u8], number: usize) -> Result<(), ReadError> {
        let block = self.fresh.get_or_insert_default();
        block.prose_lines += 1;
        if block.prose_lines > limits::PROSE_LINES {
            return Err(limits::passed("lines of prose without a puzzle", limits::PROSE_LINES).at_line(number));
        }
        if let Some(sizes) = sizes(line).filter(|sizes| block.sizes.len() + sizes.len() <= 3) {
            block.sizes.extend(sizes);
            return Ok(());
        }
        if let Some(standing) = self.standing.as_mut().filter(|_| !self.is_said_of_all) {
            standing.rules = SaidRules { unread: standing.rules.unread.take(), ..SaidRules::default() };
        }
        block.is_heading = block.said.rules != SaidRules::default();
        // One call may open the grid. Above more, a name heads some part of a program.
        if let Some((title, calls)) =
            block.declaration.as_mut().filter(|_| has_call(line) && !block.said.rules.is_keyed)
        {
            *calls += 1;
            if *calls == 2 {
                block.said.rules = SaidRules { unread: words::name(title), ..SaidRules::default() };
            }
        }
        block.order =
            line.trim_ascii().strip_prefix(b"order ").and_then(sizes).and_then(|sizes| sizes.first().copied());
        let title = trim_gaps(line);
        let is_only_rules = block.note(line) && !title.iter().any(u8::is_ascii_digit);
        let is_table_heading = title.iter().filter(|byte| split::SEPARATORS.contains(byte)).count() >= 3;
        let is_code =
            matches!(title, [b'[' | b'`', ..] | [.., b'[' | b'{' | b'(' | b'='] | [b's', b'e', b'p', b'=', ..]);
        if !is_only_rules && !is_table_heading && !is_code {
            block.title = words::name(title);
        }
        Ok(())
    }

    /// Applies the preamble to the puzzle that follows it. A title names a grid, but not the first line of a list.
    pub(super) fn apply(&mut self, draft: Result<Draft, ReadError>, is_grid: bool) -> Result<Draft, ReadError> {
        let Block { mut said, title, sizes, order, is_heading, .. } = self.fresh.take().unwrap_or_default();
        if said.rules != SaidRules::default() {
            self.is_said_of_all = is_heading || said.rules.is_keyed || self.is_said_of_all && !said.rules.are_named();
        }
        if let Some(mut standing) = self.standing.take() {
            if said.rules.are_named() {
                standing.rules = SaidRules::default();
            }
            said.merge(&standing);
        }
        self.standing =
            Some(Said { name: None, candidates: String::new(), ..said.clone() }).filter(|it| !it.is_empty());
        let mut draft = draft?;
        if draft.said.rules.is_keyed {
            said.rules = SaidRules::default();
        }
        draft.said.merge(&said);
        if order == Some(draft.side) {
            draft.said.rules.add(Variant::Known(Rules::Latin));
        } else if is_grid {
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
