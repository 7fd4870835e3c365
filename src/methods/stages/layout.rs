//! What a grid leaves open, stack by stack. It may be read transposed.

use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use super::Sets;
use crate::model::{Grid, Shape};

/// In place of a row: the box is given the symbol.
pub(crate) const GIVEN: u8 = u8::MAX;
/// The most rows in a band, which are the bits of a `u128`.
pub(crate) const TALLEST: usize = 128;

/// The vertex of a row and that of a symbol. The vertices of a stack are its rows, and then its symbols.
pub(crate) type Edge = [u16; 2];

pub(crate) struct Layout {
    pub(crate) grid: Arc<Grid>,
    pub(crate) is_transposed: bool,
    /// Rows in a band, and stacks in the grid.
    pub(crate) height: usize,
    /// Columns in a stack, and bands in the grid.
    pub(crate) width: usize,
    pub(crate) side: usize,
    /// For each stack, as in [`allowed`].
    pub(crate) allowed: Vec<Sets>,
}

impl Layout {
    /// Takes givens that do not clash.
    pub(crate) fn new(grid: Arc<Grid>, is_transposed: bool) -> Self {
        let ((stacks, width), side) = (oriented(&grid, is_transposed), grid.shape().side());
        let allowed = stacks.into_par_iter().map(allowed).collect();
        Self { grid, is_transposed, height: side / width, width, side, allowed }
    }

    pub(crate) fn stack(&self, stack: usize) -> ArrayView2<'_, u16> {
        oriented(&self.grid, self.is_transposed).0[stack]
    }

    /// For each symbol, the rows and the boxes of a band that lack it.
    pub(crate) fn lacking_in_band(&self, band: usize) -> Vec<[u128; 2]> {
        let mut lacking = vec![[u128::MAX >> (TALLEST - self.height); 2]; self.side + 1];
        for (stack, cells) in oriented(&self.grid, self.is_transposed).0.into_iter().enumerate() {
            for (row, cells) in cells.slice(s![band * self.height.., ..]).outer_iter().take(self.height).enumerate() {
                cells.for_each(|&value| {
                    let [rows, boxes] = &mut lacking[usize::from(value)];
                    (*rows, *boxes) = (*rows & !(1 << row), *boxes & !(1 << stack));
                });
            }
        }
        lacking.split_off(1)
    }
}

/// The stacks of a grid or of its transpose, and their width.
pub(crate) fn oriented(grid: &Grid, is_transposed: bool) -> (Vec<ArrayView2<'_, u16>>, usize) {
    let (shape, cells) = (grid.shape(), grid.view());
    let (cells, width) =
        if is_transposed { (cells.reversed_axes(), shape.box_rows()) } else { (cells, shape.box_cols()) };
    ((0..shape.side()).step_by(width).map(|left| cells.slice_move(s![.., left..left + width])).collect(), width)
}

/// The blank columns of each row of a stack, and then the columns that lack each symbol.
pub(crate) fn allowed(stack: ArrayView2<u16>) -> Sets {
    let (side, width) = stack.dim();
    let mut allowed = Sets::full(2 * side, width);
    for (row, cells) in stack.rows().into_iter().enumerate() {
        for (col, &given) in cells.iter().enumerate().filter(|cell| *cell.1 != 0) {
            allowed.remove(row, col);
            allowed.remove(side + usize::from(given) - 1, col);
        }
    }
    allowed
}

/// The inverse of [`oriented`], from the cells of each stack in reading order.
pub(crate) fn assemble(shape: Shape, is_transposed: bool, stacks: &[Vec<u16>]) -> Grid {
    let (side, mut grid) = (shape.side(), Grid::empty(shape));
    let mut cells = ArrayViewMut2::from_shape((side, side), grid.cells_mut()).expect("a square");
    if is_transposed {
        cells.swap_axes(0, 1);
    }
    let parts: Vec<_> = cells.axis_chunks_iter_mut(Axis(1), side / stacks.len()).collect();
    parts.into_par_iter().zip(stacks).for_each(|(mut part, stack)| {
        part.assign(&ArrayView2::from_shape((side, stack.len() / side), stack).expect("a whole stack"));
    });
    grid
}

pub(crate) fn transposed(grid: &Grid) -> Grid {
    let shape = grid.shape();
    let mut turned = Grid::empty(Shape::new(shape.box_cols(), shape.box_rows()).unwrap_or(shape));
    turned.cells_mut().par_chunks_mut(shape.side()).enumerate().for_each(|(col, cells)| {
        cells.iter_mut().zip(grid.view().column(col)).for_each(|(cell, &symbol)| *cell = symbol);
    });
    turned
}
