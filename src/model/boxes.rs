//! The boxes of a grid of which only the side is known.

use super::{Grid, GridError, Shape};

impl Shape {
    /// Every shape with this side. The squarest come first, and wide boxes before tall ones.
    pub(crate) fn with_side(side: usize) -> impl Iterator<Item = Self> {
        let heights = (2..=side.isqrt()).rev().filter(move |&rows| side.is_multiple_of(rows));
        let pairs = heights
            .flat_map(move |rows| [Some((rows, side / rows)), (rows * rows != side).then_some((side / rows, rows))]);
        pairs.flatten().filter_map(|(rows, cols)| Self::new(rows, cols).ok())
    }
}

impl Grid {
    /// The same cells with square boxes if the side allows, and otherwise with the only boxes in which no givens clash.
    /// The squarest are taken if they clash in all, or if one mistyped given would explain their clashes.
    pub fn with_likely_boxes(self) -> Result<Self, GridError> {
        let side = self.shape.side();
        let squarest = Shape::with_side(side).next().ok_or(GridError::NoBoxes { side })?;
        if squarest.box_rows() == squarest.box_cols() {
            return Ok(self.reshaped(squarest));
        }
        let mut fitting = Shape::with_side(side).filter(|&shape| self.clone().reshaped(shape).check().is_ok());
        match (fitting.next(), fitting.next()) {
            (Some(one), Some(other)) => Err(GridError::AmbiguousBoxes { one, other }),
            (Some(only), _) if only != squarest && !self.is_one_slip_from(squarest) => Ok(self.reshaped(only)),
            _ => Ok(self.reshaped(squarest)),
        }
    }

    fn is_one_slip_from(&self, shape: Shape) -> bool {
        let grid = self.clone().reshaped(shape);
        let is_sound_without = |cell| {
            let mut grid = grid.clone();
            grid.set(cell, 0).is_ok() && grid.check().is_ok()
        };
        grid.check().is_err_and(|clash| is_sound_without(clash.first) || is_sound_without(clash.second))
    }
}
