//! The numbers of cells that make a grid.

use crate::formats::read::{ReadError, Result, malformed, unsupported};
use crate::model::Shape;

pub(crate) fn is_square(side: usize) -> bool {
    side.isqrt().pow(2) == side
}

/// The side of a grid that has this many cells, if some box fits it.
pub(crate) fn side_for(cells: usize) -> Option<usize> {
    // Long lists are of 9×9 puzzles.
    Some(cells.isqrt()).filter(|&side| cells == 81 || side * side == cells && Shape::with_side(side).next().is_some())
}

/// The side of a whole puzzle that has this many cells, and need not have boxes.
pub(crate) fn of_area(cells: usize) -> Result<usize> {
    let cause = || format!("found {cells} cells, but a puzzle has 16, 36, 64, 81 or another square that boxes fit");
    let side = Some(cells.isqrt()).filter(|&side| side >= 4 && side * side == cells);
    side.ok_or_else(|| if [369, 405].contains(&cells) { overlapping_grids() } else { malformed(cause()) })
}

pub(crate) fn overlapping_grids() -> ReadError {
    unsupported("this is a Samurai Sudoku or another puzzle of overlapping 9×9 grids, which is not supported")
}
