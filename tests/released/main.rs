//! A program written against release 0.1.0 (commit cd313d5) that uses all of its public interface.
//!
//! It must go on building and passing unedited. Matches on the enums that were released as exhaustive have no `_` arm,
//! and structs that could be built or taken apart whole still are, so a new variant or field fails here too.

mod batch;
mod explain;
mod formats;
mod grids;
mod solving;
mod traits;

use monster_sudoku::{Grid, Shape};

/// Arto Inkala's puzzle of 2010, and its only solution.
const PUZZLE: &str = "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..";
const ANSWER: &str = "145327698839654127672918543496185372218473956753296481367542819984761235521839764";

/// A 4×4 or 9×9 grid.
fn grid(line: &str) -> Grid {
    let size = line.len().isqrt().isqrt();
    let cells = line.chars().map(|mark| mark.to_digit(10).unwrap_or(0) as u16).collect();
    Grid::from_cells(Shape::new(size, size).unwrap(), cells).unwrap()
}

/// [`PUZZLE`] with another symbol in r1c1. A 5 clashes, and a 2 leaves no solution.
fn starting_with(symbol: u8) -> String {
    format!("{symbol}{}", &PUZZLE[1..])
}
