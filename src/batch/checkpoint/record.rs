//! Results and snapshots as bytes, in the postcard encoding. A change here needs a new format version.

use std::time::Duration;

use num_bigint::BigUint;
use xxhash_rust::xxh3::Xxh3Default;

use super::store::Fault;
use crate::batch::row::{Cost, Effort, Row, Tally, Verdict};
use crate::engine::control::{Limit, Method, Saved, SearchState, Snapshot};
use crate::model::{Cell, Grid, Problem, Rules, Shape};
use crate::solve::Uniqueness;

/// Starts a series of records from version 2 on. One of version 1 starts with an index, which is never 0.
const MARK: u8 = 0;

/// A method is stored as its position here.
const METHODS: [Method; 13] = [
    Method::Singles,
    Method::Deductions,
    Method::Backtracking,
    Method::ClauseLearning,
    Method::Annealing,
    Method::BeliefPropagation,
    Method::Colouring,
    Method::Checkpoint,
    Method::Reinforcement,
    Method::Probing,
    Method::Pattern,
    Method::Matching,
    Method::Stacks,
];

/// Giving up is stored as status 4 plus the limit's position here.
const LIMITS: [Limit; 6] =
    [Limit::Time, Limit::Memory, Limit::Stopped, Limit::TooLarge, Limit::NoMethod, Limit::ShareDone];

/// How an attempt at a puzzle ended.
pub(super) struct Record {
    pub(super) row: Row,
    fingerprint: u64,
    /// What the answer holds in each blank of the puzzle.
    fills: Vec<u16>,
}

/// The content of a snapshot file.
pub(super) struct Stored {
    pub(super) state: Snapshot,
    pub(super) ending: Option<(Row, Option<Grid>)>,
    pub(super) best: Option<Grid>,
}

type StoredRecord<'a> = (
    (u64, u64, Option<&'a str>),
    (usize, usize, usize),
    (u8, &'a str),
    (u8, usize, usize),
    Option<usize>,
    ([Duration; 3], usize, Option<u64>, u64),
    Vec<u16>,
);

/// What follows each record from version 2 on: the effort, a count and the rules.
type RecordTail = ((u64, Duration, Option<u64>), Option<(Vec<u8>, bool)>, usize);

type StoredSnapshot = (Vec<u16>, Vec<(Vec<(u32, u16)>, f32, Vec<(u32, f32)>)>);

/// What follows it from version 2 on, before a series of one record: the methods' states, and the best guess.
type SnapshotTail = (Vec<(u64, Option<usize>, Vec<u8>)>, Option<Vec<u16>>);

/// Ties stored data to the boxes, givens, rules and candidates of one puzzle.
pub(super) fn fingerprint(problem: &Problem<'_>) -> u64 {
    let (puzzle, mut hash) = (problem.givens(), Xxh3Default::new());
    hash.update(&(puzzle.shape().box_rows() as u16).to_le_bytes());
    let mut bytes = [[0; 2]; 128];
    for cells in puzzle.cells().chunks(bytes.len()) {
        bytes.iter_mut().zip(cells).for_each(|(bytes, cell)| *bytes = cell.to_le_bytes());
        hash.update(bytes[..cells.len()].as_flattened());
    }
    if *problem.rules() != Rules::Classic {
        hash.update(&rules_as_bytes(problem.rules()));
    }
    for option in &problem.conditions().excluded {
        hash.update([option.symbol, option.row, option.col].map(u16::to_le_bytes).as_flattened());
    }
    hash.digest()
}

pub(super) fn rules_as_bytes(rules: &Rules) -> Vec<u8> {
    let regions = rules.regions().map_or(&[][..], |regions| regions.cells());
    rules.to_string().bytes().chain(regions.iter().flat_map(|region| region.to_le_bytes())).collect()
}

fn fill_in(puzzle: &Grid, fills: &[u16]) -> Result<Grid, Fault> {
    let mut used = 0;
    let fill = |&given: &u16| {
        let symbol = fills.get(used).copied().unwrap_or(0);
        used += usize::from(given == 0);
        if given == 0 { symbol } else { given }
    };
    Grid::from_cells(puzzle.shape(), puzzle.cells().iter().map(fill).collect()).map_err(|_| Fault::Damaged)
}

impl Record {
    /// The row of this very puzzle and, if it was solved, its answer, verified again.
    pub(super) fn restore(self, problem: &Problem<'_>) -> Result<(Row, Option<Grid>), Fault> {
        if self.fingerprint != fingerprint(problem) {
            return Err(Fault::Foreign);
        }
        let answer = has_answer(&self.row).then(|| fill_in(problem.givens(), &self.fills)).transpose()?;
        answer.iter().try_for_each(|answer| problem.verify(answer)).map_err(|_| Fault::Damaged)?;
        Ok((self.row, answer))
    }
}

fn has_answer(row: &Row) -> bool {
    row.verdict == Verdict::Solved && row.tally.is_none()
}

fn code_of(method: Method) -> Option<usize> {
    METHODS.iter().position(|&listed| listed == method)
}

fn push(bytes: &mut Vec<u8>, value: &impl serde::Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("tuples of numbers and text always encode");
}

fn take<'a, T: serde::Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Fault> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).map_err(|_| Fault::Damaged)?;
    Ok(value)
}

/// Adds a record to a series that `run` writes.
pub(super) fn encode(bytes: &mut Vec<u8>, row: &Row, problem: &Problem<'_>, answer: &Grid, run: u64) {
    if bytes.is_empty() {
        push(bytes, &(MARK, run));
    }
    let verdict = match &row.verdict {
        Verdict::Solved => (0, ""),
        Verdict::Invalid(clash) => (1, clash.as_str()),
        Verdict::NoSolution => (2, ""),
        Verdict::Error(message) => (3, message.as_str()),
        Verdict::GaveUp(limit) => (4 + LIMITS.iter().position(|listed| listed == limit).unwrap_or(0) as u8, ""),
    };
    let uniqueness = match row.uniqueness {
        Uniqueness::Unknown => (0, 0, 0),
        Uniqueness::Unique => (1, 0, 0),
        Uniqueness::DiffersAt(cell) => (2, cell.row, cell.col),
    };
    let (puzzle, shape, cost) = (problem.givens(), problem.shape(), row.cost);
    let stored: StoredRecord<'_> = (
        (row.index, fingerprint(problem), row.name.as_deref()),
        (shape.box_rows(), shape.box_cols(), row.size.map_or(0, |(_, blanks)| blanks)),
        verdict,
        uniqueness,
        row.method.and_then(code_of),
        ([cost.read, cost.solve, cost.write], cost.threads, cost.peak_rss, row.seed),
        if has_answer(row) { puzzle.fills(answer) } else { Vec::new() },
    );
    let tally = row.tally.as_ref().map(|tally| (tally.solutions.to_bytes_le(), tally.is_exact));
    let rules = Rules::NAMES.iter().position(|&name| name == row.rules).unwrap_or(0);
    let tail: RecordTail = ((cost.effort.attempts, cost.effort.solve, cost.effort.peak_bytes), tally, rules);
    push(bytes, &(stored, tail));
}

/// Reads a series of records. Those that `run` did not write are marked as restored.
pub(super) fn decode(mut bytes: &[u8], run: u64) -> Result<Vec<Record>, Fault> {
    let writer = (bytes.first() == Some(&MARK)).then(|| take::<(u8, u64)>(&mut bytes)).transpose()?;
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let stored = take(&mut bytes)?;
        let tail = writer.map(|_| take(&mut bytes)).transpose()?;
        records.push(from_stored(stored, tail, writer != Some((MARK, run))).ok_or(Fault::Damaged)?);
    }
    Ok(records)
}

fn from_stored(stored: StoredRecord<'_>, tail: Option<RecordTail>, restored: bool) -> Option<Record> {
    let ((index, fingerprint, name), (box_rows, box_cols, blanks), verdict, uniqueness, method, spent, fills) = stored;
    let ([read, solve, write], threads, peak_rss, seed) = spent;
    let ((attempts, all_solves, peak_bytes), tally, rules) = tail.unwrap_or(((1, solve, None), None, 0));
    let row = Row {
        name: name.map(str::to_owned),
        size: Some((Shape::from_stored(box_rows, box_cols).ok()?, blanks)),
        verdict: match verdict {
            (0, _) => Verdict::Solved,
            (1, clash) => Verdict::Invalid(clash.to_owned()),
            (2, _) => Verdict::NoSolution,
            (3, message) => Verdict::Error(message.to_owned()),
            (code, _) => Verdict::GaveUp(*LIMITS.get(usize::from(code) - 4)?),
        },
        uniqueness: match uniqueness {
            (1, ..) => Uniqueness::Unique,
            (2, row, col) => Uniqueness::DiffersAt(Cell { row, col }),
            _ => Uniqueness::Unknown,
        },
        method: method.and_then(|code| METHODS.get(code).copied()),
        restored,
        tally: tally.map(|(bytes, is_exact)| Tally { solutions: BigUint::from_bytes_le(&bytes), is_exact }),
        is_kept: true,
        rules: Rules::NAMES.get(rules)?,
        cost: Cost {
            read,
            solve,
            write,
            threads,
            peak_rss,
            effort: Effort { attempts, solve: all_solves, peak_bytes },
        },
        ..Row::new(index, seed)
    };
    Some(Record { row, fingerprint, fills })
}

pub(super) fn encode_snapshot(
    problem: &Problem<'_>,
    state: Snapshot,
    best: Option<&Grid>,
    ending: (&Row, &Grid),
    run: u64,
) -> Vec<u8> {
    let puzzle = problem.givens();
    let searches = state.searches.into_iter().map(|search| (search.placements, search.activity, search.weights));
    let saved = state.saved.into_iter().map(|saved| (saved.part, code_of(saved.method), saved.bytes));
    let stored: StoredSnapshot = (puzzle.fills(&state.proved), searches.collect());
    let tail: SnapshotTail = (saved.collect(), best.map(|best| puzzle.fills(best)));
    let (mut bytes, mut record) = (Vec::new(), Vec::new());
    push(&mut bytes, &(stored, tail));
    encode(&mut record, ending.0, problem, ending.1, run);
    bytes.append(&mut record);
    bytes
}

pub(super) fn decode_snapshot(problem: &Problem<'_>, mut bytes: &[u8], run: u64) -> Result<Stored, Fault> {
    let puzzle = problem.givens();
    let (proved, searches): StoredSnapshot = take(&mut bytes)?;
    let (saved, best): SnapshotTail = if bytes.is_empty() { Default::default() } else { take(&mut bytes)? };
    let search = |(placements, activity, weights)| SearchState { placements, activity, weights };
    let known = |(part, code, bytes): (_, Option<usize>, _)| Some(Saved { part, method: *METHODS.get(code?)?, bytes });
    let checked =
        |fills: Vec<u16>| fill_in(puzzle, &fills).and_then(|grid| grid.check().map(|()| grid).or(Err(Fault::Damaged)));
    let (searches, saved) = (searches.into_iter().map(search).collect(), saved.into_iter().filter_map(known).collect());
    Ok(Stored {
        state: Snapshot { proved: fill_in(puzzle, &proved)?, searches, saved },
        ending: decode(bytes, run)?.pop().map(|record| record.restore(problem)).transpose()?,
        best: best.map(checked).transpose()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_keep_their_codes() {
        let names = "singles deductions backtracking clause-learning annealing belief-propagation colouring checkpoint \
                     reinforcement probing pattern matching stacks";
        let stored: Vec<_> = METHODS.iter().map(Method::to_string).collect();
        assert!(stored.join(" ").starts_with(names), "{stored:?}");
        assert!(Method::ALL.iter().all(|&method| code_of(method).is_some()));
    }

    #[test]
    fn a_snapshot_comes_back_whole() {
        let grid = |line: &str| line.parse::<Grid>().unwrap();
        let (puzzle, best) = (grid("1..............."), grid("12343412........"));
        let state = Snapshot {
            proved: grid("12.............."),
            searches: vec![SearchState { placements: vec![(2, 3)], activity: 0.5, weights: vec![(7, 2.0)] }],
            saved: vec![Saved { part: 9, method: Method::Stacks, bytes: vec![0, 255] }],
        };
        for limit in LIMITS {
            let mut row = Row { verdict: Verdict::GaveUp(limit), is_kept: true, rules: "x", ..Row::new(3, 4) };
            row.size = Some((puzzle.shape(), 15));
            row.tally = Some(Tally { solutions: BigUint::from(7_u8).pow(30), is_exact: false });
            row.count_attempt(&puzzle, Some(100));
            let bytes = encode_snapshot(&(&puzzle).into(), state.clone(), Some(&best), (&row, &puzzle), 5);
            let stored = decode_snapshot(&(&puzzle).into(), &bytes, 5).unwrap();
            assert_eq!((&stored.state, stored.best.as_ref(), stored.ending), (&state, Some(&best), Some((row, None))));
            assert!(decode_snapshot(&(&puzzle).into(), &bytes, 6).unwrap().ending.unwrap().0.restored);
        }
    }
}
