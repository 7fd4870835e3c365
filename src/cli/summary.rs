//! What `solve` says about its results.

use std::time::Duration;

use indicatif::HumanCount;
use monster_sudoku::Uniqueness;
use monster_sudoku::batch::{Row, Verdict};

use super::Exit;

const STATUSES: [&str; 5] = ["solved", "invalid", "no-solution", "gave-up", "error"];

#[derive(Default)]
pub(super) struct Summary {
    wants_uniqueness: bool,
    pub(super) exit: Exit,
    pub(super) withheld: u64,
    /// In the order of `STATUSES`.
    by_status: [u64; 5],
    unique: u64,
    ambiguous: u64,
    restored: u64,
    first: Option<Row>,
    /// A failed write comes back in the row of every puzzle that it cost, but is said once.
    last_failure: String,
}

impl Summary {
    pub(super) fn new(wants_uniqueness: bool) -> Self {
        Self { wants_uniqueness, ..Self::default() }
    }

    /// Counts the rows, and returns a line for each that has a problem.
    pub(super) fn add(&mut self, source: &str, rows: &[Row]) -> Option<String> {
        if self.exit == Exit::CLOSED_PIPE {
            return None;
        }
        self.first = self.first.take().or_else(|| rows.first().cloned());
        let mut lines = Vec::new();
        for row in rows {
            self.by_status[STATUSES.iter().position(|&name| name == row.verdict.name()).unwrap_or_default()] += 1;
            self.unique += u64::from(row.uniqueness == Uniqueness::Unique);
            self.ambiguous += u64::from(matches!(row.uniqueness, Uniqueness::DiffersAt(_)));
            self.restored += u64::from(row.restored);
            let (exit, problem) = match (&row.verdict, row.uniqueness) {
                (Verdict::Solved, _) if !self.wants_uniqueness => continue,
                (Verdict::Solved, Uniqueness::Unique) => continue,
                (Verdict::Solved, Uniqueness::DiffersAt(cell)) => {
                    (Exit::Rejected, format!("not unique: a second solution differs at {cell}"))
                }
                (Verdict::Solved, Uniqueness::Unknown) => {
                    (Exit::GaveUp, "solved, but could not tell whether there is a second solution".to_owned())
                }
                (Verdict::Invalid(clash), _) => (Exit::Rejected, format!("invalid: {clash}")),
                (Verdict::NoSolution, _) => {
                    (Exit::Rejected, "no-solution: no way of filling it keeps the rules".to_owned())
                }
                (Verdict::GaveUp(limit), _) => (Exit::GaveUp, format!("gave-up: {limit}")),
                (Verdict::Error(message), _) => {
                    lines.extend((*message != self.last_failure).then(|| self.add_failure(message)));
                    continue;
                }
            };
            self.exit = self.exit.max(exit);
            lines.push(format!("{}: {problem}", row.label(source)));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Returns the line to print.
    pub(super) fn add_failure(&mut self, message: &str) -> String {
        (self.exit, self.last_failure) = (self.exit.max(Exit::Error), message.to_owned());
        format!("error: {message}")
    }

    pub(super) fn describe(&self, elapsed: Duration) -> String {
        let (puzzles, time) = (self.by_status.iter().sum(), time_taken(elapsed));
        let counts = |counts: &mut dyn Iterator<Item = (u64, &str)>| {
            counts
                .filter(|&(count, _)| count > 0)
                .map(|(count, what)| format!("{} {what}", HumanCount(count)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match &self.first {
            None => format!("No puzzles, in {time}"),
            Some(row) if puzzles == 1 => self.describe_one(row, &time),
            Some(_) => {
                let statuses = counts(&mut self.by_status.into_iter().zip(STATUSES));
                let details = [
                    (self.unique, "proved unique"),
                    (self.ambiguous, "with a second solution"),
                    (self.restored, "from the checkpoint"),
                ];
                let details = Some(counts(&mut details.into_iter())).filter(|details| !details.is_empty());
                let details = details.map(|details| format!(" ({details})")).unwrap_or_default();
                format!("{} puzzles in {time}: {statuses}{details}", HumanCount(puzzles))
            }
        }
    }

    fn describe_one(&self, row: &Row, time: &str) -> String {
        let mut line = format!("1 puzzle in {time}: {}", row.verdict.name());
        if let Some(method) = row.method {
            line += &format!(" by {method}");
        }
        if let Some((shape, blanks)) = row.size {
            line += &format!(" ({0}×{0}, {1} blanks)", shape.side(), HumanCount(blanks as u64));
        }
        if row.restored {
            line += ", from the checkpoint";
        }
        match row.uniqueness {
            Uniqueness::Unique => line + "; the solution is unique",
            Uniqueness::DiffersAt(cell) if !self.wants_uniqueness => {
                format!("{line}; a second solution differs at {cell}")
            }
            _ => line,
        }
    }
}

pub(super) fn time_taken(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        1..120 => format!("{:.2} s", time.as_secs_f64()),
        seconds => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
    }
}
