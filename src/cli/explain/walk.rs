//! The steps of one puzzle, counted as they pass and put into words.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use monster_sudoku::explain::{Ending, ExplainError, Explainer, Step, Technique};
use monster_sudoku::formats::Puzzle;
use monster_sudoku::{Grid, Options, Status, solve};

use crate::cli::Exit;

/// When logic runs out on a grid up to this side, a brief search looks for proof that there is no solution at all.
const SEARCH_UP_TO: usize = 25;
const SEARCH_TIME: Duration = Duration::from_secs(2);

pub(super) struct Walk<'a> {
    pub(super) givens: &'a Grid,
    pub(super) explainer: Explainer,
    pub(super) tally: BTreeMap<Technique, u64>,
    pub(super) taken: u64,
    /// The puzzle's own spelling of each symbol, after that of a blank.
    pub(super) labels: Vec<String>,
    limit: u64,
    conclusion: OnceCell<Conclusion>,
}

pub(super) struct Conclusion {
    pub(super) status: &'static str,
    pub(super) sentence: String,
    pub(super) exit: Exit,
}

impl Iterator for Walk<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let step = (self.taken < self.limit).then(|| self.explainer.next())??;
        self.taken += 1;
        *self.tally.entry(step.technique).or_default() += 1;
        Some(step)
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(puzzle: &'a Puzzle, limit: u64) -> Result<Self, ExplainError> {
        Ok(Self {
            givens: &puzzle.grid,
            explainer: Explainer::new(&puzzle.grid)?,
            tally: BTreeMap::new(),
            taken: 0,
            labels: (0..=puzzle.grid.shape().side() as u16).map(|symbol| puzzle.symbols.label(symbol)).collect(),
            limit,
            conclusion: OnceCell::new(),
        })
    }

    pub(super) fn label(&self, symbol: u16) -> &str {
        &self.labels[usize::from(symbol)]
    }

    /// Why a step holds.
    pub(super) fn reason(&self, step: &Step) -> impl Display {
        fmt::from_fn(move |f| {
            let (symbols, cells) = (listed(step.symbols.iter().map(|&symbol| self.label(symbol))), listed(&step.cells));
            match (step.technique, &step.houses[..]) {
                (Technique::NakedSingle, houses) => {
                    write!(f, "{symbols} is the only candidate left for {cells} in {}", listed(houses))
                }
                (Technique::HiddenSingle, [house]) => write!(f, "{cells} is the only place for {symbols} in {house}"),
                (_, [house, other]) => write!(f, "in {house}, {symbols} is possible only in {cells}, all in {other}"),
                (naked, houses) if naked.is_naked() => {
                    write!(f, "in {}, the cells {cells} can hold only {symbols}", listed(houses))
                }
                (_, houses) => write!(f, "in {}, the symbols {symbols} are possible only in {cells}", listed(houses)),
            }
        })
    }

    /// What a step places or removes.
    pub(super) fn effect(&self, step: &Step) -> impl Display {
        fmt::from_fn(move |f| {
            if let Some(placed) = step.placed {
                return write!(f, "place {} in {}", self.label(placed.symbol), placed.cell);
            }
            let mut removed = step.removed.clone();
            removed.sort_by_key(|candidate| candidate.symbol);
            for (index, same) in removed.chunk_by(|a, b| a.symbol == b.symbol).enumerate() {
                let (lead, cells) = (if index == 0 { "remove" } else { ";" }, listed(same.iter().map(|it| it.cell)));
                write!(f, "{lead} {} from {cells}", self.label(same[0].symbol))?;
            }
            Ok(())
        })
    }

    /// How the walk ended. Call it after the last step.
    pub(super) fn conclusion(&self) -> &Conclusion {
        self.conclusion.get_or_init(|| {
            let (steps, left) = (counted(self.taken, "step"), counted(self.explainer.grid().blanks() as u64, "cell"));
            let refuted = |why: String| ("no-solution", format!("No solution: after {steps}, {why}."), Exit::Rejected);
            let (status, sentence, exit) = match self.explainer.ending() {
                None => ("stopped", format!("Stopped after {steps}, with {left} blank."), Exit::Success),
                Some(Ending::Solved) => ("solved", format!("Solved in {steps}."), Exit::Success),
                Some(Ending::NoCandidate(cell)) => refuted(format!("{cell} has no candidate")),
                Some(Ending::NoPlace(house, symbol)) => {
                    refuted(format!("{house} has no place for {}", self.label(symbol)))
                }
                Some(Ending::NeedsSearch) if self.search_refutes() => {
                    refuted("logic runs out, and search shows that every way on fails".to_owned())
                }
                Some(Ending::NeedsSearch) => {
                    let sentence = format!("Logic runs out after {steps}, with {left} blank: search is needed.");
                    ("needs-search", sentence, Exit::Success)
                }
            };
            Conclusion { status, sentence, exit }
        })
    }

    fn search_refutes(&self) -> bool {
        let (grid, mut options) = (self.explainer.grid(), Options::default());
        options.time_limit = Some(SEARCH_TIME);
        grid.shape().side() <= SEARCH_UP_TO
            && solve(grid, &options).is_ok_and(|outcome| matches!(outcome.status, Status::NoSolution))
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The items with commas between them.
pub(super) fn listed(items: impl IntoIterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter();
        items.next().map(|first| first.fmt(f)).transpose()?;
        items.try_for_each(|item| write!(f, ", {item}"))
    })
}
