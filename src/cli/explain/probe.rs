//! The `--probe` flag.

use std::num::NonZeroUsize;
use std::str::FromStr;

use monster_sudoku::House;
use monster_sudoku::explain::Intersection;

use super::walk::Walk;
use crate::cli::Failure;

#[derive(Clone, Debug)]
pub(super) struct Probe {
    /// As the puzzle spells it.
    symbol: String,
    line: House,
    in_box: House,
}

impl FromStr for Probe {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "write a symbol, a row or column, and a box, counting from 1: 6,r9,b8 or 6,c2,b1";
        let [symbol, first, second] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else { return Err(USAGE) };
        match house(first).zip(house(second)).map(|(a, b)| (a.min(b), a.max(b))) {
            Some((line @ (House::Row(_) | House::Col(_)), in_box @ House::Box(_))) => {
                Ok(Self { symbol: symbol.to_owned(), line, in_box })
            }
            _ => Err(USAGE),
        }
    }
}

fn house(text: &str) -> Option<House> {
    let (kind, number) = text.split_at_checked(1)?;
    let index = number.parse::<NonZeroUsize>().ok()?.get() - 1;
    match kind {
        "r" | "R" => Some(House::Row(index)),
        "c" | "C" => Some(House::Col(index)),
        "b" | "B" => Some(House::Box(index)),
        _ => None,
    }
}

impl Probe {
    /// Takes the walk's steps, and then probes.
    pub(super) fn run(&self, walk: &mut Walk<'_>) -> Result<Intersection, Failure> {
        let last = walk.givens.shape().side() as u16;
        let symbol = (1..=last)
            .find(|&symbol| walk.words.label(symbol).eq_ignore_ascii_case(&self.symbol))
            .ok_or_else(|| {
                format!(
                    "there is no symbol `{}`: they run from {} to {}",
                    self.symbol,
                    walk.words.label(1),
                    walk.words.label(last)
                )
            })?;
        // A mistyped house is reported before the steps, which can take a while.
        walk.explainer.probe(symbol, self.line, self.in_box)?;
        walk.for_each(drop);
        Ok(walk.explainer.probe(symbol, self.line, self.in_box)?)
    }
}
