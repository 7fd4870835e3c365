//! The lines of a text, with lookahead. They end in LF, CRLF or CR.

use super::container::{self, Stream};
use super::{Result, limits};

const READ_SIZE: usize = 1 << 16;
/// The text of a giant that is held at once. It is still in cache when it is parsed.
pub(crate) const BLOCK: usize = 4 << 20;

/// An amount of text, from the start of a line to the start of another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) bytes: usize,
    pub(crate) lines: usize,
}

pub(crate) struct Lines {
    input: Stream,
    buffer: Vec<u8>,
    /// The unread part of the buffer.
    start: usize,
    end: usize,
    is_exhausted: bool,
    /// The number of the next line, from 1.
    pub(crate) number: usize,
    /// What has gone by since the last cells.
    idle: Span,
}

impl Lines {
    /// `head` is what has been read from `input` already.
    pub(crate) fn new(head: Vec<u8>, input: Stream) -> Self {
        Self { input, start: 0, end: head.len(), buffer: head, is_exhausted: false, number: 1, idle: Span::default() }
    }

    /// What has arrived and is unread.
    #[inline]
    pub(crate) fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The line that follows `skipped`, without its ending, and the span that includes it.
    #[inline]
    pub(crate) fn peek(&mut self, skipped: Span) -> Result<Option<(&[u8], Span)>> {
        let mut searched = 0;
        let (length, ending) = loop {
            let rest = &self.buffer[self.start + skipped.bytes..self.end];
            match memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|at| searched + at) {
                Some(at) if rest[at] == b'\n' => break (at, 1),
                Some(at) if at + 1 < rest.len() || self.is_exhausted => {
                    break (at, 1 + usize::from(rest.get(at + 1) == Some(&b'\n')));
                }
                None if self.is_exhausted && rest.is_empty() => return Ok(None),
                None if self.is_exhausted || rest.len() > limits::LINE => break (rest.len(), 0),
                found => searched = found.unwrap_or(rest.len()),
            }
            self.read_more()?;
        };
        if length > limits::LINE {
            return Err(limits::passed("the bytes of a line", limits::LINE).at("line", self.number + skipped.lines));
        }
        let span = Span { bytes: skipped.bytes + length + ending, lines: skipped.lines + 1 };
        Ok(Some((&self.buffer[self.start + skipped.bytes..][..length], span)))
    }

    /// Moves past text that held cells.
    #[inline]
    pub(crate) fn take(&mut self, span: Span) {
        (self.start, self.number, self.idle) = (self.start + span.bytes, self.number + span.lines, Span::default());
    }

    /// Moves past text that held none.
    pub(crate) fn skip(&mut self, span: Span) -> Result<()> {
        let idle = Span { bytes: self.idle.bytes + span.bytes, lines: self.idle.lines + span.lines };
        (self.start, self.number, self.idle) = (self.start + span.bytes, self.number + span.lines, idle);
        if idle.lines > limits::IDLE_LINES || idle.bytes > limits::IDLE_BYTES {
            let limit = format!("{} lines or {} bytes", limits::IDLE_LINES, limits::IDLE_BYTES);
            return Err(limits::passed("text without a puzzle", limit).at("line", self.number));
        }
        Ok(())
    }

    pub(crate) fn move_past(&mut self, span: Span, has_cells: bool) -> Result<()> {
        has_cells.then(|| self.take(span)).map_or_else(|| self.skip(span), Ok)
    }

    /// Takes the bytes before the first that `ends` them, whatever the lines.
    #[inline]
    pub(crate) fn take_until(&mut self, mut ends: impl FnMut(u8) -> bool) -> Result<&[u8]> {
        let mut length = 0;
        loop {
            let found = self.buffered()[length..].iter().position(|&byte| ends(byte));
            length = found.map_or(self.end - self.start, |at| length + at);
            if length > limits::LINE {
                return Err(limits::passed("the bytes of one string or gap", limits::LINE));
            } else if found.is_some() || self.is_exhausted {
                self.start += length;
                return Ok(&self.buffer[self.start - length..self.start]);
            }
            self.read_more()?;
        }
    }

    /// The buffer grows with the lookahead, so that a giant comes in whole blocks.
    fn read_more(&mut self) -> Result<()> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        self.buffer.resize((2 * self.end).min(BLOCK).max(self.end + READ_SIZE).max(self.buffer.len()), 0);
        let count = container::read_some(&mut self.input, &mut self.buffer[self.end..])?;
        (self.end, self.is_exhausted) = (self.end + count, count == 0);
        Ok(())
    }
}
