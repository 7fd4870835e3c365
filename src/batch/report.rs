//! The CSV report.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use num_bigint::BigUint;

use super::checkpoint::Journals;
use super::error::cannot_write;
use super::paths::written_path;
use super::row::{Cost, Row, Verdict};
use super::{Goal, Input, Job, Shard};
use crate::formats::OutputFile;
pub(super) use crate::formats::text_cell;

/// The columns that reports of every release start with.
const FIRST_COLUMNS: &str = "source,index,name,box_rows,box_cols,blanks,status,unique,method,\
    read_s,solve_s,write_s,total_s,threads,peak_rss_bytes,seed,version";
const LATER_COLUMNS: &str = "rules,proved_cells,best_holes,attempts,cumulative_solve_s,puzzle_peak_bytes,replayed";

/// The report of an earlier run on the same checkpoint. It stays open while a new one takes its name.
pub(super) struct EarlierReport {
    file: File,
    sources: HashSet<String>,
    /// Whether it has inputs that this run lacks, at least by those names.
    has_others: bool,
}

impl EarlierReport {
    pub(super) fn open<'a>(path: &Path, inputs: impl Iterator<Item = &'a Input>) -> Option<Self> {
        let file = is_report(path).then(|| File::open(path).ok())??;
        let mut sources = HashSet::new();
        for row in rows_of(&file).byte_records().map_while(Result::ok) {
            sources.insert(source_of(&row));
        }
        let has_others = !sources.is_subset(&inputs.map(Input::name).collect());
        Some(Self { file, sources, has_others })
    }

    pub(super) fn lacks(&self, source: &str) -> bool {
        self.has_others && !self.sources.contains(source)
    }
}

fn rows_of(file: &File) -> csv::Reader<&File> {
    csv::ReaderBuilder::new().flexible(true).from_reader(file)
}

fn source_of(row: &csv::ByteRecord) -> String {
    let cell = String::from_utf8_lossy(row.get(0).unwrap_or_default());
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(&cell).to_owned()
}

pub(super) struct Report<'a> {
    path: PathBuf,
    file: OutputFile,
    counts: bool,
    header: String,
    settings: String,
    earlier: Option<&'a EarlierReport>,
    /// The last index of each input that has been written, if there is an earlier report.
    reached: HashMap<String, u64>,
    /// A cell of every row, if the job is a shard. A merge can then tell which are missing.
    shard: String,
    /// Bytes of whole rows in the file, if it is the report's alone.
    length: Option<u64>,
    text: Vec<u8>,
}

/// Whether a file is an earlier report, and so no puzzle.
pub(super) fn is_report(path: &Path) -> bool {
    let mut start = [0; FIRST_COLUMNS.len()];
    fs::metadata(path).is_ok_and(|found| found.is_file())
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == FIRST_COLUMNS.as_bytes()
}

impl<'a> Report<'a> {
    /// The header replaces an earlier report in one step. One with rows that a kill would lose stands until the end.
    pub(super) fn create(path: &Path, job: &Job, earlier: Option<&'a EarlierReport>) -> io::Result<Self> {
        let (path, counts) = (written_path(path), matches!(job.goal, Goal::Count(_) | Goal::List(_)));
        // A spreadsheet would take `2/8` for a date.
        let shard =
            if job.shard == Shard::WHOLE { String::new() } else { format!(",{}", job.shard).replace('/', " of ") };
        let [tally, part] =
            [(counts, ",solutions"), (!shard.is_empty(), ",shard")].map(|(has, name)| if has { name } else { "" });
        let header = format!("{FIRST_COLUMNS},{LATER_COLUMNS}{tally}{part},message,settings\n");
        let file = OutputFile::create(path).and_then(|mut file| file.write_all(header.as_bytes()).map(|()| file));
        let file = file.map_err(|cause| cannot_write(path.display(), cause))?;
        let length = (!OutputFile::is_written_directly(path)).then_some(header.len() as u64);
        let mut report = Self {
            path: path.to_owned(),
            file,
            counts,
            header,
            settings: job.settings(),
            earlier,
            reached: HashMap::new(),
            shard,
            length,
            text: Vec::new(),
        };
        if !job.round.renews_files() && !earlier.is_some_and(|earlier| earlier.has_others) {
            report.publish()?;
        }
        Ok(report)
    }

    /// Adds the rows of the earlier report that the checkpoint knows, and that this run has not replaced.
    pub(super) fn close(mut self, journals: Option<&Journals>) -> io::Result<()> {
        if let Some((earlier, journals)) = self.earlier.zip(journals) {
            self.carry_over(&earlier.file, journals).map_err(|cause| cannot_write(self.path.display(), cause))?;
        }
        self.publish()
    }

    fn carry_over(&mut self, mut earlier: &File, journals: &Journals) -> io::Result<()> {
        earlier.rewind()?;
        let (mut rows, mut out) = (rows_of(earlier), csv::Writer::from_writer(&mut self.file));
        let columns = rows.headers()?.clone();
        let position = |name| columns.iter().position(|column| column == name);
        // A kill may have cut the last row short.
        for row in rows.byte_records().filter(|row| row.as_ref().map_or(true, |row| row.len() == columns.len())) {
            let row = row?;
            let cell = |name| position(name).map_or(&b""[..], |at| &row[at]);
            let (source, index) = (source_of(&row), String::from_utf8_lossy(cell("index")).parse().unwrap_or(0));
            let is_of_this_shard = cell("shard") == self.shard.trim_start_matches(',').as_bytes();
            if is_of_this_shard
                && self.reached.get(&source).is_none_or(|&last| index > last)
                && journals.still_has(&source, index)
            {
                out.write_record(
                    self.header.trim_end().split(',').map(|name| if name == "replayed" { b"yes" } else { cell(name) }),
                )?;
            }
        }
        out.flush()
    }

    fn publish(&mut self) -> io::Result<()> {
        self.file.commit().map_err(|cause| cannot_write(self.path.display(), cause))
    }

    /// Adds the rows in one write.
    pub(super) fn append(&mut self, source: &str, rows: &[Row], is_last: bool) -> io::Result<()> {
        if let Some(last) =
            if is_last { Some(u64::MAX) } else { rows.last().map(|row| row.index) }.filter(|_| self.earlier.is_some())
        {
            self.reached.insert(source.to_owned(), last);
        }
        let (source, settings) = (text_cell(source), text_cell(&self.settings));
        self.text.clear();
        for row in rows {
            self.text.extend_from_slice(&source);
            write_cells(&mut self.text, row)?;
            if self.counts {
                write_cell(&mut self.text, row.tally.as_ref())?;
            }
            self.text.extend(self.shard.as_bytes());
            self.text.push(b',');
            match &row.verdict {
                Verdict::Invalid(message) | Verdict::Error(message) => self.text.extend(text_cell(message)),
                Verdict::GaveUp(limit) => self.text.extend(text_cell(&limit.to_string())),
                Verdict::Solved | Verdict::NoSolution => (),
            }
            self.text.push(b',');
            match row.settings.as_deref().filter(|&own| own != self.settings) {
                Some(own) => self.text.extend(text_cell(own)),
                None => self.text.extend(&settings),
            }
            self.text.push(b'\n');
        }
        if let Err(cause) = self.file.write_all(&self.text) {
            // A full disk may have taken half a row.
            self.length.map(|length| self.file.truncate(length));
            return Err(cannot_write(self.path.display(), cause));
        }
        self.length = self.length.map(|length| length + self.text.len() as u64);
        Ok(())
    }
}

/// Writes every cell after the source.
fn write_cells(text: &mut Vec<u8>, row: &Row) -> io::Result<()> {
    write!(text, ",{},", row.index)?;
    if let Some(name) = &row.name {
        text.extend(text_cell(name));
    }
    match row.size {
        Some((shape, blanks)) => write!(text, ",{},{},{blanks},", shape.box_rows(), shape.box_cols())?,
        None => text.extend(b",,,,"),
    }
    let Cost { read, solve, write, threads, peak_rss, effort } = row.cost;
    match &row.tally {
        Some(tally) if tally.solutions > BigUint::ONE => write!(text, "{},no", row.verdict.name())?,
        Some(tally) if tally.solutions == BigUint::ONE && tally.is_exact => write!(text, "{},yes", row.verdict.name())?,
        _ => write!(text, "{},{}", row.verdict.name(), row.uniqueness)?,
    }
    write_cell(text, row.method)?;
    [read, solve, write, read + solve + write].into_iter().try_for_each(|time| write_time(text, time))?;
    write!(text, ",{threads}")?;
    write_cell(text, peak_rss)?;
    let quote = if row.rules.contains(',') { "\"" } else { "" };
    write!(text, ",{},{},{quote}{}{quote}", row.seed, env!("CARGO_PKG_VERSION"), row.rules)?;
    write_cell(text, row.proved_cells())?;
    write_cell(text, row.best_holes())?;
    write!(text, ",{}", effort.attempts)?;
    write_time(text, effort.solve)?;
    write_cell(text, effort.peak_bytes)?;
    text.write_all(if row.restored { b",yes" } else { b",no" })
}

pub(super) fn write_cell(text: &mut Vec<u8>, value: Option<impl Display>) -> io::Result<()> {
    text.push(b',');
    value.map_or(Ok(()), |value| write!(text, "{value}"))
}

fn write_time(text: &mut Vec<u8>, time: Duration) -> io::Result<()> {
    let time = time.saturating_add(Duration::from_nanos(500));
    write!(text, ",{}.{:06}", time.as_secs(), time.subsec_micros())
}
