//! Where bytes go: standard output or a file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

use super::error::cannot_write;
use super::paths::written_path;
use crate::formats::OutputFile;

/// Standard output, or a file that appears on [`commit`](Self::commit). Its errors name it. Writes are not buffered.
pub struct Destination {
    path: PathBuf,
    name: String,
    /// Even standard output, since `io::Stdout` searches all that it is given for line ends.
    file: OutputFile,
    is_terminal: bool,
    /// Of what was written, if a file that already has those bytes is to stay as it is.
    digest: Option<Box<Xxh3Default>>,
}

impl Destination {
    /// Opens a file, failing now if it could not be written. No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let path = path.unwrap_or(Path::new("-"));
        let name = if path == "-" { "standard output".to_owned() } else { path.display().to_string() };
        let file = OutputFile::create(written_path(path)).map_err(|cause| cannot_write(&name, cause))?;
        Ok(Self {
            path: path.to_owned(),
            digest: None,
            name,
            file,
            is_terminal: path == "-" && io::stdout().is_terminal(),
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn spare_a_copy(&mut self) {
        self.digest = Some(Box::default());
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is standard output and a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Gives a file its name. Without this, it is discarded.
    pub fn commit(self) -> io::Result<()> {
        self.commit_as(None, true)
    }

    /// The same, under another name in its folder if one is given.
    pub(super) fn commit_as(mut self, path: Option<&Path>, is_durable: bool) -> io::Result<()> {
        let digest_of = |path| {
            let mut digest = Xxh3Default::new();
            let mut file = BufReader::with_capacity(1 << 16, File::open(path).ok()?);
            while let length @ 1.. = file.fill_buf().inspect(|bytes| digest.update(bytes)).ok()?.len() {
                file.consume(length);
            }
            Some(digest.digest128())
        };
        if self.digest.is_some_and(|digest| digest_of(path.unwrap_or(&self.path)) == Some(digest.digest128())) {
            return Ok(());
        }
        path.inspect(|path| self.file.rename(path));
        self.file.commit_as(is_durable).map_err(|cause| cannot_write(self.name, cause))
    }
}

impl std::fmt::Debug for Destination {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Destination").field(&self.name).finish()
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes).map_err(|cause| cannot_write(&self.name, cause))?;
        self.digest.iter_mut().for_each(|digest| digest.update(&bytes[..written]));
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
