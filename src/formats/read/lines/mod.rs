//! The lines of a text, with lookahead. They end in LF, CRLF or CR.

#[cfg(unix)]
mod mapping;

use std::fs::File;

use rayon::prelude::*;

use super::container::{self, Stream};
use super::{Result, limits};

const READ_SIZE: usize = 1 << 16;
/// Mapped pages count as resident, so a giant is mapped a part at a time.
pub(crate) const LARGEST_MAP: usize = 64 << 20;
const LARGEST_READ: usize = 4 << 20;
const BYTES_PER_TASK: usize = 1 << 18;

/// An amount of text, from the start of a line to the start of another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) bytes: usize,
    pub(crate) lines: usize,
}

/// Takes whole lines. Returns the span that it used, and whether that held cells.
pub(crate) type Work<'a> = &'a mut dyn FnMut(&[u8]) -> (Span, bool);

pub(crate) struct Lines {
    input: Stream,
    /// What `input` reads, if it is a plain file that may be mapped.
    #[cfg_attr(not(unix), expect(dead_code))]
    file: Option<File>,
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
    pub(crate) fn new(head: Vec<u8>, input: Stream, file: Option<File>) -> Self {
        let end = head.len();
        Self { input, file, buffer: head, start: 0, end, is_exhausted: false, number: 1, idle: Span::default() }
    }

    /// What has arrived and is unread.
    #[inline]
    pub(crate) fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub(crate) fn is_at_end(&mut self) -> Result<bool> {
        Ok(self.start == self.end && self.peek(Span::default())?.is_none())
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

    /// Shows `work` whole lines of about `wanted` bytes in all, or none at the end of the input.
    pub(crate) fn with_block(&mut self, wanted: usize, work: Work<'_>) -> Result<()> {
        #[cfg(unix)]
        if let Some(file) = &self.file
            && let Some(used) = mapping::show(file, self.end - self.start, wanted, work)?
        {
            let moved = self.move_past(used);
            (self.start, self.end, self.is_exhausted) = (0, 0, false);
            return moved;
        }
        let wanted = wanted.min(LARGEST_READ);
        while self.end - self.start < wanted && !self.is_exhausted {
            self.read_more()?;
        }
        let inside_last_line = Span { bytes: wanted.min(self.end - self.start).saturating_sub(1), lines: 0 };
        let length = self.peek(inside_last_line)?.map_or(0, |(_, span)| span.bytes);
        self.move_past(work(&self.buffered()[..length]))
    }

    pub(crate) fn move_past(&mut self, (span, has_cells): (Span, bool)) -> Result<()> {
        has_cells.then(|| self.take(span)).map_or_else(|| self.skip(span), Ok)
    }

    fn read_more(&mut self) -> Result<()> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.buffer.len() < self.end + READ_SIZE {
            self.buffer.resize(self.end + READ_SIZE, 0);
        }
        let count = container::read_some(&mut self.input, &mut self.buffer[self.end..])?;
        (self.end, self.is_exhausted) = (self.end + count, count == 0);
        Ok(())
    }
}

/// Where each line of a block ends, its ending included.
pub(crate) fn line_ends(block: &[u8]) -> Vec<usize> {
    let ends_in = |(task, part): (usize, _)| {
        let endings = memchr::memchr2_iter(b'\n', b'\r', part).map(move |at| task * BYTES_PER_TASK + at + 1);
        endings.filter(|&end| block[end - 1] == b'\n' || block.get(end) != Some(&b'\n'))
    };
    let mut ends: Vec<_> = block.par_chunks(BYTES_PER_TASK).enumerate().flat_map_iter(ends_in).collect();
    if ends.last().copied().unwrap_or(0) < block.len() {
        ends.push(block.len());
    }
    ends
}
