//! An output that takes a job's results, and replaces a file only if no finished work would give way to less.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, fs, fs::File, time::Duration};

use super::paths::{end_of_links, folder_of, is_replaceable};
use super::{Batch, Destination, Event, Goal, Input, Job, Output, Row, Shard, names::tagged, spare_memory};
use crate::formats::{Format, Layout, ReadErrorKind, ReadOptions, WriteError};
use crate::{Grid, Problem, Puzzle, Rules, Shape};

/// A new file whose results took less time is not worth the wait that would guard it against a power cut.
const WORTH_SYNCING: Duration = Duration::from_millis(50);
/// This many finished and this many unfinished results are remembered, each by so many givens: a giant is too large.
const REMEMBERED: usize = 256;
const SAMPLED_GIVENS: usize = 1024;

#[derive(Default)]
pub(super) struct ResultFile {
    pub(super) output: Output,
    /// Whether there is anything that the results could harm.
    is_guarded: bool,
    /// Set if other shards may have been given the same file.
    shard: Option<Shard>,
    solve_time: Duration,
    largest_area: usize,
    /// The first results of each kind, by their positions in the file.
    finished: BTreeMap<u64, Ours>,
    unfinished: BTreeMap<u64, Ours>,
    /// From this position on, nothing is known to be finished.
    unknown_from: Option<u64>,
    /// Whether a stop, or a last puzzle that could not be read, may have ended the input early.
    is_cut_short: bool,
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

impl ResultFile {
    pub(super) fn new(output: Output, job: &Job, is_for_all_inputs: bool) -> Self {
        let (shard, path) = (Some(job.shard).filter(|&it| is_for_all_inputs && it != Shard::WHOLE), &output.path);
        let is_guarded = is_replaceable(path) && (shard.is_some() || path.exists() || tagged(path, "partial").exists());
        Self { output: output.with(job.write), is_guarded, shard, ..Self::default() }
    }

    /// Notes what the result just written stands for.
    #[inline]
    pub(super) fn account_for(&mut self, row: &Row, puzzle: Option<&Puzzle>, lists: bool) {
        self.solve_time = self.solve_time.saturating_add(row.cost.solve);
        self.largest_area = self.largest_area.max(row.size.map_or(0, |(shape, _)| shape.area()));
        self.is_cut_short = puzzle.is_none();
        let (position, is_open) = (self.output.length().saturating_sub(1), row.verdict.is_open());
        let known = if is_open { &mut self.unfinished } else { &mut self.finished };
        // A listing has no one place for each puzzle.
        if self.is_guarded && known.len() < if lists { usize::from(!is_open) } else { REMEMBERED } {
            let line = self.output.text.lines().next_back().map(|line| Ours::Line(line.to_owned()));
            known.insert(position, line.or_else(|| puzzle.map(Ours::sample)).unwrap_or(Ours::Unread));
        } else if is_open {
            self.unknown_from.get_or_insert(position + u64::from(lists));
        }
    }

    /// Completes the output, and says what it lacks. Unless it `is_whole`, a stop has cut it short.
    pub(super) fn finish(mut self, is_whole: bool, batch: &Batch<'_>) -> Result<(), WriteError> {
        self.is_cut_short |= !is_whole;
        self.unknown_from = self.unknown_from.or(self.is_cut_short.then_some(self.output.length()));
        self.output.note().inspect(|note| (batch.listener)(Event::Note(note)));
        let caveats = self.output.caveats();
        let kept = match self.output.complete()? {
            Some(draft) if self.is_guarded => self.replace(draft, batch)?,
            Some(mut draft) => draft.publish(self.solve_time >= WORTH_SYNCING).map(|()| None)?,
            None => None,
        };
        // What a round says about its files may no longer hold after the next.
        let warnings = kept.iter().chain(&caveats).filter(|_| !batch.is_searching());
        warnings.for_each(|warning| (batch.listener)(Event::Warning(warning)));
        Ok(())
    }

    /// Commits the draft, and removes the partial results that it makes needless. Says so if an older file is kept.
    fn replace(&self, mut draft: Destination, batch: &Batch<'_>) -> io::Result<Option<String>> {
        let (path, judge) = (end_of_links(&draft.path), |path: &Path| self.judge(path, batch.job));
        // Shards that were given one file take turns to look at it. Where a folder cannot be locked, they just look.
        let _turn = self.shard.and_then(|_| File::open(folder_of(&path)).ok()).filter(|folder| folder.lock().is_ok());
        let ousted = self.shard.filter(|_| judge(&path).is_some_and(|file| !file.is_same));
        let own = ousted.map_or(path.clone(), |shard| tagged(&path, &shard.tag("shard")));
        let (mut partial, mut needless) = (tagged(&own, "partial"), Vec::<PathBuf>::new());
        for number in 2.. {
            let Some(file) = judge(&partial) else { break };
            needless.extend((file.is_same && !file.has_more).then_some(partial));
            partial = tagged(&own, &format!("partial-{number}"));
        }
        let is_lesser = !self.is_complete() && judge(&own).is_some_and(|file| file.has_more);
        let chosen = if is_lesser { needless.first().unwrap_or(&partial) } else { &own };
        let is_unchanged = batch.job.checkpoint.is_some() && draft.equals(chosen).unwrap_or(false);
        draft.target = (!is_unchanged).then(|| chosen.clone());
        draft.publish(self.solve_time >= WORTH_SYNCING || !needless.is_empty())?;
        needless.iter().filter(|&path| path != chosen).for_each(|path| drop(fs::remove_file(path)));
        let name = draft.path.display();
        let beside = draft.path.with_file_name(chosen.file_name().unwrap_or_default()).display().to_string();
        if ousted.is_some() {
            let harm = format!("{name} holds the results of other puzzles, so this shard's are in {beside}");
            (batch.listener)(Event::Failure(&(harm + "; give each shard its own file, or all one folder")));
        }
        let kept = format!("{name} is kept, since it has results that this run did not reach");
        Ok((is_lesser && ousted.is_none()).then(|| format!("{kept}; this run's are in {beside}")))
    }

    fn is_complete(&self) -> bool {
        self.unfinished.is_empty() && self.unknown_from.is_none()
    }

    /// `None` if there is no such file.
    fn judge(&self, path: &Path, job: &Job) -> Option<Standing> {
        let read = || {
            let (mut is_same, mut has_more) = (fs::metadata(path).ok()?.len() > 0, false);
            for (theirs, position) in self.read(path, job)?.zip(0..) {
                let (theirs, ours) = (theirs?, self.finished.get(&position).or(self.unfinished.get(&position)));
                let is_ours = self.is_cut_short || position < self.output.length();
                is_same &= is_ours && ours.is_none_or(|ours| ours.fits(&theirs));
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
    fn read(&self, path: &Path, job: &Job) -> Option<Box<dyn Iterator<Item = Option<Theirs>>>> {
        let layout = match self.output.written_as {
            Some(Format::Png | Format::Pdf | Format::Cnf) => return None,
            Some(format) => Some(if format == Format::Line { Layout::Line } else { Layout::Grid }),
            None => {
                let (lines, goal) = (BufReader::new(File::open(path).ok()?).split(b'\n'), job.goal);
                return Some(Box::new(lines.map(move |line| Some(Theirs::line(&line.ok()?, goal)))));
            }
        };
        // The process still holds a few grids of its own.
        let memory_limit = job.solve.memory_limit.map(|limit| spare_memory(limit, 4 * self.largest_area));
        let (rules, solutions) = (Some(Rules::Latin), true);
        let cells_alone = ReadOptions { rules, layout, solutions, memory_limit, ..ReadOptions::default() };
        Some(Box::new(Input::new(path).puzzles(&cells_alone).map(|read| match read {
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
