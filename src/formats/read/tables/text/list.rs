//! Lines that each hold a whole puzzle, one character a cell: plain lists, and tables with a puzzle column.

use std::sync::Arc;

use crate::formats::Format;
use crate::formats::read::error::ReadError;
use crate::formats::read::options::ReadOptions;
use crate::formats::read::tables::draft::Draft;
use crate::formats::read::tokens::packed::{
    LONG, SHORTEST, is_gap, is_plain, is_rounded, is_spelled_out, lost_zeros, may_lack_zeros, packed_puzzle,
    resembles_a_puzzle, spell_number, trim_gaps, words_of,
};
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::split::{Field, SEPARATORS, Split};
use crate::formats::read::tokens::token;
use crate::formats::read::tokens::words::{self, Role};
use crate::model::Column;

/// The heading of a table.
struct Header {
    split: Split,
    headings: Vec<Arc<str>>,
    roles: Vec<Role>,
    /// The puzzle's column, once a row has shown it.
    column: Option<usize>,
    format: Format,
}

impl Header {
    /// The column that is named as the puzzle's, if a solution's comes before it.
    fn puzzle_after_solution(&self) -> Option<usize> {
        let column = self.roles.iter().position(|&role| role == Role::Puzzle)?;
        self.roles[..column].contains(&Role::Solution).then_some(column)
    }
}

#[derive(Default)]
pub(super) struct List {
    header: Option<Header>,
    /// The length of the puzzle on the line before, if that was one.
    area: Option<usize>,
}

impl List {
    /// Whether the line before was a puzzle.
    pub(super) fn is_under_way(&self) -> bool {
        self.area.is_some()
    }

    #[inline]
    pub(super) fn is_of_nines(&self) -> bool {
        self.area == Some(81) && self.header.is_none()
    }

    pub(super) fn interrupt(&mut self) {
        self.area = None;
    }

    pub(super) fn is_table(&self) -> bool {
        self.header.as_ref().is_some_and(|header| header.column.is_some())
    }

    /// Notes a line of text in case it heads a table, and says whether it does.
    pub(super) fn note_heading(&mut self, line: &[u8]) -> bool {
        let splits = SEPARATORS.into_iter().chain([b'|']).filter(|separator| line.contains(separator)).map(Split::By);
        let header_by = |split: Split| {
            let headings: Vec<Arc<str>> =
                split.fields(line).iter().map(|it| String::from_utf8_lossy(it).into()).collect();
            let roles = headings.iter().map(|heading| words::role(heading.as_bytes())).collect();
            let is_ours = words::is_record(headings.iter().map(|heading| &**heading));
            let column = headings.iter().position(|heading| is_ours && &**heading == "puzzle");
            Header { split, headings, roles, column, format: if is_ours { Format::Records } else { Format::Line } }
        };
        let header = splits.map(header_by).find(|header| header.roles.iter().any(|&role| role != Role::Unknown));
        // Any title splits at spaces, so those count only where a line's first grid would be the wrong one.
        let header =
            header.or_else(|| Some(header_by(Split::Spaces)).filter(|header| header.puzzle_after_solution().is_some()));
        header.map(|header| self.header = Some(header)).is_some()
    }

    /// The common case, kept short: digits and dots, as many as on the line before.
    #[inline]
    pub(super) fn read_alike(&self, line: &[u8]) -> Option<Result<Draft, ReadError>> {
        let (word, tail) = line.split_at_checked(self.area?)?;
        let is_alike = self.header.is_none() && is_plain(word) && tail.first().is_none_or(|&byte| is_gap(byte));
        is_alike.then(|| named(word, b"", tail))
    }

    /// The puzzle on a tidy line, if there is one. The `original`, if it differs, has the text of the other columns.
    pub(super) fn read(
        &mut self,
        line: &[u8],
        original: &[u8],
        options: &ReadOptions,
    ) -> Option<Result<Draft, ReadError>> {
        let draft = self.read_record(line, original, options).or_else(|| self.read_words(line, original))?;
        if let Ok(draft) = &draft {
            self.area = Some(draft.tokens.len());
        }
        Some(draft)
    }

    fn read_words(&self, line: &[u8], original: &[u8]) -> Option<Result<Draft, ReadError>> {
        if line.starts_with(b":") && memchr::memchr_iter(b':', line).count() >= 6 {
            // A line of HoDoKu's library, whose placed digits and deleted candidates belong to the position.
            return Some(Err(ReadError::unsupported("HoDoKu's library of pencil-mark positions is not read")));
        }
        if let Some(kind) = words::game_id(line) {
            let cause = format_args!("this is the game ID of a {kind}, which is not supported");
            return Some(Err(ReadError::unsupported(cause)));
        }
        // After a puzzle, a long word of a comment is no other.
        let comment = memchr::memmem::find(line, b" # ").filter(|&at| resembles_a_puzzle(&line[..at]));
        let all_words = words_of(&line[..comment.unwrap_or(line.len())]);
        let candidates = all_words.clone().filter(|word| resembles_a_puzzle(word));
        let (first, next) = (all_words.clone().next()?, all_words.clone().nth(1));
        let word =
            match (candidates.clone().find(|word| word.len() >= LONG || is_rounded(word)), candidates.clone().next()) {
                (Some(long), _) => long,
                (None, Some(short))
                    if sides::any_side_for(short.len()).is_some() || self.is_under_way() || candidates.count() > 1 =>
                {
                    short
                }
                _ if self.is_under_way()
                    && is_plain(first)
                    && (first.len() >= SHORTEST || first.len() >= 3 && next.is_none()) =>
                {
                    first
                }
                _ => return None,
            };
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        let (head, after) = line.split_at(start + word.len());
        let after = original.strip_prefix(head).unwrap_or(after);
        Some(self.check_digits(word, all_words).and_then(|()| named(word, &line[..start], after)))
    }

    fn read_record(&mut self, line: &[u8], original: &[u8], options: &ReadOptions) -> Option<Result<Draft, ReadError>> {
        let header = self.header.as_mut()?;
        let (fields, roles) = (header.split.fields(line), &header.roles);
        let holds_one =
            |column: usize| fields.get(column).is_some_and(|field| resembles_a_puzzle(field) || is_spelled_out(field));
        if header.column.is_none() {
            // Until a row bears it out, the heading may be a title such as "Solutions to the puzzles".
            let has_cells = |column| {
                holds_one(column)
                    || fields.get(column).is_some_and(|field: &Field<'_>| field.len() >= SHORTEST && is_plain(field))
            };
            if header.split == Split::Spaces && !header.puzzle_after_solution().is_some_and(has_cells) {
                return None;
            }
            let best = (0..roles.len()).filter(|&column| holds_one(column)).min_by_key(|&column| roles[column])?;
            let named = roles.iter().position(|&role| role == Role::Puzzle);
            header.column = Some(named.filter(|_| roles[best] == Role::Solution).unwrap_or(best));
        }
        let is_wanted = |&column: &usize| options.solutions && roles[column] == Role::Solution && holds_one(column);
        let column = (0..roles.len()).find(is_wanted).or(header.column)?;
        let word = fields.get(column)?;
        let is_filled = fields.len() == roles.len() && fields.iter().filter(|field| !field.is_empty()).count() > 1;
        let is_record = || is_filled || (0..fields.len()).any(holds_one);
        let is_heading = || fields.iter().map(|field| words::role(field)).eq(roles.iter().copied());
        if !holds_one(column) && (word.is_empty() || !is_plain(word)) && (!is_record() || is_heading()) {
            return None;
        }
        let originals = if original.is_empty() { Vec::new() } else { header.split.fields(original) };
        let texts = if originals.len() == fields.len() { &originals } else { &fields };
        let with_role = |wanted| roles.iter().position(|&role| role == wanted).and_then(|column| texts.get(column));
        let name = with_role(Role::Name).or(with_role(Role::Id)).and_then(|field| words::name(field));
        let (mut said, mut columns, format) = (Said::default(), Vec::new(), header.format);
        for (at, field) in texts.iter().enumerate().filter(|&(at, _)| at != column) {
            let heading = header.headings.get(at).cloned().unwrap_or_else(|| format!("column {}", at + 1).into());
            columns.push(Column { heading, value: String::from_utf8_lossy(field).into(), is_literal: false });
        }
        said.add_columns(&columns);
        let draft = match is_spelled_out(word) {
            true => super::spelled_out(word),
            false => self.check_digits(word, fields.iter().map(Field::as_ref)).and_then(|()| flat(word)),
        };
        Some(draft.map(|draft| Draft { name, said, columns, format, ..draft }))
    }

    /// Catches damage by a spreadsheet that happens to leave the length of some puzzle.
    fn check_digits<'a>(&self, word: &[u8], mut others: impl Iterator<Item = &'a [u8]>) -> Result<(), ReadError> {
        if !may_lack_zeros(word) || word.len() < SHORTEST || is_rounded(word) {
            return Ok(());
        }
        let ends_in_zeros = |word: &[u8]| word.len() >= LONG && word[17..].iter().all(|&digit| digit == b'0');
        if ends_in_zeros(word) && others.any(|other| other != word && ends_in_zeros(other)) {
            return packed_puzzle(spell_number(token::float(word).unwrap_or(f64::MAX)).as_bytes()).map(drop);
        }
        if word.len() == 64 && (self.area == Some(81) || others.any(|other| other.len() == 81) || word.contains(&b'9'))
        {
            return Err(lost_zeros(word));
        }
        Ok(())
    }
}

#[inline]
fn flat(word: &[u8]) -> Result<Draft, ReadError> {
    Draft::flat(packed_puzzle(word)?, Format::Line)
}

/// A puzzle, named by the text before it, or else by a comment or the first words after it.
#[inline]
fn named(word: &[u8], before: &[u8], mut after: &[u8]) -> Result<Draft, ReadError> {
    let mut draft = flat(word)?;
    if before.is_empty() && after.is_empty() {
        return Ok(draft);
    }
    let before = if draft.said.rules.add_title(before) { &[] } else { before };
    // Each ` # ` may start a declaration. A name may hold anything, and so is the last.
    let (tail, mut end) = (after, after.len());
    let starts =
        memchr::memchr_iter(b'#', tail).filter_map(|at| at.checked_sub(1)).filter(|&at| tail[at..].starts_with(b" # "));
    let name = starts.clone().find(|&at| tail[at..].starts_with(b" # name: "));
    let others = starts.rev().filter(|&at| name.is_none_or(|name| at < name));
    for start in name.into_iter().chain(others).chain([0]) {
        if draft.said.add_line(&tail[start..end]) {
            after = &after[..start];
        }
        end = start;
    }
    let has_letter =
        |text: &&[u8]| text.iter().fold(false, |any, byte| any | byte.is_ascii_alphabetic() | !byte.is_ascii());
    let name = match after.trim_ascii() {
        _ if has_letter(&before) => Some(before),
        comment @ [b'#' | b'/', ..] => Some(comment),
        rest if has_letter(&rest) => rest
            .split(|byte| b",\t".contains(byte))
            .find(|field| has_letter(field) && !resembles_a_puzzle(trim_gaps(field))),
        _ => None,
    };
    draft.name = name.and_then(|name| words::name(trim_gaps(name)));
    Ok(draft)
}
