//! Which reports are shards of one run, and what is missing from it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::cells::shard;
use super::read::{Report, Row};

/// So many missing shards are named one by one.
const MOST_NAMED: usize = 20;

/// One batch: a report, or those of its shards.
pub(super) struct Run {
    pub(super) name: String,
    pub(super) rows: Vec<Row>,
}

/// Reports that have no puzzle in common.
struct Shards {
    reports: Vec<Report>,
    puzzles: BTreeSet<(Rc<str>, u64)>,
    /// How many shards the run is said to have.
    count: Option<u64>,
}

/// Reports that share no puzzle are joined if their names differ in one number. Where no names do, they are joined if
/// they seem dealt from one batch. Prints what was joined and what is missing.
pub(super) fn join_shards(reports: Vec<Report>, separate: bool) -> Vec<Run> {
    let count = reports.len();
    let mut sets: Vec<Shards> = reports.into_iter().map(Shards::new).collect();
    for belongs in [Shards::is_named_like, Shards::is_dealt_with] {
        if !separate && sets.len() == count {
            sets = joined(sets, belongs);
        }
    }
    let paths: Vec<String> = sets.iter().map(|set| set.pattern().0).collect();
    let stem = |path: &str| Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems_differ = paths.iter().map(|path| stem(path)).collect::<HashSet<_>>().len() == paths.len();
    let runs = sets.into_iter().zip(&paths).map(|(set, path)| {
        let mut name = if stems_differ { stem(path) } else { path.clone() };
        if let count @ 2.. = set.reports.len() {
            say!("note: {path}: {count} reports were merged as shards of one run; --separate keeps them apart");
        }
        if let Some(missing) = set.missing_shards().or_else(|| set.missing_puzzle()).filter(|_| !separate) {
            say!("warning: {path}: {missing}");
            name += " (incomplete)";
        }
        let rows: Vec<Row> = set.reports.into_iter().flat_map(|report| report.rows).collect();
        if let replayed @ 1.. = rows.iter().filter(|row| row.replayed).count() {
            say!(
                "note: {path}: {replayed} of the rows came from a checkpoint, with an earlier run's times and threads"
            );
        }
        Run { name, rows }
    });
    runs.collect()
}

fn joined(lone: Vec<Shards>, belongs: fn(&Shards, &Shards) -> bool) -> Vec<Shards> {
    let mut sets: Vec<Shards> = Vec::new();
    for new in lone {
        let fits = |set: &Shards| set.count.zip(new.count).is_none_or(|(one, other)| one == other);
        match sets.iter_mut().find(|set| belongs(set, &new) && fits(set) && set.puzzles.is_disjoint(&new.puzzles)) {
            Some(set) => {
                set.reports.extend(new.reports);
                set.puzzles.extend(new.puzzles);
                set.count = set.count.or(new.count);
            }
            None => sets.push(new),
        }
    }
    sets
}

impl Shards {
    fn new(report: Report) -> Self {
        let count = stated_shards(&report).first().map(|&(_, count)| count);
        Self { puzzles: report.rows.iter().map(Row::puzzle).collect(), count, reports: vec![report] }
    }

    fn is_named_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|set| {
            let path = set.reports[0].path.as_os_str().as_encoded_bytes();
            path.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect::<Vec<_>>()
        });
        let changes: Vec<_> = own.iter().zip(&others).filter(|(a, b)| a != b).collect();
        own.len() == others.len() && matches!(changes[..], [(a, b)] if a[0].is_ascii_digit() && b[0].is_ascii_digit())
    }

    /// Shards take their puzzles in turn, so each has some between those of another.
    fn is_dealt_with(&self, other: &Self) -> bool {
        let is_between = |one: &Self, other: &Self| one.puzzles.first() < other.puzzles.last();
        self.count.and(other.count).is_some() || is_between(self, other) && is_between(other, self)
    }

    /// The reports' path with a star where they differ, and what the star stands for in each. Numbers stay whole.
    fn pattern(&self) -> (String, Vec<String>) {
        let paths: Vec<String> = self.reports.iter().map(|report| report.path.display().to_string()).collect();
        if let [path] = &paths[..] {
            return (path.clone(), Vec::new());
        }
        let is_digit = |mark: char| mark.is_ascii_digit();
        let mut starts = paths[0].char_indices().rev().map(|(at, _)| &paths[0][..at]);
        let start = starts.find(|start| paths.iter().all(|path| path.starts_with(start))).unwrap_or_default();
        let start = start.trim_end_matches(is_digit);
        let rests: Vec<&str> = paths.iter().map(|path| &path[start.len()..]).collect();
        let mut ends = rests[0].char_indices().map(|(at, _)| &rests[0][at..]);
        let end = ends.find(|end| rests.iter().all(|rest| rest.ends_with(end))).unwrap_or_default();
        let end = end.trim_start_matches(is_digit);
        (format!("{start}*{end}"), rests.iter().map(|rest| rest[..rest.len() - end.len()].to_owned()).collect())
    }

    /// A report that does not say which shard it is shows that in how a list was dealt, or in the files' numbering.
    fn missing_shards(&self) -> Option<String> {
        let list = self.puzzles.first().map_or("", |(source, _)| source);
        let dealt = || self.reports.iter().map(|report| dealt_shard(&report.rows, list)).collect::<Option<_>>();
        let stated: BTreeSet<(u64, u64)> = self.reports.iter().flat_map(stated_shards).collect();
        let shards = if stated.is_empty() { dealt().unwrap_or_default() } else { stated };
        if let Some(&(_, count)) = shards.first().filter(|first| shards.iter().all(|shard| shard.1 == first.1)) {
            // A shard that had no puzzle has no row in which to say its number.
            let silent =
                self.reports.iter().filter(|report| stated_shards(report).is_empty() && report.rows.is_empty());
            let is_short = ((shards.len() + silent.count()) as u64) < count;
            let names = absent(&shards.iter().map(|shard| shard.0).collect(), count).filter(|_| is_short)?;
            return Some(format!("missing {names} of {count}"));
        }
        let numbers: BTreeSet<u64> = self.pattern().1.iter().map(|part| part.parse().ok()).collect::<Option<_>>()?;
        // Numbers that lie far apart are sizes or dates.
        let last = numbers.last().filter(|&&last| last <= 2 * numbers.len() as u64)?;
        Some(format!("missing {}, by the names of the files", absent(&numbers, *last)?))
    }

    fn missing_puzzle(&self) -> Option<String> {
        let before = self.puzzles.iter().filter(|(_, index)| *index > 1).map(|(of, index)| (Rc::clone(of), index - 1));
        let (source, index) = before.filter(|puzzle| !self.puzzles.contains(puzzle)).min()?;
        Some(format!("there is no row for puzzle {index} of {source:?}; a shard may be missing"))
    }
}

/// Names the shards from 1 to `count` that are not `present`.
fn absent(present: &BTreeSet<u64>, count: u64) -> Option<String> {
    let numbers = (1..=count).filter(|number| !present.contains(number));
    let mut names: Vec<String> = numbers.take(MOST_NAMED + 1).map(|number| format!("shard {number}")).collect();
    if let Some(last) = names.get_mut(MOST_NAMED) {
        *last = "and more".to_owned();
    }
    (!names.is_empty()).then(|| names.join(", "))
}

/// The shards that a report's rows name, or else its file's name does.
fn stated_shards(report: &Report) -> BTreeSet<(u64, u64)> {
    let in_name = || shard(report.path.file_name()?.to_str()?);
    let in_rows: BTreeSet<_> = report.rows.iter().filter_map(|row| row.shard).collect();
    if in_rows.is_empty() { in_name().into_iter().collect() } else { in_rows }
}

/// Shard `I` of `N` gets puzzles `I`, `I + N` and so on of the first list.
fn dealt_shard(rows: &[Row], list: &str) -> Option<(u64, u64)> {
    let mut indexes: Vec<u64> = rows.iter().filter(|row| *row.source == *list).map(|row| row.index).collect();
    indexes.sort_unstable();
    let [first, second, ..] = indexes[..] else { return None };
    let count = second - first;
    (count > 1 && first <= count && indexes.windows(2).all(|pair| pair[1] - pair[0] == count)).then_some((first, count))
}
