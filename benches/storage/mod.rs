//! The storage comparison. To add a strategy, implement [`Storage`] in a new file and list it in [`STRATEGIES`].

mod array;
mod bitsets;
mod cube;
mod lists;
mod puzzle;
mod singles;
mod sorted;

use std::hint::black_box;
use std::rc::Rc;
use std::time::{Duration, Instant};

use monster_sudoku::{Limit, Method, Options, Status, solve};
use rayon::ThreadPoolBuilder;

use crate::args::Args;
use crate::figures::numbers::time;
use crate::records::Row;
use crate::sampler::{Sampler, with_times};
use crate::session::Case;
use crate::{Result, heap};
use puzzle::Puzzle;
use singles::{Storage, place_singles};

type Strategy = fn(&Puzzle, Limits, &mut Sampler) -> Result<Finding>;

/// Ratios are against the first.
const STRATEGIES: &[(&str, Strategy)] = &[
    ("lists", baseline::<lists::Lists>),
    ("ndarray", baseline::<array::Array>),
    ("sorted-houses", baseline::<sorted::SortedHouses>),
    ("cell-cube", baseline::<cube::Cube>),
    ("house-bitsets", baseline::<bitsets::HouseBitsets>),
    ("engine-one-thread", |puzzle, limits, sampler| engine(puzzle, limits, sampler, 1)),
    (ALL_THREADS, |puzzle, limits, sampler| engine(puzzle, limits, sampler, rayon::current_num_threads())),
];
const ALL_THREADS: &str = "engine-all-threads";
const PROGRESS_EVERY: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
struct Limits {
    time: Duration,
    memory: u64,
}

enum Finding {
    Measured { samples: Vec<f64>, held_bytes: usize },
    TooSlow,
    TooLarge,
}

pub(crate) fn cases(args: &Args) -> Result<Vec<Case>> {
    let limits = Limits { time: args.time_limit, memory: args.memory_limit };
    let mut cases = Vec::new();
    for puzzle in Puzzle::all(args)?.into_iter().map(Rc::new) {
        for &(name, strategy) in STRATEGIES {
            let threads = if name == ALL_THREADS { rayon::current_num_threads() } else { 1 };
            let puzzle = Rc::clone(&puzzle);
            cases.push(Case {
                name: format!("{name}/{}", puzzle.box_name()),
                puzzle: puzzle.words(),
                file: "storage.csv",
                key: puzzle.describe(Row::default().with("strategy", name)).with("threads", threads),
                measure: Box::new(move |sampler, row| {
                    Ok(with_finding(row, limits, strategy(&puzzle, limits, sampler)?))
                }),
            });
        }
    }
    Ok(cases)
}

fn with_finding(row: Row, limits: Limits, finding: Finding) -> Row {
    let (status, samples, held_bytes) = match finding {
        Finding::Measured { samples, held_bytes } => ("measured", samples, held_bytes.to_string()),
        Finding::TooSlow => ("skipped-time", Vec::new(), String::new()),
        Finding::TooLarge => ("skipped-memory", Vec::new(), String::new()),
    };
    let row = row.with("time_limit_s", limits.time.as_secs_f64()).with("memory_limit_bytes", limits.memory);
    with_times(row.with("status", status).with("held_bytes", held_bytes), samples)
}

fn baseline<S: Storage>(puzzle: &Puzzle, limits: Limits, sampler: &mut Sampler) -> Result<Finding> {
    if S::bytes_needed(puzzle.shape) as u64 > limits.memory {
        return Ok(Finding::TooLarge);
    }
    let (grid, started, mut next_word) = (puzzle.grid(), Instant::now(), PROGRESS_EVERY);
    let cells = place_singles::<S>(grid, |blanks| {
        let elapsed = started.elapsed();
        if elapsed > next_word {
            println!("  {}: {blanks} blanks before this sweep", time(elapsed.as_secs_f64()));
            next_word = elapsed + PROGRESS_EVERY;
        }
        elapsed <= limits.time
    });
    let (Some(cells), first) = (cells, started.elapsed()) else { return Ok(Finding::TooSlow) };
    puzzle.check_baseline(&cells)?;
    let samples = sampler.sample(first, || {
        let started = Instant::now();
        black_box(place_singles::<S>(grid, |_| true));
        started.elapsed()
    });
    Ok(Finding::Measured { samples, held_bytes: heap::peak_during(|| S::new(grid)) })
}

/// `solve` with no method but singles, since that is all that the baselines do.
fn engine(puzzle: &Puzzle, limits: Limits, sampler: &mut Sampler, threads: usize) -> Result<Finding> {
    let (grid, pool) = (puzzle.grid(), ThreadPoolBuilder::new().num_threads(threads).build()?);
    let mut options = Options::default();
    (options.time_limit, options.memory_limit) = (Some(limits.time), Some(limits.memory));
    options.without = Method::ALL.iter().copied().filter(|&method| method != Method::Singles).collect();
    let run = |options: &Options| pool.install(|| solve(grid, options));
    let first = run(&options)?;
    match first.status {
        Status::GaveUp(Limit::Time) => return Ok(Finding::TooSlow),
        Status::GaveUp(Limit::Memory) => return Ok(Finding::TooLarge),
        Status::Solved | Status::GaveUp(Limit::NoMethod) => puzzle.check(first.grid.cells())?,
        status => return Err(format!("the puzzle is {status}").into()),
    }
    let samples = sampler.sample(first.timings.singles, || run(&options).expect("as at first").timings.singles);
    Ok(Finding::Measured { samples, held_bytes: heap::peak_during(|| run(&options)) })
}
