//! The steps of one puzzle, the status that they end with, and their plain text.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use monster_sudoku::explain::{Ending, Explainer, Step, Words};
use monster_sudoku::{Cell, House, Puzzle};

use crate::cli::Exit;

/// How long steps may wait in the buffer when they come slowly.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Its name in JSON, and its exit code.
pub(super) type Status = (&'static str, Exit);
pub(super) const GAVE_UP: Status = ("gave-up", Exit::GaveUp);

pub(super) struct Explanation {
    pub(super) puzzle: Puzzle,
    pub(super) explainer: Explainer,
    pub(super) words: Words,
    pub(super) most_steps: u64,
}

impl Explanation {
    pub(super) fn side(&self) -> usize {
        self.puzzle.givens().shape().side()
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let side = self.side();
        (0..side * side).map(move |at| Cell { row: at / side, col: at % side })
    }

    pub(super) fn houses_of(&self, cell: Cell) -> Vec<House> {
        self.puzzle.rules().houses_of(self.puzzle.givens().shape(), cell).collect()
    }

    pub(super) fn next_step(&mut self) -> Option<Step> {
        (self.explainer.steps() < self.most_steps).then(|| self.explainer.next())?
    }

    pub(super) fn status(&self) -> Status {
        match self.explainer.ending() {
            None => ("stopped", Exit::Success),
            Some(Ending::Solved) => ("solved", Exit::Success),
            Some(Ending::NoCandidate(_) | Ending::NoPlace(..) | Ending::Refuted) => ("no-solution", Exit::Rejected),
            Some(Ending::GaveUp(_)) => GAVE_UP,
            Some(_) => ("needs-search", Exit::Success),
        }
    }

    /// One step a line, with its chains indented below.
    pub(super) fn write_text(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut flushed = Instant::now();
        while let Some(step) = self.next_step() {
            let (number, words) = (self.explainer.steps(), &self.words);
            writeln!(out, "{number}. {}: {}, so {}", step.technique, words.reason(&step), words.effect(&step))?;
            words.chains(&step.chains).iter().try_for_each(|(line, _)| writeln!(out, "    {line}"))?;
            if flushed.elapsed() > FLUSH_EVERY {
                flushed = out.flush().map(|()| Instant::now())?;
            }
        }
        let Self { explainer, words, .. } = self;
        writeln!(out, "{}{}", if explainer.steps() > 0 { "\n" } else { "" }, words.ending(explainer))?;
        words.hardest(explainer).iter().try_for_each(|hardest| writeln!(out, "{hardest}"))?;
        explainer.tally().iter().try_for_each(|(technique, count)| writeln!(out, "  {technique:<28}{count:>9}"))
    }
}
