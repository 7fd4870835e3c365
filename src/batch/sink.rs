//! Takes results in order, to the output, the checkpoint, the report and the listener.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::chunk::{OpenInput, Place, Results};
use super::item::Answer;
use super::memory::PeakMemory;
use super::report::Report;
use super::solver::COSTLY;
use super::{Event, Job, Listener, Output, Row, Verdict};
use crate::formats::{Entry, Format, WriteError, Writer};
use crate::solve::Uniqueness;

/// Writing a smaller result is over too soon to be announced.
const ANNOUNCED_AREA: usize = 1 << 20;

pub(super) struct Sink<'a> {
    job: &'a Job,
    listener: Listener<'a>,
    /// Absent between the files of a folder. An error stands for an output that has failed.
    output: Result<Option<Output>, String>,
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
    pub(super) fn new(job: &'a Job, output: Option<Output>, report: Option<Report>, listener: Listener<'a>) -> Self {
        Self {
            job,
            listener,
            output: Ok(output),
            report,
            peak_memory: PeakMemory::default(),
            input: InputSoFar::default(),
        }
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
            input.abandoned.store(true, Relaxed);
            self.fail(&failure);
        }
        let write = started.elapsed() / rows.len().max(1) as u32;
        let peak_rss = (self.report.is_some() || input.journal.is_some()).then(|| self.peak_memory.bytes()).flatten();
        for row in rows.iter_mut().filter(|row| !row.restored) {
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
            (row.verdict, row.uniqueness, row.method) = (Verdict::Error(message), Uniqueness::Unknown, None);
        }
        self.track(&place, &rows, &answers);
        self.announce(input, &rows);
    }

    /// Saves an output that a stop has cut short.
    pub(super) fn close(mut self) {
        if let Err(failure) = self.finish_output() {
            self.fail(&failure);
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
            let written = match answer {
                Some(answer) => {
                    if answer.grid().shape().area() >= ANNOUNCED_AREA {
                        (self.listener)(Event::Writing(&place.input.name));
                    }
                    output.write(&entry(row, answer).last(ends_output && at + 1 == rows.len()), answer.puzzle.format)
                }
                None => output.write_gap(),
            };
            match written {
                Err(WriteError::DoesNotFit(reason)) => {
                    misfits.push((at, format!("{}: {reason}", row.label(&place.input.name))));
                    output.write_gap()?;
                }
                written => written?,
            }
        }
        if ends_output { self.finish_output() } else { output.flush() }
    }

    fn finish_output(&mut self) -> Result<(), WriteError> {
        if let Some(output) = self.output.as_mut().ok().and_then(Option::take) {
            let (caveat, withheld) = (output.caveat(), output.finish()?);
            caveat.inspect(|caveat| (self.listener)(Event::Warning(caveat)));
            if withheld > 0 {
                (self.listener)(Event::Withheld(withheld));
            }
        }
        Ok(())
    }

    /// Finds another place for an answer that took long, could not be written and is in no checkpoint.
    fn rescue(&self, input: &OpenInput<'_>, row: &Row, answer: Option<&Answer>) {
        let is_kept = input.journal.as_ref().is_some_and(|journal| !journal.has_failed());
        if let Some(answer) = answer.filter(|_| row.verdict == Verdict::Solved && row.cost.solve >= COSTLY && !is_kept)
            && let Ok(path) = save_elsewhere(&entry(row, answer))
        {
            let label = row.label(&input.name);
            (self.listener)(Event::Warning(&format!("{label}: the answer was saved in {} instead", path.display())));
        }
    }

    /// Passes on each assumption once, and seals an input that is complete.
    fn track(&mut self, place: &Place<'_>, rows: &[Row], answers: &[Option<Answer>]) {
        for assumption in answers.iter().flatten().flat_map(|answer| &answer.puzzle.assumed) {
            if !self.input.assumed.contains(assumption) {
                (self.listener)(Event::Note(&format!("{}: {assumption}", place.input.name)));
                self.input.assumed.push(assumption.clone());
            }
        }
        self.input.last_index = rows.last().map_or(self.input.last_index, |row| row.index);
        self.input.has_unfinished |= rows.iter().any(|row| !row.is_finished(self.job.solve.unique));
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

fn entry<'r>(row: &'r Row, answer: &'r Answer) -> Entry<'r> {
    let (puzzle, note) = (&answer.puzzle, (row.verdict != Verdict::Solved).then(|| row.verdict.name()));
    Entry::new(answer.grid()).givens(&puzzle.grid).symbols(puzzle.symbols).name(row.name.as_deref()).note(note)
}

fn save_elsewhere(entry: &Entry<'_>) -> Result<PathBuf, WriteError> {
    let file = tempfile::Builder::new().prefix("monster-sudoku-answer-").suffix(".csv").tempfile()?;
    let mut writer = Writer::new(file, Format::Csv);
    writer.write(entry)?;
    Ok(writer.finish()?.keep().map_err(|failure| failure.error)?.1)
}
