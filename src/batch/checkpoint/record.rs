//! A row and its answer as bytes, in the postcard encoding. A change here needs a new format version.

use serde::{Deserialize, Serialize};

use crate::batch::row::{Cost, Effort, Row, Tally, Verdict};
use crate::{BigUint, Cell, Grid, Limit, Method, Problem, Rules, Shape, Uniqueness};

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
    cost: Cost,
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

/// Adds a record to `bytes`. A row that is not from a journal has the `settings` of this run.
pub(super) fn encode(bytes: Vec<u8>, row: &Row, fingerprint: u64, fills: Vec<u16>, settings: &str) -> Vec<u8> {
    let size = row.size.map_or([2, 2, 0], |(shape, blanks)| [shape.box_rows(), shape.box_cols(), blanks]);
    let verdict = match &row.verdict {
        Verdict::Solved => (0, ""),
        Verdict::Invalid(clash) => (1, &**clash),
        Verdict::NoSolution => (2, ""),
        Verdict::Error(message) => (3, &**message),
        Verdict::GaveUp(limit) => (4 + LIMITS.iter().position(|listed| listed == limit).unwrap_or(0) as u8, ""),
    };
    let uniqueness = match row.uniqueness {
        Uniqueness::DiffersAt(cell) => (2, cell.row, cell.col),
        other => (u8::from(other == Uniqueness::Unique), 0, 0),
    };
    let (&Row { index, cost, seed, .. }, name, method) = (row, row.name.as_deref(), row.method.map(Method::code));
    let head = Head { index, fingerprint, name, size, verdict, uniqueness, method, cost, seed, fills };
    let tally = row.tally.as_ref().map(|tally| (tally.solutions.to_bytes_le(), tally.is_exact));
    let tail: Tail = (row.effort, tally, Rules::NAMES.iter().position(|&name| name == row.rules).unwrap_or(0));
    let settings = row.settings.as_deref().unwrap_or(settings);
    postcard::to_extend(&(head, tail, settings), bytes).expect("numbers and text encode")
}

impl Record {
    /// The row and, if it has one, the answer, verified again.
    pub(super) fn restore(self, problem: &Problem<'_>) -> Option<(Row, Option<Grid>)> {
        let verified = || problem.givens().filled_with(&self.fills).filter(|answer| problem.verify(answer).is_ok());
        let answer = if self.row.has_answer() { Some(verified()?) } else { None };
        Some((self.row, answer))
    }

    pub(super) fn take(bytes: &mut &[u8], version: u8) -> Option<Self> {
        let Head { index, fingerprint, name, size, verdict, uniqueness, method, cost, seed, fills } = take(bytes)?;
        let only_attempt = (Effort::of_attempt(cost.solve), None, 0);
        let (effort, tally, rules): Tail = if version > 1 { take(bytes)? } else { only_attempt };
        let tally = tally.map(|(bytes, is_exact)| Tally { solutions: BigUint::from_bytes_le(&bytes), is_exact });
        let is_small = tally.as_ref().is_some_and(|tally| tally.solutions.bits() < 20);
        let verdict = match verdict {
            // Version 2 could resume a 9×9's count from another search's bytes, and then ended at a small wrong number.
            _ if version == 2 && size[..2] == [3, 3] && effort.attempts > 1 && is_small => Verdict::default(),
            (0, _) => Verdict::Solved,
            (1, clash) => Verdict::Invalid(clash.to_owned()),
            (2, _) => Verdict::NoSolution,
            (3, message) => Verdict::Error(message.to_owned()),
            (code, _) => Verdict::GaveUp(*LIMITS.get(usize::from(code) - 4)?),
        };
        let uniqueness = match uniqueness {
            (1, ..) => Uniqueness::Unique,
            (2, row, col) => Uniqueness::DiffersAt(Cell { row, col }),
            _ => Uniqueness::Unknown,
        };
        let mut row = Row { index, verdict, uniqueness, restored: true, tally, cost, effort, seed, ..Row::default() };
        row.settings = Some(if version > 2 { take::<&str>(bytes)? } else { "" }.into());
        (row.name, row.method) = (name.map(str::to_owned), method.and_then(Method::from_code));
        (row.size, row.rules) = (Some((Shape::from_stored(size[0], size[1]).ok()?, size[2])), Rules::NAMES.get(rules)?);
        Some(Self { row, fingerprint, fills })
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
