//! From the paths that a user typed to files.

use std::path::{Path, PathBuf};
use std::{fs::File, io, sync::Arc};

use walkdir::{DirEntry, WalkDir};

use super::{cannot_write, paths::is_pipe_or_device, sweep};
use crate::Generator;
use crate::formats::{Puzzle, ReadError, ReadOptions, Reader};

/// One file of puzzles, or standard input.
#[derive(Clone, Debug)]
pub struct Input {
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Plain,
    /// A folder in which a listing found nothing to read.
    EmptyFolder,
    /// A stream, with a file that holds all that it gave.
    Copied(PathBuf),
    /// The puzzle of a sweep that this seed gives. Its path is only a name.
    Generated(Arc<Generator>, u64),
}

impl Input {
    /// A file, or standard input for `-`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), kind: Kind::Plain }
    }

    /// Replaces each folder by the files beneath it in order of name, leaving out hidden ones.
    ///
    /// A folder that is empty or cannot be listed stays, and fails when it is opened.
    pub fn list(paths: &[PathBuf]) -> Vec<Self> {
        Self::list_except(paths, &|_| false)
    }

    pub(super) fn list_except(paths: &[PathBuf], skip: &dyn Fn(&Path) -> bool) -> Vec<Self> {
        let is_folder = |path: &Path| path != "-" && path.read_dir().is_ok();
        let inputs_at = |path: &PathBuf| match is_folder(path).then(|| files_beneath(path, skip)) {
            None => vec![Self::new(path)],
            Some(files) if files.is_empty() => vec![Self { path: path.clone(), kind: Kind::EmptyFolder }],
            Some(files) => files,
        };
        paths.iter().flat_map(inputs_at).collect()
    }

    /// The path as it was given, or `stdin`.
    pub fn name(&self) -> String {
        self.path().display().to_string()
    }

    /// Starts reading.
    pub fn open(&self, options: &ReadOptions) -> Result<Reader, ReadError> {
        let failed = |cause: io::Error| ReadError::from(cause).in_input(&self.name());
        match &self.kind {
            Kind::Copied(copy) => Reader::from_read(&self.name(), File::open(copy).map_err(failed)?, options),
            Kind::EmptyFolder => Err(failed(io::Error::other("the folder holds no puzzle files"))),
            _ if self.path == *"-" => Reader::from_read(&self.name(), io::stdin(), options),
            _ => Reader::open(&self.path, options),
        }
    }

    /// The puzzles, or the one error if it cannot be opened.
    pub fn puzzles(&self, options: &ReadOptions) -> impl Iterator<Item = Result<Puzzle, ReadError>> + Send + use<> {
        let (reader, only) = match &self.kind {
            Kind::Generated(generator, seed) => (None, Some(sweep::make(generator, *seed, options.memory_limit))),
            _ => self.open(options).map_or_else(|error| (None, Some(Err(error))), |reader| (Some(reader), None)),
        };
        reader.into_iter().flatten().chain(only)
    }

    /// Whether there is anything to read at its path.
    pub(super) fn is_there(&self) -> bool {
        let is_made = matches!(self.kind, Kind::Generated(..));
        is_made || self.path == *"-" || matches!(self.kind, Kind::Plain) && self.path.exists()
    }

    /// Whether it is a pipe or a device, which can keep a reader waiting and cannot be read twice.
    pub(super) fn is_stream(&self) -> bool {
        self.path == *"-" || is_pipe_or_device(&self.path)
    }

    /// Reads a stream to its end, so that it can be opened any number of times.
    pub(super) fn copy_to(&mut self, copy: PathBuf) -> io::Result<()> {
        let copied = File::create(&copy).and_then(|mut copy| match self.path == *"-" {
            true => io::copy(&mut io::stdin(), &mut copy),
            false => io::copy(&mut File::open(&self.path)?, &mut copy),
        });
        self.kind = Kind::Copied(copy);
        copied.map(drop).map_err(|cause| cannot_write(format_args!("a copy of {}", self.name()), cause))
    }

    pub(super) fn path(&self) -> &Path {
        if self.path == *"-" { Path::new("stdin") } else { &self.path }
    }

    /// As it was typed, with `-` for standard input.
    pub fn given_path(&self) -> &Path {
        &self.path
    }
}

/// Links are followed, but not in circles. What cannot be listed stays, to fail when it is opened.
fn files_beneath(folder: &Path, skip: &dyn Fn(&Path) -> bool) -> Vec<Input> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let file_of = |entry: walkdir::Result<DirEntry>| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| Input::new(entry.path())),
        Err(error) => error.path().filter(|path| error.loop_ancestor().is_none() && !is_hidden(path)).map(Input::new),
    };
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !is_hidden(entry.path()) && !skip(entry.path())).filter_map(file_of).collect()
}
