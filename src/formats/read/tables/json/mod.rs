//! JSON: arrays of numbers or strings, lists of those, and objects that hold them.

mod collect;
mod node;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use collect::collect;
use node::Node;

use super::draft::{Draft, Source};
use crate::formats::read::container::Stream;
use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::options::ReadOptions;
use crate::formats::read::tokens::token::Token;

/// Reads values until the input ends, which also covers JSON Lines. The outermost array is read an item at a time.
pub(super) struct Json {
    input: BufReader<Spaced>,
    /// Inside the outermost array, how many items have been read.
    items: Option<usize>,
    /// Those that are cells or rows, and so wait for the closing bracket.
    parts: Node,
    ready: VecDeque<Result<Draft, ReadError>>,
    count: usize,
}

impl Json {
    pub(super) fn new(input: Stream) -> Self {
        let input = BufReader::with_capacity(1 << 16, Spaced { input, since_comma: 0 });
        Self { input, items: None, parts: Node::Row(Vec::new()), ready: VecDeque::new(), count: 0 }
    }

    fn peek(&mut self) -> Result<Option<u8>, ReadError> {
        loop {
            match self.input.fill_buf()?.first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.input.consume(1),
                other => return Ok(other),
            }
        }
    }

    fn value(&mut self) -> Result<Node, ReadError> {
        let mut bare = Vec::new();
        // The parser would swallow the byte that ends a number.
        while let Some(&byte) = self.input.fill_buf()?.first().filter(|byte| !b"[]{},\"".contains(byte)) {
            bare.push(byte);
            self.input.consume(1);
        }
        let parsed = match bare.is_empty() {
            true => Node::parse(&mut serde_json::Deserializer::from_reader(&mut self.input)),
            false => {
                let mut parser = serde_json::Deserializer::from_slice(&bare);
                Node::parse(&mut parser).and_then(|node| parser.end().map(|()| node))
            }
        };
        parsed.map_err(|error| match error.classify() {
            serde_json::error::Category::Io => io::Error::from(error).into(),
            // The only errors of content are those of the limits.
            serde_json::error::Category::Data => ReadError::too_large(without_position(&error)),
            _ => ReadError::malformed(format_args!("bad JSON: {}", without_position(&error))),
        })
    }

    /// Reads one value or bracket, and returns false at the end of the input.
    fn advance(&mut self, options: &ReadOptions) -> Result<bool, ReadError> {
        match (self.peek()?, self.items) {
            (None, None) => return Ok(false),
            (None, Some(_)) => return Err(ReadError::malformed("bad JSON: the outermost array is never closed")),
            (Some(b'['), None) => {
                self.input.consume(1);
                self.items = Some(0);
            }
            (Some(_), None) => {
                let count = self.count;
                let place =
                    |error: ReadError| if count > 0 { error.at(format_args!("after grid {count}")) } else { error };
                collect(self.value().map_err(place)?, None, options, &mut self.ready);
            }
            (Some(b']'), Some(_)) => {
                self.input.consume(1);
                self.items = None;
                self.flush_parts(options);
            }
            (Some(next), Some(items)) => {
                let place = |error: ReadError| error.at(format_args!("item {}", items + 1));
                if items > 0 && next != b',' {
                    return Err(place(ReadError::malformed("bad JSON: expected `,` or `]`")));
                }
                self.input.consume(usize::from(items > 0));
                // Source code often has a comma after the last row.
                if self.peek()? == Some(b']') {
                    return Ok(true);
                }
                self.items = Some(items + 1);
                match self.value().map_err(place)? {
                    whole if whole.is_whole() => {
                        self.flush_parts(options);
                        collect(whole, None, options, &mut self.ready);
                    }
                    part => self.parts.push(part).map_err(ReadError::too_large)?,
                }
                if let Node::List(rows) = &self.parts
                    && let Some(Node::Row(row)) = rows.last()
                {
                    if rows.len() * row.len() > limits::CELLS {
                        return Err(limits::passed("cells", limits::CELLS));
                    }
                    if rows.len().is_multiple_of(256) {
                        // The rows, and then the grid that is made of them.
                        limits::check_memory(3 * size_of::<Token>() * (rows.len() + 256) * row.len(), options)?;
                    }
                }
            }
        }
        Ok(true)
    }

    fn flush_parts(&mut self, options: &ReadOptions) {
        match std::mem::replace(&mut self.parts, Node::Row(Vec::new())) {
            Node::Row(cells) if cells.is_empty() => {}
            parts => collect(parts, None, options, &mut self.ready),
        }
    }
}

impl Source for Json {
    fn next_draft(&mut self, options: &ReadOptions) -> Result<Option<Draft>, ReadError> {
        while self.ready.is_empty() && self.advance(options).map_err(ReadError::ending)? {}
        let Some(draft) = self.ready.pop_front() else { return Ok(None) };
        self.count += 1;
        let draft = draft.map_err(|error| error.at(format_args!("grid {}", self.count)))?;
        Ok(Some(Draft { place: Some(("grid", self.count)), ..draft }))
    }
}

/// The parser counts lines from the start of the item, which would mislead.
fn without_position(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
}

/// Refuses a string or a stretch of spaces that would never end.
struct Spaced {
    input: Stream,
    since_comma: usize,
}

impl Read for Spaced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = crate::formats::read::container::read_some(&mut self.input, buffer)?;
        let boundary = memchr::memrchr3(b',', b']', b'}', &buffer[..count]);
        self.since_comma = boundary.map_or(self.since_comma + count, |at| count - at);
        if self.since_comma > limits::LINE {
            return Err(limits::passed("the bytes of one JSON string or gap", limits::LINE).into());
        }
        Ok(count)
    }
}
