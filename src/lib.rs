//! A solver for Sudoku from 4×4 to 16,384×16,384.

pub mod batch;
mod control;
mod count;
mod cover;
pub mod explain;
pub mod formats;
mod generate;
mod grid;
mod rng;
mod search;
mod simd;
mod singles;
mod solve;
#[cfg(test)]
mod testing;

pub use control::{Limit, Monitor, Options, Phase};
pub use count::{Count, CountError, Solutions, count, solutions};
pub use generate::{Difficulty, GenerateError, Generated, Generator};
pub use grid::{AnswerError, Cell, Clash, Grid, GridError, House, MAX_SIDE, Shape, ShapeError};
pub use num_bigint::BigUint;
pub use search::Method;
pub use solve::{Outcome, SolveError, Status, Timings, Uniqueness, solve};
