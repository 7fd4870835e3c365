//! How the rows of one grid are written, and the parsing of a row so written.

use crate::formats::read::error::{ReadError, quoted};
use crate::formats::read::limits;
use crate::formats::read::tokens::split::{self, Split};
use crate::formats::read::tokens::token::{self, EMPTY, Token};
use crate::formats::read::tokens::{numbers, sides};
use crate::simd::Simd;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) split: Split,
    /// Cells in a row, counting any column of numbers or empty fields beside the grid.
    pub(super) width: usize,
    /// Whether each row starts with a label such as `r1`.
    pub(super) is_labelled: bool,
    /// The number of groups that borders divide a row into.
    pub(super) groups: usize,
    /// The length of a typical line.
    pub(super) bytes: usize,
}

/// Why a line is not a row.
pub(super) enum Mismatch {
    Width(usize),
    Field(usize, Vec<u8>),
    /// Text after a whole row.
    Note(Vec<u8>),
    Words,
}

impl Mismatch {
    pub(super) fn describe(&self, dialect: &Dialect, first_line: usize) -> ReadError {
        ReadError::malformed(match self {
            // Where a Samurai's gaps are spaces, its first rows are those of two grids.
            Self::Width(21) if dialect.width == 18 => return sides::overlapping_grids().ending(),
            Self::Width(found) => format!("the row has {found} cells, but line {first_line} has {}", dialect.width),
            Self::Field(index, text) => {
                format!("cell {} is {}, which is not a symbol or a blank", index + 1, quoted(text))
            }
            Self::Note(text) => format!("{} stands beside the grid; delete it, or start it with #", quoted(text)),
            Self::Words => format!("the row has letters that are not symbols at a side of {}", dialect.width),
        })
    }
}

impl Dialect {
    /// Fills `row`, which is `width` long. `scratch` is only reused space.
    pub(super) fn parse(&self, line: &[u8], row: &mut [Token], scratch: &mut Vec<u8>) -> Result<(), Mismatch> {
        if line.len() > limits::LINE {
            return Err(Mismatch::Words);
        }
        if !self.is_labelled && numbers::parse(Simd::best(), self.split, line, row, scratch) {
            return Ok(());
        }
        let line = split::tidy(line);
        let fields = self.split.fields(split::row_text(&line));
        let fields = fields.get(usize::from(self.is_labelled)..).unwrap_or_default();
        match fields.get(self.width..).map(|beyond| beyond.iter().find(|field| !field.is_empty())) {
            Some(None) => {}
            Some(Some(text)) if token::of_field(text).is_none() => return Err(Mismatch::Note(text.to_vec())),
            _ => return Err(Mismatch::Width(fields.len())),
        }
        for (index, (token, field)) in row.iter_mut().zip(fields).enumerate() {
            *token = token::of_field(field).ok_or_else(|| Mismatch::Field(index, field.to_vec()))?;
        }
        if self.split == Split::Characters && is_words(row) { Err(Mismatch::Words) } else { Ok(()) }
    }

    /// The sign that fills a bare line, if the line could be a row of blanks.
    pub(super) fn bare_row(&self, line: &[u8]) -> Option<Token> {
        if line.len() + 1 < self.width {
            return None;
        }
        let mut row = vec![EMPTY; self.width];
        self.parse(line, &mut row, &mut Vec::new()).ok()?;
        Some(row[0]).filter(|first| row.iter().all(|token| token == first))
    }

    /// Whether a line that did not parse was still meant as a row, rather than as a title or a note.
    pub(super) fn resembles(&self, line: &[u8]) -> bool {
        let line = split::tidy(line);
        let is_cell = |field: &&[u8]| token::of_field(field).is_some();
        if self.split == Split::Characters {
            let tokens: Vec<_> = line
                .iter()
                .filter(|byte| !split::SPACING.contains(byte))
                .map(|&byte| token::of_character(byte))
                .collect();
            return 2 * tokens.len() >= self.width && 2 * token::misfits(&tokens, self.width.max(9)) < tokens.len();
        }
        // Where blanks are empty fields, a slip can be half of what a row holds.
        if let Split::By(_) | Split::Framed | Split::Drawn = self.split {
            let fields = self.split.fields(&line);
            if fields.len() == self.width && fields.iter().any(|field| !field.is_empty() && is_cell(&&field[..])) {
                return true;
            }
        }
        let fields = split::groups(&line, b" \t|!,;\"[]");
        2 * fields.clone().filter(is_cell).count() > fields.count()
    }
}

/// Whether characters read one by one are a title rather than cells.
pub(super) fn is_words(row: &[Token]) -> bool {
    let numbers = row.iter().filter(|&&token| token::is_number(token) && usize::from(token) > row.len()).count();
    token::misfits(row, row.len()) >= numbers + 2
}
