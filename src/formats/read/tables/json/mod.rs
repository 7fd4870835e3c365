//! JSON: arrays of numbers or strings, lists of those, and objects that hold them.

mod collect;
mod node;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use collect::collect;
use node::Node;
use serde_json::{Deserializer, error::Category};

use super::{Draft, Source};
use crate::formats::read::container::{self, Stream};
use crate::formats::read::tokens::split;
use crate::formats::read::{ReadError, ReadOptions, Result, limits, malformed};

/// A section title such as `[Puzzle]` also starts with a bracket, and so does an array that Python has printed.
/// An array in C starts with a brace.
pub(super) fn is_json(head: &[u8]) -> bool {
    match head.trim_ascii_start() {
        [b'[', rest @ ..] => {
            let first_item = rest.split(|byte| b",]\"{".contains(byte)).next().unwrap_or_default();
            let words = Vec::from_iter(split::groups(first_item, b"[ \t\r\n"));
            matches!(words[..], [] | [b"null" | [b'-' | b'0'..=b'9', ..]])
        }
        [b'{', rest @ ..] => !matches!(rest.trim_ascii_start(), [b'{' | b'0'..=b'9', ..]),
        _ => false,
    }
}

/// Reads values until the input ends, which also covers JSON Lines. The outermost array is read an item at a time.
pub(super) struct Json {
    input: BufReader<Spaced>,
    /// Inside the outermost array, how many items have been read.
    items: Option<usize>,
    ready: VecDeque<Result<Draft>>,
    count: usize,
}

impl Json {
    pub(super) fn new(input: Stream) -> Self {
        let input = BufReader::with_capacity(1 << 16, Spaced { input, since_comma: 0 });
        Self { input, items: None, ready: VecDeque::new(), count: 0 }
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        while self.input.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
            self.input.consume(1);
        }
        Ok(self.input.buffer().first().copied())
    }

    /// Takes a mark if it comes next.
    fn accept(&mut self, mark: u8) -> Result<bool> {
        Ok(self.peek()?.filter(|&next| next == mark).inspect(|_| self.input.consume(1)).is_some())
    }

    fn value(&mut self) -> Result<Node> {
        let mut bare = Vec::new();
        // The parser would swallow the byte that ends a number.
        while let Some(&byte) = self.input.fill_buf()?.first().filter(|byte| !b"[]{},\"".contains(byte)) {
            bare.push(byte);
            self.input.consume(1);
        }
        let mut parser = Deserializer::from_slice(&bare);
        let parsed = match bare.is_empty() {
            true => Node::parse(&mut Deserializer::from_reader(&mut self.input)),
            false => Node::parse(&mut parser).and_then(|node| parser.end().map(|()| node)),
        };
        // The parser counts lines from the start of the item, which would mislead.
        let cause = |error: serde_json::Error| error.to_string().split(" at line ").take(1).collect::<String>();
        parsed.map_err(|error| match error.classify() {
            Category::Io => io::Error::from(error).into(),
            // The only errors of content are those of the limits.
            Category::Data => limits::too_large(cause(error)),
            _ => malformed(format!("bad JSON: {}", cause(error))),
        })
    }

    /// The next item of the outermost array, while that is open.
    fn next_item(&mut self) -> Result<Option<Node>> {
        let Some(items) = self.items.take() else { return Ok(None) };
        // Source code often has a comma after the last row.
        let is_parted = items == 0 || self.accept(b',')?;
        if self.accept(b']')? {
            return Ok(None);
        } else if self.peek()?.is_none() {
            return Err(malformed("bad JSON: the outermost array is never closed"));
        }
        self.items = Some(items + 1);
        let item = if is_parted { self.value() } else { Err(malformed("bad JSON: expected `,` or `]`")) };
        item.map(Some).map_err(|error| error.at("item", items + 1))
    }

    /// Reads a value, or the items of the outermost array up to one that is whole. Cells and rows wait for that.
    fn advance(&mut self, options: &ReadOptions) -> Result<()> {
        if self.items.is_none() && !self.accept(b'[')? {
            let (value, count) = (self.value(), self.count);
            let value = value.map_err(|error| if count > 0 { error.at("after grid", count) } else { error })?;
            self.ready.extend(collect(value, options));
            return Ok(());
        }
        self.items.get_or_insert(0);
        let mut parts = Node::Row(Vec::new());
        let whole = loop {
            match self.next_item()? {
                Some(part) if !part.is_whole() => parts.push(part).map_err(limits::too_large)?,
                whole => break whole,
            }
            let Node::List(rows) = &parts else { continue };
            let Some(Node::Row(row)) = rows.last() else { continue };
            if rows.len() * row.len() > limits::CELLS {
                return Err(limits::passed("cells", limits::CELLS));
            } else if rows.len().is_multiple_of(256) {
                // The rows, and then the grid that is made of them.
                limits::check_memory(3 * size_of_val(&row[..]) * (rows.len() + 256), options)?;
            }
        };
        let values = Some(parts).filter(|parts| !parts.is_empty()).into_iter().chain(whole);
        self.ready.extend(values.flat_map(|value| collect(value, options)));
        Ok(())
    }
}

impl Source for Json {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>> {
        while self.ready.is_empty() && (self.items.is_some() || self.peek()?.is_some()) {
            self.advance(options).map_err(ReadError::ending)?;
        }
        let Some(draft) = self.ready.pop_front() else { return Ok(None) };
        self.count += 1;
        Ok(Some(Draft { place: ("grid", self.count), ..draft.map_err(|error| error.at("grid", self.count))? }))
    }
}

/// Refuses a string or a stretch of spaces that would never end.
struct Spaced {
    input: Stream,
    since_comma: usize,
}

impl Read for Spaced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = container::read_some(&mut self.input, buffer)?;
        let boundary = memchr::memrchr3(b',', b']', b'}', &buffer[..count]);
        self.since_comma = boundary.map_or(self.since_comma + count, |at| count - at);
        if self.since_comma > limits::LINE {
            return Err(limits::passed("the bytes of one JSON string or gap", limits::LINE).into());
        }
        Ok(count)
    }
}
