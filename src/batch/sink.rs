//! Takes results in order, to the output, the checkpoint, the report and the listener.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::best::Best;
use super::chunk::{OpenInput, Place, Results};
use super::item::Answer;
use super::job::Round;
use super::memory::PeakMemory;
use super::plan::Plan;
use super::report::Report;
use super::row::COSTLY;
use super::{Event, Goal, Job, Listener, Output, Row, Verdict, ratings};
use crate::formats::{Entry, Format, WriteError, Writer};
use crate::solve::Uniqueness;

/// How long a listed solution may wait in a buffer while more keep coming.
const FLUSH_GAP: Duration = Duration::from_millis(20);
/// Writing a smaller result is over too soon to be announced.
const ANNOUNCED_AREA: usize = 1 << 20;

pub(super) struct Sink<'a> {
    job: &'a Job,
    listener: Listener<'a>,
    /// Absent between the files of a folder. An error stands for an output that has failed.
    output: Result<Option<Output>, String>,
    flushed: Instant,
    best: Option<Best>,
    report: Option<Report>,
    peak_memory: PeakMemory,
    input: InputSoFar,
}

/// What is known of the input that is being delivered.
#[derive(Default)]
struct InputSoFar {
    last_index: u64,
    has_unfinished: bool,
    assumed: Vec<String>,
}

impl<'a> Sink<'a> {
    /// Fails now if something could not be written.
    pub(super) fn open(job: &'a Job, plan: &Plan, listener: Listener<'a>) -> io::Result<Self> {
        let in_this_round = |path: &'a Option<PathBuf>| path.as_deref().filter(|&path| job.round.writes_to(Some(path)));
        let output = Ok(plan.prepare_output(job)?);
        let best = in_this_round(&job.best)
            .map(|path| Best::open(path, plan.has_best_folder, job.format, job.write))
            .transpose()?;
        let report = in_this_round(&job.report).map(|path| Report::create(path, job)).transpose()?;
        let (peak_memory, input) = Default::default();
        Ok(Self { job, listener, output, flushed: Instant::now(), best, report, peak_memory, input })
    }

    /// The format of every grid, if it does not depend on the input.
    pub(super) fn format(&self) -> Option<Format> {
        self.output.iter().flatten().next().map_or(self.job.format, Output::format)
    }

    /// Writes one solution of the puzzle that is to be delivered next.
    pub(super) fn list(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let Some(output) = self.output.as_mut().map_err(|failure| failure.clone())? else { return Ok(()) };
        let mut written = output.write(entry);
        if written.is_ok() && self.flushed.elapsed() >= FLUSH_GAP {
            (written, self.flushed) = (output.flush(), Instant::now());
        }
        if let Err(failure @ WriteError::Io(_)) = &written {
            self.fail(failure);
        }
        written.map_err(|failure| failure.to_string())
    }

    pub(super) fn deliver(&mut self, Results { mut place, mut rows, answers }: Results<'_>) {
        if let Some(output) = place.output.take() {
            self.output = Ok(Some(output));
        }
        let (input, started) = (&*place.input, Instant::now());
        if let Some(journal) = input.journal.as_ref().filter(|_| input.is_sealed) {
            for mut rows in journal.sealed_rows() {
                rows.retain(|row| input.share.has(row.index));
                self.announce(input, &rows);
            }
            return;
        }
        let mut misfits = Vec::new();
        if let Err(failure) = self.write(&place, &rows, &answers, &mut misfits) {
            self.fail(&failure);
        }
        input.abandoned.fetch_or(self.output.is_err(), Relaxed);
        if let Some(Err(failure)) = self.best.as_mut().map(|best| best.write(&place, &rows, &answers, self.listener)) {
            (self.listener)(Event::Failure(&failure.to_string()));
            self.best = None;
        }
        let write = started.elapsed() / rows.len().max(1) as u32;
        let peak_rss = (self.report.is_some() || input.journal.is_some()).then(|| self.peak_memory.bytes()).flatten();
        for row in rows.iter_mut().filter(|row| !row.restored && !row.is_kept) {
            (row.cost.write, row.cost.peak_rss) = (write, peak_rss);
        }
        if let Some(journal) = &input.journal {
            journal.keep(with_answers(&rows, &answers), false);
        }
        if let Err(failure) = &self.output {
            misfits = (0..rows.len()).filter(|&at| answers[at].is_some()).map(|at| (at, failure.clone())).collect();
        }
        for (at, message) in misfits {
            self.rescue(input, &rows[at], answers[at].as_ref());
            let row = &mut rows[at];
            (row.verdict, row.uniqueness, row.method, row.tally) =
                (Verdict::Error(message), Uniqueness::Unknown, None, None);
        }
        self.track(&place, &rows, &answers);
        self.announce(input, &rows);
    }

    /// Saves what a stop has cut short, unless an earlier round left more.
    pub(super) fn close(mut self) {
        if matches!(self.job.round, Round::Later(_)) && self.job.is_stopped() {
            return;
        }
        if let Err(failure) = self.finish_output() {
            self.fail(&failure);
        }
        let best = self.best.as_mut().and_then(|best| best.finish(self.listener).err());
        let report = self.report.as_mut().and_then(|report| report.publish().err());
        for failure in best.into_iter().chain(report.map(WriteError::Io)) {
            (self.listener)(Event::Failure(&failure.to_string()));
        }
    }

    fn fail(&mut self, failure: &WriteError) {
        let message = failure.to_string();
        let is_closed = matches!(failure, WriteError::Io(cause) if cause.kind() == ErrorKind::BrokenPipe);
        (self.listener)(if is_closed { Event::OutputClosed } else { Event::Failure(&message) });
        self.output = Err(message);
    }

    /// `misfits` gets the position of each answer that the format cannot hold, with the reason.
    fn write(
        &mut self,
        place: &Place<'_>,
        rows: &[Row],
        answers: &[Option<Answer>],
        misfits: &mut Vec<(usize, String)>,
    ) -> Result<(), WriteError> {
        let Ok(Some(output)) = &mut self.output else { return Ok(()) };
        let ends_output = place.is_last && place.input.closes_output;
        for (at, (row, answer)) in rows.iter().zip(answers).enumerate() {
            let written = match (self.job.goal, answer) {
                (Goal::Count(_), _) => output.write_text(&match (&row.verdict, &row.tally) {
                    (Verdict::Solved | Verdict::NoSolution, Some(tally)) => format!("{tally}\n"),
                    (verdict, _) => format!("{}\n", verdict.name()),
                }),
                (Goal::Rate, _) => {
                    let header = if output.is_empty() { ratings::header() } else { String::new() };
                    output.write_text(&(header + &ratings::line(&place.input.name, row)?))
                }
                (Goal::List(_), _) => {
                    if let Verdict::Error(_) = row.verdict {
                        output.leave_out();
                    }
                    Ok(())
                }
                (Goal::Solve, Some(answer)) => {
                    if answer.grid().shape().area() >= ANNOUNCED_AREA {
                        (self.listener)(Event::Writing(&place.input.name));
                    }
                    output.write(
                        &answer
                            .entry(row)
                            .source(&place.input.name, row.index)
                            .last(ends_output && at + 1 == rows.len()),
                    )
                }
                (Goal::Solve, None) => output.write_gap(&place.input.name, row.index),
            };
            match written {
                Err(WriteError::DoesNotFit(reason)) => {
                    misfits.push((at, format!("{}: {reason}", row.label(&place.input.name))));
                    output.write_gap(&place.input.name, row.index)?;
                }
                written => written?,
            }
        }
        if ends_output { self.finish_output() } else { output.flush() }
    }

    fn finish_output(&mut self) -> Result<(), WriteError> {
        let output = self.output.as_mut().ok().and_then(Option::take);
        output.map_or(Ok(()), |output| output.finish_aloud(self.listener))
    }

    /// Finds another place for an answer that took long, could not be written and is in no checkpoint.
    fn rescue(&self, input: &OpenInput<'_>, row: &Row, answer: Option<&Answer>) {
        let is_kept =
            input.journal.as_ref().is_some_and(|journal| self.job.checkpoint.is_some() && !journal.has_failed());
        if let Some(answer) = answer.filter(|answer| answer.filled.is_some() && row.verdict == Verdict::Solved)
            && row.cost.solve >= COSTLY
            && !is_kept
            && let Ok(path) = save_elsewhere(&answer.entry(row))
        {
            let label = row.label(&input.name);
            (self.listener)(Event::Warning(&format!("{label}: the answer was saved in {} instead", path.display())));
        }
    }

    /// Passes on each assumption once, and seals an input that is complete.
    fn track(&mut self, place: &Place<'_>, rows: &[Row], answers: &[Option<Answer>]) {
        for assumption in answers.iter().flatten().flat_map(|answer| answer.puzzle.assumed()) {
            if !self.input.assumed.contains(assumption) {
                (self.listener)(Event::Note(&format!("{}: {assumption}", place.input.name)));
                self.input.assumed.push(assumption.clone());
            }
        }
        self.input.last_index = rows.last().map_or(self.input.last_index, |row| row.index);
        self.input.has_unfinished |= rows.iter().any(|row| !row.is_finished(self.job));
        if place.is_last {
            let InputSoFar { last_index, has_unfinished, .. } = std::mem::take(&mut self.input);
            let is_complete = !has_unfinished && last_index > 0 && self.output.is_ok();
            if let (true, Some(journal), Some(result)) = (is_complete, &place.input.journal, &place.input.result) {
                journal.seal(result, last_index);
            }
        }
    }

    fn announce(&mut self, input: &OpenInput<'_>, rows: &[Row]) {
        if let Some(Err(failure)) = self.report.as_mut().map(|report| report.append(&input.name, rows)) {
            if failure.kind() != ErrorKind::BrokenPipe {
                (self.listener)(Event::Failure(&failure.to_string()));
            }
            self.report = None;
        }
        (self.listener)(Event::Rows(&input.name, rows));
        (self.listener)(Event::Idle);
    }
}

fn with_answers<'r>(rows: &'r [Row], answers: &'r [Option<Answer>]) -> impl Iterator<Item = (&'r Row, &'r Answer)> {
    rows.iter().zip(answers).filter_map(|(row, answer)| Some((row, answer.as_ref()?)))
}

fn save_elsewhere(entry: &Entry<'_>) -> Result<PathBuf, WriteError> {
    let file = tempfile::Builder::new().prefix("monster-sudoku-answer-").suffix(".csv").tempfile()?;
    let mut writer = Writer::new(file, Format::Csv);
    writer.write(entry)?;
    Ok(writer.finish()?.keep().map_err(|failure| failure.error)?.1)
}
