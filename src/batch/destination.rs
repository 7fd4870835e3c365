//! Where bytes go: standard output or a file.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::error::cannot_write;
use super::inputs::written_path;
use crate::formats::OutputFile;

/// Standard output, or a file that appears on [`commit`](Self::commit). Its errors name it. Writes are not buffered.
#[derive(Debug)]
pub struct Destination {
    name: String,
    /// Even standard output, since `io::Stdout` searches all that it is given for line ends.
    file: OutputFile,
    is_terminal: bool,
}

impl Destination {
    /// Opens a file, failing now if it could not be written. No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let path = path.unwrap_or(Path::new("-"));
        let name = if path == "-" { "standard output".to_owned() } else { path.display().to_string() };
        let file = OutputFile::create(written_path(path)).map_err(|cause| cannot_write(&name, cause))?;
        Ok(Self { name, file, is_terminal: path == "-" && io::stdout().is_terminal() })
    }

    /// Whether `path` cannot be written beside `others`, since one of them is the same place. `-` is standard output.
    pub fn collides<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> bool {
        // A device that is named outright takes everything.
        let is_device = path != "-" && path.exists() && !path.is_file();
        let place = resolved(written_path(path));
        !is_device && others.into_iter().any(|other| resolved(written_path(other)) == place)
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is standard output and a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Gives a file its name. Without this, it is discarded.
    pub fn commit(mut self) -> io::Result<()> {
        self.file.commit().map_err(|cause| cannot_write(self.name, cause))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|cause| cannot_write(&self.name, cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One spelling for a file that may not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let path = OutputFile::end_of_links(path);
    let real = path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    real.unwrap_or(path)
}
