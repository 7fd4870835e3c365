//! From the paths that a user typed to files.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::BatchError;
use crate::formats::{Puzzle, ReadError, ReadOptions, Reader};

/// One file of puzzles, or standard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    path: PathBuf,
}

/// What a path leads to, however it is spelled.
pub(super) type Identity = (u64, u64);

pub(super) fn identity(path: &Path) -> Option<Identity> {
    fs::metadata(path).ok().map(|found| (found.dev(), found.ino()))
}

impl Input {
    /// A file, or standard input for `-`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// Replaces each folder by the files beneath it in order of name, leaving out hidden ones.
    ///
    /// A folder that is empty or cannot be listed stays, and fails when it is opened.
    pub fn list(paths: &[PathBuf]) -> Vec<Self> {
        Self::list_except(paths, &[])
    }

    pub(super) fn list_except(paths: &[PathBuf], skipped: &[Identity]) -> Vec<Self> {
        let mut inputs = Vec::new();
        for input in paths.iter().map(Self::new) {
            let before = inputs.len();
            if !input.is_stdin() {
                add_beneath(&input.path, &mut skipped.to_vec(), &mut inputs).ok();
            }
            if inputs.len() == before {
                inputs.push(input);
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
        if self.is_stdin() {
            Reader::from_read(&self.name(), io::stdin(), options)
        } else {
            Reader::open(&self.path, options)
        }
    }

    /// The puzzles, or the one error if it cannot be opened.
    pub fn puzzles(&self, options: &ReadOptions) -> impl Iterator<Item = Result<Puzzle, ReadError>> + Send + use<> {
        let (reader, failure) =
            self.open(options).map_or_else(|error| (None, Some(Err(error))), |reader| (Some(reader), None));
        reader.into_iter().flatten().chain(failure)
    }

    /// Fails if writing to one of `paths` would replace one of `inputs`.
    pub fn refuse_overwrite<'a>(inputs: &[Self], paths: impl IntoIterator<Item = &'a Path>) -> Result<(), BatchError> {
        let inputs: LazyCell<HashSet<_>, _> = LazyCell::new(|| inputs.iter().filter_map(Self::identity).collect());
        let is_input = |path: &&Path| path.is_file() && identity(path).is_some_and(|found| inputs.contains(&found));
        paths.into_iter().find(is_input).map_or(Ok(()), |path| Err(BatchError::OverwritesInput(path.to_owned())))
    }

    /// Whether it is a pipe or a device, which can keep a reader waiting and cannot be read twice.
    pub(super) fn is_stream(&self) -> bool {
        self.is_stdin() || fs::metadata(&self.path).is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    pub(super) fn path(&self) -> &Path {
        if self.is_stdin() { Path::new("stdin") } else { &self.path }
    }

    fn identity(&self) -> Option<Identity> {
        identity(if self.is_stdin() { Path::new("/dev/stdin") } else { &self.path })
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }
}

/// Each folder joins `skipped` while it is being listed, so that a link to it is not followed in circles.
fn add_beneath(folder: &Path, skipped: &mut Vec<Identity>, inputs: &mut Vec<Input>) -> io::Result<()> {
    let mut names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    let depth = skipped.len();
    skipped.extend(identity(folder));
    for path in names.iter().map(|name| folder.join(name)) {
        let is_skipped = identity(&path).is_some_and(|found| skipped.contains(&found));
        if !is_skipped && add_beneath(&path, skipped, inputs).is_err() {
            inputs.push(Input { path });
        }
    }
    skipped.truncate(depth);
    Ok(())
}
