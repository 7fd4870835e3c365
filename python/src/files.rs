//! Reading and writing stacks.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use monster_sudoku::batch::Output;
use monster_sudoku::formats::{Entry, ReadError, ReadErrorKind, ReadOptions, Reader, WriteError, WriteOptions};
use monster_sudoku::{Problem, Puzzle, Rules};
use numpy::{IntoPyArray, PyArray1, PyUntypedArray};
use pyo3::prelude::*;

use crate::running::{Limits, Watch};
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
    let asked = layout.rules()?;
    // Regions alone leave the file's diagonals and windows in force.
    (options.shape, options.regions) = (layout.shape()?, asked.as_ref().and_then(Rules::regions).cloned());
    options.rules = asked.clone().filter(|asked| Some(asked) != options.regions.clone().map(Rules::jigsaw).as_ref());
    options.first_symbol = first_symbol.map(str::parse).transpose().map_err(value_error)?;
    options.layout = lines.map(str::parse).transpose().map_err(value_error)?;
    let refusal = |error: ReadError| match error.kind() {
        ReadErrorKind::Io(kind) => io::Error::new(kind, error.to_string()).into(),
        _ => value_error(error),
    };
    let (cells, side) = Limits::default().run_blocking(py, move |limits, watch| {
        let (mut cells, mut side) = (Vec::new(), None);
        for puzzle in Reader::open(&path, &options).map_err(refusal)?.take_while(|_| !watch.is_stopped()) {
            let (mut puzzle, place) = (puzzle.map_err(refusal)?, path.display());
            puzzle.settle_rules(&limits).map_err(|cause| value_error(format!("{place}: {cause}")))?;
            if let Some(lack) = lost_in_an_array(&puzzle, &options, asked.as_ref()) {
                return Err(value_error(format!("{place}: {lack}")));
            }
            let grid = puzzle.givens();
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

/// What would make the cells alone another puzzle, unless the caller has shown that they know.
fn lost_in_an_array(puzzle: &Puzzle, options: &ReadOptions, asked: Option<&Rules>) -> Option<String> {
    let (rules, shape) = (puzzle.rules(), puzzle.givens().shape());
    let is_square = shape.box_rows() == shape.box_cols();
    let has_other_boxes = || puzzle.givens().clone().with_likely_boxes().is_ok_and(|grid| grid.shape() != shape);
    if Problem::from(puzzle.givens()).with_rules(rules.clone()).ok()? != puzzle.problem() {
        Some("it has candidates in its cells, which an array cannot hold".to_owned())
    } else if rules != asked.unwrap_or(&Rules::Classic) {
        let keyword =
            if rules.regions().is_some() { "its regions= and rules=".to_owned() } else { format!("rules='{rules}'") };
        Some(format!("it is a {}, and an array holds no rules; pass {keyword} here and to each call", rules.title()))
    } else if options.shape.is_none() && shape.has_boxes() && !is_square && has_other_boxes() {
        Some(format!("its boxes are {shape}, which an array does not show; pass box='{shape}' here and to each call"))
    } else {
        None
    }
}

/// Returns what the user should be told.
#[pyfunction]
pub(crate) fn write(
    path: PathBuf,
    grids: &Bound<'_, PyUntypedArray>,
    layout: Layout,
    to: Option<&str>,
    per_page: Option<NonZeroUsize>,
    bare: bool,
) -> PyResult<Vec<String>> {
    let format = to.map(str::parse).transpose().map_err(value_error)?;
    let mut options = WriteOptions::default();
    (options.per_page, options.bare) = (per_page, bare);
    // Only work that owns its grids can be left behind, blocked on a pipe. For a file, a copy would be wasted memory.
    let may_block = path.metadata().is_ok_and(|found| !found.is_file());
    let write_all = move |puzzles: &mut dyn Iterator<Item = PyResult<Puzzle>>, watch: &Watch| {
        let refusal = |error| if let WriteError::Io(cause) = error { cause.into() } else { value_error(error) };
        let mut output = Output::open(Some(&path), format)?.with(options);
        for puzzle in puzzles {
            // An output that is not finished leaves no file.
            if watch.is_stopped() {
                return Ok(Vec::new());
            }
            output.write(&Entry::of(&puzzle?)).map_err(refusal)?;
        }
        let notes = output.note().into_iter().chain(output.caveats()).collect();
        output.finish_unless(&|| watch.is_stopped()).map(|_| notes).map_err(refusal)
    };
    Stack::of(grids, &layout, |stack| {
        let puzzle = |at| stack.problem(at).map(Puzzle::from).map_err(|why| value_error(format!("grid {at}: {why}")));
        let (limits, py) = (Limits::default(), grids.py());
        if !may_block {
            return limits.run(py, |_, watch| write_all(&mut (0..stack.len).map(puzzle), watch));
        }
        let copies: Vec<_> = limits.run(py, |_, _| (0..stack.len).map(puzzle).collect())?;
        limits.run_blocking(py, move |_, watch| write_all(&mut copies.into_iter().map(Ok), watch))
    })
}
