//! Reading for the commands that have no progress display.

use monster_sudoku::batch::Input;
use monster_sudoku::formats::Puzzle;

use super::ReadFlags;

/// The puzzles of an input, with `None` for each bad one. Prints the errors, and each assumption once.
pub(super) fn puzzles_aloud(input: &Input, read: &ReadFlags) -> impl Iterator<Item = Option<Puzzle>> + use<> {
    let (source, mut said) = (input.name(), Vec::new());
    input.puzzles(&read.options()).map(move |puzzle| {
        let puzzle = puzzle.inspect_err(|error| say!("error: {error}")).ok()?;
        for assumption in &puzzle.assumed {
            if !said.contains(assumption) {
                say!("note: {source}: {assumption}");
                said.push(assumption.clone());
            }
        }
        Some(puzzle)
    })
}
