//! Words of one character a cell: rows, and whole puzzles.

use super::{Token, sides, token};
use crate::formats::read::{ReadError, Result, malformed, quoted, unsupported};

/// There are no single characters for more symbols.
pub(crate) const WIDEST_ROW: usize = 36;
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
    let has_word = || text.windows(3).any(|letters| letters.iter().all(u8::is_ascii_lowercase));
    is_long && fields.clone().all(is_cells) && !has_word()
}

pub(crate) fn row(word: &[u8]) -> Option<Vec<Token>> {
    word.iter().all(|&character| token::is_cell_character(character)).then(|| tokens(word))
}

/// A number as a spreadsheet shows it, so that one too long for its digits to be kept is seen as such.
pub(crate) fn spell_number(number: f64) -> String {
    if number.abs() < 1e15 { number.to_string() } else { format!("{number:E}") }
}

pub(crate) fn is_rounded(word: &[u8]) -> bool {
    if word.len() >= LONG {
        return word[0] != b'0' && sides::side_for(word.len()).is_none() && ends_in_zeros(word) && is_plain(word);
    }
    let has_exponent = word.len() < 32 && word.iter().filter(|byte| byte.eq_ignore_ascii_case(&b'e')).count() == 1;
    has_exponent && matches!(word, [_, b'.' | b',' | b'e' | b'E', ..]) && token::float(word) >= Some(1e11)
}

/// Whether a long word has no more digits than a float keeps.
fn ends_in_zeros(word: &[u8]) -> bool {
    word.len() >= LONG && word[17..].iter().all(|&digit| digit == b'0')
}

/// Whether a word is a puzzle, or was one before it was damaged.
pub(crate) fn resembles_a_puzzle(word: &[u8]) -> bool {
    if word.len() >= LONG && is_plain(word) || is_rounded(word) {
        return true;
    } else if word.len() < SHORTEST || !word.iter().any(|byte| byte.is_ascii_alphanumeric() || *byte == b'.') {
        return false;
    }
    let letters = word.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let is_float = word[1] == b'.' && (word.contains(&b'+') || token::of_field(word).is_some());
    let is_checksum = [32, 40, 64].contains(&word.len()) && letters > 0 && word.iter().all(u8::is_ascii_hexdigit);
    let strangers = word.iter().filter(|&&character| !token::is_cell_character(character)).count();
    let misfits = strangers + token::misfits(&tokens(word), (word.len() + 4).isqrt());
    let fits = if word.len() >= LONG { misfits.min(letters + strangers) * 4 <= word.len() } else { misfits <= 1 };
    fits && !is_checksum && !(is_float && token::float(word).is_some())
}

/// Reads a word that should be a puzzle.
pub(crate) fn puzzle(word: &[u8]) -> Result<Vec<Token>> {
    if is_rounded(word) {
        return Err(rounded(word));
    }
    let mut marks = word.iter().zip((b'1'..=b'9').cycle()).filter(|(byte, _)| !b".0".contains(byte));
    if word.len() == 729 && marks.clone().count() >= 81 && marks.all(|(&byte, own)| byte == own) {
        return Ok(word.chunks(9).map(token::of_candidates).collect());
    }
    let stranger = || word.iter().position(|&character| !token::is_cell_character(character));
    if let Some(at) = if is_plain(word) { None } else { stranger() } {
        let character = String::from_iter(String::from_utf8_lossy(&word[at..]).chars().take(1));
        return Err(not_a_cell(at, character.as_bytes()));
    }
    let is_cut = || may_lack_zeros(word) && [16, 36, 81].iter().any(|&area| (area * 2 / 3..area).contains(&word.len()));
    sides::of_area(word.len()).map(|_| tokens(word)).map_err(|error| if is_cut() { lost_zeros(word) } else { error })
}

/// Catches damage by a spreadsheet that happens to leave the length of some puzzle, by the other words of its line.
pub(crate) fn check_digits(word: &[u8], others: &mut dyn Iterator<Item = &[u8]>, follows_nine: bool) -> Result<()> {
    if !may_lack_zeros(word) || is_rounded(word) {
        return Ok(());
    }
    if ends_in_zeros(word) && others.filter(|&other| other != word).any(ends_in_zeros) {
        return Err(rounded(spell_number(token::float(word).unwrap_or(f64::MAX)).as_bytes()));
    }
    let mut was_nine = || follows_nine || word.contains(&b'9') || others.map(<[u8]>::len).any(|length| length == 81);
    if word.len() == 64 && was_nine() { Err(lost_zeros(word)) } else { Ok(()) }
}

fn may_lack_zeros(word: &[u8]) -> bool {
    word.first() != Some(&b'0') && word.iter().all(u8::is_ascii_digit)
}

pub(crate) fn not_a_cell(index: usize, text: &[u8]) -> ReadError {
    malformed(format!("cell {} is {}, which is not a symbol or a blank", index + 1, quoted(text)))
}

fn rounded(word: &[u8]) -> ReadError {
    let cause = format!("a spreadsheet has turned the puzzle into a rounded number, {}", quoted(word));
    unsupported(cause + ", and its cells are lost; import the column from the original as text")
}

fn lost_zeros(word: &[u8]) -> ReadError {
    let cause = format!("the puzzle has only {} digits: it was cut short, or its leading zeros were lost", word.len());
    unsupported(cause + " when a spreadsheet or pandas read it as a number; read the column from the original as text")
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
