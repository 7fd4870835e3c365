//! Reading and writing stacks.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use monster_sudoku::batch::Output;
use monster_sudoku::formats::{Entry, Format, ReadError, ReadErrorKind, ReadOptions, Reader, WriteError};
use numpy::{IntoPyArray, PyArray1, PyUntypedArray};
use pyo3::prelude::*;

use crate::running::Limits;
use crate::stack::{Layout, Stack};
use crate::value_error;

/// The cells of every grid, and their side.
#[pyfunction]
pub(crate) fn read<'py>(
    py: Python<'py>,
    path: PathBuf,
    layout: Layout,
    first_symbol: Option<&str>,
    lines: Option<&str>,
) -> PyResult<(Bound<'py, PyArray1<u16>>, usize)> {
    let mut options = ReadOptions::default();
    (options.shape, options.rules) = (layout.shape()?, layout.rules()?);
    options.first_symbol = first_symbol.map(str::parse).transpose().map_err(value_error)?;
    options.layout = lines.map(str::parse).transpose().map_err(value_error)?;
    let refusal = |error: ReadError| match error.kind() {
        ReadErrorKind::Io(kind) => io::Error::new(kind, error.to_string()).into(),
        _ => value_error(error),
    };
    let (cells, side) = Limits::default().run(py, |_, watch| {
        let (mut cells, mut side) = (Vec::new(), None);
        for puzzle in Reader::open(&path, &options).map_err(refusal)?.take_while(|_| !watch.is_stopped()) {
            let grid = puzzle.map_err(refusal)?.grid;
            if *side.get_or_insert(grid.shape().side()) != grid.shape().side() {
                return Err(value_error(format!(
                    "{} holds grids of several sizes, which make no array",
                    path.display()
                )));
            }
            cells.extend_from_slice(grid.cells());
        }
        Ok((cells, side.unwrap_or_default()))
    })?;
    Ok((cells.into_pyarray(py), side))
}

/// Returns what the user should be told.
#[pyfunction]
pub(crate) fn write(
    path: PathBuf,
    grids: &Bound<'_, PyUntypedArray>,
    layout: Layout,
    to: Option<&str>,
    per_page: Option<NonZeroUsize>,
) -> PyResult<Vec<String>> {
    let format = to.map(str::parse).transpose().map_err(value_error)?;
    let refusal = |error: WriteError| if let WriteError::Io(cause) = error { cause.into() } else { value_error(error) };
    Stack::of(grids, &layout, |stack| {
        Limits::default().run(grids.py(), |_, watch| {
            let mut output = Output::open(Some(&path), format)?.per_page(per_page);
            for index in 0..stack.len {
                // An output that is not finished leaves no file.
                if watch.is_stopped() {
                    return Ok(Vec::new());
                }
                let problem = stack.problem(index).map_err(|cause| value_error(format!("grid {index}: {cause}")))?;
                output.write(&Entry::new(problem.givens()).rules(problem.rules()), Format::Csv).map_err(refusal)?;
            }
            let notes = output.note().into_iter().chain(output.caveats()).collect();
            output.finish().map(|_| notes).map_err(refusal)
        })
    })
}
