//! Grids on their way out, and the choice of their format.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs, mem};

use super::{Destination, cannot_write, destination::name_of};
use crate::Shape;
use crate::formats::{Entry, Format, WriteError, WriteOptions, Writer};

/// Rows of a larger grid wrap on any terminal.
const LARGEST_SIDE_SHOWN: usize = 49;
const WITHHELD: &str = "a grid above 49×49 is too large for a terminal and is not printed; save it with -o FILE.csv";

/// Grids on their way to a [`Destination`]. Giants and binary data are kept off a terminal.
#[derive(Default)]
pub struct Output {
    /// Moves into `writer` with the first grid.
    pub(super) unused: Option<Destination>,
    writer: Option<Writer<Destination>>,
    pub(super) path: PathBuf,
    format: Option<Format>,
    /// That of the last grid, once it is complete.
    pub(super) written_as: Option<Format>,
    options: WriteOptions,
    on_terminal: bool,
    /// The extension of its file, if that names no format and none was chosen.
    unknown_extension: Option<String>,
    written: u64,
    has_withheld: bool,
    /// Puzzles without a result.
    gaps: u64,
    /// The sources and indexes of those that wait for a first grid.
    early_gaps: Vec<(String, u64)>,
    /// Whether one of those has nothing in its place.
    pub(super) is_out_of_step: bool,
    /// Lines that are not yet passed on, in an output that gets no grids.
    pub(super) text: String,
}

impl Output {
    /// Opens the destination. Without `format` the extension of `path` decides, and then each grid's own format.
    pub fn open(path: Option<&Path>, format: Option<Format>) -> io::Result<Self> {
        let format = format.or_else(|| Format::from_path(path?));
        let extension = path.and_then(Path::extension).filter(|it| format.is_none() && !it.eq_ignore_ascii_case("txt"));
        Ok(Self { unknown_extension: extension.map(|it| it.display().to_string()), ..Self::open_as(path, format)? })
    }

    /// The extension decides nothing.
    pub(super) fn open_as(path: Option<&Path>, format: Option<Format>) -> io::Result<Self> {
        let destination = Destination::open(path)?;
        let (path, on_terminal) = (destination.path.clone(), destination.is_terminal());
        if let Some(format) = format.filter(|format| on_terminal && format.is_binary()) {
            return Err(io::Error::other(format!("`{format}` is not text; save it with -o FILE.{format}")));
        }
        Ok(Self { unused: Some(destination), path, format, on_terminal, ..Self::default() })
    }

    /// A file in an output folder, whose name is derived and decides nothing.
    pub fn in_folder(path: &Path, format: Option<Format>) -> io::Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|cause| cannot_write(path.display(), cause))?;
        Self::open_as(Some(path), format)
    }

    /// How to write, besides the format.
    pub fn with(self, options: WriteOptions) -> Self {
        Self { options, ..self }
    }

    pub(super) fn withholds(&self, shape: Shape) -> bool {
        self.on_terminal && shape.side() > LARGEST_SIDE_SHOWN
    }

    /// Adds a grid.
    pub fn write(&mut self, entry: &Entry<'_>) -> Result<(), WriteError> {
        if self.withholds(entry.shape()) {
            self.has_withheld = true;
            return Ok(());
        }
        let own = entry.own_format();
        let wanted = self.format.unwrap_or(if self.on_terminal && own.is_binary() { Format::Grid } else { own });
        if self.written == 0 {
            if let Some(destination) = self.unused.take() {
                self.writer = Some(Writer::new(destination, wanted).with(self.options));
            }
            // Only a grid that will be written may settle the size of those that stand for the gaps before it.
            entry.check_fit(wanted, &self.options)?;
            for (source, index) in mem::take(&mut self.early_gaps) {
                self.keep_place(Some(entry), &source, index)?;
            }
        }
        self.writer.as_mut().map_or(Ok(()), |writer| writer.switch_to(wanted).and_then(|()| writer.write(entry)))?;
        self.written += 1;
        Ok(())
    }

    pub(super) fn write_line(&mut self, line: fmt::Arguments<'_>) -> Result<(), WriteError> {
        self.written += 1;
        Ok(fmt::write(&mut self.text, format_args!("{line}\n")).map_err(io::Error::other)?)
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

    fn keep_place(&mut self, next: Option<&Entry>, source: &str, index: u64) -> Result<(), WriteError> {
        match self.writer.as_mut().map_or(Ok(()), |writer| writer.write_gap(next, source, index)) {
            Err(WriteError::DoesNotFit(_)) => self.is_out_of_step = true,
            kept => kept?,
        }
        Ok(())
    }

    /// The grids, lines and gaps so far.
    pub(super) fn length(&self) -> u64 {
        self.written + self.gaps
    }

    /// Names the format that was written, if the file's extension promises another.
    pub fn note(&self) -> Option<String> {
        let (extension, format) = (self.unknown_extension.as_ref()?, self.writer.as_ref()?.format());
        let name = name_of(&self.path);
        Some(format!("`.{extension}` is not a known extension, so {name} is written as {format} (--to chooses)"))
    }

    /// What to tell the user about what the output lacks, unless it says so itself.
    pub fn caveats(&self) -> Vec<String> {
        let (name, writer) = (name_of(&self.path), self.writer.as_ref().filter(|_| self.written > 0));
        let gaps = writer.and_then(|writer| match self.gaps {
            _ if self.is_out_of_step => Some(format!("{name} leaves puzzles out, so it is not in step with the input")),
            gaps if gaps == 0 || writer.format() == Format::Line => None,
            1 => Some(format!("in {name}, an empty grid keeps the place of the puzzle that has no result")),
            gaps => Some(format!("in {name}, empty grids keep the places of the {gaps} puzzles that have no result")),
        });
        let loss = writer.and_then(Writer::loss).map(|loss| format!("{name} does not record {loss}"));
        [gaps, loss, self.has_withheld.then(|| WITHHELD.to_owned())].into_iter().flatten().collect()
    }

    /// Passes on what is buffered.
    pub fn flush(&mut self) -> Result<(), WriteError> {
        self.unused.as_mut().map_or(Ok(()), |unused| unused.write_all(mem::take(&mut self.text).as_bytes()))?;
        self.writer.as_mut().map_or(Ok(()), Writer::flush)
    }

    /// Completes the output. Without any grid, no file is made and an existing one is left alone.
    pub fn finish(self) -> Result<(), WriteError> {
        self.finish_unless(&|| false)
    }

    /// The same, but no file is made if `is_stopped` once its last bytes are out, which for a workbook takes long.
    pub fn finish_unless(mut self, is_stopped: &dyn Fn() -> bool) -> Result<(), WriteError> {
        Ok(self.complete()?.filter(|_| !is_stopped()).map_or(Ok(()), Destination::commit)?)
    }

    /// Writes the last bytes, and hands over what is then to be committed, if anything.
    pub(super) fn complete(&mut self) -> Result<Option<Destination>, WriteError> {
        if self.written == 0 {
            return Ok(None);
        }
        self.flush()?;
        self.written_as = self.writer.as_ref().map(Writer::format);
        Ok(self.writer.take().map(Writer::finish).transpose()?.or(self.unused.take()))
    }
}
