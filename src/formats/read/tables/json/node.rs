//! JSON values as far as puzzles need them.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::formats::read::error::{ReadError, quoted};
use crate::formats::read::limits;
use crate::formats::read::tokens::packed::{
    WIDEST_PACKED_ROW, is_spelled_out, packed_row, resembles_a_puzzle, spell_number,
};
use crate::formats::read::tokens::token::{self, Token};

/// A value, kept compactly: a giant takes two bytes a cell.
pub(super) enum Node {
    Cell(Token),
    /// A string or another scalar that is not one cell. A member's string is never taken for a cell.
    Text(String),
    /// A member that is a number, a truth value or `null`, in JSON's spelling.
    Literal(String),
    Row(Vec<Token>),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    /// Reads one value from inside the outermost array.
    pub(super) fn parse<'de, D: de::Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        Seed { depth: 1, is_member: false, cells: &std::cell::Cell::new(0) }.deserialize(parser)
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The texts in a list.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        let items = if let Self::List(items) = self { &items[..] } else { &[] };
        let is_x = matches!(self, Self::Row(cells) if matches!(cells[..], [cell] if token::is_x(cell)));
        let texts = items.iter().filter_map(|item| match item {
            Self::Cell(cell) => token::is_x(*cell).then_some("x"),
            other => other.text(),
        });
        texts.chain(is_x.then_some("x"))
    }

    /// Whether this stands for nothing, as `[]`, `null`, `0` and `false` do.
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Cell(_) => false,
            Self::Text(text) | Self::Literal(text) => ["", "0", "false", "null"].contains(&text.as_str()),
            Self::Row(cells) => cells.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Object(members) => members.is_empty(),
        }
    }

    /// Whether this is at least a puzzle, rather than a row or a cell of one.
    pub(super) fn is_whole(&self) -> bool {
        match self {
            Self::Cell(_) | Self::Literal(_) | Self::Row(_) => false,
            Self::Text(text) => text.len() > WIDEST_PACKED_ROW,
            Self::List(items) => {
                let is_one_cell = |item: &Self| matches!(item, Self::Cell(_));
                !items.iter().any(is_one_cell)
            }
            Self::Object(_) => true,
        }
    }

    /// Tells a member that should be read, and complained of if it is bad, from a note beside it.
    pub(super) fn may_hold_puzzles(&self) -> bool {
        match self {
            Self::Cell(_) | Self::Literal(_) => false,
            Self::Text(text) => resembles_a_puzzle(text.trim().as_bytes()) || is_spelled_out(text.as_bytes()),
            Self::Row(cells) => cells.len() >= 16,
            Self::List(items) => {
                items.len() >= 4 && !items.iter().any(Self::is_whole) || items.iter().any(Self::may_hold_puzzles)
            }
            Self::Object(members) => members.iter().any(|(_, node)| node.may_hold_puzzles()),
        }
    }

    pub(super) fn into_cells(self) -> Result<Vec<Token>, ReadError> {
        let not_a_cell =
            |text: &str| ReadError::malformed(format_args!("{} is not a symbol or a blank", quoted(text.as_bytes())));
        let lists =
            || ReadError::unsupported("lists in the cells are not read; write pencil-marks as numbers, as in 127");
        match self {
            Self::Row(cells) => Ok(cells),
            Self::Text(row) if row.contains([' ', ',']) => {
                let fields = row.split([' ', ',']).filter(|field| !field.is_empty());
                fields.map(|field| token::of_field(field.as_bytes()).ok_or_else(|| not_a_cell(field))).collect()
            }
            Self::Text(row) => packed_row(row.as_bytes()).ok_or_else(|| not_a_cell(&row)),
            Self::List(items) => Err(items.iter().find_map(Self::text).map_or_else(lists, not_a_cell)),
            _ => Err(ReadError::malformed("expected an array of cells")),
        }
    }

    /// Reads long strings as cells too, unless they are as long as the array, like the rows of a grid.
    fn with_long_cells(self) -> Self {
        let Self::List(items) = &self else { return self };
        let cell = |item: &Self| match item {
            Self::Cell(cell) => Some(*cell),
            other => token::of_field(other.text()?.trim().as_bytes()),
        };
        let are_rows = items.iter().all(|item| item.text().is_some_and(|text| text.len() == items.len()));
        let cells: Option<Vec<_>> = items.iter().map(cell).collect();
        cells.filter(|_| !are_rows).map_or(self, Self::Row)
    }

    /// Adds an item to an array.
    pub(super) fn push(&mut self, item: Self) -> Result<(), String> {
        match (&mut *self, item) {
            (Self::Row(cells), Self::Cell(cell)) if cells.len() < limits::JSON_ITEMS => cells.push(cell),
            (Self::Row(cells), item) if cells.len() < limits::JSON_ITEMS => {
                *self = Self::List(cells.drain(..).map(Self::Cell).chain([item]).collect());
            }
            (Self::List(items), item) if items.len() < limits::JSON_ITEMS => items.push(item),
            _ => return Err(format!("too large: the limit on the items of an array is {}", limits::JSON_ITEMS)),
        }
        Ok(())
    }
}

/// Builds a [`Node`] within the limits.
#[derive(Clone, Copy)]
struct Seed<'a> {
    depth: usize,
    is_member: bool,
    /// The size of the whole value so far, in cells or their equal in memory.
    cells: &'a std::cell::Cell<usize>,
}

impl Seed<'_> {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == limits::JSON_DEPTH {
            return Err(E::custom(format_args!("nested too deeply: the limit is {} levels", limits::JSON_DEPTH)));
        }
        Ok(Self { depth: self.depth + 1, is_member: false, ..self })
    }

    fn count<E: de::Error>(self, node: Node) -> Result<Node, E> {
        let size = if let Node::Cell(_) = node { 1 } else { size_of::<Node>() + node.text().map_or(0, str::len) };
        self.cells.set(self.cells.get() + size);
        if self.cells.get() > limits::CELLS + limits::JSON_ITEMS {
            return Err(E::custom(format_args!("too large: the limit on one value is {} cells", limits::CELLS)));
        }
        Ok(node)
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        self.count(parser.deserialize_any(self)?)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(if self.is_member { Node::Literal("null".to_owned()) } else { Node::Cell(token::DOT) })
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(if self.is_member { Node::Literal } else { Node::Text }(value.to_string()))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Node, E> {
        if self.is_member { Ok(Node::Literal(number.to_string())) } else { self.visit_f64(number as f64) }
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Node, E> {
        if self.is_member { Ok(Node::Literal(number.to_string())) } else { self.visit_f64(number as f64) }
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        // A number too long for its digits to be kept may have been a puzzle.
        if self.is_member && number.abs() < 1e15 {
            return Ok(Node::Literal(format!("{number:?}")));
        }
        Ok(token::of_number(number).map_or_else(|| Node::Text(spell_number(number)), Node::Cell))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        let cell = token::of_field(text.trim().as_bytes());
        // In quotes, "1234" is more likely a row than a number, and the grid around it will tell.
        Ok(cell.filter(|_| text.len() < 4 && !self.is_member).map_or_else(|| Node::Text(text.to_owned()), Node::Cell))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        let (mut array, inner) = (Node::Row(Vec::new()), self.inner()?);
        while let Some(item) = items.next_element_seed(inner)? {
            array.push(item).map_err(de::Error::custom)?;
        }
        Ok(array.with_long_cells())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Node, A::Error> {
        let (mut members, inner) = (Vec::new(), self.inner()?);
        while let Some(key) = entries.next_key::<String>()? {
            self.cells.set(self.cells.get() + size_of::<Node>() + key.len());
            members.push((key, entries.next_value_seed(Self { is_member: true, ..inner })?));
        }
        Ok(Node::Object(members))
    }
}
