//! Watches the lines that are passed over as prose, so that no grid is lost among them without a word.

use crate::formats::read::error::{ReadError, quoted};
use crate::formats::read::tokens::split;
use crate::formats::read::tokens::token;

/// The side of the smallest grid.
const FEWEST: usize = 4;

#[derive(Default)]
pub(super) struct Prose {
    /// The number of the latest line, and its start for a message.
    latest: Option<(usize, String)>,
    /// What the latest lines have in common, and how many they are.
    alike: Option<(NearRow, usize)>,
}

/// A line that would be a row but for one mark, such as an unknown blank or border.
#[derive(PartialEq)]
struct NearRow {
    width: usize,
    mark: String,
}

impl Prose {
    /// Fails once for each block of lines that are rows with the same unknown mark.
    pub(super) fn note(&mut self, line: &[u8], number: usize) -> Result<(), ReadError> {
        self.latest = Some((number, quoted(line.trim_ascii())));
        let before = self.alike.take();
        let Some(row) = NearRow::of(line) else { return Ok(()) };
        let count = before.filter(|(other, _)| *other == row).map_or(1, |(_, count)| count + 1);
        let (row, _) = self.alike.insert((row, count));
        if count != FEWEST {
            return Ok(());
        }
        Err(ReadError::malformed(format_args!(
            "this line and those above look like a grid, but {} is not a symbol, a blank or a border",
            quoted(row.mark.as_bytes())
        )))
    }

    /// Notes that a puzzle came between.
    #[inline]
    pub(super) fn interrupt(&mut self) {
        self.alike = None;
    }

    /// The line directly above line `number`, if it was passed over.
    pub(super) fn above(&mut self, number: usize) -> Option<String> {
        self.latest.take().filter(|(latest, _)| latest + 1 == number).map(|(_, text)| text)
    }
}

impl NearRow {
    fn of(line: &[u8]) -> Option<Self> {
        let line = String::from_utf8_lossy(line);
        let is_gap =
            |c: char| u8::try_from(c).is_ok_and(|byte| split::SPACING.contains(&byte) || b",;\"".contains(&byte));
        let words = line.split(is_gap).filter(|word| !word.is_empty());
        let characters = words.clone().flat_map(|word| word.split_inclusive(|_: char| true));
        // In a long line every letter could be a symbol, but no row is mostly letters in words.
        let is_wordy = words.clone().nth(1).is_some()
            && 2 * line.matches(char::is_alphabetic).count() > characters.clone().count();
        Self::of_fields(words).or_else(|| Self::of_fields(characters).filter(|_| !is_wordy))
    }

    fn of_fields<'a>(fields: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let width = fields.clone().count();
        let is_cell = |field: &str| {
            token::of_field(field.as_bytes())
                .is_some_and(|cell| token::is_number(cell) || token::misfits(&[1, cell], width) == 0)
        };
        let mut marks = fields.filter(|field| !is_cell(field));
        let mark = marks.next()?;
        (width >= FEWEST && marks.all(|other| other == mark)).then(|| Self { width, mark: mark.to_owned() })
    }
}
