//! A cell as it was written, before it is known what the symbols and the blanks of its grid are.

/// A number as itself, or `MARK` plus an ASCII letter or sign. It has the width of a cell, so that a giant's tokens
/// become its cells in place.
pub(crate) type Token = u16;

const MARK: Token = 0x8000;
/// Also stands for `-1`, `NaN` and `null`, which are never symbols.
pub(crate) const DOT: Token = mark(b'.');
pub(crate) const EMPTY: Token = mark(b' ');
pub(crate) const LARGEST_NUMBER: Token = 29_999;
/// Plus a bit for each digit of a list of candidates that cannot pass for a number.
const CANDIDATES: Token = 0x7e00;

const SIGNS: &[u8] = b"._*-+?=~@$%&^";
const MISSING: [&str; 7] = ["nan", "na", "n/a", "<na>", "none", "null", "nil"];

const fn mark(character: u8) -> Token {
    MARK | character as Token
}

#[inline]
pub(crate) fn is_number(token: Token) -> bool {
    token < MARK
}

/// The place of a letter in the alphabet, from 0.
#[inline]
pub(crate) fn letter(token: Token) -> Option<usize> {
    let character = token as u8;
    (!is_number(token) && character.is_ascii_alphabetic()).then(|| usize::from(character.to_ascii_lowercase() - b'a'))
}

/// `X` is the one letter that can also mark a blank.
pub(crate) fn is_x(token: Token) -> bool {
    token == mark(b'x') || token == mark(b'X')
}

pub(crate) fn is_sign(token: Token) -> bool {
    !is_number(token) && letter(token).is_none()
}

pub(crate) fn show(token: Token) -> String {
    match token {
        EMPTY => "nothing".into(),
        CANDIDATES..MARK => "several digits".into(),
        MARK.. => format!("`{}`", char::from(token as u8)),
        _ => token.to_string(),
    }
}

pub(crate) fn is_cell_character(character: u8) -> bool {
    character.is_ascii_alphanumeric() || SIGNS.contains(&character)
}

/// The token of a character for which [`is_cell_character`] holds. It has no branch, so that loops vectorise.
#[inline]
pub(crate) fn of_character(character: u8) -> Token {
    if character.is_ascii_digit() { Token::from(character - b'0') } else { mark(character) }
}

pub(crate) fn of_number(number: f64) -> Option<Token> {
    if number.is_nan() || number == -1.0 {
        return Some(DOT);
    }
    Some(number as Token).filter(|&token| f64::from(token) == number && token <= LARGEST_NUMBER)
}

/// The token of a cell that may hold the digits from 1 to 9 in this text.
pub(crate) fn of_candidates(text: &[u8]) -> Token {
    text.iter().filter(|digit| (b'1'..=b'9').contains(digit)).fold(CANDIDATES, |list, digit| list | 1 << (digit - b'1'))
}

/// A bit for each digit, if a token can be a list of candidates.
pub(crate) fn candidates(token: Token) -> Option<u16> {
    match token {
        CANDIDATES..MARK => Some(token - CANDIDATES),
        10..=LARGEST_NUMBER => {
            let digits = token.to_string().into_bytes();
            digits.is_sorted_by(|a, b| a < b).then(|| of_candidates(&digits) - CANDIDATES)
        }
        _ => None,
    }
}

/// The token of a trimmed field, if it is one cell.
pub(crate) fn of_field(field: &[u8]) -> Option<Token> {
    match *field {
        [] => Some(EMPTY),
        [character] => is_cell_character(character).then(|| of_character(character)),
        _ if field.iter().all(u8::is_ascii_digit) => {
            let digits = Some(field).filter(|digits| digits.len() <= 9)?;
            let number = digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
            of_number(number.into()).or(digits.is_sorted_by(|a, b| a < b).then(|| of_candidates(digits)))
        }
        [b'(', b')'] => None,
        [b'(', ref inside @ .., b')'] => inside.iter().all(u8::is_ascii_digit).then(|| of_candidates(inside)),
        // How SudoCue marks a digit that the player has placed.
        [b'u', digit @ b'1'..=b'9'] => Some(of_character(digit)),
        // A blank as wide as the numbers around it.
        [sign, ..] if SIGNS.contains(&sign) && [sign; 5].starts_with(field) => Some(mark(sign)),
        [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => of_number(float(field)?),
        _ => MISSING.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(field)).then_some(DOT),
    }
}

/// A number with a decimal point or a decimal comma.
pub(crate) fn float(field: &[u8]) -> Option<f64> {
    let text = str::from_utf8(field).ok()?;
    text.parse().ok().or_else(|| text.split_once(',').and_then(|(whole, part)| format!("{whole}.{part}").parse().ok()))
}

/// Whether the tokens count up from 0, 1 or A, as the labels of rows or columns do.
pub(crate) fn is_sequence(tokens: impl IntoIterator<Item = Token>) -> bool {
    let mut tokens = tokens.into_iter();
    tokens.next().is_some_and(|first| {
        (first <= 1 || letter(first) == Some(0)) && tokens.zip(first + 1..).all(|(token, expected)| token == expected)
    })
}

/// How many of the tokens are neither a symbol nor a blank in any alphabet of this side.
pub(crate) fn misfits(tokens: &[Token], side: usize) -> usize {
    let has_digits = tokens.iter().any(|&token| token != 0 && is_number(token));
    let letters = if has_digits { side.saturating_sub(9) } else { side };
    let misfit = |token: Token| match letter(token) {
        Some(place) => place >= letters && !is_x(token),
        None => is_number(token) && usize::from(token) > side,
    };
    tokens.iter().filter(|&&token| misfit(token)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_a_cell_only_if_it_is_whole() {
        for field in ["7", "07", "7.0", "7,0", "+7", "7.000000000000000000e+00"] {
            assert_eq!(of_field(field.as_bytes()), Some(7), "{field}");
        }
        for field in [".", "..", "-1", "-1.0", "NaN", "None"] {
            assert_eq!(of_field(field.as_bytes()), Some(DOT), "{field}");
        }
        for field in ["7.5", "-2", "65543", "4294967303", "1e400", "7 7", "7a", "inf"] {
            assert_eq!(of_field(field.as_bytes()), None, "{field}");
        }
    }
}
