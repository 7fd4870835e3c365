//! The container of every checkpoint file: a header, then checksummed blocks. `docs/batches.md` gives the layout.
//!
//! A block counts only once the header's length covers it, and the header is rewritten in one small write, so a
//! kill in the middle of an append leaves the file as it was before.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use positioned_io::{ReadAt, WriteAt};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::formats::OutputFile;

const MAGIC: u64 = u64::from_le_bytes(*b"MSUDOKU\n");
/// Payloads say which version they are of, so a file of version 1 becomes one of version 2 by its header alone.
const VERSION: u64 = 2;
/// A higher number is noise.
const HIGHEST_VERSION: u64 = 255;
const HEADER_BYTES: u64 = 7 * 8;
const FRAME_BYTES: u64 = 4 * 8;

/// Why a file, or the rest of it, is not used.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("is damaged")]
    Damaged,
    #[error("belongs to another input")]
    Foreign,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::UnexpectedEof { Self::Damaged } else { Self::Unreadable(cause) }
    }
}

/// Marks an input as finished and saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Seal {
    pub(super) digest: u64,
    /// The index of the last puzzle, or 0 for no seal.
    pub(super) last_index: u64,
}

/// Where the data on some puzzles lies in the file.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) indexes: RangeInclusive<u64>,
    offset: u64,
    length: u64,
    checksum: u64,
}

#[derive(Debug)]
pub(super) struct Store {
    file: File,
    owner: u64,
    length: u64,
    pub(super) seal: Seal,
}

impl Store {
    /// Replaces the file at `path` in one step, by one that holds `only_block` or nothing.
    pub(super) fn create(path: &Path, owner: u64, only_block: Option<(u64, &[u8])>) -> io::Result<Self> {
        let length = HEADER_BYTES + only_block.map_or(0, |(_, payload)| FRAME_BYTES + payload.len() as u64);
        let mut draft = OutputFile::create(path)?;
        draft.write_all(&header(owner, length, Seal::default()))?;
        if let Some((index, payload)) = only_block {
            draft.write_all(&frame(&(index..=index), payload))?;
            draft.write_all(payload)?;
        }
        draft.commit()?;
        Ok(Self { file: File::options().read(true).write(true).open(path)?, owner, length, seal: Seal::default() })
    }

    /// Opens a file that was made for `owner`, if there is one.
    pub(super) fn open(path: &Path, owner: u64) -> Result<Option<Self>, Fault> {
        let file = match File::options().read(true).write(true).open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let found: [u64; 7] = read_words(&mut &file)?;
        let [_, version, made_for, length, digest, last_index, _] = found;
        let seal = Seal { digest, last_index };
        if hashed_version(found) != Some(version) {
            Err(Fault::Damaged)
        } else if made_for != owner {
            Err(Fault::Foreign)
        } else {
            Ok(Some(Self { file, owner, length, seal }))
        }
    }

    /// Checks and lists the blocks of a file that was just opened. At a fault, it disowns the rest and the seal.
    pub(super) fn scan(&mut self, blocks: &mut Vec<Block>) -> Result<(), Fault> {
        let (mut reader, mut payload) = (BufReader::with_capacity(1 << 16, &self.file), Vec::new());
        let mut next_block = |start: u64| {
            let [first, last, length, checksum] = read_words(&mut reader)?;
            let block = Block { indexes: first..=last, offset: start + FRAME_BYTES, length, checksum };
            payload.clear();
            reader.by_ref().take(length.min(self.length.saturating_sub(block.offset))).read_to_end(&mut payload)?;
            block.check(&payload).map(|()| block)
        };
        let mut end = HEADER_BYTES;
        while end < self.length {
            match next_block(end) {
                Ok(block) => {
                    end = block.offset + block.length;
                    blocks.push(block);
                }
                Err(fault) => {
                    (self.length, self.seal) = (end, Seal::default());
                    self.set_seal(self.seal)?;
                    return Err(fault);
                }
            }
        }
        Ok(())
    }

    pub(super) fn read(&self, block: &Block) -> Result<Vec<u8>, Fault> {
        let mut payload = vec![0; block.length as usize];
        self.file.read_exact_at(block.offset, &mut payload)?;
        block.check(&payload).map(|()| payload)
    }

    /// Adds a block and breaks the seal. With `durable`, the block also survives a power cut.
    pub(super) fn append(&mut self, indexes: &RangeInclusive<u64>, payload: &[u8], durable: bool) -> io::Result<()> {
        let sync = |file: &File| if durable { file.sync_data() } else { Ok(()) };
        self.file.write_all_at(self.length, &frame(indexes, payload))?;
        self.file.write_all_at(self.length + FRAME_BYTES, payload)?;
        sync(&self.file)?;
        self.length += FRAME_BYTES + payload.len() as u64;
        self.set_seal(Seal::default())?;
        sync(&self.file)
    }

    pub(super) fn set_seal(&mut self, seal: Seal) -> io::Result<()> {
        self.seal = seal;
        self.file.write_all_at(0, &header(self.owner, self.length, seal))
    }
}

impl Block {
    fn check(&self, payload: &[u8]) -> Result<(), Fault> {
        let is_sound = payload.len() as u64 == self.length && checksum(&self.indexes, payload) == self.checksum;
        if is_sound { Ok(()) } else { Err(Fault::Damaged) }
    }
}

/// The version of a file from a later release. Every version starts with the same two words.
pub(super) fn later_version(path: &Path) -> Option<u64> {
    let [magic, version] = read_words(&mut File::open(path).ok()?).ok()?;
    let true_version = || read_words(&mut File::open(path).ok()?).ok().and_then(hashed_version);
    (magic == MAGIC && (VERSION + 1..=HIGHEST_VERSION).contains(&version) && true_version().is_none())
        .then_some(version)
}

/// The known version for which a header's hash holds, whatever its version word says.
fn hashed_version([magic, _, owner, length, digest, last_index, hash]: [u64; 7]) -> Option<u64> {
    let holds = |&version: &u64| xxh3_64(&to_bytes(&[MAGIC, version, owner, length, digest, last_index])) == hash;
    (1..=VERSION).find(holds).filter(|_| magic == MAGIC)
}

fn header(owner: u64, length: u64, seal: Seal) -> Vec<u8> {
    let mut bytes = to_bytes(&[MAGIC, VERSION, owner, length, seal.digest, seal.last_index]);
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn frame(indexes: &RangeInclusive<u64>, payload: &[u8]) -> Vec<u8> {
    to_bytes(&[*indexes.start(), *indexes.end(), payload.len() as u64, checksum(indexes, payload)])
}

fn checksum(indexes: &RangeInclusive<u64>, payload: &[u8]) -> u64 {
    xxh3_64_with_seed(payload, xxh3_64(&to_bytes(&[*indexes.start(), *indexes.end()])))
}

fn to_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn read_words<const N: usize>(reader: &mut impl Read) -> io::Result<[u64; N]> {
    let mut words = [[0; 8]; N];
    reader.read_exact(words.as_flattened_mut())?;
    Ok(words.map(u64::from_le_bytes))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn load(path: &Path) -> Result<Vec<Vec<u8>>, Fault> {
        let (mut store, mut blocks) = (Store::open(path, 7)?.unwrap(), Vec::new());
        store.scan(&mut blocks)?;
        blocks.iter().map(|block| store.read(block)).collect()
    }

    fn two_blocks(path: &Path) -> Vec<u8> {
        Store::create(path, 7, Some((1, b"first"))).unwrap().append(&(2..=9), b"second", false).unwrap();
        fs::read(path).unwrap()
    }

    #[test]
    fn every_changed_byte_and_every_truncation_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store");
        let sound = two_blocks(&path);
        assert_eq!(load(&path).unwrap(), [&b"first"[..], b"second"]);
        assert!(matches!(Store::open(&path, 8), Err(Fault::Foreign)));
        for at in 0..sound.len() {
            let mut changed = sound.clone();
            changed[at] ^= 0x80;
            for bytes in [&changed[..], &sound[..at]] {
                fs::write(&path, bytes).unwrap();
                assert!(load(&path).is_err(), "byte {at}");
            }
        }
    }

    #[test]
    fn an_append_cut_short_leaves_the_file_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store");
        fs::write(&path, [two_blocks(&path), b"half a block".to_vec()].concat()).unwrap();
        assert_eq!(load(&path).unwrap().len(), 2);
        Store::open(&path, 7).unwrap().unwrap().append(&(10..=10), b"third", false).unwrap();
        assert_eq!(load(&path).unwrap()[2], b"third");
    }
}
