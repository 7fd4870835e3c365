//! A solver for Sudoku from 4×4 to 16,384×16,384.

pub mod batch;
mod control;
pub mod formats;
mod generate;
mod grid;
mod rng;
mod search;
mod solve;
#[cfg(test)]
mod testing;

pub use control::{Limit, Monitor, Options, Phase};
pub use generate::{GenerateError, Generated, Generator};
pub use grid::{AnswerError, Cell, Clash, Grid, GridError, House, MAX_SIDE, Shape, ShapeError};
pub use solve::{Method, Outcome, SolveError, Status, Timings, Uniqueness};
