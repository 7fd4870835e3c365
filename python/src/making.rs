//! Generating a stack of puzzles.

use std::str::FromStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use monster_sudoku::{Difficulty, GenerateError, Generator, Limit, Rules, Shape, for_each_puzzle};
use numpy::{IntoPyArray, PyArray1, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyTimeoutError};
use pyo3::prelude::*;
use strum::VariantNames;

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
    clues: Option<(usize, usize)>,
    rating: Option<(f64, f64)>,
}

fn named<T: FromStr + VariantNames>(name: Option<&str>) -> PyResult<Option<T>> {
    let unknown = |name| value_error(format!("`{name}` is not one of {}", T::VARIANTS.join(", ")));
    name.map(|name| name.parse().map_err(|_| unknown(name))).transpose()
}

impl Order {
    fn has_ranges(&self) -> bool {
        self.clues.is_some() || self.rating.is_some()
    }

    fn generator(&self, shape: Shape) -> PyResult<Generator> {
        let generator = match (self.blanks, self.minimal, named(self.difficulty.as_deref())?) {
            (None, false, None) if self.has_ranges() => Ok(Generator::any_level(shape)),
            (None, false, level) => Generator::unique(shape, level.unwrap_or(Difficulty::Singles)),
            (None, true, None) => Ok(Generator::minimal(shape)),
            (Some(blanks), false, None) => Generator::random_holes(shape, blanks),
            _ => return Err(value_error("give only one of difficulty, blanks and minimal")),
        };
        Ok(generator.map_err(refusal)?.with_symmetry(named(self.symmetry.as_deref())?.unwrap_or_default()))
    }

    fn with_ranges(&self, generator: Generator) -> Result<Generator, GenerateError> {
        let generator = self.clues.into_iter().try_fold(generator, |it, (low, high)| it.with_clues(low..=high))?;
        self.rating.into_iter().try_fold(generator, |it, (low, high)| it.with_rating(low..=high))
    }
}

fn refusal(cause: GenerateError) -> PyErr {
    match cause {
        GenerateError::Memory(_) | GenerateError::GaveUp(Limit::Memory) => PyMemoryError::new_err(cause.to_string()),
        GenerateError::GaveUp(_) => PyTimeoutError::new_err(cause.to_string()),
        _ => value_error(cause),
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
        let generator = generator.and_then(|generator| order.with_ranges(generator)).map_err(refusal)?;
        cells.resize(length, 0);
        let (puzzles, solutions) = cells.split_at_mut(length / 2);
        let slots = puzzles.chunks_exact_mut(shape.area()).zip(solutions.chunks_exact_mut(shape.area()));
        let (shortfalls, failure) = (AtomicUsize::new(0), OnceLock::new());
        for_each_puzzle(slots.enumerate(), shape.side(), &options, |(index, (puzzle, solution)), options| {
            watch.step(|| {
                match failure.get().is_none().then(|| generator.generate_within(order.seed, index as u64, options)) {
                    Some(Ok(made)) if !made.is_as_asked && order.has_ranges() => {
                        let message = "no puzzle in that range turned up; widen it, or give a longer time_limit";
                        _ = failure.set(PyTimeoutError::new_err(message));
                    }
                    Some(Ok(made)) => {
                        puzzle.copy_from_slice(made.puzzle.cells());
                        solution.copy_from_slice(made.solution.cells());
                        shortfalls.fetch_add(usize::from(!made.is_as_asked), Relaxed);
                    }
                    Some(Err(limit)) => _ = failure.set(refusal(limit.into())),
                    None => (),
                }
            });
        });
        failure.into_inner().map_or(Ok(shortfalls.into_inner()), Err)
    })?;
    Ok((cells.into_pyarray(py), shape.side(), shortfalls))
}
