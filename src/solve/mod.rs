//! The schedule: which method runs when.

mod outcome;

pub use outcome::{Method, Outcome, SolveError, Status, Timings, Uniqueness};
