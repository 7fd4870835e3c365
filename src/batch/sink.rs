//! Takes results in order, to the outputs, the checkpoint, the report and the listener.

use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{collections::BTreeSet, path::PathBuf};

use super::plan::{BEST, RESULTS};
use super::report::{Report, rating_header, rating_line};
use super::{Batch, Event, Goal, Round, Row, Verdict, results::ResultFile, row::COSTLY, solver::Answer, source::Chunk};
use crate::engine::control::own_size;
use crate::formats::{Entry, Format, WriteError, Writer};
use crate::{Method, Uniqueness};

/// How long a listed solution may wait in a buffer while more keep coming.
const FLUSH_GAP: Duration = Duration::from_millis(20);
/// How long a reading of the peak memory is used. The cheaper `getrusage` starts from the size of the parent process.
const PEAK_GAP: Duration = Duration::from_millis(2);
/// Writing a smaller result is over too soon to be announced.
const ANNOUNCED_AREA: usize = 1 << 20;

pub(super) struct Sink<'a> {
    batch: &'a Batch<'a>,
    /// Absent between the files of a folder. An error stands for an output that has failed.
    outputs: [Result<Option<ResultFile>, String>; 2],
    report: Option<Report<'a>>,
    flushed: Instant,
    peak_rss: Option<(Instant, Option<u64>)>,
    /// The puzzles that a searching round has finished, and its time for reading and writing.
    round: (u64, Duration),
}

impl<'a> Sink<'a> {
    /// Fails now if something could not be written.
    pub(super) fn open(batch: &'a Batch<'a>) -> io::Result<Self> {
        let outputs = [batch.open_output(RESULTS)?, batch.open_output(BEST)?];
        let outputs = outputs.map(|output| Ok(output.map(|output| ResultFile::new(output, batch.job, true))));
        let report = batch.job.report.as_ref().filter(|path| batch.writes_to(path));
        let report = report.map(|path| Report::create(path, batch)).transpose()?;
        Ok(Self { batch, outputs, report, flushed: Instant::now(), peak_rss: None, round: Default::default() })
    }

    /// Writes one solution of the puzzle that is to be delivered next.
    pub(super) fn list(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let Some(file) = self.outputs[RESULTS].as_mut().map_err(|failure| failure.clone())? else { return Ok(()) };
        let mut written = file.output.write(entry);
        if written.is_ok() && self.flushed.elapsed() >= FLUSH_GAP {
            (written, self.flushed) = (file.output.flush(), Instant::now());
        }
        if let Err(failure @ WriteError::Io(_)) = &written {
            self.fail(RESULTS, failure);
        }
        written.map_err(|failure| failure.to_string())
    }

    pub(super) fn deliver(&mut self, mut chunk: Chunk) {
        let (batch, mut misfits, started) = (self.batch, Vec::new(), Instant::now());
        for which in [RESULTS, BEST] {
            if let Some(output) = chunk.outputs[which].take() {
                self.outputs[which] = Ok(Some(ResultFile::new(*output, batch.job, false)));
            }
            self.write(which, &chunk, &mut misfits).unwrap_or_else(|failure| self.fail(which, &failure));
        }
        let Chunk { task, source, mut rows, answers, is_last, .. } = chunk;
        if batch.job.is_timed() {
            let write = started.elapsed() / rows.len().max(1) as u32;
            self.peak_rss.take_if(|(when, _)| started > *when + PEAK_GAP);
            let (_, peak_rss) = *self.peak_rss.get_or_insert_with(|| (Instant::now(), own_size("VmHWM:")));
            for row in rows.iter_mut().filter(|row| row.settings.is_none()) {
                (row.cost.write, row.cost.peak_rss) = (write, peak_rss);
            }
        }
        if let Some(checkpoint) = &batch.checkpoint {
            let results = rows.iter().zip(answers.iter().map(Option::as_ref));
            let results = results.map(|(row, it)| (row, it.map(|it| &it.puzzle), it.and_then(|it| it.filled.as_ref())));
            checkpoint.keep(&source, &Vec::from_iter(results), false);
        }
        if let Err(failure) = &self.outputs[RESULTS] {
            batch.abandoned.store(if batch.plan.files[RESULTS].is_some() { usize::MAX } else { task + 1 }, Relaxed);
            let lost = (0..rows.len()).filter(|&at| answers[at].is_some() || batch.job.lists());
            misfits = lost.map(|at| (at, failure.clone())).collect();
        }
        for (at, message) in misfits {
            answers[at].as_ref().inspect(|answer| rescue(batch, &source, &rows[at], answer));
            rows[at].fail(message);
        }
        let mut assumed = BTreeSet::new();
        for assumption in answers.iter().flatten().flat_map(|answer| answer.puzzle.assumed()) {
            assumed.insert(assumption).then(|| (batch.listener)(Event::Note(&format!("{source}: {assumption}"))));
        }
        self.announce(&source, &rows, is_last);
    }

    /// Saves what there is, unless a stop has cut it short and an earlier round left more.
    ///
    /// Returns the time that a searching round spent on reading and writing.
    pub(super) fn close(mut self, is_whole: bool) -> Duration {
        if is_whole || !matches!(self.batch.round, Round::Searching { is_first: false, .. }) {
            for which in [RESULTS, BEST] {
                self.finish(which, is_whole).unwrap_or_else(|failure| self.fail(which, &failure));
            }
            if let Some(Err(failure)) = self.report.map(Report::close) {
                (self.batch.listener)(Event::Failure(&failure.to_string()));
            }
        }
        self.round.1
    }

    fn fail(&mut self, which: usize, failure: &WriteError) {
        let is_closed = matches!(failure, WriteError::Io(cause) if cause.kind() == ErrorKind::BrokenPipe);
        let (listener, message) = (self.batch.listener, failure.to_string());
        listener(if is_closed && which == RESULTS { Event::OutputClosed } else { Event::Failure(&message) });
        self.outputs[which] = Err(message);
    }

    /// `misfits` gets the position of each result that the format cannot hold, with the reason.
    fn write(&mut self, which: usize, chunk: &Chunk, misfits: &mut Vec<(usize, String)>) -> Result<(), WriteError> {
        let (Ok(Some(file)), Batch { job, plan, listener, .. }) = (&mut self.outputs[which], self.batch) else {
            return Ok(());
        };
        let ends_file = chunk.is_last && (plan.files[which].is_none() || chunk.task + 1 == plan.tasks.len());
        for (at, (row, answer)) in chunk.rows.iter().zip(&chunk.answers).enumerate() {
            let (source, output) = (&*chunk.source, &mut file.output);
            let written = match (job.goal, answer) {
                (Goal::Count(_), _) => match row.tally.as_ref().filter(|_| !row.verdict.is_open()) {
                    Some(tally) => output.write_line(format_args!("{tally}")),
                    None => output.write_line(format_args!("{}", row.verdict.name())),
                },
                (Goal::Rate, _) => {
                    if output.length() == 0 {
                        output.write_line(format_args!("{}", rating_header()))?;
                    }
                    output.write_line(format_args!("{}", rating_line(source, row)))
                }
                (Goal::List(_), _) => {
                    output.is_out_of_step |= answer.is_none();
                    Ok(())
                }
                (Goal::Solve, Some(answer)) => {
                    let shape = answer.puzzle.givens().shape();
                    if which == RESULTS && output.withholds(shape) {
                        rescue(self.batch, source, row, answer);
                    } else if shape.area() >= ANNOUNCED_AREA {
                        listener(Event::Writing(source));
                    }
                    let is_last = ends_file && at + 1 == chunk.rows.len();
                    output.write(&entry(row, answer, which).source(source, row.index).last(is_last))
                }
                (Goal::Solve, None) => output.write_gap(source, row.index),
            };
            if let Err(WriteError::DoesNotFit(reason)) = &written {
                match which {
                    RESULTS => misfits.push((at, format!("{}: {reason}", row.label(source)))),
                    _ => listener(Event::Failure(&format!("the best guess: {}: {reason}", row.label(source)))),
                }
                output.write_gap(source, row.index)?;
            } else {
                written?;
            }
            file.account_for(row, answer.as_ref().map(|answer| &answer.puzzle), job.lists());
        }
        if ends_file { self.finish(which, true) } else { file.output.flush() }
    }

    fn finish(&mut self, which: usize, is_whole: bool) -> Result<(), WriteError> {
        let Ok(file) = &mut self.outputs[which] else { return Ok(()) };
        file.take().map_or(Ok(()), |file| file.finish(is_whole, self.batch))
    }

    fn announce(&mut self, source: &str, rows: &[Row], is_last: bool) {
        let Batch { job, listener, .. } = self.batch;
        if let Some(Err(failure)) = self.report.as_mut().map(|report| report.append(source, rows, is_last)) {
            (failure.kind() != ErrorKind::BrokenPipe).then(|| listener(Event::Failure(&failure.to_string())));
            self.report = None;
        }
        if self.batch.is_searching() {
            self.round.0 += rows.iter().filter(|row| row.is_finished(job)).count() as u64;
            self.round.1 += rows.iter().map(|row| row.cost.read + row.cost.write).sum();
        }
        listener(if self.batch.is_searching() { Event::Finished(self.round.0) } else { Event::Rows(source, rows) });
        listener(Event::Idle);
    }
}

/// Finds another place for an answer that took long, was not written and is in no checkpoint.
fn rescue(batch: &Batch<'_>, source: &str, row: &Row, answer: &Answer) {
    let Batch { job, checkpoint, listener, .. } = batch;
    let is_kept = job.checkpoint.is_some() && checkpoint.as_ref().is_some_and(|it| !it.has_failed());
    let save = || -> Result<PathBuf, WriteError> {
        let file = tempfile::Builder::new().prefix("monster-sudoku-answer-").suffix(".csv").tempfile()?;
        let mut writer = Writer::new(file, Format::Csv);
        writer.write(&entry(row, answer, RESULTS))?;
        Ok(writer.finish()?.keep().map_err(|failure| failure.error)?.1)
    };
    if let Some(Ok(path)) = (row.has_answer() && row.cost.solve >= COSTLY && !is_kept).then(save) {
        listener(Event::Warning(&format!("{}: the answer was saved in {} instead", row.label(source), path.display())));
    }
}

/// What goes to the output of results, or to that of best guesses.
#[inline]
fn entry<'a>(row: &'a Row, Answer { puzzle, filled, best }: &'a Answer, which: usize) -> Entry<'a> {
    let grid = filled.as_ref().unwrap_or(puzzle.givens());
    // Formats that show solved cells apart from givens show guessed cells apart from proved ones.
    if let (BEST, Some(best)) = (which, best) {
        return Entry::answer(puzzle, best).givens(grid).note("guess");
    }
    let is_unique = (row.uniqueness != Uniqueness::Unknown).then_some(row.uniqueness == Uniqueness::Unique);
    let entry = Entry::answer(puzzle, grid).note((row.verdict != Verdict::Solved).then(|| row.verdict.name()));
    entry.outcome(row.verdict.name(), is_unique, row.method.map(Method::name))
}
