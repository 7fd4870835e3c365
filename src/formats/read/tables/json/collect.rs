//! The puzzles in a JSON value, and what the members beside them say.

use std::collections::VecDeque;

use super::node::Node;
use crate::formats::Format;
use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::options::{Layout, ReadOptions};
use crate::formats::read::tables::draft::{Draft, Sample, oblong};
use crate::formats::read::tables::text::spelled_out;
use crate::formats::read::tokens::packed::{is_plain, is_spelled_out, packed_puzzle};
use crate::formats::read::tokens::said::Said;
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::token::Token;
use crate::formats::read::tokens::variants::Variant;
use crate::formats::read::tokens::words::{self, Role};
use crate::model::{Column, Rules};

/// Finds the puzzles in a value.
pub(super) fn collect(
    node: Node,
    name: Option<&str>,
    options: &ReadOptions,
    found: &mut VecDeque<Result<Draft, ReadError>>,
) {
    let drafts = match node {
        Node::Object(members) => return collect_members(members, name, options, found),
        Node::List(items) if 2 * items.iter().filter(|item| item.is_whole()).count() >= items.len() => {
            return items.into_iter().for_each(|item| collect(item, name, options, found));
        }
        Node::List(rows) => from_rows(rows, options).unwrap_or_else(|error| vec![Err(error)]),
        Node::Row(cells) => vec![Draft::flat(cells, Format::Json)],
        Node::Text(text) if is_spelled_out(text.as_bytes()) => {
            vec![spelled_out(text.as_bytes()).map(|draft| Draft { format: Format::Json, ..draft })]
        }
        Node::Text(puzzle) => {
            vec![packed_puzzle(puzzle.trim().as_bytes()).and_then(|cells| Draft::flat(cells, Format::Json))]
        }
        Node::Cell(_) | Node::Literal(_) => {
            vec![Err(ReadError::malformed("expected an array of rows, but found one cell"))]
        }
    };
    let name = name.and_then(|name| words::name(name.as_bytes()));
    found.extend(drafts.into_iter().map(|draft| Ok(Draft { name: name.clone(), ..draft? })));
}

fn collect_members(
    mut members: Vec<(String, Node)>,
    outer_name: Option<&str>,
    options: &ReadOptions,
    found: &mut VecDeque<Result<Draft, ReadError>>,
) {
    let is_ours = words::is_record(members.iter().map(|(key, _)| key.as_str()));
    let columns: Vec<_> = members.iter().filter_map(column).collect();
    let (mut said, first) = (Said::default(), found.len());
    said.add_columns(&columns);
    members.retain(|(key, _)| !is_ours || ["puzzle", "solution", "regions"].contains(&key.as_str()));
    add_flags(&mut said, &members);
    let is_map = |(key, node): &mut (String, Node)| key.to_lowercase().contains("region") && node.may_hold_puzzles();
    let mut maps = VecDeque::new();
    members.extract_if(.., is_map).for_each(|(_, map)| collect(map, None, &ReadOptions::default(), &mut maps));
    match maps.pop_back() {
        Some(Ok(map)) => said.rules.regions = map.tokens,
        Some(Err(error)) => return found.push_back(Err(error.at("the regions"))),
        None => {}
    }
    if let Some(name) = said.rules.unsupported.as_ref().filter(|_| options.rules.is_none()) {
        // Its cells may be in a form that means nothing here.
        return found.push_back(Err(ReadError::marked(name)));
    }
    collect_holders(members, outer_name, options, found);
    for draft in found.range_mut(first..).flatten() {
        draft.said.merge(&said);
        if is_ours {
            draft.format = Format::Jsonl;
        }
        if draft.columns.is_empty() {
            draft.columns.clone_from(&columns);
        }
    }
}

/// A member that is neither a list, an object nor a puzzle.
fn column((key, node): &(String, Node)) -> Option<Column> {
    let (Node::Text(value) | Node::Literal(value)) = node else { return None };
    let is_puzzle = node.may_hold_puzzles() && words::role(key.as_bytes()) == Role::Puzzle;
    (!is_puzzle).then(|| Column {
        heading: key.as_str().into(),
        value: value.clone(),
        is_literal: node.text().is_none(),
    })
}

/// What members say about the rules by being set, or in a list of texts.
fn add_flags(said: &mut Said, members: &[(String, Node)]) {
    let is_set = |key: &str| members.iter().any(|(other, node)| other == key && !node.is_empty());
    for (key, node) in members.iter().filter(|(_, node)| !node.is_empty()) {
        match node {
            _ if key.starts_with("diagonal") && is_set("diagonal+") && is_set("diagonal-") => {
                said.rules.add(Variant::Known(Rules::X));
            }
            Node::Text(value) | Node::Literal(value) if value != "true" => {}
            Node::List(_) | Node::Row(_)
                if node.texts().filter(|text| said.declare(key, text.as_bytes())).count() > 0 => {}
            _ => Variant::of_flag(key).into_iter().for_each(|variant| said.rules.add(variant)),
        }
    }
}

fn collect_holders(
    members: Vec<(String, Node)>,
    outer_name: Option<&str>,
    options: &ReadOptions,
    found: &mut VecDeque<Result<Draft, ReadError>>,
) {
    let texts = members.iter().filter_map(|(key, node)| Some((words::role(key.as_bytes()), node.text()?)));
    let name = texts.filter(|(role, _)| matches!(role, Role::Name | Role::Id)).min().map(|(_, text)| text.to_owned());
    let has_puzzle_key = members.iter().any(|(key, _)| words::is_puzzle(key));
    let holders = members.into_iter().filter(|(_, node)| node.may_hold_puzzles());
    let mut holders: Vec<_> = holders.map(|(key, node)| (words::role(key.as_bytes()), key, node)).collect();
    if options.solutions && holders.iter().any(|(role, ..)| *role == Role::Solution) {
        holders.retain(|(role, ..)| *role == Role::Solution);
    }
    // Beside a sound puzzle, a long string that is none is some other data.
    let is_sound = |node: &Node| {
        node.text()
            .map(|text| text.trim().as_bytes())
            .is_none_or(|text| packed_puzzle(text).is_ok() || is_spelled_out(text))
    };
    if holders.iter().any(|(role, _, node)| *role == Role::Puzzle && is_sound(node)) {
        holders.retain(|(_, key, node)| {
            is_sound(node) || node.text().is_some_and(|text| is_plain(text.as_bytes())) || words::is_puzzle(key)
        });
    }
    let Some(best) = holders.iter().map(|&(role, ..)| role).min() else {
        return found.push_back(Err(ReadError::malformed("the object holds no puzzle")));
    };
    if best == Role::Solution && has_puzzle_key && !options.solutions {
        return found
            .push_back(Err(ReadError::malformed("the object has a solution, but its puzzle is missing or damaged")));
    }
    let is_keyed = holders.iter().filter(|(role, ..)| *role == best).count() > 1;
    for (_, key, node) in holders.into_iter().filter(|(role, ..)| *role == best) {
        let first = found.len();
        collect(node, name.as_deref().or(is_keyed.then_some(&key)).or(outer_name), options, found);
        found.range_mut(first..).flatten().for_each(|draft| {
            draft.said.rules.add_title(key.replace('_', " ").as_bytes());
        });
    }
}

/// One grid, or a puzzle for each row.
fn from_rows(rows: Vec<Node>, options: &ReadOptions) -> Result<Vec<Result<Draft, ReadError>>, ReadError> {
    let (height, is_packed) = (rows.len(), rows.iter().all(|row| row.text().is_some()));
    let (mut tokens, mut width) = (Vec::new(), 0);
    for (row, number) in rows.into_iter().zip(1..) {
        let place = |error: ReadError| error.at(format_args!("row {number}"));
        let cells = row.into_cells().map_err(place)?;
        if number > 1 && cells.len() != width {
            return Err(place(ReadError::malformed(format_args!(
                "found {} cells, but row 1 has {width}",
                cells.len()
            ))));
        }
        width = cells.len();
        tokens.extend(cells);
    }
    let mut assumed = Vec::new();
    let sample = Sample { tokens: &tokens[..width * height.min(16)], width, height: Some(height), is_packed };
    if sample.layout(options, &mut assumed)? == Layout::Line && sides::side_for(width).is_some() {
        let flat = |row: &[Token]| {
            Ok(Draft { assumed: std::mem::take(&mut assumed), ..Draft::flat(row.to_vec(), Format::Json)? })
        };
        return Ok(tokens.chunks(width).map(flat).collect());
    }
    limits::check_side(width)?;
    if height != width {
        return Err(oblong(height, width, ""));
    }
    Ok(vec![Ok(Draft { assumed, ..Draft::new(tokens, width, Format::Json) })])
}
