//! An explanation as one page that needs nothing else. The script's types describe the data that it is given.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use monster_sudoku::explain::{Candidate, Fact, LARGEST_RATED_SIDE, Technique};
use monster_sudoku::{Cell, House};
use serde_json::{Value, json};

use super::{Explanation, Source};

/// Above this side a map leaves out the symbols of the givens, which would be most of the page.
const LARGEST_WITH_GIVENS: usize = 1024;

pub(super) fn steps(source: &Source, explanation: &mut Explanation, out: &mut dyn Write) -> io::Result<()> {
    let labels: Vec<_> = (1..=explanation.side() as u16).map(|symbol| explanation.words.label(symbol)).collect();
    let mut solve = json!({"side": labels.len(), "labels": labels});
    match explanation.side() {
        ..=LARGEST_RATED_SIDE => solve["board"] = board(explanation),
        _ => solve["map"] = map(explanation),
    }
    let hardest = explanation.words.hardest(&explanation.explainer).unwrap_or_default();
    write(source, &format!("{} {hardest}", explanation.words.ending(&explanation.explainer)), Some(solve), out)
}

pub(super) fn write(source: &Source, ending: &str, solve: Option<Value>, out: &mut dyn Write) -> io::Result<()> {
    let mut page = json!({"title": source.name.as_ref().unwrap_or(&source.place), "ending": ending});
    page["solve"] = solve.into();
    // Nothing but `<` can end a script, and the script shows all of this as text.
    let data = page.to_string().replace('<', "\\u003c");
    let (markup, style, script) = (include_str!("page.html"), include_str!("page.css"), include_str!("page.js"));
    writeln!(out, "{markup}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>")?;
    writeln!(out, "<script type=\"module\">\n{script}</script>")
}

fn board(explanation: &mut Explanation) -> Value {
    let (side, mut steps) = (explanation.side(), Vec::new());
    let names = |houses: &[House]| Value::from_iter(houses.iter().map(House::to_string));
    let homes = Value::from_iter(explanation.cells().map(|cell| names(&explanation.houses_of(cell))));
    let candidates = Value::from_iter(explanation.cells().map(|cell| explanation.explainer.candidates(cell)));
    let index = |cell: &Cell| cell.row * side + cell.col;
    let pair = |candidate: &Candidate| [index(&candidate.cell), candidate.symbol.into()];
    let fact = |fact: &Fact| [index(&fact.candidate.cell), fact.candidate.symbol.into(), fact.holds.into()];
    while let Some(step) = explanation.next_step() {
        let lines = explanation.words.chains(&step.chains).into_iter().map(|(text, link)| {
            let facts = link.into_iter().flat_map(|link| link.from.iter().chain([&link.to]));
            json!([text, Vec::from_iter(facts.map(fact))])
        });
        steps.push(json!({
            "technique": step.technique.to_string(),
            "rating": step.rating.to_string(),
            "text": format!("{}, so {}.", explanation.words.reason(&step), explanation.words.effect(&step)),
            "houses": names(&step.houses),
            "cells": Value::from_iter(step.cells.iter().map(index)),
            "symbols": step.symbols,
            "placed": Value::from_iter(step.placed.iter().map(pair)),
            "removed": Value::from_iter(step.removed.iter().map(pair)),
            "lines": Value::from_iter(lines),
        }));
    }
    json!({"givens": explanation.puzzle.givens().cells(), "homes": homes, "candidates": candidates, "steps": steps})
}

fn map(explanation: &mut Explanation) -> Value {
    let shape = explanation.puzzle.givens().shape();
    let (mut cells, mut symbols, mut techniques, mut hardest) = (Vec::new(), Vec::new(), Vec::new(), 0);
    while let Some(step) = explanation.next_step() {
        hardest = hardest.max(step.technique as u8);
        if let Some(Candidate { cell, symbol }) = step.placed {
            cells.extend(((cell.row * shape.side() + cell.col) as u32).to_le_bytes());
            symbols.extend(symbol.to_le_bytes());
            techniques.push(std::mem::take(&mut hardest));
        }
    }
    let givens = explanation.puzzle.givens().cells();
    let blanks = givens.chunks(8).map(|eight| eight.iter().rfold(0, |byte, &given| byte << 1 | u8::from(given == 0)));
    let shown = if shape.side() <= LARGEST_WITH_GIVENS { givens } else { &[] };
    let encoded = |bytes: Vec<u8>| BASE64_STANDARD.encode(bytes);
    json!({
        "box": shape.boxes(),
        "names": Value::from_iter(Technique::BASIC.iter().map(ToString::to_string)),
        "blanks": encoded(blanks.collect()),
        "givens": encoded(shown.iter().flat_map(|given| given.to_le_bytes()).collect()),
        "cells": encoded(cells),
        "symbols": encoded(symbols),
        "techniques": encoded(techniques),
    })
}
