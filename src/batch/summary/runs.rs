//! Which reports are shards of one run, and which of its shards are missing.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::ReportError;
use super::groups::{Keys, Tally, keys_of};
use super::read::{self, Take};
use crate::batch::Event;

/// So many missing shards are named one by one.
const MOST_NAMED: usize = 20;

/// The figures of one or more runs. Ratios are against the first.
pub struct Summary {
    pub(super) runs: Vec<Run>,
}

/// One batch: a report, or those of its shards.
#[derive(Default)]
pub(super) struct Run {
    pub(super) name: String,
    pub(super) tallies: Vec<(Keys, Tally)>,
    paths: Vec<PathBuf>,
    /// Each as its number and how many there are.
    shards: BTreeSet<(u64, u64)>,
    replayed: u64,
}

impl Summary {
    /// Reads reports, where `-` is standard input. Shards of one run are joined, unless they are to stay `separate`.
    ///
    /// `tell` gets notes on how the reports were taken, and warnings about rows that are missing or were left out.
    pub fn read(files: &[PathBuf], separate: bool, tell: &dyn Fn(Event<'_>)) -> Result<Self, ReportError> {
        let (mut reports, mut runs) = (read_all(files, tell, &mut |_| Ok(()))?, BTreeMap::<usize, Run>::new());
        let count = |run: &Run| run.shards.first().map(|&(_, count)| count).filter(|_| !separate);
        let has_shards = reports.iter().any(|report| count(report).is_some());
        let silent = Vec::from_iter(reports.extract_if(.., |report| has_shards && report.is_silent()));
        // Shards of one count are a run unless one comes twice among them, or else those of one folder on the same terms.
        let first_of_its_run = |report: &Run, by_folder: bool| {
            let is_beside = |other: &Run| !by_folder || other.paths[0].parent() == report.paths[0].parent();
            let is_alike = |other: &&Run| count(other).is_some() && count(other) == count(report) && is_beside(other);
            let shards = reports.iter().filter(is_alike).flat_map(|other| &other.shards);
            let are_distinct = HashSet::<_>::from_iter(shards.clone()).len() == shards.count();
            reports.iter().position(|other| are_distinct && is_alike(&other))
        };
        let first = |report| first_of_its_run(report, false).or_else(|| first_of_its_run(report, true));
        let firsts = Vec::from_iter(reports.iter().map(first));
        for (position, report) in reports.into_iter().enumerate() {
            let run = runs.entry(firsts[position].unwrap_or(position)).or_default();
            run.tallies.extend(report.tallies);
            run.paths.extend(report.paths);
            run.shards.extend(report.shards);
            run.replayed += report.replayed;
        }
        let stem = |run: &Run| Path::new(&run.pattern()).file_stem().unwrap_or_default().display().to_string();
        let stems_differ = HashSet::<_>::from_iter(runs.values().map(stem)).len() == runs.len();
        for run in runs.values_mut() {
            let path = run.pattern();
            run.name = if stems_differ { stem(run) } else { path.clone() };
            if let count @ 2.. = run.paths.len() {
                let note = "reports were merged as shards of one run; --separate keeps them apart";
                tell(Event::Note(&format!("{path}: {count} {note}")));
            }
            if let Some(missing) = missing(&Vec::from_iter(silent.iter().chain([&*run]))).filter(|_| !separate) {
                tell(Event::Warning(&format!("{path}: {missing}")));
                run.name += " (incomplete)";
            }
            if let rows @ 1.. = run.replayed {
                let note = "of the rows came from a checkpoint, with an earlier run's times and threads";
                tell(Event::Note(&format!("{path}: {rows} {note}")));
            }
        }
        Ok(Self { runs: runs.into_values().collect() })
    }
}

/// Sums up each report by itself, and gives `take` its rows.
pub(super) fn read_all(files: &[PathBuf], tell: &dyn Fn(Event<'_>), take: Take<'_>) -> Result<Vec<Run>, ReportError> {
    let mut reports = Vec::new();
    for path in files {
        let (run, mut tallies) = (reports.push_mut(Run::default()), BTreeMap::<Keys, Tally>::new());
        let read = read::rows(path, &mut |row| {
            tallies.entry(keys_of(row)?).or_default().add(row)?;
            run.shards.extend(shard(row.cell("shard")));
            run.replayed += u64::from(matches!(&*row.cell("replayed").to_lowercase(), "yes" | "true" | "1"));
            take(row)
        });
        if let Some(line) = read.map_err(|cause| ReportError::Unreadable(path.clone(), cause.to_string()))? {
            tell(Event::Warning(&format!("{}: line {line} is cut short, and was left out", path.display())));
        }
        // The first release had no `shard` column, but its cluster script wrote `shard-2-of-8.csv`.
        run.shards.extend(path.file_name().and_then(|name| shard(name.to_str()?)).filter(|_| run.shards.is_empty()));
        run.tallies.extend(tallies);
        run.paths.push(if path == "-" { "stdin".into() } else { path.clone() });
    }
    if reports.iter().all(|report| report.tallies.is_empty()) { Err(ReportError::NoPuzzles) } else { Ok(reports) }
}

impl Run {
    /// A shard that had no puzzle has no row in which to say its number.
    fn is_silent(&self) -> bool {
        self.shards.is_empty() && self.tallies.is_empty()
    }

    /// The reports' path, with a star where they differ. Numbers stay whole.
    fn pattern(&self) -> String {
        let paths: Vec<String> = self.paths.iter().map(|path| path.display().to_string()).collect();
        let pieces = paths.iter().map(|path| {
            Vec::from_iter(path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit() || !b.is_ascii()))
        });
        let joined = pieces.reduce(|one, other| {
            let start = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
            let end = one[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
            [&one[..start], &[&b"*"[..]], &one[one.len() - end..]].concat()
        });
        String::from_utf8_lossy(&joined.unwrap_or_default().concat()).into_owned()
    }
}

/// The numbers of a cell like `2 of 8`, or of a name like `shard-2-of-8.csv`.
fn shard(text: &str) -> Option<(u64, u64)> {
    let (before, after) = text.rsplit_once("-of-").or_else(|| text.split_once(" of "))?;
    let is_text = |mark: char| !mark.is_ascii_digit();
    Some((before.rsplit(is_text).next()?.parse().ok()?, after.split(is_text).next()?.parse().ok()?))
}

/// Names the shards that are absent, unless the silent reports could be all of them.
pub(super) fn missing(reports: &[&Run]) -> Option<String> {
    let shards = HashSet::<_>::from_iter(reports.iter().flat_map(|report| &report.shards));
    let silent = reports.iter().filter(|report| report.is_silent()).count();
    let present = |count: u64| (silent + shards.iter().filter(|shard| shard.1 == count).count()) as u64;
    let count = shards.iter().map(|shard| shard.1).filter(|&count| present(count) < count).min()?;
    let mut absent = (1..=count).filter(|&number| !shards.contains(&(number, count)));
    let names = Vec::from_iter(absent.by_ref().take(MOST_NAMED).map(|number| format!("shard {number}"))).join(", ");
    Some(format!("missing {names}{} of {count}", if absent.next().is_some() { " and more" } else { "" }))
}
