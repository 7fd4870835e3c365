//! Lines that each hold a whole puzzle, one character a cell: plain lists, and tables with a puzzle column.

use std::sync::Arc;

use super::spelled_out;
use crate::formats::read::tokens::packed::{self, LONG, SHORTEST, is_plain, resembles_a_puzzle, trim_gaps};
use crate::formats::read::tokens::{Role, Said, Split, sides, split, words};
use crate::formats::read::{Draft, ReadOptions, Result, unsupported};
use crate::model::{Column, Format};

#[derive(Default)]
pub(super) struct List {
    pub(super) header: Option<Header>,
    /// The length of the puzzle on the line before, if that was one.
    pub(super) area: Option<usize>,
}

/// The heading of a table.
pub(super) struct Header {
    split: Split,
    headings: Vec<Arc<str>>,
    roles: Vec<Role>,
    /// The puzzle's column, once a row has shown it.
    column: Option<usize>,
    format: Format,
}

impl List {
    pub(super) fn is_table(&self) -> bool {
        self.header.as_ref().is_some_and(|header| header.column.is_some())
    }

    /// Notes a line of text, which interrupts a list and may head a table.
    pub(super) fn note_heading(&mut self, line: &[u8]) {
        let separators = split::SEPARATORS.into_iter().chain([b'|']).filter(|separator| line.contains(separator));
        let mut headers = separators.map(|separator| Header::new(Split::By(separator), line));
        let header = headers.find(|header| header.roles.iter().any(|&role| role != Role::Unknown));
        // Any title splits at spaces, so those count only where a line's first grid would be the wrong one.
        let spaced = || Some(Header::new(Split::Spaces, line)).filter(|it| it.puzzle_after_solution().is_some());
        (self.header, self.area) = (header.or_else(spaced).or(self.header.take()), None);
    }

    /// The common case, kept short: digits and dots, as many as on the line before.
    pub(super) fn read_alike(&self, line: &[u8]) -> Option<Result<Draft>> {
        let (word, tail) = line.split_at_checked(self.area?)?;
        let is_alike = self.header.is_none() && is_plain(word) && tail.first().is_none_or(|&it| packed::is_gap(it));
        is_alike.then(|| named(word, b"", tail))
    }

    /// The puzzle on a tidy line, if there is one. The `original`, if it differs, has the text of the other columns.
    pub(super) fn read(&mut self, line: &[u8], original: &[u8], options: &ReadOptions) -> Option<Result<Draft>> {
        let record = self.header.as_mut().and_then(|it| it.read(line, original, options, self.area == Some(81)));
        let draft = record.or_else(|| self.read_words(line, original))?;
        Some(draft.inspect(|draft| self.area = Some(draft.tokens.len())))
    }

    fn read_words(&self, line: &[u8], original: &[u8]) -> Option<Result<Draft>> {
        if line.starts_with(b":") && memchr::memchr_iter(b':', line).count() >= 6 {
            // A line of HoDoKu's library, whose placed digits and deleted candidates belong to the position.
            return Some(Err(unsupported("HoDoKu's library of pencil-mark positions is not read")));
        } else if let Some(kind) = words::game_id(line) {
            return Some(Err(unsupported(format!("this is the game ID of a {kind}, which is not supported"))));
        }
        // After a puzzle, a long word of a comment is no other.
        let comment = memchr::memmem::find(line, b" # ").filter(|&at| resembles_a_puzzle(&line[..at]));
        let all = Vec::from_iter(packed::words_of(&line[..comment.unwrap_or(line.len())]));
        let (likely, is_under_way) = (all.iter().filter(|word| resembles_a_puzzle(word)), self.area.is_some());
        let long = likely.clone().find(|word| word.len() >= LONG || packed::is_rounded(word));
        let is_enough = |word: &[u8]| is_under_way || sides::of_area(word.len()).is_ok() || likely.clone().count() > 1;
        let shortest = if all.len() == 1 { 3 } else { SHORTEST };
        let remnant = all.first().filter(|word| is_under_way && is_plain(word) && word.len() >= shortest);
        let word = *long.or_else(|| likely.clone().next().filter(|word| is_enough(word))).or(remnant)?;
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        let (head, after) = line.split_at(start + word.len());
        let checked = packed::check_digits(word, &mut all.iter().copied(), self.area == Some(81));
        Some(checked.and_then(|()| named(word, &line[..start], original.strip_prefix(head).unwrap_or(after))))
    }
}

impl Header {
    fn new(split: Split, line: &[u8]) -> Self {
        let headings: Vec<Arc<str>> = split.fields(line).iter().map(|field| words::text(field).into()).collect();
        let roles = headings.iter().map(|heading| words::role(heading.as_bytes())).collect();
        let is_ours = words::is_record(headings.iter().map(|heading| &**heading));
        let column = headings.iter().position(|heading| is_ours && &**heading == "puzzle");
        Self { split, headings, roles, column, format: if is_ours { Format::Records } else { Format::Line } }
    }

    fn with_role(&self, wanted: Role) -> Option<usize> {
        self.roles.iter().position(|&role| role == wanted)
    }

    /// The column that is named as the puzzle's, if a solution's comes before it.
    fn puzzle_after_solution(&self) -> Option<usize> {
        self.with_role(Role::Puzzle).filter(|&column| self.roles[..column].contains(&Role::Solution))
    }

    fn read(&mut self, line: &[u8], original: &[u8], options: &ReadOptions, after_nine: bool) -> Option<Result<Draft>> {
        let (fields, roles) = (self.split.fields(line), &self.roles);
        let field = |column: usize| fields.get(column).map_or(&[][..], |field| field);
        let holds_one = |column| resembles_a_puzzle(field(column)) || packed::is_spelled_out(field(column));
        if self.column.is_none() {
            // Until a row bears it out, the heading may be a title such as "Solutions to the puzzles".
            let has_cells = |column| holds_one(column) || field(column).len() >= SHORTEST && is_plain(field(column));
            let is_borne_out = self.split != Split::Spaces || self.puzzle_after_solution().is_some_and(has_cells);
            let best = (0..roles.len()).filter(|&at| is_borne_out && holds_one(at)).min_by_key(|&at| roles[at])?;
            self.column = self.with_role(Role::Puzzle).filter(|_| roles[best] == Role::Solution).or(Some(best));
        }
        let is_wanted = |&column: &usize| options.solutions && roles[column] == Role::Solution && holds_one(column);
        let column = (0..roles.len()).find(is_wanted).or(self.column)?;
        let word = fields.get(column)?;
        let is_filled = fields.len() == roles.len() && fields.iter().filter(|field| !field.is_empty()).count() > 1;
        let is_record = || is_filled || (0..fields.len()).any(holds_one);
        let is_heading = || fields.iter().map(|field| words::role(field)).eq(roles.iter().copied());
        if (word.is_empty() || !is_plain(word)) && !holds_one(column) && (!is_record() || is_heading()) {
            return None;
        }
        let originals = if original.is_empty() { Vec::new() } else { self.split.fields(original) };
        let texts = if originals.len() == fields.len() { &originals } else { &fields };
        let name = [Role::Name, Role::Id].into_iter().find_map(|role| texts.get(self.with_role(role)?));
        let (mut said, mut columns) = (Said::default(), Vec::new());
        let others = texts.iter().enumerate().filter(|&(at, _)| at != column);
        said.add_columns(others.clone().map(|(at, text)| (self.headings.get(at).map_or("", |it| &**it), &**text)));
        // Records are written back as records unless another format is asked for.
        for (at, field) in others.take_while(|_| !options.without_columns || self.format == Format::Records) {
            let heading = self.headings.get(at).cloned().unwrap_or_else(|| format!("column {}", at + 1).into());
            columns.push(Column { heading, value: words::text(field).into(), is_literal: false });
        }
        let checked = packed::check_digits(word, &mut (0..fields.len()).map(field), after_nine);
        let draft = checked.and_then(|()| if packed::is_spelled_out(word) { spelled_out(word) } else { flat(word) });
        let name = name.and_then(|name| words::name(name));
        Some(draft.map(|draft| Draft { name, said, columns, format: self.format, ..draft }))
    }
}

pub(crate) fn flat(word: &[u8]) -> Result<Draft> {
    Draft::flat(packed::puzzle(word)?, Format::Line)
}

/// A puzzle, named by the text before it, or else by a comment or the first words after it.
fn named(word: &[u8], before: &[u8], tail: &[u8]) -> Result<Draft> {
    let mut draft = flat(word)?;
    let before = if draft.said.rules.add_title(before) { &[] } else { before };
    // Each ` # ` may start a declaration. A name may hold anything, and so is the last.
    let starts = memchr::memchr_iter(b'#', tail).filter_map(|at| at.checked_sub(1));
    let starts = starts.filter(|&at| tail[at..].starts_with(b" # "));
    let name = starts.clone().find(|&at| tail[at..].starts_with(b" # name: "));
    let (mut after, mut end) = (tail, tail.len());
    for start in starts.rev().filter(|&at| at > 0 && name.is_none_or(|name| at <= name)).chain([0]) {
        if draft.said.add_line(&tail[start..end]) {
            after = &tail[..start];
        }
        end = start;
    }
    let has_letter = |text: &[u8]| text.iter().fold(false, |any, it| any | it.is_ascii_alphabetic() | !it.is_ascii());
    let is_name = |field: &&[u8]| has_letter(field) && !resembles_a_puzzle(trim_gaps(field));
    let name = match after.trim_ascii() {
        _ if has_letter(before) => Some(before),
        comment @ [b'#' | b'/', ..] => Some(comment),
        rest => has_letter(rest).then(|| rest.split(|byte| b",\t".contains(byte)).find(is_name)).flatten(),
    };
    draft.name = name.and_then(|name| words::name(trim_gaps(name)));
    Ok(draft)
}
