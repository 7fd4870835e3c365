//! How the rows of one grid are written: recognising that from the first two, and parsing a row so written.

use crate::formats::read::tokens::{DOT, EMPTY, Field, Split, Token, numbers, packed, sides, split, token};
use crate::formats::read::{Result, malformed, quoted};
use crate::model::Shape;
use crate::simd::Simd;

/// In the order in which they are tried. A semicolon goes first because it may come with decimal commas.
const SEPARATED: [Split; 7] =
    [Split::Drawn, Split::By(b';'), Split::By(b','), Split::By(b'\t'), Split::Framed, Split::By(b'|'), Split::Spaces];
/// The fewest cells that make a row without the support of the next line.
pub(super) const SMALLEST_SIDE: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) split: Split,
    /// Cells in a row, counting any column of numbers or empty fields beside the grid.
    pub(super) width: usize,
    /// Whether each row starts with a label such as `r1`.
    is_labelled: bool,
    pub(super) is_framed: bool,
    /// The number of groups that borders divide a row into.
    pub(super) groups: usize,
}

impl Dialect {
    /// The dialect of the grid that starts at `line`, if one does. `next` is the next line with content. Both are tidy.
    pub(super) fn of(line: &[u8], next: &[u8]) -> Option<Self> {
        let lines = [line, next].map(split::row_text);
        let applies = |split: &Split| match split {
            Split::Drawn => is_drawn(lines),
            Split::Framed => is_framed(lines),
            Split::By(separator) => lines[0].contains(separator),
            _ => true,
        };
        let readings = SEPARATED.into_iter().filter(applies).map(|split| lines.map(|line| Reading::new(split, line)));
        let mut readings = readings.filter(|[row, _]| !row.is_grouped());
        let is_row = |[row, below]: &[Reading<'_>; 2]| {
            // Too narrow for a puzzle, but the user should hear that.
            let is_narrow = |it: &Reading<'_>| it.width == row.width && it.fields.iter().all(|field| field.len() == 1);
            let are_alike = || lines[0].len() == lines[1].len() && is_narrow(row) && is_narrow(below);
            row.is_all_cells() && (row.width >= SMALLEST_SIDE || row.width >= 2 && below.is_all_cells() && are_alike())
        };
        if let Some([row, below]) = readings.clone().find(is_row) {
            let is_header = token::is_sequence(row.cells.iter().copied().skip_while(|&token| token == EMPTY));
            let heads_labelled_rows = is_header && (below.width == row.width + 1 || below.is_labelled_row());
            return (!heads_labelled_rows).then(|| row.row_dialect(&below));
        }
        while let Some([row, below]) = readings.find(|[row, _]| row.width >= SMALLEST_SIDE) {
            if row.is_labelled_row() && token::is_sequence(row.cells.iter().copied()) && below.is_all_cells() {
                return None;
            } else if below.width == row.width && row.is_labelled_row() && below.is_labelled_row() {
                return Some(Self { is_labelled: true, ..row.dialect(row.width - 1) });
            } else if below.width == row.width && row.is_mostly_cells() && below.is_mostly_cells() {
                return Some(row.dialect(row.width));
            }
        }
        of_packed(lines)
    }

    /// Fills `row`, which is `width` long, or says how it differs from line `first`. `scratch` is only reused space.
    pub(super) fn parse(&self, line: &[u8], row: &mut [Token], scratch: &mut Vec<u8>, first: usize) -> Result<()> {
        let has_words = || malformed(format!("the row has letters that are not symbols at a side of {}", self.width));
        if !self.is_labelled && numbers::parse(Simd::best(), self.split, line, row, scratch) {
            return Ok(());
        }
        let line = split::tidy(line);
        let fields = self.split.fields(split::row_text(&line));
        let fields = fields.get(usize::from(self.is_labelled)..).unwrap_or_default();
        let (width, found) = (self.width, fields.len());
        match fields.get(width..).map(|beyond| beyond.iter().find(|field| !field.is_empty())) {
            Some(None) => {}
            Some(Some(text)) if token::of_field(text).is_none() => {
                return Err(malformed(quoted(text) + " stands beside the grid; delete it, or start it with #"));
            }
            // Where a Samurai's gaps are spaces, its first rows are those of two grids.
            _ if (width, found) == (18, 21) => return Err(sides::overlapping_grids().ending()),
            _ => return Err(malformed(format!("the row has {found} cells, but line {first} has {width}"))),
        }
        for (index, (token, field)) in row.iter_mut().zip(fields).enumerate() {
            *token = token::of_field(field).ok_or_else(|| packed::not_a_cell(index, field))?;
        }
        if self.split == Split::Characters && is_words(row) { Err(has_words()) } else { Ok(()) }
    }

    /// The sign that fills a bare line, if the line could be a row of blanks.
    pub(super) fn bare_row(&self, line: &[u8]) -> Option<Token> {
        let mut row = (line.len() + 1 >= self.width).then(|| vec![EMPTY; self.width])?;
        self.parse(line, &mut row, &mut Vec::new(), 0).ok()?;
        Some(row[0]).filter(|first| row.iter().all(|token| token == first))
    }

    /// Whether a line that did not parse was still meant as a row, rather than as a title or a note.
    pub(super) fn resembles(&self, line: &[u8]) -> bool {
        let line = split::tidy(line);
        if self.split == Split::Characters {
            let characters = split::groups(&line, split::SPACING).flatten().copied();
            let tokens: Vec<_> = characters.map(token::of_character).collect();
            return 2 * tokens.len() >= self.width && 2 * token::misfits(&tokens, self.width.max(9)) < tokens.len();
        }
        // Where blanks are empty fields, a slip can be half of what a row holds.
        let (row, words) = (Reading::new(self.split, &line), split::groups(&line, b" \t|!,;\"[]"));
        self.split != Split::Spaces && row.width == self.width && row.filled > 0
            || 2 * words.clone().filter_map(token::of_field).count() > words.count()
    }
}

/// A line under one way of splitting it.
struct Reading<'a> {
    split: Split,
    line: &'a [u8],
    fields: Vec<Field<'a>>,
    width: usize,
    /// The fields that are cells, and how many of those are not empty.
    cells: Vec<Token>,
    filled: usize,
}

impl<'a> Reading<'a> {
    fn new(split: Split, line: &'a [u8]) -> Self {
        let fields = split.fields(line);
        let cells: Vec<_> = fields.iter().filter_map(|field| token::of_field(field)).collect();
        let filled = cells.iter().filter(|&&token| token != EMPTY).count();
        Self { split, line, width: fields.len(), fields, cells, filled }
    }

    fn is_all_cells(&self) -> bool {
        self.cells.len() == self.width
    }

    fn is_labelled_row(&self) -> bool {
        let has_one_word = self.width > SMALLEST_SIDE && self.cells.len() + 1 == self.width;
        has_one_word && self.filled > 0 && token::of_field(&self.fields[0]).is_none()
    }

    /// A row with a slip in it, which should be reported and not passed over as a title.
    fn is_mostly_cells(&self) -> bool {
        self.filled >= 3 * (self.width - self.cells.len())
    }

    /// Whether the fields are the boxes of a packed row, as in `530 070 000`.
    fn is_grouped(&self) -> bool {
        let is_number = |field: &Field<'_>| match **field {
            [b'0', _] | [b'-', b'1'] | [_, b'.', b'0', ..] => token::of_field(field).is_some(),
            _ => field.eq_ignore_ascii_case(b"nan"),
        };
        matches!(self.split, Split::Spaces | Split::Framed | Split::By(b'|'))
            && !self.line.contains(&b',')
            && (2..=8).contains(&self.width)
            && self.fields.iter().all(|field| field.len() >= 2 && field.len() == self.fields[0].len())
            && (self.width < SMALLEST_SIDE || !self.fields.iter().all(is_number))
    }

    fn dialect(&self, width: usize) -> Dialect {
        let Self { split, line, .. } = *self;
        let is_spaced = split == Split::Characters && memchr::memchr2(b'|', b'!', line).is_none();
        let boxes = Vec::from_iter(split::groups(line.trim_ascii(), if is_spaced { b" \t" } else { b"|!" }));
        let is_even = boxes.len() > 1 && boxes.iter().all(|inside| split.fields(inside).len() * boxes.len() == width);
        let groups = if is_even { boxes.len() } else { 1 };
        Dialect { split, width, is_labelled: false, is_framed: line.starts_with(b"|"), groups }
    }

    /// The dialect of a row of cells. Where blanks have a mark of their own, empty fields are only spacing.
    fn row_dialect(&self, below: &Self) -> Dialect {
        let Self { width, filled, ref cells, .. } = *self;
        let has_marks = cells.iter().any(|&token| token != EMPTY && token::is_sign(token))
            || cells.iter().filter(|&&token| token == 0).count() >= 2;
        let first_empty = |row: &Self| row.cells.iter().position(|&token| token == EMPTY);
        // A full row shows no blank, but two of them that both end in a separator are from source code.
        let is_spaced = has_marks || [self, below].map(first_empty) == [Some(width - 1); 2];
        let ends_early = first_empty(self) == Some(filled) && Shape::with_side(filled).next().is_some();
        let parts_boxes = filled >= 9 && sides::is_square(filled) && width == filled + filled.isqrt() - 1;
        match self.split {
            _ if is_spaced && ends_early && !sides::is_square(width) => self.dialect(filled),
            Split::By(b',' | b'\t') if is_spaced && parts_boxes => {
                Dialect { split: Split::Spaces, ..self.dialect(filled) }
            }
            _ => self.dialect(width),
        }
    }
}

/// Whether boxes are drawn around the cells, and blanks are left as spaces.
fn is_drawn(lines: [&[u8]; 2]) -> bool {
    let [Some(first), Some(second)] = lines.map(split::drawn_boxes) else { return false };
    let words = first.iter().chain(&second).map(|inside| split::groups(inside, b" "));
    let is_symbol = |word: &[u8]| word.len() <= 3 && word.iter().all(u8::is_ascii_alphanumeric);
    let counts: Vec<_> = words.clone().map(Iterator::count).collect();
    words.flatten().all(is_symbol) && counts.iter().any(|&count| count != counts[0] || count == 0)
}

/// Whether a `|` at the start is a border, rather than the end of a blank first cell.
fn is_framed(lines: [&[u8]; 2]) -> bool {
    let fields = || Split::By(b'|').fields(lines[0]).len();
    let [doubled, below] = lines.map(|line| line.windows(2).filter(|pair| pair == b"||").count());
    let has_box_borders = || doubled == below && (1..fields() / 3).contains(&doubled);
    let ends_in_border = lines.iter().all(|line| line.trim_ascii().ends_with(b"|"));
    lines[0].trim_ascii().starts_with(b"|") && (!sides::is_square(fields()) || has_box_borders() && ends_in_border)
}

/// Almost any text splits into characters, so a packed row needs the support of the next line.
fn of_packed(lines: [&[u8]; 2]) -> Option<Dialect> {
    let read = |line: &[u8]| {
        let (row, groups) = (Reading::new(Split::Characters, line), split::groups(line, split::SPACING));
        let is_even = groups.clone().map(<[u8]>::len).min() == groups.map(<[u8]>::len).max();
        let is_title = is_words(&row.cells) || !is_even && line.iter().any(u8::is_ascii_alphabetic);
        (row.is_all_cells() && !is_title).then(|| (row.dialect(row.width), row.cells))
    };
    let (dialect @ Dialect { width, .. }, cells) = read(lines[0])?;
    let starts_grid = match read(lines[1]).map_or(0, |(below, _)| below.width) {
        _ if width > packed::WIDEST_ROW => width >= 81 && sides::side_for(width).is_some(),
        same if same == width => width >= SMALLEST_SIDE,
        // A ragged start, unless these are the lines of a list.
        other => {
            let is_plain = cells.iter().all(|&token| token == DOT || token::is_number(token));
            width >= 6 && other.abs_diff(width) <= 2 && is_plain && sides::side_for(other).is_none()
        }
    };
    starts_grid.then_some(dialect)
}

/// Whether characters read one by one are a title rather than cells.
fn is_words(row: &[Token]) -> bool {
    let numbers = row.iter().filter(|&&token| token::is_number(token) && usize::from(token) > row.len()).count();
    token::misfits(row, row.len()) >= numbers + 2
}
