//! Puzzles in text.
//!
//! Each line is a puzzle in a list, the start of a run of rows, or part of the preamble to one. `recognise` only
//! names the dialect of a run; `rows` parses any dialect, so a new layout is a new case in the former.

mod dialect;
mod list;
mod preamble;
mod prose;
mod recognise;
mod rows;
mod run;
mod window;

use super::draft::{Draft, Sample, Source};
use crate::formats::Format;
use crate::formats::read::container;
use crate::formats::read::error::{ReadError, ReadErrorKind};
use crate::formats::read::limits;
use crate::formats::read::lines::{Lines, Span};
use crate::formats::read::options::{Layout, ReadOptions};
use crate::formats::read::tokens::packed::{
    WIDEST_PACKED_ROW, packed_puzzle, packed_row, plain_nine, resembles_a_puzzle, words_of,
};
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::split::{self, Kind, Split};
use dialect::Dialect;
use list::List;
use preamble::Preamble;
use prose::Prose;
use run::Run;

/// Lines that are searched for the end of a quoted field or of a trailer.
const NEARBY: usize = 16;

pub(super) struct Text {
    lines: Lines,
    list: List,
    run: Option<Run>,
    /// The line at which the run began.
    run_start: usize,
    preamble: Preamble,
    prose: Prose,
    /// Choices that are reported with the next puzzle.
    assumed: Vec<String>,
    items: usize,
}

/// A tidy line further on.
struct Ahead {
    text: Vec<u8>,
    /// The line as it came, unless that is ASCII.
    original: Vec<u8>,
    before: Span,
    through: Span,
}

impl Ahead {
    fn new(line: &[u8], before: Span, through: Span) -> Self {
        let original = if line.is_ascii() { Vec::new() } else { line.to_vec() };
        Self { text: split::tidy(line).into_owned(), original, before, through }
    }
}

impl Source for Text {
    #[inline]
    fn next_plain_nine(&mut self) -> Option<Vec<u16>> {
        let is_plain = self.list.is_of_nines() && self.preamble.is_silent();
        let (cells, bytes) = plain_nine(self.lines.buffered().first_chunk().filter(|_| is_plain)?)?;
        self.lines.take(Span { bytes, lines: 1 });
        Some(cells)
    }

    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        loop {
            if self.run.is_some() {
                match self.next_of_run(options).transpose() {
                    Some(draft) => return self.finish(draft, true).map(Some),
                    None => self.run = None,
                }
            }
            let number = self.lines.number();
            let Some((line, span)) = self.lines.peek(Span::default())? else { return Ok(None) };
            let draft = match self.list.read_alike(line) {
                Some(draft) => {
                    self.lines.take(span);
                    Some(draft)
                }
                None => self.read_line(options)?,
            };
            if let Some(draft) = draft {
                let draft = draft.map(|draft| Draft { place: Some(("line", number)), ..draft });
                return self.finish(draft.map_err(|error| error.at_line(number)), false).map(Some);
            }
        }
    }
}

/// The grid that a field or a string spells out with spaces or line breaks.
pub(super) fn spelled_out(text: &[u8]) -> Result<Draft, ReadError> {
    let layout = (!text.trim_ascii().contains(&b'\n')).then_some(Layout::Line);
    let mut text = Text::new(Lines::new(text.to_vec(), Box::new(std::io::empty()), None));
    let draft = text.next_draft(&ReadOptions { layout, ..ReadOptions::default() })?;
    draft
        .map(|draft| Draft { lines: Vec::new(), ..draft })
        .ok_or_else(|| ReadError::malformed("the text holds no grid"))
}

impl Text {
    pub(super) fn new(lines: Lines) -> Self {
        Self {
            lines,
            list: List::default(),
            run: None,
            run_start: 0,
            preamble: Preamble::default(),
            prose: Prose::default(),
            assumed: Vec::new(),
            items: 0,
        }
    }

    #[inline]
    fn finish(&mut self, draft: Result<Draft, ReadError>, is_grid: bool) -> Result<Draft, ReadError> {
        self.items += 1;
        let mut draft = if self.preamble.is_silent() { draft } else { self.preamble.apply(draft, is_grid) }?;
        self.prose.interrupt();
        draft.assumed.append(&mut self.assumed);
        Ok(draft)
    }

    fn next_of_run(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        let Some(run) = &mut self.run else { return Ok(None) };
        let mut draft = run.next(&mut self.lines, options)?;
        if let Some(draft) = draft.as_mut().filter(|_| run.is_used_up()) {
            let dialect = run.dialect();
            draft.said.rules.merge(&self.trailer(dialect)?.rules);
        }
        // A run that took no line would start at the same one again, for ever.
        if draft.is_none()
            && self.lines.number() == self.run_start
            && let Some((_, span)) = self.lines.peek(Span::default())?
        {
            self.lines.take(span);
            return Err(
                ReadError::malformed("the line starts a grid, but is not a row of cells").at_line(self.run_start)
            );
        }
        Ok(draft)
    }

    /// The rules that are announced under the last grid of the input.
    fn trailer(&mut self, dialect: Dialect) -> Result<Said, ReadError> {
        let (mut seen, mut said) = (Span::default(), Said::default());
        while let Some((line, span)) = self.lines.peek(seen)? {
            let is_cells =
                || !split::has_word(line) || dialect.resembles(line) || words_of(line).any(resembles_a_puzzle);
            if span.lines > NEARBY || split::kind(line) == Kind::Content && is_cells() {
                return Ok(Said::default());
            }
            said.add_line(line);
            seen = span;
        }
        Ok(said)
    }

    /// The first line with content after `skipped`, or an empty one if there is none nearby.
    fn content_after(&mut self, mut before: Span) -> Result<Ahead, ReadError> {
        while before.bytes < limits::IDLE_BYTES && before.lines < limits::IDLE_LINES {
            let Some((line, through)) = self.lines.peek(before)? else { break };
            if split::kind(line) == Kind::Content {
                return Ok(Ahead::new(line, before, through));
            }
            before = through;
        }
        Ok(Ahead::new(b"", before, before))
    }

    /// Deals with the next line: returns its puzzle, starts a run at it, or passes over it.
    fn read_line(&mut self, options: &ReadOptions) -> Result<Option<Result<Draft, ReadError>>, ReadError> {
        let number = self.lines.number();
        let Some((line, span)) = self.lines.peek(Span::default())? else { return Ok(None) };
        if memchr::memchr(0, line).is_some() {
            return Err(container::binary().at_line(number));
        }
        match split::kind(line) {
            Kind::Content => {
                let line = Ahead::new(line, Span::default(), span);
                return self.read_content(line, options);
            }
            Kind::Bare => return self.read_bare(options).map(|()| None),
            // `solve` marks the place of an unreadable puzzle so, and the lines after it keep their numbers.
            Kind::Comment if line == b" # error" => {
                self.lines.take(span);
                return Ok(Some(Err(ReadError::malformed("this line stands for a puzzle that could not be read"))));
            }
            Kind::Comment => self.preamble.note_comment(line),
            Kind::Empty => self.list.interrupt(),
        }
        self.lines.skip(span).map(|()| None)
    }

    /// Bare lines belong to a grid if one starts under them, since they may be its first rows.
    fn read_bare(&mut self, options: &ReadOptions) -> Result<(), ReadError> {
        let (mut bare, mut first) = (Span::default(), Vec::new());
        while let Some((line, span)) = self.lines.peek(bare)?.filter(|(line, _)| split::kind(line) == Kind::Bare) {
            if bare.lines == 0 {
                first = split::tidy(line).into_owned();
            } else if bare.lines > crate::model::MAX_SIDE || bare.bytes > limits::IDLE_BYTES {
                return self.lines.skip(bare);
            }
            bare = span;
        }
        let below = self.lines.peek(bare)?.map(|(line, _)| split::kind(line));
        let dialect = match below {
            None if self.items == 0 => recognise::dialect(&first, &first).filter(|dialect| dialect.width == bare.lines),
            Some(Kind::Content) if !self.list.is_table() => {
                let line = self.content_after(bare)?;
                let is_list = resembles_a_puzzle(line.text.trim_ascii()) && line.text.len() > WIDEST_PACKED_ROW;
                if is_list { None } else { self.dialect_at(&line, options).unwrap_or(None) }
            }
            _ => None,
        };
        match dialect {
            Some(dialect) if dialect.bare_row(&first).is_some() || bare.lines > 1 => {
                self.start_run(dialect, below.is_none())
            }
            _ => self.lines.skip(bare)?,
        }
        Ok(())
    }

    fn read_content(
        &mut self,
        mut line: Ahead,
        options: &ReadOptions,
    ) -> Result<Option<Result<Draft, ReadError>>, ReadError> {
        let (number, word) = (self.lines.number(), split::row_text(&line.text).trim_ascii());
        let word = if word.len() < split::without_comment(&line.text).trim_ascii().len() {
            word
        } else {
            line.text.trim_ascii()
        };
        let may_be_row = word.len() <= WIDEST_PACKED_ROW && !self.list.is_under_way() && packed_row(word).is_some();
        let mut dialect = if may_be_row {
            self.dialect_at(&line, options).map_err(|error| error.at_line(number).ending())?
        } else {
            None
        };
        if dialect.is_none() {
            self.join_quoted(&mut line)?;
            let is_first_record = !self.list.is_table();
            if let Some(mut draft) = self.list.read(&line.text, &line.original, options) {
                // A column that a spreadsheet has damaged is refused as a whole.
                let is_ruined = |draft: &Result<_, ReadError>| {
                    draft.as_ref().is_err_and(|error| error.kind() == ReadErrorKind::Unsupported)
                };
                if is_first_record && self.list.is_table() && is_ruined(&draft) {
                    let next = self.content_after(line.through)?;
                    if self.list.read(&next.text, b"", options).as_ref().is_some_and(is_ruined) {
                        draft = draft.map_err(ReadError::ending);
                    }
                }
                self.lines.take(line.through);
                return Ok(Some(draft));
            }
            dialect = if may_be_row { None } else { self.dialect_at(&line, options)? };
        }
        let word = line.text.trim_ascii();
        match dialect {
            Some(dialect) => self.start_run(dialect, false),
            // What is left of a puzzle is an error, not a title.
            None if word.len() >= 12 && word.iter().all(|byte| b".0123456789".contains(byte)) => {
                self.lines.take(line.through);
                return Ok(Some(packed_puzzle(word).and_then(|cells| Draft::flat(cells, Format::Line))));
            }
            None => {
                self.list.interrupt();
                self.list.note_heading(&line.text);
                self.preamble.note_text(&line.text, number)?;
                self.lines.skip(line.through)?;
                return Ok(self.prose.note(&line.text, number).err().map(Err));
            }
        }
        Ok(None)
    }

    fn start_run(&mut self, dialect: Dialect, may_be_blank: bool) {
        let is_packed = dialect.split == Split::Characters;
        let layout = is_packed.then_some(if dialect.width > WIDEST_PACKED_ROW { Layout::Line } else { Layout::Grid });
        self.run_start = self.lines.number();
        let title = self.prose.above(self.run_start);
        (self.run, self.list) = (Some(Run::new(dialect, layout, may_be_blank, title)), List::default());
    }

    /// The dialect of the grid whose first row this line is.
    fn dialect_at(&mut self, line: &Ahead, options: &ReadOptions) -> Result<Option<Dialect>, ReadError> {
        let next = self.content_after(line.through)?;
        let Some(dialect) = recognise::dialect(&line.text, &next.text) else { return Ok(None) };
        let is_packed = dialect.split == Split::Characters && dialect.width <= WIDEST_PACKED_ROW;
        if !is_packed || dialect.groups > 1 || sides::side_for(dialect.width).is_none() {
            return Ok(Some(dialect));
        }
        let (width, mut tokens, mut seen) = (dialect.width, Vec::new(), line.before);
        let enough = 4 * width + 1;
        while tokens.len() < enough * width {
            let row = self.content_after(seen)?;
            let Some(cells) = packed_row(split::row_text(&row.text).trim_ascii()).filter(|cells| cells.len() == width)
            else {
                break;
            };
            tokens.extend(cells);
            seen = row.through;
        }
        let height = Some(tokens.len() / width).filter(|&height| height < enough);
        self.assumed.clear();
        let layout = Sample { tokens: &tokens, width, height, is_packed }.layout(options, &mut self.assumed)?;
        Ok((layout == Layout::Grid).then_some(dialect))
    }

    /// Extends a record over the line breaks inside a quoted field.
    fn join_quoted(&mut self, record: &mut Ahead) -> Result<(), ReadError> {
        let is_open = |text: &[u8]| memchr::memchr_iter(b'"', text).count() % 2 == 1;
        let (before_comment, opens_field) = (split::without_comment(&record.text), |pair: &[u8]| {
            split::SEPARATORS.contains(&pair[0]) && pair[1] == b'"'
        });
        if !is_open(&record.text) || !(record.text.starts_with(b"\"") || before_comment.windows(2).any(opens_field)) {
            return Ok(());
        }
        let (mut text, mut through) = (record.text.clone(), record.through);
        while let Some((line, span)) = self.lines.peek(through)?.filter(|(_, span)| span.lines <= NEARBY) {
            (text, through) = ([&text[..], &split::tidy(line)].join(&b' '), span);
            if !is_open(&text) {
                (record.text, record.original, record.through) = (text, Vec::new(), through);
                break;
            }
        }
        Ok(())
    }
}
