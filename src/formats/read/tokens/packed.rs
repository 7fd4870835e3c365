//! Words of one character a cell: rows, and whole puzzles.

use super::sides::{self, not_a_square};
use super::token::{self, Token};
use crate::formats::read::error::{ReadError, quoted};

/// There are no single characters for more symbols.
pub(crate) const WIDEST_PACKED_ROW: usize = 36;
/// A word this long is taken for a puzzle wherever it stands in a line.
pub(crate) const LONG: usize = 48;
/// The cells of a 4×4, less a few.
pub(crate) const SHORTEST: usize = 12;

#[inline]
pub(crate) fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b':' | b'|' | b'#' | b'/' | b'"' | b'\'')
}

#[inline]
pub(crate) fn is_plain(word: &[u8]) -> bool {
    word.iter().fold(true, |all, &byte| all & (byte.is_ascii_digit() | (byte == b'.')))
}

#[inline]
fn tokens(word: &[u8]) -> Vec<Token> {
    word.iter().map(|&character| token::of_character(character)).collect()
}

/// The cells of a line of 81 digits with one kind of blank, and its length. Without a 9, zeros might be symbols.
#[inline]
pub(crate) fn plain_nine(text: &[u8; 83]) -> Option<(Vec<u16>, usize)> {
    let length = match text[81..] {
        [b'\n', _] => 82,
        [b'\r', b'\n'] => 83,
        _ => return None,
    };
    let kind = |byte: u8| {
        let is_other = (byte.wrapping_sub(b'0') > 9) & (byte != b'.');
        u8::from(byte == b'.') | u8::from(byte == b'0') << 1 | u8::from(byte == b'9') << 2 | u8::from(is_other) << 3
    };
    let kinds = text[..80].iter().fold(kind(text[80]), |kinds, &byte| kinds | kind(byte));
    let cells = || text[..81].iter().map(|byte| u16::from(byte.saturating_sub(b'0'))).collect();
    matches!(kinds, 0b000 | 0b001 | 0b100 | 0b101 | 0b110).then(|| (cells(), length))
}

/// Whether a text is the cells of a grid with gaps between them.
pub(crate) fn is_spelled_out(text: &[u8]) -> bool {
    if memchr::memchr3(b' ', b',', b'\n', text).is_none() {
        return false;
    }
    let fields = text.split(|byte| b" \t\r\n,|[]".contains(byte)).filter(|field| !field.is_empty());
    let is_cells = |field: &[u8]| field.iter().all(|&character| token::is_cell_character(character));
    let is_long = fields.clone().count() >= if text.contains(&b'\n') { 4 } else { 16 };
    is_long
        && fields.clone().all(is_cells)
        && !text.windows(3).any(|letters| letters.iter().all(u8::is_ascii_lowercase))
}

pub(crate) fn packed_row(word: &[u8]) -> Option<Vec<Token>> {
    word.iter().all(|&character| token::is_cell_character(character)).then(|| tokens(word))
}

/// A number as a spreadsheet shows it, so that one too long for its digits to be kept is seen as such.
pub(crate) fn spell_number(number: f64) -> String {
    if number.abs() < 1e15 { number.to_string() } else { format!("{number:E}") }
}

pub(crate) fn is_rounded(word: &[u8]) -> bool {
    let in_full = word.len() >= LONG && word[0] != b'0' && sides::side_for(word.len()).is_none();
    let has_exponent = word.len() < 32 && word.iter().filter(|byte| byte.eq_ignore_ascii_case(&b'e')).count() == 1;
    in_full && word[17..].iter().all(|&digit| digit == b'0') && is_plain(word)
        || has_exponent
            && word.get(1).is_some_and(|byte| b".,eE".contains(byte))
            && token::float(word).is_some_and(|number| number >= 1e11)
}

/// Whether a word is a puzzle, or was one before it was damaged.
pub(crate) fn resembles_a_puzzle(word: &[u8]) -> bool {
    if word.len() >= LONG && is_plain(word) || is_rounded(word) {
        return true;
    }
    let is_float = word.get(1) == Some(&b'.')
        && (word.contains(&b'+') || token::of_field(word).is_some())
        && token::float(word).is_some();
    let is_checksum = [32, 40, 64].contains(&word.len())
        && word.iter().all(u8::is_ascii_hexdigit)
        && word.iter().any(u8::is_ascii_alphabetic);
    if word.len() < SHORTEST
        || is_float
        || is_checksum
        || !word.iter().any(|byte| byte.is_ascii_alphanumeric() || *byte == b'.')
    {
        return false;
    }
    let strangers = word.iter().filter(|&&character| !token::is_cell_character(character)).count();
    let misfits = strangers + token::misfits(&tokens(word), (word.len() + 4).isqrt());
    let letters = word.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    if word.len() >= LONG { misfits.min(letters + strangers) * 4 <= word.len() } else { misfits <= 1 }
}

/// Reads a word that should be a puzzle.
pub(crate) fn packed_puzzle(word: &[u8]) -> Result<Vec<Token>, ReadError> {
    if is_rounded(word) {
        return Err(ReadError::unsupported(format_args!(
            "a spreadsheet has turned the puzzle into a rounded number, {}, and its cells are lost; \
             import the column from the original as text",
            quoted(word)
        )));
    }
    if word.len() == 729
        && word.iter().zip((b'1'..=b'9').cycle()).all(|(&byte, own)| byte == own || b".0".contains(&byte))
        && word.iter().filter(|byte| !b".0".contains(byte)).count() >= 81
    {
        return Ok(word.chunks(9).map(token::of_candidates).collect());
    }
    if !is_plain(word)
        && let Some(at) = word.iter().position(|&character| !token::is_cell_character(character))
    {
        let character = String::from_utf8_lossy(&word[at..]).chars().take(1).collect::<String>();
        return Err(ReadError::malformed(format_args!(
            "cell {} is {}, which is not a symbol or a blank",
            at + 1,
            quoted(character.as_bytes())
        )));
    }
    match sides::any_side_for(word.len()) {
        Some(_) => Ok(tokens(word)),
        None if may_lack_zeros(word) && [16, 36, 81].iter().any(|&area| (area * 2 / 3..area).contains(&word.len())) => {
            Err(lost_zeros(word))
        }
        None => Err(not_a_square(word.len())),
    }
}

pub(crate) fn may_lack_zeros(word: &[u8]) -> bool {
    word.first() != Some(&b'0') && word.iter().all(u8::is_ascii_digit)
}

pub(crate) fn lost_zeros(word: &[u8]) -> ReadError {
    ReadError::unsupported(format_args!(
        "the puzzle has only {} digits: it was cut short, or its leading zeros were lost when a spreadsheet or pandas \
         read it as a number; read the column from the original as text",
        word.len()
    ))
}

/// The words of a line. In a link, each value of the query is one.
pub(crate) fn words_of(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let is_link = memchr::memmem::find(line, b"://").is_some();
    line.split(move |&byte| is_gap(byte) || is_link && b"?=&".contains(&byte)).filter(|word| !word.is_empty())
}

pub(crate) fn trim_gaps(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| !is_gap(byte)).unwrap_or(text.len());
    &text[start..text.iter().rposition(|&byte| !is_gap(byte)).map_or(start, |last| last + 1)]
}
