//! The numbers of cells that make a grid.

use crate::formats::read::error::ReadError;
use crate::model::Shape;

/// The side of a grid that has this many cells, if some box fits it.
#[inline]
pub(crate) fn side_for(cells: usize) -> Option<usize> {
    // Long lists are of 9×9 puzzles.
    if cells == 81 {
        return Some(9);
    }
    Some(cells.isqrt()).filter(|&side| side * side == cells && Shape::with_side(side).next().is_some())
}

pub(crate) fn is_square(side: usize) -> bool {
    side.isqrt().pow(2) == side
}

/// The same, but for a grid that need not have boxes.
#[inline]
pub(crate) fn any_side_for(cells: usize) -> Option<usize> {
    side_for(cells).or_else(|| Some(cells.isqrt()).filter(|&side| side >= 4 && side * side == cells))
}

pub(crate) fn overlapping_grids() -> ReadError {
    ReadError::unsupported(
        "this is a Samurai Sudoku or another puzzle of overlapping 9×9 grids, which is not supported",
    )
}

pub(crate) fn not_a_square(cells: usize) -> ReadError {
    if [369, 405].contains(&cells) {
        return overlapping_grids();
    }
    ReadError::malformed(format_args!(
        "found {cells} cells, but a puzzle has 16, 36, 64, 81 or another square that boxes fit"
    ))
}
