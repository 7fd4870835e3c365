//! Reading that tells the user what the reader assumed.

use monster_sudoku::batch::Input;
use monster_sudoku::formats::{Puzzle, ReadError, ReadOptions};

/// The notes that one input has drawn so far.
pub(super) struct Notes {
    source: String,
    said: Vec<String>,
}

impl Notes {
    pub(super) fn on(input: &Input) -> Self {
        Self { source: input.name(), said: Vec::new() }
    }

    /// Gives `say` a line for each assumption that is new.
    pub(super) fn add(&mut self, puzzle: &Puzzle, say: impl Fn(&str)) {
        for assumption in puzzle.assumed() {
            if !self.said.contains(assumption) {
                say(&format!("note: {}: {assumption}", self.source));
                self.said.push(assumption.clone());
            }
        }
    }

    /// Prints the error or the notes.
    pub(super) fn tell(&mut self, found: Result<Puzzle, ReadError>) -> Option<Puzzle> {
        found.inspect_err(|error| say!("error: {error}")).ok().inspect(|it| self.add(it, |note| say!("{note}")))
    }
}

/// The puzzles of an input and their places from 1, with `None` for each bad one.
pub(super) fn puzzles(input: &Input, options: &ReadOptions) -> impl Iterator<Item = (Option<Puzzle>, u64)> + use<> {
    let mut notes = Notes::on(input);
    input.puzzles(options).map(move |found| notes.tell(found)).zip(1..)
}
