//! Digs that go on after a kill.
//!
//! A puzzle that takes more than a second gets a file, named by the generator's settings, the seed and its index.
//! Quicker ones are made again.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::digging::Digging;
use super::{Generated, Generator};
use crate::engine::control::{Limit, Options};
use crate::model::Grid;

/// A file is this, the checksum of the rest, and the solution, the puzzle, the needed orbits and the stage.
const HEADING: &[u8] = b"monster-sudoku dig 1\n";

/// A folder in which a [`Generator`] keeps its digs, so that a later run goes on with them.
#[derive(Debug)]
pub struct DigCheckpoint<'a> {
    generator: &'a Generator,
    /// The path of each of its files starts with this.
    stem: PathBuf,
    failure: OnceLock<io::Error>,
}

impl<'a> DigCheckpoint<'a> {
    /// Makes the folder if need be. Generators with other settings may share it.
    pub fn open(folder: &Path, generator: &'a Generator) -> io::Result<Self> {
        let Generator { shape, holes, rules, symmetry, start, clues, rating } = generator;
        let clues = clues.map(|(fewest, most)| format!("{fewest}..{most} clues")).unwrap_or_default();
        let rating = rating.map(|(easiest, hardest)| format!(" rated {easiest}..{hardest}")).unwrap_or_default();
        let (mut hash, regions) = (Xxh3::new(), rules.regions().map_or(&[][..], |regions| regions.cells()));
        hash.update(format!("{shape} {holes} {rules} {symmetry} {clues}{rating}").as_bytes());
        let cells = regions.iter().chain(start.iter().flat_map(|start| start.0.cells()));
        cells.for_each(|cell| hash.update(&cell.to_le_bytes()));
        fs::create_dir_all(folder).map_err(|cause| naming(folder, &cause))?;
        Ok(Self { generator, stem: folder.join(format!("dig-{:016x}", hash.digest())), failure: OnceLock::new() })
    }

    /// The seed that was `chosen`, or else that of the last run, or else a `fresh` one. It is kept for the next run.
    pub fn seed(&self, chosen: Option<u64>, fresh: u64) -> io::Result<u64> {
        let path = self.stem.with_extension("seed");
        let seed = chosen.or(String::from_utf8_lossy(&read(&path)?).trim().parse().ok()).unwrap_or(fresh);
        write(&path, &[format!("{seed}\n").as_bytes()]).map(|()| seed)
    }

    /// As [`Generator::generate_within`]. A file that is damaged is dug afresh. One that cannot be read is left alone.
    pub fn generate_within(&self, seed: u64, index: u64, options: &Options) -> Result<Generated, Limit> {
        let path = self.stem.with_extension(format!("{seed}-{index}"));
        let Ok(bytes) = read(&path).map_err(|failure| self.failure.set(failure)) else {
            return self.generator.generate_within(seed, index, options);
        };
        let decode = |bytes: Vec<u8>| {
            let (checksum, body) = bytes.strip_prefix(HEADING)?.split_first_chunk()?;
            let is_whole = *checksum == xxh3_64(body).to_le_bytes();
            let (solution, puzzle, needed, stage) = postcard::from_bytes(body).ok().filter(|_| is_whole)?;
            let grid = |cells| Grid::from_cells(self.generator.shape, cells).ok();
            Some((grid(solution)?, grid(puzzle)?, needed, stage))
        };
        let save = |digging: &Digging<'_>| {
            let saved = (digging.solution.cells(), digging.puzzle.cells(), &digging.needed, &digging.stage);
            let body = postcard::to_extend(&saved, Vec::new()).map_err(io::Error::other);
            if let Err(failure) = body.and_then(|body| write(&path, &[HEADING, &xxh3_64(&body).to_le_bytes(), &body])) {
                _ = self.failure.set(failure);
            }
        };
        self.generator.make(seed, index, options, Some((decode(bytes), &save)))
    }

    /// Fails if any file could not be read or written. The puzzles are right all the same.
    pub fn close(self) -> io::Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}

/// A file that is not there is empty.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        bytes => bytes.map_err(|cause| naming(path, &cause)),
    }
}

/// Replaces the file whole or not at all.
fn write(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let draft = path.with_added_extension("new");
    let written = File::create(&draft).and_then(|mut file| {
        // Some network file systems refuse to sync, and there the checksum tells what a power cut left.
        parts.iter().try_for_each(|part| file.write_all(part)).map(|()| _ = file.sync_all())
    });
    written.and_then(|()| fs::rename(&draft, path)).map_err(|cause| naming(path, &cause))
}

fn naming(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot use the checkpoint {}: {cause}", path.display()))
}
