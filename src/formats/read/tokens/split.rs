//! The ways in which a line divides into fields.

use std::borrow::Cow;
use std::cell::RefCell;
use std::mem::{replace, take};

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::{sides, token};

pub(crate) type Field<'a> = Cow<'a, [u8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    /// At each separator, so that fields may be empty or quoted.
    By(u8),
    /// At each `|` of a line that starts and ends with one. A doubled one is the border of a box.
    Framed,
    /// By position within boxes that are drawn with `|`, in which a space is a blank.
    Drawn,
    /// At runs of spaces, commas, borders and the brackets of a printed array.
    Spaces,
    /// Into characters, without spaces and borders.
    Characters,
}

pub(crate) const SEPARATORS: [u8; 3] = [b';', b',', b'\t'];
/// What may stand between cells without being one: spaces, and the upright borders of boxes.
pub(crate) const SPACING: &[u8] = b" \t|!";

impl Split {
    /// The trimmed fields of a line that has been through [`tidy`].
    pub(crate) fn fields(self, line: &[u8]) -> Vec<Field<'_>> {
        let trimmed = |field| Cow::Borrowed(trim(field));
        match self {
            Self::Framed => groups(line.trim_ascii(), b"|").map(trimmed).collect(),
            Self::Drawn => drawn_fields(line).unwrap_or_default(),
            Self::By(separator) if memchr::memchr(b'"', line).is_some() => quoted_fields(separator, line),
            Self::By(separator) => {
                let mut start = 0;
                let ends = memchr::memchr_iter(separator, line).chain([line.len()]);
                ends.map(|end| trimmed(&line[replace(&mut start, end + 1)..end])).collect()
            }
            Self::Spaces => groups(line, b" \t|!,[]{}").map(trimmed).collect(),
            Self::Characters => groups(trim(line), SPACING).flat_map(|word| word.chunks(1)).map(Cow::from).collect(),
        }
    }
}

/// The runs of bytes between any of `gaps`.
pub(crate) fn groups<'a>(line: &'a [u8], gaps: &'static [u8]) -> impl Iterator<Item = &'a [u8]> + Clone {
    line.split(|byte| gaps.contains(byte)).filter(|group| !group.is_empty())
}

/// A tidy line without what source code puts around a row: a comment, the dash of a list, and all that lies outside
/// the brackets, as in `board = np.array([[` and `]], dtype=int)`.
pub(crate) fn row_text(line: &[u8]) -> &[u8] {
    let line = without_comment(line);
    let is_code = |text: &[u8]| text.iter().any(|byte| b"(=:);".contains(byte)) || text.trim_ascii() == b"-";
    let opening = memchr::memchr2(b'[', b'{', line).filter(|&at| is_code(&line[..at]));
    let line = &line[opening.unwrap_or(0)..];
    let closing = memchr::memrchr2(b']', b'}', line).filter(|&at| is_code(&line[at + 1..]) || line[at + 1..] == *b".");
    let line = &line[..closing.map_or(line.len(), |at| at + 1)];
    match line.trim_ascii() {
        [b'-', b' ', item @ ..] if item.len() >= 4 && !item.iter().any(|byte| b" \t|,;".contains(byte)) => trim(item),
        _ => line,
    }
}

/// The insides of the boxes, if a line is drawn with `|` at even distances.
pub(crate) fn drawn_boxes(line: &[u8]) -> Option<Vec<&[u8]>> {
    let boxes: Vec<_> = line.trim_ascii().strip_prefix(b"|")?.strip_suffix(b"|")?.split(|&byte| byte == b'|').collect();
    let is_even = boxes.iter().all(|inside| inside.len() == boxes[0].len());
    (is_even && boxes.len() >= 2 && boxes[0].len() + 1 >= 2 * boxes.len()).then_some(boxes)
}

/// Boxes are taken to be square, and each word belongs to the cell under its middle.
fn drawn_fields(line: &[u8]) -> Option<Vec<Field<'_>>> {
    let boxes = drawn_boxes(line)?;
    let mut fields = vec![None; boxes.len() * boxes.len()];
    for (inside, fields) in boxes.iter().zip(fields.chunks_mut(boxes.len())) {
        for word in groups(inside, b" ") {
            let twice_the_middle = 2 * (word.as_ptr().addr() - inside.as_ptr().addr()) + word.len();
            if fields[twice_the_middle * boxes.len() / (2 * inside.len())].replace(word).is_some() {
                return None;
            }
        }
    }
    Some(fields.into_iter().map(|word| word.unwrap_or(b".").into()).collect())
}

fn trim(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', text @ .., b'"'] | [b'\'', text @ .., b'\''] | [b'=', b'"', text @ .., b'"'] => text.trim_ascii(),
        // How a spreadsheet is told to keep text as text.
        [b'\'', text @ ..] if matches!(text, [b'0'..=b'9' | b'=' | b'+' | b'-' | b'@', ..]) => text,
        other => other,
    }
}

fn quoted_fields(separator: u8, line: &[u8]) -> Vec<Field<'_>> {
    thread_local! {
        /// Building a parser costs as much as reading a hundred lines.
        static PARSER: RefCell<(u8, csv_core::Reader)> = RefCell::new((b',', csv_core::Reader::new()));
    }
    PARSER.with_borrow_mut(|(built_for, parser)| {
        if replace(built_for, separator) != separator {
            *parser = ReaderBuilder::new().delimiter(separator).build();
        }
        parser.reset();
        let (mut rest, mut fields, mut field, mut length) = (line, Vec::new(), vec![0; line.len() + 1], 0);
        loop {
            let (result, read, written) = parser.read_field(rest, &mut field[length..]);
            (rest, length) = (&rest[read..], length + written);
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => fields.push(trim(&field[..take(&mut length)]).to_vec().into()),
                ReadFieldResult::OutputFull | ReadFieldResult::End => return fields,
            }
        }
    })
}

/// A line with its typographic spaces, dots, dashes and box drawing in ASCII.
#[inline]
pub(crate) fn tidy(line: &[u8]) -> Field<'_> {
    if line.is_ascii() {
        return line.into();
    }
    let plain = |character: char| match character {
        '\u{feff}' | '\u{200b}' => None,
        '│' | '┃' | '║' | '¦' | '┆' | '┊' => Some('|'),
        '─'..='╿' | '‐'..='―' | '−' => Some('-'),
        '·' | '•' | '∙' | '⋅' | '□' | '○' => Some('.'),
        '０'..='９' => char::from_digit(u32::from(character) - u32::from('０'), 10),
        _ if character.is_whitespace() && character != '\t' => Some(' '),
        _ => Some(character),
    };
    String::from_utf8_lossy(line).chars().filter_map(plain).collect::<String>().into_bytes().into()
}

pub(crate) fn without_comment(line: &[u8]) -> &[u8] {
    let follows_row = |at: usize| matches!(line[..at].trim_ascii(), [.., b']'] | [.., b']', b',']);
    let is_remark = |at: usize| has_word(&line[at..]) || follows_row(at);
    let starts_comment = |&at: &usize| is_comment(&line[at..]) || line[at] == b'%' && is_remark(at);
    &line[..memchr::memchr3_iter(b'#', b'/', b'%', line).find(starts_comment).unwrap_or(line.len())]
}

pub(crate) fn has_word(text: &[u8]) -> bool {
    text.windows(3).any(|letters| letters.iter().all(u8::is_ascii_alphabetic))
}

/// `%` and `$` start comments in some languages, and are blanks in some grids. A row has more of them, or is square.
fn is_row_with_blank(sign: u8, text: &[u8]) -> bool {
    let fields = groups(text, b" \t,;|").count();
    let rest = &text[text.iter().take_while(|&&byte| byte == sign).count()..];
    let is_cells = text.iter().all(|&byte| token::is_cell_character(byte) || b" \t,;|".contains(&byte));
    let is_square = sides::is_square(if fields == 1 { text.len() } else { fields });
    is_cells && !has_word(text) && (rest.is_empty() || rest.contains(&sign) || is_square)
}

fn is_comment(text: &[u8]) -> bool {
    const SPREADSHEET_ERRORS: [&[u8]; 6] = [b"#DIV/0!", b"#N/A", b"#NAME?", b"#NUM!", b"#REF!", b"#VALUE!"];
    matches!(text, [b'#', ..] | [b'/', b'/', ..]) && !SPREADSHEET_ERRORS.iter().any(|error| text.starts_with(error))
}

/// What a line is, as far as that does not depend on the lines around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    Comment,
    /// Signs and separators alone: a border, a spreadsheet's empty row, or a row of blanks.
    Bare,
    Content,
}

#[inline]
pub(crate) fn kind(line: &[u8]) -> Kind {
    match line.trim_ascii_start() {
        [] if !line.contains(&b'\t') => Kind::Empty,
        text if is_comment(text.strip_prefix(b"\"").unwrap_or(text)) => Kind::Comment,
        text @ &[sign @ (b'%' | b'$'), ..] if !is_row_with_blank(sign, text) => Kind::Comment,
        text if text.iter().any(u8::is_ascii_alphanumeric) => Kind::Content,
        text => {
            let text = tidy(text);
            let has_stroke = text.windows(2).any(|pair| pair == b"--" || pair == b"==");
            if text.is_ascii() && (has_stroke || !text.contains(&b'.')) { Kind::Bare } else { Kind::Content }
        }
    }
}
