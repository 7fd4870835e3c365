//! The shape of a grid's boxes.

use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::formats::read::tokens::sides;
use crate::grid::{Grid, Shape};

/// The shape that the user or else the file states, or else the usual one, and whether that is beyond doubt.
pub(super) fn expected(side: usize, asked: Option<Shape>, stated: Option<Shape>) -> Result<(Shape, bool), ReadError> {
    limits::check_side(side)?;
    let mismatch = |who: &str, shape: Shape| {
        let needed = shape.side();
        Err(ReadError::malformed(format_args!("the grid is {side}×{side}, but {who} {shape} needs {needed}×{needed}")))
    };
    match (asked, stated) {
        (Some(shape), _) if shape.side() != side => mismatch("--box", shape),
        (None, Some(shape)) if shape.side() != side => mismatch("the header's box of", shape),
        (Some(shape), _) | (None, Some(shape)) => Ok((shape, true)),
        (None, None) => match sides::shapes(side).next() {
            Some(shape) => Ok((shape, shape.box_rows() == shape.box_cols())),
            None => Err(ReadError::malformed(format_args!(
                "a side of {side} fits no box of at least 2 by 2 cells; for a Latin square, pass --rules latin"
            ))),
        },
    }
}

/// Gives a grid the one shape in which its givens do not clash.
pub(super) fn settle(grid: Grid, assumed: &mut Vec<String>) -> Result<Grid, ReadError> {
    let reshaped = |shape| Grid::from_valid_cells(shape, grid.cells().to_vec());
    let mut fitting = sides::shapes(grid.shape().side()).map(reshaped).filter(|grid| grid.check().is_ok());
    let (grid, reason) = match (fitting.next(), fitting.next()) {
        (Some(one), Some(other)) => {
            let (one, other) = (one.shape(), other.shape());
            let cause = format!("the givens fit boxes of both {one} and {other} (rows by columns)");
            return Err(ReadError::ambiguous(format_args!("{cause}; say which, as in --box {one}")));
        }
        (Some(only), None) => (only, "the only shape in which no givens clash"),
        (None, _) => (grid.clone(), "the usual shape, since givens clash in every shape"),
    };
    assumed.push(format!("boxes are {} (rows by columns), {reason} (--box overrides)", grid.shape()));
    Ok(grid)
}
