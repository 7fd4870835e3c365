//! The container of every checkpoint file: a header, then checksummed blocks. `docs/batches.md` gives the layout.
//!
//! A block counts only once the header's length covers it, and the header is rewritten in one small write, so a
//! kill in the middle of an append leaves the file as it was before.

use std::io::{self, BufReader, Read, Write};
use std::{fs::File, path::Path};

use positioned_io::WriteAt;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::batch::{Destination, cannot_write, destination::sync};

const MAGIC: u64 = u64::from_le_bytes(*b"MSUDOKU\n");
pub(super) const VERSION: u64 = 3;
/// A higher number is noise.
const HIGHEST_VERSION: u64 = 255;
const HEADER_BYTES: u64 = 7 * 8;
const FRAME_BYTES: u64 = 4 * 8;

/// The start of a file. Every version starts with the same two words, so that a later one can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Header {
    Damaged,
    Sound { version: u64, owner: u64, length: u64 },
    Later(u64),
}

impl Header {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        Self::read(&mut File::open(path)?)
    }

    fn read(file: &mut dyn Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        file.take(HEADER_BYTES).read_to_end(&mut bytes)?;
        bytes.resize(HEADER_BYTES as usize, 0);
        let [magic, version, owner, length, spare, other_spare, hash] = read_words(&mut &bytes[..])?;
        let holds = |&version: &u64| xxh3_64(&to_bytes(&[MAGIC, version, owner, length, spare, other_spare])) == hash;
        // The hash tells a damaged version word from a later version.
        Ok(match (1..=VERSION).find(holds) {
            Some(hashed) if (magic, version) == (MAGIC, hashed) => Self::Sound { version, owner, length },
            None if magic == MAGIC && (VERSION + 1..=HIGHEST_VERSION).contains(&version) => Self::Later(version),
            _ => Self::Damaged,
        })
    }
}

/// Visits every sound block, also beyond damage, and says whether there was none. An error is never damage.
///
/// `visit` gets the block's label, its payload, and where that ends in the file.
pub(super) fn scan(path: &Path, visit: &mut dyn FnMut(u64, &[u8], u64)) -> io::Result<bool> {
    let (mut reader, mut payload) = (BufReader::with_capacity(1 << 16, File::open(path)?), Vec::new());
    // Another process may be appending, so the size is taken after the header.
    let (header, size) = (Header::read(&mut reader)?, reader.get_ref().metadata()?.len());
    let (end, mut is_sound) = match header {
        Header::Sound { length, .. } => (length.min(size), length <= size),
        _ => (size, false),
    };
    let mut start = HEADER_BYTES;
    while start + FRAME_BYTES <= end {
        let ([label, spare, length, checksum], offset) = (read_words(&mut reader)?, start + FRAME_BYTES);
        payload.resize(if length <= end - offset { length as usize } else { 0 }, 0);
        reader.read_exact(&mut payload)?;
        if payload.len() as u64 == length && checksum_of([label, spare], &payload) == checksum {
            start = offset + length;
            visit(label, &payload, start);
        } else {
            // Its length may be what is damaged, so the next block could start at any byte.
            reader.seek_relative(1 - FRAME_BYTES as i64 - payload.len() as i64)?;
            (start, is_sound) = (start + 1, false);
        }
    }
    Ok(is_sound && start == end)
}

/// Leaves a file with its sound blocks alone.
pub(super) fn repair(path: &Path, owner: u64) -> io::Result<()> {
    let mut blocks = Vec::new();
    scan(path, &mut |label, payload, _| blocks.push((label, payload.to_vec())))?;
    Store::create(path, owner, &blocks).map(drop)
}

/// A file that this process writes. Its errors name it.
pub(super) struct Store {
    out: Destination,
    owner: u64,
    length: u64,
}

impl Store {
    /// Replaces the file at `path` in one step, by one that holds these blocks.
    pub(super) fn create(path: &Path, owner: u64, blocks: &[(u64, Vec<u8>)]) -> io::Result<Self> {
        let mut store = Self { out: Destination::open(Some(path))?, owner, length: HEADER_BYTES };
        store.out.write_all(&header(owner, HEADER_BYTES))?;
        blocks.iter().try_for_each(|(label, payload)| store.append(*label, payload, false))?;
        store.out.publish(true).map(|()| store)
    }

    /// With `durable`, the block also survives a power cut.
    pub(super) fn append(&mut self, label: u64, payload: &[u8], durable: bool) -> io::Result<()> {
        let (start, length, Destination { file, path, .. }) = (self.length, payload.len() as u64, &mut self.out);
        self.length += FRAME_BYTES + length;
        file.write_all_at(start, &to_bytes(&[label, 0, length, checksum_of([label, 0], payload)]))
            .and_then(|()| file.write_all_at(start + FRAME_BYTES, payload))
            .and_then(|()| file.write_all_at(0, &header(self.owner, self.length)))
            .and_then(|()| if durable { sync(file) } else { Ok(()) })
            .map_err(|cause| cannot_write(path.display(), cause))
    }
}

fn header(owner: u64, length: u64) -> Vec<u8> {
    let mut bytes = to_bytes(&[MAGIC, VERSION, owner, length, 0, 0]);
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn checksum_of(words: [u64; 2], payload: &[u8]) -> u64 {
    xxh3_64_with_seed(payload, xxh3_64(words.map(u64::to_le_bytes).as_flattened()))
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
    use super::*;

    #[test]
    fn damage_is_noticed_and_costs_only_its_own_block_and_an_append_cut_short_costs_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store");
        Store::create(&path, 7, &[(1, b"first".to_vec())]).unwrap().append(2, b"second", false).unwrap();
        let sound = std::fs::read(&path).unwrap();
        let load = |bytes: &[u8]| {
            let mut labels = Vec::new();
            std::fs::write(&path, bytes).unwrap();
            (scan(&path, &mut |label, _, _| labels.push(label)).unwrap(), labels)
        };
        assert_eq!(load(&[&sound[..], b"half a block"].concat()), (true, vec![1, 2]));
        for at in 0..sound.len() {
            let mut changed = sound.clone();
            changed[at] ^= 0x80;
            let left = match at {
                ..56 => vec![1, 2],
                56..93 => vec![2],
                _ => vec![1],
            };
            assert_eq!((load(&changed), load(&sound[..at]).0), ((false, left), false), "byte {at}");
        }
    }
}
