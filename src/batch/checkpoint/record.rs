//! A row and its answer as bytes, in the postcard encoding. A change here needs a new format version.

use std::time::Duration;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::batch::row::{Cost, Effort, Row, Tally, Verdict};
use crate::engine::control::{Limit, Method};
use crate::model::{Cell, Grid, Problem, Rules, Shape};
use crate::solve::Uniqueness;

/// Starts a series of records. One of version 2 has another second number, and one of version 1 starts with an index.
pub(super) const SERIES: [u8; 2] = [0, 0];

/// Giving up is stored as status 4 plus the limit's position here.
const LIMITS: [Limit; 6] =
    [Limit::Time, Limit::Memory, Limit::Stopped, Limit::TooLarge, Limit::NoMethod, Limit::ShareDone];

/// How an attempt at a puzzle ended.
pub(super) struct Record {
    pub(super) row: Row,
    pub(super) fingerprint: u64,
    /// What the answer holds in each blank of the puzzle.
    pub(super) fills: Vec<u16>,
}

/// What every version has.
#[derive(Serialize, Deserialize)]
struct Head<'a> {
    index: u64,
    fingerprint: u64,
    name: Option<&'a str>,
    /// The rows and columns of a box, and the blanks.
    size: [usize; 3],
    verdict: (u8, &'a str),
    uniqueness: (u8, usize, usize),
    method: Option<u8>,
    times: [Duration; 3],
    threads: usize,
    peak_rss: Option<u64>,
    seed: u64,
    fills: Vec<u16>,
}

/// What follows from version 2 on: the effort, a count and the rules. Version 3 then adds the settings.
type Tail = (Effort, Option<(Vec<u8>, bool)>, usize);

pub(super) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Option<T> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).ok()?;
    Some(value)
}

/// Takes the start of a series, and returns its version.
pub(super) fn take_version(bytes: &mut &[u8]) -> u8 {
    match (bytes.first() == Some(&0)).then(|| take::<(u8, u64)>(bytes)) {
        None => 1,
        Some(Some((0, 0))) => 3,
        Some(_) => 2,
    }
}

impl Record {
    /// The row and, if it has one, the answer, verified again.
    pub(super) fn restore(self, problem: &Problem<'_>) -> Option<(Row, Option<Grid>)> {
        let verified = || problem.givens().filled_with(&self.fills).filter(|answer| problem.verify(answer).is_ok());
        let answer = if self.row.has_answer() { Some(verified()?) } else { None };
        Some((self.row, answer))
    }

    pub(super) fn encode(bytes: &mut Vec<u8>, row: &Row, fingerprint: u64, fills: Vec<u16>, settings: &str) {
        let Cost { read, solve, write, threads, peak_rss, effort } = row.cost;
        let head = Head {
            index: row.index,
            fingerprint,
            name: row.name.as_deref(),
            size: row.size.map_or([2, 2, 0], |(shape, blanks)| [shape.box_rows(), shape.box_cols(), blanks]),
            verdict: match &row.verdict {
                Verdict::Solved => (0, ""),
                Verdict::Invalid(clash) => (1, clash),
                Verdict::NoSolution => (2, ""),
                Verdict::Error(message) => (3, message),
                Verdict::GaveUp(limit) => (4 + LIMITS.iter().position(|listed| listed == limit).unwrap_or(0) as u8, ""),
            },
            uniqueness: match row.uniqueness {
                Uniqueness::Unknown => (0, 0, 0),
                Uniqueness::Unique => (1, 0, 0),
                Uniqueness::DiffersAt(cell) => (2, cell.row, cell.col),
            },
            method: row.method.map(Method::code),
            times: [read, solve, write],
            threads,
            peak_rss,
            seed: row.seed,
            fills,
        };
        let tally = row.tally.as_ref().map(|tally| (tally.solutions.to_bytes_le(), tally.is_exact));
        let tail: Tail = (effort, tally, Rules::NAMES.iter().position(|&name| name == row.rules).unwrap_or(0));
        *bytes = postcard::to_extend(&(head, tail, settings), std::mem::take(bytes)).expect("numbers and text encode");
    }

    pub(super) fn take(bytes: &mut &[u8], version: u8) -> Option<Self> {
        let head: Head<'_> = take(bytes)?;
        let ([read, solve, write], [box_rows, box_cols, blanks]) = (head.times, head.size);
        let (effort, tally, rules): Tail =
            if version > 1 { take(bytes)? } else { (Effort { attempts: 1, solve, peak_bytes: None }, None, 0) };
        let settings: &str = if version > 2 { take(bytes)? } else { "" };
        let mut row = Row {
            name: head.name.map(str::to_owned),
            size: Some((Shape::from_stored(box_rows, box_cols).ok()?, blanks)),
            verdict: match head.verdict {
                (0, _) => Verdict::Solved,
                (1, clash) => Verdict::Invalid(clash.to_owned()),
                (2, _) => Verdict::NoSolution,
                (3, message) => Verdict::Error(message.to_owned()),
                (code, _) => Verdict::GaveUp(*LIMITS.get(usize::from(code) - 4)?),
            },
            uniqueness: match head.uniqueness {
                (1, ..) => Uniqueness::Unique,
                (2, row, col) => Uniqueness::DiffersAt(Cell { row, col }),
                _ => Uniqueness::Unknown,
            },
            method: head.method.and_then(Method::from_code),
            restored: true,
            tally: tally.map(|(bytes, is_exact)| Tally { solutions: BigUint::from_bytes_le(&bytes), is_exact }),
            rules: Rules::NAMES.get(rules)?,
            settings: Some(settings.into()),
            cost: Cost { read, solve, write, threads: head.threads, peak_rss: head.peak_rss, effort },
            ..Row::new(head.index, head.seed)
        };
        // Version 2 could resume the count of a 9×9 from another search's bytes, and then ended at a small wrong number.
        let is_small = row.tally.as_ref().is_some_and(|tally| tally.solutions.bits() < 20);
        if version == 2 && (box_rows, box_cols) == (3, 3) && effort.attempts > 1 && is_small {
            row.verdict = Verdict::GaveUp(Limit::Stopped);
        }
        Some(Self { row, fingerprint: head.fingerprint, fills: head.fills })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_and_rules_keep_their_codes() {
        let names = "singles deductions backtracking clause-learning annealing belief-propagation colouring checkpoint \
                     reinforcement probing pattern matching stacks";
        for (code, name) in (0..).zip(names.split(' ')) {
            assert!(Method::from_code(code).is_none_or(|method| method.name() == name), "{name}");
        }
        assert!(Method::ALL.iter().all(|&method| Method::from_code(method.code()) == Some(method)));
        assert_eq!(Rules::NAMES[..6], ["classic", "x", "windoku", "latin", "jigsaw", "x,windoku"]);
    }
}
