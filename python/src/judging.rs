//! Solving, counting, checking and rating each grid of a stack.

use monster_sudoku::explain::Technique;
use monster_sudoku::{BigUint, Count, CountError, Method, Options, Problem, Status, Uniqueness, for_each_puzzle};
use numpy::{IntoPyArray, PyArray1, PyReadwriteArray3, PyUntypedArray};
use pyo3::prelude::*;

use crate::running::Limits;
use crate::stack::{Layout, Stack};
use crate::value_error;

type Array<'py> = Bound<'py, PyUntypedArray>;
/// A row of numbers for each puzzle, flattened, and the reason for each that has one.
type Table<'py, T> = (Bound<'py, PyArray1<T>>, Vec<(usize, String)>);

/// The place of a status in Python's list of them, where `error` is 0.
fn status_code(status: Status) -> (u8, Option<String>) {
    match status {
        Status::Solved => (1, None),
        Status::Invalid(clash) => (2, Some(clash.to_string())),
        Status::NoSolution => (3, None),
        Status::GaveUp(limit) => (4, Some(limit.to_string())),
    }
}

fn uniqueness_code(uniqueness: Uniqueness) -> u8 {
    match uniqueness {
        Uniqueness::Unknown => 0,
        Uniqueness::Unique => 1,
        Uniqueness::DiffersAt(_) => 2,
    }
}

/// Gives `judge` each problem with its own of `slots`, and gathers what it says. A bad grid leaves its slot alone.
fn judge_each<S>(
    (py, stack, limits): (Python<'_>, &Stack<'_>, &Limits),
    adjust: impl FnOnce(&mut Options) + Send,
    slots: impl ExactSizeIterator<Item = S> + Send,
    judge: impl Fn(Problem<'_>, &Options, S) -> Option<String> + Sync,
) -> PyResult<Vec<(usize, String)>> {
    limits.run(py, |mut options, watch| {
        let (sender, messages) = std::sync::mpsc::channel();
        adjust(&mut options);
        for_each_puzzle(slots.enumerate(), stack.side, &options, |(index, slot), options| {
            watch.step(|| {
                let message = stack.problem(index).map_or_else(Some, |problem| judge(problem, options, slot));
                message.map(|message| sender.send((index, message)));
            });
        });
        Ok(messages.try_iter().collect())
    })
}

/// Fills `answers`. Each row is the status, the uniqueness, the method from 1, the rows of a box, and from 1 any
/// method whose result failed its check.
#[pyfunction]
pub(crate) fn solve<'py>(
    grids: &Array<'py>,
    layout: Layout,
    limits: Limits,
    options: (bool, u64, Vec<String>),
    mut answers: PyReadwriteArray3<'py, u16>,
) -> PyResult<Table<'py, u16>> {
    let (unique, seed, without) = options;
    let without = without.iter().map(|name| name.parse()).collect::<Result<_, _>>().map_err(value_error)?;
    Stack::of(grids, &layout, |stack| {
        let mut rows = vec![[0; 5]; stack.len];
        let slots = answers.as_slice_mut()?.chunks_exact_mut(stack.side * stack.side).zip(&mut rows);
        let adjust = |options: &mut Options| (options.unique, options.seed, options.without) = (unique, seed, without);
        let messages = judge_each((grids.py(), stack, &limits), adjust, slots, |problem, options, (answer, row)| {
            let outcome = match problem.solve(options) {
                Ok(outcome) => outcome,
                Err(fault) => return Some(fault.to_string()),
            };
            let (status, message) = status_code(outcome.status);
            let code =
                |found| Method::ALL.iter().position(|&method| Some(method) == found).map_or(0, |at| at as u16 + 1);
            answer.copy_from_slice(outcome.grid.cells());
            *row = [
                status.into(),
                uniqueness_code(outcome.uniqueness).into(),
                code(outcome.method),
                outcome.grid.shape().box_rows() as u16,
                code(outcome.unsound),
            ];
            message
        })?;
        Ok((rows.into_flattened().into_pyarray(grids.py()), messages))
    })
}

/// The status and the count of each in little-endian bytes, and the reasons.
type Counts = (Vec<(u8, Option<Vec<u8>>)>, Vec<(usize, String)>);

#[pyfunction]
pub(crate) fn count(
    grids: &Array<'_>,
    layout: Layout,
    limits: Limits,
    limit: Option<u64>,
    without: Vec<String>,
) -> PyResult<Counts> {
    let without = without.iter().map(|name| name.parse()).collect::<Result<_, _>>().map_err(value_error)?;
    Stack::of(grids, &layout, |stack| {
        let (mut rows, adjust) = (vec![(0, None); stack.len], |options: &mut Options| options.without = without);
        let messages = judge_each((grids.py(), stack, &limits), adjust, rows.iter_mut(), |problem, options, row| {
            let (status, count) = match problem.count(limit, options) {
                Ok(Count::Exactly(count)) => (Status::Solved, Some(count)),
                Ok(Count::AtLeast(count)) => (Status::Solved, Some(count.into())),
                Err(CountError::Invalid(clash)) => (Status::Invalid(clash), Some(BigUint::ZERO)),
                Err(CountError::GaveUp(limit)) => (Status::GaveUp(limit), None),
                Err(fault) => return Some(fault.to_string()),
            };
            let (status, message) = status_code(status);
            *row = (status, count.map(|count| count.to_bytes_le()));
            message
        })?;
        Ok((rows, messages))
    })
}

/// Each row is 1 for a valid grid, 2 for one that is not, and 0 for a bad one. One puzzle serves for every grid.
#[pyfunction]
pub(crate) fn check<'py>(grids: &Array<'py>, layout: Layout, puzzles: Option<&Array<'py>>) -> PyResult<Table<'py, u8>> {
    Stack::of(grids, &layout, |stack| {
        Stack::of(puzzles.unwrap_or(grids), &layout, |givens| {
            let (mut rows, are_answers) = (vec![0; stack.len], puzzles.is_some());
            let slots = rows.iter_mut().enumerate();
            let messages = judge_each(
                (grids.py(), stack, &Limits::default()),
                |_| (),
                slots,
                |grid, _, (index, row)| {
                    let is_valid = match are_answers.then(|| givens.problem(index % givens.len)) {
                        None => grid.check().is_ok(),
                        Some(Ok(puzzle)) => puzzle.verify(grid.givens()).is_ok(),
                        Some(Err(fault)) => return Some(format!("in the puzzle, {fault}")),
                    };
                    *row = 2 - u8::from(is_valid);
                    None
                },
            )?;
            Ok((rows.into_pyarray(grids.py()), messages))
        })
    })
}

/// Each row is the status, the uniqueness, the level from 1, the clues, the effort, the rating in tenths from 1,
/// the hardest technique from 1 and the count of each basic technique.
#[pyfunction]
pub(crate) fn rate<'py>(grids: &Array<'py>, layout: Layout, limits: Limits) -> PyResult<Table<'py, u64>> {
    Stack::of(grids, &layout, |stack| {
        let width = 7 + Technique::BASIC.len();
        let mut rows = vec![0; stack.len * width];
        let messages = judge_each(
            (grids.py(), stack, &limits),
            |_| (),
            rows.chunks_exact_mut(width),
            |problem, options, row| {
                let rating = match problem.rate(options) {
                    Ok(rating) => rating,
                    Err(fault) => return Some(fault.to_string()),
                };
                let (status, message) = status_code(rating.status);
                let level =
                    crate::making::LEVELS.iter().position(|&level| Some(level) == rating.level).map_or(0, |at| at + 1);
                let clues = stack.side * stack.side - problem.givens().blanks();
                let first = [
                    status.into(),
                    uniqueness_code(rating.uniqueness).into(),
                    level as u64,
                    clues as u64,
                    rating.effort.unwrap_or(0),
                    rating.rating.map_or(0, |rating| u64::from(rating.0) + 1),
                    rating.hardest.map_or(0, |technique| technique as u64 + 1),
                ];
                let uses =
                    Technique::BASIC.iter().map(|technique| rating.techniques.get(technique).copied().unwrap_or(0));
                row.iter_mut().zip(first.into_iter().chain(uses)).for_each(|(cell, number)| *cell = number);
                message
            },
        )?;
        Ok((rows.into_pyarray(grids.py()), messages))
    })
}
