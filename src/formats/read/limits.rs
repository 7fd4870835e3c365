//! How much input is accepted. Each limit is above anything real, and `docs/formats.md` lists them.

use super::{ReadError, ReadErrorKind, ReadOptions, Result};
use crate::machine::available_memory;
use crate::model::{MAX_SIDE, ShapeError};

/// Bytes in a line of text, or in a string or gap of JSON. NumPy's widest row of the largest grid takes 0.4 MB.
pub(super) const LINE: usize = 4 << 20;
/// Lines in a row that hold no cells, which is twice the height of a spreadsheet.
pub(super) const IDLE_LINES: usize = 1 << 21;
/// Those of them that are titles or other prose, which take longer to rule out.
pub(super) const PROSE_LINES: usize = 50_000;
/// Bytes in all of them.
pub(super) const IDLE_BYTES: usize = 64 << 20;
/// Bytes that come out of a gzip stream.
pub(super) const UNPACKED: u64 = 16 << 30;
pub(super) const GZIP_DEPTH: usize = 3;
/// Arrays and objects inside one another.
pub(super) const JSON_DEPTH: usize = 16;
/// Items in a JSON array, but for the outermost list of puzzles, which is streamed.
pub(super) const JSON_ITEMS: usize = 1 << 20;
/// Bytes in the header of a NumPy array.
pub(super) const NPY_HEADER: usize = 4096;
/// Cells held at once: one grid of the largest side.
pub(super) const CELLS: usize = MAX_SIDE * MAX_SIDE;
/// Candidates that a puzzle rules out.
pub(super) const EXCLUDED: usize = 1 << 22;
/// Bytes of a workbook's sheets, unpacked.
pub(super) const XLSX_SHEETS: u64 = 1 << 30;
/// Bytes of the workbook itself, and of its other parts unpacked.
pub(super) const XLSX_FILE: u64 = 256 << 20;
/// Cells in the used range of a sheet.
pub(super) const XLSX_CELLS: usize = 1 << 25;

/// What may be taken between two looks at the memory limit.
pub(super) const STEP: usize = 1 << 20;

pub(super) fn check_side(side: usize) -> Result<()> {
    if side > MAX_SIDE { Err(too_large(ShapeError::TooLarge(side))) } else { Ok(()) }
}

/// Refuses a grid whose reading would take `bytes`, before they are allocated.
pub(super) fn check_memory(bytes: usize, options: &ReadOptions) -> Result<()> {
    // Without a stated limit, asking the system costs more than reading a small grid.
    let negligible = if options.memory_limit.is_some() { 1 << 20 } else { 32 << 20 };
    let fits = bytes < negligible || bytes as u64 <= options.memory_limit.unwrap_or_else(available_memory);
    if fits { Ok(()) } else { Err(out_of_memory()) }
}

pub(super) fn out_of_memory() -> ReadError {
    ReadError::new(ReadErrorKind::OutOfMemory, "the grid does not fit in the memory limit").ending()
}

fn too_large(cause: impl ToString) -> ReadError {
    ReadError::new(ReadErrorKind::TooLarge, cause).ending()
}

pub(super) fn passed(what: &str, limit: impl std::fmt::Display) -> ReadError {
    too_large(format!("too large: the limit on {what} is {limit}"))
}
