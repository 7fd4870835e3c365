//! NumPy arrays as problems.

use monster_sudoku::{Cell, Grid, GridError, Problem, Regions, Rules, Shape};
use numpy::ndarray::{ArrayView2, ArrayView3, Axis};
use numpy::{PyReadonlyArray3, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::value_error;

/// The keywords that say what the cells mean.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Layout {
    shape: Option<String>,
    rules: Option<String>,
    regions: Option<Vec<usize>>,
}

impl Layout {
    pub(crate) fn shape(&self) -> PyResult<Option<Shape>> {
        self.shape.as_deref().map(str::parse).transpose().map_err(value_error)
    }

    pub(crate) fn rules(&self) -> PyResult<Option<Rules>> {
        let named = self.rules.as_deref().map(str::parse::<Rules>).transpose().map_err(value_error)?;
        let regions = self.regions.as_ref().map(Regions::new).transpose().map_err(value_error)?;
        Ok(named.into_iter().chain(regions.map(Rules::jigsaw)).reduce(Rules::and))
    }
}

type Cells<'a> = &'a (dyn Fn(usize) -> Result<Vec<u16>, String> + Sync);

/// The grids of a 3-D array. Each is converted by the thread that works on it.
pub(crate) struct Stack<'a> {
    pub(crate) len: usize,
    pub(crate) side: usize,
    cells: Cells<'a>,
    /// `None` leaves the boxes to each grid's givens.
    shape: Option<Shape>,
    boxless: Shape,
    rules: Rules,
}

impl Stack<'_> {
    /// Lends the array to `work`, whatever its type and order.
    ///
    /// This runs on Python's thread, so it must make no pass over a grid. That would start rayon's global pool, whose
    /// threads a forked worker lacks.
    pub(crate) fn of<T>(
        array: &Bound<'_, PyUntypedArray>,
        layout: &Layout,
        work: impl FnOnce(&Stack<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let &[len, side, _] = array.shape() else { return Err(value_error("expected a stack of grids")) };
        let (boxless, rules) = (Shape::without_boxes(side).map_err(value_error)?, layout.rules()?.unwrap_or_default());
        let shape = match layout.shape()? {
            Some(shape) if shape.side() != side => {
                return Err(value_error(format!("boxes of {shape} do not make a side of {side}")));
            }
            _ if !rules.has_boxes() => Some(boxless),
            Some(shape) => Some(shape),
            None if (2..side).all(|rows| !side.is_multiple_of(rows)) => {
                let cause = GridError::NoBoxes { side };
                return Err(value_error(format!("{cause}; for a Latin square, pass rules='latin'")));
            }
            None => Shape::new(side.isqrt(), side.isqrt()).ok().filter(|square| square.side() == side),
        };
        shape
            .map(|shape| Problem::from(Grid::empty(shape)).with_rules(rules.clone()))
            .transpose()
            .map_err(value_error)?;
        macro_rules! lend {
            ($($number:ty),*) => {$(
                if let Ok(array) = array.extract::<PyReadonlyArray3<'_, $number>>() {
                    let view: ArrayView3<'_, $number> = array.as_array();
                    let cells = |index| symbols(view.index_axis(Axis(0), index), |cell| (cell as u16, (cell as u16) as $number == cell));
                    return work(&Stack { len, side, cells: &cells, shape, boxless, rules });
                }
            )*};
        }
        lend!(u16, i64, u8, i32, f64, i8, i16, u32, u64, f32);
        Err(PyTypeError::new_err("expected integers or floats"))
    }

    pub(crate) fn problem(&self, index: usize) -> Result<Problem<'static>, String> {
        let grid = Grid::from_cells(self.shape.unwrap_or(self.boxless), (self.cells)(index)?);
        let grid = if self.shape.is_some() { grid } else { grid.and_then(Grid::with_likely_boxes) };
        let grid = grid.map_err(|cause| match cause {
            GridError::AmbiguousBoxes { one, .. } => format!("{cause}; say which, as in box='{one}'"),
            _ => cause.to_string(),
        })?;
        Problem::from(grid).with_rules(self.rules.clone()).map_err(|cause| cause.to_string())
    }
}

/// `convert` also says whether the number came through unchanged.
fn symbols<T: Copy + ToString>(
    grid: ArrayView2<'_, T>,
    convert: impl Fn(T) -> (u16, bool),
) -> Result<Vec<u16>, String> {
    let (side, mut are_symbols) = (grid.nrows(), true);
    let checked = |cell: T| {
        let (symbol, is_exact) = convert(cell);
        (symbol, is_exact & (symbol <= side as u16))
    };
    let symbol = |&cell: &T| {
        are_symbols &= checked(cell).1;
        checked(cell).0
    };
    let cells = match grid.as_slice() {
        Some(cells) => cells.iter().map(symbol).collect(),
        None => grid.iter().map(symbol).collect(),
    };
    match (!are_symbols).then(|| grid.indexed_iter().find(|(_, cell)| !checked(**cell).1)).flatten() {
        None => Ok(cells),
        Some(((row, col), found)) => Err(format!(
            "{} (index [{row}, {col}]) holds {}, but the symbols run from 1 to {side}, with 0 for a blank",
            Cell { row, col },
            found.to_string()
        )),
    }
}
