//! Decides whether a job's results may replace a file: finished work never gives way to less.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use super::memory::spare_memory;
use super::names::tagged;
use super::{Goal, Job, Row, Shard, Verdict};
use crate::formats::{Format, Layout, OutputFile, Puzzle, ReadErrorKind, ReadOptions, Reader};
use crate::model::{Grid, Problem, Rules, Shape};

/// This many finished and this many unfinished results are remembered, each by so many givens.
const REMEMBERED: usize = 256;
const SAMPLED_GIVENS: usize = 1024;

/// What is known of the results on their way to one file.
#[derive(Debug)]
pub(super) struct Replacement {
    path: PathBuf,
    goal: Goal,
    /// Set if other shards may have been given the same file.
    shard: Option<Shard>,
    /// That of the whole process, which still holds a few grids of so many cells when the file is read.
    memory_limit: Option<u64>,
    largest_area: usize,
    /// The first results and the first unfinished ones, by their positions in the file.
    known: Vec<(u64, Known)>,
    unfinished: usize,
    /// From this position on, nothing is known to be finished.
    unknown_from: u64,
    ends_in_error: bool,
}

#[derive(Debug)]
struct Known {
    is_finished: bool,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Givens(Shape, Rules, Vec<(usize, u16)>),
    Line(String),
    Unread,
}

/// How a file stands to the new results.
#[derive(Clone, Copy)]
struct Standing {
    /// It is a result for the same puzzles.
    is_same: bool,
    /// It has, or may have, the answer to one that they lack.
    has_more: bool,
}

/// Where the results go, and why that is not where they were meant to.
pub(super) struct Choice {
    pub(super) path: PathBuf,
    pub(super) is_partial: bool,
    pub(super) is_contested: bool,
    /// Partial results that these make needless.
    pub(super) superseded: Vec<PathBuf>,
}

impl Replacement {
    /// `None` if there is nothing that the results could harm.
    pub(super) fn of(path: &Path, job: &Job, is_for_all_inputs: bool) -> Option<Self> {
        let shard = Some(job.shard).filter(|&shard| shard != Shard::WHOLE && is_for_all_inputs);
        let is_needed = shard.is_some() || path.exists() || tagged(path, "partial").exists();
        is_needed.then(|| Self {
            path: OutputFile::end_of_links(path),
            goal: job.goal,
            shard,
            memory_limit: job.solve.memory_limit,
            largest_area: 0,
            known: Vec::new(),
            unfinished: 0,
            unknown_from: u64::MAX,
            ends_in_error: false,
        })
    }

    pub(super) fn is_shared(&self) -> bool {
        self.shard.is_some()
    }

    /// Notes the result at `position`, which is `line` if it is text.
    pub(super) fn add(&mut self, position: u64, row: &Row, puzzle: Option<&Puzzle>, line: Option<&str>) {
        let is_finished = !matches!(row.verdict, Verdict::GaveUp(_) | Verdict::Error(_));
        (self.unfinished, self.ends_in_error) = (self.unfinished + usize::from(!is_finished), puzzle.is_none());
        self.largest_area = self.largest_area.max(row.size.map_or(0, |(shape, _)| shape.area()));
        // A listing has no one place for each puzzle.
        if !is_finished && (self.unfinished > REMEMBERED || matches!(self.goal, Goal::List(_))) {
            self.unknown_from = self.unknown_from.min(position + u64::from(matches!(self.goal, Goal::List(_))));
        } else if !is_finished || self.known.len() < if let Goal::List(_) = self.goal { 1 } else { REMEMBERED } {
            let content = match (line, puzzle) {
                (Some(line), _) => Content::Line(line.to_owned()),
                (None, Some(puzzle)) => sample(puzzle),
                (None, None) => Content::Unread,
            };
            self.known.push((position, Known { is_finished, content }));
        }
    }

    /// For `length` results in a `format`, or as lines of text.
    pub(super) fn choose(mut self, mut length: u64, is_whole: bool, format: Option<Format>) -> Choice {
        // A failed read may have ended the input early.
        if !is_whole || self.ends_in_error {
            (self.unknown_from, length) = (self.unknown_from.min(length), u64::MAX);
        }
        let is_complete = self.unfinished == 0 && is_whole;
        let judge = |path: &Path| match path.try_exists() {
            Ok(false) => None,
            _ => Some(self.judge(path, length, format).unwrap_or(Standing { is_same: false, has_more: !is_complete })),
        };
        let is_contested = self.shard.is_some() && judge(&self.path).is_some_and(|file| !file.is_same);
        let own = self
            .shard
            .filter(|_| is_contested)
            .map_or(self.path.clone(), |shard| tagged(&self.path, &shard.tag("shard")));
        let mut path = Some(own.clone()).filter(|own| is_complete || judge(own).is_none_or(|file| !file.has_more));
        let (is_partial, mut superseded) = (path.is_none(), Vec::new());
        for number in 1.. {
            let partial = tagged(&own, &if number == 1 { "partial".to_owned() } else { format!("partial-{number}") });
            match judge(&partial) {
                None => return Choice { path: path.unwrap_or(partial), is_partial, is_contested, superseded },
                Some(Standing { is_same: true, has_more: false }) if path.is_none() => path = Some(partial),
                Some(Standing { is_same: true, has_more: false }) => superseded.push(partial),
                Some(_) => (),
            }
        }
        unreachable!("a folder has only so many files")
    }

    /// `None` if the file cannot be read.
    fn judge(&self, path: &Path, length: u64, format: Option<Format>) -> Option<Standing> {
        let mut standing = Standing { is_same: fs::metadata(path).ok()?.len() > 0, has_more: false };
        let known_at =
            |position| self.known.binary_search_by_key(&position, |known| known.0).ok().map(|at| &self.known[at].1);
        let mut weigh =
            |position: u64, is_full: bool, fits: &dyn Fn(&Content) -> bool, answers: &dyn Fn(u64, &Content) -> bool| {
                standing.is_same &= position < length && known_at(position).is_none_or(|known| fits(&known.content));
                let mut unfinished = self.known.iter().filter(|(_, known)| !known.is_finished);
                standing.has_more |= is_full
                    && (position >= self.unknown_from || unfinished.any(|(at, known)| answers(*at, &known.content)));
                standing.is_same || !standing.has_more && (self.unfinished > 0 || self.unknown_from < u64::MAX)
            };
        let Some(format) = format else {
            for (line, position) in BufReader::new(File::open(path).ok()?).split(b'\n').zip(0..) {
                let line = String::from_utf8_lossy(&line.ok()?).into_owned();
                let is_result = is_result(&line, self.goal);
                let agrees = |ours: &str| ours == line || is_result && (is_open(ours) || is_open(&line));
                let fits = |ours: &Content| matches!(ours, Content::Line(ours) if agrees(ours));
                if !weigh(position, is_result && !is_open(&line), &fits, &|at, _| at == position) {
                    break;
                }
            }
            return Some(standing);
        };
        for (grid, position) in self.grids_of(path, format)?.zip(0..) {
            let grid = grid.ok()?.map(|grid| self.in_its_shape(grid));
            let fits = |ours: &Content| {
                matches!(ours, Content::Unread) || grid.as_ref().is_some_and(|grid| keeps_givens(grid, ours))
            };
            let answers = |at, ours: &Content| match (ours, &grid) {
                (Content::Givens(shape, rules, _), Some(grid)) => {
                    grid.shape() == *shape
                        && keeps_givens(grid, ours)
                        && Problem::from(grid).with_rules(rules.clone()).is_ok_and(|it| it.check().is_ok())
                }
                _ => at == position,
            };
            if !weigh(position, grid.as_ref().is_some_and(|grid| grid.blanks() == 0), &fits, &answers) {
                break;
            }
        }
        Some(standing)
    }

    /// Gives cells the boxes of the unfinished puzzle that they fit, if there is one.
    fn in_its_shape(&self, grid: Grid) -> Grid {
        match self.known.iter().find(|(_, known)| !known.is_finished && keeps_givens(&grid, &known.content)) {
            Some((_, Known { content: Content::Givens(shape, ..), .. })) => grid.reshaped(*shape),
            _ => grid,
        }
    }

    /// The cells alone, with `None` for what is no grid. An error is one that another try might not have.
    fn grids_of(&self, path: &Path, format: Format) -> Option<impl Iterator<Item = io::Result<Option<Grid>>>> {
        let layout = Some(if format == Format::Line { Layout::Line } else { Layout::Grid });
        let options = ReadOptions {
            rules: Some(Rules::Latin),
            layout,
            solutions: true,
            memory_limit: self.memory_limit.map(|limit| spare_memory(limit, 3 * self.largest_area)),
            ..ReadOptions::default()
        };
        let is_readable = !matches!(format, Format::Png | Format::Pdf | Format::Cnf);
        let (reader, failure) = is_readable
            .then(|| Reader::open(path, &options))?
            .map_or_else(|error| (None, Some(Err(error))), |it| (Some(it), None));
        Some(reader.into_iter().flatten().chain(failure).map(|read| match read {
            Ok(puzzle) => Ok(Some(puzzle.grid)),
            Err(error) if matches!(error.kind(), ReadErrorKind::Io(_) | ReadErrorKind::OutOfMemory) => {
                Err(ErrorKind::Other.into())
            }
            Err(_) => Ok(None),
        }))
    }
}

fn sample(puzzle: &Puzzle) -> Content {
    let grid = puzzle.givens();
    let givens = grid.cells().iter().copied().enumerate().filter(|&(_, symbol)| symbol != 0);
    let step = (grid.shape().area() - grid.blanks()).div_ceil(SAMPLED_GIVENS).max(1);
    Content::Givens(grid.shape(), puzzle.rules().clone(), givens.step_by(step).collect())
}

fn keeps_givens(grid: &Grid, ours: &Content) -> bool {
    let Content::Givens(shape, _, givens) = ours else { return false };
    shape.side() == grid.shape().side() && givens.iter().all(|&(index, symbol)| grid.cells()[index] == symbol)
}

/// Whether a line of a count or a rating says that its puzzle was not finished.
fn is_open(line: &str) -> bool {
    line.split(',').any(|cell| cell == "gave-up" || cell == "error")
}

fn is_result(line: &str, goal: Goal) -> bool {
    let is_count = || !line.is_empty() && line.trim_end_matches('+').bytes().all(|byte| byte.is_ascii_digit());
    let has_status = line.split(',').any(|cell| ["solved", "invalid", "no-solution"].contains(&cell));
    is_open(line) || has_status || goal != Goal::Rate && is_count()
}
