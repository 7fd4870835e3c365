//! Puzzles in text.
//!
//! Each line is a puzzle in a list, the start of a run of rows, or part of the preamble to one. `dialect` names the
//! way in which a run is written and `run` parses any, so a new layout is a new case in the former.

mod dialect;
mod list;
mod preamble;
mod run;

use dialect::Dialect;
use list::List;
pub(super) use list::flat;
use preamble::Preamble;
use run::Run;

use super::{Draft, Sample, Source};
use crate::formats::read::lines::{Lines, Span};
use crate::formats::read::tokens::packed::{self, WIDEST_ROW, resembles_a_puzzle};
use crate::formats::read::tokens::{Kind, Said, Split, sides, split};
use crate::formats::read::{Layout, ReadError, ReadErrorKind::Unsupported, ReadOptions, Result};
use crate::formats::read::{container, limits, malformed};
use crate::model::MAX_SIDE;

/// Lines that are searched for the end of a quoted field or of a trailer.
const NEARBY: usize = 16;

pub(super) struct Text {
    lines: Lines,
    list: List,
    run: Option<Run>,
    preamble: Preamble,
    /// Choices that are reported with the next puzzle.
    assumed: Vec<String>,
    has_yielded: bool,
}

/// A tidy line that has not been taken yet.
struct Ahead {
    text: Vec<u8>,
    /// The line as it came, if that differs.
    original: Vec<u8>,
    through: Span,
}

impl Ahead {
    fn new(line: &[u8], through: Span) -> Self {
        let text = split::tidy(line).into_owned();
        Self { original: if text == line { Vec::new() } else { line.to_vec() }, text, through }
    }
}

impl Source for Text {
    fn next_plain_nine(&mut self) -> Option<Vec<u16>> {
        let is_plain = self.list.area == Some(81) && self.list.header.is_none() && self.preamble.is_silent();
        let (cells, bytes) = packed::plain_nine(self.lines.buffered().first_chunk().filter(|_| is_plain)?)?;
        self.lines.take(Span { bytes, lines: 1 });
        Some(cells)
    }

    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>> {
        while self.run.is_some() || !self.lines.buffered().is_empty() || self.lines.peek(Span::default())?.is_some() {
            let dialect = self.run.as_ref().map(|run| run.dialect);
            let found = if dialect.is_some() { self.next_of_run(options) } else { self.read_line(options) };
            let Some(draft) = found.transpose() else { continue };
            self.has_yielded = true;
            let mut draft = if self.preamble.is_silent() { draft } else { self.preamble.apply(draft, dialect) }?;
            draft.assumed.append(&mut self.assumed);
            return Ok(Some(draft));
        }
        Ok(None)
    }
}

/// The grid that a field or a string spells out with spaces or line breaks.
pub(super) fn spelled_out(text: &[u8]) -> Result<Draft> {
    let layout = (!text.trim_ascii().contains(&b'\n')).then_some(Layout::Line);
    let draft = Text::of_bytes(text.to_vec()).next_draft(&ReadOptions { layout, ..ReadOptions::default() })?;
    Ok(Draft { lines: Vec::new(), ..draft.ok_or_else(|| malformed("the text holds no grid"))? })
}

impl Text {
    pub(super) fn new(lines: Lines) -> Self {
        let (list, run, preamble, assumed, has_yielded) = Default::default();
        Self { lines, list, run, preamble, assumed, has_yielded }
    }

    pub(super) fn of_bytes(text: Vec<u8>) -> Self {
        Self::new(Lines::new(text, Box::new(std::io::empty())))
    }

    fn next_of_run(&mut self, options: &ReadOptions) -> Result<Option<Draft>> {
        let Some(run) = &mut self.run else { return Ok(None) };
        let (mut draft, dialect, start) = (run.next(&mut self.lines, options)?, run.dialect, run.start);
        match &mut draft {
            Some(draft) if run.is_used_up() => draft.said.rules.merge(&self.trailer(dialect)?.rules),
            Some(_) => {}
            None => self.run = None,
        }
        // A run that took no line would start at the same one again, for ever.
        if draft.is_none() && self.lines.number == start {
            let span = self.lines.peek(Span::default())?.unwrap_or_default().1;
            self.lines.take(span);
            return Err(malformed("the line starts a grid, but is not a row of cells").at("line", start));
        }
        Ok(draft)
    }

    /// The rules that are announced under the last grid of the input.
    fn trailer(&mut self, dialect: Dialect) -> Result<Said> {
        let (mut seen, mut said) = (Span::default(), Said::default());
        while let Some((line, span)) = self.lines.peek(seen)? {
            let has_puzzle = || packed::words_of(line).any(resembles_a_puzzle);
            let is_cells = || !split::has_word(line) || dialect.resembles(line) || has_puzzle();
            if span.lines > NEARBY || split::kind(line) == Kind::Content && is_cells() {
                return Ok(Said::default());
            }
            said.add_line(line);
            seen = span;
        }
        Ok(said)
    }

    /// The first line with content after `seen`, or an empty one if there is none nearby.
    fn content_after(&mut self, mut seen: Span) -> Result<Ahead> {
        while seen.bytes < limits::IDLE_BYTES && seen.lines < limits::IDLE_LINES {
            match self.lines.peek(seen)? {
                Some((line, through)) if split::kind(line) == Kind::Content => return Ok(Ahead::new(line, through)),
                Some((_, through)) => seen = through,
                None => break,
            }
        }
        Ok(Ahead::new(b"", seen))
    }

    /// Deals with the next line: returns its puzzle, starts a run at it, or passes over it.
    fn read_line(&mut self, options: &ReadOptions) -> Result<Option<Draft>> {
        let number = self.lines.number;
        let (line, span) = self.lines.peek(Span::default())?.unwrap_or_default();
        if let Some(draft) = self.list.read_alike(line) {
            return self.take_line(span, draft);
        }
        match split::kind(line) {
            _ if memchr::memchr(0, line).is_some() => return Err(container::binary().at("line", number)),
            Kind::Content => {
                let line = Ahead::new(line, span);
                return self.read_content(line, options);
            }
            Kind::Bare => return self.read_bare(options).map(|()| None),
            // `solve` marks the place of an unreadable puzzle so, and the lines after it keep their numbers.
            Kind::Comment if line == b" # error" => {
                return self.take_line(span, Err(malformed("this line stands for a puzzle that could not be read")));
            }
            Kind::Comment => drop(self.preamble.block_at(number).note(line)),
            Kind::Empty => self.list.area = None,
        }
        self.lines.skip(span).map(|()| None)
    }

    fn take_line(&mut self, span: Span, draft: Result<Draft>) -> Result<Option<Draft>> {
        let number = self.lines.number;
        self.lines.take(span);
        draft.map(|draft| Some(Draft { place: ("line", number), ..draft })).map_err(|error| error.at("line", number))
    }

    /// Bare lines belong to a grid if one starts under them, since they may be its first rows.
    fn read_bare(&mut self, options: &ReadOptions) -> Result<()> {
        let mut bare = Span::default();
        let first = split::tidy(self.lines.peek(bare)?.unwrap_or_default().0).into_owned();
        while let Some((_, span)) = self.lines.peek(bare)?.filter(|(line, _)| split::kind(line) == Kind::Bare) {
            if bare.lines > MAX_SIDE || bare.bytes > limits::IDLE_BYTES {
                return self.lines.skip(bare);
            }
            bare = span;
        }
        let below = self.lines.peek(bare)?.map(|(line, _)| split::kind(line));
        let dialect = match below {
            None if !self.has_yielded => Dialect::of(&first, &first).filter(|dialect| dialect.width == bare.lines),
            Some(Kind::Content) if !self.list.is_table() => {
                let line = self.content_after(bare)?;
                let is_list = line.text.len() > WIDEST_ROW && resembles_a_puzzle(line.text.trim_ascii());
                if is_list { None } else { self.dialect_at(&line, options).unwrap_or(None) }
            }
            _ => None,
        };
        match dialect.filter(|dialect| bare.lines > 1 || dialect.bare_row(&first).is_some()) {
            Some(dialect) => self.start_run(dialect, below.is_none()),
            None => self.lines.skip(bare)?,
        }
        Ok(())
    }

    fn read_content(&mut self, mut line: Ahead, options: &ReadOptions) -> Result<Option<Draft>> {
        let (number, row) = (self.lines.number, split::row_text(&line.text).trim_ascii());
        let is_in_code = row.len() < split::without_comment(&line.text).trim_ascii().len();
        let word = if is_in_code { row } else { line.text.trim_ascii() };
        let may_be_row = word.len() <= WIDEST_ROW && self.list.area.is_none() && packed::row(word).is_some();
        let mut dialect = None;
        if may_be_row {
            dialect = self.dialect_at(&line, options).map_err(|error| error.at("line", number).ending())?;
        }
        if let Some(draft) = if dialect.is_none() { self.read_listed(&mut line, options)? } else { None } {
            return self.take_line(line.through, draft);
        }
        let word = line.text.trim_ascii();
        if let Some(dialect) = if may_be_row { dialect } else { self.dialect_at(&line, options)? } {
            self.start_run(dialect, false);
        } else if word.len() >= packed::SHORTEST && packed::is_plain(word) {
            // What is left of a puzzle is an error, not a title.
            return self.take_line(line.through, flat(word));
        } else {
            self.list.note_heading(&line.text);
            self.preamble.note_text(&line.text, number)?;
            self.lines.skip(line.through)?;
            self.preamble.watch_for_grid(&line.text).map_err(|error| error.at("line", number))?;
        }
        Ok(None)
    }

    /// The puzzle of a line in a list or a table, which is extended over the line breaks inside a quoted field.
    fn read_listed(&mut self, line: &mut Ahead, options: &ReadOptions) -> Result<Option<Result<Draft>>> {
        let is_open = |text: &[u8]| memchr::memchr_iter(b'"', text).count() % 2 == 1;
        let opens_field = |pair: &[u8]| split::SEPARATORS.contains(&pair[0]) && pair[1] == b'"';
        let has_quoted = |text: &[u8]| text[0] == b'"' || split::without_comment(text).windows(2).any(opens_field);
        if is_open(&line.text) && has_quoted(&line.text) {
            let (mut text, mut through) = (line.text.clone(), line.through);
            while let Some((more, span)) = self.lines.peek(through)?.filter(|(_, span)| span.lines <= NEARBY) {
                (text, through) = ([&text[..], &split::tidy(more)].join(&b' '), span);
                if !is_open(&text) {
                    *line = Ahead { text, original: Vec::new(), through };
                    break;
                }
            }
        }
        let (is_first, draft) = (!self.list.is_table(), self.list.read(&line.text, &line.original, options));
        // A column that a spreadsheet has damaged is refused as a whole.
        let is_ruined = |draft: &Option<Result<_>>| matches!(draft, Some(Err(it)) if it.kind() == Unsupported);
        if is_first && self.list.is_table() && is_ruined(&draft) {
            let next = self.content_after(line.through)?;
            if is_ruined(&self.list.read(&next.text, b"", options)) {
                return Ok(draft.map(|draft| draft.map_err(ReadError::ending)));
            }
        }
        Ok(draft)
    }

    fn start_run(&mut self, dialect: Dialect, may_be_blank: bool) {
        self.run = Some(Run::new(dialect, self.lines.number, may_be_blank, self.preamble.above(self.lines.number)));
        self.list = List::default();
    }

    /// The dialect of the grid whose first row this line is.
    fn dialect_at(&mut self, line: &Ahead, options: &ReadOptions) -> Result<Option<Dialect>> {
        let Some(dialect) = Dialect::of(&line.text, &self.content_after(line.through)?.text) else { return Ok(None) };
        let Dialect { width, groups, split, .. } = dialect;
        if split != Split::Characters || width > WIDEST_ROW || groups > 1 || sides::side_for(width).is_none() {
            return Ok(Some(dialect));
        }
        let (enough, mut tokens, mut row) = (4 * width + 1, Vec::new(), Ahead::new(&line.text, line.through));
        while let Some(cells) = packed::row(split::row_text(&row.text).trim_ascii())
            && cells.len() == width
            && tokens.len() < enough * width
        {
            tokens.extend(cells);
            row = self.content_after(row.through)?;
        }
        let height = Some(tokens.len() / width).filter(|&height| height < enough);
        self.assumed.clear();
        let layout = Sample { tokens: &tokens, width, height, is_packed: true }.layout(options, &mut self.assumed)?;
        Ok((layout == Layout::Grid).then_some(dialect))
    }
}
