//! Reading that tells the user what the reader assumed.

use monster_sudoku::batch::Input;
use monster_sudoku::formats::{Puzzle, ReadOptions};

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
}

/// The puzzles of an input, with `None` for each bad one. Prints the errors and the notes.
pub(super) fn puzzles_aloud(input: &Input, options: &ReadOptions) -> impl Iterator<Item = Option<Puzzle>> + use<> {
    let mut notes = Notes::on(input);
    input.puzzles(options).map(move |puzzle| {
        let puzzle = puzzle.inspect_err(|error| say!("error: {error}")).ok()?;
        notes.add(&puzzle, |note| say!("{note}"));
        Some(puzzle)
    })
}
