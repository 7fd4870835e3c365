//! Explanations for programs: an object for each puzzle, whose steps are written as they come, one a line.

use std::fmt::{self, Display};
use std::io::{self, Write};

use monster_sudoku::Cell;
use monster_sudoku::explain::{Candidate, Intersection, Step, Verdict};
use serde_json::json;

use super::conclusion::Conclusion;
use super::probe;
use super::source::Source;
use super::walk::Walk;
use super::words::listed;

pub(super) fn steps(source: &Source, walk: &mut Walk<'_>, out: &mut impl Write) -> io::Result<Conclusion> {
    open(source, out)?;
    write!(out, r#""steps": ["#)?;
    while let Some(step) = walk.next() {
        let comma = if walk.taken == 1 { "" } else { "," };
        write!(out, "{comma}\n{{\"step\": {}, {}}}", walk.taken, fields(&step))?;
    }
    let counts = walk.explainer.tally().iter().map(|(technique, count)| format!(r#""{technique}": {count}"#));
    write!(out, "],\n\"counts\": {{{}}}, \"blanks_left\": {}, ", listed(counts), walk.explainer.grid().blanks())?;
    let conclusion = Conclusion::of(walk);
    close(conclusion.status, &conclusion.sentence, out)?;
    Ok(conclusion)
}

pub(super) fn probe(source: &Source, finding: &Intersection, walk: &Walk<'_>, out: &mut impl Write) -> io::Result<()> {
    let Intersection { symbol, line, in_box, .. } = finding;
    open(source, out)?;
    write!(out, r#""after_steps": {}, "symbol": {symbol}, "line": "{line}", "box": "{in_box}", "#, walk.taken)?;
    for (name, list) in [
        ("shared_cells", &finding.shared_cells),
        ("in_shared", &finding.in_shared),
        ("in_rest_of_line", &finding.in_rest_of_line),
        ("in_rest_of_box", &finding.in_rest_of_box),
    ] {
        write!(out, r#""{name}": {}, "#, cells(list))?;
    }
    let status = match &finding.verdict {
        Verdict::Removes(step) => write!(out, r#""step": {{{}}}, "#, fields(step)).map(|()| "removes")?,
        Verdict::AlreadyPlaced(_) => "already-placed",
        Verdict::PossibleOnBothSides => "possible-on-both-sides",
        Verdict::NothingLeft => "nothing-left",
        Verdict::NoPlace(_) => "no-place",
    };
    close(status, &probe::verdict(finding, walk), out)
}

pub(super) fn refusal(source: &Source, conclusion: &Conclusion, out: &mut impl Write) -> io::Result<()> {
    open(source, out)?;
    close(conclusion.status, &conclusion.sentence, out)
}

fn open(source: &Source, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#"{{"source": {}, "index": {}, "#, json!(source.file), source.index)
}

fn close(status: &str, message: &str, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#""status": "{status}", "message": {}}}"#, json!(message))
}

fn fields(step: &Step) -> impl Display {
    fmt::from_fn(|f| {
        let houses = listed(step.houses.iter().map(|house| fmt::from_fn(move |f| write!(f, r#""{house}""#))));
        write!(f, r#""technique": "{}", "symbols": {:?}, "houses": [{houses}], "#, step.technique, step.symbols)?;
        let (placed, removed) = (candidates(step.placed.as_slice()), candidates(&step.removed));
        write!(f, r#""cells": {}, "placed": {placed}, "removed": {removed}"#, cells(&step.cells))
    })
}

fn cells(cells: &[Cell]) -> impl Display {
    array(cells, |Cell { row, col }, f| write!(f, r#"{{"row": {}, "col": {}}}"#, row + 1, col + 1))
}

fn candidates(candidates: &[Candidate]) -> impl Display {
    array(candidates, |Candidate { cell, symbol }, f| {
        write!(f, r#"{{"row": {}, "col": {}, "symbol": {symbol}}}"#, cell.row + 1, cell.col + 1)
    })
}

fn array<T>(items: &[T], show: fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result) -> impl Display {
    fmt::from_fn(move |f| write!(f, "[{}]", listed(items.iter().map(|item| fmt::from_fn(move |f| show(item, f))))))
}
