//! NumPy arrays.

use std::io::{self, BufWriter, Write};

use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::{Header, Layout};
use tempfile::SpooledTempFile;

use super::{Entry, SPOOL, WriteError, pass_on};
use crate::model::{CELLS_PER_TASK, FirstSymbol};

/// The cells so far. They wait here because the header, which comes first, gives the number of grids.
#[derive(Default)]
pub(super) struct Stack {
    side: usize,
    /// Whether `0` is a symbol in some grid, and so a blank is `-1`.
    is_signed: bool,
    cells: Option<BufWriter<SpooledTempFile>>,
}

impl Stack {
    /// A grid that is known to be the only one goes straight `out`.
    pub(super) fn push(&mut self, out: &mut dyn Write, entry: &Entry<'_>, written: usize) -> Result<(), WriteError> {
        let (side, first) = (entry.shape().side(), self.side);
        if written > 0 && side != first {
            let reason = format!("an `npy` file holds grids of one size, but {side}×{side} follows {first}×{first}");
            return Err(WriteError::DoesNotFit(reason));
        }
        let is_from_zero = entry.symbols.first == FirstSymbol::Zero;
        (self.side, self.is_signed) = (side, self.is_signed || is_from_zero);
        let out: &mut dyn Write = match entry.is_last && written == 0 {
            true => self.write_header(out, 1).map(|()| out)?,
            false => self.cells.get_or_insert_with(|| BufWriter::new(SpooledTempFile::new(SPOOL))),
        };
        let bytes = |symbol: &u16| symbol.wrapping_sub(is_from_zero.into()).to_ne_bytes();
        let mut pieces = entry.grid.cells().chunks(CELLS_PER_TASK);
        Ok(pieces.try_for_each(|cells| out.write_all(Vec::from_iter(cells.iter().map(bytes)).as_flattened()))?)
    }

    pub(super) fn finish(&mut self, out: &mut dyn Write, count: usize) -> io::Result<()> {
        let Some(cells) = self.cells.take() else { return if count == 0 { self.write_header(out, 0) } else { Ok(()) } };
        self.write_header(out, count)?;
        pass_on(cells.into_inner()?, out)
    }

    fn write_header(&self, out: &mut dyn Write, count: usize) -> io::Result<()> {
        let shape = if count == 1 { vec![self.side; 2] } else { vec![count, self.side, self.side] };
        let type_descriptor = if self.is_signed { i16::type_descriptor() } else { u16::type_descriptor() };
        let header = Header { type_descriptor, layout: Layout::Standard, shape };
        out.write_all(&header.to_bytes().map_err(io::Error::other)?)
    }
}
