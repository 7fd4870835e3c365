//! Where bytes go: standard output or a file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

use super::{cannot_write, paths::written_path};
use crate::formats::OutputFile;

/// Standard output, or a file that appears on [`commit`](Self::commit). Its errors name it. Writes are not buffered.
pub struct Destination {
    pub(super) path: PathBuf,
    /// Even standard output, since `io::Stdout` searches all that it is given for line ends.
    pub(super) file: OutputFile,
    /// Of what was written, if a file that already has those bytes is to stay as it is.
    pub(super) digest: Option<Box<Xxh3Default>>,
}

impl Destination {
    /// Opens a file, failing now if it could not be written. No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let path = path.unwrap_or(Path::new("-"));
        let file = OutputFile::create(written_path(path)).map_err(|cause| cannot_write(name_of(path), cause))?;
        Ok(Self { path: path.to_owned(), file, digest: None })
    }

    /// Whether this is standard output and a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        self.path == *"-" && io::stdout().is_terminal()
    }

    /// Gives a file its name. Without this, it is discarded.
    pub fn commit(mut self) -> io::Result<()> {
        self.commit_as(None, true)
    }

    /// The same, under another name in its folder if one is given. Later writes are added to it.
    pub(super) fn commit_as(&mut self, path: Option<&Path>, is_durable: bool) -> io::Result<()> {
        if self.digest.take().is_some_and(|digest| digest_of(path.unwrap_or(&self.path)) == Some(digest.digest128())) {
            return Ok(());
        }
        path.inspect(|path| self.file.rename(path));
        self.file.commit_as(is_durable).map_err(|cause| cannot_write(name_of(&self.path), cause))
    }
}

pub(super) fn name_of(path: &Path) -> String {
    if path == "-" { "standard output".to_owned() } else { path.display().to_string() }
}

fn digest_of(path: &Path) -> Option<u128> {
    let (mut digest, mut file) = (Xxh3Default::new(), BufReader::with_capacity(1 << 16, File::open(path).ok()?));
    while let length @ 1.. = file.fill_buf().inspect(|bytes| digest.update(bytes)).ok()?.len() {
        file.consume(length);
    }
    Some(digest.digest128())
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes).map_err(|cause| cannot_write(name_of(&self.path), cause))?;
        self.digest.iter_mut().for_each(|digest| digest.update(&bytes[..written]));
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
