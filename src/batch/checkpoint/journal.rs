//! What became of each puzzle, found by the puzzle's content.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{collections::HashSet, fs::File, io, sync::Mutex};

use positioned_io::ReadAt;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Checkpoint;
use super::record::{self, Record};
use super::store::{self, Header, Store};
use crate::batch::{Event, Row, Verdict, locked, row::Kept};
use crate::{Grid, Puzzle, Uniqueness};

/// An index of the records in all journals, and the journal of this run.
#[derive(Default)]
pub(super) struct Journals {
    /// Each with whether this run wrote it.
    files: Vec<(PathBuf, bool)>,
    /// Sorted.
    entries: Vec<Entry>,
    sources: HashSet<u64>,
    /// The places of the records whose puzzles have turned up under the name of a new input.
    moved: Mutex<HashSet<u64>>,
    /// Made when there is a first result to keep.
    own: Mutex<Option<Store>>,
    has_failed: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    fingerprint: u64,
    /// How much the record settles. The highest counts, and among those the latest of the same place.
    rank: u8,
    place: u64,
    file: u32,
    offset: u64,
    length: u32,
    version: u8,
}

/// A row with its puzzle, if that was read, and its answer.
type Outcome<'a> = (&'a Row, Option<&'a Puzzle>, Option<&'a Grid>);

fn place(source_hash: u64, index: u64) -> u64 {
    xxh3_64_with_seed(&index.to_le_bytes(), source_hash)
}

/// A puzzle that could not be read has only its file's name and its index to show.
fn fingerprint(puzzle: Option<&Puzzle>, source: &str, index: u64) -> u64 {
    let by_name = || xxh3_64(Path::new(source).file_name().unwrap_or_default().as_encoded_bytes()) ^ index;
    puzzle.map_or_else(by_name, |puzzle| puzzle.problem().fingerprint())
}

impl Checkpoint<'_> {
    /// Reads the journals, oldest first. Nothing is removed from one but bytes that were read and found damaged.
    pub(super) fn index(&mut self, mut journals: Vec<(Header, PathBuf)>) {
        journals.sort_unstable();
        (self.journals.files, self.journals.entries, self.journals.moved) = Default::default();
        for (header, path) in journals {
            let owner = if let Header::Sound { owner, .. } = header { owner } else { 0 };
            let before = self.journals.entries.len();
            let mut scanned = self.index_blocks(&path, owner);
            if matches!(scanned, Ok(false)) && self.warn_damaged(&path) && store::repair(&path, owner).is_ok() {
                self.journals.entries.truncate(before);
                scanned = self.index_blocks(&path, owner);
            }
            scanned.err().inspect(|cause| self.warn_unreadable(&path, cause));
            self.journals.files.push((path, owner == self.run));
        }
        self.journals.entries.sort_unstable();
    }

    fn index_blocks(&mut self, path: &Path, owner: u64) -> io::Result<bool> {
        let (Journals { files, entries, sources, .. }, counts) = (&mut self.journals, self.job.counts());
        store::scan(path, &mut |label, payload, end| {
            let mut rest = payload;
            let (version, file) = (record::take_version(&mut rest), files.len() as u32);
            // Versions 1 and 2 had a journal for each input, which owned it.
            let source = if version < 3 { owner } else { label };
            while let (left, Some(Record { row, fingerprint, .. })) = (rest.len(), Record::take(&mut rest, version)) {
                let is_settled = row.is_exhaustive() || row.uniqueness != Uniqueness::Unknown;
                let rank = if row.verdict.is_open() { 0 } else { 1 + u8::from(is_settled) };
                let (offset, length, place) = (end - left as u64, (left - rest.len()) as u32, place(source, row.index));
                // Counts are kept apart from answers.
                let is_for_both = rank == 0 && row.tally.is_none() || matches!(row.verdict, Verdict::Invalid(_));
                if is_for_both || row.tally.is_some() == counts {
                    entries.push(Entry { fingerprint, rank, place, file, offset, length, version });
                }
            }
            sources.insert(source);
        })
    }

    pub(in crate::batch) fn index_bytes(&self) -> u64 {
        size_of_val(&*self.journals.entries) as u64
    }

    /// Whether some result could not be kept.
    pub(in crate::batch) fn has_failed(&self) -> bool {
        self.journals.has_failed.load(Relaxed)
    }

    /// Names an input in a journal.
    fn source_hash(&self, source: &str) -> u64 {
        xxh3_64_with_seed(source.as_bytes(), if self.job.counts() { u64::MAX } else { 0 })
    }

    /// Whether a row of an earlier report is of this checkpoint, and no input of another name has taken its puzzle over.
    pub(in crate::batch) fn still_has(&self, source: &str, index: u64) -> bool {
        let source = self.source_hash(source);
        self.journals.sources.contains(&source) && !locked(&self.journals.moved).contains(&place(source, index))
    }

    /// The best row that there is for a puzzle and, if it has one, its answer, verified again.
    ///
    /// `is_new` says that the earlier report has other inputs, and not this one. `open` is the journal read last.
    pub(in crate::batch) fn find(
        &self,
        (source, index): (&str, u64),
        puzzle: Option<&Puzzle>,
        is_new: bool,
        open: &mut Option<(u32, File)>,
    ) -> Option<(Row, Option<Grid>)> {
        let Journals { entries, files, moved, .. } = &self.journals;
        let fingerprint = (!entries.is_empty()).then(|| fingerprint(puzzle, source, index))?;
        let all = &entries[entries.partition_point(|entry| entry.fingerprint < fingerprint)..];
        let all = &all[..all.partition_point(|entry| entry.fingerprint == fingerprint)];
        let (best, own) = (all.last()?, place(self.source_hash(source), index));
        let latest_here = |rank| {
            let earlier = &all[..all.partition_point(|entry| (entry.rank, entry.place) <= (rank, own))];
            earlier.last().filter(|entry| (entry.rank, entry.place) == (rank, own))
        };
        // The fingerprint is added too, so that many copies of one puzzle go through these entries only once.
        if is_new && locked(moved).insert(fingerprint) {
            locked(moved).extend(all.iter().map(|entry| entry.place));
        }
        let (entry, problem) = (latest_here(best.rank).unwrap_or(best), puzzle?.problem());
        let ((path, is_of_this_run), mut bytes) = (&files[entry.file as usize], vec![0; entry.length as usize]);
        let file = open.take().filter(|open| open.0 == entry.file).map_or_else(|| File::open(path), |open| Ok(open.1));
        let read = file.and_then(|file| open.insert((entry.file, file)).1.read_exact_at(entry.offset, &mut bytes));
        let record = Record::take(&mut &bytes[..], entry.version).filter(|it| it.fingerprint == fingerprint);
        match read.map(|()| record?.restore(&problem)) {
            Ok(Some((row, answer))) => {
                let kept = if (0..=2).any(|rank| latest_here(rank).is_some()) { Kept::Here } else { Kept::Elsewhere };
                return Some((Row { index, restored: !is_of_this_run, kept, ..row }, answer));
            }
            Ok(None) => _ = self.warn_damaged(path),
            Err(cause) => self.warn_unreadable(path, &cause),
        }
        None
    }

    /// Adds the rows that are new to this run's journal. `durable` also guards them against a power cut.
    ///
    /// One that cannot be written is reported once and then left alone, and the batch goes on.
    pub(in crate::batch) fn keep(&self, source: &str, results: &[Outcome<'_>], durable: bool) {
        let (mut payload, settings) = (record::SERIES.to_vec(), self.job.settings());
        for &(row, puzzle, filled) in results.iter().filter(|(row, ..)| row.kept != Kept::Here) {
            // A result that is kept under another name needs only its new place noted.
            let row = if row.kept == Kept::Elsewhere { &Row { index: row.index, ..Row::default() } } else { row };
            let fills = puzzle.zip(filled).filter(|_| row.has_answer()).map(|(it, answer)| it.givens().fills(answer));
            let fingerprint = fingerprint(puzzle, source, row.index);
            payload = record::encode(payload, row, fingerprint, fills.unwrap_or_default(), &settings);
        }
        let mut journal = locked(&self.journals.own);
        if payload == record::SERIES || self.has_failed() {
            return;
        }
        let (path, label) = (self.folder.join(format!("{:016x}.journal", self.run)), self.source_hash(source));
        let store = journal.take().map_or_else(|| Store::create(&path, self.run, &[]), Ok);
        if let Err(cause) = store.and_then(|store| journal.insert(store).append(label, &payload, durable)) {
            self.journals.has_failed.store(true, Relaxed);
            (self.listener)(Event::Failure(&cause.to_string()));
        }
    }
}
