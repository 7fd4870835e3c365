//! Grids on their way out, and the choice of their format.

use std::fmt::{self, Write as _};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::error::cannot_write;
use super::job::is_replaceable;
use super::replacement::Replacement;
use super::{Destination, Event, Job, Listener, Row};
use crate::formats::{Entry, Format, Puzzle, WriteError, WriteOptions, Writer};
use crate::model::Shape;

/// Rows of a larger grid wrap on any terminal.
const LARGEST_SIDE_SHOWN: usize = 49;
/// A new file whose results took less time is not worth the wait that would guard it against a power cut.
const WORTH_SYNCING: Duration = Duration::from_millis(50);

/// Grids on their way to a [`Destination`]. Giants and binary data are kept off a terminal.
#[derive(Debug, Default)]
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
    /// Lines of text that are not yet passed on, and where the last of them starts.
    text: (String, usize),
    replacement: Option<Replacement>,
    /// The time that a job's results took to find.
    solve_time: Option<Duration>,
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
        Ok(Self { unused, format, on_terminal, name, ..Self::default() })
    }

    /// A file in an output folder, whose name is derived and decides nothing.
    pub fn in_folder(path: &Path, format: Option<Format>) -> io::Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|cause| cannot_write(path.display(), cause))?;
        Self::open_as(Some(path), format)
    }

    /// Makes it take the results of a job, which replace no finished work.
    pub(super) fn of_job(mut self, job: &Job, is_for_all_inputs: bool) -> Self {
        if let Some(destination) = self.unused.as_mut().filter(|destination| is_replaceable(destination.path())) {
            self.replacement = Replacement::of(destination.path(), job, is_for_all_inputs);
            if job.checkpoint.is_some() && self.replacement.is_some() {
                destination.spare_a_copy();
            }
        }
        Self { options: job.write, solve_time: Some(Duration::ZERO), ..self }
    }

    /// Notes what the result just written stands for.
    #[inline]
    pub(super) fn account_for(&mut self, row: &Row, puzzle: Option<&Puzzle>) {
        self.solve_time = self.solve_time.map(|time| time.saturating_add(row.cost.solve));
        if let Some(replacement) = &mut self.replacement {
            let line = self.text.0[self.text.1..].strip_suffix('\n');
            replacement.add((self.written + self.gaps).saturating_sub(1), row, puzzle, line);
        }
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

    /// Adds a line, to an output that gets no grids.
    pub(super) fn write_line(&mut self, line: fmt::Arguments<'_>) -> Result<(), WriteError> {
        (self.written, self.text.1) = (self.written + 1, self.text.0.len());
        Ok(writeln!(self.text.0, "{line}").map_err(io::Error::other)?)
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
        if let Some(destination) = self.unused.as_mut().filter(|_| !self.text.0.is_empty()) {
            destination.write_all(std::mem::take(&mut self.text).0.as_bytes())?;
        }
        self.writer.as_mut().map_or(Ok(()), Writer::flush)
    }

    /// Completes the output, and returns the number of grids that were too large for the terminal.
    ///
    /// Without any grid, no file is made and an existing one is left alone.
    pub fn finish(self) -> Result<u64, WriteError> {
        self.finish_unless(&|| false)
    }

    /// The same, but no file is made if `is_stopped` once its last bytes are out, which for a workbook takes long.
    pub fn finish_unless(self, is_stopped: &dyn Fn() -> bool) -> Result<u64, WriteError> {
        let withheld = self.withheld;
        self.complete(true, is_stopped, &|_| ()).map(|()| withheld)
    }

    /// Completes the output, and tells `listener` what it lacks. Unless it `is_whole`, a stop has cut it short.
    pub(super) fn finish_aloud(self, is_whole: bool, listener: Listener<'_>) -> Result<(), WriteError> {
        self.note().inspect(|note| listener(Event::Note(note)));
        let (caveats, withheld) = (self.caveats(), self.withheld);
        self.complete(is_whole, &|| false, listener)?;
        caveats.iter().for_each(|caveat| listener(Event::Warning(caveat)));
        if withheld > 0 {
            listener(Event::Withheld(withheld));
        }
        Ok(())
    }

    fn complete(
        mut self,
        is_whole: bool,
        is_stopped: &dyn Fn() -> bool,
        listener: Listener<'_>,
    ) -> Result<(), WriteError> {
        if self.written == 0 {
            return Ok(());
        }
        self.flush()?;
        let (format, is_durable) =
            (self.writer.as_ref().map(Writer::format), self.solve_time.is_none_or(|time| time >= WORTH_SYNCING));
        let destination = self.writer.map(Writer::finish).transpose()?.or(self.unused);
        let Some(destination) = destination.filter(|_| !is_stopped()) else { return Ok(()) };
        let Some(replacement) = self.replacement else { return Ok(destination.commit_as(None, is_durable)?) };
        // Shards that were given one file take turns to look at it. Where a folder cannot be locked, they just look.
        let folder = std::path::absolute(destination.path()).ok().and_then(|path| File::open(path.parent()?).ok());
        let _turn = folder.filter(|folder| replacement.is_shared() && folder.lock().is_ok());
        let (name, choice) = (self.name, replacement.choose(self.written + self.gaps, is_whole, format));
        let beside = Path::new(&name).with_file_name(choice.path.file_name().unwrap_or_default());
        destination.commit_as(Some(&choice.path), is_durable || !choice.superseded.is_empty())?;
        choice.superseded.iter().for_each(|partial| drop(fs::remove_file(partial)));
        if choice.is_contested {
            let message = format!(
                "{name} holds the results of other puzzles, so this shard's are in {}; give each shard its own file, or all one folder",
                beside.display()
            );
            listener(Event::Failure(&message));
        } else if choice.is_partial {
            let message = format!(
                "{name} is kept, since it has results that this run did not reach; this run's are in {}",
                beside.display()
            );
            listener(Event::Warning(&message));
        }
        Ok(())
    }
}
