//! What `solve` and `count` say about their results.

use std::time::Duration;

use indicatif::HumanCount;
use monster_sudoku::batch::{Goal, Job, Row, Verdict};
use monster_sudoku::{BigUint, Limit, Uniqueness};

use super::Exit;

const STATUSES: [&str; 6] = ["solved", "invalid", "no-solution", "gave-up", "error", SHARE_DONE];
const SHARE_DONE: &str = "with this task's share done";

#[derive(Default)]
pub(super) struct Summary {
    goal: Goal,
    wants_uniqueness: bool,
    saves_best: bool,
    quiet: bool,
    pub(super) exit: Exit,
    pub(super) withheld: u64,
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
    pub(super) fn new(job: &Job, quiet: bool) -> Self {
        let saves_best = job.best.is_some() || job.split.is_some();
        Self {
            goal: job.goal,
            wants_uniqueness: job.solve.unique || job.goal == Goal::Rate,
            saves_best,
            quiet,
            ..Self::default()
        }
    }

    /// Counts the rows, and returns a line for each that has a problem.
    pub(super) fn add(&mut self, source: &str, rows: &[Row]) -> Option<String> {
        if self.exit == Exit::CLOSED_PIPE {
            return None;
        }
        self.first = self.first.take().or_else(|| rows.first().cloned());
        let mut lines = Vec::new();
        for row in rows {
            self.by_status[STATUSES.iter().position(|&name| name == status(row)).unwrap_or_default()] += 1;
            self.unique += u64::from(row.uniqueness == Uniqueness::Unique);
            self.ambiguous += u64::from(matches!(row.uniqueness, Uniqueness::DiffersAt(_)));
            self.restored += u64::from(row.restored);
            let (exit, problem) = match (&row.verdict, row.uniqueness) {
                (verdict @ (Verdict::Solved | Verdict::NoSolution), _) if let Some(tally) = &row.tally => {
                    let exit = if *verdict == Verdict::Solved { Exit::Success } else { Exit::Rejected };
                    self.exit = self.exit.max(exit);
                    if self.quiet || !matches!(self.goal, Goal::List(_)) {
                        continue;
                    }
                    (exit, format!("solutions: {tally}"))
                }
                (Verdict::GaveUp(Limit::ShareDone), _) => continue,
                (Verdict::Solved, _) if row.rating.is_some() && row.uniqueness != Uniqueness::Unknown => continue,
                (Verdict::Solved, _) if !self.wants_uniqueness => continue,
                (Verdict::Solved, Uniqueness::Unique) => continue,
                (Verdict::Solved, Uniqueness::DiffersAt(cell)) => {
                    (Exit::Rejected, format!("not unique: a second solution differs at {cell}"))
                }
                (Verdict::Solved, Uniqueness::Unknown) => {
                    (Exit::GaveUp, "solved, but could not tell whether there is a second solution".to_owned())
                }
                (Verdict::Invalid(clash), _) => (Exit::Rejected, format!("invalid: {clash}")),
                (Verdict::NoSolution, _) => (
                    Exit::Rejected,
                    "no-solution: no way of filling it keeps the rules; `check --suspects` looks for a mistyped given"
                        .to_owned(),
                ),
                (Verdict::GaveUp(limit), _) => {
                    (Exit::GaveUp, format!("gave-up: {limit}{}", self.how_far(row).unwrap_or_default()))
                }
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

    /// What a puzzle that was given up has to show.
    fn how_far(&self, row: &Row) -> Option<String> {
        if let Some(tally) = &row.tally {
            return (tally.solutions > BigUint::ZERO).then(|| format!("; {}", at_least(&tally.solutions)));
        }
        let [blanks, proved, holes] = [row.size?.1, row.proved_cells()?, row.best_holes()?].map(|cells| cells as u64);
        let mut text = format!("; {} of {} blanks are proved", HumanCount(proved), HumanCount(blanks));
        if holes < blanks - proved {
            text += &format!(", and the best guess leaves {} open", HumanCount(holes));
            text += if self.saves_best { "" } else { " (--best saves it)" };
        }
        Some(text)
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
            Some(_) if self.goal != Goal::Solve => {
                let restored =
                    counts(&mut [(self.restored, "from the checkpoint"), (self.by_status[5], SHARE_DONE)].into_iter());
                let restored = if restored.is_empty() { restored } else { format!(" ({restored})") };
                format!("{puzzles} puzzle{} in {time}{restored}", if puzzles == 1 { "" } else { "s" })
            }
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
        let mut line = format!("1 puzzle in {time}: {}", status(row).trim_start_matches("with "));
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

fn status(row: &Row) -> &'static str {
    if row.verdict == Verdict::GaveUp(Limit::ShareDone) { SHARE_DONE } else { row.verdict.name() }
}

/// A bound of hundreds of digits is rounded down to a power of ten.
pub(super) fn at_least(solutions: &BigUint) -> String {
    match solutions.to_string() {
        digits if digits == "1" => "at least 1 solution".to_owned(),
        digits if digits.len() > 40 => format!("at least 10^{} solutions", digits.len() - 1),
        digits => format!("at least {digits} solutions"),
    }
}

pub(super) fn time_taken(time: Duration) -> String {
    match time.as_secs() {
        0 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        1..120 => format!("{:.2} s", time.as_secs_f64()),
        seconds => humantime::format_duration(Duration::from_secs(seconds)).to_string(),
    }
}
