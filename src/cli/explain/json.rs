//! Explanations for programs: an object for each puzzle, whose steps are written as they come.

use std::fmt::{self, Display};
use std::io::{self, Write};

use monster_sudoku::Cell;
use monster_sudoku::explain::{Candidate, Fact, Intersection, Step, Technique, Verdict, Words};
use serde_json::{Map, Value, json};

use super::source::Source;
use super::walk::Walk;

/// `gap` goes before each step.
pub(super) fn steps(source: &Source, walk: &mut Walk<'_>, gap: &str, out: &mut impl Write) -> io::Result<()> {
    open(source, out)?;
    write!(out, r#""name": {}, "steps": ["#, json!(source.name))?;
    while let Some(step) = walk.next() {
        let number = walk.explainer.steps();
        write!(
            out,
            "{}{gap}{{\"step\": {number}, {}}}",
            if number == 1 { "" } else { "," },
            fields(&step, &walk.words)
        )?;
    }
    let (explainer, hardest) = (&walk.explainer, walk.explainer.hardest());
    let counts: Map<_, Value> =
        explainer.tally().iter().map(|(technique, &count)| (technique.to_string(), count.into())).collect();
    write!(out, r#"],{gap}"counts": {}, "blanks_left": {}, "#, json!(counts), explainer.grid().blanks())?;
    let (rating, hardest) = hardest.map(|it| (f64::from(it.rating), it.technique.to_string())).unzip();
    write!(out, r#""rating": {}, "hardest": {}, "#, json!(rating), json!(hardest))?;
    close(walk.status().0, &walk.words.ending(explainer), out)
}

pub(super) fn probe(source: &Source, finding: &Intersection, walk: &Walk<'_>, out: &mut impl Write) -> io::Result<()> {
    let (Intersection { symbol, line, in_box, .. }, steps) = (finding, walk.explainer.steps());
    open(source, out)?;
    write!(out, r#""after_steps": {steps}, "symbol": {symbol}, "line": "{line}", "box": "{in_box}", "#)?;
    for (name, list) in [
        ("shared_cells", &finding.shared_cells),
        ("in_shared", &finding.in_shared),
        ("in_rest_of_line", &finding.in_rest_of_line),
        ("in_rest_of_box", &finding.in_rest_of_box),
    ] {
        write!(out, r#""{name}": {}, "#, array(list, cell))?;
    }
    let status = match &finding.verdict {
        Verdict::Removes(step) => write!(out, r#""step": {{{}}}, "#, fields(step, &walk.words)).map(|()| "removes")?,
        Verdict::AlreadyPlaced(_) => "already-placed",
        Verdict::PossibleOnBothSides => "possible-on-both-sides",
        Verdict::NothingLeft => "nothing-left",
        Verdict::NoPlace(_) => "no-place",
    };
    let [.., verdict] = walk.words.probe(finding, steps);
    close(status, &verdict, out)
}

pub(super) fn open(source: &Source, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#"{{"source": {}, "index": {}, "#, json!(source.file), source.index)
}

pub(super) fn close(status: &str, message: &str, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#""status": "{status}", "message": {}}}"#, json!(message))
}

fn fields(step: &Step, words: &Words) -> impl Display {
    fmt::from_fn(|f| {
        let houses = array(&step.houses, |house, f| write!(f, r#""{house}""#));
        write!(f, r#""technique": "{}", "symbols": {:?}, "houses": {houses}, "#, step.technique, step.symbols)?;
        let (placed, removed) = (array(step.placed.as_slice(), candidate), array(&step.removed, candidate));
        write!(f, r#""cells": {}, "placed": {placed}, "removed": {removed}, "#, array(&step.cells, cell))?;
        write!(f, r#""rating": {}"#, step.rating)?;
        if !Technique::BASIC.contains(&step.technique) {
            write!(f, r#", "reason": {}"#, json!(words.reason(step).to_string()))?;
        }
        if !step.chains.is_empty() {
            let (links, assumed) = (step.links(), array(&step.chains, |chain, f| array(&chain.assumed, fact).fmt(f)));
            let links = array(&links, |link, f| {
                write!(f, r#"{{"from": {}, "to": {}}}"#, array(&link.from, fact), fmt::from_fn(|f| fact(&link.to, f)))
            });
            write!(f, r#", "assumed": {assumed}, "links": {links}"#)?;
        }
        Ok(())
    })
}

fn cell(Cell { row, col }: &Cell, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, r#"{{"row": {}, "col": {}}}"#, row + 1, col + 1)
}

fn candidate(Candidate { cell, symbol }: &Candidate, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, r#"{{"row": {}, "col": {}, "symbol": {symbol}}}"#, cell.row + 1, cell.col + 1)
}

fn fact(Fact { candidate: Candidate { cell, symbol }, holds }: &Fact, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, r#"{{"row": {}, "col": {}, "symbol": {symbol}, "holds": {holds}}}"#, cell.row + 1, cell.col + 1)
}

fn array<T>(items: &[T], show: fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("[")?;
        for (at, item) in items.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { ", " })?;
            show(item, f)?;
        }
        f.write_str("]")
    })
}
