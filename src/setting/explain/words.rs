//! Steps, chains and endings in sentences.

use std::fmt::{self, Display};

use super::{Because, Chain, Ending, Explainer, Fact, Intersection, Link, Step, Technique, Verdict};
use super::{listed, sorted_set};
use crate::{engine::control::Limit, model::Cell};

/// Puts explanations into English, with symbols as their puzzle spells them.
#[derive(Clone, Debug)]
pub struct Words {
    labels: Vec<String>,
}

impl Words {
    /// From the spelling of each symbol, in order.
    pub fn new(labels: impl IntoIterator<Item = String>) -> Self {
        Self { labels: labels.into_iter().collect() }
    }

    /// The spelling of a symbol, or `?` if there is no such symbol.
    pub fn label(&self, symbol: u16) -> &str {
        self.labels.get(usize::from(symbol).wrapping_sub(1)).map_or("?", String::as_str)
    }

    /// Why a step holds.
    pub fn reason(&self, step: &Step) -> impl Display {
        use Technique::*;
        fmt::from_fn(move |f| {
            let symbols = step.symbols.iter().map(|&symbol| self.label(symbol));
            let (symbols, cells, houses) = (listed(symbols), listed(&step.cells), listed(&step.houses));
            match (step.technique, &step.houses[..]) {
                (NakedSingle, _) => write!(f, "{symbols} is the only candidate left for {cells} in {houses}"),
                (HiddenSingle, _) => write!(f, "{cells} is the only place for {symbols} in {houses}"),
                (Pointing | Claiming | DirectPointing | DirectClaiming, [house, other]) => {
                    write!(f, "in {house}, {symbols} is possible only in {cells}, all in {other}")
                }
                (it, _) if it.is_naked() => write!(f, "in {houses}, the cells {cells} can hold only {symbols}"),
                (HiddenPair | HiddenTriple | HiddenQuad | DirectHiddenPair | DirectHiddenTriple, _) => {
                    write!(f, "in {houses}, the symbols {symbols} are possible only in {cells}")
                }
                _ => Ok(()),
            }?;
            step.reason.split('`').try_for_each(|text| f.write_str(text.parse().map_or(text, |it| self.label(it))))
        })
    }

    /// What a step places or removes.
    pub fn effect(&self, step: &Step) -> impl Display {
        fmt::from_fn(move |f| {
            if let Some(placed) = step.placed {
                return write!(f, "place {} in {}", self.label(placed.symbol), placed.cell);
            }
            let mut lead = "remove";
            for symbol in sorted_set(step.removed.iter().map(|it| it.symbol)) {
                let cells = listed(step.removed.iter().filter(|it| it.symbol == symbol).map(|it| it.cell));
                write!(f, "{} {} from {cells}", std::mem::replace(&mut lead, ";"), self.label(symbol))?;
            }
            Ok(())
        })
    }

    /// A line for each assumption of some chains, and one with each link. Links are indented under their assumption,
    /// and nested chains under the link that they prove.
    pub fn chains<'a>(&self, chains: &'a [Chain]) -> Vec<(String, Option<&'a Link>)> {
        let mut lines = Vec::new();
        for chain in chains {
            lines.push((format!("Suppose {}.", self.facts(&chain.assumed)), None));
            for link in &chain.links {
                let (to, cell) = (self.facts(&[link.to]), link.to.candidate.cell);
                let why = match (&link.because, link.to.holds) {
                    (Because::Cell, true) => format!("the last candidate of {cell}"),
                    (Because::Cell, false) => "the same cell".to_owned(),
                    (Because::House(house), true) => format!("the last place in {house}"),
                    (Because::House(house), false) => format!("both in {house}"),
                    (Because::Technique(technique, _), _) => format!("by {technique}"),
                };
                let so = if link.from.is_empty() { "" } else { ", so " };
                let nested = if let Because::Technique(_, nested) = &link.because { &nested[..] } else { &[] };
                lines.push((format!("  {}{so}{to} ({why})", self.facts(&link.from)), Some(link)));
                lines.extend(self.chains(nested).into_iter().map(|(line, link)| (format!("    {line}"), link)));
            }
        }
        lines
    }

    /// How the steps ended, or where they stand.
    pub fn ending(&self, explainer: &Explainer) -> String {
        let (steps, left) = (counted(explainer.steps(), "step"), counted(explainer.grid().blanks() as u64, "cell"));
        let refuted = |why: String| format!("No solution: after {steps}, {why}.");
        let stuck = |why: &str| format!("Logic runs out after {steps}, with {left} blank: {why}.");
        match explainer.ending() {
            None => format!("Stopped after {steps}, with {left} blank."),
            Some(Ending::Solved) => format!("Solved in {steps}."),
            Some(Ending::NoCandidate(cell)) => refuted(format!("{cell} has no candidate")),
            Some(Ending::NoPlace(house, symbol)) => refuted(format!("{house} has no place for {}", self.label(symbol))),
            Some(Ending::Refuted) => refuted("logic runs out, and search shows that every way on fails".into()),
            Some(Ending::NeedsSearch) => stuck("search is needed"),
            Some(Ending::GaveUp(Limit::Work)) => stuck("search is needed, or else a time limit for chains to go on"),
            Some(Ending::NotUnique(cell)) => stuck(&format!("search is needed, since two solutions differ at {cell}")),
            Some(Ending::GaveUp(limit)) => format!("Gave up after {steps}, with {left} blank: {limit}."),
        }
    }

    /// Which step was the hardest, if steps are rated at this size.
    pub fn hardest(&self, explainer: &Explainer) -> Option<String> {
        let (number, Step { technique, rating, .. }) = explainer.hardest()?;
        Some(format!("The hardest is step {number}: {technique}, rated {rating}."))
    }

    /// A probe that came after some steps: a title, a line each for the shared cells, the rest of the line and the
    /// rest of the box, and the verdict.
    pub fn probe(&self, finding: &Intersection, steps: u64) -> [String; 5] {
        let (symbol, Intersection { line, in_box, .. }) = (self.label(finding.symbol), finding);
        let places = |cells: &[Cell]| match cells {
            [] => format!("{symbol} is not a candidate"),
            _ => format!("{symbol} is possible in {}", listed(cells)),
        };
        let none = |why: &str| format!("No elimination: {symbol} {why}.");
        let verdict = match &finding.verdict {
            Verdict::Removes(it) => format!("By {}: {}, so {}.", it.technique, self.reason(it), self.effect(it)),
            Verdict::AlreadyPlaced(cell) => none(&format!("is already placed, in {cell}")),
            Verdict::PossibleOnBothSides => {
                none(&format!("is possible outside the shared cells on both sides, in {line} and in {in_box}"))
            }
            Verdict::NothingLeft => none("is possible only in the shared cells, so there is nothing left to remove"),
            Verdict::NoPlace(house) => none(&format!("has no place at all in {house}, so the puzzle has no solution")),
        };
        [
            format!("Probe of {symbol} where {line} meets {in_box}, after {}", counted(steps, "step")),
            format!("Shared cells ({}): {}", listed(&finding.shared_cells), places(&finding.in_shared)),
            format!("Rest of the line {line}: {}", places(&finding.in_rest_of_line)),
            format!("Rest of the box {in_box}: {}", places(&finding.in_rest_of_box)),
            verdict,
        ]
    }

    /// Neighbours that differ only in their symbol, or only in their cell, share a clause.
    fn facts(&self, facts: &[Fact]) -> String {
        let by_cell = facts.iter().all(|fact| fact.candidate.cell == facts[0].candidate.cell);
        let mut facts = facts.to_vec();
        facts.sort_by_key(|fact| (fact.holds, fact.candidate.symbol));
        let clause = |same: &[Fact]| {
            let Fact { candidate, holds } = same[0];
            let (cell, symbol) = (candidate.cell, self.label(candidate.symbol));
            match same.len() {
                1 => format!("{cell} is {}{symbol}", if holds { "" } else { "not " }),
                _ if by_cell => {
                    format!("{cell} is none of {}", listed(same.iter().map(|it| self.label(it.candidate.symbol))))
                }
                _ => format!("none of {} is {symbol}", listed(same.iter().map(|it| it.candidate.cell))),
            }
        };
        let alike = |a: &Fact, b: &Fact| !a.holds && !b.holds && (by_cell || a.candidate.symbol == b.candidate.symbol);
        Vec::from_iter(facts.chunk_by(alike).map(clause)).join(" and ")
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
