//! Puzzles with random holes as the inputs of a job, each made when its turn comes.

use std::{io, sync::Arc};

use xxhash_rust::xxh3::xxh3_64;

use super::{BatchError, Input, Job, inputs::Kind};
use crate::formats::{Puzzle, ReadError, ReadErrorKind};
use crate::{Generator, Options, Problem, Rules, Shape};

/// A job lists its inputs before it starts.
const MOST_PUZZLES: u64 = 1_000_000;

/// So many puzzles for each shape and each fraction of blanks, under the rules in [`Job::read`].
///
/// Each has a grid of its own, which depends only on the seed, its shape, its fraction and its place among their like.
/// Its source in the report is the command that makes it again.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sweep {
    /// One without boxes is a Latin square. A jigsaw needs none.
    pub shapes: Vec<Shape>,
    /// From 0 to 1.
    pub blanks: Vec<f64>,
    /// The puzzles for each shape and fraction.
    pub count: u64,
    /// The seed of each puzzle is derived from this.
    pub seed: u64,
}

impl Sweep {
    pub(super) fn inputs(&self, job: &Job) -> Result<Vec<Input>, BatchError> {
        let (asked, regions) = (job.read.rules.clone(), job.read.regions.clone());
        let of_regions = regions.as_ref().and_then(|regions| Shape::without_boxes(regions.side()).ok());
        let shapes = if self.shapes.is_empty() { of_regions.as_slice() } else { &self.shapes };
        if self.count.saturating_mul((shapes.len() * self.blanks.len()) as u64) > MOST_PUZZLES {
            return Err(io::Error::other("a sweep has at most a million puzzles; run several, with other seeds").into());
        }
        let mut flags = asked.iter().map(|rules| format!(" --rules {rules}")).collect::<String>();
        flags.extend(job.also_read.first().map(|path| format!(" --regions {}", quoted(&path.to_string_lossy()))));
        let (asked, mut inputs) = (asked.into_iter().chain(regions.map(Rules::jigsaw)).reduce(Rules::and), Vec::new());
        let options = Options { time_limit: job.solve.time_limit, ..Options::default() };
        for (&shape, &blanks) in shapes.iter().flat_map(|shape| self.blanks.iter().map(move |blanks| (shape, blanks))) {
            let rules = asked.clone().unwrap_or(if shape.has_boxes() { Rules::Classic } else { Rules::Latin });
            let size = match shape.boxes().filter(|_| rules.regions().is_none()) {
                Some((rows, cols)) if rows == cols => format!(" --box {rows}"),
                Some(_) => format!(" --box {shape}"),
                None if rules.regions().is_some() => String::new(),
                None => format!(" --side {}", shape.side()),
            };
            let generator = Generator::random_holes(shape, blanks).and_then(|it| it.with_rules(rules, &options));
            let generator = Arc::new(generator.map_err(io::Error::other)?);
            inputs.extend((0..self.count).map(|place| {
                let seed = xxh3_64(format!("{} {shape} {blanks} {place}", self.seed).as_bytes()) >> 16;
                let command = format!("generate{size}{flags} --blanks {blanks} --seed {seed}");
                Input { path: command.into(), kind: Kind::Generated(Arc::clone(&generator), seed) }
            }));
        }
        Ok(inputs)
    }
}

/// One word to a POSIX shell.
fn quoted(path: &str) -> String {
    let is_plain = !path.starts_with('-') && path.chars().all(|mark| mark.is_alphanumeric() || "/._-".contains(mark));
    let start = if path.starts_with('-') { "./" } else { "" };
    if is_plain { path.to_owned() } else { format!("'{start}{}'", path.replace('\'', r"'\''")) }
}

pub(super) fn make(generator: &Generator, seed: u64, memory_limit: Option<u64>) -> Result<Puzzle, ReadError> {
    let made = generator.generate_within(seed, 0, &Options { memory_limit, ..Options::default() });
    let puzzle = made.map_err(|limit| ReadError::new(ReadErrorKind::OutOfMemory, limit))?.puzzle;
    let problem = Problem::from(puzzle).with_rules(generator.rules().clone());
    Ok(problem.map_err(|cause| ReadError::new(ReadErrorKind::Malformed, cause))?.into())
}
