//! An output that takes a job's results, and replaces a file only if no finished work would give way to less.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use super::names::tagged;
use super::paths::is_replaceable;
use super::{Event, Goal, Input, Job, Listener, Output, Row, Shard, spare_memory};
use crate::formats::{Format, Layout, OutputFile, ReadErrorKind, ReadOptions, WriteError, Writer};
use crate::{Grid, Problem, Puzzle, Rules, Shape};

/// A new file whose results took less time is not worth the wait that would guard it against a power cut.
const WORTH_SYNCING: Duration = Duration::from_millis(50);
/// This many finished and this many unfinished results are remembered, each by so many givens: a giant is too large.
const REMEMBERED: usize = 256;
const SAMPLED_GIVENS: usize = 1024;

pub(super) struct ResultFile<'a> {
    pub(super) output: Output,
    job: &'a Job,
    /// Absent if there is nothing that the results could harm.
    at_stake: Option<PathBuf>,
    /// Whether other shards may have been given the same file.
    is_shared: bool,
    solve_time: Duration,
    largest_area: usize,
    /// The first results of each kind, by their positions in the file.
    finished: BTreeMap<u64, Ours>,
    unfinished: BTreeMap<u64, Ours>,
    /// From this position on, nothing is known to be finished.
    unknown_from: Option<u64>,
    ends_in_error: bool,
}

/// What is remembered of a new result.
enum Ours {
    Givens(Shape, Rules, Vec<(usize, u16)>),
    Line(String),
    Unread,
}

/// What a file has at one position.
enum Theirs {
    Grid(Grid),
    Line(String),
    Other,
}

/// How a file stands to the new results.
struct Standing {
    /// It is a result for the same puzzles.
    is_same: bool,
    /// It has, or may have, the answer to one that they lack.
    has_more: bool,
}

impl<'a> ResultFile<'a> {
    pub(super) fn new(mut output: Output, job: &'a Job, is_for_all_inputs: bool) -> Self {
        let (is_shared, path) = (is_for_all_inputs && job.shard != Shard::WHOLE, &output.path);
        let is_at_stake = is_replaceable(path) && (is_shared || path.exists() || tagged(path, "partial").exists());
        let at_stake = is_at_stake.then(|| OutputFile::end_of_links(path));
        if is_at_stake && job.checkpoint.is_some() {
            output.unused.iter_mut().for_each(|draft| draft.digest = Some(Box::default()));
        }
        let (solve_time, largest_area, finished, unfinished, unknown_from, ends_in_error) = Default::default();
        let output = output.with(job.write);
        Self {
            output,
            job,
            at_stake,
            is_shared,
            solve_time,
            largest_area,
            finished,
            unfinished,
            unknown_from,
            ends_in_error,
        }
    }

    /// Notes what the result just written stands for.
    #[inline]
    pub(super) fn account_for(&mut self, row: &Row, puzzle: Option<&Puzzle>) {
        self.solve_time = self.solve_time.saturating_add(row.cost.solve);
        let (Some(_), position) = (&self.at_stake, self.output.length().saturating_sub(1)) else { return };
        self.ends_in_error = puzzle.is_none();
        self.largest_area = self.largest_area.max(row.size.map_or(0, |(shape, _)| shape.area()));
        let known = if row.verdict.is_open() { &mut self.unfinished } else { &mut self.finished };
        // A listing has no one place for each puzzle.
        if known.len() < if self.job.lists() { usize::from(!row.verdict.is_open()) } else { REMEMBERED } {
            let line = self.output.text.lines().next_back().map(|line| Ours::Line(line.to_owned()));
            known.insert(position, line.or_else(|| puzzle.map(Ours::sample)).unwrap_or(Ours::Unread));
        } else if row.verdict.is_open() {
            self.unknown_from.get_or_insert(position + u64::from(self.job.lists()));
        }
    }

    /// Completes the output, and tells `listener` what it lacks. Unless it `is_whole`, a stop has cut it short.
    pub(super) fn finish(mut self, is_whole: bool, listener: Listener<'_>) -> Result<(), WriteError> {
        let output = std::mem::take(&mut self.output);
        output.note().inspect(|note| listener(Event::Note(note)));
        let (caveats, withheld, format) =
            (output.caveats(), output.withheld, output.writer.as_ref().map(Writer::format));
        let mut length = output.length();
        // A failed read may have ended the input early.
        if !is_whole || self.ends_in_error {
            (self.unknown_from, length) = (self.unknown_from.or(Some(length)), u64::MAX);
        }
        match (output.complete()?, &self.at_stake) {
            (None, _) => (),
            (Some(mut draft), None) => draft.commit_as(None, self.solve_time >= WORTH_SYNCING)?,
            (Some(mut draft), Some(path)) => {
                // Shards that were given one file take turns. Where a folder cannot be locked, they just look.
                let folder = path::absolute(&draft.path).ok().and_then(|path| File::open(path.parent()?).ok());
                let _turn = folder.filter(|folder| self.is_shared && folder.lock().is_ok());
                let judge = |path: &Path| self.judge(path, length, format);
                let is_contested = self.is_shared && judge(path).is_some_and(|file| !file.is_same);
                let own = if is_contested { tagged(path, &self.job.shard.tag("shard")) } else { path.clone() };
                let (chosen, superseded) = self.choose(&own, &judge);
                let (name, beside) = (draft.name(), draft.path.with_file_name(chosen.file_name().unwrap_or_default()));
                draft.commit_as(Some(&chosen), self.solve_time >= WORTH_SYNCING || !superseded.is_empty())?;
                superseded.iter().for_each(|partial| drop(fs::remove_file(partial)));
                let beside = beside.display();
                if is_contested {
                    let (cause, cure) =
                        ("holds the results of other puzzles", "give each shard its own file, or all one folder");
                    listener(Event::Failure(&format!("{name} {cause}, so this shard's are in {beside}; {cure}")));
                } else if chosen != own {
                    let cause = "it has results that this run did not reach";
                    listener(Event::Warning(&format!("{name} is kept, since {cause}; this run's are in {beside}")));
                }
            }
        }
        caveats.iter().for_each(|caveat| listener(Event::Warning(caveat)));
        (withheld > 0).then(|| listener(Event::Withheld(withheld)));
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.unfinished.is_empty() && self.unknown_from.is_none()
    }

    /// Where results go that are meant for `own`, and the partial results that they make needless.
    fn choose(&self, own: &Path, judge: &dyn Fn(&Path) -> Option<Standing>) -> (PathBuf, Vec<PathBuf>) {
        let (mut partial, mut number, mut lesser) = (tagged(own, "partial"), 1, Vec::new());
        while let Some(file) = judge(&partial) {
            lesser.extend((file.is_same && !file.has_more).then_some(partial));
            number += 1;
            partial = tagged(own, &format!("partial-{number}"));
        }
        match self.is_complete() || judge(own).is_none_or(|file| !file.has_more) {
            true => (own.to_owned(), lesser),
            false => (if lesser.is_empty() { partial } else { lesser.remove(0) }, lesser),
        }
    }

    /// Against `length` results in a `format`, or as lines of text. `None` if there is no such file.
    fn judge(&self, path: &Path, length: u64, format: Option<Format>) -> Option<Standing> {
        let read = || {
            let (mut is_same, mut has_more) = (fs::metadata(path).ok()?.len() > 0, false);
            for (theirs, position) in self.read(path, format)?.zip(0..) {
                let (theirs, ours) = (theirs?, self.finished.get(&position).or(self.unfinished.get(&position)));
                is_same &= position < length && ours.is_none_or(|ours| ours.fits(&theirs));
                let is_answered = |(&at, ours): (&u64, &Ours)| ours.is_answered_by(&theirs).unwrap_or(at == position);
                let is_beyond = self.unknown_from.is_some_and(|unknown| position >= unknown);
                has_more = has_more || theirs.is_finished() && (is_beyond || self.unfinished.iter().any(is_answered));
                if !is_same && (has_more || self.is_complete()) {
                    break;
                }
            }
            Some(Standing { is_same, has_more })
        };
        let unreadable = Standing { is_same: false, has_more: !self.is_complete() };
        path.try_exists().unwrap_or(true).then(|| read().unwrap_or(unreadable))
    }

    /// The cells or the lines of a file. `None` stands for a failure that another try might not have.
    fn read(&self, path: &Path, format: Option<Format>) -> Option<Box<dyn Iterator<Item = Option<Theirs>>>> {
        let layout = match format {
            Some(Format::Png | Format::Pdf | Format::Cnf) => return None,
            Some(Format::Line) => Some(Layout::Line),
            Some(_) => Some(Layout::Grid),
            None => {
                let (goal, lines) = (self.job.goal, BufReader::new(File::open(path).ok()?).split(b'\n'));
                return Some(Box::new(lines.map(move |line| Some(Theirs::line(&line.ok()?, goal)))));
            }
        };
        // The process still holds a few grids of its own.
        let memory_limit = self.job.solve.memory_limit.map(|limit| spare_memory(limit, 4 * self.largest_area));
        let cells =
            ReadOptions { rules: Some(Rules::Latin), layout, solutions: true, memory_limit, ..Default::default() };
        Some(Box::new(Input::new(path).puzzles(&cells).map(|read| match read {
            Ok(puzzle) => Some(Theirs::Grid(puzzle.grid)),
            Err(error) if matches!(error.kind(), ReadErrorKind::Io(_) | ReadErrorKind::OutOfMemory) => None,
            Err(_) => Some(Theirs::Other),
        })))
    }
}

impl Ours {
    fn sample(puzzle: &Puzzle) -> Self {
        let grid = puzzle.givens();
        let givens = grid.cells().iter().copied().enumerate().filter(|&(_, symbol)| symbol != 0);
        let step = (grid.shape().area() - grid.blanks()).div_ceil(SAMPLED_GIVENS).max(1);
        Self::Givens(grid.shape(), puzzle.rules().clone(), givens.step_by(step).collect())
    }

    /// Whether both could be results for one puzzle.
    fn fits(&self, theirs: &Theirs) -> bool {
        match (self, theirs) {
            (Self::Givens(shape, _, givens), Theirs::Grid(grid)) => {
                shape.side() == grid.shape().side() && givens.iter().all(|&(at, symbol)| grid.cells()[at] == symbol)
            }
            (Self::Line(ours), Theirs::Line(theirs)) => ours == theirs || is_open(ours) || is_open(theirs),
            (ours, _) => matches!(ours, Self::Unread),
        }
    }

    /// `None` if only their positions can tell.
    fn is_answered_by(&self, theirs: &Theirs) -> Option<bool> {
        let (Self::Givens(shape, rules, _), Theirs::Grid(grid)) = (self, theirs) else { return None };
        let under_our_rules = || Problem::from(grid.clone().reshaped(*shape)).with_rules(rules.clone());
        Some(self.fits(theirs) && under_our_rules().is_ok_and(|answer| answer.check().is_ok()))
    }
}

impl Theirs {
    fn line(line: &[u8], goal: Goal) -> Self {
        let line = String::from_utf8_lossy(line).into_owned();
        let is_count = !line.is_empty() && line.trim_end_matches('+').bytes().all(|byte| byte.is_ascii_digit());
        let has_status = line.split(',').any(|cell| ["solved", "invalid", "no-solution"].contains(&cell));
        if is_open(&line) || has_status || is_count && goal != Goal::Rate { Self::Line(line) } else { Self::Other }
    }

    fn is_finished(&self) -> bool {
        matches!(self, Self::Grid(grid) if grid.blanks() == 0) || matches!(self, Self::Line(line) if !is_open(line))
    }
}

/// Whether a line of a count or a rating says that its puzzle was not finished.
fn is_open(line: &str) -> bool {
    line.split(',').any(|cell| cell == "gave-up" || cell == "error")
}
