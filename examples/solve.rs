//! Solves one puzzle within a minute, and proves that it has no other solution.

use std::error::Error;
use std::time::Duration;

use monster_sudoku::{Grid, Options, solve};

fn main() -> Result<(), Box<dyn Error>> {
    let puzzle: Grid = "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..".parse()?;
    let mut options = Options::default();
    (options.unique, options.time_limit) = (true, Some(Duration::from_secs(60)));

    let outcome = solve(&puzzle, &options)?;
    println!("{}\n{}; unique: {}", outcome.grid, outcome.status, outcome.uniqueness);
    Ok(())
}
