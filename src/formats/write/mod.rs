//! Puzzles to bytes.

mod cnf;
mod entry;
mod meaning;
mod npy;
mod pdf;
mod png;
mod records;
mod text;
#[cfg(feature = "excel")]
mod xlsx;

use std::io::{self, BufWriter, Seek, Write};
use std::num::NonZeroUsize;

pub use entry::Entry;
use entry::Origin;
pub(crate) use records::text_cell;
use strum::{EnumString, VariantNames};
use tempfile::SpooledTempFile;

use crate::model::{Format, Grid, Shape, Symbols, UnknownName};

/// Bytes that wait in memory for the end of the output, before they move to a temporary file.
const SPOOL: usize = 1 << 20;
/// Beside a larger grid, the empty one that keeps a place is a 4×4 where the format allows it.
const LARGEST_PLACEHOLDER: usize = 100;
/// Cells in a workbook that can be read back: one grid of 4096×4096.
const XLSX_CELLS: usize = 1 << 24;
/// Cells in a grid to print. One of this many takes about 3,000 pages.
const PDF_CELLS: usize = 1 << 22;
/// Two larger grids would make a row too long to read back.
const RECORD_SIDE: usize = 700;

/// The size of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownName, parse_err_fn = UnknownName::among::<Self>)]
#[non_exhaustive]
pub enum Paper {
    /// 210 by 297 mm.
    #[default]
    A4,
    /// 8½ by 11 inches.
    Letter,
}

/// How to write, besides the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Cells alone: numbers from 1, `0` for a blank, and nothing of the puzzle's name, box, rules or symbols.
    pub bare: bool,
    /// The grids on a page of `pdf`, as long as they stay large enough to read. One by default.
    pub per_page: Option<NonZeroUsize>,
    /// The pages of `pdf`.
    pub paper: Paper,
    /// Whether a `pdf` has the puzzles first and their answers at the back.
    pub answers: bool,
}

impl WriteOptions {
    /// A drawing, a formula and a record have no bare form.
    pub fn is_bare_in(&self, format: Format) -> bool {
        self.bare && !matches!(format, Format::Png | Format::Pdf | Format::Cnf | Format::Jsonl | Format::Records)
    }
}

/// Why a grid was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The format cannot hold this grid. Nothing of it was written, and the writer can take others.
    #[error("{0}")]
    DoesNotFit(String),
    /// The format has no room for something that was asked for, or without which this is another puzzle.
    #[error("{0}")]
    LosesMeaning(String),
}

impl Entry<'_> {
    /// Checks that it could be written, which is worth knowing before long work. An empty grid stands for any.
    pub fn check_fit(&self, format: Format, options: &WriteOptions) -> Result<(), WriteError> {
        let (shape, side, is_bare) = (self.shape(), self.shape().side(), options.is_bare_in(format));
        if self.rules.fit(shape) != Ok(shape) {
            return Err(WriteError::DoesNotFit(format!("a grid of this shape cannot be a {}", self.rules.title())));
        }
        // A result is written even without its meaning, since it would otherwise be lost.
        if let Some(loss) = (!is_bare && self.givens.is_none()).then(|| self.loss(format)).flatten() {
            let cause = format!("`{format}` has no room for {loss}; use --to csv or json");
            let way_out = if format == Format::Npy { ", or --bare for the cells alone" } else { "" };
            return Err(WriteError::LosesMeaning(cause + way_out));
        }
        let is_spelled = if is_bare { Symbols::default() } else { self.symbols }.character(side as u16).is_some();
        let too_many = |most| format!("takes at most {most} cells, and a {side}×{side} grid has more");
        let reason = match format {
            Format::Line if !is_spelled => format!("has no characters for the {side} symbols of a {side}×{side} grid"),
            Format::Xlsx if !cfg!(feature = "excel") => "needs the `excel` feature".to_owned(),
            Format::Xlsx if shape.area() > XLSX_CELLS => too_many(XLSX_CELLS),
            Format::Pdf if shape.area() > PDF_CELLS => too_many(PDF_CELLS),
            Format::Records if side > RECORD_SIDE => format!("takes sides up to {RECORD_SIDE}, and `jsonl` any"),
            _ => return Ok(()),
        };
        Err(WriteError::DoesNotFit(format!("`{format}` {reason}; use --to csv")))
    }
}

/// Writes any number of grids in one format, through a buffer. Giants are formatted on the current rayon pool.
///
/// The output is complete only after [`finish`](Self::finish).
#[must_use]
pub struct Writer<W: Write> {
    out: BufWriter<W>,
    format: Format,
    options: WriteOptions,
    written: usize,
    /// The shape of the grid written last.
    latest: Option<Shape>,
    loss: Option<String>,
    kept: Kept,
}

/// What each format keeps between grids.
#[derive(Default)]
struct Kept {
    text: text::Text,
    records: records::Records,
    array: npy::Stack,
    #[cfg(feature = "excel")]
    book: Option<xlsx::Book>,
    document: pdf::Document,
}

impl<W: Write> Writer<W> {
    /// A writer that has written nothing yet.
    pub fn new(out: W, format: Format) -> Self {
        let (options, written, latest, loss, kept) = Default::default();
        Self { out: BufWriter::with_capacity(1 << 16, out), format, options, written, latest, loss, kept }
    }

    /// How to write, besides the format.
    pub fn with(self, options: WriteOptions) -> Self {
        Self { options, ..self }
    }

    /// Adds a grid.
    #[inline]
    pub fn write(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        let line = if self.format == Format::Line && !self.options.bare { self.kept.text.plain(entry) } else { None };
        let Some(line) = line else { return self.write_any(entry) };
        self.written += 1;
        Ok(self.out.write_all(&line)?)
    }

    fn write_any(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        let Self { ref mut out, ref mut kept, ref options, format, written, .. } = *self;
        entry.check_fit(format, options)?;
        let entry = &if options.is_bare_in(format) { entry.stripped() } else { *entry };
        if written > 0 && !format.holds_many() {
            return Err(WriteError::DoesNotFit(format!("a `{format}` file holds one puzzle, and there are more")));
        }
        match format {
            Format::Csv | Format::Grid => kept.text.grid(out, entry, format, written)?,
            Format::Line => kept.text.line(out, entry)?,
            Format::Json => kept.text.json(out, entry, written)?,
            Format::Jsonl => kept.records.object(out, entry)?,
            Format::Records => kept.records.row(out, entry, entry)?,
            Format::Npy => kept.array.push(out, entry, written)?,
            Format::Xlsx => {
                #[cfg(feature = "excel")]
                kept.book.get_or_insert_with(xlsx::Book::new).push(entry)?;
            }
            Format::Pdf => kept.document.push(out, entry, *options)?,
            Format::Png => png::write(out, entry)?,
            Format::Cnf => cnf::write(out, entry)?,
        }
        self.loss = self.loss.take().or_else(|| entry.loss(format));
        (self.written, self.latest) = (written + 1, Some(entry.shape()));
        Ok(())
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// Goes on in another format if both are text. Nothing can be joined to a binary one.
    pub(crate) fn switch_to(&mut self, format: Format) -> Result<(), WriteError> {
        if format != self.format && !format.is_binary() && !self.format.is_binary() {
            self.end_format()?;
            self.out.write_all(b"\n")?;
            (self.format, self.written) = (format, 0);
        }
        Ok(())
    }

    /// What the format had no room for, in a result that was written all the same.
    pub(crate) fn loss(&self) -> Option<&str> {
        self.loss.as_deref().or(self.kept.records.left_out.as_deref())
    }

    /// Keeps the place of a puzzle that has no result, by an empty grid like the one before it or else the `next`.
    pub(crate) fn write_gap(&mut self, next: Option<&Entry>, source: &str, index: u64) -> Result<(), WriteError> {
        let (format, like) = (self.format, self.latest.or(next.map(Entry::shape)));
        let like = like.filter(|shape| format == Format::Npy || shape.side() <= LARGEST_PLACEHOLDER);
        let empty = Grid::empty(like.map_or_else(|| Shape::new(2, 2), Ok).map_err(io::Error::other)?);
        let entry = Entry::new(&empty).givens(&empty).source(source, index).outcome("error", None, None);
        match format {
            Format::Line => Ok(self.out.write_all(b" # error\n")?),
            Format::Jsonl => Ok(self.kept.records.object(&mut self.out, &entry)?),
            Format::Records => Ok(self.kept.records.row(&mut self.out, &entry, next.unwrap_or(&entry))?),
            _ if format.holds_many() => self.write_any(&entry),
            _ => Err(WriteError::DoesNotFit(format!("a `{format}` file holds one puzzle"))),
        }
    }

    /// Passes on what is buffered. `npy` and `xlsx` yield nothing before [`finish`](Self::finish).
    pub fn flush(&mut self) -> Result<(), WriteError> {
        Ok(self.out.flush()?)
    }

    /// Completes the output and hands back the destination.
    pub fn finish(mut self) -> Result<W, WriteError> {
        self.end_format().and_then(|()| self.out.flush())?;
        Ok(self.out.into_inner().map_err(io::IntoInnerError::into_error)?)
    }

    fn end_format(&mut self) -> io::Result<()> {
        match self.format {
            Format::Json => self.kept.text.finish_json(&mut self.out, self.written),
            Format::Npy => self.kept.array.finish(&mut self.out, self.written),
            Format::Pdf => self.kept.document.finish(&mut self.out),
            #[cfg(feature = "excel")]
            Format::Xlsx => self.kept.book.take().unwrap_or_else(xlsx::Book::new).finish(&mut self.out),
            _ => Ok(()),
        }
    }
}

impl<W: Write> std::fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Writer").field("format", &self.format).field("written", &self.written).finish_non_exhaustive()
    }
}

/// Writes out what had to wait for the end.
fn pass_on(mut held: SpooledTempFile, out: &mut dyn Write) -> io::Result<()> {
    held.rewind().and_then(|()| io::copy(&mut held, out)).map(drop)
}
