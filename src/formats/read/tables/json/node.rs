//! JSON values as far as puzzles need them.

use serde_json::Value;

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
    pub(super) fn of_scalar(value: Value, is_member: bool) -> Self {
        // A member's number that is too long for its digits to be kept may have been a puzzle.
        let number = value.as_f64().filter(|number| !is_member || value.is_f64() && number.abs() >= 1e15);
        // In quotes, "1234" is more likely a row than a number, and the grid around it will tell.
        let cell = |text: &str| token::of_field(text.trim().as_bytes()).filter(|_| text.len() < 4 && !is_member);
        match (value, number) {
            (_, Some(number)) => token::of_number(number).map_or_else(|| Self::Text(spell_number(number)), Self::Cell),
            (Value::String(text), _) => cell(&text).map_or(Self::Text(text), Self::Cell),
            (literal, _) if is_member => Self::Literal(literal.to_string()),
            (Value::Null, _) => Self::Cell(token::DOT),
            (truth, _) => Self::Text(truth.to_string()),
        }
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
    pub(super) fn with_long_cells(self) -> Self {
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
    pub(super) fn push(&mut self, item: Self) -> Result<()> {
        match (&mut *self, item) {
            (Self::Row(cells), Self::Cell(cell)) if cells.len() < limits::JSON_ITEMS => cells.push(cell),
            (Self::Row(cells), item) if cells.len() < limits::JSON_ITEMS => {
                *self = Self::List(cells.drain(..).map(Self::Cell).chain([item]).collect());
            }
            (Self::List(items), item) if items.len() < limits::JSON_ITEMS => items.push(item),
            _ => return Err(limits::passed("the items of an array", limits::JSON_ITEMS)),
        }
        Ok(())
    }
}
