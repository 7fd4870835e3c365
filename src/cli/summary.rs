//! What a batch says about its results.

use std::time::Duration;

use indicatif::HumanCount;
use monster_sudoku::batch::{Goal, Job, Row, Verdict};
use monster_sudoku::{BigUint, Limit, Uniqueness};

use super::Exit;

const STATUSES: [&str; 6] = ["solved", "invalid", "no-solution", "gave-up", "error", SHARE_DONE];
const SHARE_DONE: &str = "with this task's share done";
const NO_SOLUTION: &str = "no way of filling it keeps the rules; `check --suspects` looks for a mistyped given";

#[derive(Default)]
pub(super) struct Summary {
    pub(super) exit: Exit,
    /// In the order of `STATUSES`.
    by_status: [u64; 6],
    unique: u64,
    ambiguous: u64,
    restored: u64,
    first: Option<Row>,
    /// A failed write comes back in the row of every puzzle that it cost, but is said once.
    last_failure: String,
}

impl Summary {
    pub(super) fn puzzles(&self) -> u64 {
        self.by_status.iter().sum()
    }

    /// Counts the rows, and returns a line for each that has a problem.
    pub(super) fn add(&mut self, source: &str, rows: &[Row], job: &Job, quiet: bool) -> Option<String> {
        let (mut lines, rows) = (Vec::new(), (self.exit != Exit::CLOSED_PIPE).then_some(rows)?);
        self.first = self.first.take().or_else(|| rows.first().cloned());
        for row in rows {
            self.by_status[STATUSES.iter().position(|&name| name == status(row)).unwrap_or_default()] += 1;
            self.unique += u64::from(row.uniqueness == Uniqueness::Unique);
            self.ambiguous += u64::from(matches!(row.uniqueness, Uniqueness::DiffersAt(_)));
            self.restored += u64::from(row.restored);
            let (exit, problem) = match (&row.verdict, row.uniqueness) {
                (Verdict::Error(message), _) => {
                    lines.extend((*message != self.last_failure).then(|| self.add_failure(message)));
                    continue;
                }
                (Verdict::GaveUp(Limit::ShareDone), _) => continue,
                (Verdict::GaveUp(limit), _) => {
                    (Exit::GaveUp, Some(format!("gave-up: {limit}{}", how_far(row, job).unwrap_or_default())))
                }
                (Verdict::Invalid(clash), _) => (Exit::Rejected, Some(format!("invalid: {clash}"))),
                (verdict, _) if let Some(tally) = &row.tally => {
                    let exit = if *verdict == Verdict::Solved { Exit::Success } else { Exit::Rejected };
                    (exit, (!quiet && matches!(job.goal, Goal::List(_))).then(|| format!("solutions: {tally}")))
                }
                (Verdict::NoSolution, _) => (Exit::Rejected, Some(format!("no-solution: {NO_SOLUTION}"))),
                (_, Uniqueness::DiffersAt(cell)) if job.solve.unique => {
                    (Exit::Rejected, Some(format!("not unique: a second solution differs at {cell}")))
                }
                (_, Uniqueness::Unknown) if job.solve.unique || job.goal == Goal::Rate => {
                    (Exit::GaveUp, Some("solved, but could not tell whether there is a second solution".to_owned()))
                }
                (Verdict::Solved, _) => continue,
            };
            self.exit = self.exit.max(exit);
            lines.extend(problem.map(|problem| format!("{}: {problem}", row.label(source))));
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Returns the line to print.
    pub(super) fn add_failure(&mut self, message: &str) -> String {
        (self.exit, self.last_failure) = (self.exit.max(Exit::Error), message.to_owned());
        format!("error: {message}")
    }

    pub(super) fn describe(&self, job: &Job, elapsed: Duration) -> String {
        let (puzzles, time, restored) = (self.puzzles(), time_taken(elapsed), (self.restored, "from the checkpoint"));
        let counts = |counts: &[(u64, &str)]| {
            let counts = counts.iter().filter(|(count, _)| *count > 0);
            Vec::from_iter(counts.map(|&(count, what)| format!("{} {what}", HumanCount(count)))).join(", ")
        };
        let aside = |text: String| if text.is_empty() { text } else { format!(" ({text})") };
        let Some(row) = &self.first else { return format!("No puzzles, in {time}") };
        if job.goal != Goal::Solve {
            let details = aside(counts(&[restored, (self.by_status[5], SHARE_DONE)]));
            return format!("{puzzles} puzzle{} in {time}{details}", if puzzles == 1 { "" } else { "s" });
        } else if puzzles > 1 {
            let statuses = counts(&Vec::from_iter(self.by_status.into_iter().zip(STATUSES)));
            let details = [(self.unique, "proved unique"), (self.ambiguous, "with a second solution"), restored];
            return format!("{} puzzles in {time}: {statuses}{}", HumanCount(puzzles), aside(counts(&details)));
        }
        let mut line = format!("1 puzzle in {time}: {}", status(row).trim_start_matches("with "));
        line.extend(row.method.map(|method| format!(" by {method}")));
        line.extend(row.size.map(|(shape, blanks)| format!(" ({0}×{0}, {1} blanks)", shape.side(), count(blanks))));
        line.extend(row.restored.then_some(", from the checkpoint"));
        match row.uniqueness {
            Uniqueness::Unique => line + "; the solution is unique",
            Uniqueness::DiffersAt(cell) if !job.solve.unique => format!("{line}; a second solution differs at {cell}"),
            _ => line,
        }
    }
}

/// What a puzzle that was given up has to show.
fn how_far(row: &Row, job: &Job) -> Option<String> {
    if let Some(tally) = &row.tally {
        return Some(format!("; {}", at_least(&tally.solutions)?));
    }
    let (blanks, proved, holes) = (row.size?.1, row.proved_cells()?, row.best_holes()?);
    let hint = if job.best.is_some() || job.split.is_some() { "" } else { " (--best saves it)" };
    let guess = (holes < blanks - proved).then(|| format!(", and the best guess leaves {} open{hint}", count(holes)));
    Some(format!("; {} of {} blanks are proved{}", count(proved), count(blanks), guess.unwrap_or_default()))
}

fn status(row: &Row) -> &'static str {
    if row.verdict == Verdict::GaveUp(Limit::ShareDone) { SHARE_DONE } else { row.verdict.name() }
}

pub(super) fn count(number: usize) -> HumanCount {
    HumanCount(number as u64)
}

/// A bound of hundreds of digits is rounded down to a power of ten.
pub(super) fn at_least(solutions: &BigUint) -> Option<String> {
    match &*solutions.to_string() {
        "0" => None,
        "1" => Some("at least 1 solution".to_owned()),
        digits if digits.len() > 40 => Some(format!("at least 10^{} solutions", digits.len() - 1)),
        digits => Some(format!("at least {digits} solutions")),
    }
}

pub(super) fn time_taken(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        1..120 => format!("{:.2} s", time.as_secs_f64()),
        seconds => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
    }
}
