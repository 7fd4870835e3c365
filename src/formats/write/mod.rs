//! Puzzles to bytes.

mod cnf;
mod entry;
mod meaning;
mod npy;
mod options;
mod pdf;
mod png;
mod records;
mod text;
#[cfg(feature = "excel")]
mod xlsx;

use std::fmt;
use std::io::{self, BufWriter, Write};

pub use entry::Entry;
use entry::Origin;
pub use options::{Paper, WriteOptions};
pub(crate) use records::text_cell;

use super::{Format, Symbols};
use crate::model::{Grid, Shape};

/// Bytes that wait in memory for the end of the output, before they move to a temporary file.
const SPOOL: usize = 1 << 20;
/// Beside a larger grid, the empty one that keeps a place is a 4×4 where the format allows it.
const LARGEST_PLACEHOLDER: usize = 100;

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
    #[inline]
    pub fn check_fit(&self, format: Format, options: &WriteOptions) -> Result<(), WriteError> {
        if self.rules.fit(self.shape()) != Ok(self.shape()) {
            return Err(WriteError::DoesNotFit(format!("a grid of this shape cannot be a {}", self.rules.title())));
        }
        let is_bare = options.is_bare_in(format);
        // A result is written even without its meaning, since it would otherwise be lost.
        if let Some(loss) = (!is_bare && self.givens.is_none()).then(|| self.loss(format)).flatten() {
            let way_out = if format == Format::Npy { ", or --bare for the cells alone" } else { "" };
            return Err(WriteError::LosesMeaning(format!(
                "`{format}` has no room for {loss}; use --to csv or json{way_out}"
            )));
        }
        format.check_fit(self.shape(), if is_bare { Symbols::default() } else { self.symbols })
    }
}

impl Format {
    fn check_fit(self, shape: Shape, symbols: Symbols) -> Result<(), WriteError> {
        let side = shape.side();
        let reason = match self {
            Self::Line if symbols.reaching(side).character(side as u16).is_none() => {
                format!("`line` has no characters for the {side} symbols of a {side}×{side} grid")
            }
            #[cfg(not(feature = "excel"))]
            Self::Xlsx => "`xlsx` needs the `excel` feature".to_owned(),
            #[cfg(feature = "excel")]
            Self::Xlsx if shape.area() > xlsx::MAX_CELLS => {
                format!("`xlsx` takes at most {} cells, and a {side}×{side} grid has more", xlsx::MAX_CELLS)
            }
            Self::Records if side > records::MAX_CSV_SIDE => {
                format!("`records` takes sides up to {}, and `jsonl` any", records::MAX_CSV_SIDE)
            }
            Self::Pdf if shape.area() > pdf::MAX_CELLS => {
                format!("`pdf` takes at most {} cells, and a {side}×{side} grid has more", pdf::MAX_CELLS)
            }
            _ => return Ok(()),
        };
        Err(WriteError::DoesNotFit(reason + "; use --to csv"))
    }
}

/// Writes any number of grids in one format, through a buffer. Giants are formatted on the current rayon pool.
///
/// The output is complete only after [`finish`](Self::finish).
#[must_use]
pub struct Writer<W: Write> {
    out: BufWriter<W>,
    format: Format,
    written: usize,
    /// The shape of the grid written last.
    latest: Option<Shape>,
    text: text::Text,
    records: records::Records,
    array: npy::Stack,
    #[cfg(feature = "excel")]
    book: Option<Box<xlsx::Book>>,
    document: pdf::Document,
    options: WriteOptions,
    loss: Option<String>,
}

impl<W: Write> Writer<W> {
    /// A writer that has written nothing yet.
    pub fn new(out: W, format: Format) -> Self {
        let out = BufWriter::with_capacity(1 << 16, out);
        Self {
            out,
            format,
            written: 0,
            latest: None,
            text: text::Text::default(),
            records: records::Records::default(),
            array: npy::Stack::default(),
            #[cfg(feature = "excel")]
            book: None,
            document: pdf::Document::default(),
            options: WriteOptions::default(),
            loss: None,
        }
    }

    /// How to write, besides the format.
    pub fn with(self, options: WriteOptions) -> Self {
        Self { options, ..self }
    }

    /// Adds a grid.
    #[inline]
    pub fn write(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        if self.format == Format::Line
            && !self.options.bare
            && let Some(line) = self.text.plain_line(entry)
        {
            self.written += 1;
            return Ok(self.out.write_all(&line)?);
        }
        self.write_any(entry)
    }

    fn write_any(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        let format = self.format;
        entry.check_fit(format, &self.options)?;
        let entry = &if self.options.is_bare_in(format) { entry.stripped() } else { *entry };
        if self.written > 0 && !format.holds_many() {
            return Err(WriteError::DoesNotFit(format!("a `{format}` file holds one puzzle, and there are more")));
        }
        match format {
            Format::Csv => self.text.csv(&mut self.out, entry, self.written)?,
            Format::Grid => self.text.boxed(&mut self.out, entry, self.written)?,
            Format::Line => self.text.line(&mut self.out, entry)?,
            Format::Json => self.text.json(&mut self.out, entry, self.written)?,
            Format::Jsonl | Format::Records => self.records.write(&mut self.out, entry, format, false)?,
            Format::Npy => self.array.push(&mut self.out, entry, self.written)?,
            #[cfg(not(feature = "excel"))]
            Format::Xlsx => (),
            #[cfg(feature = "excel")]
            Format::Xlsx => self.book.get_or_insert_default().push(entry)?,
            Format::Pdf => self.document.push(&mut self.out, entry, self.written, &self.options)?,
            Format::Png => png::write(&mut self.out, entry)?,
            Format::Cnf => cnf::write(&mut self.out, entry)?,
        }
        self.loss = self.loss.take().or_else(|| entry.loss(format));
        (self.written, self.latest) = (self.written + 1, Some(entry.shape()));
        Ok(())
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// Goes on in another format if both are text. Nothing can be joined to a binary one.
    pub(crate) fn switch_to(&mut self, format: Format) -> Result<(), WriteError> {
        if format != self.format && !format.is_binary() && !self.format.is_binary() {
            if self.format == Format::Json {
                self.text.finish_json(&mut self.out, self.written)?;
            }
            self.out.write_all(b"\n")?;
            (self.format, self.written) = (format, 0);
        }
        Ok(())
    }

    /// What the format had no room for, in a result that was written all the same.
    pub(crate) fn loss(&self) -> Option<&str> {
        self.loss.as_deref().or(self.records.left_out.as_deref())
    }

    /// Keeps the place of a puzzle that has no result, by an empty grid like the one before it or else the `next`.
    pub(crate) fn write_gap(&mut self, next: Option<Shape>, source: &str, index: u64) -> Result<(), WriteError> {
        let neighbour = self.latest.or(next);
        match self.format {
            Format::Line => Ok(self.out.write_all(b" # error\n")?),
            format if format.holds_many() => {
                let like = neighbour.filter(|shape| format == Format::Npy || shape.side() <= LARGEST_PLACEHOLDER);
                let shape = like.map_or_else(|| Shape::new(2, 2), Ok).map_err(io::Error::other)?;
                let empty = Grid::empty(shape);
                let entry = Entry::new(&empty).givens(&empty).source(source, index).outcome("error", None, None);
                match format {
                    Format::Jsonl | Format::Records => Ok(self.records.write(&mut self.out, &entry, format, true)?),
                    _ => self.write(&entry),
                }
            }
            format => Err(WriteError::DoesNotFit(format!("a `{format}` file holds one puzzle"))),
        }
    }

    /// Passes on what is buffered. `npy` and `xlsx` yield nothing before [`finish`](Self::finish).
    pub fn flush(&mut self) -> Result<(), WriteError> {
        Ok(self.out.flush()?)
    }

    /// Completes the output and hands back the destination.
    pub fn finish(mut self) -> Result<W, WriteError> {
        match self.format {
            Format::Json => self.text.finish_json(&mut self.out, self.written)?,
            Format::Npy => self.array.finish(&mut self.out, self.written)?,
            Format::Pdf => self.document.finish(&mut self.out, &self.options)?,
            #[cfg(feature = "excel")]
            Format::Xlsx => self.book.unwrap_or_default().finish(&mut self.out)?,
            _ => {}
        }
        self.out.flush()?;
        Ok(self.out.into_inner().map_err(io::IntoInnerError::into_error)?)
    }
}

impl<W: Write> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("format", &self.format).field("written", &self.written).finish_non_exhaustive()
    }
}
