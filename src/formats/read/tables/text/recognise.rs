//! Recognises the first row of a grid and the dialect that it is in. Nothing here reads a grid.

use super::dialect::{self, Dialect};
use crate::formats::read::tokens::packed::WIDEST_PACKED_ROW;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::split::{self, Field, Split};
use crate::formats::read::tokens::token::{self, DOT, EMPTY, Token};
use crate::model::Shape;

/// In the order in which they are tried. A semicolon goes first because it may come with decimal commas.
const SEPARATED: [Split; 7] =
    [Split::Drawn, Split::By(b';'), Split::By(b','), Split::By(b'\t'), Split::Framed, Split::By(b'|'), Split::Spaces];
/// The fewest cells that make a row without the support of the next line.
const SMALLEST_SIDE: usize = 4;

/// A line under one way of splitting it.
struct Reading<'a> {
    split: Split,
    line: &'a [u8],
    fields: Vec<Field<'a>>,
    tokens: Vec<Option<Token>>,
}

impl<'a> Reading<'a> {
    fn new(split: Split, line: &'a [u8]) -> Self {
        let fields = split.fields(line);
        Self { split, line, tokens: fields.iter().map(|field| token::of_field(field)).collect(), fields }
    }

    fn width(&self) -> usize {
        self.tokens.len()
    }

    fn cells(&self) -> impl Iterator<Item = Token> + Clone {
        self.tokens.iter().flatten().copied()
    }

    fn is_all_cells(&self) -> bool {
        self.tokens.iter().all(Option::is_some)
    }

    fn is_labelled_row(&self) -> bool {
        matches!(&self.tokens[..], [None, rest @ ..] if rest.len() >= SMALLEST_SIDE && rest.iter().all(Option::is_some))
            && self.cells().any(|token| token != EMPTY)
    }

    /// A row with a slip in it, which should be reported and not passed over as a title.
    fn is_mostly_cells(&self) -> bool {
        let filled = self.cells().filter(|&token| token != EMPTY).count();
        self.width() >= SMALLEST_SIDE && filled >= 3 * (self.width() - self.cells().count())
    }

    /// Whether the fields are the boxes of a packed row, as in `530 070 000`.
    fn is_grouped(&self) -> bool {
        let Some(length) = self.fields.first().map(|field| field.len()) else { return false };
        let is_number = |field: &Field<'_>| match **field {
            [b'0', _] | [b'-', b'1'] | [_, b'.', b'0', ..] => token::of_field(field).is_some(),
            _ => field.eq_ignore_ascii_case(b"nan"),
        };
        matches!(self.split, Split::Spaces | Split::Framed | Split::By(b'|'))
            && !self.line.contains(&b',')
            && (2..=8).contains(&self.width())
            && length >= 2
            && self.fields.iter().all(|field| field.len() == length)
            && (self.width() < SMALLEST_SIDE || !self.fields.iter().all(is_number))
    }

    fn dialect(&self, width: usize, is_labelled: bool) -> Dialect {
        let has_borders = memchr::memchr2(b'|', b'!', self.line).is_some();
        let gaps: &[u8] = if self.split == Split::Characters && !has_borders { b" \t" } else { b"|!" };
        let sizes: Vec<_> =
            split::groups(self.line.trim_ascii(), gaps).map(|group| self.split.fields(group).len()).collect();
        let is_even = sizes.iter().all(|&size| size * sizes.len() == width);
        Dialect {
            split: self.split,
            width,
            is_labelled,
            groups: if is_even { sizes.len() } else { 1 },
            bytes: self.line.len(),
        }
    }

    /// The dialect of a row of cells. Where blanks have a mark of their own, empty fields are only spacing.
    fn row_dialect(&self, below: &Self) -> Dialect {
        let has_marks = self.cells().any(|token| token != EMPTY && token::is_sign(token))
            || self.cells().filter(|&token| token == 0).count() >= 2;
        let filled = self.cells().filter(|&token| token != EMPTY).count();
        let leading = self.cells().take_while(|&token| token != EMPTY).count();
        // A full row shows no blank, but two of them that both end in a separator are from source code.
        let is_full = |row: &Self| row.cells().position(|token| token == EMPTY) == Some(self.width() - 1);
        match self.split {
            _ if !(has_marks || is_full(self) && is_full(below)) || filled == self.width() => {
                self.dialect(self.width(), false)
            }
            _ if leading == filled && Shape::with_side(filled).next().is_some() && !sides::is_square(self.width()) => {
                self.dialect(filled, false)
            }
            Split::By(b',' | b'\t')
                if filled >= 9 && sides::is_square(filled) && self.width() == filled + filled.isqrt() - 1 =>
            {
                Dialect { split: Split::Spaces, ..self.dialect(filled, false) }
            }
            _ => self.dialect(self.width(), false),
        }
    }
}

/// The dialect of the grid that starts at `line`, if one does. `next` is the next line with content. Both are tidy.
pub(super) fn dialect(line: &[u8], next: &[u8]) -> Option<Dialect> {
    let (line, next) = (split::row_text(line), split::row_text(next));
    let applies = |split: &Split| match split {
        Split::Drawn => is_drawn([line, next]),
        Split::Framed => is_framed([line, next]),
        Split::By(separator) => line.contains(separator),
        _ => true,
    };
    let readings = || SEPARATED.into_iter().filter(applies).map(|split| Reading::new(split, line));
    let below = |reading: &Reading<'_>| Reading::new(reading.split, next);
    let is_row = |reading: &Reading<'_>| match reading.width() {
        _ if !reading.is_all_cells() || reading.is_grouped() => false,
        SMALLEST_SIDE.. => true,
        // Too narrow for a puzzle, but the user should hear that.
        width => {
            let is_alike = |other: &Reading<'_>| {
                other.width() == width && other.is_all_cells() && other.fields.iter().all(|field| field.len() == 1)
            };
            width >= 2 && line.len() == next.len() && is_alike(reading) && is_alike(&below(reading))
        }
    };
    if let Some(reading) = readings().find(is_row) {
        let heads_labelled_rows = token::is_sequence(reading.cells().skip_while(|&token| token == EMPTY)) && {
            let below = below(&reading);
            below.width() == reading.width() + 1 || below.is_labelled_row()
        };
        return (!heads_labelled_rows).then(|| reading.row_dialect(&below(&reading)));
    }
    for reading in readings().filter(|reading| !reading.is_grouped() && reading.width() >= SMALLEST_SIDE) {
        let below = below(&reading);
        if reading.is_labelled_row() && token::is_sequence(reading.cells()) && below.is_all_cells() {
            return None;
        } else if below.width() != reading.width() {
            continue;
        } else if reading.is_labelled_row() && below.is_labelled_row() {
            return Some(reading.dialect(reading.width() - 1, true));
        } else if reading.is_mostly_cells() && below.is_mostly_cells() {
            return Some(reading.dialect(reading.width(), false));
        }
    }
    packed(line, next)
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
    let fields = |line| Split::By(b'|').fields(line).len();
    let doubled = |line: &[u8]| line.windows(2).filter(|pair| pair == b"||").count();
    let has_box_borders =
        lines.map(doubled) == [doubled(lines[0]); 2] && (1..fields(lines[0]) / 3).contains(&doubled(lines[0]));
    let ends_in_border = lines.iter().all(|line| line.trim_ascii().ends_with(b"|"));
    lines[0].trim_ascii().starts_with(b"|")
        && (!sides::is_square(fields(lines[0])) || has_box_borders && ends_in_border)
}

/// Almost any text splits into characters, so a packed row needs the support of the next line.
fn packed(line: &[u8], next: &[u8]) -> Option<Dialect> {
    let is_row = |reading: &Reading<'_>| {
        let mut lengths = split::groups(reading.line, split::SPACING).map(<[u8]>::len);
        let first = lengths.next();
        let has_letters = reading.line.iter().any(u8::is_ascii_alphabetic);
        reading.is_all_cells()
            && !dialect::is_words(&reading.cells().collect::<Vec<_>>())
            && (!has_letters || lengths.all(|length| Some(length) == first))
    };
    let reading = Some(Reading::new(Split::Characters, line)).filter(is_row)?;
    let (width, below) = (reading.width(), Some(Reading::new(Split::Characters, next)).filter(is_row));
    let starts_grid = match below.map_or(0, |below| below.width()) {
        _ if width > WIDEST_PACKED_ROW => width >= 81 && sides::side_for(width).is_some(),
        same if same == width => width >= SMALLEST_SIDE,
        // A ragged start, unless these are the lines of a list.
        other => {
            let is_plain = reading.cells().all(|token| token == DOT || token::is_number(token));
            width >= 6 && other.abs_diff(width) <= 2 && is_plain && sides::side_for(other).is_none()
        }
    };
    starts_grid.then(|| reading.dialect(width, false))
}
