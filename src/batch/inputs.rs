//! From the paths that a user typed to files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::error::cannot_write;
use super::sweep::Recipe;
use crate::formats::{Puzzle, ReadError, ReadOptions, Reader};

/// One file of puzzles, or standard input.
#[derive(Clone, Debug)]
pub struct Input {
    path: PathBuf,
    /// Whether it is a folder in which a listing found nothing to read.
    is_empty_folder: bool,
    /// A file that holds all that a stream gave.
    copy: Option<PathBuf>,
    /// For the puzzle of a sweep, whose path is only a name.
    recipe: Option<Recipe>,
}

/// Picks files and folders to leave out of a listing.
type Skip<'a> = &'a dyn Fn(&Path) -> bool;

impl Input {
    /// A file, or standard input for `-`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), is_empty_folder: false, copy: None, recipe: None }
    }

    pub(super) fn generated(name: String, recipe: Recipe) -> Self {
        Self { recipe: Some(recipe), ..Self::new(name) }
    }

    /// Replaces each folder by the files beneath it in order of name, leaving out hidden ones.
    ///
    /// A folder that is empty or cannot be listed stays, and fails when it is opened.
    pub fn list(paths: &[PathBuf]) -> Vec<Self> {
        Self::list_except(paths, &|_| false)
    }

    pub(super) fn list_except(paths: &[PathBuf], skip: Skip<'_>) -> Vec<Self> {
        let mut inputs = Vec::new();
        for input in paths.iter().map(Self::new) {
            let before = inputs.len();
            let is_listed = !input.is_stdin() && input.path.read_dir().is_ok();
            inputs.extend(is_listed.then(|| files_beneath(&input.path, skip)).into_iter().flatten().map(Self::new));
            if inputs.len() == before {
                inputs.push(Self { is_empty_folder: is_listed, ..input });
            }
        }
        inputs
    }

    /// The path as it was given, or `stdin`.
    pub fn name(&self) -> String {
        self.path().display().to_string()
    }

    /// Starts reading.
    pub fn open(&self, options: &ReadOptions) -> Result<Reader, ReadError> {
        if let Some(copy) = &self.copy {
            let copy = File::open(copy).map_err(|cause| ReadError::from(cause).in_input(&self.name()))?;
            Reader::from_read(&self.name(), copy, options)
        } else if self.is_stdin() {
            Reader::from_read(&self.name(), io::stdin(), options)
        } else if self.is_empty_folder {
            let cause = io::Error::new(io::ErrorKind::IsADirectory, "the folder holds no puzzle files");
            Err(ReadError::from(cause).in_input(&self.name()))
        } else {
            Reader::open(&self.path, options)
        }
    }

    /// The puzzles, or the one error if it cannot be opened.
    pub fn puzzles(&self, options: &ReadOptions) -> impl Iterator<Item = Result<Puzzle, ReadError>> + Send + use<> {
        let (reader, only) = match &self.recipe {
            Some(recipe) => (None, Some(recipe.make(options.memory_limit))),
            None => self.open(options).map_or_else(|error| (None, Some(Err(error))), |reader| (Some(reader), None)),
        };
        reader.into_iter().flatten().chain(only)
    }

    /// Whether there is anything to read at its path.
    pub(super) fn is_there(&self) -> bool {
        self.is_stdin() || self.recipe.is_some() || !self.is_empty_folder && self.path.exists()
    }

    /// Whether it is a pipe or a device, which can keep a reader waiting and cannot be read twice.
    pub(super) fn is_stream(&self) -> bool {
        self.is_stdin() || fs::metadata(&self.path).is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    /// Reads a stream to its end, so that it can be opened any number of times.
    pub(super) fn keep_stream_in(&mut self, copy: &Path) -> io::Result<()> {
        if self.is_stream() {
            let copied = File::create(copy).and_then(|mut copy| match self.is_stdin() {
                true => io::copy(&mut io::stdin(), &mut copy),
                false => io::copy(&mut File::open(&self.path)?, &mut copy),
            });
            copied.map_err(|cause| cannot_write(format_args!("a copy of {}", self.name()), cause))?;
            self.copy = Some(copy.to_owned());
        }
        Ok(())
    }

    pub(super) fn path(&self) -> &Path {
        if self.is_stdin() { Path::new("stdin") } else { &self.path }
    }

    /// As it was typed, with `-` for standard input.
    pub fn given_path(&self) -> &Path {
        &self.path
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }
}

/// Links are followed, but not in circles. What cannot be listed stays, to fail when it is opened.
fn files_beneath<'a>(folder: &Path, skip: Skip<'a>) -> impl Iterator<Item = PathBuf> + use<'a> {
    let is_wanted =
        move |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".") && !skip(entry.path());
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(is_wanted).filter_map(|entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| entry.into_path()),
        Err(error) => {
            let is_hidden = error.path()?.file_name()?.as_encoded_bytes().starts_with(b".");
            error.path().filter(|_| error.loop_ancestor().is_none() && !is_hidden).map(Path::to_owned)
        }
    })
}
