//! A solver for Sudoku from 4×4 to 16,384×16,384, with any box shape.
//!
//! ```
//! use monster_sudoku::{Grid, Options, Shape, Status, solve};
//!
//! let line = "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..";
//! let cells = line.chars().map(|mark| mark.to_digit(10).unwrap_or(0) as u16).collect();
//! let puzzle = Grid::from_cells(Shape::new(3, 3)?, cells)?;
//!
//! let outcome = solve(&puzzle, &Options::default())?;
//! assert_eq!(outcome.status, Status::Solved);
//! assert_eq!(outcome.grid.cells()[..9], [1, 4, 5, 3, 2, 7, 6, 9, 8]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Solve one puzzle | [`solve()`] |
//! | Solve many that are in memory | [`for_each_puzzle`] |
//! | Solve or count in slices of time, saving in between | [`Run`] |
//! | Count or list its solutions | [`count()`], [`solutions`] |
//! | Do the same under other [`Rules`], or with candidates ruled out | [`Problem`] |
//! | Check a grid or an answer | [`Grid::check`], [`Grid::check_answer_to`] |
//! | Prove "unique" or "no solution" to others | [`Problem::prove`] |
//! | Find 9×9s that are the same up to symmetry | [`Problem::canonical`] |
//! | Read and write files | [`formats`] |
//! | Make puzzles | [`Generator`] |
//! | Rate a puzzle, or find its mistyped given | [`Problem::rate`], [`Problem::suspects`] |
//! | Name the steps of a solve | [`explain`] |
//! | Solve many, with reports and checkpoints | [`batch`] |
//!
//! Work runs on the current rayon pool, so `ThreadPool::install` sets the number of threads. The library sets no
//! global allocator and no signal handler.
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `sat` | Clause learning, by CaDiCaL. It needs a C++ compiler. Without it, hard dug puzzles take longer |
//! | `formats` | [`formats`] and [`batch`] |
//! | `excel` | Workbooks among the formats |
//! | `cli` | The command line |
//!
//! All are on by default. With none, the solver is pure Rust.

// Some shared parts, such as snapshots and the CNF encoder, serve only what a feature adds.
#![cfg_attr(not(all(feature = "excel", feature = "sat")), allow(dead_code, unreachable_pub, unused_imports))]

#[cfg(feature = "formats")]
pub mod batch;
mod engine;
#[cfg(feature = "formats")]
pub mod formats;
mod machine;
mod methods;
mod model;
#[cfg(feature = "sat")]
mod proof;
mod setting;
mod simd;
mod solve;
#[cfg(test)]
mod testing;

pub use engine::control::{Limit, Method, Monitor, Options, Phase, Progress, UnknownMethod};
pub use model::{
    AnswerError, Cell, Clash, Grid, GridError, House, MAX_SIDE, Problem, Puzzle, Regions, Rules, RulesError, Shape,
    ShapeError,
};
pub use num_bigint::BigUint;
#[cfg(feature = "sat")]
pub use proof::{Claim, ProveError};
pub use setting::canonical::NoCanonicalForm;
pub use setting::explain;
pub use setting::generate::{Difficulty, DigCheckpoint, GenerateError, Generated, Generator, Symmetry};
pub use setting::rate::Rating;
pub use solve::{
    Count, CountError, Outcome, RestoreError, Run, Solutions, SolveError, Status, Timings, Uniqueness, count,
    for_each_in_order, for_each_puzzle, solutions, solve,
};
