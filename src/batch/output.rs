//! Where results go, and in which format.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::Path;

use crate::formats::{Entry, Format, OutputFile, WriteError, Writer};

/// Rows of a larger grid wrap on any terminal.
const LARGEST_SIDE_SHOWN: usize = 49;

/// Standard output, or a file that appears on [`commit`](Self::commit). Its errors name it. Writes are not buffered.
#[derive(Debug)]
pub struct Destination {
    name: String,
    target: Target,
}

#[derive(Debug)]
enum Target {
    /// Through a descriptor of its own, since `io::Stdout` searches all that it is given for line ends.
    Stdout(File),
    File(OutputFile),
}

pub(super) fn cannot_write(name: impl std::fmt::Display, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot write {name}: {cause}"))
}

impl Destination {
    /// Opens a file, failing now if it could not be written. No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let (name, target) = match path.filter(|&path| path != Path::new("-")) {
            Some(path) => (path.display().to_string(), OutputFile::create(path).map(Target::File)),
            None => {
                let stdout = io::stdout().as_fd().try_clone_to_owned();
                ("standard output".to_owned(), stdout.map(|stdout| Target::Stdout(stdout.into())))
            }
        };
        Ok(Self { target: target.map_err(|cause| cannot_write(&name, cause))?, name })
    }

    /// Whether this is standard output and a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        matches!(&self.target, Target::Stdout(stdout) if stdout.is_terminal())
    }

    /// Gives a file its name. Without this, it is discarded.
    pub fn commit(self) -> io::Result<()> {
        match self.target {
            Target::Stdout(_) => Ok(()),
            Target::File(file) => file.commit().map_err(|cause| cannot_write(self.name, cause)),
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.target {
            Target::Stdout(stdout) => stdout.write(bytes),
            Target::File(file) => file.write(bytes),
        };
        written.map_err(|cause| cannot_write(&self.name, cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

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
    /// Gaps that came before the format was known.
    gaps: u64,
}

impl Output {
    /// Opens the destination. Without `format` the extension of `path` decides, and then each grid's own format.
    pub fn open(path: Option<&Path>, format: Option<Format>) -> io::Result<Self> {
        Self::open_as(path, format.or_else(|| Format::from_path(path?)))
    }

    /// The extension decides nothing.
    pub fn open_as(path: Option<&Path>, format: Option<Format>) -> io::Result<Self> {
        let destination = Destination::open(path)?;
        let on_terminal = destination.is_terminal();
        if let Some(format) = format.filter(|format| on_terminal && format.is_binary()) {
            return Err(io::Error::other(format!("`{format}` is not text; save it with -o FILE.{format}")));
        }
        Ok(Self { unused: Some(destination), writer: None, format, on_terminal, written: 0, withheld: 0, gaps: 0 })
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
            self.writer = Some((wanted, Writer::new(destination, wanted)));
        }
        let (_, writer) = self.writer.as_mut().ok_or_else(|| io::Error::other("an earlier write failed"))?;
        (0..std::mem::take(&mut self.gaps)).try_for_each(|_| writer.write_gap())?;
        writer.write(entry)?;
        self.written += 1;
        Ok(())
    }

    /// Marks the place of a puzzle that has no result, in a format that can.
    pub(super) fn write_gap(&mut self) -> Result<(), WriteError> {
        match &mut self.writer {
            Some((_, writer)) => writer.write_gap()?,
            None => self.gaps += 1,
        }
        Ok(())
    }

    pub(super) fn format(&self) -> Option<Format> {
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
        if let Some((_, writer)) = self.writer.filter(|_| self.written > 0) {
            writer.finish()?.commit()?;
        }
        Ok(self.withheld)
    }
}
