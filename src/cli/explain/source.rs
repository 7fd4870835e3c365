//! The puzzles to explain, and where each came from.

use std::fmt;
use std::num::NonZeroUsize;

use monster_sudoku::batch::Input;
use monster_sudoku::formats::{Puzzle, ReadError, ReadOptions};

use crate::cli::reading::Notes;

pub(super) struct Source {
    pub(super) file: String,
    /// From 1.
    pub(super) index: usize,
    pub(super) name: Option<String>,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, puzzle {}", self.file, self.index)
    }
}

/// Every puzzle of an input, or `only` one. An error that ends the input before that one takes its place.
pub(super) fn puzzles_in(
    input: &Input,
    options: &ReadOptions,
    only: Option<NonZeroUsize>,
) -> Box<dyn Iterator<Item = (Source, Result<Puzzle, ReadError>)>> {
    let (file, mut notes) = (input.name(), Notes::on(input));
    let puzzles = input.puzzles(options).inspect(move |puzzle| {
        if let Ok(puzzle) = puzzle {
            notes.add(puzzle, |note| say!("{note}"));
        }
    });
    let all = puzzles.zip(1..).map(move |(puzzle, index)| {
        let name = puzzle.as_ref().ok().and_then(|puzzle| puzzle.name.clone());
        (Source { file: file.clone(), index, name }, puzzle)
    });
    let Some(only) = only.map(NonZeroUsize::get) else { return Box::new(all) };
    Box::new(all.take(only).last().filter(|(source, puzzle)| source.index == only || puzzle.is_err()).into_iter())
}
