//! Grids on their way out, and the choice of their format.

use std::io::{self, Write};
use std::path::Path;

use super::{Destination, Event, Listener};
use crate::formats::{Entry, Format, WriteError, WriteOptions, Writer};
use crate::model::Shape;

/// Rows of a larger grid wrap on any terminal.
const LARGEST_SIDE_SHOWN: usize = 49;

/// Grids on their way to a [`Destination`]. Giants and binary data are kept off a terminal.
#[derive(Debug)]
pub struct Output {
    /// Moves into `writer` with the first grid.
    unused: Option<Destination>,
    writer: Option<Writer<Destination>>,
    format: Option<Format>,
    on_terminal: bool,
    written: u64,
    withheld: u64,
    name: String,
    /// Puzzles without a result.
    gaps: u64,
    /// Whether one of those has nothing in its place.
    is_out_of_step: bool,
    /// The sources and indexes of those that wait for a first grid.
    early_gaps: Vec<(String, u64)>,
    options: WriteOptions,
    /// The extension of its file, if that names no format and none was chosen.
    unknown_extension: Option<String>,
}

impl Output {
    /// Opens the destination. Without `format` the extension of `path` decides, and then each grid's own format.
    pub fn open(path: Option<&Path>, format: Option<Format>) -> io::Result<Self> {
        let format = format.or_else(|| Format::from_path(path?));
        let extension = path.and_then(Path::extension).filter(|it| format.is_none() && !it.eq_ignore_ascii_case("txt"));
        Ok(Self { unknown_extension: extension.map(|it| it.display().to_string()), ..Self::open_as(path, format)? })
    }

    /// The extension decides nothing.
    pub fn open_as(path: Option<&Path>, format: Option<Format>) -> io::Result<Self> {
        let destination = Destination::open(path)?;
        let on_terminal = destination.is_terminal();
        if let Some(format) = format.filter(|format| on_terminal && format.is_binary()) {
            return Err(io::Error::other(format!("`{format}` is not text; save it with -o FILE.{format}")));
        }
        let (name, unused) = (destination.name().to_owned(), Some(destination));
        let (written, withheld, gaps, is_out_of_step, early_gaps, options, unknown_extension) = Default::default();
        Ok(Self {
            unused,
            writer: None,
            format,
            on_terminal,
            written,
            withheld,
            name,
            gaps,
            is_out_of_step,
            early_gaps,
            options,
            unknown_extension,
        })
    }

    /// How to write, besides the format.
    pub fn with(self, options: WriteOptions) -> Self {
        Self { options, ..self }
    }

    /// Names the format that was written, if the file's extension promises another.
    pub fn note(&self) -> Option<String> {
        let (extension, format) = (self.unknown_extension.as_ref()?, self.writer.as_ref()?.format());
        Some(format!("`.{extension}` is not a known extension, so {} is written as {format} (--to chooses)", self.name))
    }

    /// Adds a grid.
    pub fn write(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        if self.on_terminal && entry.shape().side() > LARGEST_SIDE_SHOWN {
            self.withheld += 1;
            return Ok(());
        }
        let own_format =
            if self.on_terminal && entry.own_format().is_binary() { Format::Grid } else { entry.own_format() };
        let wanted = self.format.unwrap_or(own_format);
        if let Some(destination) = self.unused.take() {
            self.writer = Some(Writer::new(destination, wanted).with(self.options));
        }
        if self.written == 0 {
            // Only a grid that will be written may settle the size of those that stand for the gaps before it.
            entry.check_fit(wanted, &self.options)?;
            for (source, index) in std::mem::take(&mut self.early_gaps) {
                self.keep_place(Some(entry.shape()), &source, index)?;
            }
        }
        if let Some(writer) = &mut self.writer {
            writer.switch_to(wanted)?;
            writer.write(entry)?;
        }
        self.written += 1;
        Ok(())
    }

    /// Adds text, to an output that gets no grids.
    pub(super) fn write_text(&mut self, text: &str) -> Result<(), WriteError> {
        self.written += text.lines().count() as u64;
        Ok(self.unused.as_mut().map_or(Ok(()), |destination| destination.write_all(text.as_bytes()))?)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.written == 0
    }

    /// Notes a puzzle that has no result, in an output that has no one place for each.
    pub(super) fn leave_out(&mut self) {
        self.is_out_of_step = true;
    }

    /// Keeps the place of a puzzle that has no result, so that later results still pair with their puzzles.
    pub fn write_gap(&mut self, source: &str, index: u64) -> Result<(), WriteError> {
        self.gaps += 1;
        if self.written > 0 {
            return self.keep_place(None, source, index);
        }
        self.early_gaps.push((source.to_owned(), index));
        Ok(())
    }

    fn keep_place(&mut self, next: Option<Shape>, source: &str, index: u64) -> Result<(), WriteError> {
        match self.writer.as_mut().map_or(Ok(()), |writer| writer.write_gap(next, source, index)) {
            Err(WriteError::DoesNotFit(_)) => self.leave_out(),
            kept => kept?,
        }
        Ok(())
    }

    /// What to tell the user about what the output lacks, unless it says so itself.
    pub fn caveats(&self) -> Vec<String> {
        let loss =
            self.writer.as_ref().and_then(Writer::loss).map(|loss| format!("{} does not record {loss}", self.name));
        self.gap_caveat().into_iter().chain(loss).collect()
    }

    fn gap_caveat(&self) -> Option<String> {
        let (name, format) = (&self.name, self.writer.as_ref().filter(|_| self.written > 0)?.format());
        match self.gaps {
            _ if self.is_out_of_step => Some(format!("{name} leaves puzzles out, so it is not in step with the input")),
            gaps if gaps == 0 || format == Format::Line => None,
            1 => Some(format!("in {name}, an empty grid keeps the place of the puzzle that has no result")),
            gaps => Some(format!("in {name}, empty grids keep the places of the {gaps} puzzles that have no result")),
        }
    }

    /// The format of every grid, if one was chosen.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Passes on what is buffered.
    pub fn flush(&mut self) -> Result<(), WriteError> {
        self.writer.as_mut().map_or(Ok(()), Writer::flush)
    }

    /// Completes the output, and returns the number of grids that were too large for the terminal.
    ///
    /// Without any grid, no file is made and an existing one is left alone.
    pub fn finish(self) -> Result<u64, WriteError> {
        if self.written > 0 {
            let destination = self.writer.map(Writer::finish).transpose()?;
            destination.or(self.unused).map(Destination::commit).transpose()?;
        }
        Ok(self.withheld)
    }

    /// Completes the output, and tells `listener` what it lacks.
    pub(super) fn finish_aloud(self, listener: Listener<'_>) -> Result<(), WriteError> {
        self.note().inspect(|note| listener(Event::Note(note)));
        let (caveats, withheld) = (self.caveats(), self.finish()?);
        caveats.iter().for_each(|caveat| listener(Event::Warning(caveat)));
        if withheld > 0 {
            listener(Event::Withheld(withheld));
        }
        Ok(())
    }
}
