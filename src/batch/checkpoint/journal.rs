//! What became of each puzzle, found by the puzzle's content.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use positioned_io::ReadAt;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::record::{self, Record};
use super::store::{self, Block, Header, Store};
use super::{Checkpoint, damaged, unreadable};
use crate::batch::error::cannot_write;
use crate::batch::row::Kept;
use crate::batch::{Event, Listener, Row, Verdict, locked};
use crate::model::{Grid, Problem, Puzzle};
use crate::solve::Uniqueness;

/// An index of the records in all journals.
#[derive(Default)]
pub(in crate::batch) struct Journals {
    /// Each with whether this run wrote it.
    files: Vec<(PathBuf, bool)>,
    /// Sorted.
    entries: Vec<Entry>,
    /// Counts are kept apart from answers.
    counts: bool,
    /// The places of the records whose puzzles have turned up under the name of a new input.
    moved: Mutex<HashSet<u64>>,
    sources: HashSet<u64>,
    has_warned: AtomicBool,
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

/// Names an input in a journal. Versions 1 and 2 had a journal for each, with this as its owner.
fn source_hash(source: &str, counts: bool) -> u64 {
    xxh3_64_with_seed(source.as_bytes(), if counts { u64::MAX } else { 0 })
}

fn place(source_hash: u64, index: u64) -> u64 {
    xxh3_64_with_seed(&index.to_le_bytes(), source_hash)
}

/// Stands for the content of a puzzle that could not be read.
fn unread_fingerprint(source: &str, index: u64) -> u64 {
    xxh3_64(Path::new(source).file_name().unwrap_or_default().as_encoded_bytes()) ^ index
}

impl Journals {
    pub(super) fn new(counts: bool) -> Self {
        Self { counts, ..Self::default() }
    }

    /// Indexes one journal. Nothing is removed from it but bytes that were read and found damaged.
    pub(super) fn add(&mut self, path: PathBuf, header: Header, checkpoint: &Checkpoint, listener: Listener<'_>) {
        let (before, owner) = (self.entries.len(), if let Header::Sound { owner, .. } = header { owner } else { 0 });
        let mut scanned = store::scan(&path, |block| self.add_block(&block, owner));
        if let Ok(false) = scanned {
            listener(Event::Warning(&damaged(&path)));
            if checkpoint.may_change(&path) && repair(&path, owner).is_ok() {
                self.entries.truncate(before);
                scanned = store::scan(&path, |block| self.add_block(&block, owner));
            }
        }
        if let Err(cause) = scanned {
            listener(Event::Warning(&unreadable(&path, &cause)));
        }
        self.files.push((path, owner == checkpoint.run));
    }

    fn add_block(&mut self, block: &Block<'_>, owner: u64) -> io::Result<()> {
        let mut rest = block.payload;
        let version = record::take_version(&mut rest);
        let (source, mut start) = (if version < 3 { owner } else { block.label }, block.payload.len() - rest.len());
        while let Some(Record { row, fingerprint, .. }) = Record::take(&mut rest, version) {
            let rank = match (&row.verdict, &row.tally) {
                (Verdict::GaveUp(_) | Verdict::Error(_), _) => 0,
                (Verdict::Solved, None) if row.uniqueness == Uniqueness::Unknown => 1,
                (Verdict::Solved, Some(tally)) if !tally.is_exact => 1,
                _ => 2,
            };
            let (end, file) = (block.payload.len() - rest.len(), self.files.len() as u32);
            let (offset, length, place) = (block.offset + start as u64, (end - start) as u32, place(source, row.index));
            if row.tally.is_some() == self.counts
                || rank == 0 && row.tally.is_none()
                || matches!(row.verdict, Verdict::Invalid(_))
            {
                self.entries.push(Entry { fingerprint, rank, place, file, offset, length, version });
            }
            start = end;
        }
        self.sources.insert(source);
        Ok(())
    }

    pub(super) fn sort(&mut self) {
        self.entries.sort_unstable();
    }

    pub(in crate::batch) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether a row of an earlier report is of this checkpoint, and no input of another name has taken its puzzle over.
    pub(in crate::batch) fn still_has(&self, source: &str, index: u64) -> bool {
        let source = source_hash(source, self.counts);
        self.sources.contains(&source) && !locked(&self.moved).contains(&place(source, index))
    }

    /// For the puzzles of one input. `is_new` says that the earlier report has other inputs, and not this one.
    pub(in crate::batch) fn of<'a>(&'a self, source: &'a str, is_new: bool, listener: Listener<'a>) -> Lookup<'a> {
        Lookup { journals: self, source, is_new, open: None, listener }
    }
}

fn repair(path: &Path, owner: u64) -> io::Result<()> {
    let mut blocks = Vec::new();
    store::scan(path, |block| {
        blocks.push((block.label, block.payload.to_vec()));
        Ok(())
    })?;
    Store::create(path, owner, &blocks).map(drop)
}

pub(in crate::batch) struct Lookup<'a> {
    journals: &'a Journals,
    source: &'a str,
    is_new: bool,
    open: Option<(u32, File)>,
    listener: Listener<'a>,
}

impl Lookup<'_> {
    /// The best row that there is for this puzzle and, if it has one, its answer, verified again.
    pub(in crate::batch) fn find(&mut self, index: u64, problem: Option<&Problem<'_>>) -> Option<(Row, Option<Grid>)> {
        let Journals { entries, files, counts, moved, has_warned, .. } = self.journals;
        let fingerprint = (!entries.is_empty())
            .then(|| problem.map_or_else(|| unread_fingerprint(self.source, index), Problem::fingerprint))?;
        let all = &entries[entries.partition_point(|entry| entry.fingerprint < fingerprint)..];
        let all = &all[..all.partition_point(|entry| entry.fingerprint == fingerprint)];
        let (best, own) = (*all.last()?, place(source_hash(self.source, *counts), index));
        let latest_here = |rank| {
            all[..all.partition_point(|entry| (entry.rank, entry.place) <= (rank, own))]
                .last()
                .filter(|entry| (entry.rank, entry.place) == (rank, own))
        };
        // The fingerprint is added too, so that many copies of one puzzle go through these entries only once.
        if self.is_new && locked(moved).insert(fingerprint) {
            locked(moved).extend(all.iter().map(|entry| entry.place));
        }
        let (entry, problem) = (*latest_here(best.rank).unwrap_or(&best), problem?);
        let (path, is_of_this_run) = &files[entry.file as usize];
        let record = self.read(entry, path).map(|bytes| Record::take(&mut &bytes[..], entry.version));
        let fault = match record
            .map(|record| record.filter(|record| record.fingerprint == fingerprint)?.restore(problem))
        {
            Ok(Some((row, answer))) => {
                let kept = if (0..=2).any(|rank| latest_here(rank).is_some()) { Kept::Here } else { Kept::Elsewhere };
                return Some((Row { index, restored: !is_of_this_run, kept, ..row }, answer));
            }
            Ok(None) => damaged(path),
            Err(cause) => unreadable(path, &cause),
        };
        if !has_warned.swap(true, Relaxed) {
            (self.listener)(Event::Warning(&fault));
        }
        None
    }

    fn read(&mut self, entry: Entry, path: &Path) -> io::Result<Vec<u8>> {
        let open = self.open.take().filter(|(file, _)| *file == entry.file);
        let (_, file) = self.open.insert(open.map_or_else(|| File::open(path).map(|file| (entry.file, file)), Ok)?);
        let mut bytes = vec![0; entry.length as usize];
        file.read_exact_at(entry.offset, &mut bytes).map(|()| bytes)
    }
}

impl Checkpoint {
    /// Adds the rows that are new to this run's journal. `durable` also guards them against a power cut.
    ///
    /// One that cannot be written is reported once and then left alone, and the batch goes on.
    pub(in crate::batch) fn keep<'r>(
        &self,
        source: &str,
        results: impl IntoIterator<Item = (&'r Row, Option<(&'r Puzzle, Option<&'r Grid>)>)>,
        durable: bool,
        listener: Listener<'_>,
    ) {
        let mut payload = record::SERIES.to_vec();
        for (row, answer) in results.into_iter().filter(|(row, _)| row.kept != Kept::Here) {
            let problem = answer.map(|(puzzle, _)| puzzle.problem());
            let fingerprint =
                problem.as_ref().map_or_else(|| unread_fingerprint(source, row.index), Problem::fingerprint);
            // A result that is kept under another name needs only its new place noted.
            let place_only = (row.kept == Kept::Elsewhere).then(|| Row::new(row.index, row.seed));
            let row = place_only.as_ref().unwrap_or(row);
            let fills =
                answer.filter(|_| row.has_answer()).and_then(|(puzzle, filled)| Some(puzzle.givens().fills(filled?)));
            Record::encode(
                &mut payload,
                row,
                fingerprint,
                fills.unwrap_or_default(),
                row.settings.as_deref().unwrap_or(&self.settings),
            );
        }
        let (mut journal, label) = (locked(&self.journal), source_hash(source, self.counts));
        if payload == record::SERIES || self.has_failed() {
            return;
        }
        let path = self.folder.join(format!("{:016x}.journal", self.run));
        let store = journal.take().map_or_else(|| Store::create(&path, self.run, &[]), Ok);
        if let Err(cause) = store.and_then(|store| journal.insert(store).append(label, &payload, durable)) {
            self.has_failed.store(true, Relaxed);
            listener(Event::Failure(&cannot_write(path.display(), cause).to_string()));
        }
    }
}
