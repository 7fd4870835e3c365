//! The storage comparison. To add a strategy, implement [`Storage`] in a new file and list it in [`measure`].

mod array;
mod bitsets;
mod cube;
mod lists;
mod singles;
mod sorted;

use std::cell::OnceCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use monster_sudoku::{Generated, Generator, Method, Options, Shape, solve};
use rayon::ThreadPoolBuilder;

use crate::records::Row;
use crate::session::{SEED, Session};
use crate::{Result, heap};
use singles::{Storage, place_singles};

const BOXES: [usize; 13] = [4, 6, 8, 10, 12, 14, 16, 18, 20, 30, 40, 50, 60];
const LARGEST_SMOKE_BOX: usize = 10;
/// Just under the share at which singles stall at box 60.
const BLANKS: f64 = 0.1;
const TIME_LIMIT: Duration = Duration::from_secs(3);
const MEMORY_LIMIT: usize = 4_000_000_000;

pub(crate) fn measure(session: &mut Session) -> Result<()> {
    let largest = if session.is_smoke() { LARGEST_SMOKE_BOX } else { usize::MAX };
    for size in BOXES.into_iter().filter(|&size| size <= largest) {
        let mut round = Round { session, shape: Shape::new(size, size)?, case: OnceCell::new() };
        round.baseline::<lists::Lists>("lists")?;
        round.baseline::<array::Array>("ndarray")?;
        round.baseline::<sorted::SortedHouses>("sorted-houses")?;
        round.baseline::<cube::Cube>("cell-cube")?;
        round.baseline::<bitsets::HouseBitsets>("house-bitsets")?;
        round.engine("engine-one-thread", 1)?;
        round.engine("engine-all-threads", rayon::current_num_threads())?;
    }
    Ok(())
}

/// A puzzle and the cells that singles reach in it.
struct Case {
    made: Generated,
    fixpoint: Vec<u16>,
}

impl Case {
    fn new(shape: Shape) -> Self {
        let made = Generator::random_holes(shape, BLANKS).expect("a fraction").generate(SEED, 0);
        let fixpoint = place_singles::<bitsets::HouseBitsets>(&made.puzzle, None).expect("no deadline");
        let mut pairs = fixpoint.iter().zip(made.solution.cells());
        assert!(pairs.all(|(&found, &planted)| found == 0 || found == planted), "a single differs from the solution");
        let method = solve(&made.puzzle, &Options::default()).expect("a verified answer").method;
        assert_eq!(!fixpoint.contains(&0), method == Some(Method::Singles), "the loop and the engine stop apart");
        Self { made, fixpoint }
    }
}

/// Every strategy at one size.
struct Round<'a> {
    session: &'a mut Session,
    shape: Shape,
    /// Made only if the filter selects something.
    case: OnceCell<Case>,
}

impl Round<'_> {
    fn baseline<S: Storage>(&mut self, name: &str) -> Result<()> {
        let size = self.shape.box_rows().to_string();
        if !self.session.selects(name, &size) {
            return Ok(());
        }
        if S::bytes_needed(self.shape) > MEMORY_LIMIT {
            return self.record(name, Err("skipped-memory"), 1);
        }
        let Case { made: Generated { puzzle, .. }, fixpoint } = self.case.get_or_init(|| Case::new(self.shape));
        let started = Instant::now();
        let Some(cells) = place_singles::<S>(puzzle, Some(started + TIME_LIMIT)) else {
            return self.record(name, Err("skipped-time"), 1);
        };
        let trial = started.elapsed();
        assert!(cells == *fixpoint, "{name} gives a wrong answer at box {size}");
        let samples = self.session.sample(name, &size, trial, || {
            let started = Instant::now();
            black_box(place_singles::<S>(puzzle, None));
            started.elapsed()
        });
        self.record(name, Ok((samples, heap::peak_during(|| S::new(puzzle)))), 1)
    }

    /// Only the singles phase of `solve` is timed, since that is all that the baselines do.
    fn engine(&mut self, name: &str, threads: usize) -> Result<()> {
        let size = self.shape.box_rows().to_string();
        if !self.session.selects(name, &size) {
            return Ok(());
        }
        let puzzle = &self.case.get_or_init(|| Case::new(self.shape)).made.puzzle;
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let run = || pool.install(|| solve(puzzle, &Options::default())).expect("a verified answer");
        let trial = run();
        trial.grid.check_answer_to(puzzle)?;
        let samples = self.session.sample(name, &size, trial.timings.singles, || run().timings.singles);
        self.record(name, Ok((samples, heap::peak_during(run))), threads)
    }

    /// Takes the samples and the bytes held, or the reason for skipping.
    fn record(
        &mut self,
        name: &str,
        found: std::result::Result<(Vec<f64>, usize), &str>,
        threads: usize,
    ) -> Result<()> {
        let size = self.shape.box_rows();
        let (status, samples, bytes) = match found {
            Ok((samples, bytes)) => ("measured", samples, bytes.to_string()),
            Err(reason) => {
                println!("{name}/{size}: {reason}\n");
                (reason, Vec::new(), String::new())
            }
        };
        let row = Row::default()
            .with("strategy", name)
            .with("box", size)
            .with("blank_fraction", BLANKS)
            .with("status", status)
            .with("time_limit_s", TIME_LIMIT.as_secs())
            .with("memory_limit_bytes", MEMORY_LIMIT)
            .with("held_bytes", bytes);
        self.session.record("storage.csv", row, &samples, threads)
    }
}
