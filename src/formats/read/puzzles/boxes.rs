//! The shape of a grid's boxes.

use crate::formats::read::error::ReadError;
use crate::formats::read::limits;
use crate::model::{Grid, GridError, Shape};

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
        (None, None) => match Shape::with_side(side).next() {
            Some(shape) => Ok((shape, shape.box_rows() == shape.box_cols())),
            None => Err(ReadError::malformed(format_args!(
                "{}; for a Latin square, pass --rules latin",
                GridError::NoBoxes { side }
            ))),
        },
    }
}

/// Gives a grid the one shape in which its givens do not clash.
pub(super) fn settle(grid: Grid, assumed: &mut Vec<String>) -> Result<Grid, ReadError> {
    let grid = grid.with_likely_boxes().map_err(|cause| match cause {
        GridError::AmbiguousBoxes { one, .. } => {
            ReadError::ambiguous(format_args!("{cause}; say which, as in --box {one}"))
        }
        _ => ReadError::malformed(cause),
    })?;
    let reason = match grid.check() {
        Ok(()) => "the only shape in which no givens clash",
        Err(_) => "the usual shape, since givens clash in every shape or one of them is mistyped",
    };
    assumed.push(format!("boxes are {} (rows by columns), {reason} (--box overrides)", grid.shape()));
    Ok(grid)
}
