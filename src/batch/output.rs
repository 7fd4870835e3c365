//! Grids on their way out, and the choice of their format.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;

use super::{Destination, Event, Listener};
use crate::formats::{Entry, Format, WriteError, Writer};
use crate::model::Shape;

/// Rows of a larger grid wrap on any terminal.
const LARGEST_SIDE_SHOWN: usize = 49;

/// Grids on their way to a [`Destination`]. Giants and binary data are kept off a terminal.
#[derive(Debug)]
pub struct Output {
    /// Moves into `writer` with the first grid.
    unused: Option<Destination>,
    writer: Option<(Format, Writer<Destination>)>,
    format: Option<Format>,
    on_terminal: bool,
    written: u64,
    withheld: u64,
    name: String,
    /// Puzzles without a result.
    gaps: u64,
    /// Whether one of those has nothing in its place.
    is_out_of_step: bool,
    /// What the format has left out of a puzzle.
    loss: Option<String>,
    per_page: Option<NonZeroUsize>,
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
        let (written, withheld, gaps, is_out_of_step, loss, per_page, unknown_extension) = Default::default();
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
            loss,
            per_page,
            unknown_extension,
        })
    }

    /// The grids on a page of `pdf`.
    pub fn per_page(self, per_page: Option<NonZeroUsize>) -> Self {
        Self { per_page, ..self }
    }

    /// Names the format that was written, if the file's extension promises another.
    pub fn note(&self) -> Option<String> {
        let (extension, (format, _)) = self.unknown_extension.as_ref().zip(self.writer.as_ref())?;
        Some(format!("`.{extension}` is not a known extension, so {} is written as {format} (--to chooses)", self.name))
    }

    /// Adds a grid that was read as, or is best written as, `own_format`.
    pub fn write(&mut self, entry: &Entry<'_>, own_format: Format) -> Result<(), WriteError> {
        if self.on_terminal && entry.shape().side() > LARGEST_SIDE_SHOWN {
            self.withheld += 1;
            return Ok(());
        }
        let own_format = if self.on_terminal && own_format.is_binary() { Format::Grid } else { own_format };
        let wanted = self.format.unwrap_or(own_format);
        // Text formats can follow one another in a stream, but nothing can be joined to a binary one.
        let changes =
            |(current, _): &mut (Format, _)| *current != wanted && !current.is_binary() && !wanted.is_binary();
        if let Some((_, writer)) = self.writer.take_if(changes) {
            self.unused.insert(writer.finish()?).write_all(b"\n")?;
        }
        if let Some(destination) = self.unused.take() {
            self.writer =
                Some((wanted, Writer::new(destination, wanted).per_page(self.per_page.unwrap_or(NonZeroUsize::MIN))));
        }
        if self.written == 0 {
            // Only a grid that will be written may settle the size of those that stand for the gaps before it.
            entry.check_fit(wanted)?;
            (0..self.gaps).try_for_each(|_| self.keep_place(Some(entry.shape())))?;
        }
        let (format, writer) = self.writer.as_mut().ok_or_else(|| io::Error::other("an earlier write failed"))?;
        writer.write(entry)?;
        self.loss = self.loss.take().or_else(|| entry.loss(*format));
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
    pub fn write_gap(&mut self) -> Result<(), WriteError> {
        self.gaps += 1;
        if self.written > 0 { self.keep_place(None) } else { Ok(()) }
    }

    fn keep_place(&mut self, next: Option<Shape>) -> Result<(), WriteError> {
        match self.writer.as_mut().map_or(Ok(()), |(_, writer)| writer.write_gap(next)) {
            Err(WriteError::DoesNotFit(_)) => self.leave_out(),
            kept => kept?,
        }
        Ok(())
    }

    /// What to tell the user about what the output lacks, unless it says so itself.
    pub fn caveats(&self) -> Vec<String> {
        let loss = self.loss.as_ref().map(|loss| format!("{} does not record {loss}", self.name));
        self.gap_caveat().into_iter().chain(loss).collect()
    }

    fn gap_caveat(&self) -> Option<String> {
        let (name, (format, _)) = (&self.name, self.writer.as_ref().filter(|_| self.written > 0)?);
        match self.gaps {
            _ if self.is_out_of_step => Some(format!("{name} leaves puzzles out, so it is not in step with the input")),
            gaps if gaps == 0 || *format == Format::Line => None,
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
        self.writer.as_mut().map_or(Ok(()), |(_, writer)| writer.flush())
    }

    /// Completes the output, and returns the number of grids that were too large for the terminal.
    ///
    /// Without any grid, no file is made and an existing one is left alone.
    pub fn finish(self) -> Result<u64, WriteError> {
        if self.written > 0 {
            let destination = self.writer.map(|(_, writer)| writer.finish()).transpose()?;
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
