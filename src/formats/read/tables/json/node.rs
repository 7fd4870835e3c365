//! JSON values as far as puzzles need them.

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::formats::read::tokens::packed::{self, is_spelled_out, resembles_a_puzzle, spell_number};
use crate::formats::read::tokens::{Token, split, token};
use crate::formats::read::{Result, limits, malformed, quoted, unsupported};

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

    /// The texts in a list, where `x` has passed for a cell.
    pub(super) fn texts(&self) -> Vec<&str> {
        let is_x = |item: &Self| matches!(item, Self::Cell(cell) if token::is_x(*cell));
        match self {
            Self::List(items) => items.iter().filter_map(|item| item.text().or(is_x(item).then_some("x"))).collect(),
            Self::Row(cells) if matches!(cells[..], [cell] if token::is_x(cell)) => vec!["x"],
            _ => Vec::new(),
        }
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
            Self::Text(text) => text.len() > packed::WIDEST_ROW,
            Self::List(items) => !items.iter().any(|item| matches!(item, Self::Cell(_))),
            Self::Object(_) => true,
        }
    }

    /// Tells a member that should be read, and complained of if it is bad, from a note beside it.
    pub(super) fn may_hold_puzzles(&self) -> bool {
        match self {
            Self::Cell(_) | Self::Literal(_) => false,
            Self::Text(text) => resembles_a_puzzle(text.trim().as_bytes()) || is_spelled_out(text.as_bytes()),
            Self::Row(cells) => cells.len() >= 16,
            Self::List(rows) if rows.len() >= 4 && !rows.iter().any(Self::is_whole) => true,
            Self::List(items) => items.iter().any(Self::may_hold_puzzles),
            Self::Object(members) => members.iter().any(|(_, node)| node.may_hold_puzzles()),
        }
    }

    pub(super) fn into_cells(self) -> Result<Vec<Token>> {
        let not_a_cell = |text: &[u8]| malformed(quoted(text) + " is not a symbol or a blank");
        let cell = |field| token::of_field(field).ok_or_else(|| not_a_cell(field));
        match self {
            Self::Row(cells) => Ok(cells),
            Self::Text(ref row) if row.contains([' ', ',']) => split::groups(row.as_bytes(), b" ,").map(cell).collect(),
            Self::Text(ref row) => packed::row(row.as_bytes()).ok_or_else(|| not_a_cell(row.as_bytes())),
            Self::List(ref items) if let Some(text) = items.iter().find_map(Self::text) => {
                Err(not_a_cell(text.as_bytes()))
            }
            Self::List(_) => {
                Err(unsupported("lists in the cells are not read; write pencil-marks as numbers, as in 127"))
            }
            _ => Err(malformed("expected an array of cells")),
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
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        let node = parser.deserialize_any(self)?;
        let size = if let Node::Cell(_) = node { 1 } else { size_of::<Node>() + node.text().map_or(0, str::len) };
        self.cells.update(|cells| cells + size);
        if self.cells.get() > limits::CELLS + limits::JSON_ITEMS {
            return Err(de::Error::custom(format!("too large: the limit on one value is {} cells", limits::CELLS)));
        }
        Ok(node)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
