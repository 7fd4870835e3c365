//! Proofs and canonical forms.

use std::path::PathBuf;

use monster_sudoku::batch::prove_into;
use monster_sudoku::{Claim, Grid, ProveError};
use numpy::{IntoPyArray, PyArray1, PyUntypedArray};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::running::Limits;
use crate::stack::{Layout, Stack};
use crate::value_error;

type Cells<'py> = Bound<'py, PyArray1<u16>>;

/// The claim, the cells of its solutions, and the limit if it gave up.
#[pyfunction]
pub(crate) fn prove<'py>(
    grids: &Bound<'py, PyUntypedArray>,
    folder: PathBuf,
    layout: Layout,
    limits: Limits,
) -> PyResult<(String, Cells<'py>, Option<String>)> {
    let refusal = |error| if let ProveError::Unwritable(cause) = error { cause.into() } else { value_error(error) };
    let claim = Stack::of(grids, &layout, |stack| {
        limits.run(grids.py(), |options, _| {
            prove_into(&stack.problem(0).map_err(value_error)?.into(), &folder, &options).map_err(refusal)
        })
    })?;
    let name = claim.to_string();
    let (answers, limit) = match claim {
        Claim::Unique(answer) => (vec![answer], None),
        Claim::NotUnique(answer, other) => (vec![answer, other], None),
        Claim::NoSolution => (vec![], None),
        Claim::GaveUp(limit) => (vec![], Some(limit.to_string())),
    };
    Ok((name, Vec::from_iter(answers.into_iter().flat_map(Grid::into_cells)).into_pyarray(grids.py()), limit))
}

/// The cells of every form.
#[pyfunction]
pub(crate) fn canonical<'py>(
    grids: &Bound<'py, PyUntypedArray>,
    layout: Layout,
    limits: Limits,
) -> PyResult<Cells<'py>> {
    let forms = Stack::of(grids, &layout, |stack| {
        limits.run(grids.py(), |_, watch| {
            let mut forms = vec![[0; 81]; stack.len];
            let fault = forms.par_iter_mut().enumerate().find_map_first(|(index, form)| {
                let mut result = Ok(());
                watch.step(|| {
                    let found =
                        stack.problem(index).and_then(|grid| grid.canonical().map_err(|cause| cause.to_string()));
                    result = found.map(|found| form.copy_from_slice(found.cells()));
                });
                result.err().map(|cause| value_error(format!("grid {index}: {cause}")))
            });
            fault.map_or(Ok(forms), Err)
        })
    })?;
    Ok(forms.into_flattened().into_pyarray(grids.py()))
}
