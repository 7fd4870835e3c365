//! Rows as CSV: the report, and what a job of rating writes.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Write as _};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::{path::Path, time::Duration};

use super::{Batch, Destination, Round, Row, Shard, Tally, Verdict};
use super::{checkpoint::Checkpoint, paths::is_replaceable, plan::Plan, row::Cost};
use crate::{BigUint, explain::Technique, formats::text_cell};

/// The columns that reports of every release start with.
const FIRST_COLUMNS: &str = "source,index,name,box_rows,box_cols,blanks,status,unique,method,\
    read_s,solve_s,write_s,total_s,threads,peak_rss_bytes,seed,version";
const LATER_COLUMNS: &str = "rules,proved_cells,best_holes,attempts,cumulative_solve_s,puzzle_peak_bytes,replayed";

/// Whether a file is an earlier report, and so no puzzle.
pub(super) fn is_report(path: &Path) -> bool {
    let mut start = [0; FIRST_COLUMNS.len()];
    let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && start == FIRST_COLUMNS.as_bytes()
}

/// The report of an earlier run, of which some rows are to be kept. It stays open while a new one takes its name.
pub(super) struct EarlierReport {
    file: File,
    sources: HashSet<String>,
    /// Whether it has inputs that this run lacks, at least by those names.
    has_others: bool,
    /// Whether the checkpoint says which rows to keep. Otherwise a path is mistyped, and any row may be of that input.
    is_of_checkpoint: bool,
}

impl EarlierReport {
    pub(super) fn open(path: &Path, plan: &Plan, checkpoint: Option<&Checkpoint<'_>>) -> Option<Self> {
        let inputs = plan.tasks.iter().map(|task| &task.input);
        let is_of_checkpoint = checkpoint.is_some_and(|checkpoint| checkpoint.index_bytes() > 0);
        let is_needed = is_report(path) && (is_of_checkpoint || inputs.clone().any(|input| !input.is_there()));
        let file = is_needed.then(|| File::open(path).ok())??;
        let sources: HashSet<_> = rows_of(&file).byte_records().map_while(|row| Some(source_of(&row.ok()?))).collect();
        let has_others = !sources.is_subset(&inputs.map(|input| input.name()).collect());
        Some(Self { file, sources, has_others, is_of_checkpoint })
    }

    /// Whether an input is new to it, and may be one of its others renamed.
    pub(super) fn lacks(&self, source: &str) -> bool {
        self.has_others && !self.sources.contains(source)
    }
}

fn rows_of(file: &File) -> csv::Reader<&File> {
    csv::ReaderBuilder::new().flexible(true).from_reader(file)
}

/// Without the marks that keep it text in a spreadsheet.
fn source_of(row: &csv::ByteRecord) -> String {
    let is_marked = |part: &str| part.starts_with('\'') && part[1..].trim_start().starts_with(['=', '+', '-', '@']);
    let unmarked = |part: &str| part[usize::from(is_marked(part))..].to_owned();
    Vec::from_iter(String::from_utf8_lossy(row.get(0).unwrap_or_default()).split(';').map(unmarked)).join(";")
}

pub(super) struct Report<'a> {
    batch: &'a Batch<'a>,
    out: Destination,
    header: String,
    /// The last index of each input that has been written, if there is an earlier report.
    reached: HashMap<String, u64>,
    /// A cell of every row, if the job is a shard. A merge can then tell which are missing.
    shard: Option<String>,
    /// Bytes of whole rows in the file.
    length: u64,
}

impl<'a> Report<'a> {
    /// The header replaces an earlier report in one step. One with rows that a kill would lose stands until the end.
    pub(super) fn create(path: &Path, batch: &'a Batch<'a>) -> io::Result<Self> {
        // A spreadsheet would take `2/8` for a date.
        let shard = (batch.job.shard != Shard::WHOLE).then(|| batch.job.shard.to_string().replace('/', " of "));
        let (tally, part) = (Cell(batch.job.counts().then_some(",solutions")), Cell(shard.as_ref().map(|_| ",shard")));
        let header = format!("{FIRST_COLUMNS},{LATER_COLUMNS}{tally}{part},message,settings\n");
        let mut out = Destination::open(Some(path))?;
        out.write_all(header.as_bytes())?;
        let is_first = matches!(batch.round, Round::Only | Round::Searching { is_first: true, .. });
        if is_first && !batch.earlier_report.as_ref().is_some_and(|earlier| earlier.has_others) {
            out.publish(true)?;
        }
        Ok(Self { batch, out, length: header.len() as u64, header, reached: HashMap::new(), shard })
    }

    /// Adds the rows in one write.
    pub(super) fn append(&mut self, source: &str, rows: &[Row], is_last: bool) -> io::Result<()> {
        let last = if is_last { Some(u64::MAX) } else { rows.last().map(|row| row.index) };
        self.reached.extend(self.batch.earlier_report.as_ref().and(last).map(|last| (source.to_owned(), last)));
        let (source, settings) = (text_cell(source), self.batch.job.settings());
        let (mut text, usual) = (String::with_capacity(200 * rows.len()), text_cell(&settings));
        for row in rows {
            let own = row.settings.as_deref().filter(|&own| own != settings).map(text_cell);
            self.write_row(&mut text, &source, row, own.as_ref().unwrap_or(&usual)).map_err(io::Error::other)?;
        }
        // A full disk may have taken half a row.
        let take_back = |out: &Destination| is_replaceable(&out.path).then(|| out.file.set_len(self.length));
        self.out.write_all(text.as_bytes()).inspect_err(|_| drop(take_back(&self.out)))?;
        self.length += text.len() as u64;
        Ok(())
    }

    fn write_row(&self, text: &mut String, source: &str, row: &Row, settings: &str) -> fmt::Result {
        write!(text, "{source},{},{}", row.index, Cell(row.name.as_deref().map(text_cell)))?;
        match row.size {
            Some((shape, blanks)) => write!(text, ",{},{},{blanks}", shape.box_rows(), shape.box_cols())?,
            None => text.push_str(",,,"),
        }
        let unique: &dyn Display = match &row.tally {
            Some(Tally { solutions, .. }) if *solutions > BigUint::ONE => &"no",
            Some(Tally { solutions, is_exact: true }) if *solutions == BigUint::ONE => &"yes",
            _ => &row.uniqueness,
        };
        let Cost { read, solve, write, threads, peak_rss } = row.cost;
        let [read, solve, write, total] = [read, solve, write, read + solve + write].map(seconds);
        write!(text, ",{},{unique},{},{read},{solve},{write},{total}", row.verdict.name(), Cell(row.method))?;
        write!(text, ",{threads},{},{},{},{}", Cell(peak_rss), row.seed, env!("CARGO_PKG_VERSION"), rules_cell(row))?;
        write!(text, ",{},{},{}", Cell(row.proved_cells()), Cell(row.best_holes()), row.effort.attempts)?;
        let replayed = if row.restored { "yes" } else { "no" };
        write!(text, ",{},{},{replayed}", seconds(row.effort.solve), Cell(row.effort.peak_bytes))?;
        self.batch.job.counts().then(|| write!(text, ",{}", Cell(row.tally.as_ref()))).transpose()?;
        self.shard.iter().try_for_each(|shard| write!(text, ",{shard}"))?;
        let message = match &row.verdict {
            Verdict::Invalid(message) | Verdict::Error(message) => text_cell(message),
            Verdict::GaveUp(limit) => text_cell(&limit.to_string()),
            Verdict::Solved | Verdict::NoSolution => String::new(),
        };
        writeln!(text, ",{message},{settings}")
    }

    /// Adds the rows of the earlier report that are to be kept, and that this run has not replaced.
    pub(super) fn close(self) -> io::Result<()> {
        let Some(earlier) = &self.batch.earlier_report else { return self.out.commit() };
        (&earlier.file).rewind()?;
        let (mut rows, mut out) = (rows_of(&earlier.file), csv::Writer::from_writer(self.out));
        let (columns, checkpoint) = (rows.headers()?.clone(), self.batch.checkpoint.as_ref());
        // A kill may have cut the last row short.
        for row in rows.byte_records().filter(|row| row.as_ref().map_or(true, |row| row.len() == columns.len())) {
            let row = row?;
            let cell = |name| columns.iter().position(|column| column == name).map_or(&b""[..], |at| &row[at]);
            let (source, index) = (source_of(&row), String::from_utf8_lossy(cell("index")).parse().unwrap_or(0));
            let is_of_this_shard = cell("shard") == self.shard.as_deref().unwrap_or_default().as_bytes();
            let is_kept = !earlier.is_of_checkpoint || checkpoint.is_some_and(|it| it.still_has(&source, index));
            if is_of_this_shard && is_kept && self.reached.get(&source).is_none_or(|&last| index > last) {
                let names = self.header.trim_end().split(',');
                out.write_record(names.map(|name| if name == "replayed" { b"yes" } else { cell(name) }))?;
            }
        }
        out.into_inner().map_err(csv::IntoInnerError::into_error)?.commit()
    }
}

pub(super) fn rating_header() -> String {
    let techniques = String::from_iter(Technique::BASIC.iter().map(|name| format!(",{name}").replace(' ', "_")));
    format!("source,index,name,side,clues,unique,level,status,rules,effort{techniques},rating,hardest")
}

pub(super) fn rating_line(source: &str, row: &Row) -> impl Display {
    let (name, rating) = (Cell(row.name.as_deref().map(text_cell)), row.rating.as_deref());
    let (side, clues) = row.size.map(|(shape, blanks)| (shape.side(), shape.area() - blanks)).unzip();
    fmt::from_fn(move |f| {
        write!(f, "{},{},{name},{},{},{}", text_cell(source), row.index, Cell(side), Cell(clues), row.uniqueness)?;
        let (level, effort) = (Cell(rating.and_then(|it| it.level)), Cell(rating.and_then(|it| it.effort)));
        write!(f, ",{level},{},{},{effort}", row.verdict.name(), rules_cell(row))?;
        for technique in Technique::BASIC {
            write!(f, ",{}", Cell(rating.map(|it| it.techniques.get(technique).unwrap_or(&0))))?;
        }
        write!(f, ",{},{}", Cell(rating.and_then(|it| it.rating)), Cell(rating.and_then(|it| it.hardest)))
    })
}

/// Prints as its value, or as nothing.
struct Cell<T>(Option<T>);

impl<T: Display> Display for Cell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(f))
    }
}

fn rules_cell(row: &Row) -> impl Display {
    fmt::from_fn(|f| if row.rules.contains(',') { write!(f, "\"{}\"", row.rules) } else { f.write_str(row.rules) })
}

/// To the nearest microsecond. Printing a float takes several times as long.
fn seconds(time: Duration) -> impl Display {
    let time = time.saturating_add(Duration::from_nanos(500));
    fmt::from_fn(move |f| write!(f, "{}.{:06}", time.as_secs(), time.subsec_micros()))
}
