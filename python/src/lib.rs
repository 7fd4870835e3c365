//! The native half of the Python package. It passes arrays to the library, and `monster_sudoku` names the results.

mod files;
mod judging;
mod making;
mod proving;
mod running;
mod stack;

use monster_sudoku::Method;
use monster_sudoku::explain::Technique;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

fn words(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("METHODS", words(Method::ALL))?;
    module.add("LEVELS", words(&making::LEVELS))?;
    module.add("TECHNIQUES", words(Technique::ALL))?;
    module.add("BASIC_TECHNIQUES", words(Technique::BASIC))?;
    module.add_function(wrap_pyfunction!(judging::solve, module)?)?;
    module.add_function(wrap_pyfunction!(judging::count, module)?)?;
    module.add_function(wrap_pyfunction!(judging::check, module)?)?;
    module.add_function(wrap_pyfunction!(judging::rate, module)?)?;
    module.add_function(wrap_pyfunction!(making::generate, module)?)?;
    module.add_function(wrap_pyfunction!(proving::prove, module)?)?;
    module.add_function(wrap_pyfunction!(proving::canonical, module)?)?;
    module.add_function(wrap_pyfunction!(files::read, module)?)?;
    module.add_function(wrap_pyfunction!(files::write, module)?)
}
