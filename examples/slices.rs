//! Counts the solutions of a puzzle in slices of time, and saves its state after each.

use std::error::Error;
use std::time::Duration;

use monster_sudoku::{Grid, Options, Problem, Run};

fn main() -> Result<(), Box<dyn Error>> {
    let puzzle: Grid = "......................1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..".parse()?;
    let (problem, options) = (Problem::from(puzzle), Options::default());

    let mut run = Run::new(&problem, &options);
    let count = loop {
        if let Some(count) = run.count_for(None, Duration::from_millis(20)) {
            break count?;
        }
        // Another process could carry on from these bytes, with other options and threads.
        let saved = run.save();
        run = Run::new(&problem, &options);
        run.restore(&saved)?;
    };
    println!("{count} solutions");
    Ok(())
}
