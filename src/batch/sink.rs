//! Takes results in order, to the outputs, the checkpoint, the report and the listener.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::chunk::{Place, Results};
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
/// The places of the two outputs.
const RESULTS: usize = 0;
const BEST: usize = 1;

pub(super) struct Sink<'a> {
    job: &'a Job,
    checkpoint: Option<&'a Checkpoint>,
    listener: Listener<'a>,
    /// Absent between the files of a folder. An error stands for an output that has failed.
    outputs: [Result<Option<Output>, String>; 2],
    flushed: Instant,
    report: Option<Report<'a>>,
    peak_memory: PeakMemory,
    /// What has been said about the input that is being delivered.
    assumed: Vec<String>,
}

impl<'a> Sink<'a> {
    /// Fails now if something could not be written.
    pub(super) fn open(
        job: &'a Job,
        plan: &'a Plan,
        checkpoint: Option<&'a Checkpoint>,
        listener: Listener<'a>,
    ) -> io::Result<Self> {
        let outputs = [Ok(plan.prepare_output(job, RESULTS)?), Ok(plan.prepare_output(job, BEST)?)];
        let report = job.report.as_deref().filter(|&path| job.round.writes_to(Some(path)));
        let report = report.map(|path| Report::create(path, job, plan.earlier_report.as_ref())).transpose()?;
        let (peak_memory, assumed) = Default::default();
        Ok(Self { job, checkpoint, listener, outputs, flushed: Instant::now(), report, peak_memory, assumed })
    }

    /// The format of every grid, if it does not depend on the input.
    pub(super) fn format(&self) -> Option<Format> {
        self.outputs[RESULTS].iter().flatten().next().map_or(self.job.format, Output::format)
    }

    /// Writes one solution of the puzzle that is to be delivered next.
    pub(super) fn list(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let Some(output) = self.outputs[RESULTS].as_mut().map_err(|failure| failure.clone())? else { return Ok(()) };
        let mut written = output.write(entry);
        if written.is_ok() && self.flushed.elapsed() >= FLUSH_GAP {
            (written, self.flushed) = (output.flush(), Instant::now());
        }
        if let Err(failure @ WriteError::Io(_)) = &written {
            self.fail(RESULTS, failure);
        }
        written.map_err(|failure| failure.to_string())
    }

    pub(super) fn deliver(&mut self, Results { mut place, mut rows, answers }: Results) {
        let (mut misfits, started) = ([Vec::new(), Vec::new()], Instant::now());
        for which in [RESULTS, BEST] {
            if let Some(output) = place.outputs[which].take() {
                self.outputs[which] = Ok(Some(*output));
            }
            if let Err(failure) = self.write(which, &place, &rows, &answers, &mut misfits[which]) {
                self.fail(which, &failure);
            }
        }
        let (source, [mut misfits, unwritten_guesses]) = (&place.input.name, misfits);
        unwritten_guesses
            .iter()
            .for_each(|(_, reason)| (self.listener)(Event::Failure(&format!("the best guess: {reason}"))));
        place.input.abandoned.fetch_or(self.outputs[RESULTS].is_err(), Relaxed);
        if self.job.is_timed() {
            let (write, peak_rss) = (started.elapsed() / rows.len().max(1) as u32, self.peak_memory.bytes());
            for row in rows.iter_mut().filter(|row| row.settings.is_none()) {
                (row.cost.write, row.cost.peak_rss) = (write, peak_rss);
            }
        }
        if let Some(checkpoint) = self.checkpoint {
            let answers = answers.iter().map(|answer| answer.as_ref().map(|it| (&it.puzzle, it.filled.as_ref())));
            checkpoint.keep(source, rows.iter().zip(answers), false, self.listener);
        }
        if let Err(failure) = &self.outputs[RESULTS] {
            misfits = (0..rows.len()).filter(|&at| answers[at].is_some()).map(|at| (at, failure.clone())).collect();
        }
        for (at, message) in misfits {
            self.rescue(source, &rows[at], answers[at].as_ref());
            let row = &mut rows[at];
            (row.verdict, row.uniqueness, row.method, row.tally) =
                (Verdict::Error(message), Uniqueness::Unknown, None, None);
        }
        self.announce(&place, &rows, &answers);
    }

    /// Saves what there is, unless a stop has cut it short and an earlier round left more.
    pub(super) fn close(mut self, is_whole: bool) {
        if !is_whole && matches!(self.job.round, Round::Searching { is_first: false, .. }) {
            return;
        }
        for which in [RESULTS, BEST] {
            if let Err(failure) = self.finish_output(which, is_whole) {
                self.fail(which, &failure);
            }
        }
        let journals = self.checkpoint.map(|checkpoint| &checkpoint.journals);
        if let Some(Err(failure)) = self.report.map(|report| report.close(journals)) {
            (self.listener)(Event::Failure(&failure.to_string()));
        }
    }

    fn fail(&mut self, which: usize, failure: &WriteError) {
        let message = failure.to_string();
        let is_closed = matches!(failure, WriteError::Io(cause) if cause.kind() == ErrorKind::BrokenPipe);
        (self.listener)(if is_closed && which == RESULTS { Event::OutputClosed } else { Event::Failure(&message) });
        self.outputs[which] = Err(message);
    }

    /// `misfits` gets the position of each answer that the format cannot hold, with the reason.
    fn write(
        &mut self,
        which: usize,
        place: &Place,
        rows: &[Row],
        answers: &[Option<Answer>],
        misfits: &mut Vec<(usize, String)>,
    ) -> Result<(), WriteError> {
        let Ok(Some(output)) = &mut self.outputs[which] else { return Ok(()) };
        let (source, ends_output) = (&place.input.name, place.is_last && place.input.closes_output[which]);
        for (at, (row, answer)) in rows.iter().zip(answers).enumerate() {
            let written = match (self.job.goal, answer) {
                (Goal::Count(_), _) => match (&row.verdict, &row.tally) {
                    (Verdict::Solved | Verdict::NoSolution, Some(tally)) => output.write_line(format_args!("{tally}")),
                    (verdict, _) => output.write_line(format_args!("{}", verdict.name())),
                },
                (Goal::Rate, _) => {
                    if output.is_empty() {
                        output.write_line(format_args!("{}", ratings::header().trim_end()))?;
                    }
                    output.write_line(format_args!("{}", ratings::line(source, row)?.trim_end()))
                }
                (Goal::List(_), _) => {
                    if let Verdict::Error(_) = row.verdict {
                        output.leave_out();
                    }
                    Ok(())
                }
                (Goal::Solve, Some(answer)) => {
                    if answer.grid().shape().area() >= ANNOUNCED_AREA {
                        (self.listener)(Event::Writing(source));
                    }
                    let entry = if which == BEST { answer.guess_entry(row) } else { answer.entry(row) };
                    output.write(&entry.source(source, row.index).last(ends_output && at + 1 == rows.len()))
                }
                (Goal::Solve, None) => output.write_gap(source, row.index),
            };
            match written {
                Err(WriteError::DoesNotFit(reason)) => {
                    misfits.push((at, format!("{}: {reason}", row.label(source))));
                    output.write_gap(source, row.index)?;
                }
                written => written?,
            }
            output.account_for(row, answer.as_ref().map(|answer| &answer.puzzle));
        }
        if ends_output { self.finish_output(which, true) } else { output.flush() }
    }

    fn finish_output(&mut self, which: usize, is_whole: bool) -> Result<(), WriteError> {
        let output = self.outputs[which].as_mut().ok().and_then(Option::take);
        // What a round says about its files may no longer hold after the next.
        let is_final = !matches!(self.job.round, Round::Searching { .. });
        let listener = |event: Event<'_>| {
            if is_final || !matches!(event, Event::Warning(_)) {
                (self.listener)(event)
            }
        };
        output.map_or(Ok(()), |output| output.finish_aloud(is_whole, &listener))
    }

    /// Finds another place for an answer that took long, could not be written and is in no checkpoint.
    fn rescue(&self, source: &str, row: &Row, answer: Option<&Answer>) {
        let is_kept = self.job.checkpoint.is_some() && self.checkpoint.is_some_and(|it| !it.has_failed());
        if let Some(answer) = answer.filter(|_| row.has_answer() && row.cost.solve >= COSTLY && !is_kept)
            && let Ok(path) = save_elsewhere(&answer.entry(row))
        {
            let label = row.label(source);
            (self.listener)(Event::Warning(&format!("{label}: the answer was saved in {} instead", path.display())));
        }
    }

    /// Also passes on each assumption of the reader once.
    fn announce(&mut self, place: &Place, rows: &[Row], answers: &[Option<Answer>]) {
        let source = &place.input.name;
        for assumption in answers.iter().flatten().flat_map(|answer| answer.puzzle.assumed()) {
            if !self.assumed.contains(assumption) {
                (self.listener)(Event::Note(&format!("{source}: {assumption}")));
                self.assumed.push(assumption.clone());
            }
        }
        self.assumed.retain(|_| !place.is_last);
        if let Some(Err(failure)) = self.report.as_mut().map(|report| report.append(source, rows, place.is_last)) {
            if failure.kind() != ErrorKind::BrokenPipe {
                (self.listener)(Event::Failure(&failure.to_string()));
            }
            self.report = None;
        }
        (self.listener)(Event::Rows(source, rows));
        (self.listener)(Event::Idle);
    }
}

fn save_elsewhere(entry: &Entry<'_>) -> Result<PathBuf, WriteError> {
    let file = tempfile::Builder::new().prefix("monster-sudoku-answer-").suffix(".csv").tempfile()?;
    let mut writer = Writer::new(file, Format::Csv);
    writer.write(entry)?;
    Ok(writer.finish()?.keep().map_err(|failure| failure.error)?.1)
}
