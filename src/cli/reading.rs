//! Reading that tells the user what the reader assumed.

use monster_sudoku::batch::Input;
use monster_sudoku::formats::{Puzzle, ReadError, ReadOptions, Reader};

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
pub(super) struct Puzzles {
    reader: Result<Reader, Option<ReadError>>,
    notes: Notes,
}

impl Puzzles {
    pub(super) fn open(input: &Input, options: &ReadOptions) -> Self {
        Self { reader: input.open(options).map_err(Some), notes: Notes::on(input) }
    }

    /// The next grid, as an answer to `puzzle` if there is one.
    pub(super) fn next_answering(&mut self, puzzle: Option<&Puzzle>) -> Option<Option<Puzzle>> {
        let found = match (&mut self.reader, puzzle) {
            (Ok(reader), Some(_)) => reader.next_answering(puzzle)?,
            (Ok(reader), None) => reader.next()?,
            (Err(failure), _) => Err(failure.take()?),
        };
        let found = found.inspect_err(|error| say!("error: {error}")).ok();
        Some(found.inspect(|found| self.notes.add(found, |note| say!("{note}"))))
    }
}

impl Iterator for Puzzles {
    type Item = Option<Puzzle>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_answering(None)
    }
}
