//! The lines above a puzzle: what they say about it and about those that follow, and whether they hide a grid.

use super::dialect::{Dialect, SMALLEST_SIDE};
use crate::formats::read::tokens::{Said, SaidRules, Variant, packed, sides, split, token, variants, words};
use crate::formats::read::{Draft, Result, limits, malformed, quoted};
use crate::model::{MAX_SIDE, Rules, Shape};

#[derive(Default)]
pub(super) struct Preamble {
    /// The lines since the last puzzle, if there are any.
    fresh: Option<Block>,
    /// What earlier lines said, until it is said anew.
    standing: Option<Said>,
    /// Whether its rules head the whole file. Otherwise the next title ends those that were understood.
    is_said_of_all: bool,
    /// The line directly under the last grid, where `cat` would start another file.
    seam: Option<usize>,
    /// What [`near_row`] found in each of the latest lines of text, and how many they are.
    alike: Option<((usize, String), usize)>,
}

#[derive(Default)]
pub(super) struct Block {
    first_line: Option<usize>,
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
    /// The number of the latest of those, and its start for a message.
    latest: Option<(usize, String)>,
}

impl Block {
    /// Takes a comment or a line of text, and says whether it is a declaration.
    pub(super) fn note(&mut self, line: &[u8]) -> bool {
        let (before, last_word) = (self.said.rules.known.clone(), split::groups(line, b" ").last().unwrap_or_default());
        let is_declaration = self.said.add_line(line);
        let is_new = self.said.rules.known != before && !self.said.rules.is_keyed;
        if is_new && self.is_mid_sentence {
            (self.said.rules.known, self.said.rules.unread) = (before, words::name(packed::trim_gaps(line)));
        } else if is_new {
            self.declaration = Some((line.to_vec(), 0));
        }
        self.is_mid_sentence = matches!(last_word, b"a" | b"an" | b"the" | b"of" | b"is" | b"not" | b"to");
        is_declaration
    }
}

impl Preamble {
    pub(super) fn is_silent(&self) -> bool {
        self.fresh.is_none() && self.standing.is_none() && self.alike.is_none()
    }

    pub(super) fn block_at(&mut self, number: usize) -> &mut Block {
        self.fresh.get_or_insert_with(|| Block { first_line: Some(number), ..Block::default() })
    }

    pub(super) fn note_text(&mut self, line: &[u8], number: usize) -> Result<()> {
        let block = self.block_at(number);
        (block.prose_lines, block.latest) = (block.prose_lines + 1, Some((number, quoted(line.trim_ascii()))));
        if block.prose_lines > limits::PROSE_LINES {
            return Err(limits::passed("lines of prose without a puzzle", limits::PROSE_LINES).at("line", number));
        } else if let Some(sizes) = sizes(line).filter(|sizes| block.sizes.len() + sizes.len() <= 3) {
            block.sizes.extend(sizes);
            return Ok(());
        }
        block.is_heading = block.said.rules != SaidRules::default();
        // One call may open the grid. Above more, a name heads some part of a program.
        let is_call = variants::has_call(line) && !block.said.rules.is_keyed;
        if let Some((title, calls)) = block.declaration.as_mut().filter(|_| is_call) {
            *calls += 1;
            if *calls == 2 {
                block.said.rules = SaidRules::unread(words::name(title));
            }
        }
        block.order = line.trim_ascii().strip_prefix(b"order ").and_then(|rest| sizes(rest)?.first().copied());
        let title = packed::trim_gaps(line);
        let is_only_rules = block.note(line) && !title.iter().any(u8::is_ascii_digit);
        let is_table_heading = title.iter().filter(|byte| split::SEPARATORS.contains(byte)).count() >= 3;
        let is_code = matches!(title, [b'[' | b'`', ..] | [.., b'[' | b'{' | b'(' | b'=']);
        if !is_only_rules && !is_table_heading && !is_code && !title.starts_with(b"sep=") {
            block.title = words::name(title);
        }
        if let Some(standing) = self.standing.as_mut().filter(|_| !self.is_said_of_all) {
            standing.rules = SaidRules::unread(standing.rules.unread.take());
        }
        Ok(())
    }

    /// Fails once for each block of lines that are rows with the same unknown mark, so that no grid is lost in silence.
    pub(super) fn watch_for_grid(&mut self, line: &[u8]) -> Result<()> {
        let (row, before) = (near_row(&words::text(line)), self.alike.take());
        let count = before.filter(|(other, _)| row.as_ref() == Some(other)).map_or(1, |(_, count)| count + 1);
        self.alike = row.map(|row| (row, count));
        let Some(((_, mark), SMALLEST_SIDE)) = &self.alike else { return Ok(()) };
        let cause = format!("this line and those above look like a grid, but {}", quoted(mark.as_bytes()));
        Err(malformed(cause + " is not a symbol, a blank or a border"))
    }

    /// The line directly above line `number`, if it was passed over.
    pub(super) fn above(&mut self, number: usize) -> Option<String> {
        self.fresh.as_mut()?.latest.take().filter(|(latest, _)| latest + 1 == number).map(|(_, text)| text)
    }

    /// Applies the preamble to the puzzle that follows it. A title names one from a `run`, but not a line of a list.
    pub(super) fn apply(&mut self, draft: Result<Draft>, run: Option<Dialect>) -> Result<Draft> {
        let Block { first_line, mut said, title, sizes, order, is_heading, .. } = self.fresh.take().unwrap_or_default();
        if said.rules != SaidRules::default() {
            self.is_said_of_all = is_heading || said.rules.is_keyed || self.is_said_of_all && !said.rules.are_named();
        }
        let (mut standing, seam) = (self.standing.take().unwrap_or_default(), self.seam.take());
        if let Ok(draft) = &draft {
            let frame = usize::from(run.is_some_and(|dialect| dialect.is_framed));
            if title.is_none() && seam == first_line.or(Some(draft.place_of(0).1 - frame)) {
                standing = doubted(standing, said.shape.or(draft.stated_shape).is_none().then_some(draft.side));
            }
            (self.seam, self.alike) = (draft.lines.last().map(|line| line + frame + 1), None);
        }
        if said.rules.are_named() {
            standing.rules = SaidRules::default();
        }
        said.merge(&standing);
        self.standing = Some(Said { name: None, candidates: String::new(), ..said.clone() });
        self.standing.take_if(|standing| *standing == Said::default());
        let mut draft = draft?;
        if draft.said.rules.is_keyed {
            said.rules = SaidRules::default();
        }
        draft.said.merge(&said);
        if order == Some(draft.side) {
            draft.said.rules.add(Variant::Known(Rules::Latin));
        } else if run.is_some() {
            draft.name = title;
        }
        let header = match sizes[..] {
            [rows, cols] => Shape::new(rows, cols).ok().filter(|shape| shape.side() == draft.side),
            [side, rows, cols] => Shape::new(rows, cols).ok().filter(|shape| shape.side() == side),
            _ => None,
        };
        // Programs differ on which number comes first, so borders know better.
        let drawn = draft.stated_shape.filter(|drawn| header.is_none_or(|header| header.side() == drawn.side()));
        Ok(Draft { stated_shape: drawn.or(header), ..draft })
    }
}

/// What is left of statements at a seam, where they may hold on or may have ended with their file. Content shows the
/// symbols and most boxes, but not the rules, nor oblong boxes at a square side. `side` is of a grid that states no box.
fn doubted(standing: Said, side: Option<usize>) -> Said {
    let Said { rules, shape, .. } = standing;
    let is_oblong = |shape: Shape| Some(shape.side()) == side && shape.box_rows() != shape.box_cols();
    let matters = rules.are_named() && rules.known != Some(Rules::Classic)
        || rules.is_jigsaw
        || !rules.regions.is_empty()
        || shape.is_some_and(|shape| is_oblong(shape) && sides::is_square(shape.side()));
    let words = matters.then(|| "the rules or box of the grid above, which no empty line parts from this".to_owned());
    Said { rules: SaidRules::unread(rules.unread.or(words)), ..Said::default() }
}

/// The numbers of a line such as `5`, `3x4` or `12 3 4`.
fn sizes(line: &[u8]) -> Option<Vec<usize>> {
    let numbers = split::groups(split::without_comment(line), b" \t,;xX\"").take(4);
    numbers.map(|number| str::from_utf8(number).ok()?.parse().ok()).collect()
}

/// The width of a line that would be a row but for one mark, such as an unknown blank or border, and that mark.
fn near_row(line: &str) -> Option<(usize, String)> {
    let of_fields = |fields: &[&str]| {
        let is_cell = |cell| token::is_number(cell) || token::misfits(&[1, cell], fields.len()) == 0;
        let mut marks = fields.iter().filter(|field| !token::of_field(field.as_bytes()).is_some_and(is_cell));
        let mark = marks.next().filter(|_| fields.len() >= SMALLEST_SIDE)?;
        marks.all(|other| other == mark).then(|| (fields.len(), (*mark).to_owned()))
    };
    let words =
        Vec::from_iter(line.split([' ', '\t', '|', '!', ',', ';', '"']).filter(|word| !word.is_empty()).take(MAX_SIDE));
    let characters = Vec::from_iter(words.iter().flat_map(|word| word.split_inclusive(|_: char| true)).take(MAX_SIDE));
    // In a long line every letter could be a symbol, but no row is mostly letters in words.
    let is_wordy = words.len() > 1 && 2 * line.matches(char::is_alphabetic).count() > characters.len();
    of_fields(&words).or_else(|| of_fields(&characters).filter(|_| !is_wordy))
}
