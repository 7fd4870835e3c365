//! The puzzles in a JSON value, and what the members beside them say.

use super::node::Node;
use crate::formats::read::tables::{Draft, Sample, oblong, text};
use crate::formats::read::tokens::{Role, Said, Variant, packed, said::marked, words};
use crate::formats::read::{Layout, ReadOptions, Result, limits, malformed};
use crate::model::{Column, Format, Rules};

type Found = Vec<Result<Draft>>;

pub(super) fn collect(node: Node, options: &ReadOptions) -> Found {
    let one = |draft: Result<Draft>| Ok(vec![draft.map(|draft| Draft { format: Format::Json, ..draft })]);
    let found = match node {
        Node::Object(members) => from_object(members, options),
        Node::List(items) if 2 * items.iter().filter(|item| item.is_whole()).count() >= items.len() => {
            Ok(items.into_iter().flat_map(|item| collect(item, options)).collect())
        }
        Node::List(rows) => from_rows(rows, options),
        Node::Row(cells) => one(Draft::flat(cells, Format::Json)),
        Node::Text(text) if packed::is_spelled_out(text.as_bytes()) => one(text::spelled_out(text.as_bytes())),
        Node::Text(word) => one(text::flat(word.trim().as_bytes())),
        Node::Cell(_) | Node::Literal(_) => Err(malformed("expected an array of rows, but found one cell")),
    };
    found.unwrap_or_else(|error| vec![Err(error)])
}

fn from_object(mut members: Vec<(String, Node)>, options: &ReadOptions) -> Result<Found> {
    let is_ours = words::is_record(members.iter().map(|(key, _)| key.as_str()));
    let (columns, mut said) = (Vec::from_iter(members.iter().filter_map(column)), Said::default());
    let texts = columns.iter().filter(|column| !column.is_literal || &*column.heading == "box");
    said.add_columns(texts.map(|column| (&*column.heading, column.value.as_bytes())));
    members.retain(|(key, _)| !is_ours || ["puzzle", "solution", "regions"].contains(&key.as_str()));
    add_flags(&mut said, &members);
    let maps = members.extract_if(.., |(key, node)| key.to_lowercase().contains("region") && node.may_hold_puzzles());
    if let Some(map) = maps.flat_map(|(_, map)| collect(map, &ReadOptions::default())).last() {
        said.rules.regions = map.map_err(|error| error.at("the", "regions"))?.tokens;
    }
    if let Some(variant) = said.rules.unsupported.as_ref().filter(|_| options.rules.is_none()) {
        // The cells of another variant may be in a form that means nothing here.
        return Err(marked(variant));
    }
    let texts = members.iter().filter_map(|(key, node)| Some((words::role(key.as_bytes()), node.text()?)));
    let name = texts.filter(|(role, _)| matches!(role, Role::Name | Role::Id)).min().map(|(_, text)| text.to_owned());
    let (holders, mut found) = (holders(members, options)?, Vec::new());
    let is_keyed = holders.len() > 1;
    for (_, key, node) in holders {
        let (mut drafts, name) = (collect(node, options), name.as_ref().or(is_keyed.then_some(&key)));
        for draft in drafts.iter_mut().flatten() {
            draft.name = draft.name.take().or_else(|| words::name(name?.as_bytes()));
            draft.said.rules.add_title(key.replace('_', " ").as_bytes());
            draft.said.merge(&said);
            draft.format = if is_ours { Format::Jsonl } else { draft.format };
            if draft.columns.is_empty() {
                draft.columns.clone_from(&columns);
            }
        }
        found.append(&mut drafts);
    }
    Ok(found)
}

/// A member that is neither a list, an object nor a puzzle.
fn column((key, node): &(String, Node)) -> Option<Column> {
    let (Node::Text(value) | Node::Literal(value)) = node else { return None };
    let is_puzzle = node.may_hold_puzzles() && words::role(key.as_bytes()) == Role::Puzzle;
    (!is_puzzle).then(|| Column { heading: (**key).into(), value: value.clone(), is_literal: node.text().is_none() })
}

/// What members say about the rules by being set, or in a list of texts.
fn add_flags(said: &mut Said, members: &[(String, Node)]) {
    let set = members.iter().filter(|(_, node)| !node.is_empty());
    let has_diagonals = ["diagonal+", "diagonal-"].iter().all(|flag| set.clone().any(|(key, _)| key == flag));
    for (key, node) in set {
        match node {
            _ if has_diagonals && key.starts_with("diagonal") => said.rules.add(Variant::Known(Rules::X)),
            Node::Text(value) | Node::Literal(value) if value != "true" => {}
            _ if node.texts().iter().filter(|text| said.declare(key, text.as_bytes())).count() > 0 => {}
            _ => Variant::of_flag(key).into_iter().for_each(|variant| said.rules.add(variant)),
        }
    }
}

/// The members that are likeliest to hold the puzzles.
fn holders(members: Vec<(String, Node)>, options: &ReadOptions) -> Result<Vec<(Role, String, Node)>> {
    let has_puzzle_key = members.iter().any(|(key, _)| words::is_puzzle(key));
    let holders = members.into_iter().filter(|(_, node)| node.may_hold_puzzles());
    let mut holders: Vec<_> = holders.map(|(key, node)| (words::role(key.as_bytes()), key, node)).collect();
    if options.solutions && holders.iter().any(|(role, ..)| *role == Role::Solution) {
        holders.retain(|(role, ..)| *role == Role::Solution);
    }
    // Beside a sound puzzle, a long string that is none is some other data.
    let is_grid = |text: &[u8]| packed::puzzle(text).is_ok() || packed::is_spelled_out(text);
    let is_sound = |node: &Node| node.text().is_none_or(|text| is_grid(text.trim().as_bytes()));
    let is_plain = |node: &Node| node.text().is_some_and(|text| packed::is_plain(text.as_bytes()));
    if holders.len() > 1 && holders.iter().any(|(role, _, node)| *role == Role::Puzzle && is_sound(node)) {
        holders.retain(|(_, key, node)| words::is_puzzle(key) || is_plain(node) || is_sound(node));
    }
    let best = holders.iter().map(|&(role, ..)| role).min().ok_or_else(|| malformed("the object holds no puzzle"))?;
    if best == Role::Solution && has_puzzle_key && !options.solutions {
        return Err(malformed("the object has a solution, but its puzzle is missing or damaged"));
    }
    holders.retain(|&(role, ..)| role == best);
    Ok(holders)
}

/// One grid, or a puzzle for each row.
fn from_rows(rows: Vec<Node>, options: &ReadOptions) -> Result<Found> {
    let (height, is_packed) = (rows.len(), rows.iter().all(|row| row.text().is_some()));
    let (mut tokens, mut width, mut assumed) = (Vec::new(), 0, Vec::new());
    for (row, number) in rows.into_iter().zip(1..) {
        let cells = row.into_cells().map_err(|error| error.at("row", number))?;
        if number > 1 && cells.len() != width {
            return Err(malformed(format!("found {} cells, but row 1 has {width}", cells.len())).at("row", number));
        }
        width = cells.len();
        tokens.extend(cells);
    }
    let sample = Sample { tokens: &tokens[..width * height.min(16)], width, height: Some(height), is_packed };
    if sample.layout(options, &mut assumed)? == Layout::Line {
        let drafts = tokens.chunks(width).map(|row| Draft::flat(row.to_vec(), Format::Json));
        return Ok(drafts.map(|draft| Ok(Draft { assumed: std::mem::take(&mut assumed), ..draft? })).collect());
    }
    limits::check_side(width)?;
    let draft = Draft { tokens, side: width, format: Format::Json, assumed, ..Draft::default() };
    if height == width { Ok(vec![Ok(draft)]) } else { Err(oblong(height, width, "")) }
}
