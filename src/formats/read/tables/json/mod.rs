//! JSON: arrays of numbers or strings, lists of those, and objects that hold them.

mod collect;
mod node;

use std::collections::VecDeque;

use collect::collect;
use node::Node;

use super::{Draft, Source};
use crate::formats::read::lines::{Lines, Span};
use crate::formats::read::tokens::{Token, split, token};
use crate::formats::read::{ReadError, ReadOptions, Result, limits, malformed, quoted};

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
///
/// Only scalars go through the library, which could neither stop inside an array nor forgive the comma that source code
/// has after its last row.
pub(super) struct Json {
    input: Lines,
    /// Inside the outermost array, how many items have been read.
    items: Option<usize>,
    /// Of the value in hand, in cells or their equal in memory.
    size: usize,
    ready: VecDeque<Result<Draft>>,
    count: usize,
}

fn bad(cause: impl std::fmt::Display) -> ReadError {
    malformed(format!("bad JSON: {cause}"))
}

impl Json {
    pub(super) fn new(input: Lines) -> Self {
        Self { input, items: None, size: 0, ready: VecDeque::new(), count: 0 }
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        self.input.take_until(|byte| !byte.is_ascii_whitespace())?;
        Ok(self.input.buffered().first().copied())
    }

    /// Takes a mark if it comes next.
    fn accept(&mut self, mark: u8) -> Result<bool> {
        Ok((self.peek()? == Some(mark)).then(|| self.input.take(Span { bytes: 1, lines: 0 })).is_some())
    }

    /// Moves to the next item of an array or an object, or else past its end.
    fn has_item(&mut self, is_first: bool, closing: u8) -> Result<bool> {
        let is_parted = is_first || self.accept(b',')?;
        match self.peek()? {
            Some(next) if next == closing => self.accept(closing).map(|_| false),
            Some(_) if is_parted => Ok(true),
            Some(_) => Err(bad(format_args!("expected `,` or `{}`", char::from(closing)))),
            None => Err(bad("an array or an object is never closed")),
        }
    }

    fn scalar(&mut self, is_member: bool) -> Result<Node> {
        let (mut is_quoted, mut is_escaped) = (false, false);
        let text = self.input.take_until(|byte| {
            (is_quoted, is_escaped) = (is_quoted ^ (byte == b'"' && !is_escaped), byte == b'\\' && !is_escaped);
            !is_quoted && matches!(byte, b'[' | b']' | b'{' | b'}' | b',' | b':' | ..=b' ')
        })?;
        match token::of_field(text).filter(|&cell| cell <= token::LARGEST_NUMBER && !is_member) {
            Some(cell) => Ok(Node::Cell(cell)),
            None if text.is_empty() => Err(bad("a key or a value is missing")),
            None if let Ok(value) = serde_json::from_slice(text) => Ok(Node::of_scalar(value, is_member)),
            None => Err(bad(quoted(text) + " is not a number or a well-formed string")),
        }
    }

    fn value(&mut self, depth: usize, is_member: bool, options: &ReadOptions) -> Result<Node> {
        let node = match self.peek()? {
            Some(b'[' | b'{') if depth == limits::JSON_DEPTH => Err(limits::passed("levels of JSON", depth))?,
            Some(b'[') if self.accept(b'[')? => {
                let mut array = Node::Row(Vec::new());
                while self.has_item(array.is_empty(), b']')? {
                    array.push(self.value(depth + 1, false, options)?)?;
                }
                array.with_long_cells()
            }
            Some(b'{') if self.accept(b'{')? => {
                let mut members = Vec::new();
                while self.has_item(members.is_empty(), b'}')? {
                    let (Node::Text(key), true) = (self.value(depth + 1, true, options)?, self.accept(b':')?) else {
                        return Err(bad("expected a key in quotes, and `:`"));
                    };
                    members.push((key, self.value(depth + 1, true, options)?));
                }
                Node::Object(members)
            }
            _ => self.scalar(is_member)?,
        };
        let before = self.size;
        self.size += if let Node::Cell(_) = node { 1 } else { size_of::<Node>() + node.text().map_or(0, str::len) };
        if self.size > limits::CELLS + limits::JSON_ITEMS {
            return Err(limits::passed("the cells of one value", limits::CELLS));
        } else if self.size / limits::STEP > before / limits::STEP {
            // The rows, and then the grid that grows from them.
            limits::check_memory(3 * size_of::<Token>() * self.size, options)?;
        }
        Ok(node)
    }

    /// Reads a value, or the items of the outermost array up to one that is whole. Cells and rows wait for that.
    fn advance(&mut self, options: &ReadOptions) -> Result<()> {
        let (mut parts, mut whole, count) = (Node::Row(Vec::new()), None, self.count);
        self.size = 0;
        if self.items.is_none() && !self.accept(b'[')? {
            let value = self.value(1, false, options);
            whole = Some(value.map_err(|error| if count > 0 { error.at("after grid", count) } else { error })?);
        }
        while whole.is_none() {
            let items = self.items.take().unwrap_or(0);
            let at_item = |error: ReadError| error.at("item", items + 1);
            if !self.has_item(items == 0, b']').map_err(at_item)? {
                break;
            }
            self.items = Some(items + 1);
            match self.value(1, false, options).map_err(at_item)? {
                item if item.is_whole() => whole = Some(item),
                part => parts.push(part)?,
            }
        }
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
