//! Generating a stack of puzzles.

use monster_sudoku::{Difficulty, GenerateError, Generator, Rules, Shape, Symmetry, for_each_puzzle};
use numpy::{IntoPyArray, PyArray1, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyTimeoutError};
use pyo3::prelude::*;

use crate::running::Limits;
use crate::stack::{Layout, Stack};
use crate::value_error;

pub(crate) const LEVELS: [Difficulty; 4] =
    [Difficulty::Singles, Difficulty::Intersections, Difficulty::Subsets, Difficulty::Search];

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Order {
    side: Option<usize>,
    count: usize,
    seed: u64,
    difficulty: Option<String>,
    blanks: Option<f64>,
    minimal: bool,
    symmetry: Option<String>,
}

impl Order {
    fn generator(&self, shape: Shape) -> PyResult<Generator> {
        let name = self.difficulty.as_deref().unwrap_or("singles");
        let level = LEVELS.into_iter().find(|level| level.to_string().eq_ignore_ascii_case(name));
        let level = level
            .ok_or_else(|| value_error(format!("`{name}` is not one of singles, intersections, subsets, search")))?;
        let generator = match (self.blanks, self.minimal, &self.difficulty) {
            (None, false, _) => Generator::unique(shape, level),
            (None, true, None) => Ok(Generator::minimal(shape)),
            (Some(blanks), false, None) => Generator::random_holes(shape, blanks),
            _ => return Err(value_error("give only one of difficulty, blanks and minimal")),
        };
        Ok(generator.map_err(refusal)?.with_symmetry(match self.symmetry.as_deref() {
            None => Symmetry::None,
            Some("rotate180") => Symmetry::Rotate180,
            Some("rotate90") => Symmetry::Rotate90,
            Some("mirror") => Symmetry::Mirror,
            Some("diagonal") => Symmetry::Diagonal,
            Some(other) => {
                return Err(value_error(format!("`{other}` is not one of rotate180, rotate90, mirror, diagonal")));
            }
        }))
    }
}

fn refusal(cause: GenerateError) -> PyErr {
    if matches!(cause, GenerateError::GaveUp(_)) {
        PyTimeoutError::new_err(cause.to_string())
    } else {
        value_error(cause)
    }
}

/// The cells of all the puzzles and then of all the solutions, their side, and how many are not as asked.
#[pyfunction]
pub(crate) fn generate<'py>(
    py: Python<'py>,
    order: Order,
    layout: Layout,
    limits: Limits,
    start: Option<&Bound<'py, PyUntypedArray>>,
) -> PyResult<(Bound<'py, PyArray1<u16>>, usize, usize)> {
    let lend = |grid| Stack::of(grid, &layout, |stack| limits.run(py, |_, _| stack.problem(0).map_err(value_error)));
    let start = start.map(lend).transpose()?;
    let (shape, rules) = match (&start, layout.shape()?, order.side, layout.rules()?) {
        (Some(start), ..) => (Ok(start.givens().shape()), start.rules().clone()),
        (_, Some(shape), None, rules) => (Ok(shape), rules.unwrap_or_default()),
        (_, None, Some(side), None) => (Shape::without_boxes(side), Rules::Latin),
        (_, None, Some(side), Some(rules)) if !rules.has_boxes() => (Shape::without_boxes(side), rules),
        (_, None, None, Some(ref rules)) if let Some(regions) = rules.regions() => {
            (Shape::without_boxes(regions.side()), rules.clone())
        }
        _ => return Err(value_error("give box, or else the side of a Latin square, regions or from_")),
    };
    let shape = shape.map_err(value_error)?;
    let (generator, length, mut cells) =
        (order.generator(shape)?, order.count.saturating_mul(2 * shape.area()), Vec::new());
    cells.try_reserve_exact(length).map_err(|cause| PyMemoryError::new_err(cause.to_string()))?;
    let shortfalls = limits.run(py, |options, watch| {
        let generator = match &start {
            Some(start) => generator.starting_from(start, &options),
            None => generator.with_rules(rules, &options),
        };
        let (generator, mut ends) = (generator.map_err(refusal)?, vec![Ok(true); order.count]);
        cells.resize(length, 0);
        let (puzzles, solutions) = cells.split_at_mut(length / 2);
        let slots = puzzles.chunks_exact_mut(shape.area()).zip(solutions.chunks_exact_mut(shape.area())).zip(&mut ends);
        for_each_puzzle(slots.enumerate(), shape.side(), &options, |(index, ((puzzle, solution), end)), options| {
            watch.step(|| {
                *end = generator.generate_within(order.seed, index as u64, options).map(|made| {
                    puzzle.copy_from_slice(made.puzzle.cells());
                    solution.copy_from_slice(made.solution.cells());
                    made.is_as_asked
                });
            });
        });
        ends.into_iter().map(|end| Ok(usize::from(!end.map_err(|limit| refusal(limit.into()))?))).sum()
    })?;
    Ok((cells.into_pyarray(py), shape.side(), shortfalls))
}
