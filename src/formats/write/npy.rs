//! NumPy arrays.

use std::io::{self, BufWriter, Seek, Write};

use ndarray_npy::npy::header::{Header, Layout};
use ndarray_npy::{WritableElement, WriteDataError};
use tempfile::SpooledTempFile;

use super::{SPOOL, WriteError};
use crate::model::Grid;

/// The cells so far. They wait here because the header, which comes first, gives the number of grids.
pub(super) struct Stack {
    side: Option<usize>,
    cells: BufWriter<SpooledTempFile>,
}

impl Default for Stack {
    fn default() -> Self {
        Self { side: None, cells: BufWriter::new(SpooledTempFile::new(SPOOL)) }
    }
}

impl Stack {
    pub(super) fn push(&mut self, grid: &Grid) -> Result<(), WriteError> {
        let (side, first) = (grid.shape().side(), *self.side.get_or_insert(grid.shape().side()));
        if side != first {
            let reason = format!("an `npy` file holds grids of one size, but {side}×{side} follows {first}×{first}");
            return Err(WriteError::DoesNotFit(reason));
        }
        Ok(write_cells(&mut self.cells, grid)?)
    }

    pub(super) fn finish(self, out: &mut impl Write, count: usize) -> io::Result<()> {
        if self.side.is_none() && count > 0 {
            return Ok(());
        }
        write_header(out, self.side.unwrap_or(0), count)?;
        let mut cells = self.cells.into_inner()?;
        cells.rewind()?;
        io::copy(&mut cells, out).map(drop)
    }
}

/// Writes a whole file of one grid, and leaves the [`Stack`] nothing to finish.
pub(super) fn write_only(out: &mut impl Write, grid: &Grid) -> io::Result<()> {
    write_header(out, grid.shape().side(), 1)?;
    write_cells(out, grid)
}

fn write_header(out: &mut impl Write, side: usize, count: usize) -> io::Result<()> {
    let shape = if count == 1 { vec![side, side] } else { vec![count, side, side] };
    let header = Header { type_descriptor: u16::type_descriptor(), layout: Layout::Standard, shape };
    out.write_all(&header.to_bytes().map_err(io::Error::other)?)
}

fn write_cells(out: &mut impl Write, grid: &Grid) -> io::Result<()> {
    u16::write_slice(grid.cells(), out).map_err(|failure| match failure {
        WriteDataError::Io(cause) => cause,
        other => io::Error::other(other),
    })
}
