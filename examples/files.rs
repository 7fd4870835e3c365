//! Solves the puzzles of a file under whatever rules it states, and prints the answers.
//!
//! `cargo run --example files -- datasets/9x9-search.txt`

use std::error::Error;
use std::{env, io};

use monster_sudoku::Options;
use monster_sudoku::formats::{Entry, Format, ReadOptions, Reader, Writer};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("give a file of puzzles")?;
    let mut writer = Writer::new(io::stdout(), Format::Grid);
    for puzzle in Reader::open(path, &ReadOptions::default())? {
        let puzzle = puzzle?;
        let outcome = puzzle.problem().solve(&Options::default())?;
        eprintln!("{}", outcome.status);
        writer.write(&Entry::answer(&puzzle, &outcome.grid))?;
    }
    writer.finish()?;
    Ok(())
}
