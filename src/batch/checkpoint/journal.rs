//! The finished puzzles of one input.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_64_with_seed};

use super::Checkpoint;
use super::record::{self, Record};
use super::snapshots::Snapshots;
use super::store::{Block, Fault, Seal, Store};
use crate::batch::error::cannot_write;
use crate::batch::item::{Answer, Item, page_of};
use crate::batch::job::is_replaceable;
use crate::batch::plan::Task;
use crate::batch::row::{Row, Verdict};
use crate::batch::{Event, Goal, Job, Listener, locked};
use crate::formats::{Format, Puzzle, ReadOptions};
use crate::model::Grid;

pub(in crate::batch) struct Journal<'a> {
    checkpoint: &'a Checkpoint,
    path: PathBuf,
    owner: u64,
    /// Made when there is a first result to keep.
    store: Mutex<Option<Store>>,
    /// What earlier runs left, by page and then from old to new.
    earlier: BTreeMap<u64, Vec<Block>>,
    /// Covers the input's bytes and the flags that shape its output. A stream has none.
    input_digest: Option<u64>,
    has_warned: AtomicBool,
    has_failed: AtomicBool,
    listener: Listener<'a>,
}

impl<'a> Journal<'a> {
    pub(in crate::batch) fn open(checkpoint: &'a Checkpoint, task: &Task, job: &Job, listener: Listener<'a>) -> Self {
        let input = task.input.path();
        // The counts of an input are kept apart from its answers.
        let seed = if job.goal == Goal::Solve { task.repeat } else { !task.repeat };
        let owner = xxh3_64_with_seed(input.as_os_str().as_encoded_bytes(), seed);
        let stem: String = input.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        let has_one_output = job.goal == Goal::Solve && task.best.is_none();
        let is_sealable =
            has_one_output && task.result.as_deref().is_some_and(is_replaceable) && !task.input.is_stream();
        let mut journal = Self {
            checkpoint,
            path: checkpoint.folder.join(format!("{stem}-{owner:016x}.journal")),
            owner,
            store: Mutex::new(None),
            earlier: BTreeMap::new(),
            input_digest: is_sealable.then(|| digest(input, xxh3_64(output_flags(task, job).as_bytes()))).flatten(),
            has_warned: AtomicBool::new(false),
            has_failed: AtomicBool::new(false),
            listener,
        };
        let mut blocks = Vec::new();
        let loaded = Store::open(&journal.path, owner).and_then(|store| {
            *locked(&journal.store) = store;
            locked(&journal.store).as_mut().map_or(Ok(()), |store| store.scan(&mut blocks))
        });
        loaded.unwrap_or_else(|fault| journal.distrust(&fault));
        blocks
            .into_iter()
            .for_each(|block| journal.earlier.entry(page_of(*block.indexes.start())).or_default().push(block));
        journal
    }

    /// The records of earlier runs that cover these items, all of one page.
    pub(in crate::batch) fn earlier_results(&self, items: &[Item]) -> Earlier<'_> {
        let mut records = BTreeMap::new();
        if let (Some(first), Some(last)) = (items.first(), items.last()) {
            let overlaps = |block: &&Block| *block.indexes.start() <= last.index && first.index <= *block.indexes.end();
            for block in self.earlier.get(&page_of(first.index)).into_iter().flatten().filter(overlaps) {
                records.extend(self.records(block).into_iter().map(|record| (record.row.index, record)));
            }
        }
        Earlier { journal: self, records }
    }

    /// Keeps those of the answers that are new and finished. `durable` also guards them against a power cut.
    pub(in crate::batch) fn keep<'r>(&self, results: impl IntoIterator<Item = (&'r Row, &'r Answer)>, durable: bool) {
        let (mut payload, mut first, mut last) = (Vec::new(), u64::MAX, 0);
        let is_new_result = |row: &Row| !row.is_kept && !matches!(row.verdict, Verdict::GaveUp(_) | Verdict::Error(_));
        for (row, answer) in results.into_iter().filter(|(row, _)| is_new_result(row)) {
            record::encode(&mut payload, row, &answer.puzzle.problem(), answer.grid(), self.checkpoint.run);
            (first, last) = (first.min(row.index), row.index);
        }
        if !payload.is_empty() {
            self.change(|store| store.append(&(first..=last), &payload, durable));
        }
    }

    /// Notes that every puzzle up to `last_index` is finished and saved in `result`.
    pub(in crate::batch) fn seal(&self, result: &Path, last_index: u64) {
        if let Some(digest) = self.input_digest.and_then(|input| digest(result, input)) {
            self.change(|store| store.set_seal(Seal { digest, last_index }));
        }
    }

    /// Whether the input, the flags and `result` are just as they were when it was sealed.
    pub(in crate::batch) fn is_sealed(&self, result: &Path) -> bool {
        let seal = self.current_seal();
        seal.last_index > 0 && self.input_digest.and_then(|input| digest(result, input)) == Some(seal.digest)
    }

    /// The rows of a sealed input in order, a page at a time.
    pub(in crate::batch) fn sealed_rows(&self) -> impl Iterator<Item = Vec<Row>> {
        let last_index = self.current_seal().last_index;
        self.earlier.values().map(move |blocks| {
            let rows = blocks.iter().flat_map(|block| self.records(block)).map(|record| record.row);
            let latest: BTreeMap<_, _> = rows.map(|row| (row.index, row)).collect();
            latest.into_values().filter(|row| row.index <= last_index).collect()
        })
    }

    pub(in crate::batch) fn snapshots<'p>(&'p self, index: u64, puzzle: &'p Puzzle) -> Snapshots<'p> {
        let plain = self.path.with_extension(format!("{index}.snapshot"));
        Snapshots::new(self.checkpoint, plain, index, puzzle.problem(), self.listener)
    }

    pub(in crate::batch) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    fn current_seal(&self) -> Seal {
        locked(&self.store).as_ref().map_or_else(Seal::default, |store| store.seal)
    }

    fn records(&self, block: &Block) -> Vec<Record> {
        let payload = locked(&self.store).as_ref().map_or(Err(Fault::Damaged), |store| store.read(block));
        payload
            .and_then(|payload| record::decode(&payload, self.checkpoint.run))
            .inspect_err(|fault| self.distrust(fault))
            .unwrap_or_default()
    }

    /// A journal that cannot be written is reported once and then left alone, and the batch goes on.
    /// The tasks of a split share it, so they only read it.
    fn change(&self, change: impl FnOnce(&mut Store) -> io::Result<()>) {
        let mut store = locked(&self.store);
        if self.has_failed() || self.checkpoint.split.is_some() {
            return;
        }
        let changed = match &mut *store {
            Some(store) => change(store),
            None => Store::create(&self.path, self.owner, None).and_then(|new| change(store.insert(new))),
        };
        if let Err(cause) = changed {
            self.has_failed.store(true, Relaxed);
            self.checkpoint.has_failed.store(true, Relaxed);
            (self.listener)(Event::Failure(&cannot_write(self.path.display(), cause).to_string()));
        }
    }

    fn distrust(&self, fault: &Fault) {
        if !self.has_warned.swap(true, Relaxed) {
            let path = self.path.display();
            (self.listener)(Event::Warning(&format!("checkpoint {path} {fault}; those puzzles are solved afresh")));
        }
    }
}

/// Results that earlier runs left for one chunk.
pub(in crate::batch) struct Earlier<'a> {
    journal: &'a Journal<'a>,
    records: BTreeMap<u64, Record>,
}

impl Earlier<'_> {
    /// The row of this very puzzle and, if it was solved, its answer, verified again.
    pub(in crate::batch) fn take(&mut self, index: u64, puzzle: &Puzzle) -> Option<(Row, Option<Grid>)> {
        self.records.remove(&index)?.restore(&puzzle.problem()).inspect_err(|fault| self.journal.distrust(fault)).ok()
    }
}

/// All that shapes an output besides its input. Seals depend on this very text.
fn output_flags(task: &Task, job: &Job) -> String {
    let ReadOptions { shape, first_symbol, layout, .. } = job.read;
    let (shape, extension) = (shape.map(|shape| shape.to_string()), task.result.as_ref().and_then(Format::from_path));
    let (format, extension) = (job.format.map(Format::name), extension.map(Format::name));
    let rules = job.read.rules.as_ref().map(|rules| format!(" {:x}", xxh3_64(&record::rules_as_bytes(rules))));
    let (unique, share, rules) = (job.solve.unique, task.share, rules.unwrap_or_default());
    format!("{shape:?} {first_symbol:?} {layout:?} {format:?} {extension:?} {unique} {share}{rules} {:?}", job.write)
}

/// Hashes `seed` and then a plain file.
fn digest(path: &Path, seed: u64) -> Option<u64> {
    path.metadata().ok().filter(|found| found.is_file())?;
    let (mut file, mut hash, mut buffer) = (File::open(path).ok()?, Xxh3Default::new(), vec![0; 1 << 16]);
    hash.update(&seed.to_le_bytes());
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(hash.digest()),
            length => hash.update(&buffer[..length]),
        }
    }
}
