//! Explanations for programs: an object for each puzzle, whose steps are written as they come.

use std::fmt::{self, Display};
use std::io::{self, Write};

use monster_sudoku::Cell;
use monster_sudoku::explain::{Candidate, Fact, Intersection, Step, Technique, Verdict, Words};
use serde_json::{Value, json};

use super::{Explanation, Source};

/// `gap` goes before each step.
pub(super) fn steps(source: &Source, explanation: &mut Explanation, gap: &str, out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#"{}, "name": {}, "steps": ["#, opening(source), json!(source.name))?;
    while let (Some(step), number) = (explanation.next_step(), explanation.explainer.steps()) {
        let comma = if number == 1 { "" } else { "," };
        write!(out, r#"{comma}{gap}{{"step": {number}, {}}}"#, fields(&step, &explanation.words))?;
    }
    let Explanation { explainer, words, .. } = &*explanation;
    let counts = Value::from_iter(explainer.tally().iter().map(|(technique, &count)| (technique.to_string(), count)));
    write!(out, r#"],{gap}"counts": {counts}, "blanks_left": {}, "#, explainer.grid().blanks())?;
    let (rating, hardest) = explainer.hardest().map(|(_, it)| (f64::from(it.rating), it.technique.to_string())).unzip();
    write!(out, r#""rating": {}, "hardest": {}"#, json!(rating), json!(hardest))?;
    close(explanation.status().0, &words.ending(explainer), out)
}

pub(super) fn probe(source: &Source, found: &Intersection, after: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let (Intersection { symbol, line, in_box, .. }, steps) = (found, after.explainer.steps());
    write!(out, r#"{}, "after_steps": {steps}, "symbol": {symbol}, "line": "{line}", "#, opening(source))?;
    let [shared, in_shared] = [&found.shared_cells, &found.in_shared].map(|cells| array(cells, cell));
    write!(out, r#""box": "{in_box}", "shared_cells": {shared}, "in_shared": {in_shared}, "#)?;
    let [in_line, in_box] = [&found.in_rest_of_line, &found.in_rest_of_box].map(|cells| array(cells, cell));
    write!(out, r#""in_rest_of_line": {in_line}, "in_rest_of_box": {in_box}"#)?;
    if let Verdict::Removes(step) = &found.verdict {
        write!(out, r#", "step": {{{}}}"#, fields(step, &after.words))?;
    }
    close((&found.verdict).into(), &after.words.probe(found, steps)[4], out)
}

pub(super) fn refusal(source: &Source, status: &str, message: &str, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(opening(source).as_bytes()).and_then(|()| close(status, message, out))
}

fn opening(source: &Source) -> String {
    format!(r#"{{"source": {}, "index": {}"#, json!(source.file), source.index)
}

fn close(status: &str, message: &str, out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#", "status": "{status}", "message": {}}}"#, json!(message))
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
    let shown = items.iter().map(move |item| fmt::from_fn(move |f| show(item, f)));
    fmt::from_fn(move |f| f.debug_list().entries(shown.clone()).finish())
}
