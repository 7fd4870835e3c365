//! NumPy arrays.

use std::io::{self, BufWriter, Seek, Write};

use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::{Header, Layout};
use tempfile::SpooledTempFile;

use super::WriteError;
use crate::grid::Grid;

/// Bytes held in memory before they move to a temporary file.
const SPOOL: usize = 32 << 20;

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
        Ok(u16::write_slice(grid.cells(), &mut self.cells).map_err(io::Error::other)?)
    }

    pub(super) fn finish(self, out: &mut impl Write, count: usize) -> io::Result<()> {
        let side = self.side.unwrap_or(0);
        let shape = if count == 1 { vec![side, side] } else { vec![count, side, side] };
        let header = Header { type_descriptor: u16::type_descriptor(), layout: Layout::Standard, shape };
        out.write_all(&header.to_bytes().map_err(io::Error::other)?)?;
        let mut cells = self.cells.into_inner()?;
        cells.rewind()?;
        io::copy(&mut cells, out).map(drop)
    }
}
