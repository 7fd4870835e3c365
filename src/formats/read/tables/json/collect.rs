//! The puzzles in a JSON value, and what the members beside them say.

use std::collections::VecDeque;

use super::node::Node;
use crate::formats::Format;
use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::options::{Layout, ReadOptions};
use crate::formats::read::tables::draft::{Draft, Sample, oblong};
use crate::formats::read::tokens::marks::{Mark, Said};
use crate::formats::read::tokens::packed::{is_plain, packed_puzzle};
use crate::formats::read::tokens::sides;
use crate::formats::read::tokens::token::Token;
use crate::formats::read::tokens::words::{self, Role};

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
        Node::Text(puzzle) => {
            vec![packed_puzzle(puzzle.trim().as_bytes()).and_then(|cells| Draft::flat(cells, Format::Json))]
        }
        Node::Cell(_) => vec![Err(ReadError::malformed("expected an array of rows, but found one cell"))],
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
    let (said, first) = (said_by(&members), found.len());
    let is_map = |(key, node): &mut (String, Node)| key.to_lowercase().contains("region") && node.may_hold_puzzles();
    let map = members.extract_if(.., is_map).map(|(_, node)| node).last();
    let mut maps = VecDeque::new();
    map.into_iter().for_each(|map| collect(map, None, &ReadOptions::default(), &mut maps));
    collect_holders(members, outer_name, options, found);
    if let Some(mark @ Mark::Other(_)) = said.mark.as_ref().filter(|_| options.rules.is_none()) {
        // Its cells may be in a form that means nothing here.
        found.truncate(first);
        return found.push_back(Err(mark.refusal()));
    }
    for result in found.range_mut(first..) {
        match (&mut *result, maps.front()) {
            (Ok(_), Some(Err(error))) => *result = Err(error.clone().at("the regions")),
            (Ok(draft), map) => {
                draft.said.add(said.mark.clone());
                draft.said.prose = draft.said.prose.take().or_else(|| said.prose.clone());
                draft.regions = draft.regions.take().or_else(|| Some(map?.as_ref().ok()?.tokens.clone()));
            }
            (Err(_), _) => (),
        }
    }
}

/// What the members of an object say about the rules of the puzzles in it.
fn said_by(members: &[(String, Node)]) -> Said {
    let mut said = Said::default();
    let is_set = |key: &str| members.iter().any(|(other, node)| other == key && !node.is_empty());
    for (key, node) in members.iter().filter(|(_, node)| !node.is_empty()) {
        let mut texts = node.texts();
        match &*key.to_lowercase() {
            // Under another key, `killer` may be a level of difficulty.
            "type" | "variant" | "kind" => texts.for_each(|kind| said.add(Mark::of_kind(&kind))),
            "diagonal+" | "diagonal-" if is_set("diagonal+") && is_set("diagonal-") => said.add(Mark::of_kind("x")),
            _ if words::role(key.as_bytes()) == Role::Rules => {
                said.add_rules(Vec::from_iter(texts).join(" ").as_bytes())
            }
            _ if matches!(node, Node::Cell(_) | Node::Text(_)) && node.text() != Some("true") => {
                said.add(texts.find_map(|text| Mark::in_text(text.as_bytes())));
            }
            _ => said.add(Mark::of_flag(key)),
        }
    }
    said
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
    // Beside a sound puzzle, a long string that is none is some other data.
    let is_sound = |node: &Node| node.text().is_none_or(|text| packed_puzzle(text.trim().as_bytes()).is_ok());
    if holders.iter().any(|(role, _, node)| *role == Role::Puzzle && is_sound(node)) {
        holders.retain(|(_, key, node)| {
            is_sound(node) || node.text().is_some_and(|text| is_plain(text.as_bytes())) || words::is_puzzle(key)
        });
    }
    let Some(best) = holders.iter().map(|&(role, ..)| role).min() else {
        return found.push_back(Err(ReadError::malformed("the object holds no puzzle")));
    };
    if best == Role::Solution && has_puzzle_key {
        return found
            .push_back(Err(ReadError::malformed("the object has a solution, but its puzzle is missing or damaged")));
    }
    let is_keyed = holders.iter().filter(|(role, ..)| *role == best).count() > 1;
    for (_, key, node) in holders.into_iter().filter(|(role, ..)| *role == best) {
        let first = found.len();
        collect(node, name.as_deref().or(is_keyed.then_some(&key)).or(outer_name), options, found);
        found.range_mut(first..).flatten().for_each(|draft| draft.said.add(Mark::in_text(key.as_bytes())));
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
