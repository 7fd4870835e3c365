//! Solves the puzzles of a file under whatever rules it states, and prints the answers.
//!
//! `cargo run --example files -- datasets/9x9-search.txt`

use std::error::Error;
use std::{env, io};

use monster_sudoku::Options;
use monster_sudoku::formats::{Entry, Format, ReadOptions, Reader, Writer};

fn main() -> Result<(), Box<dyn Error>> {
    let (path, mut reading) = (env::args_os().nth(1).ok_or("give a file of puzzles")?, ReadOptions::default());
    reading.variants = true;

    let mut writer = Writer::new(io::stdout(), Format::Grid);
    for puzzle in Reader::open(path, &reading)? {
        let puzzle = puzzle?;
        let outcome = puzzle.problem().solve(&Options::default())?;
        eprintln!("{}", outcome.status);
        writer.write(&Entry::new(&outcome.grid).symbols(puzzle.symbols).rules(puzzle.rules()))?;
    }
    writer.finish()?;
    Ok(())
}
