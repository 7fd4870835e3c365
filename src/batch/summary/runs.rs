//! Which reports are shards of one run, and which of its shards are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::cells::shard;
use super::groups::{Class, Tally};
use super::{Notice, ReportError, read};

/// So many missing shards are named one by one.
const MOST_NAMED: usize = 20;

/// Each as its number and how many there are.
pub(super) type Shards = BTreeSet<(u64, u64)>;

/// One batch: a report, or those of its shards.
#[derive(Default)]
pub(super) struct Run {
    pub(super) name: String,
    pub(super) tallies: Vec<(Class, Tally)>,
    paths: Vec<PathBuf>,
    shards: Shards,
    replayed: u64,
}

impl Run {
    pub(super) fn read(path: &Path, tell: &mut dyn FnMut(Notice)) -> Result<Self, ReportError> {
        let (mut run, mut tallies) = (Self::default(), BTreeMap::<Class, Tally>::new());
        read::rows(path, tell, &mut |row| {
            tallies.entry(Class::of(&row)).or_default().add(&row);
            run.shards.extend(row.shard);
            run.replayed += u64::from(row.replayed);
            Ok(())
        })?;
        let paths = vec![if path == "-" { "stdin".into() } else { path.to_owned() }];
        Ok(Self { tallies: tallies.into_iter().collect(), paths, shards: or_by_name(run.shards, path), ..run })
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

/// The first release had no `shard` column, but its cluster script wrote `shard-2-of-8.csv`.
pub(super) fn or_by_name(stated: Shards, path: &Path) -> Shards {
    let in_name = || shard(path.file_name()?.to_str()?);
    if stated.is_empty() { in_name().into_iter().collect() } else { stated }
}

/// Joins shards of one count unless a shard comes twice among them, or else those of one folder on the same terms.
pub(super) fn named(mut reports: Vec<Run>, separate: bool, tell: &mut dyn FnMut(Notice)) -> Vec<Run> {
    let count = |run: &Run| run.shards.first().map(|&(_, count)| count).filter(|_| !separate);
    // A shard that had no puzzle has no row in which to say its number.
    let has_shards = reports.iter().any(|report| count(report).is_some());
    let silent = reports.extract_if(.., |run| has_shards && run.shards.is_empty() && run.tallies.is_empty()).count();
    let first_of_its_run = |report: &Run| {
        [false, true].into_iter().find_map(|by_folder| {
            let is_beside = |other: &Run| !by_folder || other.paths[0].parent() == report.paths[0].parent();
            let is_alike = |other: &&Run| count(other).is_some() && count(other) == count(report) && is_beside(other);
            let shards: Vec<_> = reports.iter().filter(is_alike).flat_map(|other| &other.shards).collect();
            let are_distinct = BTreeSet::from_iter(&shards).len() == shards.len();
            reports.iter().position(|other| are_distinct && is_alike(&other))
        })
    };
    let firsts: Vec<usize> =
        reports.iter().zip(0..).map(|(report, at)| first_of_its_run(report).unwrap_or(at)).collect();
    let mut runs = BTreeMap::<usize, Run>::new();
    for (first, report) in firsts.into_iter().zip(reports) {
        let run = runs.entry(first).or_default();
        run.tallies.extend(report.tallies);
        run.paths.extend(report.paths);
        run.shards.extend(report.shards);
        run.replayed += report.replayed;
    }

    let paths: Vec<String> = runs.values().map(Run::pattern).collect();
    let stem = |path: &String| Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems_differ = BTreeSet::from_iter(paths.iter().map(stem)).len() == paths.len();
    for (run, path) in runs.values_mut().zip(paths) {
        run.name = if stems_differ { stem(&path) } else { path.clone() };
        if let count @ 2.. = run.paths.len() {
            let note = format!("{path}: {count} reports were merged as shards of one run; --separate keeps them apart");
            tell(Notice::Note(note));
        }
        if let Some(missing) = missing(&run.shards, silent).filter(|_| !separate) {
            tell(Notice::Warning(format!("{path}: {missing}")));
            run.name += " (incomplete)";
        }
        if let rows @ 1.. = run.replayed {
            let note =
                format!("{path}: {rows} of the rows came from a checkpoint, with an earlier run's times and threads");
            tell(Notice::Note(note));
        }
    }
    runs.into_values().collect()
}

/// Names the shards that are absent, unless the `silent` reports, which have no rows, could be all of them.
pub(super) fn missing(shards: &Shards, silent: usize) -> Option<String> {
    let present = |count: u64| (silent + shards.iter().filter(|shard| shard.1 == count).count()) as u64;
    let count = BTreeSet::from_iter(shards.iter().map(|shard| shard.1)).into_iter().find(|&of| present(of) < of)?;
    let mut absent = (1..=count).filter(|&number| !shards.contains(&(number, count)));
    let names: Vec<String> = absent.by_ref().take(MOST_NAMED).map(|number| format!("shard {number}")).collect();
    Some(format!("missing {}{} of {count}", names.join(", "), if absent.next().is_some() { " and more" } else { "" }))
}
